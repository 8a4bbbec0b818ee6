//! The columns by which a program finds a table's row from its keys. All the lookups in one table share them.

use std::collections::BTreeMap;
use std::sync::Arc;
use theorycraft_ir::Num;

/// Stands for a key that is not there.
pub const MISSING: i64 = -1;

/// Numbers some keys in order of first appearance.
pub struct Numbering {
    /// They are in ascending order.
    pub keys: Arc<[Num]>,
    /// There is one for each key or, if the keys are dense, for each value from the least of them to the greatest.
    pub numbers: Arc<[Num]>,
    pub is_dense: bool,
}

/// One part of a table's key.
pub struct IndexLevel {
    pub parts: Numbering,
    /// It is one more than the count of parts, so that a missing part never makes a pair that exists.
    pub radix: i64,
    /// Its keys are the number of the earlier parts together, times `radix`, plus the number of this part.
    pub prefixes: Numbering,
}

impl Numbering {
    /// Also gives each key's number.
    fn new(keys: impl Iterator<Item = i64>) -> (Numbering, Vec<i64>) {
        const SPARE_ENTRIES: u64 = 256;
        let mut known = BTreeMap::new();
        let number = |key: i64| {
            let next = known.len() as i64;
            *known.entry(key).or_insert(next)
        };
        let each = keys.map(number).collect();
        let ends = known.keys().next().zip(known.keys().next_back());
        let dense = ends.filter(|(low, high)| high.abs_diff(**low) < 4 * known.len() as u64 + SPARE_ENTRIES);
        let numbers = match dense {
            Some((&low, &high)) => (low..=high).map(|key| Num::int(*known.get(&key).unwrap_or(&MISSING))).collect(),
            None => known.values().copied().map(Num::int).collect(),
        };
        (Numbering { keys: known.keys().copied().map(Num::int).collect(), numbers, is_dense: dense.is_some() }, each)
    }
}

pub fn index(keys: &[&[i64]], parts: usize) -> Vec<IndexLevel> {
    let mut earlier = vec![0; keys.len()];
    let level = |level: usize| {
        let (parts, ordinals) = Numbering::new(keys.iter().map(|key| key[level]));
        let (radix, prefixes) = (parts.keys.len() as i64 + 1, std::mem::take(&mut earlier));
        let (prefixes, longer) =
            Numbering::new(prefixes.iter().zip(ordinals).map(|(prefix, part)| prefix * radix + part));
        earlier = longer;
        IndexLevel { parts, radix, prefixes }
    };
    (0..parts).map(level).collect()
}
