//! Reads the text that `--set` gives a constant: an expression, or a value as a player types it into a form.

use crate::calc::{plain_number, read_input};
use crate::check::Checker;
use crate::context::Context;
use crate::symbols::{DeclId, Scope};
use crate::typed::Body;
use crate::types::Type;
use theorycraft_ir::{Diagnostic, Num};

pub enum SettingValue {
    Expression(Box<Body>),
    Typed(Vec<Num>),
}

impl Context {
    pub(super) fn read_setting(&mut self, id: DeclId, text: &str, ty: &Type) -> Option<SettingValue> {
        let (origin, typed) = (format!("--set {}", self.decls[id].name.text), text.trim());
        let scope: Scope = self.decls.command_scope().iter().chain(self.decls.scope_of(id).iter()).cloned().collect();
        let as_expression = |context: &mut Context, text: &str| {
            let expr = context.parse_argument(&origin, text)?;
            let body = Checker::new(context, scope.clone()).fixed_body(&expr, Some(ty), "a constant");
            Some(SettingValue::Expression(Box::new(body)))
        };
        let has_only = |allowed: fn(char) -> bool| !typed.is_empty() && typed.chars().all(allowed);
        let read = if ty.is_number() && has_only(|c| c.is_ascii_digit() || ".,' ".contains(c)) {
            // As an expression, `500.000` would quietly be 500.
            plain_number(typed, ty).map(|plain| as_expression(self, &plain))
        } else if let Ok(expression) = self.speculate(|context| as_expression(context, text)) {
            Ok(expression)
        } else if ty.is_scalar() && *ty != Type::Text {
            match read_input(typed, ty, None, &self.texts) {
                Err(_) if !has_only(|c| c.is_alphanumeric() || ".,' ".contains(c)) => Ok(as_expression(self, text)),
                read => read.map(|scalars| Some(SettingValue::Typed(scalars))),
            }
        } else {
            Ok(as_expression(self, text))
        };
        read.unwrap_or_else(|cause| {
            let span = self.argument_name(&origin, text).span;
            self.accept(Err(Diagnostic::error(span, cause)))
        })
    }
}
