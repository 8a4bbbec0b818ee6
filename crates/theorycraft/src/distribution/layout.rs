//! A distribution laid out for a person.

use super::{Distribution, Outcome, PERCENTILES, Summary};
use crate::report::{Block, Cell, Content, Figure, Format, Histogram, Report, Stretch, Table, whole};
use crate::{Answer, Method, Value};
use theorycraft_exact::MOST_CUT;

/// Of outcomes that are not numbers, only this many of the likeliest are drawn.
const MOST_NAMES: usize = 24;
/// Fractions are listed beside their outcomes up to this many.
const MOST_FRACTIONS: usize = 200;

impl Answer for Distribution {
    fn report(&self) -> Report {
        self.layout(Format::Plain).with_state_sources(&self.state_sources).with_caveats(&self.caveats)
    }
}

impl Distribution {
    /// The report without its caveats, with the values shown in `format`.
    pub(crate) fn layout(&self, format: Format) -> Report {
        let mut report = Report { method: Some(self.method_text()), notes: self.notes.clone(), ..Report::default() };
        if self.fields.is_empty() {
            report.headline = self.headline(&self.result, format);
            report.blocks = self.details(&self.result, format);
        } else {
            report.blocks = self.field_by_field(format);
        }
        report.blocks.extend(self.tallies.blocks());
        let absent =
            |(name, field): (_, &Summary)| Some((name, field.mean.and(field.none).filter(|none| *none > 0.0)?));
        for (name, none) in self.quantities().filter_map(absent) {
            let share: String = self.share(none, 1.0).without_margin().text;
            report.notes.push(format!("{name} is none in {share} of runs; its figures are over the others."));
        }
        if self.never_ends > 0.0 {
            let ending: f64 = self.outcomes.iter().map(|outcome| outcome.p).sum();
            let share: String = Cell::chance(self.never_ends, ending + self.cut).text;
            let effect = if self.is_chance { "; they count as false" } else { ", so there is no mean" };
            report.notes.push(format!("{share} of runs never end{effect}."));
        }
        report
    }

    pub(crate) fn method_text(&self) -> String {
        match (self.method, self.kept.or(self.runs), self.seed) {
            (Method::Sampled, Some(runs), Some(seed)) => Report::sampled_method(runs, seed),
            (Method::Bounded, ..) if self.quantities().any(|(_, summary)| summary.is_mean_in_doubt) => {
                "bounded: the longest runs were not followed to their end".into()
            }
            (Method::Bounded, ..) if self.cut > MOST_CUT => {
                "exact, but the longest runs are not listed one by one".into()
            }
            (Method::Bounded, ..) => format!("bounded: a tail of probability {:.1e} is left out", self.cut),
            _ => "exact".into(),
        }
    }

    /// How much of each quantity a cut tail hides, and the way on.
    pub(crate) fn cut_notes(&self) -> Vec<String> {
        let note = |(name, summary): (&str, &Summary)| {
            let p = summary.coarse.as_ref().map_or(summary.missing?.p, |coarse| coarse.rest);
            let share = Cell::chance(p, 1.0).text;
            let of = if self.fields.is_empty() { String::new() } else { format!("For {name}, ") };
            let start = if of.is_empty() { "The longest" } else { "the longest" };
            let effect = match (summary.is_mean_in_doubt, summary.stddev) {
                (true, _) => "They could change the mean, so only its bounds are given",
                (_, Some(_)) if summary.percentiles.len() == PERCENTILES.len() || p <= MOST_CUT => return None,
                (_, Some(_)) => "The mean and standard deviation count them, but what they could change is left out",
                _ => "What they could change is left out",
            };
            Some(format!("{of}{start} {share} of runs were not followed to their end. {effect}."))
        };
        let mut notes: Vec<_> = self.quantities().filter_map(note).collect();
        if !notes.is_empty() || self.tallies.all().iter().any(|tally| tally.bounds.is_some()) {
            notes.push("`sim` estimates what is missing, and a higher --max-states follows runs further.".into());
        }
        notes
    }

