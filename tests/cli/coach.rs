//! `coach`, and its plays as strategies.

use crate::{Desk, assert_has, finish};
use serde_json::{Value, json};

const REROLLS: &str = "
enum Move { Keep, Reroll, Discard }
let sides = 6
fn best_of(rolls: Int) -> Int {
    var left = rolls
    while true {
        let face = dice(1, sides)
        left -= 1
        choose move in Move where move != Reroll or left > 0
        if move == Keep { return face }
        if move == Discard { return 0 }
    }
}";

fn desk() -> Desk {
    Desk::new().with("dice.rules", REROLLS)
}

#[track_caller]
fn assert_near(figure: &Value, expected: f64) {
    assert!(figure.as_f64().is_some_and(|figure| (figure - expected).abs() < 1e-9), "{figure} is not {expected}");
}

#[test]
fn a_small_fight_is_solved_and_told_in_words() {
    // Keeping a 4 or more gives 5 half the time, and a fresh 3.5 otherwise.
    let answer = desk().json("coach 'best_of(2)' -r dice.rules");
    assert_eq!(
        (&answer["method"], &answer["runs"], &answer["unused"]),
        (&json!("exact"), &Value::Null, &json!(["Discard"]))
    );
    assert_near(&answer["value"], 4.25);
    assert_near(&answer["strategy_value"], 4.25);
    let [keep, reroll] = &answer["options"].as_array().unwrap()[..] else { panic!("{answer}") };
    assert_near(&keep["loss"], 4.25);
    assert_near(&reroll["loss"], 0.75);
    assert_eq!(reroll["when"], "When face is below 4, and only then.");
    assert_has(&desk().run("coach 'best_of(2)' -r dice.rules").out, &["Best mean: 4.25  (exact)", "Never needed"]);
}

#[test]
fn a_time_is_told_in_seconds() {
    let rules = "
        enum Move { Wait, Recast }
        enum Buff { Haste }
        struct Hero {
            level: Int = 1
            ## buff (ms)
            buffs: [Int; Buff]
        }
        fn fight() -> Bool {
            let hero = Hero(buffs: [500 * d8; Buff])
            choose move in Move
            (move == Recast) == (hero.buffs[Haste] < 2500)
        }";
    let answer = Desk::new().with("haste.rules", rules).json("coach 'fight()' -r haste.rules");
    let recast = answer["options"].as_array().unwrap().iter().find(|it| it["option"] == "Recast").unwrap();
    assert_eq!(recast["when"], "When hero buff (Haste) is below 2.5 s, and only then.");
}

#[test]
fn a_key_that_reads_like_a_unit_is_no_time() {
    let rules = "
        enum Move { Wait, Go }
        enum Side { n, s }
        fn fight() -> Bool {
            let guards: [Int; Side] = [d8 for _ in Side]
            choose move in Move
            (move == Go) == (guards[s] < 4)
        }";
    let answer = Desk::new().with("gate.rules", rules).json("coach 'fight()' -r gate.rules");
    let go = answer["options"].as_array().unwrap().iter().find(|it| it["option"] == "Go").unwrap();
    assert_eq!(go["when"], "When guards (s) is below 4, and only then.");
}

#[test]
fn best_plays_for_the_goal_and_for_each_build() {
    let desk = desk();
    assert_near(&desk.json("odds 'best_of(2)' -r dice.rules --strategy best")["mean"], 4.25);
    assert_near(&desk.json("odds 'best_of(2)' -r dice.rules --strategy best --min result")["mean"], 0.0);
    let sampled = desk.json("sim 'best_of(2)' -r dice.rules --strategy best");
    assert!((sampled["mean"].as_f64().unwrap() - 4.25).abs() < 4.0 * sampled["stderr"].as_f64().unwrap());
    let rows =
        &desk.json("sweep 'best_of(n)' -r dice.rules --strategy best --vary 'sides=[4, 6]' --vary n=2..3")["rows"];
    for (row, best) in [3.0, 3.25, 4.25, 14.0 / 3.0].into_iter().enumerate() {
        assert_near(&rows[row]["mean"], best);
    }
    let played = finish(&mut desk.command("play 'best_of(1)' -r dice.rules --strategy best --json"), "");
    assert_eq!(serde_json::from_str::<Value>(&played.out).unwrap()["advised"], 0);
}

