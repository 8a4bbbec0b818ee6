//! Compiles a claim to two programs. One lists its cases, and the other evaluates its statement for a case.
//!
//! A claim about a table's cells becomes one claim for each cell.

use crate::Estimator;
use crate::calc::take_means;
use crate::check::Checker;
use crate::context::Context;
use crate::lower::{Event, Lowerer, Mode, Varied};
use crate::symbols::{DeclId, Declarations};
use crate::table::Rows;
use crate::typed::{Body, Node};
use crate::types::Type;
use std::sync::Arc;
use theorycraft_ir::{Control, Diagnostic, Instr, Label, Machine, Num, Oracle, Pause, Program, Shape, Span};
use theorycraft_syntax::MAX_CELLS;
use theorycraft_syntax::ast::Item;

/// The field with this after a claimed field's name gives the reason why a cell is known to be wrong.
const ERRATUM_SUFFIX: &str = "_erratum";

#[derive(Clone)]
pub struct Claim {
    pub label: String,
    pub erratum: bool,
    pub because: Option<String>,
    /// The figure after `is`; without one, the statement is a `Bool`.
    pub printed: Option<String>,
    /// The cell that holds that figure.
    pub cell: Option<PrintedCell>,
    /// The statement's source text.
    pub formula: String,
    pub span: Span,
    /// The names after `for`. Their scalars are the parameters of `statement`.
    pub names: Vec<(Label, Shape)>,
    /// Emits each list of arguments in domain order (one empty list, without a `for`), and does not roll.
    pub cases: Arc<Program>,
    pub statement: Arc<Program>,
    events: Arc<[Event]>,
    pub(crate) decl: DeclId,
}

#[derive(Clone, Debug)]
pub struct PrintedCell {
    pub table: String,
    pub row: String,
    pub column: Label,
    /// The file and the line.
    pub place: String,
    /// The arguments of the claim's one case.
    pub args: Vec<Num>,
}

pub struct CheckedClaim {
    cases: Body,
    pub statement: Body,
    /// It reads the cell after `is`.
    cell: Option<Body>,
}

impl Claim {
    /// The value of a statement that does not roll.
    pub fn evaluate(
        &self,
        args: &[Num],
        oracle: &dyn Oracle,
        estimator: Estimator<'_>,
        control: &Control,
    ) -> Result<Num, Diagnostic> {
        let mut machine = Machine::new(&self.statement, args);
        loop {
            match machine.advance(&self.statement, oracle, control)? {
                Pause::Emit { event, args } if let Event::Means(plan, means) = &self.events[event] => {
                    take_means((plan, means), &args, &[], estimator, &mut machine)?;
                }
                Pause::Done(result) => return Ok(result[0]),
                _ => {}
            }
        }
    }
}

impl Declarations {
    /// Returns the claims of the files that were asked for, but not of what they import.
    pub fn own_claims(&self) -> Vec<DeclId> {
        let own = self.ids().filter(|&id| self.roots.contains(&self[id].unit));
        own.filter(|&id| matches!(self[id].item, Item::Claim(_))).collect()
    }
}

impl Context {
    pub fn check_claim(&mut self, id: DeclId) -> Option<CheckedClaim> {
        let decl = self.decls.get(id);
        let Item::Claim(claim) = &decl.item else { return None };
        let (cases, names) = Checker::for_item(self, id).cases(&claim.over, None, claim.label.span);
        let names = || names.iter().map(|name| (name.name.clone(), name.ty.clone()));
        let (checker, has_figure) =
            (Checker::for_item(self, id).given(names()), claim.printed.is_some() || claim.cell.is_some());
        let statement = match has_figure {
            true => checker.fixed_body(&claim.statement, Some(&Type::Num), "a figure that is claimed with `is`"),
            false => checker.value_body(&claim.statement, None),
        };
        if !has_figure && !statement.result.fits(&Type::Bool) {
            let error = Diagnostic::error(
                claim.statement.span,
                format!("a claim must be true or false, but this is {}", statement.result),
            );
            return self.accept(Err(error.hint("compare it, or give the printed figure: `… is 12.5`")));
        }
        let cell =
            claim.cell.as_ref().map(|cell| Checker::for_item(self, id).given(names()).fixed_body(cell, None, "a cell"));
        let is_figure = |cell: &&Body| {
            matches!(cell.expr.node, Node::Column(..))
                && matches!(cell.result.present(), Type::Int | Type::Num | Type::Text)
        };
        if let Some(other) = cell.as_ref().filter(|cell| !is_figure(cell) && !cell.effects.broken) {
            let error =
                Diagnostic::error(other.expr.span, "`is` takes a printed figure, or a table's cell that holds one");
            return self.accept(Err(error.hint("write `… is 12.5` or `… is row.hp`, or compare two values with `==`")));
        }
        Some(CheckedClaim { cases, statement, cell })
    }

