//! The values that give a target, laid out for a person.

use super::{Balance, BalancedRow};
use crate::report::{Block, Cell, Content, Figure, Format, Report, Table, Tone};
use crate::{Answer, Error, Value};

impl Answer for Balance {
    fn report(&self) -> Report {
        let (varied, others) = self.columns.1.split_last().expect("something is varied");
        let (noun, target) = (self.columns.noun(0), self.target_cell().text);
        let headings = [varied.as_str(), &noun, "fits as well", "remark"];
        let mut table = Table::new(others.iter().map(String::as_str).chain(headings));
        table.rows = self.rows.iter().map(|row| row.row.input_cells().chain(self.cells(row)).collect()).collect();
        let title = format!("The {varied} for a {noun} of {target}");
        let method = Some(Report::method_of(self.rows.iter().map(|row| &row.row), self.seed));
        let mut report = Report { method, notes: self.notes(varied), ..Report::default() };
        if let ([only], []) = (&self.rows[..], others) {
            let [value, rest @ ..] = self.cells(only);
            let figures = headings[1..].iter().zip(rest).filter(|it| !it.1.text.is_empty());
            report.blocks.push(Block::new(Content::Figures(figures.map(|it| Figure::new(*it.0, it.1)).collect())));
            report.headline =
                Some(Figure::new(if only.reached { title } else { format!("The nearest {varied}") }, value));
        } else {
            let is_curve = others.len() == 1
                && table.rows.len() > 2
                && table.rows.iter().all(|row| row[..2].iter().all(|it| it.number.is_some()));
            let curve = Table {
                columns: table.columns[..2].into(),
                rows: table.rows.iter().map(|row| row[..2].into()).collect(),
            };
            report.blocks.push(Block::titled(title, Content::Table(table.without_empty_columns())));
            report.blocks.extend(
                (is_curve && self.rows.iter().all(|row| row.reached)).then(|| Block::new(Content::Curve(curve))),
            );
        }
        report.with_caveats(&self.caveats)
    }

    fn errors(&self) -> Vec<&Error> {
        self.failure.iter().collect()
    }
}

fn shown(value: &Value) -> Cell {
    Cell::value(value, Format::Plain)
}

impl Balance {
    fn cells(&self, row: &BalancedRow) -> [Cell; 4] {
        let [low, high] = row.fits.each_ref().map(|end| shown(end).text);
        let also: Vec<_> = row.also.iter().map(|value| shown(value).text).collect();
        let remark = match (row.reached, row.monotonic) {
            (false, _) => Cell::text("out of reach").toned(Tone::Bad),
            _ if !also.is_empty() => Cell::text(format!("also near {}", also.join(" and "))).toned(Tone::Notable),
            (_, false) => Cell::text("rises and falls").toned(Tone::Notable),
            _ => row.across.as_ref().map_or_else(Cell::default, |(value, across)| {
                let (mean, value) = (self.columns.cell(across, 0).text, shown(value).text);
                Cell::text(format!("jumps to {mean} at {value}")).toned(Tone::Notable)
            }),
        };
        let fits = Cell::text(if low == high { String::new() } else { format!("{low} to {high}") });
        [shown(&row.value), self.columns.cell(&row.row, 0), fits, remark]
    }

    fn notes(&self, varied: &str) -> Vec<String> {
        let any = |test: fn(&BalancedRow) -> bool, note: String| self.rows.iter().any(test).then_some(note);
        let turns =
            format!("The result does not move one way with {varied}, so a value that was not tried may fit too.");
        let notes = [
            any(
                |row| !row.reached,
                "Where the target is out of reach, the value is the one that comes nearest.".into(),
            ),
            any(|row| !row.monotonic, turns),
            any(
                |row| row.row.runs.is_some(),
                "A sampled value fits if it is within two standard errors of the target.".into(),
            ),
        ];
        notes.into_iter().flatten().collect()
    }
}
