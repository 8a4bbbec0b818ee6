//! The traits that a code generator implements.

use crate::choices::Player;
use crate::tallies::Tallies;
use theorycraft_ir::{Control, Diagnostic, Num, Oracle, Program};

/// Holds a run's result, and its total in each tally.
pub type RunOutput<'a> = (&'a [Num], Tallies<'a>);

pub trait Backend: Sync {
    /// Returns code for an optimised or scaled program, or none if the program is to be interpreted. Each parameter
    /// takes `param_words` of the arguments' words.
    fn compile(&self, program: &Program, param_words: usize) -> Option<Box<dyn Code>>;

    /// Says whether it is worth preparing scaled programs for this back end.
    fn makes_code(&self) -> bool {
        true
    }
}

/// This is a program's code, which threads share.
pub trait Code: Send + Sync {
    /// Makes one run, or gives nothing if only a replay can tell how it ends.
    /// `frame` is working memory that the calling thread keeps from run to run.
    fn run<'f>(
        &self,
        frame: &'f mut Vec<i64>,
        args: &[Num],
        seed_and_run: (u64, u64),
        context: RunContext<'_, '_>,
    ) -> Result<Option<RunOutput<'f>>, Box<Diagnostic>>;
}

/// Holds what a run calls on besides its program.
pub struct RunContext<'a, 'b> {
    pub oracle: &'a dyn Oracle,
    pub control: &'a Control,
    /// Without one, the program has no choices left in it.
    pub player: Option<&'a mut Player<'b>>,
}

/// This back end makes no code, so every run is interpreted.
pub struct Interpreter;

impl Backend for Interpreter {
    fn compile(&self, _: &Program, _: usize) -> Option<Box<dyn Code>> {
        None
    }

    fn makes_code(&self) -> bool {
        false
    }
}
