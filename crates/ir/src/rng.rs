//! The random number generator (RNG), and how a run turns its bits into rolls. The JIT inlines the same steps.

use crate::{BinaryOp, Kind, Num, Roll};
use rand_xoshiro::rand_core::{Rng as _, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

/// Each run has its own stream of Blackman and Vigna's xoshiro256++.
///
/// How many words a roll draws never depends on whether its outcome is certain or used, so a program and its optimised
/// form draw the same random numbers.
#[derive(Clone, Debug)]
pub struct Rng(Xoshiro256PlusPlus);

impl Rng {
    /// Up to this many outcomes one word is drawn, which is biased by less than 2^-32 of a probability.
    pub const ONE_DRAW_OUTCOMES: u64 = 1 << 32;

    /// Depends on nothing but its arguments, so runs can be shared out in any way.
    #[inline]
    pub fn for_run(seed: u64, run: u64) -> Rng {
        Rng::from_state(Rng::state_for_run(seed, run))
    }

    /// Each run takes its own four words from one SplitMix64 stream.
    #[inline]
    pub fn state_for_run(seed: u64, run: u64) -> [u64; 4] {
        const SPLITMIX_STEP: u64 = 0x9e37_79b9_7f4a_7c15;
        let origin = SplitMix64::seed_from_u64(seed).next_u64();
        let mut words = SplitMix64::seed_from_u64(origin.wrapping_add(run.wrapping_mul(4).wrapping_mul(SPLITMIX_STEP)));
        [words.next_u64(), words.next_u64(), words.next_u64(), words.next_u64()]
    }

    #[inline]
    pub fn from_state(state: [u64; 4]) -> Rng {
        let mut bytes = [0u8; 32];
        for (chunk, word) in bytes.chunks_exact_mut(8).zip(state) {
            chunk.copy_from_slice(&word.to_le_bytes());
        }
        Rng(Xoshiro256PlusPlus::from_seed(bytes))
    }

    #[inline]
    pub fn word(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Draws the outcome of a valid roll.
    #[inline]
    pub fn roll(&mut self, roll: &Roll<Num>) -> i64 {
        roll.sample(&mut || self.word())
    }
}

impl Roll<Num> {
    /// Draws the outcome of a valid roll, from any source of random words.
    #[inline]
    pub fn sample(&self, word: &mut impl FnMut() -> u64) -> i64 {
        match self {
            Roll::Uniform { low, high } => {
                low.as_int().wrapping_add(up_to(high.as_int().abs_diff(low.as_int()), word) as i64)
            }
            Roll::Dice { count, sides } => (0..count.as_int()).map(|_| die(*sides, word)).sum(),
            Roll::Keep { highest, keep, count, sides } => {
                let mut faces: Vec<i64> = (0..count.as_int()).map(|_| die(*sides, word)).collect();
                faces.sort_unstable();
                let keep = keep.as_int() as usize;
                if *highest { faces.iter().rev().take(keep).sum() } else { faces.iter().take(keep).sum() }
            }
            Roll::Chance { odds, out_of } => falls_below(word(), *odds, *out_of).into(),
            Roll::Binomial { count, odds } => {
                (0..count.as_int()).map(|_| i64::from(falls_below(word(), *odds, 1))).sum()
            }
            Roll::Hypergeometric { count, copies, size } => (0..count.as_int()).fold(0, |found, dealt| {
                found + i64::from(falls_below(word(), Num::int(copies.as_int() - found), size.as_int() - dealt))
            }),
            Roll::Weighted(weights) => weighted(word(), weights) as i64,
        }
    }
}

#[inline]
fn scale(word: u64, size: u64) -> u64 {
    ((u128::from(word) * u128::from(size)) >> 64) as u64
}

#[inline]
fn die(sides: Num, word: &mut impl FnMut() -> u64) -> i64 {
    1 + up_to(sides.as_int() as u64 - 1, word) as i64
}

#[inline]
fn up_to(most: u64, word: &mut impl FnMut() -> u64) -> u64 {
    if most < Rng::ONE_DRAW_OUTCOMES {
        return scale(word(), most + 1);
    }
    loop {
        let candidate = word() >> most.leading_zeros();
        if candidate <= most {
            return candidate;
        }
    }
}

/// Says whether `word / 2^64 < odds / out_of`, exactly, so the way that a fraction is written makes no difference.
#[inline]
fn falls_below(word: u64, odds: Num, out_of: i64) -> bool {
    match odds.fraction() {
        Some((top, bottom)) => (scale(word, (bottom * out_of) as u64) as i64) < top,
        None => u128::from(word) < (odds.to_f64() * 2f64.powi(64)).ceil() as u128,
    }
}

/// Returns the first index whose share of the running total lies above `word / 2^64`.
fn weighted(word: u64, weights: &[Num]) -> usize {
    let add = |a: Num, b: Num| -> Num { BinaryOp::Add.apply(Kind::Num, a, b).unwrap_or(a) };
    let total = weights.iter().fold(Num::ZERO, |sum, &weight| add(sum, weight));
    let mut running = Num::ZERO;
    let reaches = |&weight: &Num| -> bool {
        running = add(running, weight);
        if running.is_int() && total.is_int() {
            return falls_below(word, running, total.as_int());
        }
        let share = BinaryOp::Div.apply(Kind::Num, running, total);
        weight.signum() > 0 && share.is_ok_and(|share| falls_below(word, share, 1))
    };
    let last_possible = || -> usize { weights.iter().rposition(|weight| weight.signum() > 0).unwrap_or(0) };
    weights.iter().position(reaches).unwrap_or_else(last_possible)
}
