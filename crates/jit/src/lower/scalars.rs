//! Moves scalars between registers, memory and the host.
//!
//! Calls to the host are here too, because only the host reduces a fraction, and a fraction is reduced to be stored.

use super::state::{Lowering, Scalar};
use crate::assembler::{Block, Frequency, Type, Unary, Value};
use crate::frame::{FAILED, WORDS_IN_A_NUM};
use crate::host::HostCall;
use theorycraft_ir::{Instr, Kind, Num, Operand, Slot};

impl Lowering<'_> {
    pub(super) fn kind(&self, slot: Slot) -> Kind {
        self.ssa.program.slots[slot.index()].kind
    }

    pub(super) fn scalar(&mut self, operand: Operand) -> Scalar {
        match operand {
            Operand::Const(value) => self.constant_scalar(value),
            Operand::Slot(slot) => match self.cells[slot.index()] {
                Some(position) => self.load_scalar(self.kind(slot), self.frame, position),
                None => self.values[slot.index()].expect("a slot's assignment comes before its uses"),
            },
        }
    }

    pub(super) fn int(&mut self, operand: Operand) -> Value {
        let scalar = self.scalar(operand);
        self.words(scalar, Kind::Int)[0]
    }

    pub(super) fn assign(&mut self, to: Slot, value: Scalar) {
        match (self.cells[to.index()], self.kind(to)) {
            (Some(position), kind) => self.store_scalar(value, kind, self.frame, position),
            (None, Kind::Int) => self.values[to.index()] = Some(Scalar::Int(self.words(value, Kind::Int)[0])),
            (None, Kind::Num) => self.values[to.index()] = Some(value),
        }
    }

    pub(super) fn constant_scalar(&mut self, value: Num) -> Scalar {
        match value.fraction() {
            None => Scalar::Double(self.out.double(value.to_f64())),
            Some((top, 1)) => Scalar::Int(self.constant(top)),
            Some(_) => Scalar::Words(value.words().map(|word| self.constant(word))),
        }
    }

    fn from_words(kind: Kind, mut word: impl FnMut(usize) -> Value) -> Scalar {
        if kind == Kind::Int { Scalar::Int(word(0)) } else { Scalar::Words(std::array::from_fn(word)) }
    }

    pub(super) fn add_param(&mut self, block: Block, kind: Kind) -> Scalar {
        Self::from_words(kind, |_| self.out.parameter(block))
    }

    pub(super) fn load_scalar(&mut self, kind: Kind, base: Value, position: usize) -> Scalar {
        Self::from_words(kind, |word| self.load_at(Type::Word, base, position + word))
    }

    pub(super) fn store_scalar(&mut self, value: Scalar, kind: Kind, base: Value, position: usize) {
        (position..).zip(self.words(value, kind)).for_each(|(position, word)| self.store_at(word, base, position));
    }

    pub(super) fn pick(&mut self, kind: Kind, condition: Value, then: Scalar, otherwise: Scalar) -> Scalar {
        if let (Scalar::Double(then), Scalar::Double(otherwise)) = (then, otherwise) {
            return Scalar::Double(self.out.select(condition, then, otherwise));
        }
        let (then, otherwise) = (self.words(then, kind), self.words(otherwise, kind));
        Self::from_words(kind, |word| self.out.select(condition, then[word], otherwise[word]))
    }

    /// Returns what a slot of that kind holds of a value.
    pub(super) fn words(&mut self, value: Scalar, kind: Kind) -> Vec<Value> {
        match (value, kind) {
            (Scalar::Int(top) | Scalar::Words([top, _]), Kind::Int) => vec![top],
            (Scalar::Int(top), Kind::Num) => vec![top, self.constant(1)],
            (Scalar::Words(words), Kind::Num) => words.to_vec(),
            (Scalar::Double(value), _) => {
                let words: [Value; 2] = [self.out.unary(Unary::ToBits, value), self.constant(0)];
                self.words(Scalar::Words(words), kind)
            }
            (Scalar::Quotient { top, bottom, .. }, _) => {
                let reduced = self.call_on_quotient(HostCall::Reduce, Frequency::Common, [top, bottom]);
                self.words(reduced, kind)
            }
        }
    }

    pub(super) fn call_on_quotient(&mut self, host_call: HostCall, frequency: Frequency, words: [Value; 2]) -> Scalar {
        self.store_scalar(Scalar::Words(words), Kind::Num, self.frame, self.exchanged(0));
        self.call(host_call, frequency)
    }

    /// Emits an if-else that gives a scalar. `frequency` is that of `otherwise`.
    pub(super) fn either(
        &mut self,
        kind: Kind,
        condition: Value,
        frequency: Frequency,
        then: impl FnOnce(&mut Self) -> Scalar,
        otherwise: impl FnOnce(&mut Self) -> Scalar,
    ) -> Scalar {
        let (first, join) = (self.out.block(Frequency::Common), self.out.block(Frequency::Common));
        let second = self.out.block(frequency);
        let result = self.add_param(join, kind);
        self.out.branch(condition, first, second);
        self.arm(first, then, kind, join);
        self.arm(second, otherwise, kind, join);
        self.out.enter(join);
        result
    }

    fn arm(&mut self, block: Block, body: impl FnOnce(&mut Self) -> Scalar, kind: Kind, join: Block) {
        self.out.enter(block);
        let value = body(self);
        let args = self.words(value, kind);
        self.out.jump(join, &args);
    }

    /// Returns the position of a `Num` in the row that is shared with the host.
    pub(super) fn exchanged(&self, index: usize) -> usize {
        self.layout.exchange + WORDS_IN_A_NUM * index
    }

    pub(super) fn hand_over(&mut self, operands: &[Operand]) {
        // Reducing an operand uses the same row, so all are reduced first.
        let reduce = |&operand: &Operand| -> Vec<Value> {
            let scalar = self.scalar(operand);
            self.words(scalar, Kind::Num)
        };
        let words: Vec<Value> = operands.iter().flat_map(reduce).collect();
        (self.exchanged(0)..).zip(words).for_each(|(position, word)| self.store(word, position));
    }

    /// Gives the answer to a host call whose operands are in place.
    pub(super) fn call(&mut self, host_call: HostCall, frequency: Frequency) -> Scalar {
        self.out.call_host(self.host_calls.len(), frequency);
        self.host_calls.push(host_call);
        self.load_scalar(Kind::Num, self.frame, self.exchanged(0))
    }

    /// Has the host execute an instruction.
    pub(super) fn delegate(&mut self, instr: &Instr, frequency: Frequency) -> Scalar {
        let mut operands: Vec<Operand> = Vec::new();
        instr.for_each_operand(|&operand| operands.push(operand));
        self.hand_over(&operands);
        let answer = self.call(HostCall::Execute(instr.clone(), operands.len()), frequency);
        let (failed, rest) = (self.load(FAILED), self.out.block(frequency));
        self.out.branch(failed, self.bail_out, rest);
        self.out.enter(rest);
        answer
    }
}
