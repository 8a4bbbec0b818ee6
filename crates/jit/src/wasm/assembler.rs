//! Assembles to WebAssembly's instructions. Addresses are words, which are cut to 32 bits where they are used.

use super::graph::{Class, Definition, Exit, Graph};
use super::{HOST_CALL_TYPE, TABLE};
use crate::assembler::{Assembler, Block, Frequency, HALF_WORD, Op, Test, Type, Unary, Value, Variable};
use crate::host::host_entry;
use theorycraft_optimizer::Range;
use wasm_encoder::{MemArg, MemArgTarget};

const LOW_HALF: i64 = u32::MAX as i64;
/// If two words' product in doubles is smaller than this, their true product fits a word.
const SAFE_PRODUCT: f64 = (i64::MAX - (1 << 13)) as f64;

fn at(offset: usize) -> MemArg {
    MemArg { offset: offset as u64, align: 3, target: MemArgTarget::Memory(0), ordering: None }
}

impl Graph {
    /// Starts a function, whose first value is its frame.
    pub fn start() -> Graph {
        let mut graph = Graph::default();
        graph.add_node(Frequency::Common);
        graph.sink().local_get(0).i64_extend_i32_u();
        graph.pop(Class::Word);
        graph
    }

    fn push_condition(&mut self, condition: Value) {
        self.push(&[condition]);
        if self.class(condition) == Class::Word {
            self.sink().i64_const(0).i64_ne();
        }
    }

    fn halves(&mut self, word: Value) -> [Value; 2] {
        [self.binary_with(Op::And, word, LOW_HALF), self.binary_with(Op::UnsignedShiftRight, word, 32)]
    }

    /// Gives `a * short / 2^32`, rounded down.
    fn short_product(&mut self, [low, high]: [Value; 2], short: Value) -> Value {
        self.push(&[low, short]).i64_mul().i64_const(32).i64_shr_u();
        self.push(&[high, short]).i64_mul().i64_add();
        self.pop(Class::Word)
    }

    /// WebAssembly has no wide multiplication, so this is the schoolbook's, on halves of words.
    fn high_product(&mut self, a: Value, b: Value, is_short: bool) -> Value {
        let halves @ [low, high] = self.halves(a);
        if is_short || self.known(b).is_some_and(|b| (0..=LOW_HALF).contains(&b)) {
            let product = self.short_product(halves, b);
            return self.binary_with(Op::UnsignedShiftRight, product, 32);
        }
        let [other_low, other_high] = self.halves(b);
        let middle = self.short_product(halves, other_low);
        let [middle_low, middle_high] = self.halves(middle);
        self.push(&[middle_low, low, other_high]).i64_mul().i64_add().i64_const(32).i64_shr_u();
        self.push(&[middle_high, high, other_high]).i64_mul().i64_add().i64_add();
        self.pop(Class::Word)
    }

    fn product_overflows(&mut self, a: Value, b: Value) -> Value {
        let (a, b) = if self.known(a).is_some() { (b, a) } else { (a, b) };
        if let Some(factor @ 1..) = self.known(b) {
            let (least, most) = (i64::MIN / factor, i64::MAX / factor);
            self.push(&[a]).i64_const(least).i64_sub().i64_const(most.wrapping_sub(least)).i64_gt_u();
        } else {
            self.push(&[a]).f64_convert_i64_s();
            self.push(&[b]).f64_convert_i64_s().f64_mul().f64_abs().f64_const(SAFE_PRODUCT.into()).f64_ge();
        }
        self.pop(Class::Flag)
    }

    fn extreme(&mut self, keeps_first_if: Test, a: Value, b: Value) -> Value {
        let keeps_first = self.compare(keeps_first_if, a, b);
        self.select(keeps_first, a, b)
    }
}

impl Assembler for Graph {
    fn frame(&self) -> Value {
        Value(0)
    }

    fn constant(&mut self, value: i64) -> Value {
        self.define(Definition::Word(value))
    }

    fn double(&mut self, value: f64) -> Value {
        self.define(Definition::Double(value))
    }

    fn known(&self, value: Value) -> Option<i64> {
        if let Definition::Word(word) = self.values[value.0 as usize] { Some(word) } else { None }
    }

