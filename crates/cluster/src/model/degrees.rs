//! The degrees of a graph that a team may hold.

use eigencut_graph::Graph;
use eigencut_runtime::Context;
use rayon::prelude::*;

/// The weighted degree of every node.
pub fn degrees(graph: &Graph, context: &Context) -> Vec<f64> {
    let owned: Vec<f64> = graph.owned().into_par_iter().map(|node| graph.strength(node)).collect();
    context.gather_vec(owned)
}
