//! Turns running totals into rewards, so that a Markov chain need not keep them in its state.
//!
//! A backward dataflow analysis finds, at each point, the slots that the rest of the run only adds into the result,
//! each with one constant factor on every path. Before each roll, choice and step, such a slot is paid into a tally and
//! set to zero. The tally plus what is returned is then the old result, in every run that ends.

use crate::graph::reverse_post_order;
use crate::liveness::overwritten;
use std::collections::BTreeMap;
use theorycraft_ir::{
    BinaryOp, Block, Exit, Instr, Kind, Num, Operand, Program, Shape, Slot, Span, TallyCell, UnaryOp,
};

/// Holds a program whose result is partly paid into its last tally cell.
#[derive(Clone, Debug)]
pub struct Rewarded {
    /// It has yet to be optimised again.
    pub program: Program,
    /// A total is carried round a `while` loop, so it may have no bound.
    pub spans_while: bool,
}

/// Takes an optimised program with one number as its result. Gives nothing unless a total is carried round a loop.
pub fn extract_rewards(program: &Program) -> Option<Rewarded> {
    let is_number = matches!(program.result.leaves("")[..], [(_, Shape::Int | Shape::Num)]);
    if !is_number || !program.instrs().any(|instr| matches!(instr, Instr::Step { .. })) {
        return None;
    }
    let analysis = Analysis::new(program);
    let mut rewarded = Rewarded { program: program.clone(), spans_while: false };
    let mut spans_loop = false;
    for (index, block) in program.blocks.iter().enumerate() {
        let mut uses = analysis.before_exit(block);
        let mut reversed = Vec::new();
        for instr in block.instrs.iter().rev() {
            analysis.step_back(instr, &mut uses);
            reversed.push(instr.clone());
            if !matches!(instr, Instr::Roll { .. } | Instr::Choose { .. } | Instr::Step { .. }) {
                continue;
            }
            for (slot, factor) in uses.totals() {
                if let (Instr::Step { bounded, .. }, true) = (instr, analysis.varies[slot.index()]) {
                    spans_loop = true;
                    rewarded.spans_while |= !bounded;
                }
                reversed.extend(payment(&mut rewarded.program, slot, factor).into_iter().rev());
            }
        }
        reversed.reverse();
        rewarded.program.blocks[index].instrs = reversed;
    }
    rewarded.program.tallies.push(TallyCell { name: "result".into(), ..TallyCell::default() });
    spans_loop.then_some(rewarded)
}

/// Returns the instructions that add `factor` times the slot to the cell after the program's own, and clear the slot.
fn payment(program: &mut Program, slot: Slot, factor: Num) -> [Instr; 3] {
    let amount = program.add_slot(Kind::Num);
    let (left, right) = (slot.into(), factor.into());
    [
        Instr::Binary { to: amount, op: BinaryOp::Mul, kind: Kind::Num, left, right, span: Span::default() },
        Instr::Tally { first: program.tallies.len(), key: Operand::int(0), amount: amount.into() },
        Instr::Copy { to: slot, from: Operand::int(0) },
    ]
}

/// Says what the rest of a run does with a slot's present value.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Use {
    /// It adds this multiple of it to the result, and does nothing else with it.
    Added(Num),
    Read,
}

/// Holds the use of each slot at one point. A slot that is left out is not used.
#[derive(Clone, Debug, Default, PartialEq)]
struct Uses {
    slots: BTreeMap<Slot, Use>,
    /// A path from here returns. Any factor suits the paths that do not.
    returns: bool,
}

impl Uses {
    fn totals(&self) -> impl Iterator<Item = (Slot, Num)> {
        self.slots.iter().filter_map(|(&slot, used)| match used {
            Use::Added(factor) => Some((slot, *factor)),
            Use::Read => None,
        })
    }

    /// Records one more use on the same path.
    fn add(&mut self, slot: Slot, used: Use) {
        let both = |known: Use| match (known, used) {
            (Use::Added(a), Use::Added(b)) => BinaryOp::Add.apply(Kind::Num, a, b).map_or(Use::Read, Use::Added),
            _ => Use::Read,
        };
        match self.slots.remove(&slot).map_or(used, both) {
            Use::Added(factor) if factor.signum() == 0 => {}
            used => _ = self.slots.insert(slot, used),
        }
    }

    /// Takes in another path. A slot that the two paths treat differently must stay in the state.
    fn merge(&mut self, other: &Uses) {
        let both_return = self.returns && other.returns;
        for (slot, used) in &mut self.slots {
            if other.slots.get(slot).map_or(both_return, |other| other != used) {
                *used = Use::Read;
            }
        }
        for (&slot, &used) in &other.slots {
            self.slots.entry(slot).or_insert(if both_return { Use::Read } else { used });
        }
        self.returns |= other.returns;
    }
}

