//! The hubs of a graph.
//!
//! A node that is joined to much of the graph says little about who belongs with whom. It also breaks the model, which would give it
//! several edges to one neighbour once its degree is well beyond √(2m). So its edges count the less, the further it is beyond both.
//! They are not removed, since they may be all that holds the graph together.

use eigencut_graph::Graph;
use eigencut_runtime::Context;
use rayon::prelude::*;

/// The hubs, and the graph in which their edges are lighter.
pub fn lighten(graph: &Graph, context: &Context) -> (Vec<u32>, Graph) {
    let cutoff = (1.5 * (graph.arc_count() as f64).sqrt()).max(graph.node_count() as f64 / 6.0);
    let neighbors = |node: usize| graph.arcs(node).len() as f64;
    let hubs = graph.owned().into_par_iter().filter(|&node| neighbors(node) > cutoff).map(|node| node as u32);
    let hubs = context.gather_vec(hubs.collect());
    // The smaller side of a two-mode graph may be all hubs.
    if hubs.is_empty() || graph.kind().rows().is_some() {
        return (Vec::new(), graph.clone());
    }
    let factors = graph.owned().into_par_iter().map(|node| (cutoff / neighbors(node)).min(1.0).powi(4));
    let factors = context.gather_vec(factors.collect());
    (hubs, graph.weighted().map_weights(|u, v, weight| weight * factors[u].min(factors[v])))
}
