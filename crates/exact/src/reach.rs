//! Which results the runs in a cut tail could still give. Any other outcome has its whole probability, exactly.

use crate::code::{Op, Pc, Plan};
use crate::numbers::Weight;
use crate::step::{Bound, Engine, Fan, Word};
use std::collections::BTreeMap;

/// It gives up after this many templates, or this much work.
const EFFORT: (usize, u64) = (400, 50_000_000);

/// The values of one word, and whether they come of counting, so that they may grow without end.
type Range = (Bound, bool);

/// For each site, a box around every state that such runs can be in.
#[derive(Clone, Debug, Default)]
pub struct Reach(BTreeMap<Pc, Vec<Range>>);

impl Reach {
    pub fn include(&mut self, site: Pc, state: &[i64]) {
        self.join(site, state.iter().map(|&value| (Bound::only(value), false)).collect(), false);
    }

    /// Says whether the site's box grew. With `widens`, a count that grows is taken to grow for ever.
    fn join(&mut self, site: Pc, more: Vec<Range>, widens: bool) -> bool {
        let Some(known) = self.0.get_mut(&site) else { return self.0.insert(site, more).is_none() };
        let before: Vec<Range> = known.clone();
        for ((bound, counts), (other, other_counts)) in known.iter_mut().zip(more) {
            *counts |= other_counts;
            let far: Bound = if widens && *counts { Bound::OPEN } else { other };
            bound.low = if other.low < bound.low { far.low } else { bound.low };
            bound.high = if other.high > bound.high { far.high } else { bound.high };
        }
        *known != before
    }

    /// Follows the boxes to the program's end, and says whether that worked.
    pub fn spread<W: Weight>(&mut self, engine: &mut Engine<W>) -> bool {
        let plan: &Plan = engine.context.plan;
        let (mut templates, until) = (0..EFFORT.0, engine.context.budget.work + EFFORT.1);
        let mut waiting: BTreeMap<u64, Pc> = self.0.keys().map(|&site| (plan.rank(site), site)).collect();
        while let Some((_, site)) = waiting.pop_first().filter(|(_, site)| !matches!(plan.op(*site), Op::End)) {
            let mut parts: Vec<Vec<Range>> = vec![self.0[&site].clone()];
            while let Some(mut part) = parts.pop() {
                // A box around several fractions holds pairs of words that are no number.
                let has_fractions: bool = part[plan.site(site).ints..].iter().any(|(bound, _)| bound.width() > 0);
                if has_fractions || templates.next().is_none() || engine.context.budget.work > until {
                    return false;
                }
                // No run need reach this state, so a fault in it is none of the rules'.
                let state: Vec<i64> = part.iter().map(|(bound, _)| 0.clamp(bound.low, bound.high)).collect();
                let Ok(template) = engine.template(site, &state) else { return false };
                carve(&mut part, &template.bounds, &mut parts);
                for fan in &template.branches[0].fans {
                    if self.join(fan.site, image(fan, &part), plan.loop_at(fan.site).is_some()) {
                        waiting.insert(plan.rank(fan.site), fan.site);
                    }
                }
            }
        }
        true
    }

    pub fn holds(&self, site: Pc, state: &[i64]) -> bool {
        self.0.get(&site).is_some_and(|ranges| ranges.iter().zip(state).all(|((bound, _), &value)| bound.holds(value)))
    }
}

/// Shrinks `part` to `bounds`, and adds what falls off to `rest`.
fn carve(part: &mut [Range], bounds: &[Bound], rest: &mut Vec<Vec<Range>>) {
    for (word, inner) in bounds.iter().enumerate() {
        let outer: Bound = part[word].0;
        let below = (outer.low < inner.low).then(|| Bound { high: inner.low - 1, ..outer });
        let above = (outer.high > inner.high).then(|| Bound { low: inner.high + 1, ..outer });
        for side in below.into_iter().chain(above) {
            part[word].0 = side;
            rest.push(part.to_vec());
        }
        part[word].0 = outer.and(*inner);
    }
}

fn image<W>(fan: &Fan<W>, part: &[Range]) -> Vec<Range> {
    let range = |word: Word| match word.input() {
        Some(input) => (part[input].0.moved(0, word.value), part[input].1 || word.value != 0),
        None => (Bound::only(word.value), false),
    };
    let (least, most) = (fan.tapped(fan.taps[0].0).map(range), fan.tapped(fan.taps[fan.taps.len() - 1].0).map(range));
    least.zip(most).map(|(least, most)| (least.0.including(most.0.high), least.1 || most.1)).collect()
}
