//! Adds up products of weights in place, with no allocation for any one of them.

use dashu_int::{DoubleWord, UBig, Word};

/// Numbered sums, which all start at zero.
pub trait ProductSums<W> {
    /// No sum may come to more than `bound`.
    fn new(bound: &W) -> Self;
    /// `index` is at most the number of sums so far.
    fn add(&mut self, index: usize, a: &W, b: &W);
    fn get(&self, index: usize) -> W;
}

impl ProductSums<f64> for Vec<f64> {
    fn new(_: &f64) -> Self {
        Vec::new()
    }

    #[inline]
    fn add(&mut self, index: usize, a: &f64, b: &f64) {
        match self.get_mut(index) {
            Some(sum) => *sum += a * b,
            None => self.push(a * b),
        }
    }

    fn get(&self, index: usize) -> f64 {
        self[index]
    }
}

/// Holds big integers side by side, each in the same number of words.
pub struct WideSums {
    width: usize,
    words: Vec<Word>,
}

impl ProductSums<UBig> for WideSums {
    fn new(bound: &UBig) -> Self {
        // Two factors may have one word more between them than their product has.
        WideSums { width: bound.as_words().len() + 1, words: Vec::new() }
    }

    #[inline]
    fn add(&mut self, index: usize, a: &UBig, b: &UBig) {
        /// Past this many words in both factors, long multiplication is not the quickest way.
        const LONG: usize = 32;
        if index * self.width == self.words.len() {
            self.words.resize(self.words.len() + self.width, 0);
        }
        let sum = &mut self.words[index * self.width..][..self.width];
        let (mut short, mut long) = (a.as_words(), b.as_words());
        if short.len() > long.len() {
            (short, long) = (long, short);
        }
        // With a constant length the inner loop is unrolled.
        match long.len() {
            1 => add_product(sum, short, &long[..1]),
            2 => add_product(sum, short, &long[..2]),
            3 => add_product(sum, short, &long[..3]),
            4 => add_product(sum, short, &long[..4]),
            5 => add_product(sum, short, &long[..5]),
            6 => add_product(sum, short, &long[..6]),
            _ if short.len() > LONG => add_product(sum, &[1], (a * b).as_words()),
            _ => add_product(sum, short, long),
        }
    }

    fn get(&self, index: usize) -> UBig {
        let words = &self.words[index * self.width..][..self.width];
        UBig::from_words(&words[..words.iter().rposition(|&word| word != 0).map_or(0, |top| top + 1)])
    }
}

/// This is long multiplication into a sum.
#[inline(always)]
fn add_product(sum: &mut [Word], short: &[Word], long: &[Word]) {
    let wide = DoubleWord::from;
    let mut overflow: Word = 0;
    for (shift, &factor) in short.iter().enumerate() {
        let (digits, mut carry) = (&mut sum[shift..][..long.len() + 1], 0);
        for (digit, &word) in digits.iter_mut().zip(long) {
            let partial = wide(word) * wide(factor) + wide(*digit) + wide(carry);
            (*digit, carry) = (partial as Word, (partial >> Word::BITS) as Word);
        }
        let top = wide(digits[long.len()]) + wide(carry) + wide(overflow);
        (digits[long.len()], overflow) = (top as Word, (top >> Word::BITS) as Word);
    }
    let mut at = short.len() + long.len();
    while overflow != 0 {
        sum[at] = sum[at].wrapping_add(1);
        (overflow, at) = (Word::from(sum[at] == 0), at + 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_equal_those_of_big_integers() {
        let all_ones = |words: usize| (UBig::ONE << (words * Word::BITS as usize)) - 1u8;
        let numbers: Vec<_> =
            (0..9).chain([40]).flat_map(|words| [all_ones(words), UBig::from(7u8).pow(22 * words)]).collect();
        for a in &numbers {
            let expected: UBig = numbers.iter().rev().map(|b| a * b).sum();
            let mut sums = WideSums::new(&(&expected).max(&numbers[numbers.len() - 2]).clone());
            numbers.iter().rev().for_each(|b| sums.add(0, a, b));
            assert_eq!(sums.get(0), expected);
        }
    }
}
