//! A recursive-descent parser. After an error it goes on at the next statement, arm, field or item.

mod cursor;
mod dice;
mod docs;
mod expected;
mod expression;
mod hints;
mod item;
mod list;
mod number;
mod operand;
mod output;
mod recovery;
mod statement;
mod strategy;
mod text;

use crate::ast::{Expr, ExprKind, File, StrategyLine};
use crate::limits::{MAX_FILE_BYTES, MAX_TOKENS};
use crate::token::{Kind, Token};
use crate::{Diagnostic, FileId, Span, decode, lexer};
use expected::Expected;

/// Parses a rules file. The diagnostics may hold warnings; after an error the tree holds what could be read.
pub fn parse_file(file: FileId, text: &str) -> (File, Vec<Diagnostic>) {
    parse(file, text, Parser::file)
}

/// Parses the inside of a block, and returns it as an [`ExprKind::Block`].
pub fn parse_expression(file: FileId, text: &str) -> (Expr, Vec<Diagnostic>) {
    let (statements, diagnostics) = parse(file, text, |parser| parser.statements(Kind::End));
    (Expr { kind: ExprKind::Block(statements), span: Span { file, start: 0, end: text.len() as u32 } }, diagnostics)
}

/// Parses the lines of a strategy, split by line breaks or commas, or a whole `strategy name for f { … }`.
pub fn parse_strategy_lines(file: FileId, text: &str) -> (Vec<StrategyLine>, Vec<Diagnostic>) {
    parse(file, text, Parser::loose_strategy)
}

/// Tells whether the text starts with a `strategy` item, and not with a bare line.
pub fn opens_with_strategy(text: &str) -> bool {
    parse(FileId::default(), text, |parser| parser.at_strategy_heading()).0
}

fn parse<'a, T: Default>(file: FileId, text: &'a str, read: impl FnOnce(&mut Parser<'a>) -> T) -> (T, Vec<Diagnostic>) {
    let start = Span { file, start: 0, end: 0 };
    if text.len() > MAX_FILE_BYTES {
        return (T::default(), vec![decode::too_large().at(start)]);
    }
    let Some(tokens) = lexer::tokenize(text) else {
        let message = format!("the file is too long: the limit is {MAX_TOKENS} names, numbers and signs");
        return (T::default(), vec![Diagnostic::error(start, message).hint("keep long lists of figures in a table")]);
    };
    let mut parser = Parser { file, text, tokens, ..Parser::default() };
    let tree = read(&mut parser);
    parser.diagnostics.sort_by_key(|diagnostic| diagnostic.span.map(|span| span.start));
    (tree, parser.diagnostics)
}

/// The error is reported already, and the caller should give up as far as the next point of recovery.
struct Reported;

type Parsed<T> = Result<T, Reported>;

#[derive(Default)]
struct Parser<'a> {
    file: FileId,
    text: &'a str,
    tokens: Vec<Token>,
    /// The index of the next token.
    at: usize,
    /// The brackets that are open, outermost first.
    open: Vec<Token>,
    nesting: usize,
    /// The height of the tallest tree in the expression that is being read.
    height: usize,
    /// The indentation of the item that is being read; none outside a file.
    item_indent: Option<u16>,
    /// A `{` of this item that, by the indentation, took a `}` meant for another.
    suspect_brace: Option<Token>,
    /// Tokens of this item were skipped, so a brace too few or too many is no news.
    damaged: bool,
    /// A limit was passed, and nothing more is read or reported.
    stopped: bool,
    /// The token at which the last error was found.
    failed_at: Option<usize>,
    errors: usize,
    labels: Vec<(Span, String)>,
    helps: Vec<(Span, String)>,
    diagnostics: Vec<Diagnostic>,
}
