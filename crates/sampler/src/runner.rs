//! Tries each run in generated code, and replays it in the interpreter if that bails out.

use crate::backend::{Backend, RunContext, RunOutput};
use crate::choices::{Choice, ChoiceBuffers, Player};
use crate::sampler::{Sampler, Variant};
use crate::tiers::Tier;
use theorycraft_ir::{Control, Diagnostic, Machine, Num, Oracle, Pause, Program, Rng};

/// Code is deoptimised once it has bailed out of this many sound runs, and on more than one in `RUNS_PER_BAILOUT`.
const LEAST_BAILOUTS: u64 = 2;
const RUNS_PER_BAILOUT: u64 = 64;

/// Makes runs on one thread. After its first run, generated code allocates nothing.
pub struct Runner<'a> {
    sampler: &'a Sampler,
    frame: Vec<i64>,
    fallback: Fallback<'a>,
    advised: Option<TierInUse<'a>>,
    watched: Option<(TierInUse<'a>, ChoiceBuffers)>,
}

struct TierInUse<'a> {
    program: &'a Program,
    tier: &'a Tier,
    runs: u64,
    /// Counts how many of those runs its code bailed out of, although they had no error.
    bailouts: u64,
}

/// Interprets the runs that code bails out of.
struct Fallback<'a> {
    backend: &'static dyn Backend,
    oracle: &'a dyn Oracle,
    control: &'a Control,
    runs: u64,
    /// Holds the result and the tallies of the last interpreted run.
    output: (Vec<Num>, Vec<f64>),
}

impl<'a> TierInUse<'a> {
    fn new(variant: &'a Variant) -> TierInUse<'a> {
        TierInUse { program: &variant.program, tier: &variant.first_tier, runs: 0, bailouts: 0 }
    }
}

impl<'a> Runner<'a> {
    pub fn new(sampler: &'a Sampler, oracle: &'a dyn Oracle, control: &'a Control) -> Runner<'a> {
        let fallback = Fallback { backend: sampler.backend, oracle, control, runs: 0, output: Default::default() };
        Runner { sampler, frame: Vec::new(), fallback, advised: None, watched: None }
    }

    /// Takes the advised option at each `choose`. `args` has a value for each parameter.
    #[inline]
    pub fn run(&mut self, args: &[Num], seed: u64, run: u64) -> Result<RunOutput<'_>, Diagnostic> {
        let in_use = self.advised.get_or_insert_with(|| TierInUse::new(self.sampler.advised()));
        self.fallback.run(&mut self.frame, in_use, None, args, (seed, run))
    }

    /// `chooser` is called once for each choice. If it gives none of the keys, the advised one is taken.
    pub fn run_with(
        &mut self,
        args: &[Num],
        seed: u64,
        run: u64,
        chooser: &mut dyn FnMut(Choice<'_>) -> i64,
    ) -> Result<RunOutput<'_>, Diagnostic> {
        let start = || (TierInUse::new(self.sampler.watched()), ChoiceBuffers::new(self.sampler.all_visible()));
        let (in_use, buffers) = self.watched.get_or_insert_with(start);
        let player = &mut Player::new(chooser, buffers);
        self.fallback.run(&mut self.frame, in_use, Some(player), args, (seed, run))
    }

    /// Returns how many runs generated code did not finish.
    pub fn interpreted_runs(&self) -> u64 {
        self.fallback.runs
    }
}

impl Fallback<'_> {
    #[inline]
    fn run<'f>(
        &'f mut self,
        frame: &'f mut Vec<i64>,
        in_use: &mut TierInUse<'_>,
        mut player: Option<&mut Player<'_>>,
        args: &[Num],
        seed_and_run: (u64, u64),
    ) -> Result<RunOutput<'f>, Diagnostic> {
        in_use.runs += 1;
        if let Some(code) = &in_use.tier.code {
            let context = RunContext { oracle: self.oracle, control: self.control, player: player.as_deref_mut() };
            if let Some(output) = code.run(frame, args, seed_and_run, context).map_err(|error| *error)? {
                return Ok(output);
            }
        }
        self.replay(in_use, player, args, seed_and_run)
    }

    #[cold]
    fn replay(
        &mut self,
        in_use: &mut TierInUse<'_>,
        mut player: Option<&mut Player<'_>>,
        args: &[Num],
        seed_and_run: (u64, u64),
    ) -> Result<RunOutput<'_>, Diagnostic> {
        self.runs += 1;
        self.output = self.interpret(in_use.program, player.as_deref_mut(), args, seed_and_run)?;
        in_use.bailouts += 1;
        if in_use.bailouts >= LEAST_BAILOUTS && in_use.bailouts * RUNS_PER_BAILOUT > in_use.runs {
            let fails_at = |scaled: &Program, args: &[Num]| {
                self.interpret(scaled, player.as_deref_mut(), args, seed_and_run).err()?.span
            };
            let tier = in_use.tier.deoptimised(in_use.program, self.backend, args, fails_at);
            *in_use = TierInUse { tier, runs: 0, bailouts: 0, ..*in_use };
        }
        Ok((&self.output.0, self.output.1.as_slice().into()))
    }

    fn interpret(
        &self,
        program: &Program,
        mut player: Option<&mut Player<'_>>,
        args: &[Num],
        seed_and_run: (u64, u64),
    ) -> Result<(Vec<Num>, Vec<f64>), Diagnostic> {
        let (mut machine, mut rng) = (Machine::new(program, args), Rng::for_run(seed_and_run.0, seed_and_run.1));
        player.iter_mut().for_each(|player| player.rewind());
        loop {
            match (machine.advance(program, self.oracle, self.control)?, &mut player) {
                (Pause::Roll { roll, .. }, _) => machine.resume(rng.roll(&roll)),
                (Pause::Emit { event, args }, Some(player)) => player.look(event, &args),
                (Pause::Choose { site, advised, .. }, Some(player)) => {
                    let keys: Vec<_> = machine.offers().iter().map(|offer| offer.key).collect();
                    machine.resume(player.choose(site, &keys, advised));
                }
                (Pause::Done(result), _) => return Ok((result, machine.tallies)),
                (_, None) => unreachable!("a program that runs as advised has no choices or events"),
            }
        }
    }
}
