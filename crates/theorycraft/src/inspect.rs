//! What rules hold, found without running them.

use crate::report::{Block, Cell, Content, Figure, Report, count};
use crate::{Answer, Control, Diagnostic, Error, Input, Query, Result, Rules, Setting};
use serde::Serialize;
use theorycraft_compiler as compiler;

/// Every error and warning in a set of rules.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// There are no errors.
    pub ok: bool,
    /// The errors and warnings.
    pub diagnostics: Vec<Diagnostic>,
}

/// What a set of rules offers.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outline {
    /// The first line of the `##` text at the top of the rules.
    pub title: String,
    /// The rest of that text.
    pub doc: String,
    /// Its calculators.
    pub calculators: Vec<Entry>,
    /// The functions that can be played with no arguments.
    pub fights: Vec<Entry>,
    /// Its named strategies.
    pub strategies: Vec<Entry>,
    /// The constants that hold one scalar.
    pub settings: Vec<Setting>,
    /// The field of a form for each of the settings.
    #[serde(skip)]
    pub setting_inputs: Vec<Input>,
    /// How many claims and errata it has.
    pub claims: usize,
}

/// A named item of the rules.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Entry {
    /// Its name.
    pub name: String,
    /// The player's name for it.
    pub label: String,
    /// Its `##` text.
    pub doc: String,
}

impl Entry {
    pub(crate) fn list(entries: Vec<compiler::ItemSummary>) -> Vec<Entry> {
        entries.into_iter().map(|compiler::ItemSummary { name, label, doc }| Entry { name, label, doc }).collect()
    }

    /// The first sentence of its text, on one line.
    pub fn summary(&self) -> String {
        let text = self.doc.split("\n\n").next().unwrap_or_default().replace('\n', " ");
        let end = [". ", "? "].iter().filter_map(|stop| text.find(stop)).min();
        text[..end.map_or(text.len(), |at| at + 1)].to_owned()
    }
}

impl Rules {
    /// Checks everything that is loaded, the bundled packs too.
    /// Rules that fail to load give their [`Check`] by `Check::from(error)`.
    pub fn check(&self, control: &Control) -> Check {
        Check::of(self.diagnose(control))
    }

    /// Lists the calculators, fights, strategies and settings.
    pub fn outline(&self, control: &Control) -> Result<Outline> {
        let outline = self.with_compiler(|compiler| compiler.outline(control))?;
        let (title, doc) = outline.doc.split_once('\n').unwrap_or((&outline.doc, ""));
        Ok(Outline {
            title: title.trim().to_owned(),
            doc: doc.trim().to_owned(),
            calculators: Entry::list(outline.calculators),
            fights: Entry::list(outline.fights),
            strategies: Entry::list(outline.strategies),
            settings: Setting::list(&outline.settings),
            setting_inputs: outline.settings.iter().map(Input::of_setting).collect(),
            claims: outline.claims,
        })
    }

    /// The same, with only the strategies that are written for the query's expression.
    pub fn outline_for(&self, query: &Query) -> Result<Outline> {
        let mut outline = self.outline(&query.control)?;
        let fits = |entry: &Entry| {
            let request = compiler::Request { strategy: Some(entry.name.clone()), ..query.request() };
            self.compiler().compile(&request, &query.control).is_ok().then(|| entry.clone())
        };
        outline.strategies = query.control.threads().map(&outline.strategies, fits).into_iter().flatten().collect();
        query.control.check().map(|()| outline).map_err(|found| self.error(found))
    }

    /// An expression's intermediate form, for reading. The notation may change between releases.
    pub fn ir(&self, query: impl Into<Query>, optimised: bool) -> Result<Listing> {
        let query: Query = query.into();
        let program = self.compile(&query.request(), query.goal.as_ref(), &query.control)?.program;
        Ok(Listing { text: if optimised { theorycraft_optimizer::optimize(&program) } else { program }.to_string() })
    }
}

/// A program in its printed form.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Listing {
    /// Its blocks and instructions.
    pub text: String,
}

impl Answer for Listing {
    fn report(&self) -> Report {
        Report { blocks: vec![Block::new(Content::Code(self.text.clone()))], ..Report::default() }
    }
}

impl From<Error> for Check {
    fn from(error: Error) -> Check {
        Check::of(error.diagnostics)
    }
}

impl Check {
    fn of(diagnostics: Vec<Diagnostic>) -> Check {
        Check { ok: diagnostics.iter().all(|each| each.warning), diagnostics }
    }
}

impl Answer for Check {
    fn report(&self) -> Report {
        let warnings = self.diagnostics.iter().filter(|each| each.warning).count();
        let amount =
            |number: usize, noun: &str| if number == 0 { format!("no {noun}s") } else { count(number as u64, noun) };
        let text = format!("{}, {}", amount(self.diagnostics.len() - warnings, "error"), amount(warnings, "warning"));
        Report { headline: Some(Figure::new("Checked", Cell::text(text))), ..Report::default() }
    }

    fn is_ok(&self) -> bool {
        self.ok
    }
}

impl Answer for Outline {
    fn report(&self) -> Report {
        let list = |title: &str, entries: &[Entry], label: fn(&str) -> String| -> Option<Block> {
            let figure = |entry: &Entry| Figure::new(label(&entry.name), Cell::text(entry.summary()));
            (!entries.is_empty()).then(|| Block::titled(title, Content::Figures(entries.iter().map(figure).collect())))
        };
        let about = Block {
            title: Some(self.title.clone()).filter(|title| !title.is_empty()),
            content: Content::Text(self.doc.replace('\n', " ")),
        };
        let blocks = [
            about.title.is_some().then_some(about),
            list("Calculators", &self.calculators, |name| name.replace('_', "-")),
            list("Fights to play", &self.fights, |name| format!("{name}()")),
            list("Strategies", &self.strategies, str::to_owned),
        ];
        let notes = self.calculators.is_empty().then(|| "These rules have no calculators.".to_owned());
        Report {
            blocks: blocks.into_iter().flatten().collect(),
            notes: notes.into_iter().collect(),
            ..Report::default()
        }
    }
}
