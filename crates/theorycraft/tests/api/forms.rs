//! What a form needs: the character that calculators share, a fight's inputs, and values as players type them.

use serde_json::{Value, json};
use theorycraft::{Control, Loader, Request};

const RULES: &str = "enum Blade { Dirk, LongSword }
let fee = 5
let rate = 0.5
let usual = Dirk
input let bonus = 0
struct Knight { level: Int = 1, blade: Blade = usual, attack: Int = level + 10 * int(blade == LongSword) }
struct Squire { level: Int = 1 }
## The heavier blow
## Whose blow is heavier.
calc blow(you: Knight, other: Knight) { show \"Blow\": you.attack - other.attack }
calc cost(you: Knight, counts: [Int; Blade]) { show \"Cost\": fee * rate * you.attack + sum(counts) }
struct Rider { level: Int = 1, attack: Int = 1 }
calc ride(rider: Rider) { show \"Ride\": rider.level }
calc race(rider: Rider) { show \"Race\": rider.level }
calc rank(level: Int = 1, foe: Squire) { show \"Rank\": level - foe.level }
fn duel(you: Knight = Knight(level: 3), odds: Int = you.attack) -> Int { choose x in [1, 2]; x * odds + bonus }";

fn answer(mut fields: Value) -> Result<Value, String> {
    fields["text"] = RULES.into();
    let request: Request = serde_json::from_value(fields).unwrap();
    let answered = Loader::new().respond(&request, &Control::default());
    answered.map(|(_, response)| json!(response)).map_err(|error| error.diagnostics[0].message.clone())
}

/// One fact about each input that has it, by the input's name.
fn facts(request: Value, fact: &str) -> Value {
    let form = answer(request).unwrap();
    let inputs = form["inputs"].as_array().unwrap().iter().filter(|it| !it[fact].is_null() && it[fact] != json!([]));
    inputs.map(|input| (input["name"].as_str().unwrap(), input[fact].clone())).collect()
}

#[test]
fn the_character_is_the_first_of_each_shared_struct() {
    let keys = |calc: &str| facts(json!({ "command": "form", "calc": calc }), "character_key");
    let own = json!({
        "you_level": "Knight.level", "you_blade": "Knight.blade", "you_attack": "Knight.attack", "bonus": "bonus"
    });
    assert_eq!(keys("blow"), own);
    assert_eq!(keys("ride"), json!({ "level": "Knight.level", "attack": "Knight.attack", "bonus": "bonus" }));
    assert_eq!(keys("rank"), json!({ "level": "Knight.level", "bonus": "bonus" }));
    assert_eq!(facts(json!({ "command": "form", "expr": "duel()" }), "character_key")["blade"], "Knight.blade");
    assert_eq!(facts(json!({ "command": "form", "calc": "cost" }), "follows"), json!({ "attack": ["blade"] }));
}

#[test]
fn a_short_first_line_is_a_calculators_title() {
    let expected = json!({ "name": "blow", "label": "The heavier blow", "doc": "Whose blow is heavier." });
    assert_eq!(answer(json!({ "command": "outline" })).unwrap()["calculators"][0], expected);
}

#[test]
fn a_fight_takes_inputs_as_a_calculator_does() {
    let play = |inputs: Value| answer(json!({ "command": "play", "expr": "duel()", "choices": [1], "inputs": inputs }));
    assert_eq!(play(json!({ "blade": "long sword", "bonus": "100" })).unwrap()["result"], 2 * (3 + 10) + 100);
    assert!(play(json!({ "level": "high" })).unwrap_err().starts_with("level: "));
    let worths = answer(json!({ "command": "worths", "expr": "duel()", "inputs": { "odds": "7" } })).unwrap();
    assert_eq!(worths["options"][1]["value"], 14.0);
    assert!(answer(json!({ "command": "play", "expr": "duel() + 1", "inputs": { "odds": "7" } })).is_err());
}

#[test]
fn settings_and_lists_are_read_as_players_type_them() {
    let cost = |set: Value, counts: &str| {
        let request = json!({ "command": "calc", "calc": "cost", "set": set, "inputs": { "counts": counts } });
        answer(request).map(|answer| answer["figures"]["cost"].as_f64().unwrap())
    };
    assert_eq!(cost(json!({ "fee": "500.000" }), ""), Ok(250_000.0));
    assert_eq!(cost(json!({ "usual": "long sword", "fee": "2 * 3" }), ""), Ok(33.0));
    assert_eq!(cost(json!({ "fee": "0" }), "Dirk=18,750,Long Sword=2"), Ok(18_752.0));
    assert!(cost(json!({ "rate": "500.000" }), "").unwrap_err().contains("ambiguous"));
    assert!(cost(json!({ "usual": "spoon" }), "").unwrap_err().contains("no Blade called"));
}
