//! Type-checks comprehensions, `in`, and the functions of a whole array.

use super::Checker;
use crate::typed::{Aggregate, Domain, Expr, Node, Reduction, Target};
use crate::types::{Size, Type};
use std::sync::Arc;
use theorycraft_ir::{Diagnostic, Span};
use theorycraft_syntax::ast::{self, Comprehension, ExprKind, Name};

const REDUCTIONS: [(&str, Reduction); 9] = [
    ("sum", Reduction::Sum),
    ("count", Reduction::Sum),
    ("min", Reduction::Min),
    ("max", Reduction::Max),
    ("any", Reduction::Any),
    ("all", Reduction::All),
    ("pick", Reduction::Pick),
    ("argmin", Reduction::ArgMin),
    ("argmax", Reduction::ArgMax),
];

/// The reduction and the comprehension, if the call is of that form.
pub(super) fn reduction_in(call: &ast::Call) -> Option<(Reduction, &Comprehension)> {
    let [ast::Argument { name: None, value: ast::Expr { kind: ExprKind::Comprehension(parts), .. } }] = &call.args[..]
    else {
        return None;
    };
    let (_, reduction) = REDUCTIONS.iter().find(|(name, _)| *name == &*call.name.text)?;
    (!parts.is_array && call.base.is_none()).then_some((*reduction, parts))
}

impl Checker<'_> {
    pub(super) fn reduce(
        &mut self,
        name: &str,
        reduction: Reduction,
        parts: &Comprehension,
        span: Span,
    ) -> Option<Expr> {
        let aggregate = self.aggregate(reduction, parts, |checker| match (name, reduction) {
            ("count", _) | (_, Reduction::Any | Reduction::All) => checker.expect(&parts.value, &Type::Bool),
            (_, Reduction::Sum) => checker.number_value(&parts.value),
            (_, Reduction::Pick) => checker.stored_value(&parts.value, None),
            _ => {
                let value = checker.value(&parts.value, None);
                if value.ty.named().is_some() { value } else { checker.require_number(value) }
            }
        })?;
        let ty = match reduction {
            _ if name == "count" => Type::Int,
            Reduction::ArgMin | Reduction::ArgMax => aggregate.over.variable.ty.clone(),
            _ => aggregate.value.ty.clone(),
        };
        Some(Expr::new(Node::Aggregate(Box::new(aggregate)), ty, span))
    }

    pub(super) fn array_comprehension(
        &mut self,
        parts: &Comprehension,
        hint: Option<&Type>,
        span: Span,
    ) -> Option<Expr> {
        if !parts.is_array {
            let names = REDUCTIONS.map(|(name, _)| format!("`{name}`")).join(", ");
            let error = Diagnostic::error(span, "this function does not take `… for … in …`");
            return self
                .refuse(error.hint(format!("put it in `[ ]` for an array, or give it alone to one of {names}")));
        } else if let Some(filter) = &parts.filter {
            let error = Diagnostic::error(filter.span, "an array has a fixed size, so it takes no `where`");
            return self.refuse(error.hint("`sum`, `count`, `max` and their kin take one"));
        }
        let hinted = if let Some(Type::Array(element, _)) = hint.map(Type::present) { Some(&**element) } else { None };
        let aggregate = self.aggregate(Reduction::Array, parts, |checker| {
            let value = checker.value(&parts.value, hinted);
            match hinted.filter(|wanted| value.ty.fits(wanted)) {
                Some(wanted) => checker.fit(value, wanted),
                None => value,
            }
        })?;
        let size = match (&aggregate.over.domain, &parts.domain.kind) {
            (Domain::All(len), _) => aggregate.over.variable.ty.named().cloned().map_or(Size::Fixed(*len), Size::Keyed),
            (Domain::Array(Expr { ty: Type::Array(_, size), .. }), _) => Size::Fixed(size.len()),
            (_, ExprKind::Range { low, high, inclusive, step }) => {
                let mut known = |part: &ast::Expr| Some(i128::from(self.constant_of(part, &Type::Int)?[0].as_int()));
                let (low, last) = (known(low)?, known(high)? - i128::from(!inclusive));
                let step = step.as_ref().map_or(Some(1), |step| known(step))?.max(1);
                Size::Fixed(((last - low).div_euclid(step) + 1).clamp(0, u32::MAX.into()) as usize)
            }
            _ => {
                let error = Diagnostic::error(parts.domain.span, "an array has a fixed size, and this has none");
                return self.refuse(error.hint("`sum`, `count`, `max` and their kin take a pool"));
            }
        };
        let ty = self.array_type(aggregate.value.ty.clone(), size, span)?;
        Some(Expr::new(Node::Aggregate(Box::new(aggregate)), ty, span))
    }

    fn aggregate(
        &mut self,
        reduction: Reduction,
        parts: &Comprehension,
        value: impl FnOnce(&mut Self) -> Expr,
    ) -> Option<Aggregate> {
        let aggregate = self.nested(|checker| {
            let span = parts.name.span.to(parts.domain.span);
            let mut over = checker.iteration(&parts.name, &parts.domain, None, span);
            let (value, region) = checker.region("a comprehension", |checker| {
                over.filter = parts.filter.as_ref().map(|filter| checker.expect(filter, &Type::Bool));
                value(checker)
            });
            checker.effects.absorb(&region.effects, None);
            if matches!(reduction, Reduction::ArgMin | Reduction::ArgMax) {
                checker.reads.push(over.variable.id);
            } else if reduction == Reduction::Pick {
                checker.effects.rolls.get_or_insert(span);
            }
            let is_pure = region.effects.require_fixed("").is_ok() && region.outer_write.is_none();
            Aggregate { reduction, over, value, is_pure }
        });
        Some(aggregate).filter(|it| it.value.ty != Type::Error && it.over.variable.ty != Type::Error)
    }

    pub(super) fn contains(&mut self, value: &ast::Expr, domain: &ast::Expr, span: Span) -> Option<Expr> {
        let value = self.value(value, None);
        let name = Name { text: "_".into(), span };
        let over = self.nested(|checker| checker.iteration(&name, domain, Some(&value.ty), domain.span));
        let value = match &over.domain {
            Domain::Array(_) if over.variable.ty.fits(&value.ty) && over.variable.ty.width() == value.ty.width() => {
                value
            }
            _ => self.fit(value, &over.variable.ty),
        };
        Some(Expr::new(Node::Contains(Box::new(value), Box::new(over)), Type::Bool, span))
    }

    pub(super) fn sorted(&mut self, call: &ast::Call, span: Span) -> Option<Expr> {
        let argument = self.given_arguments(call, &["array"], 1)?[0].1;
        let array = self.value(argument, None);
        match array.ty.clone() {
            Type::Error => None,
            Type::Array(element, size) if is_ordered(&element) => {
                let ty = Type::Array(Arc::clone(&element), Size::Fixed(size.len()));
                Some(Expr::apply(Target::Sorted(element.kinds()), [array], ty, span))
            }
            other => self.refuse(
                Diagnostic::error(array.span, format!("`sorted` cannot take {other}"))
                    .hint("it takes an array of numbers or of structs; a pool has `nth_highest`"),
            ),
        }
    }
}

/// Structs go by their first field, and then by each next one.
fn is_ordered(element: &Type) -> bool {
    element.is_number() || element.named().is_some() || matches!(element, Type::Struct(_)) && element.width() > 0
}
