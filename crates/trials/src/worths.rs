//! Estimates what each option of a choice is worth, by rollouts with common random numbers.

use crate::moments::Moments;
use crate::score::read;
use crate::{Estimate, Trial};
use theorycraft_exact::Measure;
use theorycraft_ir::{Control, Diagnostic};
use theorycraft_sampler::Choice;

impl Trial {
    /// Returns the measure's mean where every choice takes the advised option.
    pub fn mean(&self, measure: &Measure, runs: u64, seed: u64, control: &Control) -> Result<f64, Diagnostic> {
        let values = self.values(measure, runs, seed, control, &|choice| choice.advised)?;
        Ok(values.iter().sum::<f64>() / runs as f64)
    }

    /// Returns the measure in each run, where `choose` makes the choices.
    pub fn values(
        &self,
        measure: &Measure,
        runs: u64,
        seed: u64,
        control: &Control,
        choose: &dyn Fn(Choice<'_>) -> i64,
    ) -> Result<Vec<f64>, Diagnostic> {
        let mut runner = self.runner(control);
        let value = |run: u64| {
            control.check()?;
            runner
                .run_with(&[], seed, run, &mut |it| choose(it))
                .map(|(result, tallies)| read(measure, result, tallies))
        };
        (0..runs).map(value).collect()
    }

    /// Returns the measure's mean after each of `keys`, for a program that starts with a choice. Later choices take the
    /// advised option.
    pub fn worths(
        &self,
        keys: &[i64],
        measure: &Measure,
        runs: u64,
        seed: u64,
        control: &Control,
    ) -> Result<Vec<Estimate>, Diagnostic> {
        control.threads().try_map(keys, |&key| {
            let mut runner = self.runner(control);
            let value = |run: u64| -> Result<f64, Diagnostic> {
                control.check()?;
                let mut first = Some(key);
                let mut chooser = |choice: Choice<'_>| -> i64 { first.take().unwrap_or(choice.advised) };
                runner.run_with(&[], seed, run, &mut chooser).map(|(result, tallies)| read(measure, result, tallies))
            };
            let mut moments = Moments::default();
            moments.add_doubles(&(0..runs).map(value).collect::<Result<Vec<f64>, Diagnostic>>()?);
            let is_chance = self.rolls && matches!(measure, Measure::Chance(_));
            Ok(if is_chance { moments.estimate().as_chance(runs) } else { moments.estimate() })
        })
    }
}
