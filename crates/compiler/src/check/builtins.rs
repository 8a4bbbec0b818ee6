//! Type-checks calls of the built-in functions for rounding, maths, rolls and questions.

use super::Checker;
use super::pools::pool_op;
use crate::strategy::ActiveStrategy;
use crate::typed::{Argument, Call, Expr, Node, PoolOp, Subprogram, Target};
use crate::types::Type;
use std::sync::Arc;
use theorycraft_ir::{BinaryOp, Diagnostic, Kind, QuestionKind, Span, UnaryOp};
use theorycraft_syntax::ast::{self, ExprKind};

pub const BUILT_IN_NAMES: [&str; 26] = [
    "floor", "ceil", "round", "trunc", "abs", "sqrt", "ln", "exp", "float", "min", "max", "clamp", "int", "len", "sum",
    "dice", "highest", "lowest", "uniform", "chance", "mean", "stddev", "prob", "quantile", "least", "most",
];

/// Arguments, each with its parameter's position, in the order written.
type Given<'a> = Vec<(usize, &'a ast::Expr)>;

fn at<'a>(given: &Given<'a>, position: usize) -> Option<&'a ast::Expr> {
    given.iter().find(|arg| arg.0 == position).map(|arg| arg.1)
}

impl Checker<'_> {
    pub(super) fn built_in(&mut self, call: &ast::Call, span: Span) -> Option<Expr> {
        let name: &str = &call.name.text;
        match name {
            "floor" => self.maths(call, UnaryOp::Floor, span),
            "ceil" => self.maths(call, UnaryOp::Ceil, span),
            "round" => self.maths(call, UnaryOp::Round, span),
            "trunc" => self.maths(call, UnaryOp::Trunc, span),
            "abs" => self.maths(call, UnaryOp::Abs, span),
            "sqrt" => self.maths(call, UnaryOp::Sqrt, span),
            "ln" => self.maths(call, UnaryOp::Ln, span),
            "exp" => self.maths(call, UnaryOp::Exp, span),
            "float" => self.maths(call, UnaryOp::Float, span),
            "min" => self.extreme(call, BinaryOp::Min, span),
            "max" => self.extreme(call, BinaryOp::Max, span),
            "clamp" => {
                let given = self.given_arguments(call, &["x", "low", "high"], 3)?;
                Some(self.on_numbers(given, Target::Clamp, span))
            }
            "int" | "len" | "sum" => {
                let argument = self.given_arguments(call, &["x"], 1)?[0].1;
                self.measure(name, argument, span)
            }
            "dice" => self.roll(call, &["count", "sides"], Target::Dice, span),
            "highest" | "lowest" => {
                self.roll(call, &["keep", "count", "sides"], Target::Keep { highest: name == "highest" }, span)
            }
            "uniform" => self.roll(call, &["low", "high"], Target::Uniform, span),
            "chance" => self.roll(call, &["p"], Target::Chance, span),
            "stddev" => self.question(call, QuestionKind::Stddev, span),
            "quantile" => self.question(call, QuestionKind::Quantile, span),
            "least" => self.question(call, QuestionKind::Least, span),
            "most" => self.question(call, QuestionKind::Most, span),
            _ => self.question(call, QuestionKind::Mean, span),
        }
    }

    /// The first `needed` parameters must be given.
    pub(super) fn given_arguments<'a>(
        &mut self,
        call: &'a ast::Call,
        params: &[&str],
        needed: usize,
    ) -> Option<Given<'a>> {
        let positions = self.positions(call, params, "parameter")?;
        if call.base.is_some() || !(0..needed).all(|position| positions.contains(&position)) {
            let usage = format!("{}({})", call.name.text, params[..needed].join(", "));
            return self.refuse(Diagnostic::error(call.name.span, format!("an argument is missing: write `{usage}`")));
        }
        Some(positions.into_iter().zip(call.args.iter().map(|arg| &arg.value)).collect())
    }

    fn maths(&mut self, call: &ast::Call, op: UnaryOp, span: Span) -> Option<Expr> {
        let argument = self.given_arguments(call, &["x"], 1)?[0].1;
        let operand = self.number_value(argument);
        let ty = if op.result_kind(operand.ty.kind()) == Kind::Int { Type::Int } else { Type::Num };
        let kind = if op == UnaryOp::Abs { ty.kind() } else { Kind::Num };
        let is_whole_already = operand.ty == Type::Int && ty == Type::Int && op != UnaryOp::Abs;
        Some(if is_whole_already {
            as_value(operand, Type::Int)
        } else {
            Expr::apply(Target::Unary(op, kind), [operand], ty, span)
        })
    }

    fn extreme(&mut self, call: &ast::Call, op: BinaryOp, span: Span) -> Option<Expr> {
        if let ([ast::Argument { name: None, value }], None) = (&call.args[..], &call.base) {
            return self.extreme_of_one(&call.name.text, value, op, span);
        } else if call.args.len() < 2 || call.base.is_some() || call.args.iter().any(|arg| arg.name.is_some()) {
            let error =
                Diagnostic::error(span, format!("`{}` takes two or more numbers, without names", call.name.text));
            return self.refuse(error.hint("for the extremes of a roll, ask `least(…)` or `most(…)`"));
        }
        Some(self.on_numbers(
            call.args.iter().map(|arg| &arg.value).enumerate().collect(),
            |kind| Target::Fold(op, kind),
            span,
        ))
    }

    fn extreme_of_one(&mut self, name: &str, written: &ast::Expr, op: BinaryOp, span: Span) -> Option<Expr> {
        let whole = self.value(written, None);
        let hint = match (whole.ty.clone(), &written.kind) {
            (Type::Error, _) => return None,
            (Type::Pool(_), _) => {
                return Some(pool_op(if op == BinaryOp::Min { PoolOp::Min } else { PoolOp::Max }, vec![whole], span));
            }
            (Type::Array(element, size), _) if size.len() > 0 && (element.is_number() || element.named().is_some()) => {
                return Some(Expr::apply(Target::Fold(op, element.kind()), [whole], Type::clone(&element), span));
            }
            (_, ExprKind::Dice { count: count @ 2.., sides }) => {
                let end = if op == BinaryOp::Min { 'l' } else { 'h' };
                format!(
                    "`{count}d{sides}` is a sum; write `{count}d{sides}k{end}1`, or `{name}(pool({count}, d{sides}))`"
                )
            }
            _ => "for the extremes of a roll, ask `least(…)` or `most(…)`".into(),
        };
        self.refuse(
            Diagnostic::error(span, format!("`{name}` takes two or more numbers, an array or a pool")).hint(hint),
        )
    }

    /// The result is an `Int` if every argument is.
    fn on_numbers(&mut self, given: Given<'_>, target: impl FnOnce(Kind) -> Target, span: Span) -> Expr {
        let args: Vec<_> = given
            .into_iter()
            .map(|(position, arg)| Argument { position, value: self.number_value(arg), by_reference: false })
            .collect();
        let ty = args.iter().fold(Type::Int, |ty, arg| ty.join(&arg.value.ty).unwrap_or(Type::Error));
        Expr::new(Node::Call(Call { target: target(ty.kind()), args, defaults: Vec::new() }), ty, span)
    }

    fn measure(&mut self, name: &str, argument: &ast::Expr, span: Span) -> Option<Expr> {
        if let Some(decl) = self.type_named_by(argument).filter(|_| name == "len") {
            return Some(Expr::scalar(self.enum_or_table(decl, span)?.len() as i64, Type::Int, span));
        }
        let (value, region) = self.region("this argument", |checker| checker.value(argument, None));
        self.effects.absorb(&region.effects, None);
        let wanted = match (name, value.ty.clone()) {
            (_, Type::Error | Type::Never) => return Some(value),
            ("int", Type::Bool | Type::Int | Type::Named(_)) => return Some(as_value(value, Type::Int)),
            ("int", Type::Num) => "a Bool, a variant or a row; round a Num with `floor`, `ceil`, `round` or `trunc`",
            ("int", _) => "a Bool, a variant or a row",
            ("len", Type::Array(_, size)) => {
                let len = Expr::scalar(size.len() as i64, Type::Int, span);
                let does_nothing = !value.mutates && region.effects.require_fixed("").is_ok();
                return Some(if does_nothing {
                    len
                } else {
                    Expr::new(Node::Block(vec![value, len]), Type::Int, span)
                });
            }
            ("len", Type::Pool(_)) => return Some(pool_op(PoolOp::Len, vec![value], span)),
            ("len", _) => "an array, a pool, an enum or a table",
            (_, Type::Pool(face)) if face.named().is_none() => return Some(pool_op(PoolOp::Sum, vec![value], span)),
            (_, Type::Array(element, _)) if element.is_number() => {
                let terms = [Expr::scalar(0, Type::Int, span), value];
                return Some(Expr::apply(Target::Fold(BinaryOp::Add, element.kind()), terms, (*element).clone(), span));
            }
            _ => "an array or a pool of numbers",
        };
        self.refuse(
            Diagnostic::error(value.span, format!("`{name}` cannot take {}", value.ty))
                .hint(format!("it takes {wanted}")),
        )
    }

    fn roll(&mut self, call: &ast::Call, params: &[&str], target: Target, span: Span) -> Option<Expr> {
        let (wanted, ty) = if let Target::Chance = target { (Type::Num, Type::Bool) } else { (Type::Int, Type::Int) };
        let given = self.given_arguments(call, params, params.len())?;
        let mut args = Vec::new();
        for (position, arg) in given.iter().copied() {
            let (value, rolls) = self.noting_rolls(|checker| checker.expect(arg, &wanted));
            if rolls && position == 2 {
                self.warn_of_rolled_sides(&call.name.text, [at(&given, 0)?, at(&given, 1)?, arg]);
            }
            args.push(Argument { position, value, by_reference: false });
        }
        self.effects.rolls.get_or_insert(span);
        if ty == Type::Bool {
            self.warn_if_percent_is_missing(&call.args[0].value);
        }
        Some(Expr::new(Node::Call(Call { target, args, defaults: Vec::new() }), ty, span))
    }

    fn question(&mut self, call: &ast::Call, kind: QuestionKind, span: Span) -> Option<Expr> {
        let needed: &[&str] = if kind == QuestionKind::Quantile { &["e", "q"] } else { &["e"] };
        let given = self.given_arguments(call, &[needed, &["strategy", "opponent"]].concat(), needed.len())?;
        let (named, opponent) = (at(&given, needed.len()), self.opponent(at(&given, needed.len() + 1))?);
        let is_best = self.is_best(named);
        let (subject, strategy) = (at(&given, 0)?, self.strategy(named.filter(|_| !is_best))?);
        let kind = match kind {
            QuestionKind::Mean if is_best => QuestionKind::BestMean,
            _ if is_best => {
                let error = Diagnostic::error(span, "only `mean` and `prob` take the strategy `best`");
                return self.refuse(error.hint("plays that tie for the best mean may differ in other ways"));
            }
            kind => kind,
        };
        let size = self.size;
        let inner = self.inner("a question", strategy, |checker| match &*call.name.text {
            "prob" => checker.expect(subject, &Type::Bool),
            _ => checker.value(subject, None),
        });
        // It is costly to copy, though it adds little code here.
        self.size = self.size.max(size.saturating_add(1_000));
        let keeps_type = !matches!(kind, QuestionKind::Mean | QuestionKind::BestMean | QuestionKind::Stddev);
        let ty = match &inner.expr.ty {
            Type::Error => return None,
            Type::Int | Type::Num | Type::Bool | Type::Never if !keeps_type => Type::Num,
            ordered @ (Type::Int | Type::Num | Type::Bool | Type::Named(_)) if keeps_type => ordered.clone(),
            other => {
                let error = Diagnostic::error(
                    subject.span,
                    format!("`{}` needs a number or a Bool, found {other}", call.name.text),
                );
                return self.refuse(error.hint("ask about one field, or about a comparison"));
            }
        };
        let level = at(&given, 1)
            .filter(|_| kind == QuestionKind::Quantile)
            .map(|level| Box::new(self.expect(level, &Type::Num)));
        Some(Expr::new(Node::Ask(kind, std::sync::Arc::new(Subprogram { opponent, ..inner }), level), ty, span))
    }

    /// Whether a `strategy:` argument asks for the best play, which it does unless the rules give `best` a meaning.
    pub(super) fn is_best(&self, argument: Option<&ast::Expr>) -> bool {
        matches!(argument, Some(ast::Expr { kind: ExprKind::Name(name), .. })
            if &*name.text == "best" && !self.context.sees_strategy(&self.scope, name))
    }

    /// Returns the strategy named by an `opponent:` argument, or `Some(None)` if there is no such argument.
    pub(super) fn opponent(&mut self, argument: Option<&ast::Expr>) -> Option<Option<ActiveStrategy>> {
        argument.map_or(Some(None), |_| self.strategy(argument).map(Some))
    }

    /// Returns the strategy named by a `strategy:` argument, if there is one.
    pub(super) fn strategy(&mut self, argument: Option<&ast::Expr>) -> Option<ActiveStrategy> {
        match argument {
            None => Some(Arc::new([])),
            Some(ast::Expr { kind: ExprKind::Name(name), .. }) => self.context.named_strategy(&self.scope, name),
            Some(other) => self.refuse(Diagnostic::error(other.span, "expected the name of a strategy")),
        }
    }
}

/// Returns the same scalars under another type, and no longer something that can be assigned to.
fn as_value(value: Expr, ty: Type) -> Expr {
    let span = value.span;
    Expr::apply(Target::Gather, [value], ty, span)
}