#[test]
fn a_question_takes_the_solved_best() {
    let desk = desk().with("named.rules", &format!("{REROLLS}\nstrategy best for best_of {{ Keep }}"));
    let mean =
        |rules: &str, expression: &str| desk.json(&format!("odds '{expression}' -r {rules}.rules"))["mean"].clone();
    assert_near(&mean("dice", "let n = 1 + d2; mean(best_of(n), strategy: best)"), (4.25 + 14.0 / 3.0) / 2.0);
    assert_near(&mean("dice", "prob(best_of(2) == 6, strategy: best)"), 11.0 / 36.0);
    assert_near(&mean("named", "mean(best_of(2), strategy: best)"), 3.5);
    assert_has(&desk.run("odds 'stddev(best_of(2), strategy: best)' -r dice.rules").err, &["only `mean` and `prob`"]);
}

#[test]
fn best_needs_a_goal_in_a_struct_and_gives_way_to_a_strategy_of_that_name() {
    let named = format!("{REROLLS}\nstruct Pair {{ a: Int, b: Int }}\nstrategy best for best_of {{ Keep }}");
    let desk = desk().with("named.rules", &named).with("pair.rules", "struct Pair { a: Int, b: Int }");
    assert_near(&desk.json("odds 'best_of(2)' -r named.rules --strategy best")["mean"], 3.5);
    let ran = desk.run("sim 'Pair(best_of(2), 1)' -r dice.rules -r pair.rules --strategy best");
    assert_has(&ran.err, &["--max or --min: a, b"]);
}

#[test]
fn a_learned_figure_is_that_of_the_saved_play() {
    let desk = desk();
    let answer = desk.json("coach 'best_of(3)' -r dice.rules --method learned --seconds 0.5 --save three.play");
    assert_eq!((&answer["method"], answer.get("play")), (&json!("learned"), None));
    let runs = &answer["runs"];
    let sampled = desk.json(&format!("sim 'best_of(3)' -r dice.rules --strategy three.play --runs {runs}"));
    assert_near(&answer["value"], sampled["mean"].as_f64().unwrap());
    assert_near(&answer["stderr"], sampled["stderr"].as_f64().unwrap());
}

#[test]
fn plays_of_format_1_still_load_and_outlive_an_edit_of_numbers() {
    let desk = desk()
        .with("learned.play", include_str!("../compatibility/plays/learned-v1.play"))
        .with("solved.play", include_str!("../compatibility/plays/solved-v1.play"));
    let mean = |play: &str, sides: u32| {
        desk.json(&format!("odds 'best_of(2)' -r dice.rules --strategy {play}.play --set sides={sides}"))["mean"]
            .clone()
    };
    assert_near(&mean("learned", 6), 4.25);
    assert_near(&mean("solved", 6), 4.25);
    // The learned play still keeps a 4, while the solved one now waits for a 5.
    assert_near(&mean("learned", 8), (30.0 + 3.0 * 4.5) / 8.0);
    assert_near(&mean("solved", 8), (26.0 + 4.0 * 4.5) / 8.0);
}

#[test]
fn a_play_that_does_not_fit_is_refused_with_the_cause() {
    let play = include_str!("../compatibility/plays/learned-v1.play");
    let desk = desk()
        .with("good.play", &format!("\u{feff}{}", play.replace('\n', "\r\n")))
        .with("cut.play", &play[..play.len() / 2])
        .with("short.play", &play.replace("\"weights\":\"", "\"weights\":\"AAAA"))
        .with("later.play", &play.replace("\"version\":1", "\"version\":3"));
    let refusal = |fight: &str, file: &str| desk.run(&format!("sim {fight} --strategy {file}.play --runs 10")).err;
    let own = "'best_of(2)' -r dice.rules";
    assert_eq!(refusal(own, "good"), "");
    assert_has(&refusal("'duel()' -r game.rules", "good"), &["for another fight", "duel.move"]);
    assert_has(&refusal(own, "cut"), &["damaged"]);
    assert_has(&refusal(own, "short"), &["damaged"]);
    assert_has(&refusal(own, "later"), &["format 3"]);
    assert_has(&refusal(own, "missing"), &["there is no file `missing.play`"]);
}

#[test]
fn there_is_nothing_to_coach_without_a_choice_and_solve_points_to_the_coach() {
    assert_has(&desk().run("coach 3d6").err, &["nothing to coach"]);
    assert_has(&desk().run("coach 'best_of(2)' -r dice.rules --strategy Keep").err, &["takes no strategy"]);
    assert_has(&desk().run("solve 'duel()' -r game.rules --max-states 10").err, &["`coach`"]);
}

const CALCULATORS: &str = r#"
calc plan(rolls: Int = 2) {
    show "Plan": coach(best_of(rolls))
    show "Worst": odds(best_of(rolls), strategy: best, min: result)
    show "Saved": odds(best_of(2), strategy: "plays/two.play")
    show "By rolls": table { for n in 2..3 { row "Best": odds(best_of(n), strategy: best), "Coach": coach(best_of(n)) } }
    show "Rolls": optimize(best_of(n) - n / 2, strategy: best) for n in 1..4
    show "Saved rolls": optimize(best_of(n) - n / 2, strategy: "plays/two.play") for n in 1..2
}"#;

