//! The help that a player gets with a fight, against figures worked out on paper.

use theorycraft::{Assistance, Auto, Control, Edit, Fight, Goal, Limits, Loader, Method, Query, Result};

/// A die is worth 3.5 and the stake 3, and the third choice is at another `choose`.
const RULES: &str = "
enum Way { Keep, Roll }
fn rounds() -> Num {
    var total: Num = 1 / 2
    for _ in 1..2 {
        choose way in Way
        let gain = if way == Roll { d6 } else { 3 }
        total += gain
        tally gains += gain
    }
    choose bonus in [0, 10]
    total + bonus
}
strategy bold for rounds.way { Roll }
strategy bold for rounds.bonus { 10 }";

fn fight(query: Query) -> Result<Fight> {
    Loader::new().text("rounds.rules", RULES).load()?.play(query, 1)
}

#[test]
fn a_review_is_the_same_exact_and_sampled() -> Result<()> {
    let fight = fight(Query::new("rounds()").strategy("bold"))?;
    let small = Control::new(Limits { max_states: 2, ..Limits::default() });
    for (control, method, tolerance) in [(Control::default(), Method::Exact, 1e-9), (small, Method::Sampled, 0.05)] {
        for (goal, expected) in
            [("result", [(17.5, 0.5), (17.0, 0.5), (16.5, 10.0)]), ("gains", [(7.0, 0.5), (6.5, 0.5), (6.0, 0.0)])]
        {
            let review = fight.review(&[0, 0, 0], Some(&Goal::max(goal)), &control)?;
            assert_eq!((review.method, review.moves.len()), (method, 3));
            for (found, (value, loss)) in review.moves.iter().zip(expected) {
                assert!((found.value - value).abs() < tolerance && (found.loss - loss).abs() < tolerance, "{found:?}");
            }
        }
    }
    Ok(())
}

#[test]
fn the_coach_plays_on_from_a_position_that_no_run_reaches() -> Result<()> {
    let mut help = Assistance::default();
    help.auto = Some(Auto::End);
    let fight = fight("rounds()".into())?.edited(vec![Edit::new(1, "total = 1000")]);
    let turn = fight.assisted_turn(&[0], &help, &Control::default())?;
    assert_eq!(turn.choices, [0, 1, 1]);
    assert_eq!(turn.result, fight.turn(&turn.choices, &Control::default())?.result);
    Ok(())
}

#[test]
fn a_cost_stands_apart_from_what_luck_adds_to_it() -> Result<()> {
    let mut help = Assistance::default();
    help.explain = true;
    let drained = "var mp = 900; let max_mp = mp; choose cost in [0, 12]; mp -= cost; mp -= 99 + d2; mp < max_mp";
    let menu = fight(drained.into())?.assisted_turn(&[], &help, &Control::default())?.menu;
    assert_eq!([&menu[0].effects[..], &menu[1].effects].concat(), ["mp ≈−100", "mp −12 (≈−110 in all)"]);
    Ok(())
}

#[test]
fn forced_moves_stop_in_a_fight_without_an_end() -> Result<()> {
    let mut help = Assistance::default();
    help.auto = Some(Auto::Forced);
    let turn = fight("while true { choose _only in [1] }".into())?.assisted_turn(&[], &help, &Control::default())?;
    assert_eq!((turn.choices.len(), turn.options.len()), (5_000, 1));
    Ok(())
}
