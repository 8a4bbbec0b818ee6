//! Draws reports as text for a terminal.

mod charts;
mod fight;
mod grid;
mod working;

pub use fight::{panel, turn};

use anstyle::{AnsiColor, Style};
use grid::Grid;
use std::io::{IsTerminal, stdout};
use textwrap::core::display_width;
use theorycraft::Setting;
use theorycraft::report::{Block, Cell, Content, Figure, LogKind, LogLine, Report, Tone};

/// Output that goes to a file or a pipe has the same bytes wherever it was made.
const PIPED_WIDTH: usize = 120;
/// Lines of prose are hard to read past this.
const PROSE_WIDTH: usize = 100;
const NARROWEST: usize = 40;

const NO_BREAK: &str = "\u{a0}";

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
    titled_report(None, report)
}

/// Lists only the main inputs, and only the names of the assumptions.
pub fn brief_report(mut report: Report) -> String {
    let (all_inputs, settings) = (report.inputs.len(), std::mem::take(&mut report.assumptions));
    report.inputs.retain(|input| report.main_inputs.contains(&input.label));
    let names: Vec<_> = settings.iter().map(|setting| setting.label.as_str()).collect();
    let assumed = (!names.is_empty()).then(|| format!("Assumed, as no source gives them: {}.", names.join(", ")));
    let has_more = assumed.is_some() || report.inputs.len() < all_inputs;
    let more = has_more.then(|| "--details lists every input and assumption.".to_owned());
    let footer: String = assumed.iter().chain(&more).map(|text| aside(text)).collect();
    titled_report(None, &report) + if footer.is_empty() { "" } else { "\n" } + &footer
}

/// The method stands beside the headline, or else beside the first title.
fn titled_report(title: Option<&String>, report: &Report) -> String {
    let method: String = report.method.as_ref().map(|method| paint(DIM, &format!("({method})"))).unwrap_or_default();
    let mut pieces: Vec<String> = Vec::new();
    match &report.headline {
        Some(Figure { label, cell, .. }) => {
            let title: String = title.map(|title| heading(title, "") + "  ").unwrap_or_default();
            let headline: String = format!("{}: {}", inert(label), paint(style_of(cell).bold(), &cell.text));
            pieces.push(title + &beside(&headline, &method));
            pieces.extend(blocks(&report.blocks));
        }
        None => {
            let mut body: Vec<Block> = report.blocks.clone();
            let title: Option<String> =
                title.cloned().or_else(|| body.first_mut().filter(|_| report.method.is_some())?.title.take());
            pieces = blocks(&body);
            let first: String = pieces.drain(..pieces.len().min(1)).collect();
            pieces.insert(0, heading(&title.unwrap_or_default(), &method) + &first);
        }
    }
    pieces.push(report.notes.iter().map(|note| prose(Style::new(), note)).collect());
    pieces.push(inputs(&report.inputs));
    pieces.push(assumptions(&report.assumptions));
    pieces.retain(|piece| !piece.is_empty());
    pieces.join("\n")
}

fn heading(title: &str, remark: &str) -> String {
    beside(&paint(BOLD, title), remark)
}

/// One line, or two if they would not fit on one.
fn beside(main: &str, remark: &str) -> String {
    let gap: &str = if display_width(main) + display_width(remark) + 2 > width() { "\n" } else { "  " };
    let texts: Vec<&str> = [main, remark].into_iter().filter(|text| !text.is_empty()).collect();
    if texts.is_empty() { String::new() } else { texts.join(gap) + "\n" }
}

/// Paragraphs that follow one another stay together.
fn blocks(blocks: &[Block]) -> Vec<String> {
    let is_text = |block: &Block| matches!(block.content, Content::Text(_));
    blocks
        .chunk_by(|a, b| is_text(a) && is_text(b) && b.title.is_none())
        .map(|run| run.iter().map(block).collect())
        .collect()
}

fn block(block: &Block) -> String {
    let body: String = match &block.content {
        Content::Section(inner) => return titled_report(block.title.as_ref(), inner),
        Content::Text(text) if text.is_empty() => String::new(),
        Content::Text(text) => prose(Style::new(), text),
        Content::Figures(figures) => Grid::of_figures(figures).draw(),
        Content::Bars(figures) => charts::bars(figures),
        Content::Histogram(histogram) => charts::histogram(histogram),
        Content::Table(table) | Content::Grid(table) => Grid::of_table(table).draw(),
        Content::Curve(table) => charts::curve(table),
        Content::HeatMap(table) => charts::heat_map(table),
        Content::Code(code) => code.lines().map(|line| inert(line) + "\n").collect(),
        Content::Log(lines) => log(lines),
        Content::Working(lines) => working::lines(lines, 1),
        _ => String::new(),
    };
    heading(block.title.as_deref().unwrap_or_default(), "") + &body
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

/// Wraps text that may hold colours, without breaking at its no-break spaces.
fn indented(text: &str, first: &str, rest: &str) -> String {
    let layout = textwrap::Options::new(width()).initial_indent(first).subsequent_indent(rest);
    textwrap::fill(text, layout.word_splitter(textwrap::WordSplitter::NoHyphenation)).replace(NO_BREAK, " ") + "\n"
}

fn inputs(inputs: &[Figure]) -> String {
    let flag = |input: &Figure| -> String {
        let text: &str = &input.cell.text;
        let value: String = shlex::try_quote(text).map_or_else(|_| text.into(), String::from);
        format!("--{}{NO_BREAK}{value}", crate::names::flag(&input.label))
    };
    let flags: Vec<String> = inputs.iter().map(flag).collect();
    if flags.is_empty() {
        String::new()
    } else {
        heading("Inputs", "") + &indented(&paint(DIM, &flags.join(" ")), "  ", "  ")
    }
}

fn assumptions(settings: &[Setting]) -> String {
    let entry = |setting: &Setting| -> String {
        let (value, doc) = (format!("{} = {}", setting.name, setting.value), setting.doc.replace('\n', " "));
        indented(format!("{}  {}", inert(&value), paint(DIM, &doc)).trim_end(), "  ", "      ")
    };
    let title: String = heading("Assumed", &paint(DIM, "(no source gives these; --set NAME=VALUE changes one)"));
    if settings.is_empty() { String::new() } else { title + &settings.iter().map(entry).collect::<String>() }
}
