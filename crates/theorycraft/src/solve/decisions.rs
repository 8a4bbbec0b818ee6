//! A policy's decisions, in the rules' own names.

use crate::distribution::{Part, parts};
use crate::grid::Decisions;
use crate::{Grid, Value};
use indexmap::IndexMap;
use serde::Serialize;
use std::collections::BTreeMap;
use theorycraft_exact::{self as exact, Evaluation, Loss, Mdp, VisitedDecision};
use theorycraft_ir::{ChoiceSite, Label, Num, Offer, Program, Shape};

pub(super) const MOST_DECISIONS: usize = 8;
/// How many decisions are looked at, to find those worth showing and the variables that tell them apart.
const SAMPLE: usize = 4_000;
/// Past this many visited decisions, counting the options would take longer than it is worth.
const MOST_COUNTED: usize = 200_000;
/// The same holds for looking for grids, past this many decisions.
pub(super) const MOST_IN_GRIDS: usize = 100_000;
/// Worths that differ by no more than this share are equal but for rounding.
const TIE: f64 = 1e-12;

/// A state in which the player chooses.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Decision {
    /// The `choose`, as `function.variable`.
    pub at: String,
    /// It is made against the goal.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub opposing: bool,
    /// The variables in scope that vary and that matter.
    pub state: IndexMap<String, Value>,
    /// How often a run meets it, on average.
    pub visits: f64,
    /// The option that the best play takes.
    pub best: Value,
    /// Each legal option, if play is perfect afterwards. A tally or a running total counts from here on.
    pub options: Vec<Worth>,
    /// The player's name for what is chosen.
    #[serde(skip)]
    pub(super) label: String,
    /// The player's name for each variable of `state`.
    #[serde(skip)]
    pub(super) state_labels: Vec<String>,
}

/// What an option leads to.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Worth {
    /// The option.
    pub option: Value,
    /// The goal's mean after it: NaN, or null in JSON, if the run may then never end.
    pub value: f64,
    /// The standard error, if it was sampled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr: Option<f64>,
}

/// A decision at which a strategy falls short of the best play.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Mistake {
    /// The state, with its visits under the strategy.
    #[serde(flatten)]
    pub decision: Decision,
    /// The option that the strategy takes.
    pub taken: Value,
    /// What one visit loses.
    pub regret: f64,
}

/// How often a policy takes an option.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Usage {
    /// The `choose`, as `function.variable`.
    pub at: String,
    /// It is taken against the goal.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub opposing: bool,
    /// The option.
    pub option: Value,
    /// Per run, on average.
    pub times: f64,
    #[serde(skip)]
    pub(super) label: String,
}

fn label_of(site: &ChoiceSite) -> String {
    format!("{}{}", if site.turn.is_opposing { "the opponent's " } else { "" }, site.label.words())
}

pub(super) struct Describer<'a> {
    pub program: &'a Program,
    pub game: &'a Mdp,
    best: &'a Evaluation,
    sample: Vec<exact::Decision>,
}

