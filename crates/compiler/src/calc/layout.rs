//! Lays a calculator's parameters out as inputs. Each field of a struct is an input of its own.

use crate::context::Context;
use crate::symbols::DeclId;
use crate::types::Type;

/// A parameter or a field, with the inputs inside it.
pub struct FormNode {
    /// The input's name, with its prefixes.
    pub name: String,
    pub ty: Type,
    /// A struct has its declaration and its fields here.
    pub inside: Option<(DeclId, Vec<FormNode>)>,
}

impl FormNode {
    pub fn list(context: &mut Context, id: DeclId) -> Option<Vec<FormNode>> {
        let decl = context.decls.get(id);
        let mut entries: Vec<FormNode> = Vec::new();
        for (param, ty) in decl.params().iter().zip(context.settled_types(id)?) {
            let inside = if let Type::Struct(layout) = &ty {
                Some((layout.decl, FormNode::list(context, layout.decl)?))
            } else {
                None
            };
            entries.push(FormNode { name: param.name.text.to_string(), ty, inside });
        }
        let names: Vec<Vec<_>> =
            entries.iter().map(|entry| entry.leaves().into_iter().map(|leaf| leaf.name.clone()).collect()).collect();
        for (index, entry) in entries.iter_mut().enumerate().filter(|(_, entry)| entry.inside.is_some()) {
            let mut others = names.iter().enumerate().filter(|other| other.0 != index).flat_map(|other| other.1);
            if others.any(|other| names[index].contains(other)) {
                entry.add_prefix(&entry.name.clone());
            }
        }
        Some(entries)
    }

    pub fn leaves(&self) -> Vec<&FormNode> {
        self.inside.as_ref().map_or(vec![self], |(_, fields)| fields.iter().flat_map(FormNode::leaves).collect())
    }

    fn add_prefix(&mut self, prefix: &str) {
        match &mut self.inside {
            Some((_, fields)) => fields.iter_mut().for_each(|field| field.add_prefix(prefix)),
            None => self.name = format!("{prefix}_{}", self.name),
        }
    }
}

/// The name and the type of each input of a calculator or a struct.
pub fn inputs_of(context: &mut Context, id: DeclId) -> Option<Vec<(String, Type)>> {
    let entries = FormNode::list(context, id)?;
    Some(entries.iter().flat_map(FormNode::leaves).map(|leaf| (leaf.name.clone(), leaf.ty.clone())).collect())
}
