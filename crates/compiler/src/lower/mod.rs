//! Lowers a typed tree to one control-flow graph.
//!
//! Every call is inlined, structs and arrays are flattened to scalar slots, and constants are folded on the way.

mod aggregates;
mod branches;
mod calls;
mod choices;
mod dice;
mod join;
mod loops;
mod output;
mod pool_reads;
mod pools;
mod programs;
mod row_search;
mod sides;
mod sites;
mod subprograms;
mod tallies;
mod terms;
mod view;

pub use output::{CellPlan, ContentPlan, Event, JobPlan, MeanPlan};
pub use programs::{Lowered, Varied};
pub use sides::{MetChoice, unguided};
pub use sites::Site;
pub use terms::{Mark, Question, Role, Term};

use crate::context::Context;
use crate::limits::{MAX_INLINED_SIZE, MAX_PROGRAM_SIZE};
use crate::strategy::ActiveStrategy;
use crate::symbols::DeclId;
use crate::typed::Constant;
use crate::typed::{Expr, Local, LocalId, Node, PoolOp, Text, TextPart};
use crate::types::Type;
use indexmap::IndexMap;
use join::Join;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use theorycraft_ir::{
    BinaryOp, Builder, Diagnostic, Exit, Instr, Num, Operand, Slot, Span, Template, TemplatePart, Turn, with_stack,
};
use view::View;

/// A value's scalars. They may be a variable's own slots, so whoever keeps them past an assignment copies them.
type Scalars = Vec<Operand>;

/// Says why lowering gave no value.
enum Halt {
    /// No run gets past this point.
    Diverged,
    /// An error is reported.
    Failed,
}

type Flow<T> = Result<T, Halt>;

#[derive(Clone, Default)]
pub struct Mode {
    pub open_choices: bool,
    pub keep_log: bool,
    /// `show` and its kin are allowed, and `fault` goes on.
    pub calculator: bool,
    /// Commands such as `sim` may be used as values.
    pub estimates: bool,
    /// Every expression is marked, so that a run's working can be shown.
    pub explains: bool,
    /// The larger calls are not marked inside. Each is run again by itself if the working comes to it.
    pub defers_calls: bool,
    pub strategy: ActiveStrategy,
    /// The play of the other sides, whose choices are then never open. Without it they follow `strategy` too.
    pub opponent: Option<ActiveStrategy>,
    /// Only the other sides' choices are open.
    pub fixes_own_side: bool,
    pub own_side: i64,
}

pub struct Lowerer<'w> {
    context: &'w mut Context,
    out: ProgramState,
    frame: Frame,
    uses: BTreeSet<DeclId>,
    events: Vec<Event>,
    inlined: usize,
    /// How many copies of the code at hand the loops around it have made.
    copies: usize,
    /// Every face of every pool, from the highest. Lowering starts again whenever it meets a new one.
    faces: Vec<Num>,
}

/// The program being written. A question or a job has one of its own.
#[derive(Default)]
struct ProgramState {
    builder: Builder,
    mode: Mode,
    /// A tally that is not here is not counted.
    counters: Vec<tallies::CounterCells>,
    marks: terms::Marks,
    varied: Vec<(DeclId, Scalars)>,
    /// Each `choose` that was met: by its place and by whether it was the other sides'.
    choices: IndexMap<(Span, bool), MetChoice>,
    sites: IndexMap<(Span, Turn, Vec<Type>), Site>,
    /// For a slot that holds the nth highest die of a pool, each face with whether the die is at least that.
    thresholds: HashMap<Slot, Vec<(Num, Operand)>>,
    /// For a slot that compares two such dice, the ways for it to be true, of which at most one holds. With the flag
    /// they are the ways for it to be false.
    ways: HashMap<Slot, (Scalars, bool)>,
}

/// Holds the state of one inlined body.
#[derive(Default)]
struct Frame {
    locals: Vec<Option<View>>,
    /// Where each variable is declared. It is filled only for a working.
    declarations: Arc<[Span]>,
    returns: Option<Join>,
    /// Holds the targets of `break` and `continue` for each enclosing loop.
    loops: Vec<(Join, Join)>,
}

impl<'w> Lowerer<'w> {
    pub fn new(context: &'w mut Context, mode: Mode) -> Self {
        let out = ProgramState { mode, ..ProgramState::default() };
        Lowerer {
            context,
            out,
            frame: Frame::default(),
            uses: BTreeSet::new(),
            events: Vec::new(),
            inlined: 0,
            copies: 1,
            faces: Vec::new(),
        }
    }

    fn fail<T>(&mut self, error: Diagnostic) -> Flow<T> {
        self.context.report(error);
        Err(Halt::Failed)
    }

