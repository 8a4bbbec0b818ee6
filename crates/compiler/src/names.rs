//! Lists the names that a user's rules can mention, for an editor's completion and help.

use crate::context::Context;
use crate::symbols::{Decl, DeclId, Namespace};
use indexmap::IndexSet;
use theorycraft_syntax::ast::{self, Item, Name, Param};

/// A longer default is left out of a signature.
const LONGEST_DEFAULT: usize = 30;

/// Something that has a name in the rules.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Declared {
    pub name: String,
    pub kind: DeclaredKind,
    /// The type of a field or a variant, the function of a variable, or the type of a function's first parameter.
    pub owner: Option<String>,
    /// The type of its value or result, if that is known.
    pub ty: Option<String>,
    pub signature: String,
    pub doc: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DeclaredKind {
    Variable,
    Field,
    Constant,
    Variant,
    Function,
    Type,
    Strategy,
}

impl Context {
    /// It lists what it can of rules that have errors.
    pub fn names(&mut self) -> Vec<Declared> {
        self.check_units(|unit| !unit.bundled);
        let scope = self.decls.command_scope();
        let is_visible = |&id: &DeclId| {
            let decl = &self.decls[id];
            Namespace::of(&decl.item)
                .is_some_and(|space| self.decls.visible(&scope, space, &decl.name.text).contains(&id))
        };
        let items = self.decls.ids().filter(is_visible).flat_map(|id| self.declared_by(&self.decls[id]));
        self.variables().into_iter().chain(items).collect::<IndexSet<_>>().into_iter().collect()
    }

    /// The variables of the functions that have been checked, with the types that the checker found.
    fn variables(&self) -> Vec<Declared> {
        let mut found = Vec::new();
        for ((id, _, _), body) in self.cache.bodies.iter() {
            let decl = &self.decls[*id];
            let is_own =
                !self.decls.units[decl.unit.0].bundled && matches!(decl.item, Item::Function(_) | Item::Calculator(_));
            for (local, span) in body.variables.iter().filter(|_| is_own) {
                let name = Name { text: local.name.clone(), span: *span };
                let ty = (!local.ty.is_wildcard()).then(|| local.ty.to_string());
                let signature = ty.iter().fold(name.text.to_string(), |name, ty| format!("{name}: {ty}"));
                found.push(Declared { ty, signature, ..self.part_of(decl, &name, DeclaredKind::Variable) });
            }
        }
        found
    }

    /// An item, and then its fields or variants.
    fn declared_by(&self, decl: &Decl) -> Vec<Declared> {
        let name = &decl.name.text;
        let item = |kind, signature, doc: &str| Declared {
            name: name.to_string(),
            kind,
            owner: None,
            ty: (kind == DeclaredKind::Type).then(|| name.to_string()),
            signature,
            doc: doc.to_owned(),
        };
        let params = decl.params().iter().map(|param| self.param_text(param)).collect::<Vec<_>>().join(", ");
        let fields = decl.params().iter().map(|field| Declared {
            ty: self.type_text(field.ty.as_ref()),
            signature: self.param_text(field),
            ..self.part_of(decl, &field.name, DeclaredKind::Field)
        });
        match &decl.item {
            Item::Function(function) => {
                let ty = self.type_text(function.result.as_ref());
                let signature = ty.iter().fold(format!("fn {name}({params})"), |head, ty| format!("{head} -> {ty}"));
                let owner = self.type_text(function.params.first().and_then(|first| first.ty.as_ref()));
                vec![Declared { owner, ty, ..item(DeclaredKind::Function, signature, &function.doc) }]
            }
            Item::Constant(constant) => {
                let signature = format!("let {name}{}", self.default_text(Some(&constant.value)));
                let ty = self.type_text(constant.ty.as_ref());
                vec![Declared { ty, ..item(DeclaredKind::Constant, signature, &constant.doc) }]
            }
            Item::Struct(ast::Struct { doc, .. }) | Item::Table(ast::Table { doc, .. }) => {
                let keyword = if matches!(decl.item, Item::Table(_)) { "table" } else { "struct" };
                let signature = format!("{keyword} {name} {{ {params} }}");
                [item(DeclaredKind::Type, signature, doc)].into_iter().chain(fields).collect()
            }
            Item::Enum(ast::Enum { doc, variants, .. }) => {
                let listed = variants.iter().map(|variant| &*variant.text).collect::<Vec<_>>().join(", ");
                let variants = variants.iter().map(|variant| Declared {
                    signature: format!("{name}.{}", variant.text),
                    ..self.part_of(decl, variant, DeclaredKind::Variant)
                });
                [item(DeclaredKind::Type, format!("enum {name} {{ {listed} }}"), doc)]
                    .into_iter()
                    .chain(variants)
                    .collect()
            }
            Item::Strategy(strategy) => {
                let signature = format!("strategy {name} for {}", self.sources.text(strategy.target.span));
                vec![item(DeclaredKind::Strategy, signature, &strategy.doc)]
            }
            Item::Use(_) | Item::Claim(_) | Item::Calculator(_) => Vec::new(),
        }
    }

    fn part_of(&self, owner: &Decl, name: &Name, kind: DeclaredKind) -> Declared {
        let doc = self.decls.helps.get(&name.span).or(self.decls.labels.get(&name.span)).cloned().unwrap_or_default();
        let (name, owner) = (name.text.to_string(), Some(owner.name.text.to_string()));
        Declared { signature: name.clone(), name, kind, owner, ty: None, doc }
    }

    fn param_text(&self, param: &Param) -> String {
        let ty = self.type_text(param.ty.as_ref()).map(|ty| format!(": {ty}")).unwrap_or_default();
        let mutable = if param.mutable { "mut " } else { "" };
        format!("{mutable}{}{ty}{}", param.name.text, self.default_text(param.default.as_ref()))
    }

    fn type_text(&self, ty: Option<&ast::Type>) -> Option<String> {
        ty.map(|ty| self.sources.text(ty.span).to_owned())
    }

    fn default_text(&self, value: Option<&ast::Expr>) -> String {
        match value.map(|value| self.sources.text(value.span)) {
            Some(text) if text.len() <= LONGEST_DEFAULT && !text.contains('\n') => format!(" = {text}"),
            Some(_) => " = …".into(),
            None => String::new(),
        }
    }
}
