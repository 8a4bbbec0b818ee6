//! What the back ends are tested against: rules held in memory, and an enumeration of every run.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use theorycraft_compiler::{Errors, Files, Rules, Setup};
use theorycraft_exact::Questions;
use theorycraft_ir::{BigRatio, Control, Diagnostic, Machine, Num, Oracle, Pause, Program, Roll};

struct InMemory(Vec<(String, String)>);

impl Files for InMemory {
    fn bundled(&self, _: &str) -> Option<PathBuf> {
        None
    }

    fn bundled_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.to_owned())
    }

    fn rules_in(&self, _: &Path) -> io::Result<Option<Vec<PathBuf>>> {
        Ok(None)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = self.0.iter().find(|file| Path::new(&file.0) == path).ok_or(io::ErrorKind::NotFound)?;
        Ok(file.1.clone().into_bytes())
    }
}

/// Loads the first of `files`, which are names and texts.
pub fn load(files: Vec<(String, String)>, mut setup: Setup) -> (Rules, Result<(), Errors>) {
    setup.rules = vec![files[0].0.clone()];
    let mut rules = Rules::new(Arc::new(InMemory(files)), Arc::new(Questions::default()));
    let loaded = rules.load(&setup, &Control::default());
    (rules, loaded)
}

pub type Enumerated = HashMap<Vec<Num>, BigRatio>;

/// The chance of each result, by following every outcome of every roll. Nothing is merged on the way.
pub fn enumerate(program: &Program, oracle: &dyn Oracle) -> Result<Enumerated, Diagnostic> {
    Ok(enumerate_within(program, oracle, usize::MAX)?.unwrap_or_default().0)
}

/// With the mean of each tally. `None` if the runs pause more than `most_pauses` times in all.
pub fn enumerate_within(
    program: &Program,
    oracle: &dyn Oracle,
    most_pauses: usize,
) -> Result<Option<(Enumerated, Vec<f64>)>, Diagnostic> {
    let control = Control::default();
    let (mut results, mut tallies) = (Enumerated::new(), vec![0.0; program.tallies.len()]);
    let mut pending = vec![(Machine::new(program, &[]), BigRatio::ONE)];
    for _ in 0..most_pauses {
        let Some((mut machine, chance)) = pending.pop() else { return Ok(Some((results, tallies))) };
        match machine.advance(program, oracle, &control)? {
            Pause::Done(result) => {
                let weight = chance.to_f64().value();
                tallies.iter_mut().zip(&machine.tallies).for_each(|(mean, total)| *mean += weight * total);
                *results.entry(result).or_default() += chance;
            }
            Pause::Emit { .. } => pending.push((machine, chance)),
            Pause::Choose { advised, .. } => {
                machine.resume(advised);
                pending.push((machine, chance));
            }
            Pause::Roll { roll, .. } => {
                for (outcome, share) in outcomes(&roll).into_iter().filter(|outcome| outcome.1 != BigRatio::ZERO) {
                    let mut next = machine.clone();
                    next.resume(outcome);
                    pending.push((next, &chance * share));
                }
            }
        }
    }
    Ok(None)
}

/// The number of successes, where `chance` takes the tries and the successes so far.
fn one_by_one(tries: i64, chance: impl Fn(i64, i64) -> BigRatio) -> Vec<(i64, BigRatio)> {
    let mut shares = vec![BigRatio::ONE];
    for tried in 0..tries {
        let mut next = vec![BigRatio::ZERO; shares.len() + 1];
        for (found, share) in shares.iter().enumerate() {
            let p = chance(tried, found as i64);
            next[found] += share * (BigRatio::ONE - &p);
            next[found + 1] += share * p;
        }
        shares = next;
    }
    (0..).zip(shares).filter(|(_, share)| *share != BigRatio::ZERO).collect()
}

fn outcomes(roll: &Roll<Num>) -> Vec<(i64, BigRatio)> {
    let weighted: Vec<(i64, BigRatio)> = match roll {
        Roll::Uniform { low, high } => (low.as_int()..=high.as_int()).map(|value| (value, BigRatio::ONE)).collect(),
        Roll::Dice { count, sides } => throws(*count, *sides, |faces| faces.iter().sum()),
        Roll::Keep { highest, keep, count, sides } => throws(*count, *sides, |faces| {
            faces.sort_by_key(|&face| if *highest { -face } else { face });
            faces[..keep.as_int() as usize].iter().sum()
        }),
        Roll::Chance { odds, out_of } => {
            let p = (odds.to_big() / BigRatio::from(*out_of)).clamp(BigRatio::ZERO, BigRatio::ONE);
            vec![(0, BigRatio::ONE - &p), (1, p)]
        }
        Roll::Binomial { count, odds } => {
            let p = odds.to_big().clamp(BigRatio::ZERO, BigRatio::ONE);
            one_by_one(count.as_int(), |_, _| p.clone())
        }
        Roll::Hypergeometric { count, copies, size } => one_by_one(count.as_int(), |dealt, found| {
            BigRatio::from((copies.as_int() - found).clamp(0, size.as_int() - dealt))
                / BigRatio::from(size.as_int() - dealt)
        }),
        Roll::Weighted(weights) => (0..).zip(weights.iter().map(|weight| weight.to_big())).collect(),
    };
    let total = weighted.iter().fold(BigRatio::ZERO, |total, outcome| total + &outcome.1);
    weighted.into_iter().map(|(value, weight)| (value, weight / &total)).collect()
}

/// How many throws of the dice give each score.
fn throws(count: Num, sides: Num, score: impl Fn(&mut [i64]) -> i64) -> Vec<(i64, BigRatio)> {
    let (count, sides) = (count.as_int() as u32, sides.as_int());
    let mut ways = std::collections::BTreeMap::new();
    for throw in 0..sides.pow(count) {
        let mut faces: Vec<i64> = (0..count).map(|die| 1 + throw / sides.pow(die) % sides).collect();
        *ways.entry(score(&mut faces)).or_insert(0i64) += 1;
    }
    ways.into_iter().map(|(score, ways)| (score, ways.into())).collect()
}
