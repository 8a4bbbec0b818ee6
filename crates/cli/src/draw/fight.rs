//! A turn of a fight: what just happened, the state, and the options.

use super::charts::bar;
use super::grid::Grid;
use super::{BOLD, DIM, NO_BREAK, indented, inert, log, paint, report};
use anstyle::AnsiColor;
use theorycraft::report::{Content, Figure, LogKind, LogLine, Report};
use theorycraft::{Answer, Gauge, Group, Turn};

const GAUGE_LENGTH: usize = 20;
/// Of more options than this, which are numbers, only the ends are listed.
const MOST_NUMBERS: usize = 30;

pub fn turn(turn: &Turn) -> String {
    let news: Vec<LogLine> = turn.news().iter().filter(|line| line.kind == LogKind::Say).cloned().collect();
    let pieces: [String; 3] = match turn.options.is_empty() {
        true => [log(&news), ending(turn), String::new()],
        false => [log(&news), panel(&turn.board, false), options(turn)],
    };
    pieces.iter().filter(|piece| !piece.is_empty()).map(|piece| format!("\n{piece}")).collect()
}

fn ending(turn: &Turn) -> String {
    let mut summary: Report = turn.report();
    summary.blocks.retain(|block| !matches!(block.content, Content::Log(_)));
    summary.assumptions.clear();
    paint(BOLD, "The end.") + "\n" + &report(&summary)
}

/// With `in_full`, the values that have not changed are shown too.
pub fn panel(groups: &[Group], in_full: bool) -> String {
    let mut rows: Vec<Vec<String>> = Vec::new();
    let label_width: usize =
        groups.iter().flat_map(|group| &group.gauges).map(|gauge| gauge.name.chars().count()).max().unwrap_or(0);
    for group in groups {
        let fact = |figure: &Figure| format!("{}{NO_BREAK}{}", paint(DIM, &figure.label), inert(&figure.cell.text));
        let facts = group.facts.iter().chain(group.details.iter().filter(|_| in_full)).map(fact);
        let badges = group.badges.iter().map(|badge| paint(AnsiColor::Yellow.on_default(), &format!("[{badge}]")));
        let gauges = group.gauges.iter().map(|each| gauge(each, label_width));
        let lines = gauges.chain([facts.collect::<Vec<_>>().join(", "), badges.collect::<Vec<_>>().join(" ")]);
        let lines: Vec<String> = lines.filter(|line| !line.is_empty()).collect();
        rows.extend((!lines.is_empty()).then(|| vec![paint(BOLD, &group.name), lines.join("\n")]));
    }
    if rows.is_empty() { String::new() } else { Grid::new(rows, vec![false; 2]).draw() }
}

fn gauge(gauge: &Gauge, label_width: usize) -> String {
    let share: f64 = gauge.value.number.zip(gauge.max.number).map_or(0.0, |(value, max)| value / max);
    let colour: AnsiColor = if share > 0.5 {
        AnsiColor::Green
    } else if share > 0.25 {
        AnsiColor::Yellow
    } else {
        AnsiColor::Red
    };
    let filled: String = bar(share, GAUGE_LENGTH);
    let empty: String = paint(DIM, &"·".repeat(GAUGE_LENGTH - filled.chars().count()));
    format!(
        "{:label_width$} {}{empty} {} / {}",
        inert(&gauge.name),
        paint(colour.on_default(), &filled),
        gauge.value.text,
        gauge.max.text
    )
}

fn options(turn: &Turn) -> String {
    let is_numeric: bool = turn.has_numeric_options();
    let entry = |(at, option): (usize, &theorycraft::Value)| -> String {
        let number: String = if is_numeric { String::new() } else { paint(BOLD, &(at + 1).to_string()) + " " };
        let advice: String = paint(DIM, if turn.advised == Some(at) { " (the strategy's choice)" } else { "" });
        format!("{number}{}{advice}", inert(&option.words())).replace(' ', NO_BREAK)
    };
    let mut entries: Vec<String> = turn.options.iter().enumerate().map(entry).collect();
    if is_numeric && entries.len() > MOST_NUMBERS {
        entries.splice(MOST_NUMBERS / 2..entries.len() - MOST_NUMBERS / 2, ["…".to_owned()]);
    }
    indented(&entries.join("   "), "  ", "  ")
}
