//! The optimal policy of a small fight, as a table that a running program can look its state up in.

use crate::advice::{Decided, Decider, advised};
use crate::layout::Layout;
use crate::slice::Slice;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use theorycraft_exact::{Mdp, Objective, Solution};
use theorycraft_ir::{Control, Diagnostic, Num, Oracle, Program, Severity};

/// A fight whose optimal policy is known.
pub struct Solved {
    program: Program,
    layout: Layout,
    /// Its sites are the layout's points, and their views are the layout's variables.
    mdp: Mdp,
    pub solution: Solution,
}

/// The decisions at one point that depend on the same variables.
#[derive(Default)]
struct Table {
    /// Each is a place among the values that the point's decider is given.
    variables: Vec<usize>,
    /// The least and the greatest value of each. The exact engine stops a counter where it no longer matters.
    ranges: Vec<(Num, Num)>,
    /// The values of the variables and then the legal keys, with the keys to take and their weights.
    best: FxHashMap<Box<[Num]>, Mix>,
}

struct Tables(Vec<Table>);

type Mix = Box<[(i64, f64)]>;

impl Solved {
    /// Takes a program as lowered, with open choices and no parameters.
    pub fn new(
        program: &Program,
        objective: &Objective,
        oracle: Arc<dyn Oracle>,
        control: &Control,
    ) -> Result<Solved, Diagnostic> {
        let layout = Layout::new(program, &Slice::new(program, &objective.measure));
        let mut mdp = Mdp::new(&layout.put_in_view(program.clone()), &[], objective, oracle, control)?;
        Ok(Solved { solution: mdp.solve_game(control)?, program: program.clone(), layout, mdp })
    }

    pub fn states(&self) -> u64 {
        self.mdp.states()
    }

    /// Each site and key that the policy takes in some run, however rare.
    pub fn used_options(&self) -> BTreeSet<(usize, i64)> {
        let visited = self.solution.occupancy.visits.iter().enumerate().filter(|(_, visits)| **visits > 0.0);
        let taken = visited.map(|(decision, _)| self.mdp.taken(decision, &self.solution.best.policy));
        taken.map(|(point, offer)| (self.layout.points[point].site, offer.key)).collect()
    }

    /// The weight of each offer that is taken, at the decisions that are parts of simultaneous choices.
    fn mixes(&self) -> Result<FxHashMap<usize, BTreeMap<usize, f64>>, Diagnostic> {
        let mixtures = &self.solution.mixtures;
        let later_parts = mixtures.iter().flat_map(|it| &it.sides[0]).flat_map(|(picks, _)| &picks[1..]);
        let (later_parts, mut all): (BTreeSet<_>, _) = (later_parts.map(|pick| pick.0).collect(), FxHashMap::default());
        for mixture in mixtures.iter().filter(|mixture| !later_parts.contains(&mixture.decision)) {
            let [own, others] = &mixture.sides;
            let replies =
                mixture.replies.iter().map(|replies| replies.iter().zip(others.iter().map(|it| it.1)).collect());
            for ways in replies.chain([own.iter().map(|(picks, p)| (picks, *p)).collect::<Vec<_>>()]) {
                let mut weights = FxHashMap::<usize, BTreeMap<usize, f64>>::default();
                for (picks, p) in ways.into_iter().filter(|(_, p)| *p > 0.0) {
                    picks
                        .iter()
                        .for_each(|&(at, offer)| *weights.entry(at).or_default().entry(offer).or_default() += p);
                }
                // Two moments meet in one decision only if a variable matters to nothing but the first part's options.
                if weights.into_iter().any(|(at, mix)| *all.entry(at).or_insert(mix.clone()) != mix) {
                    let error = Diagnostic::new(Severity::Error, "this game's best mix cannot be played as a strategy");
                    return Err(error.hint("`solve` gives the mix, which a strategy can follow with `chance`"));
                }
            }
        }
        Ok(all)
    }

