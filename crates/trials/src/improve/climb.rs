//! Improves a decision list by hill climbing, one edit at a time, under any [`Evaluator`].
//!
//! Candidates come from rule induction and from blind edits. The cases only shortlist them: a list is replaced only
//! when the evaluator finds the candidate better.

use super::baseline::Baseline;
use super::decision_list::{Case, DecisionList, Situation};
use super::induction::RuleLearner;
use super::vocabulary::Vocabulary;
use super::{SearchRng, edits};
use rustc_hash::FxHashSet;
use theorycraft_ir::{Diagnostic, Threads};

/// Says what lists are worth. Each call may take `effort` times the least work.
pub(super) trait Evaluator {
    /// Says whether its figures are sampled.
    fn is_noisy(&self) -> bool;

    /// Says whether the time or the work allowed is used up.
    fn is_spent(&self) -> bool;

    fn cases(&mut self, list: &DecisionList, effort: usize) -> Result<Vec<Case>, Diagnostic>;

    /// Returns the best of `candidates` if it is better than `list`, counting a small penalty for each one's
    /// complexity.
    fn better(
        &mut self,
        list: &DecisionList,
        candidates: Vec<DecisionList>,
        effort: usize,
    ) -> Result<Option<DecisionList>, Diagnostic>;
}

pub(super) struct HillClimber<'a> {
    pub vocabulary: &'a Vocabulary,
    pub threads: Threads,
    pub most_lines: usize,
    pub rng: SearchRng,
}

impl HillClimber<'_> {
    /// Changes `list` for the better until `patience` steps in a row have failed.
    pub fn climb(
        &mut self,
        evaluator: &mut dyn Evaluator,
        list: &mut DecisionList,
        patience: usize,
    ) -> Result<(), Diagnostic> {
        const MOST_STEPS: usize = 1_000;
        let mut idle: usize = 0;
        for _ in 0..MOST_STEPS {
            if idle >= patience || evaluator.is_spent() {
                break;
            }
            idle = if self.step(evaluator, list, 1 << idle)? {
                idle.saturating_sub(if evaluator.is_noisy() { 1 } else { idle })
            } else {
                idle + 1
            };
        }
        Ok(())
    }

    /// Makes the best change that it finds, and says whether there was one.
    pub fn step(
        &mut self,
        evaluator: &mut dyn Evaluator,
        list: &mut DecisionList,
        effort: usize,
    ) -> Result<bool, Diagnostic> {
        let cases = evaluator.cases(list, effort)?;
        let candidates = self.candidates(list, &cases, evaluator.is_noisy(), effort);
        Ok(evaluator.better(list, candidates, effort)?.map(|better| *list = better).is_some())
    }

    /// Takes out what does not earn its place, and rounds thresholds.
    pub fn simplify(
        &mut self,
        evaluator: &mut dyn Evaluator,
        list: &mut DecisionList,
        effort: usize,
    ) -> Result<(), Diagnostic> {
        while let Some(simpler) = evaluator.better(list, edits::simpler(list), effort)? {
            *list = simpler;
        }
        Ok(())
    }

    /// Returns the list with some of its lines taken out, to climb again from somewhere else.
    pub fn perturbed(&mut self, list: &DecisionList) -> DecisionList {
        list.edited(|lines| {
            for _ in 0..(1 + self.rng.below(lines.len().max(1))).min(lines.len()) {
                lines.remove(self.rng.below(lines.len()));
            }
        })
    }

    fn candidates(&mut self, list: &DecisionList, cases: &[Case], noisy: bool, effort: usize) -> Vec<DecisionList> {
        let error_penalty = if noisy { 1.0 } else { 0.0 };
        let learners: Vec<RuleLearner<'_>> = self
            .vocabulary
            .places
            .iter()
            .enumerate()
            .map(|(place, about)| RuleLearner::new(place, about, list, cases, error_penalty))
            .collect();
        let mut induced: Vec<(f64, DecisionList)> =
            learners.iter().flat_map(|learner| learner.proposals(&mut self.rng, &self.threads)).collect();
        induced.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut unseen = edits::nearby(list, self.vocabulary);
        unseen.extend((0..60).filter_map(|_| edits::at_random(list, self.vocabulary, &learners, &mut self.rng)));
        let [promising, likely, random] = if noisy { [30, 30, 20] } else { [4, 3, 1].map(|count| count * effort) };
        let (first, later) = cases.split_at(cases.len().min(4_000));
        let baseline = Baseline::new(first, list);
        let gain = |candidate: &DecisionList| baseline.gain(candidate);
        let mut candidates: Vec<DecisionList> = induced.into_iter().map(|(_, candidate)| candidate).collect();
        candidates = distinct(candidates, list).into_iter().take(promising).collect();
        candidates.extend((0..random).filter_map(|_| self.rng.one_of(&unseen).cloned()));
        let matters = |candidate: &DecisionList| {
            let differs =
                |case: &Case| candidate.decide(case.situation.choice()).1 != list.decide(case.situation.choice()).1;
            !baseline.changes(candidate).is_empty() || later.iter().any(differs)
        };
        unseen.retain(|candidate| cases.is_empty() || matters(candidate));
        candidates.extend(best_by(&self.threads, unseen, &gain, likely));
        let fitted = self.threads.map(&candidates, |candidate| self.fitted(candidate.clone(), list, &gain)).concat();
        let simpler = best_by(&self.threads, edits::simpler(list), &gain, likely.min(12));
        distinct([fitted, simpler].concat(), list)
    }

    /// A candidate that is too long gives up the line that seems to matter least.
    fn fitted(
        &self,
        candidate: DecisionList,
        list: &DecisionList,
        gain: &(impl Fn(&DecisionList) -> f64 + Sync),
    ) -> Vec<DecisionList> {
        if candidate.lines.len() <= self.most_lines {
            return vec![candidate];
        }
        let old = (0..candidate.lines.len()).filter(|&index| list.lines.contains(&candidate.lines[index]));
        best_by(&self.threads, old.map(|index| candidate.edited(|lines| drop(lines.remove(index)))).collect(), gain, 1)
    }
}

