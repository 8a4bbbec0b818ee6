//! The syntax tree: rules as written, before any name is resolved.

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

#[derive(Clone, Debug)]
pub struct Use {
    pub target: Name,
    /// Written in quotes, so a path and not a bundled name.
    pub is_path: bool,
}

#[derive(Clone, Debug)]
pub struct Constant {
    /// The `##` lines above, joined by line breaks; empty if there are none.
    pub doc: String,
    pub name: Name,
    pub overrides: bool,
    pub assumed: bool,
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
    /// Empty where the first field is the key.
    pub keys: Vec<Name>,
    pub path: Expr,
    pub fields: Vec<Param>,
}

#[derive(Clone, Debug)]
pub struct Strategy {
    pub doc: String,
    pub name: Name,
    pub function: Name,
    /// The `x` of `for f.x`.
    pub variable: Option<Name>,
    pub lines: Vec<StrategyLine>,
}

#[derive(Clone, Debug)]
pub struct StrategyLine {
    pub option: Expr,
    pub condition: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Claim {
    pub label: Name,
    pub erratum: bool,
    pub over: Over,
    pub statement: Expr,
    /// The figure after `is` as written, with sign, exponent and `%`; a pasted minus sign is `-` here.
    pub printed: Option<Name>,
    pub because: Option<String>,
}

/// `for a in D, b in D where c`; empty where it is left out.
#[derive(Clone, Debug, Default)]
pub struct Over {
    pub bindings: Vec<(Name, Expr)>,
    pub filter: Option<Box<Expr>>,
}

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
    Name(Name),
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
    /// Pairs of weight and arm.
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
    Choose {
        name: Name,
        domain: Box<Expr>,
        filter: Option<Box<Expr>>,
    },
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
        label: Vec<TextPart>,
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

/// `"label": value for … where … as format`. Only `show` takes the `for` part.
#[derive(Clone, Debug)]
pub struct Cell {
    pub label: Vec<TextPart>,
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
