//! Dice as players write them. What every dice program reads alike is accepted, and the rest is translated in a hint.

/// `4d6kh3`, `2D20dl1`, `4dF` or `d%`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Notation {
    pub count: i64,
    pub sides: i64,
    /// Each die shows -1, 0 or 1.
    pub is_fudge: bool,
    /// How many are kept, and whether those are the highest.
    pub keep: Option<(i64, bool)>,
    pub explodes: bool,
}

impl Notation {
    pub fn plain(count: i64, sides: i64) -> Notation {
        Notation { count, sides, is_fudge: false, keep: None, explodes: false }
    }

    pub fn read(word: &str) -> Option<Notation> {
        let (dice, rest) = Notation::start_of(word)?;
        if rest.is_empty() {
            return Some(dice);
        }
        let (kind, (number, rest)) = (rest.get(..2)?.to_ascii_lowercase(), number_at(rest.get(2..)?));
        let number = number.unwrap_or(1);
        let keep = match (kind.as_str(), rest) {
            ("kh", "") => (number, true),
            ("kl", "") => (number, false),
            ("dl", "") => (dice.count - number, true),
            ("dh", "") => (dice.count - number, false),
            _ => return None,
        };
        Some(Notation { keep: Some(keep), ..dice })
    }

    /// The plain dice that a text starts with, and the rest of it.
    fn start_of(text: &str) -> Option<(Notation, &str)> {
        let (count, rest) = number_at(text);
        let (count, rest) = (count.unwrap_or(1), rest.strip_prefix(['d', 'D'])?);
        if let Some(rest) = rest.strip_prefix(['F', 'f']) {
            return Some((Notation { is_fudge: true, ..Notation::plain(count, 3) }, rest));
        }
        let (sides, rest) = number_at(rest);
        Some((Notation::plain(count, sides?), rest))
    }
}

fn number_at(text: &str) -> (Option<i64>, &str) {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    text[..text.len() - rest.len()].parse().map_or((None, text), |number| (Some(number), rest))
}

/// Says how to write the dice that `text` starts with, if they are in another program's notation.
pub fn translation(text: &str) -> Option<String> {
    let Some((Notation { count, sides, .. }, rest)) = Notation::start_of(text) else { return roll_and_keep(text) };
    let modifier_end = rest.find(|c: char| !c.is_ascii_alphabetic() && c != '!').unwrap_or(rest.len());
    let (modifier, rest) = rest.split_at(modifier_end);
    let after_sign = rest.trim_start_matches(['<', '>', '=']);
    let (sign, number) = (&rest[..rest.len() - after_sign.len()], number_at(after_sign).0);
    let each = |die: String| if count == 1 { die } else { format!("sum({die} for _ in 1..{count})") };
    let comparison = if matches!(sign, "" | "=") { "==" } else { sign };
    Some(match (modifier.to_ascii_lowercase().as_str(), number) {
        (kind @ ("r" | "rr" | "ro"), Some(number)) if sign.starts_with('<') || (comparison == "==" && number == 1) => {
            let name = if kind == "ro" { "reroll_once" } else { "reroll" };
            let once = if kind == "r" { ", or `reroll_once` to do it only once" } else { "" };
            let doubt =
                if sign == "<" { format!("; write {number} if that face is rerolled too") } else { String::new() };
            let up_to = number - i64::from(sign == "<");
            let written = each(format!("{name}({sides}, {up_to})"));
            format!("to reroll each face up to {up_to}, write `{written}` with `use std`{once}{doubt}")
        }
        ("r" | "rr" | "ro", Some(number)) => {
            let die = format!("{{ let die = d{sides}; if die {comparison} {number} {{ d{sides} }} else {{ die }} }}");
            format!("to reroll once, write `{}`", each(die))
        }
        ("cs" | "s" | "cf" | "f", Some(number)) => {
            format!("to count such dice, write `count(d{sides} {comparison} {number} for _ in 1..{count})`")
        }
        ("k" | "d", Some(number)) => {
            let [high, low] = if modifier == "k" { ["kh", "kl"] } else { ["dh", "dl"] };
            format!(
                "say which end: `{count}d{sides}{high}{number}` for the highest, or `{count}d{sides}{low}{number}` for the lowest"
            )
        }
        (kind, Some(number)) if kind.starts_with('!') && kind.contains('k') => {
            let end = if kind.ends_with('l') { "lowest" } else { "highest" };
            format!("with `use std`, write `sum(pool({count}, exploding_up_to({sides}, 3)).keep_{end}({number}))`")
        }
        ("!", Some(number)) => format!(
            "to compare, put a space after the `!`; to explode on other faces, write a loop with `d{sides} {comparison} {number}`"
        ),
        ("x" | "e" | "!!", _) => format!("exploding dice are written `{count}d{sides}!`"),
        _ => return None,
    })
}

/// `6k3`
fn roll_and_keep(text: &str) -> Option<String> {
    let (count, rest) = number_at(text);
    let (count, keep) = (count?, number_at(rest.strip_prefix(['k', 'K'])?).0?);
    Some(format!(
        "to keep {keep} of {count} exploding d10, write `sum(pool({count}, exploding_up_to(10, 3)).keep_highest({keep}))` \
         with `use std`; without explosions it is `{count}d10kh{keep}`"
    ))
}
