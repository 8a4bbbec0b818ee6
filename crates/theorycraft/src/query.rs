//! What every request about an expression has in common.

use crate::Control;
use serde::{Deserialize, Serialize};
use theorycraft_compiler::Request;

/// An expression, how to choose inside it, and the limits of the work. A `&str` converts to one.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use]
pub struct Query {
    /// The inside of a block, such as `let x = d6; x + x`.
    pub expression: String,
    /// A strategy's name or lines, a saved play or the name of its file, or `best`.
    pub strategy: Option<String>,
    /// What the strategy `best` plays for. By default it is the command's own goal, or else the highest result.
    pub goal: Option<Goal>,
    /// The limits, and the means to watch and stop the work from another thread.
    pub control: Control,
    /// `odds` and `solve` are to say where their states come from.
    pub counts_states: bool,
}

impl Query {
    /// A query with no strategy and the default limits.
    pub fn new(expression: impl Into<String>) -> Query {
        Query {
            expression: expression.into(),
            strategy: None,
            goal: None,
            control: Control::default(),
            counts_states: false,
        }
    }

    /// Puts a strategy in force.
    pub fn strategy(self, name_or_lines: impl Into<String>) -> Query {
        Query { strategy: Some(name_or_lines.into()), ..self }
    }

    /// Says what the strategy `best` plays for.
    pub fn goal(self, goal: Goal) -> Query {
        Query { goal: Some(goal), ..self }
    }

    /// Works under `control`.
    pub fn control(self, control: &Control) -> Query {
        Query { control: control.clone(), ..self }
    }

    /// Has `odds` and `solve` say where their states come from, which takes longer.
    pub fn counting_states(self) -> Query {
        Query { counts_states: true, ..self }
    }

    /// For a program with the strategy compiled in, and no log.
    pub(crate) fn request(&self) -> Request {
        Request { expression: self.expression.clone(), strategy: self.strategy.clone(), ..Request::default() }
    }
}

impl From<&str> for Query {
    fn from(expression: &str) -> Query {
        Query::new(expression)
    }
}

/// What to make as high or as low as can be. The default is the highest result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Goal {
    /// `result`, a field of it, or a tally.
    pub name: String,
    /// Higher is better.
    pub maximise: bool,
}

impl Goal {
    /// The highest mean of `name`.
    pub fn max(name: impl Into<String>) -> Goal {
        Goal { name: name.into(), maximise: true }
    }

    /// The lowest mean of `name`.
    pub fn min(name: impl Into<String>) -> Goal {
        Goal { name: name.into(), maximise: false }
    }
}

impl Default for Goal {
    fn default() -> Goal {
        Goal::max("result")
    }
}
