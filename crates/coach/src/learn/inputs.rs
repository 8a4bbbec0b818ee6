//! Which variables the networks read, and which are changed for an exploring start.

use super::survey::{Seen, Survey};
use crate::features::{Feature, Range};

fn is_input(range: &Range, variable: usize, totals: &[(usize, f64)]) -> bool {
    range.varies() && totals.iter().all(|total| total.0 != variable)
}

pub(super) fn features(seen: &Seen, perturbations: &[(usize, Range)], totals: &[(usize, f64)]) -> Vec<Feature> {
    let mut ranges = seen.ranges.clone();
    perturbations.iter().for_each(|&(variable, range)| ranges[variable].join(range));
    Feature::lay_out(ranges.into_iter().enumerate().filter(|(variable, range)| is_input(range, *variable, totals)))
}

/// A variable that falls may fall to 0. Where random play shows no way up, one that rises may rise much further.
pub(super) fn perturbations(reached: &Seen, survey: &Survey, totals: &[(usize, f64)]) -> Vec<(usize, Range)> {
    let inputs = reached.ranges.iter().enumerate().filter(|(variable, range)| is_input(range, *variable, totals));
    let is_flat = survey.is_flat();
    let listed = |(variable, &(mut range)): (usize, &Range)| {
        let opening = survey.opening[variable];
        if range.low < opening.low {
            range.low = range.low.min(0.0);
        } else if is_flat && range.span() > 24.0 {
            range.high += range.span();
        }
        std::iter::repeat_n((variable, range), 1 + (range.span().min(200.0) / 4.0) as usize)
    };
    inputs.flat_map(listed).collect()
}
