//! Type-checks `choose`.

use super::Checker;
use crate::typed::{Choice, Expr, Local, Node};
use crate::types::Type;
use std::sync::Arc;
use theorycraft_ir::Diagnostic;
use theorycraft_syntax::ast;

impl Checker<'_> {
    /// The parts are made at the same moment, so none has another's variable in scope.
    pub(super) fn choose(&mut self, parts: &[ast::Choice]) -> Node {
        let is_innermost = |local: &&Local| self.variable(&local.name).is_some_and(|found| found.local.id == local.id);
        let visible: Vec<_> =
            self.visible.iter().map(|id| &self.variables[id.0].local).filter(is_innermost).cloned().collect();
        self.context.require_distinct(parts.iter().map(|part| &part.name));
        let check = |part| self.nested(|checker| checker.choice(part, visible.clone(), parts.len() > 1));
        let choices: Vec<_> = parts.iter().map(check).collect();
        self.visible.extend(choices.iter().map(|choice| choice.options.variable.id));
        Node::Choose(choices)
    }

    fn choice(&mut self, part: &ast::Choice, visible: Vec<Local>, is_simultaneous: bool) -> Arc<Choice> {
        let ast::Choice { name, domain, filter, side, span } = part;
        let side = side.as_ref().map(|side| self.side(side));
        // A roll in a domain would be known to one side alone, which is hidden information.
        let mut options = match is_simultaneous {
            true => {
                self.fixed("a domain of a simultaneous choice", |checker| checker.iteration(name, domain, None, *span))
            }
            false => self.iteration(name, domain, None, *span),
        };
        self.visible.extend(is_simultaneous.then_some(options.variable.id));
        options.filter =
            filter.as_ref().map(|filter| self.fixed("`where`", |checker| checker.expect(filter, &Type::Bool)));
        self.effects.chooses.get_or_insert(*span);
        let first_param = self.variables[..self.params].first().map(|param| param.local.ty.clone());
        let ordinal = 1 + self.choices.iter().filter(|earlier| earlier.options.variable.name == name.text).count();
        let choice = Arc::new(Choice { options, side, function: self.item, first_param, ordinal, visible });
        self.choices.push(choice.clone());
        choice
    }

    fn side(&mut self, written: &ast::Expr) -> Expr {
        let side = self.fixed("`as`", |checker| checker.value(written, None));
        match &side.ty {
            Type::Int | Type::Error => side,
            Type::Named(named) if !named.names.is_table => side,
            other => {
                let error =
                    Diagnostic::error(written.span, format!("a side is an Int or a variant, but this is {other}"));
                self.fail(error.hint("side 0, or the first variant, owns the goal"))
            }
        }
    }
}
