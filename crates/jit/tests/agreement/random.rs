//! On random programs, the interpreter, the optimised program, the scaled one and native code agree run for run.

use crate::generate::{Generated, fraction, generate};
use theorycraft_ir::*;
use theorycraft_jit::Jit;
use theorycraft_optimizer::{optimize, scale};
use theorycraft_sampler::{Choice, MOST_DENSE_CELLS, RunOutput, Runner, Sampler};

/// The result, and the bits of the tallies.
type Ending = Result<(Vec<Num>, Vec<u64>), Diagnostic>;

/// The site's view, and the keys.
type Seen = (Vec<Option<Num>>, Vec<i64>);

struct Record {
    ending: Ending,
    next_word: u64,
    choices: Vec<Seen>,
}

fn control() -> Control {
    Control::new(Limits { max_steps: 60, ..Limits::default() })
}

fn ending(outcome: Result<RunOutput<'_>, Diagnostic>) -> Ending {
    let (result, tallies) = outcome?;
    let bits: Vec<u64> = tallies.iter().map(|total| total.to_bits()).collect();
    let mut visited = vec![0; bits.len()];
    tallies.for_each_nonzero(|cell, total| visited[cell] += total.to_bits());
    assert_eq!(visited, bits);
    assert_eq!(tallies.sum(1..bits.len()).to_bits(), tallies[1..].iter().sum::<f64>().to_bits());
    Ok((result.to_vec(), bits))
}

fn own_choice(keys: &[i64], made: usize) -> i64 {
    keys[made % keys.len()]
}

fn interpret(program: &Program, args: &[Num], run: u64, advised_only: bool) -> Record {
    let (mut machine, mut rng, mut choices) = (Machine::new(program, args), Rng::for_run(1, run), Vec::new());
    let control = control();
    let result = loop {
        match machine.advance(program, &NoQuestions, &control) {
            Ok(Pause::Roll { roll, .. }) => machine.resume(rng.roll(&roll)),
            Ok(Pause::Choose { advised, view, .. }) => {
                let keys: Vec<i64> = machine.offers().iter().map(|offer| offer.key).collect();
                machine.resume(if advised_only { advised } else { own_choice(&keys, choices.len()) });
                choices.push((view, keys));
            }
            Ok(Pause::Emit { .. }) => {}
            Ok(Pause::Done(result)) => break Ok(result),
            Err(error) => break Err(error),
        }
    };
    let outcome = result.as_deref().map(|result| (result, machine.tallies[..].into())).map_err(Clone::clone);
    Record { ending: ending(outcome), next_word: rng.word(), choices }
}

fn same_choices(actual: &[Seen], expected: &[Seen]) -> bool {
    let same_view = |a: &Seen, b: &Seen| a.0.iter().zip(&b.0).all(|(a, b)| a.is_none() || a == b);
    actual.len() == expected.len() && actual.iter().zip(expected).all(|(a, b)| a.1 == b.1 && same_view(a, b))
}

#[derive(Debug, Default)]
struct Counts {
    finished: u64,
    failed: u64,
    scaled: u64,
    interpreted: u64,
}

fn check(seed: u64, Generated { program, droppable }: &Generated, counts: &mut Counts) {
    let (optimized, native, control) = (optimize(program), Sampler::new(program, &Jit), control());
    let scaled = scale(&optimized);
    let mut runner = Runner::new(&native, &NoQuestions, &control);
    for run in 0..24 {
        let advised_only = run % 2 == 0 || !seed.is_multiple_of(3);
        let share = if run % 7 == 6 { Num::double(0.3).unwrap() } else { fraction(run as i64 - 5, 3) };
        let args = [Num::int(run as i64 % 9 - 2), share];
        let args = &args[..program.params.len()];
        let report = |what: &str, other: &Program| format!("{what}, seed {seed}, run {run}\n{program}\n{other}");
        let (expected, actual) =
            (interpret(program, args, run, advised_only), interpret(&optimized, args, run, advised_only));
        if let Some(scaled) = &scaled
            && let bet @ Record { ending: Ok(_), .. } = interpret(scaled, args, run, advised_only)
        {
            assert_eq!(
                (&bet.ending, bet.next_word),
                (&actual.ending, actual.next_word),
                "{}",
                report("scaled", scaled)
            );
            counts.scaled += 1;
        }
        if expected.ending.as_ref().is_err_and(|error| error.span.is_some_and(|span| droppable.contains(&span))) {
            continue;
        }
        assert_eq!(
            (&actual.ending, actual.next_word),
            (&expected.ending, expected.next_word),
            "{}",
            report("optimised", &optimized)
        );
        assert!(same_choices(&actual.choices, &expected.choices), "{}", report("views", &optimized));

        let (mut choices, interpreted_before) = (Vec::<Seen>::new(), runner.interpreted_runs());
        let mut chooser = |choice: Choice<'_>| {
            let view =
                choice.view.iter().zip(native.visible(0)).map(|(&entry, visible)| visible.then_some(entry.into()));
            choices.push((view.collect(), choice.keys.to_vec()));
            own_choice(choice.keys, choices.len() - 1)
        };
        let outcome = if advised_only { runner.run(args, 1, run) } else { runner.run_with(args, 1, run, &mut chooser) };
        assert_eq!(ending(outcome), expected.ending, "{}", report("native", &optimized));
        assert!(advised_only || same_choices(&choices, &expected.choices), "{}", report("chooser", &optimized));
        if expected.ending.is_ok() {
            counts.finished += 1;
            counts.interpreted += runner.interpreted_runs() - interpreted_before;
        } else {
            counts.failed += 1;
        }
    }
}

/// The rest of a run may start inside a loop, which gives graphs that the compiler never makes.
fn continuation(program: &Program) -> Option<Program> {
    let (mut machine, mut rng) = (Machine::new(program, &[Num::int(3), fraction(1, 2)]), Rng::for_run(2, 0));
    for _ in 0..4 {
        match machine.advance(program, &NoQuestions, &control()).ok()? {
            Pause::Roll { roll, .. } => machine.resume(rng.roll(&roll)),
            Pause::Choose { .. } => break,
            _ => return None,
        }
    }
    Some(machine.continuation(program))
}

#[test]
fn back_ends_agree_on_random_programs() {
    let cases = std::env::var("THEORYCRAFT_CASES").map_or(300, |cases| cases.parse().unwrap());
    let mut counts = Counts::default();
    for seed in 0..cases {
        let mut generated = generate(seed);
        if seed % 2 == 1 {
            generated
                .program
                .tallies
                .resize(4 * MOST_DENSE_CELLS, TallyCell { name: "t".into(), ..TallyCell::default() });
        }
        check(seed, &generated, &mut counts);
        if let Some(program) = continuation(&generated.program).filter(|_| seed % 4 == 1) {
            check(seed, &Generated { program, ..generated }, &mut counts);
        }
    }
    println!("{counts:?}");
    assert!(counts.finished > counts.failed && counts.failed > cases && counts.scaled > cases, "{counts:?}");
    // A double among the arguments costs each program a few replays before it gets surer code.
    assert!(counts.interpreted < counts.finished / 8, "{counts:?}");
}
