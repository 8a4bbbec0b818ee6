//! Lowers arithmetic on `Int`s, with only the checks and corrections that their ranges call for.

use super::state::Lowering;
use crate::assembler::{Op, Test, Unary, Value};
use theorycraft_ir::{BinaryOp, Operand};
use theorycraft_optimizer::{Annotation, Range};

impl Lowering<'_> {
    /// Returns `None` to leave the operation to the host.
    pub(super) fn int_binary(
        &mut self,
        annotation: &Annotation,
        op: BinaryOp,
        left: Operand,
        right: Operand,
    ) -> Option<Value> {
        let (a, b) = (self.int(left), self.int(right));
        Some(match op {
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul => self.add_sub_mul(op, a, b, annotation.safe),
            BinaryOp::Div | BinaryOp::FloorDiv => {
                self.floor_quotient(a, b, annotation.operands[0], annotation.operands[1])
            }
            BinaryOp::Mod => {
                let quotient = self.floor_quotient(a, b, annotation.operands[0], annotation.operands[1]);
                let whole = self.out.binary(Op::Mul, quotient, b);
                self.out.binary(Op::Sub, a, whole)
            }
            BinaryOp::Pow => {
                let times = annotation.operands[1].constant().filter(|times| (1..=8).contains(times))?;
                (1..times).fold(a, |power, _| self.add_sub_mul(BinaryOp::Mul, power, a, annotation.safe))
            }
            BinaryOp::Min => self.extreme(Test::Greater, a, b),
            BinaryOp::Max => self.extreme(Test::Less, a, b),
            BinaryOp::Equal => self.truth(Test::Equal, a, b),
            BinaryOp::NotEqual => self.truth(Test::NotEqual, a, b),
            BinaryOp::Less => self.truth(Test::Less, a, b),
            BinaryOp::LessOrEqual => self.truth(Test::LessOrEqual, a, b),
            BinaryOp::And => self.out.binary(Op::And, a, b),
            BinaryOp::Or => self.out.binary(Op::Or, a, b),
        })
    }

    pub(super) fn truth(&mut self, condition: Test, a: Value, b: Value) -> Value {
        let flag = self.out.compare(condition, a, b);
        self.widen(flag)
    }

    /// Bails out on overflow, unless the operation is known to be `safe`.
    pub(super) fn add_sub_mul(&mut self, op: BinaryOp, a: Value, b: Value, safe: bool) -> Value {
        let op = match op {
            BinaryOp::Add => Op::Add,
            BinaryOp::Sub => Op::Sub,
            _ => Op::Mul,
        };
        if safe {
            return self.out.binary(op, a, b);
        }
        let (result, overflow) = self.out.overflowing(op, a, b);
        self.forbid(overflow);
        result
    }

    fn floor_quotient(&mut self, mut a: Value, mut b: Value, mut tops: Range, bottoms: Range) -> Value {
        if bottoms.contains(0) {
            self.require(b);
        }
        if bottoms.low < 0 {
            // The least `Int` stands for its own magnitude in an unsigned divisor.
            let sign = self.out.binary_with(Op::ShiftRight, b, 63);
            let flipped = self.out.binary(Op::Xor, a, sign);
            (a, b, tops) =
                (self.add_sub_mul(BinaryOp::Sub, flipped, sign, false), self.out.unary(Unary::Abs, b), Range::ALL);
        }
        if tops.low >= 0 {
            return self.out.quotient(a, b, tops, bottoms);
        }
        // For a negative `a`, the floor of `a / b` is `!(!a / b)`.
        let sign = self.out.binary_with(Op::ShiftRight, a, 63);
        let magnitude = self.out.binary(Op::Xor, a, sign);
        let quotient = self.out.quotient(magnitude, b, Range::new(0, tops.high.max(!tops.low)), bottoms);
        self.out.binary(Op::Xor, quotient, sign)
    }

    /// Emits `Min` or `Max`. A constant goes where it needs no register.
    fn extreme(&mut self, beaten_if: Test, a: Value, b: Value) -> Value {
        let (a, b) = if self.out.known(a).is_some() { (b, a) } else { (a, b) };
        let beaten = self.out.compare(beaten_if, a, b);
        self.out.select(beaten, b, a)
    }
}
