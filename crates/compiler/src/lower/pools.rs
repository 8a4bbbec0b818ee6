//! Lowers the making of pools. A pool is a count for each face, and all pools of a program have the same faces.
//!
//! How many dice show a face is a binomial of those that are left, and for cards it is hypergeometric.
//! [`theorycraft_ir::FaceOrder`] puts each read of a count straight after its roll.

use super::subprograms::LoweredSubprogram;
use super::{Flow, Halt, Lowerer, Mode, Scalars};
use crate::typed::{Expr, Subprogram};
use crate::types::Type;
use theorycraft_ir::{BigRatio, BinaryOp, Diagnostic, Kind, Num, Operand, POOL_FACES, Roll, Span};

pub(super) const ZERO: Operand = Operand::int(0);
pub(super) const ONE: Operand = Operand::int(1);

#[derive(Clone)]
pub struct Pool {
    pub len: Operand,
    /// The faces that it may have, from the highest, with their counts.
    pub counts: Vec<(Num, Operand)>,
    pub face: Type,
}

impl Pool {
    pub fn count(&self, face: Num) -> Operand {
        self.counts.iter().find(|it| it.0 == face).map_or(ZERO, |it| it.1)
    }
}

/// Another pool of the program may have faces that this one's type has not.
fn is_face_of(ty: &Type, face: Num) -> bool {
    match ty {
        Type::Num => true,
        Type::Bool => face == Num::ZERO || face == Num::ONE,
        Type::Named(named) => face.is_int() && (0..named.len() as i64).contains(&face.as_int()),
        _ => face.is_int(),
    }
}

