//! Lowers the arithmetic on `Num`s that scaling left. Doubles are worked on inline, and fractions by the host.

use super::state::{Lowering, Scalar};
use crate::assembler::{Frequency, Op, Test, Unary, Value};
use crate::host::HostCall;
use theorycraft_ir::{BinaryOp, Instr, Kind, Operand, UnaryOp};
use theorycraft_optimizer::{Annotation, Range};

const EXACT_IN_A_DOUBLE: Range = Range::new(-(1 << 53), 1 << 53);

impl Lowering<'_> {
    /// Converts the operand to the nearest double.
    pub(super) fn double_of(&mut self, operand: Operand) -> Value {
        if let Operand::Const(value) = operand {
            return self.out.double(value.to_f64());
        }
        let bits = match self.scalar(operand) {
            Scalar::Int(value) => return self.out.unary(Unary::ToDouble, value),
            Scalar::Double(value) => return value,
            Scalar::Quotient { top, bottom, exact_in_doubles: true } => return self.divide(top, bottom),
            Scalar::Quotient { top, bottom, .. } => self.bits_of_quotient(top, bottom),
            Scalar::Words([top, bottom]) => self.either(
                Kind::Int,
                bottom,
                Frequency::Common,
                |this| this.bits_of_quotient(top, bottom),
                |_| Scalar::Int(top),
            ),
        };
        let bits = self.words(bits, Kind::Int)[0];
        self.out.unary(Unary::FromBits, bits)
    }

    fn divide(&mut self, top: Value, bottom: Value) -> Value {
        let [top, bottom] = [top, bottom].map(|word| self.out.unary(Unary::ToDouble, word));
        self.out.binary(Op::FloatDiv, top, bottom)
    }

    fn bits_of_quotient(&mut self, top: Value, bottom: Value) -> Scalar {
        let magnitude = self.out.unary(Unary::Abs, top);
        let both = self.out.binary(Op::Or, magnitude, bottom);
        let small = self.compare_to(Test::UnsignedLess, both, EXACT_IN_A_DOUBLE.high);
        let by_host = |this: &mut Self| this.call_on_quotient(HostCall::ToDouble, Frequency::Rare, [top, bottom]);
        self.either(Kind::Int, small, Frequency::Rare, |this| Scalar::Double(this.divide(top, bottom)), by_host)
    }

    /// Works `inline` when an operand is a double, and otherwise delegates.
    fn on_doubles(&mut self, instr: &Instr, operands: &[Operand], inline: impl FnOnce(&mut Self) -> Scalar) -> Scalar {
        let mut bottoms: Vec<Value> = Vec::new();
        for &operand in operands {
            match self.scalar(operand) {
                Scalar::Double(_) => return inline(self),
                Scalar::Words([_, bottom]) if operand.slot().is_some() => bottoms.push(bottom),
                _ => {}
            }
        }
        let Some(least) = bottoms.into_iter().reduce(|a, b| self.out.binary(Op::UnsignedMin, a, b)) else {
            return self.delegate(instr, Frequency::Common);
        };
        self.either(
            self.kind(instr.targets()[0]),
            least,
            Frequency::Common,
            |this| this.delegate(instr, Frequency::Common),
            inline,
        )
    }

    fn require_magnitude_below(&mut self, value: Value, bound: f64) {
        let (magnitude, bound) = (self.out.unary(Unary::FloatAbs, value), self.out.double(bound));
        let within = self.out.compare(Test::Less, magnitude, bound);
        self.require(within);
    }

    /// Bails out unless the double is finite, and turns a negative zero into zero, as `Num::double` does.
    fn finite(&mut self, value: Value) -> Scalar {
        self.require_magnitude_below(value, f64::INFINITY);
        let zero = self.out.double(0.0);
        Scalar::Double(self.out.binary(Op::FloatAdd, value, zero))
    }

    pub(super) fn unary(
        &mut self,
        instr: &Instr,
        annotation: &Annotation,
        op: UnaryOp,
        kind: Kind,
        arg: Operand,
    ) -> Scalar {
        match (op, kind) {
            (UnaryOp::Not, _) | (UnaryOp::Negate | UnaryOp::Abs, Kind::Int) => {
                let (value, zero) = (self.int(arg), self.constant(0));
                if op == UnaryOp::Not {
                    return Scalar::Int(self.truth(Test::Equal, value, zero));
                }
                let negated = self.add_sub_mul(BinaryOp::Sub, zero, value, annotation.safe);
                Scalar::Int(if op == UnaryOp::Abs { self.out.binary(Op::Max, value, negated) } else { negated })
            }
            (UnaryOp::Ln | UnaryOp::Exp, _) => self.delegate(instr, Frequency::Common),
            (UnaryOp::Float | UnaryOp::Sqrt, _) => self.double_unary(op, arg),
            _ => self.on_doubles(instr, &[arg], |this| this.double_unary(op, arg)),
        }
    }

    fn double_unary(&mut self, op: UnaryOp, arg: Operand) -> Scalar {
        let x = self.double_of(arg);
        let whole = match op {
            UnaryOp::Float => return Scalar::Double(x),
            UnaryOp::Abs => return Scalar::Double(self.out.unary(Unary::FloatAbs, x)),
            UnaryOp::Negate | UnaryOp::Sqrt => {
                let result = if op == UnaryOp::Sqrt {
                    self.out.unary(Unary::Sqrt, x)
                } else {
                    self.out.unary(Unary::FloatNegate, x)
                };
                return self.finite(result);
            }
            UnaryOp::Floor => self.out.unary(Unary::Floor, x),
            UnaryOp::Ceil => self.out.unary(Unary::Ceil, x),
            UnaryOp::Round => {
                // A whole half would carry the double just below 0.5 up to 1.
                let almost_half = self.out.double(0.5f64.next_down());
                let bias = self.out.binary(Op::CopySign, almost_half, x);
                self.out.binary(Op::FloatAdd, x, bias)
            }
            _ => x,
        };
        self.require_magnitude_below(whole, i64::MAX as f64);
        Scalar::Int(self.out.unary(Unary::Truncate, whole))
    }

    pub(super) fn num_binary(
        &mut self,
        instr: &Instr,
        annotation: &Annotation,
        op: BinaryOp,
        left: Operand,
        right: Operand,
    ) -> Scalar {
        let of_ints = [left, right].iter().all(|&operand| self.ssa.program.kind_of(operand) == Kind::Int);
        match op {
            BinaryOp::Div if of_ints && annotation.operands[1].low > 0 => Scalar::Quotient {
                top: self.int(left),
                bottom: self.int(right),
                exact_in_doubles: annotation.operands.iter().all(|range| range.is_within(EXACT_IN_A_DOUBLE)),
            },
            BinaryOp::FloorDiv | BinaryOp::Mod | BinaryOp::Pow | BinaryOp::And | BinaryOp::Or => {
                self.delegate(instr, Frequency::Common)
            }
            _ => self.on_doubles(instr, &[left, right], |this| this.double_binary(op, left, right)),
        }
    }

    fn double_binary(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Scalar {
        let (a, b) = (self.double_of(left), self.double_of(right));
        let result = match op {
            BinaryOp::Add => self.out.binary(Op::FloatAdd, a, b),
            BinaryOp::Sub => self.out.binary(Op::FloatSub, a, b),
            BinaryOp::Mul => self.out.binary(Op::FloatMul, a, b),
            BinaryOp::Div => self.out.binary(Op::FloatDiv, a, b),
            _ => {
                let condition = match op {
                    BinaryOp::Equal => Test::Equal,
                    BinaryOp::NotEqual => Test::NotEqual,
                    BinaryOp::LessOrEqual => Test::LessOrEqual,
                    BinaryOp::Min => Test::Greater,
                    _ => Test::Less,
                };
                let holds = self.out.compare(condition, a, b);
                if !matches!(op, BinaryOp::Min | BinaryOp::Max) {
                    return Scalar::Int(self.widen(holds));
                }
                let (left, right) = (self.scalar(left), self.scalar(right));
                return self.pick(Kind::Num, holds, right, left);
            }
        };
        self.finite(result)
    }
}
