//! A distribution laid out for a person.

use super::{Distribution, Outcome, Summary};
use crate::report::{Block, Cell, Content, Figure, Format, Histogram, Report, Table, whole};
use crate::{Answer, Method, Value};

/// Of outcomes that are not numbers, only this many of the likeliest are drawn.
const MOST_NAMES: usize = 24;
/// Fractions are listed beside their outcomes up to this many.
const MOST_FRACTIONS: usize = 200;

impl Answer for Distribution {
    fn report(&self) -> Report {
        let mut report: Report = self.layout(Format::Plain).with_caveats(&self.caveats);
        report.notes.splice(0..0, self.notes.iter().cloned());
        report
    }
}

impl Distribution {
    /// The report without its caveats, with the values shown in `format`.
    pub(crate) fn layout(&self, format: Format) -> Report {
        let mut report = Report { method: Some(self.method_text()), ..Report::default() };
        if self.fields.is_empty() {
            report.headline = self.headline(&self.result, format);
            report.blocks = self.details(&self.result, format);
        } else {
            report.blocks = self.field_by_field(format);
        }
        report.blocks.extend(self.tallies.blocks());
        let named =
            self.fields.iter().map(|(path, field)| (path.as_str(), field)).chain([("The result", &self.result)]);
        for (name, none) in
            named.filter_map(|(name, field)| Some((name, field.mean.and(field.none).filter(|none| *none > 0.0)?)))
        {
            let share: String = self.share(none, 1.0).without_margin().text;
            report.notes.push(format!("{name} is none in {share} of runs; its figures are over the others."));
        }
        if self.never_ends > 0.0 {
            let ending: f64 = self.outcomes.iter().map(|outcome| outcome.p).sum();
            let share: String = Cell::chance(self.never_ends, ending + self.cut).text;
            let effect: &str = if self.mean.is_some() { "; they count as false" } else { ", so there is no mean" };
            report.notes.push(format!("{share} of runs never end{effect}."));
        }
        report
    }

    pub(crate) fn method_text(&self) -> String {
        match (self.method, self.runs, self.seed) {
            (Method::Sampled, Some(runs), Some(seed)) => Report::sampled_method(runs, seed),
            (Method::Bounded, ..) => format!("bounded: a tail of probability {:.1e} is left out", self.cut),
            _ => "exact".into(),
        }
    }

    /// The mean of the result or of a field, if it has one.
    pub(crate) fn mean_cell(&self, summary: &Summary, format: Format) -> Option<Cell> {
        let mean: f64 = summary.mean?;
        let cell: Cell =
            if is_bool(summary) { self.chance(summary, mean) } else { Cell::estimate(mean, summary.stderr, format) };
        Some(cell.with_fraction(summary.mean_fraction.as_deref()))
    }

    /// The probability `p` that a `Bool` is true.
    fn chance(&self, summary: &Summary, p: f64) -> Cell {
        let can_be = |flag: bool| -> bool { summary.outcomes.iter().any(|each| each.value.as_bool() == Some(flag)) };
        let never: Cell = Cell::number(0.0, Format::Percent);
        match can_be(true) || self.runs.is_some() {
            true => self.share(p, f64::from(can_be(false)) + self.unresolved),
            false if self.cut > 0.0 => {
                Cell { text: format!("< {}", Cell::number(self.cut, Format::Percent).text), ..never }
            }
            false => never,
        }
    }

    fn share(&self, p: f64, rest: f64) -> Cell {
        self.runs.map_or_else(|| Cell::chance(p, rest), |runs| Cell::sampled_chance(p, runs))
    }

