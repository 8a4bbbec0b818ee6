//! The workbench in a browser, and reports as single pages.

#![warn(missing_docs)]

mod assets;
mod page;

pub use page::{embed, page};
