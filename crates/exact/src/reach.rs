//! Bounds the results that the runs in a cut tail could still give, by interval analysis (Cousot and Cousot, 1977).
//!
//! Each slot gets one interval, which holds its value in every cut state and everything that the code after them can
//! assign to it. An end that keeps moving is widened, first to zero and then to infinity.

use crate::code::{Pc, Plan};
use crate::step::Stepper;
use std::collections::BTreeMap;
use theorycraft_ir::{BinaryOp, Exit, Instr, Num, Operand, Roll, UnaryOp};

/// An interval is a lower and an upper bound, either of which may be infinite.
pub type Interval = [f64; 2];

pub const UNBOUNDED: Interval = [f64::NEG_INFINITY, f64::INFINITY];

/// Holds the range of each slot, at each site where runs were cut.
#[derive(Clone, Debug, Default)]
pub struct CutStates(BTreeMap<Pc, Vec<Interval>>);

/// Tells what cut runs may still do.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CutRunBounds {
    /// Holds the range of each scalar of the result.
    pub scalars: Vec<Interval>,
    /// Each tally cell has the range of one amount, or `None` if nothing more is added.
    pub amounts: Vec<Option<Interval>>,
}

impl CutStates {
    pub fn include(&mut self, plan: &Plan, site: Pc, state: &[i64]) {
        let values = || plan.site(site).values(state).map(exactly);
        let known = self.0.entry(site).or_insert_with(|| values().collect());
        known.iter_mut().zip(values()).for_each(|(known, value)| *known = hull(*known, value));
    }

    /// `stepper` has run the start of the program, whose results the states do not carry.
    pub fn reach(&self, plan: &Plan, stepper: &Stepper) -> CutRunBounds {
        const PASSES_BEFORE_WIDENING: usize = 2;
        let program = &plan.program;
        let mut analysis = Analysis { slots: vec![None; program.slots.len()], widens: false, changed: true };
        for (slot, registers) in plan.settled_slots() {
            analysis.assign(slot.index(), exactly(Num::from_words(registers.map(|it| stepper.get(it).value))));
        }
        let mut reached = vec![false; program.blocks.len()];
        for (&site, ranges) in &self.0 {
            reached[plan.block_of(site).index()] = true;
            plan.site(site).slots.iter().zip(ranges).for_each(|(slot, &range)| analysis.assign(slot.index(), range));
        }
        let mut passes = 0;
        while std::mem::take(&mut analysis.changed) {
            analysis.widens = passes >= PASSES_BEFORE_WIDENING;
            passes += 1;
            for (index, block) in program.blocks.iter().enumerate() {
                if reached[index] {
                    block.instrs.iter().for_each(|instr| analysis.execute(instr));
                    for next in analysis.successors(&block.exit) {
                        analysis.changed |= !std::mem::replace(&mut reached[next], true);
                    }
                }
            }
        }
        let blocks = || program.blocks.iter().zip(&reached).filter_map(|(block, &reached)| reached.then_some(block));
        let returned = |scalar: usize| {
            let ends = blocks().filter(|block| matches!(block.exit, Exit::Return(_)));
            ends.filter_map(|block| analysis.range(block.exit.operands()[scalar])).reduce(hull).unwrap_or(UNBOUNDED)
        };
        let mut amounts = vec![None; program.tallies.len()];
        for instr in blocks().flat_map(|block| &block.instrs) {
            if let Instr::Tally { first, key, amount } = *instr
                && let Some((keys, amount)) = analysis.range(key).zip(analysis.range(amount))
            {
                let cells = amounts[first..].iter_mut().zip(&program.tallies[first..]).zip(0..);
                for ((known, _), _) in cells
                    .filter(|((_, cell), key)| cell.name == program.tallies[first].name && holds(keys, f64::from(*key)))
                {
                    *known = Some(known.map_or(amount, |known| hull(known, amount)));
                }
            }
        }
        CutRunBounds { scalars: (0..program.result.width()).map(returned).collect(), amounts }
    }
}

impl CutRunBounds {
    pub fn may_give(&self, scalars: &[Num]) -> bool {
        self.scalars.iter().zip(scalars).all(|(&range, value)| holds(range, value.to_f64()))
    }
}

struct Analysis {
    /// A slot is `None` until a cut run can have given it a value.
    slots: Vec<Option<Interval>>,
    widens: bool,
    changed: bool,
}

impl Analysis {
    fn range(&self, operand: Operand) -> Option<Interval> {
        match operand {
            Operand::Slot(slot) => self.slots[slot.index()],
            Operand::Const(value) => Some(exactly(value)),
        }
    }

    fn assign(&mut self, slot: usize, range: Interval) {
        let known = self.slots[slot];
        let [mut low, mut high] = known.map_or(range, |known| hull(known, range));
        if let Some(known) = known.filter(|_| self.widens) {
            if low < known[0] {
                low = if low >= 0.0 { 0.0 } else { f64::NEG_INFINITY };
            }
            if high > known[1] {
                high = if high <= 0.0 { 0.0 } else { f64::INFINITY };
            }
        }
        self.changed |= self.slots[slot].replace([low, high]) != Some([low, high]);
    }

    fn execute(&mut self, instr: &Instr) {
        if let Some(range) = self.result(instr) {
            instr.targets().iter().for_each(|slot| self.assign(slot.index(), range));
        }
    }

