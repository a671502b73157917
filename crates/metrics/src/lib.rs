//! Measures of a graph, of its clusters, and of their agreement with known groups.
//!
//! Self-loops never count. Weights count in modularity and conductance only. Conductance and clustering coefficients ignore
//! sides, directions and signs.

mod agreement;
mod compare;
mod flows;
mod halves;
mod labels;
mod matching;
mod triangles;
mod upward;
mod wedges;

use eigencut_graph::{Graph, Kind};
use eigencut_runtime::{Context, Stopped};
use rayon::prelude::*;
use serde::Serialize;

pub use self::agreement::{Agreement, agreement, misclassified};
pub use self::compare::{Comparison, Correspondence, Relation, agreement_with_truth, compare};
pub use self::flows::{Flow, flows, graph_of_clusters};
use self::halves::Halves;
pub use self::labels::{Compared, LabelError, Labelling};
pub use self::triangles::{Triangles, triangles};
use self::wedges::sampled_clustering;

/// The label of a node that is in no cluster.
pub const UNASSIGNED: u32 = u32::MAX;

/// Measures of the subgraph that a set of nodes induces.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Group {
    /// The number of nodes.
    pub nodes: usize,
    /// The number of edges among them.
    pub edges: usize,
    /// The edges over those that could exist; 0 if none could.
    pub density: f64,
    /// The mean over the nodes of the share of their neighbours' pairs that are joined, 0 below degree 2.
    pub average_clustering: f64,
    /// The standard error of that, if it comes from a sample.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub average_clustering_error: Option<f64>,
    /// The mean number of neighbours within the set.
    pub mean_internal_degree: f64,
    /// The weight leaving the set over the smaller of its volume and the rest's. `None` if that is zero.
    pub conductance: Option<f64>,
}

/// Measures of a partition.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Metrics {
    /// The whole graph.
    pub graph: Group,
    /// Each cluster, by number.
    pub clusters: Vec<Group>,
    /// The number of nodes in no cluster.
    pub unassigned: usize,
    /// The modularity for the graph's kind, with each unassigned node as a group of its own.
    pub modularity: f64,
    /// In a signed graph, the share of the edges that are negative within a cluster, or positive between two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frustration: Option<f64>,
    /// Unless the graph is undirected, the weight between the clusters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flows: Option<Vec<Flow>>,
}

/// Measures the partition in which node i belongs to cluster `labels[i]`, or to none if that is [`UNASSIGNED`].
///
/// It takes O(m^1.5) time at worst, for the triangles. If a team holds the graph, they are sampled instead.
///
/// # Panics
/// Unless there is one label for each node.
pub fn measure(graph: &Graph, labels: &[u32], context: &Context) -> Result<Metrics, Stopped> {
    assert_eq!(labels.len(), graph.node_count(), "one label for each node");
    let (graph, context) = (graph.without_loops(), &Context { team: graph.team(), ..*context });
    let mut metrics = measure_undirected(graph.undirected().with_unit_mean_weight(), labels, context)?;
    if graph.kind() != Kind::Undirected {
        let halves = Halves::of(&graph.with_unit_mean_weight(), labels, context);
        let groups = metrics.clusters.iter_mut().chain([&mut metrics.graph]);
        for (group, (edges, pairs)) in groups.zip(halves.edges_and_pairs()) {
            (group.edges, group.density) = (edges as usize, edges / pairs.max(1.0));
            group.mean_internal_degree = 2.0 * edges / group.nodes.max(1) as f64;
        }
        (metrics.modularity, metrics.frustration) = (halves.modularity(), halves.frustration());
        metrics.flows = Some(flows(&graph, labels, metrics.clusters.len()));
    }
    Ok(metrics)
}

/// The share of a `volume` that stays `inside` the clusters, less the share that would by chance. `products` is the sum over
/// the clusters of the weight that each sends times the weight that it receives.
pub fn modularity(inside: f64, products: f64, volume: f64) -> f64 {
    if volume > 0.0 { (inside - products / volume) / volume } else { 0.0 }
}

/// The [`modularity`] of a two-mode, directed or signed graph without self-loops.
pub fn modularity_by_kind(graph: &Graph, labels: &[u32], context: &Context) -> f64 {
    Halves::of(graph, labels, context).modularity()
}

fn cluster_count(labels: &[u32]) -> usize {
    labels.iter().filter(|&&label| label != UNASSIGNED).max().map_or(0, |&label| label as usize + 1)
}

