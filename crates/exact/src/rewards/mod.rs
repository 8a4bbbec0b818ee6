//! A running total as the reward of a Markov chain that does not hold it.
//!
//! The total may have no bound while the chain is finite. Its mean and variance then follow from linear equations
//! (Kemeny and Snell, *Finite Markov Chains*, 1960), and its distribution from one pass over its values.
//!
//! Every reward is on a state of its own, which has one transition and no chance in it. So a transition's reward is
//! known in full, and not only as a mean.

mod moments;
mod totals;

pub use moments::Moments;
pub use totals::{Bin, Coarse};

use crate::chain::{Explorer, Graph};
use crate::code::{Pc, Plan};
use crate::fault::Fault;
use crate::numbers::Weight;
use crate::prepared::{Prepared, Purpose};
use crate::step::{Engine, StepConstraints};
use std::sync::Arc;
use theorycraft_ir::{
    Block, BlockId, Control, Diagnostic, Exit, Instr, Kind, Num, Operand, Oracle, Program, Roll, Span,
};
use theorycraft_optimizer::{extract_rewards, optimize};

/// Holds a program whose one result has a running total in it that a `while` loop carries.
pub struct RewardModel(Prepared);

/// Holds every state of a [`RewardModel`].
pub struct RewardChain<W> {
    graph: Graph<W>,
    plan: Arc<Plan>,
    /// No probability and no reward was a double.
    is_exact: bool,
    /// Lists the states at which rewards are paid, each with the amount and the next state.
    payments: Vec<Payment>,
}

struct Payment {
    node: u32,
    amount: Num,
    next: u32,
}

impl RewardModel {
    /// Takes an optimised program without parameters.
    pub fn new(program: &Program) -> Option<RewardModel> {
        let mut program = program.clone();
        program.blocks.iter_mut().for_each(|block| block.instrs.retain(|instr| !matches!(instr, Instr::Tally { .. })));
        let rewarded = extract_rewards(&optimize(&program)).filter(|rewarded| rewarded.spans_while)?;
        Some(RewardModel(Prepared::new(optimize(&rewarded.program), Purpose::RewardChain)))
    }

    pub fn explore<W: Weight>(&self, oracle: &dyn Oracle, control: &Control) -> Result<RewardChain<W>, Diagnostic> {
        self.0.run(|plan| RewardChain::new(plan, oracle, control).map_err(Diagnostic::from))
    }
}

impl<W: Weight> RewardChain<W> {
    fn new(plan: &Arc<Plan>, oracle: &dyn Oracle, control: &Control) -> Result<RewardChain<W>, Fault> {
        let mut engine = Engine::<W>::new(plan, &[], oracle, control);
        let mut explorer = Explorer::of_program(&engine);
        while !explorer.explore_portion(&mut engine, &|site| plan.loop_at(site).is_some())? {}
        let graph = explorer.graph;
        let mut payments = Vec::new();
        for node in 0..graph.len() as u32 {
            let (pattern, targets) = graph.node(node);
            if pattern.actions.first().is_some_and(|action| !action.tallies.is_empty()) {
                let state: Vec<i64> = graph.states.state(node).collect();
                let amount = engine.first_tally(graph.states.location(node).site, &state)?;
                payments.push(Payment { node, amount, next: targets[0] });
            }
        }
        let is_exact = W::EXACT && !engine.rounded && !payments.iter().any(|payment| payment.amount.is_double());
        Ok(RewardChain { graph, plan: plan.clone(), is_exact, payments })
    }

    pub fn states(&self) -> u64 {
        self.graph.len() as u64
    }

    /// Returns the part of the result that is returned at a final state.
    fn returned(&self, node: u32) -> Num {
        self.plan.result(&self.graph.states.state(node).collect::<Vec<i64>>())[0]
    }
}

impl<W: Weight> Engine<'_, W> {
    /// Returns the amount that a state at the head of an isolated tally is about to pay.
    fn first_tally(&mut self, head: Pc, state: &[i64]) -> Result<Num, Fault> {
        let mut constraints = StepConstraints::default();
        self.stepper.load(&self.context.plan.site(head).live, state);
        let roll = self.stepper.resume(&mut self.context, &mut constraints, head, 0)?;
        self.stepper.resume(&mut self.context, &mut constraints, roll, 0)?;
        Ok(self.stepper.tallied[0].1)
    }
}

/// Puts each tally in a loop of its own, which runs once. The engine keeps a state at the head of every loop that
/// rolls, so the state before the payment leads straight to the state after it.
pub fn isolate_tallies(program: &mut Program) {
    let is_payment = |instr: &Instr| matches!(instr, Instr::Tally { amount, .. } if *amount != Operand::int(0));
    for index in 0..program.blocks.len() {
        while let Some(at) = program.blocks[index].instrs.iter().rposition(is_payment) {
            let [head, pay, rest] = [0, 1, 2].map(|offset| BlockId(program.blocks.len() as u32 + offset));
            let block = &mut program.blocks[index];
            let after = Block {
                instrs: block.instrs.split_off(at + 1),
                exit: std::mem::replace(&mut block.exit, Exit::Jump(head)),
            };
            let Some(Instr::Tally { first, key, amount }) = block.instrs.pop() else { unreachable!("it was found") };
            let [is_due, due, unused] =
                [Kind::Int, program.kind_of(amount), Kind::Int].map(|kind| program.add_slot(kind));
            let (zero, span) = (Operand::int(0), Span::default());
            let set =
                |flag: i64, from| [Instr::Copy { to: is_due, from: Operand::int(flag) }, Instr::Copy { to: due, from }];
            program.blocks[index].instrs.extend(set(1, amount));
            let roll = Instr::Roll { to: unused, roll: Roll::Uniform { low: zero, high: zero }, span };
            let payment = [roll, Instr::Tally { first, key, amount: due.into() }].into_iter().chain(set(0, zero));
            program.blocks.extend([
                Block {
                    instrs: vec![Instr::Step { bounded: false, span }],
                    exit: Exit::Branch { condition: is_due.into(), then: pay, otherwise: rest },
                },
                Block { instrs: payment.collect(), exit: Exit::Jump(head) },
                after,
            ]);
        }
    }
}
