//! The instructions that a program is lowered to, which each kind of machine assembles in its own way.

use theorycraft_optimizer::Range;

/// Dividing numbers within this range is quicker.
pub(crate) const HALF_WORD: Range = Range::new(0, u32::MAX as i64);

/// A word, a double, or the flag that a comparison gives. It is assigned once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Value(pub u32);

/// A word that may be assigned many times.
#[derive(Clone, Copy)]
pub(crate) struct Variable(pub u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Block(pub u32);

#[derive(Clone, Copy)]
pub(crate) enum Type {
    Word,
    Double,
}

/// Says whether a path may well be taken in every run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Frequency {
    Common,
    Rare,
}

#[derive(Clone, Copy)]
pub(crate) enum Unary {
    /// Turns a flag into a word.
    Widen,
    Abs,
    ToDouble,
    /// Both truncations saturate.
    Truncate,
    TruncateUnsigned,
    ToBits,
    FromBits,
    FloatAbs,
    FloatNegate,
    Sqrt,
    Floor,
    Ceil,
}

/// Words wrap around, and are signed unless the name says otherwise. `And` and `Or` also take two flags.
#[derive(Clone, Copy)]
pub(crate) enum Op {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    UnsignedShiftRight,
    RotateLeft,
    /// Gives the upper word of the unsigned product.
    HighProduct,
    /// Does likewise for a second factor of at most 2^32.
    ShortHighProduct,
    Max,
    UnsignedMin,
    UnsignedMax,
    FloatAdd,
    FloatSub,
    FloatMul,
    FloatDiv,
    CopySign,
}

/// Compares two words, or two doubles.
#[derive(Clone, Copy)]
pub(crate) enum Test {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    UnsignedLess,
    UnsignedLessOrEqual,
}

/// Writes one function that takes a frame. A condition is a flag or a word, and holds unless it is 0.
pub(crate) trait Assembler {
    /// Gives the frame's address.
    fn frame(&self) -> Value;

    fn constant(&mut self, value: i64) -> Value;
    fn double(&mut self, value: f64) -> Value;
    /// Gives the word, if it is a constant.
    fn known(&self, value: Value) -> Option<i64>;

    fn unary(&mut self, op: Unary, value: Value) -> Value;
    fn binary(&mut self, op: Op, a: Value, b: Value) -> Value;
    fn binary_with(&mut self, op: Op, a: Value, b: i64) -> Value {
        let b = self.constant(b);
        self.binary(op, a, b)
    }
    /// Adds, subtracts or multiplies. The flag is set on overflow, and may be set just short of it.
    fn overflowing(&mut self, op: Op, a: Value, b: Value) -> (Value, Value);
    /// Divides `a`, which lies in `tops` and is not negative, by `b`, the magnitude of a value in `bottoms`.
    fn quotient(&mut self, a: Value, b: Value, tops: Range, bottoms: Range) -> Value;
    fn compare(&mut self, test: Test, a: Value, b: Value) -> Value;
    fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value;

    /// Offsets count bytes.
    fn load(&mut self, of: Type, base: Value, offset: usize) -> Value;
    fn store(&mut self, value: Value, base: Value, offset: usize);
    fn variable(&mut self) -> Variable;
    fn read(&mut self, variable: Variable) -> Value;
    fn assign(&mut self, variable: Variable, value: Value);
    fn call_host(&mut self, host_call: usize, frequency: Frequency);

    fn block(&mut self, frequency: Frequency) -> Block;
    /// Adds a word that each jump to the block hands over.
    fn parameter(&mut self, block: Block) -> Value;
    /// Goes on in a block that is still empty. One of the four exits below must have ended the last.
    fn enter(&mut self, block: Block);
    fn jump(&mut self, target: Block, args: &[Value]);
    fn branch(&mut self, condition: Value, then: Block, otherwise: Block);
    fn jump_table(&mut self, index: Value, targets: &[Block], otherwise: Block);
    fn finish(&mut self, succeeded: bool);
}
