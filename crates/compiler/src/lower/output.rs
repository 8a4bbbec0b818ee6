//! A calculator's statements become `Emit`s, each with an event that says how to read its values.

use super::subprograms::LoweredSubprogram;
use super::{Flow, Lowerer, Mark, Mode, Role, Scalars};
use crate::typed::{Cell, Content, Heading, Iteration, Job, Output, Text};
use crate::types::Type;
use crate::{Format, Goal, Guide, Verb};
use std::sync::Arc;
use theorycraft_ir::{Diagnostic, Instr, Kind, Label, Operand, Program, Shape, Slot, Span, Template};

/// Where an event has a text, its values are those of that text.
pub enum Event {
    Note(Template),
    Fault(Template, Option<Arc<str>>),
    /// The label and the key of the next cell or table. Its values are this many for the label, and then the key's.
    Heading(Option<Template>, usize, Option<Template>),
    /// The event's argument, if it has one, is the table's `top`.
    TableStart {
        curve: bool,
        rank: Option<Goal>,
        span: Span,
    },
    TableEnd,
    RowStart(Span),
    RowEnd,
    /// One value of the next job's axis with this index.
    AxisValue(usize, Span),
    Cell(CellPlan),
    /// A job to be done at once, with the places for the means of its fields.
    Means(Box<JobPlan>, Vec<MeanPlan>),
    /// A mark for a working, and how many terms lie around it.
    Mark(Mark, usize),
}

pub struct MeanPlan {
    pub field: String,
    pub slot: Slot,
    /// For an optional field, the slot that tells whether any run gave it a value.
    pub is_present: Option<Slot>,
}

pub struct CellPlan {
    pub format: Format,
    pub content: ContentPlan,
}

pub enum ContentPlan {
    /// The slot is that of its last scalar, by which a mean is known.
    Value(Shape, Option<Slot>),
    Text(Template),
    Job(Box<JobPlan>),
}

/// Its values are the program's arguments, then the filter's, then the number of runs if that is given.
pub struct JobPlan {
    pub verb: Verb,
    pub program: Arc<Program>,
    pub guide: Guide,
    pub learns: bool,
    pub args: usize,
    pub filter: Option<(Program, usize)>,
    pub axes: Vec<(Label, Shape)>,
    pub goal: Option<Goal>,
    pub unguided_choices: Vec<String>,
    pub span: Span,
}

