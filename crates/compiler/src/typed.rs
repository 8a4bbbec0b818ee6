//! The typed tree, which the type checker produces and the lowering consumes.
//!
//! Every name in it is resolved, every type is known, and every call points at one instance of its function.

use crate::strategy::ActiveStrategy;
use crate::symbols::DeclId;
use crate::table::Rows;
use crate::types::{NamedType, Type};
use crate::{Format, Goal, Verb};
use std::collections::BTreeSet;
use std::sync::Arc;
use theorycraft_ir::{BinaryOp, Kind, Label, Num, QuestionKind, Span, UnaryOp, with_stack};

/// A variable of one [`Body`]. Parameters come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LocalId(pub usize);

#[derive(Clone, Debug)]
pub struct Local {
    pub id: LocalId,
    pub name: Arc<str>,
    pub label: Label,
    pub ty: Type,
    pub mutable: bool,
}

/// A function for one list of argument types, or any other expression that has variables of its own.
#[derive(Debug)]
pub struct Body {
    /// The item that it is written in.
    pub item: Option<DeclId>,
    pub params: Vec<Local>,
    /// Whether each parameter is read.
    pub reads_param: Vec<bool>,
    /// Every variable, with the place where it is declared.
    pub variables: Vec<(Local, Span)>,
    pub expr: Expr,
    pub result: Type,
    pub effects: Effects,
    /// The `choose` statements written in it, without those of the functions that it calls.
    pub choices: Vec<Arc<Choice>>,
}

#[derive(Debug)]
pub struct Constant {
    pub decl: DeclId,
    /// Lowered in place of the value where a constant that it uses is varied.
    pub body: Body,
    pub evaluated: Evaluated,
}

#[derive(Clone, Debug, Default)]
pub struct Evaluated {
    pub scalars: Arc<[Num]>,
    /// The constants that went into it, directly or not.
    pub uses: BTreeSet<DeclId>,
}

/// What an expression may do besides giving a value, each with the first place that does it.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    pub rolls: Option<Span>,
    pub chooses: Option<Span>,
    pub counters: Vec<Counter>,
    /// It shows a figure, or uses a command as a value.
    pub shows: bool,
    /// It holds a fault that is already reported, so it cannot be lowered.
    pub broken: bool,
}

