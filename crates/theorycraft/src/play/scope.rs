//! The scalars in scope at a `choose`, with what each means to a player.

use crate::Value;
use crate::report::{Cell, Format};
use std::sync::Arc;
use theorycraft_ir::{ChoiceSite, Label, Names, Num, Shape};

/// The unit of a value that counts time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Milliseconds,
    Seconds,
}

impl Unit {
    /// Parts a label from the unit that ends its words, as in "stun (ms)", or its name, as in `stun_ms`.
    pub fn split(label: &Label) -> (Label, Option<Unit>) {
        let marks = [(Unit::Milliseconds, " (ms)", "_ms", " ms"), (Unit::Seconds, " (s)", "_seconds", " seconds")];
        let words = label.words();
        let marked = marks.into_iter().find_map(|(unit, in_words, in_name, spoken)| {
            let by_name = label.ends_with(in_name).then(|| words.strip_suffix(spoken).unwrap_or(words));
            Some((Label::new(&**label, words.strip_suffix(in_words).or(by_name)?), Some(unit)))
        });
        marked.unwrap_or_else(|| (label.clone(), None))
    }

    /// The same for a path. An element has the unit of its array, and its key is never one.
    pub fn split_path(path: &Label) -> (Label, Option<Unit>) {
        let names = path.strip_suffix(']').and_then(|name| name.rsplit_once('['));
        let words = path.words().strip_suffix(')').and_then(|words| words.rsplit_once(" ("));
        let Some(((array, key), (array_words, key_words))) = names.zip(words) else { return Unit::split(path) };
        let (array, unit) = Unit::split_path(&Label::new(array, array_words));
        (array.element(&Label::new(key, key_words)), unit)
    }

    pub fn per_second(self) -> i64 {
        if self == Unit::Milliseconds { 1000 } else { 1 }
    }

    pub fn cell(self, count: f64) -> Cell {
        Cell::number(count / self.per_second() as f64, Format::Duration)
    }
}

/// A `Bool`, or the number in a struct that holds nothing else, such as a timer. Either is off at 0.
pub(super) fn switch(shape: &Shape) -> Option<&Shape> {
    match shape {
        Shape::Bool => Some(shape),
        Shape::Struct(fields) if fields.len() == 1 && fields[0].1.is_numeric() => Some(&fields[0].1),
        _ => None,
    }
}

/// How a scalar is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// It is a bar, out of the scalar at this position.
    Gauge(usize),
    /// It is a badge unless it is 0.
    Switch,
    Number,
    Other,
    Hidden,
}

/// One scalar in scope.
#[derive(Clone, Debug)]
pub(super) struct Leaf {
    /// The path that an edit names it by.
    pub path: String,
    pub words: String,
    pub shape: Shape,
    pub unit: Option<Unit>,
    pub role: Role,
    /// For an entry of an array over the options, such as a cooldown: which option, and the array's own words.
    pub of_option: Option<(i64, String)>,
}

impl Leaf {
    pub fn text(&self, scalar: Num) -> String {
        match (self.unit, &self.shape) {
            (_, Shape::Bool) => if scalar.signum() == 0 { "no" } else { "yes" }.into(),
            (Some(unit), Shape::Int | Shape::Num) => unit.cell(scalar.to_f64()).text,
            (_, shape) => Cell::short(&Value(shape.decode(&[scalar])), Format::Plain).text,
        }
    }
}

/// Every scalar of the site's view, in order.
pub(super) fn leaves(site: &ChoiceSite) -> Vec<Leaf> {
    let options = if let Shape::Named(names) = &site.option { Some(names) } else { None };
    let mut walk = Walk { options, leaves: Vec::new() };
    let (path, words) = Default::default();
    let root = Leaf { path, words, shape: Shape::Unit, unit: None, role: Role::Other, of_option: None };
    walk.fields(&site.scope, &root);
    let mut leaves = walk.leaves;
    for (leaf, (path, _)) in leaves.iter_mut().zip(site.leaves()) {
        // These words stand in short lists, and not in sentences.
        (leaf.path, leaf.words) = (path, leaf.words.trim_start_matches("the ").to_owned());
    }
    leaves
}

struct Walk<'a> {
    options: Option<&'a Arc<Names>>,
    leaves: Vec<Leaf>,
}

impl Walk<'_> {
    /// `owner` holds what the fields inherit.
    fn fields(&mut self, fields: &[(Label, Shape)], owner: &Leaf) {
        let (start, is_root) = (self.leaves.len(), matches!(owner.shape, Shape::Unit));
        let number = |name: &str| {
            let at = fields.iter().position(|it| &*it.0 == name && matches!(it.1, Shape::Int | Shape::Num))?;
            Some(start + fields[..at].iter().map(|field| field.1.width()).sum::<usize>())
        };
        for (label, shape) in fields {
            let (label, unit) = Unit::split(label);
            let words = match (is_root, fields.len()) {
                (true, _) => label.words().to_owned(),
                (false, 1) => owner.words.clone(),
                (false, _) => format!("{} {}", owner.words, label.words()),
            };
            let role = match number(&label).and_then(|_| number(&format!("max_{label}"))) {
                _ if owner.role == Role::Hidden || label.starts_with('_') => Role::Hidden,
                Some(max) => Role::Gauge(max),
                None if unit.is_some() || switch(shape).is_some() => Role::Switch,
                None => owner.role,
            };
            let leaf = Leaf { words, shape: shape.clone(), unit: unit.or(owner.unit), role, ..owner.clone() };
            self.value(leaf, label.words());
        }
    }

    /// `own_words` are those of the last field on the path.
    fn value(&mut self, leaf: Leaf, own_words: &str) {
        match &leaf.shape {
            Shape::Struct(fields) => self.fields(fields, &leaf),
            Shape::Array { element, len, keys } => {
                let is_badge = keys.is_some() && (element.is_numeric() || switch(element).is_some());
                let role = if is_badge && leaf.role != Role::Hidden { Role::Switch } else { leaf.role };
                let is_over_options = is_badge && keys.as_ref() == self.options;
                for index in 0..*len {
                    let key = keys.as_ref().map_or_else(|| index.to_string(), |keys| keys.labels[index].words().into());
                    let (words, shape) = (format!("{} ({key})", leaf.words), Shape::clone(element));
                    let of_option = is_over_options.then(|| (index as i64, own_words.to_owned()));
                    self.value(Leaf { words, shape, role, of_option, ..leaf.clone() }, own_words);
                }
            }
            Shape::Unit | Shape::Optional(_) | Shape::Pool(_) => {
                let hidden = |(_, shape)| Leaf { shape, role: Role::Hidden, ..leaf.clone() };
                self.leaves.extend(leaf.shape.leaves("").into_iter().map(hidden));
            }
            Shape::Int | Shape::Num if leaf.role == Role::Other => {
                self.leaves.push(Leaf { role: Role::Number, ..leaf })
            }
            _ => self.leaves.push(leaf),
        }
    }
}
