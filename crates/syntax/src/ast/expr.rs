//! The syntax tree of types, expressions and statements.

use super::{Name, Over};
use crate::Span;
use crate::notation::Notation;
use std::fmt;

#[derive(Clone, Debug)]
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TypeKind {
    Named(Name),
    Array { element: Box<Type>, size: Box<Expr> },
    Optional(Box<Type>),
}

/// Prints the type with standard spacing. A size that is neither a number nor a name is left out.
impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            TypeKind::Named(name) => out.write_str(&name.text),
            TypeKind::Optional(inner) => write!(out, "{inner}?"),
            TypeKind::Array { element, size } => match &size.kind {
                ExprKind::Number(digits) => write!(out, "[{element}; {digits}]"),
                ExprKind::Name(name) => write!(out, "[{element}; {}]", name.text),
                _ => write!(out, "[{element}; …]"),
            },
        }
    }
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// Expressions and statements alike: a statement is an expression without a value.
#[derive(Clone, Debug)]
pub enum ExprKind {
    /// Stands where the parser reported an error.
    Error,
    /// A number as written, without `_`. With no point and no exponent it is an `Int`.
    Number(String),
    Bool(bool),
    Text(Vec<TextPart>),
    /// `3d6`; `d6` has the count 1.
    Dice {
        count: i64,
        sides: i64,
    },
    /// Dice in a longer notation, such as `4d6kh3`.
    Notation(Notation),
    /// `3d{1, 1, 2}`
    CustomDice {
        count: i64,
        faces: Vec<Expr>,
    },
    Name(Name),
    /// `value for name in domain where filter`, as a call's argument or between `[` and `]`.
    Comprehension(Box<Comprehension>),
    /// `value in domain`
    In(Box<Expr>, Box<Expr>),
    /// `given condition`. Where the same words can also be an expression about something called `given`, that is second.
    Given(Box<Expr>, Option<Box<Expr>>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `low..high`, `low..<high`, either with `by step`. The parser takes it anywhere.
    Range {
        low: Box<Expr>,
        high: Box<Expr>,
        inclusive: bool,
        step: Option<Box<Expr>>,
    },
    Field(Box<Expr>, Name),
    /// `a[i]`, or `Table[k1, k2]`.
    Index(Box<Expr>, Vec<Expr>),
    Call(Box<Call>),
    /// `[a, b]`
    Array(Vec<Expr>),
    /// `[value; size]`
    Repeat {
        value: Box<Expr>,
        size: Box<Expr>,
    },
    /// `[Key: a, _: b]`
    Keyed(Vec<(Pattern, Expr)>),
    /// `{ a; b }`: its value is the last expression's, with or without a trailing `;`.
    Block(Vec<Expr>),
    /// With a binding, `if let binding = condition`.
    If {
        binding: Option<Name>,
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Option<Box<Expr>>,
    },
    Match {
        subject: Box<Expr>,
        arms: Vec<(Pattern, Expr)>,
    },
    /// Each pair holds a weight and its arm.
    Weighted(Vec<(Expr, Expr)>),
    Let {
        name: Name,
        mutable: bool,
        ty: Option<Box<Type>>,
        value: Box<Expr>,
    },
    /// `op` is `Add`, `Sub` or `Mul` for `+=`, `-=` and `*=`.
    Assign {
        target: Box<Expr>,
        op: Option<BinaryOp>,
        value: Box<Expr>,
    },
    While {
        condition: Box<Expr>,
        body: Box<Expr>,
    },
    For {
        name: Name,
        domain: Box<Expr>,
        filter: Option<Box<Expr>>,
        body: Box<Expr>,
    },
    Break,
    Continue,
    Return(Option<Box<Expr>>),
    /// Its parts are chosen at the same moment.
    Choose(Vec<Choice>),
    /// `tally name -= e` arrives with `e` negated.
    Tally {
        name: Name,
        key: Option<Box<Expr>>,
        amount: Box<Expr>,
    },
    Say(Vec<TextPart>),
    /// Without a message, `message` is empty.
    Require {
        condition: Box<Expr>,
        message: Vec<TextPart>,
    },
    Show(Box<Cell>),
    /// `show "label": table(options) { … }`, or `curve`.
    ShowTable {
        heading: Heading,
        curve: bool,
        options: Vec<Argument>,
        body: Box<Expr>,
    },
    Row(Vec<Cell>),
    Note(Vec<TextPart>),
    Fault {
        message: Vec<TextPart>,
        input: Option<Name>,
    },
}

#[derive(Clone, Debug)]
pub struct Comprehension {
    pub value: Expr,
    pub name: Name,
    pub domain: Expr,
    pub filter: Option<Box<Expr>>,
    pub is_array: bool,
}

/// `name in domain where filter as side`
#[derive(Clone, Debug)]
pub struct Choice {
    pub name: Name,
    pub domain: Expr,
    pub filter: Option<Box<Expr>>,
    pub side: Option<Box<Expr>>,
    pub span: Span,
}

/// `"label" key "text"`, which has at least one of its two parts.
#[derive(Clone, Debug)]
pub struct Heading {
    pub label: Option<Vec<TextPart>>,
    pub key: Option<Vec<TextPart>>,
}

impl Heading {
    pub fn texts(&self) -> impl Iterator<Item = &Vec<TextPart>> {
        self.label.iter().chain(&self.key)
    }
}

/// `heading: value for … where … as format`. Only `show` takes the `for` part.
#[derive(Clone, Debug)]
pub struct Cell {
    pub heading: Heading,
    pub value: Expr,
    pub over: Over,
    pub format: Option<Name>,
}

/// `f(a, b: c, ..base)`. For `x.f(y)`, `x` is the first argument and `is_method` is set.
#[derive(Clone, Debug)]
pub struct Call {
    pub name: Name,
    pub is_method: bool,
    pub args: Vec<Argument>,
    pub base: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: Expr,
}

/// Neighbouring literal parts are joined, and the empty text has no parts.
#[derive(Clone, Debug)]
pub enum TextPart {
    Literal(String),
    Value(Expr),
}

/// Alternatives joined by `|`, each a constant expression or a range; none at all for `_`.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub alternatives: Vec<Expr>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    Not,
    Percent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// `??`
    OrElse,
    Add,
    Sub,
    Mul,
    Div,
    FloorDiv,
    Mod,
    Pow,
}
