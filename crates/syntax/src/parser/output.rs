//! Parses the statements of calculators.

use super::{Parsed, Parser};
use crate::ast::{Cell, ExprKind, Heading, Name, Over};
use crate::token::Kind;

impl Parser<'_> {
    pub(super) fn fault(&mut self) -> Parsed<ExprKind> {
        let message = self.keyword_and_text()?;
        Ok(ExprKind::Fault { message, input: self.name_after("at")? })
    }

    fn name_after(&mut self, word: &str) -> Parsed<Option<Name>> {
        (self.line_goes_on() && self.eat_word(word)).then(|| self.name()).transpose()
    }

    pub(super) fn at_key(&self, offset: usize) -> bool {
        self.spells(self.ahead(offset), "key") && self.ahead(offset + 1).kind == Kind::OpenText
    }

    /// Passes over one token, and reads the label and the key after it.
    fn cell_heading(&mut self) -> Parsed<Heading> {
        self.bump();
        let label = (!self.at_key(0)).then(|| self.text_parts()).transpose()?;
        Ok(Heading { label, key: self.at_key(0).then(|| self.keyword_and_text()).transpose()? })
    }

    fn at_next_cell(&self) -> bool {
        let is_keyed = self.is(Kind::Comma) && self.at_key(1 + self.text_length(1));
        is_keyed || self.after_comma_and_text() == Some(Kind::Colon)
    }

    pub(super) fn show(&mut self) -> Parsed<ExprKind> {
        let heading = self.cell_heading()?;
        let form = self.ahead(1);
        let value = self.after_colon()?;
        let curve = self.spells(form, "curve");
        if (curve || self.spells(form, "table")) && self.is(Kind::OpenBrace) {
            let options = match value.kind {
                ExprKind::Name(_) => Vec::new(),
                ExprKind::Call(call) if !call.is_method && call.base.is_none() => call.args,
                _ => return Err(self.unexpected("a new line")),
            };
            return Ok(ExprKind::ShowTable { heading, curve, options, body: Box::new(self.block()?) });
        }
        let over = if self.at_search() && self.eat(Kind::For) { self.over()? } else { Over::default() };
        Ok(ExprKind::Show(Box::new(Cell { heading, value, over, format: self.name_after("as")? })))
    }

    /// Tells whether a `for` that comes next would belong to the `show` before it, and not start a loop.
    fn at_search(&self) -> bool {
        let mut rest_of_line = self.tokens[self.at..].iter().skip(1).take_while(|token| !token.starts_line);
        let hangs = self.is(Kind::For) && self.peek().indent > self.previous().indent;
        self.line_goes_on() || (hangs && rest_of_line.all(|token| token.kind != Kind::OpenBrace))
    }

    pub(super) fn row(&mut self) -> Parsed<ExprKind> {
        let mut cells: Vec<Cell> = Vec::new();
        while cells.is_empty() || self.at_next_cell() {
            let (heading, value) = (self.cell_heading()?, self.after_colon()?);
            cells.push(Cell { heading, value, over: Over::default(), format: self.name_after("as")? });
        }
        Ok(ExprKind::Row(cells))
    }
}
