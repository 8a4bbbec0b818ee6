//! Figures of a study without axes, in a form that can be compared with another study's on the same luck.

use crate::plan::exact_units;
use crate::score::{Effort, GROUPS, Score, Sums, Unit};
use crate::{Plan, Scored, Work};
use theorycraft_ir::Diagnostic;

pub struct Batches {
    pub whole: Scored,
    /// For each measure, its mean in each batch of runs. [`crate::difference`] takes two of these.
    pub means: Vec<Vec<f64>>,
}

impl Work<'_> {
    /// There is nothing if the plan calls for sampling.
    pub fn exact_figures(&self, plan: &Plan) -> Result<Option<Scored>, Diagnostic> {
        let (Some(states), build) = (plan.states_for(1), Vec::new()) else { return Ok(None) };
        Ok(self.scores(plan.seed, &exact_units([&build], states))?[0].exact(&build))
    }

    pub fn batches(&self, plan: &Plan) -> Result<Batches, Diagnostic> {
        let size = plan.grouped_runs() / GROUPS as u64;
        let unit = |batch: u64| Unit { build: Vec::new(), effort: Effort::Runs(batch * size..(batch + 1) * size) };
        let (mut whole, mut means) = (Sums::default(), vec![Vec::new(); self.study.measures.len()]);
        for score in self.scores(plan.seed, &(0..GROUPS as u64).map(unit).collect::<Vec<_>>())? {
            let Score::Sampled(sums) = score else { continue };
            means.iter_mut().zip(sums.scored(Vec::new()).figures).for_each(|(means, figure)| means.push(figure.mean));
            whole.merge(sums);
        }
        Ok(Batches { whole: whole.scored(Vec::new()), means })
    }
}
