//! Prepares a program for a code generator: SSA form, with the ranges that let it leave out checks.

use crate::analysis::Analysis;
use crate::fact::DeadSums;
use crate::graph::Dominators;
use crate::rename::stored_slots;
use crate::{Liveness, Range, Ssa};
use theorycraft_ir::{BlockId, Program, Slot};

/// This many live slots are high register pressure. A slot that is under it in enough blocks is kept in memory.
const HIGH_PRESSURE: usize = 96;
const HIGH_PRESSURE_BLOCKS: usize = 64;

/// Tells what holds whenever a run comes to an instruction.
#[derive(Clone, Debug)]
pub struct Annotation {
    /// The ranges are in the order of `for_each_operand`. An operand that may be no `Int` has [`Range::ALL`].
    pub operands: Vec<Range>,
    /// It cannot fail. The weights of a safe roll are `Int`s whose sum is one.
    pub safe: bool,
}

#[derive(Clone, Debug)]
pub struct Annotated {
    pub ssa: Ssa,
    /// Lists the blocks that a run may reach, with an annotation for each instruction. A slot's assignment comes before
    /// its uses.
    pub blocks: Vec<(BlockId, Vec<Annotation>)>,
}

impl Annotated {
    /// `program` has been optimised or scaled. A run that fails there fails here, and on rare overflows so do others.
    pub fn new(program: &Program) -> Annotated {
        let mut ssa = crate::single_assignment(program.clone(), DeadSums::Keep, &slots_to_spill(program));
        crate::negations::invert_comparisons(&mut ssa);
        crate::hoist::hoist(&mut ssa);
        let tree = Dominators::new(&ssa.program);
        let mut analysis = Analysis::new(&ssa, &tree, DeadSums::Keep);
        let mut blocks: Vec<(BlockId, Vec<Annotation>)> = Vec::new();
        for &block in &tree.order {
            if analysis.enter(&ssa, block) {
                let annotations = ssa.program.blocks[block.index()].instrs.iter().map(|instr| {
                    let mut operands: Vec<Range> = Vec::new();
                    instr.for_each_operand(|&operand| operands.push(analysis.fact(operand).range()));
                    let inference = analysis.infer(instr);
                    analysis.record(&ssa, instr, inference.result);
                    Annotation { operands, safe: inference.safe }
                });
                blocks.push((block, annotations.collect()));
            }
        }
        Annotated { ssa, blocks }
    }
}

/// Allocating registers takes time for each live value in each block, and there are none for these anyway.
fn slots_to_spill(program: &Program) -> Vec<Slot> {
    let Some(liveness) = Liveness::if_affordable(program) else {
        return (0..program.slots.len() as u32).map(Slot).collect();
    };
    let mut is_stored = vec![false; program.slots.len()];
    program.instrs().flat_map(stored_slots).for_each(|slot| is_stored[slot.index()] = true);
    let mut blocks: Vec<usize> = vec![0; program.slots.len()];
    for id in (0..program.blocks.len() as u32).map(BlockId) {
        let live = || liveness.live_in(id).iter().filter(|slot| !is_stored[slot.index()]);
        if live().count() >= HIGH_PRESSURE {
            live().for_each(|slot| blocks[slot.index()] += 1);
        }
    }
    (0..).map(Slot).zip(blocks).filter(|&(_, blocks)| blocks >= HIGH_PRESSURE_BLOCKS).map(|(slot, _)| slot).collect()
}
