//! Lowers tallies. One that is keyed by an `Int` also counts how far each run got.

use super::{Flow, Lowerer};
use crate::limits::MAX_TALLY_KEY;
use crate::typed::{Counter, CounterKeys, Expr};
use std::mem::discriminant;
use theorycraft_ir::{
    BinaryOp, CellKind, Diagnostic, Instr, Kind, Label, Operand, Shape, Slot, TallyCell, Template, TemplatePart,
};

const NUMBERED_CELLS: usize = MAX_TALLY_KEY as usize + 1;

pub struct CounterCells {
    counter: Counter,
    first: usize,
    /// For whole numbers, it holds the highest key so far, or -1.
    highest_key: Option<Slot>,
}

impl Lowerer<'_> {
    /// Every tally that the rules could reach gets its cells, so the answer's form does not depend on the arguments.
    pub(super) fn add_counter(&mut self, counter: &Counter) -> Flow<()> {
        let clashes =
            |other: &&Counter| *other.name == *counter.name && discriminant(&other.keys) != discriminant(&counter.keys);
        if let Some(other) = self.out.counters.iter().map(|cells| &cells.counter).find(clashes) {
            let has_bare = [other, counter].iter().any(|it| matches!(it.keys, CounterKeys::None));
            let ways = if has_bare { "with and without a key" } else { "with numbers and with names as its keys" };
            let error = Diagnostic::error(counter.span, format!("the tally `{}` is used both {ways}", counter.name));
            return self.fail(error.note(other.span, "the other use is here").hint("give one of them another name"));
        }
        let cells = &mut self.out.builder.program.tallies;
        let (first, mut highest_key) = (cells.len(), None);
        let cell = |name: &Label, key: Option<Label>, kind: CellKind| TallyCell { name: name.clone(), key, kind };
        match &counter.keys {
            CounterKeys::None => cells.push(cell(&counter.name, None, CellKind::Plain)),
            CounterKeys::Named(keys) => cells
                .extend(keys.names.labels.iter().map(|key| cell(&counter.name, Some(key.clone()), CellKind::Plain))),
            CounterKeys::Numbers(axis) => {
                let keys = || (0..=MAX_TALLY_KEY).map(|key| Some(key.to_string().into()));
                let hidden = Label::from(format!("highest key of {}", counter.name));
                cells.extend(keys().map(|key| cell(&counter.name, key, CellKind::Numbered(axis.clone()))));
                cells.extend(keys().map(|key| cell(&hidden, key, CellKind::HighestKey)));
                let slot = self.named_slot(Kind::Int, hidden.words().into());
                self.out.builder.copy(slot, Operand::int(-1));
                highest_key = Some(slot);
            }
        }
        self.out.counters.push(CounterCells { counter: counter.clone(), first, highest_key });
        Ok(())
    }

    pub(super) fn tally(&mut self, counter: &Counter, key: Option<&Expr>, amount: &Expr) -> Flow<()> {
        let (span, values) =
            (key.map_or(counter.span, |key| key.span), self.lower_all(key.into_iter().chain([amount]))?);
        let values = values.concat();
        let (key, amount) = if key.is_some() { (values[0], values[1]) } else { (Operand::int(0), values[0]) };
        let cells = self.out.counters.iter().find(|cells| cells.counter.is_same(counter));
        let Some(&CounterCells { first, highest_key, .. }) = cells else { return Ok(()) };
        if let Some(slot) = highest_key {
            let is_inside = self.between(Operand::int(0), key, Operand::int(MAX_TALLY_KEY), span);
            self.guard(is_inside, |lowerer| {
                let words = format!("a tally's key runs from 0 to {MAX_TALLY_KEY}, so limit it with `min`; this is ");
                let message = Template(vec![TemplatePart::Literal(words), TemplatePart::Value(Shape::Int)]);
                lowerer.stop_with(message, vec![key], span)
            })?;
            let highest = self.out.builder.binary(BinaryOp::Max, Kind::Int, slot.into(), key, span);
            self.out.builder.copy(slot, highest);
        }
        self.out.builder.push(Instr::Tally { first, key, amount });
        Ok(())
    }

    /// Ends a run by counting it under its highest key.
    pub(super) fn count_highest_keys(&mut self) {
        for CounterCells { counter, first, highest_key } in &self.out.counters {
            let (Some(slot), builder, zero) = (*highest_key, &mut self.out.builder, Operand::int(0)) else { continue };
            let amount = builder.binary(BinaryOp::LessOrEqual, Kind::Int, zero, slot.into(), counter.span);
            let key = builder.binary(BinaryOp::Max, Kind::Int, zero, slot.into(), counter.span);
            builder.push(Instr::Tally { first: first + NUMBERED_CELLS, key, amount });
        }
    }
}
