//! Keeping a few very heavy edges from drowning the rest.
//!
//! An edge that outweighs all the others at its two ends is an eigenvector by itself, and real weights often have
//! such tails. So beyond twice the third largest weight at either end, a weight grows only as its logarithm. In a kernel
//! that third weight can be all but zero, so this starts no lower than a quarter of the median node's largest.

use eigencut_graph::Graph;
use eigencut_runtime::Context;
use rayon::prelude::*;

/// Weights keep their order at each node's scale, and come back with mean 1. Also returns how many edges were lowered.
pub fn temper(graph: &Graph, context: &Context) -> (Graph, usize) {
    if graph.weights().is_none() {
        return (graph.clone(), 0);
    }
    let heaviest =
        context.gather_vec(graph.owned().into_par_iter().map(|node| heaviest(graph, node)).collect());
    let mut largest: Vec<f64> = heaviest.iter().map(|pair| pair[0]).filter(|&weight| weight > 0.0).collect();
    let middle = largest.len() / 2;
    let usual = *largest.select_nth_unstable_by(middle, f64::total_cmp).1;
    let knee = |u: usize, v: usize| (2.0 * heaviest[u][1].max(heaviest[v][1])).max(usual / 4.0);
    let heavy_at = |u: usize| graph.edges(u).filter(|&(v, weight)| u < v && weight > knee(u, v)).count();
    let heavy = context.count(graph.owned().into_par_iter().map(heavy_at).sum());
    if heavy == 0 {
        return (graph.clone(), 0);
    }
    let tempered = graph.map_weights(|u, v, weight| {
        let knee = knee(u, v);
        if weight > knee { knee * (1.0 + weight.ln() - knee.ln()) } else { weight }
    });
    (tempered.with_unit_mean_weight(), heavy)
}

/// A node's largest weight, and its third largest or, if it has fewer, its smallest.
fn heaviest(graph: &Graph, node: usize) -> [f64; 2] {
    let mut top = [0.0; 3];
    for (_, mut weight) in graph.edges(node) {
        top.iter_mut().for_each(|known: &mut f64| (*known, weight) = (known.max(weight), known.min(weight)));
    }
    [top[0], top.into_iter().rfind(|&weight| weight > 0.0).unwrap_or(0.0)]
}
