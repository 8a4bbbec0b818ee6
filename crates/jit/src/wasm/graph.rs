//! A function while it is being written: blocks of encoded instructions, whose values have no locals yet.

use crate::assembler::{Block, Frequency, Value};
use wasm_encoder::InstructionSink;

/// The types that a local may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Flag,
    Word,
    Double,
}

/// A constant is written out at each use, so it needs no local.
#[derive(Clone, Copy)]
pub(super) enum Definition {
    Local(Class),
    Word(i64),
    Double(f64),
}

/// Marks where a value is read from its local, or written to it.
pub(super) struct Access {
    pub offset: usize,
    pub value: Value,
    pub is_write: bool,
}

/// A branch or a table finds its 32-bit operand on the stack.
pub(super) enum Exit {
    Jump(Block),
    Branch([Block; 2]),
    /// The last target is the default.
    Table(Vec<Block>),
    Return(bool),
}

pub(super) struct Node {
    pub code: Vec<u8>,
    pub accesses: Vec<Access>,
    pub params: Vec<Value>,
    pub exit: Exit,
    pub frequency: Frequency,
}

/// The function starts at the first node.
#[derive(Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    pub values: Vec<Definition>,
    /// Instructions are added to this node.
    pub current: usize,
}

impl Exit {
    pub fn targets(&self) -> &[Block] {
        match self {
            Exit::Jump(target) => std::slice::from_ref(target),
            Exit::Branch(targets) => targets,
            Exit::Table(targets) => targets,
            Exit::Return(_) => &[],
        }
    }
}

impl Block {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

impl Graph {
    pub fn add_node(&mut self, frequency: Frequency) -> Block {
        let (code, accesses, params) = Default::default();
        self.nodes.push(Node { code, accesses, params, exit: Exit::Return(false), frequency });
        Block(self.nodes.len() as u32 - 1)
    }

    pub fn define(&mut self, definition: Definition) -> Value {
        self.values.push(definition);
        Value(self.values.len() as u32 - 1)
    }

    pub fn class(&self, value: Value) -> Class {
        match self.values[value.0 as usize] {
            Definition::Local(class) => class,
            Definition::Word(_) => Class::Word,
            Definition::Double(_) => Class::Double,
        }
    }

    /// Puts the values on the stack, and lets instructions follow.
    pub fn push(&mut self, values: &[Value]) -> InstructionSink<'_> {
        for &value in values {
            match self.values[value.0 as usize] {
                Definition::Local(_) => self.access(value, false),
                Definition::Word(word) => _ = self.sink().i64_const(word),
                Definition::Double(double) => _ = self.sink().f64_const(double.into()),
            }
        }
        self.sink()
    }

    /// Takes a new value off the stack.
    pub fn pop(&mut self, class: Class) -> Value {
        let value = self.define(Definition::Local(class));
        self.pop_into(value);
        value
    }

    pub fn pop_into(&mut self, value: Value) {
        self.access(value, true);
    }

    pub fn sink(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.nodes[self.current].code)
    }

    pub fn end(&mut self, exit: Exit) {
        self.nodes[self.current].exit = exit;
    }

    fn access(&mut self, value: Value, is_write: bool) {
        let node = &mut self.nodes[self.current];
        node.accesses.push(Access { offset: node.code.len(), value, is_write });
    }
}
