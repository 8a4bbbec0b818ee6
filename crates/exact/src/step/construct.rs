//! Makes templates, and decides how far each one goes.
//!
//! Stopping is always right. Going on lets the values in between die and their paths merge;
//! stopping lets the paths of different states merge.

use super::engine::{Engine, WIDE};
use super::frontier::{Bucket, Frontier, Rows};
use super::index::Index;
use super::stepper::StepConstraints;
use super::template::{Branch, Template};
use super::word::{Bound, HUGE, InputBox, Word};
use crate::code::{OFFERS, Op, Pc, Plan, Site};
use crate::fault::Fault;
use crate::numbers::Weight;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Before a roll, a template stops once its states differ this much in what they carry over.
const WORTH_MERGING: usize = 4;
/// A roll this wide starts a template of its own, so that the tests before it do not narrow its box.
const VERY_WIDE: usize = 32;
/// After a choice, the state that has been chosen gets a step of its own if it has more paths than this.
const MOST_PATHS_OF_A_CHOICE: usize = 12;

/// Finds templates, from any thread.
#[derive(Clone, Copy)]
pub struct TemplateLookup<'a> {
    plan: &'a Plan,
    indexes: &'a FxHashMap<Pc, Index>,
}

impl TemplateLookup<'_> {
    /// Returns the number of the state's template.
    #[inline]
    pub fn find(self, site: Pc, state: &[i64]) -> Option<u32> {
        self.indexes.get(&site)?.find(state).filter(|_| is_cacheable(self.plan, site, state))
    }
}

/// Says whether moving the state within a box cannot overflow.
#[inline]
pub fn is_cacheable(plan: &Plan, site: Pc, state: &[i64]) -> bool {
    state[..plan.site(site).ints].iter().all(|value| value.unsigned_abs() < HUGE)
}

