//! A small graph, with its clusters in colour.

use eigencut::{Clustering, Graph, UNASSIGNED};

use crate::layout::spring;
use crate::nodes::color;
use crate::plot::{Axis, BLACK, Marks, Panel};

/// One edge in this many is drawn.
pub fn stride(graph: &Graph) -> usize {
    graph.edge_count().div_ceil(6000).max(1)
}

/// A panel with the graph. `name` gives a node's text, and `legend` a cluster's.
pub fn drawing(
    title: &str,
    graph: &Graph,
    found: &Clustering,
    name: Option<&dyn Fn(usize) -> String>,
    legend: impl Fn(usize) -> String,
) -> Panel {
    let (places, k) = (&spring(graph, &found.labels, found.sizes.len()), found.sizes.len());
    let nodes = 0..places.len();
    let links = nodes.clone().flat_map(|u| {
        graph.edges(u).filter(move |edge| edge.0 < u).map(move |(v, _)| [places[u], places[v]])
    });
    let mut series = vec![Marks::Links(links.step_by(stride(graph)).collect()).series("", BLACK)];
    for label in [UNASSIGNED].into_iter().chain(0..k as u32) {
        let members =
            nodes.clone().filter(|&node| found.labels[node] == label).map(|node| places[node]).collect();
        let marks = if places.len() <= 300 { Marks::Discs(members) } else { Marks::Dots(members) };
        series.push(
            marks.series(
                if label == UNASSIGNED { String::new() } else { legend(label as usize) },
                color(label),
            ),
        );
    }
    series.extend(
        name.map(|name| {
            Marks::Words(nodes.map(|node| (places[node], name(node))).collect()).series("", BLACK)
        }),
    );
    let (x, y) = places.iter().copied().unzip::<_, _, Vec<_>, Vec<_>>();
    Panel::new(title, Axis::around("", x), Axis::around("", y), series)
}
