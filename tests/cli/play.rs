//! Playing from piped input.

use crate::{Desk, Ran, assert_has, finish};
use serde_json::{Value, json};

fn play(expression: &str, flags: &str, input: &str) -> Ran {
    finish(&mut Desk::new().command(&format!("play '{expression}' -r game.rules {flags}")), input)
}

fn last_turn(input: &str) -> Value {
    serde_json::from_str(&play("duel()", "--seed 3 --set ogre_die=1 --json", input).out).unwrap()
}

#[test]
fn an_option_goes_by_number_or_name() {
    assert_eq!(last_turn("3\ndrink up\nATT\n")["choices"], json!([2, 1, 0]));
}

#[test]
fn undo_is_a_replay() {
    assert_eq!(last_turn("wait\nattack\nundo\nundo\nundo\nattack\n"), last_turn("attack\n"));
}

#[test]
fn an_illegal_option_changes_nothing() {
    assert_eq!(last_turn("drink\ndrink\n9\n\n")["choices"], json!([1]));
    assert_has(&play("duel()", "", "atack\n").err, &["`Attack`"]);
}

#[test]
fn the_panel_has_bars_and_badges() {
    assert_has(
        &play("duel()", "--set ogre_die=1", "wait\n").out,
        &["hp ██████████████████·· 9 / 10", "[stunned]", "potions 1"],
    );
}

#[test]
fn it_ends_cleanly_with_the_input_or_the_fight() {
    for (input, has_ended) in [("", false), ("quit\nattack\n", false), (&"attack\n".repeat(50), true)] {
        let ran = play("duel()", "", input);
        assert_eq!((ran.status, ran.err.as_str(), ran.out.contains("Result")), (0, "", has_ended));
    }
}

#[test]
fn worth_is_exact_in_a_small_fight() {
    let out = play("choose dice_count in 1..2; dice(dice_count, 6) >= 6", "", "worth\n2\n").out;
    assert_has(&out, &["(exact)", "16.67%", "72.22%", "Result"]);
}

#[test]
fn worth_is_sampled_past_the_limit() {
    assert_has(&play("duel()", "--max-states 10", "worth\n").out, &["sampled", "±"]);
}
