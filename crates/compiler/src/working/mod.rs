//! Explains a figure as a guide would: its named steps, down to inputs, table cells and settings.
//!
//! The rules are lowered with marks and run in the interpreter. `trace` records where each value came from, which is a
//! dynamic slice, and `steps` writes out the part that the figure rests on.

mod cases;
mod formula;
mod questions;
mod steps;
mod trace;

use crate::calc::take_means;
use crate::context::Context;
use crate::lower::{Event, Lowered, Lowerer, Mode, Role, Term};
use crate::typed::{Body, Constant};
use crate::{Claim, Estimator, Request};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use std::sync::Arc;
use steps::Draft;
use theorycraft_ir::{Diagnostic, Machine, Num, Pause, Program, Rng, Severity, Value};
use trace::{Evaluation, Origins, Tracer};

/// What is to be explained.
pub enum Topic<'a> {
    Expression(&'a Request),
    /// The cell with this [`Cell::ordinal`](crate::Cell::ordinal), in a calculator that is given these inputs.
    Figure {
        calculator: &'a str,
        given: &'a [(String, String)],
        opponent: Option<&'a str>,
        cell: usize,
    },
    /// A claim, for one list of its arguments.
    Claim(&'a Claim, &'a [Num]),
}

/// Gives every result of a program with its probability, in order of value, if that is cheap.
pub type Enumerator<'a> = &'a dyn Fn(&Program) -> Option<Vec<(Vec<Num>, f64)>>;

/// One step, with those that it rests on.
#[derive(Clone, Debug, Default)]
pub struct Working {
    pub kind: WorkingKind,
    /// What the formula above calls it. For a condition, a case or a note, these are its words.
    pub name: String,
    pub formula: String,
    /// The formula with the values put in.
    pub filled: Vec<Piece>,
    /// A rolled step has none.
    pub value: Option<Value>,
    pub doc: String,
    pub place: Option<String>,
    pub chance: Option<Chance>,
    /// The mean and the ends of a case whose result varies.
    pub mean: Option<f64>,
    pub range: Option<[Value; 2]>,
    /// It rests on steps that are left out.
    pub is_cut: bool,
    pub steps: Vec<Working>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WorkingKind {
    #[default]
    Step,
    Input,
    Cell,
    Setting,
    Assumed,
    Condition,
    Case,
    Note,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    Text(String),
    Value(Value),
}

#[derive(Clone, Copy, Debug)]
pub struct Chance {
    pub p: f64,
    /// It was sampled from this many runs.
    pub runs: Option<u64>,
}

struct Explainer<'a> {
    context: &'a mut Context,
    estimator: Estimator<'a>,
    enumerate: Enumerator<'a>,
    questions: usize,
    /// Each deferred call that has been run again, by its address, beside the call with its inside.
    opened: FxHashMap<usize, [Rc<Evaluation>; 2]>,
}

struct Traced {
    tracer: Tracer,
    result: Option<Rc<Evaluation>>,
    /// How many rounds its loops took.
    rounds: u64,
}

impl Context {
    pub fn explain(
        &mut self,
        topic: Topic<'_>,
        estimator: Estimator<'_>,
        enumerate: Enumerator<'_>,
    ) -> Option<Working> {
        let mode = Mode { explains: true, estimates: true, ..Mode::default() };
        let (body, args, mode, cell): (Arc<Body>, Vec<Arc<[Num]>>, _, _) = match topic {
            Topic::Expression(request) => {
                let (body, mode) = self.expression_to_explain(request)?;
                (body.into(), Vec::new(), mode, None)
            }
            Topic::Claim(claim, mut scalars) => {
                let body = self.check_claim(claim.decl)?.statement;
                let args = body.params.iter().map(|it| scalars.split_off(..it.ty.width()).unwrap_or_default().into());
                let args = args.collect();
                (body.into(), args, mode, None)
            }
            Topic::Figure { calculator, given, opponent, cell } => {
                return self.with_form(calculator, given, |context, body, form| {
                    let mode = Mode { calculator: true, opponent: context.given_opponent(opponent)?, ..mode };
                    Explainer::new(context, estimator, enumerate).body(body, &form.args?, mode, Some(cell))
                });
            }
        };
        Explainer::new(self, estimator, enumerate).body(&body, &args, mode, cell)
    }
}

