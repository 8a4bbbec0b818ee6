//! A word as a set of small numbers.

/// Yields the places of the set bits, from the lowest.
#[inline]
pub fn set_bits(mut word: u64) -> impl Iterator<Item = u32> {
    (0..word.count_ones()).map(move |_| {
        let place = word.trailing_zeros();
        word &= word - 1;
        place
    })
}