#[test]
fn a_calculator_takes_the_coach_and_plays() {
    let rules = REROLLS.replace("Int) -> Int", "Int) -> Num");
    let desk = Desk::new().with("dice.rules", &format!("{rules}{CALCULATORS}"));
    assert_has(&desk.run("calc dice.rules plan").err, &["cannot read", "two.play"]);
    let desk = desk.with("plays/two.play", include_str!("../compatibility/plays/learned-v1.play"));
    let answer = desk.json("calc dice.rules plan");
    let figures = &answer["figures"];
    for (figure, expected) in [("plan", 4.25), ("worst", 0.0), ("saved", 4.25)] {
        assert_near(&figures[figure], expected);
    }
    assert_near(&figures["by_rolls"][1]["best"], 14.0 / 3.0);
    assert_near(&figures["by_rolls"][1]["coach"], 14.0 / 3.0);
    assert_near(&figures["rolls"]["mean"], 3.25);
    assert_near(&figures["saved_rolls"]["mean"], 3.25);
    assert_eq!(answer["parts"][0]["advice"]["unused"], json!(["Discard"]));
    assert_has(&desk.run("calc dice.rules plan").out, &["When face is below 4, and only then."]);
}

const LOCK: &str = "
fn lock() -> Bool {
    var right = 0
    for step in 1..20 { choose digit in 0..9; right += int(digit == step * step mod 10) }
    right == 20 and chance(90%)
}
strategy code for lock { step * step mod 10 }";

#[test]
fn a_named_strategy_that_learning_cannot_beat_is_the_play() {
    let desk = Desk::new().with("lock.rules", LOCK);
    let answer = desk.json("coach 'lock()' -r lock.rules --method learned --seconds 0.01 --save lock.play");
    assert_eq!(answer["better_strategy"], "code");
    assert_near(&desk.json("odds 'lock()' -r lock.rules --strategy lock.play")["mean"], 0.9);
    let calculator = "calc open() { show \"Chance\": odds(lock(), strategy: \"lock.play\") }";
    let desk = desk.with("lock.rules", &format!("{LOCK}\n{calculator}"));
    assert_near(&desk.json("calc lock.rules open")["figures"]["chance"], 0.9);
}

#[test]
fn a_strategy_that_always_wins_is_the_play_only_if_winning_is_the_goal() {
    let desk = Desk::new().with("lock.rules", &LOCK.replace(" and chance(90%)", ""));
    let coach = |goal: &str| desk.json(&format!("coach 'lock()' -r lock.rules --method learned --seconds 0.01 {goal}"));
    let (winning, losing) = (coach("--max result"), coach("--min result"));
    assert_eq!((&winning["better_strategy"], &losing["better_strategy"]), (&json!("code"), &Value::Null));
    assert_near(&winning["value"], 1.0);
    assert_near(&losing["value"], 0.0);
}

#[test]
fn a_play_of_format_2_still_loads() {
    let desk =
        Desk::new().with("lock.rules", LOCK).with("old.play", include_str!("../compatibility/plays/written-v2.play"));
    assert_near(&desk.json("odds 'lock()' -r lock.rules --strategy old.play")["mean"], 0.9);
}

#[test]
fn set_enters_a_position_and_changes_what_is_legal() {
    let play = |typed: &str| finish(&mut desk().command("play 'best_of(2)' -r dice.rules --json"), typed);
    let options = |typed: &str| serde_json::from_str::<Value>(&play(typed).out).unwrap()["options"].clone();
    assert_eq!(options("set left = 0\n"), json!(["Keep", "Discard"]));
    assert_eq!(options("set left = 0\nundo\n"), json!(["Keep", "Reroll", "Discard"]));
    assert_eq!(serde_json::from_str::<Value>(&play("SET Face=1000\nkeep\n").out).unwrap()["result"], 1000);
    // With two rolls to come, rolling again is worth the best of two.
    let shown = finish(&mut desk().command("play 'best_of(2)' -r dice.rules"), "set face = 5\nset left = 2\nworth\n");
    assert_has(&shown.out, &["Keep (best)  5", "Reroll       4.25"]);
    let refused = play("set fase = 1\nset face = 1.5\nset rolls = 9\nset\n");
    assert_has(&refused.err, &["did you mean `face`", "not a whole number", "`rolls` cannot be changed", "no `=`"]);
    assert_eq!(serde_json::from_str::<Value>(&refused.out).unwrap()["edits"], json!([]));
}
