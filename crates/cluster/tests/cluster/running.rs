//! Running the method, and reading its results.

use eigencut_cluster::{Clustering, Finding, Method, Options, UNASSIGNED, cluster};
use eigencut_graph::Graph;
use eigencut_runtime::Context;

use crate::graphs::*;

pub fn with(graph: &Graph, options: Options) -> Clustering {
    cluster(graph, &options, &Context::default()).unwrap()
}

pub fn by(method: Method, graph: &Graph, k: Option<usize>) -> Clustering {
    with(graph, Options { k, method, ..Default::default() })
}

/// Clusters by default, and checks that a constant weight changes nothing.
pub fn clusters(edges: &Edges, k: Option<usize>) -> Clustering {
    let found = by(Method::Auto, &graph(edges), k);
    for weight in [1e-9, 1000.0] {
        assert_eq!(by(Method::Auto, &with_weights(edges, |_| weight), k).labels, found.labels);
    }
    found
}

pub fn runs(lengths: &[(u32, usize)]) -> Vec<u32> {
    lengths.iter().flat_map(|&(label, length)| vec![label; length]).collect()
}

/// Whether each assigned node is in the cluster that is mostly its block, with its confidence.
pub fn outcomes(found: &Clustering, truth: &[u32]) -> Vec<(bool, f64)> {
    let k = found.sizes.len();
    let mut table = vec![vec![0; k]; k];
    let assigned = || (0..found.labels.len()).filter(|&node| found.labels[node] != UNASSIGNED);
    assigned().for_each(|node| table[found.labels[node] as usize][truth[node] as usize] += 1);
    let block = |label: u32| (0..k).max_by_key(|&block| table[label as usize][block]).unwrap() as u32;
    assigned().map(|node| (block(found.labels[node]) == truth[node], found.confidence[node].into())).collect()
}

pub fn accuracy_and_confidence(outcomes: &[(bool, f64)]) -> (f64, f64) {
    let n = outcomes.len() as f64;
    (
        outcomes.iter().filter(|outcome| outcome.0).count() as f64 / n,
        outcomes.iter().map(|outcome| outcome.1).sum::<f64>() / n,
    )
}

pub fn findings(found: &Clustering) -> Vec<Finding> {
    found.notices.iter().map(|notice| notice.finding).collect()
}
