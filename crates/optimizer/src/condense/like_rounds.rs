//! Replaces a loop of independent, like rounds by how many rounds have each outcome, which is a chain of binomials.

use super::counted::CountedLoop;
use super::increments::Increment;
use std::collections::BTreeMap;
use theorycraft_ir::{BigRatio, BinaryOp, Block, Exit, Instr, Kind, Num, Operand, Program, Roll, Slot};

/// A longer loop stays: a binomial's weights grow with its count, while a loop's counter may stop at a threshold.
pub(crate) const MOST_BINOMIAL_ROUNDS: i64 = 1_000;

/// Says whether it did. Several outcomes that add to one total are better left to the loop, which is a convolution.
pub(super) fn roll_at_once(
    program: &mut Program,
    counted: &CountedLoop,
    increments: BTreeMap<Increment, BigRatio>,
) -> bool {
    let mut changed: Vec<Slot> = increments.keys().flatten().map(|&(slot, _)| slot).collect();
    changed.sort_unstable();
    let shares_a_total = changed.windows(2).any(|pair| pair[0] == pair[1]);
    if increments.len() < 2 || (increments.len() > 2 && shares_a_total) {
        return false;
    }
    let mut outcomes: Vec<(Increment, BigRatio)> = increments.into_iter().collect();
    let after = &program.blocks[counted.exit.index()].instrs;
    outcomes.sort_by_cached_key(|(increment, _)| (increment.is_empty(), first_use(after, increment)));
    let Some(odds) = conditional_odds(&outcomes) else { return false };

    let (mut entry, mut instrs) = (Vec::new(), Vec::new());
    let later = counted.rounds_after_the_first(program, &mut entry);
    let is_short = counted.define(program, &mut entry, BinaryOp::Less, [later, Operand::int(MOST_BINOMIAL_ROUNDS)]);
    let mut left = counted.define(program, &mut instrs, BinaryOp::Add, [later, Operand::int(1)]);
    let span = counted.span;
    for ((increment, _), odds) in outcomes.iter().zip(odds) {
        let mut count = left;
        if odds != Num::ONE {
            let to = program.add_slot(Kind::Int);
            instrs.push(Instr::Roll { to, roll: Roll::Binomial { count, odds: odds.into() }, span });
            count = to.into();
            left = counted.define(program, &mut instrs, BinaryOp::Sub, [left, count]);
        }
        for &(to, by) in increment {
            let right = counted.define(program, &mut instrs, BinaryOp::Mul, [count, Operand::int(by.saturating_abs())]);
            let op = if by < 0 { BinaryOp::Sub } else { BinaryOp::Add };
            instrs.push(Instr::Binary { to, op, kind: Kind::Int, left: to.into(), right, span });
        }
    }
    let otherwise = counted.move_head(program);
    let then = program.add_block(Block { instrs, exit: Exit::Jump(counted.exit) });
    let exit = Exit::Branch { condition: is_short, then, otherwise };
    program.blocks[counted.head.index()] = Block { instrs: entry, exit };
    true
}

fn first_use(instrs: &[Instr], increment: &Increment) -> usize {
    let is_unread = |instr: &&Instr| increment.iter().all(|&(slot, _)| !reads(instr, slot));
    instrs.iter().take_while(is_unread).count()
}

fn reads(instr: &Instr, slot: Slot) -> bool {
    let mut found = false;
    instr.for_each_operand(|operand| found |= operand.slot() == Some(slot));
    found
}

/// Returns each outcome's probability given that it is none of those before, if each is an exact `Num`.
fn conditional_odds(outcomes: &[(Increment, BigRatio)]) -> Option<Vec<Num>> {
    let mut rest = BigRatio::ONE;
    let given_the_rest = |(_, p): &(Increment, BigRatio)| {
        let odds = Num::from_big(&(p / &rest)).ok().filter(|odds| !odds.is_double());
        rest -= p;
        odds
    };
    outcomes.iter().map(given_the_rest).collect()
}

/// Moves arithmetic up to the count that it needs, so that each count is used up before the next is rolled.
pub(super) fn use_counts_early(block: &mut Block) {
    const FURTHEST: usize = 2_000;
    let is_count = |instr: &Instr| matches!(instr, Instr::Roll { roll, .. } if roll.is_count());
    let instrs = &mut block.instrs;
    for index in instrs.iter().position(is_count).unwrap_or(instrs.len())..instrs.len() {
        let moved = &instrs[index];
        if !is_plain(moved) {
            continue;
        }
        let to = moved.targets()[0];
        let lets_pass = |earlier: &&Instr| {
            (is_plain(earlier) || is_count(earlier))
                && !reads(earlier, to)
                && earlier.targets().iter().all(|&slot| slot != to && !reads(moved, slot))
        };
        let passed = instrs[..index].iter().rev().take(FURTHEST).take_while(lets_pass).count();
        instrs[index - passed..=index].rotate_right(1);
    }
}

fn is_plain(instr: &Instr) -> bool {
    matches!(instr, Instr::Copy { .. } | Instr::Select { .. } | Instr::Unary { .. } | Instr::Binary { .. })
}
