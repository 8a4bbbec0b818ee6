//! Type-checks `typed(input)`, by which one input's default can depend on whether the player gave another.

use super::Checker;
use crate::calc::{inputs_of, read_input};
use crate::typed::{Expr, Node};
use crate::types::Type;
use std::sync::Arc;
use theorycraft_ir::{Diagnostic, Num, Span};
use theorycraft_syntax::ast::{self, ExprKind, Item};
use theorycraft_syntax::did_you_mean;

impl Checker<'_> {
    /// Gives the text that was typed for each input of the calculator or struct, in order.
    pub fn in_form(self, typed: Vec<Option<String>>) -> Self {
        Checker { typed, ..self }
    }

    pub(super) fn typed_input(&mut self, call: &ast::Call, span: Span) -> Option<Expr> {
        let argument = self.given_arguments(call, &["input"], 1)?[0].1;
        let owner =
            self.item.filter(|&id| matches!(self.context.decls[id].item, Item::Struct(_) | Item::Calculator(_)));
        let (Some(owner), ExprKind::Name(name)) = (owner, &argument.kind) else {
            return self.refuse(Diagnostic::error(span, "`typed` takes an input's name, in another input's default"));
        };
        let inputs = inputs_of(self.context, owner)?;
        let Some(place) = inputs.iter().position(|input| input.0 == *name.text) else {
            let error = Diagnostic::error(name.span, format!("there is no input `{}` here", name.text));
            return self.refuse(error.maybe_hint(did_you_mean(&name.text, inputs.iter().map(|it| it.0.as_str()))));
        };
        let ty = Type::Optional(Arc::new(inputs[place].1.present().clone()));
        // A faulty text is reported at its own input.
        let text = self.typed.get(place).and_then(Option::as_deref).filter(|text| !text.is_empty());
        let value = text.and_then(|text| read_input(text, &ty, None, &self.context.texts).ok());
        Some(Expr::new(Node::Literal(value.unwrap_or_else(|| vec![Num::ZERO; ty.width()]).into()), ty, span))
    }
}
