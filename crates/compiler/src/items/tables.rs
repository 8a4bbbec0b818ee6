//! Reads tables in two passes: first the rows and their keys, then the columns.
//!
//! The first pass gives the table its type, so a cell can name a row of its own table.

use super::read_scalar;
use crate::check::Checker;
use crate::context::Context;
use crate::symbols::DeclId;
use crate::table::{Field, Origin, Rows, Table};
use crate::typed::{Expr, Node};
use crate::types::{NamedType, Type};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use std::path::PathBuf;
use std::sync::Arc;
use theorycraft_ir::{Diagnostic, Names, Num, Span};
use theorycraft_syntax::ast::{self, Item};
use theorycraft_syntax::did_you_mean;
use theorycraft_syntax::sheet::{self, Column, Sheet};

impl Context {
    pub fn rows(&mut self, id: DeclId, used_at: Span) -> Option<Arc<Rows>> {
        let decl = self.decls.get(id);
        let Item::Table(table) = &decl.item else { return None };
        self.memo(
            |cache| &mut cache.rows,
            (id, id),
            used_at,
            |context| {
                context.require_distinct(table.fields.iter().map(|field| &field.name))?;
                let key_fields = context.accept(key_fields(table))?;
                let key_types: Vec<Type> =
                    key_fields.iter().map(|&field| context.key_type(id, field)).collect::<Option<_>>()?;
                let sheets = context.read_sheets(id, table, &key_fields)?;
                let mut keys: IndexMap<Vec<i64>, Vec<Origin>> = IndexMap::new();
                let mut names: Vec<String> = Vec::new();
                let every_row = sheets
                    .iter()
                    .enumerate()
                    .flat_map(|(sheet, found)| (0..found.1.rows.len()).map(move |row| Origin { sheet, row }));
                for origin in every_row {
                    let mut key: Vec<i64> = Vec::new();
                    let mut shown: Vec<String> = Vec::new();
                    for (&field, ty) in key_fields.iter().zip(&key_types) {
                        let cell = CellPlace { sheets: &sheets, origin, field, table };
                        let value = context
                            .accept(cell.read(ty, context).and_then(|value| value.ok_or_else(|| cell.empty())))?;
                        key.push(context.key_part(value, ty));
                        shown.push(ty.shape(&context.texts).decode(&[value]).to_string());
                    }
                    let origins = keys.entry(key).or_default();
                    if let Some(earlier) = origins.last().filter(|earlier| earlier.sheet == origin.sheet) {
                        let line = sheets[earlier.sheet].1.rows[earlier.row].line;
                        let cell = CellPlace { sheets: &sheets, origin, field: key_fields[0], table };
                        let error = cell.fault(&format!("the key `{}` is repeated from line {line}", shown.join(", ")));
                        return context.accept(Err(error.hint("each row needs a key of its own")));
                    }
                    names.extend(origins.is_empty().then(|| shown.join(", ")));
                    origins.push(origin);
                }
                let (type_name, nicknames) = (table.name.text.to_string(), nicknames(table, &keys, &sheets));
                let labels = names.iter().map(|name| name.as_str().into()).collect();
                let names = Names { type_name, is_table: true, names, labels, helps: Vec::new(), nicknames };
                let ty = NamedType::new(id, names);
                Some(Arc::new(Rows { ty, key_fields, key_types, keys, sheets, index: Default::default() }))
            },
        )
    }

    /// The table and the field that an expression such as `row.hp` reads.
    pub fn column_of(&mut self, expr: &Expr) -> Option<(DeclId, usize)> {
        let Node::Column(row, columns) = &expr.node else { return None };
        let id = row.ty.named()?.decl;
        let is_it = |field: &Field| Arc::ptr_eq(&field.columns[0], &columns[0]);
        Some((id, self.table(id, expr.span)?.fields.iter().position(is_it)?))
    }

    /// A key's value as [`Rows::keys`] holds it.
    pub fn key_part(&self, value: Num, ty: &Type) -> i64 {
        if *ty == Type::Text {
            self.texts.intern(&self.texts.get(value.as_int()).to_lowercase())
        } else {
            value.as_int()
        }
    }

    fn key_type(&mut self, id: DeclId, field: usize) -> Option<Type> {
        let span = self.decls[id].params()[field].name.span;
        let ty = self.param_type(id, field)?.filter(|ty| ty.is_scalar() && *ty != Type::Num);
        self.accept(
            ty.ok_or_else(|| Diagnostic::error(span, "a key must be a Text, an Int, a Bool, a variant or a row")),
        )
    }

