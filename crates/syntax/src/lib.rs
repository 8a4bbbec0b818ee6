//! Reads rules text and table files, and reports faults in them.

pub mod ast;
mod diagnostic;
mod source;
mod suggest;

pub use diagnostic::{Diagnostic, Severity};
pub use source::{FileId, SourceFile, Sources, Span};
pub use suggest::{did_you_mean, loose_name, nearest};
