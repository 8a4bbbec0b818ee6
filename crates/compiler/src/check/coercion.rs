//! Coerces a value to the type that is expected of it, or reports why it cannot.

use super::Checker;
use crate::typed::{Expr, Node};
use crate::types::Type;
use std::sync::Arc;
use theorycraft_ir::{Diagnostic, Span};
use theorycraft_syntax::ast;

impl Checker<'_> {
    /// An expression that must have a value.
    pub(super) fn value(&mut self, expr: &ast::Expr, hint: Option<&Type>) -> Expr {
        let checked = self.infer(expr, hint);
        self.require_value(checked)
    }

    pub(super) fn require_value(&mut self, checked: Expr) -> Expr {
        match &checked.ty {
            Type::Mixed(disagreement) => self.fail((**disagreement).clone()),
            Type::Unit => self.fail(no_value(&checked)),
            _ => checked,
        }
    }

    pub(super) fn expect(&mut self, expr: &ast::Expr, wanted: &Type) -> Expr {
        let checked = self.value(expr, Some(wanted));
        self.fit(checked, wanted)
    }

    /// A value for a variable, which needs a type that is fully known.
    pub(super) fn stored_value(&mut self, expr: &ast::Expr, wanted: Option<&Type>) -> Expr {
        let checked = match wanted {
            Some(wanted) => self.expect(expr, wanted),
            None => self.value(expr, None),
        };
        if checked.ty == Type::Nothing {
            return self.fail(
                Diagnostic::error(expr.span, "`none` of which type?").hint("write the type, as in `x: Int? = none`"),
            );
        }
        checked
    }

    pub(super) fn number_value(&mut self, expr: &ast::Expr) -> Expr {
        let checked = self.value(expr, None);
        self.require_number(checked)
    }

    pub(super) fn require_number(&mut self, checked: Expr) -> Expr {
        if checked.ty.is_number() || checked.ty.is_wildcard() {
            return checked;
        }
        let error = Diagnostic::error(checked.span, format!("expected a number, found {}", checked.ty));
        self.fail(error.maybe_hint(remedy(&checked.ty, &Type::Num)))
    }

    /// Returns the expression, with exactly the type `wanted`.
    pub(super) fn fit(&mut self, checked: Expr, wanted: &Type) -> Expr {
        let checked = self.text_as_row(checked, wanted);
        let span = checked.span;
        if checked.ty == *wanted {
            checked
        } else if checked.ty == Type::Error || *wanted == Type::Error {
            self.effects.broken = true;
            Expr { ty: wanted.clone(), ..Expr::error(span) }
        } else if let (Some(number), Type::Int, Type::Num) = (checked.literal(), &checked.ty, wanted) {
            Expr::scalar(number, Type::Num, span)
        } else if checked.ty.fits(wanted) {
            Expr {
                mutates: checked.mutates,
                size: checked.size,
                ty: wanted.clone(),
                span,
                node: Node::Widen(Box::new(checked)),
            }
        } else {
            let error = Diagnostic::error(final_span(&checked), format!("expected {wanted}, found {}", checked.ty));
            Expr { ty: wanted.clone(), ..self.fail(error.maybe_hint(remedy(&checked.ty, wanted))) }
        }
    }

    /// A text that is known here stands for a row wherever one is wanted.
    pub(super) fn text_as_row(&mut self, checked: Expr, wanted: &Type) -> Expr {
        let Some(table) = wanted.present().named().filter(|named| named.names.is_table && checked.ty == Type::Text)
        else {
            return checked;
        };
        let text = match &checked.node {
            Node::Literal(scalars) => self.context.texts.get(scalars[0].as_int()),
            Node::Constant(constant) => {
                self.context.cache.structural.extend(constant.evaluated.uses.iter().chain([&constant.decl]));
                self.context.texts.get(constant.evaluated.scalars[0].as_int())
            }
            _ => return checked,
        };
        match table.find(&text) {
            Some(row) => Expr::scalar(row as i64, Type::Named(table.clone()), checked.span),
            None => {
                let error = Diagnostic::error(checked.span, format!("{} has no row \"{text}\"", table.names.type_name));
                self.fail(error.maybe_hint(table.suggest(&text)))
            }
        }
    }

    /// Returns the type of a choice between arms. Lowering widens each arm to it.
    pub(super) fn join_arms<'a>(&mut self, arms: impl IntoIterator<Item = &'a Expr>) -> Type {
        let arms: Vec<_> = arms.into_iter().map(|arm| (arm.ty.clone(), final_span(arm))).collect();
        if arms.iter().any(|arm| arm.0 == Type::Unit) { Type::Unit } else { join_all(&arms, "arms") }
    }

    pub(super) fn fit_result(&mut self, body: Expr, result: &Type) -> Expr {
        let body = self.require_value(body);
        self.fit(body, result)
    }

    pub(super) fn inferred_result(&mut self, body: &Expr) -> Type {
        let mut results = std::mem::take(&mut self.exits.returned);
        results.retain(|result| result.0 != Type::Never);
        if results.iter().all(|result| result.0 == Type::Unit) && !results.is_empty() {
            return Type::Unit;
        }
        if results.is_empty() {
            return body.ty.clone();
        }
        if body.ty == Type::Unit {
            let error = no_value(body).note(results[0].1, "but a value is returned here");
            return self.fail(error).ty;
        }
        results.push((body.ty.clone(), final_span(body)));
        match join_all(&results, "results") {
            Type::Mixed(disagreement) => self.fail((*disagreement).clone()).ty,
            joined => joined,
        }
    }
}

