//! Resolves a call to one overload, by the type of its first argument.

use super::Checker;
use super::builtins::BUILT_IN_NAMES;
use super::comprehensions::reduction_in;
use super::lints::foreign_name_hint;
use super::pools::LATER_NAMES;
use crate::symbols::{DeclId, Namespace};
use crate::typed::Expr;
use crate::types::Type;
use theorycraft_ir::{Diagnostic, Span};
use theorycraft_syntax::ast::{self, Item, Name};

impl Checker<'_> {
    pub(super) fn call(&mut self, call: &ast::Call, span: Span) -> Option<Expr> {
        let name = &call.name;
        if let Some(table) = call
            .args
            .first()
            .filter(|_| call.is_method && &*name.text == "has")
            .and_then(|first| self.type_named_by(&first.value))
        {
            return self.find_row(table, &call.args[1..].iter().map(|arg| &arg.value).collect::<Vec<_>>(), true, span);
        }
        if let Some((reduction, parts)) = reduction_in(call) {
            return self.reduce(&name.text, reduction, parts, span);
        } else if self.is_later_built_in(call) {
            return self.later_built_in(call, span);
        }
        match &*name.text {
            _ if call.is_method || self.has_function(&name.text) => {}
            "odds" | "sim" | "solve" | "coach" => return self.means(call, span),
            "typed" => return self.typed_input(call, span),
            _ => {}
        }
        let original =
            self.item.filter(|_| &*name.text == "original").and_then(|item| self.context.decls.original(item));
        if let Some(original) = original.filter(|id| matches!(self.context.decls[*id].item, Item::Function(_))) {
            return self.call_function(original, call, None, span);
        }
        let visible = self.context.decls.visible(&self.scope, Namespace::Function, &name.text);
        if visible.is_empty() {
            if let Some(decl) = self.context.find(&self.scope, Namespace::Type, name) {
                return self.construct(decl, call, span);
            } else if BUILT_IN_NAMES.contains(&&*name.text) {
                return self.built_in(call, span);
            }
        }
        let everywhere = self.context.decls.widened(&self.scope);
        let overloads = self.context.decls.in_tier(everywhere.last()?, Namespace::Function, &name.text);
        let (function, first) = match visible[..] {
            [only] if overloads.len() == 1 => (only, None),
            _ => self.pick_overload(call, &visible, &overloads)?,
        };
        self.call_function(self.context.decls.latest(function), call, first, span)
    }

    /// Whether a call of this name would find a struct, or a function in any loaded file.
    fn has_function(&self, name: &std::sync::Arc<str>) -> bool {
        let decls = &self.context.decls;
        let is_in = |space| !decls.visible(&decls.widened(&self.scope), space, name).is_empty();
        is_in(Namespace::Function) || is_in(Namespace::Type)
    }

    /// The function, and its first argument with that argument's place in the call, which is checked on the way.
    fn pick_overload(
        &mut self,
        call: &ast::Call,
        visible: &[DeclId],
        overloads: &[DeclId],
    ) -> Option<(DeclId, Option<(usize, Expr)>)> {
        let names_first = |name: &Name| {
            let is_first = |id: &DeclId| {
                self.context.decls[*id].params().first().is_some_and(|param| param.name.text == name.text)
            };
            if visible.is_empty() { overloads } else { visible }.iter().any(is_first)
        };
        let place = call.args.iter().position(|arg| arg.name.as_ref().is_none_or(names_first));
        let first = place.map(|place| {
            let hint = self.first_argument_hint(&call.args[place].value, visible);
            (place, self.value(&call.args[place].value, hint.as_ref()))
        });
        let given = first.as_ref().map_or(Type::Unit, |first| first.1.ty.clone());
        if given == Type::Error {
            return None;
        }
        let scope = self.context.decls.widened(&self.scope);
        for (index, tier) in scope.iter().enumerate() {
            let in_tier = self.context.decls.in_tier(tier, Namespace::Function, &call.name.text);
            let types: Vec<_> = in_tier.iter().map(|&id| self.context.first_param_type(id)).collect();
            let having = |wanted: &dyn Fn(&Option<Type>) -> bool| -> Vec<DeclId> {
                in_tier.iter().zip(&types).filter(|pair| wanted(pair.1)).map(|pair| *pair.0).collect()
            };
            let mut found = having(&|ty| given.is_declared() && ty.as_ref() == Some(&given));
            // Only a function on a struct or an enum is found without an import.
            if found.is_empty() && index < self.scope.len() {
                found = having(&|ty| {
                    ty.as_ref().is_none_or(|ty| given.fits(ty) || (given == Type::Unit && !ty.is_declared()))
                });
            }
            if let Some(function) = self.context.only_one(&found, &call.name) {
                return Some((function, first));
            }
        }
        match visible {
            [only] if !given.is_declared() => Some((*only, first)),
            _ => {
                let error = self.no_overload(&call.name, &given, if given.is_declared() { overloads } else { visible });
                self.context.report_missing(error);
                None
            }
        }
    }

    /// Returns the type of a first parameter that gives a bare variant or a text its meaning.
    fn first_argument_hint(&mut self, argument: &ast::Expr, visible: &[DeclId]) -> Option<Type> {
        let mut types: Vec<_> = visible.iter().filter_map(|&id| self.context.first_param_type(id)).collect();
        if types.len() > 1 {
            types.retain(|ty| match (&argument.kind, ty.named()) {
                (ast::ExprKind::Name(name), Some(named)) => named.position(&name.text).is_some(),
                (ast::ExprKind::Text(_), Some(named)) => named.names.is_table,
                _ => false,
            });
        }
        types.pop().filter(|_| types.is_empty())
    }

    fn no_overload(&mut self, name: &Name, given: &Type, candidates: &[DeclId]) -> Diagnostic {
        if let Some(hint) = foreign_name_hint(&name.text).filter(|_| candidates.is_empty()) {
            return Diagnostic::error(name.span, format!("unknown function `{}`", name.text)).hint(hint);
        } else if candidates.is_empty() {
            let error = self.context.decls.unknown(
                "function",
                name,
                &self.scope,
                &[Namespace::Function, Namespace::Type],
                &[&BUILT_IN_NAMES[..], &LATER_NAMES].concat(),
            );
            let is_value = self.variable(&name.text).is_some()
                || !self.context.decls.visible(&self.scope, Namespace::Constant, &name.text).is_empty();
            let is_calculator = !self.context.decls.visible(&self.scope, Namespace::Calculator, &name.text).is_empty();
            return error
                .maybe_hint(is_value.then(|| format!("`{}` is a value; to multiply, write `*`", name.text)))
                .maybe_hint(
                    is_calculator.then(|| format!("`{}` is a calculator; run it with `theorycraft calc`", name.text)),
                );
        }
        let taken: Vec<_> =
            candidates.iter().filter_map(|&id| Some(self.context.first_param_type(id)?.to_string())).collect();
        Diagnostic::error(name.span, format!("no function `{}` takes {given} first", name.text))
            .hint(format!("there is one for: {}", taken.join(", ")))
            .maybe_hint(given.is_declared().then(|| format!("add `fn {}(x: {given}, …)`", name.text)))
    }
}
