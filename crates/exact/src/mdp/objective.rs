//! Turns a measure into rewards and terminal values of which more is better, and the solver's values back again.

use super::scc::Interval;
use super::totals::Totals;
use super::types::{Measure, Objective, Optimum};
use crate::chain::Pattern;
use crate::code::Plan;
use crate::numbers::Channel;
use crate::prepared::{Prepared, Purpose, projected};
use std::ops::Range;
use theorycraft_ir::Program;
use theorycraft_optimizer::{extract_rewards, optimize};

/// The bounds of an exact answer may be this far apart, as a share of the value.
const TOLERANCE: f64 = 1e-9;
/// Where gains and losses cancel, the bounds may be this far apart as a share of those.
pub(super) const CANCELLATION: f64 = 1e-11;

impl Objective {
    /// Returns the factor that makes more better.
    pub(super) fn sign(&self) -> f64 {
        if self.maximise { 1.0 } else { -1.0 }
    }

    /// Says whether a run that never ends counts as 0. Otherwise it is not allowed.
    pub(super) fn may_stall(&self) -> bool {
        matches!(self.measure, Measure::Chance(_))
    }

    /// Gains and losses that differ only by rounding come to 0, so that a fair loop is not taken for one that gains.
    pub(super) fn reward(&self, counted: &Range<usize>, channels: &[(Channel, f64)]) -> f64 {
        const ROUNDING: f64 = 1e-14;
        let side = |is_loss: bool| -> f64 {
            channels
                .iter()
                .filter(|(channel, _)| channel.is_loss() == is_loss && counted.contains(&channel.cell()))
                .map(|(_, mean)| mean)
                .sum()
        };
        let (gains, losses) = (side(false), side(true));
        if (gains - losses).abs() <= ROUNDING * gains { 0.0 } else { self.sign() * (gains - losses) }
    }

    /// Turns one of the solver's values back into the measure's own sign and range.
    pub(super) fn measured(&self, value: f64) -> f64 {
        let value = if value.is_finite() { self.sign() * value + 0.0 } else { f64::NAN };
        if self.may_stall() { value.clamp(0.0, 1.0) } else { value }
    }

    /// Returns what a state at the end is worth, with the sign that makes more better.
    pub(super) fn terminal_value(&self, plan: &Plan, state: &[i64]) -> f64 {
        plan.result(state).first().map_or(0.0, |value| self.sign() * value.to_f64())
    }

    /// Returns the program without what the measure ignores, and the tally cells that count towards the measure.
    pub(super) fn prepare(&self, program: &Program, purpose: Purpose) -> (Prepared, Range<usize>) {
        let scalars = match self.measure {
            Measure::Chance(scalar) | Measure::Number(scalar) => scalar..scalar + 1,
            Measure::Tally(_) => 0..0,
        };
        let mut optimised = projected(program, scalars);
        let mut counted = if let Measure::Tally(cells) = &self.measure { cells.clone() } else { 0..0 };
        if let Some(rewarded) = extract_rewards(&optimised) {
            optimised = optimize(&rewarded.program);
            counted = program.tallies.len()..optimised.tallies.len();
        }
        (Prepared::new(optimised, purpose), counted)
    }

    /// Returns the reward of each action of each pattern.
    pub(super) fn rewards(&self, counted: &Range<usize>, patterns: &[Pattern<f64>]) -> Vec<Vec<f64>> {
        let of_pattern =
            |pattern: &Pattern<f64>| pattern.actions.iter().map(|it| self.reward(counted, &it.tallies)).collect();
        patterns.iter().map(of_pattern).collect()
    }

    /// Without gains on the way a run gets no more than the best ending, and without losses no less than the worst.
    pub(super) fn within_evident_bounds(
        &self,
        bounds: Interval,
        terminal_values: impl Iterator<Item = f64>,
        rewards: &[Vec<f64>],
    ) -> Interval {
        let endings = terminal_values.chain(self.may_stall().then_some(0.0)).map(|value| [value; 2]);
        let [worst, best] = endings.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default();
        let least = if rewards.iter().flatten().any(|reward| *reward < 0.0) { f64::NEG_INFINITY } else { worst };
        let most = if rewards.iter().flatten().any(|reward| *reward > 0.0) { f64::INFINITY } else { best };
        bounds.map(|bound| bound.clamp(least, most))
    }

    /// `bounds` are the solver's, and `totals` are those of its policy.
    pub(super) fn optimum(&self, bounds: Interval, totals: &Totals, counted: &Range<usize>) -> Optimum {
        let channels = totals.channels();
        let has_mean = totals.endless.is_none() || self.may_stall();
        let mean = self.measured(totals.end_value + self.reward(counted, &channels));
        let policy_value = if has_mean { mean } else { f64::NAN };
        let amounts = channels.iter().filter(|(channel, _)| counted.contains(&channel.cell()));
        let magnitude = amounts.fold(totals.end_size, |sum, (_, amount)| sum + amount);
        let [first, second] = bounds.map(|bound| self.measured(bound));
        let (lower, upper) = (first.min(second), first.max(second));
        let is_tight = upper - lower <= (TOLERANCE * policy_value.abs()).max(CANCELLATION * magnitude);
        // Gains and losses that cancel leave only the rounding of their sum.
        let value = if is_tight && lower <= 0.0 && upper >= 0.0 { 0.0 } else { policy_value.max(lower).min(upper) };
        Optimum { value, lower, upper, is_tight, policy_value }
    }
}
