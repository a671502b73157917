//! Sorting one row and merging its repeats.

use bytemuck::Pod;
use eigencut_runtime::vectorized;

use super::Symmetrize;

/// An arc without its source.
pub trait Arc: Pod + Send + Sync {
    fn new(target: u32, weight: f64, reversed: bool) -> Self;

    /// Sorts a row and merges its repeats at the front. Returns how many remain.
    fn merge(row: &mut [Self], node: usize, rule: Symmetrize) -> usize;
}

impl Arc for u32 {
    #[inline(always)]
    fn new(target: u32, _: f64, _: bool) -> Self {
        target
    }

    #[inline(always)]
    fn merge(row: &mut [Self], _: usize, _: Symmetrize) -> usize {
        // The buckets keep the input's order, so a sorted edge list ends here.
        if row.windows(2).fold(true, |ascends, pair| ascends & (pair[0] < pair[1])) {
            return row.len();
        }
        match row.len() {
            ..=32 => return merge_short::<32>(row),
            33..=64 => return merge_short::<64>(row),
            65..=128 => return merge_short::<128>(row),
            _ => row.sort_unstable(),
        }
        let mut kept = 1;
        for index in 1..row.len() {
            row[kept] = row[index];
            kept += usize::from(row[kept] != row[kept - 1]);
        }
        kept
    }
}

/// Sorts up to `N` nodes without a branch: each goes to the place given by the number of smaller ones, which
/// vector instructions count for all at once. Repeats share a place, and leave gaps.
fn merge_short<const N: usize>(row: &mut [u32]) -> usize {
    let (mut keys, mut sorted) = ([u32::MAX; N], [u32::MAX; N]);
    keys[..row.len()].copy_from_slice(row);
    let ranks = vectorized(
        #[inline(always)]
        || {
            let mut ranks = [0u32; N];
            for &other in &*row {
                for lane in 0..N {
                    ranks[lane] += u32::from(other < keys[lane]);
                }
            }
            ranks
        },
    );
    row.iter().zip(ranks).for_each(|(&node, rank)| sorted[rank as usize % N] = node);
    let mut kept = 0;
    for &node in &sorted[..row.len()] {
        row[kept] = node;
        kept += usize::from(node != u32::MAX);
    }
    kept
}

/// Until a row is merged, a negative weight marks an arc that was given in the other direction.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Weighted {
    pub target: u64,
    pub weight: f64,
}

impl Arc for Weighted {
    #[inline(always)]
    fn new(target: u32, weight: f64, reversed: bool) -> Self {
        Self { target: target.into(), weight: if reversed { -weight } else { weight } }
    }

    fn merge(row: &mut [Self], node: usize, rule: Symmetrize) -> usize {
        // Both ends of an edge add its weights from the smallest up, and so get the same bits.
        row.sort_unstable_by_key(|arc| (arc.target, arc.weight.abs().to_bits()));
        let (mut kept, mut next) = (0, 0);
        while let Some(&Self { target, .. }) = row.get(next) {
            let mut sums = [0.0, 0.0];
            for arc in row[next..].iter().take_while(|arc| arc.target == target) {
                sums[usize::from(arc.weight < 0.0)] += arc.weight.abs();
                next += 1;
            }
            let weight = match rule {
                Symmetrize::Sum => sums[0] + sums[1],
                Symmetrize::Mean if target != node as u64 => sums[0].midpoint(sums[1]).max(f64::from_bits(1)),
                _ => sums[0].max(sums[1]),
            };
            row[kept] = Self { target, weight };
            kept += 1;
        }
        kept
    }
}
