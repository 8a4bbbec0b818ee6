//! How a row of scalars reads as a value of the language.

use crate::{Kind, Label, Num, Value};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::{Arc, PoisonError, RwLock};

/// The variants of an enum or the keys of a table, in order.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Names {
    pub type_name: String,
    pub is_table: bool,
    pub names: Vec<String>,
    /// There is one for each name.
    pub labels: Vec<Label>,
    /// The `##` help of each variant. A table's rows have none.
    pub helps: Vec<String>,
    /// Other names that a player may type, each with the position of what it stands for.
    pub nicknames: Vec<(String, usize)>,
}

impl Names {
    /// Shows the name at `index` in an answer. A key is not escaped here; [`crate::strategy::Term`] prints it as rules.
    pub fn quoted(&self, index: usize) -> String {
        if self.is_table { format!("\"{}\"", self.names[index]) } else { self.names[index].clone() }
    }
}

/// Holds every `Text` of a set of rules; a scalar holds an index into it. Index 0 is the empty text.
#[derive(Clone, Serialize, Deserialize)]
pub struct Texts(Arc<RwLock<IndexSet<String>>>);

impl Default for Texts {
    fn default() -> Texts {
        Texts(Arc::new(RwLock::new(IndexSet::from([String::new()]))))
    }
}

impl Texts {
    pub fn intern(&self, text: &str) -> i64 {
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert_full(text.to_owned()).0 as i64
    }

    pub fn get(&self, index: i64) -> String {
        self.0.read().unwrap_or_else(PoisonError::into_inner)[index as usize].clone()
    }

    pub fn all(&self) -> Vec<String> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }
}

impl fmt::Debug for Texts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Texts")
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Shape {
    /// It has no value, and no scalars.
    #[default]
    Unit,
    Int,
    Num,
    Bool,
    Text(Texts),
    /// It is a variant or a table's row.
    Named(Arc<Names>),
    Struct(Arc<[(Label, Shape)]>),
    /// `keys` names the indexes where the size is an enum or a table.
    Array {
        element: Arc<Shape>,
        len: usize,
        keys: Option<Arc<Names>>,
    },
    /// It is a flag, then the value, which is all zeros when the flag is 0.
    Optional(Arc<Shape>),
    /// It is the number of dice, and then [`POOL_FACES`] pairs of a face and its count, from the highest face down.
    Pool(Arc<Shape>),
}

/// The pools of one program have at most this many different faces in all.
pub const POOL_FACES: usize = 160;

impl Shape {
    /// Returns how many scalars hold a value.
    pub fn width(&self) -> usize {
        match self {
            Shape::Unit => 0,
            Shape::Struct(fields) => fields.iter().map(|(_, field)| field.width()).sum(),
            Shape::Array { element, len, .. } => element.width() * len,
            Shape::Optional(inner) => 1 + inner.width(),
            Shape::Pool(_) => 1 + 2 * POOL_FACES,
            _ => 1,
        }
    }

    /// Returns the kind of slot that holds a scalar of this shape.
    pub fn kind(&self) -> Kind {
        if matches!(self, Shape::Num) { Kind::Num } else { Kind::Int }
    }

    /// Says whether a value has a mean.
    pub fn is_numeric(&self) -> bool {
        matches!(self, Shape::Int | Shape::Num | Shape::Bool)
    }

    /// Returns each scalar's shape, and the expression that reads it from a variable called `path`. With an empty
    /// `path`, fields go by their bare names.
    pub fn leaves(&self, path: &str) -> Vec<(String, Shape)> {
        match self {
            Shape::Unit => Vec::new(),
            Shape::Struct(fields) => {
                let dot = if path.is_empty() { "" } else { "." };
                fields.iter().flat_map(|(name, field)| field.leaves(&format!("{path}{dot}{name}"))).collect()
            }
            Shape::Array { element, len, keys } => (0..*len)
                .map(|index| keys.as_ref().map_or_else(|| index.to_string(), |keys| keys.quoted(index)))
                .flat_map(|key| element.leaves(&format!("{path}[{key}]")))
                .collect(),
            Shape::Optional(inner) => [(format!("({path} != none)"), Shape::Bool)]
                .into_iter()
                .chain(inner.leaves(&format!("{path}?")))
                .collect(),
            Shape::Pool(face) => {
                let pair = |at| {
                    [(format!("{path} face {at}"), Shape::clone(face)), (format!("{path} count {at}"), Shape::Int)]
                };
                [(format!("len({path})"), Shape::Int)].into_iter().chain((0..POOL_FACES).flat_map(pair)).collect()
            }
            scalar => vec![(path.to_owned(), scalar.clone())],
        }
    }

    /// Reads the first [`Shape::width`] scalars.
    pub fn decode(&self, scalars: &[Num]) -> Value {
        self.take(&mut &scalars[..])
    }

    fn take(&self, rest: &mut &[Num]) -> Value {
        let mut next = || -> Num { rest.split_off_first().copied().unwrap_or(Num::ZERO) };
        match self {
            Shape::Unit => Value::None,
            Shape::Int | Shape::Num => Value::Number(next()),
            Shape::Bool => Value::Bool(next().as_int() != 0),
            Shape::Text(texts) => Value::Name(texts.get(next().as_int()).into()),
            Shape::Named(names) => names.labels.get(next().as_int() as usize).cloned().map_or(Value::None, Value::Name),
            Shape::Struct(fields) => {
                Value::Record(fields.iter().map(|(name, field)| (name.clone(), field.take(rest))).collect())
            }
            Shape::Array { element, len, keys: None } => Value::List((0..*len).map(|_| element.take(rest)).collect()),
            Shape::Array { element, keys: Some(keys), .. } => {
                Value::Record(keys.labels.iter().map(|key| (key.clone(), element.take(rest))).collect())
            }
            Shape::Pool(face) => {
                next();
                let pairs = (0..POOL_FACES).map(|_| (next(), next().as_int().max(0) as usize));
                Value::List(
                    pairs.flat_map(|(value, count)| std::iter::repeat_n(face.decode(&[value]), count)).collect(),
                )
            }
            Shape::Optional(inner) => {
                let present = next().as_int() != 0;
                Some(inner.take(rest)).filter(|_| present).unwrap_or(Value::None)
            }
        }
    }
}

/// A template is text with values in it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Template(pub Vec<TemplatePart>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum TemplatePart {
    Literal(String),
    Value(Shape),
}

impl Template {
    pub fn literal(text: impl Into<String>) -> Template {
        Template(vec![TemplatePart::Literal(text.into())])
    }

    /// The text as a player reads it. `scalars` holds the values one after another.
    pub fn render(&self, scalars: &[Num]) -> String {
        self.spelled(scalars, Value::words)
    }

    /// Its name has the values as the rules write them, so that it stays the same when their words change.
    pub fn label(&self, scalars: &[Num]) -> Label {
        Label::new(self.spelled(scalars, Value::to_string), self.spelled(scalars, Value::in_text))
    }

    fn spelled(&self, mut scalars: &[Num], spell: fn(&Value) -> String) -> String {
        let render_part = |part: &TemplatePart| match part {
            TemplatePart::Literal(text) => text.clone(),
            TemplatePart::Value(shape) => spell(&shape.take(&mut scalars)),
        };
        self.0.iter().map(render_part).collect()
    }
}
