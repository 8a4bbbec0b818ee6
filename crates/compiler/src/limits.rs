//! The compiler refuses input beyond these sizes, which lie well above real use. `docs/limits.md` lists them.

/// One value holds at most this many scalars.
pub const MAX_VALUE_SIZE: usize = 100_000;
/// The constants that one query evaluates hold at most this many scalars together.
pub const MAX_CONSTANT_SIZE: usize = 10_000_000;
/// This bounds the fields of a struct or table, and the parameters of a function.
pub const MAX_PARAMS: usize = 500;
/// At most this many variables are in scope at once.
pub const MAX_VARIABLES: usize = 10_000;
/// This bounds a chain of calls, constants and types that wait on one another.
pub const MAX_DEPTH: usize = 2_000;
/// One query instantiates at most this many functions, counting each list of argument types.
pub const MAX_INSTANCES: usize = 100_000;
/// This bounds the expressions and scalars of one program once every call is inlined.
pub const MAX_INLINED_SIZE: usize = 5_000_000;
/// This bounds the slots and blocks that are left once constants are folded.
pub const MAX_PROGRAM_SIZE: usize = 250_000;
/// A varied name has at most this many values.
pub const MAX_AXIS_VALUES: usize = 1_000_000;
/// A calculator shows at most this many figures.
pub const MAX_CELLS: usize = 100_000;

/// A tally that is keyed by an `Int` has a cell for each number up to this one.
pub const MAX_TALLY_KEY: i64 = 1_000;
