//! Turns evaluations into the steps of a working, the nearest to the answer first.

use super::formula::{Formula, one_line, outcome, sign};
use super::trace::Evaluation;
use super::{Explainer, Piece, Working, WorkingKind};
use crate::lower::Role;
use crate::symbols::DeclId;
use crate::typed::Reduction;
use rustc_hash::FxHashSet;
use std::collections::VecDeque;
use std::rc::Rc;
use theorycraft_ir::{Span, Value};
use theorycraft_syntax::loose_name;

/// Once a working has this many steps, no more are opened.
const MOST_STEPS: usize = 160;
const MOST_LEVELS: usize = 14;
/// Of a longer list of changes or terms, only the first few and the last are shown.
const MOST_REPEATS: usize = 5;
const MOST_FIELDS: usize = 24;

/// A step whose own steps are still to be made.
pub struct Draft {
    pub working: Working,
    pub below: Vec<Pending>,
    /// The place of its formula, by which a loop's earlier rounds are known.
    pub span: Option<Span>,
}

pub enum Pending {
    Use(Rc<Evaluation>),
    Branch(Rc<Evaluation>),
    /// An evaluation under this name, or a value whose origin is not known.
    Named(String, Option<Rc<Evaluation>>, Option<Value>),
    Ready(Box<Draft>),
}

impl Draft {
    pub fn new(kind: WorkingKind, name: String, value: Option<Value>) -> Draft {
        Draft { working: Working { kind, name, value, ..Working::default() }, below: Vec::new(), span: None }
    }

    pub fn note(text: String) -> Pending {
        Pending::Ready(Box::new(Draft::new(WorkingKind::Note, text, None)))
    }
}

fn folded(mut all: Vec<Pending>, noun: &str) -> Vec<Pending> {
    if all.len() > MOST_REPEATS {
        let gap = MOST_REPEATS - 2..all.len() - 1;
        all.splice(gap.clone(), [Draft::note(format!("{} more {noun}", gap.len()))]);
    }
    all
}

