//! The loader reads files and packs, follows their imports, and enters their items in the symbol tables.
//!
//! It is the only code that changes the [`Declarations`].

mod overrides;

use crate::Setup;
use crate::context::Context;
use crate::limits::MAX_PARAMS;
use crate::symbols::{Decl, DeclId, Declarations, Namespace, Unit, UnitId, declared_twice};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use theorycraft_ir::{Diagnostic, Severity, Span};
use theorycraft_syntax::ast::{self, Item, Name};
use theorycraft_syntax::{decode, did_you_mean, parse_file, words};

/// A file or folder that is known but not read yet.
struct Pending {
    unit: UnitId,
    path: PathBuf,
    used_at: Option<Span>,
}

struct Loader<'w> {
    context: &'w mut Context,
    known: Vec<PathBuf>,
    pending: Vec<Pending>,
}

impl Context {
    pub fn load(&mut self, setup: &Setup) -> Option<()> {
        let mut loader = Loader { context: self, known: Vec::new(), pending: Vec::new() };
        for rules in &setup.rules {
            let bundled = loader.context.decls.files.bundled(rules);
            let root: Option<UnitId> =
                loader.unit(bundled.clone().unwrap_or_else(|| rules.into()), bundled.is_some(), None);
            loader.context.decls_mut().roots.extend(root);
        }
        while !loader.pending.is_empty() {
            for next in std::mem::take(&mut loader.pending) {
                loader.read_unit(&next);
            }
        }
        self.link_overrides();
        for (name, text) in &setup.settings {
            let constant = self.named_on_command_line("--set", name, Namespace::Constant);
            let setting = constant.map(|constant| (self.decls.latest(constant), text.as_str().into()));
            self.decls_mut().settings.extend(setting);
        }
        for (name, path) in &setup.tables {
            let table = self.named_on_command_line("--table", name, Namespace::Type)?;
            if !matches!(self.decls[table].item, Item::Table(_)) {
                self.report(Diagnostic::error(self.decls[table].name.span, format!("`{name}` is not a table")));
            }
            self.decls_mut().extra_tables.push((table, path.into()));
        }
        Some(())
    }

    /// A flag reaches any loaded item, also one that only an import imports.
    fn named_on_command_line(&mut self, flag: &str, name: &str, space: Namespace) -> Option<DeclId> {
        let name = self.argument_name(flag, name);
        let scope = self.decls.widened(&self.decls.command_scope());
        let found = self.find(&scope, space, &name);
        if found.is_none() {
            let what = if space == Namespace::Constant { "constant" } else { "table" };
            self.report_missing(self.decls.unknown(what, &name, &scope, &[space], &[]));
        }
        found
    }

    /// No query has started yet, so the declarations are not shared and this copies nothing.
    pub fn decls_mut(&mut self) -> &mut Declarations {
        Arc::make_mut(&mut self.decls)
    }

    fn declare(&mut self, mut decl: Decl) {
        if decl.params().len() > MAX_PARAMS {
            self.report(Diagnostic::error(
                decl.name.span,
                format!("too many fields or parameters: the limit is {MAX_PARAMS}"),
            ));
            decl.damaged = true;
        }
        let id = DeclId(self.decls.items.len());
        let space = Namespace::of(&decl.item).filter(|_| !decl.overrides());
        let unit = &mut self.decls_mut().units[decl.unit.0];
        unit.decls.push(id);
        if let Item::Enum(declared) = &decl.item {
            for variant in &declared.variants {
                unit.names.entry((Namespace::Variant, variant.text.clone())).or_default().push(id);
            }
        }
        if let Some(space) = space {
            let overloads = unit.names.entry((space, decl.name.text.clone())).or_default();
            match overloads.first().filter(|_| !matches!(space, Namespace::Function | Namespace::Strategy)) {
                Some(&first) => {
                    let first = self.decls[first].name.span;
                    self.report(declared_twice(&decl.name, first));
                }
                None => overloads.push(id),
            }
        }
        self.decls_mut().items.push(Arc::new(decl));
    }
}

