//! Values as the rules write them.

use theorycraft_ir::{Num, Shape};

/// An expression for a value, where its type is expected. A struct has none, as its shape lacks its name.
pub fn source(shape: &Shape, scalars: &[Num]) -> Option<String> {
    Some(match shape {
        Shape::Unit | Shape::Struct(_) => return None,
        Shape::Num if scalars[0].is_double() => format!("float({:?})", scalars[0].to_f64()),
        Shape::Int | Shape::Num | Shape::Bool => shape.decode(scalars).to_string(),
        Shape::Text(texts) => format!("{:?}", texts.get(scalars[0].as_int())).replace('{', "{{").replace('}', "}}"),
        Shape::Named(names) => names.source(scalars[0].as_int() as usize),
        Shape::Optional(_) if scalars[0] == Num::ZERO => "none".to_owned(),
        Shape::Optional(inner) => source(inner, &scalars[1..])?,
        Shape::Array { element, keys, .. } => {
            let item = |(index, scalars): (usize, &[Num])| -> Option<String> {
                let key: String = keys.as_ref().map(|keys| format!("{}: ", keys.source(index))).unwrap_or_default();
                Some(key + &source(element, scalars)?)
            };
            let items: Option<Vec<String>> = scalars.chunks(element.width().max(1)).enumerate().map(item).collect();
            format!("[{}]", items?.join(", "))
        }
    })
}
