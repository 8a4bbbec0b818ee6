//! The command line, run as a user runs it.

mod answers;
mod calculators;
mod caveats;
mod coach;
#[path = "../compatibility/program.rs"]
mod compatibility;
mod diff;
mod grids;
mod limits;
mod play;
mod process;

use std::io::Write;
use std::process::{Command, Stdio};
use tempfile::TempDir;

const RULES: &str = r#"
## A small game.

enum Move { Attack, DrinkUp, Wait }
struct Fighter { hp: Int, max_hp: Int = hp, stunned: Bool = false }

## How hard the ogre hits.
assumed let ogre_die = 6

fn duel() -> Bool {
    var me = Fighter(hp: 10)
    var ogre = Fighter(hp: 8)
    var potions = 1
    while true {
        tally turns += 1
        choose move in Move where move != DrinkUp or potions > 0
        match move {
            Attack => { ogre.hp -= d4; say "The ogre has {ogre.hp} left." }
            DrinkUp => { potions -= 1; me.hp = me.max_hp }
            Wait => { me.stunned = true }
        }
        if ogre.hp <= 0 { return true }
        me.hp -= dice(1, ogre_die)
        if me.hp <= 0 { return false }
    }
}

## Keep a die, or trade it for another.
fn trade() -> Int {
    let first = d6
    choose keep in [true, false]
    if keep { first } else { d6 }
}

enum Grip { OneHand, TwoHands }

## What a blow deals. It has a second sentence.
calc big_blow(
    ## Your strength.
    base_strength: Int in 1..40 = 8,
    grip: Grip = OneHand,
    shield: Bool = false,
    table: Int = 0,
) {
    if shield and grip == TwoHands { fault "a shield needs a free hand" at shield }
    if base_strength < 8 and grip == TwoHands { fault "too weak for two hands" at base_strength }
    show "Bonus": base_strength // 4 + table
    show "Damage (rolled)": dice(1 + int(grip == TwoHands), 6)
    show "Best dice": table(max: "Mean roll", top: 2) {
        for sides in [4, 12, 8] { row "Sides": sides, "Mean roll": dice(1, sides) }
    }
}
"#;

/// A folder that holds `game.rules`.
struct Desk(TempDir);

struct Ran {
    status: i32,
    out: String,
    err: String,
}

impl Desk {
    fn new() -> Desk {
        Desk(TempDir::new().unwrap()).with("game.rules", RULES)
    }

    fn with(self, name: &str, text: &str) -> Desk {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
        self
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_theorycraft"));
        command
            .args(shlex::split(line).unwrap())
            .current_dir(&self.0)
            .env_remove("NO_COLOR")
            .env_remove("CLICOLOR_FORCE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, line: &str) -> Ran {
        finish(&mut self.command(line), "")
    }

    fn json(&self, line: &str) -> serde_json::Value {
        let ran = self.run(&format!("{line} --json"));
        serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{line}: {}", ran.err))
    }
}

fn finish(command: &mut Command, input: &str) -> Ran {
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

#[track_caller]
fn assert_has(text: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(text.contains(piece), "no {piece:?} in:\n{text}");
    }
}
