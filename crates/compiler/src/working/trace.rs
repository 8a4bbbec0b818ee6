//! Follows one marked run, and records where each value came from.

use crate::lower::{Mark, Role, Term};
use crate::typed::Reduction;
use std::rc::Rc;
use std::sync::Arc;
use theorycraft_ir::{Diagnostic, Num, Shape, Value};

/// A longer run would take too long to follow, and too much memory.
const MOST_TERMS: usize = 10_000_000;
/// No more outer figures or rolled conditions than this are listed.
const MOST_LISTED: usize = 400;

/// For each scalar of a value, the evaluation that gave it.
pub type Origins = Vec<Option<Rc<Evaluation>>>;

/// One term, as one run met it.
pub struct Evaluation {
    pub term: Arc<Term>,
    pub scalars: Vec<Num>,
    /// Its value differs between runs that take the same branches.
    pub is_rolled: bool,
    /// A block, a branch or a call has its result last.
    pub parts: Vec<Rc<Evaluation>>,
    /// Those of what it read, built or captured.
    pub origins: Origins,
    /// The scalars that a question captured.
    pub captured: Vec<Num>,
}

/// A variable that a loop changes is a chain as long as the loop, which must not be dropped by recursion.
impl Drop for Evaluation {
    fn drop(&mut self) {
        let links = |it: &mut Evaluation| {
            std::mem::take(&mut it.parts).into_iter().chain(std::mem::take(&mut it.origins).into_iter().flatten())
        };
        let mut pending: Vec<_> = links(self).collect();
        while let Some(link) = pending.pop() {
            pending.extend(Rc::into_inner(link).as_mut().map(links).into_iter().flatten());
        }
    }
}

impl Evaluation {
    pub fn new(term: Arc<Term>) -> Evaluation {
        let (scalars, parts, origins, captured) = Default::default();
        Evaluation { term, scalars, is_rolled: false, parts, origins, captured }
    }

    pub fn input() -> Rc<Evaluation> {
        Rc::new(Evaluation::new(Arc::new(Term { span: Default::default(), shape: Shape::Unit, role: Role::Input })))
    }

    pub fn is_compound(&self) -> bool {
        matches!(self.term.shape, Shape::Struct(_) | Shape::Array { .. })
    }

    pub fn value(&self) -> Option<Value> {
        let is_known = !self.is_rolled && !self.scalars.is_empty() && self.scalars.len() == self.term.shape.width();
        is_known.then(|| self.term.shape.decode(&self.scalars))
    }

    pub fn origins_of(self: &Rc<Evaluation>, width: usize) -> Origins {
        if self.is_compound() && matches!(self.term.role, Role::Deferred(_)) {
            let part = |at: usize| {
                let mut part =
                    Evaluation::new(Arc::new(Term { span: self.term.span, shape: Shape::Unit, role: Role::Part(at) }));
                part.parts.push(self.clone());
                Some(Rc::new(part))
            };
            return (0..width).map(part).collect();
        }
        match self.is_compound() && self.origins.len() == width && !matches!(self.term.role, Role::Question(_)) {
            true => self.origins.clone(),
            false => vec![Some(self.clone()); width],
        }
    }
}

/// A branch whose condition was rolled.
pub struct Decided {
    /// Where the run met it.
    pub order: usize,
    pub branch: Rc<Evaluation>,
}

struct Open {
    evaluation: Evaluation,
    order: usize,
    /// For a call, what its `return` gave.
    returned: Option<Rc<Evaluation>>,
}

pub struct Tracer {
    /// The first stands for the whole program.
    open: Vec<Open>,
    variables: Vec<Origins>,
    given: std::vec::IntoIter<Option<Rc<Evaluation>>>,
    /// The addresses of the evaluations that were given.
    outer: rustc_hash::FxHashSet<usize>,
    terms: usize,
    pub decided: Vec<Decided>,
    /// The constants, the cells and the given values that were read, by their places and values.
    pub outer_figures: indexmap::IndexMap<(theorycraft_ir::Span, Vec<Num>), Rc<Evaluation>>,
}

