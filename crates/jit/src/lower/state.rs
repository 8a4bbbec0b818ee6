//! The state that all parts of the lowering share.

use crate::assembler::{Assembler, Block, Value, Variable};
use crate::frame::{Layout, WORDS_IN_A_NUM};
use crate::host::HostCall;
use std::collections::HashMap;
use theorycraft_ir::{Kind, Num};
use theorycraft_optimizer::Ssa;

pub(super) struct Lowering<'a> {
    pub out: &'a mut dyn Assembler,
    pub ssa: &'a Ssa,
    pub frame: Value,
    pub layout: Layout,
    pub host_calls: Vec<HostCall>,
    pub tables: Tables,
    pub values: Vec<Option<Scalar>>,
    /// Holds the position in the frame of each slot in memory.
    pub cells: Vec<Option<usize>>,
    pub blocks: Vec<Option<Block>>,
    pub bail_out: Block,
    pub rng: [Variable; 4],
    pub fuel: Variable,
}

#[derive(Clone, Copy)]
pub(super) enum Scalar {
    Int(Value),
    Double(Value),
    /// This is a quotient of `Int`s, which is reduced only if some use needs that. `bottom` is positive.
    Quotient {
        top: Value,
        bottom: Value,
        exact_in_doubles: bool,
    },
    /// These are the two words that [`Num::words`] gives.
    Words([Value; 2]),
}

/// Holds constant data that the code reads.
#[derive(Default)]
pub(super) struct Tables {
    pub words: Vec<Vec<i64>>,
    pub columns: HashMap<(*const [Num], Kind), i64>,
}

impl Tables {
    pub fn add(&mut self, words: Vec<i64>) -> i64 {
        let address = words.as_ptr().expose_provenance() as i64;
        self.words.push(words);
        address
    }

    pub fn add_values(&mut self, values: &[Num], kind: Kind) -> i64 {
        self.add(values.iter().flat_map(|value| value.words().into_iter().take(width(kind))).collect())
    }
}

pub fn width(kind: Kind) -> usize {
    if kind == Kind::Int { 1 } else { WORDS_IN_A_NUM }
}
