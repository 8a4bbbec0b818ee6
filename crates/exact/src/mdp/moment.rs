//! A simultaneous choice. The graph has it as a small tree of decisions, with the own side's first.
//!
//! The tree's root is given other actions, so that the opponent cannot reply to a pick that it has not seen: one for
//! each cell of the matrix, one for each row against the opponent's mix, one for each column against the own side's,
//! and one for both mixes together.

use super::model::Mdp;
use super::types::{Mixture, Pick};
use crate::chain::{Action, Pattern};
use std::ops::Range;
use theorycraft_ir::Turn;

#[derive(Clone)]
pub struct Moment {
    pub root: u32,
    /// The picks that lead to each cell, row by row.
    cells: Vec<Vec<Pick>>,
    /// How many of each cell's picks are the own side's.
    own_picks: usize,
    /// The probabilities of the rows, and those of the columns.
    pub mixes: [Vec<f64>; 2],
}

impl Moment {
    /// There is none unless an opposing choice is made together with this decision. `turns` has one for each decision.
    pub fn at(mdp: &Mdp, decision: usize, turns: &[Turn]) -> Option<Moment> {
        (turns[decision] == Turn { is_opposing: false, has_sequel: true }).then_some(())?;
        let (mut cells, mut path) = (Vec::new(), Vec::new());
        add_cells(mdp, decision, turns, &mut path, &mut cells);
        let own_picks = cells[0].iter().position(|pick| turns[pick.0].is_opposing)?;
        let columns = cells.iter().take_while(|cell| cell[..own_picks] == cells[0][..own_picks]).count();
        let mixes = [cells.len() / columns, columns].map(|count| vec![1.0 / count as f64; count]);
        Some(Moment { root: mdp.decisions[decision], cells, own_picks, mixes })
    }

    pub fn drop_shares_below(&mut self, least: f64, side: usize) {
        let kept: f64 = self.mixes[side].iter().filter(|&&share| share >= least).sum();
        if kept > 0.0 {
            self.mixes[side].iter_mut().for_each(|share| *share = if *share >= least { *share / kept } else { 0.0 });
        }
    }

    pub fn cell_actions(&self) -> Range<u32> {
        0..self.cells.len() as u32
    }

    /// The actions of a side that replies to the other's mix.
    pub fn replies(&self, side: usize) -> Range<u32> {
        let first = self.cells.len() + if side == 0 { 0 } else { self.mixes[0].len() };
        first as u32..(first + self.mixes[side].len()) as u32
    }

    pub fn played_action(&self) -> u32 {
        self.replies(1).end
    }

    /// The root's new actions, and the targets of their edges.
    pub fn node(&self, mdp: &Mdp) -> (u32, Pattern<f64>, Vec<u32>) {
        let (mut pattern, mut targets) = (Pattern { total: 1.0, advised: Some(0), ..Pattern::default() }, Vec::new());
        let [rows, columns] = &self.mixes;
        let cell = |row: usize, column: usize| row * columns.len() + column;
        let mut add = |shares: &mut dyn Iterator<Item = (usize, f64)>| {
            let (first, mut tallies) = (targets.len(), mdp.graph.node(self.root).0.actions[0].tallies.clone());
            for (cell, share) in shares.filter(|(_, share)| *share > 0.0) {
                let (decision, offer) = self.cells[cell][self.cells[cell].len() - 1];
                let (last, its_targets) = mdp.graph.node(mdp.decisions[decision]);
                let Action { edges, tallies: own } = &last.actions[offer];
                targets.extend(&its_targets[edges.clone()]);
                pattern.weights.extend(last.weights[edges.clone()].iter().map(|weight| share * weight / last.total));
                for &(channel, amount) in own {
                    match tallies.binary_search_by_key(&channel, |known| known.0) {
                        Ok(at) => tallies[at].1 += share * amount,
                        Err(at) => tallies.insert(at, (channel, share * amount)),
                    }
                }
            }
            pattern.actions.push(Action { edges: first..targets.len(), tallies });
        };
        (0..self.cells.len()).for_each(|cell| add(&mut [(cell, 1.0)].into_iter()));
        (0..rows.len()).for_each(|row| add(&mut (0..).map(|column| cell(row, column)).zip(columns.iter().copied())));
        (0..columns.len()).for_each(|column| add(&mut (0..).map(|row| cell(row, column)).zip(rows.iter().copied())));
        add(&mut (0..).zip(rows.iter().flat_map(|row| columns.iter().map(move |column| row * column))));
        (self.root, pattern, targets)
    }

    /// The first pick of each row.
    pub fn openings(&self) -> impl Iterator<Item = usize> {
        self.cells.chunks(self.mixes[1].len()).map(|row| row[0][0].1)
    }

    pub fn into_mixture(self) -> Mixture {
        let Moment { cells, own_picks, mixes: [rows, columns], .. } = self;
        let of_row = |row: &[Vec<Pick>]| row.iter().map(|cell| cell[own_picks..].to_vec()).collect();
        let replies: Vec<Vec<_>> = cells.chunks(columns.len()).map(of_row).collect();
        let own = cells.chunks(columns.len()).map(|row| row[0][..own_picks].to_vec()).zip(rows).collect();
        Mixture { decision: cells[0][0].0, sides: [own, replies[0].iter().cloned().zip(columns).collect()], replies }
    }
}

fn add_cells(mdp: &Mdp, decision: usize, turns: &[Turn], path: &mut Vec<Pick>, cells: &mut Vec<Vec<Pick>>) {
    let (pattern, targets) = mdp.graph.node(mdp.decisions[decision]);
    for (offer, action) in pattern.actions.iter().enumerate() {
        path.push((decision, offer));
        if turns[decision].has_sequel {
            // Nothing that matters happens between two parts, so any path leads to the next.
            let mut nodes = std::iter::successors(Some(targets[action.edges.start]), |&node| {
                mdp.graph.node(node).1.first().copied()
            });
            let next = nodes.find_map(|node| mdp.decisions.binary_search(&node).ok());
            add_cells(mdp, next.expect("another part follows"), turns, path, cells);
        } else {
            cells.push(path.clone());
        }
        path.pop();
    }
}
