//! The data of a table, once its files are read.

use crate::row_index::{IndexLevel, index};
use crate::types::{NamedType, Type};
use indexmap::IndexMap;
use std::sync::{Arc, OnceLock};
use theorycraft_ir::Num;
use theorycraft_syntax::sheet::Sheet;

pub struct Rows {
    pub ty: Arc<NamedType>,
    pub key_fields: Vec<usize>,
    pub key_types: Vec<Type>,
    /// Each row's key, with a text as the index of its lower case. A key's position is its row's.
    pub keys: IndexMap<Vec<i64>, Vec<Origin>>,
    pub sheets: Vec<(String, Sheet)>,
    pub index: OnceLock<Vec<IndexLevel>>,
}

impl Rows {
    /// A cell comes from the last file that has its row and its column.
    pub fn origin_of(&self, row: usize, field: usize) -> Origin {
        let origins = &self.keys[row];
        *origins.iter().rfind(|it| self.sheets[it.sheet].1.present[field]).unwrap_or(&origins[origins.len() - 1])
    }

    /// A cell's text as its file has it.
    pub fn text_of(&self, row: usize, field: usize) -> &str {
        let origin = self.origin_of(row, field);
        &self.sheets[origin.sheet].1.rows[origin.row].cells[field]
    }

    /// A cell's file and line.
    pub fn place_of(&self, row: usize, field: usize) -> String {
        let origin = self.origin_of(row, field);
        let (file, sheet) = &self.sheets[origin.sheet];
        format!("{file}:{}", sheet.rows[origin.row].line)
    }

    pub fn index(&self) -> &[IndexLevel] {
        self.index.get_or_init(|| index(&self.keys.keys().map(Vec::as_slice).collect::<Vec<_>>(), self.key_types.len()))
    }
}

/// A sheet and a row in it. A table's row has one for each file that gives it.
#[derive(Clone, Copy)]
pub struct Origin {
    pub sheet: usize,
    pub row: usize,
}

pub struct Table {
    pub fields: Vec<Field>,
}

pub struct Field {
    pub name: Arc<str>,
    pub ty: Type,
    /// There is one column for each scalar of the type.
    pub columns: Vec<Arc<[Num]>>,
}

impl std::fmt::Debug for Rows {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.ty.fmt(out)
    }
}
