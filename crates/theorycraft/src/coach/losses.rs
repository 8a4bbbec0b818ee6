//! What a play loses without each of its options.

use super::habits::Described;
use super::{Play, Problem, Watched};
use crate::Control;
use theorycraft_coach::{Solved, without_option};
use theorycraft_exact::Mdp;
use theorycraft_ir::{Diagnostic, Severity};
use theorycraft_trials::{Trial, difference};

/// A fight is solved again for only as many options as keep the states below this.
const MOST_STATES: u64 = 10_000_000;

/// A loss and its standard error, unless the rules cannot do without the option.
type Loss = Option<(f64, f64)>;

impl Problem<'_> {
    /// A play that is not solved makes about as many runs in all as it was scored on. A stop leaves the losses out.
    pub(super) fn measure_losses(&self, watched: &Watched, options: &mut [Described]) -> Result<(), Diagnostic> {
        let keys: Vec<_> = options.iter().filter_map(|option| option.key).collect();
        let runs = (watched.runs / (keys.len() as u64 + 1)).max(100);
        let losses = match &watched.play {
            Play::Solved(solved) => self.solved_losses(solved, &keys),
            Play::Learned(learned) => {
                sampled_losses(&keys, self.control, &|ban| learned.merits(ban, runs, self.control))
            }
            Play::Written(..) => self.written_losses(watched, &keys, runs),
        };
        let losses =
            losses.or_else(|error| if error.severity == Severity::Cancelled { Ok(Vec::new()) } else { Err(error) })?;
        for (option, loss) in options.iter_mut().filter(|option| option.key.is_some()).zip(losses) {
            (option.habit.loss, option.habit.loss_stderr) = (loss.map(|loss| loss.0), loss.map_or(0.0, |loss| loss.1));
        }
        Ok(())
    }

    /// A strategy has no second choice, so it takes the legal option that it uses most. `keys` are in that order.
    fn written_losses(&self, watched: &Watched, keys: &[(usize, i64)], runs: u64) -> Result<Vec<Loss>, Diagnostic> {
        let (trial, control) = (Trial::new(watched.advised.clone(), self.rules.oracle().clone()), self.control);
        sampled_losses(keys, control, &|ban| {
            let values = trial.values(&self.objective.measure, runs, watched.seed, control, &|choice| {
                if ban != Some((choice.site, choice.advised)) {
                    return choice.advised;
                }
                let rank = |key: &i64| keys.iter().position(|it| *it == (choice.site, *key)).unwrap_or(usize::MAX);
                choice
                    .keys
                    .iter()
                    .copied()
                    .filter(|&key| key != choice.advised)
                    .min_by_key(rank)
                    .unwrap_or(choice.advised)
            });
            control.check()?;
            Ok(values.ok().map(|values| values.into_iter().map(|value| self.objective.merit(value)).collect()))
        })
    }

    fn solved_losses(&self, solved: &Solved, keys: &[(usize, i64)]) -> Result<Vec<Loss>, Diagnostic> {
        let Problem { program, objective, control, .. } = self;
        let loss = |&(site, key): &(usize, i64)| {
            let mdp =
                Mdp::new(&without_option(program, site, key), &[], objective, self.rules.oracle().clone(), control);
            let value = mdp.and_then(|mut mdp| mdp.solve_game(control)).map(|solution| solution.value);
            let (best, is_same) =
                (solved.solution.value, |a: f64, b: f64| (a - b).abs() <= 1e-8 * a.abs().max(b.abs()));
            control
                .check()
                .map(|()| value.ok().map(|value| (if is_same(best, value) { 0.0 } else { (best - value).abs() }, 0.0)))
        };
        keys.iter().take((MOST_STATES / solved.states()) as usize).map(loss).collect()
    }
}

/// Each run's merit without a site's key, unless some run fails.
type Merits<'a> = dyn Fn(Option<(usize, i64)>) -> Result<Option<Vec<f64>>, Diagnostic> + Sync + 'a;

fn sampled_losses(keys: &[(usize, i64)], control: &Control, merits: &Merits<'_>) -> Result<Vec<Loss>, Diagnostic> {
    let bans: Vec<_> = keys.iter().copied().map(Some).chain([None]).collect();
    let mut merits = control.threads().try_map(&bans, |&ban| merits(ban))?;
    let whole = merits.pop().flatten();
    Ok(merits.iter().map(|without| Some(difference(whole.as_ref()?, without.as_ref()?))).collect())
}
