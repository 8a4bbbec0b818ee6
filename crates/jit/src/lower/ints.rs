//! Arithmetic on `Int`s, with only the checks and corrections that their ranges call for.

use super::Lowering;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use theorycraft_ir::{BinaryOp, Operand};
use theorycraft_optimizer::{Note, Range};

const HALF_WORD: Range = Range::new(0, u32::MAX as i64);

impl Lowering<'_, '_> {
    /// `None` leaves it to the host.
    pub(super) fn int_binary(&mut self, note: &Note, op: BinaryOp, left: Operand, right: Operand) -> Option<Value> {
        let (a, b) = (self.int(left), self.int(right));
        Some(match op {
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul => self.ring(op, a, b, note.safe),
            BinaryOp::Div | BinaryOp::FloorDiv => self.floor_quotient(a, b, note.operands[0], note.operands[1]),
            BinaryOp::Mod => {
                let quotient: Value = self.floor_quotient(a, b, note.operands[0], note.operands[1]);
                let whole: Value = self.out.ins().imul(quotient, b);
                self.out.ins().isub(a, whole)
            }
            BinaryOp::Pow => {
                let times: i64 = note.operands[1].constant().filter(|times| (1..=8).contains(times))?;
                (1..times).fold(a, |power, _| self.ring(BinaryOp::Mul, power, a, note.safe))
            }
            BinaryOp::Min => self.out.ins().smin(a, b),
            BinaryOp::Max => self.out.ins().smax(a, b),
            BinaryOp::Equal => self.truth(IntCC::Equal, a, b),
            BinaryOp::NotEqual => self.truth(IntCC::NotEqual, a, b),
            BinaryOp::Less => self.truth(IntCC::SignedLessThan, a, b),
            BinaryOp::LessOrEqual => self.truth(IntCC::SignedLessThanOrEqual, a, b),
            BinaryOp::And => self.out.ins().band(a, b),
            BinaryOp::Or => self.out.ins().bor(a, b),
        })
    }

    pub(super) fn truth(&mut self, condition: IntCC, a: Value, b: Value) -> Value {
        let flag: Value = self.out.ins().icmp(condition, a, b);
        self.widen(flag)
    }

    /// A sum, a difference or a product.
    pub(super) fn ring(&mut self, op: BinaryOp, a: Value, b: Value, safe: bool) -> Value {
        let (result, overflow) = match (op, safe) {
            (BinaryOp::Add, true) => return self.out.ins().iadd(a, b),
            (BinaryOp::Sub, true) => return self.out.ins().isub(a, b),
            (_, true) => return self.out.ins().imul(a, b),
            (BinaryOp::Add, false) => self.out.ins().sadd_overflow(a, b),
            (BinaryOp::Sub, false) => self.out.ins().ssub_overflow(a, b),
            (_, false) => self.out.ins().smul_overflow(a, b),
        };
        self.forbid(overflow);
        result
    }

    fn floor_quotient(&mut self, mut a: Value, mut b: Value, mut tops: Range, bottoms: Range) -> Value {
        if bottoms.contains(0) {
            self.require(b);
        }
        if bottoms.low < 0 {
            // The least `Int` stands for its own magnitude in an unsigned divisor.
            let sign: Value = self.out.ins().sshr_imm_u(b, 63);
            let flipped: Value = self.out.ins().bxor(a, sign);
            (a, b, tops) = (self.ring(BinaryOp::Sub, flipped, sign, false), self.out.ins().iabs(b), Range::ALL);
        }
        if let Some(quotient) = bottoms.constant().and_then(|bottom| self.small_quotient(a, tops, bottom)) {
            return quotient;
        }
        if tops.is_within(HALF_WORD) && bottoms.is_within(HALF_WORD) {
            let (a, b) = (self.out.ins().ireduce(I32, a), self.out.ins().ireduce(I32, b));
            let quotient: Value = self.out.ins().udiv(a, b);
            return self.out.ins().uextend(I64, quotient);
        }
        if tops.low >= 0 {
            return self.out.ins().udiv(a, b);
        }
        // For a negative `a`, the floor of `a / b` is `!(!a / b)`.
        let sign: Value = self.out.ins().sshr_imm_u(a, 63);
        let magnitude: Value = self.out.ins().bxor(a, sign);
        let quotient: Value = self.out.ins().udiv(magnitude, b);
        self.out.ins().bxor(quotient, sign)
    }

    /// One multiplication by the reciprocal, rounded up, is exact while `a` times the rounding stays below 2^64.
    fn small_quotient(&mut self, a: Value, tops: Range, bottom: i64) -> Option<Value> {
        let bottom: u64 = u64::try_from(bottom).ok().filter(|&bottom| bottom > 0)?;
        if bottom.is_power_of_two() {
            return Some(self.out.ins().sshr_imm_u(a, i64::from(bottom.trailing_zeros())));
        }
        u64::try_from(tops.low).and(u64::try_from(tops.high)).ok()?.checked_mul(bottom)?;
        let reciprocal: Value = self.constant((u64::MAX / bottom + 1) as i64);
        Some(self.out.ins().umulhi(a, reciprocal))
    }
}
