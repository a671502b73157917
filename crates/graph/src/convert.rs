//! Exchange with sprs and petgraph. Node indices stay the same.

use petgraph::graph::{IndexType, NodeIndex, UnGraph};
use petgraph::visit::EdgeRef;
use sprs::{CsMatI, CsMatViewI, SpIndex};

use crate::{BuildError, Graph, MAX_NODES};

impl Graph {
    /// The graph of an adjacency matrix. Where it is not symmetric, the larger entry counts. The diagonal is dropped.
    pub fn from_sprs<I: SpIndex, P: SpIndex>(matrix: CsMatViewI<f64, I, P>) -> Result<Self, BuildError> {
        let (rows, columns) = matrix.shape();
        if rows != columns {
            return Err(BuildError::NotSquare { rows, columns });
        }
        Self::collected(
            rows,
            matrix.iter().map(|(&weight, (row, column))| (row.index(), column.index(), weight)),
        )
    }

    /// The adjacency matrix, in CSR form.
    pub fn to_sprs(&self) -> CsMatI<f64, u32, usize> {
        let offsets = self.offsets.iter().map(|&offset| offset as usize).collect();
        let weights = self.weights().map_or_else(|| vec![1.0; self.targets.len()], <[f64]>::to_vec);
        CsMatI::new((self.node_count(), self.node_count()), offsets, self.targets.to_vec(), weights)
    }

    /// A petgraph graph, with `weight` giving the weight of each edge. Parallel edges add up; in a directed
    /// graph, opposite arcs take the larger weight. Self-loops are dropped.
    pub fn from_petgraph<N, E, Ty: petgraph::EdgeType, Ix: IndexType>(
        graph: &petgraph::Graph<N, E, Ty, Ix>,
        weight: impl Fn(&E) -> f64,
    ) -> Result<Self, BuildError> {
        let edges = graph.edge_references().map(|edge| {
            let (u, v) = (edge.source().index(), edge.target().index());
            let (u, v) = if graph.is_directed() { (u, v) } else { (u.min(v), u.max(v)) };
            (u, v, weight(edge.weight()))
        });
        Self::collected(graph.node_count(), edges)
    }

    /// The graph with its weights on the edges.
    pub fn to_petgraph(&self) -> UnGraph<(), f64, usize> {
        let mut graph = UnGraph::with_capacity(self.node_count(), self.edge_count() + self.loops);
        for node in 0..self.node_count() {
            let added = graph.add_node(());
            for (earlier, weight) in self.edges(node).take_while(|&(other, _)| other <= node) {
                graph.add_edge(NodeIndex::new(earlier), added, weight);
            }
        }
        graph
    }

    fn collected(nodes: usize, edges: impl Iterator<Item = (usize, usize, f64)>) -> Result<Self, BuildError> {
        if nodes > MAX_NODES {
            return Err(BuildError::TooManyNodes);
        }
        let (ends, weights): (Vec<_>, Vec<_>) =
            edges.map(|(u, v, weight)| ([u as u32, v as u32], weight)).unzip();
        let graph = Self::from_weighted_edges(nodes, &ends, &weights)?;
        let plain = graph.weights().is_some_and(|weights| weights.iter().all(|&weight| weight == 1.0));
        Ok(if plain { graph.unweighted() } else { graph })
    }
}
