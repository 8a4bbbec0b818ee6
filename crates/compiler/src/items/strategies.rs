//! Resolves strategies, and type-checks their lines at the `choose` that they are for.

use crate::check::Checker;
use crate::context::Context;
use crate::strategy::{ActiveStrategy, StrategyItem};
use crate::symbols::{Decl, DeclId, Declarations, Namespace, Scope};
use crate::typed::{Body, Choice};
use crate::types::Type;
use indexmap::IndexSet;
use std::sync::Arc;
use theorycraft_ir::Diagnostic;
use theorycraft_syntax::ast::{self, Item, Name};
use theorycraft_syntax::{opens_with_strategy, parse_file, parse_strategy_lines};

/// The lines of one strategy item, type-checked at one `choose`.
pub struct CheckedList {
    pub item: StrategyItem,
    pub lines: Vec<CheckedLine>,
}

/// Both parts take the variables that the `choose` can see as their parameters.
pub struct CheckedLine {
    pub condition: Option<Body>,
    pub option: Body,
}

impl Declarations {
    pub fn has_strategy(&self, name: &str) -> bool {
        !self.visible(&self.widened(&self.command_scope()), Namespace::Strategy, &name.into()).is_empty()
    }

    pub fn unknown_strategy(&self, name: &Name) -> Diagnostic {
        let scope = self.widened(&self.command_scope());
        let mut known = self.names_in(&scope, &[Namespace::Strategy]);
        known.sort_unstable();
        known.dedup();
        let listed = (!known.is_empty()).then(|| format!("the strategies are: {}", known.join(", ")));
        self.unknown("strategy", name, &scope, &[Namespace::Strategy], &[]).maybe_hint(listed)
    }

    fn strategy_item(&self, id: DeclId) -> Option<StrategyItem> {
        let Decl { item: Item::Strategy(strategy), damaged: false, unit, name, .. } = &self[id] else { return None };
        let bundled = self.units[unit.0].bundled.then(|| name.clone());
        Some(StrategyItem { bundled, ..StrategyItem::new(strategy, self.scope_of(id)) })
    }
}

impl Context {
    /// Gathers every strategy item of that name, the nearest first.
    pub fn named_strategy(&mut self, scope: &Scope, name: &Name) -> Option<ActiveStrategy> {
        let scope = self.decls.widened(scope);
        let found: IndexSet<_> =
            scope.iter().flat_map(|tier| self.decls.in_tier(tier, Namespace::Strategy, &name.text)).collect();
        if found.is_empty() {
            self.report_missing(self.decls.unknown_strategy(name));
            return None;
        }
        found.into_iter().map(|id| self.decls.strategy_item(id)).collect()
    }

    pub fn sees_strategy(&self, scope: &Scope, name: &Name) -> bool {
        !self.decls.visible(&self.decls.widened(scope), Namespace::Strategy, &name.text).is_empty()
    }

    /// Reads `--strategy` or `--opponent`, which is a name, bare lines, or whole `strategy` items.
    pub fn given_strategy(&mut self, flag: &str, text: &str) -> Option<ActiveStrategy> {
        let scope = self.decls.command_scope();
        if self.decls.has_strategy(text.trim()) {
            let name = self.argument_name(flag, text);
            return self.named_strategy(&scope, &name);
        }
        if opens_with_strategy(text) {
            let file = self.parse_with(flag, text, parse_file)?;
            let items = file.items.iter().filter_map(|item| match item {
                Item::Strategy(strategy) => Some(StrategyItem::new(strategy, scope.clone())),
                _ => None,
            });
            return Some(items.collect());
        }
        let lines = self.parse_with(flag, text, parse_strategy_lines)?;
        Some(Arc::new([StrategyItem { target: None, lines, scope, bundled: None }]))
    }

    /// Returns the decision list that `strategy` has for a `choose`, or `Some(None)` if it has none.
    pub fn list_for(&mut self, strategy: &ActiveStrategy, choice: &Choice) -> Option<Option<CheckedList>> {
        let candidates: Vec<_> =
            strategy.iter().filter(|item| item.is_for(choice, &self.decls)).map(|item| (item, choice)).collect();
        let Some((nearest, _)) = candidates.first() else { return Some(None) };
        let earlier_errors = self.errors.len();
        let list = self.first_well_typed(&candidates);
        if let (None, Some(name)) = (&list, &nearest.bundled) {
            let cause = self.errors.drain(earlier_errors..).next().map(|cause| cause.message);
            let options = &choice.options.variable.ty;
            let message = format!("`{}` is not written for this choice, whose options are {options}", name.text);
            let error = Diagnostic::error(name.span, message).maybe_hint(cause.map(|cause| format!("here, {cause}")));
            return self.accept(Err(error.hint("name another strategy")));
        }
        list.map(Some)
    }

