//! Counts the states of one site, and how many would be left without each variable or with an array in order.
//!
//! A state's hash is a sum over its words, so that a variable is left out by taking its terms away.

use super::distinct::{Distinct, mix};
use super::{ArrayCount, PlaceCount, VariableCount};
use crate::code::{Pc, Plan};
use indexmap::IndexMap;
use theorycraft_ir::{Kind, Span};

struct Variable {
    count: VariableCount,
    words: Vec<usize>,
    values: Distinct,
    without: Distinct,
}

struct Array {
    name: String,
    /// Each element has its words, and a number for the field that each belongs to.
    elements: Vec<Vec<(usize, u64)>>,
    sorted: Distinct,
}

pub struct SiteCensus {
    pub states: u64,
    span: Span,
    all: Distinct,
    variables: Vec<Variable>,
    arrays: Vec<Array>,
}

/// Splits `party[1].hp` into `party`, 1 and `.hp`.
fn element_of(name: &str) -> Option<(&str, usize, &str)> {
    let (array, rest) = name.split_once('[')?;
    let (index, field) = rest.split_once(']')?;
    Some((array, index.parse().ok()?, field))
}

#[inline]
fn term(key: u64, value: i64) -> u64 {
    mix(mix(key) ^ value as u64)
}

impl SiteCensus {
    /// `steers` says of each slot whether a roll, a test or a choice depends on it.
    pub fn new(plan: &Plan, pc: Pc, steers: &[bool]) -> SiteCensus {
        let (site, mut variables) = (plan.site(pc), IndexMap::new());
        let (mut arrays, mut fields) = (IndexMap::<_, IndexMap<_, Vec<_>>>::new(), IndexMap::new());
        for slot in &site.slots {
            let (info, registers) = (&plan.program.slots[slot.index()], plan.slots[slot.index()]);
            let words = (0..site.live.len()).filter(|&word| registers.contains(&site.live[word]));
            let new = || Variable {
                count: VariableCount { name: info.name.clone(), values: 0, without: 0, is_whole: true, steers: false },
                words: Vec::new(),
                values: Distinct::default(),
                without: Distinct::default(),
            };
            let variable = variables.entry(info.name.as_deref()).or_insert_with(new);
            variable.words.extend(words.clone());
            variable.count.is_whole &= info.kind == Kind::Int;
            variable.count.steers |= steers[slot.index()];
            if let Some((array, index, field)) = info.name.as_deref().and_then(element_of) {
                let keyed = words.enumerate().map(|(nth, word)| (word, fields.insert_full((field, nth), ()).0 as u64));
                arrays.entry(array).or_default().entry(index).or_default().extend(keyed);
            }
        }
        let array = |(name, elements): (&str, IndexMap<_, _>)| Array {
            name: name.into(),
            elements: elements.into_values().collect(),
            sorted: Distinct::default(),
        };
        SiteCensus {
            states: 0,
            span: plan.nearest_span(pc),
            all: Distinct::default(),
            variables: variables.into_values().collect(),
            arrays: arrays.into_iter().filter(|(_, elements)| elements.len() > 1).map(array).collect(),
        }
    }

    pub fn add(&mut self, state: &[i64]) {
        let sum = |words: &mut dyn Iterator<Item = (usize, u64)>| {
            words.map(|(word, key)| term(key, state[word])).fold(0, u64::wrapping_add)
        };
        let whole = sum(&mut (0..state.len()).zip(0..));
        self.states += 1;
        self.all.add(whole);
        for Variable { words, values, without, .. } in &mut self.variables {
            let own = sum(&mut words.iter().map(|&word| (word, word as u64)));
            values.add(own);
            without.add(whole.wrapping_sub(own));
        }
        for Array { elements, sorted, .. } in &mut self.arrays {
            let own = sum(&mut elements.iter().flatten().map(|&(word, _)| (word, word as u64)));
            let unordered = elements.iter().map(|element| mix(sum(&mut element.iter().copied())));
            sorted.add(unordered.fold(whole.wrapping_sub(own), u64::wrapping_add));
        }
    }

    /// Lists only the variables that vary, those that bring most states first.
    pub fn count(&self) -> PlaceCount {
        let different = self.all.count().min(self.states);
        let variable = |it: &Variable| VariableCount {
            values: it.values.count().min(different),
            without: it.without.count().clamp(different.div_ceil(it.values.count().max(1)), different),
            ..it.count.clone()
        };
        let mut variables: Vec<_> = self.variables.iter().map(variable).filter(|it| it.values > 1).collect();
        variables.sort_by_key(|it| (it.without, std::cmp::Reverse(it.values)));
        let array = |it: &Array| ArrayCount { name: it.name.clone(), sorted: it.sorted.count().min(different) };
        PlaceCount {
            span: self.span,
            states: self.states,
            different,
            variables,
            arrays: self.arrays.iter().map(array).collect(),
        }
    }
}