impl Explainer<'_> {
    /// Makes the steps breadth first, so that a step which is needed twice stands where it is nearest to the answer.
    pub(super) fn working(&mut self, root: Draft) -> Working {
        let (mut steps, mut seen) = (Vec::<(Working, usize, Option<Span>)>::new(), FxHashSet::default());
        let mut queue = VecDeque::from([(Pending::Ready(Box::new(root)), 0, 0)]);
        while let Some((pending, parent, case)) = queue.pop_front() {
            let is_use = matches!(pending, Pending::Use(_));
            let Draft { mut working, below, span } = self.draft(pending);
            // A rolled step may rest on other steps in each case, though it reads the same.
            let owner = if working.value.is_none() { case } else { 0 };
            let key =
                (working.name.clone(), working.filled.clone(), working.value.clone(), working.place.clone(), owner);
            if is_use && !seen.insert(key) {
                continue;
            }
            let ancestors = std::iter::successors(Some(parent), |&at| (at > 0).then(|| steps[at].1));
            let is_deep = ancestors.clone().count() >= MOST_LEVELS;
            let rounds = ancestors.filter(|&at| span.is_some() && steps.get(at).is_some_and(|it| it.2 == span)).count();
            working.is_cut = !below.is_empty() && (is_deep || rounds >= 2 || steps.len() + queue.len() >= MOST_STEPS);
            let case = if working.kind == WorkingKind::Case { steps.len() } else { case };
            queue.extend(below.into_iter().filter(|_| !working.is_cut).map(|pending| (pending, steps.len(), case)));
            steps.push((working, parent, span));
        }
        while let Some((working, parent, _)) = steps.pop() {
            match steps.get_mut(parent) {
                Some(above) => above.0.steps.insert(0, working),
                None => return working,
            }
        }
        Working::default()
    }

    fn draft(&mut self, pending: Pending) -> Draft {
        match pending {
            Pending::Ready(draft) => *draft,
            Pending::Use(own) => self.step(&own),
            Pending::Named(name, origin, value) => self.named(name, origin, value),
            Pending::Branch(branch) => {
                let mut draft = Draft::new(WorkingKind::Condition, self.condition_words(&branch), None);
                if !matches!(branch.term.role, Role::Branch { is_weighted: true, .. }) {
                    self.write(&mut draft, &branch.parts[0]);
                }
                draft
            }
        }
    }

    pub(super) fn condition_words(&self, branch: &Evaluation) -> String {
        match branch.term.role {
            Role::Branch { is_weighted: true, .. } => format!("weighted takes {}", outcome(branch)),
            _ => format!("{} is {}", self.text(branch.parts[0].term.span), outcome(branch)),
        }
    }

    fn text(&self, span: Span) -> String {
        one_line(self.context.sources.text(span))
    }

    pub(super) fn place(&self, span: Span) -> Option<String> {
        let file = &self.context.sources.get(span.file).filter(|_| span != Span::default())?.name;
        (file != "expression").then(|| format!("{file}:{}", self.context.sources.position(span.file, span.start).0))
    }

    /// The `##` text of what is declared there.
    fn doc(&self, declared: Span) -> String {
        let label = self.context.decls.labels.get(&declared).and_then(|names| names.split('|').next());
        let label = label.filter(|label| loose_name(label) != loose_name(self.context.sources.text(declared)));
        let parts = label.map(str::trim).into_iter().chain(self.context.decls.helps.get(&declared).map(|it| &**it));
        parts.collect::<Vec<_>>().join(": ").replace('\n', " ")
    }

    /// Gives a step the formula of an evaluation, and the steps that this rests on.
    pub(super) fn write(&mut self, draft: &mut Draft, own: &Rc<Evaluation>) {
        let Formula { text, filled, uses, branches, span, .. } = Formula::of(own, &self.context.sources);
        let uses =
            uses.into_iter().filter(|it| it.origins.len() <= MOST_FIELDS || !matches!(it.term.role, Role::Read(_)));
        draft.below.extend(branches.into_iter().map(Pending::Branch).chain(uses.map(Pending::Use)));
        (draft.working.formula, draft.working.filled, draft.span) = (text, filled, Some(span));
        draft.working.place = self.place(span);
    }

    /// The step of a name, a call or a question.
    pub(super) fn step(&mut self, own: &Rc<Evaluation>) -> Draft {
        let own = &self.opened(own);
        let mut draft = Draft::new(WorkingKind::Step, self.text(own.term.span), own.value());
        match &own.term.role {
            Role::Read(declared) if !own.is_compound() => {
                draft = self.named(draft.working.name, own.origins.first().cloned().flatten(), own.value());
                let doc = declared.map(|span| self.doc(span)).filter(|doc| !doc.is_empty());
                draft.working.doc = doc.unwrap_or(draft.working.doc);
                let indexes = own.parts.iter().filter(|part| !part.is_compound());
                draft
                    .below
                    .extend(indexes.flat_map(|it| Formula::of(it, &self.context.sources).uses).map(Pending::Use));
            }
            Role::Constant(constant) => {
                let (id, decls) = (constant.decl, self.context.decls.clone());
                let is_given = decls.settings.contains_key(&id) || decls.given_constants.contains_key(&id);
                if let Some(value) = self.trace_constant(constant).filter(|_| !is_given && !own.is_compound()) {
                    self.write(&mut draft, &value);
                }
                self.describe_constant(&mut draft.working, id);
            }
            Role::Cell { table, field } => self.describe_cell(&mut draft, own, *table, *field),
            Role::Question(question) => {
                draft.working.place = self.place(own.term.span);
                draft.below = self.inside(own, question);
            }
            _ if own.is_compound() && !own.origins.is_empty() => self.add_fields(&mut draft, own),
            Role::Call { function, .. } => {
                own.parts.iter().for_each(|result| self.write(&mut draft, result));
                draft.working.doc = function.map(|id| self.doc(self.context.decls[id].name.span)).unwrap_or_default();
            }
            Role::Aggregate { reduction, .. } => {
                draft.working.place = self.place(own.term.span);
                draft.below = terms(own, *reduction);
            }
            _ => {}
        }
        draft
    }

    fn add_fields(&mut self, draft: &mut Draft, own: &Evaluation) {
        let leaves = own.term.shape.leaves("").into_iter().zip(&own.origins).enumerate();
        for (at, ((name, shape), origin)) in
            leaves.filter(|(_, ((name, _), _))| !name.starts_with('(')).take(MOST_FIELDS)
        {
            let is_fixed = !origin.as_ref().is_some_and(|origin| origin.is_rolled);
            let value = own.scalars.get(at).filter(|_| is_fixed).map(|&scalar| shape.decode(&[scalar]));
            let own_value = || origin.as_ref().filter(|origin| !origin.is_compound())?.value();
            draft.below.push(Pending::Named(name.replace('?', ""), origin.clone(), own_value().or(value)));
        }
        draft.working.value = None;
    }

    /// The step of a value under a name of its own.
    pub(super) fn named(&mut self, name: String, origin: Option<Rc<Evaluation>>, value: Option<Value>) -> Draft {
        let mut draft = Draft::new(WorkingKind::Step, name, value);
        let Some(mut origin) = origin else { return draft };
        // A value that was only handed on is told where it was worked out.
        loop {
            let earlier = match &origin.term.role {
                Role::Part(at) => self.opened(&origin.parts[0]).origins.get(*at).cloned(),
                Role::Read(declared) if !origin.is_compound() => {
                    if draft.working.doc.is_empty() {
                        draft.working.doc = declared.map(|span| self.doc(span)).unwrap_or_default();
                    }
                    origin.origins.first().cloned()
                }
                _ => break,
            };
            let Some(earlier) = earlier.flatten() else { return draft };
            origin = earlier;
        }
        let changes = changes(&origin);
        match &origin.term.role {
            Role::Input => draft.working.kind = WorkingKind::Input,
            Role::Constant(constant) if origin.is_compound() => {
                self.describe_constant(&mut draft.working, constant.decl)
            }
            _ if origin.is_compound() && !matches!(origin.term.role, Role::Question(_)) => {}
            _ if changes.len() == 1 => {
                return self.named(
                    draft.working.name,
                    changes[0].origins.first().cloned().flatten(),
                    draft.working.value,
                );
            }
            _ if changes.len() > 2 || changes.len() == 2 && !Rc::ptr_eq(&changes[1], &origin) => {
                let step = |(index, change): (usize, Rc<Evaluation>)| self.change(index == 0, &change);
                draft.below = folded(changes.into_iter().enumerate().map(step).collect(), "changes");
                draft.working.place = self.place(origin.term.span);
            }
            _ => {
                self.write(&mut draft, &origin);
                if Formula::of(&origin, &self.context.sources).is_name
                    && let Some(Pending::Use(only)) = draft.below.pop_if(|it| matches!(it, Pending::Use(_)))
                {
                    let inner = self.step(&only);
                    draft.absorb(inner);
                }
            }
        }
        draft
    }

    fn change(&mut self, is_start: bool, change: &Rc<Evaluation>) -> Pending {
        let (bare, name) = (without_condition(change), "then".to_owned());
        let mut draft = Draft::new(WorkingKind::Step, name, change.value());
        match (&bare.term.role, &bare.parts[..]) {
            (Role::Change(op), [_, amount]) if !is_start => {
                draft.below.extend((!Rc::ptr_eq(bare, change)).then(|| Pending::Branch(change.clone())));
                self.write(&mut draft, amount);
                let Working { name, formula, filled, .. } = &mut draft.working;
                *name = format!("then {}= {}", sign(*op), std::mem::take(formula));
                let old = bare.parts[0].value().map_or(Piece::Text(self.text(bare.parts[0].term.span)), Piece::Value);
                let is_atom = Formula::of(amount, &self.context.sources).is_atom;
                let [open, close] = if is_atom { ["", ""] } else { ["(", ")"] };
                filled.splice(0..0, [old, Piece::Text(format!(" {} {open}", sign(*op)))]);
                filled.push(Piece::Text(close.into()));
                Pending::Ready(Box::new(draft))
            }
            _ => Pending::Named("at first".into(), change.origins.first().cloned().flatten(), change.value()),
        }
    }

    fn describe_constant(&self, working: &mut Working, id: DeclId) {
        let (decls, declared) = (&self.context.decls, self.context.decls[id].name.span);
        working.kind = match decls.is_assumed(id) {
            _ if decls.given_constants.contains_key(&id) => WorkingKind::Input,
            true => WorkingKind::Assumed,
            false => WorkingKind::Setting,
        };
        (working.doc, working.place) = (self.doc(declared), self.place(declared));
    }

    fn describe_cell(&mut self, draft: &mut Draft, own: &Evaluation, table: DeclId, field: usize) {
        let (decl, Some(row)) = (self.context.decls.get(table), own.parts.first()) else { return };
        let column = &decl.params()[field].name;
        (draft.working.kind, draft.working.doc) = (WorkingKind::Cell, self.doc(column.span));
        if let (Some(key), Some(rows)) = (row.value(), self.context.rows(table, own.term.span)) {
            let index = row.scalars[0].as_int() as usize;
            draft.working.formula = format!("{} of {} in {}", column.text, key.words(), decl.name.text);
            match self.context.decls.given_cells.contains_key(&(table, index, field)) {
                true => draft.working.kind = WorkingKind::Input,
                false => draft.working.place = Some(rows.place_of(index, field)),
            }
        }
        draft.below = Formula::of(row, &self.context.sources).uses.into_iter().map(Pending::Use).collect();
    }
}

