//! Compares an expression in two versions of the rules.

use super::{Comparison, Diff, Movement};
use crate::report::Report;
use crate::study::{Columns, Prepared, Subject};
use crate::{Builds, Error, Query, Result, Rules};
use theorycraft_trials::{Batches, difference};

const DEFAULT_RUNS: u64 = 100_000;

impl Diff {
    /// Sampled runs come in pairs, so the error of a change is that of their differences.
    pub(super) fn add_expression(
        &mut self,
        versions: [&Rules; 2],
        query: &Query,
        comparison: &Comparison,
    ) -> Result<()> {
        let builds =
            Builds { approach: comparison.approach, sampling: comparison.sampling.clone(), ..Builds::default() };
        let (plan, control) = (builds.plan(DEFAULT_RUNS)?, &query.control);
        let prepare = |rules: &Rules| {
            rules.prepare_with(Subject::of(query), control, |names, known| {
                names.extend(known.into_iter().map(|it| it.0))
            })
        };
        let prepared: [Prepared; 2] = [prepare(versions[0])?, prepare(versions[1])?];
        if prepared.iter().any(|it| it.subject.measures.is_empty()) {
            let hint = "give a number or a Bool as the result, or keep a `tally`".to_owned();
            return Err(Error::fault("this expression has no mean to compare", Some(hint)));
        }
        let exact =
            |at: usize| versions[at].work(&prepared[at], &builds.sampling, control, |work| work.exact_figures(&plan));
        let sampled =
            |at: usize| versions[at].work(&prepared[at], &builds.sampling, control, |work| work.batches(&plan));
        let old = exact(0)?;
        let found = match old.clone().zip(if old.is_some() { exact(1)? } else { None }) {
            Some((old, new)) => [old, new].map(|whole| Batches { whole, means: Vec::new() }),
            None => [sampled(0)?, sampled(1)?],
        };
        let columns = prepared.each_ref().map(|it| Columns::new(&it.subject.measures, &it.study));
        let rows = [0, 1].map(|at| columns[at].row(&found[at].whole, &prepared[at].study));
        self.method = Some(Report::method_of(&rows, plan.seed));
        let [old, new] = columns.each_ref().map(|it| it.0.iter().map(|(name, _)| (name, name)).collect());
        self.add_all([&old, &new], |name, _| {
            let places = [&old, &new].map(|names: &indexmap::IndexMap<_, _>| names.get_index_of(name));
            let cells = [0, 1].map(|at| places[at].map(|place| columns[at].cell(&rows[at], place)).unwrap_or_default());
            let [before, after] = [0, 1].map(|at| found[at].means.get(places[at]?));
            let stderr = after.zip(before).map_or(0.0, |(after, before)| difference(after, before).1);
            let label = crate::Goal::max(*name).noun(cells.iter().any(|cell| cell.percent));
            Movement::new(["expression", ""], [name, &label], cells.each_ref(), stderr)
        });
        let unguided = &prepared[1].caveats.unguided_choices;
        self.method = Report { method: self.method.take(), ..Report::default() }.with_unguided_choices(unguided).method;
        Ok(())
    }
}
