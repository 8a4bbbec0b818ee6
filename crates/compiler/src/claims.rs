//! Compiles a claim to two programs. One lists its cases, and the other evaluates its statement for a case.

use crate::Claim;
use crate::check::Checker;
use crate::context::Context;
use crate::lower::{Lowerer, Mode, Varied};
use crate::symbols::{DeclId, Declarations};
use crate::typed::Body;
use crate::types::Type;
use theorycraft_ir::Diagnostic;
use theorycraft_syntax::ast::Item;

impl Declarations {
    /// Returns the claims of the files that were asked for, but not of what they import.
    pub fn own_claims(&self) -> Vec<DeclId> {
        let own = self.ids().filter(|&id| self.roots.contains(&self[id].unit));
        own.filter(|&id| matches!(self[id].item, Item::Claim(_))).collect()
    }
}

impl Context {
    /// Type-checks a claim, and returns the bodies of its cases and of its statement.
    pub fn check_claim(&mut self, id: DeclId) -> Option<(Body, Body)> {
        let decl = self.decls.get(id);
        let Item::Claim(claim) = &decl.item else { return None };
        let (cases, names) = Checker::for_item(self, id).cases(&claim.over, None, claim.label.span);
        let checker = Checker::for_item(self, id).given(names.into_iter().map(|name| (name.name, name.ty)));
        let statement = match claim.printed {
            Some(_) => checker.fixed_body(&claim.statement, Some(&Type::Num), "a figure that is claimed with `is`"),
            None => checker.value_body(&claim.statement, None),
        };
        if claim.printed.is_none() && !statement.result.fits(&Type::Bool) {
            let error = Diagnostic::error(
                claim.statement.span,
                format!("a claim must be true or false, but this is {}", statement.result),
            );
            return self.accept(Err(error.hint("compare it, or give the printed figure: `… is 12.5`")));
        }
        Some((cases, statement))
    }

    pub fn claim(&mut self, id: DeclId) -> Option<Claim> {
        let decl = self.decls.get(id);
        let Item::Claim(claim) = &decl.item else { return None };
        let (cases, statement) = self.check_claim(id)?;
        let params: Vec<_> =
            statement.params.iter().map(|name| Varied { constant: None, ty: name.ty.clone() }).collect();
        Some(Claim {
            label: claim.label.text.to_string(),
            erratum: claim.erratum,
            because: claim.because.clone(),
            printed: claim.printed.as_ref().map(|printed| printed.text.to_string()),
            formula: self.sources.text(claim.statement.span).to_owned(),
            span: claim.label.span,
            names: statement.params.iter().map(|name| (name.label.clone(), name.ty.shape(&self.texts))).collect(),
            cases: Lowerer::new(self, Mode::default()).with_params(&cases, &[])?.program,
            statement: Lowerer::new(self, Mode::default()).with_params(&statement, &params)?.program,
        })
    }
}
