//! The inputs that change the rules for one answer: constants marked `input`, and the cells that follow `with`.

use super::form::{Form, limits_of};
use super::input::is_input_type;
use crate::context::Context;
use crate::symbols::DeclId;
use crate::typed::Evaluated;
use crate::types::Type;
use crate::{Input, InputFault};
use std::sync::Arc;
use theorycraft_ir::{Diagnostic, Label, Num};
use theorycraft_syntax::ast::{self, Item};
use theorycraft_syntax::did_you_mean;

/// A table, a row and a field.
type CellPlace = (DeclId, usize, usize);

/// What was given that differs from the rules as they stand.
#[derive(Default)]
pub struct Edits {
    constants: Vec<(DeclId, Arc<[Num]>)>,
    cells: Vec<(CellPlace, Arc<[Num]>)>,
    /// The table and the row that each input names, and whether any of its cells was given.
    rows: Vec<((DeclId, usize), String, bool)>,
}

impl Edits {
    /// A constant may decide which file a table is read from, so no other input is read until it has its value.
    pub fn has_constants(&self) -> bool {
        !self.constants.is_empty()
    }

    /// Changes the rules, and tells whether there was anything new to change.
    pub fn apply(&mut self, context: &mut Context) -> bool {
        let cells = &context.decls.given_cells;
        // Where two inputs edit one cell, the first value stands and the clash is reported as a fault.
        self.cells.retain(|(cell, _)| !cells.contains_key(cell));
        if self.constants.is_empty() && self.cells.is_empty() {
            return false;
        }
        context.decls_mut().given_constants.extend(self.constants.drain(..));
        context.decls_mut().given_cells.extend(self.cells.drain(..));
        context.cache.forget_results();
        true
    }

    /// A cell belongs to its row, so an edit for one input would silently change another that names the same row.
    pub fn shared_row(&self) -> Option<InputFault> {
        self.rows.iter().filter(|(.., is_edited)| *is_edited).find_map(|(row, name, _)| {
            let (_, other, _) = self.rows.iter().find(|other| other.0 == *row && other.1 != *name)?;
            let message =
                format!("{name} and {other} name the same row, so its figures cannot be changed for one alone");
            Some(InputFault { input: Some(name.clone()), message })
        })
    }
}

impl Form {
    /// `taken` are the names of the calculator's own inputs.
    pub(super) fn fill_constants(&mut self, context: &mut Context, taken: &[String]) -> Option<()> {
        for id in context.decls.ids().collect::<Vec<_>>() {
            let decl = context.decls.get(id);
            let (name, is_input) =
                (decl.name.text.to_string(), matches!(&decl.item, Item::Constant(it) if it.is_input));
            if !is_input || taken.contains(&name) || self.inputs.iter().any(|input| input.name == name) {
                continue;
            }
            let latest = context.decls.latest(id);
            let constant = context.constant(latest, decl.name.span)?;
            let (ty, present) = (&constant.body.result, &constant.evaluated.scalars);
            if !is_input_type(ty) {
                return context.accept(Err(Diagnostic::error(decl.name.span, format!("a player cannot type in {ty}"))));
            }
            let given = self.read(&name, ty, None, &context.texts).flatten().map(|given| given.scalars);
            self.edits.constants.extend(given.filter(|given| given != present).map(|given| (latest, given)));
            let (shape, label) = (ty.shape(&context.texts), context.decls.label(&decl.name).words().to_owned());
            let (doc, default) = (decl.doc().to_owned(), Some(shape.decode(present)));
            let character_key = Some(name.clone());
            self.inputs.push(Input { name, label, doc, shape, default, character_key, ..Input::default() });
        }
        Some(())
    }

    /// Adds an input for each cell after the `with` of an input that names a row.
    pub(super) fn fill_cells(
        &mut self,
        context: &mut Context,
        (owner, ty): (&str, &Type),
        param: &ast::Param,
        value: Option<&Evaluated>,
    ) -> Option<()> {
        let Some(id) = ty.present().named().filter(|named| named.names.is_table).map(|named| named.decl) else {
            let misplaced =
                param.cells.first().map(|cell| Diagnostic::error(cell.span, "only a table's row has cells"));
            return context.accept(misplaced.map_or(Ok(()), Err));
        };
        let is_named = |value: &&Evaluated| !matches!(ty, Type::Optional(_)) || value.scalars[0] != Num::ZERO;
        let row = value.filter(is_named).and_then(|value| value.scalars.last()).map(|row| row.as_int() as usize);
        let (decl, mut is_edited) = (context.decls.get(id), false);
        for cell in &param.cells {
            let (table, rows) = (context.table(id, cell.span)?, context.rows(id, cell.span)?);
            let found = table.fields.iter().position(|field| field.name == cell.text);
            let index = context.accept(found.filter(|index| !rows.key_fields.contains(index)).ok_or_else(|| {
                let error = Diagnostic::error(cell.span, format!("`{}` is no field that can be changed", cell.text));
                error.maybe_hint(did_you_mean(&cell.text, table.fields.iter().map(|field| &*field.name)))
            }))?;
            let (field, declared, name) =
                (&table.fields[index], &decl.params()[index], format!("{owner}_{}", cell.text));
            let limits = limits_of(context, id, declared)?;
            let present: Option<Arc<[Num]>> = row.map(|row| field.columns.iter().map(|column| column[row]).collect());
            match (self.read(&name, &field.ty, limits, &context.texts).flatten(), row) {
                (Some(given), Some(row)) => {
                    is_edited = true;
                    let is_new = Some(&given.scalars) != present.as_ref();
                    self.edits.cells.extend(is_new.then_some(((id, row, index), given.scalars)));
                }
                (Some(_), None) if value.is_some() => self.fault(&name, format!("{name} needs {owner} to be given")),
                _ => {}
            }
            let (shape, label) = (field.ty.shape(&context.texts), context.decls.label(&declared.name).words().into());
            let group = Some(Label::new(owner, context.decls.label(&param.name).words()));
            let (doc, default) = (declared.doc.clone(), present.map(|present| shape.decode(&present)));
            let follows = vec![owner.to_owned()];
            self.inputs.push(Input { name, label, doc, group, shape, limits, default, follows, ..Input::default() });
        }
        self.edits.rows.extend(row.map(|row| ((id, row), owner.to_owned(), is_edited)));
        Some(())
    }
}
