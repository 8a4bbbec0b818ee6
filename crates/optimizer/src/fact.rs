//! The lattice of what is known of a value, and the transfer function of each operation.

use crate::Range;
use theorycraft_ir::{BinaryOp, Instr, Kind, MAX_DICE, Num, Operand, Roll, UnaryOp};

/// Says what becomes of a sum whose only use is that it may overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DeadSums {
    /// It is dropped. Nothing may then be concluded from a sum's not having overflowed, for that could make it dead.
    Drop,
    /// It is dropped, and so is such a `Num` product or rounding.
    DropWithProducts,
    Keep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fact {
    Int(Range),
    /// The value is a constant that is no `Int`.
    Exactly(Num),
    Any,
}

/// Holds what is known of one instruction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inference {
    pub result: Fact,
    /// It cannot fail.
    pub safe: bool,
    /// Arithmetic of kind `Int` does the same.
    pub on_ints: bool,
}

impl Inference {
    pub fn new(result: Fact, safe: bool) -> Inference {
        Inference { result, safe, on_ints: false }
    }
}

impl From<Num> for Fact {
    fn from(value: Num) -> Fact {
        if value.is_int() { Fact::Int(Range::only(value.as_int())) } else { Fact::Exactly(value) }
    }
}

impl Fact {
    pub fn any(kind: Kind) -> Fact {
        if kind == Kind::Int { Fact::Int(Range::ALL) } else { Fact::Any }
    }

    pub fn of(operand: Operand, slots: &[Fact]) -> Fact {
        match operand {
            Operand::Slot(slot) => slots[slot.index()],
            Operand::Const(value) => value.into(),
        }
    }

    pub fn constant(self) -> Option<Num> {
        match self {
            Fact::Int(range) => range.constant().map(Num::int),
            Fact::Exactly(value) => Some(value),
            Fact::Any => None,
        }
    }

    pub fn int(self) -> Option<Range> {
        if let Fact::Int(range) = self { Some(range) } else { None }
    }

    /// Returns the range that the value has if it is an `Int`.
    pub fn range(self) -> Range {
        self.int().unwrap_or(Range::ALL)
    }

    pub fn join(self, other: Fact) -> Fact {
        match (self, other) {
            (Fact::Int(a), Fact::Int(b)) => Fact::Int(a.hull(b)),
            _ if self == other => self,
            _ => Fact::Any,
        }
    }
}

/// Returns `None` unless the instruction is a `Unary` or a `Binary`.
pub(crate) fn arithmetic(instr: &Instr, slots: &[Fact], sums: DeadSums) -> Option<Inference> {
    match *instr {
        Instr::Unary { op, kind, arg, .. } => Some(unary(op, kind, Fact::of(arg, slots), sums)),
        Instr::Binary { op, kind, left, right, .. } => {
            Some(binary(op, kind, Fact::of(left, slots), Fact::of(right, slots), sums))
        }
        _ => None,
    }
}

fn unary(op: UnaryOp, kind: Kind, x: Fact, sums: DeadSums) -> Inference {
    if let Some(Ok(value)) = x.constant().map(|x| op.apply(kind, x)) {
        return Inference::new(value.into(), true);
    }
    match (op, x) {
        (UnaryOp::Not, _) => binary(BinaryOp::Equal, Kind::Int, x, Num::ZERO.into(), sums),
        (UnaryOp::Negate, _) => binary(BinaryOp::Sub, kind, Num::ZERO.into(), x, sums),
        (UnaryOp::Abs, Fact::Int(range)) if range.low > i64::MIN => {
            let least = range.low.max(-range.high).max(0);
            Inference { result: Fact::Int(Range::new(least, range.high.max(-range.low))), safe: true, on_ints: true }
        }
        (UnaryOp::Floor | UnaryOp::Ceil | UnaryOp::Round | UnaryOp::Trunc, Fact::Int(_)) => Inference::new(x, true),
        (UnaryOp::Sqrt, Fact::Int(range)) => Inference::new(Fact::Any, range.low >= 0),
        _ => Inference::new(Fact::any(op.result_kind(kind)), op == UnaryOp::Float),
    }
}

