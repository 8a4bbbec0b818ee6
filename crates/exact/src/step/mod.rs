//! Takes states from one site to the next: from a roll, a choice or a loop's head to the following one.
//!
//! A step is run on one state, whose words are its *inputs*. As in concolic execution, the run also tracks which words
//! are merely an input plus a constant, and how far each input could move without changing any test. Those intervals
//! make a *box* of states, and the result is a [`Template`] that is exact for the whole box.
//!
//! Making a template takes steps, which may use templates themselves. So `engine`, `apply` and `construct` are one
//! recursion on [`Engine`], to a bounded depth.

mod apply;
mod construct;
mod counts;
mod engine;
mod frontier;
mod index;
mod lanes;
mod lines;
mod offers;
mod stepper;
mod template;
mod word;

pub use construct::{TemplateLookup, is_cacheable};
pub use engine::Engine;
pub use frontier::{Bucket, Frontier, Rows};
pub use stepper::{Context, StepConstraints, Stepper};
pub use template::{Branch, SuccessorGroup, Template};
pub use word::{Bound, InputBox, Word};
