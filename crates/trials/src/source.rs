//! Turns values and variables into terms, which print as rules text.

use theorycraft_ir::strategy::{Comparison, Term};
use theorycraft_ir::{Label, Names, Num, Shape};

/// The variables in scope where a term will stand. One of them may hide a variant of the same name.
type Scope = [(Label, Shape)];

/// Returns an expression for a value, to stand where its type is expected and no variable is in scope.
pub fn source(shape: &Shape, scalars: &[Num]) -> Option<String> {
    literal(shape, scalars, &[]).map(|term| term.to_string())
}

/// A struct has no literal, as its shape lacks its name. Nor has a text with a line break.
pub(crate) fn literal(shape: &Shape, scalars: &[Num], scope: &Scope) -> Option<Term> {
    Some(match shape {
        Shape::Unit | Shape::Struct(_) | Shape::Pool(_) => return None,
        Shape::Int | Shape::Num => Term::Number(scalars[0]),
        Shape::Bool => Term::Bool(scalars[0] != Num::ZERO),
        Shape::Text(texts) => {
            Term::Text(Some(texts.get(scalars[0].as_int())).filter(|text| !text.contains(['\n', '\r']))?)
        }
        Shape::Named(names) => variant_or_row(names, scalars[0].as_int() as usize, scope),
        Shape::Optional(_) if scalars[0] == Num::ZERO => Term::None,
        Shape::Optional(inner) => literal(inner, &scalars[1..], scope)?,
        Shape::Array { element, keys, .. } => {
            let entry = |(index, scalars): (usize, &[Num])| {
                Some((keys.as_ref().map(|keys| variant_or_row(keys, index, scope)), literal(element, scalars, scope)?))
            };
            Term::Array(scalars.chunks(element.width().max(1)).enumerate().map(entry).collect::<Option<_>>()?)
        }
    })
}

fn variant_or_row(names: &Names, index: usize, scope: &Scope) -> Term {
    let name = names.names[index].clone();
    if names.is_table {
        Term::Text(name)
    } else if scope.iter().any(|(variable, _)| **variable == name) {
        Term::Field(Box::new(Term::Name(names.type_name.clone())), name)
    } else {
        Term::Name(name)
    }
}

/// Lists the term that reads each scalar in scope, in the order of [`Shape::leaves`].
/// A scalar inside an optional has none, since it may be absent.
pub(crate) fn readers(scope: &Scope) -> Vec<Option<Term>> {
    scope.iter().flat_map(|(name, shape)| readers_of(Term::Name(name.to_string()), shape, scope)).collect()
}

fn readers_of(whole: Term, shape: &Shape, scope: &Scope) -> Vec<Option<Term>> {
    let base = || Box::new(whole.clone());
    match shape {
        Shape::Unit => Vec::new(),
        Shape::Struct(fields) => fields
            .iter()
            .flat_map(|(name, field)| readers_of(Term::Field(base(), name.to_string()), field, scope))
            .collect(),
        Shape::Array { element, len, keys } => {
            let key = |index: usize| match keys {
                Some(keys) => variant_or_row(keys, index, scope),
                None => Term::Number(Num::int(index as i64)),
            };
            (0..*len).flat_map(|index| readers_of(Term::Index(base(), Box::new(key(index))), element, scope)).collect()
        }
        Shape::Optional(inner) => {
            [vec![Some(whole.compare(Comparison::NotEqual, Term::None))], vec![None; inner.width()]].concat()
        }
        Shape::Pool(_) => [vec![Some(Term::Written(format!("len({whole})")))], vec![None; shape.width() - 1]].concat(),
        _ => vec![Some(whole)],
    }
}
