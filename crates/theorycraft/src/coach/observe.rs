//! Watches a play through some runs in the interpreter, which knows the value of each option.

use crate::{Control, Value};
use indexmap::IndexMap;
use std::collections::BTreeSet;
use std::ops::Range;
use theorycraft_ir::{Diagnostic, Machine, Num, Oracle, Pause, Program, Rng};
use theorycraft_optimizer::optimize;

const MOST_RUNS: u64 = 2_000;
/// No run is begun after this many choices, or followed for longer than a quarter of them.
const MOST_CHOICES: usize = 16_000;
const LONGEST_OPENING: usize = 10;
/// An opening goes on for as long as this share of the runs keeps to it.
const LEAST_OPENING_SHARE: f64 = 0.4;

pub(super) struct Observed {
    /// Each site and option that was offered, with the keys that it was offered under.
    pub options: IndexMap<(usize, Value), BTreeSet<i64>>,
    pub choices: Vec<Choice>,
    /// Each run's part of `choices`.
    pub runs: Vec<Range<usize>>,
}

/// Its options are places in [`Observed::options`].
pub(super) struct Choice {
    pub site: usize,
    /// An entry that the rest of the run does not depend on is `None`.
    pub view: Vec<Option<Num>>,
    pub legal: Vec<usize>,
    pub taken: usize,
    /// What the choice before it took.
    pub previous: Option<usize>,
}

impl Observed {
    /// `advised` has the play in it.
    pub fn new(advised: &Program, oracle: &dyn Oracle, seed: u64, control: &Control) -> Result<Observed, Diagnostic> {
        let program = optimize(advised);
        let mut observed = Observed { options: IndexMap::new(), choices: Vec::new(), runs: Vec::new() };
        for run in 0..MOST_RUNS {
            let (mut machine, mut rng) = (Machine::new(&program, &[]), Rng::for_run(seed, run));
            let (first, mut previous) = (observed.choices.len(), None);
            while observed.choices.len() < first + MOST_CHOICES / 4 {
                match machine.advance(&program, oracle, control)? {
                    Pause::Roll { roll, .. } => machine.resume(rng.roll(&roll)),
                    Pause::Choose { site, advised, .. } if program.sites[site].turn.is_opposing => {
                        machine.resume(advised)
                    }
                    Pause::Choose { site, advised, view } => {
                        let mut choice = Choice { site, view, legal: Vec::new(), taken: 0, previous };
                        for offer in machine.offers() {
                            let entry =
                                observed.options.entry((site, Value(program.sites[site].option.decode(&offer.value))));
                            choice.legal.push(entry.index());
                            if offer.key == advised {
                                choice.taken = entry.index();
                            }
                            entry.or_default().insert(offer.key);
                        }
                        previous = Some(choice.taken);
                        observed.choices.push(choice);
                        machine.resume(advised);
                    }
                    Pause::Emit { .. } => {}
                    Pause::Done(_) => break,
                }
            }
            observed.runs.push(first..observed.choices.len());
            if observed.choices.len() >= MOST_CHOICES {
                break;
            }
        }
        Ok(observed)
    }

    pub fn mean_length(&self) -> f64 {
        (self.choices.len() as f64 / self.runs.len() as f64).max(1.0)
    }

    pub fn option(&self, index: usize) -> &Value {
        &self.options.get_index(index).expect("it is the place of an option").0.1
    }

    /// The commonest first choices, and the share of the runs that keep to them for as long as they last.
    pub fn opening(&self) -> (Vec<Value>, f64) {
        let mut keeping: Vec<&[Choice]> = self.runs.iter().map(|run| &self.choices[run.clone()]).collect();
        let mut opening = Vec::new();
        for turn in 0..LONGEST_OPENING {
            let mut counts = vec![0; self.options.len()];
            keeping.iter().filter_map(|run| run.get(turn)).for_each(|choice| counts[choice.taken] += 1);
            let commonest = (0..counts.len()).rev().max_by_key(|&option| counts[option]);
            let is_usual = |option: &usize| counts[*option] as f64 >= LEAST_OPENING_SHARE * self.runs.len() as f64;
            let Some(commonest) = commonest.filter(is_usual) else { break };
            keeping.retain(|run| run.get(turn).is_none_or(|choice| choice.taken == commonest));
            opening.push(self.option(commonest).clone());
        }
        (opening, keeping.len() as f64 / self.runs.len() as f64)
    }
}
