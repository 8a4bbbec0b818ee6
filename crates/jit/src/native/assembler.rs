//! Assembles to Cranelift's intermediate form.

use crate::assembler::{Assembler, Block, Frequency, HALF_WORD, Op, Test, Type, Unary, Value, Variable};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I8, I32, I64};
use cranelift_codegen::ir::{self, InstBuilder, InstructionData, JumpTableData, MemFlagsData, Opcode};
use cranelift_frontend::FunctionBuilder;
use theorycraft_optimizer::Range;

pub(super) struct Cranelift<'a, 'b> {
    out: &'a mut FunctionBuilder<'b>,
    frame: ir::Value,
    /// Holds the signature and the address of the way to call the host, for each [`Frequency`].
    host_entries: [(ir::SigRef, i64); 2],
}

impl<'a, 'b> Cranelift<'a, 'b> {
    /// `out` is at the start of a function that takes a frame.
    pub fn new(out: &'a mut FunctionBuilder<'b>, host_entries: [(ir::Signature, i64); 2]) -> Cranelift<'a, 'b> {
        let frame = out.block_params(out.current_block().expect("the function was started"))[0];
        let host_entries = host_entries.map(|(signature, address)| (out.import_signature(signature), address));
        Cranelift { out, frame, host_entries }
    }
}

impl From<ir::Value> for Value {
    fn from(value: ir::Value) -> Value {
        Value(value.as_u32())
    }
}

impl Value {
    fn ir(self) -> ir::Value {
        ir::Value::from_u32(self.0)
    }
}

impl Block {
    fn ir(self) -> ir::Block {
        ir::Block::from_u32(self.0)
    }
}

impl Assembler for Cranelift<'_, '_> {
    fn frame(&self) -> Value {
        self.frame.into()
    }

    fn constant(&mut self, value: i64) -> Value {
        self.out.ins().iconst(I64, value).into()
    }

    fn double(&mut self, value: f64) -> Value {
        self.out.ins().f64const(value).into()
    }

    fn known(&self, value: Value) -> Option<i64> {
        match self.out.func.dfg.insts[self.out.func.dfg.value_def(value.ir()).inst()?] {
            InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => Some(imm.bits()),
            _ => None,
        }
    }

    fn unary(&mut self, op: Unary, value: Value) -> Value {
        let (out, value) = (self.out.ins(), value.ir());
        Value::from(match op {
            Unary::Widen => out.uextend(I64, value),
            Unary::Abs => out.iabs(value),
            Unary::ToDouble => out.fcvt_from_sint(F64, value),
            Unary::Truncate => out.fcvt_to_sint_sat(I64, value),
            Unary::TruncateUnsigned => out.fcvt_to_uint_sat(I64, value),
            Unary::ToBits => out.bitcast(I64, MemFlagsData::new(), value),
            Unary::FromBits => out.bitcast(F64, MemFlagsData::new(), value),
            Unary::FloatAbs => out.fabs(value),
            Unary::FloatNegate => out.fneg(value),
            Unary::Sqrt => out.sqrt(value),
            Unary::Floor => out.floor(value),
            Unary::Ceil => out.ceil(value),
        })
    }

    fn binary(&mut self, op: Op, a: Value, b: Value) -> Value {
        let (out, a, b) = (self.out.ins(), a.ir(), b.ir());
        Value::from(match op {
            Op::Add => out.iadd(a, b),
            Op::Sub => out.isub(a, b),
            Op::Mul => out.imul(a, b),
            Op::And => out.band(a, b),
            Op::Or => out.bor(a, b),
            Op::Xor => out.bxor(a, b),
            Op::ShiftLeft => out.ishl(a, b),
            Op::ShiftRight => out.sshr(a, b),
            Op::UnsignedShiftRight => out.ushr(a, b),
            Op::RotateLeft => out.rotl(a, b),
            Op::HighProduct | Op::ShortHighProduct => out.umulhi(a, b),
            Op::Max => out.smax(a, b),
            Op::UnsignedMin => out.umin(a, b),
            Op::UnsignedMax => out.umax(a, b),
            Op::FloatAdd => out.fadd(a, b),
            Op::FloatSub => out.fsub(a, b),
            Op::FloatMul => out.fmul(a, b),
            Op::FloatDiv => out.fdiv(a, b),
            Op::CopySign => out.fcopysign(a, b),
        })
    }

    fn overflowing(&mut self, op: Op, a: Value, b: Value) -> (Value, Value) {
        let (result, overflow) = match op {
            Op::Add => self.out.ins().sadd_overflow(a.ir(), b.ir()),
            Op::Sub => self.out.ins().ssub_overflow(a.ir(), b.ir()),
            _ => self.out.ins().smul_overflow(a.ir(), b.ir()),
        };
        (result.into(), overflow.into())
    }

