//! A program optimised and decoded, once for all its runs.

use crate::code::Plan;
use std::sync::{Arc, OnceLock};
use theorycraft_ir::{Diagnostic, Instr, Program, Severity};
use theorycraft_optimizer::{optimize, scale};

#[derive(Debug)]
pub struct Prepared {
    /// Works in `Int`s where the rules work in fractions, so that those words can follow an input.
    scaled: Option<Arc<Plan>>,
    optimised: Program,
    plain: OnceLock<Arc<Plan>>,
    open: bool,
}

impl Prepared {
    pub fn new(mut program: Program, open: bool) -> Prepared {
        program.blocks.iter_mut().for_each(|block| block.instrs.retain(|instr| !matches!(instr, Instr::Emit { .. })));
        let optimised: Program = optimize(&program);
        let scaled: Option<Arc<Plan>> = scale(&optimised).map(|scaled| Arc::new(Plan::new(scaled, open)));
        Prepared { scaled, optimised, plain: OnceLock::new(), open }
    }

    pub fn plain(&self) -> &Arc<Plan> {
        self.plain.get_or_init(|| Arc::new(Plan::new(self.optimised.clone(), self.open)))
    }

    /// An error of the scaled program may be its own, so the work is then done again in the plain one.
    pub fn run<T>(&self, work: impl Fn(&Arc<Plan>) -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
        match self.scaled.as_ref().map(&work) {
            Some(Err(Diagnostic { severity: Severity::Error, .. })) | None => work(self.plain()),
            Some(done) => done,
        }
    }
}
