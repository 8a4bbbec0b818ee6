//! Lowers rolls, which must draw word for word as [`Roll::sample`] does.

use super::state::{Frequency, Lowering, Scalar};
use crate::frame::RNG_STATE;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{BlockArg, InstBuilder, Value};
use theorycraft_ir::{Instr, Kind, MAX_DICE, Operand, Rng, Roll};
use theorycraft_optimizer::{Annotation, Range};

const ONE_DRAW: i64 = Rng::ONE_DRAW_OUTCOMES as i64;
const MOST_UNROLLED_DICE: i64 = 6;

impl Lowering<'_, '_> {
    pub(super) fn load_rng(&mut self) {
        for (position, variable) in (RNG_STATE..).zip(self.rng) {
            let word = self.load(position);
            self.out.def_var(variable, word);
        }
    }

    /// Emits a step of xoshiro256++.
    fn draw(&mut self) -> Value {
        let [a, b, c, d] = self.rng.map(|variable| self.out.use_var(variable));
        let sum = self.out.ins().iadd(a, d);
        let rotated = self.out.ins().rotl_imm_u(sum, 23);
        let word = self.out.ins().iadd(rotated, a);
        let (c, d, shifted) = (self.out.ins().bxor(c, a), self.out.ins().bxor(d, b), self.out.ins().ishl_imm_u(b, 17));
        let [a, b, c] = [(a, d), (b, c), (c, shifted)].map(|(x, y)| self.out.ins().bxor(x, y));
        let state: [Value; 4] = [a, b, c, self.out.ins().rotl_imm_u(d, 45)];
        self.rng.into_iter().zip(state).for_each(|(variable, word)| self.out.def_var(variable, word));
        word
    }

    fn draw_below(&mut self, size: Value) -> Value {
        let word = self.draw();
        self.out.ins().umulhi(word, size)
    }

    pub(super) fn roll(&mut self, instr: &Instr, annotation: &Annotation, roll: &Roll<Operand>) -> Value {
        let mut tests: Vec<Value> = Vec::new();
        let ranges = &annotation.operands;
        let is_int = |operand: &Operand| -> bool { self.ssa.program.kind_of(*operand) == Kind::Int };
        match *roll {
            Roll::Chance { odds, out_of } => self.chance(odds, out_of),
            Roll::Uniform { low, high } => {
                let (low, high) = (self.int(low), self.int(high));
                let size = match self.known(low).zip(self.known(high)) {
                    Some((low, high)) => self.constant(high.wrapping_sub(low).wrapping_add(1)),
                    None => {
                        let most = self.out.ins().isub(high, low);
                        self.out.ins().iadd_imm_s(most, 1)
                    }
                };
                tests.extend((!annotation.safe).then(|| self.out.ins().icmp(IntCC::SignedLessThanOrEqual, low, high)));
                let sizes = Range::new(1, ranges[1].high.saturating_sub(ranges[0].low).saturating_add(1));
                tests.extend(self.test(size, sizes, Range::new(1, ONE_DRAW)));
                self.roll_if(instr, tests, |this| {
                    let offset = this.draw_below(size);
                    if this.known(low) == Some(0) { offset } else { this.out.ins().iadd(offset, low) }
                })
            }
            Roll::Dice { count, sides } => {
                let (count, sides) = (self.int(count), self.int(sides));
                tests.extend(self.test(count, ranges[0], Range::new(0, MAX_DICE)));
                tests.extend(self.test(sides, ranges[1], Range::new(1, ONE_DRAW)));
                self.roll_if(instr, tests, |this| this.dice(count, ranges[0], sides))
            }
            Roll::Keep { highest, sides, .. } => match (ranges[0].constant(), ranges[1].constant()) {
                (Some(keep), Some(count @ 0..=MOST_UNROLLED_DICE)) if (0..=count).contains(&keep) => {
                    let sides = self.int(sides);
                    tests.extend(self.test(sides, ranges[2], Range::new(1, ONE_DRAW)));
                    self.roll_if(instr, tests, |this| this.keep(highest, keep, count, sides))
                }
                _ => self.roll_by_host(instr, Frequency::Common),
            },
            Roll::Weighted(ref weights) if weights.iter().all(is_int) => self.weighted(instr, annotation, weights),
            Roll::Weighted(_) | Roll::Binomial { .. } | Roll::Hypergeometric { .. } => {
                self.roll_by_host(instr, Frequency::Common)
            }
        }
    }

    /// Tests whether `value` is within `wanted`, unless its range says so.
    fn test(&mut self, value: Value, range: Range, wanted: Range) -> Option<Value> {
        (!range.is_within(wanted)).then(|| {
            let offset = self.out.ins().iadd_imm_s(value, -wanted.low);
            self.compare_to(IntCC::UnsignedLessThanOrEqual, offset, wanted.high - wanted.low)
        })
    }

    fn roll_if(&mut self, instr: &Instr, tests: Vec<Value>, inline: impl FnOnce(&mut Self) -> Value) -> Value {
        let Some(usual) = tests.into_iter().reduce(|a, b| self.out.ins().band(a, b)) else { return inline(self) };
        let by_host = |this: &mut Self| Scalar::Int(this.roll_by_host(instr, Frequency::Rare));
        let outcome = self.either(Kind::Int, usual, Frequency::Rare, |this| Scalar::Int(inline(this)), by_host);
        self.words(outcome, Kind::Int)[0]
    }

