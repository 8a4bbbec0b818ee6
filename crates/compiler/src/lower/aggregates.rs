//! Lowers comprehensions and `in`.

use super::loops::Keys;
use super::pools::{ONE, ZERO};
use super::{Flow, Halt, Join, Lowerer, Scalars, View};
use crate::typed::{Aggregate, Expr, Iteration, Reduction};
use crate::types::Type;
use theorycraft_ir::{BinaryOp, Kind, Operand, Roll, Slot, Span};

/// The size, in expressions, up to which a comprehension is unrolled.
const UNROLLED_SIZE: usize = 1_500;
/// Reads of pools are fused only if they are unrolled, which is worth far more code.
const FUSED_SIZE: usize = 40_000;

/// What a loop has found so far.
struct Running {
    result: Vec<Slot>,
    /// The best value, for a reduction that compares.
    best: Slot,
    /// How many values there have been; or for a reduction that compares, whether there has been one.
    seen: Slot,
}

impl Lowerer<'_> {
    pub(super) fn aggregate(&mut self, aggregate: &Aggregate, ty: &Type) -> Flow<Scalars> {
        let keys = self.keys(&aggregate.over.domain, aggregate.over.span)?;
        match self
            .terms(aggregate, &keys)?
            .and_then(|terms| self.fused(aggregate.reduction, &terms, aggregate.over.span))
        {
            Some(result) => Ok(vec![result]),
            None => self.looped(aggregate, &keys, ty),
        }
    }

    /// Each value with the number of times that it counts, if none of them takes any code outside a pass over faces.
    fn terms(&mut self, aggregate: &Aggregate, keys: &Keys) -> Flow<Option<Vec<(Operand, Operand)>>> {
        let Aggregate { over, value, is_pure, reduction } = aggregate;
        let is_fusable =
            matches!(reduction, Reduction::Sum | Reduction::Any | Reduction::All | Reduction::Min | Reduction::Max);
        let items: Vec<(Operand, Operand)> = match (&keys.pool, keys.listed()) {
            _ if !is_pure || !is_fusable || self.faces.is_empty() => return Ok(None),
            (Some((pool, false)), _) => pool.counts.iter().map(|&(face, count)| (face.into(), count)).collect(),
            (None, Some(listed)) => listed.into_iter().map(|key| (Operand::int(key), ONE)).collect(),
            _ => return Ok(None),
        };
        let copies = self.copies.saturating_mul(items.len().max(1));
        if copies.saturating_mul(value.size) > FUSED_SIZE {
            return Ok(None);
        }
        let order = &mut self.out.builder.face_order;
        let pass = items.iter().filter_map(|item| order.pass_of(item.1)).chain(order.invited).max();
        let outer = (std::mem::replace(&mut order.invited, pass), std::mem::replace(&mut self.copies, copies));
        let trial = self.out.builder.begin_trial();
        let term = |&(item, count): &(Operand, Operand)| {
            let item = if keys.pool.is_some() { vec![item] } else { self.value_at(keys, item, over.span)? };
            self.bind(over.variable.id, View::of(item));
            let wanted = over.filter.as_ref().map_or(Ok(ONE), |filter| self.scalar(filter))?;
            let count = self.early(BinaryOp::Mul, count, wanted, over.span);
            Ok((if count == ZERO { ZERO } else { self.scalar(value)? }, count))
        };
        let terms: Flow<Vec<_>> = items.iter().map(term).collect();
        let is_empty = self.out.builder.end_trial(trial);
        (self.out.builder.face_order.invited, self.copies) = outer;
        match terms {
            Err(Halt::Failed) => Err(Halt::Failed),
            terms => {
                Ok(terms.ok().filter(|_| is_empty).map(|terms| terms.into_iter().filter(|it| it.1 != ZERO).collect()))
            }
        }
    }

    fn fused(&mut self, reduction: Reduction, terms: &[(Operand, Operand)], span: Span) -> Option<Operand> {
        let terms: Vec<_> = terms.iter().flat_map(|&term| self.split(reduction, term, span)).collect();
        let terms = self.in_face_order(terms).into_iter();
        match reduction {
            Reduction::Sum => Some(self.weighted_sum(terms, span)),
            Reduction::Any | Reduction::All => {
                let is_any = reduction == Reduction::Any;
                let found = terms.fold(ZERO, |found, (value, count)| {
                    let decides = if is_any { value } else { self.early(BinaryOp::Equal, value, ZERO, span) };
                    let is_there = self.early(BinaryOp::Less, ZERO, count, span);
                    let now = self.early(BinaryOp::And, decides, is_there, span);
                    self.early(BinaryOp::Or, found, now, span)
                });
                Some(if is_any { found } else { self.early(BinaryOp::Equal, found, ZERO, span) })
            }
            _ => {
                let op = if reduction == Reduction::Min { BinaryOp::Min } else { BinaryOp::Max };
                let values: Option<Scalars> = terms.map(|(value, count)| (count == ONE).then_some(value)).collect();
                values?.into_iter().reduce(|best, value| self.early(op, best, value, span))
            }
        }
    }

    /// A comparison of two pools' dice is known only at the end of the pass. Each way for it to hold is known sooner.
    fn split(&mut self, reduction: Reduction, term: (Operand, Operand), span: Span) -> Vec<(Operand, Operand)> {
        let ways = term.0.slot().filter(|_| term.1 == ONE).and_then(|slot| self.out.ways.get(&slot).cloned());
        match (reduction, ways) {
            (Reduction::Sum | Reduction::Any, Some((ways, false))) => ways.into_iter().map(|way| (way, ONE)).collect(),
            (Reduction::Sum, Some((ways, true))) => {
                ways.into_iter().map(|way| (way, Operand::int(-1))).chain([(ONE, ONE)]).collect()
            }
            (Reduction::All, Some((ways, true))) => {
                ways.into_iter().map(|way| (self.early(BinaryOp::Equal, way, ZERO, span), ONE)).collect()
            }
            _ => vec![term],
        }
    }

    fn looped(
        &mut self,
        Aggregate { reduction, over, value, .. }: &Aggregate,
        keys: &Keys,
        ty: &Type,
    ) -> Flow<Scalars> {
        let (reduction, span) = (*reduction, over.span);
        let name = || format!("{reduction:?} over {}", over.variable.name).to_lowercase().into();
        let running = Running {
            result: ty.kinds().into_iter().map(|kind| self.named_slot(kind, name())).collect(),
            best: self.named_slot(value.ty.kind(), name()),
            seen: self.named_slot(Kind::Int, name()),
        };
        let start = if reduction == Reduction::All { ONE } else { ZERO };
        running.result.iter().for_each(|&slot| self.out.builder.copy(slot, start));
        [running.best, running.seen].into_iter().for_each(|slot| self.out.builder.copy(slot, ZERO));
        let size = value.size.saturating_add(over.filter.as_ref().map_or(0, |filter| filter.size));
        let mut done = Join::new(Type::Unit);
        let ended =
            self.walk((over, keys), |copies| copies.saturating_mul(size) <= UNROLLED_SIZE, &mut |lowerer, key| {
                let wanted = over.filter.as_ref().map_or(Ok(ONE), |filter| lowerer.scalar(filter))?;
                let round = lowerer.fork(wanted, &Type::Unit, |lowerer, is_wanted| {
                    if is_wanted {
                        let scalars = lowerer.lower(value)?;
                        lowerer.take_in((reduction, over, ty), &running, scalars, (keys, key), &mut done)?;
                    }
                    Ok(Vec::new())
                });
                round.map(drop)
            });
        self.arrive(&mut done, ended.map(|()| Vec::new()))?;
        self.meet(done)?;
        if !matches!(reduction, Reduction::Sum | Reduction::Any | Reduction::All | Reduction::Array) {
            let has_value = self.out.builder.binary(BinaryOp::Less, Kind::Int, ZERO, running.seen.into(), span);
            let message = format!("`{reduction:?}` has nothing to take here").to_lowercase();
            self.check(has_value, &[&message], &[], span)?;
        }
        Ok(self.snapshot(running.result.into_iter().map(Operand::from).collect()))
    }

    fn take_in(
        &mut self,
        (reduction, over, ty): (Reduction, &Iteration, &Type),
        Running { result, best, seen }: &Running,
        scalars: Scalars,
        (keys, key): (&Keys, Operand),
        done: &mut Join,
    ) -> Flow<()> {
        let (span, whole) = (over.span, View::of(result.iter().map(|&slot| slot.into()).collect()));
        let builder = &mut self.out.builder;
        let (is_taken, taken) = match reduction {
            Reduction::Sum => (ONE, vec![builder.binary(BinaryOp::Add, ty.kind(), result[0].into(), scalars[0], span)]),
            Reduction::Any | Reduction::All => {
                builder.copy(result[0], scalars[0]);
                let goes_on = builder.binary(
                    BinaryOp::Equal,
                    Kind::Int,
                    scalars[0],
                    Operand::int((reduction == Reduction::All).into()),
                    span,
                );
                return self.only_if(goes_on, done);
            }
            Reduction::Array => {
                let distance = builder.binary(BinaryOp::Sub, Kind::Int, key, keys.first, span);
                let index = builder.binary(BinaryOp::FloorDiv, Kind::Int, distance, keys.step, span);
                let Type::Array(_, size) = ty else { return Err(Halt::Failed) };
                let element = self.element(whole, index, size.len(), span)?;
                return self.write(&element, scalars, span);
            }
            // The nth value replaces the earlier ones once in n times, which is reservoir sampling.
            Reduction::Pick => {
                let count = builder.binary(BinaryOp::Add, Kind::Int, (*seen).into(), ONE, span);
                builder.copy(*seen, count);
                let drawn = builder.roll(Roll::Uniform { low: ONE, high: count }, span);
                (builder.binary(BinaryOp::Equal, Kind::Int, drawn, ONE, span), scalars)
            }
            _ => {
                let (kind, is_least) =
                    (builder.program.kind_of((*best).into()), matches!(reduction, Reduction::Min | Reduction::ArgMin));
                let (lower, higher) =
                    if is_least { (scalars[0], (*best).into()) } else { ((*best).into(), scalars[0]) };
                let is_better = builder.binary(BinaryOp::Less, kind, lower, higher, span);
                let is_first = builder.binary(BinaryOp::Equal, Kind::Int, (*seen).into(), ZERO, span);
                let is_taken = builder.binary(BinaryOp::Or, Kind::Int, is_first, is_better, span);
                builder.copy(*seen, ONE);
                let new_best = self.select(vec![(*best).into(), scalars[0]], is_taken);
                self.out.builder.copy(*best, new_best);
                let is_arg = matches!(reduction, Reduction::ArgMin | Reduction::ArgMax);
                (
                    is_taken,
                    if is_arg { self.read_locals([over.variable.id].into_iter(), span)?.concat() } else { scalars },
                )
            }
        };
        let chosen = result.iter().zip(taken).map(|(&old, new)| self.select(vec![old.into(), new], is_taken)).collect();
        self.write(&whole, chosen, span)
    }

    pub(super) fn contains(&mut self, value: &Expr, over: &Iteration) -> Flow<Scalars> {
        let scalars = self.lower(value)?;
        let (scalars, span) = (self.snapshot(scalars), over.span);
        let keys = self.keys(&over.domain, span)?;
        if let Some((pool, is_subsets)) = &keys.pool {
            return Ok(vec![self.key_in_pool(pool, *is_subsets, &scalars, span).1]);
        } else if let Some((_, len)) = keys.array {
            let mut found = ZERO;
            for index in 0..len as i64 {
                let element = self.value_at(&keys, Operand::int(index), span)?;
                let is_it = self.equal(&element, &scalars, &value.ty, span);
                found = self.early(BinaryOp::Or, found, is_it, span);
            }
            return Ok(vec![found]);
        }
        let (mut outside, mut answer) = (Join::new(Type::Unit), Join::new(Type::Bool));
        let inside = self.key_of(&scalars, over, &keys, &mut outside).map(|_| vec![ONE]);
        self.arrive(&mut answer, inside)?;
        let outside = self.meet(outside).map(|_| vec![ZERO]);
        self.arrive(&mut answer, outside)?;
        self.meet(answer)
    }
}