    fn result(&self, instr: &Instr) -> Option<Interval> {
        Some(match instr {
            Instr::Copy { from, .. } | Instr::Store { from, .. } | Instr::Choose { advised: from, .. } => {
                self.range(*from)?
            }
            Instr::Select { options, .. } => options.iter().filter_map(|&option| self.range(option)).reduce(hull)?,
            Instr::Lookup { column, .. } => column.iter().map(|&value| exactly(value)).reduce(hull)?,
            Instr::Unary { op, arg, .. } => unary(*op, self.range(*arg)?),
            Instr::Binary { op, left, right, .. } => binary(*op, self.range(*left)?, self.range(*right)?),
            Instr::Roll { roll, .. } => match *roll {
                Roll::Uniform { low, high } => [self.range(low)?[0], self.range(high)?[1]],
                Roll::Dice { count, sides } | Roll::Keep { keep: count, sides, .. } => {
                    let count = self.range(count)?;
                    [count[0].max(0.0), binary(BinaryOp::Mul, count, self.range(sides)?)[1].max(0.0)]
                }
                Roll::Binomial { count, .. } | Roll::Hypergeometric { count, .. } => {
                    [0.0, self.range(count)?[1].max(0.0)]
                }
                Roll::Chance { .. } => [0.0, 1.0],
                Roll::Weighted(ref weights) => [0.0, weights.len() as f64],
            },
            _ => UNBOUNDED,
        })
    }

    fn successors(&self, exit: &Exit) -> Vec<usize> {
        let mut targets = exit.successors();
        if let Exit::Branch { condition, then, .. } = *exit {
            let may_be = |flag: bool| self.range(condition).is_some_and(|range| holds(range, f64::from(flag)));
            targets.retain(|&target| may_be(target == then) || may_be(false) && may_be(true));
        }
        targets.into_iter().map(|target| target.index()).collect()
    }
}

fn hull(a: Interval, b: Interval) -> Interval {
    [a[0].min(b[0]), a[1].max(b[1])]
}

fn holds([low, high]: Interval, value: f64) -> bool {
    low <= value && value <= high
}

fn exactly(value: Num) -> Interval {
    outwards([value.to_f64(); 2])
}

/// Leaves room for rounding, unless an end is a whole number that a double holds exactly.
fn outwards([low, high]: Interval) -> Interval {
    let room = |end: f64| if end.abs() < 1e15 && end.fract() == 0.0 { 0.0 } else { (end.abs() * 1e-14).min(f64::MAX) };
    [low - room(low), high + room(high)]
}

fn unary(op: UnaryOp, [low, high]: Interval) -> Interval {
    outwards(match op {
        UnaryOp::Negate => [-high, -low],
        UnaryOp::Abs => [low.max(-high).max(0.0), high.max(-low)],
        UnaryOp::Not => binary(BinaryOp::Equal, [low, high], [0.0; 2]),
        UnaryOp::Floor => [low, high].map(f64::floor),
        UnaryOp::Ceil => [low, high].map(f64::ceil),
        UnaryOp::Round => [low, high].map(f64::round),
        UnaryOp::Trunc => [low, high].map(f64::trunc),
        UnaryOp::Sqrt => [low, high].map(|end| end.max(0.0).sqrt()),
        UnaryOp::Ln => [low, high].map(|end| libm::log(end.max(f64::MIN_POSITIVE))),
        UnaryOp::Exp => [libm::exp(low).min(f64::MAX), libm::exp(high)],
        UnaryOp::Float => [low, high],
    })
}

fn binary(op: BinaryOp, a: Interval, b: Interval) -> Interval {
    let truth = |always: bool, never: bool| [f64::from(always), f64::from(!never)];
    let (same, apart) = (a == b && a[0] == a[1], a[1] < b[0] || b[1] < a[0]);
    // Zero times infinity, and infinity over infinity, are no corners: the others already span them.
    let corners = |combine: fn(f64, f64) -> f64| {
        let values = [(a[0], b[0]), (a[0], b[1]), (a[1], b[0]), (a[1], b[1])].map(|(x, y)| combine(x, y));
        values.into_iter().filter(|value| !value.is_nan()).map(|value| [value; 2]).reduce(hull).unwrap_or(UNBOUNDED)
    };
    let [low, high] = outwards(match op {
        BinaryOp::Add => [a[0] + b[0], a[1] + b[1]],
        BinaryOp::Sub => [a[0] - b[1], a[1] - b[0]],
        BinaryOp::Mul => corners(|x, y| x * y),
        BinaryOp::Div if !holds(b, 0.0) => corners(|x, y| x / y),
        BinaryOp::FloorDiv if !holds(b, 0.0) => outwards(corners(|x, y| x / y)).map(f64::floor),
        BinaryOp::Mod => hull(b, [0.0; 2]),
        BinaryOp::Pow if a[0] >= 0.0 => corners(f64::powf),
        BinaryOp::Div | BinaryOp::FloorDiv | BinaryOp::Pow => UNBOUNDED,
        BinaryOp::Min | BinaryOp::And => [a[0].min(b[0]), a[1].min(b[1])],
        BinaryOp::Max | BinaryOp::Or => [a[0].max(b[0]), a[1].max(b[1])],
        BinaryOp::Equal => truth(same, apart),
        BinaryOp::NotEqual => truth(apart, same),
        BinaryOp::Less => truth(a[1] < b[0], a[0] >= b[1]),
        BinaryOp::LessOrEqual => truth(a[1] <= b[0], a[0] > b[1]),
    });
    // A lower end that overflowed is still a bound, and must not become infinity less infinity.
    [low.min(f64::MAX), high.max(f64::MIN)]
}
