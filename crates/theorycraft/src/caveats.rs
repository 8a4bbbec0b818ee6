//! What shaped an answer besides its request.

use crate::report::{Block, Cell, Content, Figure, Report};
use crate::{Rules, Setting};
use serde::Serialize;
use theorycraft_compiler::{self as compiler, Compiled, Setup};

/// What shaped an answer besides its request.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Caveats {
    /// The constants behind it that no source gives.
    pub assumptions: Vec<Setting>,
    /// The places, as `function.variable`, that took their first legal option because no strategy covers them.
    pub unguided_choices: Vec<String>,
    /// How the rules in force differ from the rules as written.
    pub changes: Vec<Change>,
}

/// One `--set`, `--table`, `--opponent` or `override`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// Which of those it is.
    pub kind: ChangeKind,
    /// The constant, table or function.
    pub name: String,
    /// The expression that was set, or else the file that holds the rows or the house rule.
    pub source: String,
}

/// The kinds of [`Change`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChangeKind {
    /// A constant was replaced.
    Set,
    /// Rows were added to a table.
    Table,
    /// A house rule replaces a function or a constant.
    Override,
    /// The other sides' play is fixed.
    Opponent,
}

impl Change {
    pub(crate) fn list(setup: &Setup, rules: &compiler::Rules) -> Vec<Change> {
        let kinds = [
            (ChangeKind::Set, setup.settings.clone()),
            (ChangeKind::Table, setup.tables.clone()),
            (ChangeKind::Override, rules.house_rules()),
        ];
        let of_kind = |(kind, pairs): (ChangeKind, Vec<(String, String)>)| {
            pairs.into_iter().map(move |(name, source)| Change { kind, name, source })
        };
        kinds.into_iter().flat_map(of_kind).collect()
    }

    pub(crate) fn figure(&self) -> Figure {
        let how = match self.kind {
            ChangeKind::Set => "set to",
            ChangeKind::Table => "with the rows of",
            ChangeKind::Override => "house rule in",
            ChangeKind::Opponent => "plays",
        };
        Figure::new(self.name.replace('_', " "), Cell::text(format!("{how} {}", self.source)))
    }
}

impl Rules {
    pub(crate) fn caveats(&self, compiled: &Compiled) -> Caveats {
        Caveats {
            assumptions: Setting::list(&compiled.assumptions),
            unguided_choices: compiled.unguided_choices.clone(),
            changes: self.changes().to_vec(),
        }
    }
}

impl Report {
    pub(crate) fn with_caveats(self, caveats: &Caveats) -> Report {
        let mut report = self.with_unguided_choices(&caveats.unguided_choices).with_changes(&caveats.changes);
        if !caveats.unguided_choices.is_empty() {
            let places = caveats.unguided_choices.join(", ");
            report.notes.push(format!("No strategy covers {places}, so the first legal option is taken."));
        }
        Report { assumptions: caveats.assumptions.clone(), ..report }
    }

    /// The method stands beside the headline, and a figure for such play is seldom the one that was wanted.
    pub(crate) fn with_unguided_choices(mut self, places: &[String]) -> Report {
        if let Some(method) = self.method.as_mut().filter(|_| !places.is_empty()) {
            *method += &format!("; first legal option at {}", places.join(", "));
        }
        self
    }

    pub(crate) fn with_changes(mut self, changes: &[Change]) -> Report {
        let figures = Content::Figures(changes.iter().map(Change::figure).collect());
        self.blocks.extend((!changes.is_empty()).then(|| Block::titled("Changes to the rules", figures)));
        self
    }
}