    /// A function may have several instances, and a name several items. It is an error only if no pair type-checks.
    fn first_well_typed(&mut self, candidates: &[(&StrategyItem, &Choice)]) -> Option<CheckedList> {
        let mut fewest: Option<IndexSet<Diagnostic>> = None;
        for &(item, choice) in candidates {
            match self.speculate(|context| context.check_lines(item, choice)) {
                Ok(lines) => return Some(CheckedList { item: item.clone(), lines: lines? }),
                Err(errors) => fewest = fewest.filter(|fewest| fewest.len() <= errors.len()).or(Some(errors)),
            }
        }
        fewest?.into_iter().for_each(|error| self.report(error));
        None
    }

    fn check_lines(&mut self, item: &StrategyItem, choice: &Choice) -> Option<Vec<CheckedLine>> {
        let variable = &choice.options.variable;
        if let Some(ast::StrategyTarget { function: Some(function), variable: None, .. }) = &item.target
            && let Some(other) = self.decls.sibling_choice(choice)
        {
            let (name, own, other) = (&function.text, &variable.name, &other.text);
            let error = Diagnostic::error(function.span, format!("`{name}` has more than one `choose`"));
            return self.accept(Err(error.hint(format!("say which: `for {name}.{own}` or `for {name}.{other}`"))));
        }
        let scope = self.decls.scope_at(&item.scope, choice);
        let mut check = |expr: &ast::Expr, wanted: &Type| {
            let visible = choice.visible.iter().map(|local| (local.name.clone(), local.ty.clone()));
            Checker::new(self, scope.clone()).given(visible).strategy_body(expr, wanted)
        };
        let check_line = |line: &ast::StrategyLine| CheckedLine {
            option: check(&line.option, &variable.ty),
            condition: line.condition.as_ref().map(|condition| check(condition, &Type::Bool)),
        };
        Some(item.lines.iter().map(check_line).collect())
    }

    /// Checks a strategy at the `choose` statements seen so far.
    /// One for a generic function waits for a call, and one for an expression waits for that expression.
    pub fn check_strategy(&mut self, id: DeclId) -> Option<()> {
        let item = self.decls.strategy_item(id)?;
        let target = item.target.as_ref()?;
        let name = target.function.as_ref()?;
        let functions = self.decls.visible(&self.decls.widened(&item.scope), Namespace::Function, &name.text);
        if functions.is_empty() {
            self.report_missing(self.decls.unknown("function", name, &item.scope, &[Namespace::Function], &[]));
            return None;
        }
        let mut all_checked = true;
        for function in functions {
            all_checked &= self.check_function(self.decls.latest(function)).is_some();
        }
        let seen = self.cache.bodies.iter().flat_map(|(_, body)| &body.choices);
        let choices: Vec<_> = seen.filter(|choice| item.is_for(choice, &self.decls)).cloned().collect();
        if choices.is_empty() && all_checked {
            return self.accept(Err(self.no_such_choice(name, target)));
        }
        self.first_well_typed(&choices.iter().map(|choice| (&item, &**choice)).collect::<Vec<_>>()).map(drop)
    }

    fn no_such_choice(&self, function: &Name, target: &ast::StrategyTarget) -> Diagnostic {
        if target.is_qualified() {
            let error =
                Diagnostic::error(target.span, format!("no `choose` matches `{}`", self.sources.text(target.span)));
            return error.hint("`f(A)` names the type of the first parameter, `x[2]` the second `choose x`, and `: T` the type of the options");
        }
        let variable = target.variable.as_ref().map_or_else(String::new, |variable| format!(" {}", variable.text));
        Diagnostic::error(function.span, format!("`{}` has no `choose{variable}` of its own", function.text))
            .hint("a strategy is for the function in which the `choose` is written")
    }
}