    /// The program, with the optimal option advised at each choice.
    pub fn advised_program(&self) -> Result<Program, Diagnostic> {
        let policy = &self.solution.best.policy;
        let mixes = self.mixes()?;
        let mixed = mixes.keys().flat_map(|&index| self.mdp.decision(index).offers);
        let taken = (0..self.mdp.decisions()).map(|index| self.mdp.taken(index, policy).1);
        let keys: BTreeSet<_> = taken.chain(mixed).map(|offer| offer.key).collect();
        let mut points: Vec<Vec<Table>> = self.layout.points.iter().map(|_| Vec::new()).collect();
        for (index, &best) in policy.0.iter().enumerate() {
            let decision = self.mdp.decision(index);
            let (tables, view) = (&mut points[decision.site], &decision.view);
            let variables = || (0..view.len()).filter(|&variable| view[variable].is_some());
            let known = tables.iter().position(|table| table.variables.iter().copied().eq(variables()));
            let table = known.unwrap_or_else(|| {
                let ranges = view.iter().flatten().map(|&value| (value, value)).collect();
                tables.push(Table { variables: variables().collect(), ranges, ..Table::default() });
                tables.len() - 1
            });
            let legal: BTreeSet<_> = decision.offers.iter().map(|it| it.key).filter(|key| keys.contains(key)).collect();
            let mix = match mixes.get(&index) {
                Some(mix) => mix.iter().map(|(&offer, &weight)| (decision.offers[offer].key, weight)).collect(),
                None => [(decision.offers[best as usize].key, 1.0)].into(),
            };
            tables[table].insert(view.iter().flatten().copied(), legal, mix);
        }
        advised(&self.program, &self.layout, keys, |point| {
            let mut tables = std::mem::take(&mut points[point]);
            tables.sort_by_key(|table| std::cmp::Reverse(table.variables.len()));
            let read: BTreeSet<_> = tables.iter().flat_map(|table| table.variables.clone()).collect();
            for variable in tables.iter_mut().flat_map(|table| &mut table.variables) {
                *variable = read.range(..*variable).count();
            }
            (Tables(tables), read.iter().map(|&variable| self.layout.points[point].operands[variable]).collect())
        })
    }
}

impl Table {
    fn insert(&mut self, values: impl Iterator<Item = Num>, legal: BTreeSet<i64>, best: Mix) {
        let situation: Box<[Num]> = values.chain(legal.into_iter().map(Num::int)).collect();
        for ((least, most), &value) in self.ranges.iter_mut().zip(&situation) {
            *least = std::cmp::min_by(*least, value, |a, b| a.compare(*b));
            *most = std::cmp::max_by(*most, value, |a, b| a.compare(*b));
        }
        self.best.insert(situation, best);
    }

    fn get(&self, variables: &[Num], legal: &[Num], is_clamped: bool) -> Option<&Mix> {
        let value = |(&variable, &(least, most)): (&usize, &(Num, Num))| match variables[variable] {
            value if is_clamped && value.compare(least).is_lt() => least,
            value if is_clamped && value.compare(most).is_gt() => most,
            value => value,
        };
        let situation: Vec<_> =
            self.variables.iter().zip(&self.ranges).map(value).chain(legal.iter().copied()).collect();
        self.best.get(&situation[..])
    }
}

impl Decider for Tables {
    fn widest_mix(&self) -> usize {
        self.0.iter().flat_map(|table| table.best.values()).map(|mix| mix.len()).max().unwrap_or(1)
    }

    fn decide(&self, legal: &mut dyn Iterator<Item = i64>, variables: &[Num], nth: usize) -> Decided {
        let legal: Vec<_> = legal.map(Num::int).collect();
        let find = |is_clamped| self.0.iter().find_map(|table| table.get(variables, &legal, is_clamped));
        let best = find(false).or_else(|| find(true));
        match best {
            None if !legal.is_empty() => Err("the solved play does not know this position"),
            _ => Ok(best.and_then(|mix| mix.get(nth).copied())),
        }
    }
}
