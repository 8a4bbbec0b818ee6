use crate::options::Question;
use crate::output::Outcome;

#[derive(clap::Args)]
pub struct Ir {
    /// Show it as lowered, before the optimiser
    #[arg(long)]
    raw: bool,
    #[command(flatten)]
    question: Question,
}

impl Ir {
    pub fn run(self) -> Outcome {
        self.question.ask(|rules, query| rules.ir(query, !self.raw))
    }
}
