//! Parses blocks and statements.

use super::{Expected, Parsed, Parser};
use crate::Diagnostic;
use crate::ast::{BinaryOp, Choice, Expr, ExprKind, Name, Over, TextPart, Type, UnaryOp};
use crate::lexer::spelling;
use crate::token::{Kind, Token};

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Parsed<Expr> {
        let first = self.peek();
        let statements = self.braced(|parser| parser.statements(Kind::CloseBrace))?;
        Ok(self.node(first, ExprKind::Block(statements)))
    }

    pub(super) fn statements(&mut self, closer: Kind) -> Vec<Expr> {
        let mut above: Option<Token> = None;
        self.lines(closer, Kind::Semicolon, |parser| {
            let first = parser.peek();
            if above.replace(first).is_some_and(|above| first.indent > above.indent) {
                parser.check_hanging_minus();
            }
            parser.statement()
        })
    }

    /// An indented line that starts with `-` was meant to go on from the line above, and would silently not.
    fn check_hanging_minus(&mut self) {
        let sign = self.peek();
        if sign.kind == Kind::Minus && sign.starts_line && self.previous().kind != Kind::Semicolon {
            let warning = Diagnostic::warning(self.span(sign), "this `-` starts a new statement");
            self.report(warning.hint("to subtract, end the line above with the `-`"));
        }
    }

    /// Tells whether the next token can start a statement that follows a `}` with no `;` between.
    pub(super) fn at_statement(&self) -> bool {
        use Kind::*;
        matches!(
            self.peek().kind,
            Name | Number | Dice | BadNumber | True | False | OpenParen | OpenBracket | Minus | Not
        ) || matches!(self.peek().kind, Let | Var | If | Match | Weighted | While | For | Break | Continue | Return)
            || matches!(self.peek().kind, Choose | Tally | Say | Require)
    }

    pub(super) fn statement(&mut self) -> Parsed<Expr> {
        let (first, next): (Token, Token) = (self.peek(), self.ahead(1));
        let kind: ExprKind = match first.kind {
            Kind::Let | Kind::Var => self.variable()?,
            Kind::While | Kind::For => self.repetition()?,
            Kind::Choose => self.choice()?,
            Kind::Tally => self.tally()?,
            Kind::Say => ExprKind::Say(self.keyword_and_text()?),
            Kind::Require => self.requirement()?,
            _ if self.at_item() => return Err(self.misplaced_item()),
            Kind::Name if self.spells(first, "given") && !next.starts_line => return self.given(),
            Kind::Name if self.spells(first, "show") && self.at_key(1) && !next.starts_line => self.show()?,
            Kind::Name if self.spells(first, "row") && self.at_key(1) && !next.starts_line => self.row()?,
            Kind::Name if next.kind == Kind::OpenText && !next.starts_line => match &*spelling(self.slice(first)) {
                "show" => self.show()?,
                "row" => self.row()?,
                "note" => ExprKind::Note(self.keyword_and_text()?),
                "fault" => self.fault()?,
                _ => return self.assignment(),
            },
            _ => return self.assignment(),
        };
        Ok(self.node(first, kind))
    }

    /// `given` is no reserved word, so before `(`, `[` or `-` both readings are kept for the checker to choose from.
    fn given(&mut self) -> Parsed<Expr> {
        use Kind::*;
        let (first, start) = (self.peek(), self.at);
        let condition = |parser: &mut Self| {
            parser.at = start + 1;
            parser.nested(Self::expression).map(Box::new)
        };
        let kind = match self.ahead(1).kind {
            Name | Number | Dice | BadNumber | True | False | Not | If | Match | OpenText => {
                ExprKind::Given(condition(self)?, None)
            }
            OpenParen | OpenBracket | Minus => match (self.attempt(condition), self.attempt(Self::assignment)) {
                (Some((condition, end)), Some((other, same))) if end == same => {
                    self.at = end;
                    ExprKind::Given(condition, Some(Box::new(other)))
                }
                (Some(_), None) => ExprKind::Given(condition(self)?, None),
                _ => return self.assignment(),
            },
            _ => return self.assignment(),
        };
        Ok(self.node(first, kind))
    }

    /// What `read` gives and where it ends, if it finds no error. The parser is left as it was.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Option<(T, usize)> {
        let (at, open, reports) = (self.at, self.open.clone(), self.diagnostics.len());
        let before = (self.errors, self.failed_at, self.damaged);
        let found = read(self).ok().filter(|_| self.errors == before.0).map(|tree| (tree, self.at));
        if !self.stopped {
            (self.at, self.open, (self.errors, self.failed_at, self.damaged)) = (at, open, before);
            self.diagnostics.truncate(reports);
        }
        found
    }

    fn variable(&mut self) -> Parsed<ExprKind> {
        let mutable = self.is(Kind::Var) || self.ahead(1).kind == Kind::Mut;
        let doc = self.doc();
        let (name, ty, value) = self.binding()?;
        self.take_label(&name, doc);
        Ok(ExprKind::Let { name, mutable, ty: ty.map(Box::new), value: Box::new(value) })
    }

    /// `let name: Type = value`, from its keyword.
    pub(super) fn binding(&mut self) -> Parsed<(Name, Option<Type>, Expr)> {
        let mark = self.mark();
        let keyword = self.bump();
        if self.ahead(1).kind == Kind::Name && self.eat(Kind::Mut) {
            let error = Diagnostic::error(self.since(keyword), "`mut` is only for parameters");
            self.report(error.hint("write `var x = …` for a variable that changes"));
        }
        let name = self.name()?;
        let ty = self.type_after(Kind::Colon)?;
        self.expect(Kind::Assign, "`=` and a value")?;
        Ok((name, ty, self.value_or_error(mark)))
    }

    /// An assignment, or just an expression.
    fn assignment(&mut self) -> Parsed<Expr> {
        let first = self.peek();
        let target = self.expression()?;
        let op: Option<BinaryOp> = match self.peek().kind {
            _ if !self.line_goes_on() => return Ok(target),
            Kind::Assign => None,
            Kind::PlusAssign => Some(BinaryOp::Add),
            Kind::MinusAssign => Some(BinaryOp::Sub),
            Kind::StarAssign => Some(BinaryOp::Mul),
            _ => return Ok(target),
        };
        if !matches!(target.kind, ExprKind::Name(_) | ExprKind::Field(..) | ExprKind::Index(..)) {
            let error = Diagnostic::error(target.span, "only a variable, a field or an element can be assigned to");
            return Err(self.fail(error.maybe_hint(op.is_none().then(|| "to compare, write `==`".into()))));
        }
        self.bump();
        let value = Box::new(self.expression()?);
        Ok(self.node(first, ExprKind::Assign { target: Box::new(target), op, value }))
    }

    /// `name in`
    pub(super) fn bound_name(&mut self) -> Parsed<Name> {
        let name = self.labelled_name()?;
        self.expect(Kind::In, "`in`")?;
        Ok(name)
    }

    pub(super) fn filter(&mut self) -> Parsed<Option<Box<Expr>>> {
        self.eat(Kind::Where).then(|| self.expression().map(Box::new)).transpose()
    }

    /// `a in D, b in D where c`, after the `for`.
    pub(super) fn over(&mut self) -> Parsed<Over> {
        let mut bindings = vec![(self.bound_name()?, self.expression()?)];
        while self.ahead(2).kind == Kind::In && self.eat(Kind::Comma) {
            bindings.push((self.bound_name()?, self.expression()?));
        }
        Ok(Over { bindings, filter: self.filter()? })
    }

    fn choice(&mut self) -> Parsed<ExprKind> {
        let (mut doc, mut first, mut parts) = (self.doc(), self.bump(), Vec::new());
        loop {
            let name = self.bound_name()?;
            self.take_label(&name, std::mem::take(&mut doc));
            let (domain, filter) = (self.expression()?, self.filter()?);
            let has_side = self.line_goes_on() && self.eat_word("as");
            let side = has_side.then(|| self.expression().map(Box::new)).transpose()?;
            parts.push(Choice { name, domain, filter, side, span: self.since(first) });
            if self.ahead(2).kind != Kind::In || !self.eat(Kind::Comma) {
                return Ok(ExprKind::Choose(parts));
            }
            first = self.peek();
        }
    }

    fn tally(&mut self) -> Parsed<ExprKind> {
        let doc = self.doc();
        self.bump();
        let name = self.name()?;
        self.take_label(&name, doc);
        let has_key = self.is(Kind::OpenBracket);
        let key = has_key.then(|| self.bracketed(Kind::CloseBracket, Self::expression)).transpose()?;
        let subtracts = self.eat(Kind::MinusAssign);
        if !subtracts {
            self.expect(Kind::PlusAssign, Expected::Amount)?;
        }
        let mut amount = Box::new(self.expression()?);
        if subtracts {
            amount = Box::new(Expr { span: amount.span, kind: ExprKind::Unary(UnaryOp::Negate, amount) });
        }
        Ok(ExprKind::Tally { name, key: key.map(Box::new), amount })
    }

    fn requirement(&mut self) -> Parsed<ExprKind> {
        self.bump();
        let condition = Box::new(self.expression()?);
        // In a `match`, the comma and the text may instead begin the next arm.
        let has_message = self.after_comma_and_text().is_some_and(|k| !matches!(k, Kind::FatArrow | Kind::Bar))
            || (self.is(Kind::Comma) && matches!(self.ahead(1).kind, Kind::UnclosedText | Kind::UnclosedValue));
        let message = if has_message { self.keyword_and_text()? } else { Vec::new() };
        Ok(ExprKind::Require { condition, message })
    }

    /// Passes over one token, and reads the text after it.
    pub(super) fn keyword_and_text(&mut self) -> Parsed<Vec<TextPart>> {
        self.bump();
        self.text_parts()
    }
}
