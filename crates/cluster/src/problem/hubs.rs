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
    let neighbors = |node: usize| graph.arcs(node).len() as f64;
    let cutoffs = match graph.kind().rows() {
        None => [(1.5 * (graph.arc_count() as f64).sqrt()).max(graph.node_count() as f64 / 6.0); 2],
        Some(rows) => of_sides(graph, rows, context),
    };
    let cutoff = |node: usize| cutoffs[usize::from(Some(node) >= graph.kind().rows())];
    let hubs =
        graph.owned().into_par_iter().filter(|&node| neighbors(node) > cutoff(node)).map(|node| node as u32);
    let hubs = context.gather_vec(hubs.collect());
    if hubs.is_empty() {
        return (Vec::new(), graph.clone());
    }
    let factors = graph.owned().into_par_iter().map(|node| (cutoff(node) / neighbors(node)).min(1.0).powi(4));
    let factors = context.gather_vec(factors.collect());
    (hubs, graph.weighted().map_weights(|u, v, weight| weight * factors[u].min(factors[v])))
}

/// The degrees from which a row and a column are hubs. A whole side may be joined to much of the other, so a hub must also have several
/// times the degree at the end of a typical edge.
fn of_sides(graph: &Graph, rows: usize, context: &Context) -> [f64; 2] {
    let mut degrees: Vec<u32> =
        context.gather_vec(graph.owned().map(|node| graph.arcs(node).len() as u32).collect());
    let (first, second) = degrees.split_at_mut(rows);
    [(second.len(), first), (rows, second)].map(|(others, side)| {
        side.par_sort_unstable();
        let mut left = graph.arc_count() as f64 / 4.0;
        let typical =
            side.iter().map(|&degree| f64::from(degree)).find(|degree| (left -= degree, left <= 0.0).1);
        (4.0 * typical.unwrap_or(f64::MAX)).max(others as f64 / 6.0)
    })
}
