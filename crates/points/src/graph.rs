//! The graph of nearest neighbours.

use eigencut_graph::{EdgeSource, Graph, Merging, Symmetrize, build};
use eigencut_runtime::Context;

use crate::search::{Nearest, nearest};
use crate::space::Space;
use crate::{Error, Metric, Points, kernel};

/// The points in a piece of the edges.
const PIECE: usize = 1 << 13;

/// The settings of [`neighbor_graph`].
#[derive(Clone, Copy, Debug)]
pub struct NeighborOptions {
    /// How many others each point is joined to, if there are as many.
    pub neighbors: usize,
    /// How distance is measured.
    pub metric: Metric,
    /// Whether all neighbours count the same. By default the nearer count for more.
    pub unweighted: bool,
}

impl Default for NeighborOptions {
    fn default() -> Self {
        Self { neighbors: 20, metric: Metric::Euclidean, unweighted: false }
    }
}

/// Points as a graph. An edge has the mean of the weights that its two ends give it.
#[derive(Clone, Debug)]
pub struct NeighborGraph {
    /// It has a node for each point. A copy of an earlier point is joined to that one alone.
    pub graph: Graph,
    /// The same without the copies.
    pub distinct: Graph,
    /// For each point, the node of `distinct` that stands for it.
    pub nodes: Vec<u32>,
    /// How many neighbours each distinct point has chosen.
    pub neighbors: usize,
    /// Unless the search was exact, the share of the true neighbours that it found for a sample of the points.
    pub recall: Option<f64>,
}

/// Joins each point to its nearest neighbours. The result does not depend on the threads.
///
/// The points are let go before the graph is built, which takes the most memory. A clone of them costs nothing.
pub fn neighbor_graph(
    points: Points,
    options: &NeighborOptions,
    context: &Context,
) -> Result<NeighborGraph, Error> {
    if options.neighbors == 0 {
        return Err(Error::NoNeighbors);
    }
    context.begin("finding copies", None);
    let space = Space::new(&points, options.metric)?;
    let (firsts, nodes) = space.distinct();
    let (count, neighbors) = (firsts.len(), options.neighbors.min(firsts.len() - 1));
    let nearest = nearest(&space.select(&firsts), None, neighbors + 1, context)?;
    drop((points, space));

    context.begin("building the graph", None);
    let mut reaches = vec![0.0; count];
    nearest.rows().for_each(|(point, neighbors)| reaches[point as usize] = kernel::reach(neighbors, count));
    let (recall, merging) =
        (nearest.recall, Merging { symmetrize: Symmetrize::Mean, keep_self_loops: false });
    let distinct = build(count, Choices { nearest, reaches, unweighted: options.unweighted }, merging)?.0;
    let graph = if count == nodes.len() {
        distinct.clone()
    } else {
        build(
            nodes.len(),
            WithCopies { distinct: &distinct, firsts: &firsts, nodes: &nodes },
            Merging::default(),
        )?
        .0
    };
    Ok(NeighborGraph { graph, distinct, nodes, neighbors, recall })
}

/// An arc from each point to each of its neighbours.
struct Choices {
    nearest: Nearest,
    reaches: Vec<f32>,
    unweighted: bool,
}

impl EdgeSource for Choices {
    fn pieces(&self) -> usize {
        self.reaches.len().div_ceil(PIECE)
    }

    fn estimate(&self) -> usize {
        self.reaches.len() * self.nearest.width
    }

    fn weighted(&self) -> bool {
        true
    }

    fn visit(&self, piece: usize, mut edge: impl FnMut(u32, u32, f64)) {
        for (point, neighbors) in self.nearest.rows().skip(piece * PIECE).take(PIECE) {
            for other in neighbors.iter().filter(|other| other.point() != point).take(neighbors.len() - 1) {
                let reach = self.reaches[point as usize].midpoint(self.reaches[other.point() as usize]);
                edge(
                    point,
                    other.point(),
                    if self.unweighted { 1.0 } else { kernel::weight(other.distance(), reach) },
                );
            }
        }
    }
}

struct WithCopies<'a> {
    distinct: &'a Graph,
    firsts: &'a [u32],
    nodes: &'a [u32],
}

impl EdgeSource for WithCopies<'_> {
    fn pieces(&self) -> usize {
        self.nodes.len().div_ceil(PIECE)
    }

    fn estimate(&self) -> usize {
        self.distinct.edge_count() + self.nodes.len()
    }

    fn weighted(&self) -> bool {
        true
    }

    fn visit(&self, piece: usize, mut edge: impl FnMut(u32, u32, f64)) {
        for (&node, point) in self.nodes.iter().zip(0..).skip(piece * PIECE).take(PIECE) {
            match self.firsts[node as usize] {
                first if first != point => edge(point, first, 1.0),
                _ => {
                    let earlier =
                        self.distinct.edges(node as usize).take_while(|edge| edge.0 < node as usize);
                    earlier.for_each(|(other, weight)| edge(point, self.firsts[other], weight));
                }
            }
        }
    }
}