impl<W: Weight> Engine<'_, W> {
    pub fn template_lookup(&self) -> TemplateLookup<'_> {
        TemplateLookup { plan: self.context.plan, indexes: &self.indexes }
    }

    /// Returns the number of the state's template, unless templates at this site are seldom used twice.
    pub(super) fn worthwhile_template(&mut self, site: Pc, state: &[i64]) -> Result<Option<u32>, Fault> {
        const MISSES_ALLOWED: u64 = 256;
        const RETRY_EVERY: u64 = 16;
        let known = self.look_up(site, state)?;
        let is_worthwhile = |unshared: u64| unshared <= MISSES_ALLOWED || unshared.is_multiple_of(RETRY_EVERY);
        if known.is_some() || !is_cacheable(self.context.plan, site, state) || !is_worthwhile(self.unshared(site)) {
            return Ok(known);
        }
        let template = self.make_template(site, state)?;
        Ok(Some(self.cache(site, state, Arc::new(template))))
    }

    pub fn template(&mut self, site: Pc, state: &[i64]) -> Result<Arc<Template<W>>, Fault> {
        match self.look_up(site, state)? {
            Some(number) => Ok(self.templates[number as usize].clone()),
            None => self.new_template(site, state),
        }
    }

    /// Makes the template of a state that has just been looked up in vain. It is cached for as long as that seems to
    /// pay.
    pub fn new_template(&mut self, site: Pc, state: &[i64]) -> Result<Arc<Template<W>>, Fault> {
        const MISSES_ALLOWED: u64 = 50_000;
        let template = Arc::new(self.make_template(site, state)?);
        let has_room = self.context.budget.kept < self.context.budget.control.limits.max_memory / 4;
        if has_room && self.unshared(site) < MISSES_ALLOWED && is_cacheable(self.context.plan, site, state) {
            self.cache(site, state, template.clone());
        }
        Ok(template)
    }

    /// Works as [`TemplateLookup::find`] does, and counts the hit or the miss.
    #[inline]
    pub fn look_up(&mut self, site: Pc, state: &[i64]) -> Result<Option<u32>, Fault> {
        let known = self.template_lookup().find(site, state);
        self.count_look_up(site, known.is_some()).map(|()| known)
    }

    #[inline]
    pub fn count_look_up(&mut self, site: Pc, found: bool) -> Result<(), Fault> {
        let index = self.indexes.entry(site).or_default();
        *if found { &mut index.hits } else { &mut index.misses } += 1;
        self.context.budget.spend(15 + 4 * self.context.plan.site(site).live.len() as u64)
    }

    /// Returns by how many a site's misses outnumber its hits.
    fn unshared(&self, site: Pc) -> u64 {
        self.indexes.get(&site).map_or(0, |index| index.misses.saturating_sub(index.hits))
    }

    fn cache(&mut self, site: Pc, state: &[i64], template: Arc<Template<W>>) -> u32 {
        let number = self.templates.len() as u32;
        self.indexes.entry(site).or_default().insert(state, &template.bounds, number);
        self.context.budget.kept += template.bytes();
        self.templates.push(template);
        number
    }

    fn make_template(&mut self, site: Pc, state: &[i64]) -> Result<Template<W>, Fault> {
        self.context.budget.spend(600)?;
        let Site { ints, code_range, .. } = self.context.plan.site(site);
        let bound = |(at, value): (usize, &i64)| {
            if at < *ints && value.unsigned_abs() >= HUGE { Bound::only(0) } else { Bound::OPEN }
        };
        let constraints = StepConstraints {
            input_box: InputBox(state.iter().enumerate().map(bound).collect()),
            code_range: code_range.clone(),
            ..StepConstraints::default()
        };
        // What the start works out stays in the registers, so it must follow no input.
        let tags = (0..state.len()).map(|input| if site == 0 { Word::FREE } else { Word::following(input, 0).tag });
        let row: Vec<i64> = state.iter().copied().chain(tags.map(i64::from)).collect();
        let mut frontier = Frontier::new(constraints, true);
        frontier.add(self.context.plan, site, &row, frontier.scale.certain());
        self.depth += 1;
        let made = self.first_step(frontier, site, state);
        self.depth -= 1;
        let mut template = made?;
        template.bounds.iter_mut().zip(state).for_each(|(bound, &value)| *bound = bound.moved(0, value));
        template.close_if_trapped(site);
        Ok(template)
    }

    /// A state that comes to a choice without rolling is itself the decision.
    fn first_step(&mut self, mut frontier: Frontier<W>, site: Pc, state: &[i64]) -> Result<Template<W>, Fault> {
        let plan = self.context.plan;
        let chooses = |site: Pc| plan.open && matches!(plan.op(site), Op::Choose { .. });
        if !chooses(site)
            && let Some(bucket) = frontier.take()
        {
            self.advance(&mut frontier, bucket)?;
        }
        if chooses(frontier.buckets[0].1.site) && !matches!(plan.op(site), Op::Roll { .. }) {
            return self.decide(frontier, site, state);
        }
        let stopped = self.go_on(&mut frontier, site, usize::MAX)?;
        let bounds = std::mem::take(&mut frontier.constraints.input_box.0);
        let (branch, total) = Branch::new(frontier, stopped, state);
        Ok(Template { bounds, total, branches: vec![branch], advised: None, traps: false })
    }

    /// Only doubles have open choices, so the branches share a total of 1.
    fn decide(&mut self, mut before: Frontier<W>, start: Pc, state: &[i64]) -> Result<Template<W>, Fault> {
        let plan = self.context.plan;
        let Bucket { site, rows, .. } = before.buckets.swap_remove(0).1;
        let Op::Choose { advised, .. } = plan.op(site) else { unreachable!("the caller has seen the choice") };
        self.stepper.load(&plan.site(site).live, rows.get(0));
        let keys = self.stepper.offers.keys(before.constraints.input_box.pin(self.stepper.get(OFFERS)));
        let advised = before.constraints.input_box.pin(self.stepper.get(*advised));
        let mut branches: Vec<Branch<W>> = Vec::with_capacity(keys.len());
        for &key in &keys {
            let mut frontier = before.clone();
            let certain = frontier.scale.certain();
            self.follow(&mut frontier, site, rows.get(0), key, certain)?;
            let stopped = self.go_on(&mut frontier, start, MOST_PATHS_OF_A_CHOICE)?;
            before.constraints.input_box = std::mem::take(&mut frontier.constraints.input_box);
            branches.push(Branch::new(frontier, stopped, state).0);
        }
        let advised: Option<u32> = Some(keys.iter().position(|&key| key == advised).unwrap_or(0) as u32);
        Ok(Template { bounds: before.constraints.input_box.0, total: W::count(1), branches, advised, traps: false })
    }

    fn go_on(&mut self, frontier: &mut Frontier<W>, start: Pc, most_paths: usize) -> Result<Vec<Bucket<W>>, Fault> {
        let mut stopped: Vec<Bucket<W>> = Vec::new();
        while let Some(bucket) = frontier.take() {
            if self.stops(frontier, &bucket, start, most_paths)? {
                stopped.push(bucket);
            } else {
                self.advance(frontier, bucket)?;
            }
        }
        Ok(stopped)
    }

    fn stops(
        &mut self,
        frontier: &mut Frontier<W>,
        bucket: &Bucket<W>,
        start: Pc,
        most_paths: usize,
    ) -> Result<bool, Fault> {
        let (plan, count) = (self.context.plan, bucket.rows.len());
        if !frontier.constraints.code_range.contains(&bucket.site) {
            return Ok(true);
        }
        Ok(match plan.op(bucket.site) {
            Op::End => true,
            Op::Choose { .. } if plan.open => true,
            Op::Head(index) => {
                let around = &plan.loops[*index as usize];
                !around.finite || around.range.contains(&start) || carries(&bucket.rows, WORTH_MERGING)
            }
            // Between the faces of a pool, the paths of many states merge.
            Op::Roll { roll, .. } if roll.is_count() => true,
            Op::Roll { .. } if carries(&bucket.rows, WORTH_MERGING) => true,
            Op::Roll { .. } => {
                // Looking at the roll must not narrow the box of a template that stops before it.
                let input_box = frontier.constraints.input_box.clone();
                let width = self.width(frontier, bucket)?;
                frontier.constraints.input_box = input_box;
                count * width > most_paths || width >= VERY_WIDE && count <= WORTH_MERGING
            }
            _ => carries(&bucket.rows, WIDE),
        })
    }
}

/// Says whether there are at least `times` as many rows as there would be without the words that come from the inputs.
fn carries(rows: &Rows, times: usize) -> bool {
    let mut fresh = Rows::default();
    let mut kept: Vec<i64> = Vec::new();
    rows.len() >= times
        && rows.iter().all(|row| {
            let (values, tags) = row.split_at(row.len() / 2);
            kept.clear();
            kept.extend(
                values.iter().zip(tags).map(|(&value, &tag)| if tag == i64::from(Word::FREE) { value } else { 0 }),
            );
            fresh.insert(&kept);
            fresh.len() * times <= rows.len()
        })
}
