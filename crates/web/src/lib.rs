//! The workbench in a browser, from a server or as a static site, and reports as single pages.

#![warn(missing_docs)]

mod ask;
mod assets;
mod page;
mod publish;
#[cfg(feature = "server")]
mod server;

pub use ask::{Ask, Home, LIMITS, last_line, listed, progress_line};
pub use page::{embed, page};
pub use publish::{Edition, Engine};
#[cfg(feature = "server")]
pub use server::Workbench;
