//! Tries a run in the fastest code first, and replays it in surer code until it has an answer.

use crate::choices::{Choice, Notebook, Player};
use crate::code::Code;
use crate::frame::Layout;
use crate::host::{Host, Stop};
use crate::{Native, Outcome, Variant};
use theorycraft_ir::{Control, Diagnostic, Luck, Machine, Num, Oracle, Pause, Program};

/// So many runs may be replayed in the interpreter before unscaled code is worth compiling.
const PATIENCE: u64 = 8;

/// Makes runs on one thread. Once it is warm, a run that stays in native code allocates nothing.
pub struct Runner<'a> {
    native: &'a Native,
    bench: Bench<'a>,
    notebook: Notebook,
}

/// All that a run needs besides its program and its player.
struct Bench<'a> {
    oracle: &'a dyn Oracle,
    control: &'a Control,
    frame: Vec<i64>,
    scaled_runs: u64,
    lost_bets: u64,
    interpreted_runs: u64,
    interpreted: (Vec<Num>, Vec<f64>),
}

impl<'a> Runner<'a> {
    pub(crate) fn new(native: &'a Native, oracle: &'a dyn Oracle, control: &'a Control) -> Runner<'a> {
        let (frame, interpreted) = Default::default();
        let bench = Bench { oracle, control, frame, scaled_runs: 0, lost_bets: 0, interpreted_runs: 0, interpreted };
        Runner { native, bench, notebook: Notebook::default() }
    }

    /// Takes the advised option at each `choose`. `args` has a value for each parameter.
    #[inline]
    pub fn run(&mut self, args: &[Num], seed: u64, run: u64) -> Outcome<'_> {
        self.bench.run(self.native.advised(), None, args, Luck::state_for_run(seed, run))
    }

    /// `chooser` is called once for each choice. If it gives none of the keys, the advised one is taken.
    pub fn run_with(
        &mut self,
        args: &[Num],
        seed: u64,
        run: u64,
        chooser: &mut dyn FnMut(Choice<'_>) -> i64,
    ) -> Outcome<'_> {
        self.notebook.taken.clear();
        let mut player = Player { chooser, visible: self.native.all_visible(), notebook: &mut self.notebook, made: 0 };
        self.bench.run(self.native.watched(), Some(&mut player), args, Luck::state_for_run(seed, run))
    }

    /// How many runs native code did not finish.
    pub fn interpreted_runs(&self) -> u64 {
        self.bench.interpreted_runs
    }
}

impl Bench<'_> {
    #[inline]
    fn run(
        &mut self,
        variant: &Variant,
        mut player: Option<&mut Player<'_>>,
        args: &[Num],
        luck: [u64; 4],
    ) -> Outcome<'_> {
        let scaled: Option<&Code> = variant.scaled();
        if let Some(code) = scaled.filter(|_| self.lost_bets <= PATIENCE + self.scaled_runs / 2) {
            self.scaled_runs += 1;
            if let Some(layout) = self.attempt(code, player.as_deref_mut(), args, luck)? {
                return Ok(layout.outcome(&self.frame));
            }
            self.lost_bets += 1;
        }
        if (scaled.is_none() || self.lost_bets > PATIENCE)
            && let Some(code) = variant.unscaled()
            && let Some(layout) = self.attempt(code, player.as_deref_mut(), args, luck)?
        {
            return Ok(layout.outcome(&self.frame));
        }
        self.interpret(&variant.program, player, args, Luck::from_state(luck))
    }

    #[inline]
    fn attempt<'c>(
        &mut self,
        code: &'c Code,
        mut player: Option<&mut Player<'_>>,
        args: &[Num],
        luck: [u64; 4],
    ) -> Result<Option<&'c Layout>, Diagnostic> {
        let (oracle, control, steps_left) = (self.oracle, self.control, self.control.limits.max_steps);
        let host = Host { code, oracle, control, player: player.as_deref_mut(), steps_left, stop: Stop::GaveUp };
        let finished: bool = host.run(&mut self.frame, args, luck)?;
        player.into_iter().for_each(|player| player.made = 0);
        Ok(finished.then_some(&code.layout))
    }

    #[cold]
    fn interpret(
        &mut self,
        program: &Program,
        mut player: Option<&mut Player<'_>>,
        args: &[Num],
        mut luck: Luck,
    ) -> Outcome<'_> {
        self.interpreted_runs += 1;
        let mut machine: Machine = Machine::new(program, args);
        loop {
            match (machine.advance(program, self.oracle, self.control)?, &mut player) {
                (Pause::Roll { roll, .. }, _) => machine.resume(luck.roll(&roll)),
                (Pause::Emit { event, args }, Some(player)) => player.look(event, &args),
                (Pause::Choose { site, advised, .. }, Some(player)) => {
                    let keys: Vec<i64> = machine.offers().iter().map(|offer| offer.key).collect();
                    machine.resume(player.choose(site, &keys, advised));
                }
                (Pause::Done(result), _) => {
                    self.interpreted = (result, machine.tallies);
                    return Ok((&self.interpreted.0, &self.interpreted.1));
                }
                (_, None) => unreachable!("a program that runs as advised has no choices or events"),
            }
        }
    }
}
