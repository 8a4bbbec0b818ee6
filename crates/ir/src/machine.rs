//! The reference interpreter. It pauses at each roll and choice, so one loop serves sampling, play and enumeration.

use crate::{Block, BlockId, Control, Diagnostic, Exit, Instr, Num, Operand, Oracle, Program, Rng, Roll, Slot, Span};
use serde::{Deserialize, Serialize};

/// An offer is a legal option at a `choose`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offer {
    pub key: i64,
    pub value: Vec<Num>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Pause {
    /// This is a valid roll, whose outcome goes to [`Machine::resume`].
    Roll {
        roll: Roll<Num>,
        span: Span,
    },
    /// The key of one of [`Machine::offers`], of which there is at least one, goes to [`Machine::resume`].
    Choose {
        site: usize,
        advised: i64,
        view: Vec<Option<Num>>,
    },
    /// This pause needs no reply.
    Emit {
        event: usize,
        args: Vec<Num>,
    },
    Done(Vec<Num>),
}

/// A machine is one run in progress, of the program that it was made for. A clone goes on by itself.
#[derive(Clone, Debug)]
pub struct Machine {
    slots: Vec<Num>,
    block: BlockId,
    next: usize,
    waiting: Option<Slot>,
    /// The pause is at a choice. A play that mixes rolls after the offers are made, and that must not clear them.
    is_choosing: bool,
    offers: Vec<Offer>,
    steps: u64,
    /// Holds the run's total in each of [`Program::tallies`].
    pub tallies: Vec<f64>,
}

impl Machine {
    pub fn new(program: &Program, args: &[Num]) -> Machine {
        let mut slots = vec![Num::ZERO; program.slots.len()];
        for (param, &value) in program.params.iter().zip(args) {
            slots[param.index()] = value;
        }
        let tallies = vec![0.0; program.tallies.len()];
        Machine {
            slots,
            block: BlockId::ENTRY,
            next: 0,
            waiting: None,
            is_choosing: false,
            offers: Vec::new(),
            steps: 0,
            tallies,
        }
    }

    pub fn offers(&self) -> &[Offer] {
        &self.offers
    }

    pub fn slots(&self) -> &[Num] {
        &self.slots
    }

    /// How many rounds its loops have begun.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Replies to the last pause with a roll's outcome or an offer's key.
    pub fn resume(&mut self, reply: i64) {
        if let Some(slot) = self.waiting.take() {
            self.slots[slot.index()] = Num::int(reply);
            if self.is_choosing {
                self.offers.clear();
            }
        }
    }

    /// The instruction that comes next.
    pub fn place(&self) -> (BlockId, usize) {
        (self.block, self.next)
    }

    /// At a `choose`, the slot of a scalar in its view. A constant has none.
    pub fn slot_in_view(&self, program: &Program, scalar: usize) -> Option<Slot> {
        let Instr::Choose { view, .. } = &program.blocks[self.block.index()].instrs[self.next - 1] else { return None };
        view[scalar]?.slot()
    }

    /// Gives a slot a value that was worked out during a pause.
    pub fn set(&mut self, slot: Slot, value: Num) {
        self.slots[slot.index()] = value;
    }

    /// Changes a slot, and goes back to an earlier place in order to work out the offers again.
    pub fn edit(&mut self, slot: Slot, value: Num, place: (BlockId, usize)) {
        self.set(slot, value);
        ((self.block, self.next), self.waiting) = (place, None);
        self.offers.clear();
    }

    /// Runs to the end, taking each advised option.
    pub fn finish(
        &mut self,
        program: &Program,
        rng: &mut Rng,
        oracle: &dyn Oracle,
        control: &Control,
    ) -> Result<Vec<Num>, Diagnostic> {
        loop {
            match self.advance(program, oracle, control)? {
                Pause::Roll { roll, .. } => self.resume(rng.roll(&roll)),
                Pause::Choose { advised, .. } => self.resume(advised),
                Pause::Emit { .. } => {}
                Pause::Done(result) => return Ok(result),
            }
        }
    }

    /// Runs to the next pause.
    pub fn advance(&mut self, program: &Program, oracle: &dyn Oracle, control: &Control) -> Result<Pause, Diagnostic> {
        loop {
            let block = &program.blocks[self.block.index()];
            while let Some(instr) = block.instrs.get(self.next) {
                self.next += 1;
                if let Some(pause) = self.execute(instr, program, oracle, control)? {
                    return Ok(pause);
                }
            }
            self.block = match &block.exit {
                Exit::Jump(target) => *target,
                Exit::Branch { condition, then, otherwise } => *if self.int(condition) != 0 { then } else { otherwise },
                Exit::Switch { index, targets } => targets[self.int(index) as usize],
                Exit::Return(result) => return Ok(Pause::Done(self.values(result))),
                Exit::Fail { message, args, span } => {
                    return Err(Diagnostic::error(*span, message.render(&self.values(args))));
                }
            };
            self.next = 0;
        }
    }

