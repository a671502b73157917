//! From edges in any order to sorted rows.
//!
//! Scattering each arc straight to its row misses the cache every time. So arcs first go to buckets of
//! consecutive rows, a few hundred sequential streams, and each bucket is then sorted while it fits the cache.

use std::ops::Range;

use bytemuck::Pod;
use eigencut_runtime::{Buffer, parallel};
use rayon::prelude::*;

use crate::graph::offsets_of;
use crate::{Graph, MAX_NODES};

/// Edges in pieces, which [`build`] visits twice and in parallel.
pub trait EdgeSource: Sync {
    /// The number of pieces.
    fn pieces(&self) -> usize;

    /// About how many edges there are in all.
    fn estimate(&self) -> usize;

    /// Whether the weights mean anything.
    fn weighted(&self) -> bool;

    /// Calls `edge(source, target, weight)` for each edge of a piece, the same ones every time.
    fn visit(&self, piece: usize, edge: impl FnMut(u32, u32, f64));
}

/// Edges in memory.
#[derive(Clone, Copy, Debug)]
pub struct Edges<'a> {
    /// The two ends of each edge.
    pub ends: &'a [[u32; 2]],
    /// A weight for each edge, or none.
    pub weights: Option<&'a [f64]>,
}

impl Edges<'_> {
    const PIECE: usize = 1 << 18;

    #[inline(always)]
    pub(crate) fn visit_range(&self, range: Range<usize>, mut edge: impl FnMut(u32, u32, f64)) {
        let ends = &self.ends[range.clone()];
        match self.weights {
            None => ends.iter().for_each(|&[u, v]| edge(u, v, 1.0)),
            Some(weights) => {
                ends.iter().zip(&weights[range]).for_each(|(&[u, v], &weight)| edge(u, v, weight))
            }
        }
    }
}

impl EdgeSource for Edges<'_> {
    fn pieces(&self) -> usize {
        self.ends.len().div_ceil(Self::PIECE)
    }

    fn estimate(&self) -> usize {
        self.ends.len()
    }

    fn weighted(&self) -> bool {
        self.weights.is_some()
    }

    fn visit(&self, piece: usize, edge: impl FnMut(u32, u32, f64)) {
        self.visit_range(piece * Self::PIECE..self.ends.len().min((piece + 1) * Self::PIECE), edge);
    }
}

/// How the weights of u → v and v → u combine when both are given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Symmetrize {
    /// The larger.
    #[default]
    Max,
    /// Their sum.
    Sum,
    /// Their mean, in which a missing direction counts as zero: (A + Aᵀ)/2.
    Mean,
}

/// The rules for merging edges. Weights of one ordered pair always add up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Merging {
    /// For opposite arcs.
    pub symmetrize: Symmetrize,
    /// Whether self-loops stay.
    pub keep_self_loops: bool,
}

/// What became of the input edges that are not edges of the graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Merged {
    /// Edges from a node to itself.
    pub self_loops_dropped: usize,
    /// Edges of weight zero.
    pub zero_weights_dropped: usize,
    /// Edges that repeat or reverse another.
    pub duplicates_merged: usize,
}

/// Why edges make no graph.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum BuildError {
    #[error("a graph may have at most {MAX_NODES} nodes")]
    TooManyNodes,
    #[error("an edge ends at node {node}, but there are only {nodes} nodes")]
    NoSuchNode { node: u32, nodes: usize },
    #[error("the edge from {from} to {to} has weight {weight}, but weights must be finite and not negative")]
    Weight { from: u32, to: u32, weight: f64 },
    #[error("the weights of a repeated edge add up to more than the largest floating-point number")]
    WeightOverflow,
    #[error("an adjacency matrix must be square, not {rows} by {columns}")]
    NotSquare { rows: usize, columns: usize },
}

impl Graph {
    /// A graph without weights. Repeated and opposite edges become one, and self-loops are dropped.
    pub fn from_edges(nodes: usize, ends: &[[u32; 2]]) -> Result<Self, BuildError> {
        Ok(build(nodes, Edges { ends, weights: None }, Merging::default())?.0)
    }

    /// A graph with weights, merged by the default [`Merging`].
    ///
    /// # Panics
    /// If there are fewer weights than edges.
    pub fn from_weighted_edges(nodes: usize, ends: &[[u32; 2]], weights: &[f64]) -> Result<Self, BuildError> {
        Ok(build(nodes, Edges { ends, weights: Some(weights) }, Merging::default())?.0)
    }
}

/// Builds a graph in time linear in the nodes and edges, but for sorting each row. The result does not
/// depend on the order of the edges.
pub fn build(nodes: usize, source: impl EdgeSource, merging: Merging) -> Result<(Graph, Merged), BuildError> {
    if nodes > MAX_NODES {
        return Err(BuildError::TooManyNodes);
    }
    let plan = Plan::new(nodes, &source, merging)?;
    let (lengths, targets, weights) = if source.weighted() {
        let (lengths, arcs) = plan.rows::<Weighted>(source);
        let weights: Vec<f64> = arcs.par_iter().map(|arc| arc.weight).collect();
        if weights.par_iter().any(|weight| weight.is_infinite()) {
            return Err(BuildError::WeightOverflow);
        }
        (
            lengths,
            arcs.par_iter().map(|arc| arc.target as u32).collect::<Vec<_>>().into(),
            Some(weights.into()),
        )
    } else {
        let (lengths, targets) = plan.rows::<u32>(source);
        (lengths, targets.into(), None)
    };
    let mut graph = Graph { offsets: offsets_of(&lengths).into(), targets, weights, loops: 0 };
    if merging.keep_self_loops {
        graph.loops =
            (0..nodes).into_par_iter().filter(|&node| graph.neighbors(node).contains(&(node as u32))).count();
    }
    let total = |count: fn(&Part) -> usize| plan.parts.iter().map(count).sum::<usize>();
    let merged = Merged {
        self_loops_dropped: total(|part| part.self_loops),
        zero_weights_dropped: total(|part| part.zero_weights),
        duplicates_merged: total(|part| part.edges) - graph.edge_count() - graph.loops,
    };
    Ok((graph, merged))
}

/// An arc without its source.
trait Arc: Pod + Send + Sync {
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
        row.sort_unstable();
        let mut kept = 1;
        for index in 1..row.len() {
            row[kept] = row[index];
            kept += usize::from(row[kept] != row[kept - 1]);
        }
        kept
    }
}

/// Until a row is merged, a negative weight marks an arc that was given in the other direction.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Weighted {
    target: u64,
    weight: f64,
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

/// Consecutive pieces that one thread scatters, and what they hold.
#[derive(Default)]
struct Part {
    pieces: Range<usize>,
    arcs_in_bucket: Vec<usize>,
    edges: usize,
    self_loops: usize,
    zero_weights: usize,
}

/// Where every arc will go. Row i belongs to bucket i >> shift.
struct Plan {
    nodes: usize,
    shift: u32,
    merging: Merging,
    parts: Vec<Part>,
}

impl Plan {
    /// Checks and counts the edges.
    fn new(nodes: usize, source: &impl EdgeSource, merging: Merging) -> Result<Self, BuildError> {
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
    fn rows<A: Arc>(&self, source: impl EdgeSource) -> (Vec<u32>, Buffer<A>) {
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
