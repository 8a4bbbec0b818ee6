//! Names the state of a fight at its choices.
//!
//! The state is everything that the rest of the run depends on, whether or not it is in scope at the `choose`.
//! Variables go by their names in the rules, so that a play outlives an edit that moves their slots.

use crate::slice::Slice;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use theorycraft_ir::{ChoiceSite, Instr, Kind, Operand, Program, Shape, Slot};
use theorycraft_optimizer::optimize;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Layout {
    pub variables: Vec<Variable>,
    /// There is one for each `Choose`, in the order of the program.
    pub points: Vec<Point>,
    /// A name for each of the program's sites that no other has.
    pub sites: Vec<String>,
    /// Whether each site chooses a number.
    pub is_numeric: Vec<bool>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Variable {
    pub name: String,
    pub kind: Kind,
}

/// One `Choose` instruction.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Point {
    pub site: usize,
    /// Where each variable is. One that plays no part here is the constant 0.
    pub operands: Vec<Operand>,
    /// The live slots that are left out of the state, as they always hold the same constant here.
    pub constants: Vec<(Slot, Operand)>,
}

type Named = Vec<(String, Operand)>;

impl Layout {
    pub fn new(program: &Program, slice: &Slice) -> Layout {
        let choices = program.instrs().filter_map(|instr| match instr {
            Instr::Choose { site, view, .. } => Some((*site, in_view(&program.sites[*site], view))),
            _ => None,
        });
        let (choices, sites): (Vec<(usize, Named)>, _) = (choices.collect(), site_names(program));
        let is_numeric = program.sites.iter().map(|site| matches!(site.option, Shape::Int)).collect();
        let mut layout = Layout { variables: Vec::new(), points: Vec::new(), sites, is_numeric };
        let mut numbers = FxHashMap::default();
        for (point, ((site, view), live)) in choices.iter().zip(&slice.live_at_choices).enumerate() {
            let twins = || choices.iter().filter(|(other, _)| other == site).map(|(_, view)| view);
            // An unrolled loop makes a point of each round, and a constant of its variable.
            let differs =
                |entry: &&(String, Operand)| entry.1.constant().is_some() && !twins().all(|twin| twin.contains(entry));
            let earlier = choices[..point].iter().filter(|(other, _)| other == site).count();
            let mut named = live_names(program, view, live);
            named.extend(view.iter().filter(differs).cloned());
            named.push((format!("at {}", layout.sites[*site]), Operand::int(1)));
            named.push(("copy of the choice".into(), Operand::int(earlier as i64)));
            let mut operands = Vec::new();
            for (name, operand) in named {
                let kind = program.kind_of(operand);
                let number = *numbers.entry((name.clone(), kind == Kind::Num)).or_insert_with(|| {
                    layout.variables.push(Variable { name, kind });
                    layout.variables.len() - 1
                });
                operands.resize(layout.variables.len(), Operand::int(0));
                operands[number] = operand;
            }
            layout.points.push(Point { site: *site, operands, constants: Vec::new() });
        }
        layout.points.iter_mut().for_each(|point| point.operands.resize(layout.variables.len(), Operand::int(0)));
        layout
    }

    /// The program with a site for each point, at which the whole state is in view.
    pub fn put_in_view(&self, mut program: Program) -> Program {
        let scope: Vec<_> = self.variables.iter().map(|it| (it.name.as_str().into(), shape_of(it.kind))).collect();
        let sites = std::mem::take(&mut program.sites);
        for instr in program.blocks.iter_mut().flat_map(|block| &mut block.instrs) {
            if let Instr::Choose { site, view, .. } = instr {
                *view = self.points[program.sites.len()].operands.iter().copied().map(Some).collect();
                program.sites.push(ChoiceSite { scope: scope.clone(), ..sites[*site].clone() });
                *site = program.sites.len() - 1;
            }
        }
        program.blocks[0].instrs.splice(0..0, self.clear_slots(&[]));
        program
    }

    /// Leaves out what the optimiser proves constant, such as a hero's stats, so that a step has them folded in.
    pub fn without_constants(mut self, program: &Program, slice: &Slice) -> Layout {
        let sliced = Program { blocks: slice.blocks.clone(), result: Shape::Num, ..program.clone() };
        let mut views = vec![Vec::new(); self.points.len()];
        let optimised = optimize(&self.put_in_view(sliced));
        for instr in optimised.instrs() {
            if let Instr::Choose { site, view, .. } = instr {
                views[*site].push(view);
            }
        }
        for (point, views) in self.points.iter_mut().zip(views).filter(|(_, views)| !views.is_empty()) {
            for (variable, operand) in point.operands.iter_mut().enumerate() {
                if let (Some(slot), Some(constant @ Operand::Const(_))) = (operand.slot(), views[0][variable])
                    && views.iter().all(|view| view[variable] == Some(constant))
                {
                    point.constants.push((slot, constant));
                    *operand = constant;
                }
            }
        }
        for variable in (0..self.variables.len()).rev() {
            let first = self.points[0].operands[variable];
            if first.constant().is_some() && self.points.iter().all(|point| point.operands[variable] == first) {
                self.variables.remove(variable);
                self.points.iter_mut().for_each(|point| _ = point.operands.remove(variable));
            }
        }
        self
    }

    /// Sets every slot of the state to 0. A slot may be live at a choice before any run has set it.
    pub fn clear_slots(&self, params: &[Slot]) -> Vec<Instr> {
        let operands = self.points.iter().flat_map(|point| &point.operands);
        let slots: std::collections::BTreeSet<_> = operands.filter_map(|operand| operand.slot()).collect();
        let cleared = slots.into_iter().filter(|slot| !params.contains(slot));
        cleared.map(|to| Instr::Copy { to, from: Operand::int(0) }).collect()
    }
}

pub(crate) fn shape_of(kind: Kind) -> Shape {
    if kind == Kind::Num { Shape::Num } else { Shape::Int }
}

fn in_view(site: &ChoiceSite, view: &[Option<Operand>]) -> Named {
    let paths = site.leaves().into_iter().map(|(path, _)| path);
    paths.zip(view).filter_map(|(path, entry)| Some((path, (*entry)?))).collect()
}

/// Slots in scope get their names first, so that those names mean the same at every point.
fn live_names(program: &Program, view: &Named, live: &[Slot]) -> Named {
    let scope: FxHashMap<Operand, &String> = view.iter().rev().map(|(path, operand)| (*operand, path)).collect();
    let mut seen = Counter::default();
    let name = |&slot: &Slot| {
        let outside = || format!("outer {}", program.slots[slot.index()].name.as_deref().unwrap_or("value"));
        (seen.numbered(scope.get(&slot.into()).map_or_else(outside, |&path| path.clone())), slot.into())
    };
    live.iter().map(name).collect()
}

fn site_names(program: &Program) -> Vec<String> {
    let mut seen = Counter::default();
    program.sites.iter().map(|site| seen.numbered(site.name.to_string())).collect()
}

#[derive(Default)]
struct Counter(FxHashMap<String, usize>);

impl Counter {
    /// Adds a number to a name that has been used before.
    fn numbered(&mut self, name: String) -> String {
        let count = self.0.entry(name.clone()).or_default();
        *count += 1;
        if *count == 1 { name } else { format!("{name} {count}") }
    }
}
