//! Searches with sampled values, in a program of any size.
//!
//! The stages are to copy the starting strategy, to leave any plateau, to climb and perturb, and to simplify.

use super::climb::{Evaluator, FixedCases, HillClimber};
use super::decision_list::{DecisionList, Situation};
use super::rollouts::{PROBE_RUNS, Rollouts};
use super::vocabulary::{Vocabulary, observations, with_whole_views};
use super::{Budget, Found, SearchOptions, SearchRng};
use crate::Trial;
use theorycraft_ir::{Control, Diagnostic, Limits, Program, Severity};
use theorycraft_sampler::Choice;

/// The search may make this many choices in all.
const WORK: u64 = 220_000_000;
/// Each stage ends by its share of the budget.
const EXPLORED: f64 = 0.5;
const PERTURBED: f64 = 0.8;
const CLIMBED: f64 = 0.93;
/// The stage ends once this many perturbations in a row have found nothing better.
const PERTURBATIONS: usize = 8;

pub(super) fn search(trial: &Trial, options: &SearchOptions, control: &Control) -> Result<Found, Diagnostic> {
    let known = observations(trial, options.seed, control)?;
    let trial = Trial::new(with_whole_views(&trial.program), trial.oracle.clone());
    let vocabulary = Vocabulary::new(
        &trial.program,
        |site, scalar| trial.sampler().visible(site).get(scalar) == Some(&true),
        &known,
    );
    let mut evaluator = Rollouts {
        trial: &trial,
        vocabulary: &vocabulary,
        options,
        terms: vec![options.goal()],
        budget: Budget::new(WORK, options, control),
        until: 1.0,
        control: step_limit(&trial, options.seed, control)?,
        next_run: 1 << 60,
        choices: 0.into(),
        runs: 0.into(),
        run_cost: 1.0,
    };
    let (mut best, mut met) = (options.start(), Vec::new());
    let searched = evaluator
        .improve(&mut options.climber(&vocabulary, control), &mut best)
        .and_then(|()| evaluator.situations(&best).map(|all| met = all));
    super::unless_stopped(searched)?;
    let falls_through =
        |place: usize| met.iter().any(|it| it.site == place && best.decide(it.choice()).0 == best.lines.len());
    let places = vocabulary.text(&best, options.lines.saturating_sub(best.lines.len()), falls_through);
    Ok(Found { places, extends: best.extends, optimum: None, scoring_runs: evaluator.scoring_runs() })
}

/// Finds a limit on steps that is ample for random play. A fault of the starting strategy's own is an error.
fn step_limit(trial: &Trial, seed: u64, control: &Control) -> Result<Control, Diagnostic> {
    let limited =
        |steps: u64| control.part(Limits { max_steps: steps.min(control.limits.max_steps), ..control.limits });
    let mut rng = SearchRng::new(seed, 0);
    let mut steps: u64 = 250;
    loop {
        let (control, mut too_long) = (limited(steps), 0);
        let mut runner = trial.runner(&control);
        for run in 0..20 {
            match runner.run(&[], seed, run) {
                Err(error) if error.severity != Severity::Limit => return Err(error),
                _ => {}
            }
            let random = runner.run_with(&[], seed, run, &mut |choice| choice.keys[rng.below(choice.keys.len())]);
            too_long += usize::from(random.is_err_and(|error| error.severity == Severity::Limit));
        }
        if too_long <= 2 || control.limits.max_steps < steps {
            return Ok(limited(steps.saturating_mul(100)));
        }
        steps = steps.saturating_mul(4);
    }
}

