//! Finds a counterexample to a claim: the rolls of a run that gives false.
//!
//! The distribution tells whether there is one. A depth-first search with iterative deepening then finds it.

use crate::code::{Op, Pc};
use crate::distribution::Distribution;
use crate::fault::Fault;
use crate::odds::SAMPLE_INSTEAD;
use crate::step::{Engine, Rows, StepConstraints};
use crate::tail::CutRule;
use crate::{Exact, Rolled, Witness};
use rustc_hash::FxHashMap;
use theorycraft_ir::{Control, Diagnostic, Num, Oracle};

/// Holds a state on the way, and how far its roll's outcomes have been tried.
struct SearchFrame {
    site: Pc,
    state: Vec<i64>,
    tried: usize,
    rolled: Option<Rolled>,
}

impl Exact {
    /// The program must give a `Bool`. The run that fails is the first with low rolls, among those that are not much
    /// longer than the shortest.
    pub fn witness(&self, args: &[Num], oracle: &dyn Oracle, control: &Control) -> Result<Witness, Diagnostic> {
        let odds: Distribution<f64> =
            self.0.run(|plan| Distribution::new(plan, args, CutRule::WhenHopeless, oracle, control, SAMPLE_INSTEAD))?;
        if odds.outcomes.first().is_some_and(|(scalars, _)| scalars[0] == Num::ZERO) {
            let plan = self.0.as_written();
            let mut engine = Engine::new(&plan, args, oracle, control);
            return search(&mut engine)
                .map(Witness::Fails)
                .map_err(|fault| engine.context.budget.explain(fault, SAMPLE_INSTEAD));
        }
        Ok(match odds {
            Distribution { never_ends: Some(_), .. } => Witness::NeverEnds,
            Distribution { cut: Some(_), .. } => Witness::Unknown,
            _ => Witness::Holds,
        })
    }
}

/// Searches ever deeper, with the lowest outcomes first and with the highest first by turns:
/// what a claim overlooks is mostly an extreme.
fn search(engine: &mut Engine<f64>) -> Result<Vec<Rolled>, Fault> {
    let start = engine.start();
    let (mut depth, mut work) = (32usize, 10_000_000u64);
    loop {
        for descending in [false, true] {
            if let Some(rolls) = depth_first(engine, &start, descending, depth, engine.context.budget.work + work)? {
                return Ok(rolls);
            }
        }
        (depth, work) = (depth.saturating_mul(4), work.saturating_mul(2));
    }
}

fn depth_first(
    engine: &mut Engine<f64>,
    start: &[i64],
    descending: bool,
    depth: usize,
    until: u64,
) -> Result<Option<Vec<Rolled>>, Fault> {
    let plan = engine.context.plan;
    let mut constraints = StepConstraints::default();
    let mut seen: FxHashMap<Pc, Rows> = FxHashMap::default();
    let mut path: Vec<SearchFrame> = vec![SearchFrame { site: 0, state: start.to_vec(), tried: 0, rolled: None }];
    let (mut state, mut bytes) = (Vec::new(), 0u64);
    while let Some(frame) = path.last_mut().filter(|_| engine.context.budget.work < until) {
        engine.stepper.load(&plan.site(frame.site).live, &frame.state);
        let Some(reply) = frame.next_reply(engine, descending)? else {
            path.pop();
            continue;
        };
        let site = engine.stepper.resume(&mut engine.context, &mut constraints, frame.site, reply)?;
        engine.stepper.save(&plan.site(site).live, false, &mut state);
        engine.context.budget.spend(100)?;
        if site == plan.end() {
            if state[0] == 0 {
                return Ok(Some(path.into_iter().filter_map(|frame| frame.rolled).collect()));
            }
        } else if path.len() < depth {
            let rows = seen.entry(site).or_default();
            if rows.len() == rows.insert(&state) {
                bytes += 16 * (state.len() as u64 + 1);
                engine.context.budget.check_room(0, bytes)?;
                path.push(SearchFrame { site, state: state.clone(), tried: 0, rolled: None });
            }
        }
    }
    Ok(None)
}

impl SearchFrame {
    /// Returns the next outcome to try, if one is left. The frame's state must be loaded.
    fn next_reply(&mut self, engine: &mut Engine<f64>, descending: bool) -> Result<Option<i64>, Fault> {
        let plan = engine.context.plan;
        self.tried += 1;
        let Op::Roll { roll, .. } = plan.op(self.site) else { return Ok((self.tried == 1).then_some(0)) };
        let input_box = &mut StepConstraints::default().input_box;
        let table = engine.table(self.site, roll, input_box)?;
        let Some(left) = table.outcomes.len().checked_sub(self.tried) else { return Ok(None) };
        let outcome = table.outcomes[if descending { left } else { self.tried - 1 }].0;
        let roll = roll.map(|pair| engine.stepper.num(pair, input_box));
        self.rolled = Some(Rolled { span: plan.span(self.site), roll, outcome });
        Ok(Some(outcome))
    }
}