impl Lowerer<'_> {
    pub(super) fn unpack(&self, scalars: &[Operand], face: &Type) -> Pool {
        let counts = self.faces.iter().copied().zip(scalars[2..].iter().copied().step_by(2));
        let counts = counts.filter(|&(value, count)| count != ZERO && is_face_of(face, value)).collect();
        Pool { len: scalars[0], counts, face: face.clone() }
    }

    pub(super) fn pack(&self, pool: &Pool) -> Scalars {
        let pair = |&face: &Num| if is_face_of(&pool.face, face) { [face.into(), pool.count(face)] } else { [ZERO; 2] };
        let mut scalars: Scalars = [pool.len].into_iter().chain(self.faces.iter().flat_map(pair)).collect();
        scalars.resize(1 + 2 * POOL_FACES, ZERO);
        scalars
    }

    /// An operation on counts, which cannot fail.
    pub(super) fn early(&mut self, op: BinaryOp, left: Operand, right: Operand, span: Span) -> Operand {
        match (op, left, right) {
            (BinaryOp::Add | BinaryOp::Or, ZERO, other)
            | (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Or, other, ZERO)
            | (BinaryOp::Mul | BinaryOp::And, ONE, other)
            | (BinaryOp::Mul | BinaryOp::And, other, ONE) => self.snapshot_one(other),
            (BinaryOp::Or, ONE, _) | (BinaryOp::Or, _, ONE) => ONE,
            (BinaryOp::Mul | BinaryOp::And, ZERO, _) | (BinaryOp::Mul | BinaryOp::And, _, ZERO) => ZERO,
            _ => {
                let kind = self.kind_of_all(&[left, right]);
                self.out.builder.binary_early(op, kind, left, right, span)
            }
        }
    }

    pub(super) fn roll_pool(&mut self, count: &Expr, die: &Subprogram, span: Span) -> Flow<Scalars> {
        let len = self.scalar(count)?;
        let (len, faces) = (self.snapshot_one(len), self.faces_of(die)?);
        let places = self.places_of(faces.iter().map(|face| face.0), span)?;
        let pass = self.out.builder.pass_for(&[len]).ok_or(Halt::Diverged)?;
        let (mut left, mut rest, mut counts) =
            (len, faces.iter().fold(BigRatio::ZERO, |sum, it| sum + &it.1), Vec::new());
        for ((face, chance), place) in faces.iter().zip(places).rev() {
            let odds = Num::from_big(&(chance / &rest)).unwrap_or(Num::ZERO).into();
            // The first count is always rolled, which checks the number of dice.
            let count = match odds {
                ONE if !counts.is_empty() => left,
                _ => self.out.builder.roll_in_pass(pass, place, Roll::Binomial { count: left, odds }, span),
            };
            (left, rest) = (self.early(BinaryOp::Sub, left, count, span), rest - chance);
            counts.push((*face, count));
        }
        Ok(self.pack(&Pool { len, counts, face: die.expr.ty.clone() }))
    }

    fn faces_of(&mut self, die: &Subprogram) -> Flow<Vec<(Num, BigRatio)>> {
        let span = die.expr.span;
        // The faces are fixed in the program, so varying one of the die's constants loads the rules again.
        let (varied, uses) = (std::mem::take(&mut self.out.varied), std::mem::take(&mut self.uses));
        let lowered = self.subprogram(die, &[], Mode::default(), false);
        self.context.cache.structural.extend(&self.uses);
        self.uses.extend(uses);
        self.out.varied = varied;
        let LoweredSubprogram { program, args, .. } = lowered?;
        if !args.is_empty() {
            let error = Diagnostic::error(
                span,
                "a pool's die must be known before the run, but this one depends on a variable",
            );
            return self
                .fail(error.hint("make a pool for each kind of die in a `match`, or use `sum(… for _ in 1..n)`"));
        }
        match self.context.oracle.faces(&program, &self.context.control) {
            Ok(Some(faces)) => Ok(faces.into_iter().filter(|face| face.1 != BigRatio::ZERO).collect()),
            Ok(None) => self.fail(
                Diagnostic::error(span, "a pool's die must be bounded, but this one may go on and on")
                    .hint("give it a limit, as `exploding_up_to(10, 3)` in `std` does"),
            ),
            Err(error) => self.fail(Diagnostic { span: error.span.or(Some(span)), ..error }),
        }
    }

    /// Each face's place among those of the program. If one is new, lowering starts again with it.
    fn places_of(&mut self, faces: impl Iterator<Item = Num> + Clone, span: Span) -> Flow<Vec<usize>> {
        let place = |face: Num| self.faces.iter().position(|&known| known == face);
        let new: Vec<_> = faces.clone().filter(|&face| place(face).is_none()).take(POOL_FACES + 1).collect();
        if new.is_empty() {
            return Ok(faces.filter_map(place).collect());
        } else if self.faces.len() + new.len() > POOL_FACES {
            let error =
                Diagnostic::error(span, format!("the pools have too many different faces: the limit is {POOL_FACES}"));
            return self.fail(error.hint("roll only what matters, as in `pool(5, d1000 > 900)`"));
        }
        self.faces.extend(new);
        self.faces.sort_by(|a, b| b.compare(*a));
        Err(Halt::Failed)
    }

    pub(super) fn deal(&mut self, deck: &Expr, count: &Expr, span: Span) -> Flow<Scalars> {
        let (place, len, Type::Array(_, kinds)) = (self.place(deck)?, self.scalar(count)?, &deck.ty) else {
            return Err(Halt::Failed);
        };
        let copies = self.read(&place, span)?;
        let (len, mut copies) = (self.snapshot_one(len), self.snapshot(copies));
        let places = self.places_of((0..kinds.len() as i64).map(Num::int), span)?;
        let mut size = self.fold(BinaryOp::Add, Kind::Int, &copies, span).ok_or(Halt::Failed)?;
        let pass = self.out.builder.pass_for(&[&copies[..], &[len, size]].concat()).ok_or(Halt::Diverged)?;
        let outer = self.out.builder.face_order.invited.replace(pass);
        let (mut left, mut counts) = (len, Vec::new());
        for (kind, (copies, place)) in copies.iter_mut().zip(places).enumerate().rev() {
            let roll = Roll::Hypergeometric { count: left, copies: *copies, size };
            let count = self.out.builder.roll_in_pass(pass, place, roll, span);
            (left, size) =
                (self.early(BinaryOp::Sub, left, count, span), self.early(BinaryOp::Sub, size, *copies, span));
            *copies = self.early(BinaryOp::Sub, *copies, count, span);
            counts.push((Num::int(kind as i64), count));
        }
        self.out.builder.face_order.invited = outer;
        self.write(&place, copies, span)?;
        Ok(self.pack(&Pool { len, counts, face: kinds.index_type() }))
    }

    /// A subset's key has a digit for each face, which runs from 0 to the pool's count.
    pub(super) fn subset_count(&mut self, pool: &Pool, span: Span) -> Operand {
        pool.counts.iter().fold(ONE, |product, &(_, count)| {
            let digits = self.early(BinaryOp::Add, count, ONE, span);
            self.out.builder.binary(BinaryOp::Mul, Kind::Int, product, digits, span)
        })
    }

    pub(super) fn subset(&mut self, pool: &Pool, mut key: Operand, span: Span) -> Scalars {
        let mut part = Pool { len: ZERO, ..pool.clone() };
        for (_, count) in &mut part.counts {
            let digits = self.early(BinaryOp::Add, *count, ONE, span);
            *count = self.out.builder.binary(BinaryOp::Mod, Kind::Int, key, digits, span);
            key = self.out.builder.binary(BinaryOp::FloorDiv, Kind::Int, key, digits, span);
            part.len = self.early(BinaryOp::Add, part.len, *count, span);
        }
        self.pack(&part)
    }

    /// The key of a die or of a subset, and whether the pool has it.
    pub(super) fn key_in_pool(
        &mut self,
        pool: &Pool,
        is_subset: bool,
        value: &[Operand],
        span: Span,
    ) -> (Operand, Operand) {
        if !is_subset {
            let [higher, same] = [BinaryOp::Less, BinaryOp::Equal].map(|op| self.count_where(pool, value[0], op, span));
            return (higher, self.early(BinaryOp::Less, ZERO, same, span));
        }
        let (part, mut key, mut shared) = (self.unpack(value, &pool.face), ZERO, ZERO);
        for &(face, count) in pool.counts.iter().rev() {
            let (digits, own) =
                (self.early(BinaryOp::Add, count, ONE, span), self.early(BinaryOp::Min, part.count(face), count, span));
            let shifted = self.out.builder.binary(BinaryOp::Mul, Kind::Int, key, digits, span);
            (key, shared) =
                (self.early(BinaryOp::Add, shifted, own, span), self.early(BinaryOp::Add, shared, own, span));
        }
        (key, self.early(BinaryOp::Equal, shared, part.len, span))
    }
}
