//! Tells where the states of an answer come from, by place and by variable.
//!
//! An answer may take several explorations, such as a trial and then the real one. Each takes its own [`Census`], and
//! the [`StateRecorder`] keeps the largest.

mod distinct;
mod site;

use crate::code::{Op, Pc, Plan};
use site::SiteCensus;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use theorycraft_ir::{Control, Exit, Instr, Operand, Program, Span};

/// Work whose control is recorded by one of these counts its states.
#[derive(Debug, Default)]
pub struct StateRecorder(Mutex<Vec<PlaceCount>>);

#[derive(Clone, Debug)]
pub struct PlaceCount {
    pub span: Span,
    /// A state that is met in several rounds counts in each.
    pub states: u64,
    /// Counts the different states. Where the place stands in the program several times, this and all that follows are
    /// of the copy with most states.
    pub different: u64,
    pub variables: Vec<VariableCount>,
    pub arrays: Vec<ArrayCount>,
}

#[derive(Clone, Debug)]
pub struct VariableCount {
    /// The values that have no name count as one variable.
    pub name: Option<Arc<str>>,
    pub values: u64,
    /// This many different states would be left without it.
    pub without: u64,
    pub is_whole: bool,
    /// A roll, a test or a choice depends on it.
    pub steers: bool,
}

#[derive(Clone, Debug)]
pub struct ArrayCount {
    pub name: String,
    /// This many different states would be left if its elements were in order.
    pub sorted: u64,
}

impl StateRecorder {
    /// The place with most states comes first.
    pub fn places(&self) -> Vec<PlaceCount> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// It is handed to its recorder when it is dropped, so that work which fails is counted too.
pub struct Census {
    recorder: Arc<StateRecorder>,
    steers: Vec<bool>,
    sites: BTreeMap<Pc, SiteCensus>,
}

impl Census {
    /// Gives nothing unless the states are to be counted.
    pub fn new(plan: &Plan, control: &Control) -> Option<Census> {
        Some(Census { recorder: control.recorder()?, steers: steering_slots(&plan.program), sites: BTreeMap::new() })
    }

    pub fn add(&mut self, plan: &Plan, site: Pc, state: &[i64]) {
        if site != 0 && !matches!(plan.op(site), Op::End) {
            self.sites.entry(site).or_insert_with(|| SiteCensus::new(plan, site, &self.steers)).add(state);
        }
    }
}

impl Drop for Census {
    fn drop(&mut self) {
        let (mut sites, mut places) = (self.sites.values().collect::<Vec<_>>(), Vec::<PlaceCount>::new());
        sites.sort_by_key(|site| Reverse(site.states));
        for site in sites.into_iter().map(SiteCensus::count) {
            match places.iter_mut().find(|place| place.span == site.span) {
                Some(place) => place.states += site.states,
                None => places.push(site),
            }
        }
        places.sort_by_key(|place| Reverse(place.states));
        let total = |places: &[PlaceCount]| places.iter().map(|place| place.states).sum::<u64>();
        let mut kept = self.recorder.0.lock().unwrap_or_else(PoisonError::into_inner);
        if total(&places) > total(&kept) {
            *kept = places;
        }
    }
}

/// Marks the slots on which more than the result and the tallies may depend.
fn steering_slots(program: &Program) -> Vec<bool> {
    let (mut steers, mut pending) = (vec![false; program.slots.len()], Vec::<Operand>::new());
    let mut sources = vec![Vec::new(); program.slots.len()];
    for instr in program.instrs() {
        match instr {
            Instr::Tally { .. } => {}
            Instr::Roll { .. } | Instr::Offer { .. } | Instr::Choose { .. } => {
                instr.for_each_operand(|&it| pending.push(it))
            }
            _ => instr.targets().iter().for_each(|to| instr.for_each_operand(|&it| sources[to.index()].push(it))),
        }
        // A test that has become a conditional move is still a test.
        pending.extend(if let Instr::Select { index, .. } = instr { Some(*index) } else { None });
    }
    let tests = program.blocks.iter().filter(|block| !matches!(block.exit, Exit::Return(_)));
    pending.extend(tests.flat_map(|block| block.exit.operands()));
    while let Some(operand) = pending.pop() {
        if let Some(slot) = operand.slot().filter(|slot| !std::mem::replace(&mut steers[slot.index()], true)) {
            pending.extend(&sources[slot.index()]);
        }
    }
    steers
}
