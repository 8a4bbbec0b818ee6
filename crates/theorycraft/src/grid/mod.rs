//! A play as a grid, like a blackjack card, where a decision turns on one or two variables.

mod layout;
mod search;

use crate::Value;
use indexmap::IndexMap;
use serde::Serialize;
use theorycraft_ir::{ChoiceSite, Num, Program};

/// The options of one `choose`, by one variable down and another across.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Grid {
    /// The `choose`, as `function.variable`.
    pub at: String,
    /// A third variable with few values gives a grid for each. This is its value here.
    pub when: IndexMap<String, Value>,
    /// The variable down the side.
    pub rows: Axis,
    /// The variable along the top, if there are two.
    pub columns: Option<Axis>,
    /// For each row and column, an option that is best throughout. There is none where no choice was met.
    pub options: Vec<Vec<Option<Value>>>,
    /// The player's names for what is chosen, and for the third variable.
    #[serde(skip)]
    labels: [String; 2],
}

/// One side of a [`Grid`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Axis {
    /// The variable.
    pub name: String,
    /// The first and the last value of each row or column.
    pub ranges: Vec<[Value; 2]>,
    #[serde(skip)]
    label: String,
}

/// Collects decisions, and finds the grids that hold for all of them.
pub(crate) struct Decisions<'a> {
    program: &'a Program,
    /// They are only a sample, so a grid must rest on several for each cell.
    is_sample: bool,
    sites: IndexMap<usize, SiteDecisions>,
}

#[derive(Default)]
struct SiteDecisions {
    options: indexmap::IndexSet<Value>,
    /// Each has its view, and a bit for each option that is as good as any.
    all: Vec<(Vec<Option<Num>>, u64)>,
}

impl<'a> Decisions<'a> {
    pub fn new(program: &'a Program, is_sample: bool) -> Decisions<'a> {
        Decisions { program, is_sample, sites: IndexMap::new() }
    }

    /// Adds a decision that had more than one legal option.
    pub fn add(&mut self, site: usize, view: Vec<Option<Num>>, best: impl Iterator<Item = Value>) {
        let known = self.sites.entry(site).or_default();
        let bits = best.map(|option| 1u64.checked_shl(known.options.insert_full(option).0 as u32).unwrap_or(0));
        let bits = bits.fold(0, |all, bit| all | bit);
        known.all.push((view, bits));
    }

    pub fn grids(&self) -> Vec<Grid> {
        let is_own = |site: &ChoiceSite| !site.turn.is_opposing && !site.turn.has_sequel;
        let sites = self.sites.iter().map(|(&site, decisions)| (&self.program.sites[site], decisions));
        sites
            .filter(|it| is_own(it.0))
            .flat_map(|(site, decisions)| search::grids(site, decisions, self.is_sample))
            .collect()
    }
}
