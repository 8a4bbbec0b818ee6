//! Checks effects. Some parts of a body must not roll, choose or assign, and others run as programs of their own.

use super::{Checker, Exits};
use crate::strategy::ActiveStrategy;
use crate::typed::{Effects, Expr, Local, LocalId, Subprogram, Text, TextPart};
use crate::types::Type;
use std::sync::Arc;
use theorycraft_ir::{Diagnostic, Num, Span};
use theorycraft_syntax::ast;

/// Records the effects of one part of a body.
pub(super) struct Region {
    pub effects: Effects,
    /// The first assignment to a variable from outside it.
    pub outer_write: Option<Span>,
    pub captures: Vec<Local>,
}

impl Effects {
    /// Fails if there is chance, choice or a tally. `what` names the part that may have none.
    pub fn require_fixed(&self, what: &str) -> Result<(), Diagnostic> {
        if let Some(span) = self.rolls {
            Err(Diagnostic::error(span, format!("{what} cannot roll"))
                .hint("only a function's own code rolls, as in `fn roll() { d20 }`; `mean(…)` and `prob(…)` give a plain number"))
        } else if let Some(span) = self.chooses {
            Err(Diagnostic::error(span, format!("{what} cannot choose")))
        } else {
            self.counters
                .first()
                .map_or(Ok(()), |counter| Err(Diagnostic::error(counter.span, format!("{what} cannot tally"))))
        }
    }
}

impl Checker<'_> {
    /// Checks a part that `return` and `break` cannot leave, and keeps what it does apart.
    pub(super) fn region<T>(&mut self, what: &'static str, check: impl FnOnce(&mut Self) -> T) -> (T, Region) {
        let first_own = LocalId(self.variables.len());
        let (reads, writes) = (self.reads.len(), self.writes.len());
        let outer_effects = std::mem::take(&mut self.effects);
        let outer_exits = std::mem::replace(&mut self.exits, Exits { barrier: Some(what), ..Exits::default() });
        let result = self.nested(check);
        self.exits = outer_exits;
        let effects = std::mem::replace(&mut self.effects, outer_effects);
        self.effects.broken |= effects.broken;
        self.effects.shows |= effects.shows;
        let mut captured: Vec<_> = self.reads[reads..].iter().copied().filter(|&id| id < first_own).collect();
        // A strategy may look at any variable that is in scope at a `choose` written in this part.
        captured.extend(effects.chooses.iter().flat_map(|_| &self.visible));
        captured.sort_unstable();
        captured.dedup();
        let outer_write = self.writes[writes..].iter().find(|write| write.0 < first_own).map(|write| write.1);
        let captures: Vec<_> = captured.iter().map(|id| self.variables[id.0].local.clone()).collect();
        (result, Region { effects, outer_write, captures })
    }

    /// Checks a part that cannot roll, choose, tally or change anything.
    pub(super) fn fixed<T>(&mut self, what: &'static str, check: impl FnOnce(&mut Self) -> T) -> T {
        let (result, region) = self.region(what, check);
        if let Err(error) = region.effects.require_fixed(what) {
            self.report(error);
        } else if let Some(span) = region.outer_write {
            self.report(
                Diagnostic::error(span, format!("{what} cannot change anything")).hint("do this on a line before it"),
            );
        }
        result
    }

    /// Checks an expression that becomes a program of its own, so nothing that it does gets out.
    pub(super) fn inner(
        &mut self,
        what: &'static str,
        strategy: ActiveStrategy,
        check: impl FnOnce(&mut Self) -> Expr,
    ) -> Subprogram {
        let writes = self.writes.len();
        let (expr, region) = self.region(what, check);
        self.writes.truncate(writes);
        Subprogram { expr, captures: region.captures, counters: region.effects.counters, strategy, opponent: None }
    }

    /// Returns the value of an expression that must be known before anything runs.
    pub fn constant_of(&mut self, expr: &ast::Expr, wanted: &Type) -> Option<Arc<[Num]>> {
        let (checked, region) =
            self.region("a constant", |checker| checker.fixed("a constant", |checker| checker.expect(expr, wanted)));
        if region.effects.broken {
            return None;
        }
        if let Some(literal) = checked.literal() {
            return Some(Arc::new([literal]));
        }
        let evaluated = self.context.evaluate_part(&checked, self.variables.len());
        self.effects.broken |= evaluated.is_none();
        let evaluated = evaluated?;
        self.context.cache.structural.extend(evaluated.uses);
        Some(evaluated.scalars)
    }

    pub(super) fn message(&mut self, parts: &[ast::TextPart], what: &'static str) -> Text {
        let size = self.size;
        let check_part = |part: &ast::TextPart| match part {
            ast::TextPart::Literal(text) => TextPart::Literal(text.clone()),
            ast::TextPart::Value(value) => TextPart::Value(self.fixed(what, |checker| checker.value(value, None))),
        };
        let text = Text(parts.iter().map(check_part).collect());
        // A log line must not change which loops are unrolled.
        self.size = size;
        text
    }
}
