//! Says in a sentence when a play takes each option.
//!
//! Of the choices at which the option was legal, it looks for the one or two conditions that best tell those where it
//! was taken from the rest, by the Matthews correlation. Conditions that carry over to other builds are preferred.

use super::observe::{Choice, Observed};
use super::{Habit, Play};
use crate::Value;
use crate::distribution::parts;
use crate::play::Unit;
use std::collections::BTreeSet;
use theorycraft_ir::{ChoiceSite, Num, Program, Shape};

/// No more options than this are described, or listed as unused.
const MOST_OPTIONS: usize = 24;
const MOST_THRESHOLDS: usize = 24;
/// A threshold on a large number, such as 600 mana, is likely to be an accident of the build.
const ACCIDENT_FACTOR: f64 = 0.88;
const LARGEST_PORTABLE: f64 = 30.0;
/// A second condition must add this much to the correlation.
const SECOND_CONDITION_GAIN: f64 = 0.06;
const LEAST_CORRELATION: f64 = 0.35;
/// An option that is taken fewer times than this could fit a condition by chance.
const LEAST_USES: usize = 12;

pub(super) struct Described {
    pub habit: Habit,
    /// Its site and key, if it always has the same key and no other option has.
    pub key: Option<(usize, i64)>,
}

struct Condition {
    words: String,
    /// Whether it holds at each of the site's choices.
    holds: Vec<bool>,
    preference: f64,
}

/// The options that the play uses, and those that it does not.
pub(super) fn describe(program: &Program, observed: &Observed, play: &Play) -> (Vec<Described>, Vec<Value>) {
    let rarely_used = if let Play::Solved(solved) = play { solved.used_options() } else { BTreeSet::new() };
    let (mut used, mut unused) = (Vec::new(), Vec::new());
    for (index, site) in program.sites.iter().enumerate() {
        let choices: Vec<_> = observed.choices.iter().filter(|choice| choice.site == index).collect();
        let own = || observed.options.iter().enumerate().filter(move |(_, ((site, _), _))| *site == index);
        let uses = |option: usize| choices.iter().filter(|choice| choice.taken == option).count();
        let mut options: Vec<_> = own().map(|(option, (_, keys))| (uses(option), option, keys)).collect();
        options.sort_by_key(|&(uses, option, _)| (std::cmp::Reverse(uses), option));
        let (conditions, is_listed_whole) = (conditions(site, &choices, observed), options.len() <= MOST_OPTIONS);
        for (uses, option, keys) in options.into_iter().take(MOST_OPTIONS) {
            let is_own_key = keys.len() == 1 && own().filter(|(_, (_, other))| !other.is_disjoint(keys)).count() == 1;
            if uses == 0 && !keys.iter().any(|&key| rarely_used.contains(&(index, key))) {
                unused.extend(is_listed_whole.then(|| observed.option(option).clone()));
                continue;
            }
            let habit = Habit {
                choice: site.name.to_string(),
                option: observed.option(option).clone(),
                share: uses as f64 / choices.len() as f64,
                when: if uses < LEAST_USES { "Hardly ever.".into() } else { sentence(option, &choices, &conditions) },
                loss: None,
                loss_stderr: 0.0,
                label: site.label.words().into(),
            };
            used.push(Described { habit, key: keys.first().filter(|_| is_own_key).map(|&key| (index, key)) });
        }
    }
    unused.retain(|option| used.iter().all(|used| used.habit.option != *option));
    (used, unused.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect())
}

fn sentence(option: usize, choices: &[&Choice], conditions: &[Condition]) -> String {
    let legal: Vec<_> = (0..choices.len()).filter(|&at| choices[at].legal.contains(&option)).collect();
    let uses = |among: &[usize]| among.iter().filter(|&&at| choices[at].taken == option).count() as f64;
    let (all, all_uses) = (legal.len() as f64, uses(&legal));
    if all_uses >= 0.93 * all {
        return if all_uses == all { "Whenever you can." } else { "Almost whenever you can." }.into();
    }
    let (mut words, mut inside, mut score) = (Vec::new(), legal, 0.0);
    for _ in 0..2 {
        let is_taken: Vec<_> = inside.iter().map(|&at| choices[at].taken == option).collect();
        let rate = |condition: &Condition| {
            let met = inside.iter().zip(&is_taken).filter(|(at, _)| condition.holds[**at]);
            let (count, hits) =
                met.fold((0.0, 0.0), |(count, hits), (_, &taken)| (count + 1.0, hits + f64::from(taken)));
            let spread = (count * (all - count) * all_uses * (all - all_uses)).sqrt().max(1.0);
            condition.preference * (hits * all - count * all_uses) / spread
        };
        let best = conditions.iter().map(|it| (rate(it), it)).min_by(|a, b| b.0.total_cmp(&a.0));
        let Some((rating, condition)) = best.filter(|best| best.0 >= score + SECOND_CONDITION_GAIN) else { break };
        inside.retain(|&at| condition.holds[at]);
        words.push(condition.words.as_str());
        score = rating / condition.preference;
    }
    let percent = |part: f64, whole: f64| match 100.0 * part / whole {
        share if share > 0.0 && share < 1.0 => format!("{:.1}%", share.max(0.1)),
        share => format!("{share:.0}%"),
    };
    let (count, hits) = (inside.len() as f64, uses(&inside));
    match words.join(" and ") {
        _ if score < LEAST_CORRELATION => {
            format!("{} of the times that you can, by no simple rule.", percent(all_uses, all))
        }
        words if hits == count && hits == all_uses => format!("When {words}, and only then."),
        words => {
            let (then, otherwise) = (percent(hits, count), percent(all_uses - hits, all - count));
            format!("When {words} ({then} of such times, and {otherwise} of the others).")
        }
    }
}

