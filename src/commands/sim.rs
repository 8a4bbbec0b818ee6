use crate::options::{Question, amount};
use crate::output::Outcome;
use theorycraft::{Sampling, Tolerance};

#[derive(clap::Args)]
pub struct Sim {
    /// How many runs [default: 100000]
    #[arg(long, value_name = "N", value_parser = amount, conflicts_with = "error")]
    runs: Option<u64>,
    /// Sample until the standard error is this small: a share of the mean, as in 0.1%, or a plain number
    #[arg(long, value_name = "ERROR", value_parser = tolerance)]
    error: Option<Tolerance>,
    /// The same seed gives the same runs
    #[arg(long, value_name = "S", default_value_t = Sampling::SEED)]
    seed: u64,
    /// Replay one run with its log and rolls; runs count from 0
    #[arg(long, value_name = "RUN")]
    trace: Option<u64>,
    #[command(flatten)]
    question: Question,
}

impl Sim {
    pub fn run(self) -> Outcome {
        let mut sampling = Sampling::default();
        (sampling.runs, sampling.seed) = (self.runs, self.seed);
        match (self.trace, self.error) {
            (Some(run), _) => self.question.ask(|rules, query| rules.trace(query, self.seed, run)),
            (None, Some(error)) => self.question.ask(|rules, query| rules.sim_until(query, error, &sampling)),
            (None, None) => self.question.ask(|rules, query| rules.sim(query, &sampling)),
        }
    }
}

fn tolerance(text: &str) -> Result<Tolerance, &'static str> {
    text.parse().map_err(|_| "give a number above 0, such as 0.1% or 0.5")
}