impl<'a> Describer<'a> {
    pub fn new(program: &'a Program, game: &'a Mdp, best: &'a Evaluation) -> Describer<'a> {
        let stride: usize = game.decisions().div_ceil(SAMPLE) | 1;
        let sample = (0..game.decisions()).step_by(stride).map(|index| game.decision(index)).collect();
        Describer { program, game, best, sample }
    }

    pub fn most_visited(&self, visits: &[f64]) -> Vec<Decision> {
        let order = |a: &usize, b: &usize| visits[*b].total_cmp(&visits[*a]).then(a.cmp(b));
        let mut busiest: Vec<usize> = Vec::new();
        for first in (0..visits.len()).step_by(16 * SAMPLE) {
            busiest.extend((first..visits.len().min(first + 16 * SAMPLE)).filter(|&index| visits[index] > 0.0));
            if busiest.len() > SAMPLE {
                busiest.select_nth_unstable_by(SAMPLE, order);
                busiest.truncate(SAMPLE);
            }
        }
        busiest.sort_unstable_by(order);
        let real = busiest.into_iter().filter(|&index| self.game.decision(index).offers.len() > 1);
        real.take(MOST_DECISIONS).map(|index| self.describe(index, visits[index])).collect()
    }

    /// `visits` leaves out the simultaneous choices.
    pub fn usage(&self, visits: &[f64], solution: &exact::Solution) -> Vec<Usage> {
        let visited = || visits.iter().enumerate().filter(|(_, times)| **times > 0.0);
        if visited().nth(MOST_COUNTED).is_some() || solution.mixtures.len() > MOST_COUNTED {
            return Vec::new();
        }
        let mut taken: Vec<(usize, Offer, f64)> = Vec::new();
        for (index, &times) in visited() {
            let (site, offer) = self.game.taken(index, &self.best.policy);
            taken.push((site, offer, times));
        }
        for mixture in &solution.mixtures {
            let times = solution.occupancy.visits[mixture.decision];
            for (picks, p) in mixture.sides.iter().flatten().filter(|(_, p)| times * p > 0.0) {
                for &(index, offer) in picks {
                    let mut decision = self.game.decision(index);
                    taken.push((decision.site, decision.offers.swap_remove(offer), times * p));
                }
            }
        }
        usage(self.program, taken)
    }

    /// They cover every decision that any play can reach. Options that tie may stand for one another.
    pub fn grids(&self, solution: &exact::Solution) -> Vec<Grid> {
        if self.game.decisions() > MOST_IN_GRIDS || !solution.mixtures.is_empty() {
            return Vec::new();
        }
        // An option that only stalls is worth as much as the best one, but a play made of such options never ends.
        let (mut all, may_tie) = (Decisions::new(self.program, false), !solution.can_stall);
        for index in 0..self.game.decisions() {
            let exact::Decision { site, view, offers, .. } = self.game.decision(index);
            if offers.len() > 1 {
                let worths = self.game.q_values(self.best, index);
                let taken = self.best.policy.0[index] as usize;
                let ties = |&at: &usize| {
                    at == taken || may_tie && (worths[at] - worths[taken]).abs() <= TIE * worths[taken].abs()
                };
                let option = |at: usize| Value(self.program.sites[site].option.decode(&offers[at].value));
                all.add(site, view, (0..offers.len()).filter(ties).map(option));
            }
        }
        all.grids()
    }

    pub fn mistake(&self, loss: &Loss) -> Mistake {
        let decision: Decision = self.describe(loss.decision, loss.visits);
        Mistake { taken: decision.options[loss.taken].option.clone(), regret: loss.regret, decision }
    }

    fn describe(&self, index: usize, visits: f64) -> Decision {
        let (decision, q_values) = (self.game.decision(index), self.game.q_values(self.best, index));
        let best = self.best.policy.0[index] as usize;
        describe(self.program, &self.sample, VisitedDecision { decision, visits, q_values, best })
    }

    pub fn state(&self, decision: &exact::Decision) -> Vec<(Label, Value)> {
        telling_variables(self.program, &self.sample, decision)
    }
}

/// Adds up how often each option is taken at each site.
pub(super) fn usage(program: &Program, taken: Vec<(usize, Offer, f64)>) -> Vec<Usage> {
    let mut totals: BTreeMap<usize, IndexMap<Vec<Num>, f64>> = BTreeMap::new();
    for (site, offer, times) in taken {
        *totals.entry(site).or_default().entry(offer.value).or_default() += times;
    }
    let of_site = |(site, options): (usize, IndexMap<Vec<Num>, f64>)| {
        let site: &ChoiceSite = &program.sites[site];
        let usage = |(option, times): (Vec<Num>, f64)| Usage {
            at: site.name.to_string(),
            option: Value(site.option.decode(&option)),
            times,
            opposing: site.turn.is_opposing,
            label: label_of(site),
        };
        options.sorted_by(|_, a, _, b| b.total_cmp(a)).map(usage)
    };
    totals.into_iter().flat_map(of_site).collect()
}

pub(super) fn describe(program: &Program, sample: &[exact::Decision], visited: VisitedDecision) -> Decision {
    let VisitedDecision { decision, visits, q_values, best } = visited;
    let site: &ChoiceSite = &program.sites[decision.site];
    let worth =
        |(offer, value): (&Offer, f64)| Worth { option: Value(site.option.decode(&offer.value)), value, stderr: None };
    let options: Vec<Worth> = decision.offers.iter().zip(q_values).map(worth).collect();
    let state = telling_variables(program, sample, &decision);
    Decision {
        at: site.name.to_string(),
        opposing: site.turn.is_opposing,
        state_labels: state.iter().map(|(path, _)| path.words().into()).collect(),
        state: state.into_iter().map(|(path, value)| (path.to_string(), value)).collect(),
        visits,
        best: options[best].option.clone(),
        options,
        label: label_of(site),
    }
}

/// Returns the variables in scope that matter at a decision, and that vary within the sample.
fn telling_variables(program: &Program, sample: &[exact::Decision], decision: &exact::Decision) -> Vec<(Label, Value)> {
    let scope = Shape::Struct(program.sites[decision.site].scope.as_slice().into());
    let telling = |part: Part| -> Option<(Label, Value)> {
        let range = part.start..part.start + part.shape.width();
        let own: &[Option<Num>] = &decision.view[range.clone()];
        let mut others = sample.iter().filter(|other| other.site == decision.site);
        let varies: bool = others.any(|other| other.view[range.clone()] != *own);
        let scalars: Vec<Num> = own.iter().map(|scalar| scalar.unwrap_or(Num::ZERO)).collect();
        (varies && own.iter().any(Option::is_some)).then(|| (part.path, Value(part.shape.decode(&scalars))))
    };
    parts(&scope).into_iter().filter_map(telling).collect()
}
