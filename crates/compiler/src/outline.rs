//! What a set of rules offers.

use crate::names::{Decl, DeclId, Namespace, Scope};
use crate::world::World;
use crate::{Entry, Outline, Setting};
use indexmap::IndexMap;
use std::sync::Arc;
use theorycraft_ir::Value;
use theorycraft_syntax::ast::Item;

impl World {
    pub fn entry(&self, id: DeclId) -> Entry {
        let decl: &Decl = &self.decls[id.0];
        Entry { name: decl.name.text.to_string(), doc: decl.doc().to_owned() }
    }

    pub fn outline(&mut self) -> Option<Outline> {
        let scope: Scope = self.command_scope();
        let visible = |space: Namespace| -> Vec<DeclId> {
            let is_visible = |id: &DeclId| self.visible(&scope, space, &self.decls[id.0].name.text).contains(id);
            (0..self.decls.len()).map(DeclId).filter(is_visible).collect()
        };
        let (functions, constants) = (visible(Namespace::Function), visible(Namespace::Constant));
        let mut strategies: IndexMap<Arc<str>, Entry> = IndexMap::new();
        for id in (0..self.decls.len()).map(DeclId).filter(|id| matches!(self.decls[id.0].item, Item::Strategy(_))) {
            strategies.entry(self.decls[id.0].name.text.clone()).or_insert_with(|| self.entry(id));
        }
        let fights: Vec<DeclId> =
            functions.into_iter().filter(|&id| self.is_fight(self.latest(id)) == Some(true)).collect();
        let settings: Vec<Setting> =
            constants.into_iter().map(|id| self.setting(self.latest(id))).collect::<Option<_>>()?;
        Some(Outline {
            doc: self.roots.first().map(|root| self.units[root.0].doc.clone()).unwrap_or_default(),
            calculators: self.calculators().into_iter().map(|id| self.entry(id)).collect(),
            fights: fights.into_iter().map(|id| self.entry(id)).collect(),
            strategies: strategies.into_values().collect(),
            settings: settings
                .into_iter()
                .filter(|setting| matches!(setting.value, Value::Number(_) | Value::Bool(_) | Value::Name(_)))
                .collect(),
            claims: self.own_claims().len(),
        })
    }

    fn is_fight(&mut self, id: DeclId) -> Option<bool> {
        (0..self.decls[id.0].params().len()).try_for_each(|index| self.default_owner(id, index).map(drop))?;
        let types = self.settled_types(id)?;
        Some(self.function_body(id, types, self.decls[id.0].name.span)?.effects.chooses.is_some())
    }
}