    /// Returns the rest of this run as a program without parameters, for any back end. Its tallies start from zero. At
    /// a `choose` that has had no reply, it starts with that choice.
    pub fn continuation(&self, program: &Program) -> Program {
        let mut rest = program.clone();
        let current = &program.blocks[self.block.index()];
        let constants = |values: &[Num]| -> Vec<Operand> { values.iter().map(|&value| value.into()).collect() };
        let state = (0..).map(Slot).zip(&self.slots).map(|(to, &value)| Instr::Copy { to, from: value.into() });
        let offers = self
            .offers
            .iter()
            .map(|offer| Instr::Offer { key: Operand::int(offer.key), value: constants(&offer.value) });
        let remaining = &current.instrs[self.next - usize::from(self.waiting.is_some())..];
        rest.params.clear();
        rest.acceptance = None;
        rest.blocks[0] = Block {
            instrs: state.chain(offers).chain(remaining.iter().cloned()).collect(),
            exit: current.exit.clone(),
        };
        rest
    }

    #[inline]
    fn value(&self, operand: &Operand) -> Num {
        match operand {
            Operand::Slot(slot) => self.slots[slot.index()],
            Operand::Const(value) => *value,
        }
    }

    #[inline]
    fn int(&self, operand: &Operand) -> i64 {
        self.value(operand).as_int()
    }

    fn values(&self, operands: &[Operand]) -> Vec<Num> {
        operands.iter().map(|operand| self.value(operand)).collect()
    }

    #[inline]
    fn execute(
        &mut self,
        instr: &Instr,
        program: &Program,
        oracle: &dyn Oracle,
        control: &Control,
    ) -> Result<Option<Pause>, Diagnostic> {
        match instr {
            Instr::Copy { to, from } => self.slots[to.index()] = self.value(from),
            Instr::Unary { to, op, kind, arg, span } => {
                self.slots[to.index()] = op.apply(*kind, self.value(arg)).map_err(|error| error.at(*span))?;
            }
            Instr::Binary { to, op, kind, left, right, span } => {
                let result = op.apply(*kind, self.value(left), self.value(right));
                self.slots[to.index()] = result.map_err(|error| error.at(*span))?;
            }
            Instr::CheckIndex { index, len, span } => Instr::check_index(self.int(index), *len, *span)?,
            Instr::Select { to, index, options } => {
                self.slots[to.index()] = self.value(&options[self.int(index) as usize]);
            }
            Instr::Lookup { to, index, column } => self.slots[to.index()] = column[self.int(index) as usize],
            Instr::Store { slots, index, from } => {
                let slot = slots[self.int(index) as usize];
                self.slots[slot.index()] = self.value(from);
            }
            Instr::Roll { to, roll, span } => {
                let roll = roll.map(|operand| self.value(operand));
                roll.validate(*span)?;
                (self.waiting, self.is_choosing) = (Some(*to), false);
                return Ok(Some(Pause::Roll { roll, span: *span }));
            }
            Instr::Offer { key, value } => self.offers.push(Offer { key: self.int(key), value: self.values(value) }),
            Instr::Choose { to, site, advised, view } => {
                if self.offers.is_empty() {
                    return Err(Diagnostic::error(program.sites[*site].span, Instr::NO_LEGAL_OPTION));
                }
                (self.waiting, self.is_choosing) = (Some(*to), true);
                let view: Vec<Option<Num>> =
                    view.iter().map(|entry| entry.map(|operand| self.value(&operand))).collect();
                return Ok(Some(Pause::Choose { site: *site, advised: self.int(advised), view }));
            }
            Instr::Tally { first, key, amount } => {
                let cell = first + self.int(key) as usize;
                self.tallies[cell] += self.value(amount).to_f64();
            }
            Instr::Ask { to, question, args } => {
                self.slots[to.index()] = oracle.answer(question, &self.values(args), control)?;
            }
            Instr::Emit { event, args } => return Ok(Some(Pause::Emit { event: *event, args: self.values(args) })),
            Instr::Step { bounded, span } => {
                self.steps += 1;
                control.check()?;
                if self.steps > control.limits.max_steps {
                    return Err(Instr::out_of_steps(*bounded, control.limits.max_steps, *span));
                }
            }
        }
        Ok(None)
    }
}

/// The faults of instructions are worded here, once for every back end.
impl Instr {
    /// In a program that keeps its log and its choices, this event comes just before the options are worked out.
    pub const BEFORE_CHOICE: usize = usize::MAX;
    pub const NEVER_MET: &str = "the condition after `given` is never met";
    pub const NO_LEGAL_OPTION: &str = "no option is legal here";

    #[inline]
    pub fn check_index(index: i64, len: usize, span: Span) -> Result<(), Diagnostic> {
        if (index as u64) < len as u64 {
            return Ok(());
        }
        Err(Diagnostic::error(span, format!("index {index} is out of range for an array of length {len}"))
            .hint("indexes count from 0"))
    }

    pub fn out_of_steps(bounded: bool, max_steps: u64, span: Span) -> Diagnostic {
        let keyword = if bounded { "for" } else { "while" };
        Diagnostic::limit(format!("this `{keyword}` loop was still going after {max_steps} steps"))
            .at(span)
            .hint("if it does end, raise --max-steps; `odds` tells how often a run never ends")
    }
}
