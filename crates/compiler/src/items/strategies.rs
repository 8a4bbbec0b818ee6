//! Finds strategies, and checks their lines at the `choose` that they are for.

use crate::check::Checker;
use crate::names::{Decl, DeclId, Namespace, Scope};
use crate::typed::{Advice, Body, Choice, Guide};
use crate::types::Type;
use crate::world::{Memo, World};
use indexmap::IndexSet;
use std::sync::Arc;
use theorycraft_ir::Diagnostic;
use theorycraft_syntax::ast::{self, Item, Name};
use theorycraft_syntax::{parse_file, parse_strategy_lines};

/// Both parts take the variables that the `choose` can see as their parameters.
pub struct Line {
    pub condition: Option<Body>,
    pub option: Body,
}

impl Advice {
    fn of(strategy: &ast::Strategy, scope: Scope) -> Advice {
        let variable: Option<Arc<str>> = strategy.variable.as_ref().map(|name| name.text.clone());
        Advice {
            function: Some(strategy.function.clone()),
            variable,
            lines: strategy.lines.clone(),
            scope,
            bundled: None,
        }
    }
}

impl World {
    /// Every strategy of that name, the nearest first.
    pub fn named_guide(&mut self, scope: &Scope, name: &Name) -> Option<Guide> {
        let scope: Scope = self.widened(scope);
        let found: IndexSet<DeclId> =
            scope.iter().flat_map(|tier| self.in_tier(tier, Namespace::Strategy, &name.text)).collect();
        if found.is_empty() {
            self.report_missing(self.unknown_strategy(name));
            return None;
        }
        found.into_iter().map(|id| self.advice(id)).collect()
    }

    pub fn unknown_strategy(&self, name: &Name) -> Diagnostic {
        let scope: Scope = self.widened(&self.command_scope());
        let mut known: Vec<Arc<str>> = self.names_in(&scope, &[Namespace::Strategy]);
        known.sort_unstable();
        known.dedup();
        let listed: Option<String> = (!known.is_empty()).then(|| format!("the strategies are: {}", known.join(", ")));
        self.unknown("strategy", name, &scope, &[Namespace::Strategy], &[]).maybe_hint(listed)
    }

    fn advice(&self, id: DeclId) -> Option<Advice> {
        match &*self.decls[id.0] {
            Decl { item: Item::Strategy(strategy), damaged: false, unit, name, .. } => {
                let bundled: Option<Name> = self.units[unit.0].bundled.then(|| name.clone());
                Some(Advice { bundled, ..Advice::of(strategy, self.scope_of(id)) })
            }
            _ => None,
        }
    }

    /// `--strategy`: a name, bare lines, or whole `strategy` items.
    pub fn given_guide(&mut self, text: &str) -> Option<Guide> {
        const ORIGIN: &str = "--strategy";
        let scope: Scope = self.command_scope();
        if !self.visible(&self.widened(&scope), Namespace::Strategy, &text.trim().into()).is_empty() {
            let name: Name = self.argument_name(ORIGIN, text);
            return self.named_guide(&scope, &name);
        }
        let first_line = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
        if first_line.is_some_and(|line| line.starts_with("strategy ") && line.contains(" for ")) {
            let file: ast::File = self.parse_with(ORIGIN, text, parse_file)?;
            let advice = |item: &Item| {
                if let Item::Strategy(found) = item { Some(Advice::of(found, scope.clone())) } else { None }
            };
            return Some(file.items.iter().filter_map(advice).collect());
        }
        let lines: Vec<ast::StrategyLine> = self.parse_with(ORIGIN, text, parse_strategy_lines)?;
        Some(Arc::new([Advice { function: None, variable: None, lines, scope, bundled: None }]))
    }

    pub fn function_name(&self, choice: &Choice) -> Arc<str> {
        choice.function.map_or_else(|| "".into(), |id| self.decls[id.0].name.text.clone())
    }

    fn is_for(&self, advice: &Advice, choice: &Choice) -> bool {
        advice.function.as_ref().is_none_or(|function| function.text == self.function_name(choice))
            && advice.variable.as_ref().is_none_or(|variable| *variable == choice.options.variable.name)
    }

    /// The lines that `guide` has for a `choose`, which is `None` inside where it has none.
    pub fn lines_for(&mut self, guide: &Guide, choice: &Choice) -> Option<Option<Vec<Line>>> {
        let candidates: Vec<(&Advice, &Choice)> =
            guide.iter().filter(|advice| self.is_for(advice, choice)).map(|advice| (advice, choice)).collect();
        let Some((nearest, _)) = candidates.first() else { return Some(None) };
        let earlier_errors: usize = self.errors.len();
        let lines: Option<Vec<Line>> = self.first_fitting(&candidates);
        if let (None, Some(name)) = (&lines, &nearest.bundled) {
            self.errors.truncate(earlier_errors);
            let options: &Type = &choice.options.variable.ty;
            let message: String =
                format!("`{}` is not written for this choice, whose options are {options}", name.text);
            return self.accept(Err(Diagnostic::error(name.span, message).hint("name another strategy")));
        }
        lines.map(Some)
    }

