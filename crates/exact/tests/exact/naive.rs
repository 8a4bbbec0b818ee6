//! `odds` against following every path with the reference interpreter.

use crate::support::*;
use std::collections::{BTreeMap, HashMap};
use theorycraft_exact::{Exact, Precision, Questions};
use theorycraft_ir::{BigRatio, Control, Machine, NoQuestions, Num, Pause, Program, Roll, Severity};

/// Counts every way for the dice to fall.
fn outcomes(roll: &Roll<Num>) -> Vec<(i64, BigRatio)> {
    let weights: Vec<(i64, BigRatio)> = match roll {
        Roll::Uniform { low, high } => (low.as_int()..=high.as_int()).map(|value| (value, BigRatio::ONE)).collect(),
        Roll::Dice { count, sides } => {
            return outcomes(&Roll::Keep { highest: true, keep: *count, count: *count, sides: *sides });
        }
        Roll::Keep { highest, keep, count, sides } => {
            let (count, sides) = (count.as_int() as u32, sides.as_int());
            let mut ways = BTreeMap::new();
            for throw in 0..sides.pow(count) {
                let mut faces: Vec<i64> = (0..count).map(|die| throw / sides.pow(die) % sides + 1).collect();
                faces.sort_by_key(|&face| if *highest { -face } else { face });
                *ways.entry(faces[..keep.as_int() as usize].iter().sum()).or_insert(0) += 1;
            }
            ways.into_iter().map(|(sum, ways)| (sum, ratio(ways, 1))).collect()
        }
        Roll::Chance { odds, out_of } => {
            let p = (odds.to_big() / ratio(*out_of, 1)).clamp(BigRatio::ZERO, BigRatio::ONE);
            vec![(0, BigRatio::ONE - &p), (1, p)]
        }
        Roll::Binomial { .. } | Roll::Hypergeometric { .. } => unreachable!("the library's tests cover pools"),
        Roll::Weighted(weights) => (0..).zip(weights.iter().map(|weight| weight.to_big())).collect(),
    };
    let total = weights.iter().fold(BigRatio::ZERO, |sum, (_, weight)| sum + weight);
    weights
        .into_iter()
        .filter(|(_, weight)| !weight.is_zero())
        .map(|(value, weight)| (value, weight / &total))
        .collect()
}

enum Naive {
    Odds(HashMap<Vec<Num>, BigRatio>, Vec<BigRatio>),
    Fails,
    TooManyPaths,
}

fn enumerate(program: &Program, mut paths: usize) -> Naive {
    let (mut results, mut tallies) = (HashMap::new(), vec![BigRatio::ZERO; program.tallies.len()]);
    let (mut open, control) = (vec![(Machine::new(program, &[]), BigRatio::ONE)], Control::default());
    while let Some((mut machine, p)) = open.pop() {
        let replies = match machine.advance(program, &NoQuestions, &control) {
            Ok(Pause::Roll { roll, .. }) => outcomes(&roll),
            Ok(Pause::Choose { advised, .. }) => vec![(advised, BigRatio::ONE)],
            Ok(Pause::Done(result)) => {
                tallies
                    .iter_mut()
                    .zip(&machine.tallies)
                    .for_each(|(sum, &total)| *sum += &p * BigRatio::try_from(total).unwrap());
                *results.entry(result).or_default() += p;
                continue;
            }
            _ => return Naive::Fails,
        };
        let Some(left) = paths.checked_sub(replies.len()) else { return Naive::TooManyPaths };
        paths = left;
        for (reply, chance) in replies {
            open.push((machine.clone(), &p * chance));
            open.last_mut().unwrap().0.resume(reply);
        }
    }
    Naive::Odds(results, tallies)
}

/// Says whether the program was small enough to check.
fn check(body: &str, paths: usize) -> bool {
    let program = compile("", body, None);
    let odds = |precision| Exact::new(&program).odds(&[], precision, &Questions::default(), &Control::default());
    match enumerate(&program, paths) {
        Naive::TooManyPaths => return false,
        Naive::Fails => assert_eq!(odds(Precision::Doubles).expect_err(body).severity, Severity::Error, "{body}"),
        Naive::Odds(results, tallies) => {
            let (exact, rough) = (odds(Precision::Fractions).expect(body), odds(Precision::Doubles).expect(body));
            assert_eq!((exact.outcomes.len(), rough.outcomes.len()), (results.len(), results.len()), "{body}");
            assert_eq!((rough.cut, rough.never_ends.value), (0.0, 0.0), "{body}");
            for (exact, rough) in exact.outcomes.iter().zip(&rough.outcomes) {
                assert_eq!(exact.p.fraction.as_ref(), results.get(&exact.scalars), "{body}");
                assert!(exact.scalars == rough.scalars && is_near(rough.p.value, exact.p.value), "{body}");
            }
            for ((exact, rough), naive) in exact.tallies.iter().zip(&rough.tallies).zip(tallies) {
                assert_eq!(exact.fraction, Some(naive), "{body}");
                assert!((rough.value - exact.value).abs() < 1e-9, "{body}");
            }
        }
    }
    true
}

const NAMES: [&str; 3] = ["a", "b", "c"];

