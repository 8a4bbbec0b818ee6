//! The reader of xls files names these types. It asks for the time only to write a file, which we never do.

pub use std::time::*;
