//! The lines of the strategy that a search starts from.

use theorycraft_ir::ChoiceSite;
use theorycraft_syntax::ast::{Item, Strategy, StrategyLine};
use theorycraft_syntax::{FileId, Sources, Span, parse_file, parse_strategy_lines};

/// Each `function.variable`, with its lines.
pub(super) type Places = Vec<(String, Vec<String>)>;

/// `given` is what `--strategy` took, and is known to compile. Gives nothing if it has several blocks for one place.
pub(super) fn lines_of(given: &str, sites: &[ChoiceSite], sources: &Sources) -> Option<Places> {
    let mut blocks: Vec<(Strategy, &str)> = strategies(given).collect();
    if blocks.is_empty() {
        let texts =
            sources.files().iter().filter(|file| !file.name.starts_with('-') && file.text.contains(given.trim()));
        blocks =
            texts.flat_map(|file| strategies(&file.text)).filter(|(it, _)| *it.name.text == *given.trim()).collect();
    }
    let mut places: Places = Vec::new();
    for site in sites {
        let is_for_site = |(it, _): &&(Strategy, &str)| -> bool {
            *it.function.text == site.function && it.variable.as_ref().is_none_or(|name| *name.text == site.variable)
        };
        let lines: Vec<String> = match blocks.iter().filter(is_for_site).collect::<Vec<_>>()[..] {
            [] if blocks.is_empty() => written(&parse_strategy_lines(FileId(0), given).0, given),
            [] => Vec::new(),
            [(strategy, text)] => written(&strategy.lines, text),
            _ => return None,
        };
        let name: String = format!("{}.{}", site.function, site.variable);
        if places.iter().all(|(known, _)| *known != name) {
            places.push((name, lines));
        }
    }
    Some(places)
}

fn strategies(text: &str) -> impl Iterator<Item = (Strategy, &str)> {
    let strategy = move |item: Item| if let Item::Strategy(strategy) = item { Some((strategy, text)) } else { None };
    parse_file(FileId(0), text).0.items.into_iter().filter_map(strategy)
}

fn written(lines: &[StrategyLine], text: &str) -> Vec<String> {
    let part = |span: Span| -> &str { &text[span.start as usize..span.end as usize] };
    let line = |line: &StrategyLine| -> String {
        let condition: Option<String> =
            line.condition.as_ref().map(|condition| format!(" if {}", part(condition.span)));
        part(line.option.span).to_owned() + &condition.unwrap_or_default()
    };
    lines.iter().map(line).collect()
}
