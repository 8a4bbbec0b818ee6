//! The variables in scope at a `choose`, sorted into bars, badges and facts.

use super::scope::{Unit, switch};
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
}

/// Whose names a panel uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spelling {
    Rules,
    /// Times are also shown as such.
    Player,
}

/// The way to a value from its group.
#[derive(Clone)]
struct Path {
    label: Label,
    unit: Option<Unit>,
    spelling: Spelling,
}

impl Path {
    fn field(&self, field: &Label, is_only: bool) -> Path {
        let (field, unit) = if self.spelling == Spelling::Player { Unit::split(field) } else { (field.clone(), None) };
        Path { label: self.label.field(&field, is_only), unit: unit.or(self.unit), ..*self }
    }

    fn spell(&self, label: &Label) -> String {
        if self.spelling == Spelling::Player { label.words() } else { label }.to_owned()
    }

    fn text(&self) -> String {
        self.spell(&self.label)
    }

    /// A variable's words are written to stand before a field's, as "your" and "the boss's" are.
    fn heading(&self) -> String {
        let words = match self.label.words() {
            _ if self.spelling == Spelling::Rules => return self.text(),
            "your" | "my" | "me" => "you".into(),
            "the" => Label::of_identifier(&self.label).words().to_owned(),
            words => words.trim_end_matches("'s").trim_end_matches("’s").to_owned(),
        };
        words.chars().take(1).flat_map(char::to_uppercase).chain(words.chars().skip(1)).collect()
    }

    fn cell(&self, shape: &Shape, view: View) -> Cell {
        match (self.unit, shape) {
            (Some(unit), Shape::Int | Shape::Num) => unit.cell(view.now[0].to_f64()),
            _ => Cell::short(&Value(shape.decode(view.now)), Format::Plain),
        }
    }

    fn badge(&self, name: String, shape: &Shape, view: View) -> String {
        if matches!(shape, Shape::Bool) { name } else { format!("{name} {}", self.cell(shape, view).text) }
    }
}

pub(super) fn groups(scope: &[(Label, Shape)], view: View, spelling: Spelling) -> Vec<Group> {
    let mut groups = Vec::new();
    add_group(Path { label: Label::default(), unit: None, spelling }, scope, view, &mut groups);
    groups.retain(|group| group.gauges.len() + group.badges.len() + group.facts.len() + group.details.len() > 0);
    groups
}

fn add_group(path: Path, fields: &[(Label, Shape)], view: View, groups: &mut Vec<Group>) {
    let at = groups.len();
    groups.push(Group::default());
    let mut group = Group { name: path.heading(), ..Group::default() };
    group.add_fields(&Path { label: Label::default(), ..path }, fields, view, groups);
    if group.facts.len() + group.details.len() <= MOST_FACTS {
        group.facts.append(&mut group.details);
    }
    groups[at] = group;
}

impl Group {
    fn add_fields(&mut self, owner: &Path, fields: &[(Label, Shape)], mut view: View, groups: &mut Vec<Group>) {
        let views: Vec<View> = fields.iter().map(|(_, shape)| view.take(shape.width())).collect();
        let number = |name: &str| -> Option<Cell> {
            let at = fields.iter().position(|field| &*field.0 == name && matches!(field.1, Shape::Int | Shape::Num))?;
            Some(Cell::scalar(views[at].now[0], Format::Plain))
        };
        for ((name, shape), &view) in fields.iter().zip(&views) {
            let path = owner.field(name, fields.len() == 1);
            if let (Some(value), Some(max)) = (number(name), number(&format!("max_{name}"))) {
                self.gauges.push(Gauge { name: path.text(), value, max });
            } else if number(name).and(name.strip_prefix("max_").and_then(number)).is_none() && !name.starts_with('_') {
                self.add_value(path, shape, view, groups);
            }
        }
    }

    fn add_value(&mut self, path: Path, shape: &Shape, mut view: View, groups: &mut Vec<Group>) {
        let is_live = view.has_changed() || !path.label.contains('.');
        let switched = switch(shape).or((path.unit.is_some() && shape.is_numeric()).then_some(shape));
        let is_side = self.name.is_empty() && (switched.is_none() || path.spelling == Spelling::Rules);
        match (shape, switched) {
            (Shape::Struct(fields), _) if is_side => add_group(path, fields, view, groups),
            (_, Some(_)) if !view.is_set() => {}
            (_, Some(inner)) if is_live => self.badges.push(path.badge(path.text(), inner, view)),
            (Shape::Struct(fields), _) => self.add_fields(&path, fields, view, groups),
            (Shape::Array { element, keys: Some(keys), .. }, _)
                if element.is_numeric() || switch(element).is_some() =>
            {
                let (inner, has_changed) = (switch(element).unwrap_or(element), view.has_changed());
                let entries = keys.labels.iter().map(|key| (key, view.take(1))).filter(|entry| entry.1.is_set());
                match entries.map(|(key, view)| path.badge(path.spell(key), inner, view)).collect::<Vec<_>>().join(", ")
                {
                    text if text.is_empty() => {}
                    text if has_changed => self.badges.push(format!("{}: {text}", path.text())),
                    text => self.details.push(Figure::new(path.text(), Cell::text(format!("({text})")))),
                }
            }
            (Shape::Array { element, len, keys }, _) if matches!(**element, Shape::Struct(_)) => {
                for index in 0..*len {
                    let key = keys.as_ref().map_or_else(|| index.to_string().into(), |keys| keys.labels[index].clone());
                    let entry = Path { label: path.label.element(&key), ..path };
                    self.add_value(entry, element, view.take(element.width()), groups);
                }
            }
            _ => {
                let is_name = is_live && matches!(shape, Shape::Text(_) | Shape::Named(_));
                let list = if is_name || view.has_changed() { &mut self.facts } else { &mut self.details };
                list.push(Figure::new(path.text(), path.cell(shape, view)));
            }
        }
    }
}
