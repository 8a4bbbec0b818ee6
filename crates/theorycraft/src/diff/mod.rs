//! What a change to the rules does.

mod calculators;
mod expression;
mod layout;

use crate::report::Cell;
use crate::{Approach, Claim, Control, Error, Query, Result, Rules, Sampling, audit};
use indexmap::IndexMap;
use serde::Serialize;

/// A sampled figure has moved if it did so by more than this many standard errors.
const STANDARD_ERRORS: f64 = 3.0;
const ROUNDING: f64 = 1e-9;
/// A change in a smaller chance counts as a share of this one, so that one in a million becoming two does not lead.
const LEAST_CHANCE: f64 = 0.1;

/// What `diff` compares.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Comparison {
    /// With one, only this expression is compared.
    pub query: Option<Query>,
    /// With one, only this calculator is compared.
    pub calculator: Option<String>,
    /// That calculator's inputs. Others keep their defaults.
    pub inputs: Vec<(String, String)>,
    /// Whether the expression is worked out or sampled.
    pub approach: Approach,
    /// For the expression. Both versions get the same runs.
    pub sampling: Sampling,
}

/// The answer of `diff`.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// The settings that have another value, and the house rules and tables that only one version has.
    pub edits: Vec<Movement>,
    /// The figures that moved, the largest change first.
    pub moved: Vec<Movement>,
    /// How many figures were compared.
    pub compared: usize,
    /// How many of them differ by no more than sampling noise.
    pub within_noise: usize,
    /// The calculators that could not be compared, each with the reason.
    pub skipped: IndexMap<String, String>,
    #[serde(skip)]
    method: Option<String>,
}

/// One figure in both versions.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Movement {
    /// A calculator's name, or `claim`, `expression` or `rules`.
    pub source: String,
    /// The figure's key in that calculator, the claim's label, the field or tally, or the setting's name.
    pub key: String,
    /// The player's name for it.
    pub label: String,
    /// Its old number, if it had one.
    pub old: Option<f64>,
    /// Its new number, if it has one.
    pub new: Option<f64>,
    /// What the old version shows. It is empty if that has no such figure.
    pub old_words: String,
    /// The same for the new version.
    pub new_words: String,
    /// The standard error of the change: 0 unless it is sampled.
    pub stderr: f64,
    #[serde(skip)]
    is_percent: bool,
    /// The player's name for the source.
    #[serde(skip)]
    source_label: String,
}

impl Movement {
    fn new(
        [source, source_label]: [&str; 2],
        [key, label]: [&str; 2],
        [old, new]: [&Cell; 2],
        stderr: f64,
    ) -> Movement {
        Movement {
            source: source.into(),
            key: key.into(),
            label: label.into(),
            old: old.number,
            new: new.number,
            old_words: old.text.clone(),
            new_words: new.text.clone(),
            stderr,
            is_percent: old.percent || new.percent,
            source_label: source_label.into(),
        }
    }

    /// The change as a share of the larger figure. It is 0 for one that is not a number in both versions.
    fn size(&self) -> f64 {
        let least = if self.is_percent { LEAST_CHANCE } else { f64::MIN_POSITIVE };
        let size = self.old.zip(self.new).map(|(old, new)| (new - old).abs() / old.abs().max(new.abs()).max(least));
        size.map_or(0.0, |size| if size.is_nan() { 1.0 } else { size })
    }
}

impl Diff {
    fn add(&mut self, movement: Movement) {
        self.compared += 1;
        let is_noise = match movement.old.zip(movement.new) {
            Some((old, new)) if old == new || (new - old).abs() <= ROUNDING * old.abs().min(new.abs()) => return,
            Some((old, new)) => (new - old).abs() <= STANDARD_ERRORS * movement.stderr,
            None if movement.old_words == movement.new_words => return,
            None => movement.stderr > 0.0,
        };
        if is_noise { self.within_noise += 1 } else { self.moved.push(movement) }
    }

