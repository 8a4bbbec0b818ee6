use crate::options::{Aim, Question, amount};
use crate::output::Outcome;
use std::time::Duration;
use theorycraft::{Sampling, Search};

#[derive(clap::Args)]
pub struct Improve {
    /// The most lines [default: 8, or 12 if there are over 8 named options, or two more than --strategy has]
    #[arg(long, value_name = "N", value_parser = amount)]
    lines: Option<u64>,
    /// Search for about this long at most; without it, the search does a fixed amount of work and is repeatable
    #[arg(long, value_name = "S", value_parser = seconds)]
    seconds: Option<Duration>,
    #[command(flatten)]
    aim: Aim,
    /// The same seed gives the same search
    #[arg(long, value_name = "S", default_value_t = Sampling::SEED)]
    seed: u64,
    #[command(flatten)]
    question: Question,
}

impl Improve {
    pub fn run(self) -> Outcome {
        let mut search = Search::default();
        (search.goal, search.lines) = (self.aim.goal().unwrap_or_default(), self.lines.map(|lines| lines as usize));
        (search.time, search.seed) = (self.seconds, self.seed);
        self.question.ask(|rules, query| rules.improve(query, &search))
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time: Option<Duration> = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("give a number of seconds above 0")
}