    fn quotient(&mut self, a: Value, b: Value, tops: Range, bottoms: Range) -> Value {
        match bottoms.constant().map(i64::unsigned_abs) {
            Some(bottom) if bottom.is_power_of_two() => {
                self.binary_with(Op::UnsignedShiftRight, a, bottom.ilog2().into())
            }
            Some(bottom @ 1..) => {
                // Multiplying by the reciprocal, rounded up, is exact while `a * bottom` is below 2^(64 + shift).
                let shift: u32 = if (tops.high as u64).checked_mul(bottom).is_some() { 0 } else { bottom.ilog2() };
                let reciprocal = (1u128 << (u64::BITS + shift)).div_ceil(bottom.into()) as i64;
                let product = self.binary_with(Op::HighProduct, a, reciprocal);
                if shift == 0 { product } else { self.binary_with(Op::UnsignedShiftRight, product, shift.into()) }
            }
            _ if tops.is_within(HALF_WORD) && bottoms.is_within(HALF_WORD) => {
                let (a, b) = (self.out.ins().ireduce(I32, a.ir()), self.out.ins().ireduce(I32, b.ir()));
                let quotient = self.out.ins().udiv(a, b);
                self.out.ins().uextend(I64, quotient).into()
            }
            _ => self.out.ins().udiv(a.ir(), b.ir()).into(),
        }
    }

    fn compare(&mut self, test: Test, a: Value, b: Value) -> Value {
        let (of_words, of_doubles) = match test {
            Test::Equal => (IntCC::Equal, FloatCC::Equal),
            Test::NotEqual => (IntCC::NotEqual, FloatCC::NotEqual),
            Test::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
            Test::LessOrEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Test::Greater => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
            Test::GreaterOrEqual => (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
            Test::UnsignedLess => (IntCC::UnsignedLessThan, FloatCC::LessThan),
            Test::UnsignedLessOrEqual => (IntCC::UnsignedLessThanOrEqual, FloatCC::LessThanOrEqual),
        };
        match self.out.func.dfg.value_type(a.ir()) {
            F64 => self.out.ins().fcmp(of_doubles, a.ir(), b.ir()).into(),
            _ => self.out.ins().icmp(of_words, a.ir(), b.ir()).into(),
        }
    }

    fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.out.ins().select(condition.ir(), then.ir(), otherwise.ir()).into()
    }

    fn load(&mut self, of: Type, base: Value, offset: usize) -> Value {
        let of = if matches!(of, Type::Word) { I64 } else { F64 };
        self.out.ins().load(of, MemFlagsData::trusted(), base.ir(), offset as i32).into()
    }

    fn store(&mut self, value: Value, base: Value, offset: usize) {
        self.out.ins().store(MemFlagsData::trusted(), value.ir(), base.ir(), offset as i32);
    }

    fn variable(&mut self) -> Variable {
        Variable(self.out.declare_var(I64).as_u32())
    }

    fn read(&mut self, variable: Variable) -> Value {
        self.out.use_var(cranelift_frontend::Variable::from_u32(variable.0)).into()
    }

    fn assign(&mut self, variable: Variable, value: Value) {
        self.out.def_var(cranelift_frontend::Variable::from_u32(variable.0), value.ir());
    }

    fn call_host(&mut self, host_call: usize, frequency: Frequency) {
        let (signature, address) = self.host_entries[frequency as usize];
        let [callee, number] = [address, host_call as i64].map(|word| self.constant(word).ir());
        self.out.ins().call_indirect(signature, callee, &[self.frame, number]);
    }

    fn block(&mut self, frequency: Frequency) -> Block {
        let block = self.out.create_block();
        if frequency == Frequency::Rare {
            self.out.set_cold_block(block);
        }
        Block(block.as_u32())
    }

    fn parameter(&mut self, block: Block) -> Value {
        self.out.append_block_param(block.ir(), I64).into()
    }

    fn enter(&mut self, block: Block) {
        self.out.switch_to_block(block.ir());
    }

    fn jump(&mut self, target: Block, args: &[Value]) {
        let args: Vec<ir::BlockArg> = args.iter().map(|arg| arg.ir().into()).collect();
        self.out.ins().jump(target.ir(), &args);
    }

    fn branch(&mut self, condition: Value, then: Block, otherwise: Block) {
        self.out.ins().brif(condition.ir(), then.ir(), &[], otherwise.ir(), &[]);
    }

    fn jump_table(&mut self, index: Value, targets: &[Block], otherwise: Block) {
        let mut call = |block: &Block| self.out.func.dfg.block_call(block.ir(), &[]);
        let (default, calls) = (call(&otherwise), targets.iter().map(call).collect::<Vec<_>>());
        let table = self.out.create_jump_table(JumpTableData::new(default, &calls));
        let index = self.out.ins().ireduce(I32, index.ir());
        self.out.ins().br_table(index, table);
    }

    fn finish(&mut self, succeeded: bool) {
        let status = self.out.ins().iconst(I8, i64::from(succeeded));
        self.out.ins().return_(&[status]);
    }
}
