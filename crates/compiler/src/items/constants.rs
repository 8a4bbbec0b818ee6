//! Evaluates constants, and any other expression that does not roll, by lowering it and running the interpreter.

use super::settings::SettingValue;
use crate::Setting;
use crate::check::Checker;
use crate::context::Context;
use crate::limits::MAX_CONSTANT_SIZE;
use crate::lower::{Lowered, Lowerer, Mode};
use crate::symbols::DeclId;
use crate::typed::{Body, Constant, Evaluated, Expr};
use std::collections::BTreeSet;
use std::sync::Arc;
use theorycraft_ir::{Diagnostic, Machine, Num, Rng, Span};
use theorycraft_syntax::ast::{self, Item};

impl Context {
    /// Evaluates exactly this declaration. The caller applies overrides first, with `Declarations::latest`.
    pub fn constant(&mut self, id: DeclId, used_at: Span) -> Option<Arc<Constant>> {
        self.memo(
            |cache| &mut cache.constants,
            (id, id),
            used_at,
            |context| {
                let mut body = context.constant_body(id)?;
                let mut given = context.decls.given_constants.get(&id).cloned();
                if let Some(text) = context.decls.settings.get(&id).cloned() {
                    match context.read_setting(id, &text, &body.result)? {
                        SettingValue::Expression(setting) => body = *setting,
                        SettingValue::Typed(scalars) => given = given.or(Some(scalars.into())),
                    }
                }
                context.constant_size += body.result.width();
                if context.constant_size > MAX_CONSTANT_SIZE {
                    let message =
                        format!("the constants are too large together: the limit is {MAX_CONSTANT_SIZE} values");
                    return context.accept(Err(Diagnostic::error(used_at, message)));
                }
                let evaluated = match given {
                    Some(scalars) => Evaluated { scalars, ..Evaluated::default() },
                    None => context.evaluate(&body, &[])?,
                };
                Some(Arc::new(Constant { decl: id, body, evaluated }))
            },
        )
    }

    fn constant_body(&mut self, id: DeclId) -> Option<Body> {
        let decl = self.decls.get(id);
        let Item::Constant(ast::Constant { ty, value, .. }) = &decl.item else { return None };
        let replaced = match self.decls.original(id) {
            Some(original) => Some(self.constant(original, decl.name.span)?.body.result.clone()),
            None => None,
        };
        let mut checker = Checker::for_item(self, id);
        let written = ty.as_ref().map(|ty| checker.resolve_type(ty));
        if let Some((written, replaced)) = written.as_ref().zip(replaced.as_ref()).filter(|(a, b)| !a.fits(b)) {
            let message = format!("this override is {written}, but the constant that it replaces is {replaced}");
            checker.report(Diagnostic::error(decl.name.span, message));
        }
        Some(checker.fixed_body(value, replaced.or(written).as_ref(), "a constant"))
    }

    pub fn evaluate(&mut self, body: &Body, args: &[Arc<[Num]>]) -> Option<Evaluated> {
        let lowered = Lowerer::new(self, Mode::default()).with_values(body, args)?;
        self.run(lowered)
    }

    /// Returns the value of a part of a body that is still being checked, which has `locals` variables so far.
    pub fn evaluate_part(&mut self, expr: &Expr, locals: usize) -> Option<Evaluated> {
        let lowered = Lowerer::new(self, Mode::default()).part(expr, locals)?;
        self.run(lowered)
    }

    fn run(&mut self, Lowered { program, uses, .. }: Lowered) -> Option<Evaluated> {
        let outcome =
            Machine::new(&program, &[]).finish(&program, &mut Rng::for_run(0, 0), &*self.oracle, &self.control);
        Some(Evaluated { scalars: self.accept(outcome)?.into(), uses })
    }

    pub fn setting(&mut self, id: DeclId) -> Option<Setting> {
        let decl = self.decls.get(id);
        let constant = self.constant(id, decl.name.span)?;
        let shape = constant.body.result.shape(&self.texts);
        Some(Setting {
            name: decl.name.text.to_string(),
            label: self.decls.label(&decl.name).words().into(),
            doc: decl.doc().to_owned(),
            value: shape.decode(&constant.evaluated.scalars),
            shape,
            assumed: self.decls.is_assumed(id),
        })
    }

    pub fn assumptions(&mut self, uses: &BTreeSet<DeclId>) -> Vec<Setting> {
        let assumed: Vec<_> = uses.iter().copied().filter(|&id| self.decls.is_assumed(id)).collect();
        assumed.into_iter().filter_map(|id| self.setting(id)).collect()
    }
}
