//! The control-flow graph. Calls are inlined, and structs and arrays are flattened to scalar slots.
//!
//! Slots may be assigned many times, and each is assigned before it is read on every path that a run can take.

use crate::{BinaryOp, Kind, Label, Num, Question, Roll, Shape, Span, Template, UnaryOp};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Slot(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct BlockId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operand {
    Slot(Slot),
    Const(Num),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Program {
    /// A run starts at block 0, which nothing jumps to.
    pub blocks: Vec<Block>,
    pub slots: Vec<SlotInfo>,
    /// These are set from the arguments before a run.
    pub params: Vec<Slot>,
    pub result: Shape,
    pub tallies: Vec<TallyCell>,
    pub sites: Vec<ChoiceSite>,
    /// Holds the text of each [`Instr::Emit`] event, in a program that keeps its log.
    pub messages: Vec<Template>,
    /// In a program with a `given`, this one has the same parameters, and tells whether a first attempt meets them all.
    pub acceptance: Option<Arc<Program>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SlotInfo {
    pub kind: Kind,
    /// A part of a `var` or a loop's variable has its name in the rules, such as `me.hp`.
    pub name: Option<Arc<str>>,
}

/// A cell is one counter. A keyed tally has a cell for each key, one after another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TallyCell {
    pub name: Label,
    pub key: Option<Label>,
    pub kind: CellKind,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum CellKind {
    #[default]
    Plain,
    /// Its key is a whole number, which the rules call by this name.
    Numbered(Label),
    /// It counts the runs whose highest key is its own. These cells follow the numbered ones that they belong to.
    HighestKey,
}

/// A `choose` in the rules. Inlining may make several instructions of one site.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChoiceSite {
    pub name: crate::strategy::ChoiceName,
    /// The variable that is chosen.
    pub label: Label,
    pub option: Shape,
    /// Every option, legal or not, if they are few and constant and the program keeps its log.
    pub domain: Vec<crate::Offer>,
    /// The variables in scope, whose scalars make up the `view`.
    pub scope: Vec<(Label, Shape)>,
    pub turn: Turn,
    pub span: Span,
}

/// Whose a choice is, and when it is made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Turn {
    /// It is made against the goal.
    pub is_opposing: bool,
    /// The next open choice is made at the same moment. The goal's own side comes first in such a moment.
    pub has_sequel: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Block {
    pub instrs: Vec<Instr>,
    pub exit: Exit,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Instr {
    Copy {
        to: Slot,
        from: Operand,
    },
    Unary {
        to: Slot,
        op: UnaryOp,
        kind: Kind,
        arg: Operand,
        span: Span,
    },
    Binary {
        to: Slot,
        op: BinaryOp,
        kind: Kind,
        left: Operand,
        right: Operand,
        span: Span,
    },
    /// Fails unless `0 <= index < len`. The three instructions below trust their index.
    CheckIndex {
        index: Operand,
        len: usize,
        span: Span,
    },
    /// `to = options[index]`. With two options and a `Bool` index, this is a conditional move.
    Select {
        to: Slot,
        index: Operand,
        options: Vec<Operand>,
    },
    /// `to = column[index]`
    Lookup {
        to: Slot,
        index: Operand,
        column: Arc<[Num]>,
    },
    /// `slots[index] = from`; the other slots keep their values.
    Store {
        slots: Vec<Slot>,
        index: Operand,
        from: Operand,
    },
    Roll {
        to: Slot,
        roll: Roll<Operand>,
        span: Span,
    },
    /// Adds a legal option to the next `Choose`, in the domain's order. Nothing rolls between the two.
    /// `key` is the option itself, or its index where the domain is an array; `value` is only for showing it.
    Offer {
        key: Operand,
        value: Vec<Operand>,
    },
    /// Takes the key of one offer, and fails if there is none.
    ///
    /// `advised` is the key that the strategy in force, or else the first legal option, would take.
    /// `view` holds the scalars of the site's scope. It keeps no slot alive: a pass that cannot keep an entry's
    /// value, or finds that the rest of the run does not depend on it, makes it `None`.
    /// In a scaled program the entries are numerators, and their denominators follow them.
    Choose {
        to: Slot,
        site: usize,
        advised: Operand,
        view: Vec<Option<Operand>>,
    },
    /// Adds to the cell `first + key`.
    Tally {
        first: usize,
        key: Operand,
        amount: Operand,
    },
    /// Hands values to whoever runs the program: a line of the log, or a calculator's output.
    /// Only the interpreter acts on it.
    Emit {
        event: usize,
        args: Vec<Operand>,
    },
    /// Counts one iteration. Every cycle of the graph passes one. `bounded` marks a `for`, which is sure to end.
    Step {
        bounded: bool,
        span: Span,
    },
    /// A program that asks cannot be serialised, as a question may hold code. Serde needs a skipped variant to be last.
    #[serde(skip)]
    Ask {
        to: Slot,
        question: Arc<Question>,
        args: Vec<Operand>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Exit {
    Jump(BlockId),
    /// `condition` is 0 or 1.
    Branch {
        condition: Operand,
        then: BlockId,
        otherwise: BlockId,
    },
    /// `index` is always within `targets`.
    Switch {
        index: Operand,
        targets: Vec<BlockId>,
    },
    Return(Vec<Operand>),
    Fail {
        message: Template,
        args: Vec<Operand>,
        span: Span,
    },
}

impl Slot {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl BlockId {
    pub const ENTRY: BlockId = BlockId(0);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Operand {
    pub const fn int(value: i64) -> Operand {
        Operand::Const(Num::int(value))
    }

    pub fn slot(self) -> Option<Slot> {
        if let Operand::Slot(slot) = self { Some(slot) } else { None }
    }

    pub fn constant(self) -> Option<Num> {
        if let Operand::Const(value) = self { Some(value) } else { None }
    }
}

impl From<Slot> for Operand {
    fn from(slot: Slot) -> Operand {
        Operand::Slot(slot)
    }
}

impl From<Num> for Operand {
    fn from(value: Num) -> Operand {
        Operand::Const(value)
    }
}

impl ChoiceSite {
    /// Each scalar in scope, with its path.
    pub fn leaves(&self) -> Vec<(String, Shape)> {
        self.scope.iter().flat_map(|(name, shape)| shape.leaves(name)).collect()
    }

    /// The scalar beside this one that is named as its maximum, such as `me.max_hp` for `me.hp`.
    pub fn maximum_of(&self, scalar: usize) -> Option<usize> {
        let leaves = self.leaves();
        let path = &leaves[scalar].0;
        let (owner, name) = path.split_at(path.rfind('.').map_or(0, |dot| dot + 1));
        let spellings = [format!("{owner}max_{name}"), format!("{path}_max")];
        leaves.iter().position(|(other, _)| spellings.contains(other))
    }
}

impl Program {
    pub fn add_slot(&mut self, kind: Kind) -> Slot {
        self.slots.push(SlotInfo { kind, name: None });
        Slot(self.slots.len() as u32 - 1)
    }

    pub fn add_block(&mut self, block: Block) -> BlockId {
        self.blocks.push(block);
        BlockId(self.blocks.len() as u32 - 1)
    }

    pub fn kind_of(&self, operand: Operand) -> Kind {
        match operand {
            Operand::Slot(slot) => self.slots[slot.index()].kind,
            Operand::Const(value) if value.is_int() => Kind::Int,
            Operand::Const(_) => Kind::Num,
        }
    }

    pub fn has_choice(&self) -> bool {
        self.instrs().any(|instr| matches!(instr, Instr::Choose { .. }))
    }

    /// Whether some choice that is still open is made against the goal.
    pub fn has_opponent(&self) -> bool {
        self.instrs().any(|instr| matches!(instr, Instr::Choose { site, .. } if self.sites[*site].turn.is_opposing))
    }

    pub fn instrs(&self) -> impl Iterator<Item = &Instr> {
        self.blocks.iter().flat_map(|block| &block.instrs)
    }

    /// Returns the same program with its first parameters fixed, so that they can be folded in.
    pub fn bind(&self, args: &[Num]) -> Program {
        let mut bound = self.clone();
        let copies: Vec<Instr> = bound
            .params
            .drain(..args.len())
            .zip(args)
            .map(|(to, &value)| Instr::Copy { to, from: value.into() })
            .collect();
        bound.blocks[0].instrs.splice(0..0, copies);
        bound.acceptance = self.acceptance.as_ref().map(|acceptance| Arc::new(acceptance.bind(args)));
        bound
    }
}
