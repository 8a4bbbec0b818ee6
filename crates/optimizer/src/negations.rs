//! Turns the negation of a comparison into the opposite comparison, on which machine code can branch directly.

use crate::ssa::Ssa;
use theorycraft_ir::{BinaryOp, Instr, Kind, Operand, UnaryOp};

pub(crate) fn invert_comparisons(ssa: &mut Ssa) {
    for block in 0..ssa.program.blocks.len() {
        for at in 1..ssa.program.blocks[block].instrs.len() {
            if let Some(inverted) = inverted(ssa, &ssa.program.blocks[block].instrs[at - 1..=at]) {
                ssa.program.blocks[block].instrs[at] = inverted;
            }
        }
    }
}

fn inverted(ssa: &Ssa, pair: &[Instr]) -> Option<Instr> {
    let (test, op, left, right, span) = match pair[0] {
        Instr::Binary { to, op, kind: Kind::Int, left, right, span } if !ssa.in_memory[to.index()] => {
            (to, op, left, right, span)
        }
        _ => return None,
    };
    let to = match pair[1] {
        Instr::Unary { to, op: UnaryOp::Not, arg, .. } if arg == test.into() => to,
        Instr::Binary { to, op: BinaryOp::Equal, left, right, .. }
            if [left, right] == [test.into(), Operand::int(0)] =>
        {
            to
        }
        _ => return None,
    };
    let (op, left, right) = match op {
        BinaryOp::Equal => (BinaryOp::NotEqual, left, right),
        BinaryOp::NotEqual => (BinaryOp::Equal, left, right),
        BinaryOp::Less => (BinaryOp::LessOrEqual, right, left),
        BinaryOp::LessOrEqual => (BinaryOp::Less, right, left),
        _ => return None,
    };
    Some(Instr::Binary { to, op, kind: Kind::Int, left, right, span })
}
