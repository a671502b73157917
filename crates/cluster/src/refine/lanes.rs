//! Vectors with one number for each cluster, in a form that compiles to vector instructions.

use std::f32::consts::{LN_2, LOG2_E};
use std::ops::Range;

use eigencut_graph::Graph;
use eigencut_runtime::vectorized;

const LANES: usize = 16;

/// A row of k numbers for each of k clusters.
pub struct Table {
    /// Panel p holds columns 16·p to 16·p + 15 of every row.
    panels: Vec<[f32; LANES]>,
    k: usize,
}

impl Table {
    pub fn new(k: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        let piece = |at: usize| {
            std::array::from_fn(|lane| {
                Some(at / k * LANES + lane)
                    .filter(|&column| column < k)
                    .map_or(0.0, |column| entry(at % k, column) as f32)
            })
        };
        Self { panels: (0..k * k.div_ceil(LANES)).map(piece).collect(), k }
    }

    /// Calls `visit(node, sum)` with the weighted sum of the rows of each node's neighbours' clusters.
    #[inline(always)]
    pub fn for_each_sum(
        &self,
        graph: &Graph,
        labels: &[u32],
        nodes: Range<usize>,
        mut visit: impl FnMut(usize, &mut [f32]),
    ) {
        let mut sums = vec![[0.0; LANES]; self.k.div_ceil(LANES)];
        let mut clusters = Vec::new();
        vectorized(
            #[inline(always)]
            || {
                for first in nodes.clone().step_by(64) {
                    // The random reads go first, in a loop of their own, so that many are in flight.
                    let batch = first..nodes.end.min(first + 64);
                    let arcs = graph.arcs(first).start..graph.arcs(batch.end - 1).end;
                    clusters.clear();
                    clusters.extend(
                        graph.targets()[arcs.clone()].iter().map(|&neighbor| labels[neighbor as usize]),
                    );
                    for node in batch {
                        let own = graph.arcs(node);
                        let clusters = &clusters[own.start - arcs.start..own.end - arcs.start];
                        for (sum, rows) in sums.iter_mut().zip(self.panels.chunks_exact(self.k)) {
                            *sum = match graph.weights() {
                                None => weighted_sum(rows, clusters, std::iter::repeat(1.0)),
                                Some(weights) => weighted_sum(
                                    rows,
                                    clusters,
                                    weights[own.clone()].iter().map(|&weight| weight as f32),
                                ),
                            };
                        }
                        visit(node, &mut sums.as_flattened_mut()[..self.k]);
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn weighted_sum(rows: &[[f32; LANES]], clusters: &[u32], weights: impl Iterator<Item = f32>) -> [f32; LANES] {
    let mut sum = [0.0; LANES];
    for (&cluster, weight) in clusters.iter().zip(weights) {
        let row = &rows[cluster as usize];
        (0..LANES).for_each(|lane| sum[lane] += weight * row[lane]);
    }
    sum
}

/// Whole runs of `L` lanes.
pub fn padded<const L: usize>(values: impl IntoIterator<Item = f64>, padding: f32) -> Vec<[f32; L]> {
    let values: Vec<f64> = values.into_iter().collect();
    values
        .chunks(L)
        .map(|run| std::array::from_fn(|lane| run.get(lane).map_or(padding, |&value| value as f32)))
        .collect()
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
    }
}

#[inline(always)]
pub fn dot<const L: usize>(a: &[[f32; L]], b: &[[f32; L]]) -> f32 {
    let mut sums = [0.0; L];
    for (a, b) in a.iter().zip(b) {
        (0..L).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    across(sums, |a, b| a + b)
}

/// Turns logarithms of odds into probabilities.
#[inline(always)]
pub fn softmax<const L: usize>(values: &mut [[f32; L]]) {
    let larger = |a: f32, b: f32| if a > b { a } else { b };
    let mut largest = values[0];
    for run in &values[1..] {
        (0..L).for_each(|lane| largest[lane] = larger(largest[lane], run[lane]));
    }
    let (largest, mut sums) = (across(largest, larger), [0.0; L]);
    for run in values.iter_mut() {
        for lane in 0..L {
            run[lane] = exp(run[lane] - largest);
            sums[lane] += run[lane];
        }
    }
    let inverse = across(sums, |a, b| a + b).recip();
    for run in values {
        (0..L).for_each(|lane| run[lane] *= inverse);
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
fn exp(x: f32) -> f32 {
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
