//! Reads what a player typed for one input.

use crate::items::read_scalar;
use crate::types::{NamedType, Size, Type};
use std::sync::Arc;
use theorycraft_ir::{Num, Texts};
use theorycraft_syntax::sheet::{typed_number, typed_whole_number};

pub type Limits = Option<(Num, Num)>;

const SEPARATORS: [char; 3] = [',', ';', '\n'];

pub fn is_input_type(ty: &Type) -> bool {
    match ty.present() {
        Type::Array(element, Size::Keyed(_)) => element.is_number(),
        other => other.is_scalar(),
    }
}

pub fn read_input(text: &str, ty: &Type, limits: Limits, texts: &Texts) -> Result<Vec<Num>, String> {
    let means_nothing = text.eq_ignore_ascii_case("none");
    match ty {
        Type::Array(..) if means_nothing => Ok(vec![Num::ZERO; ty.width()]),
        Type::Array(element, Size::Keyed(keys)) => read_list(text, keys, element, limits, texts),
        Type::Optional(inner) => match read_input(text, inner, limits, texts) {
            Ok(value) if !(means_nothing && **inner == Type::Text) => Ok([vec![Num::ONE], value].concat()),
            Err(cause) if !means_nothing => Err(cause),
            _ => Ok(vec![Num::ZERO; ty.width()]),
        },
        _ => read_one(text, ty, limits, texts).map(|value| vec![value]),
    }
}

/// Rewrites what was typed for a number of this type in plain form.
pub fn plain_number(text: &str, ty: &Type) -> Result<String, String> {
    if *ty == Type::Int { typed_whole_number(text) } else { typed_number(text) }
}

fn read_one(text: &str, ty: &Type, limits: Limits, texts: &Texts) -> Result<Num, String> {
    let value = read_scalar(text, ty, &|text| plain_number(text, ty), texts)?;
    match limits {
        Some((low, high)) if value.compare(low).is_lt() || value.compare(high).is_gt() => {
            Err(format!("{value} is out of range; it must be from {low} to {high}"))
        }
        _ => Ok(value),
    }
}

/// A comma ends an amount, unless only digits stand between it and the next separator, as in `18,750`.
fn end_of_amount(text: &str) -> usize {
    let is_inside = |at: usize| {
        let group = text[at + 1..].split(SEPARATORS).next().unwrap_or_default().trim_end();
        text[at..].starts_with(',') && !group.is_empty() && group.chars().all(|c| c.is_ascii_digit() || c == '.')
    };
    text.match_indices(SEPARATORS).map(|(at, _)| at).find(|&at| !is_inside(at)).unwrap_or(text.len())
}

/// `Key=value, Key=value`. A key may hold commas, as it runs up to its `=`. A key by itself has the value 1.
fn read_list(
    text: &str,
    keys: &Arc<NamedType>,
    element: &Type,
    limits: Limits,
    texts: &Texts,
) -> Result<Vec<Num>, String> {
    let mut values: Vec<Option<Num>> = vec![None; keys.len()];
    let mut faults: Vec<String> = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let (first, others) = rest.split_once(SEPARATORS).unwrap_or((rest, ""));
        let (key, (value, next)) = match rest.split_once('=') {
            Some((key, after)) if keys.find(key.trim()).is_some() || keys.find(first.trim()).is_none() => {
                (key, after.split_at(end_of_amount(after)))
            }
            _ if keys.find(first.trim()).is_some() => (first, ("1", others)),
            _ => {
                let hint = keys.suggest(first.trim()).unwrap_or_else(|| "write `name=number, name=number`".into());
                return Err(format!("`{rest}` has no value; {hint}"));
            }
        };
        let index = read_one(key.trim(), &Type::Named(keys.clone()), None, texts);
        let value = read_one(value.trim(), element, limits, texts).map_err(|cause| format!("{}: {cause}", key.trim()));
        match index.and_then(|index| Ok(values[index.as_int() as usize].replace(value?))) {
            Ok(None) => {}
            Ok(Some(_)) => faults.push(format!("`{}` is given twice", key.trim())),
            Err(cause) => faults.push(cause),
        }
        rest = next.trim_matches(|c: char| c.is_whitespace() || SEPARATORS.contains(&c));
    }
    if faults.is_empty() {
        Ok(values.into_iter().map(|value| value.unwrap_or(Num::ZERO)).collect())
    } else {
        Err(faults.join("; and "))
    }
}
