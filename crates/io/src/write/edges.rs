//! A graph's edges, in the order that files list them.

use std::io::{self, Write};

use eigencut_graph::{Graph, Kind};

use super::write_rows;

/// The nodes whose edges go into one buffer.
pub const RUN: usize = 1024;

/// Whether the edges have a number, if only for their sign.
pub fn has_values(graph: &Graph) -> bool {
    graph.weights().is_some() || graph.kind() == Kind::Signed
}

/// Calls `edge(row, u, v, weight)` for each edge, with u ≤ v unless it is directed.
pub fn write_edges(
    out: &mut dyn Write,
    graph: &Graph,
    edge: impl Fn(&mut Vec<u8>, usize, usize, Option<f64>) + Sync,
) -> io::Result<()> {
    write_rows(out, graph.node_count(), RUN, |u, row| {
        graph.listed(u).for_each(|(v, weight)| edge(row, u, v, has_values(graph).then_some(weight)));
    })
}
