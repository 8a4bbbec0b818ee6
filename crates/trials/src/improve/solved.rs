//! Searches with exact values, in an MDP whose every state is known.
//!
//! A decision list is a policy, so each candidate gets an exact policy evaluation. The cases are the decisions that a
//! policy visits most, with their Q-values.

use super::climb::{Evaluator, FixedCases, HillClimber};
use super::decision_list::{Case, DecisionList, Situation};
use super::vocabulary::{Vocabulary, seen};
use super::{Budget, Found, SearchOptions};
use rustc_hash::FxHashMap;
use theorycraft_exact::{Decision, Evaluation, Mdp, Policy, Solution};
use theorycraft_ir::{Control, Diagnostic, Program, Shape};

/// The search may evaluate this many states in all.
const WORK: u64 = 60_000_000;
/// The search ends once this many perturbations in a row have found nothing better.
const PERTURBATIONS: usize = 30;
/// A line must earn this share of the gap between the plainest play and the best.
const COMPLEXITY_PENALTY: f64 = 1e-3;
const MOST_CASES: usize = 4_000;

struct ExactEvaluator<'a> {
    mdp: &'a Mdp,
    situations: Vec<Situation>,
    solution: &'a Solution,
    options: &'a SearchOptions,
    gap: f64,
    known: FxHashMap<DecisionList, f64>,
    budget: Budget,
    control: &'a Control,
}

pub(super) fn search(
    program: &Program,
    mdp: &Mdp,
    solution: &Solution,
    options: &SearchOptions,
    control: &Control,
) -> Result<Found, Diagnostic> {
    let (vocabulary, situations) = observe_mdp(program, mdp);
    let budget = Budget::new(WORK, options, control);
    let mut evaluator =
        ExactEvaluator { mdp, situations, solution, options, gap: 0.0, known: FxHashMap::default(), budget, control };
    let best_merit = options.merit(solution.value);
    let plain = evaluator.merits(&[DecisionList::default()])?[0];
    // Where the plainest play is hopeless, a penalty in proportion to its loss would outweigh every real gain.
    let scales = [best_merit - plain, best_merit.abs()].into_iter().filter(|gap| gap.is_normal() && *gap > 0.0);
    evaluator.gap = scales.reduce(f64::min).unwrap_or(1.0);
    let (mut climber, mut best) = (options.climber(&vocabulary, control), options.start());
    super::unless_stopped(evaluator.improve(&mut climber, &mut best))?;
    let text =
        |fell: &dyn Fn(usize) -> bool| vocabulary.text(&best, options.lines.saturating_sub(best.lines.len()), fell);
    let places = text(&|place| {
        evaluator.situations.iter().any(|it| it.site == place && best.decide(it.choice()).0 == best.lines.len())
    });
    Ok(Found { places, extends: best.extends, optimum: Some(solution.value), scoring_runs: 0 })
}

/// Returns the vocabulary, and every decision as a situation.
fn observe_mdp(program: &Program, mdp: &Mdp) -> (Vocabulary, Vec<Situation>) {
    let shapes: Vec<Vec<(String, Shape)>> = program.sites.iter().map(|site| site.leaves()).collect();
    let mut visible: Vec<Vec<bool>> = shapes.iter().map(|leaves| vec![true; leaves.len()]).collect();
    let mut met: Vec<usize> = vec![0; program.sites.len()];
    let (mut known, mut situations) = (Vec::new(), Vec::new());
    for index in 0..mdp.decisions() {
        let Decision { site, view, offers, advised } = mdp.decision(index);
        visible[site].iter_mut().zip(&view).for_each(|(visible, entry)| *visible &= entry.is_some());
        let scalars = view.iter().zip(&shapes[site]).map(|(entry, leaf)| entry.map_or(0, |value| seen(value, &leaf.1)));
        let keys = offers.iter().map(|offer| offer.key).collect();
        situations.push(Situation { site, keys, advised: offers[advised].key, view: scalars.collect() });
        met[site] += 1;
        if met[site] <= 1_000 || index % 61 == 0 {
            known.push((site, (offers, view)));
        }
    }
    let vocabulary = Vocabulary::new(program, |site, scalar| visible[site][scalar], &known);
    situations.iter_mut().for_each(|situation| situation.site = vocabulary.place_of[situation.site]);
    (vocabulary, situations)
}