    pub fn claim(&mut self, id: DeclId) -> Option<Vec<Claim>> {
        let decl = self.decls.get(id);
        let Item::Claim(claim) = &decl.item else { return None };
        let checked = self.check_claim(id)?;
        let names = &checked.statement.params;
        let params: Vec<_> = names.iter().map(|name| Varied { constant: None, ty: name.ty.clone() }).collect();
        let mode = Mode { estimates: true, ..Mode::default() };
        let lowered = Lowerer::new(self, mode).with_params(&checked.statement, &params)?;
        if !lowered.events.is_empty() && lowered.program.instrs().any(|instr| matches!(instr, Instr::Roll { .. })) {
            let error = Diagnostic::error(claim.statement.span, "a claim that uses a command cannot also roll");
            return self.accept(Err(error.hint("put the rolls inside the command, or inside `mean(…)`")));
        }
        let whole = Claim {
            label: claim.label.text.to_string(),
            erratum: claim.erratum,
            because: claim.because.clone(),
            printed: claim.printed.as_ref().map(|printed| printed.text.to_string()),
            cell: None,
            formula: self.sources.text(claim.statement.span).to_owned(),
            span: claim.label.span,
            names: names.iter().map(|name| (name.label.clone(), name.ty.shape(&self.texts))).collect(),
            cases: Lowerer::new(self, Mode::default()).with_params(&checked.cases, &[])?.program.into(),
            statement: lowered.program.into(),
            events: lowered.events.into(),
            decl: id,
        };
        match &checked.cell {
            Some(cell) => self.cell_claims(&whole, cell),
            None => Some(vec![whole]),
        }
    }

    /// How many statements a claim makes.
    pub fn count_claims(&mut self, id: DeclId) -> Option<usize> {
        let has_cells = matches!(&self.decls[id].item, Item::Claim(claim) if claim.cell.is_some());
        if has_cells { self.claim(id).map(|claims| claims.len()) } else { Some(1) }
    }

    fn cell_claims(&mut self, whole: &Claim, cell: &Body) -> Option<Vec<Claim>> {
        let ((table, field), span) = (self.column_of(&cell.expr)?, cell.expr.span);
        let (decl, rows) = (self.decls.get(table), self.rows(table, span)?);
        let column = &decl.params()[field].name;
        let reasons =
            decl.params().iter().position(|it| it.name.text.strip_suffix(ERRATUM_SUFFIX) == Some(&column.text));
        let row_of = Lowerer::new(self, Mode::default()).row_of_cell(cell)?.program;
        let (mut cases, mut claims) = (Machine::new(&whole.cases, &[]), Vec::new());
        while let Pause::Emit { args, .. } = self.accept(cases.advance(&whole.cases, &*self.oracle, &self.control))? {
            let found = Machine::new(&row_of, &args).advance(&row_of, &*self.oracle, &self.control);
            let Pause::Done(row) = self.accept(found)? else { continue };
            let row = row[0].as_int() as usize;
            let (place, key) = (rows.place_of(row, field), rows.ty.names.names[row].clone());
            let printed = printed_figure(&rows, row, field, *cell.result.present() == Type::Int);
            let fault = |cause| Diagnostic::error(span, format!("{place}, column `{}`: {cause}", column.text));
            let Some(printed) = self.accept(printed.map_err(fault))? else { continue };
            if claims.len() == MAX_CELLS {
                return self
                    .accept(Err(Diagnostic::error(span, format!("a claim may cover at most {MAX_CELLS} cells"))));
            }
            let reason = reasons.map(|field| rows.text_of(row, field)).filter(|reason| !reason.is_empty());
            claims.push(Claim {
                label: cell_label(whole, &args, &key),
                erratum: whole.erratum || reason.is_some(),
                because: reason.map(str::to_owned).or(whole.because.clone()),
                printed: Some(printed),
                cell: Some(PrintedCell {
                    table: decl.name.text.to_string(),
                    row: key,
                    column: self.decls.label(column),
                    place,
                    args,
                }),
                ..whole.clone()
            });
        }
        Some(claims)
    }
}

/// A cell's figure with the digits that were printed. An empty cell or a dash claims nothing.
fn printed_figure(rows: &Rows, row: usize, field: usize, is_whole: bool) -> Result<Option<String>, String> {
    let (text, sheet) = (rows.text_of(row, field), &rows.sheets[rows.origin_of(row, field).sheet].1);
    if text.chars().all(|c| "-‐–—−".contains(c)) {
        return Ok(None);
    }
    let plain = if is_whole { sheet.whole_number(field, text) } else { sheet.number(field, text) }?;
    // Written out, `1.23e5` would claim three more digits.
    Ok(Some(if text.contains(['e', 'E']) { text.replace(',', ".") } else { plain }))
}

/// The label with the case's value for each `{name}` in it. If it has none, the row's key goes after it.
fn cell_label(whole: &Claim, mut args: &[Num], key: &str) -> String {
    let filled = whole.names.iter().fold(whole.label.clone(), |label, (name, shape)| {
        label
            .replace(&format!("{{{name}}}"), &shape.decode(args.split_off(..shape.width()).unwrap_or_default()).words())
    });
    if filled == whole.label { format!("{filled}, {key}") } else { filled }
}
