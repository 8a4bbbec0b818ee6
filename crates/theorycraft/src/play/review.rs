//! A fight gone over again: how well it stood at each move, and what the player's choices cost.

use super::Fight;
use super::forks::{Fork, joined};
use super::guide::Guide;
use super::replay::Replay;
use super::worths::{TIE, is_tied, worth_cell};
use crate::report::{Block, Cell, Content, Format, Report, Table, count, whole};
use crate::{Answer, Control, Error, Goal, Method, Result, Sampling, Value};
use indexmap::IndexMap;
use serde::Serialize;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use theorycraft_ir::{Diagnostic, Machine, Program};
use theorycraft_trials::Trial;

/// A longer fight is solved at this many evenly spaced moves.
const MOST_SOLVED: usize = 64;
/// One that is sampled is looked at in this many, and in up to so many more at which the player left the play.
const MOST_SAMPLED: usize = 24;
const MOST_DEPARTURES: usize = 64;
const MOST_LISTED: usize = 5;
/// A sampled loss is listed if it is this many standard errors above nothing.
const CLEAR_LOSS: f64 = 2.5;

/// How a fight stood at its moves.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Review {
    /// As for [`Worths`](super::Worths).
    pub method: Method,
    /// What is measured.
    pub goal: Goal,
    /// The moves that had more than one option, or a spread of them.
    pub moves: Vec<Reviewed>,
    /// How many runs were sampled for each figure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs: Option<u64>,
    #[serde(skip)]
    format: Format,
    #[serde(skip)]
    noun: String,
    #[serde(skip)]
    notes: Vec<String>,
}

/// One move of a [`Review`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Reviewed {
    /// Its number among the choices, from 1.
    pub number: usize,
    /// The option that the player took.
    pub taken: Value,
    /// The best option, or if the figures are sampled the play's own.
    pub best: Value,
    /// The goal's mean after the best option.
    pub value: f64,
    /// Its standard error, if it was sampled.
    pub stderr: Option<f64>,
    /// How much worse the option taken is. It is infinite, or null in JSON, if the run may then never end.
    pub loss: f64,
    /// Its standard error, if it was sampled.
    pub loss_stderr: Option<f64>,
}

/// A run that waits at a choice.
struct Position {
    machine: Machine,
    site: usize,
    number: usize,
    taken: usize,
    advised: usize,
}

impl Fight {
    /// Goes over these choices, whether or not they end the fight. The goal is as for [`Fight::worths`].
    pub fn review(&self, choices: &[usize], goal: Option<&Goal>, control: &Control) -> Result<Review> {
        let guide = Guide::new(self, goal, control)?;
        let (positions, decisions) = self.positions(choices, MOST_SOLVED, 0, control)?;
        if positions.is_empty() {
            return Err(Error::fault("no move had more than one option, so there is nothing to review", None));
        }
        let exact = guide.exactly(|control| self.solve_positions(&positions, &guide, control))?.flatten();
        let (mut moves, runs, afterwards) = match exact {
            Some(moves) => (moves, None, "Each supposes the best play afterwards.".into()),
            None => {
                let (guided, strategy) = guide.guided()?;
                let (positions, _) = guided.positions(choices, MOST_SAMPLED, MOST_DEPARTURES, control)?;
                let (moves, runs) = guided.sample_positions(&positions, &guide).map_err(|it| self.rules.error(it))?;
                (moves, Some(runs), guide.afterwards(strategy.as_deref()))
            }
        };
        moves.sort_by_key(|reviewed| reviewed.number);
        let left_out = (moves.len() < decisions)
            .then(|| format!("It looks at {} of your {}.", whole(moves.len()), count(decisions as u64, "choice")));
        Ok(Review {
            method: if runs.is_some() { Method::Sampled } else { Method::Exact },
            goal: guide.problem.goal.clone(),
            moves,
            runs,
            format: guide.format(),
            noun: guide.noun(),
            notes: [afterwards.replacen("Each", "Each figure", 1)].into_iter().chain(left_out).collect(),
        })
    }

