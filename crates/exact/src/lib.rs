//! Exact odds and best play, by merging states.
