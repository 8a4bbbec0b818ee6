//! Where the states of an exact answer come from, and what would make them fewer.

use crate::report::{Block, Cell, Content, Format, Report, Table, count, whole};
use crate::{Control, Place, Query, Result, Rules};
use serde::Serialize;
use std::sync::Arc;
use theorycraft_exact::{ArrayCount, PlaceCount, StateRecorder, VariableCount};
use theorycraft_ir::Diagnostic;

const MOST_PLACES: usize = 8;
const MOST_VARIABLES: usize = 12;
const MOST_REMEDIES: usize = 4;
/// A refusal shows this many places, and this many variables of each.
const MOST_IN_A_REFUSAL: usize = 3;
const MANY_VALUES: u64 = 24;
const VALUES_OF_A_FLAG: u64 = 3;
const UNNAMED: &str = "(values being worked out)";

/// A place in the rules at which the exact engine holds states. Counts of different things past 1,024 are estimates.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StateSource {
    /// A loop, a roll, a choice or a test.
    pub place: Option<Place>,
    /// How many states were met there. One that comes in several rounds may count in each.
    pub states: u64,
    /// Those that vary there, the costliest first.
    pub variables: Vec<StateVariable>,
    /// What would make the states fewer, in sentences.
    pub remedies: Vec<String>,
}

/// A variable that is part of some states.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StateVariable {
    /// Its name in the rules.
    pub name: String,
    /// How many values it takes.
    pub values: u64,
    /// The place has this many times as many different states as it would without it.
    pub factor: f64,
}

impl Rules {
    /// Does `work`, and counts its states if the query asks for that. A refusal then says where they came from.
    pub(crate) fn counting_states<T>(
        &self,
        query: &Query,
        work: &dyn Fn(&Control) -> std::result::Result<T, Diagnostic>,
    ) -> Result<(T, Vec<StateSource>)> {
        let recorder = Arc::new(StateRecorder::default());
        let control =
            if query.counts_states { query.control.recorded_by(recorder.clone()) } else { query.control.clone() };
        let (outcome, mut places) = (work(&control), recorder.places());
        let least = places.first().map_or(0, |largest| largest.states / 100);
        places.retain(|place| place.states >= least);
        match outcome {
            Ok(answer) => Ok((answer, places.iter().take(MOST_PLACES).map(|place| self.state_source(place)).collect())),
            Err(refusal) => Err(self.error(with_places(refusal, &places))),
        }
    }

    fn state_source(&self, place: &PlaceCount) -> StateSource {
        let variable = |it: &VariableCount| StateVariable {
            name: it.name.as_deref().unwrap_or(UNNAMED).into(),
            values: it.values,
            factor: factor(place, it.without),
        };
        let sources = self.compiler().sources();
        StateSource {
            place: sources.get(place.span.file).map(|_| Place::new(place.span, &sources)),
            states: place.states,
            variables: place.variables.iter().map(variable).collect(),
            remedies: remedies(place),
        }
    }
}

fn factor(place: &PlaceCount, left: u64) -> f64 {
    place.different as f64 / left.max(1) as f64
}

fn times(factor: f64) -> String {
    if factor < 10.0 { format!("{factor:.1}") } else { whole(factor.round() as u64) }
}

fn with_places(mut refusal: Diagnostic, places: &[PlaceCount]) -> Diagnostic {
    if refusal.severity != theorycraft_ir::Severity::Limit {
        return refusal;
    }
    for place in places.iter().take(MOST_IN_A_REFUSAL) {
        let describe = |it: &VariableCount| {
            Some(format!(", {} times as many for `{}`", times(factor(place, it.without)), it.name.as_ref()?))
        };
        let variables: String = place.variables.iter().filter_map(describe).take(MOST_IN_A_REFUSAL).collect();
        refusal.notes.push((place.span, format!("{} here so far{variables}", count(place.states, "state"))));
    }
    refusal.hints.extend(places.iter().take(1).flat_map(remedies));
    refusal
}

/// Each is for something that halves the states, or nearly does.
fn remedies(place: &PlaceCount) -> Vec<String> {
    const LEAST_FACTOR: f64 = 1.7;
    let of_array = |ArrayCount { name, sorted }: &ArrayCount| {
        let change = format!("end each round by resetting any that are out, and then `{name} = sorted({name})`");
        (factor(place, *sorted), format!("if the order of `{name}` does not matter, {change}"))
    };
    let of_variable = |VariableCount { name, values, without, is_whole, steers }: &VariableCount| {
        let name = name.as_ref()?;
        let advice = match (steers, is_whole, values) {
            (false, ..) => format!("make `{name}` a `tally`, if its mean is enough: only the result needs it"),
            (_, false, _) => format!("round `{name}` where the game does: it holds fractions"),
            (.., MANY_VALUES..) => {
                format!("count `{name}` in larger steps, or stop it with `min` or `max` where more changes nothing")
            }
            (.., ..=VALUES_OF_A_FLAG) => format!("set `{name}` back to one value whenever it stops mattering"),
            _ => return None,
        };
        Some((factor(place, *without), advice))
    };
    let all = place.arrays.iter().map(of_array).chain(place.variables.iter().filter_map(of_variable));
    let worthwhile = all.filter(|(factor, _)| *factor >= LEAST_FACTOR).take(MOST_REMEDIES);
    worthwhile.map(|(factor, advice)| format!("{advice} (up to {} times fewer states)", times(factor))).collect()
}

impl StateSource {
    fn label(&self) -> String {
        self.place.as_ref().map_or_else(String::new, |place| format!("{place}:{}", place.column))
    }
}

impl Report {
    pub(crate) fn with_state_sources(mut self, sources: &[StateSource]) -> Report {
        let Some(largest) = sources.first() else { return self };
        let number = |number: u64| Cell::number(number as f64, Format::Plain);
        let (mut places, mut variables) = (
            Table::new(["place", "states", "costliest variables"]),
            Table::new(["variable", "values", "multiplies states by"]),
        );
        let place = |source: &StateSource| {
            let names: Vec<&str> = source.variables.iter().take(3).map(|variable| variable.name.as_str()).collect();
            vec![Cell::text(source.label()), number(source.states), Cell::text(names.join(", "))]
        };
        let variable = |it: &StateVariable| {
            vec![
                Cell::text(&it.name),
                number(it.values),
                Cell::number((10.0 * it.factor).round() / 10.0, Format::Plain),
            ]
        };
        places.rows = sources.iter().map(place).collect();
        variables.rows = largest.variables.iter().take(MOST_VARIABLES).map(variable).collect();
        self.blocks.push(Block::titled("Where the states come from", Content::Table(places)));
        if !variables.rows.is_empty() {
            self.blocks.push(Block::titled(format!("The variables at {}", largest.label()), Content::Table(variables)));
        }
        self.notes
            .extend(largest.remedies.iter().map(|remedy| format!("{}{}.", remedy[..1].to_uppercase(), &remedy[1..])));
        self
    }
}
