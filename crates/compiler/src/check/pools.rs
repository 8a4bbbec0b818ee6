//! Type-checks the built-in functions that came with pools. They give way to any function of a user's that fits.

use super::Checker;
use crate::strategy::ActiveStrategy;
use crate::symbols::Namespace;
use crate::typed::{Expr, Node, PoolOp, Target};
use crate::types::Type;
use std::sync::Arc;
use theorycraft_ir::{Diagnostic, Span};
use theorycraft_syntax::ast::{self, ExprKind};

pub const LATER_NAMES: [&str; 14] = [
    "pool",
    "deal",
    "count",
    "keep_highest",
    "keep_lowest",
    "nth_highest",
    "subsets",
    "binomial",
    "sorted",
    "any",
    "all",
    "pick",
    "argmin",
    "argmax",
];

pub(super) fn pool_op(op: PoolOp, args: Vec<Expr>, span: Span) -> Expr {
    let Type::Pool(face) = args[0].ty.clone() else { return Expr::error(span) };
    let ty = match op {
        PoolOp::Len | PoolOp::Count => Type::Int,
        PoolOp::Sum if *face == Type::Bool => Type::Int,
        PoolOp::Sum | PoolOp::Min | PoolOp::Max | PoolOp::NthHighest => Type::clone(&face),
        _ => args[0].ty.clone(),
    };
    Expr::apply(Target::Pool(op, Type::clone(&face)), args, ty, span)
}

