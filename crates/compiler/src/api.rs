//! The types that go into the compiler and come out of it.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use theorycraft_ir::strategy::Strategy;
use theorycraft_ir::{Diagnostic, Label, Num, Program, Shape, Span, Value};
use theorycraft_syntax::Sources;

/// Where rules and tables come from: the disk, a served folder, a task's own copies, or the binary.
pub trait Files: Send + Sync {
    /// Returns the folder of the bundled pack `name`, as the other methods take it.
    fn bundled(&self, name: &str) -> Option<PathBuf>;
    fn bundled_names(&self) -> Vec<String>;
    /// One spelling for each file or folder, so that it is loaded once.
    fn canonical(&self, path: &Path) -> io::Result<PathBuf>;
    /// The `.rules` files that a folder stands for, in the order to load them, or `None` if `path` is not a folder.
    fn rules_in(&self, path: &Path) -> io::Result<Option<Vec<PathBuf>>>;
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
    /// The strategy that a saved play consists of, if it is of that kind.
    fn strategy_in(&self, _saved_play: &str) -> Option<String> {
        None
    }
}

/// Holds what `-r`, `--set` and `--table` give.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    /// Bundled names, files or folders.
    pub rules: Vec<String>,
    /// A constant's name and an expression.
    pub settings: Vec<(String, String)>,
    /// A table's name and a file.
    pub tables: Vec<(String, String)>,
}

/// Lists the files that one `-r` or `use` has read so far.
#[derive(Clone, Debug, Default)]
pub struct UnitFiles {
    pub rules: Vec<PathBuf>,
    /// The file of each of its tables, by the table's name. Those of `--table` are not among them.
    pub tables: BTreeMap<String, PathBuf>,
}

/// An expression to compile.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub expression: String,
    /// A strategy's name, or its lines.
    pub strategy: Option<String>,
    /// The same for the other sides, whose choices are then never open.
    pub opponent: Option<String>,
    /// The side whose choices are not the opponent's.
    pub own_side: i64,
    /// With open choices, only the other sides' are open.
    pub fixes_own_side: bool,
    /// Keep each `choose` as `Offer` and `Choose` instructions. Otherwise the strategy is compiled in.
    pub open_choices: bool,
    /// Keep each `say`, as an `Emit` of one of the program's messages.
    pub keep_log: bool,
    /// Names and domains. Their scalars become the program's parameters, in this order.
    pub vary: Vec<(String, String)>,
    /// A condition over the varied names.
    pub filter: Option<String>,
}

/// A program as lowered, before the optimiser.
#[derive(Clone, Debug)]
pub struct Compiled {
    pub program: Program,
    pub axes: Vec<Axis>,
    /// Gives a `Bool` from the same parameters, and does not roll.
    pub filter: Option<Program>,
    /// The places that take their first legal option because no strategy covers them, as `function.variable`.
    pub unguided_choices: Vec<String>,
    /// Those among them that are the other sides'.
    pub unguided_opposing_choices: Vec<String>,
    /// Some `choose` has an `as`.
    pub has_sides: bool,
    /// With open choices, the lines that are in force at each site. It is `None` if they cannot be printed faithfully.
    pub strategy: Option<Strategy>,
    /// The program has one `choose` with one type of option, so bare lines can be its strategy.
    pub has_single_choice: bool,
    pub assumptions: Vec<Setting>,
    /// A varied constant sets an array's size, a pattern or a table, so the program is right for its present value
    /// alone. Load the rules again for each build, with that build's values as settings.
    pub needs_reload: bool,
    /// Keep this while the program runs. The texts of the request are freed with it, and errors cannot quote them then.
    pub sources: Sources,
}

/// A varied name and its values, each as scalars.
#[derive(Clone, Debug)]
pub struct Axis {
    pub name: Label,
    pub shape: Shape,
    pub values: Vec<Vec<Num>>,
    /// It is a constant of the rules, and not a new name.
    pub is_constant: bool,
}

/// A constant of the rules.
#[derive(Clone, Debug)]
pub struct Setting {
    pub name: String,
    /// The player's name for it.
    pub label: String,
    pub doc: String,
    pub shape: Shape,
    pub value: Value,
    pub assumed: bool,
}

/// What a set of rules offers, for lists and home pages.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// The `##` text at the top of the first file, or of a folder's `main.rules`.
    pub doc: String,
    pub calculators: Vec<ItemSummary>,
    /// Functions that reach a `choose` and need no arguments.
    pub fights: Vec<ItemSummary>,
    pub strategies: Vec<ItemSummary>,
    /// The constants that hold one scalar.
    pub settings: Vec<Setting>,
    pub claims: usize,
}

#[derive(Clone, Debug)]
pub struct ItemSummary {
    pub name: String,
    /// The player's name for it.
    pub label: String,
    pub doc: String,
}

