//! A decision list as the search handles it: lines that are tried from the top, over indexes and not names.
//!
//! The first line whose conditions hold and whose option is legal decides.

use theorycraft_sampler::Choice;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Test {
    Below,
    AtLeast,
    Is,
    IsNot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Condition {
    /// This is an index into the view.
    pub scalar: usize,
    pub test: Test,
    pub value: i64,
}

/// Says what a line takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Pick {
    Key(i64),
    /// Takes the option that equals this scalar of the view.
    Variable(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Line {
    pub place: usize,
    pub pick: Pick,
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct DecisionList {
    pub lines: Vec<Line>,
    /// Where no line applies, the starting strategy decides. Otherwise the first legal option is taken.
    pub extends: bool,
}

/// A situation is a [`Choice`] that is kept. Its `site` is the index of a place.
#[derive(Clone, Debug)]
pub(super) struct Situation {
    pub site: usize,
    pub keys: Box<[i64]>,
    pub advised: i64,
    pub view: Box<[i64]>,
}

/// A case is a situation, how often it is met, and what each option is worth there.
#[derive(Clone, Debug)]
pub(super) struct Case {
    pub situation: Situation,
    pub weight: f64,
    /// Each key has one, which is NaN if the key was not tried.
    pub worths: Vec<f64>,
}

impl Condition {
    #[inline]
    pub fn holds_for(&self, value: i64) -> bool {
        match self.test {
            Test::Below => value < self.value,
            Test::AtLeast => value >= self.value,
            Test::Is => value == self.value,
            Test::IsNot => value != self.value,
        }
    }

    pub fn negated(self) -> Condition {
        let test = match self.test {
            Test::Below => Test::AtLeast,
            Test::AtLeast => Test::Below,
            Test::Is => Test::IsNot,
            Test::IsNot => Test::Is,
        };
        Condition { test, ..self }
    }

    pub fn is_threshold(&self) -> bool {
        matches!(self.test, Test::Below | Test::AtLeast)
    }
}

impl Pick {
    #[inline]
    pub fn key(self, view: &[i64]) -> i64 {
        match self {
            Pick::Key(key) => key,
            Pick::Variable(scalar) => view[scalar],
        }
    }
}

impl Line {
    pub const MOST_CONDITIONS: usize = 3;

    /// A threshold replaces an earlier one of its kind on the same scalar.
    pub fn require(&mut self, condition: Condition) {
        let is_replaced = |old: &Condition| -> bool {
            old.scalar == condition.scalar
                && (condition.test == Test::Is || old.test == condition.test && old.is_threshold())
        };
        self.conditions.retain(|old| !is_replaced(old));
        self.conditions.push(condition);
        self.conditions.sort_unstable();
        self.conditions.dedup();
    }
}

impl DecisionList {
    /// Returns the index of the line that decides (the number of lines, if none does), and the key that it takes.
    #[inline]
    pub fn decide(&self, choice: Choice<'_>) -> (usize, i64) {
        for (index, line) in self.lines.iter().enumerate() {
            if line.place == choice.site && line.conditions.iter().all(|it| it.holds_for(choice.view[it.scalar])) {
                let key = line.pick.key(choice.view);
                if choice.keys.contains(&key) {
                    return (index, key);
                }
            }
        }
        (self.lines.len(), self.fallback(choice))
    }

    /// Returns the key that is taken where no line applies.
    #[inline]
    pub fn fallback(&self, choice: Choice<'_>) -> i64 {
        if self.extends { choice.advised } else { choice.keys[0] }
    }

    /// Measures how hard it is to remember. A line counts 1.
    pub fn complexity(&self) -> f64 {
        let of_condition = |it: &Condition| -> f64 {
            let digits: u32 =
                if it.is_threshold() { roughness(it.value).min(roughness(it.value.saturating_sub(1))) } else { 0 };
            0.5 + 0.1 * f64::from(digits)
        };
        self.lines.iter().map(|line| 1.0 + line.conditions.iter().map(of_condition).sum::<f64>()).sum()
    }

    pub fn edited(&self, edit: impl FnOnce(&mut Vec<Line>)) -> DecisionList {
        let mut edited = self.clone();
        edit(&mut edited.lines);
        edited
    }
}

impl Situation {
    pub fn of(choice: Choice<'_>) -> Situation {
        Situation { site: choice.site, keys: choice.keys.into(), advised: choice.advised, view: choice.view.into() }
    }

    #[inline]
    pub fn choice(&self) -> Choice<'_> {
        Choice { site: self.site, keys: &self.keys, advised: self.advised, view: &self.view }
    }

    pub fn index_of(&self, key: i64) -> Option<usize> {
        self.keys.iter().position(|&legal| legal == key)
    }
}

impl Case {
    /// Returns the worth of a key, if it is legal and was tried.
    pub fn worth(&self, key: i64) -> Option<f64> {
        Some(self.worths[self.situation.index_of(key)?]).filter(|worth| !worth.is_nan())
    }

    pub fn worth_under(&self, list: &DecisionList) -> Option<f64> {
        self.worth(list.decide(self.situation.choice()).1)
    }
}

/// Counts two for each digit after the first that is not a trailing zero, less one for a last 5.
pub(super) fn roughness(value: i64) -> u32 {
    let mut digits = value.unsigned_abs();
    while digits > 0 && digits.is_multiple_of(10) {
        digits /= 10;
    }
    (2 * digits.checked_ilog10().unwrap_or(0)).saturating_sub((digits % 10 == 5).into())
}

/// Returns the roundest number from `low` to `high`.
pub(super) fn roundest(low: i64, high: i64) -> i64 {
    let units = (0..18).rev().flat_map(|power| [5 * 10i64.pow(power), 10i64.pow(power)]);
    units.filter_map(|unit| high.checked_sub(high.rem_euclid(unit))).find(|&round| round >= low).unwrap_or(high)
}