    /// Returns the table's own file, then those of `--table`, which need only the key's columns.
    fn read_sheets(&mut self, id: DeclId, table: &ast::Table, key_fields: &[usize]) -> Option<Vec<(String, Sheet)>> {
        let name = Checker::for_item(self, id).constant_of(&table.path, &Type::Text)?[0];
        let own = self.decls[id].folder.join(self.texts.get(name.as_int()).replace('\\', "/"));
        self.cache.table_files.insert(id, own.clone());
        let extra: Vec<_> =
            self.decls.extra_tables.iter().filter(|extra| extra.0 == id).map(|extra| extra.1.clone()).collect();
        let read = |(index, path): (usize, PathBuf)| -> Option<(String, Sheet)> {
            let column = |(position, field): (usize, &ast::Param)| {
                let optional = matches!(field.ty, Some(ast::Type { kind: ast::TypeKind::Optional(_), .. }));
                let needed = index == 0 && field.default.is_none() && !optional;
                Column { name: field.name.text.to_string(), required: needed || key_fields.contains(&position) }
            };
            let columns: Vec<_> = table.fields.iter().enumerate().map(column).collect();
            let name = path.display().to_string();
            let sheet = self.decls.read_file(&path, None).and_then(|bytes| sheet::read(&name, &bytes, &columns));
            let place = if index == 0 { table.path.span } else { table.name.span };
            let sheet = self.accept(sheet.map_err(|error| error.at(place)))?;
            sheet.warnings.iter().for_each(|warning| self.report(warning.clone().at(place)));
            Some((name, sheet))
        };
        [own].into_iter().chain(extra).enumerate().map(read).collect()
    }

    pub fn table(&mut self, id: DeclId, used_at: Span) -> Option<Arc<Table>> {
        const MOST_FAULTS: usize = 10;
        let decl = self.decls.get(id);
        let Item::Table(table) = &decl.item else { return None };
        let rows = self.rows(id, used_at)?;
        self.memo(
            |cache| &mut cache.tables,
            (id, id),
            used_at,
            |context| {
                let types = context.settled_types(id)?;
                if let Some((field, _)) = table.fields.iter().zip(&types).find(|(_, ty)| !ty.present().is_scalar()) {
                    let error =
                        Diagnostic::error(field.name.span, "a cell holds one value, and not a struct or an array");
                    return context.accept(Err(error.hint("give each part a column of its own")));
                }
                for (file, sheet) in &rows.sheets {
                    let fields = table.fields.iter().zip(&types).enumerate();
                    for (column, (field, _)) in
                        fields.filter(|(_, (_, ty))| matches!(ty.present(), Type::Int | Type::Num))
                    {
                        if let Some(slip) = sheet.mixed_percentages(column, &field.name.text) {
                            let message = format!("{file}, {}", slip.message);
                            context.report(Diagnostic { message, ..slip }.at(field.name.span));
                        }
                    }
                }
                let mut reader =
                    RowReader { context, id, table, rows: &rows, types: &types, defaults: FxHashMap::default() };
                let filled = (0..rows.keys.len()).map(|row| reader.row(row));
                let mut faults: usize = 0;
                let values: Vec<_> = filled
                    .map_while(|row| {
                        faults += usize::from(row.is_none());
                        (faults < MOST_FAULTS).then_some(row)
                    })
                    .flatten()
                    .collect();
                let field = |(index, (field, ty)): (usize, (&ast::Param, &Type))| {
                    let column = |scalar: usize| values.iter().map(|row| row[index][scalar]).collect();
                    Field {
                        name: field.name.text.clone(),
                        ty: ty.clone(),
                        columns: (0..ty.width()).map(column).collect(),
                    }
                };
                (faults == 0).then(|| {
                    Arc::new(Table { fields: table.fields.iter().zip(&types).enumerate().map(field).collect() })
                })
            },
        )
    }
}

/// Reads the field `nicknames`, whose cells have a `|` between names.
fn nicknames(
    table: &ast::Table,
    keys: &IndexMap<Vec<i64>, Vec<Origin>>,
    sheets: &[(String, Sheet)],
) -> Vec<(String, usize)> {
    let Some(field) = table.fields.iter().position(|field| &*field.name.text == "nicknames") else { return Vec::new() };
    let of_row = |(position, origins): (usize, &Vec<Origin>)| -> Vec<_> {
        let names = origins.iter().flat_map(|origin| sheets[origin.sheet].1.rows[origin.row].cells[field].split('|'));
        names.map(str::trim).filter(|name| !name.is_empty()).map(|name| (name.to_owned(), position)).collect()
    };
    keys.values().enumerate().flat_map(of_row).collect()
}

