//! The syntax tree: rules as written, before any name is resolved.

mod expr;
mod walk;

pub use expr::*;

use crate::Span;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: Arc<str>,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct File {
    /// The `##` lines at the very top, where a blank line or a `use` follows them.
    pub doc: String,
    pub items: Vec<Item>,
    /// The players' names that `##` lines give, by the place at which each thing is declared.
    pub labels: Vec<(Span, String)>,
    /// The rest of those lines.
    pub helps: Vec<(Span, String)>,
}

#[derive(Clone, Debug)]
pub enum Item {
    Use(Use),
    Constant(Constant),
    Function(Function),
    Struct(Struct),
    Enum(Enum),
    Table(Table),
    Strategy(Strategy),
    Claim(Claim),
    /// A calculator has no result type and overrides nothing.
    Calculator(Function),
}

impl Item {
    /// Returns the declared name, or else the target of a `use` or the label of a claim.
    pub fn name(&self) -> &Name {
        match self {
            Item::Use(Use { target: name, .. })
            | Item::Constant(Constant { name, .. })
            | Item::Function(Function { name, .. })
            | Item::Calculator(Function { name, .. })
            | Item::Struct(Struct { name, .. })
            | Item::Enum(Enum { name, .. })
            | Item::Table(Table { name, .. })
            | Item::Strategy(Strategy { name, .. })
            | Item::Claim(Claim { label: name, .. }) => name,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Use {
    pub target: Name,
    /// The target is written in quotes, so it is a path and not a bundled name.
    pub is_path: bool,
}

#[derive(Clone, Debug)]
pub struct Constant {
    /// The `##` lines above, joined by line breaks; empty if there are none.
    pub doc: String,
    pub name: Name,
    pub overrides: bool,
    pub assumed: bool,
    /// Every calculator offers it as an input.
    pub is_input: bool,
    pub ty: Option<Type>,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub doc: String,
    pub name: Name,
    pub overrides: bool,
    pub params: Vec<Param>,
    pub result: Option<Type>,
    /// The inputs of a calculator that matter most.
    pub first: Vec<Name>,
    pub body: Expr,
}

/// A parameter, or a field of a struct or table: `mut name: Type in low..high = default`.
#[derive(Clone, Debug)]
pub struct Param {
    pub doc: String,
    pub name: Name,
    pub mutable: bool,
    pub ty: Option<Type>,
    /// An [`ExprKind::Range`].
    pub limits: Option<Expr>,
    pub default: Option<Expr>,
    /// The fields after `with`, whose cells a player may replace in the row that this input names.
    pub cells: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct Struct {
    pub doc: String,
    pub name: Name,
    pub fields: Vec<Param>,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub doc: String,
    pub name: Name,
    pub variants: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct Table {
    pub doc: String,
    pub name: Name,
    /// This is empty where the first field is the key.
    pub keys: Vec<Name>,
    pub path: Expr,
    pub fields: Vec<Param>,
}

#[derive(Clone, Debug)]
pub struct Strategy {
    pub doc: String,
    pub name: Name,
    pub target: StrategyTarget,
    pub lines: Vec<StrategyLine>,
}

/// What follows `for`: in full, `function(FirstParam).variable[ordinal]: OptionType`.
#[derive(Clone, Debug)]
pub struct StrategyTarget {
    /// Without a function, the target is a `choose` in a query's own expression.
    pub function: Option<Name>,
    /// The type of the function's first parameter. `f()` gives `Some(None)`.
    pub overload: Option<Option<Type>>,
    pub variable: Option<Name>,
    /// The position, from 1, among the function's `choose` statements with that variable.
    pub ordinal: Option<usize>,
    pub option_type: Option<Type>,
    pub span: Span,
}

impl StrategyTarget {
    /// Tells whether it says more than a function and a variable.
    pub fn is_qualified(&self) -> bool {
        self.overload.is_some() || self.ordinal.is_some() || self.option_type.is_some()
    }
}

#[derive(Clone, Debug)]
pub struct StrategyLine {
    pub option: Expr,
    pub condition: Option<Expr>,
}

impl StrategyLine {
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        [&self.option].into_iter().chain(&self.condition)
    }
}

#[derive(Clone, Debug)]
pub struct Claim {
    pub label: Name,
    pub erratum: bool,
    pub over: Over,
    pub statement: Expr,
    /// The figure after `is` as written, with sign, exponent and `%`; a pasted minus sign is `-` here.
    pub printed: Option<Name>,
    /// The cell of a table after `is`, in place of a figure.
    pub cell: Option<Expr>,
    pub because: Option<String>,
}

/// `for a in D, b in D where c`; empty where it is left out.
#[derive(Clone, Debug, Default)]
pub struct Over {
    pub bindings: Vec<(Name, Expr)>,
    pub filter: Option<Box<Expr>>,
}