impl Loader<'_> {
    /// Returns the unit at `path`, which is read later if it is new.
    fn unit(&mut self, path: PathBuf, bundled: bool, used_at: Option<Span>) -> Option<UnitId> {
        let identity = self.context.decls.files.canonical(&path).map_err(|cause| {
            let games = self.context.decls.files.bundled_names();
            let nearest = did_you_mean(&path.to_string_lossy(), games.iter().map(String::as_str));
            let listed = || path.extension().is_none().then(|| format!("the bundled rules are: {}", games.join(", ")));
            unreadable(&path, &cause, used_at).maybe_hint(nearest.or_else(listed))
        });
        let Some(identity) = self.context.accept(identity) else {
            self.context.decls_mut().has_unreadable_file = true;
            return None;
        };
        if let Some(known) = self.known.iter().position(|known| *known == identity) {
            return Some(UnitId(known));
        }
        let unit = UnitId(self.known.len());
        self.known.push(identity);
        self.context.decls_mut().units.push(Unit { bundled, ..Unit::default() });
        self.pending.push(Pending { unit, path, used_at });
        Some(unit)
    }

    fn read_unit(&mut self, Pending { unit, path, used_at }: &Pending) {
        let listing = self.context.decls.files.rules_in(path).and_then(|listing| match listing {
            Some(paths) if paths.is_empty() => Err(io::Error::other("this folder has no .rules files")),
            listing => Ok(listing.unwrap_or_else(|| vec![path.clone()])),
        });
        let paths =
            self.context.accept(listing.map_err(|cause| unreadable(path, &cause, *used_at))).unwrap_or_default();
        self.context.decls_mut().units[unit.0].paths.clone_from(&paths);
        for (index, path) in paths.iter().enumerate() {
            let text = self.context.decls.read_file(path, *used_at).and_then(|bytes| {
                decode(&bytes)
                    .map_err(|fault| Diagnostic { message: format!("{}: {}", path.display(), fault.message), ..fault })
            });
            match self.context.accept(text) {
                Some(text) => self.read_text(*unit, path, &text, index == 0),
                None => self.context.decls_mut().has_unreadable_file = true,
            }
        }
    }

    fn read_text(&mut self, unit: UnitId, path: &Path, text: &str, gives_doc: bool) {
        let id = self.context.add_source(&path.to_string_lossy(), text);
        let (file, faults) = parse_file(id, text);
        self.context.decls_mut().labels.extend(file.labels);
        self.context.decls_mut().helps.extend(file.helps);
        let errors_at: Vec<_> =
            faults.iter().filter(|fault| fault.is_error()).filter_map(|fault| Some(fault.span?.start)).collect();
        let starts: Vec<_> = file.items.iter().map(|item| item.name().span.start).collect();
        let item_around = |&at: &u32| {
            let next = starts.partition_point(|&start| start <= at);
            let end = starts.get(next).copied().unwrap_or(text.len() as u32);
            Span { file: id, start: next.checked_sub(1).map_or(0, |item| starts[item]), end }
        };
        let mut unparsed: Vec<_> = errors_at.iter().map(item_around).collect();
        unparsed.dedup();
        let lost = unparsed.iter().flat_map(|span| words(&text[span.start as usize..span.end as usize]));
        self.context.decls_mut().unparsed_words.extend(lost.map(str::to_owned));
        faults.into_iter().for_each(|fault| self.context.report(fault));
        if gives_doc {
            self.context.decls_mut().units[unit.0].doc = file.doc;
        }
        let folder = path.parent().unwrap_or(Path::new(""));
        for item in file.items {
            let name = item.name().clone();
            let damaged = unparsed.iter().any(|span| span.start == name.span.start);
            match item {
                Item::Use(import) => self.import(unit, folder, &import),
                item => self.context.declare(Decl { unit, name, item, folder: folder.to_owned(), damaged }),
            }
        }
    }

    fn import(&mut self, unit: UnitId, folder: &Path, import: &ast::Use) {
        let Name { text, span } = &import.target;
        let path = if import.is_path {
            Some(folder.join(text.replace('\\', "/")))
        } else {
            self.context.decls.files.bundled(text)
        };
        let Some(path) = path else {
            let games = self.context.decls.files.bundled_names();
            let error = Diagnostic::error(*span, format!("no bundled rules are called `{text}`"))
                .maybe_hint(did_you_mean(text, games.iter().map(String::as_str)))
                .hint(format!("there are {}; a file goes in quotes: `use \"{text}.rules\"`", games.join(", ")));
            self.context.decls_mut().has_unreadable_file = true;
            return self.context.report(error);
        };
        let imported = self.unit(path, !import.is_path, Some(*span));
        let imports = &mut self.context.decls_mut().units[unit.0].imports;
        imports.extend(imported.filter(|imported| *imported != unit && !imports.contains(imported)));
    }
}

impl Declarations {
    pub fn read_file(&self, path: &Path, used_at: Option<Span>) -> Result<Vec<u8>, Diagnostic> {
        self.files.read(path).map_err(|cause| unreadable(path, &cause, used_at))
    }
}

fn unreadable(path: &Path, cause: &io::Error, used_at: Option<Span>) -> Diagnostic {
    let cause: String = if cause.kind() == io::ErrorKind::NotFound { "no such file".into() } else { cause.to_string() };
    Diagnostic { span: used_at, ..Diagnostic::new(Severity::Error, format!("cannot read {}: {cause}", path.display())) }
}
