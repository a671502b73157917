//! The graph itself.

use std::ops::Range;
use std::sync::Arc;

use eigencut_runtime::{Buffer, Csr, Frozen, Team, parallel, vectorized};
use rayon::prelude::*;

use crate::Kind;
use crate::share::Share;

/// The most nodes that a graph may have. Indices are `u32`, with one value to spare.
pub const MAX_NODES: usize = u32::MAX as usize - 1;

/// A graph on the nodes `0..n`, which is undirected unless it has another [`Kind`]. Cloning it shares the arrays.
///
/// An edge is stored as an arc in the rows of both its ends, and a self-loop once. Rows ascend without
/// repeats. Weights are positive and finite.
#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    pub(crate) offsets: Frozen<u64>,
    pub(crate) targets: Frozen<u32>,
    pub(crate) weights: Option<Frozen<f64>>,
    /// The arcs and the self-loops in all rows, whoever holds them.
    pub(crate) arcs: usize,
    pub(crate) loops: usize,
    pub(crate) share: Share,
    pub(crate) kind: Kind,
    pub(crate) layers: Option<Arc<[Graph; 2]>>,
    pub(crate) has_unit_mean: Memo,
}

/// Something that has been found out about a graph, and is no part of it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Memo(bool);

impl PartialEq for Memo {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The mean of a graph's weights, as a share of the largest. So neither it nor their sum leaves the range of `f64`.
#[derive(Clone, Copy, Debug)]
pub struct MeanWeight {
    largest: f64,
    share: f64,
}

impl MeanWeight {
    /// A weight over the mean.
    #[inline(always)]
    pub fn relative(self, weight: f64) -> f64 {
        (weight / self.largest / self.share).max(f64::MIN_POSITIVE)
    }
}

impl Graph {
    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of edges, self-loops aside. Opposite directions or signs count as two.
    pub fn edge_count(&self) -> usize {
        self.layers().iter().map(|layer| layer.arcs - layer.loops).sum::<usize>() / 2
    }

    /// The number of arcs: two for an edge, and one for a self-loop.
    pub fn arc_count(&self) -> usize {
        self.arcs
    }

    /// The number of self-loops.
    pub fn loop_count(&self) -> usize {
        self.loops
    }

    /// Where a node's arcs lie in [`Self::targets`] and [`Self::weights`].
    #[inline(always)]
    pub fn arcs(&self, node: usize) -> Range<usize> {
        self.offsets[node] as usize..self.offsets[node + 1] as usize
    }

    /// The far end of every arc that this process holds, row after row.
    #[inline(always)]
    pub fn targets(&self) -> &[u32] {
        &self.targets
    }

    /// The weight of every arc, if the graph has weights.
    #[inline(always)]
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// A node's neighbours, ascending.
    #[inline(always)]
    pub fn neighbors(&self, node: usize) -> &[u32] {
        &self.targets[self.arcs(node)]
    }

    /// A node's neighbours with the weights of the edges to them, which are 1 in a graph without weights.
    #[inline(always)]
    pub fn edges(&self, node: usize) -> impl Iterator<Item = (usize, f64)> {
        self.csr().entries(node)
    }

    /// The arcs that this process holds, as rows of the adjacency matrix.
    #[inline(always)]
    pub fn csr(&self) -> Csr<'_> {
        Csr { offsets: &self.offsets, columns: &self.targets, values: self.weights() }
    }

    /// The total weight of a node's edges.
    #[inline(always)]
    pub fn degree(&self, node: usize) -> f64 {
        self.weights().map_or(self.arcs(node).len() as f64, |weights| weights[self.arcs(node)].iter().sum())
    }

    /// The same edges without weights.
    pub fn unweighted(&self) -> Self {
        self.in_all_layers(|layer| Self { weights: None, ..layer.clone() })
    }

    /// The same edges with weights, which are 1 if there were none.
    pub fn weighted(&self) -> Self {
        let ones = |layer: &Self| Buffer::from_fn(layer.targets.len(), |_| 1.0).into();
        self.in_all_layers(|layer| Self {
            weights: Some(layer.weights.clone().unwrap_or_else(|| ones(layer))),
            ..layer.clone()
        })
    }

    /// The same edges with weights scaled to mean 1, or none if they are all equal.
    pub fn with_unit_mean_weight(&self) -> Self {
        self.mean_weight().map_or_else(|| self.unweighted(), |mean| self.with_weights_over(mean))
    }

