//! Type-checks rules and lowers them to the intermediate form.
//!
//! `load` reads files and fills the symbol tables of `symbols`. `check`, the type checker, turns syntax into the tree of
//! `typed`, and `lower` inlines that tree into one program. Both are demand-driven: they ask `items` for each constant,
//! type, table or function on its first use, and `cache` remembers the result. Each query works in its own `context`.

mod api;
mod arguments;
mod axes;
mod cache;
mod calc;
mod check;
mod claims;
mod context;
mod items;
mod limits;
mod load;
mod lower;
mod names;
mod outline;
mod request;
mod row_index;
mod rules;
mod strategy;
mod strategy_tree;
mod symbols;
mod table;
mod typed;
mod types;
mod working;

pub use api::*;
pub use claims::{Claim, PrintedCell};
pub use names::{Declared, DeclaredKind};
pub use request::no_opponent;
pub use rules::Rules;
pub use working::{Chance, Enumerator, Piece, Topic, Working, WorkingKind};