/// A calculator's input is one flag on the command line, or one field of a form.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// The name is in snake case, with its struct's prefix if it needs one.
    pub name: String,
    /// The player's name for it, without that of its struct.
    pub label: String,
    pub doc: String,
    /// The struct parameter that it is a field of.
    pub group: Option<Label>,
    /// Its place among the inputs that matter most.
    pub first: Option<usize>,
    /// A scalar, an optional scalar, or an array of numbers with keys.
    pub shape: Shape,
    /// Both ends are included.
    pub limits: Option<(Num, Num)>,
    pub required: bool,
    /// Its value when nothing at all is given; `None` where another input is required first.
    pub default: Option<Value>,
    /// Its default rests on an assumed constant.
    pub assumed: bool,
    /// The inputs beside it that choose a name, and that its default is worked out from.
    pub follows: Vec<String>,
    /// Inputs with the same key, in any calculator or fight of the rules, ask for the same fact about the player.
    pub character_key: Option<String>,
}

/// This is the result of running a calculator's body. What needs `odds`, `sim` or a search is left as a [`Job`].
#[derive(Clone, Debug, Default)]
pub struct Calculation {
    /// Every input's value, given or default. Empty if one could not be read.
    pub inputs: Vec<(String, Value)>,
    /// The inputs that matter most or were given. If the calculator names none as first, these are all of them.
    pub main_inputs: Vec<String>,
    /// `parts` is empty if there are any faults.
    pub faults: Vec<InputFault>,
    pub parts: Vec<Part>,
    pub assumptions: Vec<Setting>,
}

#[derive(Clone, Debug)]
pub struct InputFault {
    /// The name of the [`Input`] to blame.
    pub input: Option<String>,
    pub message: String,
}

#[derive(Clone, Debug)]
pub enum Part {
    Note(String),
    Single(Cell),
    /// A column is a heading, in order of first appearance; a row may lack some.
    Table {
        heading: Heading,
        curve: bool,
        rank: Option<Goal>,
        top: Option<usize>,
        rows: Vec<Vec<Cell>>,
    },
}

/// What a figure, a table or a column is called.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Heading {
    /// Without one, it is left out of reports.
    pub label: Option<String>,
    /// The text from which its key in JSON is made.
    pub key: String,
}

impl Heading {
    pub fn is_called(&self, name: &str) -> bool {
        self.label.as_deref() == Some(name) || self.key == name
    }

    pub fn text(&self) -> &str {
        self.label.as_ref().unwrap_or(&self.key)
    }
}

#[derive(Clone, Debug)]
pub struct Cell {
    pub heading: Heading,
    pub format: Format,
    pub content: Content,
    /// How many cells the calculator showed before it.
    pub ordinal: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Plain,
    Percent,
    Whole,
    /// A number of seconds.
    Duration,
}

#[derive(Clone, Debug)]
pub enum Content {
    Value(Value),
    Job(Box<Job>),
    /// One mean from the [`Estimator`], by the number of that call and the field.
    Mean(usize, String),
}

/// Does a job whose answer a calculator or a claim reads, and gives the mean of each field. The result itself is the
/// field "". It also gets the parts that have been shown so far.
pub type Estimator<'a> = &'a mut dyn FnMut(&Job, &[String], &[Part]) -> Result<Vec<Option<f64>>, Diagnostic>;

/// A goal is written `max: name` or `min: name`.
#[derive(Clone, Debug)]
pub struct Goal {
    pub name: String,
    pub maximise: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    /// A rolled value with no command named: exact if that is cheap, and otherwise sampled.
    Auto,
    Odds,
    Sim,
    Solve,
    Coach,
    Optimize,
    Weights,
}

/// What a job's `strategy:` names.
#[derive(Clone, Debug, Default)]
pub enum Guide {
    #[default]
    None,
    /// The strategy with this name or text, which is compiled into the program.
    Strategy(Arc<str>),
    /// The best play, which is still to be found.
    Best,
    /// The text of a saved play, which is still to be put into the program.
    Saved(Arc<str>),
}

impl Guide {
    pub fn is_play(&self) -> bool {
        matches!(self, Guide::Best | Guide::Saved(_))
    }
}

#[derive(Clone, Debug)]
pub struct Job {
    pub verb: Verb,
    /// Shared by every job from one place in the calculator. Its parameters are `args`, then the axes' scalars.
    /// Its choices are open for [`Verb::Solve`] and [`Verb::Coach`], and if its guide is a play.
    pub program: Arc<Program>,
    pub guide: Guide,
    /// The builds of a search share one play, which is learnt beginning with the guide.
    pub learns: bool,
    pub args: Vec<Num>,
    pub axes: Vec<Axis>,
    /// Gives a `Bool` from the axes' scalars alone.
    pub filter: Option<Program>,
    pub goal: Option<Goal>,
    pub runs: Option<u64>,
    /// The places that no strategy covers, as in [`Compiled::unguided_choices`].
    pub unguided_choices: Vec<String>,
    pub span: Span,
}

/// Errors or warnings, with the texts that they point into.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    pub list: Vec<Diagnostic>,
    pub sources: Sources,
}

/// A failed query gives at least one error.
pub type Errors = Diagnostics;
