//! Finds the loops that only count their rounds, and makes them count down.

use crate::Liveness;
use crate::graph::Dominators;
use rustc_hash::FxHashSet;
use theorycraft_ir::{BinaryOp, Block, BlockId, Exit, Instr, Kind, Operand, Program, Slot, Span};

/// Describes `for _ in first..last`, with no choice in it.
pub(super) struct CountedLoop {
    pub head: BlockId,
    pub body: BlockId,
    pub exit: BlockId,
    /// This block counts the round and goes back to the head.
    pub latch: BlockId,
    /// These are its blocks, without the head.
    pub members: FxHashSet<BlockId>,
    pub counter: Slot,
    /// Only the head needs `last`, so runs that have equally many rounds left could be merged.
    pub forgets_its_end: bool,
    pub span: Span,
    last: Operand,
    test: Slot,
}

/// Returns the slot with which the loop that starts here counts down, if [`super::condense`] made it do so.
pub fn countdown(head: &Block) -> Option<Slot> {
    match head.instrs[..] {
        [Instr::Step { bounded: true, .. }, Instr::Binary { op: BinaryOp::Less, left, right, .. }]
            if left == Operand::int(-1) =>
        {
            right.slot()
        }
        _ => None,
    }
}

impl CountedLoop {
    pub fn all(program: &Program, liveness: &Liveness) -> Vec<CountedLoop> {
        let tree = Dominators::new(program);
        tree.order.iter().filter_map(|&head| CountedLoop::at(head, program, &tree, liveness)).collect()
    }

    fn at(head: BlockId, program: &Program, tree: &Dominators, liveness: &Liveness) -> Option<CountedLoop> {
        let block = |id: &BlockId| &program.blocks[id.index()];
        let [
            Instr::Step { bounded: true, span },
            Instr::Binary { to: test, op: BinaryOp::LessOrEqual, kind: Kind::Int, left, right: last, .. },
        ] = block(&head).instrs[..]
        else {
            return None;
        };
        let Exit::Branch { condition, then: body, otherwise: exit } = block(&head).exit else { return None };
        let (counter, &[latch]) = (left.slot()?, &tree.latches(head)[..]) else { return None };
        let mut members = tree.loop_blocks(head);
        members.remove(&head);
        let instrs = || members.iter().flat_map(|id| &block(id).instrs);
        let writes = |slot: Slot| instrs().filter(|instr| instr.targets().contains(&slot)).count();
        let reads = |slot: Slot| {
            let mut found = members.iter().flat_map(|id| block(id).exit.operands()).copied().collect::<Vec<_>>();
            instrs().for_each(|instr| instr.for_each_operand(|&operand| found.push(operand)));
            found.iter().filter(|operand| operand.slot() == Some(slot)).count()
        };
        let is_live = |at: BlockId, slot: Slot| liveness.live_in(at).contains(&slot);
        let outlives = |slot: Slot| {
            let next = members.iter().chain([&head]).flat_map(|id| block(id).exit.successors());
            next.filter(|next| *next != head && !members.contains(next)).any(|next| is_live(next, slot))
        };
        let is_counted = condition == test.into()
            && members.contains(&body)
            && !members.contains(&exit)
            && matches!(block(&latch).exit, Exit::Jump(_))
            && block(&latch).instrs.iter().any(|instr| is_increment(instr, counter))
            && (reads(counter), writes(counter)) == (1, 1)
            && !outlives(counter)
            && !is_live(body, test)
            && !is_live(exit, test)
            && last.slot().is_none_or(|last| last != test && writes(last) == 0)
            && !instrs().any(|instr| matches!(instr, Instr::Choose { .. }));
        let forgets_its_end = last.slot().is_some_and(|last| reads(last) == 0 && !outlives(last));
        is_counted.then_some(CountedLoop {
            head,
            body,
            exit,
            latch,
            members,
            counter,
            forgets_its_end,
            span,
            last,
            test,
        })
    }

    /// Appends an operation on `Int`s, and returns its result.
    pub fn define(&self, program: &mut Program, instrs: &mut Vec<Instr>, op: BinaryOp, args: [Operand; 2]) -> Operand {
        let to = program.add_slot(Kind::Int);
        instrs.push(Instr::Binary { to, op, kind: Kind::Int, left: args[0], right: args[1], span: self.span });
        to.into()
    }

    /// Appends the code for one less than the number of rounds, which unlike that number always fits an `Int`.
    pub fn rounds_after_the_first(&self, program: &mut Program, instrs: &mut Vec<Instr>) -> Operand {
        let before = self.define(program, instrs, BinaryOp::Sub, [self.counter.into(), Operand::int(1)]);
        let last = self.define(program, instrs, BinaryOp::Max, [self.last, before]);
        self.define(program, instrs, BinaryOp::Sub, [last, self.counter.into()])
    }

    /// Moves the head to a new block, so that its old one is passed only on the way in.
    pub fn move_head(&self, program: &mut Program) -> BlockId {
        let moved = program.add_block(program.blocks[self.head.index()].clone());
        program.blocks[self.latch.index()].exit = Exit::Jump(moved);
        moved
    }

    pub fn count_down(&self, program: &mut Program) {
        let CountedLoop { counter, span, .. } = *self;
        let (head, mut instrs) = (self.move_head(program), Vec::new());
        let from = self.rounds_after_the_first(program, &mut instrs);
        instrs.push(Instr::Copy { to: counter, from });
        program.blocks[self.head.index()] = Block { instrs, exit: Exit::Jump(head) };
        let binary = |to, op, left, right| Instr::Binary { to, op, kind: Kind::Int, left, right, span };
        program.blocks[head.index()].instrs[1] = binary(self.test, BinaryOp::Less, Operand::int(-1), counter.into());
        for instr in program.blocks[self.latch.index()].instrs.iter_mut().filter(|it| is_increment(it, counter)) {
            *instr = binary(counter, BinaryOp::Sub, counter.into(), Operand::int(1));
        }
    }
}

fn is_increment(instr: &Instr, counter: Slot) -> bool {
    matches!(*instr, Instr::Binary { to, op: BinaryOp::Add, left, right, .. }
        if to == counter && left == counter.into() && right == Operand::int(1))
}
