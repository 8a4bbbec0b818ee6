//! Changes to the state at a choice, by which someone at the real game enters their position.

use super::replay::Sight;
use super::scope::{Leaf, Role};
use crate::run::Run;
use crate::{Error, Result};
use serde::{Deserialize, Serialize};
use theorycraft_ir::{Num, Shape};
use theorycraft_syntax::sheet::typed_number;
use theorycraft_syntax::{did_you_mean, loose_name};

/// A variable lists the names that it can hold if there are no more than this.
const MOST_CHOICES: usize = 60;

/// A new value for a variable that is in scope at a choice.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Edit {
    /// How many choices come before it.
    pub after: usize,
    /// As a player types it, such as `me.hp = 1200`.
    pub set: String,
}

impl Edit {
    /// The edit `set`, after this many choices.
    pub fn new(after: usize, set: impl Into<String>) -> Edit {
        Edit { after, set: set.into() }
    }

    /// Changes the run, and says what changed in the player's words.
    pub(super) fn apply(&self, leaves: &[Leaf], run: &mut Run<'_>) -> Result<String> {
        let example = || Some("write a variable, `=` and a value, as in `set me.hp = 1200`".into());
        let (name, text) =
            self.set.split_once('=').ok_or_else(|| Error::fault(format!("`{}` has no `=`", self.set), example()))?;
        let scalar = find(name.trim(), leaves)?;
        let leaf @ Leaf { path, words, shape, .. } = &leaves[scalar];
        let value = read(text.trim(), leaf).map_err(|cause| Error::fault(format!("{words}: {cause}"), None))?;
        run.edit(scalar, value, format!("set {path} = {}", shape.decode(&[value]))).ok_or_else(|| {
            let hint = "give it in the expression or with --set, if it is fixed for the whole fight";
            Error::fault(format!("`{path}` cannot be changed at this choice"), Some(hint.into()))
        })?;
        Ok(format!("Set {words} to {}", leaf.text(value)))
    }
}

/// A scalar that an [`Edit`] can change.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Variable {
    /// Its path in the rules.
    pub name: String,
    /// The player's name for it.
    pub label: String,
    /// Its value, as an edit takes it.
    pub value: String,
    /// The values that it can have, if they are a few names.
    pub choices: Vec<String>,
}

impl Variable {
    /// The bars come first.
    pub(super) fn list(leaves: &[Leaf], sight: &Sight) -> Vec<Variable> {
        let variable = |at: usize| {
            let (leaf, scalar) = (&leaves[at], sight.view[at]);
            let value = match (&leaf.shape, leaf.unit) {
                (Shape::Int | Shape::Num, Some(unit)) => format!("{} s", scalar.to_f64() / unit.per_second() as f64),
                (Shape::Int | Shape::Num, None) => scalar.to_f64().to_string(),
                _ => leaf.text(scalar),
            };
            let choices = match &leaf.shape {
                Shape::Bool => vec!["yes".into(), "no".into()],
                Shape::Named(names) if names.labels.len() <= MOST_CHOICES => {
                    names.labels.iter().map(|label| label.words().into()).collect()
                }
                _ => Vec::new(),
            };
            Variable { name: leaf.path.clone(), label: leaf.words.clone(), value, choices }
        };
        let is_free = |&at: &usize| leaves[at].role != Role::Hidden && sight.slots[at].is_some();
        let mut free: Vec<_> = (0..leaves.len()).filter(is_free).collect();
        free.sort_by_key(|&at| !matches!(leaves[at].role, Role::Gauge(_)));
        free.into_iter().map(variable).collect()
    }
}

/// A path may leave out its start, or the only field at its end, as long as just one scalar fits. Its words do too.
fn find(typed: &str, leaves: &[Leaf]) -> Result<usize> {
    let steps = |path: &str| -> Vec<String> {
        path.split(['.', '[', ']']).map(loose_name).filter(|step| !step.is_empty()).collect()
    };
    let wanted = steps(typed);
    let fitting = |fits: &dyn Fn(&Leaf) -> bool| -> Vec<_> {
        leaves.iter().enumerate().filter(|it| fits(it.1)).map(|(scalar, leaf)| (scalar, &leaf.path)).collect()
    };
    let tests: [&dyn Fn(&Leaf) -> bool; 4] = [
        &|leaf| leaf.path == typed,
        &|leaf| steps(&leaf.path) == wanted,
        &|leaf| !wanted.is_empty() && steps(&leaf.path).windows(wanted.len()).any(|part| part == wanted),
        &|leaf| loose_name(&leaf.words) == loose_name(typed),
    ];
    match &tests.into_iter().map(fitting).find(|found| !found.is_empty()).unwrap_or_default()[..] {
        [] => {
            let paths = leaves.iter().map(|leaf| leaf.path.as_str());
            let hint = did_you_mean(typed, paths).unwrap_or_else(|| "`state` shows the variables".into());
            Err(Error::fault(format!("there is no variable `{typed}` at this choice"), Some(hint)))
        }
        [(scalar, _)] => Ok(*scalar),
        [(_, first), (_, second), rest @ ..] => {
            let more = if rest.is_empty() { String::new() } else { format!(", or {} more", rest.len()) };
            Err(Error::fault(format!("`{typed}` could be {first} or {second}{more}"), None))
        }
    }
}

/// A time is in the rules' own unit, unless `s` follows it.
fn read(text: &str, Leaf { shape, unit, .. }: &Leaf) -> std::result::Result<Num, String> {
    let place = |names: &[String]| names.iter().position(|name| loose_name(name) == loose_name(text));
    match shape {
        Shape::Bool => place(&["false", "true", "no", "yes"].map(String::from))
            .map(|place| Num::from(place % 2 == 1))
            .ok_or_else(|| format!("`{text}` is neither true nor false")),
        Shape::Named(options) => place(&options.names)
            .or_else(|| options.labels.iter().position(|label| loose_name(label.words()) == loose_name(text)))
            .map(|place| Num::int(place as i64))
            .ok_or_else(|| {
                let hint = did_you_mean(text, options.names.iter().map(String::as_str));
                format!(
                    "there is no {} called `{text}`{}",
                    options.type_name,
                    hint.map_or_else(String::new, |it| format!("; {it}"))
                )
            }),
        Shape::Text(texts) => Ok(texts.intern(text).into()),
        _ => {
            let seconds = text.strip_suffix('s').zip(*unit).map(|(seconds, unit)| (seconds.trim(), unit.per_second()));
            let (digits, scale) = seconds.unwrap_or((text, 1));
            let number = Num::parse_decimal(&typed_number(digits)?).map(|number| number * Num::int(scale).to_big());
            let number = number.and_then(|number| Num::from_big(&number).ok());
            let wanted = if matches!(shape, Shape::Num) { "a number" } else { "a whole number" };
            number
                .filter(|it| it.is_int() || matches!(shape, Shape::Num))
                .ok_or_else(|| format!("`{text}` is not {wanted}"))
        }
    }
}
