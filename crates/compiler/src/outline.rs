//! Lists the calculators, playable functions, strategies and settings that a set of rules offers.

use crate::context::Context;
use crate::symbols::{DeclId, Namespace};
use crate::{ItemSummary, Outline, Setting};
use indexmap::IndexMap;
use std::sync::Arc;
use theorycraft_ir::Value;
use theorycraft_syntax::ast::Item;

impl Context {
    pub fn outline(&mut self) -> Option<Outline> {
        let scope = self.decls.command_scope();
        let visible = |space: Namespace| -> Vec<DeclId> {
            let is_visible = |id: &DeclId| self.decls.visible(&scope, space, &self.decls[*id].name.text).contains(id);
            self.decls.ids().filter(is_visible).collect()
        };
        let (functions, constants) = (visible(Namespace::Function), visible(Namespace::Constant));
        let mut strategies: IndexMap<Arc<str>, ItemSummary> = IndexMap::new();
        for id in self.decls.ids().filter(|id| matches!(self.decls[*id].item, Item::Strategy(_))) {
            strategies.entry(self.decls[id].name.text.clone()).or_insert_with(|| self.decls.summary(id));
        }
        let fights: Vec<_> =
            functions.into_iter().filter(|&id| self.is_fight(self.decls.latest(id)) == Some(true)).collect();
        let settings: Vec<Setting> =
            constants.into_iter().map(|id| self.setting(self.decls.latest(id))).collect::<Option<_>>()?;
        Some(Outline {
            doc: self.decls.roots.first().map(|root| self.decls.units[root.0].doc.clone()).unwrap_or_default(),
            calculators: self.decls.calculators().into_iter().map(|id| self.decls.summary(id)).collect(),
            fights: fights.into_iter().map(|id| self.decls.summary(id)).collect(),
            strategies: strategies.into_values().collect(),
            settings: settings
                .into_iter()
                .filter(|setting| matches!(setting.value, Value::Number(_) | Value::Bool(_) | Value::Name(_)))
                .collect(),
            claims: self.decls.own_claims().into_iter().map(|id| self.count_claims(id).unwrap_or(1)).sum(),
        })
    }

    fn is_fight(&mut self, id: DeclId) -> Option<bool> {
        (0..self.decls[id].params().len()).try_for_each(|index| self.decls.default_owner(id, index).map(drop))?;
        let types = self.settled_types(id)?;
        Some(self.function_body(id, types, self.decls[id].name.span)?.effects.chooses.is_some())
    }
}
