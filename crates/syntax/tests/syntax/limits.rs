//! Input at the limits and far past them, on the 2 MiB stack of a test thread.

use crate::{expression, rendered};
use theorycraft_syntax::*;

const NESTS: &[(&str, &str)] = &[
    ("(", ")"),
    ("[", "]"),
    ("{", "}"),
    ("f(a: ", ")"),
    ("-", ""),
    ("not ", ""),
    ("return ", ""),
    ("\"{", "}\""),
    ("if ", " { }"),
    ("if a { let b = ", "}"),
    ("match a { _ => ", "}"),
    ("for a in b { show \"c\": ", "}"),
    ("a or b and c == e ?? f..g + h * i ^ (", ")"),
];

#[track_caller]
fn refused(text: &str, words: &str) {
    let diagnostics = parse_expression(FileId(0), text).1;
    let shown = rendered(text, &diagnostics);
    assert!(diagnostics.len() == 1 && shown.contains(words) && shown.len() < 1_000, "{shown}");
}

#[test]
fn nesting_is_limited() {
    for (open, close) in NESTS {
        let nest = |depth| open.repeat(depth) + "1" + &close.repeat(depth);
        let depth = if open.starts_with("a or") { MAX_HEIGHT / 9 } else { MAX_NESTING };
        assert_eq!(parse_expression(FileId(0), &nest(depth)).1, [], "{open}");
        refused(&nest(50_000), "nested too deeply");
    }
    refused(&format!("let a: {}", "[".repeat(50_000)), "nested too deeply");
}

#[test]
fn chains_are_limited() {
    for (first, link) in
        [("1", "+1"), ("1", "^1"), ("a", "??a"), ("a", ".b"), ("a", ".f()"), ("if a {}", "else if a {}")]
    {
        let chain = |operands: usize| first.to_owned() + &link.repeat(operands - 1);
        assert_eq!(parse_expression(FileId(0), &chain(MAX_CHAIN)).1, [], "{link}");
        refused(&chain(MAX_CHAIN + 1), "too long");
    }
    refused(&["1"; 300_000].join(" + "), "too long");
}

#[test]
fn chains_inside_chains_add_up_but_neighbours_do_not() {
    let chain = "+1".repeat(900);
    refused(&format!("((1{chain}){chain}){chain}"), "too deep");
    assert_eq!(parse_expression(FileId(0), &format!("f(1{chain}, 1{chain}); [1{chain}, 1{chain}]")).1, []);
    assert!(expression(&"1;".repeat(5_000)).contains("Number"));
}

#[test]
fn errors_and_sizes_are_limited() {
    assert_eq!(parse_file(FileId(0), &"let a = $\n".repeat(5_000)).1.len(), MAX_ERRORS);
    refused(&" ".repeat(MAX_FILE_BYTES + 1), "16 MiB");
    refused(&";".repeat(MAX_TOKENS + 1), "too long");
    assert!(decode(&vec![b' '; MAX_FILE_BYTES + 1]).unwrap_err().message.contains("16 MiB"));
}
