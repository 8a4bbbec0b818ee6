//! The coach's plays, once they are put into a program, against the exact engine.

use crate::{Case, cases, common};
use std::sync::Arc;
use theorycraft_coach::{Effort, Learned, Model, Outset, Solved};
use theorycraft_compiler::{Request, Setup};
use theorycraft_exact::{Mdp, Measure, Objective, Questions};
use theorycraft_ir::{Control, Limits, Program, Shape};
use theorycraft_trials::{BACKEND, difference};

fn small() -> Control {
    Control::new(Limits { max_states: 20_000, ..Limits::default() })
}

/// The exact value of the advice in a program.
fn value_of(advised: &Program, objective: &Objective) -> Option<f64> {
    let control = Control::new(Limits { max_states: 500_000, ..Limits::default() });
    let mdp = Mdp::new(advised, &[], objective, Arc::new(Questions::default()), &control).ok()?;
    Some(mdp.evaluate(mdp.advised(), &control).unwrap().value)
}

pub fn learn(program: &Program, objective: &Objective, share: f64, control: &Control) -> Learned {
    let model = Model::new(program, None, objective, Arc::new(Questions::default()), BACKEND);
    Learned::new(model, 1, Effort::Share(share), Outset::Afresh, control).unwrap()
}

/// The random programs that have a real choice and can be solved, each with a goal.
fn solvable() -> impl Iterator<Item = (Case, Objective, Solved)> {
    cases().enumerate().filter_map(|(number, case)| {
        let leaves = case.open.result.leaves("");
        let scalar = leaves.iter().position(|(_, shape)| shape.is_numeric())?;
        let measure =
            if matches!(leaves[scalar].1, Shape::Bool) { Measure::Chance(scalar) } else { Measure::Number(scalar) };
        let objective = Objective { measure, maximise: number % 2 == 0 };
        let solved = Solved::new(&case.open, &objective, Arc::new(Questions::default()), &small()).ok()?;
        (!solved.used_options().is_empty()).then_some((case, objective, solved))
    })
}

#[test]
fn a_solved_play_gets_the_optimum_in_random_rules() {
    let mut checked = 0;
    for (case, objective, solved) in solvable() {
        let (value, best) = (value_of(&solved.advised_program().unwrap(), &objective), solved.solution.value);
        assert!(
            value.is_some_and(|value| (value - best).abs() <= 1e-9 * best.abs().max(1.0)),
            "{value:?} {best}\n{}",
            case.label
        );
        checked += 1;
    }
    assert!(checked >= 10, "{checked}");
}

#[test]
fn the_model_plays_random_rules_as_the_program_does() {
    let mut checked = 0;
    for (case, objective, solved) in solvable() {
        let learned = learn(&case.open, &objective, 0.001, &small());
        let advised = learned.saved().advised_program(&case.open, &objective.measure).unwrap();
        let Some(value) = value_of(&advised, &objective).filter(|value| value.is_finite()) else { continue };
        let merits = learned.merits(None, 2_000, &small()).unwrap().unwrap_or_else(|| panic!("{}", case.label));
        let is_chance = matches!(objective.measure, Measure::Chance(_));
        let merit = |value: f64| if objective.maximise { value } else { f64::from(is_chance) - value };
        let (gap, stderr) = difference(&merits, &[merit(value); 2_000]);
        assert!(gap.abs() <= 5.0 * stderr + 0.004 * value.abs().max(1.0), "{gap} ± {stderr}\n{}", case.label);
        assert!(merit(value) <= merit(solved.solution.value) + 1e-9 * value.abs().max(1.0), "{}", case.label);
        checked += 1;
    }
    assert!(checked >= 10, "{checked}");
}

/// Random play wins about once in a million fights, and waiting for ever is never worse than a blow.
const SIEGE: &str = "
enum Move { Wait, Strike, Guard, Taunt }
fn pick(warned: Bool) -> Move { choose move in Move; move }
fn siege() -> Bool {
    var hp = 12
    var foe = 60
    var warned = false
    while true {
        let move = pick(warned)
        if move == Wait { continue }
        if move == Strike { foe -= d4 }
        if foe <= 0 { return true }
        if move == Taunt { hp -= 3 }
        if warned and move != Guard { hp -= 6 } else if chance(20%) { hp -= 1 }
        if hp <= 0 { return false }
        warned = not warned and chance(50%)
    }
}";

pub fn siege() -> (Program, Objective) {
    chance_of(SIEGE, "siege()")
}

pub fn chance_of(text: &str, expression: &str) -> (Program, Objective) {
    let (rules, loaded) = common::load(vec![("fight.rules".into(), text.into())], Setup::default());
    loaded.unwrap();
    let request = Request { expression: expression.into(), open_choices: true, ..Request::default() };
    let program = rules.compile(&request, &Control::default()).unwrap().program;
    (program, Objective { measure: Measure::Chance(0), maximise: true })
}

#[test]
fn learning_finds_a_win_that_random_play_never_sees() {
    let (program, objective) = siege();
    let best = Solved::new(&program, &objective, Arc::new(Questions::default()), &small()).unwrap().solution.value;
    let saved = learn(&program, &objective, 0.08, &Control::default()).saved();
    let value = value_of(&saved.advised_program(&program, &objective.measure).unwrap(), &objective).unwrap();
    assert!(best > 0.9 && value > best - 0.02, "{value} against {best}");
}

#[test]
fn the_play_does_not_depend_on_the_threads() {
    let (program, objective) = siege();
    let on = |threads| learn(&program, &objective, 0.003, &Control::default().with_threads(Some(threads))).saved();
    assert!(on(1) == on(3));
}

#[test]
fn a_play_can_begin_with_its_teacher() {
    // Nothing short of the whole code shows a way up.
    let text = "fn lock() -> Bool {
        var right = 0
        for step in 1..12 { choose digit in 0..5; right += int(digit == step * step mod 6) }
        right == 12
    }";
    let (rules, loaded) = common::load(vec![("lock.rules".into(), text.into())], Setup::default());
    loaded.unwrap();
    let [program, taught] = [None, Some("step * step mod 6".into())].map(|strategy| {
        let request = Request { expression: "lock()".into(), strategy, open_choices: true, ..Request::default() };
        rules.compile(&request, &Control::default()).unwrap().program
    });
    let objective = Objective { measure: Measure::Chance(0), maximise: true };
    let model = Model::new(&program, Some(&taught), &objective, Arc::new(Questions::default()), BACKEND);
    let saved = Learned::new(model, 1, Effort::Share(0.04), Outset::Teacher, &Control::default()).unwrap().saved();
    assert_eq!(value_of(&saved.advised_program(&program, &objective.measure).unwrap(), &objective), Some(1.0));
}