    fn certain<'a>(&self, summary: &'a Summary) -> Option<&'a Value> {
        let [only] = summary.outcomes.as_slice() else { return None };
        (self.unresolved == 0.0 && self.runs.is_none()).then_some(&only.value)
    }

    fn headline(&self, summary: &Summary, format: Format) -> Option<Figure> {
        match (self.certain(summary), self.mean_cell(summary, format)) {
            (_, Some(chance)) if is_bool(summary) => Some(Figure::new("Chance", chance)),
            (Some(value), _) => (!value.is_none()).then(|| Figure::new("Always", Cell::in_full(value, format))),
            (None, None) if summary.points().is_empty() => None,
            (None, mean) => Some(Figure::new("Mean", mean.unwrap_or_else(|| Cell::text("none")))),
        }
    }

    fn details(&self, summary: &Summary, format: Format) -> Vec<Block> {
        let nothing: bool = summary.outcomes.iter().all(|outcome| outcome.value.is_none());
        if self.certain(summary).is_some() || nothing {
            return Vec::new();
        }
        if is_bool(summary) {
            return self.rare_failure(summary).into_iter().collect();
        }
        let points = summary.points();
        let mut blocks: Vec<Block> = Vec::new();
        if points.len() > 1 && (points.len() == summary.outcomes.len() || summary.none.is_some()) {
            let runs: Option<u64> = self.runs.map(|runs| summary.runs_of(runs));
            blocks.push(Block::new(Content::Table(self.spread(summary, format))));
            blocks.push(Block::new(Content::Histogram(Histogram::new(points, self.unresolved, runs, format))));
        } else {
            blocks.push(Block::new(Content::Bars(self.likeliest(summary, format))));
        }
        blocks.extend(fractions(summary));
        blocks
    }

    /// A chance near 100% says little until it is turned round.
    fn rare_failure(&self, summary: &Summary) -> Option<Block> {
        const RARE: f64 = 1e-3;
        let failure: &Outcome = summary.outcomes.first().filter(|first| first.value.as_bool() == Some(false))?;
        let figure = Figure::new("Chance of false", self.share(failure.p, 1.0));
        (failure.p < RARE && self.runs.is_none()).then(|| Block::new(Content::Figures(vec![figure])))
    }

    /// One row: the ends, the percentiles and the standard deviation.
    fn spread(&self, summary: &Summary, format: Format) -> Table {
        let end = |label: &str, outcome: Option<&Outcome>| -> Option<(String, Cell)> {
            Some((label.to_owned(), Cell::short(&outcome?.value, format)))
        };
        let (least, most) = if self.runs.is_some() { ("least seen", "most seen") } else { ("least", "most") };
        let percentiles =
            summary.percentiles.iter().filter(|(level, _)| (5..=95).contains(*level)).map(|(level, value)| {
                (if *level == 50 { "median".into() } else { format!("{level}%") }, Cell::short(value, format))
            });
        let (columns, row) =
            (end(least, summary.outcomes.iter().find(|first| !first.value.is_none())).into_iter().chain(percentiles))
                .chain(end(most, summary.outcomes.last().filter(|_| self.cut == 0.0)))
                .chain(summary.stddev.map(|stddev| ("std dev".into(), Cell::spread(stddev, summary.stderr, format))))
                .unzip();
        Table { columns, rows: vec![row] }
    }

    /// In order of value where all fit, and otherwise the likeliest first.
    fn likeliest(&self, summary: &Summary, format: Format) -> Vec<Figure> {
        let mut outcomes: Vec<&Outcome> = summary.outcomes.iter().collect();
        if outcomes.len() > MOST_NAMES {
            outcomes.sort_by(|a, b| b.p.total_cmp(&a.p));
        }
        let others: Vec<&Outcome> = outcomes.split_off(outcomes.len().min(MOST_NAMES));
        let rest: f64 = if outcomes.len() > 1 { 1.0 } else { self.unresolved };
        let bar =
            |outcome: &&Outcome| Figure::new(Cell::value(&outcome.value, format).text, self.share(outcome.p, rest));
        let others = (!others.is_empty()).then(|| {
            let p: f64 = others.iter().map(|outcome| outcome.p).sum();
            Figure::new(format!("{} others", whole(others.len())), self.share(p, rest))
        });
        outcomes.iter().map(bar).chain(others).collect()
    }

    /// One row for each field that has a mean or never varies, and bars for the others.
    fn field_by_field(&self, format: Format) -> Vec<Block> {
        const LEVELS: [u8; 3] = [5, 50, 95];
        let mut table = Table::new(["field", "mean", "5%", "median", "95%", "std dev"]);
        let mut blocks: Vec<Block> = Vec::new();
        if self.certain(&self.result).is_some() {
            let figure =
                |(path, field): (&String, &Summary)| Figure::new(path, Cell::value(&field.outcomes[0].value, format));
            return vec![Block::new(Content::Figures(self.fields.iter().map(figure).collect()))];
        }
        for (path, field) in &self.fields {
            let mean: Option<Cell> =
                self.certain(field).map(|value| Cell::short(value, format)).or_else(|| self.mean_cell(field, format));
            if mean.is_none() && field.percentiles.is_empty() {
                blocks.push(Block::titled(path, Content::Bars(self.likeliest(field, format))));
                continue;
            }
            let level = |level: u8| field.percentiles.get(&level).map(|value| Cell::short(value, format));
            let stddev =
                field.stddev.filter(|_| !is_bool(field)).map(|stddev| Cell::spread(stddev, field.stderr, format));
            let cells = [Some(Cell::text(path)), mean].into_iter().chain(LEVELS.map(level)).chain([stddev]);
            table.rows.push(cells.map(Option::unwrap_or_default).collect());
        }
        blocks
            .splice(0..0, (!table.rows.is_empty()).then(|| Block::new(Content::Table(table.without_empty_columns()))));
        blocks
    }
}

fn is_bool(summary: &Summary) -> bool {
    summary.outcomes.first().map_or(summary.mean.is_some(), |outcome| outcome.value.as_bool().is_some())
}

fn fractions(summary: &Summary) -> Option<Block> {
    summary.outcomes.first()?.fraction.as_ref()?;
    if summary.outcomes.len() > MOST_FRACTIONS {
        let count: String = whole(summary.outcomes.len());
        return Some(Block::new(Content::Text(format!("The JSON answer has the fractions of all {count} outcomes."))));
    }
    let figure = |outcome: &Outcome| -> Option<Figure> {
        Some(Figure::new(outcome.value.to_string(), Cell::text(outcome.fraction.as_ref()?)))
    };
    Some(Block::titled("As fractions", Content::Figures(summary.outcomes.iter().filter_map(figure).collect())))
}
