//! Finds a table's row from keys that may be known only at run time.

use super::{Flow, Lowerer};
use crate::row_index::{MISSING, Numbering};
use crate::table::Rows;
use crate::types::Type;
use std::sync::Arc;
use theorycraft_ir::{BinaryOp, Kind, Num, Operand, Span, Template, TemplatePart};

impl Lowerer<'_> {
    pub(super) fn find_row(&mut self, rows: &Rows, keys: &[Operand], only_test: bool, span: Span) -> Flow<Operand> {
        let known_part = |(key, ty): (&Operand, &Type)| key.constant().map(|key| self.context.key_part(key, ty));
        let row = match keys.iter().zip(&rows.key_types).map(known_part).collect::<Option<Vec<i64>>>() {
            Some(known) => Operand::int(rows.keys.get_index_of(&known).map_or(MISSING, |row| row as i64)),
            None => self.search_rows(rows, keys, span),
        };
        let found = self.int_op(BinaryOp::NotEqual, row, Operand::int(MISSING), span);
        if only_test {
            return Ok(found);
        }
        self.guard(found, |lowerer| {
            let mut parts: Vec<TemplatePart> = Vec::new();
            for ty in &rows.key_types {
                let before =
                    if parts.is_empty() { format!("{} has no row ", rows.ty.names.type_name) } else { ", ".into() };
                parts.extend([TemplatePart::Literal(before), TemplatePart::Value(ty.shape(&lowerer.context.texts))]);
            }
            let text_key = keys[0].constant().filter(|_| rows.key_types == [Type::Text]);
            let nearest = text_key.and_then(|key| rows.ty.suggest(&lowerer.context.texts.get(key.as_int())));
            parts.extend(nearest.map(|hint| TemplatePart::Literal(format!("; {hint}"))));
            lowerer.stop_with(Template(parts), keys.to_vec(), span)
        })?;
        Ok(row)
    }

    /// Narrows key by key: after each, a run holds the number of the keys so far among those of the table.
    fn search_rows(&mut self, rows: &Rows, keys: &[Operand], span: Span) -> Operand {
        let mut prefix = Operand::int(0);
        for (depth, ((&key, ty), level)) in keys.iter().zip(&rows.key_types).zip(rows.index()).enumerate() {
            let key = if *ty == Type::Text { self.lower_case(key) } else { key };
            let ordinal = self.search(&level.parts, key, span);
            let scaled = self.int_op(BinaryOp::Mul, prefix, Operand::int(level.radix), span);
            let pair = self.int_op(BinaryOp::Add, scaled, ordinal, span);
            prefix = if depth == 0 { ordinal } else { self.search(&level.prefixes, pair, span) };
        }
        prefix
    }

    fn lower_case(&mut self, text: Operand) -> Operand {
        let lowered = |text: String| Num::int(self.context.texts.intern(&text.to_lowercase()));
        let column: Arc<[Num]> = self.context.texts.all().into_iter().map(lowered).collect();
        let last = Operand::int(column.len() as i64 - 1);
        // A text that is first met later is spelt like no other, so it stands for itself.
        let is_known = self.int_op(BinaryOp::LessOrEqual, text, last, Span::default());
        let index = self.int_op(BinaryOp::Min, text, last, Span::default());
        let lower = self.lookup(&column, index);
        self.select(vec![text, lower], is_known)
    }

    /// The key's number, or [`MISSING`], without a branch: by one lookup if the keys are dense, and else by halving.
    fn search(
        &mut self,
        Numbering { keys: sorted, numbers, is_dense }: &Numbering,
        key: Operand,
        span: Span,
    ) -> Operand {
        let Some((&low, &high)) = sorted.first().zip(sorted.last()) else { return Operand::int(MISSING) };
        let (candidate, index);
        if *is_dense {
            let raised = self.int_op(BinaryOp::Max, key, low.into(), span);
            candidate = self.int_op(BinaryOp::Min, raised, high.into(), span);
            index = self.int_op(BinaryOp::Sub, candidate, low.into(), span);
        } else {
            let (mut start, mut len) = (Operand::int(0), sorted.len() as i64);
            while len > 1 {
                let middle = self.int_op(BinaryOp::Add, start, Operand::int(len / 2), span);
                let probe = self.lookup(sorted, middle);
                let is_later = self.int_op(BinaryOp::LessOrEqual, probe, key, span);
                start = self.select(vec![start, middle], is_later);
                len -= len / 2;
            }
            (candidate, index) = (self.lookup(sorted, start), start);
        }
        let value = self.lookup(numbers, index);
        let is_it = self.int_op(BinaryOp::Equal, candidate, key, span);
        self.select(vec![Operand::int(MISSING), value], is_it)
    }

    fn int_op(&mut self, op: BinaryOp, left: Operand, right: Operand, span: Span) -> Operand {
        self.out.builder.binary(op, Kind::Int, left, right, span)
    }
}
