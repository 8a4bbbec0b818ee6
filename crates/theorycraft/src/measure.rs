//! Finds what a [`Goal`] names in a program.

use crate::distribution::{Part, parts};
use crate::report::Format;
use crate::{Goal, Rules};
use theorycraft_exact::{Measure, Objective};
use theorycraft_ir::{CellKind, Diagnostic, Program, Severity, Shape, TallyCell};
use theorycraft_syntax::did_you_mean;

/// This goes before the name of a tally that a field of the result also has.
pub(crate) const TALLY: &str = "tally.";
/// A hint names no more measures than this.
const MOST_LISTED: usize = 20;

impl Rules {
    /// Finds the goal, and warns if its name could mean two things.
    pub(crate) fn objective(&self, goal: &Goal, program: &Program) -> Result<Objective, Diagnostic> {
        let name = goal.name.trim();
        if measures(program).iter().any(|(other, _)| other.strip_prefix(TALLY) == Some(name)) {
            self.warn(
                format!("`{name}` is both a field of the result and a tally; the field is used"),
                format!("write `result.{name}` for the field, or `{TALLY}{name}` for the tally"),
            );
        }
        // The goal is side 0's, and so the opposite of any other side's.
        let is_own = self.opposition.own_side == 0;
        goal.objective(program).map(|objective| Objective { maximise: objective.maximise == is_own, ..objective })
    }
}

impl Goal {
    pub(crate) fn from_rules(goal: Option<&theorycraft_compiler::Goal>) -> Goal {
        goal.map_or_else(Goal::default, |goal| Goal { name: goal.name.clone(), maximise: goal.maximise })
    }

    /// The first thing that can be measured in the result.
    pub(crate) fn natural(program: &Program) -> Goal {
        let first = measures(program).into_iter().find(|(_, measure)| !matches!(measure, Measure::Tally(_)));
        first.map_or_else(Goal::default, |(name, _)| Goal::max(name))
    }

    pub(crate) fn objective(&self, program: &Program) -> Result<Objective, Diagnostic> {
        let known: Vec<(String, Measure)> = measures(program);
        let name: &str = self.name.trim();
        let wanted: String = name.strip_prefix("result.").unwrap_or(name).replace('"', "");
        let is_tally = |(name, measure): &&(String, Measure)| {
            matches!(measure, Measure::Tally(_)) && wanted.strip_prefix(TALLY) == Some(name)
        };
        if let Some((_, measure)) = known.iter().find(|(name, _)| *name == wanted).or(known.iter().find(is_tally)) {
            return Ok(Objective { measure: measure.clone(), maximise: self.maximise });
        }
        let names: Vec<&str> = known.iter().map(|(name, _)| name.as_str()).collect();
        let plain: Vec<String> = whole_measures(program).into_iter().map(|(name, _)| name).take(MOST_LISTED).collect();
        let (message, slip) = match name {
            "result" => ("the result is not a number or a Bool, so it has no best".into(), None),
            _ => (format!("`{name}` is not a number in the result, or a tally"), did_you_mean(name, names)),
        };
        let hint: String = slip.unwrap_or_else(|| match plain.is_empty() {
            true => "give a number or a Bool as the result, or keep a `tally`".into(),
            false => format!("name one of these with --max or --min: {}", plain.join(", ")),
        });
        Err(Diagnostic::new(Severity::Error, message).hint(hint))
    }

    /// What the measured figure is called, such as "chance" or "mean turns".
    pub(crate) fn noun(&self, is_chance: bool) -> String {
        match (self.name.as_str(), is_chance) {
            ("result", true) => "chance".into(),
            ("result", false) => "mean".into(),
            (name, true) => format!("chance of {name}"),
            (name, false) => format!("mean {name}"),
        }
    }
}

/// How the figures of a measure are shown.
pub(crate) fn format_of(measure: &Measure) -> Format {
    if matches!(measure, Measure::Chance(_)) { Format::Percent } else { Format::Plain }
}

fn is_shown(cell: &TallyCell) -> bool {
    cell.kind != CellKind::HighestKey
}

/// The [`measures`] without the single keys of tallies.
pub(crate) fn whole_measures(program: &Program) -> Vec<(String, Measure)> {
    let mut all = measures(program);
    all.truncate(all.len() - program.tallies.iter().filter(|cell| is_shown(cell) && cell.key.is_some()).count());
    all
}

/// The result or its fields, then the tallies, then their single keys.
pub(crate) fn measures(program: &Program) -> Vec<(String, Measure)> {
    let scalar = |part: Part| -> Option<(String, Measure)> {
        let name: String = match part.path.chars().next() {
            None | Some('[') => format!("result{}", part.path),
            _ => part.path.to_string(),
        };
        match part.shape {
            Shape::Bool => Some((name, Measure::Chance(part.start))),
            Shape::Int | Shape::Num => Some((name, Measure::Number(part.start))),
            _ => None,
        }
    };
    let mut found: Vec<(String, Measure)> = parts(&program.result).into_iter().filter_map(scalar).collect();
    let (fields, mut start) = (found.len(), 0);
    for cells in program.tallies.chunk_by(|a, b| *a.name == *b.name) {
        found.extend(
            is_shown(&cells[0]).then(|| (cells[0].name.to_string(), Measure::Tally(start..start + cells.len()))),
        );
        start += cells.len();
    }
    found.extend(program.tallies.iter().enumerate().filter(|(_, cell)| is_shown(cell)).filter_map(|(index, cell)| {
        Some((format!("{}[{}]", cell.name, cell.key.as_ref()?), Measure::Tally(index..index + 1)))
    }));
    let (fields, tallies) = found.split_at_mut(fields);
    for (name, _) in tallies.iter_mut().filter(|(name, _)| fields.iter().any(|(field, _)| field == name)) {
        name.insert_str(0, TALLY);
    }
    found
}
