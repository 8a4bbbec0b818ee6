//! Gives the exact engine a program with the same distribution and fewer states. Unlike the other passes, these change
//! the rolls, so no run of their program is ever shown.

mod counted;
mod increments;
mod like_rounds;
mod unread;

pub use counted::countdown;
pub(crate) use like_rounds::MOST_BINOMIAL_ROUNDS;

use crate::{Liveness, optimize};
use counted::CountedLoop;
use theorycraft_ir::{Instr, Program};

/// Takes an optimised program, and returns another if there is anything to gain.
pub fn condense(program: &Program) -> Option<Program> {
    let mut program = program.clone();
    let mut is_changed = unread::forget_unread_elements(&mut program);
    if !is_changed && !program.instrs().any(|instr| matches!(instr, Instr::Step { bounded: true, .. })) {
        return None;
    }
    let liveness = Liveness::if_affordable(&program)?;
    let loops = CountedLoop::all(&program, &liveness);
    let rounds: Vec<_> = loops.iter().map(|counted| increments::of_round(&program, counted, &liveness)).collect();
    let mut has_counts = false;
    for (counted, increments) in loops.iter().zip(rounds) {
        if increments.is_some_and(|increments| like_rounds::roll_at_once(&mut program, counted, increments)) {
            has_counts = true;
        } else if counted.forgets_its_end {
            counted.count_down(&mut program);
            is_changed = true;
        }
    }
    let mut program = (is_changed || has_counts).then(|| optimize(&program))?;
    if has_counts {
        program.blocks.iter_mut().for_each(like_rounds::use_counts_early);
    }
    Some(program)
}
