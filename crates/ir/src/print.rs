//! The printed form of a program.

use crate::{Exit, Instr, Operand, Program, Roll, Slot, with_stack};
use std::fmt;

impl Program {
    fn slot_text(&self, slot: Slot) -> String {
        format!("{}%{}", self.slots[slot.index()].name.as_deref().unwrap_or(""), slot.0)
    }

    fn list(&self, operands: &[Operand]) -> String {
        let text = |operand: &Operand| match operand {
            Operand::Slot(slot) => self.slot_text(*slot),
            Operand::Const(value) => value.to_string(),
        };
        operands.iter().map(text).collect::<Vec<_>>().join(", ")
    }

    fn instr_text(&self, instr: &Instr) -> String {
        let name: String = match instr {
            Instr::Copy { .. } => "copy".into(),
            Instr::Unary { op, kind, .. } => format!("{op:?}.{kind:?}").to_lowercase(),
            Instr::Binary { op, kind, .. } => format!("{op:?}.{kind:?}").to_lowercase(),
            Instr::CheckIndex { len, .. } => format!("check index below {len}:"),
            Instr::Select { .. } => "select".into(),
            Instr::Lookup { column, .. } => format!("lookup in {} values:", column.len()),
            Instr::Store { .. } => "store".into(),
            Instr::Roll { roll: Roll::Uniform { .. }, .. } => "roll uniform".into(),
            Instr::Roll { roll: Roll::Dice { .. }, .. } => "roll dice".into(),
            Instr::Roll { roll: Roll::Keep { highest: true, .. }, .. } => "roll highest".into(),
            Instr::Roll { roll: Roll::Keep { .. }, .. } => "roll lowest".into(),
            Instr::Roll { roll: Roll::Chance { out_of, .. }, .. } => format!("roll chance out of {out_of}:"),
            Instr::Roll { roll: Roll::Binomial { .. }, .. } => "roll binomial".into(),
            Instr::Roll { roll: Roll::Hypergeometric { .. }, .. } => "roll hypergeometric".into(),
            Instr::Roll { roll: Roll::Weighted(_), .. } => "roll weighted".into(),
            Instr::Offer { .. } => "offer".into(),
            Instr::Choose { site, .. } => format!("choose {}, advised", self.sites[*site].name.variable),
            Instr::Tally { first, .. } => format!("tally {}", self.tallies[*first].name),
            Instr::Ask { question, .. } => format!("ask {:?}", question.kind).to_lowercase(),
            Instr::Emit { event, .. } => format!("emit {event}:"),
            Instr::Step { bounded, .. } => format!("step {}", if *bounded { "for" } else { "while" }),
        };
        let mut operands: Vec<Operand> = Vec::new();
        instr.for_each_operand(|operand| operands.push(*operand));
        let targets: Vec<String> = instr.targets().iter().map(|slot| self.slot_text(*slot)).collect();
        let equals = if targets.is_empty() { "" } else { " = " };
        format!("{}{equals}{name} {}", targets.join(", "), self.list(&operands))
    }

    fn exit_text(&self, exit: &Exit) -> String {
        let name = match exit {
            Exit::Jump(_) => "jump",
            Exit::Branch { .. } => "branch",
            Exit::Switch { .. } => "switch",
            Exit::Return(_) => "return",
            Exit::Fail { .. } => "fail",
        };
        let targets = exit.successors().into_iter().map(|target| format!("b{}", target.0));
        let words = [name.to_owned(), self.list(exit.operands())].into_iter().chain(targets);
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    }

    fn write(&self, out: &mut fmt::Formatter<'_>, indent: &str) -> fmt::Result {
        let params: Vec<Operand> = self.params.iter().map(|&slot| slot.into()).collect();
        writeln!(out, "{indent}program({})", self.list(&params))?;
        for (index, block) in self.blocks.iter().enumerate() {
            writeln!(out, "{indent}b{index}:")?;
            for instr in &block.instrs {
                writeln!(out, "{indent}    {}", self.instr_text(instr).trim_end())?;
                if let Instr::Ask { question, .. } = instr {
                    with_stack(|| question.program.write(out, &format!("{indent}        ")))?;
                }
            }
            writeln!(out, "{indent}    {}", self.exit_text(&block.exit))?;
        }
        Ok(())
    }
}

impl fmt::Display for Program {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(out, "")
    }
}
