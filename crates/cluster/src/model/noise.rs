//! How much the entries of a graph's matrix vary by chance.

use eigencut_graph::{Graph, Kind};
use eigencut_runtime::{Context, parallel};
use rayon::prelude::*;

use eigencut_runtime::keyed_uniform;

/// The dispersion of a larger graph is measured on a sample of the nodes, with about this many arcs.
const DISPERSION_ARCS: f64 = 1e6;

/// How far the entries of the adjacency matrix are from the Poisson counts that the model assumes.
///
/// Uneven weights vary more, and the entries of a dense graph less. As in quasi-likelihood, all evidence is
/// scaled by the ratio of mean to variance, which is 1 for a sparse graph without weights.
#[derive(Clone, Copy, Debug)]
pub struct Noise {
    /// The mean of an entry over its variance.
    pub evidence: f64,
    /// The same for a score. A search can draw clusters around the heaviest edges, so here each weight counts by its own size, and
    /// their spread is that of a gamma distribution: E w³/E w² = 2·E w² − 1.
    pub cautious: f64,
    /// The variance of an entry over its mean square: the share of an edge's effect that is its own.
    pub own_share: f64,
}

impl Noise {
    pub fn of(graph: &Graph, context: &Context) -> Self {
        let (n, arcs) = (graph.node_count() as f64, graph.arc_count().max(1) as f64);
        let mean_square = if graph.weights().is_some() { dispersion(graph, context).max(1.0) } else { 1.0 };
        // Signs and directions vary as much in a dense graph as in a sparse one.
        let pairs = match graph.kind() {
            Kind::Undirected => (n * (n - 1.0)).max(1.0),
            Kind::TwoMode { rows } => (2.0 * rows as f64 * (n - rows as f64)).max(1.0),
            Kind::Directed | Kind::Signed => f64::INFINITY,
        };
        let variance = (mean_square - arcs / pairs).max(0.01);
        Self {
            evidence: variance.recip(),
            cautious: (variance + mean_square - 1.0).recip(),
            own_share: variance / mean_square,
        }
    }

    /// The same once the weights have been divided by this `unit`.
    pub fn in_unit(self, unit: f64) -> Self {
        Self { evidence: self.evidence * unit, cautious: self.cautious * unit, ..self }
    }

    /// Whether the entries vary mainly by being there or not.
    pub fn is_sparse(self) -> bool {
        self.own_share > 0.5
    }
}

/// Pearson's statistic, Σ w²/(d·d′), over what it is without the weights. It is the mean square of weights that are drawn
/// independently, but takes no heavy edge between two heavy nodes for noise.
fn dispersion(graph: &Graph, context: &Context) -> f64 {
    let ends = graph.owned().into_par_iter().map(|node| [graph.degree(node), graph.arcs(node).len() as f64]);
    let ends = context.gather_vec(ends.collect());
    let share = DISPERSION_ARCS / graph.arc_count() as f64;
    let mut sums = parallel::sums(graph.owned(), 1 << 12, 2, &|nodes, sums| {
        for node in nodes.filter(|&node| keyed_uniform(0, node) < share) {
            for (other, weight) in graph.edges(node) {
                sums[0] += weight / ends[node][0] * (weight / ends[other][0]);
                sums[1] += (ends[node][1] * ends[other][1]).recip();
            }
        }
    });
    context.sum(&mut sums);
    sums[0] / sums[1]
}
