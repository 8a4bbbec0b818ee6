//! Random loops of a rolled length, which the exact engine condenses, against every run of the rules as written.

use crate::common;
use theorycraft_compiler::{Request, Setup};
use theorycraft_exact::{Exact, Precision, Questions};
use theorycraft_ir::{Control, Rng};
use theorycraft_optimizer::{condense, optimize};

const ENDS: [&str; 5] = ["1..d3", "0..d3 - 2", "d2..3", "1..n", "1..a"];
const ROUNDS: [&str; 14] = [
    "if d3 == 1 { a += 1 }",
    "a -= if chance(30%) { 2 } else { -1 }",
    "if d2 == 1 { a += 1; b -= 3 }",
    "if d2 == 1 { continue }; b += 2",
    "seen[d3 - 1] += 1",
    "seen[d3 - 1] -= n",
    "seen[d2] = max(seen[0], 1)",
    "seen[d2 - 1] += seen[1] + 1",
    "a += d3",
    "if d2 == 1 { b = a }",
    "if d2 > a { a += 1 }",
    "if d3 == 1 { break }; b += 1",
    "if d2 == 1 { a += i }",
    "if d2 == 1 { n += 1 }",
];
const RESULTS: [&str; 5] = ["a * 100 + b", "seen[0] + 10 * a", "max(seen) + n", "seen[2] * seen[0] - b", "a + seen[1]"];

#[test]
fn condensed_loops_agree_with_their_rounds_one_by_one() {
    let rules = common::load(vec![("empty.rules".into(), String::new())], Setup::default()).0;
    let (control, oracle, mut condensed) = (Control::default(), Questions::default(), 0);
    for seed in 0..150 {
        let mut rng = Rng::for_run(20, seed);
        let mut any = |texts: &[&'static str]| texts[rng.word() as usize % texts.len()];
        let loops = [(); 2].map(|()| format!("for i in {} {{ {} }}", any(&ENDS), any(&ROUNDS))).join("; ");
        let expression = format!("var n = d2; var a = 0; var b = 1; var seen = [0; 3]; {loops}; {}", any(&RESULTS));
        let request = Request { expression: expression.clone(), ..Request::default() };
        let program = rules.compile(&request, &control).unwrap().program;
        let Some((expected, _)) = common::enumerate_within(&program, &oracle, 20_000).unwrap() else { continue };
        let odds = Exact::new(&program).odds(&[], Precision::Fractions, &oracle, &control).unwrap();
        let found: common::Enumerated =
            odds.outcomes.into_iter().map(|outcome| (outcome.scalars, outcome.p.fraction.unwrap())).collect();
        assert_eq!(found, expected, "{expression}");
        condensed += usize::from(condense(&optimize(&program)).is_some());
    }
    assert!(condensed > 75, "only {condensed} were condensed");
}
