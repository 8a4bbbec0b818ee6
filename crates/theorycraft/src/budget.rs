//! How much work fits in the moment that a player will wait. It is counted, not timed, so answers never vary.

use crate::{Control, Rules};
use theorycraft_ir::{Machine, Num, Pause, Program, Rng};

/// The rolls that native code makes in about half a second.
const ROLLS: u64 = 20_000_000;
/// What starting and recording a run costs, in rolls.
const RUN_OVERHEAD: u64 = 10;
const PILOT_RUNS: u64 = 3;
/// A pilot run is not followed past this many rolls.
const LONGEST_PILOT: u64 = 20_000;
const ROUND_RUNS: [u64; 9] = [100_000, 50_000, 20_000, 10_000, 5_000, 2_000, 1_000, 500, 200];

/// The states times instructions that the exact engine gets through in about half a second.
const STATE_WORK: u64 = 500_000_000;
/// What storing a state costs, in instructions.
const STATE_OVERHEAD: u64 = 100;
const LEAST_STATES: u64 = 2_000;
const MOST_STATES: u64 = 1_000_000;

impl Rules {
    /// How many runs each of `shares` simulations like this one can afford.
    pub(crate) fn affordable_runs(&self, program: &Program, args: &[Num], shares: usize, control: &Control) -> u64 {
        let rolls_of = |run: u64| -> u64 {
            let (mut machine, mut rng) = (Machine::new(program, args), Rng::for_run(0, run));
            for rolls in 0..LONGEST_PILOT {
                match machine.advance(program, &**self.oracle(), control) {
                    Ok(Pause::Roll { roll, .. }) => machine.resume(rng.roll(&roll)),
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

/// How many states each of `shares` attempts at an exact answer can afford. A larger program has costlier states.
pub(crate) fn affordable_states(program: &Program, shares: usize) -> u64 {
    let size: u64 = program.instrs().count() as u64 + STATE_OVERHEAD;
    (STATE_WORK / size / shares as u64).clamp(LEAST_STATES, MOST_STATES)
}
