//! The declarations of a set of rules, and the symbol tables that resolve names to them.
//!
//! The loader fills [`Declarations`]. Nothing changes them afterwards, so every query reads them without a lock.

use crate::calc::GivenCall;
use crate::{Files, ItemSummary};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Index;
use std::path::PathBuf;
use std::sync::Arc;
use theorycraft_ir::{Diagnostic, Label, Num, Span};
use theorycraft_syntax::ast::{self, Item, Name};
use theorycraft_syntax::{FileId, decode, did_you_mean, parse_file};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DeclId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnitId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    Constant,
    Function,
    Type,
    /// A variant's name resolves to its enum.
    Variant,
    Strategy,
    Calculator,
}

/// A compilation unit is one file, or all the files of a pack. `names` is its symbol table.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    pub doc: String,
    pub bundled: bool,
    pub paths: Vec<PathBuf>,
    pub imports: Vec<UnitId>,
    pub decls: Vec<DeclId>,
    pub names: FxHashMap<(Namespace, Arc<str>), Vec<DeclId>>,
}

#[derive(Debug)]
pub struct Decl {
    pub unit: UnitId,
    pub name: Name,
    pub item: Item,
    /// Relative paths in the item start from this folder.
    pub folder: PathBuf,
    /// It has a syntax error, so it is not checked.
    pub damaged: bool,
}

/// The units whose names can be seen, in tiers: a name in one tier hides those of later tiers.
pub type Scope = Arc<[Vec<UnitId>]>;

/// Users' rules may be older than these functions, so they give way to any function or type of the same name.
const ADDED_TO_STD: [&str; 2] = ["reroll", "reroll_once"];
/// The same holds for these types. Their functions are found by their first parameter, so they clash with nothing.
const TYPES_ADDED_TO_STD: [&str; 3] = ["Clock", "Alarm", "Aura"];

impl Namespace {
    pub fn of(item: &Item) -> Option<Namespace> {
        match item {
            Item::Constant(_) => Some(Namespace::Constant),
            Item::Function(_) => Some(Namespace::Function),
            Item::Struct(_) | Item::Enum(_) | Item::Table(_) => Some(Namespace::Type),
            Item::Strategy(_) => Some(Namespace::Strategy),
            Item::Calculator(_) => Some(Namespace::Calculator),
            Item::Use(_) | Item::Claim(_) => None,
        }
    }
}

impl Decl {
    /// Returns the parameters of a function or calculator, or the fields of a struct or table.
    pub fn params(&self) -> &[ast::Param] {
        match &self.item {
            Item::Function(function) | Item::Calculator(function) => &function.params,
            Item::Struct(layout) => &layout.fields,
            Item::Table(table) => &table.fields,
            _ => &[],
        }
    }

    pub fn doc(&self) -> &str {
        match &self.item {
            Item::Function(function) | Item::Calculator(function) => &function.doc,
            Item::Constant(constant) => &constant.doc,
            Item::Strategy(strategy) => &strategy.doc,
            _ => "",
        }
    }

    pub fn overrides(&self) -> bool {
        match &self.item {
            Item::Function(function) => function.overrides,
            Item::Constant(constant) => constant.overrides,
            _ => false,
        }
    }
}

#[derive(Clone)]
pub struct Declarations {
    pub files: Arc<dyn Files>,
    pub units: Vec<Unit>,
    pub items: Vec<Arc<Decl>>,
    /// The units named on the command line.
    pub roots: Vec<UnitId>,
    /// Maps an item to the override that replaces it.
    pub replacements: FxHashMap<DeclId, DeclId>,
    /// Maps a constant's latest declaration to the text that `--set` gives it.
    pub settings: FxHashMap<DeclId, Arc<str>>,
    /// The files that `--table` adds to each table.
    pub extra_tables: Vec<(DeclId, PathBuf)>,
    /// A file could not be read, so any name may be missing.
    pub has_unreadable_file: bool,
    /// The words near syntax errors. Any of them may name a declaration that the parser lost.
    pub unparsed_words: FxHashSet<String>,
    /// The players' names that `##` lines give, by the place of the declaration. Nicknames follow, each after a `|`.
    pub labels: FxHashMap<Span, String>,
    /// The rest of those lines.
    pub helps: FxHashMap<Span, String>,
    /// The values that a calculator's inputs give to constants, for that one answer.
    pub given_constants: FxHashMap<DeclId, Arc<[Num]>>,
    /// The same for cells, by table, row and field.
    pub given_cells: FxHashMap<(DeclId, usize, usize), Arc<[Num]>>,
    /// The arguments that a fight's inputs give to its function.
    pub given_call: Option<Arc<GivenCall>>,
}

