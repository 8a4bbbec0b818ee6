//! Runs one claim over its cases.

use super::printed::Printed;
use super::{Claim, PrintedCell, Verdict};
use crate::calc::Estimates;
use crate::report::{Cell, Format};
use crate::run::Log;
use crate::{Control, Place, Rules, Value};
use theorycraft_compiler as compiler;
use theorycraft_exact::{Exact, Rolled, Witness};
use theorycraft_ir::{self as ir, Diagnostic, Instr, Label, Machine, Num, Oracle, Pause, Shape};

/// Cases are tried in batches that double up to this size, so an early counterexample costs little.
const LARGEST_BATCH: usize = 4096;
/// A sampled figure is allowed to be this many standard errors off.
const MARGIN: f64 = 3.0;

/// What one case came to.
struct Finding {
    verdict: Verdict,
    actual: Option<Num>,
    stderr: Option<f64>,
    rolls: Vec<Rolled>,
    error: Option<Diagnostic>,
    args: Vec<Num>,
}

impl Finding {
    fn plain(verdict: Verdict) -> Finding {
        Finding { verdict, actual: None, stderr: None, rolls: Vec::new(), error: None, args: Vec::new() }
    }

    fn failed(error: Diagnostic) -> Finding {
        Finding { error: Some(error), ..Finding::plain(Verdict::Error) }
    }
}

struct Trial<'a> {
    claim: &'a compiler::Claim,
    printed: Option<Printed>,
    /// Only for a statement that rolls.
    engine: Option<Exact>,
    rules: &'a Rules,
    oracle: &'a dyn Oracle,
    control: &'a Control,
}

pub(crate) fn judge(rules: &Rules, claim: &compiler::Claim, control: &Control) -> Claim {
    let rolls: bool = claim.statement.instrs().any(|instr| matches!(instr, Instr::Roll { .. }));
    let trial = Trial {
        claim,
        printed: claim.printed.as_deref().and_then(Printed::parse),
        engine: (rolls && claim.printed.is_none()).then(|| Exact::new(&claim.statement)),
        rules,
        oracle: &**rules.oracle(),
        control,
    };
    let (worst, cases) =
        claim.cell.as_ref().map_or_else(|| trial.worst_case(), |it| (trial.try_case(it.args.clone()), 1));
    let mut log = Log::new(rules);
    worst.rolls.iter().for_each(|rolled| log.roll(&rolled.roll, rolled.outcome, rolled.span));
    let place = Place::new(claim.span, &rules.compiler().sources());
    let is_counterexample = worst.verdict >= Verdict::Unknown && !worst.args.is_empty() && claim.cell.is_none();
    let case = if is_counterexample { named(&claim.names, &worst.args) } else { Vec::new() };
    Claim {
        label: claim.label.clone(),
        erratum: claim.erratum,
        verdict: worst.verdict,
        ok: if claim.erratum { worst.verdict == Verdict::Wrong } else { worst.verdict < Verdict::Unknown },
        printed: claim.printed.clone(),
        actual: worst.actual.map(|actual| Value(Shape::Num.decode(&[actual]))),
        stderr: worst.stderr,
        cell: claim.cell.clone().map(|compiler::PrintedCell { table, row, column, place, .. }| PrintedCell {
            table,
            row,
            column: column.to_string(),
            place,
            column_label: column.words().into(),
        }),
        args: worst.args.clone(),
        counterexample: is_counterexample
            .then(|| case.iter().map(|(name, value)| (name.to_string(), Value(value.clone()))).collect()),
        case_words: case.iter().flat_map(|(name, value)| in_words(name.words(), value)).collect(),
        rolls: log.into_lines(),
        because: claim.because.clone(),
        formula: claim.formula.clone(),
        cases,
        place,
        error: worst.error.map(|found| rules.error(found.note(claim.span, "in this claim"))),
    }
}

fn named<'a>(names: &'a [(Label, Shape)], mut scalars: &[Num]) -> Vec<(&'a Label, ir::Value)> {
    let value = |(name, shape): &'a (Label, Shape)| {
        (name, shape.decode(scalars.split_off(..shape.width()).unwrap_or_default()))
    };
    names.iter().map(value).collect()
}

