use crate::options::{Aim, Question};
use crate::output::Outcome;

#[derive(clap::Args)]
pub struct Solve {
    #[command(flatten)]
    aim: Aim,
    #[command(flatten)]
    question: Question,
}

impl Solve {
    pub fn run(self) -> Outcome {
        self.question.ask(|rules, query| rules.solve(query, &self.aim.goal().unwrap_or_default()))
    }
}
