//! Parses dice, and translates the notations of other dice programs.

use super::number::plain;
use super::{Expected, Parsed, Parser};
use crate::Diagnostic;
use crate::ast::ExprKind;
use crate::notation::{Notation, translation};
use crate::token::{Kind, Token};

impl Parser<'_> {
    pub(super) fn dice(&mut self) -> Parsed<ExprKind> {
        let token = self.bump();
        let written = plain(self.slice(token));
        let (count, sides) = written.split_once('d').unwrap_or_default();
        match (if count.is_empty() { Ok(1) } else { count.parse() }, sides.parse()) {
            (Ok(count), Ok(sides)) if self.touches(Kind::Not, "!") => {
                self.exploding(token, Notation::plain(count, sides))
            }
            (Ok(count), Ok(sides)) => Ok(ExprKind::Dice { count, sides }),
            _ => Err(self.fail(Diagnostic::error(self.span(token), "these dice are too large for an Int"))),
        }
    }

    /// Reads a number that runs into letters, which is an error unless it is dice.
    pub(super) fn other_dice(&mut self) -> Parsed<ExprKind> {
        let (token, next) = (self.peek(), self.ahead(1));
        let written = plain(self.slice(token));
        let count = written.strip_suffix(['d', 'D']).and_then(|count| count.parse().ok()).filter(|_| !next.spaced);
        match (count, next.kind, Notation::read(&written)) {
            (Some(count), Kind::Percent, _) => {
                self.at += 2;
                Ok(ExprKind::Dice { count, sides: 100 })
            }
            (Some(count), Kind::OpenBrace, _) => {
                self.bump();
                Ok(ExprKind::CustomDice { count, faces: self.entries(Self::expression)? })
            }
            (_, _, Some(dice)) => {
                self.bump();
                if self.touches(Kind::Not, "!") { self.exploding(token, dice) } else { Ok(ExprKind::Notation(dice)) }
            }
            _ => Err(self.unexpected(Expected::Value)),
        }
    }

    fn touches(&self, kind: Kind, written: &str) -> bool {
        self.is(kind) && !self.peek().spaced && self.slice(self.peek()) == written
    }

    fn exploding(&mut self, first: Token, dice: Notation) -> Parsed<ExprKind> {
        // `bump` would take the `!` for a misspelled `not`.
        self.at += 1;
        let next = self.peek();
        let goes_on = !next.spaced && self.slice(next).starts_with(|c: char| c.is_alphabetic() || "!<>".contains(c));
        if goes_on || dice.keep.is_some() || dice.is_fudge {
            let error = Diagnostic::error(self.since(first), "dice programs read this in different ways");
            return Err(self.fail(error.maybe_hint(self.translation_at(first))));
        }
        Ok(ExprKind::Notation(Notation { explodes: true, ..dice }))
    }

    fn translation_at(&self, token: Token) -> Option<String> {
        translation(&self.text[token.start as usize..])
    }

    /// A hint for an unexpected token that is a part of another program's dice.
    pub(super) fn dice_hint(&self) -> Option<String> {
        let (previous, token) = (self.previous(), self.peek());
        let [before, own, of, dice] = [previous, token, self.ahead(1), self.ahead(2)].map(|token| self.slice(token));
        match (previous.kind, token.kind) {
            (_, Kind::BadNumber) => self.translation_at(token),
            (Kind::CloseParen, Kind::Dice) => {
                let mut depth = 0;
                let opener = self.tokens[..self.at].iter().rev().find(|it| {
                    depth += i32::from(it.kind.closes()) - i32::from(it.kind.opens());
                    depth == 0
                })?;
                let count = self.text.get(opener.end as usize..previous.start as usize)?;
                Some(format!(
                    "for a number of dice that is worked out, write `dice({count}, {})`",
                    own.strip_prefix('d')?
                ))
            }
            (Kind::Name, Kind::Number) if of == "of" && matches!(before, "highest" | "lowest") => {
                Some(format!("write `{dice}k{}{own}`, without brackets", &before[..1]))
            }
            _ => None,
        }
    }

    /// `6#4d6` repeats a roll in some programs.
    pub(super) fn warn_of_repetition(&mut self, number: Token) {
        let comment = self.text[number.end as usize..].strip_prefix('#').unwrap_or_default();
        let dice = comment.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
        if Notation::read(dice).is_some() {
            let warning =
                Diagnostic::warning(self.span(number), format!("`#` starts a comment, so `{dice}` is not rolled"));
            self.report(
                warning
                    .hint(format!("to roll it again and again, write `[{dice} for _ in 1..{}]`", self.slice(number))),
            );
        }
    }
}
