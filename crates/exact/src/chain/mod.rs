//! Builds and solves the explicit graph of a Markov chain or an MDP, for the loops in which a state can recur.
//!
//! [`Explorer`] finds the reachable states and makes a [`Graph`] of them. [`Flow`] solves the Markov chain that one
//! action in each state induces. A *node* is a numbered state, or a window that stands for a uniform mix of states. A
//! *leaf* is a node without actions: it lies outside the explored code, or has not been explored yet.

mod edge_batch;
mod edge_template;
mod eliminate;
mod explorer;
mod flow;
mod graph;
mod key_formula;
mod packing;
mod states;
mod visits;

pub use eliminate::{Elimination, Equations};
pub use explorer::Explorer;
pub use flow::Flow;
pub use graph::{Action, Graph, Pattern};
