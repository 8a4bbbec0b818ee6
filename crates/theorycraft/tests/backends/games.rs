//! Random games for two, with cycles, stalls and simultaneous choices, against a plain value iteration.

use theorycraft::{Goal, Loader, Method, Precision, Query};
use theorycraft_ir::Rng;

/// Each side has two options. A pair of them leads to one of three positions, with equal chances.
struct Position {
    /// Whether each side chooses here. One that does not takes option 0.
    chooses: [bool; 2],
    next: [[[usize; 3]; 2]; 2],
    gain: [[i64; 2]; 2],
}

/// The two positions after the last are a loss and a win.
fn random_game(seed: u64, may_stall: bool) -> Vec<Position> {
    let mut rng = Rng::for_run(18, seed);
    let mut below = |bound: usize| rng.word() as usize % bound;
    let count = 2 + below(4);
    let mut position = || {
        let chooses = [[true, false], [false, true], [true, true]][below(3)];
        let mut cell = || match below(3) {
            _ if !may_stall => [below(count + 2), below(count), count + below(2)],
            0 => [below(count); 3],
            _ => [0; 3].map(|_| below(count + 2)),
        };
        let next = [[cell(), cell()], [cell(), cell()]];
        Position { chooses, next, gain: [[0; 2]; 2].map(|row| row.map(|_| below(9) as i64 - 4)) }
    };
    (0..count).map(|_| position()).collect()
}

/// A side with no choice at a position either gives its part away, or has one legal option.
fn rules_of(game: &[Position], has_fixed_sides: bool) -> String {
    let list = |of: &dyn Fn(&Position) -> String| format!("[{}]", game.iter().map(of).collect::<Vec<_>>().join(", "));
    let choice = match has_fixed_sides {
        true => "choose b in 0..1 where b == 0 or chooses[at][1] as 1, a in 0..1 where a == 0 or chooses[at][0]",
        false => {
            "choose x in 0..1 as int(not chooses[at][0]), y in 0..1 as int(chooses[at][1])
             let a = if chooses[at][0] { x } else { 0 }
             let b = if chooses[at][1] { y } else { 0 }"
        }
    };
    format!(
        "let chooses = {}\nlet next = {}\nlet gain = {}
         fn game() -> Bool {{
             var at = 0
             while at < {count} {{
                 {choice}
                 tally gained += gain[at][a][b]
                 at = next[at][a][b][uniform(0, 2)]
             }}
             at > {count}
         }}",
        list(&|it| format!("{:?}", it.chooses)),
        list(&|it| format!("{:?}", it.next)),
        list(&|it| format!("{:?}", it.gain)),
        count = game.len()
    )
}

fn matrix_value([[a, b], [c, d]]: [[f64; 2]; 2]) -> f64 {
    let (sure, conceded) = (a.min(b).max(c.min(d)), a.max(c).min(b.max(d)));
    if conceded - sure < 1e-13 { sure } else { a + (a - b) * (c - a) / ((a - b) + (d - c)) }
}

/// The value after many sweeps from 0, and how much the second half of them changed it.
fn iterated(game: &[Position], is_chance: bool, sign: f64) -> (f64, f64) {
    let (mut values, mut halfway) = (vec![0.0; game.len() + 2], 0.0);
    values[game.len() + 1] = f64::from(is_chance);
    for sweep in 0..20_000 {
        for (at, Position { chooses, next, gain }) in game.iter().enumerate() {
            let worth = |a: usize, b: usize| {
                let (a, b) = (a * usize::from(chooses[0]), b * usize::from(chooses[1]));
                let onward = next[a][b].iter().map(|&next| values[next]).sum::<f64>() / 3.0;
                sign * (onward + if is_chance { 0.0 } else { gain[a][b] as f64 })
            };
            values[at] = sign * matrix_value([0, 1].map(|a| [0, 1].map(|b| worth(a, b))));
        }
        halfway = if sweep == 10_000 { values[0] } else { halfway };
    }
    (values[0], (values[0] - halfway).abs())
}

#[test]
fn games_agree_with_value_iteration() {
    let (cases, mut exact) = (std::env::var("THEORYCRAFT_CASES").map_or(160, |count| count.parse().unwrap()), 0);
    for seed in 0..cases {
        let (is_chance, is_max) = (seed % 4 != 0, seed % 3 != 0);
        let (game, name) = (random_game(seed, is_chance), if is_chance { "result" } else { "gained" });
        let (text, goal) = (rules_of(&game, seed % 5 < 3), if is_max { Goal::max(name) } else { Goal::min(name) });
        let rules = Loader::new().text("game.rules", &text).load().unwrap();
        let solved = rules.solve("game()", &goal).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let (expected, doubt) = iterated(&game, is_chance, if is_max { 1.0 } else { -1.0 });
        let (about, slack) = (format!("{seed}: {expected} ± {doubt}, {solved:?}\n{text}"), 1e-8 + 10.0 * doubt);
        assert!(solved.lower <= expected + slack && expected - 1e-8 <= solved.upper, "{about}");
        assert!((solved.value - expected).abs() <= slack + 0.01 * f64::from(solved.method != Method::Exact), "{about}");
        assert!(solved.method == Method::Exact || doubt > 0.0, "{about}");
        if solved.method == Method::Exact && solved.has_opponent {
            exact += 1;
            let reply = rules.against("best").solve("game()", &goal).unwrap_or_else(|error| panic!("{error}\n{about}"));
            assert!((reply.value - solved.value).abs() < 1e-7, "{} {about}", reply.value);
        }
        if solved.method == Method::Exact && is_chance {
            let both = rules.odds(Query::new("game()").strategy("best").goal(goal), Precision::Doubles).unwrap();
            assert!((both.mean.unwrap() - solved.value).abs() < 1e-7, "{:?} {about}", both.mean);
        }
    }
    assert!(exact * 10 >= cases * 9, "only {exact} are exact");
}
