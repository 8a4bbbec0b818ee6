//! Interns lists of offers, so that a state can hold a list as one number.

use rustc_hash::FxHashMap;
use theorycraft_ir::{Num, Offer};

/// List 0 is empty; each other is an earlier list and one more offer.
#[derive(Debug, Default)]
pub struct OfferLists {
    /// Each entry holds the earlier list, the key, and the words of the value.
    lists: Vec<Box<[i64]>>,
    numbers: FxHashMap<Box<[i64]>, i64>,
}

impl OfferLists {
    pub fn number(&mut self, list: &[i64]) -> i64 {
        self.numbers.get(list).copied().unwrap_or_else(|| {
            self.lists.push(list.into());
            *self.numbers.entry(list.into()).or_insert(self.lists.len() as i64)
        })
    }

    /// Yields the list's entries, from the last offer to the first.
    fn entries(&self, list: i64) -> impl Iterator<Item = &[i64]> {
        let entry = |list: i64| self.lists.get((list as usize).checked_sub(1)?).map(|entry| &entry[..]);
        std::iter::successors(entry(list), move |later| entry(later[0]))
    }

    pub fn keys_backwards(&self, list: i64) -> impl Iterator<Item = i64> {
        self.entries(list).map(|entry| entry[1])
    }

    pub fn keys(&self, list: i64) -> Vec<i64> {
        let mut keys: Vec<i64> = self.keys_backwards(list).collect();
        keys.reverse();
        keys
    }

    pub fn offers(&self, list: i64) -> Vec<Offer> {
        let mut offers: Vec<Offer> = self.entries(list).map(offer).collect();
        offers.reverse();
        offers
    }

    pub fn nth(&self, list: i64, index: usize) -> Offer {
        let later = self.entries(list).count() - 1 - index;
        offer(self.entries(list).nth(later).expect("the list is that long"))
    }
}

fn offer(entry: &[i64]) -> Offer {
    Offer { key: entry[1], value: entry[2..].chunks(2).map(|words| Num::from_words([words[0], words[1]])).collect() }
}
