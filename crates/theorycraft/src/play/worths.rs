//! What each option is worth.

use super::Fight;
use super::guide::Guide;
use super::replay::Replay;
use crate::report::{Block, Cell, Content, Figure, Format, Report, Tone};
use crate::{Answer, Control, Error, Goal, Method, Result, Sampling, Value, Worth};
use serde::Serialize;
use theorycraft_exact::Objective;
use theorycraft_trials::Trial;

/// A sampled worth is clearly the better if it leads by this many standard errors.
const CLEAR_LEAD: f64 = 3.0;
/// Exact worths that differ by less than this share are the same.
pub(super) const TIE: f64 = 1e-8;

/// The worth of each legal option of a turn.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Worths {
    /// Exact worths suppose perfect play afterwards. Sampled ones follow `strategy`.
    pub method: Method,
    /// If the worths are sampled, the strategy in force, or else `best` for the coach's play, or one of the rules' own
    /// that the coach could not beat.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strategy: Option<String>,
    /// What is measured. A tally includes its total so far.
    pub goal: Goal,
    /// In the order of the turn's options.
    pub options: Vec<Worth>,
    /// The position of the one to take. Of exact worths that tie, it is one that brings the fight to an end. Of sampled
    /// ones, it is the play's own unless another is clearly better. There is none if all are hopeless.
    pub best: Option<usize>,
    /// How many runs were sampled for each option.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs: Option<u64>,
    #[serde(skip)]
    wording: Wording,
}

#[derive(Clone, Debug)]
struct Wording {
    format: Format,
    noun: String,
    /// What stands beside the best option.
    mark: &'static str,
    notes: Vec<String>,
}

impl Fight {
    /// What each option is worth after these choices. Without a goal, it is the chance to win, or else the result or
    /// its first field that has a mean.
    pub fn worths(&self, choices: &[usize], goal: Option<&Goal>, control: &Control) -> Result<Worths> {
        let (replay, guide) = (self.replay(choices, control)?, Guide::new(self, goal, control)?);
        let Some((site, ..)) = replay.waiting() else {
            return Err(Error::fault("the fight is over, so there is nothing to choose", None));
        };
        let so_far = guide.so_far(&replay.run.machine);
        let worth = |offer: &theorycraft_ir::Offer| Worth {
            option: Value(site.option.decode(&offer.value)),
            value: so_far,
            stderr: None,
        };
        let mut worths = Worths {
            method: Method::Exact,
            strategy: None,
            goal: guide.problem.goal.clone(),
            options: replay.offers().iter().map(worth).collect(),
            best: None,
            runs: None,
            wording: Wording { format: guide.format(), noun: guide.noun(), mark: "best", notes: Vec::new() },
        };
        if !worths.solve(&replay, &guide)? {
            worths.sample(&replay, &guide)?;
        }
        let worst = if guide.objective().maximise { 0.0 } else { 1.0 };
        if guide.format() == Format::Percent && worths.options.iter().all(|worth| worth.value == worst) {
            let found =
                if worths.runs.is_some() { "made a difference in any run" } else { "makes a difference any more" };
            worths.best = None;
            worths.wording.notes = vec![format!("No option {found}, so none is marked.")];
        }
        Ok(worths)
    }
}

impl Worths {
    /// Whether the fight is small enough.
    fn solve(&mut self, replay: &Replay<'_>, guide: &Guide<'_>) -> Result<bool> {
        let rest = replay.run.machine.continuation(&replay.fight.compiled.program);
        let solved = guide.exactly(|control| guide.solve(&rest, control))?;
        let Some((values, best)) = solved.flatten() else { return Ok(false) };
        self.options.iter_mut().zip(&values).for_each(|(worth, value)| worth.value += value);
        self.best = Some(best);
        self.wording.notes.push("Each supposes the best play afterwards.".into());
        if is_tied(&values, best) {
            self.wording.notes.push("An option that ties with the best may only put the end off.".into());
        }
        Ok(true)
    }

