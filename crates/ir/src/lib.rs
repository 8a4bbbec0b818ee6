//! The one intermediate form, its arithmetic and its reference interpreter.
//!
//! A [`Program`] is a control-flow graph over scalar slots. The [`Machine`] defines what it means;
//! every other back end must agree with it.

mod bits;
mod builder;
mod conditions;
mod face_order;
mod label;
mod machine;
mod num;
mod ops;
mod print;
mod program;
mod question;
mod rng;
mod roll;
mod shape;
pub mod strategy;
mod value;
mod visit;

pub use bits::set_bits;
pub use builder::Builder;
pub use face_order::FaceOrder;
pub use label::Label;
pub use machine::{Machine, Offer, Pause};
pub use num::{BigRatio, Num};
pub use ops::{ArithmeticError, BinaryOp, Kind, UnaryOp};
pub use program::{
    Block, BlockId, CellKind, ChoiceSite, Exit, Instr, Operand, Program, Slot, SlotInfo, TallyCell, Turn,
};
pub use question::{Advisor, NoQuestions, Oracle, Question, QuestionKind};
pub use rng::Rng;
pub use roll::{MAX_DICE, Roll};
pub use shape::{Names, POOL_FACES, Shape, Template, TemplatePart, Texts};
pub use theorycraft_diagnostics::{Diagnostic, Severity, Span};
pub use theorycraft_runtime::{Control, Limits, Threads, with_stack};
pub use value::Value;
