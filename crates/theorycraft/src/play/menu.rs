//! Every option of a choice in a fixed order, with what trying it shows.

use super::replay::{Replay, Sight, signed};
use super::scope::{Leaf, Role};
use serde::Serialize;
use theorycraft_ir::{Num, Offer, Pause, Rng, Shape};

/// With more legal options than this, none is tried.
const MOST_TRIED: usize = 40;
const TRIALS: u64 = 64;
/// The rolls and lines of the log that the trials of one option may take.
const MOST_PAUSES: usize = 10_000;
/// The trials must not give the fight's own luck away.
const SEED: u64 = u64::MAX;

/// An option that a `choose` can have, whether or not it is legal now.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MenuItem {
    /// The player's name for it.
    pub label: String,
    /// Its `##` help.
    pub help: String,
    /// Its position in [`Turn::options`](super::Turn::options), if it is legal.
    pub position: Option<usize>,
    /// For a legal option, what it changes by the next choice. For another, its entries in the arrays over the
    /// options, such as a cooldown.
    pub effects: Vec<String>,
}

/// What the trials of one option did to one scalar.
#[derive(Clone, Copy, Default)]
struct Effect {
    mean: f64,
    varies: bool,
    /// Its change before the first roll, which is how a cost is paid.
    at_once: f64,
    /// The share of the trials in which it rose, and its value after the last of those.
    rose: f64,
    risen_to: Option<Num>,
}

/// The scope at the first roll after an option, and at the next choice or the end in each of its trials.
#[derive(Default)]
struct Trials {
    at_first_roll: Option<Vec<Num>>,
    ends: Vec<Vec<Num>>,
}

impl Replay<'_> {
    pub fn menu(&self, with_effects: bool) -> Vec<MenuItem> {
        let Some((site, leaves, sight)) = self.waiting() else { return Vec::new() };
        let offers = self.offers();
        let is_whole = offers.iter().all(|offer| site.domain.contains(offer));
        let tried = if with_effects && offers.len() <= MOST_TRIED { offers } else { &[] };
        let effects = self.control.threads().map(tried, |offer| summarise(&sight.view, &self.trials(offer, sight)));
        let item = |(at, option): (usize, &Offer)| {
            let position = if is_whole { offers.iter().position(|offer| offer == option) } else { Some(at) };
            let variant = if let Shape::Named(_) = site.option { Some(option.value[0].as_int()) } else { None };
            let label = site.option.decode(&option.value).words();
            let words = |(scalar, leaf): (usize, &Leaf)| {
                let own = leaf.of_option.as_ref().filter(|it| Some(it.0) == variant).map(|it| it.1.as_str());
                let Some(position) = position else {
                    let now = sight.view[scalar];
                    return own
                        .filter(|_| leaf.role == Role::Switch && now.signum() != 0)
                        .map(|it| badge(it, leaf, now));
                };
                let all: Vec<_> = effects.iter().filter_map(|effects| effects.get(scalar).copied()).collect();
                let words = own.unwrap_or_else(|| leaf.words.trim_end_matches(&format!(" ({label})")));
                describe(leaf, words, *effects.get(position)?.get(scalar)?, &all)
            };
            let mut found: Vec<_> = leaves.iter().enumerate().filter_map(|it| Some((it.1.role, words(it)?))).collect();
            found.sort_by_key(|(role, _)| !matches!(role, Role::Gauge(_)));
            let help = match (&site.option, variant) {
                (Shape::Named(names), Some(variant)) => names.helps.get(variant as usize).cloned(),
                _ => None,
            };
            MenuItem {
                label,
                help: help.unwrap_or_default().replace('\n', " "),
                position,
                effects: found.into_iter().map(|(_, words)| words).collect(),
            }
        };
        let options = if is_whole { &site.domain[..] } else { offers };
        options.iter().enumerate().map(item).collect()
    }

    /// An option that fails gives nothing.
    fn trials(&self, offer: &Offer, sight: &Sight) -> Trials {
        let (program, oracle) = (&self.fight.compiled.program, &**self.fight.rules.oracle());
        let (mut found, mut pauses) = (Trials::default(), 0..MOST_PAUSES);
        for trial in 0..TRIALS {
            let (mut machine, mut rng) = (self.run.machine.clone(), Rng::for_run(SEED, trial));
            machine.resume(offer.key);
            loop {
                match pauses.next().map(|_| machine.advance(program, oracle, self.control)) {
                    Some(Ok(Pause::Roll { roll, .. })) => {
                        found.at_first_roll.get_or_insert_with(|| sight.read(&machine));
                        machine.resume(rng.roll(&roll));
                    }
                    Some(Ok(Pause::Emit { .. })) => {}
                    Some(Ok(Pause::Choose { .. } | Pause::Done(_))) => break found.ends.push(sight.read(&machine)),
                    // A few trials could pass for a certainty.
                    None if trial >= TRIALS / 4 => return found,
                    None | Some(Err(_)) => return Trials::default(),
                }
            }
        }
        found
    }
}

fn summarise(before: &[Num], Trials { at_first_roll, ends: trials }: &Trials) -> Vec<Effect> {
    let Some(first) = trials.first() else { return Vec::new() };
    let effect = |(scalar, before): (usize, &Num)| {
        let afters = || trials.iter().map(|view| view[scalar]);
        let risen = || afters().filter(|after| after.compare(*before).is_gt());
        Effect {
            mean: afters().map(|after| after.to_f64() - before.to_f64()).sum::<f64>() / trials.len() as f64,
            varies: afters().any(|after| after != first[scalar]),
            at_once: at_first_roll.as_ref().unwrap_or(first)[scalar].to_f64() - before.to_f64(),
            rose: risen().count() as f64 / trials.len() as f64,
            risen_to: risen().next_back(),
        }
    };
    before.iter().enumerate().map(effect).collect()
}

/// Every change of a bar is told. Anything else is told only where it sets this option apart from `all`.
fn describe(leaf: &Leaf, words: &str, effect: Effect, all: &[Effect]) -> Option<String> {
    let change = || match effect {
        Effect { mean: 0.0, .. } => None,
        Effect { mean, varies: false, .. } => Some(format!("{words} {}", signed(mean))),
        Effect { mean, at_once, .. } => {
            let about = signed(format!("{mean:.1e}").parse().ok()?);
            Some(if at_once == 0.0 {
                format!("{words} ≈{about}")
            } else {
                format!("{words} {} (≈{about} in all)", signed(at_once))
            })
        }
    };
    match leaf.role {
        Role::Gauge(_) => change(),
        Role::Number => {
            let alike = all.iter().filter(|other| (other.mean - effect.mean).abs() <= effect.mean.abs() / 4.0).count();
            let is_usual = alike == all.len() || (alike >= 3 && 2 * alike > all.len());
            change().filter(|_| !is_usual && (!effect.varies || effect.mean.abs() >= 0.5))
        }
        Role::Switch => {
            let rarer = all.iter().filter(|other| other.rose + 0.5 <= effect.rose).count();
            let text = badge(words, leaf, effect.risen_to.filter(|_| 2 * rarer >= all.len())?);
            Some(if effect.varies { format!("{text} (likely)") } else { text })
        }
        Role::Other | Role::Hidden => None,
    }
}

fn badge(words: &str, leaf: &Leaf, scalar: Num) -> String {
    if matches!(leaf.shape, Shape::Bool) { words.to_owned() } else { format!("{words} {}", leaf.text(scalar)) }
}
