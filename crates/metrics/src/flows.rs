//! The weight between clusters.

use eigencut_graph::{BuildError, Edges, Graph, Kind, Quotient};
use rayon::prelude::*;
use serde::Serialize;

/// The edges from one cluster to another, or within one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Flow {
    /// The cluster of their sources or rows. If they have neither, it is the lower of the two.
    pub from: usize,
    /// The cluster of their other ends.
    pub to: usize,
    /// Their total weight. In a signed graph it is that of the positive ones.
    pub weight: f64,
    /// That of the negative ones, as a positive number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub negative: Option<f64>,
}

/// The flows that have any edge, in order. Nodes whose label is not below `k` are left out. `graph` has no self-loops.
pub fn flows(graph: &Graph, labels: &[u32], k: usize) -> Vec<Flow> {
    // The columns of a cluster are a group of their own, after those of all rows and the nodes that are left out.
    let (kind, rows) = (graph.kind(), graph.kind().rows().unwrap_or(labels.len()));
    let offset = if rows < labels.len() { k + 1 } else { 0 };
    let group =
        |(node, &label): (usize, &u32)| label.min(k as u32) + if node < rows { 0 } else { offset as u32 };
    let groups: Vec<u32> = labels.par_iter().enumerate().map(group).collect();
    let (is_ordered, mut flows) = (!matches!(kind, Kind::Undirected | Kind::Signed), Vec::new());
    for (layer, arcs) in graph.layers().iter().enumerate().take(if kind == Kind::Signed { 2 } else { 1 }) {
        let Quotient { graph: between, inside, .. } = arcs.quotient(&groups, offset + k + 1, |_, _| 0.0);
        for from in 0..k {
            let within = (from, inside[from] / if is_ordered { 1.0 } else { 2.0 });
            let others = between.edges(from).map(|(to, weight)| (to - offset, weight));
            for (to, weight) in others
                .chain([within])
                .filter(|&(to, weight)| to < k && weight > 0.0 && (is_ordered || from <= to))
            {
                let [weight, negative] = if layer == 0 { [weight, 0.0] } else { [0.0, weight] };
                flows.push(Flow { from, to, weight, negative: (kind == Kind::Signed).then_some(negative) });
            }
        }
    }
    // Of two flows between the same clusters, the positive stays first.
    flows.sort_by_key(|flow| (flow.from, flow.to));
    flows.dedup_by(|later, first| {
        let is_same = (later.from, later.to) == (first.from, first.to);
        first.negative = if is_same { later.negative } else { first.negative };
        is_same
    });
    flows
}

/// The graph of the clusters, with the flows as its edges. Those within a cluster are self-loops.
pub fn graph_of_clusters(graph: &Graph, labels: &[u32], k: usize) -> Result<Graph, BuildError> {
    let flows = flows(&graph.without_loops(), labels, k);
    let edges = flows.iter().flat_map(|flow| {
        [flow.weight, -flow.negative.unwrap_or(0.0)]
            .map(|weight| ([flow.from as u32, flow.to as u32], weight))
    });
    let (ends, weights): (Vec<_>, Vec<_>) = edges.filter(|edge| edge.1 != 0.0).unzip();
    Graph::of_kind(graph.kind(), k, Edges { ends: &ends, weights: Some(&weights) })
}
