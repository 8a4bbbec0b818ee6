//! A value of the language, as answers show it.

use crate::{Label, Num};
use serde::{Serialize, Serializer};
use std::fmt;
use thousands::Separable;

/// In JSON it is null, a number, a Boolean, a string, an array or an object.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    None,
    Number(Num),
    Bool(bool),
    /// Holds a text, a variant or a row's key.
    Name(Label),
    List(Vec<Value>),
    /// Holds a struct, or an array over an enum or a table.
    Record(Vec<(Label, Value)>),
}

impl Value {
    /// Returns a number's value, or a `Bool` as 0 or 1.
    pub fn to_f64(&self) -> Option<f64> {
        match self {
            Value::Number(number) => Some(number.to_f64()),
            Value::Bool(flag) => Some(f64::from(*flag)),
            _ => None,
        }
    }

    /// The value as a player reads it.
    pub fn words(&self) -> String {
        self.spelled(Label::words)
    }

    /// Its words, in running text. There a long number has its thousands marked, though one such as a year does not.
    pub fn in_text(&self) -> String {
        match self {
            Value::Number(number) if number.is_int() && number.as_int().unsigned_abs() >= 10_000 => {
                number.as_int().separate_with_commas()
            }
            _ => self.words(),
        }
    }

    fn spelled(&self, spell: fn(&Label) -> &str) -> String {
        match self {
            Value::None => "none".into(),
            Value::Number(number) => number.to_string(),
            Value::Bool(flag) => flag.to_string(),
            Value::Name(name) => spell(name).into(),
            Value::List(items) => {
                format!("[{}]", items.iter().map(|item| item.spelled(spell)).collect::<Vec<_>>().join(", "))
            }
            Value::Record(fields) => {
                let field = |(name, value): &(Label, Value)| format!("{}: {}", spell(name), value.spelled(spell));
                format!("({})", fields.iter().map(field).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.spelled(|label| label))
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Value::None => out.serialize_none(),
            Value::Number(number) if number.is_int() => out.serialize_i64(number.as_int()),
            Value::Number(number) => out.serialize_f64(number.to_f64()),
            Value::Bool(flag) => out.serialize_bool(*flag),
            Value::Name(name) => out.serialize_str(name),
            Value::List(items) => out.collect_seq(items),
            Value::Record(fields) => out.collect_map(fields.iter().map(|(name, value)| (&**name, value))),
        }
    }
}
