//! Parses text in quotes, with its escapes and the values in it.

use super::{Parsed, Parser};
use crate::ast::{Name, TextPart};
use crate::lexer::is_escape;
use crate::pasted::as_seen;
use crate::token::Kind;

fn unescape(letters: &str) -> String {
    let mut text = String::with_capacity(letters.len());
    let mut chars = letters.chars().peekable();
    while let Some(c) = chars.next() {
        text.push(chars.next_if(|&next| is_escape(c, next)).unwrap_or(c));
    }
    as_seen(&text).into_owned()
}

impl Parser<'_> {
    pub(super) fn text_parts(&mut self) -> Parsed<Vec<TextPart>> {
        let quote = self.expect(Kind::OpenText, "text in quotes")?;
        self.open.push(quote);
        let mut parts: Vec<TextPart> = Vec::new();
        while !self.eat(Kind::CloseText) {
            if self.is(Kind::OpenValue) {
                parts.push(TextPart::Value(self.bracketed(Kind::CloseValue, Self::expression)?));
            } else {
                let letters = self.expect(Kind::Letters, "a closing quote")?;
                let literal = unescape(self.slice(letters));
                parts.extend((!literal.is_empty()).then_some(TextPart::Literal(literal)));
            }
        }
        self.open.pop();
        Ok(parts)
    }

    /// A path, a claim's label or its reason. Nothing is worked out in these, so braces stay as written.
    pub(super) fn plain_text(&mut self) -> Parsed<Name> {
        let last = self.at + self.text_length(0).saturating_sub(1);
        let quote = self.expect(Kind::OpenText, "text in quotes")?;
        self.at = self.at.max(last);
        let inside: &str = &self.text[quote.end as usize..self.bump().start as usize];
        Ok(Name { text: unescape(inside).into(), span: self.since(quote) })
    }

    /// How many tokens make up the text that starts `offset` tokens ahead; 0 if none starts there.
    pub(super) fn text_length(&self, offset: usize) -> usize {
        let mut open: usize = 0;
        for length in 0.. {
            match self.ahead(offset + length).kind {
                Kind::OpenText => open += 1,
                _ if open == 0 => return length,
                Kind::CloseText => open -= 1,
                _ => {}
            }
        }
        0
    }

    /// If a comma and a text come next, the kind of token after them.
    pub(super) fn after_comma_and_text(&self) -> Option<Kind> {
        (self.is(Kind::Comma) && self.ahead(1).kind == Kind::OpenText).then(|| self.ahead(1 + self.text_length(1)).kind)
    }
}
