//! Keeping a few very heavy edges from drowning the rest.
//!
//! An edge that outweighs all the others at its two ends is an eigenvector by itself, and real weights often have
//! such tails. So beyond twice the scale of the heavy edges around it, a weight grows only as its logarithm.

use eigencut_graph::Graph;
use eigencut_runtime::Context;
use rayon::prelude::*;

/// Weights keep their order at each node's scale, and come back with mean 1.
pub fn temper(graph: &Graph, context: &Context) -> Graph {
    if graph.weights().is_none() {
        return graph.clone();
    }
    let scales =
        context.gather_vec(graph.owned().into_par_iter().map(|node| third_largest(graph, node)).collect());
    let mut positive: Vec<f64> = scales.iter().copied().filter(|&scale| scale > 0.0).collect();
    let middle = positive.len() / 2;
    let median = *positive.select_nth_unstable_by(middle, f64::total_cmp).1;
    let tempered = graph.map_weights(|u, v, weight| {
        let knee = 2.0 * scales[u].max(scales[v]).max(median);
        if weight > knee { knee * (1.0 + weight.ln() - knee.ln()) } else { weight }
    });
    tempered.with_unit_mean_weight()
}

/// A node's third largest weight, or its smallest if it has fewer, or 0.
fn third_largest(graph: &Graph, node: usize) -> f64 {
    let mut top = [0.0; 3];
    for (_, mut weight) in graph.edges(node) {
        top.iter_mut().for_each(|known: &mut f64| (*known, weight) = (known.max(weight), known.min(weight)));
    }
    top.into_iter().rfind(|&weight| weight > 0.0).unwrap_or(0.0)
}
