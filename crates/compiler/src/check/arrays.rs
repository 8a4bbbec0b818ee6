//! Type-checks the three forms of array literal: a list, a repeated value, and values by key.

use super::Checker;
use super::coercion::join_all;
use crate::typed::{Expr, Target};
use crate::types::{NamedType, Size, Type};
use std::sync::Arc;
use theorycraft_ir::{Diagnostic, Span};
use theorycraft_syntax::ast::{self, Pattern};

/// Returns the element type and size of the array that is hinted at, if any.
fn hinted(hint: Option<&Type>) -> (Option<&Type>, Option<&Size>) {
    if let Some(Type::Array(element, size)) = hint.map(Type::present) {
        (Some(element), Some(size))
    } else {
        (None, None)
    }
}

impl Checker<'_> {
    pub(super) fn array(&mut self, elements: &[ast::Expr], hint: Option<&Type>, span: Span) -> Option<Expr> {
        let (element_hint, size_hint) = hinted(hint);
        if elements.is_empty() && element_hint.is_none() {
            return self.refuse(
                Diagnostic::error(span, "an empty array has no type").hint("arrays have a fixed size: `[0; 5]`"),
            );
        }
        let (values, element) = self.elements(elements, element_hint)?;
        let size = size_hint.filter(|size| size.len() == values.len()).cloned().unwrap_or(Size::Fixed(values.len()));
        Some(Expr::apply(Target::Gather, values, self.array_type(element, size, span)?, span))
    }

    /// Returns the values, each with the type that they all fit.
    fn elements<'a>(
        &mut self,
        written: impl IntoIterator<Item = &'a ast::Expr>,
        hint: Option<&Type>,
    ) -> Option<(Vec<Expr>, Type)> {
        let mut values: Vec<Expr> = Vec::new();
        for element in written {
            let first = values.first().map(|first| first.ty.clone());
            values.push(self.value(element, hint.or(first.as_ref())));
        }
        let types: Vec<_> = values.iter().map(|value| (value.ty.clone(), value.span)).collect();
        let element = match join_all(&types, "elements") {
            Type::Mixed(disagreement) => return self.refuse((*disagreement).clone()),
            Type::Never | Type::Nothing if hint.is_some() => hint?.clone(),
            joined => joined,
        };
        Some((values.into_iter().map(|value| self.fit(value, &element)).collect(), element))
    }

    pub(super) fn repeat(
        &mut self,
        value: &ast::Expr,
        size: &ast::Expr,
        hint: Option<&Type>,
        span: Span,
    ) -> Option<Expr> {
        let (elements, rolls) = self.noting_rolls(|checker| checker.elements([value], hinted(hint).0));
        let (written, size) = (size.span, self.size_of(size)?);
        if rolls && size.len() > 1 {
            self.warn_of_repeated_roll(value.span, written, size.len());
        }
        let ((values, element), len) = (elements?, size.len());
        let ty = self.array_type(element, size, span)?;
        Some(Expr::apply(Target::Spread(vec![0; len]), values, ty, span))
    }

    pub(super) fn keyed_array(
        &mut self,
        entries: &[(Pattern, ast::Expr)],
        hint: Option<&Type>,
        span: Span,
    ) -> Option<Expr> {
        let (element_hint, size_hint) = hinted(hint);
        let size = match size_hint {
            Some(size) => size.clone(),
            None => Size::Keyed(self.key_enum(entries, span)?),
        };
        let elements = self.elements(entries.iter().map(|entry| &entry.1), element_hint);
        let mut sources: Vec<Option<usize>> = vec![None; size.len()];
        for (entry, (pattern, _)) in entries.iter().enumerate() {
            for test in self.tests(pattern, &size.index_type())? {
                let (low, high) = test.bounds();
                if low < 0 || high >= sources.len() as i64 {
                    return self.refuse(Diagnostic::error(
                        pattern.span,
                        format!("this index is out of range for length {}", sources.len()),
                    ));
                }
                if (low..=high).any(|index| sources[index as usize].replace(entry).is_some()) {
                    return self.refuse(Diagnostic::error(pattern.span, "this key is given twice"));
                }
            }
        }
        let rest = entries.iter().position(|entry| entry.0.alternatives.is_empty());
        let Some(sources) = sources.iter().map(|source| source.or(rest)).collect::<Option<Vec<usize>>>() else {
            let missing = sources.iter().position(Option::is_none)?;
            let key = size.index_type().named().map_or_else(|| missing.to_string(), |named| named.source(missing));
            return self.refuse(
                Diagnostic::error(span, format!("this array has no value for {key}"))
                    .hint("add it, or end with `_: 0`"),
            );
        };
        let (values, element) = elements?;
        Some(Expr::apply(Target::Spread(sources), values, self.array_type(element, size, span)?, span))
    }

    fn key_enum(&mut self, entries: &[(Pattern, ast::Expr)], span: Span) -> Option<Arc<NamedType>> {
        let first = entries.iter().flat_map(|entry| &entry.0.alternatives).next().map(|key| self.value(key, None).ty);
        match first {
            Some(Type::Named(named)) => Some(named),
            Some(Type::Error) => None,
            _ => self.refuse(
                Diagnostic::error(span, "these keys do not tell the array's size")
                    .hint("write its type, as in `let a: [Int; Move] = …`"),
            ),
        }
    }
}