impl ExactEvaluator<'_> {
    /// Climbs from the start, from a copy of it and from copies of the best play. Then it perturbs the best list and
    /// climbs again.
    fn improve(&mut self, climber: &mut HillClimber<'_>, best: &mut DecisionList) -> Result<(), Diagnostic> {
        let optimal = &self.solution.best;
        // Where the best play can afford any one slip, its worths teach nothing, but its choices still do.
        let mut targets = vec![
            self.imitation(&optimal.policy)?,
            FixedCases {
                cases: self.cases_of(&optimal.policy, optimal)?,
                penalty: self.penalty(),
                threads: self.control.threads().clone(),
            },
        ];
        if self.options.has_start {
            targets.push(self.imitation(&self.mdp.advised())?);
        }
        let mut starts = vec![DecisionList::default()];
        for mut target in targets {
            starts.push(DecisionList::default());
            climber.climb(&mut target, starts.last_mut().expect("one was just added"), 2)?;
        }
        starts.extend(self.options.room_above_start().map(|_| self.options.start()));
        let mut idle: usize = 0;
        while idle < PERTURBATIONS && !self.is_spent() {
            let mut list = starts.pop().unwrap_or_else(|| climber.perturbed(best));
            climber.most_lines = self.options.room_for(&list);
            let climbed = climber.climb(self, &mut list, 3);
            idle += 1;
            if self.known.contains_key(&list) && self.net(&list) > self.net(best) + 1e-6 * self.penalty() {
                (*best, idle) = (list, 0);
            }
            climbed?;
        }
        climber.simplify(self, best, 1)
    }

    fn penalty(&self) -> f64 {
        COMPLEXITY_PENALTY * self.gap
    }

    fn net(&self, list: &DecisionList) -> f64 {
        self.known.get(list).map_or(f64::NEG_INFINITY, |merit| merit - self.penalty() * self.options.complexity(list))
    }

    fn policy(&self, list: &DecisionList) -> Policy {
        let index = |situation: &Situation| situation.index_of(list.decide(situation.choice()).1).unwrap_or(0) as u32;
        Policy(self.situations.iter().map(index).collect())
    }

    fn merits(&mut self, lists: &[DecisionList]) -> Result<Vec<f64>, Diagnostic> {
        let new: Vec<&DecisionList> = lists.iter().filter(|list| !self.known.contains_key(list)).collect();
        let merit = |list: &&DecisionList| {
            self.mdp.evaluate(self.policy(list), self.control).map(|it| self.options.merit(it.value))
        };
        let merits = self.control.threads().try_map(&new, merit)?;
        self.budget.spend(new.len() as u64 * (self.mdp.states() + 2_000));
        self.known.extend(new.into_iter().cloned().zip(merits));
        Ok(lists.iter().map(|list| self.known[list]).collect())
    }

    /// Returns the decisions that `policy` meets most, with their weights.
    fn busiest(&self, policy: &Policy) -> Result<Vec<(usize, f64)>, Diagnostic> {
        const MOST_VISITS: f64 = 1e3;
        let visits = self.mdp.occupancy(policy, self.control)?.visits.into_iter().enumerate();
        let mut met: Vec<(usize, f64)> = visits.filter(|&(_, visits)| visits > 0.0).collect();
        met.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(met.into_iter().take(MOST_CASES).map(|(index, visits)| (index, visits.min(MOST_VISITS))).collect())
    }

    fn imitation(&self, policy: &Policy) -> Result<FixedCases, Diagnostic> {
        let example = |(index, weight): (usize, f64)| -> (Situation, f64) {
            let situation = &self.situations[index];
            (Situation { advised: situation.keys[policy.0[index] as usize], ..situation.clone() }, weight)
        };
        Ok(FixedCases::of_advice(self.busiest(policy)?.into_iter().map(example), self.control.threads()))
    }

    /// Returns the busiest decisions, with what each option is worth if `after` is followed from then on.
    fn cases_of(&self, policy: &Policy, after: &Evaluation) -> Result<Vec<Case>, Diagnostic> {
        let case = |(index, weight): (usize, f64)| -> Case {
            let merits: Vec<f64> =
                self.mdp.q_values(after, index).into_iter().map(|worth| self.options.merit(worth)).collect();
            let worst =
                merits.iter().copied().filter(|merit| merit.is_finite()).reduce(f64::min).unwrap_or(0.0) - self.gap;
            let worths: Vec<f64> = merits.into_iter().map(|merit| merit.max(worst)).collect();
            Case { situation: self.situations[index].clone(), weight, worths }
        };
        Ok(self.busiest(policy)?.into_iter().map(case).collect())
    }
}

impl Evaluator for ExactEvaluator<'_> {
    fn is_noisy(&self) -> bool {
        false
    }

    fn is_spent(&self) -> bool {
        self.budget.used() >= 1.0
    }

    /// The second try at a step looks at what options are worth under the best play, which may see past the list's
    /// faults.
    fn cases(&mut self, list: &DecisionList, effort: usize) -> Result<Vec<Case>, Diagnostic> {
        let own = self.mdp.evaluate(self.policy(list), self.control)?;
        let cases = self.cases_of(&own.policy, if effort == 2 { &self.solution.best } else { &own })?;
        self.budget.spend(2 * self.mdp.states() + 200 * cases.len() as u64);
        Ok(cases)
    }

    fn better(
        &mut self,
        list: &DecisionList,
        mut candidates: Vec<DecisionList>,
        _: usize,
    ) -> Result<Option<DecisionList>, Diagnostic> {
        candidates.push(list.clone());
        self.merits(&candidates)?;
        let best = candidates.into_iter().min_by(|a, b| self.net(b).total_cmp(&self.net(a)));
        Ok(best.filter(|best| self.net(best) > self.net(list) + 1e-6 * self.penalty()))
    }
}