/// A tally, and the type of its keys.
#[derive(Clone, Debug)]
pub struct Counter {
    pub name: Label,
    pub keys: CounterKeys,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum CounterKeys {
    None,
    Named(Arc<NamedType>),
    /// They are whole numbers from 0, which the rules call by this name.
    Numbers(Label),
}

impl Counter {
    /// Whether the two share their cells.
    pub fn is_same(&self, other: &Counter) -> bool {
        *self.name == *other.name
            && match (&self.keys, &other.keys) {
                (CounterKeys::Named(own), CounterKeys::Named(theirs)) => own == theirs,
                (own, theirs) => std::mem::discriminant(own) == std::mem::discriminant(theirs),
            }
    }
}

#[derive(Debug)]
pub struct Expr {
    pub node: Node,
    pub ty: Type,
    pub span: Span,
    /// It may assign to a variable, so values read before it must be copied.
    pub mutates: bool,
    /// About how many expressions it has once calls are inlined.
    pub size: usize,
}

#[derive(Debug)]
pub enum Node {
    Error,
    Literal(Arc<[Num]>),
    Constant(Arc<Constant>),
    Local(LocalId),
    /// The scalars from this offset on, of a struct.
    Field(Box<Expr>, usize),
    Index(Box<Expr>, Box<Expr>),
    /// A field of a row: a column for each of its scalars.
    Column(Box<Expr>, Vec<Arc<[Num]>>),
    /// The value as this expression's wider type.
    Widen(Box<Expr>),
    Call(Call),
    Block(Vec<Expr>),
    If(Box<Expr>, Box<Expr>, Option<Box<Expr>>),
    /// Binds the value of an optional for the first arm. Without a first arm, that value is the result.
    IfPresent {
        value: Box<Expr>,
        then: Option<(LocalId, Box<Expr>)>,
        otherwise: Option<Box<Expr>>,
    },
    /// An arm without tests takes whatever is left.
    Match(Box<Expr>, Vec<(Vec<Test>, Expr)>),
    Weighted(Vec<Expr>, Vec<Expr>),
    Let(Local, Box<Expr>),
    Assign(Box<Expr>, Option<BinaryOp>, Box<Expr>),
    While(Box<Expr>, Box<Expr>),
    For(Box<Iteration>, Box<Expr>),
    Break,
    Continue,
    Return(Option<Box<Expr>>),
    Choose(Vec<Arc<Choice>>),
    Tally(Counter, Option<Box<Expr>>, Box<Expr>),
    Say(Text),
    Require(Box<Expr>, Text),
    Ask(QuestionKind, Arc<Subprogram>, Option<Box<Expr>>),
    Aggregate(Box<Aggregate>),
    /// Whether the value is in the iteration's domain.
    Contains(Box<Expr>, Box<Iteration>),
    /// This many rolls of a die.
    Pool(Box<Expr>, Box<Subprogram>),
    /// Takes this many cards out of a deck.
    Deal(Box<Expr>, Box<Expr>),
    Given(Box<Expr>),
    /// Hands these variables to whoever runs the program.
    Yield(Vec<LocalId>),
    Output(Box<Output>),
    /// What a command such as `sim` gives as a value, in a calculator or a claim.
    Means(Box<Job>),
}

#[derive(Debug)]
pub struct Call {
    pub target: Target,
    /// The arguments are in the order written, which is the order of evaluation.
    pub args: Vec<Argument>,
    /// Positions that were left out, in order, each worked out from those before it.
    pub defaults: Vec<(usize, Arc<Body>)>,
}

#[derive(Debug)]
pub struct Argument {
    pub position: usize,
    pub value: Expr,
    pub by_reference: bool,
}

#[derive(Debug)]
pub enum Target {
    Function(Arc<Body>),
    /// The arguments, one after another: a struct or an array.
    Gather,
    /// The first argument, with each other one written over it from its offset on.
    Update(Vec<usize>),
    /// For each element of an array, the argument that gives it.
    Spread(Vec<usize>),
    Unary(UnaryOp, Kind),
    /// Folds all the scalars of all the arguments, from the left.
    Fold(BinaryOp, Kind),
    /// Takes the second operand first.
    Swapped(BinaryOp, Kind),
    Clamp(Kind),
    /// Compares two values of this type; the flag is set for `!=`.
    Equal(Type, bool),
    Uniform,
    Dice,
    Keep {
        highest: bool,
    },
    Chance,
    Binomial,
    /// The sum of so many dice with so many sides, each of which explodes.
    Exploding,
    /// The sum of so many dice whose faces are the other arguments.
    CustomDice(Kind),
    /// An array in ascending order. Each element has scalars of these kinds.
    Sorted(Vec<Kind>),
    /// An operation on the pool that comes first, whose faces are of this type.
    Pool(PoolOp, Type),
    /// The row with these keys, or just whether there is one.
    FindRow {
        rows: Arc<Rows>,
        only_test: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PoolOp {
    Len,
    Sum,
    Min,
    Max,
    Count,
    KeepHighest,
    KeepLowest,
    NthHighest,
    Join,
    Cancel,
}

/// `reduction(value for variable in domain where filter)`
#[derive(Debug)]
pub struct Aggregate {
    pub reduction: Reduction,
    pub over: Iteration,
    pub value: Expr,
    /// The value and the filter do nothing but give values, so equal dice may share one evaluation.
    pub is_pure: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    /// It also counts, as a `Bool` is 0 or 1.
    Sum,
    Min,
    Max,
    Any,
    All,
    Pick,
    ArgMin,
    ArgMax,
    Array,
}

#[derive(Debug)]
pub enum Test {
    Equal(Arc<[Num]>),
    /// Both ends are included.
    Between(i64, i64),
}

/// `variable in domain where filter`
#[derive(Debug)]
pub struct Iteration {
    pub variable: Local,
    pub domain: Domain,
    pub filter: Option<Expr>,
    /// It is a `for` whose body rolls, never chooses and does not read the variable.
    pub repeats_a_roll: bool,
    pub span: Span,
}

#[derive(Debug)]
pub enum Domain {
    Range {
        low: Expr,
        high: Expr,
        inclusive: bool,
        step: Option<Box<Expr>>,
    },
    /// Every variant or row.
    All(usize),
    Array(Expr),
    /// Each die of a pool, from the highest.
    Dice(Expr),
    /// Each different part of a pool.
    Subsets(Expr),
}

#[derive(Debug)]
pub struct Choice {
    pub options: Iteration,
    /// An `Int` or a variant. Without one the choice is side 0's.
    pub side: Option<Expr>,
    /// The function that it stands in.
    pub function: Option<DeclId>,
    /// The type of that function's first parameter, by which a strategy tells overloads apart.
    pub first_param: Option<Type>,
    /// Its position, from 1, among the function's `choose` statements with the same variable.
    pub ordinal: usize,
    /// The variables that a strategy can read.
    pub visible: Vec<Local>,
}

#[derive(Debug, Default)]
pub struct Text(pub Vec<TextPart>);

#[derive(Debug)]
pub enum TextPart {
    Literal(String),
    Value(Expr),
}

/// An expression that becomes a program of its own: that of a question, or of a calculator's job.
#[derive(Debug)]
pub struct Subprogram {
    pub expr: Expr,
    /// The outer variables that it uses.
    pub captures: Vec<Local>,
    pub counters: Vec<Counter>,
    pub strategy: ActiveStrategy,
    /// The play of the other sides, if it is fixed.
    pub opponent: Option<ActiveStrategy>,
}

/// A calculator's statement.
#[derive(Debug)]
pub enum Output {
    Note(Text),
    Fault(Text, Option<Arc<str>>),
    Show(Cell),
    Row(Vec<Cell>),
    Table { heading: Heading, curve: bool, rank: Option<Goal>, top: Option<Expr>, body: Expr },
}

#[derive(Debug)]
pub struct Heading {
    pub label: Option<Text>,
    pub key: Option<Text>,
}

#[derive(Debug)]
pub struct Cell {
    pub heading: Heading,
    pub format: Format,
    pub content: Content,
}

#[derive(Debug)]
pub enum Content {
    Value(Expr),
    Text(Text),
    Job(Box<Job>),
}

#[derive(Debug)]
pub struct Job {
    pub verb: Verb,
    pub inner: Arc<Subprogram>,
    pub guide: crate::Guide,
    pub learns: bool,
    pub axes: Vec<Iteration>,
    pub filter: Option<Subprogram>,
    pub goal: Option<Goal>,
    pub runs: Option<Expr>,
}

/// A body may hold the last reference to those that it calls, as deep as calls go.
impl Drop for Body {
    fn drop(&mut self) {
        with_stack(|| self.expr.node = Node::Error);
    }
}

impl Expr {
    pub fn new(node: Node, ty: Type, span: Span) -> Expr {
        Expr { node, ty, span, mutates: false, size: 1 }
    }

    pub fn error(span: Span) -> Expr {
        Expr::new(Node::Error, Type::Error, span)
    }

    pub fn scalar(value: impl Into<Num>, ty: Type, span: Span) -> Expr {
        Expr::new(Node::Literal(Arc::new([value.into()])), ty, span)
    }

    /// `target` over arguments that are given by position.
    pub fn apply(target: Target, args: impl IntoIterator<Item = Expr>, ty: Type, span: Span) -> Expr {
        let args =
            args.into_iter().enumerate().map(|(position, value)| Argument { position, value, by_reference: false });
        Expr::new(Node::Call(Call { target, args: args.collect(), defaults: Vec::new() }), ty, span)
    }

    /// Returns the value of a literal that is one scalar.
    pub fn literal(&self) -> Option<Num> {
        match &self.node {
            Node::Literal(scalars) if scalars.len() == 1 => Some(scalars[0]),
            _ => None,
        }
    }
}

impl Effects {
    /// Adds what a part does. With `call`, that place is blamed and not the one inside the function.
    pub fn absorb(&mut self, part: &Effects, call: Option<Span>) {
        self.rolls = self.rolls.or(part.rolls.map(|span| call.unwrap_or(span)));
        self.chooses = self.chooses.or(part.chooses.map(|span| call.unwrap_or(span)));
        self.broken |= part.broken;
        self.shows |= part.shows;
        for counter in &part.counters {
            self.count(Counter { span: call.unwrap_or(counter.span), ..counter.clone() });
        }
    }

    pub fn count(&mut self, counter: Counter) {
        if !self.counters.iter().any(|known| known.is_same(&counter)) {
            self.counters.push(counter);
        }
    }
}
