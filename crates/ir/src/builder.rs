//! Writes a program instruction by instruction, folding what is already known.

use crate::{
    BinaryOp, Block, BlockId, Exit, FaceOrder, Instr, Kind, Operand, Program, Roll, Slot, SlotInfo, Span, UnaryOp,
};

/// After an exit there is no current block, and whatever is written is dropped until [`Builder::enter`].
#[derive(Debug)]
pub struct Builder {
    pub program: Program,
    current: Option<BlockId>,
    reached: Vec<bool>,
    pub face_order: FaceOrder,
    /// The blocks that unmet conditions lead to, and the first of those conditions.
    rejections: (Vec<BlockId>, Option<Span>),
}

pub struct Trial {
    outer: Option<BlockId>,
    own: BlockId,
}

impl Default for Builder {
    fn default() -> Builder {
        let mut builder = Builder {
            program: Program::default(),
            current: Some(BlockId::ENTRY),
            reached: Vec::new(),
            face_order: FaceOrder::default(),
            rejections: Default::default(),
        };
        builder.block();
        builder.reached[0] = true;
        builder
    }
}

impl Builder {
    pub fn slot(&mut self, kind: Kind) -> Slot {
        self.program.slots.push(SlotInfo { kind, name: None });
        Slot(self.program.slots.len() as u32 - 1)
    }

    pub fn block(&mut self) -> BlockId {
        self.program.blocks.push(Block { instrs: Vec::new(), exit: Exit::Return(Vec::new()) });
        self.reached.push(false);
        BlockId(self.program.blocks.len() as u32 - 1)
    }

    /// Returns the block being written, unless no run can get here.
    pub fn current(&self) -> Option<BlockId> {
        self.current
    }

    /// Goes on in `block`, if anything has jumped to it, and says whether anything has.
    pub fn enter(&mut self, block: BlockId) -> bool {
        self.current = self.reached[block.index()].then_some(block);
        self.current.is_some()
    }

    /// Sets the current block aside, unfinished, to be entered again later.
    pub fn leave(&mut self) -> Option<BlockId> {
        self.current.take()
    }

    pub fn push(&mut self, instr: Instr) {
        if let Some(block) = self.current {
            self.program.blocks[block.index()].instrs.push(instr);
        }
    }

    pub fn exit(&mut self, exit: Exit) {
        let Some(block) = self.current.take() else { return };
        let exit = match exit {
            Exit::Branch { condition: Operand::Const(value), then, otherwise } => {
                Exit::Jump(if value.as_int() != 0 { then } else { otherwise })
            }
            Exit::Switch { index: Operand::Const(value), targets } => Exit::Jump(targets[value.as_int() as usize]),
            other => other,
        };
        for target in exit.successors() {
            self.reached[target.index()] = true;
        }
        self.program.blocks[block.index()].exit = exit;
    }

    pub fn jump(&mut self, target: BlockId) {
        self.exit(Exit::Jump(target));
    }

    pub fn branch(&mut self, condition: Operand, then: BlockId, otherwise: BlockId) {
        self.exit(Exit::Branch { condition, then, otherwise });
    }

    pub fn copy(&mut self, to: Slot, from: Operand) {
        self.push(Instr::Copy { to, from });
    }

    /// Writes the instruction that `make` builds around a new slot.
    pub fn define(&mut self, kind: Kind, make: impl FnOnce(Slot) -> Instr) -> Operand {
        let to = self.slot(kind);
        self.push(make(to));
        to.into()
    }

    /// An operation that would fail is written out, so that it fails only if a run reaches it.
    pub fn unary(&mut self, op: UnaryOp, kind: Kind, arg: Operand, span: Span) -> Operand {
        match arg.constant().map(|arg| op.apply(kind, arg)) {
            Some(Ok(value)) => value.into(),
            _ if op == UnaryOp::Not => {
                self.define_early(Kind::Int, &[arg], |to| Instr::Unary { to, op, kind, arg, span })
            }
            _ => self.define(op.result_kind(kind), |to| Instr::Unary { to, op, kind, arg, span }),
        }
    }

