//! Finds how an input relates to others: whose choice its default follows, and which calculators ask for it too.
//!
//! The character is made of the structs that several calculators take. Their fields are asked for again wherever an
//! input has the same name and type and no other label, and stands alone or in a struct parameter of the same name.

use super::form::Form;
use super::layout::FormNode;
use crate::Input;
use crate::context::Context;
use crate::symbols::DeclId;
use crate::types::Type;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// A parameter or a field that is an input.
struct Leaf {
    input: String,
    field: Arc<str>,
    /// The name that a `##` line gives it.
    label: Option<String>,
    ty: Type,
    /// The struct that it is a field of, and the parameter that holds this.
    owner: Option<(DeclId, Arc<str>)>,
    /// The inputs before it in its struct or its calculator.
    earlier: Vec<(String, Type)>,
}

impl Leaf {
    fn is_in(&self, layout: DeclId) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.0 == layout)
    }

    fn asks_the_same_as(&self, known: &Leaf) -> bool {
        let is_beside = self.owner.as_ref().zip(known.owner.as_ref()).is_none_or(|(own, other)| own.1 == other.1);
        let labels = self.label.as_ref().zip(known.label.as_ref());
        is_beside && self.is_like(known) && labels.is_none_or(|(own, other)| own.eq_ignore_ascii_case(other))
    }

    fn is_like(&self, other: &Leaf) -> bool {
        self.field == other.field && self.ty == other.ty
    }
}

/// The inputs of every calculator.
struct Forms(Vec<Vec<Leaf>>);

impl Forms {
    fn taking(&self, layout: DeclId) -> impl Iterator<Item = &Vec<Leaf>> {
        self.0.iter().filter(move |form| form.iter().any(|leaf| leaf.is_in(layout)))
    }

    fn structs(&self) -> BTreeSet<DeclId> {
        self.0.iter().flatten().filter_map(|leaf| Some(leaf.owner.as_ref()?.0)).collect()
    }

    /// The struct itself, and the shared ones that describe the same thing: most of their fields are alike, and no
    /// calculator takes both.
    fn alike(&self, layout: DeclId) -> Vec<DeclId> {
        let fields = |id: DeclId| -> Vec<&Leaf> {
            let mut seen = BTreeSet::new();
            self.0.iter().flatten().filter(|leaf| leaf.is_in(id) && seen.insert(&leaf.field)).collect()
        };
        let is_alike = |other: DeclId| {
            let (own, others) = (fields(layout), fields(other));
            let common = own.iter().filter(|leaf| others.iter().any(|it| it.is_like(leaf))).count();
            let is_apart = !self.taking(layout).flatten().any(|leaf| leaf.is_in(other));
            is_apart && 2 * common > own.len().max(others.len())
        };
        self.structs().into_iter().filter(|&id| id == layout || (self.taking(id).count() > 1 && is_alike(id))).collect()
    }
}

impl Context {
    /// The inputs of a calculator or a fight.
    pub(super) fn related_inputs(&mut self, id: DeclId) -> Option<Vec<Input>> {
        let mut inputs = Form::fill(self, id, &[])?.inputs;
        let (leaves, keys) = (self.leaves(id)?, self.character_keys(id)?);
        for input in &mut inputs {
            if let Some(leaf) = leaves.iter().find(|leaf| leaf.input == input.name) {
                input.follows = self.choices_behind_default(id, leaf);
                input.character_key = keys.iter().find(|it| it.0 == leaf.input).map(|it| it.1.clone());
            } else if let [row] = &input.follows[..] {
                // A cell is remembered if the choice of its row is.
                let key = keys.iter().find(|it| it.0 == *row).map(|it| it.1.clone());
                input.character_key = key.map(|key| key + &input.name[row.len()..]);
            }
        }
        Some(inputs)
    }

    fn choices_behind_default(&mut self, id: DeclId, leaf: &Leaf) -> Vec<String> {
        let owner = leaf.owner.as_ref().map_or(id, |owner| owner.0);
        let (types, span) = (leaf.earlier.iter().map(|it| it.1.clone()).collect(), self.decls[owner].name.span);
        let Ok(Some(default)) = self.speculate(|context| context.default_body(owner, types, span)) else {
            return Vec::new();
        };
        let read = leaf.earlier.iter().zip(&default.reads_param).filter(|(_, is_read)| **is_read).map(|it| it.0);
        read.filter(|(_, ty)| ty.present().named().is_some()).map(|(name, _)| name.clone()).collect()
    }

    /// Pairs inputs with the fields of the character. Each field goes to one input, preferably one of its own struct.
    fn character_keys(&mut self, id: DeclId) -> Option<Vec<(String, String)>> {
        let leaves = self.leaves(id)?;
        let forms = Forms(self.decls.calculators().into_iter().map(|id| self.leaves(id)).collect::<Option<_>>()?);
        let shared = forms.structs().into_iter().filter(|&layout| forms.taking(layout).count() > 1);
        let first_name = |layout| forms.alike(layout).into_iter().map(|id| &self.decls[id].name.text).min();
        let names: BTreeMap<_, _> = shared.filter_map(|layout| Some((layout, first_name(layout)?))).collect();
        let key_of = |leaf: &Leaf| Some(format!("{}.{}", names.get(&leaf.owner.as_ref()?.0)?, leaf.field));
        let borrowed_key = |leaf: &Leaf| {
            let known = forms.0.iter().flatten().filter(|known| leaf.asks_the_same_as(known));
            let keys: BTreeSet<_> = known.filter_map(key_of).collect();
            keys.first().filter(|_| keys.len() == 1 && key_of(leaf).is_none()).cloned()
        };
        let own = leaves.iter().filter_map(|leaf| Some((leaf.input.clone(), key_of(leaf)?)));
        let borrowed = leaves.iter().filter_map(|leaf| Some((leaf.input.clone(), borrowed_key(leaf)?)));
        let mut taken = BTreeSet::new();
        Some(own.chain(borrowed).filter(|(_, key)| taken.insert(key.clone())).collect())
    }

    fn leaves(&mut self, id: DeclId) -> Option<Vec<Leaf>> {
        let nodes = FormNode::list(self, id)?;
        Some(self.leaves_of(id, &nodes, None))
    }

    fn leaves_of(&self, id: DeclId, nodes: &[FormNode], parameter: Option<&Arc<str>>) -> Vec<Leaf> {
        let of_node = |(index, node): (usize, &FormNode)| {
            let name = &self.decls[id].params()[index].name;
            let (field, label) = (name.text.clone(), self.decls.labels.get(&name.span).cloned());
            if let Some((layout, fields)) = &node.inside {
                return self.leaves_of(*layout, fields, Some(&field));
            }
            let earlier = nodes[..index].iter().map(|it| (it.name.clone(), it.ty.clone())).collect();
            let owner = parameter.map(|parameter| (id, parameter.clone()));
            vec![Leaf { input: node.name.clone(), field, label, ty: node.ty.clone(), owner, earlier }]
        };
        nodes.iter().enumerate().flat_map(of_node).collect()
    }
}
