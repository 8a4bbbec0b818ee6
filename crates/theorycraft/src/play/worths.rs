//! What each option is worth.

use super::{Fight, Position};
use crate::coach::{BEST, PlayFile, Problem};
use crate::measure::format_of;
use crate::report::{Block, Cell, Content, Figure, Format, Report, Tone};
use crate::run::Stop;
use crate::{Answer, Control, Error, Goal, Method, Query, Result, Sampling, Value, Worth};
use serde::Serialize;
use theorycraft_compiler::Request;
use theorycraft_exact::{Mdp, Measure, Objective};
use theorycraft_ir::{Diagnostic, Program, Severity};
use theorycraft_trials::{Estimate, Trial};

/// A player waits for the answer, so a larger game is sampled.
const MOST_STATES: u64 = 500_000;
/// Once the coach has a play for the fight, there is less reason to wait.
const MOST_STATES_BESIDE_A_PLAY: u64 = 30_000;

/// A mean, and its error if it was sampled.
type Figured = (f64, Option<f64>);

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
    /// The position of the best one.
    pub best: Option<usize>,
    /// How many runs were sampled for each option.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs: Option<u64>,
    #[serde(skip)]
    format: Format,
    #[serde(skip)]
    has_strategy: bool,
}

impl Fight {
    /// What each option is worth after these choices. Without a goal, it is the result, or its first field that has
    /// a mean.
    pub fn worths(&self, choices: &[usize], goal: Option<&Goal>, control: &Control) -> Result<Worths> {
        let program: &Program = &self.compiled.program;
        let Position { run, stop: Stop::Choice { site, .. }, .. } = self.replay(choices, control)? else {
            return Err(Error::fault("the fight is over, so there is nothing to choose", None));
        };
        let goal: Goal = goal.cloned().unwrap_or_else(|| Goal::natural(program));
        let objective: Objective = self.rules.objective(&goal, program).map_err(|found| self.rules.error(found))?;
        let (rest, offers) = (run.machine.continuation(program), run.machine.offers());
        let keys: Vec<i64> = offers.iter().map(|offer| offer.key).collect();
        let mut strategy: Option<String> = None;
        let request = Request { open_choices: true, ..Query::new(&self.expression).request() };
        let problem = Problem::of_request(&self.rules, &request, (program, &[]), &goal, control);
        let problem = problem.map_err(|found| self.rules.error(found))?;
        let states = if problem.has_learnt_strategy() { MOST_STATES_BESIDE_A_PLAY } else { MOST_STATES };
        let (figures, runs) = match self.solved(&rest, &objective, &control.within_states(states)) {
            Ok(Some(values)) => (values.into_iter().map(|value| (value, None)).collect(), None),
            Err(found) if found.severity != Severity::Limit => return Err(self.rules.error(found)),
            _ => {
                let guided: Fight = self.guided(&problem)?;
                let rest: Program = guided.rest(choices, control)?;
                let is_coached = self.strategy.is_none() && guided.strategy.as_deref().is_some_and(PlayFile::is_play);
                strategy = if is_coached { Some(BEST.into()) } else { guided.strategy };
                self.sampled(rest, &keys, &objective, control).map_err(|found| self.rules.error(found))?
            }
        };
        let so_far: f64 = match &objective.measure {
            Measure::Tally(cells) => run.machine.tallies[cells.clone()].iter().sum(),
            _ => 0.0,
        };
        let options: Vec<Worth> = (offers.iter().zip(figures))
            .map(|(offer, (value, stderr))| Worth {
                option: Value(program.sites[site].option.decode(&offer.value)),
                value: so_far + value,
                stderr,
            })
            .collect();
        let score = |at: usize| -> f64 { -objective.merit(options[at].value) };
        let best = (0..options.len()).filter(|&at| !score(at).is_nan()).min_by(|&a, &b| score(a).total_cmp(&score(b)));
        let method: Method = if runs.is_some() { Method::Sampled } else { Method::Exact };
        Ok(Worths {
            method,
            strategy,
            goal,
            options,
            best,
            runs,
            format: format_of(&objective.measure),
            has_strategy: self.strategy.is_some(),
        })
    }

