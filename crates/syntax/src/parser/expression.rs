//! Parses operators by precedence climbing.

use super::{Parsed, Parser};
use crate::Diagnostic;
use crate::ast::{Argument, BinaryOp, Call, Expr, ExprKind, Name, UnaryOp};
use crate::token::{Kind, Token};

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Any,
    Or,
    And,
    Comparison,
    OrElse,
    Range,
    Sum,
    Product,
    Power,
}

/// Returns the level and meaning of an infix operator. A range and `in` have no [`BinaryOp`].
pub(super) fn operator(kind: Kind) -> Option<(Level, Option<BinaryOp>)> {
    let (level, op) = match kind {
        Kind::Or => (Level::Or, BinaryOp::Or),
        Kind::And => (Level::And, BinaryOp::And),
        Kind::Equal => (Level::Comparison, BinaryOp::Equal),
        Kind::NotEqual => (Level::Comparison, BinaryOp::NotEqual),
        Kind::Less => (Level::Comparison, BinaryOp::Less),
        Kind::LessOrEqual => (Level::Comparison, BinaryOp::LessOrEqual),
        Kind::Greater => (Level::Comparison, BinaryOp::Greater),
        Kind::GreaterOrEqual => (Level::Comparison, BinaryOp::GreaterOrEqual),
        Kind::OrElse => (Level::OrElse, BinaryOp::OrElse),
        Kind::In => return Some((Level::Comparison, None)),
        Kind::Through | Kind::Until => return Some((Level::Range, None)),
        Kind::Plus => (Level::Sum, BinaryOp::Add),
        Kind::Minus => (Level::Sum, BinaryOp::Sub),
        Kind::Star => (Level::Product, BinaryOp::Mul),
        Kind::Slash => (Level::Product, BinaryOp::Div),
        Kind::SlashSlash => (Level::Product, BinaryOp::FloorDiv),
        Kind::Mod => (Level::Product, BinaryOp::Mod),
        Kind::Caret => (Level::Power, BinaryOp::Pow),
        _ => return None,
    };
    Some((level, Some(op)))
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.tighter_than(Level::Any)
    }

    /// An expression whose operators all bind more tightly than `floor`.
    fn tighter_than(&mut self, floor: Level) -> Parsed<Expr> {
        self.measured(|parser| parser.chain(floor))
    }

    fn next_operator(&self) -> Option<(Level, Option<BinaryOp>)> {
        operator(self.peek().kind).filter(|_| self.line_goes_on())
    }

    fn chain(&mut self, floor: Level) -> Parsed<Expr> {
        let first = self.peek();
        let mut left = self.prefixed()?;
        let mut links: usize = 0;
        let mut last = Level::Any;
        while let Some((level, op)) = self.next_operator().filter(|(level, _)| *level > floor) {
            self.check_operator(level, last)?;
            let sign = self.bump();
            let kind = match op {
                None if sign.kind == Kind::In => ExprKind::In(Box::new(left), Box::new(self.tighter_than(level)?)),
                None => self.range(left, sign)?,
                Some(op @ (BinaryOp::Pow | BinaryOp::OrElse)) => {
                    ExprKind::Binary(op, Box::new(left), Box::new(self.rightward(level, op, &mut links)?))
                }
                Some(op) => ExprKind::Binary(op, Box::new(left), Box::new(self.tighter_than(level)?)),
            };
            left = self.node(first, kind);
            self.link(&mut links)?;
            last = level;
        }
        Ok(left)
    }

    fn check_operator(&mut self, level: Level, last: Level) -> Parsed<()> {
        let (sign, next, after): (Token, Token, Token) = (self.peek(), self.ahead(1), self.ahead(2));
        let is_doubled = sign.kind == Kind::Minus && next.kind == Kind::Minus && !next.spaced;
        let ends = after.starts_line || after.kind.closes() || after.kind == Kind::Semicolon;
        let (message, hint): (&str, &str) = match level {
            Level::Comparison if last == level => ("comparisons cannot be chained", "write `a < b and b < c`"),
            Level::Range if last == level => ("a range has two ends", "for a step, write `0..100 by 10`"),
            Level::Sum if is_doubled && ends => ("there is no `--`", "write `x -= 1`"),
            _ => return Ok(()),
        };
        Err(self.fail(Diagnostic::error(self.span(sign), message).hint(hint)))
    }

    /// Returns the right side of an operator that groups to the right: `b ^ c` of `a ^ b ^ c`.
    fn rightward(&mut self, level: Level, op: BinaryOp, links: &mut usize) -> Parsed<Expr> {
        let mut earlier: Vec<(Token, Expr)> = Vec::new();
        let mut last: (Token, Expr) = (self.peek(), self.tighter_than(level)?);
        while self.next_operator() == Some((level, Some(op))) {
            self.bump();
            earlier.push(last);
            last = (self.peek(), self.tighter_than(level)?);
            self.link(links)?;
        }
        let join = |right: Expr, (first, left): (Token, Expr)| -> Expr {
            self.node(first, ExprKind::Binary(op, Box::new(left), Box::new(right)))
        };
        Ok(earlier.into_iter().rev().fold(last.1, join))
    }

    fn range(&mut self, low: Expr, sign: Token) -> Parsed<ExprKind> {
        let high = Box::new(self.tighter_than(Level::Range)?);
        let has_step = self.line_goes_on() && self.eat_word("by");
        let step = has_step.then(|| self.tighter_than(Level::Range)).transpose()?;
        Ok(ExprKind::Range {
            low: Box::new(low),
            high,
            inclusive: sign.kind == Kind::Through,
            step: step.map(Box::new),
        })
    }

    fn prefixed(&mut self) -> Parsed<Expr> {
        let (op, floor) = match self.peek().kind {
            Kind::Not => (UnaryOp::Not, Level::And),
            Kind::Minus => (UnaryOp::Negate, Level::Product),
            _ => return self.postfixed(),
        };
        let sign = self.bump();
        let operand = self.nested(|parser| parser.tighter_than(floor))?;
        Ok(self.node(sign, ExprKind::Unary(op, Box::new(operand))))
    }

    fn postfixed(&mut self) -> Parsed<Expr> {
        let first = self.peek();
        let mut value = self.operand()?;
        let mut links: usize = 0;
        while self.line_goes_on() {
            let kind = match self.peek().kind {
                Kind::Percent => self.percent(value)?,
                Kind::Dot => self.member(value)?,
                Kind::OpenBracket => self.index(value)?,
                _ => break,
            };
            value = self.node(first, kind);
            self.link(&mut links)?;
        }
        Ok(value)
    }

    fn percent(&mut self, value: Expr) -> Parsed<ExprKind> {
        let (sign, next): (Token, Token) = (self.bump(), self.peek());
        let is_operand = matches!(next.kind, Kind::Number | Kind::Name | Kind::Dice | Kind::OpenParen)
            && !["by", "as", "because"].iter().any(|word| self.spells(next, word));
        let error: Diagnostic = if is_operand && !next.starts_line {
            Diagnostic::error(self.span(sign), "`%` means per cent here").hint("for a remainder, write `a mod b`")
        } else if sign.spaced {
            Diagnostic::error(self.span(sign), "`%` must touch its number")
                .hint("write `60%` for a percentage, or `a mod b` for a remainder")
        } else {
            return Ok(ExprKind::Unary(UnaryOp::Percent, Box::new(value)));
        };
        Err(self.fail(error))
    }

    fn member(&mut self, value: Expr) -> Parsed<ExprKind> {
        let dot = self.bump();
        if matches!(value.kind, ExprKind::Number(_)) && (self.peek().spaced || !self.is(Kind::Name)) {
            let error = Diagnostic::error(value.span.to(self.span(dot)), "a decimal point needs a digit after it");
            return Err(self.fail(error.hint("write `1.0` or `1`; a range is `1..3`")));
        }
        let name = self.name()?;
        if self.at_arguments() { self.call(name, Some(value)) } else { Ok(ExprKind::Field(Box::new(value), name)) }
    }

    fn index(&mut self, value: Expr) -> Parsed<ExprKind> {
        let keys: Vec<Expr> = self.bracketed(Kind::CloseBracket, |parser| match parser.peek().kind {
            Kind::CloseBracket => Err(parser.unexpected("an index")),
            _ => parser.commas(Kind::CloseBracket, Self::expression),
        })?;
        Ok(ExprKind::Index(Box::new(value), keys))
    }

    pub(super) fn at_arguments(&self) -> bool {
        self.is(Kind::OpenParen) && self.line_goes_on()
    }

    pub(super) fn call(&mut self, name: Name, receiver: Option<Expr>) -> Parsed<ExprKind> {
        let mut call = Box::new(Call { name, is_method: receiver.is_some(), args: Vec::new(), base: None });
        call.args.extend(receiver.map(|value| Argument { name: None, value }));
        self.parenthesized(|parser| parser.argument(&mut call))?;
        Ok(ExprKind::Call(call))
    }

    fn argument(&mut self, call: &mut Call) -> Parsed<()> {
        let first = self.peek();
        if self.eat(Kind::Through) {
            if call.base.replace(self.expression()?).is_some() {
                self.report(Diagnostic::error(self.since(first), "only one value can be copied with `..`"));
            }
            return Ok(());
        }
        let is_named = self.ahead(1).kind == Kind::Colon && !first.kind.opens();
        let name = is_named.then(|| self.name()).transpose()?;
        self.bump_if(is_named);
        let mut value = self.expression()?;
        if self.is(Kind::For) {
            let kind = self.comprehension(value, false)?;
            value = self.node(first, kind);
        }
        call.args.push(Argument { name, value });
        Ok(())
    }
}
