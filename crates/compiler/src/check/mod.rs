//! The type checker turns the syntax of one body into a typed tree.
//!
//! It is bidirectional: an expected type flows down as a hint, and the found type flows up. After an error it gives the
//! expression the error type and goes on, so that one run reports every error.

mod arrays;
mod branches;
mod builtins;
mod calls;
mod choices;
mod coercion;
mod comprehensions;
mod dice;
mod lints;
mod loops;
mod operators;
mod output;
mod overloads;
mod pools;
mod references;
mod regions;
mod statements;
mod typed_inputs;
mod written_types;

use crate::context::Context;
use crate::limits::MAX_VARIABLES;
use crate::symbols::{DeclId, Namespace, Scope};
use crate::typed::{Body, Choice, Effects, Expr, Local, LocalId, Node};
use crate::types::Type;
use std::sync::Arc;
use theorycraft_ir::{Diagnostic, Num, Span, with_stack};
use theorycraft_syntax::ast::{self, ExprKind, Name};

/// Checks one body.
pub struct Checker<'w> {
    context: &'w mut Context,
    scope: Scope,
    item: Option<DeclId>,
    variables: Vec<Variable>,
    params: usize,
    /// The variables in scope, the innermost last.
    visible: Vec<LocalId>,
    effects: Effects,
    choices: Vec<Arc<Choice>>,
    /// Every read and every assignment so far, so that a part can tell what it touched.
    reads: Vec<LocalId>,
    writes: Vec<(LocalId, Span)>,
    size: usize,
    exits: Exits,
    /// In a form, what the player typed for each input of the item.
    typed: Vec<Option<String>>,
}

struct Variable {
    local: Local,
    span: Span,
    /// A warning points here if nothing uses the variable.
    unused_at: Option<Span>,
    /// The value of a `let` that is a plain literal, which may then be an array's size.
    literal: Option<Num>,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Parameter,
    Let,
    Bound,
}

/// Tracks where `return`, `break` and `continue` may go.
#[derive(Default)]
struct Exits {
    /// Names the construct that they cannot leave, such as "a question".
    barrier: Option<&'static str>,
    declared_result: Option<Type>,
    returned: Vec<(Type, Span)>,
    /// Records for each enclosing loop whether it has a `break`.
    loops: Vec<bool>,
}

impl<'w> Checker<'w> {
    pub fn new(context: &'w mut Context, scope: Scope) -> Self {
        Checker {
            context,
            scope,
            item: None,
            variables: Vec::new(),
            params: 0,
            visible: Vec::new(),
            effects: Effects::default(),
            choices: Vec::new(),
            reads: Vec::new(),
            writes: Vec::new(),
            size: 0,
            exits: Exits::default(),
            typed: Vec::new(),
        }
    }

    pub fn for_item(context: &'w mut Context, item: DeclId) -> Self {
        let scope = context.decls.scope_of(item);
        Checker { item: Some(item), ..Checker::new(context, scope) }
    }

    /// Adds parameters that the body need not use.
    pub fn given(mut self, params: impl IntoIterator<Item = (Arc<str>, Type)>) -> Self {
        for (name, ty) in params {
            let local = self.declare(&Name { text: name, span: Span::default() }, ty, false, Role::Bound);
            self.variables[local.id.0].unused_at = None;
            self.params += 1;
        }
        self
    }

    pub fn function(mut self, function: &ast::Function, types: &[Type], result: Option<Type>) -> Body {
        for (param, ty) in function.params.iter().zip(types) {
            let local = self.declare(&param.name, ty.clone(), param.mutable, Role::Parameter);
            let mut later_defaults =
                function.params[self.params + 1..].iter().filter_map(|later| later.default.as_ref());
            // An overload or an override must take its parameters whether or not it needs them.
            let imposed = function.overrides || (self.params == 0 && ty.is_declared());
            if imposed || later_defaults.any(|default| default.uses(&local.name)) {
                self.variables[local.id.0].unused_at = None;
            }
            self.params += 1;
        }
        self.exits.declared_result = result;
        self.returning_body(&function.body)
    }

    /// A body that may `return`, and may have no value.
    pub fn returning_body(mut self, body: &ast::Expr) -> Body {
        let declared = self.exits.declared_result.clone();
        let expr = self.infer(body, declared.as_ref());
        let (expr, result) = match declared {
            Some(result) => (self.fit_result(expr, &result), result),
            None => {
                let result = self.inferred_result(&expr);
                (expr, result)
            }
        };
        self.finish(expr, result)
    }

