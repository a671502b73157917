//! Giving each cluster of a two-mode graph both rows and columns.

use eigencut_graph::Graph;
use eigencut_runtime::Context;

use crate::labels::by_label;

/// A cluster below `k` that lacks a side takes the node of it that leans toward it most, as Barber's modularity measures that,
/// from a cluster that has others.
pub fn fill_sides(graph: &Graph, labels: &mut [u32], k: usize, context: &Context) {
    let rows = graph.kind().rows().expect("it is a two-mode graph");
    for side in [rows..labels.len(), 0..rows] {
        let mut sizes = by_label(&labels[side.clone()], k, |_| 1u32);
        for cluster in 0..k as u32 {
            if sizes[cluster as usize] > 0 {
                continue;
            }
            let inside = |node: usize| {
                graph.edges(node).filter(|edge| labels[edge.0] == cluster).map(|edge| edge.1).sum::<f64>()
            };
            let own = graph.owned().filter(|node| side.contains(node));
            let links = context.gather_vec(own.map(|node| [inside(node), graph.degree(node)]).collect());
            let share =
                links.iter().map(|own| own[0]).sum::<f64>() / links.iter().map(|own| own[1]).sum::<f64>();
            let spare = side
                .clone()
                .zip(links)
                .filter(|&(node, [inside, _])| inside > 0.0 && sizes[labels[node] as usize] > 1);
            let leanings = spare.map(|(node, [inside, degree])| (inside - share * degree, node));
            if let Some((_, node)) = leanings.max_by(|a, b| a.0.total_cmp(&b.0)) {
                sizes[labels[node] as usize] -= 1;
                (labels[node], sizes[cluster as usize]) = (cluster, 1);
            }
        }
    }
}
