//! Lowers fields and indexes to views, which pick a part of a value or a variable without copying the rest.

use super::{Flow, Halt, Lowerer, Scalars};
use crate::typed::{Expr, Local, LocalId, Node};
use crate::types::{Size, Type};
use std::rc::Rc;
use std::sync::Arc;
use theorycraft_ir::{BinaryOp, Diagnostic, Instr, Kind, Num, Operand, Slot, SlotInfo, Span, with_stack};

/// `width` scalars of `data`, from `offsets[selector]` on.
#[derive(Clone)]
pub struct View {
    pub(super) data: Rc<[Operand]>,
    pub(super) offsets: Vec<usize>,
    pub(super) selector: Operand,
    pub(super) width: usize,
}

impl View {
    pub fn of(scalars: Scalars) -> View {
        View { width: scalars.len(), data: scalars.into(), offsets: vec![0], selector: Operand::int(0) }
    }

    fn part(mut self, offset: usize, width: usize) -> View {
        self.offsets.iter_mut().for_each(|start| *start += offset);
        View { width, ..self }
    }

    /// Tells whether `operand` is a slot of the variable that this is a part of. A variable's slots are neighbours.
    pub fn covers(&self, operand: Operand) -> bool {
        let ends = self.data.first().and_then(|first| first.slot()).zip(self.data.last().and_then(|last| last.slot()));
        ends.zip(operand.slot()).is_some_and(|((first, last), slot)| (first..=last).contains(&slot))
    }

    /// Lists the operands from which the selector picks the scalar at `index`.
    fn options(&self, index: usize) -> Scalars {
        self.offsets.iter().map(|start| self.data[start + index]).collect()
    }
}

