//! Checks rules and lowers them to the intermediate form.

mod api;

pub use api::*;
