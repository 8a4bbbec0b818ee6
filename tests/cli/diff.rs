//! What `diff` lists, and what it leaves out.

use crate::{Desk, assert_has};
use serde_json::{Value, json};

const OLD: &str = r#"
let bonus = 2
let luck = 50%
fn blow() -> Int { d6 + bonus }
calc blows() {
    show "Blow": blow()
    show "Armour": 7
    show "By level": table(max: "Damage") { for level in 1..2 { row "Level": level, "Damage": level * (4 - bonus) } }
}
calc lucky() {
    let wins = sim(chance(luck), runs: 2_000)
    show "Wins": wins
    show "Odds": 1 / wins
}
claim "a blow": mean(blow()) is 5.5
"#;

fn desk() -> Desk {
    let house = "use \"old.rules\"\noverride let bonus = 5\n";
    Desk::new().with("old.rules", OLD).with("house.rules", house).with("new.rules", &OLD.replace("= 2\n", "= 5\n"))
}

fn moved(answer: &Value) -> Value {
    answer["moved"].as_array().unwrap().iter().map(|it| json!([it["label"], it["old"], it["new"]])).collect()
}

#[test]
fn a_copy_house_rules_and_a_setting_give_the_same_list() {
    // The table's rows change places, and are still compared level by level.
    let expected = json!([
        ["By level: Level 1: Damage", 2.0, -1.0],
        ["By level: Level 2: Damage", 4.0, -2.0],
        ["Blow", 5.5, 8.5],
        ["a blow", 5.5, 8.5],
    ]);
    for line in ["diff old.rules new.rules", "diff old.rules house.rules", "diff old.rules --set bonus=5"] {
        let answer = desk().json(line);
        assert_eq!(moved(&answer), expected, "{line}");
        assert_eq!([&answer["edits"][0]["old_words"], &answer["edits"][0]["new_words"]], ["2", "5"], "{line}");
    }
    assert_has(&desk().run("diff old.rules new.rules").out, &["Moved: 4 of 7 figures", "+54.55%", "8.5 (wrong)"]);
}

#[test]
fn noise_is_left_out_even_after_arithmetic() {
    let answer = desk().json("diff old.rules --set luck=50.5%");
    assert_eq!((moved(&answer), &answer["within_noise"]), (json!([]), &json!(2)));
    assert_eq!(desk().json("diff old.rules --set luck=70%")["moved"].as_array().unwrap().len(), 2);
}

#[test]
fn shared_luck_shows_a_change_that_is_smaller_than_the_noise_of_either_side() {
    let answer = desk().json("diff old.rules '100 * d100 + bonus' --set bonus=3 --method sampled --runs 1000");
    let change = &answer["moved"][0];
    assert!((change["new"].as_f64().unwrap() - change["old"].as_f64().unwrap() - 1.0).abs() < 1e-9, "{answer}");
    assert_eq!(
        moved(&desk().json("diff old.rules house.rules 'blow() >= 8'")),
        json!([["chance", 1.0 / 6.0, 2.0 / 3.0]])
    );
}

#[test]
fn one_version_is_refused_and_a_page_can_be_written() {
    let (desk, refused) = (desk(), desk().run("diff old.rules"));
    assert_has(&refused.err, &["only one version", "--set"]);
    assert_eq!(desk.run("diff old.rules house.rules --html notes.html").status, 0);
    assert_has(
        &std::fs::read_to_string(desk.0.path().join("notes.html")).unwrap(),
        &["What moved", "override let bonus"],
    );
}

#[test]
fn balance_writes_its_rows() {
    let desk = desk();
    desk.run("balance 'x * level' --vary x=1..9 --each level=1..2 --target 12 --csv rows.csv");
    let written = std::fs::read_to_string(desk.0.path().join("rows.csv")).unwrap();
    assert_eq!(
        written,
        "level,x,fits_from,fits_to,reached,method,mean,stderr\n1,9,9,9,false,exact,9,0\n2,6,6,6,true,exact,12,0\n"
    );
}

#[test]
fn balance_tells_of_a_jump_over_the_target() {
    let said = desk().run("balance 'if x < 7 { 10 } else { 95 }' --vary x=1..20 --target 40");
    assert_has(&said.out, &["jumps to 95 at 7"]);
}