    fn sample(&mut self, replay: &Replay<'_>, guide: &Guide<'_>) -> Result<()> {
        let (rules, control, objective) = (&replay.fight.rules, replay.control, guide.objective());
        let (guided, strategy) = guide.guided()?;
        let position = guided.replay(&replay.choices, control)?;
        let rest = position.run.machine.continuation(&guided.compiled.program);
        let keys: Vec<_> = replay.offers().iter().map(|offer| offer.key).collect();
        let runs = rules.affordable_runs(&rest, &[], 2 * keys.len(), control);
        let trial = Trial::new(rest, rules.oracle().clone());
        let estimates = trial.worths(&keys, &objective.measure, runs, Sampling::SEED, control);
        for (worth, estimate) in self.options.iter_mut().zip(estimates.map_err(|found| rules.error(found))?) {
            (worth.value, worth.stderr) = (worth.value + estimate.mean, Some(estimate.stderr));
        }
        let own = position.advised().unwrap_or(0);
        let better = self.clearly_better_than(own, objective);
        self.wording.notes.push(guide.afterwards(strategy.as_deref()));
        if better.is_none() {
            self.wording.mark = if replay.fight.strategy.is_some() { "strategy's pick" } else { "coach's pick" };
            self.wording.notes.extend(strategy.is_some().then(|| "No option is clearly better than its pick.".into()));
        }
        self.best = better.or(strategy.is_some().then_some(own));
        (self.method, self.strategy, self.runs) = (Method::Sampled, strategy, Some(runs));
        Ok(())
    }

    fn clearly_better_than(&self, own: usize, objective: &Objective) -> Option<usize> {
        let merit = |at: usize| objective.merit(self.options[at].value);
        let error = |at: usize| self.options[at].stderr.unwrap_or(0.0);
        let leads = |&at: &usize| merit(at) - merit(own) > CLEAR_LEAD * error(at).hypot(error(own));
        (0..self.options.len()).filter(leads).min_by(|&a, &b| merit(b).total_cmp(&merit(a)))
    }
}

/// Whether another exact worth is the same as this one.
pub(super) fn is_tied(values: &[f64], at: usize) -> bool {
    values.iter().filter(|&value| (value - values[at]).abs() <= TIE * value.abs()).count() > 1
}

/// A mean that is exact, or that was sampled in so many runs.
pub(super) fn worth_cell(value: f64, stderr: Option<f64>, runs: Option<u64>, format: Format) -> Cell {
    match runs {
        Some(runs) if format == Format::Percent => Cell::sampled_chance(value, runs),
        _ if value.is_nan() => Cell::text("may never end"),
        _ => Cell::estimate(value, stderr, format),
    }
}

impl Answer for Worths {
    fn report(&self) -> Report {
        let Wording { format, noun, mark, notes } = &self.wording;
        let bar = |(at, worth): (usize, &Worth)| {
            let cell = worth_cell(worth.value, worth.stderr, self.runs, *format);
            match self.best == Some(at) {
                true => {
                    let cell = Cell { tooltip: Some((*mark).into()), ..cell.toned(Tone::Good) };
                    Figure::new(format!("{} ({mark})", worth.option.words()), cell)
                }
                false => Figure::new(worth.option.words(), cell),
            }
        };
        let method = self.runs.map_or_else(|| "exact".into(), |runs| Report::sampled_method(runs, Sampling::SEED));
        let bars = Content::Bars(self.options.iter().enumerate().map(bar).collect());
        let is_constant = *format != Format::Percent && self.options.iter().any(|worth| worth.stderr == Some(0.0));
        let never_varied =
            self.runs.filter(|_| is_constant).map(|runs| Report::never_varied("A worth without ±", runs));
        Report {
            method: Some(method),
            blocks: vec![Block::titled(format!("The {noun} after each option"), bars)],
            notes: notes.iter().cloned().chain(never_varied).collect(),
            ..Report::default()
        }
    }
}