    fn charge_size(&mut self, size: usize, span: Span) -> Flow<()> {
        self.inlined += size;
        let program = &self.out.builder.program;
        let limit: String = if let Err(stopped) = self.context.control.check() {
            return self.fail(stopped);
        } else if self.inlined > MAX_INLINED_SIZE {
            format!("{MAX_INLINED_SIZE} expressions")
        } else if program.slots.len() + program.blocks.len() > MAX_PROGRAM_SIZE {
            format!("{MAX_PROGRAM_SIZE} values and branches")
        } else {
            return Ok(());
        };
        let error = Diagnostic::error(
            span,
            format!("the rules are too large once every call is inlined: the limit is {limit}"),
        );
        self.fail(error.hint("each call is a copy: call a big function once, in a loop, instead of many times"))
    }

    fn lower(&mut self, expr: &Expr) -> Flow<Scalars> {
        self.charge_size(1 + expr.ty.width(), expr.span)?;
        let scalars = with_stack(|| if self.out.mode.explains { self.marked(expr) } else { self.dispatch(expr) })?;
        self.out.builder.current().map(|_| scalars).ok_or(Halt::Diverged)
    }

    fn scalar(&mut self, expr: &Expr) -> Flow<Operand> {
        Ok(self.lower(expr)?[0])
    }

    /// Returns the value as the wider type `ty`, or dropped if that has none.
    fn lower_as(&mut self, expr: &Expr, ty: &Type) -> Flow<Scalars> {
        Ok(expr.ty.widen(self.lower(expr)?, ty))
    }

    /// Each value from left to right, copied where a later one may change it.
    fn lower_all<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Flow<Vec<Scalars>> {
        let exprs: Vec<_> = exprs.into_iter().collect();
        let last_change = exprs.iter().rposition(|expr| expr.mutates).unwrap_or(0);
        let lower_one = |(index, expr): (usize, &Expr)| {
            let scalars = self.lower(expr)?;
            Ok(if index < last_change { self.snapshot(scalars) } else { scalars })
        };
        exprs.into_iter().enumerate().map(lower_one).collect()
    }

    fn dispatch(&mut self, expr: &Expr) -> Flow<Scalars> {
        let (ty, span) = (&expr.ty, expr.span);
        match &expr.node {
            Node::Error => return Err(Halt::Failed),
            Node::Literal(scalars) => return Ok(scalars.iter().map(|&scalar| scalar.into()).collect()),
            Node::Constant(constant) => return self.constant(constant),
            Node::Local(_) | Node::Field(..) | Node::Index(..) => {
                let view = self.view(expr)?;
                self.mark_load(&view, 0, Vec::new());
                return self.read(&view, span);
            }
            Node::Column(row, columns) => {
                let row = self.scalar(row)?;
                return Ok(columns.iter().map(|column| self.lookup(column, row)).collect());
            }
            Node::Widen(value) => return self.lower_as(value, ty),
            Node::Call(call) => return self.call(call, span),
            Node::Block(statements) => {
                return statements.iter().try_fold(Vec::new(), |_, statement| self.lower(statement));
            }
            Node::If(condition, then, otherwise) => return self.conditional(condition, then, otherwise.as_deref(), ty),
            Node::IfPresent { value, then, otherwise } => {
                return self.if_present(value, then.as_ref(), otherwise.as_deref(), ty);
            }
            Node::Match(subject, arms) => return self.match_arms(subject, arms, ty),
            Node::Weighted(weights, arms) => return self.weighted(weights, arms, ty, span),
            Node::Ask(kind, inner, level) => return self.ask(*kind, inner, level.as_deref(), ty, span),
            Node::Aggregate(aggregate) => return self.aggregate(aggregate, ty),
            Node::Contains(value, over) => return self.contains(value, over),
            Node::Pool(count, die) => return self.roll_pool(count, die, span),
            Node::Deal(deck, count) => return self.deal(deck, count, span),
            Node::Given(condition) => {
                let holds = self.scalar(condition)?;
                self.guard(holds, |lowerer| {
                    lowerer.out.builder.reject(span);
                    Err(Halt::Diverged)
                })?;
            }
            Node::Break | Node::Continue | Node::Return(_) => return self.leave(&expr.node),
            Node::Let(local, value) => {
                let scalars = self.lower(value)?;
                self.define(local, scalars);
                self.mark_definition(local.id, value.span);
            }
            Node::Assign(place, op, value) => self.assign(place, *op, value, span)?,
            Node::While(condition, body) => self.while_loop(condition, body, span)?,
            Node::For(iteration, body) => self.for_loop(iteration, body)?,
            Node::Choose(parts) => self.choose(parts)?,
            Node::Tally(counter, key, amount) => self.tally(counter, key.as_deref(), amount)?,
            Node::Say(text) => self.say(text)?,
            Node::Require(condition, message) => self.require(condition, message, span)?,
            Node::Yield(locals) => {
                let args = self.read_locals(locals.iter().copied(), span)?.concat();
                self.out.builder.push(Instr::Emit { event: 0, args });
            }
            Node::Output(output) => self.output(output, span)?,
            Node::Means(job) => return self.means(job, ty, span),
        }
        Ok(Vec::new())
    }

