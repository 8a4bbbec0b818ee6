//! Expressions and statements.

use crate::expression;
use theorycraft_syntax::ast::{ExprKind, TextPart};
use theorycraft_syntax::{FileId, parse_expression};

#[track_caller]
fn same(pairs: &[(&str, &str)]) {
    for (written, meant) in pairs {
        assert_eq!(expression(written), expression(meant), "{written}");
    }
}

#[track_caller]
fn holds(pairs: &[(&str, &str)]) {
    for (written, part) in pairs {
        let shape = expression(written);
        assert!(shape.contains(part), "{written} gave {shape}");
    }
}

#[test]
fn operators_bind_in_the_documented_order() {
    same(&[
        ("a or b and not c == d", "a or (b and (not (c == d)))"),
        ("not a and b", "(not a) and b"),
        ("a ?? b + 1 < c", "(a ?? (b + 1)) < c"),
        ("a ?? b ?? c", "a ?? (b ?? c)"),
        ("a + 1..b * 2 by c + 1", "(a + 1)..(b * 2) by (c + 1)"),
        ("a - b - c", "(a - b) - c"),
        ("a + b * c // e mod f / g", "a + ((((b * c) // e) mod f) / g)"),
        ("-2 ^ 2", "-(2 ^ 2)"),
        ("-a * b", "(-a) * b"),
        ("2 ^ -1 * 3", "(2 ^ (-1)) * 3"),
        ("2 ^ 3 ^ 4 ^ 5", "2 ^ (3 ^ (4 ^ 5))"),
        ("2 ^ -3 ^ 4", "2 ^ (-(3 ^ 4))"),
        ("2 ^ 50%", "2 ^ (50%)"),
        ("-a.b[1]%", "-(((a.b)[1])%)"),
        ("7%-2", "(7%) - 2"),
        ("a--b", "a - (-b)"),
        ("0%..50% by 5%", "(0%)..(50%) by (5%)"),
        ("if a { 1 } else { 2 } + 3", "(if a { 1 } else { 2 }) + 3"),
    ]);
    assert_ne!(expression("a - b - c"), expression("a - (b - c)"));
}

