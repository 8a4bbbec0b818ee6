//! The parts that answers share.

use crate::Error;
use crate::calc::plain;
use crate::report::{Format, Report};
use serde::{Deserialize, Serialize};
use std::fmt;
use theorycraft_compiler as compiler;
use theorycraft_ir as ir;

/// What every request gives back. It serialises to the JSON that `--json` prints.
pub trait Answer: Serialize {
    /// The answer laid out for a person.
    fn report(&self) -> Report;

    /// The faults that it met and went on from, as an audit does.
    fn errors(&self) -> Vec<&Error> {
        Vec::new()
    }

    /// False for an answer that reports a failure, such as a failed audit.
    fn is_ok(&self) -> bool {
        self.errors().is_empty()
    }
}

/// How an answer was obtained.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Method {
    /// Every run is accounted for.
    Exact,
    /// Some runs are left unresolved, and the answer says how much.
    Bounded,
    /// From random runs, with a standard error.
    Sampled,
    /// From random runs of a learned play, with a standard error. The best play does at least as well.
    Learned,
}

/// A value of the rules language. In JSON it is null, a number, a Boolean, a string, an array or an object.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Value(pub(crate) ir::Value);

impl Value {
    /// A number's nearest double, or a `Bool` as 0 or 1.
    pub fn as_f64(&self) -> Option<f64> {
        self.0.to_f64()
    }

    /// An exact number's numerator and denominator.
    pub fn as_fraction(&self) -> Option<(i64, i64)> {
        if let ir::Value::Number(number) = &self.0 { number.fraction() } else { None }
    }

    /// Whether this is `none`, or no value at all.
    pub fn is_none(&self) -> bool {
        self.0 == ir::Value::None
    }

    /// A `Bool`.
    pub fn as_bool(&self) -> Option<bool> {
        if let ir::Value::Bool(flag) = self.0 { Some(flag) } else { None }
    }

    /// The value as a player reads it, such as "Power Strike" for the variant `PowerStrike`.
    pub fn words(&self) -> String {
        self.0.words()
    }

    /// A text, a variant or a row's key.
    pub fn as_name(&self) -> Option<&str> {
        if let ir::Value::Name(name) = &self.0 { Some(name) } else { None }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// A constant of the rules, which `--set` can replace.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Setting {
    /// Its name in the rules.
    pub name: String,
    /// The player's name for it.
    pub label: String,
    /// Its present value.
    pub value: Value,
    /// That value as a player reads it.
    pub words: String,
    /// Its `##` text.
    pub doc: String,
    /// No source gives it.
    pub assumed: bool,
}

impl Setting {
    pub(crate) fn list(settings: &[compiler::Setting]) -> Vec<Setting> {
        let convert = |setting: &compiler::Setting| Setting {
            name: setting.name.clone(),
            label: setting.label.clone(),
            value: Value(setting.value.clone()),
            words: plain(&Value(setting.value.clone()), Format::Plain).text,
            doc: setting.doc.clone(),
            assumed: setting.assumed,
        };
        settings.iter().map(convert).collect()
    }
}
