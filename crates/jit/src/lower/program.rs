//! Lowers a whole program: its blocks, its exits, and each instruction by its kind.

use super::state::{Lowering, Scalar, Tables};
use crate::assembler::{Assembler, Block, Frequency, Op, Test, Type};
use crate::frame::{self, Layout, Touched};
use crate::host::HostCall;
use theorycraft_ir::{BlockId, Exit, Instr, Kind, Operand};
use theorycraft_optimizer::{Annotated, Annotation, Range};

/// Up to this many cases, tests beat a jump through a table.
const MOST_TESTED_CASES: usize = 4;

pub(crate) struct Lowered {
    pub layout: Layout,
    pub host_calls: Vec<HostCall>,
    pub tables: Vec<Vec<i64>>,
}

/// `out` is at the start of a function that takes a frame.
pub(crate) fn lower(out: &mut dyn Assembler, annotated: &Annotated, param_words: usize) -> Lowered {
    let program = &annotated.ssa.program;
    let has_choices = program.instrs().any(|instr| matches!(instr, Instr::Offer { .. }));
    let annotations = annotated.blocks.iter().flat_map(|(_, annotations)| annotations);
    let mut lowering = Lowering {
        ssa: &annotated.ssa,
        frame: out.frame(),
        layout: Layout::new(
            program,
            param_words,
            has_choices,
            annotations.map(|annotation| annotation.operands.len()).max().unwrap_or(0),
        ),
        host_calls: Vec::new(),
        tables: Tables::default(),
        values: vec![None; program.slots.len()],
        cells: vec![None; program.slots.len()],
        blocks: vec![None; program.blocks.len()],
        bail_out: out.block(Frequency::Rare),
        rng: std::array::from_fn(|_| out.variable()),
        fuel: out.variable(),
        out,
    };
    lowering.place_arrays();
    lowering.program(&annotated.blocks, param_words);
    Lowered { layout: lowering.layout, host_calls: lowering.host_calls, tables: lowering.tables.words }
}