    fn unary(&mut self, op: Unary, value: Value) -> Value {
        if matches!(op, Unary::Abs) {
            let sign = self.binary_with(Op::ShiftRight, value, 63);
            let flipped = self.binary(Op::Xor, value, sign);
            return self.binary(Op::Sub, flipped, sign);
        }
        let mut out = self.push(&[value]);
        let (_, class) = match op {
            Unary::Widen => (out.i64_extend_i32_u(), Class::Word),
            Unary::ToDouble => (out.f64_convert_i64_s(), Class::Double),
            Unary::Truncate => (out.i64_trunc_sat_f64_s(), Class::Word),
            Unary::TruncateUnsigned => (out.i64_trunc_sat_f64_u(), Class::Word),
            Unary::ToBits => (out.i64_reinterpret_f64(), Class::Word),
            Unary::FromBits => (out.f64_reinterpret_i64(), Class::Double),
            Unary::Abs | Unary::FloatAbs => (out.f64_abs(), Class::Double),
            Unary::FloatNegate => (out.f64_neg(), Class::Double),
            Unary::Sqrt => (out.f64_sqrt(), Class::Double),
            Unary::Floor => (out.f64_floor(), Class::Double),
            Unary::Ceil => (out.f64_ceil(), Class::Double),
        };
        self.pop(class)
    }

    fn binary(&mut self, op: Op, a: Value, b: Value) -> Value {
        let (class, both) = (self.class(a), &[a, b]);
        match op {
            Op::HighProduct => return self.high_product(a, b, false),
            Op::ShortHighProduct => return self.high_product(a, b, true),
            Op::Max => return self.extreme(Test::Greater, a, b),
            Op::UnsignedMin => return self.extreme(Test::UnsignedLess, a, b),
            Op::UnsignedMax => {
                let is_less = self.compare(Test::UnsignedLess, a, b);
                return self.select(is_less, b, a);
            }
            Op::And if class == Class::Flag => self.push(both).i32_and(),
            Op::Or if class == Class::Flag => self.push(both).i32_or(),
            Op::Add => self.push(both).i64_add(),
            Op::Sub => self.push(both).i64_sub(),
            Op::Mul => self.push(both).i64_mul(),
            Op::And => self.push(both).i64_and(),
            Op::Or => self.push(both).i64_or(),
            Op::Xor => self.push(both).i64_xor(),
            Op::ShiftLeft => self.push(both).i64_shl(),
            Op::ShiftRight => self.push(both).i64_shr_s(),
            Op::UnsignedShiftRight => self.push(both).i64_shr_u(),
            Op::RotateLeft => self.push(both).i64_rotl(),
            Op::FloatAdd => self.push(both).f64_add(),
            Op::FloatSub => self.push(both).f64_sub(),
            Op::FloatMul => self.push(both).f64_mul(),
            Op::FloatDiv => self.push(both).f64_div(),
            Op::CopySign => self.push(both).f64_copysign(),
        };
        self.pop(class)
    }

    fn overflowing(&mut self, op: Op, a: Value, b: Value) -> (Value, Value) {
        let result = self.binary(op, a, b);
        let overflow = match (op, self.known(b)) {
            (Op::Add, Some(0..)) | (Op::Sub, Some(..0)) => self.compare(Test::Less, result, a),
            (Op::Add | Op::Sub, Some(_)) => self.compare(Test::Greater, result, a),
            (Op::Add | Op::Sub, None) => {
                // A sum overflows if its sign differs from those of both its terms.
                let [sum, term] = if matches!(op, Op::Add) { [result, a] } else { [a, result] };
                self.push(&[sum, term]).i64_xor();
                self.push(&[sum, b]).i64_xor().i64_and().i64_const(0).i64_lt_s();
                self.pop(Class::Flag)
            }
            _ => self.product_overflows(a, b),
        };
        (result, overflow)
    }

