//! Builds a program's MDP, and reads decisions out of it.
//!
//! A node holds only a packed state. What the player sees there is found by running the node's step again.

use super::types::{Decision, Measure, Objective, Policy};
use crate::budget::Budget;
use crate::chain::{Action, Explorer, Graph};
use crate::code::{OFFERS, Op, Pc, Plan};
use crate::numbers::Channel;
use crate::prepared::{Prepared, Purpose, projected};
use crate::step::{Context, Engine, StepConstraints, Stepper};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use theorycraft_ir::{BinaryOp, Control, Diagnostic, Instr, Kind, Limits, Num, Offer, Operand, Oracle, Program, Turn};
use theorycraft_optimizer::{extract_rewards, optimize};

pub const COACH_INSTEAD: &str = "`coach` finds a near-best play, and `improve` a short strategy, at any size of fight";

/// Holds every state that any play can reach, in a program with open choices. Decisions are numbered from 0.
pub struct Mdp {
    pub(super) graph: Graph<f64>,
    pub(super) plan: Arc<Plan>,
    pub(super) objective: Objective,
    /// These tally cells count towards the measure. For a running total, that is one after the rules' own.
    pub(super) counted: Range<usize>,
    /// Holds the node of each decision.
    pub(super) decisions: Vec<u32>,
    /// Each action of each pattern adds this to the measure, with the sign that makes more better.
    pub(super) rewards: Vec<Vec<f64>>,
    oracle: Arc<dyn Oracle>,
    limits: Limits,
    /// Holds the lists of offers, and what the start of the program has worked out.
    stepper: Mutex<Stepper>,
}

impl std::fmt::Debug for Mdp {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Mdp").field("states", &self.states()).field("objective", &self.objective).finish()
    }
}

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
}

/// Advice that rolls would put chance between the parts of a simultaneous choice.
fn without_advice_in_a_game(mut program: Program) -> Program {
    if program.has_opponent() {
        for instr in program.blocks.iter_mut().flat_map(|block| &mut block.instrs) {
            if let Instr::Choose { advised, .. } = instr {
                *advised = Operand::int(0);
            }
        }
    }
    program
}

impl Mdp {
    /// Takes a program as lowered, or a [`theorycraft_ir::Machine::continuation`].
    pub fn new(
        program: &Program,
        args: &[Num],
        objective: &Objective,
        oracle: Arc<dyn Oracle>,
        control: &Control,
    ) -> Result<Mdp, Diagnostic> {
        let scalars = match objective.measure {
            Measure::Chance(scalar) | Measure::Number(scalar) => scalar..scalar + 1,
            Measure::Tally(_) => 0..0,
        };
        let mut optimised = projected(&without_advice_in_a_game(program.bind(args)), scalars);
        let mut counted = if let Measure::Tally(cells) = &objective.measure { cells.clone() } else { 0..0 };
        if let Some(rewarded) = extract_rewards(&optimised) {
            optimised = optimize(&rewarded.program);
            counted = program.tallies.len()..optimised.tallies.len();
        }
        Prepared::new(optimised, Purpose::Mdp).run(|plan| {
            let mut engine = Engine::<f64>::new(plan, &[], &*oracle, control);
            let graph = Explorer::whole_program(&mut engine, &|site| matches!(plan.op(site), Op::Choose { .. }))
                .map_err(|fault| engine.context.budget.explain(fault, COACH_INSTEAD))?;
            let reward = |action: &Action<f64>| objective.reward(&counted, &action.tallies);
            let actions = graph.patterns.iter().map(|pattern| pattern.actions.iter().map(reward));
            Ok(Mdp {
                rewards: actions.map(Iterator::collect).collect(),
                decisions: (0..graph.len() as u32).filter(|&node| graph.node(node).0.advised.is_some()).collect(),
                graph,
                plan: plan.clone(),
                objective: objective.clone(),
                counted: counted.clone(),
                oracle: oracle.clone(),
                limits: control.limits,
                stepper: Mutex::new(engine.stepper),
            })
        })
    }

