//! Marks where each expression begins and ends, and where values are stored, so that a run's working can be shown.
//!
//! The marks are `Emit`s beside the usual code, so the values in a working are those of the answer itself.

use super::{Event, Flow, Lowerer, Scalars, View};
use crate::symbols::DeclId;
use crate::typed::{Body, Call, Constant, Expr, Job, Local, LocalId, Node, Reduction, Subprogram, Target, Test};
use crate::types::Type;
use indexmap::IndexMap;
use std::rc::Rc;
use std::sync::Arc;
use theorycraft_ir::{BinaryOp, Num, Operand, Shape, Span};

/// A working does not show a value with more scalars than this.
const WIDEST_SHOWN: usize = 24;
/// A function of up to this many expressions costs less to mark than to compile again.
const LARGEST_UNDEFERRED: usize = 30;

/// An expression, as a working needs it.
pub struct Term {
    pub span: Span,
    pub shape: Shape,
    pub role: Role,
}

pub enum Role {
    Literal,
    Operation,
    Roll,
    /// It reads a variable or a part of one, which is declared at this place.
    Read(Option<Span>),
    /// It is an assignment such as `+=`.
    Change(BinaryOp),
    Constant(Arc<Constant>),
    Cell {
        table: DeclId,
        field: usize,
    },
    /// `body` is the place of the function's block.
    Call {
        function: Option<DeclId>,
        body: Span,
    },
    /// It is a call that was not marked inside, and that has captured its arguments.
    Deferred(Arc<Body>),
    /// It is one scalar of what a deferred call gave.
    Part(usize),
    /// Holds the place of each arm that has words for its condition, with those words.
    Branch {
        arms: Vec<(Span, String)>,
        is_weighted: bool,
    },
    Block,
    Return,
    Statement,
    /// It is a text with values in it.
    Text,
    Aggregate {
        reduction: Reduction,
        value: Span,
    },
    Question(Question),
    /// It comes from outside the rules.
    Input,
}

/// A part that runs as a program of its own.
pub struct Question {
    pub inner: Arc<Subprogram>,
    pub captures: Vec<Local>,
    /// Those of the body around it.
    pub declarations: Arc<[Span]>,
    /// Its runs are those of its strategy, and not of a play that an engine finds.
    pub has_cases: bool,
}

/// A variable is known by a number. An event's first value, if it needs one, is the offset in that variable.
pub enum Mark {
    Begin(Arc<Term>),
    /// Its values are the term's, unless that has too many.
    End,
    /// The open term takes scalars of a variable as its own, from `at` on. Further values are those of a capture.
    Load {
        variable: usize,
        width: usize,
        at: usize,
    },
    /// A variable takes the value of the open term's part at `from`. An assignment depends on the branch around it.
    Store {
        variable: usize,
        width: usize,
        from: Span,
        is_assignment: bool,
    },
    /// A variable takes the next scalars that were given from outside the program.
    Given {
        variable: usize,
        width: usize,
    },
}

#[derive(Default)]
pub struct Marks {
    depth: usize,
    /// Each variable's scalars by their address. Holding them keeps that address from being used again.
    variables: IndexMap<usize, Rc<[Operand]>>,
}

