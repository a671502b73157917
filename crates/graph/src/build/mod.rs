//! From edges in any order to sorted rows.

mod buckets;
mod cover;
mod exchange;
mod merge;
mod part;

use std::ops::Range;

use eigencut_runtime::Context;
use eigencut_runtime::memory::{self, OutOfMemory};
use rayon::prelude::*;

use self::buckets::{Buckets, Tally};
pub use self::cover::{build_directed, build_signed};
use self::merge::{Arc, Weighted};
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

    /// Says that a piece will not be visited again, so that its memory can go.
    fn release(&self, _piece: usize) {}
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

    /// Calls `edge(source, target, weight)` for the edges in `range`.
    #[inline(always)]
    pub fn visit_range(&self, range: Range<usize>, mut edge: impl FnMut(u32, u32, f64)) {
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
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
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
#[non_exhaustive]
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
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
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
    build_shared(nodes, source, merging, &Context::default())
}

/// As [`build`]. Each member of a team brings some of the edges, and ends up with a share of the rows.
pub fn build_shared(
    nodes: usize,
    source: impl EdgeSource,
    merging: Merging,
    team: &Context,
) -> Result<(Graph, Merged), BuildError> {
    if nodes > MAX_NODES {
        return Err(BuildError::TooManyNodes);
    }
    // The buckets, less the input that they replace, and the offsets.
    let per_edge = if source.weighted() { 28 } else { 6 };
    memory::require(per_edge * source.estimate() as u64 + 12 * nodes as u64)?;
    match team.count(source.weighted().into()) {
        0 => finish(Buckets::<u32>::fill(nodes, source, merging, team)?, merging),
        _ => finish(Buckets::<Weighted>::fill(nodes, source, merging, team)?, merging),
    }
}

fn finish<A: Arc>(buckets: Buckets<A>, merging: Merging) -> Result<(Graph, Merged), BuildError> {
    let (share, Tally { edges, self_loops, zero_weights }) = (buckets.share.clone(), buckets.tally());
    let (lengths, targets, weights) = buckets.into_rows();
    if weights.par_chunks(1 << 14).any(|run| run.contains(&f64::INFINITY)) {
        return Err(BuildError::WeightOverflow);
    }
    let (offsets, weights) = (offsets_of(&lengths), (A::WEIGHTS > 0).then_some(weights));
    let has_loop =
        |&node: &usize| targets[offsets[node] as usize..offsets[node + 1] as usize].contains(&(node as u32));
    let loops =
        if merging.keep_self_loops { share.rows.clone().into_par_iter().filter(has_loop).count() } else { 0 };
    let graph = Graph::assemble(share, offsets.into(), targets.into(), weights.map(Into::into), loops);
    let duplicates_merged = edges - graph.edge_count() - graph.loops;
    Ok((
        graph,
        Merged { self_loops_dropped: self_loops, zero_weights_dropped: zero_weights, duplicates_merged },
    ))
}