impl Declarations {
    /// The label of a name, at the place where it is declared.
    pub fn label(&self, name: &ast::Name) -> Label {
        let given = self.labels.get(&name.span).and_then(|names| names.split('|').next());
        given.map_or_else(|| Label::of_identifier(&name.text), |words| Label::new(name.text.clone(), words.trim()))
    }

    pub fn nicknames(&self, name: &ast::Name) -> impl Iterator<Item = &str> {
        self.labels.get(&name.span).into_iter().flat_map(|names| names.split('|').skip(1).map(str::trim))
    }
}

impl Index<DeclId> for Declarations {
    type Output = Decl;

    fn index(&self, id: DeclId) -> &Decl {
        &self.items[id.0]
    }
}

impl Declarations {
    pub fn new(files: Arc<dyn Files>) -> Declarations {
        Declarations {
            files,
            units: Vec::new(),
            items: Vec::new(),
            roots: Vec::new(),
            replacements: FxHashMap::default(),
            settings: FxHashMap::default(),
            extra_tables: Vec::new(),
            has_unreadable_file: false,
            labels: FxHashMap::default(),
            helps: FxHashMap::default(),
            given_constants: FxHashMap::default(),
            given_cells: FxHashMap::default(),
            given_call: None,
            unparsed_words: FxHashSet::default(),
        }
    }

    /// Returns a handle that can be kept while the caller's context changes.
    pub fn get(&self, id: DeclId) -> Arc<Decl> {
        self.items[id.0].clone()
    }

    pub fn ids(&self) -> impl Iterator<Item = DeclId> + use<> {
        (0..self.items.len()).map(DeclId)
    }

    pub fn summary(&self, id: DeclId) -> ItemSummary {
        let label = self.label(&self[id].name).words().to_owned();
        ItemSummary { name: self[id].name.text.to_string(), label, doc: self[id].doc().to_owned() }
    }

    pub fn scope_of(&self, decl: DeclId) -> Scope {
        let unit = self[decl].unit;
        Arc::new([vec![unit], self.units[unit.0].imports.clone()])
    }

    /// The command line sees each given file's items, and then those of its imports.
    pub fn command_scope(&self) -> Scope {
        let imports = self.roots.iter().flat_map(|root| self.units[root.0].imports.iter().copied());
        Arc::new([self.roots.clone(), imports.collect()])
    }

    /// Extends `scope` with a last tier of every loaded unit.
    pub fn widened(&self, scope: &Scope) -> Scope {
        scope.iter().cloned().chain([(0..self.units.len()).map(UnitId).collect()]).collect()
    }

    pub fn in_tier(&self, tier: &[UnitId], space: Namespace, name: &Arc<str>) -> Vec<DeclId> {
        let key = (space, name.clone());
        let mut found: Vec<_> =
            tier.iter().filter_map(|unit| self.units[unit.0].names.get(&key)).flatten().copied().collect();
        found.sort_unstable();
        found.dedup();
        if space == Namespace::Function && ADDED_TO_STD.contains(&&**name) && self.is_taken_by_user(name) {
            found.retain(|&id| !self.units[self[id].unit.0].bundled);
        }
        found
    }

    /// Whether it is one of the types that `std` has gained, or a function of one.
    fn is_of_added_type(&self, id: DeclId) -> bool {
        let first_type = self[id].params().first().and_then(|param| param.ty.as_ref()).map(|ty| &ty.kind);
        let name = match (&self[id].item, first_type) {
            (Item::Function(_), Some(ast::TypeKind::Named(name))) => name,
            _ => &self[id].name,
        };
        self.units[self[id].unit.0].bundled && TYPES_ADDED_TO_STD.contains(&&*name.text)
    }

