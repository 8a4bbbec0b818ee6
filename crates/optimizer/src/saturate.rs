//! Stops a counter where nothing can tell its further values apart, so that a `while` loop has finitely many states.
//!
//! Each value gets a window, worked backwards from its uses: all values at or past one end of it lead to the same run.
//! A count that never falls, and is only compared with 100, has a window that ends at 101. One that may fall again has
//! no such end. The head of each `while` loop, and of each long `for`, then clamps its unbounded values to their windows.

use crate::Range;
use crate::analysis::Analysis;
use crate::condense::MOST_BINOMIAL_ROUNDS;
use crate::fact::{DeadSums, Fact, is_comparison};
use crate::graph::Dominators;
use crate::ssa::Ssa;
use theorycraft_ir::{BinaryOp, Block, BlockId, Instr, Kind, Operand, Program, Slot, Span};

/// The range analysis widens to no finite bound past this one.
const FAR: i64 = 1 << 30;
/// An end that still moves after this many passes is taken to move for ever.
const PASSES_BEFORE_WIDENING: usize = 8;

/// Takes an optimised or a scaled program, and gives nothing if it has no such counter.
///
/// Runs have the same rolls, choices, tallies and result, but a clamped counter no longer overflows.
pub fn saturate(program: &Program) -> Option<Program> {
    if !program.blocks.iter().any(starts_long_round) {
        return None;
    }
    let mut ssa = crate::single_assignment(program.clone(), DeadSums::Keep, &[]);
    let tree = Dominators::new(&ssa.program);
    let (uses, facts) = uses(&ssa, &tree);
    let windows = windows(&uses, facts.len());
    let mut changed = false;
    for head in long_heads(&ssa, &tree) {
        for position in 0..ssa.params[head.index()].len() {
            let slot = ssa.params[head.index()][position];
            let (Some(range), Some(window)) = (facts[slot.index()].int(), windows[slot.index()]) else { continue };
            // A clamp stays within the range, as the windows of other values rest on that.
            if range.high > FAR && window.high < range.high {
                clamp(&mut ssa, head, position, BinaryOp::Min, window.high.max(range.low));
                changed = true;
            }
            if range.low < -FAR && window.low > range.low {
                clamp(&mut ssa, head, position, BinaryOp::Max, window.low.min(range.high));
                changed = true;
            }
        }
    }
    changed.then(|| crate::finish(crate::simplified(ssa.into_program())))
}

/// Says whether the block counts a round of a `while`, or of a `for` that is too long for a binomial.
fn starts_long_round(block: &Block) -> bool {
    match block.instrs[..] {
        [Instr::Step { bounded: true, .. }, Instr::Binary { right: Operand::Const(last), .. }] => {
            last.is_int() && last.as_int() > MOST_BINOMIAL_ROUNDS
        }
        _ => block.instrs.iter().any(|instr| matches!(instr, Instr::Step { bounded: false, .. })),
    }
}

/// Returns the blocks that start a loop with such a round anywhere in it.
fn long_heads(ssa: &Ssa, tree: &Dominators) -> Vec<BlockId> {
    let is_long =
        |head: &BlockId| tree.loop_blocks(*head).iter().any(|it| starts_long_round(&ssa.program.blocks[it.index()]));
    tree.order.iter().copied().filter(|head| !ssa.params[head.index()].is_empty()).filter(is_long).collect()
}

fn clamp(ssa: &mut Ssa, head: BlockId, position: usize, op: BinaryOp, limit: i64) {
    let to = ssa.params[head.index()][position];
    let arriving = ssa.add_slot_like(to);
    ssa.params[head.index()][position] = arriving;
    let (left, right) = (arriving.into(), Operand::int(limit));
    let instr = Instr::Binary { to, op, kind: Kind::Int, left, right, span: Span::default() };
    ssa.program.blocks[head.index()].instrs.insert(0, instr);
}

/// Says how one use of a slot bears on its window.
#[derive(Clone, Copy)]
enum Use {
    /// The use tells apart the values in this range.
    Tests(Range),
    /// The slot is the left operand, the other operand lies in the range, and the result goes to the target.
    Feeds(Slot, BinaryOp, Range),
    /// The slot is subtracted from a value in the range.
    TakenFrom(Slot, Range),
}

