//! The best play laid out for a person.

use super::{Decision, Mistake, Mix, Solution, Usage};
use crate::report::{Block, Cell, Content, Figure, Format, Report, Table, Tone, count};
use crate::{Answer, Method, Value};
use indexmap::IndexMap;

/// With more variables than this, a state is written out in one column.
const MOST_COLUMNS: usize = 6;
const MOST_OPTIONS: usize = 16;

impl Answer for Solution {
    fn report(&self) -> Report {
        self.layout(self.format).with_state_sources(&self.state_sources).with_caveats(&self.caveats)
    }
}

impl Solution {
    /// The report without its caveats, with the goal's figures shown in `format`.
    pub(crate) fn layout(&self, format: Format) -> Report {
        let label: String = format!(
            "{} {}",
            if self.goal.maximise { "Best" } else { "Lowest" },
            self.goal.noun(self.format == Format::Percent)
        );
        let label = if self.has_opponent { format!("{label} against the best reply") } else { label };
        let states: String = count(self.states, "state") + if self.by_turns { " between turns" } else { "" };
        let method: String = match self.method {
            Method::Exact => format!("exact, over {states}"),
            _ => format!(
                "bounded: the best is proved to be {}, over {states}",
                Cell::bounds([self.lower, self.upper], format)
            ),
        };
        let method =
            if self.may_lack_sides { format!("{method}; every choice is made for this one goal") } else { method };
        let mut blocks: Vec<Block> = self.comparison(format);
        blocks.extend(mixes(&self.mixes));
        blocks.extend(crate::Grid::blocks(&self.grids));
        blocks.extend(self.usage.chunk_by(|a, b| (&a.at, a.opposing) == (&b.at, b.opposing)).map(usage));
        blocks.extend(self.commonest(format));
        blocks.extend(self.tallies.blocks());
        let endless = (self.never_ends > 0.0).then(|| {
            format!("Under this play, {} of runs never end.", Cell::number(self.never_ends, Format::Percent).text)
        });
        let headline = Figure::new(label, self.value_cell(format));
        Report {
            headline: Some(headline),
            method: Some(method),
            blocks,
            notes: endless.into_iter().collect(),
            ..Report::default()
        }
    }

    /// The format asked for, or else the goal's own.
    pub(crate) fn format_or(&self, asked: Format) -> Format {
        if asked == Format::Plain { self.format } else { asked }
    }

    pub(crate) fn value_cell(&self, format: Format) -> Cell {
        Cell::number(self.value, format)
    }

    fn comparison(&self, format: Format) -> Vec<Block> {
        let (Some(worth), Some(mistakes)) = (self.strategy_value, &self.mistakes) else { return Vec::new() };
        let loss: f64 = (self.value - worth).abs();
        let figures: Vec<Figure> = match (worth.is_nan(), mistakes.is_empty() && loss <= 1e-9 * self.value.abs()) {
            (true, _) => vec![Figure::new("The strategy", Cell::text("may never end, so it has no mean"))],
            (_, true) => vec![Figure::new("The strategy", Cell::text("is as good as the best play").toned(Tone::Good))],
            _ => vec![
                Figure::new(
                    if self.has_opponent { "Against its worst enemy, the strategy gets" } else { "The strategy gets" },
                    Cell::number(worth, format),
                ),
                Figure::new("It loses", Cell::number(loss, format)),
            ],
        };
        let cells = |mistake: &Mistake| -> Vec<Cell> {
            let Mistake { decision, taken, regret } = mistake;
            let loss: Cell = Cell::brief(regret * decision.visits, format);
            vec![
                option(taken),
                option(&decision.best).toned(Tone::Good),
                Cell::brief(decision.visits, Format::Plain),
                loss,
            ]
        };
        let rows = mistakes.iter().map(|mistake| (&mistake.decision, cells(mistake))).collect();
        let worst = decision_table("Where it loses most", &["takes", "best", "times per run", "loses per run"], rows);
        [Block::new(Content::Figures(figures))].into_iter().chain(worst).collect()
    }

