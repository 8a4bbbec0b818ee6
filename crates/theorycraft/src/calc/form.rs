//! A calculator's inputs, from which its flags and its form are made.

use crate::{Control, Entry, Error, Result, Rules, Value};
use indexmap::IndexMap;
use serde::Serialize;
use theorycraft_compiler as compiler;
use theorycraft_ir::{self as ir, Num, Shape};
use theorycraft_syntax::{did_you_mean, loose_name};

/// A calculator, and what it asks for.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Calculator {
    /// Its name in the rules.
    pub name: String,
    /// The player's name for it.
    pub label: String,
    /// Its `##` text.
    pub doc: String,
    /// In the order declared.
    pub inputs: Vec<Input>,
}

/// One flag, or one field of a form.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Input {
    /// In snake case.
    pub name: String,
    /// The player's name for it.
    pub label: String,
    /// Its `##` text.
    pub doc: String,
    /// The struct parameter that it is a field of.
    pub group: Option<String>,
    /// The player's name for that.
    pub group_label: Option<String>,
    /// Its place, from 0, among the few inputs that the calculator names as coming first.
    pub first: Option<usize>,
    /// What it takes.
    pub kind: InputKind,
    /// The names that a [`InputKind::Name`] or the keys of an [`InputKind::Amounts`] may be.
    pub choices: Vec<String>,
    /// The player's name for each of the choices.
    pub choice_labels: Vec<String>,
    /// Other names that may be typed, each with the choice that it stands for.
    pub nicknames: IndexMap<String, String>,
    /// The least and the greatest number allowed.
    pub limits: Option<(Value, Value)>,
    /// It also takes `none`.
    pub optional: bool,
    /// It has no default.
    pub required: bool,
    /// Its value when no input at all is given, as a player would type it. It may follow other inputs.
    pub default: Option<String>,
    /// Its default rests on a constant that no source gives.
    pub assumed: bool,
    /// The inputs beside it that choose a name, and that its default is worked out from.
    pub follows: Vec<String>,
    /// Inputs with the same key, in any calculator or fight of the rules, ask for the same fact about the player.
    pub character_key: Option<String>,
}

/// The kinds of [`Input`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum InputKind {
    /// A whole number.
    Integer,
    /// Any number, such as `1.5` or `60%`.
    Number,
    /// `yes` or `no`.
    Flag,
    /// One of the choices.
    Name,
    /// Any text.
    Text,
    /// A list such as `First=20, Second=11`.
    Amounts,
}

impl Rules {
    /// The calculators, in the order declared.
    pub fn calculators(&self) -> Vec<Entry> {
        Entry::list(self.compiler().calculators())
    }

    /// The calculator of this name, in any letter case and spacing.
    pub fn calculator(&self, name: &str, control: &Control) -> Result<Calculator> {
        let Entry { name, label, doc } = self.find_calculator(name)?;
        let inputs: Vec<compiler::Input> = self.with_compiler(|compiler| compiler.inputs(&name, control))?;
        Ok(Calculator { name, label, doc, inputs: inputs.into_iter().map(Input::new).collect() })
    }

    /// The form of a fight such as `duel()`, whose function has a default for every parameter.
    pub fn fight_form(&self, expression: &str, control: &Control) -> Result<Calculator> {
        let inputs = self.with_compiler(|compiler| compiler.fight_inputs(expression, control))?;
        Ok(Calculator {
            name: expression.into(),
            label: expression.into(),
            doc: String::new(),
            inputs: inputs.into_iter().map(Input::new).collect(),
        })
    }

    pub(crate) fn find_calculator(&self, name: &str) -> Result<Entry> {
        let known: Vec<Entry> = self.calculators();
        known.iter().find(|entry| loose_name(&entry.name) == loose_name(name)).cloned().ok_or_else(|| {
            let names: Vec<&str> = known.iter().map(|entry| entry.name.as_str()).collect();
            let all = (!names.is_empty()).then(|| format!("the calculators are: {}", names.join(", ")));
            Error::fault(format!("there is no calculator called `{name}`"), did_you_mean(name, names).or(all))
        })
    }
}

impl Input {
    /// The field of a form that replaces a constant.
    pub(crate) fn of_setting(setting: &compiler::Setting) -> Input {
        let compiler::Setting { name, label, doc, shape, value, assumed } = setting.clone();
        Input::new(compiler::Input { name, label, doc, shape, default: Some(value), assumed, ..Default::default() })
    }

    fn new(input: compiler::Input) -> Input {
        let compiler::Input {
            name,
            label,
            doc,
            group,
            first,
            shape,
            limits,
            required,
            default,
            assumed,
            follows,
            character_key,
        } = input;
        let (shape, optional): (&Shape, bool) = match &shape {
            Shape::Optional(inner) => (inner, true),
            plain => (plain, false),
        };
        let (kind, names) = match shape {
            Shape::Int => (InputKind::Integer, None),
            Shape::Num => (InputKind::Number, None),
            Shape::Bool => (InputKind::Flag, None),
            Shape::Named(names) => (InputKind::Name, Some(names)),
            Shape::Array { keys: Some(keys), .. } => (InputKind::Amounts, Some(keys)),
            _ => (InputKind::Text, None),
        };
        let spellings = |label: &ir::Label| (label.to_string(), label.words().to_owned());
        let (choices, choice_labels): (Vec<_>, _) = names.iter().flat_map(|names| &names.labels).map(spellings).unzip();
        let nicknames = names.iter().flat_map(|names| &names.nicknames);
        let nicknames = nicknames.map(|(nickname, position)| (nickname.clone(), choices[*position].clone())).collect();
        let (group, group_label) = group.as_ref().map(spellings).unzip();
        let number = |number: Num| Value(ir::Value::Number(number));
        let limits: Option<(Value, Value)> = limits.map(|(low, high)| (number(low), number(high)));
        let default: Option<String> = default.as_ref().map(typed);
        Input {
            name,
            label,
            doc,
            group,
            group_label,
            first,
            kind,
            choices,
            choice_labels,
            nicknames,
            limits,
            optional,
            required,
            default,
            assumed,
            follows,
            character_key,
        }
    }
}

/// A value as a player would type it.
pub(super) fn typed(value: &ir::Value) -> String {
    match value {
        ir::Value::Bool(flag) => if *flag { "yes" } else { "no" }.into(),
        ir::Value::Number(number) if number.is_double() => number.to_f64().to_string(),
        ir::Value::Record(amounts) => {
            let given = amounts.iter().filter(|(_, amount)| amount.to_f64() != Some(0.0));
            given.map(|(key, amount)| format!("{key}={}", typed(amount))).collect::<Vec<String>>().join(", ")
        }
        other => other.to_string(),
    }
}
