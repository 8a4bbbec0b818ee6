//! Resolves written types and array sizes.

use super::Checker;
use crate::items::within_size;
use crate::symbols::{DeclId, Namespace};
use crate::types::{NamedType, Size, Type};
use std::sync::Arc;
use theorycraft_ir::{Diagnostic, Span};
use theorycraft_syntax::ast::{self, ExprKind, Name, TypeKind};

const BUILT_IN: [(&str, Type); 4] =
    [("Int", Type::Int), ("Num", Type::Num), ("Bool", Type::Bool), ("Text", Type::Text)];

impl Checker<'_> {
    pub fn resolve_type(&mut self, written: &ast::Type) -> Type {
        let resolved = match &written.kind {
            TypeKind::Named(name) => self.named_type(name),
            TypeKind::Optional(inner) => match self.resolve_type(inner) {
                Type::Error => None,
                inner => Some(Type::Optional(Arc::new(inner.present().clone()))),
            },
            TypeKind::Array { element, size } => {
                let element = self.resolve_type(element);
                self.size_of(size).and_then(|size| self.array_type(element, size, written.span))
            }
        };
        self.effects.broken |= resolved.is_none();
        resolved.unwrap_or(Type::Error)
    }

    pub(super) fn array_type(&mut self, element: Type, size: Size, span: Span) -> Option<Type> {
        let element = Some(element).filter(|element| *element != Type::Error)?;
        self.context.accept(within_size(Type::Array(Arc::new(element), size), span))
    }

    fn named_type(&mut self, name: &Name) -> Option<Type> {
        if let Some(decl) = self.context.find(&self.scope, Namespace::Type, name) {
            return self.context.declared_type(decl, name.span);
        }
        let built_in = BUILT_IN.into_iter().find(|entry| entry.0 == &*name.text).map(|entry| entry.1);
        let built_in = built_in.or_else(|| (&*name.text == "Pool").then(|| Type::Pool(Arc::new(Type::Int))));
        if built_in.is_none() {
            let error = self.context.decls.unknown(
                "type",
                name,
                &self.scope,
                &[Namespace::Type],
                &BUILT_IN.map(|entry| entry.0),
            );
            let unhinted = error.hints.is_empty();
            let hint = unhinted.then(|| "the built-in types are Int, Num, Bool, Text and Pool".to_owned());
            self.context.report_missing(error.maybe_hint(hint));
        }
        built_in
    }

    /// Returns the struct, enum or table that an expression names, unless a variable or a constant has that name.
    pub(super) fn type_named_by(&mut self, expr: &ast::Expr) -> Option<DeclId> {
        let ExprKind::Name(name) = &expr.kind else { return None };
        if self.variable(&name.text).is_some()
            || !self.context.decls.visible(&self.scope, Namespace::Constant, &name.text).is_empty()
        {
            return None;
        }
        self.context.find(&self.scope, Namespace::Type, name)
    }

    pub(super) fn enum_or_table(&mut self, decl: DeclId, span: Span) -> Option<Arc<NamedType>> {
        match self.context.declared_type(decl, span)? {
            Type::Named(named) => Some(named),
            other => self
                .refuse(Diagnostic::error(span, format!("{other} is a struct, but an enum or a table is needed here"))),
        }
    }

    pub(super) fn size_of(&mut self, size: &ast::Expr) -> Option<Size> {
        if let Some(decl) = self.type_named_by(size) {
            return self.enum_or_table(decl, size.span).map(Size::Keyed);
        }
        let len = self.constant_of(size, &Type::Int)?[0].as_int();
        match usize::try_from(len) {
            Ok(len) => Some(Size::Fixed(len)),
            Err(_) => self.refuse(Diagnostic::error(size.span, format!("an array cannot have {len} elements"))),
        }
    }
}
