//! Type-checks unary and binary operators.

use super::Checker;
use super::coercion::remedy;
use super::pools::pool_op;
use crate::typed::{Expr, Node, PoolOp, Target};
use crate::types::Type;
use theorycraft_ir::{BinaryOp, Diagnostic, Kind, Num, Span, UnaryOp};
use theorycraft_syntax::ast::{self, BinaryOp as Written, ExprKind};

impl Checker<'_> {
    pub(super) fn unary(&mut self, op: ast::UnaryOp, operand: &ast::Expr, span: Span) -> Option<Expr> {
        match (op, &operand.kind) {
            (ast::UnaryOp::Not, _) => Some(Expr::apply(
                Target::Unary(UnaryOp::Not, Kind::Int),
                [self.expect(operand, &Type::Bool)],
                Type::Bool,
                span,
            )),
            // Read as one literal, or the least Int could not be written.
            (ast::UnaryOp::Negate, ExprKind::Number(digits)) => self.number(&format!("-{digits}"), span),
            (ast::UnaryOp::Negate, _) => {
                let operand = self.number_value(operand);
                let ty = operand.ty.clone();
                Some(Expr::apply(Target::Unary(UnaryOp::Negate, ty.kind()), [operand], ty, span))
            }
            (ast::UnaryOp::Percent, ExprKind::Name(name))
                if matches!(&*name.text, "d" | "D") && !self.has_value(&name.text) =>
            {
                Some(self.dice_literal(1, 100, span))
            }
            (ast::UnaryOp::Percent, _) => {
                const HUNDRED: Num = Num::int(100);
                let operand = self.number_value(operand);
                Some(match operand.literal().and_then(|known| BinaryOp::Div.apply(Kind::Num, known, HUNDRED).ok()) {
                    Some(share) => Expr::scalar(share, Type::Num, span),
                    None => arithmetic(BinaryOp::Div, operand, Expr::scalar(HUNDRED, Type::Int, span), span),
                })
            }
        }
    }

    pub(super) fn binary(
        &mut self,
        op: Written,
        left: &ast::Expr,
        right: &ast::Expr,
        hint: Option<&Type>,
        span: Span,
    ) -> Option<Expr> {
        if let Some(op) = arithmetic_op(op) {
            let left = self.value(left, None);
            if let (Type::Pool(_), BinaryOp::Add | BinaryOp::Sub) = (&left.ty, op) {
                let right = self.expect(right, &left.ty);
                return Some(pool_op(
                    if op == BinaryOp::Add { PoolOp::Join } else { PoolOp::Cancel },
                    vec![left, right],
                    span,
                ));
            }
            return Some(arithmetic(op, self.require_number(left), self.number_value(right), span));
        }
        match op {
            Written::And | Written::Or => {
                let (left, right) = (self.expect(left, &Type::Bool), self.expect(right, &Type::Bool));
                let settled = Expr::scalar(op == Written::Or, Type::Bool, span);
                let (then, otherwise) = if op == Written::And { (right, settled) } else { (settled, right) };
                Some(Expr::new(Node::If(Box::new(left), Box::new(then), Some(Box::new(otherwise))), Type::Bool, span))
            }
            Written::OrElse => self.or_else(left, right, hint, span),
            _ => self.comparison(op, left, right, span),
        }
    }

    fn or_else(&mut self, left: &ast::Expr, right: &ast::Expr, hint: Option<&Type>, span: Span) -> Option<Expr> {
        let value = self.value(left, hint);
        let fallback = self.value(right, Some(value.ty.present()).filter(|ty| **ty != Type::Nothing).or(hint));
        let present = self.present_type(&value)?;
        let Some(ty) = present.join(&fallback.ty) else { return Some(self.fit(fallback, &present)) };
        Some(Expr::new(
            Node::IfPresent { value: Box::new(value), then: None, otherwise: Some(Box::new(fallback)) },
            ty,
            span,
        ))
    }

    /// What an optional holds when it is not `none`.
    pub(super) fn present_type(&mut self, optional: &Expr) -> Option<Type> {
        match &optional.ty {
            Type::Optional(inner) => Some((**inner).clone()),
            Type::Nothing | Type::Never => Some(Type::Never),
            Type::Error => None,
            other => self.refuse(Diagnostic::error(
                optional.span,
                format!("expected an optional value, but {other} is never `none`"),
            )),
        }
    }

    fn comparison(&mut self, op: Written, left: &ast::Expr, right: &ast::Expr, span: Span) -> Option<Expr> {
        self.warn_of_uncounted_dice(op, left, right);
        // A bare variant or a text takes its meaning from the other side, and does nothing when it is evaluated.
        let is_bare = |expr: &ast::Expr| match &expr.kind {
            ExprKind::Name(name) => self.variable(&name.text).is_none(),
            kind => matches!(kind, ExprKind::Text(_)),
        };
        let (left, right) = if is_bare(left) && !is_bare(right) {
            let right = self.value(right, None);
            (self.value(left, Some(&right.ty)), right)
        } else {
            let left = self.value(left, None);
            let right = self.value(right, Some(&left.ty));
            (self.text_as_row(left, &right.ty), right)
        };
        let right = self.text_as_row(right, &left.ty);
        let is_order = !matches!(op, Written::Equal | Written::NotEqual);
        let comparable = |ty: &Type| !is_order || ty.is_number() || ty.is_wildcard() || ty.named().is_some();
        let Some(ty) = left.ty.join(&right.ty).filter(comparable) else {
            let error = Diagnostic::error(
                span,
                format!("cannot compare {} with {}{}", left.ty, right.ty, if is_order { " by order" } else { "" }),
            );
            let as_number = || remedy(&left.ty, &Type::Num).filter(|_| is_order);
            return self
                .refuse(error.maybe_hint(
                    remedy(&left.ty, &right.ty).or_else(|| remedy(&right.ty, &left.ty)).or_else(as_number),
                ));
        };
        let sides = [self.fit(left, &ty), self.fit(right, &ty)];
        let target = match op {
            Written::Less => Target::Fold(BinaryOp::Less, ty.kind()),
            Written::LessOrEqual => Target::Fold(BinaryOp::LessOrEqual, ty.kind()),
            Written::Greater => Target::Swapped(BinaryOp::Less, ty.kind()),
            Written::GreaterOrEqual => Target::Swapped(BinaryOp::LessOrEqual, ty.kind()),
            _ => Target::Equal(ty, op == Written::NotEqual),
        };
        Some(Expr::apply(target, sides, Type::Bool, span))
    }
}

pub(super) fn arithmetic_op(op: Written) -> Option<BinaryOp> {
    Some(match op {
        Written::Add => BinaryOp::Add,
        Written::Sub => BinaryOp::Sub,
        Written::Mul => BinaryOp::Mul,
        Written::Div => BinaryOp::Div,
        Written::FloorDiv => BinaryOp::FloorDiv,
        Written::Mod => BinaryOp::Mod,
        Written::Pow => BinaryOp::Pow,
        _ => return None,
    })
}

fn arithmetic(op: BinaryOp, left: Expr, right: Expr, span: Span) -> Expr {
    let joined = left.ty.join(&right.ty).unwrap_or(Type::Error);
    let kind = if op == BinaryOp::Div { Kind::Num } else { joined.kind() };
    let ty = match op.result_kind(kind) {
        _ if joined.is_wildcard() => joined,
        Kind::Int => Type::Int,
        Kind::Num => Type::Num,
    };
    Expr::apply(Target::Fold(op, kind), [left, right], ty, span)
}