    pub fn value_body(mut self, value: &ast::Expr, wanted: Option<&Type>) -> Body {
        self.exits.barrier = Some("this value");
        let expr = self.stored_value(value, wanted);
        let result = expr.ty.clone();
        self.finish(expr, result)
    }

    /// A value that cannot roll, choose or tally. `what` names it in errors.
    pub fn fixed_body(mut self, value: &ast::Expr, wanted: Option<&Type>, what: &'static str) -> Body {
        let expr = self.fixed(what, |checker| checker.stored_value(value, wanted));
        let result = expr.ty.clone();
        self.finish(expr, result)
    }

    /// A part of a strategy's line may roll, but does nothing else.
    pub fn strategy_body(mut self, value: &ast::Expr, wanted: &Type) -> Body {
        let expr = self.fixed("a strategy", |checker| {
            let expr = checker.stored_value(value, Some(wanted));
            checker.effects.rolls = None;
            expr
        });
        let result = expr.ty.clone();
        self.finish(expr, result)
    }

    fn finish(mut self, expr: Expr, result: Type) -> Body {
        if !self.effects.broken {
            self.warn_of_unused();
        }
        let params: Vec<_> = self.variables[..self.params].iter().map(|variable| variable.local.clone()).collect();
        let reads_param: Vec<_> = params.iter().map(|param| self.reads.contains(&param.id)).collect();
        Body {
            item: self.item,
            params,
            reads_param,
            variables: self.variables.into_iter().map(|variable| (variable.local, variable.span)).collect(),
            expr,
            result,
            effects: self.effects,
            choices: self.choices,
        }
    }

    fn warn_of_unused(&mut self) {
        for read in &self.reads {
            self.variables[read.0].unused_at = None;
        }
        for Variable { local: Local { name, .. }, unused_at, .. } in &self.variables {
            let Some(span) = unused_at.filter(|_| !name.starts_with('_')) else { continue };
            let for_strategy = |item: DeclId| {
                self.effects.chooses.is_some()
                    && self.context.decls.strategies_use(&self.context.decls[item].name.text, name)
            };
            if !self.item.is_some_and(for_strategy) {
                let warning = Diagnostic::warning(span, format!("`{name}` is never used"));
                self.context.report(warning.hint(format!("remove it, or call it `_{name}`")));
            }
        }
    }

    pub fn report(&mut self, error: Diagnostic) {
        self.effects.broken |= error.is_error();
        self.context.report(error);
    }

    /// Reports an error, and gives the expression that stands in.
    fn fail(&mut self, error: Diagnostic) -> Expr {
        let span = error.span.unwrap_or_default();
        self.report(error);
        Expr::error(span)
    }

