//! Resolves the types that structs and enums declare, and the types of parameters and fields.

use crate::check::Checker;
use crate::context::Context;
use crate::limits::MAX_VALUE_SIZE;
use crate::symbols::DeclId;
use crate::symbols::declared_twice;
use crate::types::{NamedType, StructType, Type};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use theorycraft_ir::{Diagnostic, Names, Span};
use theorycraft_syntax::ast::{Item, Name};

impl Context {
    /// Returns the type that a struct, enum or table declares.
    pub fn declared_type(&mut self, id: DeclId, used_at: Span) -> Option<Type> {
        let decl = self.decls.get(id);
        if let Item::Table(_) = decl.item {
            return Some(Type::Named(self.rows(id, used_at)?.ty.clone()));
        }
        self.memo(
            |cache| &mut cache.types,
            (id, id),
            used_at,
            |context| match &decl.item {
                Item::Enum(declared) => {
                    context.require_distinct(&declared.variants)?;
                    let names: Vec<_> = declared.variants.iter().map(|variant| variant.text.to_string()).collect();
                    let labels = declared.variants.iter().map(|variant| context.decls.label(variant)).collect();
                    let helps = declared.variants.iter().map(|variant| context.decls.helps.get(&variant.span));
                    let helps = helps.map(|help| help.cloned().unwrap_or_default()).collect();
                    let nicknames = declared.variants.iter().enumerate().flat_map(|(position, variant)| {
                        context.decls.nicknames(variant).map(move |nickname| (nickname.to_owned(), position))
                    });
                    let (type_name, nicknames) = (decl.name.text.to_string(), nicknames.collect());
                    Some(Type::Named(NamedType::new(
                        id,
                        Names { type_name, is_table: false, names, labels, helps, nicknames },
                    )))
                }
                _ => {
                    context.require_distinct(decl.params().iter().map(|field| &field.name))?;
                    let types = context.settled_types(id)?;
                    let fields =
                        decl.params().iter().map(|field| context.decls.label(&field.name)).zip(types).collect();
                    let layout = StructType::new(id, decl.name.text.clone(), fields);
                    context.accept(within_size(Type::Struct(Arc::new(layout)), decl.name.span))
                }
            },
        )
    }

    /// Resolves the written type of a parameter or field. It returns `Some(None)` if no type is written.
    pub fn param_type(&mut self, id: DeclId, index: usize) -> Option<Option<Type>> {
        let decl = self.decls.get(id);
        let Some(written) = &decl.params()[index].ty else { return Some(None) };
        self.memo(
            |cache| &mut cache.param_types,
            (id, (id, index)),
            written.span,
            |context| {
                let scope = context.decls.scope_of(id);
                Some(Checker::new(context, scope).resolve_type(written)).filter(|ty| *ty != Type::Error).map(Some)
            },
        )
    }

    /// Returns the types of fields or inputs, where one that is left out is that of the default.
    pub fn settled_types(&mut self, id: DeclId) -> Option<Vec<Type>> {
        let decl = self.decls.get(id);
        let mut types: Vec<Type> = Vec::new();
        for (index, param) in decl.params().iter().enumerate() {
            let settled: Option<Type> = match self.param_type(id, index) {
                Some(None) if param.default.is_some() => {
                    self.default_body(id, types.clone(), param.name.span).map(|default| default.result.clone())
                }
                Some(None) => {
                    let error = Diagnostic::error(param.name.span, format!("`{}` needs a type", param.name.text));
                    self.accept(Err(error.hint(format!("write, for instance, `{}: Int`", param.name.text))))
                }
                written => written.flatten(),
            };
            types.push(settled.unwrap_or(Type::Error));
        }
        (!types.contains(&Type::Error)).then_some(types)
    }

    pub fn require_distinct<'a>(&mut self, names: impl IntoIterator<Item = &'a Name>) -> Option<()> {
        let mut seen: FxHashMap<&str, Span> = FxHashMap::default();
        let repeat = names
            .into_iter()
            .filter(|name| &*name.text != "_")
            .find_map(|name| Some(declared_twice(name, seen.insert(&name.text, name.span)?)));
        self.accept(repeat.map_or(Ok(()), Err))
    }
}

pub fn within_size(ty: Type, span: Span) -> Result<Type, Diagnostic> {
    if ty.padded_width() <= MAX_VALUE_SIZE {
        return Ok(ty);
    }
    Err(Diagnostic::error(span, format!("this array or struct is too large: the limit is {MAX_VALUE_SIZE} values"))
        .hint("keep long lists in a table, or keep counts instead of single items"))
}