fn measure_undirected(graph: Graph, labels: &[u32], context: &Context) -> Result<Metrics, Stopped> {
    let triangles = context.team.is_none().then(|| triangles(&graph, labels, context)).transpose()?;
    let tally = |node: usize| Tally::of(&graph, labels, node, triangles.as_ref());

    let count = cluster_count(labels);
    // The clusters, and then the whole graph.
    let (mut groups, mut stray_squares) = (vec![Tally::default(); count + 1], 0.0);
    let mut nodes: Vec<[Tally; 2]> = Vec::new();
    for first in graph.owned().step_by(1 << 14) {
        (first..graph.owned().end.min(first + (1 << 14)))
            .into_par_iter()
            .map(tally)
            .collect_into_vec(&mut nodes);
        for ([inside, all], &label) in nodes.iter().zip(&labels[first..]) {
            groups[count].add(all);
            match label {
                UNASSIGNED => stray_squares += all.volume.powi(2),
                _ => groups[label as usize].add(inside),
            }
        }
    }
    context.sum(bytemuck::cast_slice_mut(&mut groups));
    let total = groups[count].volume;
    let inside = groups[..count].iter().map(|cluster| cluster.volume - cluster.cut).sum();
    let squares: f64 = groups[..count].iter().map(|cluster| cluster.volume.powi(2)).sum();
    let modularity = modularity(inside, squares + context.total(stray_squares), total);

    let mut groups: Vec<Group> = groups.iter().map(|group| group.group(total)).collect();
    let sizes: Vec<usize> = groups[..count].iter().map(|cluster| cluster.nodes).collect();
    if triangles.is_none() {
        for (group, (mean, error)) in
            groups.iter_mut().zip(sampled_clustering(&graph, labels, &sizes, context))
        {
            (group.average_clustering, group.average_clustering_error) = (mean, Some(error));
        }
    }
    let unassigned = labels.len() - sizes.iter().sum::<usize>();
    Ok(Metrics {
        graph: groups.remove(count),
        clusters: groups,
        unassigned,
        modularity,
        frustration: None,
        flows: None,
    })
}

fn coefficient(triangles: u64, degree: usize) -> f64 {
    if degree < 2 { 0.0 } else { 2.0 * triangles as f64 / (degree as f64 * (degree - 1) as f64) }
}

/// Sums over a set of nodes.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Tally {
    nodes: f64,
    /// Arcs that stay within the set.
    arcs: f64,
    clustering: f64,
    volume: f64,
    cut: f64,
}

impl Tally {
    /// What one node adds to its cluster, and to the whole graph.
    fn of(graph: &Graph, labels: &[u32], node: usize, triangles: Option<&Triangles>) -> [Self; 2] {
        let (neighbors, label) = (graph.neighbors(node), labels[node]);
        let is_inside = |neighbor: &u32| labels[*neighbor as usize] == label;
        let (arcs, volume) =
            (neighbors.iter().filter(|neighbor| is_inside(neighbor)).count(), graph.degree(node));
        let cut = graph.weights().map_or((neighbors.len() - arcs) as f64, |weights| {
            neighbors
                .iter()
                .zip(&weights[graph.arcs(node)])
                .map(|(neighbor, weight)| f64::from(!is_inside(neighbor)) * weight)
                .sum::<f64>()
                + 0.0
        });
        let (internal, all) =
            triangles.map_or((0, 0), |triangles| (triangles.internal[node], triangles.all[node]));
        [(arcs, internal, cut), (graph.arcs(node).len(), all, 0.0)].map(|(arcs, triangles, cut)| Self {
            nodes: 1.0,
            arcs: arcs as f64,
            clustering: coefficient(triangles, arcs),
            volume,
            cut,
        })
    }

    fn add(&mut self, other: &Self) {
        self.nodes += other.nodes;
        self.arcs += other.arcs;
        self.clustering += other.clustering;
        self.volume += other.volume;
        self.cut += other.cut;
    }

    fn group(&self, total_volume: f64) -> Group {
        let per_node = |sum: f64| sum / self.nodes.max(1.0);
        let smaller_side = self.volume.min(total_volume - self.volume);
        Group {
            nodes: self.nodes as usize,
            edges: self.arcs as usize / 2,
            density: coefficient(self.arcs as u64 / 2, self.nodes as usize),
            average_clustering: per_node(self.clustering),
            average_clustering_error: None,
            mean_internal_degree: per_node(self.arcs),
            conductance: (smaller_side > 0.0).then(|| (self.cut / smaller_side).min(1.0)),
        }
    }
}
