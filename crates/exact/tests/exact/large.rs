//! Games that are solved by turns or in tiles, against the same games solved whole.

use crate::support::{Random, assert_near, compile, is_near, mdp, seeds, with_states};
use std::sync::Arc;
use theorycraft_exact::{Explored, Large, Mdp, Measure, Objective, Questions, Summary};
use theorycraft_ir::{Control, Diagnostic, Program};

const BY_TURNS: Large = Large { states: 0, decisions: u64::MAX };
const IN_TILES: Large = Large { states: u64::MAX, decisions: 0 };

fn summary(
    program: &Program,
    objective: &Objective,
    large: Large,
    control: &Control,
) -> Result<Option<Summary>, Diagnostic> {
    Ok(match Mdp::for_optimum(program, &[], objective, Some(large), Arc::new(Questions::default()), control)? {
        Explored::Solved(summary) => Some(*summary),
        Explored::Whole(_) => None,
    })
}

/// Says whether the game was solved in the way that was asked for.
fn agrees_with_the_whole(body: &str, measure: Measure, maximise: bool, large: Large) -> bool {
    let (program, control) = (compile("", body, None), Control::default());
    let objective = Objective { measure: measure.clone(), maximise };
    let Some(found) = summary(&program, &objective, large, &control).unwrap() else { return false };
    let whole = mdp(&program, measure, maximise);
    let expected = whole.solve(&control).unwrap();
    let optimum = found.optimum;
    assert!(optimum.is_tight && is_near(optimum.value, expected.value), "{optimum:?} {}\n{body}", expected.value);
    assert!(is_near(optimum.policy_value, expected.value), "{optimum:?} {}\n{body}", expected.value);
    assert_eq!(found.by_turns, large.states == 0, "{body}");
    // Every choice counts itself, so the tally and the usage are two sums over the same play.
    let choices: f64 = found.usage.iter().map(|(.., times)| times).sum();
    assert!(is_near(choices, found.tallies[0]), "{choices} {:?}\n{body}", found.tallies);
    for visited in &found.commonest {
        let best = objective.merit(visited.q_values[visited.best]);
        assert!(visited.q_values.iter().all(|&other| objective.merit(other) <= best + 1e-9), "{visited:?}\n{body}");
        assert_eq!(visited.q_values.len(), visited.decision.offers.len(), "{body}");
    }
    let on_one_thread = summary(&program, &objective, large, &control.with_threads(Some(1))).unwrap().unwrap();
    assert_eq!(format!("{on_one_thread:?}"), format!("{found:?}"), "{body}");
    true
}

#[test]
fn turns_agree_with_the_whole_game() {
    const DRAWS: [&str; 4] = [
        "var hand = d4; choose again in [false, true]; tally choices += 1; if again { hand = d4 }",
        "var hand = 0; for _die in 1..2 { let die = d3; choose keep in [false, true]; tally choices += 1; hand += if keep { die } else { d3 } }",
        "let hand = uniform(1, 2 + min(coins, 2))",
        "var hand = d6; if hand == 6 and chance(25%) { return total }; if coins > 2 { hand = max(hand, d3) }",
    ];
    const SPENDING: [&str; 4] = [
        "choose box in 0..2 where open[box] or box == 0; tally choices += 1; open[box] = false; total += hand * (box + 1)",
        "choose buy in 0..min(hand, 2); tally choices += 1; coins += buy; total += hand - buy + min(coins, 3)",
        "choose save in [false, true] where coins < 6 or not save; tally choices += 1; if save { coins += hand } else { total += coins * hand; coins = 0 }",
        "choose swap in [false, true]; tally choices += 1; if swap { let old = coins; coins = total mod 3; total = old } else { total -= hand - 3 }",
    ];
    let mut solved = 0;
    for seed in seeds(40) {
        let mut random = Random::new(seed);
        let (draw, spending) = (random.pick(&DRAWS), random.pick(&SPENDING));
        // A loop of a rolled length is not unrolled.
        let body = format!(
            "var total = 0; var coins = 0; var open = [true; 3]
            for _turn in 1..{} + d2 {{ {draw}; {spending} }}
            total + {}",
            random.int(2, 4),
            random.pick(&["0", "coins", "int(open[2]) * 5", "int(total > 20)"])
        );
        solved += usize::from(agrees_with_the_whole(&body, Measure::Number(0), seed % 3 > 0, BY_TURNS));
    }
    assert!(solved >= 20, "{solved}");
}

