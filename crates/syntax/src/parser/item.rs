//! Parses the items of a file, and types.

use super::recovery::Mark;
use super::{Expected, Parsed, Parser, Reported};
use crate::Diagnostic;
use crate::ast::*;
use crate::lexer::spelling;
use crate::token::{Kind, Token};

impl Parser<'_> {
    pub(super) fn file(&mut self) -> File {
        let mut file = File { doc: self.file_doc(), ..File::default() };
        loop {
            while self.eat(Kind::Semicolon) {}
            let (first, mark): (Token, Mark) = (self.peek(), self.mark());
            if first.kind == Kind::End {
                return File {
                    labels: std::mem::take(&mut self.labels),
                    helps: std::mem::take(&mut self.helps),
                    ..file
                };
            }
            // Indented lines and a `}` after a faulty item are what is left of its body.
            let is_remnant = self.damaged && (first.indent > 0 || first.kind.closes()) && !self.at_item();
            if is_remnant {
                self.recover(mark, Kind::Semicolon);
                continue;
            }
            (self.item_indent, self.suspect_brace, self.damaged) = (Some(first.indent), None, false);
            let outcome = self.measured(Self::item).and_then(|item| {
                file.items.push(item);
                self.end_of_item()
            });
            if outcome.is_err() {
                self.recover(mark, Kind::Semicolon);
            }
        }
    }

    fn end_of_item(&mut self) -> Parsed<()> {
        let follows_brace = self.previous().kind == Kind::CloseBrace && (self.at_item() || self.is(Kind::Let));
        let ends = self.peek().starts_line || self.is(Kind::Semicolon) || follows_brace;
        if ends { Ok(()) } else { Err(self.unexpected("a new line")) }
    }

    /// Tells whether the next tokens start an item and cannot start a statement.
    pub(super) fn at_item(&self) -> bool {
        let (first, next): (Token, Token) = (self.peek(), self.ahead(1));
        if first.kind != Kind::Name || next.starts_line {
            return first.kind == Kind::Fn && next.kind == Kind::Name;
        }
        let is_name = next.kind == Kind::Name;
        match &*spelling(self.slice(first)) {
            "struct" | "enum" | "table" | "strategy" | "calc" => is_name,
            "claim" | "erratum" => next.kind == Kind::OpenText,
            "use" => is_name || next.kind == Kind::OpenText,
            "override" | "assumed" => is_name || matches!(next.kind, Kind::Fn | Kind::Let),
            _ => false,
        }
    }

    pub(super) fn misplaced_item(&mut self) -> Reported {
        let message = format!("`{}` cannot stand here", self.slice(self.peek()));
        let error = Diagnostic::error(self.span(self.peek()), message);
        self.fail(error.hint("it belongs at the top level of a rules file, outside any function"))
    }

    fn item(&mut self) -> Parsed<Item> {
        let doc = self.doc();
        let is_input = self.ahead(1).kind == Kind::Let && self.eat_word("input");
        let assumed = self.eat_word("assumed");
        let overrides = self.eat_word("override");
        let assumed = assumed || self.eat_word("assumed");
        if self.is(Kind::Let) {
            let (name, ty, value) = self.binding()?;
            let doc = self.take_label(&name, doc);
            return Ok(Item::Constant(Constant { doc, name, overrides, assumed, is_input, ty, value }));
        }
        match &*spelling(self.slice(self.peek())) {
            _ if assumed => Err(self.unexpected("`let`")),
            "fn" => self.function(doc, overrides).map(Item::Function),
            _ if overrides => Err(self.unexpected("`fn` or `let`")),
            "calc" => self.function(doc, false).map(Item::Calculator),
            "struct" => Ok(Item::Struct(Struct { doc, name: self.item_name()?, fields: self.entries(Self::param)? })),
            "enum" => {
                Ok(Item::Enum(Enum { doc, name: self.item_name()?, variants: self.entries(Self::labelled_name)? }))
            }
            "table" => self.table(doc).map(Item::Table),
            "strategy" => self.strategy(doc).map(Item::Strategy),
            "claim" | "erratum" => self.claim().map(Item::Claim),
            "use" => self.import().map(Item::Use),
            _ => Err(self.unexpected(Expected::Item)),
        }
    }

    /// Returns the name after an item's keyword.
    pub(super) fn item_name(&mut self) -> Parsed<Name> {
        self.bump();
        self.name()
    }

    fn import(&mut self) -> Parsed<Use> {
        self.bump();
        let is_path = self.is(Kind::OpenText);
        let target = if is_path { self.plain_text()? } else { self.name()? };
        if !is_path && self.line_goes_on() && matches!(self.peek().kind, Kind::Dot | Kind::Slash | Kind::Minus) {
            let error = Diagnostic::error(target.span, "a path needs quotes");
            return Err(self.fail(error.hint("write it like `use \"house.rules\"`")));
        }
        Ok(Use { target, is_path })
    }

    fn function(&mut self, doc: String, overrides: bool) -> Parsed<Function> {
        let (keyword, mark): (Token, Mark) = (self.peek(), self.mark());
        let name = self.item_name()?;
        let doc = self.take_label(&name, doc);
        let (params, result, first) =
            self.signature().or_else(|Reported| self.skip_to_block(mark).map(|()| Default::default()))?;
        if let Some(result) = result.as_ref().filter(|_| keyword.kind != Kind::Fn) {
            let error = Diagnostic::error(result.span, "a calculator has no result type");
            self.report(error.hint("give its answers with `show \"label\": value`"));
        }
        if let Some(input) = first.first().filter(|_| keyword.kind == Kind::Fn) {
            self.report(Diagnostic::error(input.span, "only a calculator has inputs that come first"));
        }
        Ok(Function { doc, name, overrides, params, result, first, body: self.block()? })
    }

    fn signature(&mut self) -> Parsed<(Vec<Param>, Option<Type>, Vec<Name>)> {
        if !self.is(Kind::OpenParen) {
            return Err(self.unexpected("`(`"));
        }
        let (params, result, mut first) = (self.parenthesized(Self::param)?, self.type_after(Kind::Arrow)?, Vec::new());
        while if first.is_empty() { self.eat_word("first") } else { self.eat(Kind::Comma) } {
            first.push(self.name()?);
        }
        if self.is(Kind::OpenBrace) { Ok((params, result, first)) } else { Err(self.unexpected(Expected::Body)) }
    }

    fn param(&mut self) -> Parsed<Param> {
        let doc = self.doc();
        let mutable = self.ahead(1).kind != Kind::Colon && self.eat(Kind::Mut);
        let name = self.name()?;
        let doc = self.take_label(&name, doc);
        let ty = self.type_after(Kind::Colon)?;
        let limits = self.eat_on_line(Kind::In).then(|| self.expression()).transpose()?;
        if let Some(limits) = limits.as_ref().filter(|limits| !matches!(limits.kind, ExprKind::Range { .. })) {
            return Err(self.fail(Diagnostic::error(limits.span, "limits are a range").hint("write them like `1..20`")));
        }
        let default = self.eat_on_line(Kind::Assign).then(|| self.expression()).transpose()?;
        Ok(Param { doc, name, mutable, ty, limits, default, cells: self.editable_cells()? })
    }

    /// `with a, b`. The list ends before a name with a type or a default, which is the next input.
    fn editable_cells(&mut self) -> Parsed<Vec<Name>> {
        let mut cells = Vec::new();
        let mut goes_on = self.line_goes_on() && self.eat_word("with");
        while goes_on {
            cells.push(self.name()?);
            let is_cell = self.ahead(1).kind == Kind::Name && !matches!(self.ahead(2).kind, Kind::Colon | Kind::Assign);
            goes_on = is_cell && self.eat(Kind::Comma);
        }
        Ok(cells)
    }

    /// Returns the type after `sign`, if that comes next.
    pub(super) fn type_after(&mut self, sign: Kind) -> Parsed<Option<Type>> {
        self.eat(sign).then(|| self.ty()).transpose()
    }

    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let first = self.peek();
        let kind: TypeKind = match first.kind {
            Kind::Name => TypeKind::Named(self.name()?),
            Kind::OpenBracket => self.bracketed(Kind::CloseBracket, |parser| {
                let element = Box::new(parser.ty()?);
                parser.expect(Kind::Semicolon, "`;` and a size, as in `[Int; 5]`")?;
                Ok(TypeKind::Array { element, size: Box::new(parser.expression()?) })
            })?,
            _ => return Err(self.unexpected(Expected::Type)),
        };
        let ty = Type { kind, span: self.since(first) };
        let is_optional = self.eat_on_line(Kind::Question);
        Ok(if is_optional { Type { kind: TypeKind::Optional(Box::new(ty)), span: self.since(first) } } else { ty })
    }

    fn table(&mut self, doc: String) -> Parsed<Table> {
        let name = self.item_name()?;
        let keys = if self.is(Kind::OpenParen) { self.parenthesized(Self::name)? } else { Vec::new() };
        if !self.eat_word("from") {
            return Err(self.unexpected("`from` and a file's name"));
        }
        Ok(Table { doc, name, keys, path: self.heading()?, fields: self.entries(Self::param)? })
    }

    fn claim(&mut self) -> Parsed<Claim> {
        let erratum = self.spells(self.peek(), "erratum");
        self.bump();
        let label = self.plain_text()?;
        let over = if self.eat(Kind::For) { self.over()? } else { Over::default() };
        let statement = self.after_colon()?;
        let is_cell = self.is(Kind::Is) && self.ahead(1).kind == Kind::Name;
        let is_cell = is_cell && matches!(self.ahead(2).kind, Kind::Dot | Kind::OpenBracket) && self.eat(Kind::Is);
        let cell = is_cell.then(|| self.expression()).transpose()?;
        let printed = (!is_cell && self.eat(Kind::Is)).then(|| self.printed()).transpose()?;
        if printed.is_some() && self.line_goes_on() && super::expression::operator(self.peek().kind).is_some() {
            return Err(self.unexpected(Expected::EndOfFigure));
        }
        let because = self.eat_word("because").then(|| self.plain_text()).transpose()?;
        Ok(Claim { label, erratum, over, statement, printed, cell, because: because.map(|text| text.text.to_string()) })
    }
}
