//! The variables in scope at a `choose`, sorted into bars, badges and facts.

use crate::Value;
use crate::report::{Cell, Figure, Format};
use serde::Serialize;
use theorycraft_ir::{Num, Shape};

/// A group with more plain values than this shows only its names and what has changed.
const MOST_FACTS: usize = 6;

/// The state of one struct in scope, or of the loose variables.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// The variable's name; empty for the loose variables.
    pub name: String,
    /// Each `x` that stands beside a `max_x`.
    pub gauges: Vec<Gauge>,
    /// The `Bool`s that are true, and the entries of keyed arrays that are not 0.
    pub badges: Vec<String>,
    /// The other values that deserve a look.
    pub facts: Vec<Figure>,
    /// The rest, which have not changed since the first choice here.
    pub details: Vec<Figure>,
}

/// A value out of its maximum.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Gauge {
    /// The variable or field.
    pub name: String,
    /// Its value.
    pub value: Cell,
    /// Its maximum.
    pub max: Cell,
}

/// A part of the state, now and at the first choice.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub now: &'a [Num],
    pub first: &'a [Num],
}

impl View<'_> {
    fn take(&mut self, width: usize) -> Self {
        let (now, first) = (self.now.split_at(width), self.first.split_at(width));
        (self.now, self.first) = (now.1, first.1);
        View { now: now.0, first: first.0 }
    }
}

pub(super) fn groups(scope: &[(String, Shape)], view: View) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    add_group(String::new(), scope, view, &mut groups);
    groups.retain(|group| group.gauges.len() + group.badges.len() + group.facts.len() + group.details.len() > 0);
    groups
}

fn add_group(name: String, fields: &[(String, Shape)], view: View, groups: &mut Vec<Group>) {
    let at: usize = groups.len();
    groups.push(Group::default());
    let mut group = Group { name, ..Group::default() };
    group.add_fields("", fields, view, groups);
    if group.facts.len() + group.details.len() <= MOST_FACTS {
        group.facts.append(&mut group.details);
    }
    groups[at] = group;
}

impl Group {
    fn add_fields(&mut self, prefix: &str, fields: &[(String, Shape)], mut view: View, groups: &mut Vec<Group>) {
        let views: Vec<View> = fields.iter().map(|(_, shape)| view.take(shape.width())).collect();
        let number = |name: &str| -> Option<Cell> {
            let at: usize =
                fields.iter().position(|field| field.0 == name && matches!(field.1, Shape::Int | Shape::Num))?;
            Some(Cell::scalar(views[at].now[0], Format::Plain))
        };
        for ((name, shape), &view) in fields.iter().zip(&views) {
            let path: String = format!("{prefix}{name}");
            if let (Some(value), Some(max)) = (number(name), number(&format!("max_{name}"))) {
                self.gauges.push(Gauge { name: path, value, max });
            } else if number(name).and(name.strip_prefix("max_").and_then(number)).is_none() && !name.starts_with('_') {
                self.add_value(path, shape, view, groups);
            }
        }
    }

    fn add_value(&mut self, path: String, shape: &Shape, mut view: View, groups: &mut Vec<Group>) {
        let text = |shape: &Shape, view: View| -> Cell { Cell::value(&Value(shape.decode(view.now)), Format::Plain) };
        let is_set = |view: View| -> bool { view.now.iter().any(|scalar| scalar.signum() != 0) };
        match shape {
            Shape::Struct(fields) if self.name.is_empty() => add_group(path, fields, view, groups),
            Shape::Struct(fields) => self.add_fields(&format!("{path}."), fields, view, groups),
            Shape::Bool if is_set(view) && (view.now != view.first || !path.contains('.')) => self.badges.push(path),
            Shape::Array { element, keys: Some(keys), .. } if element.is_numeric() => {
                let entries = keys.names.iter().map(|key| (key, view.take(1))).filter(|entry| is_set(entry.1));
                self.badges.extend(entries.map(|(key, view)| match **element {
                    Shape::Bool => format!("{path}: {key}"),
                    _ => format!("{path}: {key} {}", text(element, view).text),
                }));
            }
            Shape::Array { element, len, keys } if matches!(**element, Shape::Struct(_)) => {
                for index in 0..*len {
                    let key: String = keys.as_ref().map_or_else(|| index.to_string(), |keys| keys.names[index].clone());
                    self.add_value(format!("{path}[{key}]"), element, view.take(element.width()), groups);
                }
            }
            Shape::Bool => {
                self.details.extend((path.contains('.') && is_set(view)).then(|| Figure::new(path, text(shape, view))))
            }
            _ => {
                let is_name: bool =
                    matches!(shape, Shape::Text(_)) || matches!(shape, Shape::Named(names) if names.is_table);
                let list = if is_name || view.now != view.first { &mut self.facts } else { &mut self.details };
                list.push(Figure::new(path, text(shape, view)));
            }
        }
    }
}