    pub fn binary(&mut self, op: BinaryOp, kind: Kind, left: Operand, right: Operand, span: Span) -> Operand {
        use BinaryOp::{Add, Div, FloorDiv, Mod, Mul, Pow, Sub};
        match left.constant().zip(right.constant()).map(|(left, right)| op.apply(kind, left, right)) {
            Some(Ok(value)) => value.into(),
            _ if matches!(op, Add | Sub | Mul | Div | FloorDiv | Mod | Pow) => {
                self.define(op.result_kind(kind), |to| Instr::Binary { to, op, kind, left, right, span })
            }
            _ => self.binary_early(op, kind, left, right, span),
        }
    }

    /// For an operation that does not fail, and so may be done as soon as a pool has its counts.
    pub fn binary_early(&mut self, op: BinaryOp, kind: Kind, left: Operand, right: Operand, span: Span) -> Operand {
        match left.constant().zip(right.constant()).map(|(left, right)| op.apply(kind, left, right)) {
            Some(Ok(value)) => value.into(),
            _ => self.define_early(op.result_kind(kind), &[left, right], |to| Instr::Binary {
                to,
                op,
                kind,
                left,
                right,
                span,
            }),
        }
    }

    /// As [`Builder::define`], but the instruction goes into a pass over the faces if its `operands` allow.
    pub fn define_early(&mut self, kind: Kind, operands: &[Operand], make: impl FnOnce(Slot) -> Instr) -> Operand {
        let Some(place) = self.face_order.place_for(&self.program, operands) else { return self.define(kind, make) };
        let to = self.slot(kind);
        self.face_order.put(place, to, make(to));
        to.into()
    }

    /// The pass in which to roll a pool from these operands, unless no run gets here.
    pub fn pass_for(&mut self, operands: &[Operand]) -> Option<usize> {
        Some(self.face_order.pass_for(&self.program, self.current?, operands))
    }

    /// Rolls the count of the face with this number, from 0 for the highest.
    pub fn roll_in_pass(&mut self, pass: usize, face: usize, roll: Roll<Operand>, span: Span) -> Operand {
        let to = self.slot(Kind::Int);
        self.face_order.put(self.face_order.place_of_roll(pass, face), to, Instr::Roll { to, roll, span });
        to.into()
    }

    /// Sets the current block aside, in order to find out whether something needs any instruction there.
    pub fn begin_trial(&mut self) -> Trial {
        let trial = Trial { outer: self.current, own: self.block() };
        self.reached[trial.own.index()] = self.current.is_some();
        self.enter(trial.own);
        trial
    }

    /// Drops all that was written since, apart from what went into earlier passes, and tells whether that was nothing.
    pub fn end_trial(&mut self, Trial { outer, own }: Trial) -> bool {
        let is_empty = self.current == Some(own) && self.program.blocks[own.index()].instrs.is_empty();
        self.reached[own.index()..].fill(false);
        self.current = outer;
        is_empty
    }

    /// Ends a path on which the condition at `span` is not met.
    pub fn reject(&mut self, span: Span) {
        self.rejections.0.extend(self.current);
        self.rejections.1.get_or_insert(span);
        self.exit(Exit::Fail { message: Default::default(), args: Vec::new(), span });
    }

    pub fn first_condition(&self) -> Option<Span> {
        self.rejections.1
    }

    pub fn roll(&mut self, roll: Roll<Operand>, span: Span) -> Operand {
        self.define(Kind::Int, |to| Instr::Roll { to, roll, span })
    }

    /// Returns the program without the blocks that nothing jumps to.
    pub fn finish(mut self) -> Program {
        self.face_order.finish(&mut self.program);
        let count_before =
            |kept: &mut u32, &reached: &bool| Some(BlockId(std::mem::replace(kept, *kept + u32::from(reached))));
        let renumbered: Vec<BlockId> = self.reached.iter().scan(0, count_before).collect();
        let mut reached = self.reached.iter();
        self.program.blocks.retain(|_| reached.next() == Some(&true));
        for target in self.program.blocks.iter_mut().flat_map(|block| block.exit.successors_mut()) {
            *target = renumbered[target.index()];
        }
        let rejections: Vec<_> = self.rejections.0.iter().map(|block| renumbered[block.index()]).collect();
        match self.rejections.1 {
            Some(span) => self.program.conditioned(&rejections, span),
            None => self.program,
        }
    }
}
