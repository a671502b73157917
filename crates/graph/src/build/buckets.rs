//! Getting each arc to its row.
//!
//! Scattering each arc straight to its row misses the cache every time. So arcs first go to buckets of
//! consecutive rows, a few hundred sequential streams, and each bucket is then sorted while it fits the cache.

use std::ops::Range;

use eigencut_runtime::{Buffer, parallel};
use rayon::prelude::*;

use super::merge::Arc;
use super::{BuildError, EdgeSource, Merging, Symmetrize};

/// Consecutive pieces that one thread scatters, and what they hold.
pub struct Part {
    pieces: Range<usize>,
    arcs_in_bucket: Vec<usize>,
    pub edges: usize,
    pub self_loops: usize,
    pub zero_weights: usize,
}

/// Where every arc will go. Row i belongs to bucket i >> shift.
pub struct Plan {
    nodes: usize,
    shift: u32,
    merging: Merging,
    pub parts: Vec<Part>,
}

impl Plan {
    /// Checks and counts the edges.
    pub fn new(nodes: usize, source: &impl EdgeSource, merging: Merging) -> Result<Self, BuildError> {
        let buckets = (source.estimate() >> 16).clamp(1, 1024);
        let shift = nodes.div_ceil(buckets).next_power_of_two().ilog2().min(u16::BITS);
        let parts = source.pieces().min(4 * rayon::current_num_threads());
        let count = |part: usize| {
            let pieces = source.pieces() * part / parts..source.pieces() * (part + 1) / parts;
            let mut arcs_in_bucket = vec![0; nodes.div_ceil(1 << shift)];
            let (mut edges, mut self_loops, mut zero_weights, mut fault) = (0, 0, 0, None);
            for piece in pieces.clone() {
                source.visit(piece, |u, v, weight| {
                    if u.max(v) as usize >= nodes {
                        fault.get_or_insert(BuildError::NoSuchNode { node: u.max(v), nodes });
                    } else if !(0.0..f64::INFINITY).contains(&weight) {
                        fault.get_or_insert(BuildError::Weight { from: u, to: v, weight });
                    } else if u == v && !merging.keep_self_loops {
                        self_loops += 1;
                    } else if weight == 0.0 {
                        zero_weights += 1;
                    } else {
                        edges += 1;
                        arcs_in_bucket[(u >> shift) as usize] += 1;
                        arcs_in_bucket[(v >> shift) as usize] += usize::from(u != v);
                    }
                });
            }
            fault.map_or(Ok(Part { pieces, arcs_in_bucket, edges, self_loops, zero_weights }), Err)
        };
        let parts: Vec<_> = (0..parts).into_par_iter().map(count).collect();
        Ok(Self { nodes, shift, merging, parts: parts.into_iter().collect::<Result<_, _>>()? })
    }

    /// The length of each row, and the merged arcs row after row.
    pub fn rows<A: Arc>(&self, source: impl EdgeSource) -> (Vec<u32>, Buffer<A>) {
        let buckets = 0..self.nodes.div_ceil(1 << self.shift);
        let sizes: Vec<usize> =
            buckets.map(|b| self.parts.iter().map(|part| part.arcs_in_bucket[b]).sum()).collect();
        let total = sizes.iter().sum();
        let (mut arcs, mut rows) = (Buffer::<A>::zeroed(total), Buffer::<u16>::zeroed(total));
        self.scatter(&source, &mut arcs, &mut rows);
        drop(source);

        let mut lengths = vec![0; self.nodes];
        let mut buckets = parallel::split(&mut arcs, sizes.iter().copied());
        (&mut buckets, parallel::split(&mut rows, sizes), lengths.par_chunks_mut(1 << self.shift))
            .into_par_iter()
            .enumerate()
            .for_each_init(Vec::new, |scratch, (bucket, (arcs, rows, lengths))| {
                let kept =
                    sort_bucket(arcs, rows, lengths, bucket << self.shift, self.merging.symmetrize, scratch);
                *arcs = &mut std::mem::take(arcs)[..kept];
            });
        drop(rows);

        let kept = buckets.iter().map(|bucket| bucket.len()).sum();
        if kept == total {
            return (lengths, arcs);
        }
        let mut compact = Buffer::zeroed(kept);
        let places = parallel::split(&mut compact, buckets.iter().map(|bucket| bucket.len()));
        places.into_par_iter().zip(buckets).for_each(|(place, bucket)| place.copy_from_slice(bucket));
        (lengths, compact)
    }

    /// Writes each arc, and its row within the bucket, to its part's share of that bucket.
    fn scatter<A: Arc>(&self, source: &impl EdgeSource, arcs: &mut [A], rows: &mut [u16]) {
        let (buckets, parts) = (self.nodes.div_ceil(1 << self.shift), self.parts.len());
        let shares =
            || (0..buckets).flat_map(|bucket| self.parts.iter().map(move |part| part.arcs_in_bucket[bucket]));
        let mut cursors: Vec<Vec<_>> = (0..parts).map(|_| Vec::with_capacity(buckets)).collect();
        for (index, (arcs, rows)) in
            parallel::split(arcs, shares()).into_iter().zip(parallel::split(rows, shares())).enumerate()
        {
            cursors[index % parts].push(arcs.iter_mut().zip(rows));
        }
        let (shift, keep_self_loops) = (self.shift, self.merging.keep_self_loops);
        self.parts.par_iter().zip(cursors).with_max_len(1).for_each(|(part, mut cursors)| {
            let mut put = |row: u32, arc: A| {
                let slot = cursors[(row >> shift) as usize].next().expect("a source repeats its edges");
                (*slot.0, *slot.1) = (arc, (row & ((1 << shift) - 1)) as u16);
            };
            for piece in part.pieces.clone() {
                source.visit(piece, |u, v, weight| {
                    if weight > 0.0 && u != v {
                        put(u, A::new(v, weight, false));
                        put(v, A::new(u, weight, true));
                    } else if weight > 0.0 && keep_self_loops {
                        put(u, A::new(u, weight, false));
                    }
                });
            }
        });
    }
}

/// A counting sort by row, after which each row is merged. Returns how many arcs remain, at the front.
fn sort_bucket<A: Arc>(
    arcs: &mut [A],
    rows: &[u16],
    lengths: &mut [u32],
    first_node: usize,
    rule: Symmetrize,
    scratch: &mut Vec<A>,
) -> usize {
    let mut ends = vec![0; lengths.len() + 1];
    rows.iter().for_each(|&row| ends[row as usize + 1] += 1);
    (1..ends.len()).for_each(|row| ends[row] += ends[row - 1]);
    scratch.resize(scratch.len().max(arcs.len()), A::zeroed());
    for (&arc, &row) in arcs.iter().zip(rows) {
        let end = &mut ends[row as usize];
        scratch[*end] = arc;
        *end += 1;
    }
    let (mut start, mut kept) = (0, 0);
    for (row, (length, end)) in lengths.iter_mut().zip(ends).enumerate() {
        let merged = A::merge(&mut scratch[start..end], first_node + row, rule);
        arcs[kept..kept + merged].copy_from_slice(&scratch[start..start + merged]);
        (*length, start, kept) = (merged as u32, end, kept + merged);
    }
    kept
}
