//! A name of the rules, together with the words that a player reads for it.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

/// It displays, and dereferences to, the name in the rules, which is what JSON and strategies hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Label {
    name: Arc<str>,
    words: Arc<str>,
}

impl Label {
    pub fn new(name: impl Into<Arc<str>>, words: impl Into<Arc<str>>) -> Label {
        Label { name: name.into(), words: words.into() }
    }

    /// Parts an identifier into its words, so that `MPAttack2` reads "MP Attack 2" and `foe_hp` reads "foe hp".
    pub fn of_identifier(name: &str) -> Label {
        let letters: Vec<_> = name.trim_matches('_').chars().collect();
        let mut words = String::new();
        for (at, &letter) in letters.iter().enumerate() {
            let before = at.checked_sub(1).map_or('_', |before| letters[before]);
            let opens_word = letter.is_uppercase() && letters.get(at + 1).is_some_and(|next| next.is_lowercase());
            let follows_word = before.is_lowercase() && (letter.is_uppercase() || letter.is_numeric());
            words.extend((follows_word || opens_word && before != '_').then_some(' '));
            words.push(if letter == '_' { ' ' } else { letter });
        }
        Label::new(name, if words.is_empty() { name } else { &words })
    }

    pub fn words(&self) -> &str {
        &self.words
    }

    /// The path to a field of this value. A struct's only field, such as a timer's count, adds no words.
    pub fn field(&self, field: &Label, is_only: bool) -> Label {
        match self.is_empty() {
            true => field.clone(),
            false if is_only => Label::new(format!("{self}.{field}"), self.words.clone()),
            false => Label::new(format!("{self}.{field}"), format!("{} {}", self.words, field.words)),
        }
    }

    /// The path to an element of this array.
    pub fn element(&self, key: &Label) -> Label {
        let words = if self.is_empty() { key.words.to_string() } else { format!("{} ({})", self.words, key.words) };
        Label::new(format!("{self}[{key}]"), words)
    }
}

/// A text or a row's key reads just as it is written.
impl From<&str> for Label {
    fn from(text: &str) -> Label {
        let name: Arc<str> = text.into();
        Label { words: name.clone(), name }
    }
}

impl From<String> for Label {
    fn from(text: String) -> Label {
        text.as_str().into()
    }
}

impl Deref for Label {
    type Target = str;

    fn deref(&self) -> &str {
        &self.name
    }
}

impl fmt::Display for Label {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name)
    }
}
