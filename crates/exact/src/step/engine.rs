//! Moves a bucket's states on by one step, each by itself or by their templates.
//!
//! Both ways give the same successors, and each state's probability is split among them in full.

use super::counts::rolls_from_what_is_left;
use super::frontier::{Bucket, Frontier};
use super::index::Index;
use super::stepper::{Context, Stepper};
use super::template::Template;
use super::word::InputBox;
use crate::budget::Budget;
use crate::census::Census;
use crate::code::{Op, Pair, Pc, Plan};
use crate::fault::Fault;
use crate::numbers::{Mass, Table, Weight};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;
use theorycraft_ir::{Control, Num, Oracle, Roll};

/// Fewer paths than this are quicker to run one by one than to make templates for.
const PATHS_WORTH_TEMPLATES: usize = 1024;
/// This many templates may be under construction, one inside another.
const DEEPEST: usize = 6;
/// With this many outcomes, a test on a counter is better left to the next step.
pub(super) const WIDE: usize = 16;

pub struct Engine<'a, W> {
    pub context: Context<'a>,
    pub stepper: Stepper,
    pub templates: Vec<Arc<Template<W>>>,
    /// A probability was a double, so no fraction would be exact.
    pub rounded: bool,
    /// A double was added to these tally cells.
    pub rounded_cells: FxHashSet<u32>,
    pub work_at_last_estimate: Option<u64>,
    pub census: Option<Census>,
    pub(super) indexes: FxHashMap<Pc, Index>,
    pub(super) depth: usize,
    tables: FxHashMap<Box<[i64]>, Arc<Table<W>>>,
    tabled: usize,
    row: Vec<i64>,
}

impl<'a, W: Weight> Engine<'a, W> {
    pub fn new(plan: &'a Plan, args: &[Num], oracle: &'a dyn Oracle, control: &Control) -> Self {
        Engine {
            context: Context { plan, oracle, budget: Budget::new(control) },
            stepper: Stepper::new(plan, args),
            templates: Vec::new(),
            rounded: false,
            rounded_cells: FxHashSet::default(),
            indexes: FxHashMap::default(),
            work_at_last_estimate: None,
            census: Census::new(plan, control),
            depth: 0,
            tables: FxHashMap::default(),
            tabled: 0,
            row: Vec::new(),
        }
    }

    /// Returns the state at the first operation, as long as no step has been taken.
    pub fn start(&self) -> Vec<i64> {
        self.context.plan.site(0).live.iter().map(|&reg| self.stepper.get(reg).value).collect()
    }

    /// Returns the outcomes of the roll at `site`, whose state is loaded.
    pub fn table(&mut self, site: Pc, roll: &Roll<Pair>, input_box: &mut InputBox) -> Result<Arc<Table<W>>, Fault> {
        const MOST_TABLED: usize = 1 << 20;
        self.row.clear();
        self.row.push(site.into());
        roll.map(|pair| self.row.extend(self.stepper.num(pair, input_box).words()));
        if let Some(table) = self.tables.get(&self.row[..]) {
            return Ok(table.clone());
        }
        let roll: Roll<Num> = roll.map(|pair| self.stepper.num(pair, input_box));
        let span = self.context.plan.span(site);
        roll.validate(span)?;
        let table: Arc<Table<W>> =
            Arc::new(Table::new(&roll, &mut self.context.budget).map_err(|fault| fault.at(span))?);
        self.rounded |= table.rounded;
        if self.tabled > MOST_TABLED {
            self.tables.clear();
            self.tabled = 0;
        }
        self.tabled += table.outcomes.len() * (1 + table.total.words() as usize / 4) + 8;
        self.context.budget.spend(200 + 5 * table.outcomes.len() as u64)?;
        self.tables.insert(self.row[..].into(), table.clone());
        Ok(table)
    }

    /// Returns how many outcomes the bucket's first state has.
    pub(super) fn width(&mut self, frontier: &mut Frontier<W>, bucket: &Bucket<W>) -> Result<usize, Fault> {
        let plan = self.context.plan;
        let Op::Roll { roll, .. } = plan.op(bucket.site) else { return Ok(1) };
        self.stepper.load(&plan.site(bucket.site).live, bucket.rows.get(0));
        Ok(self.table(bucket.site, roll, &mut frontier.constraints.input_box)?.outcomes.len())
    }

