//! Lowers rolls, which must draw word for word as [`Roll::sample`] does.

use super::state::{Lowering, Scalar};
use crate::assembler::{Frequency, Op, Test, Unary, Value};
use crate::frame::RNG_STATE;
use theorycraft_ir::{Instr, Kind, MAX_DICE, Operand, Rng, Roll};
use theorycraft_optimizer::{Annotation, Range};

const ONE_DRAW: i64 = Rng::ONE_DRAW_OUTCOMES as i64;
const MOST_UNROLLED_DICE: i64 = 6;

impl Lowering<'_> {
    pub(super) fn load_rng(&mut self) {
        for (position, variable) in (RNG_STATE..).zip(self.rng) {
            let word = self.load(position);
            self.out.assign(variable, word);
        }
    }

    /// Emits a step of xoshiro256++.
    fn draw(&mut self) -> Value {
        let [a, b, c, d] = self.rng.map(|variable| self.out.read(variable));
        let sum = self.out.binary(Op::Add, a, d);
        let rotated = self.out.binary_with(Op::RotateLeft, sum, 23);
        let word = self.out.binary(Op::Add, rotated, a);
        let (c, d, shifted) = (
            self.out.binary(Op::Xor, c, a),
            self.out.binary(Op::Xor, d, b),
            self.out.binary_with(Op::ShiftLeft, b, 17),
        );
        let [a, b, c] = [(a, d), (b, c), (c, shifted)].map(|(x, y)| self.out.binary(Op::Xor, x, y));
        let state: [Value; 4] = [a, b, c, self.out.binary_with(Op::RotateLeft, d, 45)];
        self.rng.into_iter().zip(state).for_each(|(variable, word)| self.out.assign(variable, word));
        word
    }

    /// `size` is at most [`ONE_DRAW`].
    fn draw_below(&mut self, size: Value) -> Value {
        let word = self.draw();
        self.out.binary(Op::ShortHighProduct, word, size)
    }

    pub(super) fn roll(&mut self, instr: &Instr, annotation: &Annotation, roll: &Roll<Operand>) -> Value {
        let mut tests: Vec<Value> = Vec::new();
        let ranges = &annotation.operands;
        let is_int = |operand: &Operand| -> bool { self.ssa.program.kind_of(*operand) == Kind::Int };
        match *roll {
            Roll::Chance { odds, out_of } => self.chance(odds, out_of),
            Roll::Uniform { low, high } => {
                let (low, high) = (self.int(low), self.int(high));
                let size = match self.out.known(low).zip(self.out.known(high)) {
                    Some((low, high)) => self.constant(high.wrapping_sub(low).wrapping_add(1)),
                    None => {
                        let most = self.out.binary(Op::Sub, high, low);
                        self.out.binary_with(Op::Add, most, 1)
                    }
                };
                tests.extend((!annotation.safe).then(|| self.out.compare(Test::LessOrEqual, low, high)));
                let sizes = Range::new(1, ranges[1].high.saturating_sub(ranges[0].low).saturating_add(1));
                tests.extend(self.test(size, sizes, Range::new(1, ONE_DRAW)));
                self.roll_if(instr, tests, |this| {
                    let offset = this.draw_below(size);
                    if this.out.known(low) == Some(0) { offset } else { this.out.binary(Op::Add, offset, low) }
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
            let offset = self.out.binary_with(Op::Add, value, -wanted.low);
            self.compare_to(Test::UnsignedLessOrEqual, offset, wanted.high - wanted.low)
        })
    }

    fn roll_if(&mut self, instr: &Instr, tests: Vec<Value>, inline: impl FnOnce(&mut Self) -> Value) -> Value {
        let Some(usual) = tests.into_iter().reduce(|a, b| self.out.binary(Op::And, a, b)) else { return inline(self) };
        let by_host = |this: &mut Self| Scalar::Int(this.roll_by_host(instr, Frequency::Rare));
        let outcome = self.either(Kind::Int, usual, Frequency::Rare, |this| Scalar::Int(inline(this)), by_host);
        self.words(outcome, Kind::Int)[0]
    }

    fn roll_by_host(&mut self, instr: &Instr, frequency: Frequency) -> Value {
        for (position, variable) in (RNG_STATE..).zip(self.rng) {
            let word = self.out.read(variable);
            self.store(word, position);
        }
        let outcome = self.delegate(instr, frequency);
        self.load_rng();
        self.words(outcome, Kind::Int)[0]
    }

    fn add_die(&mut self, sum: Value, sides: Value) -> Value {
        let face = self.draw_below(sides);
        self.out.binary(Op::Add, sum, face)
    }

    /// Faces count from 0, so the sum starts at the number of dice.
    fn dice(&mut self, count: Value, counts: Range, sides: Value) -> Value {
        if let Some(known) = counts.constant().filter(|&known| known <= MOST_UNROLLED_DICE) {
            return (0..known).fold(count, |sum, _| self.add_die(sum, sides));
        }
        let [head, body, done] = [(); 3].map(|()| self.out.block(Frequency::Common));
        let [left, total] = [(); 2].map(|()| self.out.parameter(head));
        self.out.jump(head, &[count; 2]);
        self.out.enter(head);
        self.out.branch(left, body, done);
        self.out.enter(body);
        let (left, sum) = (self.out.binary_with(Op::Add, left, -1), self.add_die(total, sides));
        self.out.jump(head, &[left, sum]);
        self.out.enter(done);
        total
    }

    fn keep(&mut self, highest: bool, keep: i64, count: i64, sides: Value) -> Value {
        let mut sorted: Vec<Value> = Vec::new();
        for _ in 0..count {
            let mut face = self.draw_below(sides);
            for earlier in &mut sorted {
                (*earlier, face) = (
                    self.out.binary(Op::UnsignedMin, *earlier, face),
                    self.out.binary(Op::UnsignedMax, *earlier, face),
                );
            }
            sorted.push(face);
        }
        if highest {
            sorted.reverse();
        }
        let start = self.constant(keep);
        sorted[..keep as usize].iter().fold(start, |sum, &face| self.out.binary(Op::Add, sum, face))
    }

    fn chance(&mut self, odds: Operand, out_of: i64) -> Value {
        let word = self.draw();
        let below_fraction = |this: &mut Self, top: Value, bottom: Value| -> Value {
            let scaled = this.out.binary(Op::HighProduct, word, bottom);
            this.out.compare(Test::Less, scaled, top)
        };
        let hit = match (odds.constant().and_then(|odds| odds.fraction()), self.scalar(odds)) {
            (Some((top, bottom)), _) if 0 < top && top < bottom * out_of => {
                let bound = ((top as u128) << u64::BITS).div_ceil((bottom * out_of) as u128);
                self.compare_to(Test::UnsignedLess, word, bound as i64)
            }
            (_, Scalar::Int(top)) => {
                let bottom = self.constant(out_of);
                below_fraction(self, top, bottom)
            }
            (_, Scalar::Quotient { top, bottom, .. }) => below_fraction(self, top, bottom),
            (_, Scalar::Double(odds)) => self.below_double(word, odds),
            (_, Scalar::Words([top, bottom])) => {
                let (double, scaled) =
                    (self.out.unary(Unary::FromBits, top), self.out.binary_with(Op::Mul, bottom, out_of));
                let (if_fraction, if_double) = (below_fraction(self, top, scaled), self.below_double(word, double));
                self.out.select(bottom, if_fraction, if_double)
            }
        };
        self.widen(hit)
    }

    fn below_double(&mut self, word: Value, odds: Value) -> Value {
        let [one, words] = [1.0, 2f64.powi(64)].map(|value| self.out.double(value));
        let bound = self.out.binary(Op::FloatMul, odds, words);
        let bound = self.out.unary(Unary::Ceil, bound);
        let bound = self.out.unary(Unary::TruncateUnsigned, bound);
        let below = self.out.compare(Test::UnsignedLess, word, bound);
        let certain = self.out.compare(Test::GreaterOrEqual, odds, one);
        self.out.binary(Op::Or, below, certain)
    }

    fn weighted(&mut self, instr: &Instr, annotation: &Annotation, weights: &[Operand]) -> Value {
        let summable = Range::new(0, i64::MAX / weights.len().max(1) as i64);
        let (mut tests, mut running, mut total) = (Vec::new(), Vec::new(), self.constant(0));
        for (&weight, &range) in weights.iter().zip(&annotation.operands) {
            let weight = self.int(weight);
            tests.extend((!annotation.safe).then(|| self.test(weight, range, summable)).flatten());
            total = self.out.binary(Op::Add, total, weight);
            running.push(total);
        }
        tests.extend((!annotation.safe).then(|| self.compare_to(Test::NotEqual, total, 0)));
        running.pop();
        self.roll_if(instr, tests, |this| {
            let word = this.draw();
            let (point, first) = (this.out.binary(Op::HighProduct, word, total), this.constant(0));
            running.into_iter().fold(first, |index, end| {
                let passed = this.truth(Test::UnsignedLessOrEqual, end, point);
                this.out.binary(Op::Add, index, passed)
            })
        })
    }
}
