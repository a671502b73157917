//! Sixteen numbers at a time, in a form that compiles to vector instructions.

use std::f32::consts::{LN_2, LOG2_E};
use std::ops::Index;

use eigencut_runtime::one_at_a_time;

pub const LANES: usize = 16;

/// They fill one cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn from_fn(value: impl Fn(usize) -> f32) -> Self {
        let mut lanes = [0.0; LANES];
        for (lane, entry) in lanes.iter_mut().enumerate() {
            *entry = value(lane);
        }
        Self(lanes)
    }
}

impl Index<usize> for Lanes {
    type Output = f32;

    #[inline(always)]
    fn index(&self, lane: usize) -> &f32 {
        &self.0[lane]
    }
}

/// Adding this leaves the nearest integer in the low bits.
pub const ROUND: f32 = 1.5 * (1 << 23) as f32;

/// Whole runs of lanes.
pub fn padded(values: impl IntoIterator<Item = f64>, padding: f32) -> Vec<Lanes> {
    let values: Vec<f64> = values.into_iter().collect();
    let run = |run: &[f64]| Lanes::from_fn(|lane| run.get(lane).map_or(padding, |&value| value as f32));
    values.chunks(LANES).map(run).collect()
}

/// Combines two runs lane by lane.
#[inline(always)]
pub fn zip(mut a: Lanes, b: Lanes, combine: impl Fn(f32, f32) -> f32) -> Lanes {
    for lane in 0..LANES {
        a.0[lane] = combine(a[lane], b[lane]);
    }
    one_at_a_time();
    a
}

#[inline(always)]
pub fn add_products(sums: &mut Lanes, a: Lanes, b: Lanes) {
    *sums = zip(*sums, zip(a, b, |a, b| a * b), |sum, product| sum + product);
}

#[inline(always)]
pub fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The largest in any lane of any run.
#[inline(always)]
pub fn largest(values: &[Lanes]) -> f32 {
    let mut lanes = values[0];
    for &run in &values[1..] {
        lanes = zip(lanes, run, larger);
    }
    for level in (0..LANES.ilog2()).rev() {
        for lane in 0..1 << level {
            lanes.0[lane] = larger(lanes[lane], lanes[lane + (1 << level)]);
        }
    }
    lanes[0]
}

/// Turns the given rows of a `table` into lanes, with a run for each column.
#[inline(always)]
pub fn gather(table: &[f32], rows: [u32; LANES], columns: &mut [Lanes]) {
    let width = columns.len();
    for (lane, row) in rows.into_iter().enumerate() {
        for (column, &entry) in columns.iter_mut().zip(&table[row as usize * width..][..width]) {
            column.0[lane] = entry;
            one_at_a_time();
        }
    }
}

/// Turns logarithms of odds into probabilities. Each lane is a case of its own, with a run for each cluster.
#[inline(always)]
pub fn softmax(values: &mut [Lanes]) {
    let (mut largest, mut sum) = (values[0], Lanes::default());
    for &odds in &values[1..] {
        largest = zip(largest, odds, larger);
    }
    for odds in values.iter_mut() {
        *odds = zip(
            *odds,
            largest,
            #[inline(always)]
            |odds, largest| exp(odds - largest),
        );
        sum = zip(sum, *odds, |sum, odds| sum + odds);
    }
    let inverse = zip(sum, sum, |sum, _| sum.recip());
    for odds in values {
        *odds = zip(*odds, inverse, |odds, inverse| odds * inverse);
    }
}

/// eˣ for x ≤ 0, to 5 digits, and never so small that products of it underflow. The library's cannot be vectorised.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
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