impl Tracer {
    /// `given` are the origins of the program's inputs or captures.
    pub fn new(given: Origins) -> Tracer {
        let whole = Term { span: Default::default(), shape: Shape::Unit, role: Role::Block };
        Tracer {
            open: vec![Open { evaluation: Evaluation::new(Arc::new(whole)), order: 0, returned: None }],
            variables: Vec::new(),
            outer: given.iter().flatten().map(|origin| Rc::as_ptr(origin).addr()).collect(),
            given: given.into_iter(),
            terms: 0,
            decided: Vec::new(),
            outer_figures: Default::default(),
        }
    }

    /// What was last worked out in the term that is open.
    pub fn latest(&self) -> Option<Rc<Evaluation>> {
        self.open.last()?.evaluation.parts.last().cloned()
    }

    /// What the whole program gave.
    pub fn result(&mut self) -> Option<Rc<Evaluation>> {
        self.close_down_to(0);
        self.open[0].returned.clone().or(self.latest())
    }

    /// `may_be_rolled` tells whether a roll can flow into `args`. It settles reads of what no mark stored, such as the
    /// variable of a loop.
    pub fn take(
        &mut self,
        mark: &Mark,
        depth: usize,
        mut args: Vec<Num>,
        may_be_rolled: bool,
    ) -> Result<(), Diagnostic> {
        // A `return`, a `break` or a `continue` leaves terms without passing their ends.
        self.close_down_to(depth);
        let (top, offset) =
            (self.open.len() - 1, args.first().copied().filter(|it| it.is_int()).map_or(0, |it| it.as_int() as usize));
        match *mark {
            Mark::Begin(ref term) => {
                self.terms += 1;
                if self.terms > MOST_TERMS {
                    return Err(Diagnostic::limit("this working is too long to follow").hint("explain one part of it"));
                }
                self.open.push(Open { evaluation: Evaluation::new(term.clone()), order: self.terms, returned: None });
            }
            Mark::End => {
                let own = &mut self.open[top].evaluation;
                (own.scalars, own.is_rolled) = (args, may_be_rolled && own.origins.iter().any(Option::is_none));
                self.close();
            }
            Mark::Load { variable, width, at } => {
                let origins = self.variable(variable, offset + width)[offset..][..width].to_vec();
                let own = &mut self.open[top].evaluation;
                own.origins.resize(own.origins.len().max(at + width), None);
                own.origins[at..][..width].clone_from_slice(&origins);
                own.captured.extend(args.drain(1..));
            }
            Mark::Store { variable, width, from, is_assignment } => {
                let value = self.open[top].evaluation.parts.iter().rfind(|part| part.term.span == from).cloned();
                let value = value.map(|value| if is_assignment { self.with_condition(value) } else { value });
                let origins = value.map_or_else(|| vec![None; width], |value| value.origins_of(width));
                self.variable(variable, offset + width)[offset..][..width].clone_from_slice(&origins);
            }
            Mark::Given { variable, width } => *self.variable(variable, 0) = self.given.by_ref().take(width).collect(),
        }
        Ok(())
    }

    fn variable(&mut self, variable: usize, width: usize) -> &mut Origins {
        self.variables.resize(self.variables.len().max(variable + 1), Vec::new());
        let origins = &mut self.variables[variable];
        origins.resize(origins.len().max(width), None);
        origins
    }

