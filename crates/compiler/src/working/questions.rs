//! Tells the inside of something that rolls: its cases, or else the figures that go into it.

use super::cases::{self, Path};
use super::steps::{Draft, Pending};
use super::trace::{Evaluation, Origins};
use super::{Explainer, Traced, WorkingKind};
use crate::lower::{Lowered, Lowerer, Mode, Question, Role};
use indexmap::IndexMap;
use std::rc::Rc;
use theorycraft_ir::{Num, Shape, Value};

const MOST_CASES: usize = 12;
const MOST_CONDITIONS: usize = 6;
/// A working opens no more questions than this, since each is compiled and enumerated.
const MOST_QUESTIONS: usize = 24;

impl Explainer<'_> {
    pub(super) fn inside(&mut self, own: &Evaluation, question: &Question) -> Vec<Pending> {
        self.questions += 1;
        if own.is_rolled || self.questions > MOST_QUESTIONS {
            return Vec::new();
        }
        let (strategy, opponent) = (question.inner.strategy.clone(), question.inner.opponent.clone());
        let mode = Mode { explains: true, strategy, opponent, ..Mode::default() };
        // A search has names without values, so it cannot run by itself.
        match self.context.speculate(|context| Lowerer::new(context, mode).question(question, &own.captured)) {
            Ok(Some(lowered)) => self.runs(&lowered, &own.origins, question.has_cases),
            _ => Vec::new(),
        }
    }

    /// The steps under a program that rolls.
    pub(super) fn runs(&mut self, lowered: &Lowered, given: &Origins, has_cases: bool) -> Vec<Pending> {
        if let Some(cases) = has_cases.then(|| self.cases(lowered, given)).flatten() {
            return cases;
        }
        let figures = self.trace(lowered, given.clone(), 0, None).map(|it| it.tracer.outer_figures).unwrap_or_default();
        let reason =
            if has_cases { "It can go too many ways to list." } else { "It depends on the play that is found." };
        let lead = if figures.is_empty() { "" } else { " These figures went into one run of it." };
        [Draft::note(format!("{reason}{lead}"))].into_iter().chain(figures.into_values().map(Pending::Use)).collect()
    }

    fn cases(&mut self, lowered: &Lowered, given: &Origins) -> Option<Vec<Pending>> {
        let (program, oracle) = (&lowered.program, self.context.oracle.clone());
        let mut cases: IndexMap<String, (Path, Traced)> = IndexMap::new();
        let mut rest = None;
        for path in cases::paths(program, self.enumerate, &*oracle, &self.context.control)? {
            let Some(run) = path.example else {
                join_into(&mut rest, path);
                continue;
            };
            let mut traced = self.trace(lowered, given.clone(), run, None).ok()?;
            let decided = &mut traced.tracer.decided;
            decided.sort_by_key(|it| it.order);
            let conditions: Vec<_> = decided.iter().map(|it| self.condition_words(&it.branch)).collect();
            let title = Some(conditions.join(", and ")).filter(|_| conditions.len() <= MOST_CONDITIONS)?;
            match cases.get_mut(&title) {
                // A loop of rolled length has no one working.
                Some((_, known)) if known.rounds != traced.rounds => return None,
                Some((known, _)) => known.join(&path),
                None => drop(cases.insert(title, (path, traced))),
            }
        }
        cases.sort_by(|_, a, _, b| b.0.chance.p.total_cmp(&a.0.chance.p));
        cases.drain(cases.len().min(MOST_CASES)..).for_each(|(_, (path, _))| join_into(&mut rest, path));
        if let (Some((_, only)), None, 1) = (cases.get(""), &rest, cases.len()) {
            let mut draft = Draft::new(WorkingKind::Step, String::new(), None);
            self.write(&mut draft, only.result.as_ref()?);
            return Some(draft.below);
        }
        let mut steps = Vec::new();
        for (title, (path, traced)) in cases {
            let mut draft = case(title, &path, &program.result);
            if let Some(result) = traced.result {
                self.write(&mut draft, through_calls(&result));
                draft.working.value = draft.working.value.or(result.value().filter(|_| path.range.is_none()));
            }
            // The title has the rolled conditions already, so only the figures in them are news.
            draft.below.retain(|it| !matches!(it, Pending::Branch(branch) if branch.parts[0].is_rolled || matches!(branch.term.role, Role::Branch { is_weighted: true, .. })));
            for decided in &traced.tracer.decided {
                let mut condition = Draft::new(WorkingKind::Step, String::new(), None);
                self.write(&mut condition, &decided.branch.parts[0]);
                draft.below.extend(condition.below.into_iter().filter(|it| matches!(it, Pending::Use(_))));
            }
            steps.push(draft);
        }
        steps.extend(rest.map(|path| case("it goes a rarer way".into(), &path, &program.result)));
        Some(steps.into_iter().map(|draft| Pending::Ready(Box::new(draft))).collect())
    }
}

fn join_into(rest: &mut Option<Path>, path: Path) {
    match rest {
        Some(rest) => rest.join(&path),
        None => *rest = Some(path),
    }
}

/// What a call returned, if the whole is no more than that call.
fn through_calls(own: &Rc<Evaluation>) -> &Rc<Evaluation> {
    match (&own.term.role, own.parts.last()) {
        (Role::Block, Some(last)) if matches!(last.term.role, Role::Call { .. }) => through_calls(last),
        (Role::Call { .. }, Some(result)) if !own.is_compound() => through_calls(result),
        _ => own,
    }
}

fn case(title: String, path: &Path, shape: &Shape) -> Draft {
    let mut draft = Draft::new(WorkingKind::Case, title, None);
    let (working, decoded) = (&mut draft.working, |scalar: Num| -> Value { shape.decode(&[scalar]) });
    working.chance = Some(path.chance);
    match path.range {
        Some([low, high]) if low == high => working.value = Some(decoded(low)),
        range => {
            working.mean = path.share_of_mean.map(|share| share / path.chance.p);
            working.range = range.map(|ends| ends.map(decoded));
        }
    }
    draft
}
