//! Directed and signed graphs, built as their covers.

use rayon::prelude::*;

use super::{BuildError, EdgeSource, Edges, Merged, Merging, Symmetrize, build};
use crate::{Graph, Kind};

/// As [`build`], where each edge leads from its source to its target.
pub fn build_directed(
    nodes: usize,
    source: impl EdgeSource,
    merging: Merging,
) -> Result<(Graph, Merged), BuildError> {
    let merging = Merging { symmetrize: Symmetrize::Max, ..merging };
    Cover { kind: Kind::Directed, nodes, weighted: source.weighted(), merging, source }.build()
}

/// As [`build`], where weights may be negative. Edges of one sign are merged by themselves, so a pair may have one of each.
pub fn build_signed(
    nodes: usize,
    source: impl EdgeSource,
    merging: Merging,
) -> Result<(Graph, Merged), BuildError> {
    let has_weights = |piece: usize| {
        let mut found = false;
        source.visit(piece, |_, _, weight| found |= weight.abs() != 1.0 && weight != 0.0);
        found
    };
    let weighted = source.weighted() && (0..source.pieces()).into_par_iter().any(has_weights);
    Cover { kind: Kind::Signed, nodes, weighted, merging, source }.build()
}

impl Graph {
    /// A graph of this kind from edges that are listed once each. Two-mode edges may stay on one side, so they make an undirected graph.
    pub fn of_kind(kind: Kind, nodes: usize, edges: Edges) -> Result<Self, BuildError> {
        let merging = Merging { symmetrize: Symmetrize::Sum, keep_self_loops: true };
        let (graph, _) = match kind {
            Kind::Directed => build_directed(nodes, edges, merging),
            Kind::Signed => build_signed(nodes, edges, merging),
            Kind::Undirected | Kind::TwoMode { .. } => build(nodes, edges, merging),
        }?;
        Ok(graph)
    }

    /// The same graph, in which each node has a new `place`. The rows of a two-mode graph must stay first.
    pub fn renumbered(&self, places: &[u32]) -> Result<Self, BuildError> {
        if places.is_sorted() {
            return Ok(self.clone());
        }
        let edges = (0..self.node_count())
            .flat_map(|u| self.listed(u).map(move |(v, weight)| ([places[u], places[v]], weight)));
        let (ends, weights): (Vec<_>, Vec<_>) = edges.unzip();
        let graph = Self::of_kind(self.kind, places.len(), Edges { ends: &ends, weights: Some(&weights) })?;
        let graph = if self.weights.is_some() { graph } else { graph.unweighted() };
        Ok(Self { kind: self.kind, ..graph })
    }
}

struct Cover<S> {
    source: S,
    kind: Kind,
    nodes: usize,
    weighted: bool,
    merging: Merging,
}

impl<S: EdgeSource> Cover<S> {
    fn build(self) -> Result<(Graph, Merged), BuildError> {
        let Self { kind, nodes, merging, .. } = self;
        let original = |node: u32| node.checked_sub(nodes as u32).unwrap_or(node);
        let (cover, merged) = build(2 * nodes, self, merging).map_err(|error| match error {
            BuildError::NoSuchNode { node, .. } => BuildError::NoSuchNode { node: original(node), nodes },
            BuildError::Weight { from, to, weight } => {
                BuildError::Weight { from: original(from), to: original(to), weight }
            }
            other => other,
        })?;
        Ok((cover.uncover(kind).expect("it was built as a cover"), merged))
    }
}

impl<S: EdgeSource> EdgeSource for Cover<S> {
    fn pieces(&self) -> usize {
        self.source.pieces()
    }

    fn estimate(&self) -> usize {
        self.source.estimate()
    }

    fn weighted(&self) -> bool {
        self.weighted
    }

    fn visit(&self, piece: usize, mut edge: impl FnMut(u32, u32, f64)) {
        let (nodes, is_signed, keeps_loops) =
            (self.nodes as u32, self.kind == Kind::Signed, self.merging.keep_self_loops);
        // A node that does not exist must not pass for a copy.
        let place =
            |node: u32, is_copy: bool| node.saturating_add(nodes * u32::from(is_copy | (node >= nodes)));
        self.source.visit(
            piece,
            #[inline(always)]
            |u, v, weight| match is_signed {
                true => edge(place(u, weight < 0.0), place(v, weight < 0.0), weight.abs()),
                false => edge(place(u, false), place(v, u != v || keeps_loops), weight),
            },
        );
    }

    fn release(&self, piece: usize) {
        self.source.release(piece);
    }
}