fn key_fields(table: &ast::Table) -> Result<Vec<usize>, Diagnostic> {
    if table.fields.is_empty() {
        return Err(Diagnostic::error(table.name.span, "a table needs at least one field, its key"));
    }
    let position = |key: &ast::Name| {
        table.fields.iter().position(|field| field.name.text == key.text).ok_or_else(|| {
            Diagnostic::error(key.span, format!("the key `{}` is not a field of this table", key.text))
                .maybe_hint(did_you_mean(&key.text, table.fields.iter().map(|field| &*field.name.text)))
        })
    };
    if table.keys.is_empty() { Ok(vec![0]) } else { table.keys.iter().map(position).collect() }
}

/// Turns the cells of a row into values.
struct RowReader<'a> {
    context: &'a mut Context,
    id: DeclId,
    table: &'a ast::Table,
    rows: &'a Rows,
    types: &'a [Type],
    /// The defaults that use no other field, and so serve every row.
    defaults: FxHashMap<usize, Arc<[Num]>>,
}

impl RowReader<'_> {
    fn row(&mut self, row: usize) -> Option<Vec<Arc<[Num]>>> {
        let mut values: Vec<Arc<[Num]>> = Vec::new();
        for (field, ty) in self.types.iter().enumerate() {
            if let Some(given) = self.context.decls.given_cells.get(&(self.id, row, field)) {
                values.push(given.clone());
                continue;
            }
            let origin = self.rows.origin_of(row, field);
            let cell = CellPlace { sheets: &self.rows.sheets, origin, field, table: self.table };
            let is_optional = matches!(ty, Type::Optional(_));
            values.push(match self.context.accept(cell.read(ty.present(), self.context))? {
                Some(value) if is_optional => Arc::new([Num::ONE, value]),
                Some(value) => Arc::new([value]),
                None if self.table.fields[field].default.is_some() => self.default(&values)?,
                None if is_optional => Arc::new([Num::ZERO; 2]),
                None => return self.context.accept(Err(cell.empty())),
            });
        }
        Some(values)
    }

    fn default(&mut self, earlier: &[Arc<[Num]>]) -> Option<Arc<[Num]>> {
        let field = earlier.len();
        if let Some(shared) = self.defaults.get(&field) {
            return Some(shared.clone());
        }
        let span = self.table.fields[field].name.span;
        let body = self.context.default_body(self.id, self.types[..field].to_vec(), span)?;
        self.context.accept(body.effects.require_fixed("a table's default"))?;
        let evaluated = self.context.evaluate(&body, earlier)?;
        self.context.cache.structural.extend(evaluated.uses);
        if body.expr.literal().is_some() {
            self.defaults.insert(field, evaluated.scalars.clone());
        }
        Some(evaluated.scalars)
    }
}

struct CellPlace<'a> {
    sheets: &'a [(String, Sheet)],
    origin: Origin,
    field: usize,
    table: &'a ast::Table,
}

impl CellPlace<'_> {
    /// Returns `None` for an empty cell.
    fn read(&self, ty: &Type, context: &Context) -> Result<Option<Num>, Diagnostic> {
        let sheet = &self.sheets[self.origin.sheet].1;
        let text: &str = &sheet.rows[self.origin.row].cells[self.field];
        let plain = if *ty == Type::Int { Sheet::whole_number } else { Sheet::number };
        let read = || read_scalar(text, ty, &|number| plain(sheet, self.field, number), &context.texts);
        (!text.is_empty()).then(read).transpose().map_err(|cause| self.fault(&cause))
    }

    fn empty(&self) -> Diagnostic {
        let present = self.sheets[self.origin.sheet].1.present[self.field];
        self.fault(if present { "the cell is empty" } else { "this row is new, and the file has no such column" })
            .hint("fill it in, or give the field a default")
    }

    fn fault(&self, cause: &str) -> Diagnostic {
        let (file, sheet) = &self.sheets[self.origin.sheet];
        let field = &self.table.fields[self.field].name;
        let line = sheet.rows[self.origin.row].line;
        Diagnostic::error(field.span, format!("{file}, line {line}, column `{}`: {cause}", field.text))
    }
}
