//! Optimises and decodes a program once, for all its runs.

use crate::code::Plan;
use crate::rewards::isolate_tallies;
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use theorycraft_ir::{Diagnostic, Exit, Instr, Num, Program, Severity, Shape};
use theorycraft_optimizer::{clear_dead_fields, condense, optimize, optimize_projection, saturate, scale};

/// Takes a program as lowered.
pub fn optimised(program: &Program) -> Program {
    optimize(&without_log(program))
}

/// Returns the optimised program with just these scalars of its result.
pub fn projected(program: &Program, scalars: Range<usize>) -> Program {
    if scalars.len() == program.result.width() {
        return optimised(program);
    }
    let mut program = without_log(program);
    for block in &mut program.blocks {
        if let Exit::Return(result) = &mut block.exit {
            *result = result.get(scalars.clone()).unwrap_or_default().to_vec();
        }
    }
    let leaves = program.result.leaves("");
    let kept = leaves.get(scalars).unwrap_or_default().iter();
    program.result = Shape::Struct(kept.map(|(path, shape)| (path.as_str().into(), shape.clone())).collect());
    optimize_projection(&program)
}

fn without_log(program: &Program) -> Program {
    let mut program = program.clone();
    program.blocks.iter_mut().for_each(|block| block.instrs.retain(|instr| !matches!(instr, Instr::Emit { .. })));
    program
}

/// Says what a program is decoded for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Each `Choose` takes what is advised.
    MarkovChain,
    /// Each `Choose` takes what is advised, and each tally is a transition of its own.
    RewardChain,
    /// The player decides.
    Mdp,
    /// The player decides, and a running program must be able to look its states up.
    PolicyTable,
}

#[derive(Debug)]
pub struct Prepared {
    pub optimised: Program,
    /// Has the same distribution with fewer states.
    condensed: Option<Program>,
    /// Works in `Int`s where the rules work in fractions, so that those words can follow an input.
    scaled: Option<Arc<Plan>>,
    plain: OnceLock<Arc<Plan>>,
    purpose: Purpose,
}

impl Prepared {
    pub fn new(optimised: Program, purpose: Purpose) -> Prepared {
        let condensed = condense(&optimised);
        let scaled = scale(condensed.as_ref().unwrap_or(&optimised)).map(|scaled| plan(scaled, purpose));
        Prepared { scaled, optimised, condensed, plain: OnceLock::new(), purpose }
    }

    fn plain(&self) -> &Arc<Plan> {
        self.plain.get_or_init(|| plan(self.condensed.as_ref().unwrap_or(&self.optimised).clone(), self.purpose))
    }

    /// Returns a plan with the rolls that the rules make, for showing a run.
    pub fn as_written(&self) -> Arc<Plan> {
        if self.condensed.is_some() { plan(self.optimised.clone(), self.purpose) } else { self.plain().clone() }
    }

    /// An error of the scaled program may be its own, so the work is then done again in the plain one.
    pub fn run<T>(&self, work: impl Fn(&Arc<Plan>) -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
        match self.scaled.as_ref().map(&work) {
            Some(Err(Diagnostic { severity: Severity::Error, .. })) | None => work(self.plain()),
            Some(done) => done,
        }
    }

    /// Returns the optimised program with its arguments as constants. That can show a total's factor or a counter's
    /// threshold to be constant, and so give an end to the states.
    pub fn specialised(&self, args: &[Num]) -> Program {
        optimize(&self.optimised.bind(args))
    }
}

fn plan(program: Program, purpose: Purpose) -> Arc<Plan> {
    let cleared = if purpose == Purpose::PolicyTable { None } else { clear_dead_fields(&program) };
    let program = cleared.unwrap_or(program);
    let mut program = saturate(&program).unwrap_or(program);
    if purpose == Purpose::RewardChain {
        isolate_tallies(&mut program);
    }
    Arc::new(Plan::new(program, matches!(purpose, Purpose::Mdp | Purpose::PolicyTable)))
}
