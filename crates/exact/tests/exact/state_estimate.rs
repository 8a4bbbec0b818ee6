use crate::support::{try_mdp, try_odds, with_states};
use theorycraft_exact::Precision;
use theorycraft_ir::{Control, Limits};

const HUGE_FIGHT: &str = "var hp = 9000; var foe = 9000; var mana = 9000
while hp > 0 and foe > 0 and mana > 0 { choose n in 1..2; hp -= dice(n, 300); foe -= dice(n, 300); mana -= dice(n, 300) }
hp > 0";

#[test]
fn a_huge_game_is_refused_on_a_sample_which_names_its_variables() {
    let fault = try_mdp(HUGE_FIGHT, &with_states(10_000_000)).unwrap_err();
    assert!(fault.message.starts_with("a sample of runs shows more than 10000000 states"), "{fault:?}");
    assert!(["`hp`", "`foe`", "`mana`"].iter().all(|name| fault.message.contains(name)), "{fault:?}");
    assert!(fault.hints[0].contains("`improve`") && fault.hints[1].contains("--max-states"), "{fault:?}");
}

#[test]
fn a_sample_that_outgrows_the_memory_names_that_limit() {
    let control = Control::new(Limits { max_memory: 512 << 20, ..Limits::default() });
    let fault = try_mdp(HUGE_FIGHT, &control).unwrap_err();
    assert!(fault.message.starts_with("a sample of runs shows more states than fit in 512 MiB"), "{fault:?}");
    assert!(fault.hints[1].contains("--max-memory"), "{fault:?}");
}

/// Runs that part at the first roll never meet, and the others share every state: the sample that says least.
#[test]
fn a_game_that_just_fits_is_not_refused() {
    for paths in [10, 100, 300, 1000, 3000] {
        let body = format!(
            "var at = 100 * dice(1, {paths})
            for turn in 1..31 {{ choose n in 1..2; at += 1; if chance(n / 100) {{ return true }} }}
            at mod 3 == 0"
        );
        let whole = try_mdp(&body, &Control::default()).unwrap();
        assert_eq!(whole.decisions(), 31 * paths);
        // A step that is being worked out holds a few states of its own.
        assert_eq!(try_mdp(&body, &with_states(whole.states() * 11 / 10)).unwrap().decisions(), 31 * paths);
    }
}

#[test]
fn odds_that_would_pass_a_limit_are_refused_on_a_sample() {
    let wide_blows = "var a = 10_000; var b = 10_000
        while a > 0 and b > 0 { b -= uniform(500, 1500); a -= uniform(500, 1500) }
        a > 0";
    let counted_rounds = "var a = 4_000; var b = 4_000; var c = 4_000
        for round in 1..40 { a -= d20 * d4; b -= d20 * d4; c -= d20; if min(a, b, c) < 3_000 - round { return false } }
        true";
    for body in [wide_blows, counted_rounds] {
        let fault = try_odds(body, Precision::Doubles, &Control::default()).unwrap_err();
        assert!(fault.message.starts_with("a sample of runs shows") && fault.hints[0].contains("`sim`"), "{fault:?}");
    }
}

/// Leaning runs would go on for many rounds, but at the true odds next to nothing is left after four.
#[test]
fn a_tail_that_is_cut_does_not_count() {
    let body = "var a = 0; var b = 0; var rounds = 0
        while true { a += d100; b += d100; rounds += 1; if d1000 < 1000 or d1000 < 1000 { return a + rounds > b } }";
    let odds = try_odds(body, Precision::Doubles, &with_states(2_000_000)).unwrap();
    assert!((odds.means[0].value - 0.505).abs() < 1e-6, "{odds:?}");
}
