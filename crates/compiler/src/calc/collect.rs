//! Runs a calculator's program, and gathers what it emits.

use crate::axes::{add_axis_value, empty_domain};
use crate::context::Context;
use crate::limits::MAX_CELLS;
use crate::lower::{CellPlan, ContentPlan, Event, JobPlan, Lowered, MeanPlan};
use crate::{Axis, Cell, Content, Estimator, Heading, InputFault, Job, Part};
use rustc_hash::FxHashMap;
use theorycraft_ir::{Diagnostic, Label, Machine, Num, Pause, Severity, Shape, Slot, Span, Value};
use theorycraft_syntax::did_you_mean;

#[derive(Default)]
struct Collector {
    parts: Vec<Part>,
    faults: Vec<InputFault>,
    heading: Heading,
    /// The table being filled, and its place among the parts.
    table: Option<(usize, Span)>,
    row: Option<Vec<Cell>>,
    axes: Vec<Vec<Vec<Num>>>,
    shown: usize,
    cells: usize,
    estimates: usize,
    /// The estimate and the field whose mean each slot holds.
    means: FxHashMap<Slot, (usize, String)>,
}

/// Returns the parts to show, or else the faults in the input.
pub fn run(
    Lowered { program, events, .. }: &Lowered,
    context: &Context,
    estimator: Estimator<'_>,
) -> Result<(Vec<Part>, Vec<InputFault>), Diagnostic> {
    let mut machine = Machine::new(program, &[]);
    let mut collector = Collector::default();
    loop {
        let has_faults = !collector.faults.is_empty();
        match machine.advance(program, &*context.oracle, &context.control) {
            Ok(Pause::Emit { event, .. })
                if has_faults && matches!(events[event], Event::Heading(..) | Event::Means(..)) =>
            {
                break;
            }
            Ok(Pause::Emit { event, args }) if let Event::Means(plan, means) = &events[event] => {
                take_means((plan, means), &args, &collector.parts, estimator, &mut machine)?;
                collector.means.extend(means.iter().map(|it| (it.slot, (collector.estimates, it.field.clone()))));
                collector.estimates += 1;
            }
            Ok(Pause::Emit { event, args }) => collector.take(&events[event], args)?,
            // What goes wrong after a fault in the input is most likely that fault's doing.
            Err(error) if !has_faults || error.severity == Severity::Cancelled => return Err(error),
            _ => break,
        }
    }
    let Collector { parts, faults, .. } = collector;
    Ok((if faults.is_empty() { parts } else { Vec::new() }, faults))
}

/// Has a job done, and gives its means to the run that waits for them.
pub fn take_means(
    (plan, means): (&JobPlan, &[MeanPlan]),
    args: &[Num],
    shown: &[Part],
    estimator: Estimator<'_>,
    machine: &mut Machine,
) -> Result<(), Diagnostic> {
    let fields: Vec<_> = means.iter().map(|mean| mean.field.clone()).collect();
    let found = estimator(&Collector::default().job(plan, args)?, &fields, shown)?;
    for (MeanPlan { slot, is_present, .. }, mean) in means.iter().zip(found) {
        let mean = mean.and_then(|mean| Num::double(mean).ok());
        if mean.is_none() && is_present.is_none() {
            return Err(Diagnostic::error(plan.span, "this has no mean, as some runs are too long or never end"));
        }
        is_present.iter().for_each(|&flag| machine.set(flag, mean.is_some().into()));
        machine.set(*slot, mean.unwrap_or(Num::ZERO));
    }
    Ok(())
}

