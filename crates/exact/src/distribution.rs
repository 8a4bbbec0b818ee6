//! A program's outcomes as weights over one total, before anything is reduced.

use crate::budget::Fault;
use crate::code::Plan;
use crate::forward::Progress;
use crate::numbers::Weight;
use crate::step::Engine;
use crate::{Figure, Odds, Outcome};
use dashu::integer::{IBig, UBig};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Ordering;
use theorycraft_ir::{BigRatio, Control, Diagnostic, Num, Oracle};

/// With what the caller makes of it.
const BYTES_OF_AN_OUTCOME: u64 = 300;

#[derive(Debug)]
pub struct Distribution<W> {
    /// In order of value.
    pub outcomes: Vec<(Vec<Num>, W)>,
    pub total: W,
    /// Given if a run can go on for ever.
    pub never_ends: Option<W>,
    pub cut: Option<f64>,
    /// No tail was cut, and no probability was a double.
    pub is_exact: bool,
    /// The outcomes that are exact although a tail was cut.
    whole: FxHashSet<Vec<Num>>,
    width: usize,
    tallies: Vec<Figure>,
    states: u64,
}

fn by_value(a: &[Num], b: &[Num]) -> Ordering {
    a.iter().zip(b).map(|(a, b)| a.compare(*b)).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

impl<W: Weight> Distribution<W> {
    /// `remedy` is the hint for work that passes a limit.
    pub fn new(
        plan: &Plan,
        args: &[Num],
        oracle: &dyn Oracle,
        control: &Control,
        remedy: &str,
    ) -> Result<Self, Diagnostic> {
        let mut engine: Engine<W> = Engine::new(plan, args, oracle, control);
        Self::of(&mut engine).map_err(|fault| engine.context.budget.explain(*fault, remedy))
    }

    fn of(engine: &mut Engine<W>) -> Result<Self, Fault> {
        let plan: &Plan = engine.context.plan;
        let Progress { mut frontier, cut, mut tails, diverging } = Progress::run(engine)?;
        let has_fractions: bool = W::EXACT && !engine.rounded;
        let mut whole: FxHashSet<Vec<Num>> = FxHashSet::default();
        let (mut outcomes, mut never_ends) = (Vec::new(), None);
        let words: u64 = frontier.scale.total.words();
        engine
            .context
            .budget
            .admit(frontier.states(), 2 * frontier.bytes() + BYTES_OF_AN_OUTCOME * frontier.states())?;
        engine.context.budget.spend(frontier.states() * words * (50 + words))?;
        while let Some(bucket) = frontier.take() {
            let weights = bucket.masses.into_iter().map(|mass| frontier.scale.settle(mass));
            if bucket.site == plan.never() {
                never_ends = weights.last();
            } else {
                outcomes = bucket.rows.iter().map(|row| plan.result(row)).zip(weights).collect();
                if has_fractions && cut.is_some() && tails.spread(engine) {
                    whole.extend(
                        bucket.rows.iter().filter(|row| !tails.holds(plan.end(), row)).map(|row| plan.result(row)),
                    );
                }
            }
        }
        outcomes.sort_by(|(a, _): &(Vec<Num>, W), (b, _)| by_value(a, b));
        let channels: Vec<(u32, W)> = frontier.tallies.settle(&mut frontier.scale);
        let (total, is_exact) = (frontier.scale.total, cut.is_none() && has_fractions);
        let exact = |cell: u32| is_exact && !engine.rounded_cells.contains(&cell);
        let tallies: Vec<Figure> = tally_means(plan.program.tallies.len(), &channels, &total, &diverging, exact);
        let (width, states) = (plan.program.result.width(), engine.context.budget.states + outcomes.len() as u64);
        Ok(Distribution { outcomes, total, never_ends, cut, is_exact, whole, width, tallies, states })
    }

    /// The sum of weight times a power of one scalar, over the total.
    pub fn moment(&self, scalar: usize, power: usize) -> Option<BigRatio> {
        let mut sums: FxHashMap<UBig, IBig> = FxHashMap::default();
        for (scalars, weight) in &self.outcomes {
            let (top, bottom) = match scalars[scalar].fraction() {
                Some((top, bottom)) => (IBig::from(top), UBig::from(bottom as u64)),
                None => scalars[scalar].to_big().into_parts(),
            };
            *sums.entry(bottom.pow(power)).or_default() += top.pow(power) * weight.big()?;
        }
        let sum = sums.into_iter().fold(BigRatio::ZERO, |sum, (bottom, top)| sum + BigRatio::from_parts(top, bottom));
        Some(sum / BigRatio::from(self.total.big()?.clone()))
    }

    pub fn has_doubles(&self, scalar: usize) -> bool {
        self.outcomes.iter().any(|(scalars, _)| scalars[scalar].is_double())
    }

    fn mean(&self, scalar: usize) -> Figure {
        match self.moment(scalar, 1).filter(|_| W::EXACT) {
            Some(mean) => Figure::exactly(mean, self.is_exact && !self.has_doubles(scalar)),
            None => {
                let terms =
                    self.outcomes.iter().map(|(scalars, weight)| scalars[scalar].to_f64() * weight.over(&self.total));
                Figure { value: terms.fold(0.0, |sum, term| sum + term), fraction: None }
            }
        }
    }

    pub fn into_odds(self) -> Odds {
        let means: Vec<Figure> = (0..self.width).map(|scalar| self.mean(scalar)).collect();
        let chance = |weight: &W, is_whole: bool| -> Figure {
            let Figure { value, fraction } = difference(weight, &W::default(), &self.total, self.is_exact || is_whole);
            Figure { value: value.min(1.0), fraction }
        };
        Odds {
            means,
            never_ends: chance(&self.never_ends.unwrap_or_default(), false),
            outcomes: self
                .outcomes
                .into_iter()
                .map(|(scalars, weight)| Outcome { p: chance(&weight, self.whole.contains(&scalars)), scalars })
                .collect(),
            cut: self.cut.map_or(0.0, |cut| cut.max(f64::MIN_POSITIVE)),
            tallies: self.tallies,
            states: self.states,
        }
    }
}

impl Figure {
    fn exactly(fraction: BigRatio, is_exact: bool) -> Figure {
        Figure { value: fraction.to_f64().value(), fraction: is_exact.then_some(fraction) }
    }
}

fn difference<W: Weight>(gains: &W, losses: &W, total: &W, is_exact: bool) -> Figure {
    match (gains.big(), losses.big(), total.big()) {
        (Some(gains), Some(losses), Some(total)) if is_exact => {
            Figure::exactly(BigRatio::from_parts(IBig::from(gains.clone()) - losses, total.clone()), true)
        }
        _ => Figure { value: gains.over(total) - losses.over(total), fraction: None },
    }
}

/// Each cell's gains less its losses.
pub fn tally_means<W: Weight>(
    cells: usize,
    channels: &[(u32, W)],
    total: &W,
    diverging: &[u32],
    is_exact: impl Fn(u32) -> bool,
) -> Vec<Figure> {
    let mut amounts: Vec<W> = vec![W::default(); 2 * cells];
    channels.iter().for_each(|(channel, amount)| amounts[*channel as usize] = amount.clone());
    let endless = |channel: u32| if diverging.contains(&channel) { f64::INFINITY } else { 0.0 };
    let mean = |(cell, pair): (u32, &[W])| match endless(2 * cell) - endless(2 * cell + 1) {
        0.0 => difference(&pair[0], &pair[1], total, is_exact(cell)),
        value => Figure { value, fraction: None },
    };
    (0..).zip(amounts.chunks(2)).map(mean).collect()
}
