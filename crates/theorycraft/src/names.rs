//! The names that rules can mention, for an editor's completion and help.

use crate::report::{Block, Cell, Content, Figure, Report};
use crate::{Answer, Control, Rules};
use serde::Serialize;
use theorycraft_compiler::{Declared, DeclaredKind};

/// The signature of each built-in function, a tab, and what it gives.
const BUILT_INS: &str = include_str!("built-ins.tsv");

/// Every name in scope.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Names {
    /// The variables of the user's own functions, then the items with their parts, then the built-ins.
    pub names: Vec<Name>,
}

/// Something that has a name in the rules.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Name {
    /// As the rules write it.
    pub name: String,
    /// `variable`, `field`, `constant`, `variant`, `function`, `type` or `strategy`.
    pub kind: &'static str,
    /// The type of a field or a variant, the function of a variable, or the type of a function's first parameter.
    pub owner: Option<String>,
    /// The type of its value or result, if that is known.
    #[serde(rename = "type")]
    pub ty: Option<String>,
    /// Its declaration, on one line.
    pub signature: String,
    /// Its `##` text.
    pub doc: String,
}

impl From<Declared> for Name {
    fn from(Declared { name, kind, owner, ty, signature, doc }: Declared) -> Name {
        let kind = match kind {
            DeclaredKind::Variable => "variable",
            DeclaredKind::Field => "field",
            DeclaredKind::Constant => "constant",
            DeclaredKind::Variant => "variant",
            DeclaredKind::Function => "function",
            DeclaredKind::Type => "type",
            DeclaredKind::Strategy => "strategy",
        };
        Name { name, kind, owner, ty, signature, doc }
    }
}

impl Rules {
    /// Lists the names that an expression, or a function of the user's own files, can mention.
    pub fn names(&self, control: &Control) -> Names {
        let built_in = |line: &str| {
            let (signature, doc) = line.split_once('\t')?;
            let name = signature.split('(').next()?.into();
            Some(Name { name, kind: "function", owner: None, ty: None, signature: signature.into(), doc: doc.into() })
        };
        let declared = self.compiler().names(control).into_iter().map(Name::from);
        Names { names: declared.chain(BUILT_INS.lines().filter_map(built_in)).collect() }
    }
}

impl Answer for Names {
    fn report(&self) -> Report {
        let figures = self.names.iter().map(|name| Figure::new(&name.signature, Cell::text(&name.doc))).collect();
        Report { blocks: vec![Block::new(Content::Figures(figures))], ..Report::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_built_in_that_is_listed_exists() {
        let rules = crate::Loader::new().load().unwrap();
        for Name { name, .. } in rules.names(&Control::default()).names {
            let error = rules.ir(&*format!("{name}()"), false).unwrap_err().to_string();
            assert!(!error.contains("unknown"), "{error}");
        }
    }
}
