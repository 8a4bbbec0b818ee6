//! Solves a game of turns by backward induction, and stores only the states between turns.
//!
//! A turn is one round of the program's outermost loop, which must be a `for`. The states from which the same round can
//! start form a *stage*. `stages` finds them from the first to the last, gives them values from the last to the first,
//! and then follows the best play forward. Each of those passes builds the graph of every turn anew, which `turn` and
//! `transitions` make cheap.

mod occupancy;
mod stages;
mod transitions;
mod turn;

use super::model::without_advice;
use super::{Objective, Summary};
use crate::code::{Layout, Loop, split_blocks};
use crate::prepared::Purpose;
use stages::Stages;
use theorycraft_ir::{Control, Diagnostic, Oracle, Program, Severity};

/// Takes a program as lowered, with no parameters and no opponent, and ignores its strategy.
///
/// Gives nothing unless the program is a game of turns whose turns are much alike and have no cycles. It
/// also gives nothing where the turns hold fewer than `least_states` in all, or where a limit is passed.
pub fn solve_by_turns(
    program: &Program,
    objective: &Objective,
    least_states: u64,
    oracle: &dyn Oracle,
    control: &Control,
) -> Result<Option<Summary>, Diagnostic> {
    let mut lowered = program.clone();
    split_blocks(&mut lowered);
    if !has_turns(&Layout::new(&lowered).loops) {
        return Ok(None);
    }
    let (prepared, counted) = objective.prepare(&without_advice(program.clone()), Purpose::Mdp);
    let solved = prepared.run(|plan| {
        let [only] = outermost(&plan.loops)[..] else { return Ok(None) };
        let stages = Stages::new(plan, only.range.start, objective, &counted, oracle, control);
        Ok(if only.bounded { stages.solve(least_states)? } else { None })
    });
    match solved {
        Err(Diagnostic { severity: Severity::Limit, .. }) => control.check().map(|()| None),
        solved => solved,
    }
}

/// The optimiser may still remove a loop, so this only rules out what is not worth optimising.
fn has_turns(loops: &[Loop]) -> bool {
    let outermost = outermost(loops);
    !outermost.is_empty() && outermost.iter().all(|around| around.bounded)
}

/// Returns the loops that roll or choose, and lie in no other.
fn outermost(loops: &[Loop]) -> Vec<&Loop> {
    let mut found: Vec<&Loop> = loops.iter().filter(|around| !around.certain).collect();
    found.dedup_by(|inner, outer| outer.range.contains(&inner.range.start));
    found
}
