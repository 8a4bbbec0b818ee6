//! The error type of the exact engine.

use theorycraft_ir::{Diagnostic, Span};

/// Tells which resource ran out, and so which flag would give more of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// The states passed `--max-states`.
    States,
    /// The work passed the limit that follows from `--max-states`.
    Work,
    /// The states passed `--max-memory`.
    Memory,
    /// The system refused the memory, which no flag can change.
    SystemMemory,
}

/// A fault is a diagnostic with the limit that it passed, if any. It is boxed so that hot functions' results stay
/// small.
#[derive(Debug)]
pub struct Fault(Box<(Diagnostic, Option<Limit>)>);

impl Fault {
    pub fn limit(limit: Limit, message: impl Into<String>) -> Fault {
        Fault(Box::new((Diagnostic::limit(message), Some(limit))))
    }

    pub fn passed_limit(&self) -> Option<Limit> {
        self.0.1
    }

    pub fn at(mut self, span: Span) -> Fault {
        self.0.0.span = Some(span);
        self
    }
}

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Fault {
        Fault(Box::new((diagnostic, None)))
    }
}

impl From<Fault> for Diagnostic {
    fn from(fault: Fault) -> Diagnostic {
        fault.0.0
    }
}