/// Returns the type that all fit, or else [`Type::Mixed`]. `what` names them in the plural.
pub(super) fn join_all(parts: &[(Type, Span)], what: &str) -> Type {
    let mut joined = Type::Never;
    let mut first: Span = Span::default();
    for (ty, span) in parts {
        if let Type::Mixed(_) = ty {
            return ty.clone();
        }
        if joined == Type::Never {
            first = *span;
        }
        let Some(wider) = joined.join(ty) else {
            let error = Diagnostic::error(*span, format!("the {what} disagree: this one is {ty}"));
            return Type::Mixed(Arc::new(
                error.note(first, format!("this one is {joined}")).maybe_hint(remedy(ty, &joined)),
            ));
        };
        joined = wider;
    }
    joined
}

/// Returns the part of a block that gives its value.
fn final_part(expr: &Expr) -> &Expr {
    match &expr.node {
        Node::Block(statements) => statements.last().map_or(expr, final_part),
        _ => expr,
    }
}

fn final_span(expr: &Expr) -> Span {
    final_part(expr).span
}

fn no_value(expr: &Expr) -> Diagnostic {
    let part = final_part(expr);
    let hint = match &part.node {
        Node::If(_, _, None) | Node::IfPresent { otherwise: None, .. } => "an `if` needs an `else` to have a value",
        Node::If(..) | Node::IfPresent { .. } | Node::Match(..) | Node::Weighted(..) => "each arm must end in a value",
        Node::While(..) | Node::For(..) => "a loop has no value; put the result on a line after it",
        Node::Assign(..) => "`=` assigns; to compare, write `==`",
        Node::Call(_) => "this function gives no result",
        _ => "end with the value on a line of its own",
    };
    Diagnostic::error(part.span, "a value is needed here, but this has none").hint(hint)
}

pub(super) fn remedy(found: &Type, wanted: &Type) -> Option<String> {
    Some(match (found, wanted.present()) {
        (Type::Optional(_), _) if found.present().fits(wanted) => {
            "it may be `none`: write `x ?? fallback`, or use `if let`".into()
        }
        (Type::Num, Type::Int) => {
            "say how to round, with `floor`, `ceil`, `round` or `trunc`, or divide with `//`".into()
        }
        (Type::Pool(_), Type::Int | Type::Num) => "`sum(p)` adds up its dice, and `len(p)` counts them".into(),
        (Type::Int, Type::Pool(_)) => "make a pool with `pool(1, …)`, or add the other's dice up with `sum(p)`".into(),
        (Type::Bool, Type::Int | Type::Num) => "`int(b)` gives 0 or 1".into(),
        (Type::Num, Type::Bool) => "compare it, as in `x > 0`, or roll it with `chance(p)`".into(),
        (Type::Int, Type::Bool) => "compare it, as in `x > 0`".into(),
        (Type::Named(_), Type::Int | Type::Num) => "`int(x)` gives its position, from 0".into(),
        (Type::Text, Type::Named(named)) if named.names.is_table => {
            format!("look the row up: `{}[name]`", wanted.present())
        }
        (Type::Text, Type::Named(_)) => "write a variant without quotes".into(),
        (Type::Nothing, _) => format!("only an optional type, such as `{wanted}?`, takes `none`"),
        _ => return None,
    })
}
