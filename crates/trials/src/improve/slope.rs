//! Finding a slope for a sampled search.
//!
//! A goal such as winning may be flat: plain play never wins, and nor does any small change to it. So the search also
//! climbs other numbers that runs give, each both up and down, until one of them leads to where the goal moves.

use super::climb::{Climber, Judge};
use super::list::List;
use super::rollouts::{PROBE_RUNS, Rollouts, Signal, spread};
use crate::whim::Whim;
use theorycraft_exact::Measure;
use theorycraft_ir::Diagnostic;

/// A goal is flat if it differs from its worst in under this share of runs.
const FLAT: f64 = 0.02;

/// One number to climb, in one direction.
struct Lead {
    signal: (Signal, f64),
    list: List,
    idle: usize,
}

impl Rollouts<'_> {
    /// Each signal's value in each run that ends, under a list or else under random play.
    fn probe(&mut self, list: Option<&List>, signals: &[(Signal, f64)]) -> Result<Vec<Vec<f64>>, Diagnostic> {
        let (runs, seed): (Vec<u64>, u64) = (self.fresh_runs(PROBE_RUNS).collect(), self.wish.seed);
        let rows: Vec<Option<Vec<f64>>> = self.with_players(&runs, |player, &run| {
            let (mut values, mut whim) = (vec![0.0; signals.len()], Whim::new(seed, !run));
            let ended = player.play(run, signals, &mut values, |_, choice| match list {
                Some(list) => list.decide(choice).1,
                None => choice.keys[whim.below(choice.keys.len())],
            })?;
            Ok(ended.map(|_| values))
        })?;
        Ok((0..signals.len()).map(|signal| rows.iter().flatten().map(|row| row[signal]).collect()).collect())
    }

    /// The numbers besides the goal that vary under random play and do not repeat one another, each weighted to a spread
    /// of 1. The result's fields and the tallies come first, and then the variables with the most different values.
    pub fn signals(&mut self) -> Result<Vec<(Signal, f64)>, Diagnostic> {
        const MOST: usize = 10;
        let others = self.wish.others.iter().filter(|&other| *other != self.wish.objective.measure);
        let mut all: Vec<(Signal, f64)> =
            others.take(MOST - 3).cloned().map(Signal::Measure).chain([Signal::Length]).map(|it| (it, 1.0)).collect();
        let named: usize = all.len();
        for (place, about) in self.scene.places.iter().enumerate() {
            all.extend(
                about
                    .features
                    .iter()
                    .filter(|it| it.is_number())
                    .map(|it| (Signal::Last { place, scalar: it.scalar }, 1.0)),
            );
        }
        let columns: Vec<Vec<f64>> = self.probe(None, &all)?;
        let mut found: Vec<(Signal, Vec<f64>)> = all.into_iter().map(|(signal, _)| signal).zip(columns).collect();
        found[named..].sort_by_cached_key(|(_, values)| {
            std::cmp::Reverse(values.iter().map(|value| value.to_bits()).collect::<rustc_hash::FxHashSet<u64>>().len())
        });
        let mut kept: Vec<(Signal, Vec<f64>)> = Vec::new();
        for (signal, values) in found {
            let is_new: bool = kept.iter().all(|(_, known)| correlation(known, &values).abs() < 0.97);
            if kept.len() < MOST && spread(&values).is_normal() && is_new {
                kept.push((signal, values));
            }
        }
        Ok(kept.into_iter().map(|(signal, values)| (signal, 1.0 / spread(&values))).collect())
    }

    /// The share of runs in which the goal is above its worst, and its mean merit. A chance's worst is known.
    fn liveliness(&mut self, list: &List) -> Result<(f64, f64), Diagnostic> {
        let merits: Vec<f64> =
            self.probe(Some(list), &[self.wish.goal()])?[0].iter().map(|&value| self.wish.merit(value)).collect();
        let worst: f64 = match self.wish.objective.measure {
            Measure::Chance(_) => self.wish.merit(1.0).min(0.0),
            _ => merits.iter().copied().fold(f64::INFINITY, f64::min),
        };
        let mean: f64 =
            if merits.len() < PROBE_RUNS { f64::NEG_INFINITY } else { merits.iter().sum::<f64>() / PROBE_RUNS as f64 };
        Ok((merits.iter().filter(|&&merit| merit > worst).count() as f64 / PROBE_RUNS as f64, mean))
    }

    /// If the goal is flat at `best`, moves to where it is not, and gives the signal that led there.
    /// The first signal is tried by itself before the others share the work.
    pub fn find_slope(
        &mut self,
        climber: &mut Climber<'_>,
        best: &mut List,
        signals: &[(Signal, f64)],
    ) -> Result<Option<(Signal, f64)>, Diagnostic> {
        if self.liveliness(best)?.0 >= FLAT {
            return Ok(None);
        }
        let (first, others) = signals.split_at(signals.len().min(1));
        match self.explore(climber, best, first)? {
            None => self.explore(climber, best, others),
            found => Ok(found),
        }
    }

    /// Takes a step along each lead in turn, until the goal is no longer flat or no lead gets any further.
    /// Gives the last that improved the goal.
    fn explore(
        &mut self,
        climber: &mut Climber<'_>,
        best: &mut List,
        signals: &[(Signal, f64)],
    ) -> Result<Option<(Signal, f64)>, Diagnostic> {
        let patience: usize = if signals.len() > 1 { 2 } else { 3 };
        /// How many spreads of a signal the goal's unit is worth.
        const GOAL_WEIGHT: f64 = 3.0;
        let both_ways = signals
            .iter()
            .flat_map(|(signal, weight)| [-1.0, 1.0].map(|sign| (signal.clone(), sign * weight / GOAL_WEIGHT)));
        let mut leads: Vec<Lead> = [(Signal::Length, 0.0)]
            .into_iter()
            .chain(both_ways)
            .map(|signal| Lead { signal, list: best.clone(), idle: 0 })
            .collect();
        let mut best_merit: f64 = self.liveliness(best)?.1;
        let mut found: Option<(Signal, f64)> = None;
        while !leads.is_empty() {
            let lists: Vec<List> = leads.iter().map(|lead| lead.list.clone()).collect();
            for lead in &mut leads {
                if self.is_spent() {
                    return Ok(found);
                }
                self.aim = vec![self.wish.goal(), lead.signal.clone()];
                lead.idle = if climber.step(self, &mut lead.list, 1 << lead.idle)? { 0 } else { lead.idle + 1 };
                if lead.idle > 0
                    && let Some(borrowed) = self.better(&lead.list, lists.clone(), 1)?
                {
                    lead.list = borrowed;
                }
                let (lively, merit) = self.liveliness(&lead.list)?;
                if merit > best_merit {
                    (*best, best_merit, found) = (lead.list.clone(), merit, Some(lead.signal.clone()));
                    if lively >= FLAT {
                        return Ok(found);
                    }
                }
            }
            leads.retain(|lead| lead.idle < patience);
        }
        Ok(found)
    }

    /// For a chance: the signal that best tells a near miss from a bad one, weighted so that it helps the goal along.
    pub fn guide(&mut self, list: &List, signals: &[(Signal, f64)]) -> Result<Option<(Signal, f64)>, Diagnostic> {
        if !matches!(self.wish.objective.measure, Measure::Chance(_)) {
            return Ok(None);
        }
        let all: Vec<(Signal, f64)> = [&[self.wish.goal()], signals].concat();
        let (own, random) = (self.probe(Some(list), &all)?, self.probe(None, &all)?);
        let merits: Vec<f64> = own[0].iter().map(|&value| self.wish.merit(value)).collect();
        let missed = |run: &usize| -> bool { merits[*run] < self.wish.merit(1.0).max(0.0) };
        let rate = |index: usize| -> Option<(f64, (Signal, f64))> {
            let in_misses: Vec<f64> = (0..merits.len()).filter(missed).map(|run| own[index][run]).collect();
            // It must go with the goal, both from run to run and from random play to this list.
            let link: f64 = correlation(&merits, &own[index]);
            let progress: f64 = link.signum() * (mean(&own[index]) - mean(&random[index]));
            let weight: f64 = 0.3 * link.signum() / spread(&in_misses).max(spread(&own[index]));
            (spread(&in_misses).is_normal() && progress > 0.0 && link.abs() > 0.1)
                .then(|| (link.abs(), (all[index].0.clone(), weight)))
        };
        Ok((1..all.len()).filter_map(rate).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, guide)| guide))
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let (mean_a, mean_b) = (mean(a), mean(b));
    let products: f64 = a.iter().zip(b).map(|(a, b)| (a - mean_a) * (b - mean_b)).sum();
    products / (a.len() as f64 - 1.0) / spread(a) / spread(b)
}
