//! Compiles an expression from outside the rules, with its strategy and the names that vary.

use crate::check::Checker;
use crate::context::Context;
use crate::lower::{Lowered, Lowerer, Mode, Varied};
use crate::strategy::{ActiveStrategy, StrategyItem};
use crate::typed::Body;
use crate::types::Type;
use crate::{Axis, Compiled, Request};
use std::sync::Arc;
use theorycraft_ir::Diagnostic;
use theorycraft_syntax::ast::{self, ExprKind};

impl Context {
    pub fn compile(&mut self, request: &Request) -> Option<Compiled> {
        let call = self.decls.given_call.clone().filter(|call| call.written == request.expression);
        let text = call.as_ref().map_or(&request.expression, |call| &call.expression);
        let expression = self.parse_argument("expression", text)?;
        let strategy =
            request.strategy.as_ref().map_or(Some(ActiveStrategy::default()), |text| self.given_strategy(text))?;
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
            calculator: false,
            strategy: strategy.clone(),
        };
        let lowered = match &call {
            Some(call) => Lowerer::new(self, mode).with_values(&body, &call.values),
            None => Lowerer::new(self, mode).with_params(&body, &params),
        };
        self.check_strategy_was_used(&strategy, lowered.as_ref(), &body);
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
            has_single_choice: choices.len() == 1 && program.sites.windows(2).all(|pair| pair[0].name == pair[1].name),
            program,
            axes,
            filter,
            unguided_choices: choices
                .into_iter()
                .filter(|choice| !choice.1)
                .map(|choice| choice.0.to_string())
                .collect(),
            assumptions: self.assumptions(&uses),
            needs_reload: params
                .iter()
                .filter_map(|param| param.constant)
                .any(|id| self.cache.structural.contains(&id)),
            sources: self.sources.clone(),
        })
    }

    /// A strategy that is silently ignored would give a wrong number.
    fn check_strategy_was_used(&mut self, strategy: &ActiveStrategy, lowered: Option<&Lowered>, body: &Body) {
        let Some(StrategyItem { target, lines, .. }) = strategy.first() else { return };
        let is_unmet = |lowered: &Lowered| {
            body.effects.chooses.is_none()
                || (!lowered.choices.is_empty() && lowered.choices.iter().all(|choice| !choice.1))
        };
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
            } else if lowered.is_some_and(is_unmet) {
                self.report(
                    self.decls.unknown_strategy(word).hint("this expression has no `choose`, so it needs no strategy"),
                );
            }
        } else if let Some(target) =
            target.as_ref().filter(|_| lowered.is_some_and(|lowered| is_unmet(lowered) && !lowered.choices.is_empty()))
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
