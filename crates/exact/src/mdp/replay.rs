//! A decision is stored as a packed state. What the player sees there is found by running its step again.

use super::types::Decision;
use crate::code::{OFFERS, Op, Pc, Plan};
use crate::step::{Context, InputBox, StepConstraints, Stepper};
use std::ops::Range;
use theorycraft_ir::{BinaryOp, Kind, Num};

/// Runs a decision's state as far as its choice, and returns where that is.
pub fn run_to_choice(context: &mut Context<'_>, stepper: &mut Stepper, site: Pc, state: &[i64]) -> Pc {
    stepper.load(&context.plan.site(site).live, state);
    stepper.tallied.clear();
    if matches!(context.plan.op(site), Op::Choose { .. }) {
        return site;
    }
    stepper.resume(context, &mut StepConstraints::default(), site, 0).expect("this step has been taken before")
}

/// Returns what the last step has added to these cells.
pub fn tallied(stepper: &Stepper, cells: &Range<usize>) -> f64 {
    stepper.tallied.iter().filter(|(cell, _)| cells.contains(&(*cell as usize))).map(|(_, it)| it.to_f64()).sum()
}

/// Reads what the player sees at the choice at `pc`, whose state is loaded.
pub fn decision_at(plan: &Plan, stepper: &Stepper, pc: Pc, advised: usize) -> Decision {
    let Op::Choose { site, view, .. } = plan.op(pc) else { unreachable!("a decision comes to a choice") };
    let input_box = &mut InputBox::default();
    let mut view: Vec<Option<Num>> = view.iter().map(|entry| entry.map(|pair| stepper.num(&pair, input_box))).collect();
    let width: usize = plan.program.sites[*site as usize].scope.iter().map(|(_, it)| it.width()).sum();
    for (bottom, entry) in view.split_off(width).into_iter().zip(&mut view) {
        *entry = entry.zip(bottom).and_then(|(top, bottom)| BinaryOp::Div.apply(Kind::Num, top, bottom).ok());
    }
    Decision { site: *site as usize, view, offers: stepper.offers.offers(stepper.get(OFFERS).value), advised }
}
