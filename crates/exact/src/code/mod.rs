//! Decodes a program for the exact engine, into operations on integer registers.
//!
//! Each loop is laid out in one piece, with its head first, so a loop is a range of program counters. A *site* is an
//! operation at which states wait and merge: a roll, a choice, a loop's head or the end. A state is the values of the
//! registers that are live there, and each of those values is called a *word*.

mod decode;
mod layout;
mod op;
mod plan;

pub use layout::{Layout, split_blocks};
pub use op::{Loop, OFFERS, Op, Pair, Pc, Reg};
pub use plan::{Plan, Site};
