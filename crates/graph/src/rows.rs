//! Graphs from rows that someone else made, and that are checked but not copied.

use eigencut_runtime::Frozen;
use rayon::prelude::*;

use crate::share::Share;
use crate::{Graph, MAX_NODES};

impl Graph {
    /// The graph with these compressed sparse rows, or `None` unless they are symmetric, ascend without repeats, and
    /// have positive, finite weights.
    pub fn from_rows(
        offsets: Frozen<u64>,
        targets: Frozen<u32>,
        weights: Option<Frozen<f64>>,
    ) -> Option<Self> {
        let fits = (1..=MAX_NODES + 1).contains(&offsets.len())
            && weights.as_ref().is_none_or(|weights| weights.len() == targets.len())
            && divides(&offsets, targets.len());
        fits.then(|| Self::assemble(Share::whole(offsets.len() - 1), offsets, targets, weights, 0))
            .and_then(checked)
    }
}

pub(crate) fn divides(offsets: &[u64], len: usize) -> bool {
    offsets.first() == Some(&0)
        && offsets[offsets.len() - 1] == len as u64
        && offsets.par_windows(2).all(|pair| pair[0] <= pair[1])
}

/// Checks rows whose offsets are valid, and counts their self-loops.
///
/// Symmetry is checked in one sequential pass: each arc adds a hash of its edge, and its reverse takes it away.
pub(crate) fn checked(graph: Graph) -> Option<Graph> {
    let n = graph.node_count();
    let is_weight = |weight: &f64| *weight > 0.0 && weight.is_finite();
    if !graph.weights().unwrap_or_default().par_iter().all(is_weight) {
        return None;
    }
    let mix = |value: u64| {
        let product = u128::from(value ^ 0x2545_f491_4f6c_dd1d) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    let of_row = |u: usize| {
        let row = graph.neighbors(u);
        let (mut balance, mut loops) = (0u64, 0);
        for (v, weight) in graph.edges(u) {
            let hash = mix(mix((u.min(v) as u64) << 32 | u.max(v) as u64) ^ weight.to_bits());
            balance = balance.wrapping_add(hash.wrapping_mul(u.cmp(&v) as i64 as u64));
            loops += usize::from(u == v);
        }
        (row.is_sorted_by(|a, b| a < b) && row.last().is_none_or(|&last| (last as usize) < n))
            .then_some((balance, loops))
    };
    let (balance, loops) = graph
        .owned()
        .into_par_iter()
        .map(of_row)
        .try_reduce(|| (0, 0), |a, b| Some((a.0.wrapping_add(b.0), a.1 + b.1)))?;
    let team = graph.share.context();
    let balance = team.gather(&[balance]).iter().copied().fold(0, u64::wrapping_add);
    (balance == 0).then(|| Graph { loops: team.count(loops), ..graph })
}
