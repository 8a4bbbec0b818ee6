//! On random rules, native code agrees with the interpreter run for run, and exact odds with an enumeration.
//!
//! `THEORYCRAFT_CASES` sets the number of programs.

#[path = "../common/mod.rs"]
mod common;
mod games;
mod generate;
mod helpers;
mod like_rounds;
mod plays;
mod pools;
mod rare_exits;
mod shapes;

use theorycraft_compiler::{Request, Setup};
use theorycraft_exact::{Exact, Figure, Precision, Questions};
use theorycraft_ir::{BigRatio, BinaryOp, Control, Diagnostic, Instr, Limits, Machine, Num, Program, Rng, UnaryOp};
use theorycraft_sampler::{Runner, Sampler};
use theorycraft_trials::BACKEND;

const RUNS: u64 = 20;
const MOST_PAUSES: usize = 4_000;

struct Case {
    /// Its seed and its rules.
    label: String,
    /// With the strategy compiled in.
    closed: Program,
    open: Program,
}

fn cases() -> impl Iterator<Item = Case> {
    let count = std::env::var("THEORYCRAFT_CASES").map_or(120, |count| count.parse().unwrap());
    (0..count).map(|seed| {
        let text = generate::generate(seed);
        let label = format!("seed {seed}\n{text}");
        let (rules, loaded) = common::load(vec![("random.rules".into(), text)], Setup::default());
        assert!(loaded.is_ok(), "{loaded:?}\n{label}");
        let [closed, open] = [false, true].map(|open_choices| {
            let strategy = (seed % 4 > 0).then(|| "plan".into());
            let request = Request { expression: "main()".into(), strategy, open_choices, ..Request::default() };
            rules.compile(&request, &Control::default()).unwrap_or_else(|errors| panic!("{errors:?}\n{label}")).program
        });
        Case { label, closed, open }
    })
}

/// The optimiser drops a sum that nothing needs, and its overflow with it. No other error may be lost.
fn may_vanish(error: &Diagnostic, program: &Program) -> bool {
    let is_that_sum = |instr: &Instr| match instr {
        Instr::Binary { op: BinaryOp::Add | BinaryOp::Sub, span, .. }
        | Instr::Unary { op: UnaryOp::Negate, span, .. } => error.span == Some(*span),
        Instr::Ask { question, .. } => may_vanish(error, &question.program),
        _ => false,
    };
    error.message.starts_with("overflow") && program.instrs().any(is_that_sum)
}

#[test]
fn native_code_agrees_with_the_interpreter() {
    let (control, mut finished, mut failed) = (Control::default(), 0, 0);
    for Case { label, closed, open } in cases() {
        let (natives, oracle) = ([&closed, &open].map(|program| Sampler::new(program, BACKEND)), Questions::default());
        let mut runners = natives.each_ref().map(|native| Runner::new(native, &oracle, &control));
        for run in 0..RUNS {
            let mut machine = Machine::new(&closed, &[]);
            let result = machine.finish(&closed, &mut Rng::for_run(3, run), &oracle, &control);
            if result.as_ref().is_err_and(|error| may_vanish(error, &closed)) {
                continue;
            }
            *if result.is_ok() { &mut finished } else { &mut failed } += 1;
            let expected = result.as_deref().map(|result| (result, machine.tallies[..].into())).map_err(Clone::clone);
            assert_eq!(runners[0].run(&[], 3, run), expected, "run {run} of {label}");
            assert_eq!(runners[1].run(&[], 3, run), expected, "open run {run} of {label}");
            let chosen = runners[1].run_with(&[], 3, run, &mut |choice| choice.advised);
            assert_eq!(chosen, expected, "chosen run {run} of {label}");
        }
    }
    println!("{finished} runs finished and {failed} failed");
    assert!(failed > 0 && finished > 4 * failed);
}

fn assert_close(actual: f64, expected: f64, floor: f64, label: &str) {
    assert!((actual - expected).abs() <= 1e-11 * expected.abs().max(floor), "{actual} is not {expected}: {label}");
}

fn assert_figure(actual: &Figure, expected: &BigRatio, label: &str) {
    assert_close(actual.value, expected.to_f64().value(), 0.0, label);
    assert!(
        actual.fraction.as_ref().is_none_or(|fraction| fraction == expected),
        "{actual:?} is not {expected}: {label}"
    );
}

#[test]
fn exact_odds_agree_with_an_enumeration() {
    // An enumeration that meets an error ends early, however many states the program has.
    let control = Control::new(Limits { max_states: 1_000_000, ..Limits::default() });
    let (mut seen, mut compared, mut in_fractions) = (0, 0, 0);
    for Case { label, closed, open } in cases() {
        let oracle = Questions::default();
        seen += 1;
        let Some(expected) = common::enumerate_within(&closed, &oracle, MOST_PAUSES).transpose() else { continue };
        for (program, precision) in [(&closed, Precision::Fractions), (&open, Precision::Doubles)] {
            let (odds, (chances, tallies)) =
                match (Exact::new(program).odds(&[], precision, &oracle, &control), &expected) {
                    (Ok(odds), Ok(expected)) => (odds, expected),
                    (Err(error), Ok(_)) => panic!("{error:?}: {label}"),
                    (odds, Err(error)) => {
                        assert!(odds.is_err() || may_vanish(error, program), "missed {error:?}: {label}");
                        continue;
                    }
                };
            assert_eq!((odds.outcomes.len(), odds.cut, odds.never_ends.value), (chances.len(), 0.0, 0.0), "{label}");
            for outcome in &odds.outcomes {
                let expected = chances.get::<Vec<Num>>(&outcome.scalars);
                assert_figure(&outcome.p, expected.unwrap_or_else(|| panic!("{outcome:?}: {label}")), &label);
            }
            let largest = tallies.iter().fold(1e3, |largest, tally| tally.abs().max(largest));
            odds.tallies
                .iter()
                .zip(tallies)
                .for_each(|(actual, &expected)| assert_close(actual.value, expected, largest, &label));
            compared += 1;
            in_fractions += usize::from(odds.outcomes[0].p.fraction.is_some());
        }
    }
    println!("of {seen} programs, {} were enumerated, {in_fractions} in fractions", compared / 2);
    assert!(compared > seen && in_fractions > seen / 3);
}
