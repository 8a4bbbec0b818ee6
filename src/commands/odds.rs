use crate::options::Question;
use crate::output::Outcome;
use theorycraft::Precision;

#[derive(clap::Args)]
pub struct Odds {
    /// Work in big fractions as well as doubles
    #[arg(long)]
    fractions: bool,
    #[command(flatten)]
    question: Question,
}

impl Odds {
    pub fn run(self) -> Outcome {
        let precision: Precision = if self.fractions { Precision::Fractions } else { Precision::Doubles };
        self.question.ask(|rules, query| rules.odds(query, precision))
    }
}
