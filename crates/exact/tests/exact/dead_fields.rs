//! Fights whose dead creatures are cleared, against the same fights with every field kept.

use crate::support::{Random, compile, is_near, mdp, seeds};
use std::sync::Arc;
use theorycraft_exact::{Exact, Explored, Mdp, Measure, Objective, Precision, Questions};
use theorycraft_ir::Control;

const CREATURE: &str = "struct Creature { hp: Int, venom: Int = 0, fled: Bool = false }";
const TARGETS: [&str; 4] = [
    "choose t in 0..2 where foes[t].hp > 0 and not foes[t].fled",
    "choose t in 0..2",
    "let t = pick(i for i in 0..2 where foes[i].hp > 0)",
    "let t = d3 - 1; if foes[t].hp <= 0 { hp -= 1; continue }",
];
const BLOWS: [&str; 4] = [
    "foes[t].hp -= d3; if chance(50%) { foes[t].venom = 2 }",
    "foes[t].hp -= d2 + foes[t].venom; foes[t].venom = 1",
    "for i in 0..2 { foes[i].hp -= int(i == t) + int(chance(25%)) }; foes[t].venom = d2",
    "foes[t].hp -= 2; foes[t].venom = d2; if t == 0 and chance(25%) { foes[t].fled = true }",
];
/// The last three make something of a dead foe's fields, or bring it back.
const REPLIES: [&str; 5] = [
    "for i in 0..2 { if foes[i].hp > 0 and not foes[i].fled { if foes[i].venom > 0 { foes[i].venom -= 1 } else { hp -= d2 - 1 } } }",
    "for foe in foes { if foe.hp > 0 and chance(25%) { hp -= 1 + foe.venom } }",
    "if foes[1].hp < -1 or foes[2].venom == 1 { hp -= d2 }",
    "if foes[0].hp <= 0 and foes[1].hp > 0 and chance(25%) { foes[0].hp += 2 }; hp -= foes[0].venom",
    "hp -= int(foes[d3 - 1].venom == 2)",
];

#[test]
fn clearing_changes_no_answer() {
    let (control, objective, mut shrunk) =
        (Control::default(), Objective { measure: Measure::Number(0), maximise: true }, 0);
    for seed in seeds(60) {
        let mut random = Random::new(seed);
        let body = format!(
            "var hp = 6; var foes = [Creature(hp: 3); 3]
            while hp > 0 and any(foe.hp > 0 and not foe.fled for foe in foes) {{ {}; {}; {}; hp -= 1 }}
            {}",
            random.pick(&TARGETS),
            random.pick(&BLOWS),
            random.pick(&REPLIES),
            random.pick(&["hp", "count(foe.hp <= 0 for foe in foes)", "hp - foes[2].hp", "foes[1].venom"]),
        );
        let program = compile(CREATURE, &body, None);
        let kept = mdp(&program, Measure::Number(0), true);
        let explored = Mdp::for_optimum(&program, &[], &objective, None, Arc::new(Questions::default()), &control);
        let Ok(Explored::Whole(cleared)) = explored else { panic!("{explored:?}\n{body}") };
        let [expected, found] = [&kept, &cleared].map(|mdp| mdp.solve(&control).unwrap().value);
        assert!(is_near(found, expected), "{found} is not {expected}\n{body}");
        let odds = Exact::new(&program).odds(&[], Precision::Doubles, &Questions::default(), &control).unwrap();
        let advised = kept.evaluate(kept.advised(), &control).unwrap().value;
        assert!((odds.means[0].value - advised).abs() < 1e-9, "{:?} is not {advised}\n{body}", odds.means);
        shrunk += usize::from(cleared.states() < kept.states());
    }
    assert!(shrunk >= 15, "{shrunk}");
}
