//! Questions such as `mean(e)`, which any back end hands to the exact engine.

use crate::{BigRatio, Control, Diagnostic, Num, Program, Span, with_stack};
use std::fmt;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QuestionKind {
    /// `prob` is the mean of a `Bool`.
    Mean,
    /// The highest mean that any play has.
    BestMean,
    Stddev,
    /// The level `q` is the program's last parameter.
    Quantile,
    Least,
    Most,
    /// The option to take, which the question's [`Advisor`] gives.
    Advice,
}

#[derive(Debug)]
pub struct Question {
    pub kind: QuestionKind,
    /// The program gives one scalar. It has no `Tally` or `Emit`, and only a `BestMean` has a `Choose`.
    pub program: Program,
    /// If there is one, it answers in place of the program.
    pub advisor: Option<Box<dyn Advisor>>,
    pub span: Span,
}

/// A way to play that is not written as rules, such as a learned one.
pub trait Advisor: Send + Sync {
    /// The same arguments must always give the same answer.
    fn advise(&self, args: &[Num]) -> Result<Num, &'static str>;
}

impl fmt::Debug for dyn Advisor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Advisor")
    }
}

/// Questions lie inside one another as deeply as calls do, and each drops the next.
impl Drop for Question {
    fn drop(&mut self) {
        with_stack(|| self.program.blocks.clear());
    }
}

/// Answers questions. The exact engine implements it, which keeps the crates' dependencies one-way.
pub trait Oracle: Send + Sync {
    fn answer(&self, question: &Arc<Question>, args: &[Num], control: &Control) -> Result<Num, Diagnostic>;

    /// Each value that a die can show, in ascending order, with its probability. The die is a program without
    /// parameters that gives one scalar. There is nothing if it has no end to its values or its runs.
    fn faces(&self, _die: &Program, _control: &Control) -> Result<Option<Vec<(Num, BigRatio)>>, Diagnostic> {
        Ok(None)
    }
}

/// Refuses every question, and so suits programs that ask none.
pub struct NoQuestions;

impl Oracle for NoQuestions {
    fn answer(&self, question: &Arc<Question>, _: &[Num], _: &Control) -> Result<Num, Diagnostic> {
        Err(Diagnostic::error(question.span, "a question cannot be asked here"))
    }
}
