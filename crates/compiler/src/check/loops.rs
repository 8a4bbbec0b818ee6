//! Type-checks loops, `break` and `continue`, and the domains that they range over.

use super::{Checker, Role};
use crate::symbols::Namespace;
use crate::typed::{Body, Domain, Expr, Iteration, Local, Node};
use crate::types::{Size, Type};
use std::sync::Arc;
use theorycraft_ir::{Diagnostic, Span};
use theorycraft_syntax::ast::{self, ExprKind, Name};

impl Checker<'_> {
    /// Returns the domain and the type of its values, which is `wanted` if they can be widened to that.
    fn domain(&mut self, written: &ast::Expr, wanted: Option<&Type>) -> Option<(Domain, Type)> {
        if let ExprKind::Range { low, high, inclusive, step } = &written.kind {
            let (low, high) = (self.range_part(low), self.range_part(high));
            let step = step.as_ref().map(|step| Box::new(self.range_part(step)));
            return Some((Domain::Range { low, high, inclusive: *inclusive, step }, Type::Int));
        }
        if let Some(decl) = self.type_named_by(written) {
            let named = self.enum_or_table(decl, written.span)?;
            return Some((Domain::All(named.len()), Type::Named(named)));
        }
        if let ExprKind::Call(call) = &written.kind
            && &*call.name.text == "keys"
            && self.context.decls.visible(&self.scope, Namespace::Function, &call.name.text).is_empty()
        {
            let argument = self.given_arguments(call, &["array"], 1)?[0].1;
            return match self.fixed("`keys`", |checker| checker.value(argument, None)).ty {
                Type::Array(_, size) => Some((Domain::All(size.len()), size.index_type())),
                Type::Error => None,
                other => self.refuse(Diagnostic::error(argument.span, format!("`keys` takes an array, not {other}"))),
            };
        }
        if let ExprKind::Call(call) = &written.kind
            && &*call.name.text == "subsets"
            && self.is_later_built_in(call)
        {
            let argument = self.given_arguments(call, &["pool"], 1)?[0].1;
            let (pool, _) = self.pool_value(argument)?;
            let ty = pool.ty.clone();
            return Some((Domain::Subsets(pool), ty));
        }
        let hint = wanted.map(|wanted| Type::Array(Arc::new(wanted.clone()), Size::Fixed(0)));
        let array = self.value(written, hint.as_ref());
        match array.ty.clone() {
            Type::Array(element, _) => Some((Domain::Array(array), (*element).clone())),
            Type::Pool(face) => Some((Domain::Dice(array), (*face).clone())),
            Type::Error => None,
            other => self.refuse(
                Diagnostic::error(
                    written.span,
                    format!("expected a range, an enum, a table or an array, found {other}"),
                )
                .hint(match written.kind {
                    ExprKind::Dice { .. } => super::pools::pool_hint(written),
                    _ => "write `1..n` for a range, or `[a, b]` for a list".into(),
                }),
            ),
        }
    }

    fn range_part(&mut self, written: &ast::Expr) -> Expr {
        let part = self.value(written, None);
        if part.ty != Type::Num {
            return self.fit(part, &Type::Int);
        }
        let error = Diagnostic::error(part.span, "a range counts in Ints, but this is a Num");
        self.fail(error.hint("round it with `floor`, or list the values, as in `[0.1, 0.2, 0.5]`"))
    }

    /// Leaves the variable in scope.
    pub(super) fn iteration(
        &mut self,
        name: &Name,
        domain: &ast::Expr,
        wanted: Option<&Type>,
        span: Span,
    ) -> Iteration {
        let found = self.domain(domain, wanted);
        self.effects.broken |= found.is_none();
        let (domain, element) = found.unwrap_or((Domain::All(0), Type::Error));
        Iteration {
            variable: self.declare(name, element, false, Role::Bound),
            domain,
            filter: None,
            repeats_a_roll: false,
            span,
        }
    }

    pub(super) fn for_loop(
        &mut self,
        name: &Name,
        domain: &ast::Expr,
        filter: Option<&ast::Expr>,
        body: &ast::Expr,
        span: Span,
    ) -> Node {
        self.nested(|checker| {
            let mut iteration = checker.iteration(name, domain, None, Span { end: domain.span.end, ..span });
            checker.exits.loops.push(false);
            let (reads, rolls, chooses) =
                (checker.reads.len(), checker.effects.rolls.take(), checker.effects.chooses.take());
            iteration.filter = filter.map(|filter| checker.expect(filter, &Type::Bool));
            let body = checker.infer(body, None);
            let effects = &mut checker.effects;
            iteration.repeats_a_roll = effects.rolls.is_some()
                && effects.chooses.is_none()
                && !checker.reads[reads..].contains(&iteration.variable.id);
            (effects.rolls, effects.chooses) = (rolls.or(effects.rolls), chooses.or(effects.chooses));
            checker.exits.loops.pop();
            Node::For(Box::new(iteration), Box::new(body))
        })
    }

    pub(super) fn while_loop(&mut self, condition: &ast::Expr, body: &ast::Expr) -> Expr {
        let is_forever = matches!(condition.kind, ExprKind::Bool(true));
        self.exits.loops.push(false);
        let (condition, body) = (self.expect(condition, &Type::Bool), self.infer(body, None));
        let has_break = self.exits.loops.pop() == Some(true);
        let span = condition.span;
        Expr::new(
            Node::While(Box::new(condition), Box::new(body)),
            if is_forever && !has_break { Type::Never } else { Type::Unit },
            span,
        )
    }

    pub(super) fn leave_loop(&mut self, exit: Node, span: Span) -> Option<Expr> {
        let is_break = matches!(exit, Node::Break);
        let keyword = if is_break { "break" } else { "continue" };
        match (self.exits.loops.last_mut(), self.exits.barrier) {
            (Some(has_break), _) => *has_break |= is_break,
            (None, Some(barrier)) => {
                return self.refuse(Diagnostic::error(span, format!("`{keyword}` cannot leave {barrier}")));
            }
            (None, None) => return self.refuse(Diagnostic::error(span, format!("`{keyword}` is outside any loop"))),
        }
        Some(Expr::new(exit, Type::Never, span))
    }

    pub(super) fn return_from(&mut self, value: Option<&ast::Expr>, span: Span) -> Option<Expr> {
        if let Some(barrier) = self.exits.barrier {
            return self.refuse(
                Diagnostic::error(span, format!("`return` cannot leave {barrier}")).hint("move this into a function"),
            );
        }
        let value = match (value, self.exits.declared_result.clone()) {
            (Some(value), Some(result)) => Some(self.expect(value, &result)),
            (None, Some(result)) => {
                return self.refuse(Diagnostic::error(span, format!("this function must return {result}")));
            }
            (Some(value), None) => {
                let earlier = self.exits.returned.first().map(|earlier| earlier.0.clone());
                Some(self.infer(value, earlier.as_ref()))
            }
            (None, None) => None,
        };
        self.exits.returned.push(value.as_ref().map_or((Type::Unit, span), |value| (value.ty.clone(), value.span)));
        Some(Expr::new(Node::Return(value.map(Box::new)), Type::Never, span))
    }

    /// A body that yields each combination of the names' values, and those names. `wanted` hints at their type.
    pub fn cases(mut self, over: &ast::Over, wanted: Option<&Type>, span: Span) -> (Body, Vec<Local>) {
        let (expr, names) = self.fixed("a domain", |checker| {
            let mut iterations: Vec<_> = over
                .bindings
                .iter()
                .map(|(name, domain)| checker.iteration(name, domain, wanted, domain.span))
                .collect();
            let filter = over.filter.as_ref().map(|filter| checker.expect(filter, &Type::Bool));
            if let Some(innermost) = iterations.last_mut() {
                innermost.filter = filter;
            }
            let names: Vec<_> = iterations.iter().map(|iteration| iteration.variable.clone()).collect();
            checker.reads.extend(names.iter().map(|name| name.id));
            let innermost = Expr::new(Node::Yield(names.iter().map(|name| name.id).collect()), Type::Unit, span);
            let around = |body: Expr, iteration: Iteration| {
                Expr::new(Node::For(Box::new(iteration), Box::new(body)), Type::Unit, span)
            };
            (iterations.into_iter().rev().fold(innermost, around), names)
        });
        (self.finish(expr, Type::Unit), names)
    }
}
