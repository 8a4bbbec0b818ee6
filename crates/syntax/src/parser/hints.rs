//! Explains an unexpected token. Most hints are for the habits of other languages and of game guides.

use super::expression::operator;
use super::{Expected, Parser, Reported};
use crate::token::{Kind, Token};
use crate::{Diagnostic, Severity, Span, did_you_mean};

const COMMENT: &str = "a comment starts with `#`";
const ITEMS: [&str; 12] =
    ["fn", "let", "struct", "enum", "table", "strategy", "claim", "erratum", "calc", "use", "override", "assumed"];

/// Returns the error for a sign whose meaning is clear, but which this language spells otherwise.
pub fn misspelled(kind: Kind, written: &str) -> Option<Diagnostic> {
    let ours = match (kind, written) {
        (Kind::And, "&&" | "&") => "and",
        (Kind::Or, "||") => "or",
        (Kind::Not, "!") => "not",
        (Kind::Caret, "**") => "^",
        (Kind::Equal, "===") => "==",
        (Kind::NotEqual, "!==" | "<>" | "~=") => "!=",
        (Kind::LessOrEqual, "=<") => "<=",
        (Kind::Assign, ":=") => "=",
        (Kind::Dot, "::") => ".",
        (Kind::Through, "..." | "..=" | "…") => "..",
        (Kind::OpenText, "'" | "‘" | "’") => {
            return Some(Diagnostic::new(Severity::Error, "text needs double quotes").hint("write it like `\"this\"`"));
        }
        _ => return None,
    };
    Some(Diagnostic::new(Severity::Error, format!("there is no `{written}`")).hint(format!("write `{ours}`")))
}

/// What to write for a word that begins a statement or an item in another language.
fn foreign_word(word: &str) -> Option<&'static str> {
    Some(match word {
        "def" | "func" | "function" | "fun" => "a function is written `fn name(a: Int) { … }`",
        "const" | "val" | "local" | "int" | "float" | "double" | "bool" => "write `let x = …`, or `var` if it changes",
        "import" | "include" | "require" => "write `use std` or `use \"file.rules\"`",
        "class" | "record" | "type" => "write `struct Name { field: Int }`",
        "pub" | "public" | "export" => "every item is public: leave this word out",
        "switch" | "case" => "write `match x { A => …, _ => … }`",
        "loop" | "do" | "repeat" => "write `while true { … }`, or `for _ in 1..3 { … }`",
        "print" | "echo" => "write `say \"…\"`",
        "output" => "write the expression by itself",
        "elif" | "elsif" | "elseif" => "write `else if`",
        _ => return None,
    })
}

fn bad_number(written: &str) -> &'static str {
    let letters = written.trim_start_matches(|c: char| c.is_ascii_digit() || c == '_');
    match letters.as_bytes() {
        [b'd' | b'D', ..] => "write dice like `3d6`, `4d6kh3` or `dice(count, sides)`",
        [b'k' | b'K' | b'm' | b'M'] => "write the number out, like `10_000`",
        _ => "to multiply, write `2 * x`; a name cannot start with a digit",
    }
}

fn unknown_character(c: char) -> Option<&'static str> {
    Some(match c {
        '\'' | '‘' | '’' | '`' | '«' | '»' => {
            "text goes in double quotes, and a name has only letters, digits and `_`"
        }
        '²' | '³' => "write a power like `x ^ 2`",
        '½' | '¼' | '¾' | '⅓' | '⅔' => "write a fraction like `1/2`",
        '√' => "write `sqrt(x)`",
        '⌊' | '⌈' => "write `floor(x)` or `ceil(x)`",
        '—' => "write `-` to subtract",
        '·' => "write `*` to multiply",
        '\\' => "a line goes on by itself after an operator, and inside `( )`",
        '\u{ff01}'..='\u{ff5e}' => "this is a full-width sign: type the ordinary one",
        _ => return None,
    })
}

