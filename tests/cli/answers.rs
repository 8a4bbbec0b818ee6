//! What answers say to a person.

use crate::{Desk, assert_has};

#[test]
fn nothing_uncertain_reads_as_0_or_100_per_cent() {
    let desk = Desk::new();
    for (line, headline) in [
        ("odds '30d6 > 30'", "Chance: > 99.9999% "),
        ("odds 'chance(99.997%)'", "Chance: 99.997% "),
        ("odds 'chance(1e-9)'", "Chance: 1e-7% "),
        ("odds '1000d6 == 1000'", "Chance: < 1e-300% "),
        ("odds '30d6 >= 30'", "Chance: 100% "),
        ("odds 'd6 > 6'", "Chance: 0% "),
        ("sim 'chance(1e-12)' --runs 1000", "Chance: < 0.3% "),
        ("sim 'not chance(1e-12)' --runs 1000", "Chance: > 99.7% "),
    ] {
        assert_has(&desk.run(line).out, &[headline]);
    }
}

#[test]
fn a_double_is_marked_and_a_fraction_given() {
    let desk = Desk::new();
    assert_has(&desk.run("odds 'sqrt(2)'").out, &["≈1.4142135623730951"]);
    assert_has(&desk.run("odds '2d6 == 7' --fractions").out, &["16.67% = 1/6"]);
}

#[test]
fn an_answer_lists_what_it_assumed_until_that_is_set() {
    let desk = Desk::new();
    assert_has(
        &desk.run("odds 'duel()' -r game.rules").out,
        &["ogre_die = 6", "How hard", "duel.move", "first legal option"],
    );
    let answer = desk.json("odds 'duel()' -r game.rules --set ogre_die=4 --strategy Attack");
    assert_eq!((answer["assumptions"].to_string(), answer["unguided_choices"].to_string()), ("[]".into(), "[]".into()));
}

#[test]
fn solve_names_the_states_in_which_a_strategy_goes_wrong() {
    let answer = Desk::new().json("solve 'trade()' -r game.rules --strategy true");
    let near = |key: &str, want: f64| (answer.pointer(key).unwrap().as_f64().unwrap() - want).abs() < 1e-9;
    assert!(near("/value", 4.25) && near("/strategy_value", 3.5) && near("/mistakes/0/regret", 2.5), "{answer:#}");
    let firsts: Vec<String> =
        answer["mistakes"].as_array().unwrap().iter().map(|each| each["state"].to_string()).collect();
    assert_eq!(firsts, [r#"{"first":1}"#, r#"{"first":2}"#, r#"{"first":3}"#]);
}

#[test]
fn a_trace_replays_the_runs_of_a_simulation() {
    let desk = Desk::new();
    let result = |run| desk.json(&format!("sim '100 * d100 + 3d6' --seed 7 --trace {run}"))["result"].as_f64().unwrap();
    assert_eq!(desk.json("sim '100 * d100 + 3d6' --seed 7 --runs 2")["mean"], (result(0) + result(1)) / 2.0);
    assert_has(&desk.run("sim 'duel()' -r game.rules --trace 0").out, &["> move: Attack", "d4 gives", "The ogre has"]);
}

#[test]
fn a_failing_trace_shows_how_it_got_there() {
    let ran = Desk::new().run("sim 'let x = d1; say \"x is {x}\"; 1 // (x - 1)' --trace 0");
    assert_eq!(ran.status, 1);
    assert_has(&ran.out, &["x is 1"]);
    assert_has(&ran.err, &["zero"]);
}

#[test]
fn check_reports_every_error_with_its_place() {
    let desk = Desk::new().with("bad.rules", "let a = nope\nfn f() -> Int { true }\n");
    let answer = desk.json("check bad.rules");
    let lines: Vec<u64> =
        answer["diagnostics"].as_array().unwrap().iter().map(|each| each["place"]["line"].as_u64().unwrap()).collect();
    assert_eq!((answer["ok"].as_bool(), lines), (Some(false), vec![1, 2]));
    assert_eq!(desk.run("check bad.rules").status, 1);
    assert_has(&desk.run("check game.rules").out, &["no errors"]);
}

#[test]
fn the_intermediate_form_is_printed() {
    assert_has(&Desk::new().run("ir 'd6 + 1'").out, &["roll", "return"]);
}
