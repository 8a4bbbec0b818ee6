//! The variables in scope at a `choose`, sorted into bars, badges and facts.

use crate::Value;
use crate::report::{Cell, Figure, Format};
use serde::Serialize;
use theorycraft_ir::{Label, Num, Shape};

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
    /// The `Bool`s that are true, and the timers and entries of keyed arrays that are not 0.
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

/// A part of the state, and for each of its scalars whether it has changed since the first choice here.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub now: &'a [Num],
    pub changed: &'a [bool],
}

impl View<'_> {
    fn take(&mut self, width: usize) -> Self {
        let (now, changed) = (self.now.split_at(width), self.changed.split_at(width));
        (self.now, self.changed) = (now.1, changed.1);
        View { now: now.0, changed: changed.0 }
    }

    fn is_set(&self) -> bool {
        self.now.iter().any(|scalar| scalar.signum() != 0)
    }

    fn has_changed(&self) -> bool {
        self.changed.contains(&true)
    }

    fn cell(&self, shape: &Shape) -> Cell {
        Cell::short(&Value(shape.decode(self.now)), Format::Plain)
    }
}

/// A `Bool`, or the number in a struct that holds nothing else, such as a timer. Either is off at 0.
fn switch(shape: &Shape) -> Option<&Shape> {
    match shape {
        Shape::Bool => Some(shape),
        Shape::Struct(fields) if fields.len() == 1 && fields[0].1.is_numeric() => Some(&fields[0].1),
        _ => None,
    }
}

fn badge(name: &str, shape: &Shape, view: View) -> String {
    if matches!(shape, Shape::Bool) { name.to_owned() } else { format!("{name} {}", view.cell(shape).text) }
}

pub(super) fn groups(scope: &[(Label, Shape)], view: View) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    add_group(String::new(), scope, view, &mut groups);
    groups.retain(|group| group.gauges.len() + group.badges.len() + group.facts.len() + group.details.len() > 0);
    groups
}

fn add_group(name: String, fields: &[(Label, Shape)], view: View, groups: &mut Vec<Group>) {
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
    fn add_fields(&mut self, prefix: &str, fields: &[(Label, Shape)], mut view: View, groups: &mut Vec<Group>) {
        let views: Vec<View> = fields.iter().map(|(_, shape)| view.take(shape.width())).collect();
        let number = |name: &str| -> Option<Cell> {
            let at: usize =
                fields.iter().position(|field| &*field.0 == name && matches!(field.1, Shape::Int | Shape::Num))?;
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
        let is_live: bool = view.has_changed() || !path.contains('.');
        match (shape, switch(shape)) {
            (Shape::Struct(fields), _) if self.name.is_empty() => add_group(path, fields, view, groups),
            (_, Some(_)) if !view.is_set() => {}
            (_, Some(inner)) if is_live => self.badges.push(badge(&path, inner, view)),
            (Shape::Struct(fields), _) => self.add_fields(&format!("{path}."), fields, view, groups),
            (Shape::Array { element, keys: Some(keys), .. }, _)
                if element.is_numeric() || switch(element).is_some() =>
            {
                let (inner, has_changed): (&Shape, bool) = (switch(element).unwrap_or(element), view.has_changed());
                let entries = keys.names.iter().map(|key| (key, view.take(1))).filter(|entry| entry.1.is_set());
                match entries.map(|(key, view)| badge(key, inner, view)).collect::<Vec<String>>().join(", ") {
                    text if text.is_empty() => {}
                    text if has_changed => self.badges.push(format!("{path}: {text}")),
                    text => self.details.push(Figure::new(path, Cell::text(format!("({text})")))),
                }
            }
            (Shape::Array { element, len, keys }, _) if matches!(**element, Shape::Struct(_)) => {
                for index in 0..*len {
                    let key: String = keys.as_ref().map_or_else(|| index.to_string(), |keys| keys.names[index].clone());
                    self.add_value(format!("{path}[{key}]"), element, view.take(element.width()), groups);
                }
            }
            _ => {
                let is_name: bool = is_live && matches!(shape, Shape::Text(_) | Shape::Named(_));
                let list = if is_name || view.has_changed() { &mut self.facts } else { &mut self.details };
                list.push(Figure::new(path, view.cell(shape)));
            }
        }
    }
}
