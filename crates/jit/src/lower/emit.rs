//! Emits the small pieces that all instructions are made of: constants, memory accesses and guards.

use super::state::Lowering;
use crate::assembler::{Frequency, Op, Test, Type, Unary, Value};

const BYTES_IN_A_WORD: usize = 8;

impl Lowering<'_> {
    pub(super) fn constant(&mut self, value: i64) -> Value {
        self.out.constant(value)
    }

    pub(super) fn compare_to(&mut self, condition: Test, value: Value, other: i64) -> Value {
        let other = self.constant(other);
        self.out.compare(condition, value, other)
    }

    pub(super) fn widen(&mut self, flag: Value) -> Value {
        self.out.unary(Unary::Widen, flag)
    }

    pub(super) fn load_at(&mut self, of: Type, base: Value, position: usize) -> Value {
        self.out.load(of, base, position * BYTES_IN_A_WORD)
    }

    pub(super) fn store_at(&mut self, value: Value, base: Value, position: usize) {
        self.out.store(value, base, position * BYTES_IN_A_WORD);
    }

    pub(super) fn load(&mut self, position: usize) -> Value {
        self.load_at(Type::Word, self.frame, position)
    }

    pub(super) fn store(&mut self, value: Value, position: usize) {
        self.store_at(value, self.frame, position);
    }

    /// `stride` counts words.
    pub(super) fn address(&mut self, base: Value, index: Value, stride: i64) -> Value {
        let bytes = stride * BYTES_IN_A_WORD as i64;
        let offset = match self.out.known(index) {
            Some(index) => self.constant(index.wrapping_mul(bytes)),
            None if bytes.count_ones() == 1 => {
                self.out.binary_with(Op::ShiftLeft, index, i64::from(bytes.trailing_zeros()))
            }
            None => self.out.binary_with(Op::Mul, index, bytes),
        };
        self.out.binary(Op::Add, base, offset)
    }

    pub(super) fn require(&mut self, condition: Value) {
        let next = self.out.block(Frequency::Common);
        self.out.branch(condition, next, self.bail_out);
        self.out.enter(next);
    }

    pub(super) fn forbid(&mut self, condition: Value) {
        let next = self.out.block(Frequency::Common);
        self.out.branch(condition, self.bail_out, next);
        self.out.enter(next);
    }
}
