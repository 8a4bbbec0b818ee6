//! What random programs seldom show: the generator's words, long runs, stopping, questions and deoptimisation.

use crate::generate::fraction;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng as _, SeedableRng};
use std::sync::Arc;
use theorycraft_ir::*;
use theorycraft_jit::Jit;
use theorycraft_sampler::{Runner, Sampler};

fn returning(mut out: Builder, result: Vec<Operand>) -> Sampler {
    out.program.result = Shape::Array { element: Shape::Num.into(), len: result.len(), keys: None };
    out.exit(Exit::Return(result));
    Sampler::new(&out.finish(), &Jit)
}

fn parameter(out: &mut Builder) -> Slot {
    let slot = out.slot(Kind::Int);
    out.program.params.push(slot);
    slot
}

/// Takes one step more than its argument.
fn countdown() -> Sampler {
    let mut out = Builder::default();
    let (left, head, done, span) = (parameter(&mut out), out.block(), out.block(), Span::default());
    out.jump(head);
    out.enter(head);
    out.push(Instr::Step { bounded: false, span });
    let goes_on = out.binary(BinaryOp::NotEqual, Kind::Int, left.into(), Operand::int(0), span);
    out.push(Instr::Binary {
        to: left,
        op: BinaryOp::Sub,
        kind: Kind::Int,
        left: left.into(),
        right: Operand::int(1),
        span,
    });
    out.branch(goes_on, head, done);
    out.enter(done);
    returning(out, Vec::new())
}

#[test]
fn inlined_generator_is_xoshiro256_plus_plus() {
    // The first size is drawn inline and the second, by rejection that never rejects, in the host.
    let bits = [32, 63].repeat(50);
    let mut out = Builder::default();
    let uniform =
        |bits: &u32| Roll::Uniform { low: Operand::int(0), high: Operand::int((u64::MAX >> (64 - bits)) as i64) };
    let rolls = bits.iter().map(|bits| out.roll(uniform(bits), Span::default())).collect();
    let (native, control) = (returning(out, rolls), Control::default());
    let mut runner = Runner::new(&native, &NoQuestions, &control);
    for run in 0..20 {
        let seed: Vec<u8> = Rng::state_for_run(7, run).iter().flat_map(|word| word.to_le_bytes()).collect();
        let mut reference = Xoshiro256PlusPlus::from_seed(seed.try_into().unwrap());
        let expected: Vec<Num> =
            bits.iter().map(|bits| Num::int((reference.next_u64() >> (64 - bits)) as i64)).collect();
        assert_eq!(runner.run(&[], 7, run).unwrap().0, expected);
    }
    assert_eq!(runner.interpreted_runs(), 0);
}

#[test]
fn steps_are_counted_exactly_across_polls() {
    let native = countdown();
    for max_steps in [1, 65_535, 65_536, 65_537, 200_000] {
        let control = Control::new(Limits { max_steps, ..Limits::default() });
        let mut runner = Runner::new(&native, &NoQuestions, &control);
        assert!(runner.run(&[Num::int(max_steps as i64 - 1)], 0, 0).is_ok());
        assert_eq!(runner.interpreted_runs(), 0);
        assert_eq!(runner.run(&[Num::int(max_steps as i64)], 0, 0).unwrap_err().severity, Severity::Limit);
    }
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn an_endless_run_can_be_stopped() {
    let (native, control) = (countdown(), Control::new(Limits { max_steps: u64::MAX, ..Limits::default() }));
    std::thread::scope(|scope| {
        let running =
            scope.spawn(|| Runner::new(&native, &NoQuestions, &control).run(&[Num::int(-1)], 0, 0).unwrap_err());
        control.stop();
        assert_eq!(running.join().unwrap().severity, Severity::Cancelled);
    });
}

#[test]
fn questions_get_reduced_arguments_and_may_fail() {
    struct Reciprocal;
    impl Oracle for Reciprocal {
        fn answer(&self, question: &Arc<Question>, args: &[Num], _: &Control) -> Result<Num, Diagnostic> {
            let [top, bottom] = args[0].words();
            if top == 0 { Err(Diagnostic::error(question.span, "zero")) } else { Ok(Num::from_words([bottom, top])) }
        }
    }
    let mut out = Builder::default();
    let (x, span) = (parameter(&mut out), Span::default());
    let tenth = out.binary(BinaryOp::Div, Kind::Num, x.into(), Operand::int(10), span);
    let question = Arc::new(Question { kind: QuestionKind::Mean, program: Program::default(), advisor: None, span });
    let answer = out.define(Kind::Num, |to| Instr::Ask { to, question, args: vec![tenth] });
    let (native, control) = (returning(out, vec![answer]), Control::default());
    let mut runner = Runner::new(&native, &Reciprocal, &control);
    assert_eq!(runner.run(&[Num::int(4)], 0, 0).unwrap().0, [fraction(5, 2)]);
    assert_eq!(runner.run(&[Num::ZERO], 0, 0).unwrap_err().message, "zero");
    assert_eq!(runner.interpreted_runs(), 0);
}

#[test]
fn runs_that_outgrow_their_numerators_get_surer_code() {
    let mut out = Builder::default();
    let x = parameter(&mut out);
    let product = out.binary(BinaryOp::Mul, Kind::Num, x.into(), fraction(3, 4).into(), Span::default());
    let (native, control) = (returning(out, vec![product]), Control::default());
    let mut runner = Runner::new(&native, &NoQuestions, &control);
    for run in 0..100 {
        assert_eq!(runner.run(&[Num::int(1 << 62)], 0, run).unwrap().0, [Num::int(3 << 60)]);
    }
    assert!((1..10).contains(&runner.interpreted_runs()));
}

#[test]
fn a_run_lists_only_the_tally_cells_that_it_touches() {
    let mut out = Builder::default();
    let key = parameter(&mut out);
    out.program.tallies = vec![TallyCell { name: "t".into(), ..TallyCell::default() }; 10_000];
    for (first, amount) in [(0, 2), (0, -2), (0, 5), (1, 7)] {
        out.push(Instr::Tally { first, key: key.into(), amount: Operand::int(amount) });
    }
    let (native, control) = (returning(out, Vec::new()), Control::default());
    let mut runner = Runner::new(&native, &NoQuestions, &control);
    for key in [9_998, 0, 1, 1] {
        let (_, tallies) = runner.run(&[Num::int(key as i64)], 0, 0).unwrap();
        assert_eq!((tallies.cells_to_visit(), &tallies[key..key + 2]), (2, &[5.0, 7.0][..]));
        assert_eq!(tallies.iter().sum::<f64>(), 12.0);
    }
}