pub(crate) fn binary(op: BinaryOp, kind: Kind, a: Fact, b: Fact, sums: DeadSums) -> Inference {
    if let Some(Ok(value)) = a.constant().zip(b.constant()).map(|(a, b)| op.apply(kind, a, b)) {
        return Inference::new(value.into(), true);
    }
    let ints = a.int().is_some() && b.int().is_some();
    if kind == Kind::Int || (ints && op != BinaryOp::Div) {
        let (range, safe) = Range::apply(op, a.range(), b.range());
        let may_go = !safe && sums != DeadSums::Keep && matches!(op, BinaryOp::Add | BinaryOp::Sub);
        if kind == Kind::Int || safe || matches!(op, BinaryOp::FloorDiv | BinaryOp::Mod) {
            return Inference { result: Fact::Int(if may_go { Range::ALL } else { range }), safe, on_ints: true };
        }
    }
    match op {
        _ if is_comparison(op) => Inference::new(Fact::Int(Range::BOOL), true),
        BinaryOp::Min | BinaryOp::Max => Inference::new(Fact::Any, true),
        BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul => Inference::new(Fact::Any, ints),
        BinaryOp::Div => Inference::new(Fact::Any, !b.range().contains(0)),
        _ => Inference::new(Fact::any(op.result_kind(kind)), false),
    }
}

pub(crate) fn is_comparison(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::Equal | BinaryOp::NotEqual | BinaryOp::Less | BinaryOp::LessOrEqual)
}

/// A roll is safe if it is valid, and its weights are `Int`s whose sum is one.
pub(crate) fn roll(roll: &Roll<Fact>) -> Inference {
    let (range, safe): (Range, bool) = match roll {
        Roll::Uniform { low, high } => {
            let (low, high) = (low.range(), high.range());
            (Range::new(low.low, high.high.max(low.low)), low.high <= high.low)
        }
        Roll::Dice { count, sides } => dice(count.range(), sides.range()),
        Roll::Keep { keep, sides, .. } => (dice(keep.range(), sides.range()).0, false),
        Roll::Binomial { count, .. } | Roll::Hypergeometric { count, .. } => {
            (Range::new(0, count.range().high.clamp(0, MAX_DICE)), false)
        }
        Roll::Chance { odds: Fact::Exactly(odds), .. } => {
            (Range::new(odds.compare(Num::ONE).is_ge().into(), (odds.signum() > 0).into()), true)
        }
        Roll::Chance { odds, out_of } => {
            (Range::new((odds.range().low >= *out_of).into(), (odds.range().high > 0).into()), true)
        }
        Roll::Weighted(weights) => {
            let possible = |weight: &Fact| -> bool { weight.range().high > 0 };
            let (first, last) = (weights.iter().position(possible), weights.iter().rposition(possible));
            let ranges = || weights.iter().map(|weight| weight.range());
            let fits = ranges().try_fold(0i64, |sum, weight| sum.checked_add(weight.high)).is_some();
            let valid = ranges().all(|weight| weight.low >= 0) && ranges().any(|weight| weight.low > 0);
            (Range::new(first.unwrap_or(0) as i64, last.unwrap_or(0) as i64), fits && valid)
        }
    };
    Inference::new(Fact::Int(range), safe)
}

fn dice(count: Range, sides: Range) -> (Range, bool) {
    let [least, most] = [count.low, count.high].map(|count| count.clamp(0, MAX_DICE));
    let total = most.checked_mul(sides.high.max(1));
    let valid = count.is_within(Range::new(0, MAX_DICE)) && sides.low >= 1 && total.is_some();
    (Range::new(least, total.unwrap_or(i64::MAX)), valid)
}
