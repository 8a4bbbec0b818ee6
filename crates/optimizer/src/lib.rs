//! Passes that make a program smaller and faster.
//!
//! No pass adds, drops or reorders a roll or a step, so a program and its optimised form share their luck.

mod analysis;
mod annotated;
mod coalesce;
mod dead;
mod diamonds;
mod fact;
mod flow;
mod fold;
mod fraction;
mod graph;
mod hoist;
mod liveness;
mod range;
mod rename;
mod scale;
mod ssa;
mod thread;

pub use annotated::{Annotated, Note};
pub use graph::reverse_post_order;
pub use liveness::Liveness;
pub use range::Range;
pub use ssa::Ssa;

use fact::DeadSums;
use theorycraft_ir::Program;

const MOST_ROUNDS: usize = 8;

/// A program with the same rolls, steps, choices, tallies and result. Questions are left as they are.
///
/// It fails where `program` does, except that a sum, a `Num` product, a rounding or a question whose value nothing
/// needs is dropped. Each entry of a view becomes a constant, a slot that is live after the choice, or `None`.
pub fn optimize(program: &Program) -> Program {
    // Conditional moves wait for a round, for they hide the constants that jumps are threaded by.
    settle(round(program.clone(), DeadSums::Drop, false).into_program(), DeadSums::Drop)
}

/// An optimised program that works in checked `Int`s where `program` works in fractions, if there is any such place.
///
/// Parameters and results are unchanged. A run that does not fail has the original's draws, tallies and result;
/// one that fails in any way must be replayed in the original. It must not go through [`optimize`] again.
pub fn scale(program: &Program) -> Option<Program> {
    let mut split: Program = single_assignment(program.clone(), DeadSums::Keep).into_program();
    flow::tidy(&mut split);
    scale::scale_fractions(&split).map(|scaled| settle(scaled, DeadSums::Keep))
}

/// Repeats the passes while they shrink the program.
fn settle(mut program: Program, sums: DeadSums) -> Program {
    let mut smallest: usize = usize::MAX;
    for _ in 0..MOST_ROUNDS {
        program = round(program, sums, true).into_program();
        flow::tidy(&mut program);
        let size: usize = program.blocks.len() + program.instrs().count();
        if size >= std::mem::replace(&mut smallest, size) {
            break;
        }
    }
    coalesce::coalesce(&mut program);
    flow::tidy(&mut program);
    program
}

fn round(mut program: Program, sums: DeadSums, flatten: bool) -> Ssa {
    flow::tidy(&mut program);
    thread::thread_jumps(&mut program);
    let mut ssa: Ssa = single_assignment(program, sums);
    let fold::Findings { facts, safe } = fold::fold(&mut ssa, sums);
    ssa.drop_needless_params();
    dead::remove_dead(&mut ssa, sums, &safe);
    if flatten {
        diamonds::flatten_diamonds(&mut ssa, facts, sums);
    }
    ssa
}

fn single_assignment(mut program: Program, sums: DeadSums) -> Ssa {
    flow::tidy(&mut program);
    let mut ssa: Ssa = Ssa::new(program);
    dead::remove_dead(&mut ssa, sums, &[]);
    ssa.drop_needless_params();
    ssa
}
