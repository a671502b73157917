//! The graph of nearest neighbours.

use eigencut_graph::{EdgeSource, Graph, Merging, build};
use eigencut_runtime::Context;

use crate::copies::Originals;
use crate::kernel::PIECE;
use crate::outliers::{Outliers, Role};
use crate::search::Neighbor;
use crate::space::Space;
use crate::{Cloud, Error, Metric, Points, kernel};

/// The settings of [`neighbor_graph`].
#[derive(Clone, Copy, Debug)]
pub struct NeighborOptions {
    /// How many others each point is joined to, if there are as many.
    pub neighbors: usize,
    /// How distance is measured.
    pub metric: Metric,
    /// Whether all neighbours count the same, be they copies or outliers. By default the nearer count for more.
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
    /// It has a node for each point. A copy or near-copy of an earlier point is joined to that one alone.
    pub graph: Graph,
    /// The same without the copies.
    pub distinct: Graph,
    /// For each point, the node of `distinct` that stands for it.
    pub nodes: Vec<u32>,
    /// Where the nodes of `distinct` lie.
    pub cloud: Cloud,
    /// How many neighbours each distinct point has chosen.
    pub neighbors: usize,
    /// Unless the search was exact, the share of the true neighbours that it found for a sample of the points.
    pub recall: Option<f64>,
}

/// Joins each point to its nearest neighbours. The result does not depend on the threads.
pub fn neighbor_graph(
    points: Points,
    options: &NeighborOptions,
    context: &Context,
) -> Result<NeighborGraph, Error> {
    if options.neighbors == 0 {
        return Err(Error::NoNeighbors);
    }
    let space = Space::new(&points, options.metric)?;
    let Originals { firsts, nodes, weights, nearest } = Originals::of(&space, options, context)?;
    let (space, count, neighbors, recall) =
        (space.select(&firsts), firsts.len(), nearest.width - 1, nearest.recall);
    let mut cloud = Cloud::new(space, &nearest, &weights);

    let distinct = if options.unweighted {
        context.begin("building the graph", None);
        kernel::graph(nearest, |_, _| 1.0)?
    } else {
        let Outliers { roles, nearest } = Outliers::of(&mut cloud, nearest, context)?;
        context.begin("building the graph", None);
        // An outlier hangs on its nearest ordinary point alone, so that it bridges no valley.
        let ends = Vec::from_iter(
            cloud.sites.iter().zip(&roles).map(|(site, &role)| (site.reach, site.mass.sqrt(), role)),
        );
        kernel::graph(nearest, |point, other: Neighbor| {
            let [(own, root, role), (its, its_root, its_role)] =
                [point, other.point()].map(|end| ends[end as usize]);
            let weight = kernel::weight(other.distance(), own.midpoint(its));
            match (role, its_role) {
                (Role::Ordinary, Role::Ordinary) => weight * f64::from(root * its_root),
                (Role::Outlier, Role::Ordinary) => weight,
                _ => 0.0,
            }
        })?
    };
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
    Ok(NeighborGraph { graph, distinct, nodes, cloud, neighbors, recall })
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
