//! How the program, a game and a calculator's input are spelled on the command line.

use std::path::Path;

pub const PROGRAM: &str = "theorycraft";

/// The flags that every command has. A test holds this list to their definitions.
pub const COMMON_FLAGS: [&str; 10] =
    ["rules", "set", "table", "json", "html", "max-states", "max-memory", "max-steps", "threads", "help"];

pub fn kebab(name: &str) -> String {
    name.to_lowercase().replace(['_', ' '], "-")
}

/// An input's flag, without its dashes. One that a common flag has taken starts with `input-`.
pub fn flag(name: &str) -> String {
    let flag = kebab(name.trim_start_matches('_'));
    if COMMON_FLAGS.contains(&flag.as_str()) { format!("input-{flag}") } else { flag }
}

pub fn game_in_any_case(source: &str) -> String {
    let lower = source.to_lowercase();
    let is_game = lower != source && !Path::new(source).exists() && theorycraft::games().contains(&lower);
    if is_game { lower } else { source.into() }
}

/// Whether a word is a game, a rules file or a folder.
pub fn is_rules(word: &str) -> bool {
    word.ends_with(".rules") || Path::new(word).exists() || theorycraft::games().contains(&word.to_lowercase())
}