impl Collector {
    fn take(&mut self, event: &Event, args: Vec<Num>) -> Result<(), Diagnostic> {
        self.shown += usize::from(matches!(event, Event::Heading(..) | Event::Note(_) | Event::Fault(..)));
        if self.shown > MAX_CELLS {
            let error = Diagnostic::limit(format!("this calculator shows too much: the limit is {MAX_CELLS} figures"));
            return Err(Diagnostic { span: self.table.map(|table| table.1), ..error });
        }
        match event {
            Event::Note(note) => self.parts.push(Part::Note(note.label(&args).words().into())),
            Event::Fault(message, input) => {
                let message = message.label(&args).words().into();
                let fault = InputFault { input: input.as_deref().map(str::to_owned), message };
                if self.faults.iter().all(|known| known.message != fault.message) {
                    self.faults.push(fault);
                }
            }
            Event::Heading(label, width, key) => {
                let label = label.as_ref().map(|label| label.label(&args));
                let key = key.as_ref().map(|key| key.label(&args[*width..])).or(label.clone()).unwrap_or_default();
                self.heading = Heading { label: label.map(|label| label.words().into()), key: key.to_string() };
            }
            Event::TableStart { curve, rank, span } => {
                if self.table.replace((self.parts.len(), *span)).is_some() {
                    return Err(Diagnostic::error(*span, "a table cannot stand inside another"));
                }
                let (heading, top) = (self.heading.clone(), args.first().map(|top| top.as_int().max(0) as usize));
                self.parts.push(Part::Table { heading, curve: *curve, rank: rank.clone(), top, rows: Vec::new() });
            }
            Event::Means(..) | Event::Mark(..) => unreachable!("`run` has the estimator, and its program has no marks"),
            Event::TableEnd => self.end_table()?,
            Event::RowStart(span) if self.table.is_none() => {
                return Err(
                    Diagnostic::error(*span, "a row needs a table").hint("put it inside `show \"label\": table { … }`")
                );
            }
            Event::RowStart(_) => self.row = Some(Vec::new()),
            Event::RowEnd => {
                if let Some(Part::Table { rows, .. }) = self.table.map(|table| &mut self.parts[table.0]) {
                    rows.extend(self.row.take());
                }
            }
            Event::AxisValue(axis, span) => {
                self.axes.resize(self.axes.len().max(axis + 1), Vec::new());
                add_axis_value(&mut self.axes[*axis], args, *span)?;
            }
            Event::Cell(plan) => {
                let cell = self.cell(plan, &args)?;
                match &mut self.row {
                    Some(row) => row.push(cell),
                    None => self.parts.push(Part::Single(cell)),
                }
            }
        }
        Ok(())
    }

    fn end_table(&mut self) -> Result<(), Diagnostic> {
        let Some((place, span)) = self.table.take() else { return Ok(()) };
        let Part::Table { rank: Some(rank), rows, .. } = &self.parts[place] else { return Ok(()) };
        let headings = || rows.iter().flatten().map(|cell| &cell.heading);
        if rows.is_empty() || headings().any(|heading| heading.is_called(&rank.name)) {
            return Ok(());
        }
        Err(Diagnostic::error(span, format!("this table has no column \"{}\" to rank by", rank.name))
            .maybe_hint(did_you_mean(&rank.name, headings().map(Heading::text))))
    }

    fn cell(&mut self, CellPlan { format, content }: &CellPlan, args: &[Num]) -> Result<Cell, Diagnostic> {
        let content = match content {
            ContentPlan::Value(shape, slot) => match (shape.decode(args), slot.and_then(|it| self.means.get(&it))) {
                (Value::Number(_), Some((estimate, field))) => Content::Mean(*estimate, field.clone()),
                (value, _) => Content::Value(value),
            },
            ContentPlan::Text(text) => Content::Value(Value::Name(text.label(args))),
            ContentPlan::Job(plan) => Content::Job(Box::new(self.job(plan, args)?)),
        };
        self.cells += 1;
        Ok(Cell { heading: self.heading.clone(), format: *format, content, ordinal: self.cells - 1 })
    }

    fn job(&mut self, plan: &JobPlan, values: &[Num]) -> Result<Job, Diagnostic> {
        let (args, rest) = values.split_at(plan.args);
        let (filter_args, runs) = rest.split_at(plan.filter.as_ref().map_or(0, |filter| filter.1));
        let axis = |((name, shape), values): (&(Label, Shape), Vec<Vec<Num>>)| Axis {
            name: name.clone(),
            shape: shape.clone(),
            values,
            is_constant: false,
        };
        let axes: Vec<_> =
            plan.axes.iter().zip(self.axes.drain(..)).map(axis).filter(|axis| !axis.values.is_empty()).collect();
        if axes.len() < plan.axes.len() {
            return Err(empty_domain(plan.span));
        } else if runs.first().is_some_and(|runs| runs.as_int() < 1) {
            return Err(Diagnostic::error(plan.span, "`runs:` must be at least 1"));
        }
        Ok(Job {
            verb: plan.verb,
            program: plan.program.clone(),
            guide: plan.guide.clone(),
            learns: plan.learns,
            args: args.to_vec(),
            axes,
            filter: plan.filter.as_ref().map(|filter| filter.0.bind(filter_args)),
            goal: plan.goal.clone(),
            runs: runs.first().map(|runs| runs.as_int() as u64),
            unguided_choices: plan.unguided_choices.clone(),
            span: plan.span,
        })
    }
}
