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

#[test]
fn sampled_worth_follows_the_coach_or_a_strategy_that_it_cannot_beat() {
    let rules = "
        fn climb() -> Int {
            var height = 0
            for _step in 1..3 { choose stride in 0..2; height += stride * d6 }
            height
        }
        strategy slow for climb { 1 }
        strategy fast for climb { 2 }
    ";
    let worths = |flags: &str| {
        let line = format!("play 'climb()' -r climb.rules --max-states 3 {flags}");
        finish(&mut Desk::new().with("climb.rules", rules).command(&line), "worth\n").out
    };
    let first_worth = |out: &str| {
        let row = out.lines().find(|line| line.starts_with("  0 ") && line.contains('±')).unwrap();
        row.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap()
    };
    assert_has(&worths(""), &["`fast`"]);
    assert!((first_worth(&worths("")) - 14.0).abs() < 0.1);
    assert!((first_worth(&worths("--strategy slow")) - 7.0).abs() < 0.1);
    assert_has(&worths("--min result"), &["the coach's play", "0 (coach's pick)", " 3.498 ±"]);
}

#[test]
fn a_strategy_for_another_class_is_one_error() {
    let ran = Desk::new().run("play -r dragonfable 'warrior_fight()' --strategy mage_thorns");
    assert_has(&ran.err, &["`mage_thorns` is not written for this choice", "WarriorSkill"]);
    assert_eq!(ran.err.matches("error").count(), 1);
}

#[test]
fn a_sampled_worth_is_marked_best_only_for_a_clear_lead() {
    let marks = |bonus: &str| {
        let fight =
            format!("choose side in 0..2; let luck = if side == 0 {{ d100 }} else {{ 101 - d100 }}; luck + {bonus}");
        play(&fight, "--max-states 1 --strategy 0", "worth\n").out
    };
    assert_has(&marks("side / 100"), &["sampled", "0 (strategy's pick)"]);
    assert_has(&marks("side * 10"), &["sampled", "2 (best)"]);
}
