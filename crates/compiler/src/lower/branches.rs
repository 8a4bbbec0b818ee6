//! Lowers `if`, `match` and `weighted`.

use super::{Flow, Join, Lowerer, Scalars, View};
use crate::typed::{Expr, LocalId, Test};
use crate::types::Type;
use theorycraft_ir::{BinaryOp, Exit, Kind, Operand, Roll, Span};

impl Lowerer<'_> {
    fn arm(&mut self, arm: Option<&Expr>, ty: &Type) -> Flow<Scalars> {
        arm.map_or(Ok(Vec::new()), |arm| self.lower_as(arm, ty))
    }

    pub(super) fn conditional(
        &mut self,
        condition: &Expr,
        then: &Expr,
        otherwise: Option<&Expr>,
        ty: &Type,
    ) -> Flow<Scalars> {
        let condition = self.scalar(condition)?;
        self.fork(condition, ty, |lowerer, holds| lowerer.arm(if holds { Some(then) } else { otherwise }, ty))
    }

    pub(super) fn if_present(
        &mut self,
        value: &Expr,
        then: Option<&(LocalId, Box<Expr>)>,
        otherwise: Option<&Expr>,
        ty: &Type,
    ) -> Flow<Scalars> {
        let scalars = self.lower(value)?;
        let Some((&is_present, held)) = scalars.split_first() else { return self.arm(otherwise, ty) };
        self.fork(is_present, ty, |lowerer, present| match then {
            _ if !present => lowerer.arm(otherwise, ty),
            None => Ok(value.ty.present().widen(held.to_vec(), ty)),
            Some((local, then)) => {
                let held = lowerer.snapshot(held.to_vec());
                lowerer.bind(*local, View::of(held));
                lowerer.mark_definition(*local, value.span);
                lowerer.lower_as(then, ty)
            }
        })
    }

    pub(super) fn match_arms(&mut self, subject: &Expr, arms: &[(Vec<Test>, Expr)], ty: &Type) -> Flow<Scalars> {
        let scalars = self.lower(subject)?;
        let bodies: Vec<_> = arms.iter().map(|arm| &arm.1).collect();
        let takes = |tests: &[Test], case: i64| tests.is_empty() || tests.iter().any(|test| test.passes(case));
        let arm_for = |case: i64| arms.iter().position(|arm| takes(&arm.0, case)).unwrap_or(0);
        let cases = if subject.ty == Type::Bool { Some(2) } else { subject.ty.named().map(|named| named.len()) };
        if let Some(cases) = cases {
            if let Some(known) = scalars[0].constant() {
                return self.lower_as(bodies[arm_for(known.as_int())], ty);
            }
            self.charge_size(cases, subject.span)?;
            return self.switch(scalars[0], &(0..cases as i64).map(arm_for).collect::<Vec<usize>>(), &bodies, ty);
        }
        let mut join = Join::new(ty.clone());
        for (tests, body) in arms {
            let passes = self.passes_any(tests, &scalars, subject);
            let mut next = Join::new(Type::Unit);
            let taken = self.only_if(passes, &mut next).and_then(|()| self.lower_as(body, ty));
            self.arrive(&mut join, taken)?;
            if self.meet(next).is_err() {
                break;
            }
        }
        self.meet(join)
    }

    fn passes_any(&mut self, tests: &[Test], scalars: &[Operand], subject: &Expr) -> Operand {
        let span = subject.span;
        let passes = |test: &Test| match test {
            Test::Equal(value) => {
                self.equal(scalars, &value.iter().map(|&scalar| scalar.into()).collect::<Scalars>(), &subject.ty, span)
            }
            Test::Between(low, high) => self.between(Operand::int(*low), scalars[0], Operand::int(*high), span),
        };
        let results: Scalars = tests.iter().map(passes).collect();
        self.fold(BinaryOp::Or, Kind::Int, &results, span).unwrap_or(Operand::int(1))
    }

    pub(super) fn between(&mut self, low: Operand, value: Operand, high: Operand, span: Span) -> Operand {
        let above = self.out.builder.binary(BinaryOp::LessOrEqual, Kind::Int, low, value, span);
        let below = self.out.builder.binary(BinaryOp::LessOrEqual, Kind::Int, value, high, span);
        self.out.builder.binary(BinaryOp::And, Kind::Int, above, below, span)
    }

    pub(super) fn weighted(&mut self, weights: &[Expr], arms: &[Expr], ty: &Type, span: Span) -> Flow<Scalars> {
        let weights = self.lower_all(weights)?.concat();
        let index = self.out.builder.roll(Roll::Weighted(weights), span);
        self.switch(index, &(0..arms.len()).collect::<Vec<usize>>(), &arms.iter().collect::<Vec<&Expr>>(), ty)
    }

    /// Runs the arm `arm_of[index]`.
    fn switch(&mut self, index: Operand, arm_of: &[usize], arms: &[&Expr], ty: &Type) -> Flow<Scalars> {
        let literals: Option<Scalars> = arm_of.iter().map(|&arm| arms[arm].literal().map(Operand::from)).collect();
        if let Some(literals) =
            literals.filter(|literals| ty.is_scalar() && !literals.is_empty() && !self.out.mode.explains)
        {
            return Ok(vec![self.select(literals, index)]);
        }
        let blocks: Vec<_> = arms.iter().map(|_| self.out.builder.block()).collect();
        self.out.builder.exit(Exit::Switch { index, targets: arm_of.iter().map(|&arm| blocks[arm]).collect() });
        let mut join = Join::new(ty.clone());
        for (block, arm) in blocks.into_iter().zip(arms) {
            self.path(block, &mut join, |lowerer| lowerer.lower_as(arm, ty))?;
        }
        self.meet(join)
    }
}