    /// The value, under the nearest branch around it in its own function.
    fn with_condition(&self, value: Rc<Evaluation>) -> Rc<Evaluation> {
        let mut around = self.open.iter().enumerate().rev();
        let nearest = around.find(|it| matches!(it.1.evaluation.term.role, Role::Branch { .. } | Role::Call { .. }));
        let Some((at, Open { evaluation: branch, .. })) = nearest.filter(|_| !value.is_compound()) else {
            return value;
        };
        let (Role::Branch { arms, is_weighted }, Some(condition)) = (&branch.term.role, branch.parts.first()) else {
            return value;
        };
        let arm = self.open.get(at + 1).map(|arm| arm.evaluation.term.span);
        let arms = arms.iter().filter(|it| Some(it.0) == arm).map(|it| (value.term.span, it.1.clone())).collect();
        let role = Role::Branch { arms, is_weighted: *is_weighted };
        let mut both = Evaluation::new(Arc::new(Term { span: value.term.span, shape: value.term.shape.clone(), role }));
        (both.scalars, both.is_rolled) = (value.scalars.clone(), value.is_rolled);
        both.parts = vec![condition.clone(), value];
        Rc::new(both)
    }

    fn close_down_to(&mut self, depth: usize) {
        while self.open.len() > depth + 1 {
            self.close();
        }
    }

    fn close(&mut self) {
        let Some(Open { evaluation: mut own, order, returned }) = self.open.pop() else { return };
        let (term, is_compound) = (own.term.clone(), own.is_compound());
        let any_rolled = |own: &Evaluation| own.parts.iter().chain(own.origins.iter().flatten()).any(|it| it.is_rolled);
        match &term.role {
            Role::Return => {
                let value = own.parts.pop().map(|value| self.with_condition(value));
                let call = self.open.iter().rposition(|it| matches!(it.evaluation.term.role, Role::Call { .. }));
                self.open[call.unwrap_or(0)].returned = value;
            }
            Role::Call { body, .. } => {
                let last = own.parts.pop().filter(|last| last.term.span == *body);
                own.parts = returned.or(last).into_iter().collect();
            }
            Role::Aggregate { reduction, value } => {
                own.is_rolled = *reduction == Reduction::Pick || any_rolled(&own);
                own.parts.retain(|part| part.term.span == *value);
                if *reduction == Reduction::Array && !own.parts.is_empty() {
                    let width = term.shape.width() / own.parts.len();
                    own.origins = own.parts.iter().flat_map(|part| part.origins_of(width)).collect();
                }
            }
            Role::Roll => own.is_rolled = true,
            Role::Question(_) => own.is_rolled = own.origins.iter().flatten().any(|it| it.is_rolled),
            Role::Statement | Role::Deferred(_) => own.parts.clear(),
            Role::Branch { .. } | Role::Block => {}
            _ => own.is_rolled |= any_rolled(&own),
        }
        if let (Role::Call { .. } | Role::Branch { .. } | Role::Block, Some(result)) = (&term.role, own.parts.last()) {
            own.is_rolled = result.is_rolled;
            own.origins = if is_compound { result.origins_of(term.shape.width()) } else { Vec::new() };
        }
        self.finish(Rc::new(own), order);
    }

    fn finish(&mut self, own: Rc<Evaluation>, order: usize) {
        let is_given = |origin: &Rc<Evaluation>| self.outer.contains(&Rc::as_ptr(origin).addr());
        let is_outer = match &own.term.role {
            Role::Constant(_) | Role::Cell { .. } => true,
            Role::Read(_) => !own.is_compound() && own.origins.iter().flatten().any(is_given),
            _ => false,
        };
        if is_outer && !own.is_rolled && self.outer_figures.len() < MOST_LISTED {
            self.outer_figures.entry((own.term.span, own.scalars.clone())).or_insert(own.clone());
        }
        if let Role::Branch { is_weighted, .. } = own.term.role
            && (is_weighted || own.parts.first().is_some_and(|condition| condition.is_rolled))
            && self.decided.len() < MOST_LISTED
        {
            self.decided.push(Decided { order, branch: own.clone() });
        }
        let Some(Open { evaluation: around, .. }) = self.open.last_mut() else { return };
        // Only the last statement matters to a block, and a loop must not keep its rounds.
        if matches!(around.term.role, Role::Block)
            || matches!(around.term.role, Role::Statement) && own.term.shape.width() == 0
        {
            around.parts.clear();
        }
        around.parts.push(own);
    }
}
