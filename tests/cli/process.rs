//! Arguments, exit statuses, pipes and signals.

use crate::{Desk, assert_has, finish};
use std::io::Read;
use std::process::Command;
use std::time::Duration;

#[test]
fn faults_exit_with_1_and_wrong_usage_with_2() {
    let desk = Desk::new().with("false.rules", "claim \"sum\": 1 + 1 is 3");
    for (line, status, words) in [
        ("odds 3d6", 0, ""),
        ("odds '1 // (d2 - 1)'", 1, "zero"),
        ("odds 3d6 -r missing.rules", 1, "missing.rules"),
        ("solve 'duel()' -r game.rules --max-states 5", 1, "states"),
        ("solve 'duel()' -r game.rules --min truns", 1, "`turns`"),
        ("audit false.rules", 1, ""),
        ("odds", 2, "EXPR"),
        ("odds --jsno 3d6", 2, "--json"),
        ("odds 3d6 --set level", 2, "NAME=VALUE"),
        ("odds 3d6 --max-memory lots", 2, "500MB"),
        ("odds 3d6 --threads 0", 2, "--threads"),
        ("solve 3d6 --max a --min b", 2, "--min"),
        ("ods 3d6", 2, "odds"),
    ] {
        let ran = desk.run(line);
        assert_eq!(ran.status, status, "{line}: {}", ran.err);
        assert_has(&ran.err, &[words]);
    }
}

#[test]
fn flags_stand_before_or_after_an_expression_that_may_start_with_a_minus() {
    let desk = Desk::new();
    for line in
        ["odds -ogre_die -r game.rules --set ogre_die=3", "odds -r game.rules --set=ogre_die=3 '-round(ogre_die)'"]
    {
        assert_eq!(desk.json(line)["mean"], -3.0);
    }
}

#[test]
fn a_game_large_enough_to_share_between_cores_has_storms_value_at_any_thread_count() {
    let desk = Desk::new().with("duel.rules", include_str!("../cases/solve-duel.rules"));
    let [one, three] =
        [1, 3].map(|threads| desk.json(&format!("solve 'duel(34, 34, 6)' -r duel.rules --threads {threads}")));
    assert!((one["value"].as_f64().unwrap() - 0.98248378).abs() < 1e-8);
    assert_eq!(one, three);
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let desk = Desk::new();
    for line in [
        "odds 'duel()' -r game.rules",
        "solve 'duel()' -r game.rules",
        "sim 'duel()' -r game.rules",
        "game.rules big-blow",
    ] {
        let [one, three] = [1, 3].map(|threads| desk.run(&format!("{line} --json --threads {threads}")));
        assert_eq!((one.status, one.err.as_str()), (0, ""));
        assert_eq!(one.out, three.out);
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    for line in ["odds d100000 --json", "odds 3d6"] {
        let desk = Desk::new();
        let mut child = desk.command(line).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}

#[test]
fn ctrl_c_prints_the_runs_so_far() {
    let desk = Desk::new();
    // A busy machine may not have finished a run when the signal comes.
    let answer = [300, 1_500, 8_000].into_iter().find_map(|wait| {
        let mut child = desk.command("sim 3d6 --runs 1000000000000 --json").spawn().unwrap();
        std::thread::sleep(Duration::from_millis(wait));
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        let mut out = String::new();
        child.stdout.take().unwrap().read_to_string(&mut out).unwrap();
        Some((child.wait().unwrap().code(), serde_json::from_str::<serde_json::Value>(&out).ok()?))
    });
    let (status, answer) = answer.unwrap();
    assert_eq!(status, Some(130));
    assert!((1..1_000_000_000_000).contains(&answer["runs"].as_u64().unwrap()));
    assert_has(&answer["notes"].to_string(), &["Stopped early"]);
}

#[test]
fn colour_is_for_terminals_and_gives_way_to_no_color() {
    let desk = Desk::new();
    assert!(!desk.run("odds 3d6").out.contains('\x1b'));
    assert!(finish(desk.command("odds 3d6").env("CLICOLOR_FORCE", "1"), "").out.contains('\x1b'));
    assert!(!finish(desk.command("odds 3d6").env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1"), "").out.contains('\x1b'));
}

#[test]
fn control_characters_in_a_table_do_not_reach_the_terminal() {
    let rules = "table Foe from \"foes.csv\" { name: Text }\nfn any() { choose foe in Foe; say \"{foe}\"; foe }\n\
                 fn refuse() { for foe in Foe { require false, \"{foe}\" } }";
    let desk = Desk::new().with("foes.rules", rules).with("foes.csv", "name\nRat\x1b]0;title\x07\u{9b}2J\n");
    for line in ["odds 'any()'", "play 'any()'", "sim 'any()' --trace 0", "odds 'refuse()'"] {
        let ran = finish(desk.command(&format!("{line} -r foes.rules")).env("CLICOLOR_FORCE", "1"), "");
        let all = ran.out + &ran.err;
        assert!(all.contains("Rat") && !all.contains("\x1b]") && !all.contains(['\x07', '\u{9b}']), "{line}: {all:?}");
    }
}

#[test]
fn folders_may_have_spaces_and_accents() {
    let desk = Desk::new()
        .with("mes règles/déjà vu.rules", "use \"données/dés.rules\"\nclaim \"six\": faces is 6")
        .with("mes règles/données/dés.rules", "let faces = 6");
    assert_eq!(desk.json("odds 'dice(1, faces)' -r 'mes règles/déjà vu.rules'")["mean"], 3.5);
    assert_eq!(desk.json("audit 'mes règles'")["claims"][0]["verdict"], "exact");
}

#[test]
fn huge_and_special_files_are_refused_unread() {
    let desk = Desk::new();
    std::fs::File::create(desk.0.path().join("huge.rules")).unwrap().set_len(1 << 33).unwrap();
    assert!(Command::new("mkfifo").arg(desk.0.path().join("pipe.rules")).status().unwrap().success());
    assert_has(&desk.run("check huge.rules").err, &["larger than the limit"]);
    assert_has(&desk.run("check pipe.rules").err, &["not a regular file"]);
}
