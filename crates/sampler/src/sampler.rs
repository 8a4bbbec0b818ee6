//! A program and the code for it, which is made when a run first needs it.

use crate::backend::Backend;
use crate::choices;
use crate::tiers::Tier;
use std::sync::OnceLock;
use theorycraft_ir::Program;
use theorycraft_optimizer::optimize;

/// Threads share one of these, and each makes its runs with a `Runner` of its own.
pub struct Sampler {
    pub(crate) backend: &'static dyn Backend,
    program: Program,
    advised: OnceLock<Variant>,
    watched: OnceLock<Variant>,
    visible: OnceLock<Vec<Vec<bool>>>,
}

/// Holds the optimised program for one way of choosing, and its code.
pub(crate) struct Variant {
    pub program: Program,
    pub first_tier: Tier,
}

impl Sampler {
    /// Takes a program as lowered.
    pub fn new(program: &Program, backend: &'static dyn Backend) -> Sampler {
        let (advised, watched, visible) = Default::default();
        Sampler { backend, program: program.clone(), advised, watched, visible }
    }

    /// Returns the program as it was given.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Says for each scalar of a site's scope whether a chooser sees it: it is held as an `Int`, it may vary, and the
    /// rest of the run may depend on it. The list is empty for a site that no run reaches.
    pub fn visible(&self, site: usize) -> &[bool] {
        &self.all_visible()[site]
    }

    pub(crate) fn all_visible(&self) -> &[Vec<bool>] {
        self.visible.get_or_init(|| choices::visible(&optimize(&self.program)))
    }

    pub(crate) fn advised(&self) -> &Variant {
        self.advised.get_or_init(|| self.variant(&choices::advised(&self.program)))
    }

    pub(crate) fn watched(&self) -> &Variant {
        self.watched.get_or_init(|| self.variant(&choices::watched(&self.program, self.all_visible())))
    }

    fn variant(&self, program: &Program) -> Variant {
        let program = optimize(program);
        Variant { first_tier: Tier::first(&program, self.backend), program }
    }
}
