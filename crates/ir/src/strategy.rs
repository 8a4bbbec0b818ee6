//! A strategy as a tree, and the printer that writes it as rules.
//!
//! A strategy has one decision list for each `choose`: rules that are tried from the top. Every strategy that the
//! program prints comes from here. The text parses back to the same rules, for the same `choose` statements.

use crate::Num;
use serde::{Deserialize, Serialize};
use std::fmt;

/// Identifies a `choose` within one program. It displays as `function.variable`, which is how answers name it.
///
/// The compiler fills in a qualifier only where the program has another `choose` that would otherwise get the same
/// name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ChoiceName {
    /// A `choose` in the query's own expression has no function.
    pub function: Option<String>,
    /// The type of the function's first parameter, which is empty if it has no parameters.
    pub overload: Option<String>,
    pub variable: String,
    /// The position, from 1, among the function's `choose` statements with this variable.
    pub ordinal: Option<usize>,
    /// The type of the options, which tells the instances of a generic function apart.
    pub option_type: Option<String>,
    /// The function's name alone identifies it.
    pub is_only_choice: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Strategy {
    pub lists: Vec<DecisionList>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DecisionList {
    pub choice: ChoiceName,
    pub rules: Vec<Rule>,
}

/// Takes the option if it is legal and every condition holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub option: Term,
    pub conditions: Vec<Term>,
}

/// An expression in a strategy. It displays as rules text.
#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Number(Num),
    Bool(bool),
    None,
    /// A text or a row's key. The language cannot write a line break in it.
    Text(String),
    /// A variable, a variant or a type.
    Name(String),
    Field(Box<Term>, String),
    Index(Box<Term>, Box<Term>),
    /// An array over an enum or a table has a key for each element.
    Array(Vec<(Option<Term>, Term)>),
    /// This percentage of a number.
    Share(i64, Box<Term>),
    Not(Box<Term>),
    Compare(Box<Term>, Comparison, Box<Term>),
    /// One whole expression, as its author wrote it.
    Written(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Strategy {
    pub fn rule_count(&self) -> usize {
        self.lists.iter().map(|list| list.rules.len()).sum()
    }

    /// Puts the rules of `fallback` below this strategy's own.
    pub fn append(&mut self, fallback: &Strategy) {
        for more in &fallback.lists {
            match self.lists.iter_mut().find(|list| list.choice == more.choice) {
                Some(list) => list.rules.extend_from_slice(&more.rules),
                None => self.lists.push(more.clone()),
            }
        }
    }

    /// Prints the rules with no heading, which only a program with a single `choose` accepts.
    pub fn to_bare_lines(&self) -> String {
        self.lists.iter().flat_map(|list| &list.rules).map(Rule::to_string).collect::<Vec<_>>().join("\n")
    }

    /// Prints a `strategy` item called `name` for each list that has rules.
    pub fn to_items(&self, name: &str) -> String {
        let item = |list: &DecisionList| {
            let lines: String = list.rules.iter().map(|rule| format!("    {rule}\n")).collect();
            format!("strategy {name} for {} {{\n{lines}}}", list.choice.target())
        };
        self.lists.iter().filter(|list| !list.rules.is_empty()).map(item).collect::<Vec<_>>().join("\n\n")
    }
}

impl ChoiceName {
    /// Prints what follows the `for` of a strategy.
    fn target(&self) -> String {
        let parts = [
            self.function.clone(),
            self.overload.as_ref().map(|first_param| format!("({first_param})")),
            (!self.is_only_choice).then(|| format!(".{}", self.variable)),
            self.ordinal.map(|ordinal| format!("[{ordinal}]")),
            self.option_type.as_ref().map(|ty| format!(": {ty}")),
        ];
        parts.into_iter().flatten().collect()
    }
}

impl fmt::Display for ChoiceName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.function {
            Some(function) => write!(out, "{function}.{}", self.variable),
            None => out.write_str(&self.variable),
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.option.fmt(out)?;
        for (index, condition) in self.conditions.iter().enumerate() {
            out.write_str(if index == 0 { " if " } else { " and " })?;
            match condition {
                // It may hold an `or`, which binds more loosely than the `and` beside it.
                Term::Written(text) if self.conditions.len() > 1 => write!(out, "({text})")?,
                _ => condition.fmt(out)?,
            }
        }
        Ok(())
    }
}

impl Term {
    pub fn compare(self, comparison: Comparison, other: Term) -> Term {
        Term::Compare(Box::new(self), comparison, Box::new(other))
    }

    /// Prints the term so that an operator beside it cannot take it apart.
    fn operand(&self) -> String {
        match self {
            Term::Not(_) | Term::Compare(..) | Term::Written(_) => format!("({self})"),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Term::Number(number) if number.is_double() => write!(out, "float({:?})", number.to_f64()),
            Term::Number(number) => number.fmt(out),
            Term::Bool(flag) => flag.fmt(out),
            Term::None => out.write_str("none"),
            Term::Text(text) => {
                let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('{', "{{").replace('}', "}}");
                // A row is found whatever its spacing, so a space can stand for a line break in its key.
                write!(out, "\"{}\"", escaped.replace(['\n', '\r'], " "))
            }
            Term::Name(name) => out.write_str(name),
            Term::Field(base, field) => write!(out, "{}.{field}", base.operand()),
            Term::Index(base, index) => write!(out, "{}[{index}]", base.operand()),
            Term::Array(elements) => {
                let element = |(key, value): &(Option<Term>, Term)| match key {
                    Some(key) => format!("{key}: {value}"),
                    None => value.to_string(),
                };
                write!(out, "[{}]", elements.iter().map(element).collect::<Vec<_>>().join(", "))
            }
            Term::Share(percent, whole) => write!(out, "{percent}% * {}", whole.operand()),
            Term::Not(operand) => write!(out, "not {}", operand.operand()),
            Term::Compare(left, comparison, right) => {
                write!(out, "{} {comparison} {}", left.operand(), right.operand())
            }
            // A line break would end the rule, unless it stands in brackets.
            Term::Written(text) if text.contains(['\n', '\r']) => write!(out, "({text})"),
            Term::Written(text) => out.write_str(text),
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Comparison::Equal => "==",
            Comparison::NotEqual => "!=",
            Comparison::Less => "<",
            Comparison::LessOrEqual => "<=",
            Comparison::Greater => ">",
            Comparison::GreaterOrEqual => ">=",
        })
    }
}
