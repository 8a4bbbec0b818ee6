//! Parses numbers and dice.

use super::{Expected, Parsed, Parser};
use crate::Diagnostic;
use crate::ast::{ExprKind, Name};
use crate::lexer::spelling;
use crate::pasted::is_minus;
use crate::token::{Kind, Token, is_digits};

/// How far along a line to look for what tells a thousands separator from a comma.
const NEARBY_TOKENS: usize = 40;

pub(super) fn plain(number: &str) -> String {
    spelling(number).chars().filter(|&c| c != '_').map(|c| if is_minus(c) { '-' } else { c }).collect()
}

impl Parser<'_> {
    pub(super) fn number(&mut self) -> Parsed<ExprKind> {
        self.check_thousands()?;
        let token = self.bump();
        self.warn_of_repetition(token);
        Ok(ExprKind::Number(plain(self.slice(token))))
    }

    /// Returns the figure after a claim's `is`.
    pub(super) fn printed(&mut self) -> Parsed<Name> {
        let first = self.peek();
        let sign = if matches!(first.kind, Kind::Minus | Kind::Plus) { self.slice(first) } else { "" };
        self.bump_if(!sign.is_empty());
        self.check_thousands()?;
        let digits = self.expect(Kind::Number, Expected::Figure)?;
        let percent = if self.eat_on_line(Kind::Percent) { "%" } else { "" };
        Ok(Name { text: plain(&[sign, self.slice(digits), percent].concat()).into(), span: self.since(first) })
    }

    /// Refuses `1,200` where it must be one number, and warns where it looks like one.
    fn check_thousands(&mut self) -> Parsed<()> {
        let Some(group) = self.thousands_group() else { return Ok(()) };
        let (head, tail): (&str, &str) = (self.slice(self.peek()), self.slice(group));
        let later = self.tokens[self.at + 3..].iter().take(NEARBY_TOKENS).take_while(|token| !token.starts_line);
        let is_arm = later.take_while(|token| token.kind != Kind::Comma).any(|t| t.kind == Kind::FatArrow);
        let (before, after): (Token, Token) = (self.previous(), self.ahead(3));
        let is_last = after.kind.closes() || after.kind == Kind::Comma;
        let is_named = before.kind == Kind::Colon && is_last;
        let others_are_spaced = (before.kind == Kind::Comma && self.peek().spaced && !self.peek().starts_line)
            || (after.kind == Kind::Comma && self.ahead(4).spaced && !self.ahead(4).starts_line);
        let span = self.span(self.peek()).to(self.span(group));
        let hint = || format!("write `{head}_{tail}` for one number, or put a space after the comma for two");
        if tail.starts_with('0') || is_named || !(self.in_brackets() || is_arm) {
            // Past its groups, so that recovery does not take their commas for separators.
            while self.thousands_group().is_some() {
                self.at += 2;
            }
            return Err(self.fail(Diagnostic::error(span, "a number cannot hold a comma").hint(hint())));
        } else if others_are_spaced {
            self.report(Diagnostic::warning(span, "this is read as two numbers").hint(hint()));
        }
        Ok(())
    }

    /// Returns the `200`, if `1,200` comes next.
    fn thousands_group(&self) -> Option<Token> {
        let (head, comma, group): (Token, Token, Token) = (self.peek(), self.ahead(1), self.ahead(2));
        if comma.kind != Kind::Comma || group.kind != Kind::Number || comma.spaced || group.spaced {
            return None;
        }
        let (head, tail): (&str, &str) = (self.slice(head), self.slice(group).split('.').next()?);
        (is_digits(head) && head.len() <= 3 && !head.starts_with('0') && is_digits(tail) && tail.len() == 3)
            .then_some(group)
    }
}
