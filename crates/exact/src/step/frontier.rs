//! Holds the states that wait at each site, with their probabilities.
//!
//! Equal states at one site are merged, which is what makes a sum of rolls cost a sum and not a product.

use super::stepper::StepConstraints;
use crate::code::{Pc, Plan};
use crate::numbers::{Mass, Scale, Tallies, Weight};
use hashbrown::HashTable;
use rustc_hash::FxHasher;
use smallvec::SmallVec;
use std::hash::Hasher;

/// Holds distinct rows of one width, numbered as they come.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    width: usize,
    len: usize,
    words: Vec<i64>,
    /// Catches up with the rows only when it is needed.
    numbers: HashTable<u32>,
    /// Holds where each ascending run of rows starts, while there are few.
    runs: SmallVec<[usize; Rows::MOST_RUNS + 1]>,
    bisections: usize,
    /// This is the row after the last one found, as rows tend to come in the same order again.
    expected: usize,
}

impl Rows {
    const FEW: usize = 8;
    const MOST_RUNS: usize = 3;

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[i64] {
        &self.words[index * self.width..][..self.width]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[i64]> + Clone {
        (0..self.len).map(|index| self.get(index))
    }

    /// Returns the row's number, which is the old length if it is new.
    #[inline]
    pub fn insert(&mut self, row: &[i64]) -> usize {
        let same = |index: usize| self.get(index).iter().zip(row).all(|(a, b)| a == b);
        let index: usize = if self.expected < self.len && same(self.expected) {
            self.expected
        } else if self.len <= Rows::FEW {
            (0..self.len).find(|&index| same(index)).unwrap_or_else(|| self.push(row))
        } else {
            self.search(row).unwrap_or_else(|| self.push(row))
        };
        self.expected = index + 1;
        index
    }

    /// Works as [`Rows::insert`] does, where rows come in no order. The two are not to be mixed.
    #[inline]
    pub fn insert_unordered(&mut self, row: &[i64]) -> usize {
        if let Some(index) = self.find_unordered(row) {
            return index;
        }
        let get = |index: &u32| &self.words[*index as usize * row.len()..][..row.len()];
        self.numbers.insert_unique(hash_of(row), self.len as u32, |index| hash_of(get(index)));
        self.words.extend_from_slice(row);
        (self.width, self.len) = (row.len(), self.len + 1);
        self.len - 1
    }

    #[inline]
    pub fn find_unordered(&self, row: &[i64]) -> Option<usize> {
        let same = |index: &u32| self.get(*index as usize).iter().zip(row).all(|(a, b)| a == b);
        self.numbers.find(hash_of(row), same).map(|&index| index as usize)
    }

    /// Rows tend to come in a few sweeps, each of which needs one search at most, and so no table.
    #[inline]
    fn search(&mut self, row: &[i64]) -> Option<usize> {
        if self.runs.len() > Rows::MOST_RUNS {
            return self.look_up(row);
        }
        for run in 0..self.runs.len() {
            let (mut low, mut high) = (self.runs[run], self.runs.get(run + 1).map_or(self.len, |&next| next) - 1);
            if self.get(high) < row || row < self.get(low) {
                continue;
            }
            self.bisections += 1;
            if self.bisections > self.len / 64 {
                return self.look_up(row);
            }
            while low < high {
                let middle = low.midpoint(high);
                (low, high) = if self.get(middle) < row { (middle + 1, high) } else { (low, middle) };
            }
            if self.get(low) == row {
                return Some(low);
            }
        }
        None
    }

    fn look_up(&mut self, row: &[i64]) -> Option<usize> {
        let get = |index: &u32| &self.words[*index as usize * row.len()..][..row.len()];
        let hash = |index: &u32| hash_of(get(index));
        self.numbers.reserve(self.len - self.numbers.len(), hash);
        for index in self.numbers.len() as u32..self.len as u32 {
            self.numbers.insert_unique(hash(&index), index, hash);
        }
        let same = |index: &u32| get(index).iter().zip(row).all(|(a, b)| a == b);
        self.numbers.find(hash_of(row), same).map(|&index| index as usize)
    }

    fn push(&mut self, row: &[i64]) -> usize {
        if self.runs.len() <= Rows::MOST_RUNS && (self.len == 0 || row < self.get(self.len - 1)) {
            self.runs.push(self.len);
        }
        self.width = row.len();
        self.words.extend_from_slice(row);
        self.len += 1;
        self.len - 1
    }

    pub fn bytes(&self) -> u64 {
        (8 * self.words.capacity() + 6 * self.numbers.capacity()) as u64
    }
}

#[inline]
fn hash_of(row: &[i64]) -> u64 {
    let mut hasher = FxHasher::default();
    row.iter().for_each(|&word| hasher.write_i64(word));
    hasher.finish()
}

/// A bucket holds the states at one site. Inside a template, each row has its tags after its values.
#[derive(Clone, Debug)]
pub struct Bucket<W> {
    pub site: Pc,
    pub rows: Rows,
    pub masses: Vec<Mass<W>>,
}

impl<W> Bucket<W> {
    pub fn new(site: Pc) -> Bucket<W> {
        Bucket { site, rows: Rows::default(), masses: Vec::new() }
    }