    fn constant(&mut self, constant: &Constant) -> Flow<Scalars> {
        if let Some((_, scalars)) = self.out.varied.iter().find(|varied| varied.0 == constant.decl) {
            return Ok(scalars.clone());
        }
        self.uses.insert(constant.decl);
        if self.out.varied.iter().any(|varied| constant.evaluated.uses.contains(&varied.0)) {
            return self.silently(|lowerer| lowerer.inline(&constant.body, Vec::new()));
        }
        self.uses.extend(&constant.evaluated.uses);
        Ok(constant.evaluated.scalars.iter().map(|&scalar| scalar.into()).collect())
    }

    /// Brings a variable into being with this value.
    fn define(&mut self, local: &Local, scalars: Scalars) {
        let scalars: Scalars = if local.mutable {
            let slots = self.named_slots(local);
            slots.iter().zip(scalars).for_each(|(&slot, scalar)| self.out.builder.copy(slot, scalar));
            slots.into_iter().map(Operand::from).collect()
        } else {
            self.snapshot(scalars)
        };
        self.bind(local.id, View::of(scalars));
    }

    fn bind(&mut self, id: LocalId, view: View) {
        self.frame.locals[id.0] = Some(view);
    }

    fn assign(&mut self, place: &Expr, op: Option<BinaryOp>, value: &Expr, span: Span) -> Flow<()> {
        let view = self.place(place)?;
        let Some(op) = op else {
            let scalars = self.lower(value)?;
            self.mark_store(&view, value.span, true);
            return self.write(&view, scalars, span);
        };
        let new = self.term(Role::Change(op), span, &place.ty, |lowerer| {
            let old = lowerer.read_place(place, &view)?;
            let old = if value.mutates { lowerer.snapshot(old) } else { old };
            let change = lowerer.lower(value)?;
            match &place.ty {
                Type::Pool(face) if op == BinaryOp::Add => lowerer.read_pool(PoolOp::Join, face, &[old, change], span),
                Type::Pool(face) => lowerer.read_pool(PoolOp::Cancel, face, &[old, change], span),
                ty => Ok(vec![lowerer.out.builder.binary(op, ty.kind(), old[0], change[0], span)]),
            }
        })?;
        self.mark_store(&view, span, true);
        self.write(&view, new, span)
    }

    fn say(&mut self, text: &Text) -> Flow<()> {
        if self.out.mode.keep_log {
            let (message, args) = self.text(text)?;
            self.out.builder.program.messages.push(message);
            let event = self.out.builder.program.messages.len() - 1;
            self.out.builder.push(Instr::Emit { event, args });
        }
        Ok(())
    }

    fn require(&mut self, condition: &Expr, message: &Text, span: Span) -> Flow<()> {
        let holds = self.scalar(condition)?;
        self.guard(holds, |lowerer| lowerer.stop(message, span))
    }

    fn stop(&mut self, message: &Text, span: Span) -> Flow<()> {
        let (message, args) = self.text(message)?;
        self.stop_with(message, args, span)
    }

    fn stop_with(&mut self, message: Template, args: Scalars, span: Span) -> Flow<()> {
        self.out.builder.exit(Exit::Fail { message, args, span });
        Err(Halt::Diverged)
    }

    fn text(&mut self, text: &Text) -> Flow<(Template, Scalars)> {
        let mut args: Scalars = Vec::new();
        let lower_part = |part: &TextPart| match part {
            TextPart::Literal(literal) => Ok(TemplatePart::Literal(literal.clone())),
            TextPart::Value(value) => {
                args.extend(self.silently(|lowerer| lowerer.lower(value))?);
                Ok(TemplatePart::Value(value.ty.shape(&self.context.texts)))
            }
        };
        let parts: Vec<TemplatePart> = text.0.iter().map(lower_part).collect::<Flow<_>>()?;
        Ok((Template(parts), args))
    }

    /// Lowers something that only looks, so that what it would `say` stays out of the log.
    fn silently<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let keep_log = std::mem::take(&mut self.out.mode.keep_log);
        let result = lower(self);
        self.out.mode.keep_log = keep_log;
        result
    }
}
