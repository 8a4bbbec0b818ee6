//! Which value gives the result that is wanted.

mod layout;

use crate::report::{Cell, Format};
use crate::study::{Columns, Subject};
use crate::{Approach, Builds, Caveats, Error, Goal, Query, Result, Row, Rules, Sampling, Value, csv};
use serde::Serialize;
use theorycraft_ir::Num;
use theorycraft_syntax::sheet::typed_number;
use theorycraft_trials::{Balanced, Dimension, Scored};

const DEFAULT_RUNS: u64 = 100_000;

/// What `balance` varies, and what it aims at.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Balancing {
    /// The name to find a value for, and its domain.
    pub vary: (String, String),
    /// The mean that is wanted, as a player types it, such as `60%`.
    pub target: String,
    /// Names and their domains. Each combination of their values gets a row.
    pub each: Vec<(String, String)>,
    /// `result`, a field of it, or a tally. By default it is the first of these that has a mean.
    pub of: Option<String>,
    /// Exact or sampled.
    pub approach: Approach,
    /// For sampled values, which all get the same runs.
    pub sampling: Sampling,
}

/// The answer of `balance`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Balance {
    /// The name that was varied.
    pub name: String,
    /// What each row's `mean` is the mean of.
    pub measure: String,
    /// The mean that was wanted.
    pub target: f64,
    /// One for each combination of the other names.
    pub rows: Vec<BalancedRow>,
    /// The seed of the sampled rows.
    pub seed: u64,
    /// What shaped it without being asked for.
    #[serde(flatten)]
    pub caveats: Caveats,
    #[serde(skip)]
    columns: Columns,
    /// The target is out of reach in every row.
    #[serde(skip)]
    failure: Option<Error>,
}

/// The value whose mean is nearest the target.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BalancedRow {
    /// The other names, and the mean at `value`.
    #[serde(flatten)]
    pub row: Row,
    /// The value.
    pub value: Value,
    /// The mean meets the target, or passes it between two values.
    pub reached: bool,
    /// The ends of the range that fits as well: with the same mean, or within two standard errors of the target.
    pub fits: [Value; 2],
    /// The mean moved one way over the values that were tried.
    pub monotonic: bool,
    /// If it did not, other values at which it passes the target.
    pub also: Vec<Value>,
    /// How many values were tried.
    pub tried: usize,
    /// If the mean jumps over the target, the value on the other side, and its mean.
    #[serde(skip)]
    across: Option<(Value, Row)>,
}

impl Balancing {
    /// Looks for the value of `name` in `domain` whose mean is nearest `target`.
    pub fn new(name: impl Into<String>, domain: impl Into<String>, target: impl Into<String>) -> Balancing {
        Balancing { vary: (name.into(), domain.into()), target: target.into(), ..Balancing::default() }
    }
}

impl Rules {
    /// For each row, the value whose mean is nearest the target. A sampled one gets 100,000 runs unless told otherwise.
    pub fn balance(&self, query: impl Into<Query>, balancing: &Balancing) -> Result<Balance> {
        let (query, Balancing { vary, target, each, of, approach, sampling }): (Query, _) =
            (query.into(), balancing.clone());
        let vary = each.into_iter().chain([vary]).collect();
        let builds = Builds { vary, filter: None, goal: of.as_ref().map(Goal::max), approach, sampling };
        let (plan, target) = (builds.plan(DEFAULT_RUNS)?, read_target(&target)?);
        let prepared = self.prepare_with(Subject::over(&query, &builds)?, &query.control, |names, known| {
            known.into_iter().take(usize::from(of.is_none())).for_each(|(first, _)| names[0] = first);
        })?;
        let (study, columns) = (&prepared.study, Columns::new(&prepared.subject.measures, &prepared.study));
        if columns.0[0].1 == Format::Percent && !(0.0..=1.0).contains(&target) {
            let hint = (1.0..=100.0).contains(&target).then(|| format!("write it as {target}%"));
            return Err(Error::fault(format!("a chance cannot be {target}"), hint));
        }
        let found = self.work(&prepared, &builds.sampling, &query.control, |work| work.balance(&plan, target))?;
        let varied = study.space.axes.last().expect("something is varied");
        let rows = found.iter().map(|found| BalancedRow::new(found, varied, |it| columns.row(it, study))).collect();
        let (name, measure) = (varied.name.to_string(), columns.0[0].0.clone());
        let answer =
            Balance { name, measure, target, rows, seed: plan.seed, caveats: prepared.caveats, columns, failure: None };
        let message =
            format!("no value of `{}` in {} gives {}", answer.name, balancing.vary.1, answer.target_cell().text);
        let failure =
            answer.rows.iter().all(|row| !row.reached).then(|| Error::fault(message, Some("widen its range".into())));
        Ok(Balance { failure, ..answer })
    }
}

fn read_target(text: &str) -> Result<f64> {
    let refusal =
        |cause: String| Error::fault(format!("the target: {cause}"), Some("write one such as 60% or 12.5".into()));
    let plain = typed_number(text).map_err(refusal)?;
    let (top, bottom) = plain.split_once('/').unwrap_or((&plain, "1"));
    let [top, bottom] = [top, bottom].map(|part| Num::parse_decimal(part).map_or(f64::NAN, |it| it.to_f64().value()));
    Some(top / bottom).filter(|target| target.is_finite()).ok_or_else(|| refusal(format!("`{text}` is not a number")))
}

impl BalancedRow {
    fn new(found: &Balanced, varied: &Dimension, row_of: impl Fn(&Scored) -> Row) -> BalancedRow {
        let value_at = |at: u32| Value(varied.shape.decode(&varied.values[at as usize]));
        let split = |scored: &Scored| {
            let mut row = row_of(scored);
            (row.inputs.pop().expect("something is varied").1, row)
        };
        let (value, row) = split(&found.nearest);
        BalancedRow {
            across: found.across.as_ref().map(split),
            row,
            value,
            reached: found.is_reached,
            fits: found.fits.map(value_at),
            monotonic: found.is_monotonic,
            also: found.other_crossings.iter().copied().map(value_at).collect(),
            tried: found.tried,
        }
    }
}

impl Balance {
    fn target_cell(&self) -> Cell {
        Cell::number(self.target, self.columns.0[0].1)
    }

    /// One line for each row: its inputs, the value, then `fits_from`, `fits_to`, `reached`, `method`, `mean` and `stderr`.
    pub fn to_csv(&self) -> String {
        let names = self.rows[0].row.inputs.keys().chain([&self.name]).map(String::as_str);
        let header = names.chain(["fits_from", "fits_to", "reached", "method", "mean", "stderr"]);
        let record = |BalancedRow { row, value, reached, fits, .. }: &BalancedRow| {
            let mean = row.mean.map(csv::as_number).unwrap_or_default();
            let figures = [reached.to_string(), csv::method_name(row.method), mean, csv::as_number(row.stderr)];
            row.inputs.values().chain([value]).chain(fits).map(csv::as_cell).chain(figures).collect()
        };
        let header = header.map(|name| csv::as_text(name.into())).collect();
        csv::in_memory(|out| csv::write([header].into_iter().chain(self.rows.iter().map(record)), out))
    }
}