fn duel(random: &mut Random, ending: &str) -> String {
    const MOVES: [&str; 7] = [
        "foe -= d3; mana = min(4, mana + 1)",
        "hp = min(full, hp + 9); mana = max(0, mana - 2)",
        "if mana > 1 { foe -= 2 * d2; mana -= 2 } else { hp += int(hp < full) }",
        "foe -= int(chance(50%)); hp += min(3, full - hp)",
        "foe -= 1; hp = max(hp, min(foe, 30))",
        "foe -= 1 + int(hp mod 7 == 0)",
        "foe -= 2; if hp < 9 { mana = hp // 2 }",
    ];
    format!(
        "let full = {}; var hp = full; var foe = {}; var mana = 2
        while foe > 0 and hp > 0 {{
            choose move in 0..2
            tally choices += 1
            if move == 0 {{ foe -= d4 - 1; hp += int(hp < full) }} else if move == 1 {{ {} }} else {{ {} }}
            hp -= {}
            if chance(10%) {{ foe -= 1 }}
        }}
        {ending}",
        random.int(100, 140),
        random.int(50, 70),
        random.pick(&MOVES),
        random.pick(&MOVES),
        random.pick(&["d8", "5 * d2", "d30 * int(chance(30%))", "mana + d4"]),
    )
}

#[test]
fn tiles_agree_with_the_whole_game() {
    let mut solved = 0;
    for seed in seeds(12) {
        let (ending, measure) =
            [("hp > 0", Measure::Chance(0)), ("hp - foe", Measure::Number(0)), ("0", Measure::Tally(0..1))]
                [seed as usize % 3]
                .clone();
        solved +=
            usize::from(agrees_with_the_whole(&duel(&mut Random::new(seed), ending), measure, seed % 4 > 0, IN_TILES));
    }
    assert!(solved >= 8, "{solved}");
}

/// A fair walk from 50 reaches 200 before 0 in a quarter of runs, and waiting for ever is the way to never get there.
#[test]
fn tiles_solve_a_game_in_which_a_player_can_stall() {
    let body = "var at = 50; var clock = 0
        while at > 0 and at < 200 { choose waits in [true, false]; if not waits { at += 2 * d2 - 3 }; clock = (clock + d2) mod 11
            if clock == 3 and at == 500 { break } }
        var bonus = 0
        if at == 200 { for _round in 1..150 { choose die in 1..2; bonus += dice(1, die) + clock mod 2 } }
        bonus >= 150";
    let program = compile("", body, None);
    let solve = |maximise| {
        summary(&program, &Objective { measure: Measure::Chance(0), maximise }, IN_TILES, &Control::default())
    };
    let [best, worst] = [true, false].map(|maximise| solve(maximise).unwrap().unwrap());
    assert_near(best.optimum.value, 0.25);
    assert_eq!((best.never_ends, worst.optimum.value), (0.0, 0.0));
    assert!(worst.never_ends > 0.2499, "{}", worst.never_ends);
}

#[test]
fn tiles_keep_to_the_limit_on_states() {
    let body = "var hp = 900; var foe = 900
        while hp > 0 and foe > 0 { choose heals in [false, true]; if heals { hp = min(900, hp + 3) } else { foe -= d3 }; hp -= d4 }
        hp > 0";
    let objective = Objective { measure: Measure::Chance(0), maximise: true };
    let fault = summary(&compile("", body, None), &objective, IN_TILES, &with_states(500_000)).unwrap_err();
    assert!(fault.message.contains("more than 500000 states") && fault.message.contains("`foe`"), "{fault:?}");
}
