//! Resolves the names that a sweep or a search varies, and lists the values of each.

use crate::check::Checker;
use crate::context::Context;
use crate::limits::MAX_AXIS_VALUES;
use crate::lower::{Lowerer, Mode, Varied};
use crate::symbols::{DeclId, Namespace};
use crate::{Axis, Request};
use theorycraft_ir::{Diagnostic, Machine, Num, Pause, Program, Span};
use theorycraft_syntax::ast::{self, Name};

impl Context {
    /// `users` are the expressions that may use a varied name.
    pub fn axes(&mut self, request: &Request, users: &[&ast::Expr]) -> Option<Vec<(Varied, Axis)>> {
        let names: Vec<_> = request.vary.iter().map(|vary| self.argument_name("--vary", &vary.0)).collect();
        self.require_distinct(&names)?;
        let axis = |(name, (_, domain)): (Name, &(String, String))| {
            let constant = self.varied_constant(&name, users)?;
            self.axis(name, constant, domain)
        };
        names.into_iter().zip(&request.vary).map(axis).collect()
    }

    /// Resolves `name` to a constant. It returns `Some(None)` for a new name that the expression uses.
    fn varied_constant(&mut self, name: &Name, users: &[&ast::Expr]) -> Option<Option<DeclId>> {
        let is_used = users.iter().any(|expr| expr.uses(&name.text));
        let scope = if is_used { self.decls.command_scope() } else { self.decls.widened(&self.decls.command_scope()) };
        let constant = self.find(&scope, Namespace::Constant, name).map(|id| self.decls.latest(id));
        if constant.is_some() || is_used {
            return Some(constant);
        }
        // Otherwise a typo would give the same figure for every build.
        let error = self.decls.unknown("constant", name, &scope, &[Namespace::Constant], &[]);
        self.accept(Err(error.hint(format!(
            "vary a constant of the rules, or use the name in the expression, as in `f({})`",
            name.text
        ))))
    }

    fn axis(&mut self, name: Name, constant: Option<DeclId>, domain: &str) -> Option<(Varied, Axis)> {
        let scope = self.decls.command_scope();
        let wanted = match constant {
            Some(id) => Some(self.constant(id, name.span)?.body.result.clone()),
            None => None,
        };
        if domain.contains(',') && !domain.contains(['[', '(', '{', '"', '#']) {
            let error = Diagnostic::error(name.span, format!("the values of `{}` have a comma", name.text));
            let hint = "write a list in brackets, as in `[5, 10]`, and a number as `1500` or `1.5`";
            return self.accept(Err(error.hint(hint)));
        }
        let domain = self.parse_argument(&format!("--vary {}", name.text), domain)?;
        let span = domain.span;
        let over = ast::Over { bindings: vec![(name.clone(), domain)], filter: None };
        let (cases, mut names) = Checker::new(self, scope).cases(&over, wanted.as_ref(), span);
        let found = names.pop()?.ty;
        let ty = wanted.unwrap_or_else(|| found.clone());
        if !found.fits(&ty) {
            return self.accept(Err(Diagnostic::error(
                span,
                format!("`{}` is {ty}, but these values are {found}", name.text),
            )));
        }
        let program = Lowerer::new(self, Mode::default()).with_params(&cases, &[])?.program;
        let listed = self.accept(self.list_values(&program, span))?;
        let values: Vec<_> = listed.into_iter().map(|value| found.widen(value, &ty)).collect();
        let axis = Axis {
            name: self.decls.label(&name),
            shape: ty.shape(&self.texts),
            values,
            is_constant: constant.is_some(),
        };
        Some((Varied { constant, ty }, axis))
    }

    fn list_values(&self, cases: &Program, span: Span) -> Result<Vec<Vec<Num>>, Diagnostic> {
        let mut machine = Machine::new(cases, &[]);
        let mut values: Vec<Vec<Num>> = Vec::new();
        // `--max-steps` is about one run, and this is none.
        let control = self.control.part(Default::default());
        while let Pause::Emit { args, .. } = machine.advance(cases, &*self.oracle, &control)? {
            add_axis_value(&mut values, args, span)?;
        }
        if values.is_empty() { Err(empty_domain(span)) } else { Ok(values) }
    }
}

pub fn add_axis_value(values: &mut Vec<Vec<Num>>, value: Vec<Num>, span: Span) -> Result<(), Diagnostic> {
    if (values.len() + 1).saturating_mul(value.len().max(1)) > MAX_AXIS_VALUES {
        let error = Diagnostic::error(span, format!("this domain is too large: the limit is {MAX_AXIS_VALUES} values"));
        return Err(error.hint("take a step, as in `0..1_000_000 by 100`"));
    }
    values.push(value);
    Ok(())
}

pub fn empty_domain(span: Span) -> Diagnostic {
    Diagnostic::error(span, "this domain is empty").hint("a range goes from low to high")
}
