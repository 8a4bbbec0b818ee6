//! Runs one state as far as the next site, where states can meet.
//!
//! It must agree with the reference interpreter. Each operation also narrows the box to the states that it treats
//! alike.

use super::offers::OfferLists;
use super::word::{Bound, InputBox, Word};
use crate::budget::Budget;
use crate::code::{OFFERS, Op, Pair, Pc, Plan, Reg};
use crate::fault::Fault;
use std::ops::Range;
use theorycraft_ir::{ArithmeticError, Diagnostic, Exit, Instr, Kind, Num, Oracle, Span};

/// A `while` that does not roll is run for this many rounds at a stretch, and then looked at for cycles like any other.
const ROUNDS_AT_A_STRETCH: u64 = 256;

pub struct Context<'a> {
    pub plan: &'a Plan,
    pub oracle: &'a dyn Oracle,
    pub budget: Budget,
}

/// Holds the box that a step narrows, and the conditions on which the step stops early.
#[derive(Clone, Debug)]
pub struct StepConstraints {
    pub input_box: InputBox,
    /// It stops on leaving this range.
    pub code_range: Range<Pc>,
    /// It stops before a test that would shrink the box: many outcomes would each shrink it in their own way.
    pub stop_before_narrowing: bool,
    /// It stops before it branches on an input.
    pub stop_before_branching: bool,
}

impl Default for StepConstraints {
    fn default() -> StepConstraints {
        StepConstraints {
            input_box: InputBox::default(),
            code_range: 0..Pc::MAX,
            stop_before_narrowing: false,
            stop_before_branching: false,
        }
    }
}

#[derive(Debug)]
pub struct Stepper {
    pub registers: Vec<Word>,
    /// Lists what the last run added to each cell.
    pub tallied: Vec<(u32, Num)>,
    pub offers: OfferLists,
    scratch: Vec<i64>,
}

impl Stepper {
    pub fn new(plan: &Plan, args: &[Num]) -> Stepper {
        let mut registers: Vec<Word> = plan.initial.iter().map(|&value| Word::free(value)).collect();
        for (param, arg) in plan.program.params.iter().zip(args) {
            let words = plan.slots[param.index()].into_iter().zip(arg.words());
            let kept: usize = if plan.program.slots[param.index()].kind == Kind::Int { 1 } else { 2 };
            words.take(kept).for_each(|(reg, value)| registers[reg as usize].value = value);
        }
        Stepper { registers, tallied: Vec::new(), offers: OfferLists::default(), scratch: Vec::new() }
    }

    /// A row is a state's values, and then their tags if it has any.
    #[inline]
    pub fn load(&mut self, live: &[Reg], row: &[i64]) {
        let (values, tags) = row.split_at(live.len());
        for (index, (&reg, &value)) in live.iter().zip(values).enumerate() {
            self.registers[reg as usize] = Word { value, tag: tags.get(index).map_or(Word::FREE, |&tag| tag as u32) };
        }
    }

    #[inline]
    pub fn save(&self, live: &[Reg], tagged: bool, row: &mut Vec<i64>) {
        row.clear();
        row.extend(live.iter().map(|&reg| self.get(reg).value));
        if tagged {
            row.extend(live.iter().map(|&reg| i64::from(self.get(reg).tag)));
        }
    }

    #[inline]
    pub fn get(&self, reg: Reg) -> Word {
        self.registers[reg as usize]
    }

    #[inline]
    fn set(&mut self, reg: Reg, word: Word) {
        self.registers[reg as usize] = word;
    }

    #[inline]
    pub fn num(&self, pair: &Pair, input_box: &mut InputBox) -> Num {
        Num::from_words(pair.map(|reg| input_box.pin(self.get(reg))))
    }

    fn nums(&self, pairs: &[Pair], input_box: &mut InputBox) -> Vec<Num> {
        pairs.iter().map(|pair| self.num(pair, input_box)).collect()
    }

    fn set_num(&mut self, to: &Pair, value: Num, sources: &[Reg]) {
        let derived = sources.iter().any(|&reg| self.get(reg).tag != Word::FREE);
        let tag = if derived { Word::DERIVED } else { Word::FREE };
        to.iter().zip(value.words()).for_each(|(&reg, value)| self.set(reg, Word { value, tag }));
    }

    /// Goes on from `site`, whose state is loaded. At a roll or an open choice, `reply` is the outcome or the key.
    pub fn resume(
        &mut self,
        context: &mut Context,
        constraints: &mut StepConstraints,
        site: Pc,
        reply: i64,
    ) -> Result<Pc, Fault> {
        self.tallied.clear();
        let start: Pc = match context.plan.op(site) {
            Op::Roll { to, .. } => {
                self.set(*to, Word::free(reply));
                site + 1
            }
            Op::Choose { to, .. } if context.plan.open => {
                self.set(*to, Word::free(reply));
                self.set(OFFERS, Word::free(0));
                site + 1
            }
            Op::Head(_) => site + 1,
            _ => site,
        };
        self.run(context, constraints, start, site)
    }