#[test]
fn numbers_ranges_and_dice_are_told_apart() {
    same(&[("1..3", "(1)..(3)"), ("1..<.9", "(1)..<(.9)"), ("0.5..9", "(0.5)..(9)"), ("1.max(2)", "(1).max(2)")]);
    holds(&[
        ("1_000", r#"Number("1000")"#),
        (".9", r#"Number(".9")"#),
        ("1e-3", r#"Number("1e-3")"#),
        ("1.5E+3", r#"Number("1.5E+3")"#),
        ("1..<3", "inclusive: false"),
        ("3d6", "Dice { count: 3, sides: 6 }"),
        ("d20", "Dice { count: 1, sides: 20 }"),
        ("d6x", r#"text: "d6x""#),
        ("d", r#"text: "d""#),
        ("[100,200,300]", r#"Number("200")"#),
        ("weighted {1=>5,100-p=>3}", r#"Number("100")"#),
    ]);
}

#[test]
fn a_line_ends_a_statement_unless_it_plainly_goes_on() {
    same(&[
        ("a\n-b", "a; -b"),
        ("a\n(b)", "a; b"),
        ("a\n[b]", "a; [b];"),
        ("a +\n\n # why\n b", "a + b"),
        ("(a\n + b\n - c)", "a + b - c"),
        ("f(\n a,\n b:\n c,\n)", "f(a, b: c)"),
        ("[a\n - b]", "[a - b]"),
        ("f({ a\n-b })", "f({ a; -b })"),
        ("let x:\n Int =\n 1", "let x: Int = 1"),
        ("if a { b }\nelse if c { e }\n\nelse { f }", "if a { b } else if c { e } else { f }"),
        ("return\nx", "return; x"),
        ("for i in a { b } -c", "for i in a { b }; -c"),
        ("if a { b } c", "if a { b }; c"),
        ("#> odds 'x' => error\n1 # one", "1"),
    ]);
}

#[test]
fn arms_may_be_statements() {
    same(&[
        (
            "match x {\n A | B =>\n y += 1\n 1..3 => { a; b }\n -1 => return,\n _ => tally t -= 2\n}",
            "match x { A | B => y += 1, 1..3 => { a; b }, -1 => return, _ => tally t += -2 }",
        ),
        (r#"match x { "a" => require c, "b" => 1 }"#, "match x { \"a\" => require c\n \"b\" => 1 }"),
        (r#"match x { A => require c, "m", B => 1 }"#, "match x { A => require c,\n \"m\"\n B => 1 }"),
        (r#"match x { "a" => row "c": 1, "b" => 1 }"#, "match x { \"a\" => row \"c\": 1\n \"b\" => 1 }"),
        ("weighted { 1 => 0, 50% => d20, }", "weighted {\n 1 => 0\n 50% => d20\n}"),
    ]);
    holds(&[("match x { _ => 1 }", "alternatives: []"), (r#"require c, "m""#, r#"message: [Literal("m")]"#)]);
}

#[test]
fn each_form_gives_its_node() {
    holds(&[
        ("x.f(y)", r#"is_method: true, args: [Argument { name: None, value: Expr { kind: Name(Name { text: "x""#),
        ("F(..other, hp: 1)", r#"base: Some(Expr { kind: Name(Name { text: "other""#),
        ("[0; Move]", "Repeat"),
        ("[A | B: 30, 1..2: 1, _: 0]", "Keyed"),
        ("Level[skill, 20]", "Index"),
        ("if let y = x { y }", r#"binding: Some(Name { text: "y""#),
        ("var x: [Int?; 3]? = none", "Optional(Type { kind: Array { element: Type { kind: Optional"),
        ("a.b[0] *= 2", "op: Some(Mul)"),
        ("for x in 0..9 by 3 where x > 1 { continue }", "filter: Some"),
        ("while true { break }", "Break"),
        ("choose m in Move where m != A", "filter: Some"),
        ("tally damage[move] += 1", "key: Some"),
        (r#"fault "no" at shield"#, r#"input: Some(Name { text: "shield""#),
        (r#"note "a""#, "Note"),
        (r#"show "a": 5% as percent"#, r#"format: Some(Name { text: "percent""#),
        (r#"show "a": table(max: "b", top: 3) { }"#, "curve: false, options: [Argument"),
        (r#"show "a": curve { }"#, "curve: true, options: []"),
        (r#"show "a": table(1)"#, "Show(Cell"),
        (r#"show "a": optimize(e) for a in A, b in B where c"#, "filter: Some"),
        ("show \"a\": optimize(e)\n  for a in A", "bindings: [(Name"),
        ("show \"a\": e\nfor a in A { }", "For {"),
    ]);
    same(&[("row \"a\": 1,\n \"b\": 2 as whole,\n", r#"row "a": 1, "b": 2 as whole"#)]);
}

#[test]
fn unreserved_words_are_names() {
    let words = "struct enum table strategy claim erratum use calc by as at from row show note fault curve \
                 because override assumed elif int 体力 сила नाम";
    for word in words.split(' ') {
        let text =
            format!("var {word} = 1\n{word} += {word}\n{word}\n{word}({word}: {word}.{word})\n1..{word}\n{word}");
        assert_eq!(expression(&text), expression(&text.replace(word, "zzz")).replace("zzz", word));
    }
}

#[test]
fn texts_hold_values_whose_spans_point_into_the_file() {
    let text = r#""{{a}} \"é\" {if b { "x{c}" } else { "}}" }}# {e}""#;
    let (tree, diagnostics) = parse_expression(FileId(0), text);
    assert_eq!(diagnostics, []);
    let ExprKind::Block(statements) = tree.kind else { panic!() };
    let ExprKind::Text(parts) = &statements[0].kind else { panic!() };
    let shown = parts.iter().map(|part| match part {
        TextPart::Literal(literal) => literal,
        TextPart::Value(value) => &text[value.span.start as usize..value.span.end as usize],
    });
    assert_eq!(shown.collect::<Vec<_>>(), ["{a} \"é\" ", r#"if b { "x{c}" } else { "}}" }"#, "# ", "e"]);
    holds(&[(r#""""#, "Text([])"), (r#""a\b""#, r#"Literal("a\\b")"#)]);
}

#[test]
fn pasted_text_reads_as_the_clean_text() {
    same(&[
        ("a\r\nb\rc # x\re", "a; b; c; e"),
        ("\u{feff}let\u{a0}x\t=\u{202f}\u{200b}1\u{200b}%", "let x = 1%"),
        ("le\u{200b}t dam\u{ad}age = 3\u{200b}d6", "let damage = 3d6"),
        ("−a – b × c ÷ 1e−3", "-a - b * c / 1e-3"),
        ("a ≤ b or a ≥ b or a ≠ b", "a <= b or a >= b or a != b"),
        ("a −= 1; a ×= 2", "a -= 1; a *= 2"),
        ("say “Red\u{a0}Snail {f(“x”)}”", r#"say "Red Snail {f("x")}""#),
        ("cre\u{300}me == \"e\u{301}\"", "crème == \"é\""),
        ("„a“", r#""a""#),
    ]);
    holds(&[("\"a “b” × c\"", "a “b” × c")]);
}
