//! What each option is worth.

use super::{Fight, Position};
use crate::budget::within_states;
use crate::measure::format_of;
use crate::report::{Block, Cell, Content, Figure, Format, Report, Tone};
use crate::run::Stop;
use crate::{Answer, Control, Error, Goal, Method, Result, Sampling, Value, Worth};
use serde::Serialize;
use theorycraft_exact::{Game, Measure, Objective};
use theorycraft_ir::{Diagnostic, Program, Severity};
use theorycraft_trials::{Estimate, Trial};

/// A player waits for the answer, so a larger game is sampled.
const MOST_STATES: u64 = 500_000;

/// A mean, and its error if it was sampled.
type Figured = (f64, Option<f64>);

/// The worth of each legal option of a turn.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Worths {
    /// Exact worths suppose perfect play afterwards. Sampled ones follow the strategy, or the first legal option.
    pub method: Method,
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
        let objective: Objective = goal.objective(program).map_err(|found| self.rules.error(found))?;
        let (rest, offers) = (run.machine.continuation(program), run.machine.offers());
        let keys: Vec<i64> = offers.iter().map(|offer| offer.key).collect();
        let (figures, runs) = match self.solved(&rest, &objective, control) {
            Ok(Some(values)) => (values.into_iter().map(|value| (value, None)).collect(), None),
            Err(found) if found.severity != Severity::Limit => return Err(self.rules.error(found)),
            _ => self.sampled(rest, &keys, &objective, control).map_err(|found| self.rules.error(found))?,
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
        let score = |at: usize| -> f64 { if goal.maximise { -options[at].value } else { options[at].value } };
        let best = (0..options.len()).filter(|&at| !score(at).is_nan()).min_by(|&a, &b| score(a).total_cmp(&score(b)));
        let method: Method = if runs.is_some() { Method::Sampled } else { Method::Exact };
        Ok(Worths {
            method,
            goal,
            options,
            best,
            runs,
            format: format_of(&objective.measure),
            has_strategy: self.has_strategy,
        })
    }

    fn solved(
        &self,
        rest: &Program,
        objective: &Objective,
        control: &Control,
    ) -> std::result::Result<Option<Vec<f64>>, Diagnostic> {
        let small: Control = within_states(control, MOST_STATES);
        let game: Game = Game::new(rest, &[], objective, self.rules.oracle().clone(), &small)?;
        let best = game.solve(&small)?.best;
        Ok(game.first_decision().map(|decision| game.worths(&best, decision)))
    }

    /// Each option's mean and error, and the number of runs.
    fn sampled(
        &self,
        rest: Program,
        keys: &[i64],
        objective: &Objective,
        control: &Control,
    ) -> std::result::Result<(Vec<Figured>, Option<u64>), Diagnostic> {
        let runs: u64 = self.rules.affordable_runs(&rest, &[], keys.len(), control);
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
        let afterwards: &str = match (self.runs, self.has_strategy) {
            (None, _) => "Each supposes the best play afterwards.",
            (_, true) => "Each follows the strategy afterwards.",
            (_, false) => "Each takes the first legal option afterwards; with a strategy in force it follows that.",
        };
        let title: String = format!("The {} after each option", self.goal.noun(self.format == Format::Percent));
        let bars = Block::titled(title, Content::Bars(self.options.iter().enumerate().map(bar).collect()));
        Report { method: Some(method), blocks: vec![bars], notes: vec![afterwards.into()], ..Report::default() }
    }
}