    /// The mean of the result or of a field, if it has one.
    pub(crate) fn mean_cell(&self, summary: &Summary, format: Format) -> Option<Cell> {
        if summary.is_mean_in_doubt {
            let range =
                [summary.mean_at_least.unwrap_or(f64::NEG_INFINITY), summary.mean_at_most.unwrap_or(f64::INFINITY)];
            return Some(Cell::within(range, if summary.is_chance { Format::Percent } else { format }));
        }
        let mean: f64 = summary.mean?;
        let cell: Cell =
            if summary.is_chance { self.chance(summary, mean) } else { Cell::estimate(mean, summary.stderr, format) };
        Some(cell.with_fraction(summary.mean_fraction.as_deref()))
    }

    /// The probability `p` that a `Bool` is true.
    fn chance(&self, summary: &Summary, p: f64) -> Cell {
        let can_be = |flag: bool| -> bool { summary.outcomes.iter().any(|each| each.value.as_bool() == Some(flag)) };
        let never: Cell = Cell::number(0.0, Format::Percent);
        match can_be(true) || self.kept.or(self.runs).is_some() {
            true => self.share_of(summary, p, f64::from(can_be(false)) + self.never_ends + cut(summary)),
            false if cut(summary) > 0.0 => {
                Cell { text: format!("< {}", Cell::number(cut(summary), Format::Percent).text), ..never }
            }
            false => never,
        }
    }

    fn share(&self, p: f64, rest: f64) -> Cell {
        self.kept.or(self.runs).map_or_else(|| Cell::chance(p, rest), |runs| Cell::sampled_chance(p, runs))
    }

    /// The chance of an outcome to which the cut runs may add.
    fn share_of(&self, summary: &Summary, p: f64, rest: f64) -> Cell {
        self.share(p, rest).or_up_to(p + cut(summary))
    }

