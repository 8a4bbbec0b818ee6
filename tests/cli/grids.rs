//! A grid must be the best play for whoever follows it.

use crate::{Desk, assert_has};
use serde_json::Value;

/// Waiting is as good as anything, but a play that only waits never wins.
const STALL: &str = "
enum Move { Wait, Small, Large }
fn climb() -> Bool {
    var height = 0
    while height < 6 {
        choose move in Move
        if move == Small { if chance(90%) { height += 1 } else { return false } }
        if move == Large { if chance(70%) { height += 4 } else { return false } }
    }
    true
}
";

fn strategy_of(grids: &Value) -> String {
    let within = |axis: &Value, at: usize| match &axis["ranges"][at] {
        Value::Null => "true".to_owned(),
        ends if ends[0] == ends[1] => format!("{} == {}", axis["name"].as_str().unwrap(), ends[0]),
        ends => format!("{0} >= {1} and {0} <= {2}", axis["name"].as_str().unwrap(), ends[0], ends[1]),
    };
    let mut lines = Vec::new();
    for grid in grids.as_array().unwrap() {
        let when: String =
            grid["when"].as_object().unwrap().iter().map(|(name, it)| format!(" and {name} == {it}")).collect();
        for (row, options) in grid["options"].as_array().unwrap().iter().enumerate() {
            for (column, option) in options.as_array().unwrap().iter().enumerate() {
                let place = format!("{} and {}{when}", within(&grid["rows"], row), within(&grid["columns"], column));
                lines.extend(option.as_str().map(|option| format!("{option} if {place}")));
            }
        }
    }
    lines.join(", ")
}

#[test]
fn following_the_grid_gives_the_best_chance() {
    let ogre = include_str!("../../examples/fighter-and-ogre.rules");
    let desk = Desk::new().with("ogre.rules", ogre).with("stall.rules", STALL);
    for fight in ["'duel()' -r game.rules", "'duel()' -r ogre.rules", "'climb()' -r stall.rules"] {
        for command in ["solve", "coach"] {
            let best = desk.json(&format!("{command} {fight}"));
            let followed = desk.json(&format!("odds {fight} --strategy '{}'", strategy_of(&best["grids"])));
            let gap = best["value"].as_f64().unwrap() - followed["mean"].as_f64().unwrap();
            assert!(gap.abs() < 1e-9, "{command} {fight}: {gap}");
        }
    }
}

#[test]
fn one_variable_is_drawn_as_ranges() {
    let desk = Desk::new();
    for line in ["solve 'trade()' -r game.rules", "coach 'trade()' -r game.rules --method learned --seconds 2"] {
        assert_has(&desk.run(line).out, &["The keep to choose", "1–3    no", "4–6    yes"]);
    }
}