impl Checker<'_> {
    /// Whether the call is of one of [`LATER_NAMES`], and of nothing that the rules declare.
    pub(super) fn is_later_built_in(&mut self, call: &ast::Call) -> bool {
        let (name, decls) = (&call.name.text, &self.context.decls);
        if !LATER_NAMES.contains(&&**name) || !decls.visible(&self.scope, Namespace::Type, name).is_empty() {
            return false;
        }
        let visible = decls.visible(&self.scope, Namespace::Function, name);
        if decls.visible(&decls.widened(&self.scope), Namespace::Function, name).is_empty() {
            return true;
        }
        let Some(first) = call.args.first().filter(|arg| arg.name.is_none()) else { return false };
        let given = self.type_of(&first.value);
        let takes_it = |id| self.context.first_param_type(id).is_none_or(|wanted| given.fits(&wanted));
        matches!(given, Type::Int | Type::Array(..) | Type::Pool(_)) && !visible.into_iter().any(takes_it)
    }

    /// An expression's type, found without a trace.
    fn type_of(&mut self, expr: &ast::Expr) -> Type {
        if matches!(expr.kind, ExprKind::Text(_)) {
            return Type::Text;
        }
        let reports = (self.context.errors.len(), self.context.warnings.len(), self.context.failures);
        let (effects, choices, size) = (self.effects.clone(), self.choices.len(), self.size);
        let ty = self.infer(expr, None).ty;
        self.context.errors.truncate(reports.0);
        self.context.warnings.truncate(reports.1);
        self.choices.truncate(choices);
        (self.context.failures, self.effects, self.size) = (reports.2, effects, size);
        ty
    }

    pub(super) fn later_built_in(&mut self, call: &ast::Call, span: Span) -> Option<Expr> {
        match &*call.name.text {
            "pool" => self.pool(call, span),
            "deal" => self.deal(call, span),
            "sorted" => self.sorted(call, span),
            "binomial" => {
                let [count, p] = self.two_arguments(call, ["count", "p"])?;
                self.effects.rolls.get_or_insert(span);
                self.warn_if_percent_is_missing(p);
                let args = [self.expect(count, &Type::Int), self.expect(p, &Type::Num)];
                Some(Expr::apply(Target::Binomial, args, Type::Int, span))
            }
            "count" if call.args.len() == 2 => self.read_pool(call, PoolOp::Count, span),
            "keep_highest" => self.read_pool(call, PoolOp::KeepHighest, span),
            "keep_lowest" => self.read_pool(call, PoolOp::KeepLowest, span),
            "nth_highest" => self.read_pool(call, PoolOp::NthHighest, span),
            "subsets" => self.refuse(
                Diagnostic::error(span, "`subsets` is not a value")
                    .hint("it goes after `in`: `choose kept in hand.subsets()`"),
            ),
            name => self.refuse(
                Diagnostic::error(span, format!("`{name}` takes a value for each of several things"))
                    .hint(format!("write `{name}(… for x in …)`")),
            ),
        }
    }

    fn two_arguments<'a>(&mut self, call: &'a ast::Call, params: [&str; 2]) -> Option<[&'a ast::Expr; 2]> {
        let mut given = self.given_arguments(call, &params, 2)?;
        given.sort_by_key(|arg| arg.0);
        Some([given[0].1, given[1].1])
    }

    fn pool(&mut self, call: &ast::Call, span: Span) -> Option<Expr> {
        let [count, die] = self.two_arguments(call, ["count", "die"])?;
        let count = self.expect(count, &Type::Int);
        let (writes, first_own) = (self.writes.len(), self.variables.len());
        let mut changes = None;
        let die = self.inner("a pool's die", ActiveStrategy::default(), |checker| {
            let die = checker.value(die, None);
            let write = checker.writes[writes..].iter().find(|write| write.0.0 < first_own).map(|write| write.1);
            changes = write.or(checker.effects.chooses).or(checker.effects.counters.first().map(|it| it.span));
            die
        });
        self.effects.rolls.get_or_insert(span);
        if let Some(place) = changes {
            let error = Diagnostic::error(
                place,
                "the dice of a pool are separate, so one cannot change, choose or tally anything",
            );
            return self.refuse(error.hint("for a hand of cards, write `deck.deal(n)`; otherwise use a loop"));
        }
        match die.expr.ty.clone() {
            Type::Error => None,
            face @ (Type::Int | Type::Num | Type::Bool | Type::Named(_)) => {
                Some(Expr::new(Node::Pool(Box::new(count), Box::new(die)), Type::Pool(Arc::new(face)), span))
            }
            other => self.refuse(
                Diagnostic::error(die.expr.span, format!("a die cannot show {other}"))
                    .hint("it shows a number, a Bool, a variant or a row"),
            ),
        }
    }

    fn deal(&mut self, call: &ast::Call, span: Span) -> Option<Expr> {
        let [written, count] = self.two_arguments(call, ["deck", "count"])?;
        let (deck, count) = (self.value(written, None), self.expect(count, &Type::Int));
        let face = match &deck.ty {
            Type::Error => return None,
            Type::Array(element, size) if **element == Type::Int && size.len() > 0 => size.index_type(),
            other => {
                let error = Diagnostic::error(deck.span, format!("`deal` cannot take {other}"));
                return self.refuse(error.hint("a deck is an array with the count of each card, such as `[4; 13]`"));
            }
        };
        self.change(&deck, written)?;
        self.effects.rolls.get_or_insert(span);
        Some(Expr::new(Node::Deal(Box::new(deck), Box::new(count)), Type::Pool(Arc::new(face)), span))
    }

    fn read_pool(&mut self, call: &ast::Call, op: PoolOp, span: Span) -> Option<Expr> {
        let [pool, second] = self.two_arguments(call, ["pool", if op == PoolOp::Count { "face" } else { "n" }])?;
        let (pool, face) = self.pool_value(pool)?;
        let second = self.expect(second, if op == PoolOp::Count { &face } else { &Type::Int });
        Some(pool_op(op, vec![pool, second], span))
    }

    /// A pool, and the type of its faces.
    pub(super) fn pool_value(&mut self, written: &ast::Expr) -> Option<(Expr, Type)> {
        let pool = self.value(written, None);
        match pool.ty.clone() {
            Type::Pool(face) => Some((pool, Type::clone(&face))),
            Type::Error => None,
            other => self.refuse(
                Diagnostic::error(pool.span, format!("expected a pool, found {other}")).hint(pool_hint(written)),
            ),
        }
    }
}

/// Dice such as `4d6` are their sum.
pub(super) fn pool_hint(written: &ast::Expr) -> String {
    match written.kind {
        ExprKind::Dice { count, sides } => {
            format!("`{count}d{sides}` is a sum; its dice are `pool({count}, d{sides})`")
        }
        _ => "roll one with `pool(5, d6)`, or deal one with `deck.deal(5)`".into(),
    }
}
