//! Matches the target of a strategy item to `choose` statements.

use crate::strategy::StrategyItem;
use crate::symbols::{Declarations, Scope};
use crate::typed::Choice;
use theorycraft_syntax::ast::{self, ExprKind, Item, Name};

impl StrategyItem {
    pub fn is_for(&self, choice: &Choice, decls: &Declarations) -> bool {
        let Some(ast::StrategyTarget { function, overload, variable, ordinal, option_type, .. }) = &self.target else {
            return true;
        };
        // Types are compared by their spelling, since the strategy's file need not import them.
        let has_first_param = |written: &Option<ast::Type>| {
            written.as_ref().map(ToString::to_string) == choice.first_param.as_ref().map(ToString::to_string)
        };
        function.as_ref().map(|name| &*name.text) == decls.function_name(choice)
            && variable.as_ref().is_none_or(|name| name.text == choice.options.variable.name)
            && ordinal.is_none_or(|ordinal| ordinal == choice.ordinal)
            && overload.as_ref().is_none_or(has_first_param)
            && option_type.as_ref().is_none_or(|ty| ty.to_string() == choice.options.variable.ty.to_string())
    }
}

impl Declarations {
    pub fn function_name(&self, choice: &Choice) -> Option<&str> {
        choice.function.map(|id| &*self[id].name.text)
    }

    /// A line sees the names of its own file first, and then those that the `choose` sees.
    pub fn scope_at(&self, own: &Scope, choice: &Choice) -> Scope {
        let home = choice.function.map_or_else(|| self.command_scope(), |function| self.scope_of(function));
        own.iter().chain(home.iter()).cloned().collect()
    }

    /// Returns another variable that the function of `choice` chooses, if there is one.
    pub fn sibling_choice(&self, choice: &Choice) -> Option<&Name> {
        let decl = &self[choice.function?];
        let body = if let Item::Function(function) | Item::Calculator(function) = &decl.item {
            Some(&function.body)
        } else {
            None
        };
        let defaults = decl.params().iter().filter_map(|param| param.default.as_ref());
        defaults.chain(body).flat_map(ast::Expr::descendants).find_map(|expr| match &expr.kind {
            ExprKind::Choose(parts) => {
                parts.iter().map(|part| &part.name).find(|name| name.text != choice.options.variable.name)
            }
            _ => None,
        })
    }

    /// Tells whether a declared strategy for the function called `function` reads `variable`.
    pub fn strategies_use(&self, function: &str, variable: &str) -> bool {
        self.items.iter().any(|decl| match &decl.item {
            Item::Strategy(strategy)
                if strategy.target.function.as_ref().is_some_and(|name| &*name.text == function) =>
            {
                strategy.lines.iter().flat_map(ast::StrategyLine::expressions).any(|expr| expr.uses(variable))
            }
            _ => false,
        })
    }
}
