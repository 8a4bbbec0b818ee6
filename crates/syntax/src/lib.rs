//! Parses rules text into a syntax tree, reads table files into cells, and renders diagnostics with their source lines.

pub mod ast;
mod decode;
mod lexer;
mod limits;
pub mod notation;
mod parser;
mod pasted;
mod registry;
mod render;
pub mod sheet;
mod source;
mod suggest;
mod token;

pub use decode::decode;
pub use lexer::words;
pub use limits::{MAX_CELLS, MAX_CHAIN, MAX_ERRORS, MAX_FILE_BYTES, MAX_HEIGHT, MAX_NESTING, MAX_TOKENS};
pub use parser::{opens_with_strategy, parse_expression, parse_file, parse_strategy_lines};
pub use registry::SourceRegistry;
pub use source::{SourceFile, Sources};
pub use suggest::{did_you_mean, loose_name, nearest};
pub use theorycraft_diagnostics::{Diagnostic, FileId, Severity, Span};