    fn rest(&self, choices: &[usize], control: &Control) -> Result<Program> {
        Ok(self.replay(choices, control)?.run.machine.continuation(&self.compiled.program))
    }

    /// This fight with its own strategy, or else with the coach's play.
    fn guided(&self, problem: &Problem<'_>) -> Result<Fight> {
        if self.strategy.is_some() {
            return Ok(self.clone());
        }
        match problem.learnt_strategy(Sampling::SEED, None) {
            Ok(strategy) => {
                let query = Query::new(&self.expression).strategy(strategy).control(problem.control);
                Ok(self.rules.play(query, self.seed)?.edited(self.edits.clone()))
            }
            Err(found) if found.severity == Severity::Cancelled => Err(self.rules.error(found)),
            Err(_) => Ok(self.clone()),
        }
    }

    fn solved(
        &self,
        rest: &Program,
        objective: &Objective,
        control: &Control,
    ) -> std::result::Result<Option<Vec<f64>>, Diagnostic> {
        let game: Mdp = Mdp::new(rest, &[], objective, self.rules.oracle().clone(), control)?;
        let best = game.solve(control)?.best;
        Ok(game.opening_q_values(&best))
    }

    /// Each option's mean and error, and the number of runs.
    fn sampled(
        &self,
        rest: Program,
        keys: &[i64],
        objective: &Objective,
        control: &Control,
    ) -> std::result::Result<(Vec<Figured>, Option<u64>), Diagnostic> {
        let runs: u64 = self.rules.affordable_runs(&rest, &[], 2 * keys.len(), control);
        let trial = Trial::new(rest, self.rules.oracle().clone());
        let estimates: Vec<Estimate> = trial.worths(keys, &objective.measure, runs, Sampling::SEED, control)?;
        Ok((estimates.iter().map(|estimate| (estimate.mean, Some(estimate.stderr))).collect(), Some(runs)))
    }
}

impl Answer for Worths {
    fn report(&self) -> Report {
        let bar = |(at, worth): (usize, &Worth)| -> Figure {
            let cell: Cell = match self.runs {
                Some(runs) if self.format == Format::Percent => Cell::sampled_chance(worth.value, runs),
                _ if worth.value.is_nan() => Cell::text("may never end"),
                _ => Cell::estimate(worth.value, worth.stderr, self.format),
            };
            Figure::new(worth.option.to_string(), Cell { tone: (self.best == Some(at)).then_some(Tone::Good), ..cell })
        };
        let method: String =
            self.runs.map_or_else(|| "exact".into(), |runs| Report::sampled_method(runs, Sampling::SEED));
        let afterwards: String = match (self.runs, &self.strategy) {
            (None, _) => "Each supposes the best play afterwards.".into(),
            _ if self.has_strategy => "Each follows the strategy afterwards.".into(),
            (_, Some(name)) if name == BEST => {
                "Each follows the coach's play afterwards. The best play does at least as well.".into()
            }
            (_, Some(name)) => format!("Each follows `{name}` afterwards, as the coach found nothing better."),
            (_, None) => {
                "Each takes the first legal option afterwards; with a strategy in force it follows that.".into()
            }
        };
        let title: String = format!("The {} after each option", self.goal.noun(self.format == Format::Percent));
        let bars = Block::titled(title, Content::Bars(self.options.iter().enumerate().map(bar).collect()));
        let is_constant = self.format != Format::Percent && self.options.iter().any(|worth| worth.stderr == Some(0.0));
        let never_varied =
            self.runs.filter(|_| is_constant).map(|runs| Report::never_varied("A worth without ±", runs));
        let notes = [afterwards].into_iter().chain(never_varied).collect();
        Report { method: Some(method), blocks: vec![bars], notes, ..Report::default() }
    }
}
