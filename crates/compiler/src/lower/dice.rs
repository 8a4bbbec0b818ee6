//! Lowers the dice that take a loop, and sorting.

use super::{Flow, Join, Lowerer, Scalars};
use theorycraft_ir::{BinaryOp, Instr, Kind, Operand, Roll, Span};

impl Lowerer<'_> {
    pub(super) fn exploding(&mut self, count: Operand, sides: Operand, span: Span) -> Flow<Operand> {
        self.add_dice(count, Kind::Int, false, span, &|lowerer| {
            let face = lowerer.out.builder.roll(Roll::Dice { count: Operand::int(1), sides }, span);
            (face, lowerer.out.builder.binary(BinaryOp::Less, Kind::Int, face, sides, span))
        })
    }

    pub(super) fn custom_dice(&mut self, count: Operand, faces: &[Operand], kind: Kind, span: Span) -> Flow<Operand> {
        let (low, high) = (Operand::int(0), Operand::int(faces.len() as i64 - 1));
        self.add_dice(count, kind, true, span, &|lowerer| {
            let index = lowerer.out.builder.roll(Roll::Uniform { low, high }, span);
            (lowerer.select(faces.to_vec(), index), Operand::int(1))
        })
    }

    /// `throw` gives a face, and 1 if its die is finished.
    fn add_dice(
        &mut self,
        count: Operand,
        kind: Kind,
        is_bounded: bool,
        span: Span,
        throw: &dyn Fn(&mut Self) -> (Operand, Operand),
    ) -> Flow<Operand> {
        let (total, left) = (self.named_slot(kind, "total".into()), self.named_slot(Kind::Int, "dice".into()));
        self.out.builder.copy(total, Operand::int(0));
        self.out.builder.copy(left, count);
        self.repeat(is_bounded, span, |lowerer, done: &mut Join| {
            let goes_on = lowerer.out.builder.binary(BinaryOp::Less, Kind::Int, Operand::int(0), left.into(), span);
            lowerer.only_if(goes_on, done)?;
            let ((face, finished), builder) = (throw(lowerer), &mut lowerer.out.builder);
            let sum = builder.binary(BinaryOp::Add, kind, total.into(), face, span);
            let rest = builder.binary(BinaryOp::Sub, Kind::Int, left.into(), finished, span);
            builder.copy(total, sum);
            builder.copy(left, rest);
            Ok(())
        })?;
        Ok(self.snapshot_one(total.into()))
    }

    /// An insertion sort without branches.
    pub(super) fn sorted(&mut self, scalars: Scalars, kinds: &[Kind], span: Span) -> Flow<Scalars> {
        let mut elements: Vec<Scalars> = scalars.chunks(kinds.len()).map(<[Operand]>::to_vec).collect();
        for end in 1..elements.len() {
            self.charge_size(end * (6 * kinds.len() - 4), span)?;
            for at in (0..end).rev() {
                [elements[at], elements[at + 1]] = self.in_order(&elements[at], &elements[at + 1], kinds, span);
            }
        }
        Ok(elements.concat())
    }

    /// Returns the lesser of two elements, and then the greater.
    fn in_order(&mut self, a: &[Operand], b: &[Operand], kinds: &[Kind], span: Span) -> [Scalars; 2] {
        let builder = &mut self.out.builder;
        if let [kind] = *kinds {
            return [BinaryOp::Min, BinaryOp::Max].map(|op| vec![builder.binary(op, kind, a[0], b[0], span)]);
        }
        let mut swaps = Operand::int(0);
        for (at, &kind) in kinds.iter().enumerate().rev() {
            let [is_less, ties] =
                [BinaryOp::Less, BinaryOp::Equal].map(|op| builder.binary(op, kind, b[at], a[at], span));
            swaps = builder.define(Kind::Int, |to| Instr::Select { to, index: ties, options: vec![is_less, swaps] });
        }
        [[a, b], [b, a]].map(|[own, other]| {
            let select = |at: usize| move |to| Instr::Select { to, index: swaps, options: vec![own[at], other[at]] };
            kinds.iter().enumerate().map(|(at, &kind)| builder.define(kind, select(at))).collect()
        })
    }
}
