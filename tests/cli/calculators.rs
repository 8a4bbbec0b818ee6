//! Calculators as subcommands.

use crate::{Desk, assert_has, finish};
use serde_json::json;

#[test]
fn without_a_name_the_calculators_are_listed() {
    let out = Desk::new().run("calc game.rules").out;
    assert_has(&out, &["A small game.", "big-blow", "What a blow deals.", "duel()"]);
    assert!(!out.contains("second sentence"));
}

#[test]
fn names_and_flags_match_in_any_case_and_spacing() {
    let desk = Desk::new();
    for line in [
        "calc game.rules big_blow --base-strength 20 --grip 'two hands'",
        "game.rules BIG-BLOW --Base_Strength=20 --shield no --grip TWOHANDS",
        "calc --set ogre_die=1 game.rules BigBlow --grip two-hands --base_strength 20",
    ] {
        let figures = &desk.json(line)["figures"];
        assert_eq!((&figures["bonus"], &figures["damage_rolled"]), (&json!(5), &json!(7.0)), "{line}");
    }
}

#[test]
fn a_table_is_ranked_and_cut() {
    let answer = Desk::new().json("game.rules big-blow");
    let sides: Vec<_> = answer["figures"]["best_dice"].as_array().unwrap().iter().map(|row| &row["sides"]).collect();
    assert_eq!(sides, [12, 8]);
    assert_eq!(answer["parts"][2]["answer"]["left_out"], 1);
    assert_eq!(answer["parts"][1]["answer"]["method"], "exact");
}

#[test]
fn an_input_named_like_a_common_flag_has_its_own() {
    assert_eq!(Desk::new().json("game.rules big-blow --input-table -7")["figures"]["bonus"], -5);
}

#[test]
fn help_is_made_from_the_declaration() {
    let out = Desk::new().run("game.rules big-blow --help").out;
    assert_has(
        &out,
        &["What a blow deals.", "--base-strength", "Your strength. [1 to 40] [default: 8]", "OneHand, TwoHands"],
    );
}

#[test]
fn typos_get_suggestions() {
    let desk = Desk::new();
    for (line, status, suggestion) in [
        ("game.rules big-blwo", 2, "big_blow"),
        ("game.rules big-blow --sheild", 2, "--shield"),
        ("game.rules big-blow --grip twohnds", 1, "Two"),
    ] {
        let ran = desk.run(line);
        assert_eq!(ran.status, status, "{line}");
        assert_has(&ran.err, &[suggestion]);
    }
}

#[test]
fn every_fault_is_listed_with_its_flag() {
    let ran = Desk::new().run("game.rules big-blow --shield --grip twohands --base-strength 3");
    assert_eq!((ran.status, ran.out.as_str()), (1, ""));
    assert_has(&ran.err, &["a free hand (--shield)", "two hands (--base-strength)"]);
}

#[test]
fn house_rules_go_on_top() {
    let desk = Desk::new()
        .with("base.rules", "fn bonus() { 1 }\ncalc sum() { show \"Sum\": 10 + bonus() }")
        .with("house.rules", "use \"base.rules\"\noverride fn bonus() { original() + 4 }");
    assert_eq!(desk.json("base.rules sum -r house.rules")["figures"]["sum"], 15);
}

#[test]
fn a_roll_too_large_to_work_out_is_sampled() {
    let rules =
        "calc walk() { show \"Far\": { var x = 0; var y = 0; for _ in 1..12 { x += d1000; y += x mod d100 }; x + y } }";
    let answer = &Desk::new().with("walk.rules", rules).json("walk.rules walk")["parts"][0]["answer"];
    assert_eq!(answer["method"], "sampled");
    assert!(answer["stderr"].as_f64().unwrap() > 0.0);
}

#[test]
fn the_shell_completes_calculators_flags_and_values() {
    let desk = Desk::new();
    let complete = |words: &str| {
        let mut command = desk.command(&format!("-- theorycraft {words}"));
        let index = words.split(' ').count().to_string();
        finish(command.env("THEORYCRAFT_COMPLETE", "bash").env("_CLAP_COMPLETE_INDEX", index).env("_CLAP_IFS", " "), "")
            .out
    };
    assert_eq!(complete("sol"), "solve");
    assert_eq!(complete("odds -r game"), "game.rules");
    assert_eq!(complete("calc game.rules b"), "big-blow");
    assert_eq!(complete("game.rules big-blow --base"), "--base-strength");
    assert_eq!(complete("game.rules big-blow --grip T"), "twohands");
    assert_has(&desk.run("completions bash").out, &["THEORYCRAFT_COMPLETE"]);
}
