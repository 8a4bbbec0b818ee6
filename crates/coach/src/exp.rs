//! The exponential function, with the same bits on every machine. One different bit would lead to another play.

use std::f64::consts::LOG2_E;
use std::sync::LazyLock;

const STEPS: i64 = 32;
/// This cubic is close to `2^x - 1` within half a step of 0. Its coefficients are those of Arm's Optimized Routines.
const CUBIC: [f64; 3] = [0.05550361559341535, 0.2402284522445722, 0.6931471806916203];

pub(crate) fn exp(x: f32) -> f32 {
    static POWERS: LazyLock<[f64; STEPS as usize]> =
        LazyLock::new(|| std::array::from_fn(|step| libm::exp2(step as f64 / STEPS as f64)));
    // Past these ends an `f32` is 0 or infinite.
    let in_steps = f64::from(x.clamp(-110.0, 90.0)) * LOG2_E * STEPS as f64;
    let step = (in_steps + 0.5f64.copysign(in_steps)) as i64;
    let rest = (in_steps - step as f64) / STEPS as f64;
    let whole_power = f64::from_bits(((step.div_euclid(STEPS) + 1023) as u64) << 52);
    let of_rest = (CUBIC[0] * rest + CUBIC[1]) * (rest * rest) + (CUBIC[2] * rest + 1.0);
    (of_rest * POWERS[step.rem_euclid(STEPS) as usize] * whole_power) as f32
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_is_within_one_bit_of_the_true_value() {
        for x in (-12_000..10_000).map(|hundredths| hundredths as f32 / 100.0) {
            assert!(super::exp(x).to_bits().abs_diff((f64::from(x).exp() as f32).to_bits()) <= 1, "{x}");
        }
    }
}