impl Lowerer<'_> {
    pub(super) fn output(&mut self, output: &Output, span: Span) -> Flow<()> {
        match output {
            Output::Fault(message, _) if !self.out.mode.calculator => self.stop(message, span),
            _ if !self.out.mode.calculator => self.fail(
                Diagnostic::error(span, "only a calculator can show anything, and not from inside what it rolls")
                    .hint("for a line of the log, write `say`"),
            ),
            Output::Fault(message, input) => self.emit_text(message, |message| Event::Fault(message, input.clone())),
            Output::Note(note) => self.emit_text(note, Event::Note),
            Output::Show(cell) => self.cell(cell, span),
            Output::Row(cells) => {
                self.emit(Event::RowStart(span), Vec::new());
                cells.iter().try_for_each(|cell| self.cell(cell, span))?;
                self.emit(Event::RowEnd, Vec::new());
                Ok(())
            }
            Output::Table { heading, curve, rank, top, body } => {
                let top = self.lower_all(top)?.concat();
                self.heading(heading)?;
                self.emit(Event::TableStart { curve: *curve, rank: rank.clone(), span }, top);
                self.lower(body)?;
                self.emit(Event::TableEnd, Vec::new());
                Ok(())
            }
        }
    }

    pub(super) fn means(&mut self, job: &Job, ty: &Type, span: Span) -> Flow<Scalars> {
        if !self.out.mode.estimates {
            let error = Diagnostic::error(
                span,
                "a command gives a value only in a calculator or a claim, outside what it rolls",
            );
            return self.fail(error.hint("`mean(…)` and `prob(…)` give an exact one anywhere"));
        }
        let (plan, args) = self.job(job, span)?;
        let fields = match ty {
            Type::Struct(layout) => layout.fields.iter().map(|(name, ty)| (name.to_string(), ty)).collect(),
            _ => vec![(String::new(), ty)],
        };
        let mean = |(field, ty): (String, &Type)| {
            let is_present = matches!(ty, Type::Optional(_)).then(|| self.out.builder.slot(Kind::Int));
            MeanPlan { field, slot: self.out.builder.slot(Kind::Num), is_present }
        };
        let means: Vec<_> = fields.into_iter().map(mean).collect();
        let slots = means.iter().flat_map(|mean| mean.is_present.into_iter().chain([mean.slot]));
        let scalars = slots.map(Operand::from).collect();
        self.emit(Event::Means(Box::new(plan), means), args);
        Ok(scalars)
    }

    pub(super) fn emit(&mut self, event: Event, args: Scalars) {
        self.out.builder.push(Instr::Emit { event: self.events.len(), args });
        self.events.push(event);
    }

    fn emit_text(&mut self, text: &Text, event: impl FnOnce(Template) -> Event) -> Flow<()> {
        let (template, args) = self.text(text)?;
        self.emit(event(template), args);
        Ok(())
    }

    fn heading(&mut self, Heading { label, key }: &Heading) -> Flow<()> {
        let (label, first) = label.as_ref().map(|text| self.text(text)).transpose()?.unzip();
        let (key, second) = key.as_ref().map(|text| self.text(text)).transpose()?.unzip();
        let event = Event::Heading(label, first.as_ref().map_or(0, Vec::len), key);
        self.emit(event, first.into_iter().chain(second).flatten().collect());
        Ok(())
    }

    fn cell(&mut self, cell: &Cell, span: Span) -> Flow<()> {
        self.heading(&cell.heading)?;
        let (content, args) = match &cell.content {
            Content::Value(value) => {
                let scalars = self.lower(value)?;
                let slot = scalars.last().filter(|_| *value.ty.present() == Type::Num).and_then(|last| last.slot());
                (ContentPlan::Value(value.ty.shape(&self.context.texts), slot), scalars)
            }
            Content::Text(text) => {
                let (template, args) = self.term_without_value(Role::Text, span, |lowerer| lowerer.text(text))?;
                (ContentPlan::Text(template), args)
            }
            Content::Job(job) => {
                let (plan, args) = self.job(job, span)?;
                self.mark_job(job)?;
                (ContentPlan::Job(Box::new(plan)), args)
            }
        };
        self.emit(Event::Cell(CellPlan { format: cell.format, content }), args);
        Ok(())
    }

    fn job(&mut self, job: &Job, span: Span) -> Flow<(JobPlan, Scalars)> {
        for (index, axis) in job.axes.iter().enumerate() {
            self.list_axis(index, axis)?;
        }
        let names: Vec<_> = job.axes.iter().map(|axis| &axis.variable).collect();
        let runs = self.lower_all(&job.runs)?.concat();
        let open_choices = matches!(job.verb, Verb::Solve | Verb::Coach) || job.guide.is_play() || job.learns;
        let opponent = job.inner.opponent.clone().or(self.out.mode.opponent.clone());
        let mode = Mode { open_choices, opponent, strategy: job.inner.strategy.clone(), ..Mode::default() };
        let LoweredSubprogram { program, args, unguided_choices } = self.subprogram(&job.inner, &names, mode, true)?;
        let filter =
            job.filter.as_ref().map(|filter| self.subprogram(filter, &names, Mode::default(), false)).transpose()?;
        let all: Scalars =
            args.iter().chain(filter.iter().flat_map(|filter| &filter.args)).chain(&runs).copied().collect();
        let plan = JobPlan {
            verb: job.verb,
            program: Arc::new(program),
            guide: job.guide.clone(),
            learns: job.learns,
            args: args.len(),
            filter: filter.map(|filter| (filter.program, filter.args.len())),
            axes: names.iter().map(|name| (name.label.clone(), name.ty.shape(&self.context.texts))).collect(),
            goal: job.goal.clone(),
            unguided_choices,
            span,
        };
        Ok((plan, all))
    }

    fn list_axis(&mut self, index: usize, axis: &Iteration) -> Flow<()> {
        let keys = self.keys(&axis.domain, axis.span)?;
        self.walk((axis, &keys), |_| false, &mut |lowerer, key: Operand| {
            let value = lowerer.value_at(&keys, key, axis.span)?;
            lowerer.emit(Event::AxisValue(index, axis.span), value);
            Ok(())
        })
    }
}
