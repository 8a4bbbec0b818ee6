//! Each fault gives one error, at its place, that says what to do.

use crate::rendered;
use theorycraft_syntax::{FileId, parse_expression, parse_file};

const STATEMENTS: &[(&str, &str)] = &[
    ("7 % 2", "a mod b"),
    ("7%2", "a mod b"),
    ("a % (b)", "a mod b"),
    ("a % -1", "a mod b"),
    ("chance(60 %)", "write `60%`"),
    ("if a && b { c }", "write `and`"),
    ("a || b", "write `or`"),
    ("!a", "write `not`"),
    ("2 ** 3", "write `^`"),
    ("if a = b { c } else { e }", "write `==`"),
    ("f(level = 3)", "name: value"),
    ("if a { b } elif c { e } else { f }", "else if"),
    ("// it's a (comment", "starts with `#`"),
    ("let x = 1 // it's the damage", "starts with `#`"),
    ("let x = 1 // the damage", "starts with `#`"),
    ("/* a */", "starts with `#`"),
    ("x++", "x += 1"),
    ("x--", "x -= 1"),
    ("x /= 2", "x = x / y"),
    ("let mut x = 1", "var x"),
    ("1 < x < 3", "a < b and b < c"),
    ("let x = 1,200", "1_200"),
    ("f(1,000)", "1_000"),
    ("f(hp: 1,200)", "1_200"),
    ("match x { A => 1,200 }", "1_200"),
    ("max(x, 1,200)", "read as two numbers"),
    ("let x = 0,5", "with a point"),
    ("let x = 1 200", "without spaces"),
    ("let x = 1.", "digit after"),
    ("say 'hi'", "double quotes"),
    ("if a { say \"hi }", "never closed"),
    ("say \"a {b\"", "`{{`"),
    ("say \"a {}\"", "`{{`"),
    ("say \"{a:.2}\"", "no format"),
    ("let x = f(1, 2", "this `(` is never closed"),
    ("let x = [f(1, 2]", "this `(` is never closed"),
    ("let x = f(1,\n        2 3,\n        4\n    )", "found `3`"),
    ("let x = 1 +", "after `+`"),
    ("let x = a\n        + b\n        + c", "end that line with the operator"),
    ("let x = a\n        - b", "starts a new statement"),
    ("2x", "2 * x"),
    ("2(a + b)", "write `*`"),
    ("3Dx", "write dice like"),
    ("4d6k3", "4d6kh3"),
    ("(n)d6", "dice(n, 6)"),
    ("99999999999999999999d6", "too large"),
    ("let d6 = 1", "means dice"),
    ("let match = 1", "reserved"),
    ("a ? b : c", "if condition"),
    ("let f = F { level: 1 }", "like a call"),
    ("match x { A, B => 1 }", "with `|`"),
    ("match x { A => a; b }", "need `{ }`"),
    ("match x {\n        A -> 1\n        B => 2\n    }", "pattern => value"),
    ("tally t = 1", "+= 1"),
    ("1 = 2", "can be assigned"),
    ("for i in 1..=3 { }", "write `..`"),
    ("fn g() {\n        1\n    }", "top level"),
    ("a @ b", "unexpected character `@`"),
];

const ITEMS: &[(&str, &str)] = &[
    ("def f(a):\n    return a", "fn name"),
    ("strcut S {\n    a: Int\n}", "did you mean `struct`"),
    ("var x = 1", "write `let`"),
    ("x = 1", "let name"),
    ("use house.rules", "needs quotes"),
    ("fn f(): Int { 1 }", "-> Int"),
    ("fn f(a: Int {\n    a\n}", "expected `,` or `)`"),
    ("fn f() {\n    if a\n        b\n    }\n    c\n}", "expected `{`"),
    ("fn f() { 1 }\n}", "closes nothing"),
    ("struct S {\n    a: Int\n", "never closed"),
    ("struct S { a: [Int] }", "[Int; 5]"),
    ("calc c() -> Int { }", "no result type"),
    ("claim \"a\": x is 1/3", "with `==`"),
    ("claim \"a\": x is 1,200", "1_200"),
    ("strategy s for f { A if hp < 1,200 }", "1_200"),
];

#[test]
fn each_fault_gives_one_error_and_hides_no_later_one() {
    let in_function =
        |(text, hint): &(&str, &'static str)| (format!("fn f() {{\n    {text}\n    let y = $\n}}"), *hint);
    let at_top = |(text, hint): &(&str, &'static str)| (format!("{text}\nfn g() {{ $ }}"), *hint);
    let mut failures = String::new();
    for (text, hint) in STATEMENTS.iter().map(in_function).chain(ITEMS.iter().map(at_top)) {
        let diagnostics = parse_file(FileId(0), &text).1;
        let is_right = matches!(&diagnostics[..], [first, last]
            if format!("{} {:?}", first.message, first.hints).contains(hint) && last.message.contains('$'));
        if !is_right {
            failures += &format!("wanted {hint}:\n{}\n", rendered(&text, &diagnostics));
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn a_missing_brace_is_blamed_on_its_opener() {
    let text = "fn f() {\n    while a {\n        if b {\n            c\n    }\n}\n\nfn g() { 1 }\n";
    let (file, diagnostics) = parse_file(FileId(0), text);
    assert_eq!((file.items.len(), diagnostics.len()), (2, 1));
    assert!(rendered(text, &diagnostics).contains("test.rules:3:14"));
}

#[test]
fn errors_in_one_line_and_under_a_faulty_heading_are_all_found() {
    let count = |text| parse_expression(FileId(0), text).1.len();
    assert_eq!(count("a && b || !c"), 3);
    assert_eq!(count("if a = b { 7 % 2; 1 + }"), 3);
    assert_eq!(count("match a { A => $, B => $ }"), 2);
}

#[test]
fn every_cut_of_a_file_is_read_and_rendered() {
    let text = "## Döc\nstruct S { a: [Int; 2]? = none }\nfn f(mut s: S) -> Int {\n  say “é {s.a[0] ?? \"x\"}”\n  \
                match 2d6 { 1..3 | 5 => { s.a −= 1,000 }, _ => return 5% }\n}\nclaim \"c\" for a in A: f(..s) is -1.5%";
    let cuts: Vec<usize> = text.char_indices().map(|(at, _)| at).collect();
    for pair in cuts.windows(2) {
        for cut in
            [text[..pair[0]].to_owned(), text[pair[0]..].to_owned(), [&text[..pair[0]], &text[pair[1]..]].concat()]
        {
            let diagnostics = parse_file(FileId(0), &cut).1;
            assert_eq!(rendered(&cut, &diagnostics).matches("--> test.rules").count(), diagnostics.len(), "{cut}");
        }
    }
}