    /// Returns some of the states, spread evenly.
    pub fn some(&self, most: usize) -> Vec<(Pc, Vec<i64>)> {
        self.rows.iter().step_by(self.rows.len().div_ceil(most)).map(|row| (self.site, row.to_vec())).collect()
    }
}

#[derive(Clone, Debug)]
pub struct Frontier<W: Weight> {
    /// The buckets are sorted by rank, from the last to go on to the first.
    pub buckets: Vec<(u64, Bucket<W>)>,
    pub scale: Scale<W>,
    pub tallies: Tallies<W>,
    pub constraints: StepConstraints,
    pub tagged: bool,
}

impl<W: Weight> Frontier<W> {
    pub fn new(constraints: StepConstraints, tagged: bool) -> Frontier<W> {
        Frontier { buckets: Vec::new(), scale: Scale::default(), tallies: Tallies::default(), constraints, tagged }
    }

    /// Returns where a site's states are kept, until the next bucket is opened or taken.
    #[inline]
    pub fn open(&mut self, plan: &Plan, site: Pc) -> usize {
        let rank = plan.rank(site);
        self.buckets.binary_search_by(|(other, _)| rank.cmp(other)).unwrap_or_else(|index| {
            self.buckets.insert(index, (rank, Bucket::new(site)));
            index
        })
    }

    #[inline]
    pub fn add_to(&mut self, bucket: usize, row: &[i64], mass: Mass<W>) {
        let Bucket { rows, masses, .. } = &mut self.buckets[bucket].1;
        match masses.get_mut(rows.insert(row)) {
            Some(sum) => self.scale.add(sum, mass),
            None => masses.push(mass),
        }
    }

    #[inline]
    pub fn add(&mut self, plan: &Plan, site: Pc, row: &[i64], mass: Mass<W>) {
        let bucket = self.open(plan, site);
        self.add_to(bucket, row, mass);
    }

    /// Takes out the states that go on first.
    pub fn take(&mut self) -> Option<Bucket<W>> {
        self.buckets.pop().map(|(_, bucket)| bucket)
    }

    pub fn states(&self) -> u64 {
        self.buckets.iter().map(|(_, bucket)| bucket.rows.len() as u64).sum()
    }

    /// Returns the memory in use, with as much again for the states that these came from.
    pub fn bytes(&self) -> u64 {
        let each = size_of::<Mass<W>>() as u64 + 8 * self.scale.total.words();
        let buckets = self.buckets.iter().map(|(_, bucket)| bucket.rows.bytes() + each * bucket.masses.len() as u64);
        2 * buckets.sum::<u64>() + self.scale.bytes()
    }
}