/// A struct stands for its fields, since its own name is seldom more than a letter.
fn in_words(name: &str, value: &ir::Value) -> Vec<String> {
    match value {
        ir::Value::Record(fields) => fields.iter().flat_map(|(field, value)| in_words(field.words(), value)).collect(),
        _ => vec![format!("{name} is {}", Cell::short(&Value(value.clone()), Format::Plain).text)],
    }
}

impl Trial<'_> {
    /// The first case with the worst verdict, and how many were tried. It stops at one that is wrong or fails.
    fn worst_case(&self) -> (Finding, u64) {
        let mut lister = Machine::new(&self.claim.cases, &[]);
        let (mut worst, mut tried) = (Finding::plain(Verdict::Holds), 0);
        loop {
            let (batch, end) = self.next_cases(&mut lister, tried.clamp(1, LARGEST_BATCH));
            for finding in self.control.threads().map(&batch, |args| self.try_case(args.clone())) {
                tried += 1;
                if finding.verdict > worst.verdict || tried == 1 {
                    worst = finding;
                }
                if worst.verdict >= Verdict::Wrong {
                    return (worst, tried as u64);
                }
            }
            if let Some(end) = end {
                return (end.map_or_else(Finding::failed, |()| worst), tried as u64);
            }
        }
    }

    /// Up to `most` lists of arguments, and how the listing ended, if it has.
    fn next_cases(&self, lister: &mut Machine, most: usize) -> (Vec<Vec<Num>>, Option<Result<(), Diagnostic>>) {
        let mut batch: Vec<Vec<Num>> = Vec::new();
        while batch.len() < most {
            match lister.advance(&self.claim.cases, self.oracle, self.control) {
                Ok(Pause::Emit { args, .. }) => batch.push(args),
                end => return (batch, Some(end.map(drop))),
            }
        }
        (batch, None)
    }

    fn try_case(&self, args: Vec<Num>) -> Finding {
        let finding: Finding = self.verdict(&args).unwrap_or_else(Finding::failed);
        Finding { args, ..finding }
    }

    fn verdict(&self, args: &[Num]) -> Result<Finding, Diagnostic> {
        if let Some(engine) = &self.engine {
            return Ok(match engine.witness(args, self.oracle, self.control)? {
                Witness::Holds => Finding::plain(Verdict::Holds),
                Witness::Fails(rolls) => Finding { rolls, ..Finding::plain(Verdict::Wrong) },
                Witness::NeverEnds | Witness::Unknown => Finding::plain(Verdict::Unknown),
            });
        }
        let (actual, stderr) = self.evaluate(args)?;
        match (&self.printed, &self.claim.printed) {
            (Some(printed), _) => {
                let verdict =
                    stderr.map_or_else(|| printed.verdict(actual), |it| printed.verdict_within(actual, MARGIN * it));
                Ok(Finding { actual: Some(actual), stderr, ..Finding::plain(verdict) })
            }
            (None, Some(text)) => Err(Diagnostic::error(self.claim.span, format!("cannot read the figure `{text}`"))),
            (None, None) if stderr.is_some() => Ok(Finding { stderr, ..Finding::plain(Verdict::Unknown) }),
            (None, None) => Ok(Finding::plain(if actual == Num::ZERO { Verdict::Wrong } else { Verdict::Holds })),
        }
    }

    /// The statement's value, and its standard error if sampling noise could change it.
    ///
    /// Each sampled mean is moved by itself. The effects are added up, since the means may come from the same runs.
    fn evaluate(&self, args: &[Num]) -> Result<(Num, Option<f64>), Diagnostic> {
        let value = |estimates: &mut Estimates| {
            let mut estimator = |job: &_, fields: &_, _: &_| estimates.read(self.rules, job, fields, self.control);
            self.claim.evaluate(args, self.oracle, &mut estimator, self.control)
        };
        let mut estimates = Estimates::default();
        let (actual, mut effects) = (value(&mut estimates)?, Vec::new());
        for moved in 0..estimates.sampled_means {
            let mut effect = |errors: f64| {
                estimates.rewind(Some(Box::new(move |mean| if mean == moved { errors } else { 0.0 })));
                value(&mut estimates).map_or(0.0, |shifted| (shifted.to_f64() - actual.to_f64()).abs())
            };
            effects.push(effect(MARGIN).max(effect(-MARGIN)) / MARGIN);
        }
        Ok((actual, Some(effects.iter().sum()).filter(|stderr| *stderr > 0.0)))
    }
}