impl Lowering<'_> {
    fn program(&mut self, blocks: &[(BlockId, Vec<Annotation>)], param_words: usize) {
        self.load_rng();
        let fuel = self.load(frame::FUEL);
        self.out.assign(self.fuel, fuel);
        for (position, &param) in (self.layout.exchange..).step_by(param_words).zip(&self.ssa.program.params) {
            self.values[param.index()] = Some(self.load_scalar(self.kind(param), self.frame, position));
        }
        blocks[1..].iter().for_each(|&(id, _)| self.declare(id));
        for (id, annotations) in blocks {
            if let Some(block) = self.blocks[id.index()] {
                self.out.enter(block);
            }
            let block = &self.ssa.program.blocks[id.index()];
            block.instrs.iter().zip(annotations).for_each(|(instr, annotation)| self.instr(instr, annotation));
            self.exit(&block.exit, &self.ssa.args[id.index()]);
        }
        self.out.enter(self.bail_out);
        self.out.finish(false);
    }

    fn declare(&mut self, id: BlockId) {
        if matches!(self.ssa.program.blocks[id.index()].exit, Exit::Fail { .. })
            && self.ssa.params[id.index()].is_empty()
        {
            self.blocks[id.index()] = Some(self.out.block(Frequency::Rare));
            return;
        }
        let block = self.out.block(Frequency::Common);
        for &param in &self.ssa.params[id.index()] {
            self.values[param.index()] = Some(self.add_param(block, self.kind(param)));
        }
        self.blocks[id.index()] = Some(block);
    }

    fn instr(&mut self, instr: &Instr, annotation: &Annotation) {
        let value = match *instr {
            Instr::Copy { from, .. } => self.scalar(from),
            Instr::Unary { op, kind, arg, .. } => self.unary(instr, annotation, op, kind, arg),
            Instr::Binary { op, kind: Kind::Int, left, right, .. } => {
                match self.int_binary(annotation, op, left, right) {
                    Some(value) => Scalar::Int(value),
                    None => self.delegate(instr, Frequency::Common),
                }
            }
            Instr::Binary { op, left, right, .. } => self.num_binary(instr, annotation, op, left, right),
            Instr::CheckIndex { index, len, .. } => Scalar::Int(self.index(index, annotation.operands[0], len)),
            Instr::Select { to, index, ref options } => {
                self.select(self.kind(to), index, annotation.operands[0], options)
            }
            Instr::Lookup { to, index, ref column } => {
                self.lookup(self.kind(to), index, annotation.operands[0], column)
            }
            Instr::Store { ref slots, index, from } => {
                return self.store_element(slots, index, annotation.operands[0], from);
            }
            Instr::Roll { ref roll, .. } => Scalar::Int(self.roll(instr, annotation, roll)),
            Instr::Offer { key, .. } => return self.offer(key),
            Instr::Tally { first, key, amount } => return self.tally(first, key, annotation.operands[0], amount),
            Instr::Step { .. } => return self.step(instr),
            Instr::Choose { .. } | Instr::Ask { .. } | Instr::Emit { .. } => self.delegate(instr, Frequency::Common),
        };
        instr.targets().iter().for_each(|&to| self.assign(to, value));
    }

    fn offer(&mut self, key: Operand) {
        let (key, count) = (self.int(key), self.load(frame::OFFER_COUNT));
        let fits = self.compare_to(Test::UnsignedLess, count, frame::MOST_OFFERS as i64);
        self.require(fits);
        let address = self.address(self.frame, count, 1);
        self.store_at(key, address, self.layout.offers);
        let count = self.out.binary_with(Op::Add, count, 1);
        self.store(count, frame::OFFER_COUNT);
    }

    fn tally(&mut self, first: usize, key: Operand, range: Range, amount: Operand) {
        let key = self.index(key, range, self.layout.tally_count - first);
        let amount = self.double_of(amount);
        let address = self.address(self.frame, key, 1);
        let total = self.load_at(Type::Double, address, frame::TALLIES + first);
        let total = self.out.binary(Op::FloatAdd, total, amount);
        self.store_at(total, address, frame::TALLIES + first);
        if let Some(Touched { marks, count, list }) = self.layout.touched {
            let (listed, mark) = (self.load(count), self.load_at(Type::Word, address, marks + first));
            let (cell, end) = (self.out.binary_with(Op::Add, key, first as i64), self.address(self.frame, listed, 1));
            self.store_at(cell, end, list);
            let one = self.constant(1);
            self.store_at(one, address, marks + first);
            let is_new = self.out.binary(Op::Sub, one, mark);
            let listed = self.out.binary(Op::Add, listed, is_new);
            self.store(listed, count);
        }
    }

    fn step(&mut self, instr: &Instr) {
        let fuel = self.out.read(self.fuel);
        let fuel = self.out.binary_with(Op::Add, fuel, -1);
        let enough = self.compare_to(Test::GreaterOrEqual, fuel, 0);
        let refill = |this: &mut Self| this.delegate(instr, Frequency::Rare);
        let fuel = self.either(Kind::Int, enough, Frequency::Rare, |_| Scalar::Int(fuel), refill);
        let fuel = self.words(fuel, Kind::Int)[0];
        self.out.assign(self.fuel, fuel);
    }

    /// A block that no run reaches was left out.
    fn target(&self, id: BlockId) -> Block {
        self.blocks[id.index()].unwrap_or(self.bail_out)
    }

    fn exit(&mut self, exit: &Exit, args: &[Operand]) {
        match *exit {
            Exit::Jump(id) => {
                let mut words: Vec<_> = Vec::new();
                for (&param, &arg) in self.ssa.params[id.index()].iter().zip(args) {
                    let scalar = self.scalar(arg);
                    words.extend(self.words(scalar, self.kind(param)));
                }
                let target = self.target(id);
                self.out.jump(target, &words);
            }
            Exit::Branch { condition, then, otherwise } => {
                let (condition, then, otherwise) = (self.int(condition), self.target(then), self.target(otherwise));
                self.out.branch(condition, then, otherwise);
            }
            Exit::Switch { index, ref targets } => self.switch(index, targets),
            Exit::Return(ref result) => {
                self.hand_over(&result[..result.len().min(self.layout.result_count)]);
                self.out.finish(true);
            }
            Exit::Fail { .. } => self.out.finish(false),
        }
    }

    fn switch(&mut self, index: Operand, targets: &[BlockId]) {
        let index = self.int(index);
        let targets: Vec<Block> = targets.iter().map(|&id| self.target(id)).collect();
        let longest_run = targets.chunk_by(|a, b| a == b).max_by_key(|run| run.len());
        let usual = longest_run.map_or(self.bail_out, |run| run[0]);
        let others: Vec<(i64, &Block)> = (0..).zip(&targets).filter(|&(_, &target)| target != usual).collect();
        if others.len() > MOST_TESTED_CASES {
            return self.out.jump_table(index, &targets, usual);
        }
        for (case, &target) in others {
            let (matches, next) = (self.compare_to(Test::Equal, index, case), self.out.block(Frequency::Common));
            self.out.branch(matches, target, next);
            self.out.enter(next);
        }
        self.out.jump(usual, &[]);
    }
}