    fn commonest(&self, format: Format) -> Option<Block> {
        let cells = |decision: &Decision| -> Vec<Cell> {
            let sign: f64 = if self.goal.maximise != decision.opposing { 1.0 } else { -1.0 };
            let (best, others): (Vec<_>, Vec<_>) =
                decision.options.iter().partition(|worth| worth.option == decision.best);
            let second = others
                .into_iter()
                .filter(|worth| !worth.value.is_nan())
                .max_by(|a, b| (sign * a.value).total_cmp(&(sign * b.value)));
            let second = second
                .map(|worth| format!("{} ({})", option(&worth.option).text, Cell::number(worth.value, format).text));
            vec![
                option(&decision.best).toned(Tone::Good),
                Cell::number(best[0].value, format),
                Cell::text(second.unwrap_or_default()),
                Cell::brief(decision.visits, Format::Plain),
            ]
        };
        let rows = self.decisions.iter().map(|decision| (decision, cells(decision))).collect();
        let worth = if self.worths_from_decision { "worth from here" } else { "worth" };
        decision_table("The commonest decisions", &["best", worth, "next best", "times per run"], rows)
    }
}

fn option(value: &Value) -> Cell {
    Cell { number: None, ..Cell::value(value, Format::Plain) }
}

fn mixes(mixes: &[Mix]) -> Option<Block> {
    let row = |mix: &Mix| {
        let state =
            mix.labels.1.iter().zip(mix.state.values()).map(|(name, value)| format!("{name} = {}", value.words()));
        let share = |it: &super::Share| format!("{} {}", it.option.words(), Cell::chance(it.p, 1.0).text);
        let play = match &mix.options[..] {
            [only] => format!("always {}", only.option.words()),
            all => all.iter().map(share).collect::<Vec<_>>().join(", ") + " of the time",
        };
        let state = if mix.opposing { String::new() } else { state.collect::<Vec<_>>().join(", ") };
        let choice = format!("{} {}", if mix.opposing { "the opponent's" } else { "your" }, mix.labels.0);
        [state, choice, play].map(Cell::text).into()
    };
    let table = Table { rows: mixes.iter().map(row).collect(), ..Table::new(["state", "choice", "best mix"]) };
    (!mixes.is_empty())
        .then(|| Block::titled("Choices made at the same moment", Content::Table(table.without_empty_columns())))
}

fn usage(options: &[Usage]) -> Block {
    let bar = |usage: &Usage| Figure::new(option(&usage.option).text, Cell::brief(usage.times, Format::Plain));
    let title: String = format!("Choices of {} per run", options[0].label);
    Block::titled(title, Content::Bars(options.iter().take(MOST_OPTIONS).map(bar).collect()))
}

/// Each decision's state, then its own cells under `headings`.
fn decision_table(title: &str, headings: &[&str], rows: Vec<(&Decision, Vec<Cell>)>) -> Option<Block> {
    let first: &Decision = rows.first()?.0;
    let names: IndexMap<_, _> = rows.iter().flat_map(|(it, _)| it.state.keys().zip(&it.state_labels)).collect();
    let several_places: bool =
        rows.iter().any(|(decision, _)| decision.label != first.label || decision.at != first.at);
    let in_columns: bool = names.len() <= MOST_COLUMNS;
    let state = |decision: &Decision| -> Vec<Cell> {
        let cell = |value: &Value| Cell::value(value, Format::Plain);
        if in_columns {
            return names.keys().map(|name| decision.state.get(*name).map(cell).unwrap_or_default()).collect();
        }
        let set = decision.state.iter().filter(|(_, value)| value.as_f64() != Some(0.0) && !value.is_none());
        vec![Cell::text(
            set.map(|(name, value)| format!("{} = {}", names[name], cell(value).text)).collect::<Vec<_>>().join(", "),
        )]
    };
    let leading: Vec<&str> =
        if in_columns { names.values().map(|name| name.as_str()).collect() } else { vec!["state (all else is 0)"] };
    let mut table =
        Table::new(several_places.then_some("choice").into_iter().chain(leading).chain(headings.iter().copied()));
    for (decision, cells) in &rows {
        let at = several_places.then(|| Cell::text(&decision.label));
        table.rows.push(at.into_iter().chain(state(decision)).chain(cells.iter().cloned()).collect());
    }
    Some(Block::titled(title, Content::Table(table)))
}
