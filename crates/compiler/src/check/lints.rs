//! Warns about rules that run but can hardly be meant, and gives hints for names from other languages.

use super::Checker;
use crate::typed::{Expr, Node, Target};
use theorycraft_ir::{BigRatio, Diagnostic, Num, Span};
use theorycraft_syntax::ast::{self, ExprKind, UnaryOp};

/// Says what to write for a name that other languages or dice notations have.
pub(super) fn foreign_name_hint(name: &str) -> Option<String> {
    let dice = name.split_once('d').filter(|(count, sides)| !count.is_empty() && sides.parse::<u64>().is_ok());
    Some(match (name, dice) {
        ("random" | "rand" | "randint" | "roll", _) => "roll with `d6`, `uniform(low, high)` or `chance(p)`".into(),
        ("range", _) => "a range is written `0..<n` or `1..n`".into(),
        ("print" | "println", _) => "write a line of the log with `say \"…\"`".into(),
        ("pow" | "power", _) => "a power is written `x ^ n`".into(),
        ("log", _) => "the natural logarithm is `ln`".into(),
        ("length" | "size", _) => "an array's length is `len(a)`".into(),
        ("sort", _) => "`sorted(a)` gives an array in ascending order".into(),
        ("shuffle" | "push" | "pop", _) => {
            "arrays have a fixed size; keep a deck as counts, and `draw` from it with `use std`".into()
        }
        (_, Some((count, sides))) => format!("for a number of dice that varies, write `dice({count}, {sides})`"),
        _ => return None,
    })
}

impl Checker<'_> {
    /// Also tells whether what is checked rolls.
    pub(super) fn noting_rolls<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let earlier = self.effects.rolls.take();
        let checked = check(self);
        let own = self.effects.rolls;
        self.effects.rolls = earlier.or(own);
        (checked, own.is_some())
    }

    pub(super) fn warn_of_rolled_sides(&mut self, end: &str, args: [&ast::Expr; 3]) {
        let [keep, count, die] = args.map(|arg| self.context.sources.text(arg.span).to_owned());
        let warning = Diagnostic::warning(args[2].span, "this is rolled once, and gives the number of sides");
        self.report(
            warning.hint(format!("for {count} such dice, write `sum(pool({count}, {die}).keep_{end}({keep}))`")),
        );
    }

    pub(super) fn warn_of_repeated_roll(&mut self, value: Span, size: Span, len: usize) {
        let [written, size] = [value, size].map(|span| self.context.sources.text(span).to_owned());
        let domain = if size.starts_with(char::is_uppercase) { size } else { format!("1..{size}") };
        let warning = Diagnostic::warning(value, format!("this is rolled once, and copied {len} times"));
        self.report(warning.hint(format!("for separate rolls, write `[{written} for _ in {domain}]`")));
    }

    /// `8d6>=5` counts dice in some programs, and here it compares their sum.
    pub(super) fn warn_of_uncounted_dice(&mut self, op: ast::BinaryOp, left: &ast::Expr, right: &ast::Expr) {
        let (&ExprKind::Dice { count: count @ 2.., sides }, ExprKind::Number(digits)) = (&left.kind, &right.kind)
        else {
            return;
        };
        let Some(face) = digits.parse::<i64>().ok().filter(|face| (1..=sides).contains(face)) else { return };
        let (sign, always) = match op {
            ast::BinaryOp::GreaterOrEqual if face <= count => (">=", true),
            ast::BinaryOp::Greater if face < count => (">", true),
            ast::BinaryOp::LessOrEqual if face < count => ("<=", false),
            ast::BinaryOp::Less if face <= count => ("<", false),
            ast::BinaryOp::Equal if face < count => ("==", false),
            _ => return,
        };
        let warning =
            Diagnostic::warning(left.span.to(right.span), format!("this compares the sum, so it is always {always}"));
        self.report(
            warning.hint(format!("to count the dice, write `count(d{sides} {sign} {face} for _ in 1..{count})`")),
        );
    }

    /// Whether `//` comes just before this place, where it may have been meant as a comment.
    pub(super) fn follows_slashes(&self, span: Span) -> bool {
        self.context.sources.text(Span { start: 0, end: span.start, ..span }).trim_end_matches(' ').ends_with(" //")
    }

    /// A formula that goes on in the next line with `- x` would silently lose its first part.
    pub(super) fn warn_if_pointless(&mut self, dropped: &Expr) {
        let computes = match &dropped.node {
            Node::Call(call) => !matches!(call.target, Target::Function(_)),
            node => matches!(
                node,
                Node::Literal(_) | Node::Local(_) | Node::Constant(_) | Node::Field(..) | Node::Index(..)
            ),
        };
        if computes && !dropped.mutates && !dropped.ty.is_wildcard() {
            let warning = Diagnostic::warning(dropped.span, "this value is never used");
            self.report(warning.hint("to go on in the next line, end this one with the operator"));
        }
    }

    pub(super) fn warn_if_percent_is_missing(&mut self, p: &ast::Expr) {
        if let ExprKind::Number(digits) = &p.kind
            && Num::parse_decimal(digits).is_some_and(|p| p > BigRatio::ONE)
        {
            let warning = Diagnostic::warning(p.span, "a chance above 1 is always true");
            self.report(warning.hint(format!("did you mean `{digits}%`?")));
        }
    }

    pub(super) fn warn_if_percentages_are_rescaled(&mut self, arms: &[(ast::Expr, ast::Expr)], span: Span) {
        let percentage = |weight: &ast::Expr| match &weight.kind {
            ExprKind::Unary(UnaryOp::Percent, number) if let ExprKind::Number(digits) = &number.kind => {
                Num::parse_decimal(digits)
            }
            _ => None,
        };
        let total: Option<BigRatio> =
            arms.iter().try_fold(BigRatio::ZERO, |total, arm| Some(total + percentage(&arm.0)?));
        if let Some(total) = total.and_then(|total| Num::from_big(&total).ok()).filter(|total| *total != Num::int(100))
        {
            let warning =
                Diagnostic::warning(span, format!("these weights add up to {total}%, and are scaled to make 100%"));
            self.report(warning.hint("add an arm for the rest, or write the weights without `%`"));
        }
    }
}
