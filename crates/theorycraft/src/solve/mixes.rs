//! The mixed play at simultaneous choices, in the rules' own names.

use super::decisions::{Describer, MOST_DECISIONS};
use crate::Value;
use indexmap::IndexMap;
use serde::Serialize;
use theorycraft_exact::{Mixture, Solution};
use theorycraft_ir as ir;

/// How one side plays in a state where both choose at the same moment.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Mix {
    /// The side's first part of the `choose`, as `function.variable`.
    pub at: String,
    /// The side plays against the goal.
    pub opposing: bool,
    /// The variables in scope that vary and that matter.
    pub state: IndexMap<String, Value>,
    /// How often a run meets it, on average.
    pub visits: f64,
    /// The options that the side takes. Where it has several parts, an option is the list of its picks.
    pub options: Vec<Share>,
    /// The player's names for what is chosen, and for each variable of `state`.
    #[serde(skip)]
    pub(super) labels: (String, Vec<String>),
}

/// One option of a [`Mix`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Share {
    /// The option.
    pub option: Value,
    /// The probability with which it is taken.
    pub p: f64,
}

impl Describer<'_> {
    /// Both sides' play at the commonest simultaneous choices.
    pub fn mixes(&self, solution: &Solution) -> Vec<Mix> {
        let visits = |mixture: &Mixture| solution.occupancy.visits[mixture.decision];
        let mut busiest: Vec<_> = solution.mixtures.iter().filter(|mixture| visits(mixture) > 0.0).collect();
        busiest.sort_by(|a, b| visits(b).total_cmp(&visits(a)));
        let sides = busiest.into_iter().take(MOST_DECISIONS).flat_map(|mixture| [(mixture, 0), (mixture, 1)]);
        sides.map(|(mixture, side)| self.mix(mixture, side, visits(mixture))).collect()
    }

    fn mix(&self, mixture: &Mixture, side: usize, visits: f64) -> Mix {
        let site = |&(decision, _): &(usize, usize)| &self.program.sites[self.game.decision(decision).site];
        let value = |pick: &(usize, usize)| site(pick).option.decode(&self.game.decision(pick.0).offers[pick.1].value);
        let share = |(picks, p): &(Vec<_>, f64)| {
            let option =
                if let [only] = &picks[..] { value(only) } else { ir::Value::List(picks.iter().map(value).collect()) };
            Share { option: Value(option), p: *p }
        };
        let (ways, state) = (&mixture.sides[side], self.state(&self.game.decision(mixture.decision)));
        let label = ways[0].0.iter().map(|pick| site(pick).label.words()).collect::<Vec<_>>().join(" and ");
        Mix {
            at: site(&ways[0].0[0]).name.to_string(),
            opposing: side == 1,
            labels: (label, state.iter().map(|(path, _)| path.words().into()).collect()),
            state: state.into_iter().map(|(path, value)| (path.to_string(), value)).collect(),
            visits,
            options: ways.iter().filter(|(_, p)| *p > 0.0).map(share).collect(),
        }
    }
}