/// Returns every use of a slot in the order of the code, and what is known of each slot.
fn uses(ssa: &Ssa, tree: &Dominators) -> (Vec<(Slot, Use)>, Vec<Fact>) {
    let mut analysis = Analysis::new(ssa, tree, DeadSums::Keep);
    let mut found = Vec::new();
    let mut add = |operand: Operand, used: Use| found.extend(operand.slot().map(|slot| (slot, used)));
    let copied_to = |to: Slot| Use::Feeds(to, BinaryOp::Add, Range::only(0));
    for &id in &tree.order {
        if !analysis.enter(ssa, id) {
            continue;
        }
        let block = &ssa.program.blocks[id.index()];
        for instr in &block.instrs {
            match *instr {
                Instr::Copy { to, from } if !ssa.in_memory[to.index()] => add(from, copied_to(to)),
                Instr::Select { to, index, ref options } => {
                    add(index, Use::Tests(Range::ALL));
                    options.iter().for_each(|&option| add(option, copied_to(to)));
                }
                Instr::Binary { to, op, left, right, .. }
                    if let Some((a, b)) = analysis.fact(left).int().zip(analysis.fact(right).int()) =>
                {
                    let [of_left, of_right] = operand_uses(to, op, a, b);
                    add(left, of_left);
                    add(right, of_right);
                }
                _ => instr.for_each_operand(|&operand| add(operand, Use::Tests(Range::ALL))),
            }
            let inference = analysis.infer(instr);
            analysis.record(ssa, instr, inference.result);
        }
        block.exit.operands().iter().for_each(|&operand| add(operand, Use::Tests(Range::ALL)));
        for next in block.exit.successors() {
            ssa.params[next.index()].iter().zip(&ssa.args[id.index()]).for_each(|(&to, &arg)| add(arg, copied_to(to)));
        }
    }
    (found, analysis.into_facts())
}

fn operand_uses(to: Slot, op: BinaryOp, left: Range, right: Range) -> [Use; 2] {
    let around = |other: Range| Use::Tests(Range::new(other.low.saturating_sub(1), other.high.saturating_add(1)));
    let scaled = |by: Range| match by.constant() {
        Some(1..) => Use::Feeds(to, op, by),
        _ => Use::Tests(Range::ALL),
    };
    match op {
        _ if is_comparison(op) => [around(right), around(left)],
        BinaryOp::Add | BinaryOp::Min | BinaryOp::Max => [Use::Feeds(to, op, right), Use::Feeds(to, op, left)],
        BinaryOp::Sub => [Use::Feeds(to, BinaryOp::Add, negated(right)), Use::TakenFrom(to, left)],
        BinaryOp::Mul => [scaled(right), scaled(left)],
        BinaryOp::FloorDiv => [scaled(right), Use::Tests(Range::ALL)],
        _ => [Use::Tests(Range::ALL); 2],
    }
}

/// Returns the window of each slot that has a use. The extreme `Int`s stand for no end.
fn windows(uses: &[(Slot, Use)], slots: usize) -> Vec<Option<Range>> {
    let mut windows: Vec<Option<Range>> = vec![None; slots];
    for pass in 0.. {
        let mut changed = false;
        for &(slot, used) in uses.iter().rev() {
            let Some(needed) = window_for(used, &windows) else { continue };
            let known = windows[slot.index()];
            let mut wider = known.map_or(needed, |known| known.hull(needed));
            if let Some(known) = known.filter(|_| pass >= PASSES_BEFORE_WIDENING) {
                wider.low = if wider.low < known.low { i64::MIN } else { wider.low };
                wider.high = if wider.high > known.high { i64::MAX } else { wider.high };
            }
            changed |= windows[slot.index()].replace(wider) != Some(wider);
        }
        if !changed {
            break;
        }
    }
    windows
}

fn window_for(used: Use, windows: &[Option<Range>]) -> Option<Range> {
    Some(match used {
        Use::Tests(range) => range,
        Use::TakenFrom(to, from) => negated(before_adding(windows[to.index()]?, from)),
        Use::Feeds(to, op, other) => {
            let result = windows[to.index()]?;
            let factor = other.low;
            match op {
                BinaryOp::Min => Range::new(result.low.min(other.high), result.high.min(other.high)),
                BinaryOp::Max => Range::new(result.low.max(other.low), result.high.max(other.low)),
                BinaryOp::Mul => moved(result, |low| low.div_euclid(factor), |high| high.div_euclid(factor) + 1),
                BinaryOp::FloorDiv => {
                    moved(result, |low| low.saturating_mul(factor), |high| high.saturating_mul(factor))
                }
                _ => before_adding(result, other),
            }
        }
    })
}

/// Returns the window of a value, from that of its sum with something in `other`.
fn before_adding(sum: Range, other: Range) -> Range {
    moved(
        sum,
        |low| if other.high == i64::MAX { i64::MIN } else { low.saturating_sub(other.high) },
        |high| if other.low == i64::MIN { i64::MAX } else { high.saturating_sub(other.low) },
    )
}

/// Changes each end that there is.
fn moved(window: Range, low: impl Fn(i64) -> i64, high: impl Fn(i64) -> i64) -> Range {
    Range::new(
        if window.low == i64::MIN { i64::MIN } else { low(window.low) },
        if window.high == i64::MAX { i64::MAX } else { high(window.high) },
    )
}

fn negated(range: Range) -> Range {
    Range::new(if range.high == i64::MAX { i64::MIN } else { range.high.saturating_neg() }, range.low.saturating_neg())
}
