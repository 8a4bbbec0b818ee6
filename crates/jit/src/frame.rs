//! The words of memory that native code shares with the Rust around it.

use theorycraft_ir::{Num, Program};

/// Positions count words. Those below are the same in every frame.
pub(crate) const HOST: usize = 0;
/// Set to 1 when a job for the host fails.
pub(crate) const FAILED: usize = 1;
/// The steps that a run may take before it must ask for more.
pub(crate) const FUEL: usize = 2;
pub(crate) const OFFER_COUNT: usize = 3;
pub(crate) const LUCK: usize = 4;
pub(crate) const TALLIES: usize = 8;

/// A choice with more legal options is left to the interpreter.
pub(crate) const MOST_OFFERS: usize = 4096;
pub(crate) const WORDS_IN_A_NUM: usize = 2;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub tally_count: usize,
    pub arg_count: usize,
    pub result_count: usize,
    pub offers: usize,
    /// A row of `Num`s: the arguments at the start, the result at the end, and a job's operands and answer between.
    pub exchange: usize,
    pub size: usize,
}

impl Layout {
    /// `exchanged` is the most `Num`s that one instruction passes.
    pub fn new(program: &Program, param_words: usize, has_choices: bool, exchanged: usize) -> Layout {
        let (tally_count, arg_count, result_count) =
            (program.tallies.len(), program.params.len() * param_words / WORDS_IN_A_NUM, program.result.width());
        let offers: usize = TALLIES + tally_count;
        let exchange: usize = offers + if has_choices { MOST_OFFERS } else { 0 };
        let size: usize = exchange + WORDS_IN_A_NUM * exchanged.max(arg_count).max(result_count).max(1);
        Layout { tally_count, arg_count, result_count, offers, exchange, size }
    }

    /// Gives the position of `words` more words.
    pub fn reserve(&mut self, words: usize) -> usize {
        self.size += words;
        self.size - words
    }

    #[inline]
    pub fn exchanged<'a>(&self, frame: &'a mut [i64], count: usize) -> &'a mut [Num] {
        let words: &mut [i64] = &mut frame[self.exchange..][..WORDS_IN_A_NUM * count];
        // SAFETY: a `Num` is two `i64`s in C's layout.
        unsafe { std::slice::from_raw_parts_mut(words.as_mut_ptr().cast(), count) }
    }

    /// The result and the tallies.
    #[inline]
    pub fn outcome<'a>(&self, frame: &'a [i64]) -> (&'a [Num], &'a [f64]) {
        let result: &[i64] = &frame[self.exchange..][..WORDS_IN_A_NUM * self.result_count];
        let tallies: &[i64] = &frame[TALLIES..][..self.tally_count];
        // SAFETY: a `Num` is two `i64`s in C's layout, and any word is an `f64`.
        unsafe {
            (
                std::slice::from_raw_parts(result.as_ptr().cast(), self.result_count),
                std::slice::from_raw_parts(tallies.as_ptr().cast(), self.tally_count),
            )
        }
    }
}
