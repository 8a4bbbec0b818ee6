//! Lowers the reads of a pool. Each goes through the faces from the highest, without a branch.

use super::pools::{ONE, Pool, ZERO};
use super::{Flow, Lowerer, Scalars};
use crate::typed::{PoolOp, Target};
use crate::types::Type;
use theorycraft_ir::BinaryOp::{self, Add, Equal, Less, LessOrEqual, Max, Min, Mul, Sub};
use theorycraft_ir::{Instr, Num, Operand, Shape, Span, Template, TemplatePart};

impl Lowerer<'_> {
    pub(super) fn read_pool(&mut self, op: PoolOp, face: &Type, values: &[Scalars], span: Span) -> Flow<Scalars> {
        let pool = self.unpack(&values[0], face);
        let second = values.get(1).map_or(ZERO, |value| value[0]);
        self.charge_size(8 * pool.counts.len(), span)?;
        Ok(match op {
            PoolOp::Len => vec![pool.len],
            PoolOp::Sum => vec![self.weighted_sum(pool.counts.iter().map(|&(face, count)| (face.into(), count)), span)],
            PoolOp::Count => vec![self.count_where(&pool, second, Equal, span)],
            PoolOp::Min | PoolOp::Max => {
                let has_dice = self.early(Less, ZERO, pool.len, span);
                self.check(has_dice, &["an empty pool has no highest or lowest die"], &[], span)?;
                vec![self.nth_highest(&pool, if op == PoolOp::Max { ONE } else { pool.len }, span)]
            }
            PoolOp::NthHighest => {
                let exists = self.between(ONE, second, pool.len, span);
                self.check(
                    exists,
                    &["there is no die number ", " in a pool of ", "; they count from 1"],
                    &[second, pool.len],
                    span,
                )?;
                vec![self.nth_highest(&pool, second, span)]
            }
            PoolOp::KeepHighest | PoolOp::KeepLowest => {
                let is_valid = self.early(LessOrEqual, ZERO, second, span);
                self.check(is_valid, &["cannot keep ", " dice"], &[second], span)?;
                let kept = self.keep(&pool, second, op == PoolOp::KeepHighest, span);
                self.pack(&kept)
            }
            PoolOp::Join | PoolOp::Cancel => {
                let combined = self.combine(&pool, &self.unpack(&values[1], face), op == PoolOp::Join, span);
                self.pack(&combined)
            }
        })
    }

    /// The message is `words` with the `numbers` between them.
    pub(super) fn check(&mut self, holds: Operand, words: &[&str], numbers: &[Operand], span: Span) -> Flow<()> {
        let parts =
            words.iter().flat_map(|&words| [TemplatePart::Literal(words.into()), TemplatePart::Value(Shape::Int)]);
        let message = Template(parts.take(2 * words.len() - 1).collect());
        self.guard(holds, |lowerer| lowerer.stop_with(message, numbers.to_vec(), span))
    }

    pub(super) fn weighted_sum(&mut self, terms: impl Iterator<Item = (Operand, Operand)>, span: Span) -> Operand {
        terms.fold(ZERO, |sum, (value, count)| {
            let term = self.early(Mul, value, count, span);
            self.early(Add, sum, term, span)
        })
    }

    /// How many dice have a face for which `value op face` holds.
    pub(super) fn count_where(&mut self, pool: &Pool, value: Operand, op: BinaryOp, span: Span) -> Operand {
        let pass = pool.counts.iter().filter_map(|it| self.out.builder.face_order.pass_of(it.1)).max();
        let outer = std::mem::replace(&mut self.out.builder.face_order.invited, pass);
        let terms: Vec<_> =
            pool.counts.iter().map(|&(face, count)| (self.early(op, value, face.into(), span), count)).collect();
        self.out.builder.face_order.invited = outer;
        self.weighted_sum(terms.into_iter(), span)
    }

    /// The highest dice fill a quota. The lowest are those that are left when the others have filled theirs.
    fn keep(&mut self, pool: &Pool, wanted: Operand, is_highest: bool, span: Span) -> Pool {
        let mut kept = Pool { len: self.early(Min, wanted, pool.len, span), ..pool.clone() };
        let quota = if is_highest { wanted } else { self.early(Sub, pool.len, kept.len, span) };
        for ((_, count), (taken, _)) in kept.counts.iter_mut().zip(self.fill(pool, quota, span)) {
            *count = if is_highest { taken } else { self.early(Sub, *count, taken, span) };
        }
        kept
    }

    /// For each face, how many of its dice go into a quota, and what is then left of the quota.
    fn fill(&mut self, pool: &Pool, mut quota: Operand, span: Span) -> Vec<(Operand, Operand)> {
        let mut takes = Vec::new();
        let take = |&(_, count): &(Num, Operand)| {
            let taken = self.early(Min, count, quota, span);
            takes.push((taken, quota));
            quota = self.early(Sub, quota, taken, span);
            (taken, quota)
        };
        let filled = pool.counts.iter().map(take).collect();
        self.out.builder.face_order.note_quota(&takes);
        filled
    }

    fn combine(&mut self, left: &Pool, right: &Pool, is_join: bool, span: Span) -> Pool {
        let mut combined = Pool { len: ZERO, counts: Vec::new(), face: left.face.clone() };
        for face in self.faces.clone() {
            let count = match (left.count(face), right.count(face)) {
                (ZERO, other) if other == ZERO || !is_join => continue,
                (own, other) if is_join || other == ZERO => self.early(Add, own, other, span),
                (own, other) => {
                    let excess = self.early(Sub, own, other, span);
                    self.early(Max, excess, ZERO, span)
                }
            };
            combined.counts.push((face, count));
        }
        let counts = combined.counts.iter().map(|it| (ONE, it.1));
        combined.len =
            if is_join { self.early(Add, left.len, right.len, span) } else { self.weighted_sum(counts, span) };
        combined
    }

    /// The pool has a die at this place, from 1.
    pub(super) fn nth_highest(&mut self, pool: &Pool, place: Operand, span: Span) -> Operand {
        let (mut value, mut thresholds) = (ZERO, Vec::<(Num, Operand)>::new());
        for (at, (&(face, _), (_, wanted))) in pool.counts.iter().zip(self.fill(pool, place, span)).enumerate() {
            value = match thresholds.last().map_or(ZERO, |it| it.1) {
                ZERO => face.into(),
                ONE => value,
                index => {
                    let options = vec![face.into(), value];
                    let select = |to| Instr::Select { to, index, options };
                    self.out.builder.define_early(pool.face.kind(), &[index, value], select)
                }
            };
            thresholds
                .push((face, if at + 1 == pool.counts.len() { ONE } else { self.early(Equal, wanted, ZERO, span) }));
        }
        let in_pass = value.slot().filter(|_| self.out.builder.face_order.pass_of(value).is_some());
        self.out.thresholds.extend(in_pass.map(|slot| (slot, thresholds)));
        value
    }

    /// Compares the nth highest die of a pool with another, or with a constant, face by face. The dice themselves are
    /// known only at the end of the pass, and would have to be remembered until then.
    pub(super) fn compare_by_faces(&mut self, target: &Target, operands: &[Operand], span: Span) -> Option<Operand> {
        let &[a, b] = operands else { return None };
        let thresholds = |operand: Operand| match operand {
            Operand::Const(value) => Some(vec![(value, ONE)]),
            Operand::Slot(slot) => self.out.thresholds.get(&slot).cloned(),
        };
        if self.out.thresholds.is_empty() || (a.constant().is_some() && b.constant().is_some()) {
            return None;
        }
        let (a, b) = (thresholds(a)?, thresholds(b)?);
        let (ways, is_negated) = match target {
            Target::Fold(LessOrEqual, _) => (self.ways_to_exceed(&a, &b, span), true),
            Target::Swapped(LessOrEqual, _) => (self.ways_to_exceed(&b, &a, span), true),
            Target::Fold(Less, _) => (self.ways_to_exceed(&b, &a, span), false),
            Target::Swapped(Less, _) => (self.ways_to_exceed(&a, &b, span), false),
            Target::Equal(_, differs) => {
                ([self.ways_to_exceed(&a, &b, span), self.ways_to_exceed(&b, &a, span)].concat(), !differs)
            }
            _ => return None,
        };
        let ordered = self.in_face_order(ways.iter().map(|&way| (way, ONE)).collect());
        let holds = ordered.into_iter().fold(ZERO, |holds, (way, _)| self.early(BinaryOp::Or, holds, way, span));
        // This makes a new slot, which no other comparison shares.
        let holds = self.early(if is_negated { Equal } else { BinaryOp::NotEqual }, holds, ZERO, span);
        self.out.ways.extend(holds.slot().map(|slot| (slot, (ways, is_negated))));
        Some(holds)
    }

    /// For each face, whether `a` is just that while `b` is below it.
    fn ways_to_exceed(&mut self, a: &[(Num, Operand)], b: &[(Num, Operand)], span: Span) -> Scalars {
        let mut higher = ZERO;
        let way = |&(face, reaches): &(Num, Operand)| {
            let other = b.iter().rev().find(|it| it.0.compare(face).is_ge()).map_or(ZERO, |it| it.1);
            let is_past = self.early(BinaryOp::Or, std::mem::replace(&mut higher, reaches), other, span);
            if is_past == ONE { ZERO } else { self.early(Less, is_past, reaches, span) }
        };
        a.iter().map(way).filter(|&way| way != ZERO).collect()
    }

    /// So that each term is taken in as soon as it is known.
    pub(super) fn in_face_order(&self, mut terms: Vec<(Operand, Operand)>) -> Vec<(Operand, Operand)> {
        let order = &self.out.builder.face_order;
        terms.sort_by_key(|&(value, count)| order.place_of(value).max(order.place_of(count)));
        terms
    }
}