fn roll(random: &mut Random) -> String {
    let (small, large) = (random.int(1, 4), random.int(5, 45));
    match random.int(0, 9) {
        0 | 1 => format!("uniform({small}, {large})"),
        2 => format!("{small} * uniform(1, {large})"),
        3 => format!("dice({}, {})", random.int(0, 3), small + 1),
        4 => format!("{}({}, 3, {small})", random.pick(&["highest", "lowest"]), random.int(0, 3)),
        5 => format!("weighted {{ {small} => 0, 0 => 99, 1.5 => {large}, 2 => d2 }}"),
        6 => format!("floor(uniform(1, {large}) * 0.7)"),
        7 => format!("(if chance({large}%) {{ 0 }} else {{ d{} }})", small + 1),
        _ => format!("d{}", small + 1),
    }
}

fn number(random: &mut Random, depth: u32) -> String {
    let name = random.pick(&NAMES);
    match random.int(0, if depth == 0 { 2 } else { 10 }) {
        0 => random.int(-3, 30).to_string(),
        1 | 2 => name.into(),
        3 => roll(random),
        4..=6 => format!("({} {} {})", number(random, depth - 1), random.pick(&["+", "-"]), number(random, depth - 1)),
        7 | 8 => {
            format!("{}({}, {})", random.pick(&["min", "max"]), number(random, depth - 1), number(random, depth - 1))
        }
        9 => format!("({name} {} {})", random.pick(&["*", "//", "mod"]), random.int(2, 5)),
        _ => format!("[{name}, 7, {}][abs({}) mod 3]", random.pick(&NAMES), number(random, depth - 1)),
    }
}

fn condition(random: &mut Random) -> String {
    match random.int(0, 7) {
        0 => format!("chance({} / 7)", number(random, 0)),
        _ => {
            format!("{} {} {}", number(random, 1), random.pick(&["<", "<=", ">", ">=", "==", "!="]), number(random, 0))
        }
    }
}

fn statement(random: &mut Random, depth: u32) -> String {
    let name = random.pick(&NAMES);
    let inner = |random: &mut Random| statement(random, depth - 1);
    match random.int(0, if depth == 0 { 6 } else { 13 }) {
        0 | 1 => format!("{name} {} {}", random.pick(&["+=", "-="]), roll(random)),
        2 => format!("{name} = {}({}, {name} - {})", random.pick(&["min", "max"]), number(random, 0), roll(random)),
        3 | 4 => format!("{name} = {}", number(random, 2)),
        5 => format!("tally t += {} / 4", number(random, 1)),
        6 => format!("x = x * 0.5 + {}", number(random, 0)),
        7 | 8 => format!("if {} {{ {} }} else {{ {} }}", condition(random), inner(random), inner(random)),
        9 => format!("for _i in 0..<clamp({name}, 0, 2) {{ {} }}", inner(random)),
        10 => format!("if {} {{ return [a, 0, 0] }}", condition(random)),
        11 => format!("if {name} > {} {{ b = 100 // (c - a) }}", random.int(10, 60)),
        _ => {
            let step = random.pick(&["2", "d2", "1 + int(a < b)"]);
            format!("var n = clamp({name}, 1, 4); while n > 0 {{ n -= {step}; {}; {} }}", inner(random), inner(random))
        }
    }
}

#[test]
fn random_programs_agree() {
    let checked = seeds(150).filter(|&seed| {
        let random = &mut Random::new(seed);
        let statements: Vec<String> =
            (0..random.int(1, 4)).map(|_| format!("if true {{ {} }}", statement(random, 2))).collect();
        let start =
            format!("var a = uniform(1, {}); var b = {}; var c = 5; var x: Num = 1", random.int(1, 70), roll(random));
        let result = random.pick(&["[a, b, c]", "[a, 0, 0]", "[a + b, floor(x), 0]", "[int(a > c), b, 0]"]);
        check(&format!("{start}\n{}\n{result}", statements.join("\n")), 12_000)
    });
    assert!(checked.count() >= 60);
}

#[test]
fn every_small_roll_agrees() {
    for (count, sides) in (0..=5).flat_map(|count| (1..=6).map(move |sides| (count, sides))) {
        for (keep, which) in (0..=count).zip(["highest", "lowest"].iter().cycle()) {
            assert!(check(&format!("{which}({keep}, {count}, {sides})"), 100));
        }
    }
}

#[test]
fn convolutions_and_windows_agree() {
    for body in [
        "uniform(1, 60) + uniform(-30, 40)",
        "3 * uniform(1, 40) - 2 * uniform(1, 50)",
        "var t = 3d4 + 100 * d3; t += weighted { 1 => 0, 2 => uniform(500, 560), 1 => floor(uniform(40, 90) * 0.7) }; t",
        "var hp = uniform(60, 120); let hit = uniform(20, 100); hp = max(0, hp - hit); tally dealt += hit; hp",
        "var hp = uniform(75, 80); while hp > 0 { hp -= uniform(35, 110); tally swings += 1 }; hp",
        "var hp = 150; while hp > 0 { hp -= 2 * uniform(30, 60); if hp * 2 < 9 { tally low += -1 } }; hp",
        "var hp = 30 + d40; var n = 0; while hp > 0 { hp -= uniform(25, 55); n += 1 }; n",
        "var t = d20; for _i in 1..d2 { let a = d8; let b = d6; t -= max(a, b) }; t",
    ] {
        assert!(check(body, 100_000), "{body}");
    }
}

#[test]
fn words_near_overflow_share_no_template() {
    assert!(check(
        "var a = weighted { 1 => uniform(1, 60), 1 => 9223372036854775800 }; a += uniform(1, 30); a > 0",
        9_999
    ));
    assert!(check("var a = weighted { 1 => uniform(1, 60), 1 => 9223372036854775700 }; a += uniform(1, 30); a", 9_999));
}
