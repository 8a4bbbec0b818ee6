//! Passes that make a program smaller and faster, for both the sampler and the exact engine.
//!
//! Each round threads jumps, goes into static single-assignment (SSA) form, folds constants and numbers values, removes
//! dead code and turns small branches into conditional moves. Rounds go on while the program shrinks.
//!
//! No pass of those adds, drops or reorders a roll or a step, so a program and its optimised form draw the same random numbers.

mod analysis;
mod annotated;
mod coalesce;
mod condense;
mod dead;
mod dead_fields;
mod diamonds;
mod fact;
mod flow;
mod fold;
mod fraction;
mod graph;
mod hoist;
mod joins;
mod liveness;
mod negations;
mod range;
mod rename;
mod rewards;
mod saturate;
mod scale;
mod ssa;
mod thread;

pub use annotated::{Annotated, Annotation};
pub use condense::{condense, countdown};
pub use dead_fields::clear_dead_fields;
pub use graph::reverse_post_order;
pub use liveness::Liveness;
pub use range::Range;
pub use rewards::{Rewarded, extract_rewards};
pub use saturate::saturate;
pub use ssa::Ssa;

use fact::DeadSums;
use theorycraft_ir::{Program, Slot, Span};

const MOST_ROUNDS: usize = 8;

/// Returns a program with the same rolls, steps, choices, tallies and result. Questions are left as they are.
///
/// It fails where `program` does, except that a sum whose value nothing needs is dropped. Each entry of a view becomes
/// a constant, a slot that is live after the choice, or `None`.
pub fn optimize(program: &Program) -> Program {
    optimize_with(program, DeadSums::Drop)
}

/// Works as [`optimize`] does, for a program from whose result some fields have been taken. The products and roundings
/// that only those needed go too, or they would keep their totals in the state.
pub fn optimize_projection(program: &Program) -> Program {
    optimize_with(program, DeadSums::DropWithProducts)
}

fn optimize_with(program: &Program, sums: DeadSums) -> Program {
    // Conditional moves wait for a round, for they hide the constants that jumps are threaded by.
    let mut program = round(simplified(program.clone()), sums, false);
    let mut smallest = usize::MAX;
    for _ in 0..MOST_ROUNDS {
        program = round(program, sums, true);
        let size = program.blocks.len() + program.instrs().count();
        if size >= std::mem::replace(&mut smallest, size) {
            break;
        }
    }
    finish(program)
}

/// Returns an optimised program that works in checked `Int`s where `program` works in fractions, if there is any such
/// place.
///
/// Parameters and results are unchanged. A run that does not fail has the original's draws, tallies and result; one
/// that fails in any way must be replayed in the original. It must not go through [`optimize`] again.
pub fn scale(program: &Program) -> Option<Program> {
    scale_except(program, &[])
}

/// Works as [`scale`] does, but the operations at `places`, and all that is worked out from them, stay as they are.
pub fn scale_except(program: &Program, places: &[Span]) -> Option<Program> {
    let split = simplified(single_assignment(program.clone(), DeadSums::Keep, &[]).into_program());
    scale::scale_fractions(&split, places).map(|scaled| finish(round(scaled, DeadSums::Keep, true)))
}

fn finish(mut program: Program) -> Program {
    coalesce::coalesce(&mut program);
    simplified(program)
}

/// Takes and gives a program whose graph has been simplified.
fn round(mut program: Program, sums: DeadSums, flatten: bool) -> Program {
    thread::thread_jumps(&mut program);
    let mut ssa = single_assignment(program, sums, &[]);
    let fold::Findings { facts, safe } = fold::fold(&mut ssa, sums);
    ssa.drop_needless_params();
    dead::remove_dead(&mut ssa, sums, &safe);
    if flatten {
        diamonds::flatten_diamonds(&mut ssa, facts, sums);
    }
    simplified(ssa.into_program())
}

fn simplified(mut program: Program) -> Program {
    flow::simplify_graph(&mut program);
    program
}

fn single_assignment(program: Program, sums: DeadSums, spilled: &[Slot]) -> Ssa {
    let mut ssa = Ssa::new(simplified(program), spilled);
    dead::remove_dead(&mut ssa, sums, &[]);
    ssa.drop_needless_params();
    ssa
}