    /// `None` if all weights are equal.
    pub fn mean_weight(&self) -> Option<MeanWeight> {
        self.weights()?;
        let layers = || self.layers().iter().flat_map(Self::weights);
        if self.has_unit_mean.0 {
            return Some(MeanWeight { largest: 1.0, share: 1.0 });
        }
        // The bits of positive numbers order as they do, and integers have a minimum that vectorises.
        let extremes = |run: &[f64]| {
            let bits = run.iter().map(|weight| weight.to_bits());
            vectorized(
                #[inline(always)]
                || bits.fold([u64::MAX, 0], |[low, high], bits| [low.min(bits), high.max(bits)]),
            )
        };
        let none = || [f64::MAX.to_bits(), 0];
        let both = |a: [u64; 2], b: [u64; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        let of_layer = |weights: &[f64]| weights.par_chunks(1 << 14).map(extremes).reduce(none, both);
        let [least, largest] = layers().map(of_layer).fold(none(), both).map(f64::from_bits);
        let team = self.share.context();
        let largest = team.largest(largest);
        (largest > -team.largest(-least)).then(|| {
            let total =
                layers().map(|weights| parallel::sum(0..weights.len(), |arc| weights[arc] / largest)).sum();
            let arcs: usize = self.layers().iter().map(Self::arc_count).sum();
            MeanWeight { largest, share: team.total(total) / arcs as f64 }
        })
    }

    /// As [`Self::with_unit_mean_weight`], given this graph's `mean`.
    pub fn with_weights_over(&self, mean: MeanWeight) -> Self {
        let scaled = |old: &Frozen<f64>| match (mean.largest * mean.share - 1.0).abs() < 1e-13 {
            true => old.clone(),
            false => Buffer::from_fn(old.len(), |arc| mean.relative(old[arc])).into(),
        };
        let graph =
            self.in_all_layers(|layer| Self { weights: layer.weights.as_ref().map(scaled), ..layer.clone() });
        Self { has_unit_mean: Memo(true), ..graph }
    }

    /// The same edges with the weights `new(u, v, weight)`, where u ≤ v. They are clamped to be positive and finite.
    /// A graph without weights stays so.
    pub fn map_weights(&self, new: impl Fn(usize, usize, f64) -> f64 + Sync) -> Self {
        self.in_all_layers(|layer| layer.with_own_weights(&new))
    }

    fn with_own_weights(&self, new: impl Fn(usize, usize, f64) -> f64 + Sync) -> Self {
        let weights = self.weights().map(|old| {
            let (mut weights, spans) = (Buffer::zeroed(old.len()), self.csr().spans(self.owned()));
            let parts = parallel::split(
                &mut weights,
                spans.iter().map(|span| (self.offsets[span.end] - self.offsets[span.start]) as usize),
            );
            spans.into_par_iter().zip(parts).for_each(|(span, part)| {
                let arcs =
                    span.flat_map(|u| self.edges(u).map(move |(v, weight)| (u.min(v), u.max(v), weight)));
                arcs.enumerate().for_each(|(arc, (u, v, weight))| {
                    part[arc] = new(u, v, weight).clamp(f64::MIN_POSITIVE, f64::MAX)
                });
            });
            weights.into()
        });
        Self { weights, has_unit_mean: Memo(false), ..self.clone() }
    }
}

/// The offsets of rows with these lengths.
pub(crate) fn offsets_of(lengths: &[u32]) -> Buffer<u64> {
    let mut offsets = Buffer::zeroed(lengths.len() + 1);
    let mut total = 0;
    for (offset, &length) in offsets[1..].iter_mut().zip(lengths) {
        total += u64::from(length);
        *offset = total;
    }
    offsets
}

impl Graph {
    /// The graph of which this process has these rows, with this many `loops` in them.
    pub(crate) fn assemble(
        share: Share,
        offsets: Frozen<u64>,
        targets: Frozen<u32>,
        weights: Option<Frozen<f64>>,
        loops: usize,
    ) -> Self {
        let [arcs, loops] = [targets.len(), loops].map(|count| share.context().count(count));
        Self {
            offsets,
            targets,
            weights,
            arcs,
            loops,
            share,
            kind: Kind::Undirected,
            layers: None,
            has_unit_mean: Default::default(),
        }
    }

    /// The nodes whose rows this process holds: all of them, unless the graph was read by a [`Team`].
    pub fn owned(&self) -> Range<usize> {
        self.share.rows.clone()
    }

    /// The team that holds the graph. Work on it needs a [`Context`](eigencut_runtime::Context) with that team.
    pub fn team(&self) -> Option<&'static dyn Team> {
        self.share.team
    }
}
