//! Pushes probability from a program's start to its end, which is a transient analysis of its Markov chain.
//!
//! A loop is taken round by round for as long as some word counts its rounds, so that no state can come back. Any other
//! loop becomes an explicit graph, which `chain` solves. Between steps, the frontier and the cut tails together hold
//! all the probability.

use crate::chain::{Explorer, Flow};
use crate::code::{Loop, Op, Pc, Plan};
use crate::fault::Fault;
use crate::numbers::{Channel, Mass, Weight};
use crate::reach::CutStates;
use crate::rounds::{Rounds, check_unrolled_growth};
use crate::step::{Bound, Bucket, Engine, Frontier, StepConstraints};
use crate::tail::{CutRule, PROBES, Tail, allowance};
use theorycraft_ir::Instr;

/// Tells where all the probability is.
#[derive(Clone, Debug)]
pub struct ForwardPass<W: Weight> {
    pub frontier: Frontier<W>,
    /// This probability was left in tails, if any was.
    pub cut: Option<f64>,
    /// It was left in these states.
    pub cut_states: CutStates,
    /// These tally channels grow without end.
    pub diverging: Vec<Channel>,
}

impl<W: Weight> ForwardPass<W> {
    /// Leaves states only at the plan's two ends.
    pub fn run(engine: &mut Engine<W>, rule: CutRule<'_>) -> Result<ForwardPass<W>, Fault> {
        let plan = engine.context.plan;
        let mut pass = ForwardPass {
            frontier: Frontier::new(StepConstraints::default(), false),
            cut: None,
            cut_states: CutStates::default(),
            diverging: Vec::new(),
        };
        pass.frontier.add(plan, 0, &engine.start(), pass.frontier.scale.certain());
        let mut loops: Vec<Rounds<W>> = Vec::new();
        while let Some((_, mut bucket)) =
            pass.frontier.buckets.pop_if(|(_, next)| !matches!(plan.op(next.site), Op::End))
        {
            loops.retain(|rounds| plan.rank(rounds.head) >= plan.rank(bucket.site));
            if let Some(word) = plan.countdown_at(bucket.site) {
                pass.hold_back(plan, &mut bucket, word);
            }
            engine.context.budget.states += bucket.rows.len() as u64;
            if let Some(census) = &mut engine.census {
                bucket.rows.iter().for_each(|row| census.add(plan, bucket.site, row));
            }
            let Some(around) = plan.loop_at(bucket.site) else {
                if loops.is_empty() && engine.is_estimate_due() {
                    check_unrolled_growth(engine, &bucket).inspect_err(|_| engine.blame(&bucket))?;
                }
                engine.advance(&mut pass.frontier, bucket)?;
                continue;
            };
            let index = loops.iter().position(|rounds| rounds.head == bucket.site).unwrap_or(loops.len());
            if index == loops.len() {
                loops.push(Rounds::new(bucket.site));
            }
            let rounds = &mut loops[index];
            if !around.finite && !rounds.is_counted(&bucket) {
                pass.solve_loop(engine, rule, around, bucket)?;
            } else if pass.goes_round(engine, rule, around, rounds, &mut bucket)? {
                engine.advance(&mut pass.frontier, bucket)?;
            }
        }
        Ok(pass)
    }

    /// Leaves in the bucket the states with the most rounds to go. The others wait at the head, to be merged with them.
    fn hold_back(&mut self, plan: &Plan, bucket: &mut Bucket<W>, countdown: usize) {
        let Bound { low, high } = Bound::around(bucket.rows.iter().map(|row| row[countdown]));
        if low == high {
            return;
        }
        let all = std::mem::replace(bucket, Bucket::new(bucket.site));
        for (row, mass) in all.rows.iter().zip(all.masses) {
            if row[countdown] == high {
                bucket.rows.insert(row);
                bucket.masses.push(mass);
            } else {
                self.frontier.add(plan, all.site, row, mass);
            }
        }
    }