    fn roll_by_host(&mut self, instr: &Instr, frequency: Frequency) -> Value {
        for (position, variable) in (RNG_STATE..).zip(self.rng) {
            let word = self.out.use_var(variable);
            self.store(word, position);
        }
        let outcome = self.delegate(instr, frequency);
        self.load_rng();
        self.words(outcome, Kind::Int)[0]
    }

    fn add_die(&mut self, sum: Value, sides: Value) -> Value {
        let face = self.draw_below(sides);
        self.out.ins().iadd(sum, face)
    }

    /// Faces count from 0, so the sum starts at the number of dice.
    fn dice(&mut self, count: Value, counts: Range, sides: Value) -> Value {
        if let Some(known) = counts.constant().filter(|&known| known <= MOST_UNROLLED_DICE) {
            return (0..known).fold(count, |sum, _| self.add_die(sum, sides));
        }
        let (body, done) = (self.out.create_block(), self.out.create_block());
        let [left, sum, total] = [body, body, done].map(|block| self.out.append_block_param(block, I64));
        self.out.ins().brif(count, body, &[BlockArg::Value(count); 2], done, &[count.into()]);
        self.out.switch_to_block(body);
        let (left, sum) = (self.out.ins().iadd_imm_s(left, -1), self.add_die(sum, sides));
        self.out.ins().brif(left, body, &[left.into(), sum.into()], done, &[sum.into()]);
        self.out.switch_to_block(done);
        total
    }

    fn keep(&mut self, highest: bool, keep: i64, count: i64, sides: Value) -> Value {
        let mut sorted: Vec<Value> = Vec::new();
        for _ in 0..count {
            let mut face = self.draw_below(sides);
            for earlier in &mut sorted {
                (*earlier, face) = (self.out.ins().umin(*earlier, face), self.out.ins().umax(*earlier, face));
            }
            sorted.push(face);
        }
        if highest {
            sorted.reverse();
        }
        let start = self.constant(keep);
        sorted[..keep as usize].iter().fold(start, |sum, &face| self.out.ins().iadd(sum, face))
    }

    fn chance(&mut self, odds: Operand, out_of: i64) -> Value {
        let word = self.draw();
        let below_fraction = |this: &mut Self, top: Value, bottom: Value| -> Value {
            let scaled = this.out.ins().umulhi(word, bottom);
            this.out.ins().icmp(IntCC::SignedLessThan, scaled, top)
        };
        let hit = match (odds.constant().and_then(|odds| odds.fraction()), self.scalar(odds)) {
            (Some((top, bottom)), _) if 0 < top && top < bottom * out_of => {
                let bound = ((top as u128) << u64::BITS).div_ceil((bottom * out_of) as u128);
                self.compare_to(IntCC::UnsignedLessThan, word, bound as i64)
            }
            (_, Scalar::Int(top)) => {
                let bottom = self.constant(out_of);
                below_fraction(self, top, bottom)
            }
            (_, Scalar::Quotient { top, bottom, .. }) => below_fraction(self, top, bottom),
            (_, Scalar::Double(odds)) => self.below_double(word, odds),
            (_, Scalar::Words([top, bottom])) => {
                let (double, scaled) = (self.reinterpret(F64, top), self.out.ins().imul_imm_s(bottom, out_of));
                let (if_fraction, if_double) = (below_fraction(self, top, scaled), self.below_double(word, double));
                self.out.ins().select(bottom, if_fraction, if_double)
            }
        };
        self.widen(hit)
    }

    fn below_double(&mut self, word: Value, odds: Value) -> Value {
        let [one, words] = [1.0, 2f64.powi(64)].map(|value| self.out.ins().f64const(value));
        let bound = self.out.ins().fmul(odds, words);
        let bound = self.out.ins().ceil(bound);
        let bound = self.out.ins().fcvt_to_uint_sat(I64, bound);
        let below = self.out.ins().icmp(IntCC::UnsignedLessThan, word, bound);
        let certain = self.out.ins().fcmp(FloatCC::GreaterThanOrEqual, odds, one);
        self.out.ins().bor(below, certain)
    }

    fn weighted(&mut self, instr: &Instr, annotation: &Annotation, weights: &[Operand]) -> Value {
        let summable = Range::new(0, i64::MAX / weights.len().max(1) as i64);
        let (mut tests, mut running, mut total) = (Vec::new(), Vec::new(), self.constant(0));
        for (&weight, &range) in weights.iter().zip(&annotation.operands) {
            let weight = self.int(weight);
            tests.extend((!annotation.safe).then(|| self.test(weight, range, summable)).flatten());
            total = self.out.ins().iadd(total, weight);
            running.push(total);
        }
        tests.extend((!annotation.safe).then(|| self.compare_to(IntCC::NotEqual, total, 0)));
        running.pop();
        self.roll_if(instr, tests, |this| {
            let (point, first) = (this.draw_below(total), this.constant(0));
            running.into_iter().fold(first, |index, end| {
                let passed = this.truth(IntCC::UnsignedLessThanOrEqual, end, point);
                this.out.ins().iadd(index, passed)
            })
        })
    }
}
