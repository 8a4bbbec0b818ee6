//! Finds the `##` doc comments in the gaps between tokens.

use super::{Parsed, Parser};
use crate::ast::Name;
use crate::pasted::as_seen;
use crate::token::Kind;

/// Returns the text of a `##` line. A row of `#` is decoration.
fn doc_line(line: &str) -> Option<&str> {
    let text = line.strip_prefix("##").filter(|text| !text.starts_with('#'))?;
    Some(text.strip_prefix(' ').unwrap_or(text))
}

fn join(lines: &[String]) -> String {
    lines.iter().filter_map(|line| doc_line(line)).collect::<Vec<&str>>().join("\n")
}

/// Parts a doc into the player's name that its first line gives, if that is a short phrase, and the rest.
fn split_label(doc: &str) -> Option<(&str, &str)> {
    const LONGEST: usize = 40;
    let (first, rest) = doc.split_once('\n').unwrap_or((doc, ""));
    let is_short = first.split('|').all(|name| (1..=LONGEST).contains(&name.trim().chars().count()));
    let is_sentence = first.ends_with(['.', ',', ':', ';', '?', '!']) || rest.starts_with(char::is_lowercase);
    (is_short && !is_sentence).then_some((first, rest))
}

impl Parser<'_> {
    /// Records the label that `doc` gives to `name`, and returns what is left as its help.
    pub(super) fn take_label(&mut self, name: &Name, doc: String) -> String {
        let (label, help) = split_label(&doc).map_or((None, &*doc), |(label, rest)| (Some(label), rest));
        self.labels.extend(label.map(|label| (name.span, label.into())));
        self.helps.extend((!help.is_empty()).then(|| (name.span, help.into())));
        if help.is_empty() { doc } else { help.into() }
    }

    /// Reads a name that is being declared, with the label that the lines above it give.
    pub(super) fn labelled_name(&mut self) -> Parsed<Name> {
        let doc = self.doc();
        self.name().inspect(|name| _ = self.take_label(name, doc))
    }

    /// Returns the whole lines between the last token and the next, trimmed.
    fn lines_above(&self) -> Vec<String> {
        let start = if self.at == 0 { 0 } else { self.previous().end };
        let gap: &str = &self.text[start as usize..self.peek().start as usize];
        if !gap.contains("##") {
            return Vec::new();
        }
        let gap = as_seen(gap).replace("\r\n", "\n");
        let lines = gap.split(['\n', '\r']).skip(usize::from(self.at > 0));
        let mut lines: Vec<_> = lines.map(|line| line.trim().to_owned()).collect();
        lines.pop_if(|indentation| indentation.is_empty());
        lines
    }

    /// Returns the `##` lines above the next token, as far up as a blank line.
    pub(super) fn doc(&self) -> String {
        self.lines_above().rsplit(String::is_empty).next().map(join).unwrap_or_default()
    }

    /// Returns the first `##` lines of the file, unless they belong to its first item.
    pub(super) fn file_doc(&self) -> String {
        let lines = self.lines_above();
        let mut paragraphs: Vec<_> = lines.split(String::is_empty).collect();
        if !self.is(Kind::End) && !self.spells(self.peek(), "use") {
            paragraphs.pop();
        }
        paragraphs.into_iter().map(join).find(|doc| !doc.is_empty()).unwrap_or_default()
    }
}
