//! Runs the branch-free code after a roll on many paths at once, one operation at a time.
//!
//! Each value is a column with a lane for each path, as in a vectorised query engine (Boncz, Zukowski and Nes, 2005).
//! That spreads the cost of decoding an operation over all the lanes.

use super::stepper::Stepper;
use crate::code::{Op, Pc, Plan, Reg};
use rustc_hash::FxHashMap;
use theorycraft_ir::BinaryOp;

pub const LANES: usize = 128;

/// Sums of a few numbers up to this size cannot overflow.
pub const LARGEST_TOTAL: u64 = 1 << 58;

pub type Column = [i64; LANES];

/// Its operands are the numbers of earlier columns.
enum Step {
    Int(BinaryOp, usize, usize),
    Select(usize, Vec<usize>),
}

/// A word of the state that is only added to, and whose value nothing else depends on.
pub struct Total {
    /// Its place in the state at the roll, and in the state at the end.
    pub input: usize,
    pub output: usize,
    /// The columns that hold it on the way.
    columns: Vec<usize>,
}

/// The columns are the roll's outcome, the state's words, the constants, and then one for each step.
pub struct LaneCode {
    pub site: Pc,
    /// The first operation that it leaves undone.
    pub end: Pc,
    /// The column of each word of the state there.
    pub outputs: Vec<usize>,
    pub totals: Vec<Total>,
    first_constant: usize,
    constants: Vec<i64>,
    steps: Vec<Step>,
}

impl LaneCode {
    /// `stepper` has the values of the registers that are no part of a state.
    pub fn new(plan: &Plan, site: Pc, stepper: &Stepper) -> LaneCode {
        let Op::Roll { to: outcome, roll } = plan.op(site) else { unreachable!("lanes start at a roll") };
        let (mut ops, mut end) = (Vec::new(), site + 1);
        loop {
            end = match plan.op(end) {
                Op::Jump(target) => *target,
                op @ (Op::Move { .. } | Op::Int { .. } | Op::Select { .. }) => {
                    ops.push(op);
                    end + 1
                }
                _ => break,
            };
        }
        let live = &plan.site(site).live;
        let mut columns: FxHashMap<Reg, usize> = live.iter().copied().zip(1..).chain([(*outcome, 0)]).collect();
        let (first_constant, mut constants, mut known) = (1 + live.len(), Vec::new(), columns.clone());
        let uses = ops.iter().map(|op| registers_of(op)).chain([(plan.site(end).live.clone(), None)]);
        for (reads, written) in uses {
            for reg in reads {
                known.entry(reg).or_insert_with(|| {
                    constants.push(stepper.get(reg).value);
                    *columns.entry(reg).or_insert(first_constant + constants.len() - 1)
                });
            }
            known.extend(written.map(|reg| (reg, 0)));
        }
        let mut steps = Vec::new();
        for op in ops {
            let (to, step) = match op {
                Op::Move { to, from } => {
                    columns.insert(*to, columns[from]);
                    continue;
                }
                Op::Int { op, to, left, right } => (to, Step::Int(*op, columns[left], columns[right])),
                Op::Select { to, index, options } => {
                    (to, Step::Select(columns[index], options.iter().map(|option| columns[option]).collect()))
                }
                _ => unreachable!("no other operation is listed"),
            };
            columns.insert(*to, first_constant + constants.len() + steps.len());
            steps.push(step);
        }
        let outputs = plan.site(end).live.iter().map(|reg| columns[reg]).collect();
        let mut code = LaneCode { site, end, outputs, totals: Vec::new(), first_constant, constants, steps };
        let mut operands = Vec::new();
        roll.map(|pair| operands.extend(*pair));
        let free = (0..plan.site(site).ints).filter(|&word| !operands.contains(&live[word]));
        code.totals = free.filter_map(|word| code.as_total(word)).collect();
        code
    }