    fn leave<'a>(&mut self, plan: &Plan, mass: f64, site: Pc, states: impl Iterator<Item = &'a [i64]>) {
        states.for_each(|state| self.cut_states.include(plan, site, state));
        *self.cut.get_or_insert(0.0) += mass;
    }

    /// Says whether the bucket is to go round again. If not, it has been dealt with.
    fn goes_round(
        &mut self,
        engine: &mut Engine<W>,
        rule: CutRule<'_>,
        around: &Loop,
        rounds: &mut Rounds<W>,
        bucket: &mut Bucket<W>,
    ) -> Result<bool, Fault> {
        const FIRST_LOOK_FOR_TRAPS: u64 = 64;
        const WORK_WORTH_A_PROBE: u64 = 20_000_000;
        let plan = engine.context.plan;
        rounds.count += 1;
        let most = engine.context.budget.control.limits.max_steps;
        if rounds.count > most {
            return Err(Instr::out_of_steps(around.bounded, most, engine.context.plan.span(bucket.site)).into());
        } else if !rounds.tail.is_negligible() {
            rounds.check_growth(engine, bucket).inspect_err(|_| engine.blame(bucket))?;
        }
        if around.bounded {
            return Ok(true);
        }
        let is_milestone = rounds.count.is_power_of_two() && rounds.count >= FIRST_LOOK_FOR_TRAPS;
        if is_milestone && !self.release_trapped(engine, bucket)? {
            return Ok(false);
        }
        let left = self.frontier.scale.chance(&mut bucket.masses);
        rounds.tail.left = left;
        let is_small = !rounds.tail.is_negligible() && left <= allowance(self.cut.unwrap_or(0.0));
        let is_costly = rounds.count.is_power_of_two() && engine.context.budget.work >= WORK_WORTH_A_PROBE;
        if is_small || is_milestone || is_costly {
            let starts = bucket.some(PROBES);
            rounds.tail.probe(
                engine,
                &around.range,
                starts,
                32 + rounds.count as usize / 16 + bucket.rows.len() / 64,
            )?;
        }
        if is_small {
            rounds.tail.found_negligible(engine);
            rounds.fallback = (!rounds.tail.unbounded).then(|| self.clone());
            rounds.fallback.iter_mut().for_each(|fallback| fallback.leave(plan, left, bucket.site, bucket.rows.iter()));
        }
        if !rounds.tail.is_cut(engine, rule, rounds.count, self.frontier.bytes())? {
            return Ok(true);
        }
        match rounds.fallback.take() {
            Some(fallback) => *self = fallback,
            None => self.leave(plan, left, bucket.site, bucket.rows.iter()),
        }
        Ok(false)
    }

    /// Takes out the states that do nothing but count for ever, and says whether any others are left.
    fn release_trapped(&mut self, engine: &mut Engine<W>, bucket: &mut Bucket<W>) -> Result<bool, Fault> {
        let plan = engine.context.plan;
        let all = std::mem::replace(bucket, Bucket::new(bucket.site));
        for (row, mass) in all.rows.iter().zip(all.masses) {
            if engine.template(all.site, row)?.traps {
                let mut explorer = Explorer::new(all.site..all.site + 1);
                explorer.enter(all.site, row);
                explorer.explore(engine, 1)?;
                let flow = self.flow(engine, &explorer, vec![mass])?;
                self.absorb(plan, &explorer, flow);
            } else {
                bucket.rows.insert(row);
                bucket.masses.push(mass);
            }
        }
        Ok(!bucket.masses.is_empty())
    }

    /// Explores in ever larger portions, until the graph is whole or its tail can be cut.
    fn solve_loop(
        &mut self,
        engine: &mut Engine<W>,
        rule: CutRule<'_>,
        around: &Loop,
        bucket: Bucket<W>,
    ) -> Result<(), Fault> {
        let mut explorer: Explorer<W> = Explorer::new(around.range.clone());
        bucket.rows.iter().for_each(|row| _ = explorer.enter(bucket.site, row));
        let (mut tail, mut partial) = (Tail::default(), None);
        let (mut size, mut next_weighing) = ((32 + 2 * bucket.rows.len()).min(1 << 16), 1024);
        let flow: Flow<W> = loop {
            explorer.explore(engine, size)?;
            if explorer.is_done() {
                break self.flow(engine, &explorer, bucket.masses)?;
            }
            tail.probe(engine, &around.range, explorer.waiting(PROBES), 16 + size / 256)?;
            if !tail.is_negligible() && (tail.unbounded || size >= next_weighing) {
                next_weighing = 8 * size;
                let mut flow = self.flow(engine, &explorer, bucket.masses.clone())?;
                let inside = flow.leaves.iter().filter(|&&leaf| explorer.is_inside(leaf));
                let mut left: Vec<Mass<W>> = inside.map(|&leaf| flow.masses[leaf as usize].clone()).collect();
                tail.left = flow.scale.chance(&mut left);
                if tail.left <= allowance(self.cut.unwrap_or(0.0)) {
                    tail.found_negligible(engine);
                }
                partial = Some(flow);
            }
            let is_cut = tail.is_cut(engine, rule, explorer.depth, explorer.bytes())?;
            if let Some(flow) = partial.take_if(|_| is_cut) {
                break flow;
            }
            if !tail.is_negligible() {
                explorer.check_state_estimate(engine, &|site| site == bucket.site)?;
            }
            size += size / 2;
        };
        self.absorb(engine.context.plan, &explorer, flow);
        Ok(())
    }

    fn flow(&self, engine: &mut Engine<W>, explorer: &Explorer<W>, masses: Vec<Mass<W>>) -> Result<Flow<W>, Fault> {
        let context = &mut engine.context;
        Flow::new(&explorer.graph, &|_| 0, masses, self.frontier.scale.clone(), &mut context.budget)
            .inspect_err(|_| explorer.blame(context.plan, &mut context.budget))
    }

    fn absorb(&mut self, plan: &Plan, explorer: &Explorer<W>, mut flow: Flow<W>) {
        self.frontier.scale = flow.scale;
        for leaf in flow.leaves {
            let mut mass = std::mem::take(&mut flow.masses[leaf as usize]);
            let (state, location): (Vec<i64>, _) =
                (explorer.graph.states.state(leaf).collect(), explorer.graph.states.location(leaf));
            if explorer.is_inside(leaf) {
                let (left, mut last) = (self.frontier.scale.chance([&mut mass]), state.clone());
                location.window.into_iter().for_each(|window| last[window.word] += window.stride * (window.len - 1));
                self.leave(plan, left, location.site, [&state[..], &last].into_iter());
            } else {
                self.frontier.add(plan, location.site, &state, mass);
            }
        }
        for (channel, amount) in flow.tallies.0 {
            self.frontier.tallies.add(&mut self.frontier.scale, channel, amount);
        }
        flow.endless.into_iter().for_each(|mass| self.frontier.add(plan, plan.never(), &[], mass));
        self.diverging.extend(flow.diverging);
    }
}
