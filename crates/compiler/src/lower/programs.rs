//! Lowers a whole program, with its parameters, its tallies and its result.

use super::{Event, Flow, Halt, Lowerer, MetChoice, Question, Scalars, Site, View};
use crate::symbols::DeclId;
use crate::typed::{Body, Counter, Expr, Node};
use crate::types::Type;
use std::collections::BTreeSet;
use std::sync::Arc;
use theorycraft_ir::{Diagnostic, Exit, Kind, Num, Operand, Program};

pub struct Lowered {
    pub program: Program,
    /// The program depends on these constants.
    pub uses: BTreeSet<DeclId>,
    /// Each `choose` in it, and whether a strategy covers it.
    pub choices: Vec<MetChoice>,
    /// These correspond to the sites of `program`.
    pub sites: Vec<Site>,
    /// These give the meaning of each `Emit` of a calculator.
    pub events: Vec<Event>,
}

/// A program's parameter: a constant of the rules, or else the body's next parameter.
pub struct Varied {
    pub constant: Option<DeclId>,
    pub ty: Type,
}

impl Lowerer<'_> {
    pub fn with_values(self, body: &Body, args: &[Arc<[Num]>]) -> Option<Lowered> {
        let views = || args.iter().map(|arg| View::of(arg.iter().map(|&scalar| scalar.into()).collect()));
        self.finish(&body.effects.counters, &body.result, &|lowerer| {
            let views: Vec<_> = views().collect();
            lowerer.mark_given(&views);
            lowerer.inline(body, views)
        })
    }

    pub fn with_params(self, body: &Body, params: &[Varied]) -> Option<Lowered> {
        self.finish(&body.effects.counters, &body.result, &|lowerer| {
            let mut views: Vec<View> = Vec::new();
            for Varied { constant, ty } in params {
                let scalars = lowerer.params(ty);
                match constant {
                    Some(constant) => lowerer.out.varied.push((*constant, scalars)),
                    None => views.push(View::of(scalars)),
                }
            }
            lowerer.inline(body, views)
        })
    }

    /// Gives the row of a body that reads one cell. Its parameters are the body's.
    pub fn row_of_cell(self, body: &Body) -> Option<Lowered> {
        let Node::Column(row, _) = &body.expr.node else { return None };
        self.finish(&[], &row.ty, &|lowerer| {
            lowerer.frame.locals = body.params.iter().map(|param| Some(View::of(lowerer.params(&param.ty)))).collect();
            lowerer.frame.locals.resize(body.variables.len(), None);
            lowerer.lower(row)
        })
    }

    /// A part of a body with `locals` variables, of which it may use only those that it declares.
    pub fn part(self, expr: &Expr, locals: usize) -> Option<Lowered> {
        self.finish(&[], &expr.ty, &|lowerer| {
            lowerer.frame.locals = vec![None; locals];
            lowerer.lower(expr)
        })
    }

    /// The inside of a question by itself, with these scalars in the variables that it captures.
    pub fn question(self, question: &Question, captured: &[Num]) -> Option<Lowered> {
        let inner = &question.inner.expr;
        self.finish(&[], &inner.ty, &|lowerer| {
            lowerer.frame.locals = vec![None; question.declarations.len()];
            lowerer.frame.declarations = question.declarations.clone();
            let mut rest = captured.iter().map(|&scalar| Operand::from(scalar));
            question.captures.iter().for_each(|it| lowerer.define(it, rest.by_ref().take(it.ty.width()).collect()));
            let views = question.captures.iter().map(|local| lowerer.local(local.id, inner.span));
            let views: Vec<_> = views.collect::<Flow<_>>()?;
            lowerer.mark_given(&views);
            lowerer.lower(inner)
        })
    }

    fn finish(
        mut self,
        counters: &[Counter],
        result: &Type,
        lower: &dyn Fn(&mut Self) -> Flow<Scalars>,
    ) -> Option<Lowered> {
        let mode = self.out.mode.clone();
        let program = loop {
            let faces = self.faces.len();
            match self.whole_program(counters, result, lower) {
                Err(_) if self.faces.len() > faces => {
                    self = Lowerer { faces: self.faces, ..Lowerer::new(self.context, mode.clone()) };
                }
                lowered => break lowered.ok()?,
            }
        };
        Some(Lowered {
            program,
            uses: self.uses,
            choices: self.out.choices.into_values().collect(),
            sites: self.out.sites.into_values().collect(),
            events: self.events,
        })
    }

    pub(super) fn whole_program(
        &mut self,
        counters: &[Counter],
        result: &Type,
        lower: impl FnOnce(&mut Self) -> Flow<Scalars>,
    ) -> Flow<Program> {
        for counter in counters {
            self.add_counter(counter)?;
        }
        match lower(self) {
            Ok(scalars) => {
                self.count_highest_keys();
                self.out.builder.exit(Exit::Return(scalars));
            }
            Err(Halt::Diverged) => {}
            Err(Halt::Failed) => return Err(Halt::Failed),
        }
        if let Some(span) =
            self.out.builder.first_condition().filter(|_| self.out.mode.open_choices && !self.out.mode.keep_log)
        {
            let error = Diagnostic::error(span, "`given` cannot be used where the best play is sought");
            return self.fail(error.hint(
                "a player could win by making the condition fail; fix the play with --strategy, and use `odds`",
            ));
        }
        self.qualify_site_names();
        self.out.builder.program.result = result.shape(&self.context.texts);
        Ok(std::mem::take(&mut self.out.builder).finish())
    }

    pub(super) fn params(&mut self, ty: &Type) -> Scalars {
        ty.kinds().into_iter().map(|kind| self.param(kind)).collect()
    }

    pub(super) fn param(&mut self, kind: Kind) -> Operand {
        let slot = self.out.builder.slot(kind);
        self.out.builder.program.params.push(slot);
        slot.into()
    }
}