    fn as_total(&self, input: usize) -> Option<Total> {
        let (mut column, mut columns) = (1 + input, Vec::new());
        loop {
            let outputs: Vec<_> = (0..self.outputs.len()).filter(|&word| self.outputs[word] == column).collect();
            let mut readers = self.steps.iter().zip(self.first_step()..).filter(|(step, _)| step.reads(column));
            column = match (&outputs[..], readers.next(), readers.next()) {
                (&[output], None, _) => return Some(Total { input, output, columns }),
                ([], Some((Step::Int(BinaryOp::Add, left, right), sum)), None) if left != right => sum,
                ([], Some((Step::Int(BinaryOp::Sub, _, right), rest)), None) if *right != column => rest,
                _ => return None,
            };
            columns.push(column);
        }
    }

    pub fn total_in(&self, word: Option<usize>) -> Option<&Total> {
        self.totals.iter().find(|total| Some(total.input) == word)
    }

    fn first_step(&self) -> usize {
        self.first_constant + self.constants.len()
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    /// Returns columns in which only the outcome and the state are still to be filled in.
    pub fn columns(&self) -> Vec<Column> {
        let mut columns = vec![[0; LANES]; self.first_constant];
        columns.extend(self.constants.iter().map(|&value| [value; LANES]));
        columns.resize(columns.len() + self.steps.len(), [0; LANES]);
        columns
    }

    /// Runs the first `lanes` lanes. It gives nothing if any of them meets an error, or changes the total by so much that
    /// another state of its line might overflow.
    pub fn run(&self, columns: &mut [Column], lanes: usize, total: Option<&Total>) -> Option<()> {
        for (step, at) in self.steps.iter().zip(self.first_step()..) {
            let (earlier, later) = columns.split_at_mut(at);
            let out = &mut later[0][..lanes];
            match step {
                Step::Int(op, left, right) => apply(*op, &earlier[*left], &earlier[*right], out)?,
                Step::Select(index, options) => {
                    for (lane, out) in out.iter_mut().enumerate() {
                        *out = earlier[*options.get(usize::try_from(earlier[*index][lane]).ok()?)?][lane];
                    }
                }
            }
        }
        let mut changes = total.iter().flat_map(|total| &total.columns).flat_map(|&column| &columns[column][..lanes]);
        changes.all(|change| change.unsigned_abs() <= LARGEST_TOTAL).then_some(())
    }
}

impl Step {
    fn reads(&self, column: usize) -> bool {
        match self {
            Step::Int(_, left, right) => [*left, *right].contains(&column),
            Step::Select(index, options) => *index == column || options.contains(&column),
        }
    }
}

/// The registers that an operation reads, and the one that it writes.
fn registers_of(op: &Op) -> (Vec<Reg>, Option<Reg>) {
    match op {
        Op::Move { to, from } => (vec![*from], Some(*to)),
        Op::Int { to, left, right, .. } => (vec![*left, *right], Some(*to)),
        Op::Select { to, index, options } => (options.iter().chain([index]).copied().collect(), Some(*to)),
        _ => (Vec::new(), None),
    }
}

/// The common operations each get a loop of their own, in which the operation is a constant.
fn apply(op: BinaryOp, left: &Column, right: &Column, out: &mut [i64]) -> Option<()> {
    macro_rules! with_constant {
        ($($op:ident)*) => {
            match op {
                $(BinaryOp::$op => each_lane(left, right, out, |a, b| BinaryOp::$op.on_ints(a, b).ok()),)*
                _ => each_lane(left, right, out, |a, b| op.on_ints(a, b).ok()),
            }
        };
    }
    with_constant!(Add Sub Mul Min Max Equal NotEqual Less LessOrEqual And Or)
}

#[inline]
fn each_lane(left: &Column, right: &Column, out: &mut [i64], op: impl Fn(i64, i64) -> Option<i64>) -> Option<()> {
    for (out, (&a, &b)) in out.iter_mut().zip(left.iter().zip(right)) {
        *out = op(a, b)?;
    }
    Some(())
}
