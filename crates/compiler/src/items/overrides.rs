//! Ties each `override` to the item that it replaces.

use crate::names::{Decl, DeclId, Namespace, Scope, UnitId};
use crate::types::Type;
use crate::world::{Cache, World};
use std::sync::Arc;
use theorycraft_ir::Diagnostic;
use theorycraft_syntax::ast::{Item, Param};

impl World {
    /// Imports come first, so an override of an override builds on it.
    pub fn link_overrides(&mut self) {
        let mut visited: Vec<bool> = vec![false; self.units.len()];
        let mut stack: Vec<(UnitId, bool)> = self.roots.iter().rev().map(|&root| (root, false)).collect();
        while let Some((unit, imports_done)) = stack.pop() {
            if imports_done {
                for id in self.units[unit.0].decls.clone() {
                    if self.decls[id.0].overrides() && !self.decls[id.0].damaged {
                        self.link_override(id);
                    }
                }
            } else if !std::mem::replace(&mut visited[unit.0], true) {
                stack.push((unit, true));
                stack.extend(self.units[unit.0].imports.iter().rev().map(|&import| (import, false)));
            }
        }
        // Telling overloads apart may have worked out constants that a later override changes.
        self.cache = Cache::default();
    }

    fn link_override(&mut self, id: DeclId) -> Option<()> {
        let decl: Arc<Decl> = self.decl(id);
        let is_function: bool = matches!(decl.item, Item::Function(_));
        let (space, what) =
            if is_function { (Namespace::Function, "function") } else { (Namespace::Constant, "constant") };
        let imports: Scope = Arc::new([self.units[decl.unit.0].imports.clone()]);
        let mut found: Vec<DeclId> = self.visible(&imports, space, &decl.name.text);
        if found.len() > 1 && is_function {
            let first: Option<Type> = self.first_param_type(id);
            found.sort_by_cached_key(|&other| self.first_param_type(other) != first);
            let matching: usize = found.iter().filter(|&&other| self.first_param_type(other) == first).count();
            found.truncate(matching.max(1));
        }
        let Some(replaced) = self.only_one(&found, &decl.name) else {
            let error: Diagnostic = self.unknown(&format!("imported {what}"), &decl.name, &imports, &[space], &[]);
            self.report_missing(error.hint("`override` replaces an item that this file brings in with `use`"));
            return None;
        };
        let previous: DeclId = self.latest(replaced);
        if self.decls[previous.0].unit == decl.unit {
            let error = Diagnostic::error(decl.name.span, format!("`{}` is overridden twice here", decl.name.text));
            return self.accept(Err(error.note(self.decls[previous.0].name.span, "first here")));
        }
        self.replacements.insert(previous, id);
        self.units[decl.unit.0].names.entry((space, decl.name.text.clone())).or_default().push(replaced);
        Some(())
    }

    pub fn first_param_type(&mut self, id: DeclId) -> Option<Type> {
        self.decls[id.0].params().first()?;
        self.param_type(id, 0).unwrap_or(Some(Type::Error))
    }

    pub fn check_override_signature(&mut self, id: DeclId) -> Option<()> {
        let original: DeclId = self.original(id)?;
        let (new, old) = (self.decl(id), self.decl(original));
        let outline = |param: &Param| (param.name.text.clone(), param.mutable);
        let mut same: bool = new.params().iter().map(outline).eq(old.params().iter().map(outline));
        for index in 0..new.params().len() {
            same = same && self.param_type(id, index)? == self.param_type(original, index)?;
        }
        same = same && self.result_type(original).is_none_or(|old| self.result_type(id).is_some_and(|new| new == old));
        let error =
            Diagnostic::error(new.name.span, format!("this override of `{}` has another signature", new.name.text))
                .note(old.name.span, "it replaces this")
                .hint("keep the parameters' names and types, and the result type");
        self.accept(if same { Ok(()) } else { Err(error) })
    }
}