    fn run(
        &mut self,
        context: &mut Context,
        constraints: &mut StepConstraints,
        mut pc: Pc,
        site: Pc,
    ) -> Result<Pc, Fault> {
        let plan = context.plan;
        let (mut done, mut rounds) = (0u64, 0u64);
        let input_box = &mut constraints.input_box;
        loop {
            done += 1;
            let mut next = pc + 1;
            match plan.op(pc) {
                Op::Move { to, from } => self.set(*to, self.get(*from)),
                Op::Int { op, to, left, right } => {
                    let (left, right) = (self.get(*left), self.get(*right));
                    let result = if left.tag | right.tag == Word::FREE {
                        op.on_ints(left.value, right.value).map(Word::free)
                    } else if constraints.stop_before_narrowing
                        && pc != site
                        && input_box.would_narrow(*op, left, right)
                    {
                        break;
                    } else {
                        input_box.apply(*op, left, right)
                    };
                    self.set(*to, result.map_err(|error| error.at(plan.span(pc)))?);
                }
                Op::Select { to, index, options } => {
                    self.set(*to, self.get(self.pick(options, *index, input_box)?));
                }
                Op::Jump(target) => next = *target,
                Op::Branch { condition, .. }
                    if constraints.stop_before_branching && pc != site && self.follows(&[*condition]) =>
                {
                    break;
                }
                Op::Branch { condition, then, otherwise } => {
                    next = if input_box.pin(self.get(*condition)) != 0 { *then } else { *otherwise };
                }
                Op::Switch { index, targets } => next = self.pick(targets, *index, input_box)?,
                Op::Head(index) => {
                    let around = &plan.loops[*index as usize];
                    rounds += 1;
                    if !around.certain || !around.finite && rounds > ROUNDS_AT_A_STRETCH {
                        break;
                    }
                    let most = context.budget.control.limits.max_steps;
                    if rounds > most {
                        return Err(Instr::out_of_steps(around.bounded, most, plan.span(pc)).into());
                    }
                    context.budget.spend(3 * std::mem::take(&mut done))?;
                }
                Op::Choose { site, .. } if self.get(OFFERS).value == 0 => {
                    return Err(
                        Diagnostic::error(plan.program.sites[*site as usize].span, Instr::NO_LEGAL_OPTION).into()
                    );
                }
                Op::Choose { .. } if plan.open => break,
                Op::Roll { .. } | Op::End => break,
                Op::Binary { left, right, .. }
                    if constraints.stop_before_narrowing && pc != site && self.follows(&[left[0], right[0]]) =>
                {
                    break;
                }
                Op::Unary { arg, .. } if constraints.stop_before_narrowing && pc != site && self.follows(&arg[..1]) => {
                    break;
                }
                op => done += self.execute(op, context, input_box, pc)?,
            }
            pc = next;
            if !constraints.code_range.contains(&pc) {
                break;
            }
        }
        context.budget.spend(3 * done)?;
        Ok(pc)
    }

    /// The index is in range in any state that a run can reach, but other states are tried too.
    #[inline]
    fn pick<T: Copy>(&self, options: &[T], index: Reg, input_box: &mut InputBox) -> Result<T, Fault> {
        let index = input_box.pin(self.get(index));
        Instr::check_index(index, options.len(), Span::default())?;
        Ok(options[index as usize])
    }

    fn follows(&self, regs: &[Reg]) -> bool {
        regs.iter().any(|&reg| self.get(reg).input().is_some())
    }

    /// The rarer operations. Gives their cost, in simple ones.
    fn execute(&mut self, op: &Op, context: &mut Context, input_box: &mut InputBox, pc: Pc) -> Result<u64, Fault> {
        let plan = context.plan;
        let at = |error: ArithmeticError| error.at(plan.span(pc));
        match op {
            Op::Binary { op, to, left, right } => {
                let value = op.apply(Kind::Num, self.num(left, input_box), self.num(right, input_box)).map_err(at)?;
                self.set_num(to, value, &[left[0], right[0]]);
                return Ok(12);
            }
            Op::Unary { op, kind, to, arg } => {
                self.set_num(to, op.apply(*kind, self.num(arg, input_box)).map_err(at)?, arg)
            }
            Op::CheckIndex { index, len } => {
                Instr::check_index(self.get(*index).value, *len, plan.span(pc))?;
                input_box.confine(self.get(*index), Bound { low: 0, high: *len as i64 - 1 });
            }
            Op::Lookup { to, index, column } => self.set_num(to, self.pick(column, *index, input_box)?, &[*index]),
            Op::Store { slots, index, from } => self.set(self.pick(slots, *index, input_box)?, self.get(*from)),
            Op::Offer { key, value } if plan.open => {
                let regs = [&OFFERS, key].into_iter().chain(value.iter().flatten());
                self.scratch.clear();
                self.scratch.extend(regs.map(|&reg| input_box.pin(self.registers[reg as usize])));
                let list = self.offers.number(&self.scratch);
                self.set(OFFERS, Word::free(list));
            }
            Op::Offer { .. } => self.set(OFFERS, Word::free(1)),
            Op::Choose { to, advised, .. } => {
                input_box.pin(self.get(OFFERS));
                self.set(*to, self.get(*advised));
                self.set(OFFERS, Word::free(0));
            }
            Op::Tally { first, key, amount } => {
                let amount = self.num(amount, input_box);
                let cell = first + input_box.pin(self.get(*key)).clamp(0, plan.program.tallies.len() as i64) as u32;
                self.tallied.extend((amount.signum() != 0).then_some((cell, amount)));
            }
            Op::Ask { to, question, args } => {
                let answer = context.oracle.answer(question, &self.nums(args, input_box), &context.budget.control)?;
                self.set_num(to, answer, args.as_flattened());
                return Ok(100);
            }
            Op::Fail { block, args } => {
                if let Exit::Fail { message, span, .. } = &plan.program.blocks[block.index()].exit {
                    return Err(Diagnostic::error(*span, message.render(&self.nums(args, input_box))).into());
                }
            }
            _ => unreachable!("`run` does the common operations itself"),
        }
        Ok(2)
    }
}