    /// A spread of the positions at which the own side had a real choice, and how many of those there are.
    fn positions(
        &self,
        choices: &[usize],
        most: usize,
        most_departures: usize,
        control: &Control,
    ) -> Result<(Vec<Position>, usize)> {
        let (mut decisions, mut departures) = (Vec::new(), Vec::new());
        Replay::new(self, control)?.follow(choices, &self.edits, |replay| {
            let made = replay.choices.len();
            if replay.waiting().is_some_and(|(site, ..)| !site.turn.is_opposing) {
                decisions.extend((replay.offers().len() > 1).then_some(made));
                departures.extend((replay.advised() != Some(choices[made])).then_some(made));
            }
        })?;
        let wanted = [spread(&decisions, most), spread(&departures, most_departures)].concat();
        let mut positions = Vec::new();
        Replay::new(self, control)?.follow(choices, &self.edits, |replay| {
            let (made, advised) = (replay.choices.len(), replay.advised().unwrap_or(0));
            if let Some((.., sight)) = replay.waiting().filter(|_| wanted.contains(&made)) {
                let machine = replay.run.machine.clone();
                positions.push(Position { machine, site: sight.site, number: made + 1, taken: choices[made], advised });
            }
        })?;
        Ok((positions, decisions.len()))
    }

    /// One program for each instruction at which some positions wait. Its forks are the `options` of each in turn.
    fn programs<'p>(
        &self,
        positions: &'p [Position],
        options: impl Fn(&Position) -> Vec<usize>,
    ) -> Vec<(Program, Vec<&'p Position>)> {
        let mut groups: IndexMap<_, Vec<&Position>> = IndexMap::new();
        positions.iter().for_each(|position| groups.entry(position.machine.place()).or_default().push(position));
        let join = |group: Vec<&'p Position>| {
            let machines: Vec<_> = group.iter().map(|position| &position.machine).collect();
            let forks = group.iter().enumerate().flat_map(|(position, it)| {
                options(it).into_iter().map(move |option| Fork { position, key: it.machine.offers()[option].key })
            });
            (joined(&self.compiled.program, &machines, &forks.collect::<Vec<_>>()), group)
        };
        groups.into_values().map(join).collect()
    }

    fn solve_positions(
        &self,
        positions: &[Position],
        guide: &Guide<'_>,
        control: &Control,
    ) -> std::result::Result<Option<Vec<Reviewed>>, Diagnostic> {
        let mut moves = Vec::new();
        for (program, group) in self.programs(positions, |it| (0..it.machine.offers().len()).collect()) {
            let Some((all, _)) = guide.solve(&program, control)? else { return Ok(None) };
            let mut rest = &all[..];
            for position in group {
                let values = rest.split_off(..position.machine.offers().len()).unwrap_or_default();
                let merit = |at: usize| guide.objective().merit(values[at]).max(f64::NEG_INFINITY);
                let best = (0..values.len()).min_by(|&a, &b| merit(b).total_cmp(&merit(a))).unwrap_or(0);
                let loss = merit(best) - merit(position.taken);
                let (mut best, loss) =
                    if loss > TIE * values[best].abs() { (best, loss) } else { (position.taken, 0.0) };
                if loss > 0.0 && is_tied(values, best) {
                    let rest = position.machine.continuation(&self.compiled.program);
                    best = guide.solve(&rest, control)?.map_or(best, |(_, own)| own);
                }
                moves.push(Reviewed { loss, ..self.reviewed(position, best, values[best], guide) });
            }
        }
        Ok(Some(moves))
    }

    /// Both options of a move meet the same luck, so their difference has a smaller error than either.
    fn sample_positions(
        &self,
        positions: &[Position],
        guide: &Guide<'_>,
    ) -> std::result::Result<(Vec<Reviewed>, u64), Diagnostic> {
        let (control, objective) = (guide.problem.control, guide.objective());
        let programs = self.programs(positions, |it| vec![it.advised, it.taken]);
        let runs = self.rules.affordable_runs(&programs[0].0, &[], positions.len().div_ceil(4), control);
        let (mut moves, done) = (Vec::new(), AtomicU64::new(0));
        for (program, group) in programs {
            let (first_site, trial) = (program.sites.len() - 1, Trial::new(program, self.rules.oracle().clone()));
            let values = |fork: usize| {
                trial.values(&objective.measure, runs, Sampling::SEED, control, &|choice| match choice.site {
                    site if site == first_site => fork as i64,
                    _ => choice.advised,
                })
            };
            let numbered: Vec<_> = group.into_iter().enumerate().collect();
            moves.extend(control.threads().try_map(&numbered, |&(at, position)| {
                let advised = values(2 * at)?;
                let taken = if position.taken == position.advised { advised.clone() } else { values(2 * at + 1)? };
                let losses: Vec<_> = advised.iter().zip(taken).map(|(best, own)| objective.merit(best - own)).collect();
                let ((value, stderr), (loss, loss_stderr)) = (mean(&advised), mean(&losses));
                control.report(done.fetch_add(1, Relaxed) + 1, positions.len() as u64);
                let reviewed = self.reviewed(position, position.advised, value, guide);
                Ok::<_, Diagnostic>(Reviewed { stderr: Some(stderr), loss, loss_stderr: Some(loss_stderr), ..reviewed })
            })?);
        }
        Ok((moves, runs))
    }

    fn reviewed(&self, position: &Position, best: usize, value: f64, guide: &Guide<'_>) -> Reviewed {
        let shape = &self.compiled.program.sites[position.site].option;
        let [taken, best] = [position.taken, best].map(|at| Value(shape.decode(&position.machine.offers()[at].value)));
        let value = guide.so_far(&position.machine) + value;
        Reviewed { number: position.number, taken, best, value, stderr: None, loss: 0.0, loss_stderr: None }
    }
}

