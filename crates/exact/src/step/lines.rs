//! Groups states into lines, whose states differ only in a running total.
//!
//! A step that only adds to the total treats a whole line alike, so it is worked out once, and the line is added to its
//! successor at an offset. Without such a total, each state is a line of its own.

use super::frontier::{Bucket, Rows};
use crate::numbers::{Mass, ProductSums, Scale, Weight};
use smallvec::SmallVec;
use std::ops::Range;

pub struct Lines<W> {
    /// The word of a state that holds the total.
    pub word: Option<usize>,
    /// The state that each line would have with a total of 0.
    pub keys: Rows,
    /// Each line's totals are in ascending order.
    pub totals: Vec<i64>,
    pub masses: Vec<Mass<W>>,
    /// Where each line starts in those two, and then where the last one ends.
    starts: Vec<usize>,
}

impl<W: Weight> Lines<W> {
    /// Takes the bucket's masses.
    pub fn new(bucket: &mut Bucket<W>, word: Option<usize>) -> Lines<W> {
        let Some(at) = word else {
            let (keys, count) = (bucket.rows.clone(), bucket.rows.len());
            let masses = std::mem::take(&mut bucket.masses);
            return Lines { word, keys, totals: vec![0; count], masses, starts: (0..=count).collect() };
        };
        let (mut keys, mut key) = (Rows::default(), Vec::new());
        let place = |(index, row): (usize, &[i64])| {
            row.clone_into(&mut key);
            let total = std::mem::take(&mut key[at]);
            (keys.insert_unordered(&key), total, index)
        };
        let mut places: Vec<_> = bucket.rows.iter().enumerate().map(place).collect();
        places.sort_unstable();
        let starts = (0..=keys.len()).map(|line| places.partition_point(|place| place.0 < line)).collect();
        let (totals, masses) = places.iter().map(|it| (it.1, std::mem::take(&mut bucket.masses[it.2]))).unzip();
        Lines { word, keys, totals, masses, starts }
    }

    pub fn range(&self, line: usize) -> Range<usize> {
        self.starts[line]..self.starts[line + 1]
    }

    /// Gives each state in turn, with its mass.
    pub fn drain(&mut self, mut take: impl FnMut(&[i64], Mass<W>)) {
        let mut row = Vec::new();
        for (line, key) in self.keys.iter().enumerate() {
            key.clone_into(&mut row);
            for index in self.range(line) {
                self.word.iter().for_each(|&word| row[word] = self.totals[index]);
                take(&row, std::mem::take(&mut self.masses[index]));
            }
        }
    }
}

/// Marks a total that no path has reached.
const UNREACHED: u32 = u32::MAX;

/// The lines that a step leads to, while they are being added up.
pub struct LineSums<W: Weight> {
    keys: Rows,
    /// For each line, its least total, and the number of the sum for each total from there on.
    places: Vec<(i64, SmallVec<[u32; 4]>)>,
    place_count: usize,
    sums: W::Sums,
    pub states: usize,
}

impl<W: Weight> LineSums<W> {
    pub fn new(scale: &Scale<W>) -> LineSums<W> {
        let sums = W::Sums::new(&scale.total);
        LineSums { keys: Rows::default(), places: Vec::new(), place_count: 0, sums, states: 0 }
    }

    #[inline]
    pub fn line(&mut self, key: &[i64]) -> usize {
        self.keys.insert_unordered(key)
    }

    /// Adds `masses` times `weight` to a line, each at its total plus `offset`. Lines come in the order of their numbers
    /// at first. It gives nothing if the totals lie too far apart for lines to pay.
    #[inline]
    pub fn add(&mut self, line: usize, (totals, masses): (&[i64], &[Mass<W>]), offset: i64, weight: &W) -> Option<()> {
        let (low, high) = (totals[0] + offset, totals[totals.len() - 1] + offset);
        if line == self.places.len() {
            self.places.push((low, SmallVec::new()));
        }
        let (least, places) = &self.places[line];
        if low < *least || high - least >= places.len() as i64 {
            self.widen(line, low, high)?;
        }
        let (least, places) = &mut self.places[line];
        let (places, shift) = (places.as_mut_slice(), offset - *least);
        for (total, mass) in totals.iter().zip(masses) {
            let place = &mut places[(total + shift) as usize];
            if *place == UNREACHED {
                *place = self.states as u32;
                self.states += 1;
            }
            self.sums.add(*place as usize, &mass.weight, weight);
        }
        Some(())
    }

    fn widen(&mut self, line: usize, low: i64, high: i64) -> Option<()> {
        const FREE_PLACES: usize = 1 << 16;
        const PLACES_OF_A_STATE: usize = 16;
        let (least, places) = &mut self.places[line];
        let (before, after) = ((*least - low).max(0), (high + 1 - *least - places.len() as i64).max(0));
        let more = usize::try_from(before + after).ok()?;
        (more <= FREE_PLACES + PLACES_OF_A_STATE * self.states - self.place_count).then_some(())?;
        places.insert_many(0, std::iter::repeat_n(UNREACHED, before as usize));
        places.extend(std::iter::repeat_n(UNREACHED, after as usize));
        (*least, self.place_count) = (*least - before, self.place_count + more);
        Some(())
    }

    pub fn bytes(&self, scale: &Scale<W>) -> u64 {
        let each = 2 * (size_of::<Mass<W>>() as u64 + 8 * scale.total.words() + 16);
        self.keys.bytes() + 32 * self.places.len() as u64 + 4 * self.place_count as u64 + each * self.states as u64
    }

    pub fn into_lines(self, word: Option<usize>, scale: &Scale<W>) -> Lines<W> {
        let (totals, masses) = (Vec::with_capacity(self.states), Vec::with_capacity(self.states));
        let mut lines = Lines { word, keys: self.keys, totals, masses, starts: vec![0] };
        for (least, places) in self.places {
            for (total, place) in (least..).zip(places).filter(|it| it.1 != UNREACHED) {
                lines.totals.push(total);
                lines.masses.push(scale.mass(self.sums.get(place as usize)));
            }
            lines.starts.push(lines.totals.len());
        }
        lines
    }
}
