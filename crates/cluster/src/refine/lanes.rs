//! Vectors with one number for each cluster, in a form that compiles to vector instructions.

use std::f32::consts::{LN_2, LOG2_E};

/// Whole runs of `L` lanes.
pub fn padded<const L: usize>(values: impl IntoIterator<Item = f64>, padding: f32) -> Vec<[f32; L]> {
    let values: Vec<f64> = values.into_iter().collect();
    values
        .chunks(L)
        .map(|run| std::array::from_fn(|lane| run.get(lane).map_or(padding, |&value| value as f32)))
        .collect()
}

/// Goes in each loop over runs, of which there are several only if they are long.
#[inline(always)]
fn one_at_a_time<const L: usize>() {
    if L > 8 {
        eigencut_runtime::one_at_a_time();
    }
}

/// Replaces each number of `target` by `new(old, other)`.
#[inline(always)]
pub fn update<const L: usize>(target: &mut [[f32; L]], other: &[[f32; L]], new: impl Fn(f32, f32) -> f32) {
    for (target, other) in target.iter_mut().zip(other) {
        let (mut run, other) = (*target, *other);
        for lane in 0..L {
            run[lane] = new(run[lane], other[lane]);
        }
        *target = run;
        one_at_a_time::<L>();
    }
}

#[inline(always)]
pub fn dot<const L: usize>(a: &[[f32; L]], b: &[[f32; L]]) -> f32 {
    let mut sums = [0.0; L];
    for (a, b) in a.iter().zip(b) {
        (0..L).for_each(|lane| sums[lane] += a[lane] * b[lane]);
        one_at_a_time::<L>();
    }
    across(sums, |a, b| a + b)
}

#[inline(always)]
pub fn largest<const L: usize>(values: &[[f32; L]]) -> f32 {
    let larger = |a: f32, b: f32| if a > b { a } else { b };
    let mut largest = values[0];
    for run in &values[1..] {
        (0..L).for_each(|lane| largest[lane] = larger(largest[lane], run[lane]));
        one_at_a_time::<L>();
    }
    across(largest, larger)
}

/// Turns logarithms of odds into probabilities.
#[inline(always)]
pub fn softmax<const L: usize>(values: &mut [[f32; L]]) {
    let (largest, mut sums) = (largest(values), [0.0; L]);
    for run in values.iter_mut() {
        for lane in 0..L {
            run[lane] = exp(run[lane] - largest);
            sums[lane] += run[lane];
        }
        one_at_a_time::<L>();
    }
    let inverse = across(sums, |a, b| a + b).recip();
    for run in values {
        (0..L).for_each(|lane| run[lane] *= inverse);
        one_at_a_time::<L>();
    }
}

/// Combines the lanes by halves. Their number is a power of two.
#[inline(always)]
fn across<const L: usize>(mut lanes: [f32; L], combine: impl Fn(f32, f32) -> f32) -> f32 {
    for level in (0..L.ilog2()).rev() {
        for lane in 0..1 << level {
            lanes[lane] = combine(lanes[lane], lanes[lane + (1 << level)]);
        }
    }
    lanes[0]
}

/// eˣ for x ≤ 0, to 5 digits, and never so small that products of it underflow. The library's cannot be vectorised.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    // Adding this leaves the nearest integer in the low bits.
    const ROUND: f32 = 1.5 * (1 << 23) as f32;
    let x = if x > -30.0 { x } else { -30.0 };
    let shifted = x * LOG2_E + ROUND;
    let rest = x - (shifted - ROUND) * LN_2;
    let taylor = 1.0
        + rest * (1.0 + rest * (1.0 / 2.0 + rest * (1.0 / 6.0 + rest * (1.0 / 24.0 + rest * (1.0 / 120.0)))));
    f32::from_bits(taylor.to_bits().wrapping_add(shifted.to_bits() << 23))
}

/// ln x for a positive, normal x, to 6 digits.
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    // x = 2ᵉ·m with m between 1/√2 and √2, and ln m = 2·artanh((m − 1)/(m + 1)).
    let exponent = (x.to_bits().wrapping_sub(std::f32::consts::FRAC_1_SQRT_2.to_bits()) as i32) >> 23;
    let mantissa = f32::from_bits(x.to_bits().wrapping_sub((exponent << 23) as u32));
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    exponent as f32 * LN_2 + s * (2.0 + s * s * (2.0 / 3.0 + s * s * (2.0 / 5.0 + s * s * (2.0 / 7.0))))
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_and_ln_match_the_library() {
        for step in 0..30_000 {
            let x = step as f32 * -0.001;
            assert!((super::exp(x) / x.exp() - 1.0).abs() < 1e-5);
            for y in [x.exp(), (-x).exp()] {
                assert!((super::ln(y) - y.ln()).abs() <= 1e-6 * y.ln().abs());
            }
        }
    }
}
