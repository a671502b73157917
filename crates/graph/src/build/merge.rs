//! Sorting one row and merging its repeats.

use bytemuck::{Pod, Zeroable};
use eigencut_runtime::vectorized;

use super::Symmetrize;

/// An arc without its source.
pub trait Arc: Pod + Send + Sync {
    /// The number of weights that it has, 0 or 1.
    const WEIGHTS: usize;

    fn new(target: u32, weight: f64, reversed: bool) -> Self;

    /// Writes it to its place in the rows.
    fn put(self, place: usize, targets: &mut [u32], weights: &mut [f64]);

    /// Sorts a row and merges its repeats at the front. Returns how many remain.
    fn merge(
        targets: &mut [u32],
        weights: &mut [f64],
        node: usize,
        rule: Symmetrize,
        scratch: &mut Vec<Self>,
    ) -> usize;
}

/// The buckets keep the input's order, so the rows of a sorted edge list need no more than this test.
#[inline(always)]
fn ascends(targets: &[u32]) -> bool {
    targets.windows(2).fold(true, |ascends, pair| ascends & (pair[0] < pair[1]))
}

/// The longest row that is sorted by [`with_ranks`].
const SHORT: usize = 128;

/// Calls `place` with the number of smaller nodes for each of a short row's. Vector instructions count them for all at
/// once, so this sorts without a branch. Repeats share a rank, and leave gaps.
#[inline(always)]
fn with_ranks(row: &[u32], place: impl FnOnce(&[u32])) {
    fn ranks<const N: usize>(row: &[u32]) -> [u32; N] {
        let mut keys = [u32::MAX; N];
        keys[..row.len()].copy_from_slice(row);
        vectorized(
            #[inline(always)]
            || {
                let mut ranks = [0u32; N];
                for &other in row {
                    for lane in 0..N {
                        ranks[lane] += u32::from(other < keys[lane]);
                    }
                }
                ranks
            },
        )
    }
    match row.len() {
        ..=32 => place(&ranks::<32>(row)),
        33..=64 => place(&ranks::<64>(row)),
        _ => place(&ranks::<SHORT>(row)),
    }
}

impl Arc for u32 {
    const WEIGHTS: usize = 0;

    #[inline(always)]
    fn new(target: u32, _: f64, _: bool) -> Self {
        target
    }

    #[inline(always)]
    fn put(self, place: usize, targets: &mut [u32], _: &mut [f64]) {
        targets[place] = self;
    }

    #[inline(always)]
    fn merge(row: &mut [u32], _: &mut [f64], _: usize, _: Symmetrize, sorted: &mut Vec<Self>) -> usize {
        if ascends(row) {
            return row.len();
        }
        sorted.clear();
        if row.len() <= SHORT {
            sorted.resize(row.len(), u32::MAX);
            with_ranks(row, |ranks| {
                row.iter().zip(ranks).for_each(|(&node, &rank)| sorted[rank as usize] = node)
            });
        } else {
            sorted.extend_from_slice(row);
            sorted.sort_unstable();
            sorted.dedup();
        }
        let mut kept = 0;
        for &node in &*sorted {
            row[kept] = node;
            kept += usize::from(node != u32::MAX);
        }
        kept
    }
}

/// Until a row is merged, a negative weight marks an arc that was given in the other direction.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub struct Weighted {
    target: u32,
    weight: f64,
}

impl Arc for Weighted {
    const WEIGHTS: usize = 1;

    #[inline(always)]
    fn new(target: u32, weight: f64, reversed: bool) -> Self {
        Self { target, weight: if reversed { -weight } else { weight } }
    }

    #[inline(always)]
    fn put(self, place: usize, targets: &mut [u32], weights: &mut [f64]) {
        (targets[place], weights[place]) = (self.target, self.weight);
    }

    fn merge(
        targets: &mut [u32],
        weights: &mut [f64],
        node: usize,
        rule: Symmetrize,
        sorted: &mut Vec<Self>,
    ) -> usize {
        let combine = |target: u32, [given, reversed]: [f64; 2]| match rule {
            Symmetrize::Sum => given + reversed,
            Symmetrize::Mean if target as usize != node => given.midpoint(reversed).max(f64::from_bits(1)),
            _ => given.max(reversed),
        };
        if ascends(targets) {
            weights
                .iter_mut()
                .zip(&*targets)
                .for_each(|(weight, &target)| *weight = combine(target, [weight.abs(), 0.0]));
            return targets.len();
        }
        let arcs = || targets.iter().zip(&*weights).map(|(&target, &weight)| Self { target, weight });
        sorted.clear();
        sorted.extend(arcs());
        if targets.len() <= SHORT {
            let mut taken = [0u8; SHORT];
            with_ranks(targets, |ranks| {
                for (arc, &rank) in arcs().zip(ranks) {
                    sorted[rank as usize + usize::from(taken[rank as usize])] = arc;
                    taken[rank as usize] += 1;
                }
            });
        } else {
            sorted.sort_unstable_by_key(|arc| arc.target);
        }
        let mut kept = 0;
        for repeats in sorted.chunk_by_mut(|a, b| { a.target } == { b.target }) {
            // Both ends of an edge add its weights from the smallest up, and so get the same bits.
            if repeats.len() > 2 {
                repeats.sort_unstable_by_key(|arc| arc.weight.abs().to_bits());
            }
            let add = |[given, reversed]: [f64; 2], arc: &Self| {
                [given + arc.weight.max(0.0), reversed - arc.weight.min(0.0)]
            };
            (targets[kept], weights[kept]) =
                (repeats[0].target, combine(repeats[0].target, repeats.iter().fold([0.0; 2], add)));
            kept += 1;
        }
        kept
    }
}
