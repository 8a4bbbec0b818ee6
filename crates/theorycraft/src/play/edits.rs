//! Changes to the state at a choice, by which someone at the real game enters their position.

use crate::run::Run;
use crate::{Error, Result};
use serde::{Deserialize, Serialize};
use theorycraft_ir::{ChoiceSite, Num, Shape};
use theorycraft_syntax::sheet::typed_number;
use theorycraft_syntax::{did_you_mean, loose_name};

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

    pub(super) fn apply(&self, site: &ChoiceSite, run: &mut Run<'_>) -> Result<()> {
        let example = || Some("write a variable, `=` and a value, as in `set me.hp = 1200`".into());
        let (name, text) =
            self.set.split_once('=').ok_or_else(|| Error::fault(format!("`{}` has no `=`", self.set), example()))?;
        let leaves = site.leaves();
        let scalar = find(name.trim(), &leaves)?;
        let (path, shape) = &leaves[scalar];
        let value = read(text.trim(), shape).map_err(|cause| Error::fault(format!("{path}: {cause}"), None))?;
        run.edit(scalar, value, format!("set {path} = {}", shape.decode(&[value]))).ok_or_else(|| {
            let hint = "give it in the expression or with --set, if it is fixed for the whole fight";
            Error::fault(format!("`{path}` cannot be changed at this choice"), Some(hint.into()))
        })
    }
}

/// A path may leave out its start, or the only field at its end, as long as just one scalar fits.
fn find(typed: &str, leaves: &[(String, Shape)]) -> Result<usize> {
    let steps = |path: &str| -> Vec<String> {
        path.split(['.', '[', ']']).map(loose_name).filter(|step| !step.is_empty()).collect()
    };
    let (wanted, paths) = (steps(typed), leaves.iter().map(|(path, _)| path.as_str()));
    let fitting =
        |fits: &dyn Fn(&str) -> bool| -> Vec<_> { paths.clone().enumerate().filter(|it| fits(it.1)).collect() };
    let tests: [&dyn Fn(&str) -> bool; 3] = [&|path| path == typed, &|path| steps(path) == wanted, &|path| {
        !wanted.is_empty() && steps(path).windows(wanted.len()).any(|part| part == wanted)
    }];
    match &tests.into_iter().map(fitting).find(|found| !found.is_empty()).unwrap_or_default()[..] {
        [] => {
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

fn read(text: &str, shape: &Shape) -> std::result::Result<Num, String> {
    let place = |names: &[String]| names.iter().position(|name| loose_name(name) == loose_name(text));
    match shape {
        Shape::Bool => place(&["false", "true", "no", "yes"].map(String::from))
            .map(|place| Num::from(place % 2 == 1))
            .ok_or_else(|| format!("`{text}` is neither true nor false")),
        Shape::Named(options) => place(&options.names).map(|place| Num::int(place as i64)).ok_or_else(|| {
            let hint = did_you_mean(text, options.names.iter().map(String::as_str));
            format!(
                "there is no {} called `{text}`{}",
                options.type_name,
                hint.map_or_else(String::new, |it| format!("; {it}"))
            )
        }),
        Shape::Text(texts) => Ok(texts.intern(text).into()),
        _ => {
            let plain = typed_number(text)?;
            let number = Num::parse_decimal(&plain).and_then(|number| Num::from_big(&number).ok());
            let wanted = if matches!(shape, Shape::Num) { "a number" } else { "a whole number" };
            number
                .filter(|it| it.is_int() || matches!(shape, Shape::Num))
                .ok_or_else(|| format!("`{text}` is not {wanted}"))
        }
    }
}