impl<'a> Explainer<'a> {
    fn new(context: &'a mut Context, estimator: Estimator<'a>, enumerate: Enumerator<'a>) -> Explainer<'a> {
        Explainer { context, estimator, enumerate, questions: 0, opened: FxHashMap::default() }
    }

    fn body(&mut self, body: &Body, args: &[Arc<[Num]>], mode: Mode, cell: Option<usize>) -> Option<Working> {
        let mode = Mode { explains: true, defers_calls: body.effects.rolls.is_none(), ..mode };
        let lowered = Lowerer::new(self.context, mode).with_values(body, args)?;
        let given = vec![Some(Evaluation::input()); args.iter().map(|arg| arg.len()).sum()];
        let mut root = Draft::new(WorkingKind::Step, String::new(), None);
        if body.effects.rolls.is_some() {
            root.below = self.runs(&lowered, &given, true);
        } else {
            let traced = self.trace(&lowered, given, 0, cell);
            let result = self.context.accept(traced)?.result;
            root = self.named(String::new(), result.clone(), result.as_ref().and_then(|it| it.value()));
            if let Some(result) = result.filter(|it| it.is_compound() && !it.origins.is_empty()) {
                root = self.step(&result);
            }
        }
        let working = self.working(root);
        self.context.accept(self.context.control.check()).map(|()| working)
    }

    fn trace_constant(&mut self, constant: &Constant) -> Option<Rc<Evaluation>> {
        self.trace_body(&constant.body, &[], Vec::new())
    }

    /// What a body gives that does not roll, unless it is too long to follow.
    fn trace_body(&mut self, body: &Body, mut scalars: &[Num], given: Origins) -> Option<Rc<Evaluation>> {
        let args: Vec<_> =
            body.params.iter().map(|it| scalars.split_off(..it.ty.width()).unwrap_or_default().into()).collect();
        let mode = Mode { explains: true, defers_calls: true, calculator: true, ..Mode::default() };
        let lowered = Lowerer::new(self.context, mode).with_values(body, &args)?;
        self.trace(&lowered, given, 0, None).ok()?.result
    }

    /// A deferred call with its inside. Any other evaluation is whole already.
    fn opened(&mut self, own: &Rc<Evaluation>) -> Rc<Evaluation> {
        let (Role::Deferred(body), key) = (&own.term.role, Rc::as_ptr(own).addr()) else { return own.clone() };
        if !self.opened.contains_key(&key) {
            let role = Role::Call { function: body.item, body: body.expr.span };
            let mut call = Evaluation::new(Arc::new(Term { span: own.term.span, shape: own.term.shape.clone(), role }));
            call.scalars.clone_from(&own.scalars);
            call.parts.extend(self.trace_body(body, &own.captured, own.origins.clone()));
            let result = call.parts.first().filter(|_| own.is_compound());
            call.origins = result.map(|result| result.origins_of(own.term.shape.width())).unwrap_or_default();
            self.opened.insert(key, [own.clone(), Rc::new(call)]);
        }
        self.opened[&key][1].clone()
    }

    /// Follows one run to its end, or as far as a calculator's `cell`.
    fn trace(
        &mut self,
        lowered: &Lowered,
        given: Origins,
        run: u64,
        cell: Option<usize>,
    ) -> Result<Traced, Diagnostic> {
        let (program, mut tracer, mut cells) = (&lowered.program, Tracer::new(given), 0);
        let (mut machine, mut rng) = (Machine::new(program, &[]), Rng::for_run(cases::SEED, run));
        let rolled = cases::rolled_events(program);
        let result = loop {
            match machine.advance(program, &*self.context.oracle, &self.context.control)? {
                Pause::Roll { roll, .. } => machine.resume(rng.roll(&roll)),
                Pause::Choose { advised, .. } => machine.resume(advised),
                Pause::Emit { event, args } => match &lowered.events[event] {
                    Event::Mark(mark, depth) => tracer.take(mark, *depth, args, rolled.contains(&event))?,
                    Event::Means(plan, means) => take_means((plan, means), &args, &[], self.estimator, &mut machine)?,
                    Event::Cell(_) if cell == Some(cells) => break tracer.latest(),
                    Event::Cell(_) => cells += 1,
                    _ => {}
                },
                Pause::Done(_) if cell.is_some() => {
                    return Err(Diagnostic::new(Severity::Error, "the calculator did not show this figure again"));
                }
                Pause::Done(_) => break tracer.result(),
            }
        };
        Ok(Traced { tracer, result, rounds: machine.steps() })
    }
}