impl Rollouts<'_> {
    fn improve(&mut self, climber: &mut HillClimber<'_>, best: &mut DecisionList) -> Result<(), Diagnostic> {
        let mut imitation = DecisionList::default();
        if let Some(teacher) = &self.options.teacher {
            self.imitate(teacher, climber, if self.options.has_start { &mut imitation } else { best })?;
        }
        if self.options.has_start {
            self.adopt_start(climber, best)?;
        }
        if !imitation.lines.is_empty()
            && let Some(better) = self.better(best, vec![imitation], 4)?
        {
            (*best, climber.most_lines) = (better, self.options.lines);
        }
        let statistics = self.statistics()?;
        self.until = EXPLORED;
        let direction = self.leave_plateau(climber, best, &statistics)?;
        self.until = PERTURBED;
        let (mut list, mut idle, mut is_first): (DecisionList, usize, bool) = (best.clone(), 0, true);
        while idle < PERTURBATIONS && !self.is_spent() {
            self.terms = [self.options.goal()]
                .into_iter()
                .chain(self.shaping_term(best, &statistics)?.or(direction.clone()))
                .collect();
            let climbed = climber.climb(self, &mut list, 3);
            if climbed.is_err() && is_first {
                best.clone_from(&list);
            }
            climbed?;
            self.terms.truncate(1);
            idle += 1;
            if let Some(better) = self.better(best, vec![list], 8)? {
                (*best, idle) = (better, 0);
            }
            (list, is_first) = (climber.perturbed(best), false);
        }
        (self.terms, self.until) = (vec![self.options.goal()], CLIMBED);
        climber.climb(self, best, 5)?;
        climber.simplify(self, best, 8)
    }

    /// Fits a list to the advice that a teacher gives in its own runs.
    fn imitate(
        &mut self,
        teacher: &Program,
        climber: &mut HillClimber<'_>,
        best: &mut DecisionList,
    ) -> Result<(), Diagnostic> {
        const EXAMPLES: usize = 4_000;
        let (teacher, control) =
            (Trial::new(with_whole_views(teacher), self.trial.oracle.clone()), self.control.clone());
        let (mut runner, mut examples) = (teacher.runner(&control), Vec::new());
        for run in self.fresh_runs(EXAMPLES) {
            if examples.len() >= EXAMPLES {
                break;
            }
            // A run that fails has still given its examples.
            _ = runner.run_with(&[], self.options.seed, run, &mut |choice| {
                let example = Situation::of(Choice { site: self.vocabulary.place_of[choice.site], ..choice });
                examples.extend((examples.len() < 2 * EXAMPLES).then_some((example, 1.0)));
                choice.advised
            });
        }
        let mut target = FixedCases::of_advice(examples.into_iter(), &climber.threads);
        climber.climb(&mut target, best, 2)
    }

    /// Rewrites the starting strategy as lines that can be changed, unless they play clearly worse and new lines can go
    /// above the old.
    fn adopt_start(&mut self, climber: &mut HillClimber<'_>, best: &mut DecisionList) -> Result<(), Diagnostic> {
        let mut target = FixedCases::of_advice(
            self.situations(best)?.into_iter().map(|situation| (situation, 1.0)),
            &climber.threads,
        );
        let mut copy = DecisionList::default();
        climber.climb(&mut target, &mut copy, 2)?;
        if self.options.room_above_start().is_none() || self.better(&copy, vec![best.clone()], 4)?.is_none() {
            *best = copy;
        }
        climber.most_lines = self.options.room_for(best);
        Ok(())
    }

    /// Returns some of the choices that a list meets.
    fn situations(&mut self, list: &DecisionList) -> Result<Vec<Situation>, Diagnostic> {
        const MOST: usize = 6_000;
        let runs: Vec<u64> = self.fresh_runs(PROBE_RUNS).collect();
        let all = self.with_runners(&runs, |runner, &run| {
            let mut met: Vec<Situation> = Vec::new();
            runner.play(run, &[], &mut [], |turn, choice| {
                met.extend((turn < 200).then(|| Situation::of(choice)));
                list.decide(choice).1
            })?;
            Ok(met)
        })?;
        Ok(all.into_iter().flatten().take(MOST).collect())
    }
}
