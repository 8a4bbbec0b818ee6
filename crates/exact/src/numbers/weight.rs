//! Defines the numerator of a probability.

use super::field::Field;
use super::sums::{ProductSums, WideSums};
use dashu_base::{BitTest, DivRem, Gcd, UnsignedAbs};
use dashu_int::{UBig, Word};
use theorycraft_ir::{BigRatio, Num};

/// A weight is a non-negative number, whose default is zero. There is no subtraction, so a double's tails never vanish.
pub trait Weight: Clone + Default + PartialEq + std::fmt::Debug + 'static {
    const EXACT: bool;
    type Ratio: Field;
    type Sums: ProductSums<Self>;

    fn count(count: u64) -> Self;
    /// Returns `count` out of `total`, as a weight over `Self::part(total, total)`.
    fn part(count: &UBig, total: &UBig) -> Self;
    /// Returns the magnitude of a number, as a numerator and a denominator.
    fn of_num(value: Num) -> (Self, Self);
    fn of_ratio(ratio: &Self::Ratio) -> (Self, Self);
    fn ratio(&self, total: &Self) -> Self::Ratio;
    fn over(&self, total: &Self) -> f64;
    fn big(&self) -> Option<&UBig>;
    fn add(&mut self, other: &Self);
    fn times(&self, other: &Self) -> Self;
    /// Where the quotient would not be whole, first multiplies by the least factor that makes it so, and gives that.
    fn divide(&mut self, by: &Self) -> Option<Self>;
    /// Adds `signal` to `out` at each tap's offset, times its weight.
    fn convolve(signal: &[Self], taps: &[(usize, Self)], out: &mut [Self]);
    /// Returns the work that [`Weight::convolve`] takes, for numbers of this many words.
    fn convolution_work(signal: usize, taps: usize, words: u64) -> u64;

    /// Counts its machine words on the heap.
    fn words(&self) -> u64 {
        self.big().map_or(0, |big| size_of_val(big.as_words()).div_ceil(8) as u64 + 2)
    }

    /// Converts a double, which is lossless where weights are doubles.
    fn near(value: f64) -> Self {
        Self::of_num(Num::double(value).unwrap_or(Num::ZERO)).0
    }

    fn is_zero(&self) -> bool {
        *self == Self::default()
    }
}

impl Weight for f64 {
    const EXACT: bool = false;
    type Ratio = f64;
    type Sums = Vec<f64>;

    fn count(count: u64) -> f64 {
        count as f64
    }

    fn part(count: &UBig, total: &UBig) -> f64 {
        if total.bit_len() <= 53 { count.to_f64().value() } else { count.over(total) }
    }

    fn of_num(value: Num) -> (f64, f64) {
        (value.to_f64().abs(), 1.0)
    }

    fn of_ratio(ratio: &f64) -> (f64, f64) {
        (*ratio, 1.0)
    }

    fn ratio(&self, total: &f64) -> f64 {
        self / total
    }

    fn over(&self, total: &f64) -> f64 {
        self / total
    }

    fn big(&self) -> Option<&UBig> {
        None
    }

    fn add(&mut self, other: &f64) {
        *self += other;
    }

    fn times(&self, other: &f64) -> f64 {
        self * other
    }

    fn divide(&mut self, by: &f64) -> Option<f64> {
        *self /= by;
        None
    }

    fn convolve(signal: &[f64], taps: &[(usize, f64)], out: &mut [f64]) {
        const FITS_THE_CACHE: usize = 2048;
        for (index, chunk) in signal.chunks(FITS_THE_CACHE).enumerate() {
            for &(offset, weight) in taps {
                let sums = out[index * FITS_THE_CACHE + offset..].iter_mut();
                sums.zip(chunk).for_each(|(sum, value)| *sum += value * weight);
            }
        }
    }

    fn convolution_work(signal: usize, taps: usize, _: u64) -> u64 {
        (signal * taps / 4) as u64
    }
}

/// With more taps and values than this, one long multiplication beats many short ones.
const MANY: usize = 12;

impl Weight for UBig {
    const EXACT: bool = true;
    type Ratio = BigRatio;
    type Sums = WideSums;

    fn count(count: u64) -> UBig {
        count.into()
    }

    fn part(count: &UBig, _: &UBig) -> UBig {
        count.clone()
    }

    fn of_num(value: Num) -> (UBig, UBig) {
        match value.fraction() {
            Some((top, bottom)) => (top.unsigned_abs().into(), bottom.unsigned_abs().into()),
            None => Self::of_ratio(&value.to_big()),
        }
    }

    fn of_ratio(ratio: &BigRatio) -> (UBig, UBig) {
        (ratio.numerator().unsigned_abs(), ratio.denominator().clone())
    }

    fn ratio(&self, total: &UBig) -> BigRatio {
        BigRatio::from_parts(self.clone().into(), total.clone())
    }

    fn over(&self, total: &UBig) -> f64 {
        let leading = |big: &UBig| -> (f64, i64) {
            let dropped = big.bit_len().saturating_sub(64);
            ((big >> dropped).to_f64().value(), dropped as i64)
        };
        let ((top, top_shift), (bottom, bottom_shift)) = (leading(self), leading(total));
        let shift = (top_shift - bottom_shift).clamp(-2000, 2000) as i32;
        top / bottom * 2f64.powi(shift / 2) * 2f64.powi(shift - shift / 2)
    }

    fn big(&self) -> Option<&UBig> {
        Some(self)
    }

    fn add(&mut self, other: &UBig) {
        *self += other;
    }

    fn times(&self, other: &UBig) -> UBig {
        self * other
    }

    fn divide(&mut self, by: &UBig) -> Option<UBig> {
        if by.is_one() {
            return None;
        }
        let (quotient, rest) = std::mem::take(self).div_rem(by);
        if rest.is_zero() {
            *self = quotient;
            return None;
        }
        let common = (&rest).gcd(by);
        let factor = by / &common;
        *self = quotient * &factor + rest / common;
        Some(factor)
    }

    fn convolve(signal: &[UBig], taps: &[(usize, UBig)], out: &mut [UBig]) {
        if signal.len().min(taps.len()) <= MANY {
            for (offset, weight) in taps {
                out[*offset..].iter_mut().zip(signal).for_each(|(sum, value)| *sum += value * weight);
            }
            return;
        }
        // This is Kronecker substitution. Each side becomes one integer, with digits so wide that no sum of products
        // carries into the next.
        let signal_bits = signal.iter().map(UBig::bit_len).max().unwrap_or(0);
        let tap_bits = taps.iter().map(|(_, weight)| weight).sum::<UBig>().bit_len();
        let digit = (signal_bits + tap_bits).div_ceil(Word::BITS as usize);
        let pack = |values: &mut dyn Iterator<Item = (usize, &UBig)>| -> UBig {
            let mut words: Vec<Word> = Vec::new();
            for (position, value) in values {
                words.resize(position * digit, 0);
                words.extend(value.as_words());
            }
            UBig::from_words(&words)
        };
        let product = pack(&mut signal.iter().enumerate()) * pack(&mut taps.iter().map(|(at, weight)| (*at, weight)));
        out.iter_mut().zip(product.as_words().chunks(digit)).for_each(|(sum, words)| *sum += UBig::from_words(words));
    }

    fn convolution_work(signal: usize, taps: usize, words: u64) -> u64 {
        (signal.max(taps) * signal.min(taps).min(4 * MANY)) as u64 * 4 * words
    }
}
