//! Items and their `##` text.

use crate::{file, shape};
use theorycraft_syntax::ast::Item;
use theorycraft_syntax::{FileId, parse_strategy_lines};

#[test]
fn each_item_is_read() {
    for (text, part) in [
        ("use monks", r#"text: "monks" }, is_path: false"#),
        (r#"use "my rules/é.rules""#, r#"text: "my rules/é.rules" }, is_path: true"#),
        ("override let a: Num = 1", "overrides: true, assumed: false, is_input: false, ty: Some"),
        ("assumed let a = 1", "overrides: false, assumed: true"),
        ("override assumed let a = 1", "overrides: true, assumed: true"),
        ("override fn f(a, mut b: T,\n c: Int in 1..9 = 2,\n) -> Int? { }", "limits: Some"),
        ("fn f(mut a) { }", "mutable: true, ty: None"),
        ("calc c(a: Int = 1) { }", "Calculator"),
        ("struct S {\n a: Int\n table: Int = a,\n}", r#"text: "table""#),
        ("enum E {\n A\n B, C,\n}", r#"text: "C""#),
        ("table L(skill, level) from path { skill: S }", r#"keys: [Name { text: "skill" }, Name { text: "level" }]"#),
        ("strategy s for f.x {\n A if a\n if b { B } else { C }\n}", "condition: None"),
        ("claim \"a\" for a in 1..9, b in a..9 where a < b:\n a > 0", "filter: Some"),
        ("claim \"{a}\": x is −1_000.50e–3%", r#"printed: Some(Name { text: "-1000.50e-3%""#),
        ("erratum \"a\": x is 50\n because \"no\"", r#"because: Some("no")"#),
    ] {
        let items = file(text).items;
        assert_eq!(items.len(), 1, "{text}");
        assert!(shape(&items).contains(part), "{text} gave {}", shape(&items));
    }
    assert_eq!(file("let a = 1; enum E { A } fn f() { }").items.len(), 3);
}

#[test]
fn documentation_belongs_to_what_stands_below_it() {
    let text = "## Title\n## More\n\n## Stray\n\n## One\n##\n# plain\n##  two\nstruct S { ## no\n  ## Field\n  a: Int, b: Int\n}";
    for line_break in ["\n", "\r\n", "\r"] {
        let file = file(&text.replace('\n', line_break));
        let Item::Struct(item) = &file.items[0] else { panic!() };
        assert_eq!([&file.doc, &item.doc], ["Title\nMore", "One\n\n two"]);
        assert_eq!([&item.fields[0].doc, &item.fields[1].doc], ["Field", ""]);
    }
    assert_eq!(file("## Title\nuse std").doc, "Title");
    assert_eq!(file("## Of the enum\nenum E { A }").doc, "");
    assert!(shape(&file("calc c(\n ## Level.\n a: Int) { }")).contains(r#"doc: "Level.""#));
}

#[test]
fn strategy_lines_come_loose_or_whole() {
    let lines = |text| {
        let (lines, diagnostics) = parse_strategy_lines(FileId(0), text);
        assert_eq!((lines.len(), diagnostics), (2, vec![]));
        shape(&lines)
    };
    assert_eq!(lines("A if f(a, b), B"), lines("A if f(a, b)\nB\n"));
    assert_eq!(lines("A if f(a, b), B"), lines("## Mine\nstrategy s for f {\n A if f(a, b)\n B\n}\n"));
}
