//! Rules past a limit are refused with a short message by every command, under a cap of 2 GiB.

use crate::{Desk, assert_has, finish};
use std::process::{Command, Stdio};

fn numbered(lines: std::ops::RangeInclusive<usize>, line: impl Fn(usize) -> String) -> String {
    lines.map(|number| line(number) + "\n").collect()
}

/// `rules` define `f()`.
#[track_caller]
fn refused(rules: &str, message: &str) {
    let desk = Desk::new().with("big.rules", &format!("{rules}\nclaim \"runs\": f() == f()"));
    for line in ["odds -r big.rules 'f()'", "sim -r big.rules 'f()'", "solve -r big.rules 'f()'", "audit big.rules"] {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("ulimit -d 2097152; exec \"$0\" {line}"), env!("CARGO_BIN_EXE_theorycraft")]);
        let ran =
            finish(shell.current_dir(&desk.0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()), "");
        let said = ran.err + &ran.out;
        assert_eq!(ran.status, 1, "{line}: {said}");
        assert_has(&said, &[message]);
        assert!(said.len() < 8_000, "{line} said {} bytes", said.len());
    }
}

#[test]
fn deep_brackets() {
    refused(&format!("fn f() {{ {}1{} }}", "(".repeat(50_000), ")".repeat(50_000)), "nested too deeply");
}

#[test]
fn a_long_sum() {
    refused(&format!("fn f() {{ 1{} }}", " + 1".repeat(300_000)), "too long");
}

#[test]
fn functions_that_each_call_the_one_before_twice() {
    let doubling = numbered(1..=60, |n| format!("fn f{n}() {{ f{0}() + f{0}() }}", n - 1));
    refused(&format!("fn f0() {{ d2 }}\n{doubling}fn f() {{ f60() }}"), "too large once every call is inlined");
}

#[test]
fn structs_that_each_hold_the_one_before_twice() {
    let doubling = numbered(1..=60, |n| format!("struct S{n} {{ a: S{0} = S{0}(), b: S{0} = S{0}() }}", n - 1));
    refused(&format!("struct S0 {{}}\n{doubling}fn f() {{ S60() == S60() }}"), "too large");
}

#[test]
fn a_huge_array() {
    refused("fn f() { [0; 10_000_000_000][0] }", "too large");
}

#[test]
fn too_many_dice() {
    refused("fn f() { dice(10^9, 10^9) }", "too many dice");
}

#[test]
fn recursion() {
    refused("fn f() -> Int { g() }\nfn g() -> Int { f() }", "recursion");
    refused("fn g(x) { g([x]) }\nfn f() { g(1) }", "nested too deeply");
}

#[test]
fn constants_that_define_each_other() {
    refused("let a = b\nlet b = a\nfn f() { a }", "defined in terms of itself");
}

#[test]
fn an_endless_constant() {
    refused("let a = { var n = 0; while n >= 0 { n = 1 - n }; n }\nfn f() { a }", "still going");
    refused("let a = mean({ var n = d2; while n >= 0 { n = 2 - n }; n })\nfn f() { a }", "never end");
}

#[test]
fn too_many_fields() {
    refused(
        &format!("struct S {{\n{}}}\nfn f() {{ S().a1 }}", numbered(1..=20_000, |n| format!("a{n}: Int = 1"))),
        "too many fields",
    );
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let rules = format!("fn f() {{\n{}}}", numbered(1..=20_000, |n| format!("let a{n} = b{n}")));
    let ran = Desk::new().with("big.rules", &rules).run("check big.rules");
    assert_eq!((ran.status, ran.err.matches("unknown name").count()), (1, 100));
}
