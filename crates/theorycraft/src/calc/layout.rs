//! A calculation laid out for a person.

use super::form::typed;
use super::sheet::{Entry, plain};
use super::{Calculation, Calculator, Finding, Input, Sheet, Shown};
use crate::report::{Block, Cell, Content, Figure, Format, Report, Table, count};
use crate::{Answer, Distribution, Sampling, Value};
use theorycraft_ir as ir;

impl Answer for Calculation {
    fn report(&self) -> Report {
        let notes_at = |place: usize| {
            let here = self.notes.iter().zip(&self.note_places).filter(move |(_, at)| **at == place);
            here.map(|(note, _)| Block::new(Content::Text(note.clone())))
        };
        let mut blocks: Vec<Block> = notes_at(0).collect();
        for (place, (shown, key)) in self.parts.iter().zip(self.keys()).enumerate() {
            match (blocks.last_mut(), shown.heading.label.is_some().then(|| keyed(block(shown, &key), &key))) {
                (
                    Some(Block { title: None, content: Content::Figures(run) }),
                    Some(Block { title: None, content: Content::Figures(more) }),
                ) => run.extend(more),
                (_, next) => blocks.extend(next),
            }
            blocks.extend(notes_at(place + 1));
        }
        let input = |(name, value): (&String, &Value)| Figure::new(name, Cell::text(typed(&value.0)));
        let inputs = self.inputs.iter().filter(|(_, value)| !value.is_none()).map(input);
        let inputs: Vec<Figure> = inputs.filter(|input| !input.cell.text.is_empty()).collect();
        // The first part may be a whole answer with a method of its own.
        let method = self.runs.map(|runs| Report::sampled_method(runs, Sampling::SEED));
        let is_plain_first = matches!(blocks.first(), Some(Block { content: Content::Figures(_), .. }));
        let (method, elsewhere) = if is_plain_first { (method, None) } else { (None, method) };
        let notes = elsewhere.iter().map(|method| format!("Other figures with ± are {method}.")).collect();
        Report { method, notes, blocks, inputs, main_inputs: self.main_inputs.clone(), ..Report::default() }
            .with_caveats(&self.caveats)
    }
}

/// Gives the block's own figures the key by which they can be explained.
fn keyed(mut block: Block, key: &str) -> Block {
    let figures = match &mut block.content {
        Content::Figures(figures) => &mut figures[..],
        Content::Section(report) => report.headline.as_mut_slice(),
        _ => &mut [],
    };
    figures.iter_mut().for_each(|figure| figure.cell = figure.cell.clone().explained_as(key));
    block
}

fn block(Shown { label, finding, advice, format, unguided_choices, .. }: &Shown, key: &str) -> Block {
    let section = |report: Report| {
        Block::titled(label, Content::Section(Box::new(report.with_unguided_choices(unguided_choices))))
    };
    match finding {
        _ if let Some(advice) = advice => section(advice.report()),
        Finding::Value(Value(ir::Value::Record(fields))) => {
            Block::titled(label, Content::Figures(figures("", fields, *format)))
        }
        Finding::Value(value) => Block::new(Content::Figures(vec![Figure::new(label, plain(value, *format))])),
        Finding::Mean(cell) => Block::new(Content::Figures(vec![Figure::new(label, cell.clone())])),
        Finding::Distribution(answer) => match for_players(answer, *format) {
            Report { headline: Some(only), blocks, notes, .. }
                if blocks.is_empty() && notes.is_empty() && answer.runs.is_none() && unguided_choices.is_empty() =>
            {
                Block::new(Content::Figures(vec![Figure::new(label, only.cell)]))
            }
            report => section(report),
        },
        Finding::Solution(answer) => section(answer.layout(answer.format_or(*format))),
        Finding::Optimum(answer) => section(answer.report()),
        Finding::Weights(answer) => section(answer.report()),
        Finding::Sheet(sheet) => section(sheet_report(sheet, key)),
    }
}

/// A chance near 0 or 100% is only said to be so.
fn for_players(answer: &Distribution, format: Format) -> Report {
    let mut report = answer.layout(format);
    if answer.is_chance {
        report.blocks = answer.tallies.blocks();
        report.headline = report.headline.map(|it| Figure::new(it.label, it.cell.without_tiny_chance()));
    }
    for block in &mut report.blocks {
        match &mut block.content {
            Content::Bars(bars) => bars.iter_mut().for_each(|bar| bar.cell = bar.cell.clone().without_tiny_chance()),
            Content::Histogram(histogram) => histogram.round_tiny_chances(),
            _ => {}
        }
    }
    report
}

/// A struct, field by field.
pub(super) fn figures(prefix: &str, fields: &[(ir::Label, ir::Value)], format: Format) -> Vec<Figure> {
    let of_field = |(name, value): &(ir::Label, ir::Value)| -> Vec<Figure> {
        let label: String = format!("{prefix}{}", name.words());
        match value {
            ir::Value::Record(inner) => figures(&format!("{label}: "), inner, format),
            _ => vec![Figure::new(label, plain(&Value(value.clone()), format))],
        }
    };
    fields.iter().flat_map(of_field).collect()
}

fn sheet_report(sheet: &Sheet, key: &str) -> Report {
    let columns = sheet.column_keys().into_iter().zip(&sheet.headings).filter(|it| it.1.label.is_some());
    let columns: Vec<_> = columns.map(|it| it.0).collect();
    let keyed_row = |(index, row): (usize, Vec<Cell>)| {
        let keyed = |(cell, column): (Cell, _)| match cell.number {
            Some(_) => cell.explained_as(format!("{key}.{index}.{column}")),
            None => cell,
        };
        row.into_iter().zip(&columns).map(keyed).collect()
    };
    let table =
        Table { columns: sheet.columns.clone(), rows: sheet.rows().into_iter().enumerate().map(keyed_row).collect() };
    let table = if sheet.curve { table } else { table.without_empty_columns() };
    let content: Content = match sheet.curve {
        _ if table.rows.is_empty() => Content::Text("None.".into()),
        true => Content::Curve(table),
        false => Content::Table(table),
    };
    let left_out = (sheet.left_out > 0).then(|| format!("{} not shown.", count(sheet.left_out as u64, "more row")));
    let is_constant = |entry: &Entry| entry.is_constant_in_sample;
    let runs = sheet.runs.filter(|_| sheet.shown_rows().flatten().any(is_constant));
    let never_varied = runs.map(|runs| Report::never_varied("A sampled figure without ±", runs));
    Report {
        method: sheet.runs.map(|runs| Report::sampled_method(runs, Sampling::SEED)),
        blocks: vec![Block::new(content)],
        notes: left_out.into_iter().chain(never_varied).collect(),
        ..Report::default()
    }
}

impl Answer for Calculator {
    fn report(&self) -> Report {
        let input = |input: &Input| Figure::new(&input.name, Cell::text(input.doc.replace('\n', " ")));
        let inputs = Block::titled("Inputs", Content::Figures(self.inputs.iter().map(input).collect()));
        let about = Block::titled(&self.name, Content::Text(self.doc.clone()));
        Report { blocks: vec![about, inputs], ..Report::default() }
    }
}
