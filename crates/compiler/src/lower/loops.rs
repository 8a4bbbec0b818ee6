//! Lowers loops. A short domain is unrolled, so that its variable is a constant in each copy.

use super::pools::Pool;
use super::{Flow, Halt, Join, Lowerer, Scalars, View};
use crate::typed::{Domain, Expr, Iteration};
use crate::types::Type;
use theorycraft_ir::{BinaryOp, Instr, Kind, Num, Operand, Span, Template};

const MOST_UNROLLED_VALUES: i128 = 64;
/// The size, in expressions, up to which a `for` is unrolled.
const UNROLLED_LOOP_SIZE: usize = 1_500;
/// More like rolls than this stay a loop, which the exact engine can take all at once.
const MOST_UNROLLED_ROLLS: usize = 8;

/// A domain, evaluated. Its keys run from `first` to `last`: the values themselves, or indexes into `array`.
pub struct Keys {
    pub first: Operand,
    pub last: Operand,
    pub step: Operand,
    pub array: Option<(View, usize)>,
    /// The keys number the dice of this pool, or its subsets if the flag is set.
    pub pool: Option<(Pool, bool)>,
}

impl Keys {
    fn up_to(len: usize, array: Option<View>) -> Keys {
        let array = array.map(|array| (array, len));
        Keys { first: Operand::int(0), last: Operand::int(len as i64 - 1), step: Operand::int(1), array, pool: None }
    }

    /// Lists every key, if the keys are known and few.
    pub fn listed(&self) -> Option<Vec<i64>> {
        let [first, last, step] = [self.first, self.last, self.step].map(|end| end.constant().map(Num::as_int));
        let (first, last, step) = (first?, last?, step?);
        let steps: i128 = (i128::from(last) - i128::from(first)) / i128::from(step);
        (steps < MOST_UNROLLED_VALUES).then(|| (first..=last).step_by(step as usize).collect())
    }
}

