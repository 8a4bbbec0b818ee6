//! Draws reports as text for a terminal.

mod charts;
mod fight;
mod grid;

pub use fight::{panel, turn};

use anstyle::{AnsiColor, Style};
use grid::Grid;
use std::io::{IsTerminal, stdout};
use theorycraft::Setting;
use theorycraft::report::{Block, Cell, Content, Figure, LogKind, LogLine, Report, Tone};

/// Output that goes to a file or a pipe has the same bytes wherever it was made.
const PIPED_WIDTH: usize = 120;
/// Lines of prose are hard to read past this.
const PROSE_WIDTH: usize = 100;
const NARROWEST: usize = 40;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const INK: Style = AnsiColor::Cyan.on_default();

fn width() -> usize {
    let measured = stdout().is_terminal().then(terminal_size::terminal_size).flatten();
    measured.map_or(PIPED_WIDTH, |(columns, _)| usize::from(columns.0).max(NARROWEST))
}

/// Text from the rules, with nothing left that a terminal would act on.
pub fn inert(text: &str) -> String {
    let is_bidi = |c: char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace('\t', " ").replace(|c: char| c.is_control() || is_bidi(c), "\u{fffd}")
}

fn paint(style: Style, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{style}{}{style:#}", inert(text)) }
}

fn style_of(cell: &Cell) -> Style {
    match cell.tone {
        Some(Tone::Good) => AnsiColor::Green.on_default(),
        Some(Tone::Bad) => AnsiColor::Red.on_default().bold(),
        Some(_) => AnsiColor::Yellow.on_default(),
        None => Style::new(),
    }
}

fn prose(style: Style, text: &str) -> String {
    let text: String = inert(&text.replace('\n', " "));
    textwrap::wrap(&text, width().min(PROSE_WIDTH)).iter().map(|line| paint(style, line) + "\n").collect()
}

/// A remark that is not part of the answer.
pub fn aside(text: &str) -> String {
    prose(DIM, text)
}

pub fn report(report: &Report) -> String {
    let method: String = report.method.as_ref().map(|method| paint(DIM, &format!("({method})"))).unwrap_or_default();
    let headline = |figure: &Figure| {
        format!("{}: {}", inert(&figure.label), paint(style_of(&figure.cell).bold(), &figure.cell.text))
    };
    let mut pieces: Vec<String> = report.blocks.iter().map(block).collect();
    match (&report.headline, pieces.last_mut()) {
        (Some(figure), _) => pieces.insert(0, format!("{}  {method}", headline(figure)).trim_end().to_owned() + "\n"),
        (None, _) if method.is_empty() => {}
        (None, Some(last)) => *last += &format!("{method}\n"),
        (None, None) => pieces.push(format!("No result  {method}\n")),
    }
    pieces.push(report.notes.iter().map(|note| prose(Style::new(), note)).collect());
    pieces.push(assumptions(&report.assumptions));
    pieces.retain(|piece| !piece.is_empty());
    pieces.join("\n")
}

fn block(block: &Block) -> String {
    let body: String = match &block.content {
        Content::Text(text) if text.is_empty() => String::new(),
        Content::Text(text) => prose(Style::new(), text),
        Content::Figures(figures) => Grid::of_figures(figures).draw(),
        Content::Bars(figures) => charts::bars(figures),
        Content::Histogram(histogram) => charts::histogram(histogram),
        Content::Table(table) => Grid::of_table(table).draw(),
        Content::Curve(table) => charts::curve(table),
        Content::HeatMap(table) => charts::heat_map(table),
        Content::Code(code) => code.lines().map(|line| inert(line) + "\n").collect(),
        Content::Log(lines) => log(lines),
        Content::Section(inner) => report(inner),
        _ => String::new(),
    };
    block.title.as_ref().map(|title| prose(BOLD, title)).unwrap_or_default() + &body
}

pub fn log(lines: &[LogLine]) -> String {
    let line = |line: &LogLine| -> String {
        let place: String = line.place.as_ref().map(|place| format!("  ({place})")).unwrap_or_default();
        match line.kind {
            LogKind::Roll => paint(DIM, &format!("    {}{place}", line.text)) + "\n",
            LogKind::Choice => paint(BOLD, &format!("> {}", line.text)) + "\n",
            _ => inert(&line.text) + "\n",
        }
    };
    lines.iter().map(line).collect()
}

fn assumptions(settings: &[Setting]) -> String {
    if settings.is_empty() {
        return String::new();
    }
    let row = |setting: &Setting| {
        vec![inert(&format!("{} = {}", setting.name, setting.value)), paint(DIM, &setting.doc.replace('\n', " "))]
    };
    let heading: String =
        format!("{} {}\n", paint(BOLD, "Assumed"), paint(DIM, "(no source gives these; --set NAME=VALUE changes one)"));
    heading + &Grid::new(settings.iter().map(row).collect(), vec![false, false]).draw()
}