    /// Adds what either version has, under the keys that the two share.
    fn add_all<K: std::hash::Hash + Eq, T>(
        &mut self,
        [old, new]: [&IndexMap<K, T>; 2],
        movement: impl Fn(&T, [Option<&T>; 2]) -> Movement,
    ) {
        for (key, either) in new.iter().chain(old.iter().filter(|(key, _)| !new.contains_key(*key))) {
            self.add(movement(either, [old.get(key), new.get(key)]));
        }
    }
}

impl Rules {
    /// What moves from `old` to these rules: in every calculator and claim, unless `comparison` names less.
    pub fn diff(&self, old: &Rules, comparison: &Comparison, control: &Control) -> Result<Diff> {
        // Claims are those of the files that were asked for, so house rules need their game beside them.
        let is_on_top = !old.setup().rules.is_empty() && self.compiler().builds_on(old.compiler());
        let new = if is_on_top { &self.after(&old.setup().rules, control)? } else { self };
        let (mut diff, versions) = (Diff { edits: edits([old, new], control)?, ..Diff::default() }, [old, new]);
        match (&comparison.query, &comparison.calculator) {
            (Some(_), Some(_)) => {
                return Err(Error::fault("compare an expression or a calculator, but not both", None));
            }
            (Some(query), _) => diff.add_expression(versions, &query.clone().control(control), comparison)?,
            (_, Some(calculator)) => {
                diff.add_calculator(versions, &new.find_calculator(calculator)?, &comparison.inputs, control)?;
            }
            _ => {
                diff.add_calculators(versions, control)?;
                diff.add_claims(versions, &control.part(control.limits))?;
            }
        }
        if diff.compared == 0 && diff.skipped.is_empty() {
            let hint = "give an expression to compare".to_owned();
            return Err(Error::fault("these rules have no calculators or claims", Some(hint)));
        }
        diff.moved.sort_by(|a, b| b.size().total_cmp(&a.size()));
        Ok(diff)
    }
}

impl Diff {
    fn add_claims(&mut self, [old, new]: [&Rules; 2], control: &Control) -> Result<()> {
        let claims = |rules: &Rules| -> Result<IndexMap<_, _>> {
            Ok(rules.audit(control)?.claims.into_iter().map(|claim| (claim.label.clone(), claim)).collect())
        };
        let cell = |claim: &Claim| {
            let verdict = claim.verdict.word();
            let with_verdict = |actual: Cell| Cell { text: format!("{} ({verdict})", actual.text), ..actual };
            audit::actual(claim).map(with_verdict).unwrap_or_else(|| Cell::text(&verdict))
        };
        self.add_all([&claims(old)?, &claims(new)?], |either, both| {
            let [old, new] = both.map(|claim| claim.map(cell).unwrap_or_default());
            let stderr = libm::hypot(old.error.unwrap_or(0.0), new.error.unwrap_or(0.0));
            Movement::new(["claim", "The guide's claims"], [&either.label; 2], [&old, &new], stderr)
        });
        Ok(())
    }
}

fn edits(versions: [&Rules; 2], control: &Control) -> Result<Vec<Movement>> {
    let [old, new] = versions.map(|rules| -> Result<IndexMap<_, _>> {
        let mut all: IndexMap<_, _> =
            rules.changes().iter().map(|it| (it.name.clone(), (it.name.clone(), it.figure()))).collect();
        for setting in rules.outline(control)?.settings {
            let figure = crate::report::Figure::new(setting.label, Cell::text(setting.words));
            all.insert(setting.name.clone(), (setting.name, figure));
        }
        Ok(all)
    });
    let mut edits = Diff::default();
    edits.add_all([&old?, &new?], |(name, figure), both| {
        let [old, new] = both.map(|it| it.map(|it| it.1.cell.clone()).unwrap_or_default());
        Movement::new(["rules"; 2], [name, &figure.label], [&old, &new], 0.0)
    });
    Ok(edits.moved)
}
