//! Type-checks a calculator's statements: what it shows, and the commands that it runs.

use super::Checker;
use crate::strategy::ActiveStrategy;
use crate::symbols::Namespace;
use crate::typed::{Cell, Content, Expr, Heading, Job, Node, Output, Subprogram};
use crate::types::Type;
use crate::{Format, Goal, Guide, Verb};
use std::sync::Arc;
use theorycraft_ir::{Diagnostic, Span};
use theorycraft_syntax::ast::{self, ExprKind, TextPart};

const VERBS: [(&str, Verb, &[&str]); 6] = [
    ("odds", Verb::Odds, &["e", "strategy", "max", "min", "opponent"]),
    ("sim", Verb::Sim, &["e", "strategy", "runs", "max", "min", "opponent"]),
    ("solve", Verb::Solve, &["e", "max", "min", "strategy", "opponent"]),
    ("coach", Verb::Coach, &["e", "max", "min", "strategy", "opponent"]),
    ("optimize", Verb::Optimize, &["e", "max", "min", "strategy", "runs", "start", "opponent"]),
    ("weights", Verb::Weights, &["e", "max", "min", "strategy", "runs", "start", "opponent"]),
];

impl Checker<'_> {
    pub(super) fn output(&mut self, statement: &ExprKind) -> Option<Output> {
        Some(match statement {
            ExprKind::Note(parts) => Output::Note(self.message(parts, "a note")),
            ExprKind::Fault { message, input } => {
                Output::Fault(self.message(message, "a message"), input.as_ref().map(|name| name.text.clone()))
            }
            ExprKind::Show(cell) => Output::Show(self.cell(cell)?),
            ExprKind::Row(cells) => {
                let cells: Vec<_> = cells.iter().map(|cell| self.cell(cell)).collect();
                Output::Row(cells.into_iter().collect::<Option<_>>()?)
            }
            ExprKind::ShowTable { heading, curve, options, body } => {
                let (mut rank, mut top) = (None, None);
                for ast::Argument { name, value } in options {
                    match name.as_ref().map(|name| &*name.text) {
                        Some("top") => top = Some(self.expect(value, &Type::Int)),
                        Some(end @ ("max" | "min")) => rank = Some(self.goal(end, value)?),
                        _ => {
                            return self
                                .refuse(Diagnostic::error(value.span, "a table takes `max:`, `min:` and `top:`"));
                        }
                    }
                }
                let heading = self.heading(heading);
                let (body, region) = self.region("a table", |checker| checker.infer(body, None));
                self.effects.absorb(&region.effects, None);
                Output::Table { heading, curve: *curve, rank, top, body }
            }
            _ => return None,
        })
    }

    fn goal(&mut self, end: &str, what: &ast::Expr) -> Option<Goal> {
        let name = match &what.kind {
            ExprKind::Text(parts) if let [TextPart::Literal(label)] = &parts[..] => label.clone(),
            ExprKind::Name(_) | ExprKind::Field(..) | ExprKind::Index(..) => {
                self.context.sources.text(what.span).to_owned()
            }
            _ => {
                return self.refuse(Diagnostic::error(
                    what.span,
                    format!("`{end}:` takes a column's label, a field or a tally"),
                ));
            }
        };
        Some(Goal { name, maximise: end == "max" })
    }

    fn heading(&mut self, ast::Heading { label, key }: &ast::Heading) -> Heading {
        let [label, key] = [label, key].map(|text| text.as_ref().map(|text| self.message(text, "a label")));
        Heading { label, key }
    }

    fn cell(&mut self, cell: &ast::Cell) -> Option<Cell> {
        let heading = self.heading(&cell.heading);
        self.effects.shows = true;
        let content = self.content(cell)?;
        let format = match &cell.format {
            None => Format::Plain,
            Some(name) if &*name.text == "percent" => Format::Percent,
            Some(name) if &*name.text == "whole" => Format::Whole,
            Some(name) if &*name.text == "duration" => Format::Duration,
            Some(name) => {
                let error = Diagnostic::error(name.span, format!("unknown format `{}`", name.text));
                return self.refuse(error.hint("write `as percent`, `as whole` or `as duration`"));
            }
        };
        Some(Cell { heading, format, content })
    }

    fn content(&mut self, cell: &ast::Cell) -> Option<Content> {
        let command = match &cell.value.kind {
            ExprKind::Call(call) if !call.is_method => {
                VERBS.iter().find(|verb| verb.0 == &*call.name.text).map(|verb| (call, verb))
            }
            _ => None,
        };
        let command = command.filter(|(call, _)| {
            self.context.decls.visible(&self.scope, Namespace::Function, &call.name.text).is_empty()
        });
        let searches = command.is_some_and(|(_, verb)| matches!(verb.1, Verb::Optimize | Verb::Weights));
        if searches == cell.over.bindings.is_empty() {
            let error = Diagnostic::error(
                cell.value.span,
                "`for name in domain` goes with `optimize` and `weights`, which need it",
            );
            return self.refuse(error);
        }
        match (command, &cell.value.kind) {
            (Some((call, (_, verb, params))), _) => {
                self.nested(|checker| checker.job(call, *verb, params, &cell.over)).map(Content::Job)
            }
            (None, ExprKind::Text(parts)) => Some(Content::Text(self.message(parts, "a text"))),
            (None, _) => {
                let (expr, region) = self.region("`show`", |checker| checker.value(&cell.value, None));
                if region.effects.rolls.or(region.effects.chooses).is_none() {
                    return Some(Content::Value(expr));
                }
                let inner = Subprogram {
                    expr,
                    captures: region.captures,
                    counters: region.effects.counters,
                    strategy: Arc::new([]),
                    opponent: None,
                };
                Some(Content::Job(Box::new(Job {
                    verb: Verb::Auto,
                    inner: Arc::new(inner),
                    guide: Guide::None,
                    learns: false,
                    axes: Vec::new(),
                    filter: None,
                    goal: None,
                    runs: None,
                })))
            }
        }
    }

    /// Checks an `odds`, a `sim`, a `solve` or a `coach` that is used as a value.
    pub(super) fn means(&mut self, call: &ast::Call, span: Span) -> Option<Expr> {
        let (_, verb, params) = VERBS.iter().find(|verb| verb.0 == &*call.name.text)?;
        let job = self.nested(|checker| checker.job(call, *verb, params, &ast::Over::default()))?;
        self.effects.shows = true;
        let rolled = Some(&job.inner.expr.ty).filter(|ty| **ty != Type::Error)?;
        let has_goal = matches!(verb, Verb::Solve | Verb::Coach);
        let Some(ty) = (if has_goal { Some(Type::Num) } else { rolled.mean() }) else {
            let error = Diagnostic::error(job.inner.expr.span, format!("{rolled} has no mean"));
            return self.refuse(error.hint("give a number, a Bool or a struct of them"));
        };
        Some(Expr::new(Node::Means(job), ty, span))
    }

    fn job(&mut self, call: &ast::Call, verb: Verb, params: &[&str], over: &ast::Over) -> Option<Box<Job>> {
        let given = self.given_arguments(call, params, 1)?;
        let option = |name: &str| given.iter().find(|arg| params[arg.0] == name).map(|arg| arg.1);
        let goal = match (option("max"), option("min")) {
            (Some(_), Some(second)) => {
                return self.refuse(Diagnostic::error(second.span, "give `max:` or `min:`, not both"));
            }
            (Some(what), None) => Some(self.goal("max", what)?),
            (None, Some(what)) => Some(self.goal("min", what)?),
            (None, None) => None,
        };
        let runs = option("runs").map(|runs| self.expect(runs, &Type::Int));
        let learns = params.contains(&"start") && self.is_best(option("strategy"));
        if let Some(start) = option("start").filter(|_| !learns) {
            return self.refuse(Diagnostic::error(start.span, "`start:` goes with `strategy: best`"));
        }
        let (strategy, guide) = self.guide(option("start").or(option("strategy")))?;
        let axes: Vec<_> = over
            .bindings
            .iter()
            .map(|(name, domain)| self.nested(|checker| checker.iteration(name, domain, None, domain.span)))
            .collect();
        self.visible.extend(axes.iter().map(|axis| axis.variable.id));
        let subject = option("e")?;
        let inner = self.inner("a command", strategy, |checker| checker.result_of(subject));
        let inner = Arc::new(Subprogram { opponent: self.opponent(option("opponent"))?, ..inner });
        let filter: Option<Subprogram> = over.filter.as_ref().map(|filter| {
            self.inner("`where`", Arc::new([]), |checker| {
                checker.fixed("`where`", |checker| checker.expect(filter, &Type::Bool))
            })
        });
        Some(Box::new(Job { verb, inner, guide, learns, axes, filter, goal, runs }))
    }

    /// A command's `strategy:` may also be `best`, or the file of a saved play.
    fn guide(&mut self, argument: Option<&ast::Expr>) -> Option<(ActiveStrategy, Guide)> {
        match argument {
            _ if self.is_best(argument) => Some((ActiveStrategy::default(), Guide::Best)),
            Some(ast::Expr { kind: ExprKind::Text(parts), span }) if let [TextPart::Literal(file)] = &parts[..] => {
                let decls = &self.context.decls;
                let path =
                    self.item.map(|id| decls[id].folder.clone()).unwrap_or_default().join(file.replace('\\', "/"));
                let text = decls.read_file(&path, None).and_then(|bytes| theorycraft_syntax::decode(&bytes));
                let text = self.context.accept(text.map_err(|error| error.at(*span)))?;
                match self.context.decls.files.strategy_in(&text) {
                    Some(lines) => {
                        Some((self.context.given_strategy("--strategy", &lines)?, Guide::Strategy(lines.into())))
                    }
                    None => Some((ActiveStrategy::default(), Guide::Saved(text.into()))),
                }
            }
            _ => {
                let name = argument.map(|name| self.context.sources.text(name.span).into());
                Some((self.strategy(argument)?, name.map_or(Guide::None, Guide::Strategy)))
            }
        }
    }

    /// A run may give no value and only tally, but its arms must agree.
    fn result_of(&mut self, expr: &ast::Expr) -> Expr {
        let checked = self.infer(expr, None);
        if checked.ty == Type::Unit { checked } else { self.require_value(checked) }
    }
}
