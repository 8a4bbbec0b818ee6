//! The workbench in a browser, and reports as single pages.

#![warn(missing_docs)]

mod assets;
mod page;
#[cfg(feature = "server")]
mod server;

pub use page::{embed, page};
#[cfg(feature = "server")]
pub use server::Workbench;