    /// On a fault, names the variables of the place that holds most states.
    pub fn advance(&mut self, frontier: &mut Frontier<W>, mut bucket: Bucket<W>) -> Result<(), Fault> {
        self.advance_all(frontier, &mut bucket).inspect_err(|_| {
            let buckets = frontier.buckets.iter().map(|(_, bucket)| bucket).chain([&bucket]);
            buckets.max_by_key(|bucket| bucket.rows.len()).into_iter().for_each(|bucket| self.blame(bucket));
        })
    }

    pub fn blame(&mut self, Bucket { site, rows, .. }: &Bucket<W>) {
        let (names, span) = self.context.plan.variables_at(*site);
        self.context.budget.record_blame(&names, span, rows.len(), |index| rows.get(index).to_vec());
    }

    fn advance_all(&mut self, frontier: &mut Frontier<W>, bucket: &mut Bucket<W>) -> Result<(), Fault> {
        self.context.budget.check_room(frontier.states(), frontier.bytes())?;
        let count = bucket.rows.len();
        if count > 1 && !frontier.tagged && rolls_from_what_is_left(self.context.plan, bucket.site) {
            return self.advance_counts(frontier, bucket);
        }
        let paths: usize = if count > 1 || frontier.tagged { count * self.width(frontier, bucket)? } else { 1 };
        // A count is used up before the next roll, so a stop before that would hold far more states.
        let is_count = matches!(self.context.plan.op(bucket.site), Op::Roll { roll, .. } if roll.is_count());
        frontier.constraints.stop_before_narrowing = frontier.tagged && paths >= WIDE && !is_count;
        if count > 1 && paths >= PATHS_WORTH_TEMPLATES && self.depth < DEEPEST {
            return self.advance_by_templates(frontier, bucket);
        }
        for (row, mass) in bucket.rows.iter().zip(bucket.masses.drain(..)) {
            self.advance_row(frontier, bucket.site, row, mass)?;
        }
        Ok(())
    }

    pub(super) fn advance_row(
        &mut self,
        frontier: &mut Frontier<W>,
        site: Pc,
        row: &[i64],
        mass: Mass<W>,
    ) -> Result<(), Fault> {
        let plan = self.context.plan;
        let Op::Roll { roll, .. } = plan.op(site) else { return self.follow(frontier, site, row, 0, mass) };
        self.stepper.load(&plan.site(site).live, row);
        let table = self.table(site, roll, &mut frontier.constraints.input_box)?;
        let mut share = frontier.scale.divide(mass, &table.total);
        for (outcome, weight) in &table.outcomes {
            let mass = frontier.scale.times(&mut share, weight);
            self.follow(frontier, site, row, *outcome, mass)?;
        }
        Ok(())
    }

    /// Runs one path to its next site.
    pub(super) fn follow(
        &mut self,
        frontier: &mut Frontier<W>,
        site: Pc,
        row: &[i64],
        reply: i64,
        mut mass: Mass<W>,
    ) -> Result<(), Fault> {
        let plan = self.context.plan;
        self.stepper.load(&plan.site(site).live, row);
        let next = self.stepper.resume(&mut self.context, &mut frontier.constraints, site, reply)?;
        frontier.tallies.record(&mut frontier.scale, &mut mass, &self.stepper.tallied);
        if W::EXACT {
            let doubles = self.stepper.tallied.iter().filter(|(_, amount)| amount.is_double());
            self.rounded_cells.extend(doubles.map(|(cell, _)| *cell));
        }
        self.stepper.save(&plan.site(next).live, frontier.tagged, &mut self.row);
        frontier.add(plan, next, &self.row, mass);
        let work: u64 = 40 + 3 * self.row.len() as u64 + frontier.scale.work();
        self.spend(frontier, work)
    }

    /// Counts work, and now and then checks the frontier's size.
    #[inline]
    pub(super) fn spend(&mut self, frontier: &mut Frontier<W>, work: u64) -> Result<(), Fault> {
        const WORK_BETWEEN_CHECKS: u32 = 16;
        let work = work + frontier.scale.take_uncharged_work();
        let budget = &mut self.context.budget;
        if budget.work >> WORK_BETWEEN_CHECKS != (budget.work + work + 1024) >> WORK_BETWEEN_CHECKS {
            budget.check_room(frontier.states(), frontier.bytes())?;
        }
        budget.spend(work)
    }
}