impl Draft {
    /// Makes one step of a name and the call, cell or constant that it stands for.
    fn absorb(&mut self, Draft { working: inner, below, span }: Draft) {
        let own = &mut self.working;
        let formulas = [inner.name, inner.formula].into_iter().filter(|text| !text.is_empty() && *text != own.name);
        own.formula = formulas.collect::<Vec<_>>().join(" = ");
        (own.kind, own.filled, own.place) = (inner.kind, inner.filled, inner.place.or(own.place.take()));
        own.doc = if inner.doc.is_empty() { std::mem::take(&mut own.doc) } else { inner.doc };
        self.below.extend(below);
        self.span = span;
    }
}

fn without_condition(own: &Rc<Evaluation>) -> &Rc<Evaluation> {
    match (&own.term.role, &own.parts[..]) {
        (Role::Branch { .. }, [_, value]) if value.term.span == own.term.span => value,
        _ => own,
    }
}

/// For a value that assignments such as `+=` built up: the first read of the variable, and then each that moved it.
fn changes(last: &Rc<Evaluation>) -> Vec<Rc<Evaluation>> {
    let (mut all, mut first_read, mut next) = (Vec::new(), None, Some(last.clone()));
    while let Some(own) = next.take() {
        let bare = without_condition(&own);
        if let (Role::Change(_), [old, _]) = (&bare.term.role, &bare.parts[..]) {
            (first_read, next) = (Some(old.clone()), old.origins.first().cloned().flatten());
            let has_moved = old.scalars != bare.scalars || bare.is_rolled;
            all.extend(has_moved.then_some(own));
        }
    }
    all.extend(first_read);
    all.reverse();
    all
}

/// The terms of a comprehension, or only the one that it takes.
fn terms(own: &Evaluation, reduction: Reduction) -> Vec<Pending> {
    let named = |name: String, part: &Rc<Evaluation>| Pending::Named(name, Some(part.clone()), part.value());
    let (word, wanted) = match reduction {
        Reduction::Min | Reduction::ArgMin if !own.is_rolled => ("least", std::cmp::Ordering::Less),
        Reduction::Max | Reduction::ArgMax if !own.is_rolled => ("greatest", std::cmp::Ordering::Greater),
        _ => {
            return folded(
                (1..).zip(&own.parts).map(|(at, part)| named(format!("term {at}"), part)).collect(),
                "terms",
            );
        }
    };
    let beats = |a: &Evaluation, b: &Evaluation| {
        a.scalars.first().zip(b.scalars.first()).is_some_and(|(a, b)| a.compare(*b) == wanted)
    };
    let best = own.parts.iter().reduce(|best, part| if beats(part, best) { part } else { best });
    best.map(|best| named(format!("the {word} of {}", own.parts.len()), best)).into_iter().collect()
}
