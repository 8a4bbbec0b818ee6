//! Runs generated code, and serves its host calls with the interpreter's own arithmetic.

use crate::frame::{FAILED, FUEL, HOST, Layout, OFFER_COUNT, RNG_STATE};
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use theorycraft_ir::{Control, Diagnostic, Instr, Num, Oracle, Rng};
use theorycraft_sampler::{Player, RunContext, RunOutput};

const STEPS_BETWEEN_POLLS: u64 = 1 << 16;

/// Takes a frame, and says whether the run came to its end.
pub(crate) type Entry = unsafe extern "C" fn(*mut i64) -> bool;

pub(crate) enum HostCall {
    /// Reduces a numerator and a denominator, which come as the two words of one `Num`.
    Reduce,
    /// Reduces them likewise, and gives the bits of the nearest double.
    ToDouble,
    /// Executes an instruction with this many operands.
    Execute(Instr, usize),
}

/// Holds a function that has been generated, and what running it takes.
pub(crate) struct Routine {
    pub entry: Entry,
    pub layout: Layout,
    pub host_calls: Vec<HostCall>,
}

enum Stop {
    /// Only a replay can tell whether the run fails, and how.
    BailedOut,
    Error(Box<Diagnostic>),
    Panic(Box<dyn Any + Send>),
}

pub(crate) struct Host<'a, 'b> {
    code: &'a Routine,
    oracle: &'a dyn Oracle,
    control: &'a Control,
    player: Option<&'a mut Player<'b>>,
    steps_left: u64,
    stop: Stop,
}

impl<'a, 'b> Host<'a, 'b> {
    #[inline]
    pub fn new(code: &'a Routine, RunContext { oracle, control, player }: RunContext<'a, 'b>) -> Host<'a, 'b> {
        Host { code, oracle, control, player, steps_left: control.limits.max_steps, stop: Stop::BailedOut }
    }

    /// Gives nothing if the run must be replayed.
    #[inline]
    pub fn run<'f>(
        mut self,
        frame: &'f mut Vec<i64>,
        args: &[Num],
        (seed, run): (u64, u64),
    ) -> Result<Option<RunOutput<'f>>, Box<Diagnostic>> {
        let code = self.code;
        if frame.len() < code.layout.size {
            frame.resize(code.layout.size, 0);
        }
        code.layout.exchanged(frame, code.layout.arg_count).iter_mut().zip(args).for_each(|(to, &arg)| *to = arg);
        code.layout.clear_tallies(frame);
        frame[RNG_STATE..][..4].copy_from_slice(&Rng::state_for_run(seed, run).map(|word| word as i64));
        (frame[FAILED], frame[OFFER_COUNT], frame[FUEL]) = (0, 0, self.take_fuel());
        frame[HOST] = (&raw mut self).expose_provenance() as i64;
        // SAFETY: the code keeps within a frame of its layout, and the host outlives the call.
        if unsafe { (code.entry)(frame.as_mut_ptr()) } {
            return Ok(Some(code.layout.output(frame)));
        }
        match self.stop {
            Stop::BailedOut => Ok(None),
            Stop::Error(error) => Err(error),
            Stop::Panic(payload) => resume_unwind(payload),
        }
    }

    #[inline]
    fn take_fuel(&mut self) -> i64 {
        let fuel = self.steps_left.min(STEPS_BETWEEN_POLLS);
        self.steps_left -= fuel;
        fuel as i64
    }

    fn work(&mut self, frame: &mut [i64], host_call: &HostCall) -> Result<Num, Stop> {
        let (instr, count): (&Instr, usize) = match host_call {
            HostCall::Execute(instr, count) => (instr, *count),
            HostCall::Reduce | HostCall::ToDouble => {
                let [top, bottom] = self.code.layout.exchanged(frame, 1)[0].words();
                let value: Num = Num::ratio(top.into(), bottom.into());
                return Ok(if matches!(host_call, HostCall::Reduce) {
                    value
                } else {
                    Num::int(value.to_f64().to_bits() as i64)
                });
            }
        };
        let operands = self.code.layout.exchanged(frame, count);
        match instr {
            Instr::Unary { op, kind, .. } => op.apply(*kind, operands[0]).or(Err(Stop::BailedOut)),
            Instr::Binary { op, kind, .. } => op.apply(*kind, operands[0], operands[1]).or(Err(Stop::BailedOut)),
            Instr::Ask { question, .. } => {
                self.oracle.answer(question, operands, self.control).map_err(|error| Stop::Error(error.into()))
            }
            Instr::Roll { roll, span, .. } => {
                let mut values = operands.iter().copied();
                let roll = roll.map(|_| values.next().unwrap_or(Num::ZERO));
                roll.validate(*span).or(Err(Stop::BailedOut))?;
                Ok(roll.sample(&mut || draw(&mut frame[RNG_STATE..][..4])).into())
            }
            Instr::Emit { event, .. } => {
                self.player.as_mut().ok_or(Stop::BailedOut)?.look(*event, operands);
                Ok(Num::ZERO)
            }
            Instr::Choose { site, .. } => {
                let (advised, offered) = (operands[0].as_int(), std::mem::take(&mut frame[OFFER_COUNT]) as usize);
                let player = self.player.as_mut().filter(|_| offered > 0).ok_or(Stop::BailedOut)?;
                Ok(player.choose(*site, &frame[self.code.layout.offers..][..offered], advised).into())
            }
            Instr::Step { .. } if self.steps_left > 0 => {
                self.control.check().map_err(|error| Stop::Error(error.into()))?;
                Ok((self.take_fuel() - 1).into())
            }
            _ => Err(Stop::BailedOut),
        }
    }
}

/// Generated code calls this for every host call. The answer replaces the first operand.
///
/// # Safety
///
/// `frame` is that of a run in progress.
pub(crate) unsafe extern "C" fn host_entry(frame: *mut i64, host_call: usize) {
    // SAFETY: `Host::run` put the host there, and uses neither it nor the frame until the code returns.
    let (host, frame) = unsafe {
        let host: &mut Host<'_, '_> = &mut *std::ptr::with_exposed_provenance_mut(*frame.add(HOST) as usize);
        let size = host.code.layout.size;
        (host, std::slice::from_raw_parts_mut(frame, size))
    };
    let code = host.code;
    // A panic cannot unwind through native code.
    let answer = catch_unwind(AssertUnwindSafe(|| host.work(frame, &code.host_calls[host_call])));
    match answer.unwrap_or_else(|payload| Err(Stop::Panic(payload))) {
        Ok(answer) => code.layout.exchanged(frame, 1)[0] = answer,
        Err(stop) => (host.stop, frame[FAILED]) = (stop, 1),
    }
}

/// Takes a step of xoshiro256++ on the state that native code left, which `Rng` has no way to hand back.
fn draw(state: &mut [i64]) -> u64 {
    let [a, b, c, d] = [state[0], state[1], state[2] ^ state[0], state[3] ^ state[1]];
    let word = a.wrapping_add(state[3]).rotate_left(23).wrapping_add(a);
    state.copy_from_slice(&[a ^ d, b ^ c, c ^ (b << 17), d.rotate_left(45)]);
    word as u64
}
