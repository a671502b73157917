//! Measures of a graph, of its clusters, and of their agreement with known groups.
//!
//! Self-loops never count. Weights count in modularity and conductance only.

mod agreement;
mod matching;
mod triangles;

use eigencut_graph::Graph;
use eigencut_runtime::{Context, Stopped};
use rayon::prelude::*;
use serde::Serialize;

pub use self::agreement::{Agreement, agreement, misclassified};
pub use self::triangles::{Triangles, triangles};
use crate::UNASSIGNED;

/// Measures of the subgraph that a set of nodes induces.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Group {
    /// The number of nodes.
    pub nodes: usize,
    /// The number of edges among them.
    pub edges: usize,
    /// The share of their pairs that are joined; 0 for a single node.
    pub density: f64,
    /// The mean over the nodes of the share of their neighbours' pairs that are joined, 0 below degree 2.
    pub average_clustering: f64,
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
    /// Newman's modularity, with each unassigned node as a group of its own.
    pub modularity: f64,
}

/// Measures the partition in which node i belongs to cluster `labels[i]`, or to none if that is [`UNASSIGNED`].
///
/// It takes O(m^1.5) time at worst, for the triangles.
///
/// # Panics
/// Unless there is one label for each node.
pub fn measure(graph: &Graph, labels: &[u32], context: &Context) -> Result<Metrics, Stopped> {
    assert_eq!(labels.len(), graph.node_count(), "one label for each node");
    let graph = graph.without_loops().with_unit_mean_weight();
    let triangles = triangles(&graph, labels, context)?;
    let nodes: Vec<Tally> =
        (0..labels.len()).into_par_iter().map(|node| Tally::of(&graph, labels, node, &triangles)).collect();

    let count =
        labels.iter().filter(|&&label| label != UNASSIGNED).max().map_or(0, |&label| label as usize + 1);
    let (mut whole, mut clusters, mut stray_squares) = (Tally::default(), vec![Tally::default(); count], 0.0);
    for (node, (own, &label)) in nodes.iter().zip(labels).enumerate() {
        let arcs = graph.arcs(node).len();
        whole.add(&Tally { arcs, clustering: coefficient(triangles.all[node], arcs), cut: 0.0, ..*own });
        match clusters.get_mut(label as usize) {
            Some(cluster) => cluster.add(own),
            None => stray_squares += own.volume.powi(2),
        }
    }
    let total = whole.volume;
    let excess: f64 =
        clusters.iter().map(|cluster| cluster.volume - cluster.cut - cluster.volume.powi(2) / total).sum();
    Ok(Metrics {
        graph: whole.group(total),
        unassigned: labels.len() - clusters.iter().map(|cluster| cluster.nodes).sum::<usize>(),
        clusters: clusters.iter().map(|cluster| cluster.group(total)).collect(),
        modularity: if total > 0.0 { (excess - stray_squares / total) / total } else { 0.0 },
    })
}

fn coefficient(triangles: u64, degree: usize) -> f64 {
    if degree < 2 { 0.0 } else { 2.0 * triangles as f64 / (degree as f64 * (degree - 1) as f64) }
}

/// Sums over a set of nodes.
#[derive(Clone, Copy, Default)]
struct Tally {
    nodes: usize,
    /// Arcs that stay within the cluster.
    arcs: usize,
    clustering: f64,
    volume: f64,
    cut: f64,
}

impl Tally {
    fn of(graph: &Graph, labels: &[u32], node: usize, triangles: &Triangles) -> Self {
        let (mut arcs, mut cut) = (0, 0.0);
        for (neighbor, weight) in graph.edges(node) {
            let inside = labels[neighbor] == labels[node];
            arcs += usize::from(inside);
            cut += f64::from(!inside) * weight;
        }
        Self {
            nodes: 1,
            arcs,
            clustering: coefficient(triangles.internal[node], arcs),
            volume: graph.degree(node),
            cut,
        }
    }

    fn add(&mut self, other: &Self) {
        self.nodes += other.nodes;
        self.arcs += other.arcs;
        self.clustering += other.clustering;
        self.volume += other.volume;
        self.cut += other.cut;
    }

    fn group(&self, total_volume: f64) -> Group {
        let per_node = |sum: f64| sum / self.nodes.max(1) as f64;
        let smaller_side = self.volume.min(total_volume - self.volume);
        Group {
            nodes: self.nodes,
            edges: self.arcs / 2,
            density: coefficient(self.arcs as u64 / 2, self.nodes),
            average_clustering: per_node(self.clustering),
            mean_internal_degree: per_node(self.arcs as f64),
            conductance: (smaller_side > 0.0).then(|| (self.cut / smaller_side).min(1.0)),
        }
    }
}