    fn quotient(&mut self, a: Value, b: Value, tops: Range, bottoms: Range) -> Value {
        // Browsers turn a division by a constant into a shift or a product.
        let b = bottoms.constant().map_or(b, |bottom| self.constant(bottom.wrapping_abs()));
        match self.known(b).map(|bottom| bottom as u64).filter(|bottom| bottom.is_power_of_two()) {
            Some(bottom) => return self.binary_with(Op::UnsignedShiftRight, a, bottom.ilog2().into()),
            None if tops.is_within(HALF_WORD) && bottoms.is_within(HALF_WORD) => {
                self.push(&[a]).i32_wrap_i64();
                self.push(&[b]).i32_wrap_i64().i32_div_u().i64_extend_i32_u();
            }
            None => _ = self.push(&[a, b]).i64_div_u(),
        }
        self.pop(Class::Word)
    }

    fn compare(&mut self, test: Test, a: Value, b: Value) -> Value {
        let of_doubles = self.class(a) == Class::Double;
        let mut out = self.push(&[a, b]);
        match test {
            Test::Equal if of_doubles => out.f64_eq(),
            Test::NotEqual if of_doubles => out.f64_ne(),
            Test::Less if of_doubles => out.f64_lt(),
            Test::LessOrEqual if of_doubles => out.f64_le(),
            Test::Greater if of_doubles => out.f64_gt(),
            Test::GreaterOrEqual if of_doubles => out.f64_ge(),
            Test::Equal => out.i64_eq(),
            Test::NotEqual => out.i64_ne(),
            Test::Less => out.i64_lt_s(),
            Test::LessOrEqual => out.i64_le_s(),
            Test::Greater => out.i64_gt_s(),
            Test::GreaterOrEqual => out.i64_ge_s(),
            Test::UnsignedLess => out.i64_lt_u(),
            Test::UnsignedLessOrEqual => out.i64_le_u(),
        };
        self.pop(Class::Flag)
    }

    fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.push(&[then, otherwise]);
        self.push_condition(condition);
        self.sink().select();
        self.pop(self.class(then))
    }

    fn load(&mut self, of: Type, base: Value, offset: usize) -> Value {
        let mut out = self.push(&[base]);
        let (_, class) = match of {
            Type::Word => (out.i32_wrap_i64().i64_load(at(offset)), Class::Word),
            Type::Double => (out.i32_wrap_i64().f64_load(at(offset)), Class::Double),
        };
        self.pop(class)
    }

    fn store(&mut self, value: Value, base: Value, offset: usize) {
        self.push(&[base]).i32_wrap_i64();
        match self.class(value) {
            Class::Double => self.push(&[value]).f64_store(at(offset)),
            _ => self.push(&[value]).i64_store(at(offset)),
        };
    }

    fn variable(&mut self) -> Variable {
        Variable(self.define(Definition::Local(Class::Word)).0)
    }

    fn read(&mut self, variable: Variable) -> Value {
        self.push(&[Value(variable.0)]);
        self.pop(Class::Word)
    }

    fn assign(&mut self, variable: Variable, value: Value) {
        self.push(&[value]);
        self.pop_into(Value(variable.0));
    }

    fn call_host(&mut self, host_call: usize, _: Frequency) {
        // A function's address is its index in the table.
        let callee = host_entry as *const () as i32;
        self.sink().local_get(0).i32_const(host_call as i32).i32_const(callee).call_indirect(TABLE, HOST_CALL_TYPE);
    }

    fn block(&mut self, frequency: Frequency) -> Block {
        self.add_node(frequency)
    }

    fn parameter(&mut self, block: Block) -> Value {
        let value = self.define(Definition::Local(Class::Word));
        self.nodes[block.index()].params.push(value);
        value
    }

    fn enter(&mut self, block: Block) {
        self.current = block.index();
    }

    fn jump(&mut self, target: Block, args: &[Value]) {
        self.push(args);
        self.nodes[target.index()].params.clone().into_iter().rev().for_each(|param| self.pop_into(param));
        self.end(Exit::Jump(target));
    }

    fn branch(&mut self, condition: Value, then: Block, otherwise: Block) {
        self.push_condition(condition);
        self.end(Exit::Branch([then, otherwise]));
    }

    fn jump_table(&mut self, index: Value, targets: &[Block], otherwise: Block) {
        self.push(&[index]).i32_wrap_i64();
        self.end(Exit::Table([targets, &[otherwise]].concat()));
    }

    fn finish(&mut self, succeeded: bool) {
        self.end(Exit::Return(succeeded));
    }
}