/// At most `most` of the items, evenly spaced from the first to the last.
fn spread(items: &[usize], most: usize) -> Vec<usize> {
    if items.len() <= most {
        items.to_vec()
    } else {
        (0..most).map(|at| items[at * (items.len() - 1) / (most - 1)]).collect()
    }
}

/// The mean and its standard error.
fn mean(values: &[f64]) -> (f64, f64) {
    let runs = values.len() as f64;
    let mean = values.iter().sum::<f64>() / runs;
    (mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (runs - 1.0) / runs).sqrt())
}

impl Answer for Review {
    fn report(&self) -> Report {
        let number = |reviewed: &Reviewed| Cell::number(reviewed.number as f64, Format::Whole);
        let point = |it: &Reviewed| vec![number(it), worth_cell(it.value, it.stderr, self.runs, self.format)];
        let curve = Table { rows: self.moves.iter().map(point).collect(), ..Table::new(["move", &self.noun]) };

        let is_clear = |it: &&Reviewed| it.loss > CLEAR_LOSS * it.loss_stderr.unwrap_or(0.0);
        let mut costly: Vec<_> = self.moves.iter().filter(is_clear).collect();
        costly.sort_by(|a, b| b.loss.total_cmp(&a.loss));
        let row = |it: &Reviewed| {
            let loss = match it.loss.is_finite() {
                true => Cell::estimate(it.loss, it.loss_stderr, self.format),
                false => Cell::text("may never end"),
            };
            vec![number(it), Cell::text(it.taken.words()), Cell::text(it.best.words()), loss]
        };
        let rows = costly.into_iter().take(MOST_LISTED).map(row).collect();
        let mistakes = Table { rows, ..Table::new(["move", "you chose", "better", "it cost"]) };
        let mistakes = match (mistakes.rows.is_empty(), self.runs) {
            (false, _) => Content::Table(mistakes),
            (true, None) => Content::Text("None cost anything.".into()),
            (true, Some(_)) => Content::Text("None clearly cost anything.".into()),
        };
        Report {
            method: Some(self.runs.map_or_else(|| "exact".into(), |runs| Report::sampled_method(runs, Sampling::SEED))),
            blocks: vec![
                Block::titled(format!("The {} before each move", self.noun), Content::Curve(curve)),
                Block::titled("The moves that cost most", mistakes),
            ],
            notes: self.notes.clone(),
            ..Report::default()
        }
    }
}
