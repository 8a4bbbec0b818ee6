//! Parses primary expressions: literals, names, arrays, blocks and branches.

use super::{Expected, Parsed, Parser};
use crate::Diagnostic;
use crate::ast::{Comprehension, Expr, ExprKind, Name, Pattern};
use crate::token::{Kind, Token};

/// `if [let binding =] condition { then }`
struct Branch {
    first: Token,
    binding: Option<Name>,
    condition: Box<Expr>,
    then: Box<Expr>,
}

impl Parser<'_> {
    pub(super) fn operand(&mut self) -> Parsed<Expr> {
        let first = self.peek();
        let kind: ExprKind = match first.kind {
            Kind::Number => self.number()?,
            Kind::Dice => self.dice()?,
            Kind::BadNumber => self.other_dice()?,
            Kind::True | Kind::False => ExprKind::Bool(self.bump().kind == Kind::True),
            Kind::OpenText => ExprKind::Text(self.text_parts()?),
            Kind::Name if !self.at_next_item() => self.name_or_call()?,
            Kind::OpenParen => return self.bracketed(Kind::CloseParen, Self::expression),
            Kind::OpenBracket => self.bracketed(Kind::CloseBracket, Self::array)?,
            Kind::OpenBrace => return self.block(),
            Kind::If => return self.branches(),
            Kind::Match => self.matching()?,
            Kind::Weighted => self.weighted()?,
            Kind::While | Kind::For => self.repetition()?,
            Kind::Break | Kind::Continue | Kind::Return => self.jump()?,
            _ => return Err(self.unexpected(Expected::Value)),
        };
        Ok(self.node(first, kind))
    }

    fn name_or_call(&mut self) -> Parsed<ExprKind> {
        let name = self.name()?;
        if self.at_arguments() { self.call(name, None) } else { Ok(ExprKind::Name(name)) }
    }

    fn array(&mut self) -> Parsed<ExprKind> {
        if self.is(Kind::CloseBracket) {
            return Ok(ExprKind::Array(Vec::new()));
        }
        let first = self.peek();
        let value = self.expression()?;
        if self.is(Kind::For) {
            return self.comprehension(value, true);
        } else if self.eat(Kind::Semicolon) {
            return Ok(ExprKind::Repeat { value: Box::new(value), size: Box::new(self.expression()?) });
        }
        if !matches!(self.peek().kind, Kind::Colon | Kind::Bar) {
            return self.more_elements(value, Self::expression).map(ExprKind::Array);
        }
        let key = self.pattern_from(first, value)?;
        let entry: (Pattern, Expr) = (key, self.after_colon()?);
        self.more_elements(entry, |parser| Ok((parser.pattern()?, parser.after_colon()?))).map(ExprKind::Keyed)
    }

    /// Reads on from the `for` after `value`.
    pub(super) fn comprehension(&mut self, value: Expr, is_array: bool) -> Parsed<ExprKind> {
        self.bump();
        let (name, domain, filter) = (self.bound_name()?, self.expression()?, self.filter()?);
        Ok(ExprKind::Comprehension(Box::new(Comprehension { value, name, domain, filter, is_array })))
    }

    fn more_elements<T>(&mut self, first: T, read: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut elements = vec![first];
        if self.eat(Kind::Comma) {
            elements.extend(self.commas(Kind::CloseBracket, read)?);
        }
        Ok(elements)
    }

    pub(super) fn after_colon(&mut self) -> Parsed<Expr> {
        self.expect(Kind::Colon, "`:`")?;
        self.expression()
    }

    fn pattern(&mut self) -> Parsed<Pattern> {
        let first = self.peek();
        let value = self.expression()?;
        self.pattern_from(first, value)
    }

    fn pattern_from(&mut self, first: Token, value: Expr) -> Parsed<Pattern> {
        let mut alternatives = vec![value];
        while self.eat(Kind::Bar) {
            alternatives.push(self.expression()?);
        }
        if alternatives.iter().any(|value| matches!(&value.kind, ExprKind::Name(name) if &*name.text == "_")) {
            alternatives.clear();
        }
        Ok(Pattern { alternatives, span: self.since(first) })
    }

    fn matching(&mut self) -> Parsed<ExprKind> {
        self.bump();
        let subject = Box::new(self.heading()?);
        Ok(ExprKind::Match { subject, arms: self.entries(|parser| Ok((parser.pattern()?, parser.arm()?)))? })
    }

    fn weighted(&mut self) -> Parsed<ExprKind> {
        self.bump();
        self.entries(|parser| Ok((parser.expression()?, parser.arm()?))).map(ExprKind::Weighted)
    }

    fn arm(&mut self) -> Parsed<Expr> {
        self.expect(Kind::FatArrow, Expected::Arrow)?;
        self.statement()
    }

    /// A whole `if … else if … else …`, read in a loop so that its length is no nesting.
    fn branches(&mut self) -> Parsed<Expr> {
        let mut earlier: Vec<Branch> = Vec::new();
        let mut last = self.branch()?;
        let mut links: usize = 0;
        let otherwise = loop {
            if !self.at_misspelled_else_if() {
                if !self.eat(Kind::Else) {
                    break None;
                } else if !self.is(Kind::If) {
                    break Some(self.block()?);
                }
            }
            earlier.push(std::mem::replace(&mut last, self.branch()?));
            self.link(&mut links)?;
        };
        let join = |otherwise: Option<Expr>, Branch { first, binding, condition, then }: Branch| -> Expr {
            self.node(first, ExprKind::If { binding, condition, then, otherwise: otherwise.map(Box::new) })
        };
        Ok(earlier.into_iter().rev().fold(join(otherwise, last), |rest, branch| join(Some(rest), branch)))
    }

    fn at_misspelled_else_if(&self) -> bool {
        let next = self.ahead(1);
        let is_condition = matches!(next.kind, Kind::Name | Kind::Number | Kind::Dice | Kind::Not | Kind::True)
            || (next.kind == Kind::OpenParen && next.spaced);
        is_condition && !next.starts_line && ["elif", "elsif", "elseif"].iter().any(|w| self.spells(self.peek(), w))
    }

    fn branch(&mut self) -> Parsed<Branch> {
        let first = self.bump();
        if first.kind != Kind::If {
            let message = format!("there is no `{}`", self.slice(first));
            self.report(Diagnostic::error(self.span(first), message).hint("write `else if`"));
        }
        let binding = self.eat(Kind::Let).then(|| self.name()).transpose()?;
        if binding.is_some() {
            self.expect(Kind::Assign, "`=`")?;
        }
        Ok(Branch { first, binding, condition: Box::new(self.heading()?), then: Box::new(self.block()?) })
    }

    pub(super) fn repetition(&mut self) -> Parsed<ExprKind> {
        if self.bump().kind == Kind::While {
            return Ok(ExprKind::While { condition: Box::new(self.heading()?), body: Box::new(self.block()?) });
        }
        let name = self.bound_name()?;
        let domain = Box::new(self.heading()?);
        let filter = self.eat(Kind::Where).then(|| self.heading()).transpose()?;
        Ok(ExprKind::For { name, domain, filter: filter.map(Box::new), body: Box::new(self.block()?) })
    }

    fn jump(&mut self) -> Parsed<ExprKind> {
        let keyword = self.bump().kind;
        let next = self.peek().kind;
        let ends = next.closes() || matches!(next, Kind::Comma | Kind::Semicolon | Kind::End);
        Ok(match keyword {
            Kind::Break => ExprKind::Break,
            Kind::Continue => ExprKind::Continue,
            _ if ends || !self.line_goes_on() => ExprKind::Return(None),
            _ => ExprKind::Return(Some(Box::new(self.nested(Self::expression)?))),
        })
    }
}
