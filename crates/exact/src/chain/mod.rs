//! Builds and solves the explicit graph of a Markov chain or an MDP, for the loops in which a state can recur.
//!
//! [`Explorer`] finds the reachable states and makes a [`Graph`] of them. [`Flow`] solves the Markov chain that one
//! action in each state induces. A *node* is a numbered state, or a window that stands for a uniform mix of states. A
//! *leaf* is a node without actions: it lies outside the explored code, or has not been explored yet.
//!
//! [`Tiling`] finds the same states 64 at a time, and stores far less.

mod edge_batch;
mod edge_template;
mod eliminate;
mod explorer;
mod flow;
mod graph;
mod key_formula;
mod packing;
mod states;
mod tiling;
mod visits;

pub use eliminate::{Elimination, Equations};
pub use explorer::Explorer;
pub use flow::Flow;
pub use graph::{Action, Edges, Graph, Pattern};
pub use tiling::{Tiling, choose_axis};