    fn is_taken_by_user(&self, name: &Arc<str>) -> bool {
        let mut own = self.units.iter().filter(|unit| !unit.bundled);
        own.any(|unit| {
            [Namespace::Function, Namespace::Type].iter().any(|&it| unit.names.contains_key(&(it, name.clone())))
        })
    }

    /// Returns the items of that name in the first tier that has any.
    pub fn visible(&self, scope: &Scope, space: Namespace, name: &Arc<str>) -> Vec<DeclId> {
        let is_inside_std = |id: &DeclId| scope.first().is_some_and(|tier| *tier == [self[*id].unit]);
        let gives_way = |id: &DeclId| self.is_of_added_type(*id) && !is_inside_std(id) && self.is_taken_by_user(name);
        let mut tiers =
            scope.iter().map(|tier| self.in_tier(tier, space, name).into_iter().filter(|id| !gives_way(id)));
        tiers.find_map(|found| Some(Vec::from_iter(found)).filter(|found| !found.is_empty())).unwrap_or_default()
    }

    pub fn names_in(&self, scope: &Scope, spaces: &[Namespace]) -> Vec<Arc<str>> {
        let keys = scope.iter().flatten().flat_map(|unit| self.units[unit.0].names.keys());
        keys.filter(|key| spaces.contains(&key.0)).map(|key| key.1.clone()).collect()
    }

    /// An error for a name that nothing in `scope` has, with the nearest names from there and from `others`.
    pub fn unknown(&self, what: &str, name: &Name, scope: &Scope, spaces: &[Namespace], others: &[&str]) -> Diagnostic {
        let error = Diagnostic::error(name.span, format!("unknown {what} `{}`", name.text));
        let everywhere = self.widened(scope);
        if let Some(hidden) = spaces.iter().find_map(|&space| self.visible(&everywhere, space, &name.text).pop()) {
            let error = error.note(self[hidden].name.span, "it is declared here");
            return error.hint("`use` is not passed on: add a `use` of that file or pack here");
        }
        if spaces.iter().any(|&space| self.std_declares(space, name)) {
            return error.hint("it is in the standard library: add `use std`, or `-r std` on the command line");
        }
        let known = self.names_in(scope, spaces);
        let nearest = did_you_mean(&name.text, known.iter().map(|name| &**name).chain(others.iter().copied()));
        let unloaded = || self.roots.is_empty().then(|| "rules are loaded with `-r GAME` or `-r FILE`".to_owned());
        error.maybe_hint(nearest.or_else(unloaded))
    }

    /// Only a hint needs this, so it parses the standard library anew and keeps nothing.
    fn std_declares(&self, space: Namespace, name: &Name) -> bool {
        let paths = self.files.bundled("std").and_then(|folder| self.files.rules_in(&folder).ok()?);
        let texts = paths.into_iter().flatten().filter_map(|path| decode(&self.files.read(&path).ok()?).ok());
        let mut items = texts.flat_map(|text| parse_file(FileId::default(), &text).0.items);
        items.any(|item| Namespace::of(&item) == Some(space) && item.name().text == name.text)
    }

    /// Returns the item that stands for `decl` once every override is applied.
    pub fn latest(&self, decl: DeclId) -> DeclId {
        self.replacements.get(&decl).map_or(decl, |&newer| self.latest(newer))
    }

    /// Returns the declaration that gives a parameter its default: an override inherits those that it leaves out.
    pub fn default_owner(&self, id: DeclId, index: usize) -> Option<DeclId> {
        let has_own = self[id].params().get(index)?.default.is_some();
        if has_own { Some(id) } else { self.default_owner(self.original(id)?, index) }
    }

    pub fn is_assumed(&self, id: DeclId) -> bool {
        matches!(&self[id].item, Item::Constant(constant) if constant.assumed) && !self.settings.contains_key(&id)
    }

    /// Returns the item that the override `decl` replaces.
    pub fn original(&self, decl: DeclId) -> Option<DeclId> {
        self.replacements.iter().find(|entry| *entry.1 == decl).map(|entry| *entry.0)
    }
}

pub fn declared_twice(name: &Name, first: Span) -> Diagnostic {
    Diagnostic::error(name.span, format!("`{}` is declared twice", name.text))
        .note(first, "first here")
        .hint("rename one")
}