impl Parser<'_> {
    /// Reports that the next token is not what was `expected`.
    pub(super) fn unexpected(&mut self, expected: impl Into<Expected>) -> Reported {
        let expected = expected.into();
        let mut error = self.faulty_token(expected).unwrap_or_else(|| self.mismatch(expected));
        self.dice_hint().into_iter().for_each(|hint| error.hints = vec![hint]);
        self.fail(error)
    }

    /// Returns the error for a token that is wrong whatever was expected.
    fn faulty_token(&self, expected: Expected) -> Option<Diagnostic> {
        let token = self.peek();
        let written = self.slice(token);
        let first = written.chars().next()?;
        let is_word = first.is_ascii_alphabetic() && !token.starts_line;
        let (message, hint): (String, Option<&str>) = match token.kind {
            Kind::UnclosedText => ("this text is never closed".into(), Some("end it with `\"` on the same line")),
            Kind::UnclosedValue => {
                ("this `{` in a text is never closed".into(), Some("end the value with `}`, or write `{{` for a brace"))
            }
            Kind::BadNumber => (format!("{} is not a number", self.describe(token)), Some(bad_number(written))),
            Kind::Unknown if first.is_control() => (format!("unexpected character U+{:04X}", first as u32), None),
            Kind::Unknown => (format!("unexpected character `{first}`"), unknown_character(first)),
            Kind::ForeignComment => ("there is no `/*`".into(), Some(COMMENT)),
            Kind::SlashSlash if token.starts_line => ("`//` divides and rounds down".into(), Some(COMMENT)),
            Kind::ForeignAssign if written == "++" => ("there is no `++`".into(), Some("write `x += 1`")),
            Kind::ForeignAssign => {
                let sign = if first == '%' { "mod" } else { written.trim_end_matches('=') };
                let error = Diagnostic::error(self.span(token), format!("there is no `{written}`"));
                return Some(error.hint(format!("write `x = x {sign} y`")));
            }
            Kind::Dice if expected == Expected::Name => {
                (format!("{} means dice", self.describe(token)), Some("pick another name"))
            }
            _ if expected == Expected::Name && is_word => {
                (format!("`{written}` is a reserved word"), Some("pick another name"))
            }
            _ => return None,
        };
        let comment = self.follows_slashes().then_some(COMMENT);
        Some(Diagnostic::error(self.span(token), message).maybe_hint(comment.or(hint).map(String::from)))
    }

    fn mismatch(&self, expected: Expected) -> Diagnostic {
        let (token, previous): (Token, Token) = (self.peek(), self.previous());
        let leads_on = operator(previous.kind).is_some() || matches!(previous.kind, Kind::Assign | Kind::Colon);
        let starts_entry = match expected {
            Expected::Value | Expected::Name => !leads_on && token.kind != Kind::End,
            _ => expected == Expected::Item,
        };
        let error = if token.starts_line && self.at > 0 && !starts_entry {
            let end = Span { start: previous.end, ..self.span(previous) };
            Diagnostic::error(end, format!("expected {expected} after {}", self.describe(previous)))
        } else if token.kind.closes() && (expected == Expected::Item || self.open.is_empty()) {
            return Diagnostic::error(self.span(token), format!("this {} closes nothing", self.describe(token)));
        } else {
            Diagnostic::error(self.span(token), format!("expected {expected}, found {}", self.describe(token)))
        };
        let hint = self.hint(expected).map(String::from);
        let is_item_word = expected == Expected::Item && token.kind == Kind::Name;
        error.maybe_hint(hint.or_else(|| did_you_mean(self.slice(token), ITEMS).filter(|_| is_item_word)))
    }

    fn describe(&self, token: Token) -> String {
        const LONGEST: usize = 40;
        let written = self.slice(token);
        match token.kind {
            Kind::End => "nothing".into(),
            Kind::OpenText | Kind::CloseText | Kind::Letters => "a text".into(),
            _ if written.len() > LONGEST => format!("`{}…`", &written[..written.floor_char_boundary(LONGEST)]),
            _ => format!("`{written}`"),
        }
    }

    /// Tells whether a `//` earlier on the line looks as if it began a comment.
    fn follows_slashes(&self) -> bool {
        let back = |count: usize| self.at.checked_sub(count).map(|at| self.tokens[at]);
        let is_slashes = |token: Token| token.kind == Kind::SlashSlash && token.spaced;
        let after_word = self.previous().kind == Kind::Name && back(2).is_some_and(is_slashes);
        let token = self.peek();
        !token.starts_line && (is_slashes(token) || back(1).is_some_and(is_slashes) || after_word)
    }

    fn hint(&self, expected: Expected) -> Option<&'static str> {
        let (token, previous): (Token, Token) = (self.peek(), self.previous());
        if self.follows_slashes() {
            return Some(COMMENT);
        }
        let word = if expected == Expected::Item || token.starts_line { token } else { previous };
        foreign_word(self.slice(word))
            .or_else(|| self.hint_by_place(expected))
            .or_else(|| (expected != Expected::Value && !token.starts_line).then(|| self.hint_after_value())?)
    }

    fn hint_by_place(&self, expected: Expected) -> Option<&'static str> {
        let (token, previous): (Token, Token) = (self.peek(), self.previous());
        let is_operator = operator(token.kind).is_some() || token.kind == Kind::Dot;
        Some(match (expected, token.kind) {
            (Expected::Figure | Expected::EndOfFigure, _) => {
                "`is` takes one figure as the guide prints it; compare the rest with `==`"
            }
            (Expected::Amount, _) => "a tally only adds up: write `tally name += 1`",
            (Expected::Value | Expected::Item, _) if is_operator && token.starts_line && self.at > 0 => {
                "to go on from the line above, end that line with the operator, or put the whole in `( )`"
            }
            (Expected::Item, Kind::Var) => "only constants stand outside a function: write `let`",
            (Expected::Item, Kind::Name) if self.ahead(1).kind == Kind::Assign => {
                "a constant is written `let name = …`"
            }
            (Expected::Item, Kind::If | Kind::While | Kind::For | Kind::Number | Kind::Dice) => {
                "put this inside a `fn`"
            }
            (Expected::Value, Kind::Plus) => "leave out the `+`",
            (Expected::Value, Kind::Mut) => "`mut` stands where the parameter is declared, and not in a call",
            (Expected::Value, Kind::Else) => "`else` follows the `}` of an `if`; the last arm of a `match` is `_ => …`",
            (Expected::Value, Kind::CloseValue) if previous.kind == Kind::OpenValue => "write `{{` and `}}` for braces",
            (Expected::Value, Kind::Greater) if previous.kind == Kind::Greater => {
                "there are no shifts: write `x // 2 ^ n`"
            }
            (Expected::Value, Kind::Less) if previous.kind == Kind::Less => "there are no shifts: write `x * 2 ^ n`",
            (Expected::Value, Kind::FatArrow) if previous.kind == Kind::Through => "a range needs both of its ends",
            (Expected::Type, Kind::Mut | Kind::And) => "to change the caller's variable, write `mut name: Type`",
            (Expected::Type, _) => "a type is like `Int` or `[Int; 5]`, and a default value follows `=`",
            (Expected::Body, _) => "a function is written `fn name(a: Int) -> Int { … }`",
            (Expected::Arrow, Kind::Comma) => "join the patterns of one arm with `|`",
            (Expected::Arrow, Kind::If) => "an arm has no guard: put the `if` after the `=>`",
            (Expected::Arrow, _) => "an arm is written `pattern => value`, and several statements need `{ }`",
            (Expected::EndOfEntry, Kind::Semicolon) => "several statements in one arm need `{ }`",
            _ => return None,
        })
    }

    /// Gives a hint for a token that stands where the value before it should have ended.
    fn hint_after_value(&self) -> Option<&'static str> {
        let (token, previous, next): (Token, Token, Token) = (self.peek(), self.previous(), self.ahead(1));
        let in_call = self.open.last().is_some_and(|opener| opener.kind == Kind::OpenParen);
        let after_number = previous.kind == Kind::Number;
        Some(match (token.kind, self.slice(token)) {
            (Kind::Assign, _) if in_call => "to compare, write `==`; to name an argument, write `name: value`",
            (Kind::Assign | Kind::Is, _) => "to compare, write `==`",
            (Kind::FatArrow, _) => "for at least, write `>=`",
            (Kind::Bar, _) => "write `or`",
            (Kind::Question, _) => "write `if condition { a } else { b }`",
            (Kind::Not, "!") => "`!` must touch the dice that explode, and `not` stands before its operand",
            (Kind::Colon, _) if self.open.last().is_some_and(|opener| opener.kind == Kind::OpenValue) => {
                "a value in a text takes no format: use `round(x)`"
            }
            (Kind::Colon, _) if next.starts_line => "a block goes in `{ }`",
            (Kind::Name, "then") => "write `if condition { a } else { b }`",
            (Kind::Name, "x" | "X") if after_number => "to multiply, write `*`",
            (Kind::Name, "to") => "a range is written `1..10`",
            (Kind::Name, "AND" | "OR" | "MOD") => "write this word in small letters",
            (Kind::Comma, _) if after_number && next.kind == Kind::Number && !next.spaced => {
                "write decimals with a point, like `1.5`"
            }
            (Kind::Number, _) if after_number => "write a number without spaces, like `1_200` or `1200.5`",
            (Kind::Dice, _) => "for a number of dice that is worked out, write `dice(count, sides)`",
            (Kind::OpenParen, _) => "to multiply, write `*`",
            (Kind::OpenBrace, _) if previous.kind == Kind::Name && self.ahead(2).kind == Kind::Colon => {
                "a struct is built like a call: `Fighter(level: 12)`"
            }
            (Kind::Name, _) if previous.kind == Kind::Name && self.in_brackets() => {
                "a name cannot hold a space, and a parameter is written `name: Type`"
            }
            _ => return None,
        })
    }
}