/// All that a sentence may say about a site's choices.
fn conditions(site: &ChoiceSite, choices: &[&Choice], observed: &Observed) -> Vec<Condition> {
    let mut all = Vec::new();
    let mut add = |words: String, preference: f64, holds: &dyn Fn(&Choice) -> bool| {
        all.push(Condition { words, holds: choices.iter().map(|choice| holds(choice)).collect(), preference });
    };
    add("the fight opens".into(), 0.98, &|choice| choice.previous.is_none());
    for previous in choices.iter().filter_map(|choice| choice.previous).collect::<BTreeSet<_>>().into_iter().take(64) {
        add(format!("your last move was {}", observed.option(previous).words()), 0.98, &|it| {
            it.previous == Some(previous)
        });
    }
    let variables = parts(&Shape::Struct(site.scope.as_slice().into()));
    for (scalar, (_, shape)) in site.leaves().iter().enumerate() {
        let variable = &variables[variables.partition_point(|it| it.start <= scalar) - 1];
        let (label, unit) = Unit::split_path(&variable.path);
        let path = match variable.shape {
            Shape::Optional(_) if scalar == variable.start => format!("whether there is {}", variable.path.words()),
            Shape::Pool(_) if scalar == variable.start => format!("the size of {}", variable.path.words()),
            Shape::Pool(_) => {
                let face = choices.iter().find_map(|choice| choice.view[scalar - 1]).unwrap_or(Num::ZERO);
                format!("the number of {face}s in {}", variable.path.words())
            }
            _ => label.words().to_owned(),
        };
        let number = |choice: &Choice, scalar: usize| choice.view[scalar].map(Num::to_f64);
        let mut values: Vec<_> = choices.iter().filter_map(|choice| choice.view[scalar]).collect();
        values.sort_by(|a, b| a.compare(*b));
        values.dedup();
        if values.len() < 2 {
            continue;
        }
        match (shape, site.maximum_of(scalar).filter(|&most| choices.iter().all(|it| number(it, most) > Some(0.0)))) {
            (Shape::Int | Shape::Num, Some(most)) => {
                let share = |choice: &Choice| Some(100.0 * number(choice, scalar)? / number(choice, most)?);
                for percent in (1..20).map(|step| f64::from(5 * step)) {
                    add(format!("{path} is below {percent}%"), 1.0, &|it| share(it).is_some_and(|it| it < percent));
                    add(format!("{path} is at least {percent}%"), 1.0, &|it| share(it) >= Some(percent));
                }
            }
            (Shape::Int | Shape::Num, None) => {
                let is_large = values[values.len() - 1].to_f64() - values[0].to_f64() > LARGEST_PORTABLE;
                let preference = if is_large { ACCIDENT_FACTOR } else { 1.0 };
                for limit in thresholds(&values) {
                    let is_least_step = limit == 1.0 || unit.is_some() && limit <= values[1].to_f64();
                    let is_flag = is_least_step && values[0] == Num::ZERO && matches!(shape, Shape::Int);
                    let amount = unit.map_or(limit.to_string(), |it| format!("{} s", limit / it.per_second() as f64));
                    let (below, from) = (format!("below {amount}"), format!("at least {amount}"));
                    let (below, from) = if is_flag { ("0".into(), "above 0".into()) } else { (below, from) };
                    add(format!("{path} is {below}"), preference, &|it| {
                        number(it, scalar).is_some_and(|it| it < limit)
                    });
                    add(format!("{path} is {from}"), preference, &|it| number(it, scalar) >= Some(limit));
                }
            }
            _ => {
                for &value in values.iter().take(MOST_THRESHOLDS) {
                    let name = shape.decode(&[value]).words();
                    add(format!("{path} is {name}"), 1.0, &|it| it.view[scalar] == Some(value));
                    if values.len() > 2 {
                        add(format!("{path} is not {name}"), 0.95, &|it| it.view[scalar].is_some_and(|it| it != value));
                    }
                }
            }
        }
    }
    all
}

/// Round numbers that part some sorted values.
fn thresholds(values: &[Num]) -> Vec<f64> {
    let rounded = |value: f64| format!("{value:.1e}").parse().unwrap_or(value);
    let spaced = values[1..].iter().step_by(values.len().div_ceil(MOST_THRESHOLDS));
    let mut limits: Vec<_> = spaced.map(|value| rounded(value.to_f64())).collect();
    limits.dedup();
    limits
}
