//! Compares many edited lists with one list, on the same cases.
//!
//! An edit changes few decisions, and the edits share most of their conditions. So the cases that meet each condition are
//! kept as a bit set, and only those that an edit decides otherwise are visited.

use super::decision_list::{Case, Condition, DecisionList, Pick, Situation};
use rustc_hash::FxHashMap;
use std::sync::{Arc, PoisonError, RwLock};
use theorycraft_ir::set_bits;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Property {
    Meets(Condition),
    /// The case is of this place, and the pick is legal in it.
    Allows(usize, Pick),
    /// The list takes something else there.
    Differs(usize, Pick),
}

pub(super) struct Baseline<'a> {
    cases: &'a [Case],
    /// Holds the key that the list takes in each case.
    keys: Vec<i64>,
    sets: RwLock<FxHashMap<Property, Arc<[u64]>>>,
}

impl<'a> Baseline<'a> {
    pub fn new(cases: &'a [Case], list: &DecisionList) -> Baseline<'a> {
        let keys = cases.iter().map(|case| list.decide(case.situation.choice()).1).collect();
        Baseline { cases, keys, sets: RwLock::default() }
    }

    /// Returns what an edited list gains, if the cases stay as they are.
    pub fn gain(&self, edited: &DecisionList) -> f64 {
        let gain = |(index, key): (usize, i64)| {
            let case = &self.cases[index];
            Some(case.weight * (case.worth(key)? - case.worth(self.keys[index])?))
        };
        self.changes(edited).into_iter().filter_map(gain).fold(0.0, |sum, gain| sum + gain)
    }

    /// Returns each case that an edited list decides otherwise, in order, with the key that it takes.
    pub fn changes(&self, edited: &DecisionList) -> Vec<(usize, i64)> {
        let (mut undecided, mut changes) = (vec![u64::MAX; self.cases.len().div_ceil(64)], Vec::new());
        let mut taken = undecided.clone();
        for line in &edited.lines {
            taken.copy_from_slice(&undecided);
            for property in
                line.conditions.iter().copied().map(Property::Meets).chain([Property::Allows(line.place, line.pick)])
            {
                taken.iter_mut().zip(&*self.set(property)).for_each(|(taken, meeting)| *taken &= meeting);
            }
            undecided.iter_mut().zip(&taken).for_each(|(undecided, taken)| *undecided &= !taken);
            taken
                .iter_mut()
                .zip(&*self.set(Property::Differs(line.place, line.pick)))
                .for_each(|(taken, it)| *taken &= it);
            changes.extend(members(&taken).map(|index| (index, line.pick.key(&self.cases[index].situation.view))));
        }
        let rest = members(&undecided).take_while(|&index| index < self.cases.len());
        let fallbacks = rest.map(|index| (index, edited.fallback(self.cases[index].situation.choice())));
        changes.extend(fallbacks.filter(|&(index, key)| key != self.keys[index]));
        changes.sort();
        changes
    }

    fn set(&self, property: Property) -> Arc<[u64]> {
        if let Some(known) = self.sets.read().unwrap_or_else(PoisonError::into_inner).get(&property) {
            return known.clone();
        }
        let mut set = vec![0; self.cases.len().div_ceil(64)];
        for (index, (case, &key)) in self.cases.iter().zip(&self.keys).enumerate() {
            set[index / 64] |= u64::from(property.holds(&case.situation, key)) << (index % 64);
        }
        self.sets.write().unwrap_or_else(PoisonError::into_inner).entry(property).or_insert(set.into()).clone()
    }
}

impl Property {
    fn holds(self, Situation { site, keys, view, .. }: &Situation, taken: i64) -> bool {
        match self {
            Property::Meets(condition) => view.get(condition.scalar).is_some_and(|&value| condition.holds_for(value)),
            Property::Allows(place, pick) => place == *site && keys.contains(&pick.key(view)),
            Property::Differs(place, pick) => place == *site && pick.key(view) != taken,
        }
    }
}

fn members(set: &[u64]) -> impl Iterator<Item = usize> {
    set.iter().enumerate().flat_map(|(word, &bits)| set_bits(bits).map(move |bit| 64 * word + bit as usize))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::improve::decision_list::{Line, Test};
    use crate::search_rng::SearchRng;

    fn any_list(rng: &mut SearchRng) -> DecisionList {
        let line = |_| {
            let (place, test) = (rng.below(2), [Test::Below, Test::AtLeast, Test::Is, Test::IsNot][rng.below(4)]);
            let condition = Condition { scalar: rng.below(place + 1), test, value: rng.below(4) as i64 };
            let pick = if rng.below(4) == 0 { Pick::Variable(place) } else { Pick::Key(rng.below(4) as i64) };
            Line { place, pick, conditions: vec![condition; rng.below(2)] }
        };
        DecisionList { lines: (0..4).map(line).collect(), extends: rng.below(2) == 0 }
    }

    #[test]
    fn changes_are_those_of_deciding_each_case_in_turn() {
        let mut rng = SearchRng::new(1, 0);
        let case = |index: usize| {
            let (site, keys) = (index % 2, [[0, 1, 2], [3, 1, 0]][rng.below(2)].into());
            let situation =
                Situation { site, keys, advised: 1, view: (0..=site).map(|_| rng.below(4) as i64).collect() };
            Case { situation, weight: 1.0, worths: vec![0.0; 3] }
        };
        let cases: Vec<Case> = (0..150).map(case).collect();
        for _ in 0..100 {
            let (list, edited) = (any_list(&mut rng), any_list(&mut rng));
            let keys = |list: &DecisionList, index: usize| list.decide(cases[index].situation.choice()).1;
            let changed = (0..cases.len()).filter(|&index| keys(&list, index) != keys(&edited, index));
            let expected: Vec<_> = changed.map(|index| (index, keys(&edited, index))).collect();
            assert_eq!(Baseline::new(&cases, &list).changes(&edited), expected);
        }
    }
}
