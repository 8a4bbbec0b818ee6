//! What the library offers beyond the command line: fences, snapshots, saving and stopping.

#[cfg(feature = "disk")]
mod disk;
mod forms;
mod nesting;
#[cfg(feature = "disk")]
mod packs;
mod play;
mod requests;

use theorycraft::{Approach, Builds, Control, ErrorKind, Limits, Loader, Precision, Query, Result, Rules, Snapshot};

fn mean(rules: &Rules, expression: &str) -> f64 {
    rules.odds(expression, Precision::Doubles).unwrap().mean.unwrap()
}

#[test]
fn an_error_has_a_kind_and_a_place() -> Result<()> {
    let error = Loader::new().text("é.rules", "let é = 1\nlet ü = é + nope").load().unwrap_err();
    let place = error.diagnostics[0].place.as_ref().unwrap();
    assert_eq!(
        (error.kind, &*place.file, place.line, place.column, place.start, place.end),
        (ErrorKind::Fault, "é.rules", 2, 13, 25, 29)
    );

    let rules = Loader::new().load()?;
    let kind = |control: &Control| {
        let query = Query::new("var x = 0; for _ in 1..50 { x = (7 * x + d100) mod 5000 }; x > 9").control(control);
        rules.solve(query, &Default::default()).unwrap_err().kind
    };
    assert_eq!(kind(&Control::new(Limits { max_states: 10, ..Limits::default() })), ErrorKind::Limit);
    let stopped = Control::default();
    stopped.stop();
    assert_eq!(kind(&stopped), ErrorKind::Cancelled);
    Ok(())
}

#[test]
fn threads_share_one_set_of_rules() {
    let rules = &Loader::new().load().unwrap();
    std::thread::scope(|scope| {
        for count in 1..5 {
            scope.spawn(move || assert!((mean(rules, &format!("{count}d5")) - f64::from(3 * count)).abs() < 1e-12));
        }
    });
}

#[test]
fn choices_from_another_fight_are_refused() {
    let fight = Loader::new().load().unwrap().play("choose x in 1..2; x", 1).unwrap();
    assert_eq!(fight.turn(&[1], &Control::default()).unwrap().result.unwrap().as_f64(), Some(2.0));
    for stale in [&[2][..], &[0, 0]] {
        assert!(
            fight.turn(stale, &Control::default()).unwrap_err().to_string().contains("not among the legal options")
        );
    }
}

#[test]
fn a_snapshot_from_windows_loads_on_any_system() -> Result<()> {
    // The texts are those of the comments, in base64.
    let sent = serde_json::json!({
        "version": theorycraft::VERSION,
        "windows": true,
        "rules": [r"C:\my game\rules"],
        "settings": [],
        "tables": [["Foe", r"data\more.csv"]],
        "files": {
            "spellings": { r"C:\my game\rules": r"\\?\C:\my game\rules", "D:/lib/bonus.rules": r"\\?\D:\lib\bonus.rules" },
            "folders": { r"C:\my game\rules": [r"C:\my game\rules\main.rules"], "D:/lib/bonus.rules": null },
            "contents": {
                // use "D:/lib/bonus.rules"; table Foe from "../foes.csv" { name: Text, hp: Int }
                r"C:\my game\rules\main.rules": "dXNlICJEOi9saWIvYm9udXMucnVsZXMiCnRhYmxlIEZvZSBmcm9tICIuLi9mb2VzLmNzdiIgeyBuYW1lOiBUZXh0LCBocDogSW50IH0=",
                // let bonus = 100
                "D:/lib/bonus.rules": "bGV0IGJvbnVzID0gMTAw",
                // name,hp; Rat,7
                r"C:\my game\rules\../foes.csv": "bmFtZSxocApSYXQsNw==",
                // name,hp; Bat,20
                r"data\more.csv": "bmFtZSxocApCYXQsMjA=",
            },
        },
    });
    let rules = serde_json::from_value::<Snapshot>(sent).unwrap().load(&Control::default())?;
    for rules in [rules.snapshot().load(&Control::default())?, rules] {
        assert_eq!(mean(&rules, "Foe[\"Rat\"].hp + Foe[\"Bat\"].hp + bonus"), 127.0);
    }
    Ok(())
}

#[test]
fn a_wide_tally_has_the_bytes_of_a_narrow_one() -> Result<()> {
    let load = |keys: usize| {
        let variants: Vec<_> = (0..keys).map(|key| format!("K{key}")).collect();
        let play =
            "fn play(x: Int) { for _ in 1..d4 { tally loot[[K4, K0, K2, K1, K3][d5 - 1]] += (d6 - 3) * x / 7 }; 0 }";
        Loader::new().text("loot.rules", format!("enum Key {{ {} }}\n{play}", variants.join(", "))).load()
    };
    let (narrow, wide) = (load(5)?, load(1_000)?);
    let mut builds = Builds::default().vary("x", "1..2");
    (builds.approach, builds.sampling.runs) = (Approach::Sampled, Some(2_100));
    let [few, many] = [&narrow, &wide].map(|rules| rules.sim("play(1)", &builds.sampling).unwrap().tallies);
    assert_eq!(few.all(), &many.all()[..5]);
    assert!(many.all()[5..].iter().all(|tally| tally.mean == 0.0));
    // A run has 2.5 draws, a fifth of them for each key, and a draw is worth 0.5 / 7.
    assert!(few.all().iter().all(|tally| (tally.mean - 0.25 / 7.0).abs() < 4.5 * tally.stderr.unwrap()));
    assert_eq!(narrow.sweep("play(x)", &builds)?.rows, wide.sweep("play(x)", &builds)?.rows);
    Ok(())
}

#[test]
fn a_wide_tally_that_every_run_fills_has_its_means() -> Result<()> {
    let variants: Vec<_> = (0..100).map(|key| format!("K{key}")).collect();
    let rules = Loader::new().text("keys.rules", format!("enum Key {{ {} }}", variants.join(", "))).load()?;
    let sim =
        rules.sim("let roll = d6; for key in Key { tally t[key] += int(key) * roll }; roll", &Default::default())?;
    for (key, tally) in sim.tallies.all().iter().enumerate() {
        assert!((tally.mean - key as f64 * sim.mean.unwrap()).abs() < 1e-9);
    }
    Ok(())
}
