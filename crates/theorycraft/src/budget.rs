//! How much work fits in the moment that a player will wait. It is counted, not timed, so answers never vary.

use crate::{Control, Limits, Rules};
use theorycraft_ir::{Luck, Machine, Num, Pause, Program};

/// The rolls that native code makes in about half a second.
const ROLLS: u64 = 20_000_000;
/// What starting and recording a run costs, in rolls.
const RUN_OVERHEAD: u64 = 10;
const PILOT_RUNS: u64 = 3;
/// A pilot run is not followed past this many rolls.
const LONGEST_PILOT: u64 = 20_000;
const ROUND_RUNS: [u64; 9] = [100_000, 50_000, 20_000, 10_000, 5_000, 2_000, 1_000, 500, 200];

impl Rules {
    /// How many runs each of `shares` simulations like this one can afford.
    pub(crate) fn affordable_runs(&self, program: &Program, args: &[Num], shares: usize, control: &Control) -> u64 {
        let rolls_of = |run: u64| -> u64 {
            let (mut machine, mut luck) = (Machine::new(program, args), Luck::for_run(0, run));
            for rolls in 0..LONGEST_PILOT {
                match machine.advance(program, &**self.oracle(), control) {
                    Ok(Pause::Roll { roll, .. }) => machine.resume(luck.roll(&roll)),
                    Ok(Pause::Choose { advised, .. }) => machine.resume(advised),
                    Ok(Pause::Emit { .. }) => {}
                    Ok(Pause::Done(_)) | Err(_) => return rolls,
                }
            }
            LONGEST_PILOT
        };
        let cost: u64 = ((0..PILOT_RUNS).map(rolls_of).sum::<u64>() / PILOT_RUNS + RUN_OVERHEAD) * shares as u64;
        ROUND_RUNS.into_iter().find(|runs| runs * cost <= ROLLS).unwrap_or(100)
    }
}

/// For an attempt at an exact answer that gives up early.
pub(crate) fn within_states(control: &Control, most: u64) -> Control {
    control.part(Limits { max_states: control.limits.max_states.min(most), ..control.limits })
}