    /// Returns what a leaf is worth, with the sign that makes more better.
    pub(super) fn terminal_value(&self, leaf: u32) -> f64 {
        let result = self.plan.result(&self.graph.states.state(leaf).collect::<Vec<i64>>());
        result.first().map_or(0.0, |value| self.objective.sign() * value.to_f64())
    }

    pub fn states(&self) -> u64 {
        self.graph.len() as u64
    }

    pub fn decisions(&self) -> usize {
        self.decisions.len()
    }

    /// Says whether the measure is added up as a run goes, so that an option's worth counts from its decision on.
    pub fn is_cumulative(&self) -> bool {
        !self.counted.is_empty()
    }

    /// Returns the decision that every run meets before any roll, if there is one.
    pub fn first_decision(&self) -> Option<usize> {
        let only_next = |node: &u32| if let [next] = self.graph.node(*node).1 { Some(*next) } else { None };
        let mut path = std::iter::successors(Some(0), only_next).take(self.graph.len());
        path.find_map(|node| self.decisions.binary_search(&node).ok())
    }

    /// Works the decision out anew on each call, in about a microsecond.
    pub fn decision(&self, index: usize) -> Decision {
        self.replay(index, |stepper, pc| {
            let Op::Choose { site, view, .. } = self.plan.op(pc) else { unreachable!("a decision comes to a choice") };
            let input_box = &mut StepConstraints::default().input_box;
            let (pattern, _) = self.graph.node(self.decisions[index]);
            let mut view: Vec<Option<Num>> =
                view.iter().map(|entry| entry.map(|pair| stepper.num(&pair, input_box))).collect();
            let width: usize = self.plan.program.sites[*site as usize].scope.iter().map(|(_, it)| it.width()).sum();
            for (bottom, entry) in view.split_off(width).into_iter().zip(&mut view) {
                *entry = entry.zip(bottom).and_then(|(top, bottom)| BinaryOp::Div.apply(Kind::Num, top, bottom).ok());
            }
            Decision {
                site: *site as usize,
                view,
                offers: stepper.offers.offers(stepper.get(OFFERS).value),
                advised: pattern.advised.unwrap_or(0) as usize,
            }
        })
    }

    /// Returns a decision's site, and the offer that `policy` takes there. It is quicker than the whole
    /// [`Mdp::decision`].
    pub fn taken(&self, index: usize, policy: &Policy) -> (usize, Offer) {
        self.replay(index, |stepper, pc| {
            let Op::Choose { site, .. } = self.plan.op(pc) else { unreachable!("a decision comes to a choice") };
            (*site as usize, stepper.offers.nth(stepper.get(OFFERS).value, policy.0[index] as usize))
        })
    }

    pub(super) fn turn(&self, index: usize) -> Turn {
        self.replay(index, |_, pc| {
            let Op::Choose { site, .. } = self.plan.op(pc) else { unreachable!("a decision comes to a choice") };
            self.plan.program.sites[*site as usize].turn
        })
    }

    /// Returns what a decision's node adds to the measure on the way to its choice.
    pub(super) fn tallied_before(&self, index: usize) -> f64 {
        let counted = |(cell, amount): &(u32, Num)| self.counted.contains(&(*cell as usize)).then(|| amount.to_f64());
        self.replay(index, |stepper, _| stepper.tallied.iter().filter_map(counted).sum())
    }

    /// Runs a decision's node as far as its choice.
    fn replay<T>(&self, index: usize, read: impl FnOnce(&Stepper, Pc) -> T) -> T {
        let stepper = &mut self.stepper.lock().unwrap_or_else(PoisonError::into_inner);
        let node = self.decisions[index];
        let mut site = self.graph.states.location(node).site;
        stepper.load(&self.plan.site(site).live, &self.graph.states.state(node).collect::<Vec<i64>>());
        stepper.tallied.clear();
        if !matches!(self.plan.op(site), Op::Choose { .. }) {
            let budget = Budget::new(&Control::new(self.limits));
            let mut context = Context { plan: &self.plan, oracle: &*self.oracle, budget };
            site = stepper
                .resume(&mut context, &mut StepConstraints::default(), site, 0)
                .expect("this step has been taken before");
        }
        read(stepper, site)
    }
}
