//! Compares what the calculators show in two versions of the rules.

use super::{Diff, Movement};
use crate::calc::{Draft, Estimates, Listed};
use crate::{Calculation, Control, Entry, ErrorKind, Result, Rules};
use indexmap::IndexMap;
use theorycraft_compiler::{Cell, Content, Job};
use theorycraft_ir::{Instr, Program};

type Figures = IndexMap<[String; 3], Listed>;

impl Diff {
    pub(super) fn add_calculators(&mut self, versions: [&Rules; 2], control: &Control) -> Result<()> {
        let [old, new] = versions.map(Rules::calculators);
        let lacks = |all: &[Entry], entry: &Entry| all.iter().all(|it| it.name != entry.name);
        for (done, entry) in (0..).zip(&new) {
            control.report(done, new.len() as u64);
            control.report_interim(entry.label.clone());
            let compared = match lacks(&old, entry) {
                true => Err(crate::Error::fault("it is new", None)),
                false => self.add_calculator(versions, entry, &[], &control.part(control.limits)),
            };
            match compared {
                Err(error) if error.kind == ErrorKind::Cancelled => return Err(error),
                Err(error) => drop(self.skipped.insert(entry.name.clone(), error.diagnostics[0].message.clone())),
                Ok(()) => {}
            }
        }
        self.skipped.extend(old.iter().filter(|it| lacks(&new, it)).map(|it| (it.name.clone(), "it is gone".into())));
        Ok(())
    }

    pub(super) fn add_calculator(
        &mut self,
        [old, new]: [&Rules; 2],
        entry: &Entry,
        inputs: &[(String, String)],
        control: &Control,
    ) -> Result<()> {
        let draft = |rules: &Rules, estimates| rules.draft(&entry.name, inputs, estimates, control);
        let (before, after) = (draft(old, Estimates::default())?, draft(new, Estimates::default())?);
        // The same jobs would give the same figures, and they are most of the work.
        let [then, now] = match has_same_jobs(&before, &after) {
            true => [before.without_jobs(old)?, after.without_jobs(new)?],
            false => [before.finish(old, control)?, after.finish(new, control)?],
        };
        let noise = derived_noise(new, after, |estimates| draft(new, estimates))?;
        self.add_all([&figures(&then), &figures(&now)], |either, both| {
            let [old, new] = both.map(|it| it.map(|it| it.cell.clone()).unwrap_or_default());
            // Shared luck only makes a change surer than the errors of its two ends suggest.
            let own = if old.number.and(new.number).is_some() {
                libm::hypot(old.error.unwrap_or(0.0), new.error.unwrap_or(0.0))
            } else {
                0.0
            };
            let stderr = own.max(std::f64::consts::SQRT_2 * noise.get(&either.identity).unwrap_or(&0.0));
            Movement::new([&entry.name, &entry.label], [&either.key, &either.label], [&old, &new], stderr)
        });
        Ok(())
    }
}

fn figures(calculation: &Calculation) -> Figures {
    calculation.listed().into_iter().filter(|it| !it.is_aside).map(|it| (it.identity.clone(), it)).collect()
}

/// How far each figure moves when the sampled means that the body reads move by their standard errors.
/// A text that changes has a noise of 1.
fn derived_noise(
    rules: &Rules,
    first: Draft,
    again: impl Fn(Estimates) -> Result<Draft>,
) -> Result<IndexMap<[String; 3], f64>> {
    const SIGNS: [fn(usize) -> f64; 4] = [
        |_| 1.0,
        |_| -1.0,
        |mean| if mean % 2 == 0 { 1.0 } else { -1.0 },
        |mean| if mean.count_ones() % 2 == 0 { -1.0 } else { 1.0 },
    ];
    let (usual, mut estimates, mut noise) = (figures(&first.without_jobs(rules)?), first.estimates, IndexMap::new());
    for sign in SIGNS.into_iter().take(if estimates.sampled_means > 0 { SIGNS.len() } else { 0 }) {
        estimates.rewind(Some(Box::new(sign)));
        // A mean that was moved may be one that the body refuses, such as a chance above 1.
        let Ok(draft) = again(estimates) else { break };
        for (identity, shifted) in figures(&draft.without_jobs(rules)?) {
            let Some(usual) = usual.get(&identity) else { continue };
            let moved = shifted.cell.number.zip(usual.cell.number).map(|(a, b)| (a - b).abs());
            let most: &mut f64 = noise.entry(identity).or_default();
            *most = most.max(moved.unwrap_or(f64::from(shifted.cell.text != usual.cell.text)));
        }
        estimates = draft.estimates;
    }
    Ok(noise)
}

fn has_same_jobs(old: &Draft, new: &Draft) -> bool {
    fn job(cell: &Cell) -> Option<&Job> {
        if let Content::Job(job) = &cell.content { Some(job) } else { None }
    }
    let (old, new, mut known) = (old.cells(), new.cells(), std::collections::HashSet::new());
    let options = |it: &Job| {
        let axes: Vec<_> = it.axes.iter().map(|axis| &axis.values).collect();
        format!("{:?}", (it.verb, &it.guide, it.learns, &it.args, axes, &it.goal, it.runs))
    };
    let mut is_same = |a: &Job, b: &Job| {
        let is_known = !known.insert([a, b].map(|it| std::sync::Arc::as_ptr(&it.program)));
        let filters = [a, b].map(|it| it.filter.as_ref().map(fingerprint));
        options(a) == options(b)
            && filters[0] == filters[1]
            && (is_known || fingerprint(&a.program) == fingerprint(&b.program))
    };
    old.len() == new.len()
        && old.iter().zip(&new).all(|(a, b)| match (job(a), job(b)) {
            (Some(a), Some(b)) => is_same(a, b),
            (a, b) => a.is_none() && b.is_none(),
        })
}

/// All that a program's figures depend on. Its printed form leaves out the columns that it looks things up in.
fn fingerprint(program: &Program) -> String {
    fn columns(program: &Program, text: &mut String) {
        for instr in program.instrs() {
            match instr {
                Instr::Lookup { column, .. } => *text += &format!("{column:?}"),
                Instr::Ask { question, .. } => theorycraft_ir::with_stack(|| columns(&question.program, text)),
                _ => {}
            }
        }
    }
    let mut text = program.to_string();
    columns(program, &mut text);
    text
}