impl Lowerer<'_> {
    pub(super) fn keys(&mut self, domain: &Domain, span: Span) -> Flow<Keys> {
        match domain {
            Domain::All(len) => Ok(Keys::up_to(*len, None)),
            Domain::Array(array) => {
                let scalars = self.lower(array)?;
                let Type::Array(_, size) = &array.ty else { return Err(Halt::Failed) };
                Ok(Keys::up_to(size.len(), Some(View::of(self.snapshot(scalars)))))
            }
            Domain::Dice(pool) | Domain::Subsets(pool) => {
                let (scalars, Type::Pool(face)) = (self.lower(pool)?, &pool.ty) else { return Err(Halt::Failed) };
                let (scalars, is_subsets) = (self.snapshot(scalars), matches!(domain, Domain::Subsets(_)));
                let pool = self.unpack(&scalars, face);
                let count = if is_subsets { self.subset_count(&pool, span) } else { pool.len };
                let last = self.early(BinaryOp::Sub, count, Operand::int(1), span);
                Ok(Keys { last, pool: Some((pool, is_subsets)), ..Keys::up_to(0, None) })
            }
            Domain::Range { low, high, inclusive, step } => {
                let ends = self.lower_all([low, high].into_iter().chain(step.as_deref()))?.concat();
                let ends = self.snapshot(ends);
                let (one, builder) = (Operand::int(1), &mut self.out.builder);
                let step = ends.get(2).copied().unwrap_or(one);
                let last =
                    if *inclusive { ends[1] } else { builder.binary(BinaryOp::Sub, Kind::Int, ends[1], one, span) };
                let advances = builder.binary(BinaryOp::LessOrEqual, Kind::Int, one, step, span);
                self.guard(advances, |lowerer| {
                    lowerer.stop_with(Template::literal("the step after `by` must be at least 1"), Vec::new(), span)
                })?;
                Ok(Keys { first: ends[0], last, step, array: None, pool: None })
            }
        }
    }

    pub(super) fn value_at(&mut self, keys: &Keys, key: Operand, span: Span) -> Flow<Scalars> {
        match &keys.pool {
            Some((pool, true)) => return Ok(self.subset(pool, key, span)),
            Some((pool, false)) => {
                let place = self.early(BinaryOp::Add, key, Operand::int(1), span);
                return Ok(vec![self.nth_highest(pool, place, span)]);
            }
            None => {}
        }
        let Some((array, len)) = &keys.array else { return Ok(vec![key]) };
        let element = self.element(array.clone(), key, *len, span)?;
        self.read(&element, span)
    }

    /// Lowers `body` for each key, with the iteration's variable set. `fits` says if so many copies of it are allowed.
    pub(super) fn walk(
        &mut self,
        (iteration, keys): (&Iteration, &Keys),
        fits: impl Fn(usize) -> bool,
        body: &mut dyn FnMut(&mut Self, Operand) -> Flow<()>,
    ) -> Flow<()> {
        let span = iteration.span;
        let mut round = |lowerer: &mut Self, key: Operand| {
            let value = lowerer.value_at(keys, key, span)?;
            lowerer.bind(iteration.variable.id, View::of(value));
            body(lowerer, key)
        };
        if let Some(listed) =
            keys.listed().filter(|listed| listed.len() <= 1 || fits(self.copies.saturating_mul(listed.len())))
        {
            let outer = self.copies;
            self.copies *= listed.len().max(1);
            let result = listed.into_iter().try_for_each(|key| round(self, Operand::int(key)));
            self.copies = outer;
            return result;
        }
        let counter = self.named_slot(Kind::Int, iteration.variable.name.clone());
        self.out.builder.copy(counter, keys.first);
        self.repeat(true, span, |lowerer, done| {
            let goes_on: Operand =
                lowerer.out.builder.binary(BinaryOp::LessOrEqual, Kind::Int, counter.into(), keys.last, span);
            lowerer.only_if(goes_on, done)?;
            round(lowerer, counter.into())?;
            let next: Operand = lowerer.out.builder.binary(BinaryOp::Add, Kind::Int, counter.into(), keys.step, span);
            lowerer.out.builder.copy(counter, next);
            Ok(())
        })
    }

    /// Runs `round` again and again. It leaves through the join that it is given.
    pub(super) fn repeat(
        &mut self,
        bounded: bool,
        span: Span,
        round: impl FnOnce(&mut Self, &mut Join) -> Flow<()>,
    ) -> Flow<()> {
        let head = self.out.builder.block();
        self.out.builder.jump(head);
        self.out.builder.enter(head);
        self.out.builder.push(Instr::Step { bounded, span });
        let mut done = Join::new(Type::Unit);
        if let Err(Halt::Failed) = round(self, &mut done) {
            return Err(Halt::Failed);
        }
        self.out.builder.jump(head);
        self.meet(done).map(drop)
    }

    /// Lowers a whole loop, which `break` leaves.
    fn breakable(&mut self, lower: impl FnOnce(&mut Self) -> Flow<()>) -> Flow<()> {
        self.frame.loops.push((Join::new(Type::Unit), Join::new(Type::Unit)));
        let ended = lower(self);
        let (mut after, _) = self.frame.loops.pop().ok_or(Halt::Failed)?;
        self.arrive(&mut after, ended.map(|()| Vec::new()))?;
        self.meet(after).map(drop)
    }

    /// Lowers one round of the innermost loop, which `continue` leaves.
    fn continuable(&mut self, lower: impl FnOnce(&mut Self) -> Flow<Scalars>) -> Flow<()> {
        let ended = lower(self);
        let (_, continues) = self.frame.loops.last_mut().ok_or(Halt::Failed)?;
        let mut next = std::mem::replace(continues, Join::new(Type::Unit));
        self.arrive(&mut next, ended.map(|_| Vec::new()))?;
        self.meet(next).map(drop)
    }

    pub(super) fn while_loop(&mut self, condition: &Expr, body: &Expr, span: Span) -> Flow<()> {
        let heading = Span { end: condition.span.end, ..span };
        self.breakable(|lowerer| {
            lowerer.repeat(false, heading, |lowerer, done| {
                lowerer.continuable(|lowerer| {
                    let goes_on = lowerer.scalar(condition)?;
                    lowerer.only_if(goes_on, done)?;
                    lowerer.lower(body)
                })
            })
        })
    }

    pub(super) fn for_loop(&mut self, iteration: &Iteration, body: &Expr) -> Flow<()> {
        let keys = self.keys(&iteration.domain, iteration.span)?;
        let size = body.size.saturating_add(iteration.filter.as_ref().map_or(0, |filter| filter.size));
        let most = if iteration.repeats_a_roll { MOST_UNROLLED_ROLLS } else { usize::MAX };
        let fits = |copies: usize| copies <= most && copies.saturating_mul(size) <= UNROLLED_LOOP_SIZE;
        self.breakable(|lowerer| {
            lowerer.walk((iteration, &keys), fits, &mut |lowerer, _| {
                lowerer.continuable(|lowerer| {
                    let wanted: Operand =
                        iteration.filter.as_ref().map_or(Ok(Operand::int(1)), |filter| lowerer.scalar(filter))?;
                    lowerer.fork(wanted, &Type::Unit, |lowerer, wanted| {
                        if wanted { lowerer.lower_as(body, &Type::Unit) } else { Ok(Vec::new()) }
                    })
                })
            })
        })
    }
}