    fn certain<'a>(&self, summary: &'a Summary) -> Option<&'a Value> {
        let [only] = summary.outcomes.as_slice() else { return None };
        (self.never_ends + cut(summary) == 0.0 && self.kept.or(self.runs).is_none()).then_some(&only.value)
    }

    fn headline(&self, summary: &Summary, format: Format) -> Option<Figure> {
        match (self.certain(summary), self.mean_cell(summary, format)) {
            (_, Some(chance)) if summary.is_chance => Some(Figure::new("Chance", chance)),
            (Some(value), _) => (!value.is_none()).then(|| Figure::new("Always", Cell::in_full(value, format))),
            (None, None) if summary.points().is_empty() => None,
            (None, mean) => Some(Figure::new("Mean", mean.unwrap_or_else(|| Cell::text("none")))),
        }
    }

    fn details(&self, summary: &Summary, format: Format) -> Vec<Block> {
        let nothing: bool = summary.outcomes.iter().all(|outcome| outcome.value.is_none());
        if summary.outcomes.is_empty() && summary.stddev.is_some() && !summary.is_chance {
            return vec![Block::new(Content::Table(self.spread(summary, format)))];
        } else if self.certain(summary).is_some() || nothing {
            return Vec::new();
        }
        if summary.is_chance {
            return self.rare_failure(summary).into_iter().collect();
        }
        let points = summary.points();
        let mut blocks: Vec<Block> = Vec::new();
        if points.len() > 1 && (points.len() == summary.outcomes.len() || summary.none.is_some()) {
            let runs: Option<u64> = self.kept.or(self.runs).map(|runs| summary.runs_of(runs));
            blocks.push(Block::new(Content::Table(self.spread(summary, format))));
            blocks.push(Block::new(Content::Histogram(histogram(summary, self.never_ends, runs, format))));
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
        let figure = Figure::new("Chance of false", self.share_of(summary, failure.p, 1.0));
        (failure.p < RARE && self.kept.or(self.runs).is_none()).then(|| Block::new(Content::Figures(vec![figure])))
    }

    /// One row: the ends, the percentiles and the standard deviation.
    fn spread(&self, summary: &Summary, format: Format) -> Table {
        let end = |label: &str, outcome: Option<&Outcome>| -> Option<(String, Cell)> {
            Some((label.to_owned(), Cell::short(&outcome?.value, format)))
        };
        let (least, most) =
            if self.kept.or(self.runs).is_some() { ("least seen", "most seen") } else { ("least", "most") };
        let percentiles =
            summary.percentiles.iter().filter(|(level, _)| (5..=95).contains(*level)).map(|(level, value)| {
                (if *level == 50 { "median".into() } else { format!("{level}%") }, Cell::short(value, format))
            });
        let [low, high] = summary.missing.map_or([f64::INFINITY, f64::NEG_INFINITY], |missing| missing.range());
        let first = summary.outcomes.iter().find(|first| !first.value.is_none());
        let (columns, row) =
            (end(least, first.filter(|first| first.value.as_f64() <= Some(low))).into_iter().chain(percentiles))
                .chain(end(most, summary.outcomes.last().filter(|last| last.value.as_f64() >= Some(high))))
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
        let rest: f64 = if outcomes.len() > 1 { 1.0 } else { self.never_ends + cut(summary) };
        let bar = |outcome: &&Outcome| {
            Figure::new(Cell::value(&outcome.value, format).text, self.share_of(summary, outcome.p, rest))
        };
        let others = (!others.is_empty()).then(|| {
            let p: f64 = others.iter().map(|outcome| outcome.p).sum();
            Figure::new(format!("{} others", whole(others.len())), self.share_of(summary, p, rest))
        });
        outcomes.iter().map(bar).chain(others).collect()
    }

    /// One row for each field that has a mean or never varies, and bars for the others.
    fn field_by_field(&self, format: Format) -> Vec<Block> {
        const LEVELS: [u8; 3] = [5, 50, 95];
        let mut table = Table::new(["field", "mean", "5%", "median", "95%", "std dev"]);
        let mut blocks: Vec<Block> = Vec::new();
        if self.certain(&self.result).is_some() {
            let figure = |field: &Summary| Figure::new(&field.label, Cell::value(&field.outcomes[0].value, format));
            return vec![Block::new(Content::Figures(self.fields.values().map(figure).collect()))];
        }
        for field in self.fields.values() {
            let mean: Option<Cell> =
                self.certain(field).map(|value| Cell::short(value, format)).or_else(|| self.mean_cell(field, format));
            if mean.is_none() && field.percentiles.is_empty() {
                blocks.push(Block::titled(&field.label, Content::Bars(self.likeliest(field, format))));
                continue;
            }
            let level = |level: u8| field.percentiles.get(&level).map(|value| Cell::short(value, format));
            let stddev =
                field.stddev.filter(|_| !field.is_chance).map(|stddev| Cell::spread(stddev, field.stderr, format));
            let cells = [Some(Cell::text(&field.label)), mean].into_iter().chain(LEVELS.map(level)).chain([stddev]);
            table.rows.push(cells.map(Option::unwrap_or_default).collect());
        }
        blocks
            .splice(0..0, (!table.rows.is_empty()).then(|| Block::new(Content::Table(table.without_empty_columns()))));
        blocks
    }
}

fn cut(summary: &Summary) -> f64 {
    summary.missing.map_or(0.0, |missing| missing.p)
}

fn histogram(summary: &Summary, never_ends: f64, runs: Option<u64>, format: Format) -> Histogram {
    let (stretches, cut) = match &summary.coarse {
        Some(coarse) => {
            let beyond = coarse.bins.last().map(|last| (coarse.rest, [last.most.to_f64(), f64::INFINITY]));
            let stretches = coarse.bins.iter().map(|bin| Stretch { least: bin.least, most: bin.most, p: bin.p });
            (stretches.collect(), beyond.filter(|_| coarse.rest > 0.0))
        }
        None => {
            let stretches = summary.points().into_iter().map(|(value, p)| Stretch { least: value, most: value, p });
            (stretches.collect(), summary.cut_among_points())
        }
    };
    Histogram::new(stretches, cut, never_ends, runs, format)
}

fn fractions(summary: &Summary) -> Option<Block> {
    summary.outcomes.first()?.fraction.as_ref()?;
    if summary.outcomes.len() > MOST_FRACTIONS {
        let count: String = whole(summary.outcomes.len());
        return Some(Block::new(Content::Text(format!("The JSON answer has the fractions of all {count} outcomes."))));
    }
    let figure = |outcome: &Outcome| -> Option<Figure> {
        Some(Figure::new(outcome.value.words(), Cell::text(outcome.fraction.as_ref()?)))
    };
    Some(Block::titled("As fractions", Content::Figures(summary.outcomes.iter().filter_map(figure).collect())))
}