impl Lowerer<'_> {
    fn mark(&mut self, mark: Mark, args: Scalars) {
        self.emit(Event::Mark(mark, self.out.marks.depth), args);
    }

    fn variable_of(&mut self, view: &View) -> usize {
        self.out.marks.variables.insert_full(Rc::as_ptr(&view.data).addr(), view.data.clone()).0
    }

    fn offset_of(&mut self, view: &View) -> Operand {
        let offsets: Arc<[Num]> = view.offsets.iter().map(|&offset| Num::int(offset as i64)).collect();
        self.lookup(&offsets, view.selector)
    }

    fn between_marks<T>(
        &mut self,
        term: Term,
        lower: impl FnOnce(&mut Self) -> Flow<T>,
        shown: impl FnOnce(&T) -> Scalars,
    ) -> Flow<T> {
        self.mark(Mark::Begin(Arc::new(term)), Vec::new());
        self.out.marks.depth += 1;
        let lowered = lower(self).inspect(|lowered| self.mark(Mark::End, shown(lowered)));
        self.out.marks.depth -= 1;
        lowered
    }

    pub(super) fn term(
        &mut self,
        role: Role,
        span: Span,
        ty: &Type,
        lower: impl FnOnce(&mut Self) -> Flow<Scalars>,
    ) -> Flow<Scalars> {
        if !self.out.mode.explains {
            return lower(self);
        }
        let shown = |scalars: &Scalars| if scalars.len() <= WIDEST_SHOWN { scalars.clone() } else { Vec::new() };
        self.between_marks(Term { span, shape: ty.shape(&self.context.texts), role }, lower, shown)
    }

    pub(super) fn term_without_value<T>(
        &mut self,
        role: Role,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<T> {
        match self.out.mode.explains {
            true => self.between_marks(Term { span, shape: Shape::Unit, role }, lower, |_| Vec::new()),
            false => lower(self),
        }
    }

    pub(super) fn marked(&mut self, expr: &Expr) -> Flow<Scalars> {
        let question = match &expr.node {
            Node::Widen(_) => return self.dispatch(expr),
            Node::Ask(kind, inner, _) => self.question_of(inner, *kind != theorycraft_ir::QuestionKind::BestMean),
            Node::Means(job) => self.question_of(&job.inner, job.has_cases()),
            _ => {
                let role = self.role_of(expr);
                return self.term(role, expr.span, &expr.ty, |lowerer| lowerer.dispatch(expr));
            }
        };
        let captures = question.captures.clone();
        self.term(Role::Question(question), expr.span, &expr.ty, |lowerer| {
            lowerer.mark_captures(&captures, expr.span)?;
            lowerer.dispatch(expr)
        })
    }

    pub(super) fn mark_job(&mut self, job: &Job) -> Flow<()> {
        if !self.out.mode.explains {
            return Ok(());
        }
        let (question, span) = (self.question_of(&job.inner, job.has_cases()), job.inner.expr.span);
        let captures = question.captures.clone();
        self.term_without_value(Role::Question(question), span, |lowerer| lowerer.mark_captures(&captures, span))
    }

    fn question_of(&self, inner: &Arc<Subprogram>, has_cases: bool) -> Question {
        let captures = inner.captures.iter().filter(|local| self.frame.locals[local.id.0].is_some()).cloned().collect();
        Question { inner: inner.clone(), captures, declarations: self.frame.declarations.clone(), has_cases }
    }

    fn mark_captures(&mut self, captures: &[Local], span: Span) -> Flow<()> {
        let views: Vec<_> = captures.iter().map(|local| self.local(local.id, span)).collect::<Flow<_>>()?;
        self.mark_captured(&views, span)
    }

    fn mark_captured(&mut self, views: &[View], span: Span) -> Flow<()> {
        let mut at = 0;
        for view in views {
            let scalars = self.read(view, span)?;
            self.mark_load(view, at, scalars);
            at += view.width;
        }
        Ok(())
    }

    /// A call can be run again if all that it does is to give a value.
    pub(super) fn is_deferred(&self, call: &Call) -> bool {
        let (Target::Function(body), true) = (&call.target, self.out.mode.explains && self.out.mode.defers_calls)
        else {
            return false;
        };
        let only_gives = body.effects.rolls.or(body.effects.chooses).is_none() && !body.effects.shows;
        only_gives && body.expr.size > LARGEST_UNDEFERRED && call.args.iter().all(|arg| !arg.by_reference)
    }

    pub(super) fn defer(&mut self, body: &Body, views: Vec<View>, span: Span) -> Flow<Scalars> {
        self.mark_captured(&views, span)?;
        self.out.mode.explains = false;
        let scalars = self.inline(body, views);
        self.out.mode.explains = true;
        scalars
    }

    /// Reads the place that an assignment such as `+=` changes.
    pub(super) fn read_place(&mut self, place: &Expr, view: &View) -> Flow<Scalars> {
        let role = if self.out.mode.explains { self.role_of(place) } else { Role::Statement };
        self.term(role, place.span, &place.ty, |lowerer| {
            lowerer.mark_load(view, 0, Vec::new());
            lowerer.read(view, place.span)
        })
    }

    pub(super) fn mark_load(&mut self, view: &View, at: usize, captured: Scalars) {
        if self.out.mode.explains && view.width > 0 {
            let (variable, offset) = (self.variable_of(view), self.offset_of(view));
            self.mark(Mark::Load { variable, width: view.width, at }, [vec![offset], captured].concat());
        }
    }

    pub(super) fn mark_store(&mut self, view: &View, from: Span, is_assignment: bool) {
        if self.out.mode.explains && view.width > 0 {
            let (variable, offset) = (self.variable_of(view), self.offset_of(view));
            self.mark(Mark::Store { variable, width: view.width, from, is_assignment }, vec![offset]);
        }
    }

    pub(super) fn mark_definition(&mut self, local: LocalId, from: Span) {
        if let Some(view) = self.frame.locals[local.0].as_ref().filter(|_| self.out.mode.explains).cloned() {
            self.mark_store(&view, from, false);
        }
    }

    pub(super) fn mark_given(&mut self, views: &[View]) {
        for view in if self.out.mode.explains { views } else { &[] } {
            let variable = self.variable_of(view);
            self.mark(Mark::Given { variable, width: view.width }, Vec::new());
        }
    }

    /// A function's parameters take their values, and a struct or an array that is built keeps those of its parts.
    pub(super) fn mark_arguments(&mut self, call: &Call, views: &[View]) {
        let keeps_them =
            matches!(call.target, Target::Function(_) | Target::Gather | Target::Update(_) | Target::Spread(_));
        if !self.out.mode.explains || !keeps_them {
            return;
        }
        let given = call.args.iter().filter(|arg| !arg.by_reference).map(|arg| (arg.position, arg.value.span));
        for (position, span) in given.chain(call.defaults.iter().map(|(position, body)| (*position, body.expr.span))) {
            self.mark_store(&views[position], span, false);
        }
        let in_turn = |sources: Vec<usize>| {
            let place =
                |at: &mut usize, source: usize| Some((source, std::mem::replace(at, *at + views[source].width)));
            sources.into_iter().scan(0, place).collect()
        };
        let places: Vec<_> = match &call.target {
            Target::Gather => in_turn((0..views.len()).collect()),
            Target::Spread(sources) => in_turn(sources.clone()),
            Target::Update(offsets) => [0].iter().chain(offsets).copied().enumerate().collect(),
            _ => Vec::new(),
        };
        places.into_iter().for_each(|(source, at)| self.mark_load(&views[source], at, Vec::new()));
    }

    fn role_of(&mut self, expr: &Expr) -> Role {
        let text = self.context.sources.text(expr.span);
        let branch = |arms| Role::Branch { arms, is_weighted: false };
        match &expr.node {
            // The type checker has put the value of a plain `let` in place of its name.
            Node::Literal(_) if expr.ty.is_number() && text.chars().all(|c| c.is_alphabetic() || c == '_') => {
                Role::Read(None)
            }
            Node::Literal(_) => Role::Literal,
            Node::Local(_) | Node::Field(..) | Node::Index(..) => Role::Read(self.declaration_of(expr)),
            Node::Constant(constant) => Role::Constant(constant.clone()),
            Node::Column(..) => {
                self.context.column_of(expr).map_or(Role::Operation, |(table, field)| Role::Cell { table, field })
            }
            Node::Call(call @ Call { target: Target::Function(body), .. }) if self.is_deferred(call) => {
                Role::Deferred(body.clone())
            }
            Node::Call(Call { target: Target::Function(body), .. }) => {
                Role::Call { function: body.item, body: body.expr.span }
            }
            Node::Call(Call { target, .. }) if target.rolls() => Role::Roll,
            Node::Pool(..) | Node::Deal(..) => Role::Roll,
            // An arm with the place of the whole is the settled side of an `and` or an `or`.
            Node::If(_, then, Some(otherwise)) if [then.span, otherwise.span].contains(&expr.span) => Role::Operation,
            Node::If(..) | Node::IfPresent { .. } => branch(Vec::new()),
            Node::Match(subject, arms) => {
                let shape = subject.ty.shape(&self.context.texts);
                branch(arms.iter().map(|(tests, arm)| (arm.span, pattern_words(tests, &shape))).collect())
            }
            Node::Weighted(weights, arms) => {
                let words = |(index, (weight, arm)): (usize, (&Expr, &Expr))| {
                    (arm.span, format!("arm {}, of weight {}", index + 1, self.context.sources.text(weight.span)))
                };
                Role::Branch { arms: weights.iter().zip(arms).enumerate().map(words).collect(), is_weighted: true }
            }
            Node::Block(_) => Role::Block,
            Node::Return(_) => Role::Return,
            Node::Aggregate(aggregate) => {
                Role::Aggregate { reduction: aggregate.reduction, value: aggregate.value.span }
            }
            Node::Call(_) | Node::Contains(..) => Role::Operation,
            _ => Role::Statement,
        }
    }

    fn declaration_of(&self, place: &Expr) -> Option<Span> {
        match &place.node {
            Node::Local(id) => self.frame.declarations.get(id.0).copied(),
            Node::Index(base, _) => self.declaration_of(base),
            Node::Field(base, offset) => {
                let Type::Struct(layout) = &base.ty else { return None };
                let mut fields = self.context.decls[layout.decl].params().iter().map(|field| &field.name);
                fields.rfind(|name| layout.field(&name.text).is_some_and(|it| it.0 == *offset)).map(|name| name.span)
            }
            _ => None,
        }
    }
}

fn pattern_words(tests: &[Test], shape: &Shape) -> String {
    let words = |test: &Test| match test {
        Test::Equal(value) => shape.decode(value).words(),
        Test::Between(low, high) => format!("{low} to {high}"),
    };
    if tests.is_empty() { "anything else".into() } else { tests.iter().map(words).collect::<Vec<_>>().join(" or ") }
}

impl Job {
    fn has_cases(&self) -> bool {
        matches!(self.verb, crate::Verb::Auto | crate::Verb::Odds | crate::Verb::Sim) && !self.guide.is_play()
    }
}

impl Target {
    fn rolls(&self) -> bool {
        use Target::*;
        matches!(self, Uniform | Dice | Keep { .. } | Chance | Binomial | Exploding | CustomDice(_))
    }
}
