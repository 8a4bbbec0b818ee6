//! Compiles an expression from outside the rules, with its strategy and the names that vary.

use crate::check::Checker;
use crate::context::Context;
use crate::lower::{Lowered, Lowerer, MetChoice, Mode, Varied, unguided};
use crate::strategy::{ActiveStrategy, StrategyItem};
use crate::typed::Body;
use crate::types::Type;
use crate::{Axis, Compiled, Request};
use std::sync::Arc;
use theorycraft_ir::{Diagnostic, Severity};
use theorycraft_syntax::ast::{self, ExprKind};

pub fn no_opponent() -> Diagnostic {
    Diagnostic::new(Severity::Error, "no choice here belongs to an opponent")
        .hint("give one to another side with `as`, as in `choose move in Move as 1`")
}

impl Context {
    pub fn compile(&mut self, request: &Request) -> Option<Compiled> {
        let call = self.decls.given_call.clone().filter(|call| call.written == request.expression);
        let text = call.as_ref().map_or(&request.expression, |call| &call.expression);
        let expression = self.parse_argument("expression", text)?;
        let strategy = request
            .strategy
            .as_ref()
            .map_or(Some(ActiveStrategy::default()), |text| self.given_strategy("--strategy", text))?;
        let opponent = self.given_opponent(request.opponent.as_deref())?;
        let condition = match &request.filter {
            Some(text) => Some(self.parse_argument("--where", text)?),
            None => None,
        };
        let users: Vec<_> = condition.iter().chain([&expression]).collect();
        let (params, axes): (Vec<Varied>, Vec<Axis>) = self.axes(request, &users)?.into_iter().unzip();
        let new_names = params.iter().zip(&axes).filter(|(param, _)| param.constant.is_none());
        let new_names: Vec<(Arc<str>, Type)> =
            new_names.map(|(param, axis)| ((*axis.name).into(), param.ty.clone())).collect();
        let scope = self.decls.command_scope();

        let names = call.as_ref().map_or(&new_names, |call| &call.names);
        let body = Checker::new(self, scope.clone()).given(names.clone()).returning_body(&expression);
        if let Type::Mixed(disagreement) = &body.result {
            return self.accept(Err((**disagreement).clone()));
        }
        let mode = Mode {
            open_choices: request.open_choices,
            keep_log: request.keep_log,
            strategy: strategy.clone(),
            opponent: opponent.clone(),
            fixes_own_side: request.fixes_own_side,
            own_side: request.own_side,
            ..Mode::default()
        };
        let lowered = match &call {
            Some(call) => Lowerer::new(self, mode).with_values(&body, &call.values),
            None => Lowerer::new(self, mode).with_params(&body, &params),
        };
        let guided = |is_its: &dyn Fn(&MetChoice) -> bool| {
            let met = lowered.as_ref().map(|lowered| lowered.choices.iter().filter(|choice| is_its(choice)));
            met.map(|met| met.map(|choice| choice.is_guided).collect::<Vec<_>>())
        };
        self.check_strategy_was_used(&strategy, guided(&|choice| opponent.is_none() || !choice.is_opposing), &body);
        if let Some(opponent) = &opponent {
            let guided = guided(&|choice| choice.is_opposing);
            if guided.as_ref().is_some_and(Vec::is_empty) {
                return self.accept(Err(no_opponent()));
            }
            self.check_strategy_was_used(opponent, guided, &body);
        }
        let Lowered { program, mut uses, choices, sites, .. } = lowered?;
        uses.extend(call.iter().flat_map(|call| &call.uses));
        let filter = match condition {
            None => None,
            Some(condition) => {
                let body =
                    Checker::new(self, scope).given(new_names).fixed_body(&condition, Some(&Type::Bool), "--where");
                Some(Lowerer::new(self, Mode::default()).with_params(&body, &params)?.program)
            }
        };
        Some(Compiled {
            strategy: self.strategy_tree(&program.sites, &sites),
            has_single_choice: choices.iter().filter(|choice| !choice.is_opposing).count() == 1
                && program.sites.windows(2).all(|pair| pair[0].name == pair[1].name),
            program,
            axes,
            filter,
            unguided_choices: unguided(&choices),
            unguided_opposing_choices: unguided(choices.iter().filter(|choice| choice.is_opposing)),
            has_sides: choices.iter().any(|choice| choice.has_side),
            assumptions: self.assumptions(&uses),
            needs_reload: params
                .iter()
                .filter_map(|param| param.constant)
                .any(|id| self.cache.structural.contains(&id)),
            sources: self.sources.clone(),
        })
    }

    pub fn expression_to_explain(&mut self, request: &Request) -> Option<(Body, Mode)> {
        let expression = self.parse_argument("expression", &request.expression)?;
        let given = request.strategy.as_ref().map(|text| self.given_strategy("--strategy", text));
        let strategy = given.unwrap_or(Some(ActiveStrategy::default()))?;
        let mode = Mode { strategy, opponent: self.given_opponent(request.opponent.as_deref())?, ..Mode::default() };
        let scope = self.decls.command_scope();
        Some((Checker::new(self, scope).returning_body(&expression), mode))
    }

    /// Reads `--opponent`, and returns `Some(None)` if there is none.
    pub fn given_opponent(&mut self, text: Option<&str>) -> Option<Option<ActiveStrategy>> {
        text.map_or(Some(None), |text| self.given_strategy("--opponent", text).map(Some))
    }

    /// A strategy that is silently ignored would give a wrong number. If lowering succeeded, `guided` tells of each
    /// choice that was the strategy's to make whether it did.
    fn check_strategy_was_used(&mut self, strategy: &ActiveStrategy, guided: Option<Vec<bool>>, body: &Body) {
        let Some(StrategyItem { target, lines, .. }) = strategy.first() else { return };
        let is_unmet =
            |guided: &Vec<bool>| body.effects.chooses.is_none() || (!guided.is_empty() && !guided.contains(&true));
        let lone_word = match &lines[..] {
            [ast::StrategyLine { option: ast::Expr { kind: ExprKind::Name(word), .. }, condition: None }] => Some(word),
            _ => None,
        };
        if let Some(word) = lone_word.filter(|_| target.is_none()) {
            let is_about_word = |error: &Diagnostic| error.span == Some(word.span);
            if let Some(index) = self.errors.iter().position(is_about_word) {
                let as_option = self.errors.shift_remove_index(index).map(|error| error.hints).unwrap_or_default();
                let mut error = self.decls.unknown_strategy(word);
                error.hints.extend(as_option.into_iter().map(|hint| format!("as an option, {hint}")));
                self.report(error);
            } else if guided.as_ref().is_some_and(is_unmet) {
                self.report(
                    self.decls.unknown_strategy(word).hint("this expression has no `choose`, so it needs no strategy"),
                );
            }
        } else if let Some(target) =
            target.as_ref().filter(|_| guided.is_some_and(|guided| is_unmet(&guided) && !guided.is_empty()))
        {
            let error = Diagnostic::error(
                target.span,
                format!(
                    "this strategy is for `{}`, where this expression never chooses",
                    self.sources.text(target.span)
                ),
            );
            self.report(error.hint("name a strategy for the function that is called, or leave it out"));
        }
    }
}
