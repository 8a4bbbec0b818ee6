//! Translates a program in static single-assignment form to the instructions of an assembler.
//!
//! The code never says why a run fails. It bails out to the interpreter, which it may also do wherever a case is too
//! rare to handle. Each module uses only those before it: `state`, `emit`, `scalars`, `ints`, then `nums`, `arrays` and
//! `rolls`, and last `program`.

mod arrays;
mod emit;
mod ints;
mod nums;
mod program;
mod rolls;
mod scalars;
mod state;

pub(crate) use program::{Lowered, lower};