struct Analysis {
    /// Marks the slots that are added into the result somewhere. No others are followed, which keeps large programs
    /// cheap.
    feeds_result: Vec<bool>,
    /// Marks the slots that are assigned after the first block.
    varies: Vec<bool>,
    at_start: Vec<Uses>,
}

impl Analysis {
    fn new(program: &Program) -> Analysis {
        let mut varies = vec![false; program.slots.len()];
        for instr in program.blocks[1..].iter().flat_map(|block| &block.instrs) {
            instr.targets().iter().for_each(|slot| varies[slot.index()] = true);
        }
        let at_start = vec![Uses::default(); program.blocks.len()];
        let mut analysis = Analysis { feeds_result: feeding_result(program), varies, at_start };
        let order = reverse_post_order(program);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for id in order.iter().rev() {
                let block = &program.blocks[id.index()];
                let mut uses = analysis.before_exit(block);
                block.instrs.iter().rev().for_each(|instr| analysis.step_back(instr, &mut uses));
                changed |= analysis.at_start[id.index()] != uses;
                analysis.at_start[id.index()] = uses;
            }
        }
        analysis
    }

    fn before_exit(&self, block: &Block) -> Uses {
        let mut uses = Uses { returns: matches!(block.exit, Exit::Return(_)), ..Uses::default() };
        let used = if uses.returns { Use::Added(Num::ONE) } else { Use::Read };
        block.exit.successors().iter().for_each(|next| uses.merge(&self.at_start[next.index()]));
        block.exit.operands().iter().for_each(|&operand| self.record(operand, used, &mut uses));
        uses
    }

    fn step_back(&self, instr: &Instr, uses: &mut Uses) {
        let target = overwritten(instr).filter(|slot| self.feeds_result[slot.index()]);
        match (target.and_then(|slot| uses.slots.remove(&slot)), target.and_then(|_| linear_terms(instr))) {
            // Its use may not have come round the loop yet.
            (None, Some(_)) => {}
            (Some(Use::Added(outer)), Some(terms)) => {
                for (operand, factor) in terms {
                    let product = BinaryOp::Mul.apply(Kind::Num, outer, factor);
                    self.record(operand, product.map_or(Use::Read, Use::Added), uses);
                }
            }
            _ => {
                instr.for_each_operand(|&operand| self.record(operand, Use::Read, uses));
                if let Instr::Store { slots, .. } = instr {
                    slots.iter().for_each(|&slot| self.record(slot.into(), Use::Read, uses));
                }
            }
        }
    }

    fn record(&self, operand: Operand, used: Use, uses: &mut Uses) {
        if let Some(slot) = operand.slot().filter(|slot| self.feeds_result[slot.index()]) {
            uses.add(slot, used);
        }
    }
}

/// Returns the operands and their factors, if the instruction works out a sum of constant multiples of them.
fn linear_terms(instr: &Instr) -> Option<Vec<(Operand, Num)>> {
    let minus_one = Num::int(-1);
    Some(match *instr {
        Instr::Copy { from, .. } | Instr::Unary { op: UnaryOp::Float, arg: from, .. } => vec![(from, Num::ONE)],
        Instr::Unary { op: UnaryOp::Negate, arg, .. } => vec![(arg, minus_one)],
        Instr::Binary { op, left, right, .. } => match (op, left.constant(), right.constant()) {
            (BinaryOp::Add, ..) => vec![(left, Num::ONE), (right, Num::ONE)],
            (BinaryOp::Sub, ..) => vec![(left, Num::ONE), (right, minus_one)],
            (BinaryOp::Mul, Some(factor), _) => vec![(right, factor)],
            (BinaryOp::Mul, _, Some(factor)) => vec![(left, factor)],
            (BinaryOp::Div, _, Some(divisor)) => vec![(left, BinaryOp::Div.apply(Kind::Num, Num::ONE, divisor).ok()?)],
            _ => return None,
        },
        _ => return None,
    })
}

fn feeding_result(program: &Program) -> Vec<bool> {
    let mut sources = vec![Vec::new(); program.slots.len()];
    for instr in program.instrs() {
        for (operand, _) in linear_terms(instr).unwrap_or_default() {
            sources[instr.targets()[0].index()].extend(operand.slot());
        }
    }
    let returned = program.blocks.iter().filter(|block| matches!(block.exit, Exit::Return(_)));
    let mut pending: Vec<_> = returned.flat_map(|block| block.exit.operands()).filter_map(|it| it.slot()).collect();
    let mut feeds = vec![false; program.slots.len()];
    while let Some(slot) = pending.pop() {
        feeds[slot.index()] = true;
        pending.append(&mut sources[slot.index()]);
    }
    feeds
}