impl Lowerer<'_> {
    pub(super) fn view(&mut self, expr: &Expr) -> Flow<View> {
        self.project(expr, false)
    }

    /// A part of a variable, to be written later: its indexes are fixed now.
    pub(super) fn place(&mut self, expr: &Expr) -> Flow<View> {
        let view = self.project(expr, true)?;
        Ok(View { selector: self.snapshot(vec![view.selector])[0], ..view })
    }

    fn project(&mut self, expr: &Expr, is_place: bool) -> Flow<View> {
        with_stack(|| match &expr.node {
            Node::Local(id) => self.local(*id, expr.span),
            Node::Field(base, offset) => Ok(self.project(base, is_place)?.part(*offset, expr.ty.width())),
            Node::Index(base, index) => {
                let mut array = self.project(base, is_place)?;
                if index.mutates && is_place {
                    array.selector = self.snapshot(vec![array.selector])[0];
                } else if index.mutates {
                    let scalars = self.read(&array, expr.span)?;
                    array = View::of(self.snapshot(scalars));
                }
                let at = self.scalar(index)?;
                let Type::Array(_, size) = &base.ty else { return Err(Halt::Failed) };
                let is_safe = |known: Num| Instr::check_index(known.as_int(), size.len(), index.span).is_ok();
                if matches!(size, Size::Fixed(_)) && !at.constant().is_some_and(is_safe) {
                    self.out.builder.push(Instr::CheckIndex { index: at, len: size.len(), span: index.span });
                }
                self.element(array, at, size.len(), expr.span)
            }
            _ => self.lower(expr).map(View::of).inspect(|view| self.mark_store(view, expr.span, false)),
        })
    }

    pub(super) fn local(&mut self, id: LocalId, span: Span) -> Flow<View> {
        match self.frame.locals[id.0].clone() {
            Some(view) => Ok(view),
            None => self.fail(Diagnostic::error(span, "this must be a constant, but it depends on a variable").hint(
                "sizes and patterns are fixed before anything runs; use a top-level `let`, or compare with `if`",
            )),
        }
    }

    /// An element of an array of `len`, whose index is already checked.
    pub(super) fn element(&mut self, array: View, index: Operand, len: usize, span: Span) -> Flow<View> {
        let known = index.constant().map(|index| usize::try_from(index.as_int()).unwrap_or(usize::MAX));
        if len == 0 || known.is_some_and(|known| known >= len) {
            // No run gets past the check of the index.
            self.stop_with(Default::default(), Vec::new(), span)?;
        }
        let width = array.width / len;
        if let Some(known) = known {
            return Ok(array.part(known * width, width));
        }
        self.charge_size(array.offsets.len() * len, span)?;
        let selector = if array.offsets.len() == 1 {
            index
        } else {
            let row = self.out.builder.binary(BinaryOp::Mul, Kind::Int, array.selector, Operand::int(len as i64), span);
            self.out.builder.binary(BinaryOp::Add, Kind::Int, row, index, span)
        };
        let offsets: Vec<_> =
            array.offsets.iter().flat_map(|start| (0..len).map(move |index| start + index * width)).collect();
        Ok(View { data: array.data, offsets, selector, width })
    }

    pub(super) fn read(&mut self, view: &View, span: Span) -> Flow<Scalars> {
        if let [start] = view.offsets[..] {
            return Ok(view.data[start..][..view.width].to_vec());
        }
        self.charge_size(view.width * view.offsets.len(), span)?;
        Ok((0..view.width).map(|index| self.select(view.options(index), view.selector)).collect())
    }

    pub(super) fn read_locals(&mut self, ids: impl Iterator<Item = LocalId>, span: Span) -> Flow<Vec<Scalars>> {
        ids.map(|id| self.local(id, span).and_then(|view| self.read(&view, span))).collect()
    }

    pub(super) fn write(&mut self, place: &View, scalars: Scalars, span: Span) -> Flow<()> {
        self.charge_size(place.width * place.offsets.len(), span)?;
        let moves = |(index, scalar): (usize, &Operand)| place.covers(*scalar) && place.options(index) != [*scalar];
        // As in `p = P(x: p.y, y: p.x)`, the first write could spoil a later value.
        let scalars =
            if scalars.len() > 1 && scalars.iter().enumerate().any(moves) { self.snapshot(scalars) } else { scalars };
        for (index, from) in scalars.into_iter().enumerate() {
            let slots: Vec<_> = place.options(index).iter().filter_map(|option| option.slot()).collect();
            match slots[..] {
                [only] if from == only.into() => {}
                [only] => self.out.builder.copy(only, from),
                _ => self.out.builder.push(Instr::Store { slots, index: place.selector, from }),
            }
        }
        Ok(())
    }

    /// `options[index]`, where the index is in range.
    pub(super) fn select(&mut self, options: Scalars, index: Operand) -> Operand {
        if let Some(known) = index.constant() {
            return options[known.as_int() as usize];
        } else if options.iter().all(|option| *option == options[0]) {
            return options[0];
        } else if let Some(column) = options.iter().map(|option| option.constant()).collect::<Option<Arc<[Num]>>>() {
            return self.lookup(&column, index);
        }
        let kind = self.kind_of_all(&options);
        self.out.builder.define(kind, |to| Instr::Select { to, index, options })
    }

    pub(super) fn lookup(&mut self, column: &Arc<[Num]>, index: Operand) -> Operand {
        if let Some(known) = index.constant() {
            return column[known.as_int() as usize].into();
        }
        let kind = if column.iter().all(|value| value.is_int()) { Kind::Int } else { Kind::Num };
        self.out.builder.define(kind, |to| Instr::Lookup { to, index, column: column.clone() })
    }

    pub(super) fn kind_of_all(&self, operands: &[Operand]) -> Kind {
        let is_int = |operand: &Operand| self.out.builder.program.kind_of(*operand) == Kind::Int;
        if operands.iter().all(is_int) { Kind::Int } else { Kind::Num }
    }

    /// Copies a value so that later assignments cannot change it.
    /// Only the slots of variables have names, and only they change.
    pub(super) fn snapshot(&mut self, scalars: Scalars) -> Scalars {
        scalars.into_iter().map(|scalar| self.snapshot_one(scalar)).collect()
    }

    pub(super) fn snapshot_one(&mut self, from: Operand) -> Operand {
        match from.slot().map(|slot| &self.out.builder.program.slots[slot.index()]) {
            Some(&SlotInfo { kind, name: Some(_) }) => self.out.builder.define(kind, |to| Instr::Copy { to, from }),
            _ => from,
        }
    }

    /// New slots for a variable, each named as the rules would name it.
    pub(super) fn named_slots(&mut self, variable: &Local) -> Vec<Slot> {
        let leaves = variable.ty.shape(&self.context.texts).leaves(&variable.name);
        leaves.into_iter().map(|(name, shape)| self.named_slot(shape.kind(), name.into())).collect()
    }

    pub(super) fn named_slot(&mut self, kind: Kind, name: Arc<str>) -> Slot {
        let slot = self.out.builder.slot(kind);
        self.out.builder.program.slots[slot.index()].name = Some(name);
        slot
    }
}