    fn refuse<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.report(error);
        None
    }

    fn declare(&mut self, name: &Name, ty: Type, mutable: bool, role: Role) -> Local {
        let label = self.context.decls.label(name);
        let local = Local { id: LocalId(self.variables.len()), name: name.text.clone(), label, ty, mutable };
        if self.visible.len() < MAX_VARIABLES {
            self.visible.push(local.id);
        } else {
            self.report(Diagnostic::error(
                name.span,
                format!("too many variables at once: the limit is {MAX_VARIABLES}"),
            ));
        }
        self.variables.push(Variable {
            local: local.clone(),
            span: name.span,
            unused_at: Some(name.span),
            literal: None,
            role,
        });
        local
    }

    fn variable(&self, name: &str) -> Option<&Variable> {
        self.visible.iter().rev().map(|id| &self.variables[id.0]).find(|variable| &*variable.local.name == name)
    }

    /// Whether anything in scope has this name. A word that the language has gained since then gives way to it.
    fn is_declared(&self, name: &str) -> bool {
        let is_in = |space| !self.context.decls.visible(&self.scope, space, &name.into()).is_empty();
        self.has_value(name) || is_in(Namespace::Function) || is_in(Namespace::Type)
    }

    fn has_value(&self, name: &str) -> bool {
        let is_in = |space| !self.context.decls.visible(&self.scope, space, &name.into()).is_empty();
        self.variable(name).is_some() || is_in(Namespace::Constant) || is_in(Namespace::Variant)
    }

    /// Runs `check`, and then takes the variables that it declared out of scope.
    fn nested<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.visible.len();
        let result = check(self);
        self.visible.truncate(outer);
        result
    }

    /// Checks an expression that may have no value. `hint` only settles what a variant, a text or `none` means.
    fn infer(&mut self, expr: &ast::Expr, hint: Option<&Type>) -> Expr {
        let (writes, size) = (self.writes.len(), self.size);
        self.size = size.saturating_add(1);
        let checked = if self.context.has_enough_errors() { None } else { with_stack(|| self.dispatch(expr, hint)) };
        let checked = checked.unwrap_or_else(|| Expr::error(expr.span));
        self.effects.broken |= checked.ty == Type::Error;
        Expr {
            span: expr.span,
            mutates: self.writes.len() > writes,
            size: self.size.saturating_sub(size).max(1),
            ..checked
        }
    }

    fn dispatch(&mut self, expr: &ast::Expr, hint: Option<&Type>) -> Option<Expr> {
        let span = expr.span;
        let statement = |node: Node| Some(Expr::new(node, Type::Unit, span));
        match &expr.kind {
            ExprKind::Error => None,
            ExprKind::Number(digits) => self.number(digits, span),
            ExprKind::Bool(value) => Some(Expr::scalar(*value, Type::Bool, span)),
            ExprKind::Text(parts) => self.text_literal(parts, hint, span),
            ExprKind::Dice { count, sides } => Some(self.dice_literal(*count, *sides, span)),
            ExprKind::Notation(dice) => Some(self.notation(*dice, span)),
            ExprKind::CustomDice { count, faces } => self.custom_dice(*count, faces, span),
            ExprKind::Comprehension(parts) => self.array_comprehension(parts, hint, span),
            ExprKind::In(value, domain) => self.contains(value, domain, span),
            ExprKind::Given(_, Some(other)) if self.is_declared("given") => self.dispatch(other, hint),
            ExprKind::Given(condition, _) => {
                self.effects.rolls.get_or_insert(span);
                statement(Node::Given(Box::new(self.expect(condition, &Type::Bool))))
            }
            ExprKind::Name(name) => self.name(name, hint),
            ExprKind::Unary(op, operand) => self.unary(*op, operand, span),
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right, hint, span),
            ExprKind::Range { .. } => self
                .refuse(Diagnostic::error(span, "a range is not a value").hint(
                    "ranges go in `for`, `choose`, `match` and `claim`; to roll one, write `uniform(low, high)`",
                )),
            ExprKind::Field(base, name) => self.field(base, name),
            ExprKind::Index(base, indexes) => self.index(base, indexes, span),
            ExprKind::Call(call) => self.call(call, span),
            ExprKind::Array(elements) => self.array(elements, hint, span),
            ExprKind::Repeat { value, size } => self.repeat(value, size, hint, span),
            ExprKind::Keyed(entries) => self.keyed_array(entries, hint, span),
            ExprKind::Block(statements) => Some(self.block(statements, hint, span)),
            ExprKind::If { binding, condition, then, otherwise } => {
                self.conditional(binding.as_ref(), condition, then, otherwise.as_deref(), hint)
            }
            ExprKind::Match { subject, arms } => self.match_arms(subject, arms, hint),
            ExprKind::Weighted(arms) => self.weighted(arms, hint, span),
            ExprKind::Let { name, mutable, ty, value } => statement(self.binding(name, *mutable, ty.as_deref(), value)),
            ExprKind::Assign { target, op, value } => statement(self.assignment(target, *op, value)?),
            ExprKind::While { condition, body } => Some(self.while_loop(condition, body)),
            ExprKind::For { name, domain, filter, body } => {
                statement(self.for_loop(name, domain, filter.as_deref(), body, span))
            }
            ExprKind::Break => self.leave_loop(Node::Break, span),
            ExprKind::Continue => self.leave_loop(Node::Continue, span),
            ExprKind::Return(value) => self.return_from(value.as_deref(), span),
            ExprKind::Choose(parts) => statement(self.choose(parts)),
            ExprKind::Tally { name, key, amount } => statement(self.tally(name, key.as_deref(), amount)?),
            ExprKind::Say(parts) => statement(Node::Say(self.message(parts, "`say`"))),
            ExprKind::Require { condition, message } => Some(self.require(condition, message)),
            ExprKind::Show(_)
            | ExprKind::ShowTable { .. }
            | ExprKind::Row(_)
            | ExprKind::Note(_)
            | ExprKind::Fault { .. } => statement(Node::Output(Box::new(self.output(&expr.kind)?))),
        }
    }
}
