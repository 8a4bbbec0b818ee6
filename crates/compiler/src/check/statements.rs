//! Type-checks variable declarations, assignments, tallies and requirements.

use super::operators::arithmetic_op;
use super::{Checker, Role, Variable};
use crate::symbols::Namespace;
use crate::typed::{Counter, CounterKeys, Expr, Local, Node, Text, TextPart};
use crate::types::Type;
use theorycraft_ir::{Diagnostic, Label, Num, Span};
use theorycraft_syntax::ast::{self, ExprKind, Name};

impl Checker<'_> {
    pub(super) fn binding(&mut self, name: &Name, mutable: bool, ty: Option<&ast::Type>, value: &ast::Expr) -> Node {
        let written = ty.map(|ty| self.resolve_type(ty));
        let value = self.stored_value(value, written.as_ref());
        let local = self.declare(name, value.ty.clone(), mutable, Role::Let);
        self.variables[local.id.0].literal = value.literal().filter(|_| !mutable);
        Node::Let(local, Box::new(value))
    }

    pub(super) fn assignment(
        &mut self,
        target: &ast::Expr,
        op: Option<ast::BinaryOp>,
        value: &ast::Expr,
    ) -> Option<Node> {
        if let (ExprKind::Name(name), None) = (&target.kind, op)
            && self.variable(&name.text).is_none()
            && self.context.decls.visible(&self.scope, Namespace::Constant, &name.text).is_empty()
        {
            let error = self.unknown_name(name, None);
            self.report(error.hint(format!("to declare it, write `var {} = …`", name.text)));
            // Later lines most likely use it as declared.
            return Some(self.binding(name, true, None, value));
        }
        let place = self.value(target, None);
        let is_pool_op = matches!((&place.ty, op), (Type::Pool(_), Some(ast::BinaryOp::Add | ast::BinaryOp::Sub)));
        let place = if op.is_some() && !is_pool_op { self.require_number(place) } else { place };
        let value = self.value(value, Some(&place.ty));
        self.change(&place, target)?;
        if (&place.ty, &value.ty) == (&Type::Int, &Type::Num) {
            let name = self.context.sources.text(target.span);
            let error = Diagnostic::error(value.span, format!("`{name}` is an Int, but this is a Num"));
            return self.refuse(
                error.hint("divide with `//`, round with `floor`, `ceil` or `round`, or declare it with `: Num`"),
            );
        }
        let value = self.fit(value, &place.ty);
        Some(Node::Assign(Box::new(place), op.and_then(arithmetic_op), Box::new(value)))
    }

    /// Records that `place` is changed, if it is a variable or a part of one that may be.
    pub(super) fn change(&mut self, place: &Expr, written: &ast::Expr) -> Option<()> {
        let root = root_of(place);
        let variable = match (&root.node, root_name(written)) {
            (Node::Error, _) => return None,
            (Node::Local(_) | Node::Literal(_), Some(name)) => self.variable(&name.text),
            _ => None,
        };
        let (fault, hint): (String, String) = match (variable, &root.node) {
            (Some(Variable { local: Local { mutable: true, id, .. }, .. }), _) => {
                let id = *id;
                self.writes.push((id, place.span));
                return Some(());
            }
            (Some(Variable { local: Local { name, .. }, role, .. }), _) => (
                format!("`{name}` cannot be changed"),
                match role {
                    Role::Let => "declare it with `var` instead of `let`".into(),
                    Role::Parameter => {
                        format!("write `mut {name}` to change the caller's variable, or copy it: `var {name} = {name}`")
                    }
                    Role::Bound => format!("copy it first: `var {name} = {name}`"),
                },
            ),
            (_, Node::Constant(_)) => {
                ("a constant cannot be changed".into(), "copy it into a `var`, or replace it with --set".into())
            }
            (_, Node::Column(..)) => ("a table cannot be changed".into(), "copy the value into a `var`".into()),
            _ => (
                "only a variable, or a field or element of one, can be changed".into(),
                "put the value in a `var` first".into(),
            ),
        };
        self.refuse(Diagnostic::error(place.span, fault).hint(hint))
    }

    pub(super) fn tally(&mut self, name: &Name, key: Option<&ast::Expr>, amount: &ast::Expr) -> Option<Node> {
        let key = key.map(|key| self.value(key, None));
        let amount = self.number_value(amount);
        let keys = match key.as_ref().map(|key| (&key.ty, key.span)) {
            None => CounterKeys::None,
            Some((Type::Named(named), _)) => CounterKeys::Named(named.clone()),
            Some((Type::Int, span)) => CounterKeys::Numbers(self.key_label(span)),
            Some((Type::Error, _)) => return None,
            Some((other, span)) => {
                let error =
                    Diagnostic::error(span, format!("a tally's key must be a variant, a row or an Int, not {other}"));
                return self.refuse(error.hint("declare an enum with the cases to count, or round with `floor`"));
            }
        };
        let counter = Counter { name: self.context.decls.label(name), keys, span: name.span };
        self.effects.count(counter.clone());
        Some(Node::Tally(counter, key.map(Box::new), Box::new(amount)))
    }

    /// A key such as `me.turn` or `clock.second()` is called by its last word, and a formula by its text.
    fn key_label(&self, span: Span) -> Label {
        let text = self.context.sources.text(span);
        let word = text.trim_end_matches("()").rsplit('.').next().unwrap_or_default();
        match self.variable(text) {
            Some(variable) => variable.local.label.clone(),
            None if word.chars().all(|c| c.is_alphanumeric() || c == '_') => Label::of_identifier(word),
            None => text.into(),
        }
    }

    pub(super) fn require(&mut self, condition: &ast::Expr, message: &[ast::TextPart]) -> Expr {
        let span = condition.span;
        let always_fails = matches!(condition.kind, ExprKind::Bool(false));
        let checked = self.expect(condition, &Type::Bool);
        let message = match message {
            [] => Text(vec![TextPart::Literal(format!("this must hold: {}", self.context.sources.text(span)))]),
            parts => self.message(parts, "a message"),
        };
        Expr::new(Node::Require(Box::new(checked), message), if always_fails { Type::Never } else { Type::Unit }, span)
    }
}

fn root_of(place: &Expr) -> &Expr {
    match &place.node {
        Node::Field(base, _) | Node::Index(base, _) => root_of(base),
        _ => place,
    }
}

fn root_name(written: &ast::Expr) -> Option<&Name> {
    match &written.kind {
        ExprKind::Field(base, _) | ExprKind::Index(base, _) => root_name(base),
        ExprKind::Name(name) => Some(name),
        _ => None,
    }
}

/// Returns the steps from a variable to a part of it. An index that is not known here is `None`.
fn path(place: &Expr) -> Vec<Option<Num>> {
    let (base, step) = match &place.node {
        Node::Field(base, offset) => (base, Some(Num::int(*offset as i64))),
        Node::Index(base, index) => (base, index.literal()),
        Node::Local(id) => return vec![Some(Num::int(id.0 as i64))],
        _ => return Vec::new(),
    };
    [path(base), vec![step]].concat()
}

pub(super) fn may_overlap(a: &Expr, b: &Expr) -> bool {
    let has_content = a.ty.width() > 0 && b.ty.width() > 0;
    has_content && path(a).into_iter().zip(path(b)).all(|(a, b)| a.zip(b).is_none_or(|(a, b)| a == b))
}