    /// One function may have several instances, and a name several strategies. Only if no pair fits is it a fault.
    fn first_fitting(&mut self, candidates: &[(&Advice, &Choice)]) -> Option<Vec<Line>> {
        let mut fewest: Option<IndexSet<Diagnostic>> = None;
        for (advice, choice) in candidates {
            let outer: IndexSet<Diagnostic> = std::mem::take(&mut self.errors);
            let lines: Option<Vec<Line>> = self.check_lines(advice, choice);
            let errors: IndexSet<Diagnostic> = std::mem::replace(&mut self.errors, outer);
            if errors.is_empty() {
                return lines;
            }
            // These errors may be dropped, so what they came from must be checked again on its next use.
            self.cache.bodies.retain(|_, memo| match memo {
                Memo::Done(body) => body.as_ref().is_some_and(|body| !body.effects.broken),
                Memo::Working => true,
            });
            fewest = fewest.filter(|fewest| fewest.len() <= errors.len()).or(Some(errors));
        }
        self.errors.extend(fewest?);
        None
    }

    fn check_lines(&mut self, advice: &Advice, choice: &Choice) -> Option<Vec<Line>> {
        let variable: &Arc<str> = &choice.options.variable.name;
        let sibling =
            |other: &&Arc<Choice>| other.function == choice.function && other.options.variable.name != *variable;
        if let (Some(function), None, Some(other)) =
            (&advice.function, &advice.variable, self.cache.choices.iter().find(sibling))
        {
            let (name, other) = (&function.text, &other.options.variable.name);
            let error = Diagnostic::error(function.span, format!("`{name}` has more than one `choose`"));
            return self.accept(Err(error.hint(format!("say which: `for {name}.{variable}` or `for {name}.{other}`"))));
        }
        let home: Scope = choice.function.map_or_else(|| self.command_scope(), |function| self.scope_of(function));
        let scope: Scope = advice.scope.iter().chain(home.iter()).cloned().collect();
        let mut part = |expr: &ast::Expr, wanted: &Type| -> Body {
            let visible = choice.visible.iter().map(|local| (local.name.clone(), local.ty.clone()));
            Checker::new(self, scope.clone()).given(visible).fixed_body(expr, Some(wanted), "a strategy")
        };
        let check_line = |line: &ast::StrategyLine| Line {
            option: part(&line.option, &choice.options.variable.ty),
            condition: line.condition.as_ref().map(|condition| part(condition, &Type::Bool)),
        };
        Some(advice.lines.iter().map(check_line).collect())
    }

    /// Checks a strategy at the `choose`s seen so far. One for a function that takes any type waits for a call.
    pub fn check_strategy(&mut self, id: DeclId) -> Option<()> {
        let advice: Advice = self.advice(id)?;
        let name: &Name = advice.function.as_ref()?;
        let functions: Vec<DeclId> = self.visible(&self.widened(&advice.scope), Namespace::Function, &name.text);
        if functions.is_empty() {
            self.report_missing(self.unknown("function", name, &advice.scope, &[Namespace::Function], &[]));
            return None;
        }
        let mut all_checked: bool = true;
        for function in functions {
            all_checked &= self.check_function(self.latest(function)).is_some();
        }
        let choices: Vec<Arc<Choice>> = self.cache.choices.clone();
        let candidates: Vec<(&Advice, &Choice)> =
            choices.iter().filter(|choice| self.is_for(&advice, choice)).map(|choice| (&advice, &**choice)).collect();
        if candidates.is_empty() && all_checked {
            let wanted: String = advice.variable.as_ref().map_or_else(String::new, |variable| format!(" {variable}"));
            let error = Diagnostic::error(name.span, format!("`{}` has no `choose{wanted}` of its own", name.text));
            return self.accept(Err(error.hint("a strategy is for the function in which the `choose` is written")));
        }
        self.first_fitting(&candidates).map(drop)
    }

    /// Whether a strategy for `function` may use the variable `name`.
    pub fn strategies_mention(&self, function: DeclId, name: &str) -> bool {
        let mentions = |expr: &ast::Expr| self.sources.text(expr.span).contains(name);
        self.decls.iter().any(|decl| match &decl.item {
            Item::Strategy(strategy) if strategy.function.text == self.decls[function.0].name.text => {
                strategy.lines.iter().any(|line| mentions(&line.option) || line.condition.iter().any(mentions))
            }
            _ => false,
        })
    }
}
