//! A program over a space of builds, and the work that can be done on it in this process.

use crate::score::{Score, Scorer, Unit};
use crate::spread::in_order_with;
use crate::{Space, Trial, measure};
use std::sync::Arc;
use theorycraft_exact::Measure;
use theorycraft_ir::{Control, Diagnostic, Num};

/// Gives a build's own program and its arguments. Its errors have no places, as it reads other sources.
pub type Reload = Box<dyn Fn(&Space, &[u32], &Control) -> Result<(Trial, Vec<Num>), Diagnostic> + Send + Sync>;

pub struct Study {
    /// Its parameters are `args`, then the axes' scalars.
    pub trial: Arc<Trial>,
    pub args: Vec<Num>,
    pub space: Space,
    /// For a varied constant that changes the program itself.
    pub reload: Option<Reload>,
}

/// What a list of units has in common.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Scoring {
    /// At least one name, as [`measure`] takes them.
    pub measures: Vec<String>,
    pub seed: u64,
}

impl Scoring {
    fn resolve(&self, trial: &Trial) -> Result<Vec<Measure>, Diagnostic> {
        self.measures.iter().map(|name| measure(&trial.program, name)).collect()
    }
}

impl Study {
    /// Scores each unit on all cores, and hands it to `done` with its index. An error comes with the index of the first
    /// unit that fails.
    pub(crate) fn score(
        &self,
        scoring: &Scoring,
        units: &[Unit],
        control: &Control,
        done: &(dyn Fn(usize, Score) -> Result<(), Diagnostic> + Sync),
    ) -> Result<(), (usize, Diagnostic)> {
        let measures: Vec<Measure> = scoring.resolve(&self.trial).map_err(|error| (0, error))?;
        let start = || Scorer { trial: &self.trial, measures: &measures, seed: scoring.seed, control, runner: None };
        let work = |scorer: &mut Scorer<'_>, &index: &usize| -> Result<(), (usize, Diagnostic)> {
            let unit: &Unit = &units[index];
            let score: Result<Score, Diagnostic> = match &self.reload {
                Some(reload) => self.score_reloaded(reload, scoring, unit, control),
                None => {
                    let mut args: Vec<Num> = self.args.clone();
                    self.space.push_scalars(&unit.build, &mut args);
                    scorer.score(&args, &unit.effort)
                }
            };
            let score = score.map_err(|error| self.space.blame(error, &unit.build));
            score.and_then(|score| done(index, score)).map_err(|error| (index, error))
        };
        in_order_with(&(0..units.len()).collect::<Vec<usize>>(), start, work).map(drop)
    }

    fn score_reloaded(
        &self,
        reload: &Reload,
        scoring: &Scoring,
        unit: &Unit,
        control: &Control,
    ) -> Result<Score, Diagnostic> {
        let (trial, args) = reload(&self.space, &unit.build, control)?;
        let measures: Vec<Measure> = scoring.resolve(&trial)?;
        let mut scorer = Scorer { trial: &trial, measures: &measures, seed: scoring.seed, control, runner: None };
        scorer.score(&args, &unit.effort).map_err(|error| Diagnostic { span: None, notes: Vec::new(), ..error })
    }
}