fn best_by(
    threads: &Threads,
    lists: Vec<DecisionList>,
    gain: &(impl Fn(&DecisionList) -> f64 + Sync),
    count: usize,
) -> Vec<DecisionList> {
    let mut ranked: Vec<(f64, DecisionList)> = threads.map(&lists, gain).into_iter().zip(lists).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().take(count).map(|(_, list)| list).collect()
}

fn distinct(mut candidates: Vec<DecisionList>, list: &DecisionList) -> Vec<DecisionList> {
    let mut seen = FxHashSet::from_iter([list.clone()]);
    candidates.retain(|candidate| seen.insert(candidate.clone()));
    candidates
}

/// Evaluates a list by how well it does in fixed cases, so climbing fits the list to another way of playing.
pub(super) struct FixedCases {
    pub cases: Vec<Case>,
    /// One unit of complexity costs this much.
    pub penalty: f64,
    pub threads: Threads,
}

impl FixedCases {
    /// Rewards taking the advised option of each situation, which comes with its weight.
    pub fn of_advice(examples: impl Iterator<Item = (Situation, f64)>, threads: &Threads) -> FixedCases {
        let case = |(situation, weight): (Situation, f64)| -> Case {
            let worths: Vec<f64> = situation.keys.iter().map(|&key| f64::from(key == situation.advised)).collect();
            Case { situation, weight, worths }
        };
        let cases: Vec<Case> = examples.map(case).collect();
        FixedCases {
            penalty: 2e-4 * cases.iter().map(|case| case.weight).sum::<f64>(),
            cases,
            threads: threads.clone(),
        }
    }
}

impl Evaluator for FixedCases {
    fn is_noisy(&self) -> bool {
        false
    }

    fn is_spent(&self) -> bool {
        false
    }

    fn cases(&mut self, _: &DecisionList, _: usize) -> Result<Vec<Case>, Diagnostic> {
        Ok(self.cases.clone())
    }

    fn better(
        &mut self,
        list: &DecisionList,
        candidates: Vec<DecisionList>,
        _: usize,
    ) -> Result<Option<DecisionList>, Diagnostic> {
        let baseline = Baseline::new(&self.cases, list);
        let net = |candidate: &DecisionList| -> f64 {
            baseline.gain(candidate) - self.penalty * (candidate.complexity() - list.complexity())
        };
        Ok(best_by(&self.threads, candidates, &net, 1).pop().filter(|best| net(best) > self.penalty * 1e-6))
    }
}
