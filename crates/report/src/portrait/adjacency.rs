//! The adjacency matrix, sorted by cluster.

use std::cmp::Reverse;

use eigencut::runtime::parallel;
use eigencut::{Clustering, Graph};
use rayon::prelude::*;

use crate::plot::{Heat, Panel};

const MOST_BINS: usize = 120;

pub fn heat_map(graph: &Graph, found: &Clustering) -> (Panel, String) {
    let graph = &graph.with_unit_mean_weight();
    let (n, bins) = (graph.node_count(), graph.node_count().min(MOST_BINS));
    let mut order: Vec<u32> = (0..n as u32).collect();
    order.par_sort_by_key(|&node| (found.labels[node as usize], Reverse(graph.arcs(node as usize).len())));
    let (mut bin, mut sizes) = (vec![0u8; n], vec![0.0; bins]);
    for (rank, &node) in order.iter().enumerate() {
        bin[node as usize] = (rank * bins / n) as u8;
        sizes[rank * bins / n] += 1.0;
    }
    let counts = parallel::sums(0..n, 1 << 14, bins * bins, &|nodes, counts| {
        for node in nodes {
            let row = &mut counts[bin[node] as usize * bins..][..bins];
            graph.edges(node).for_each(|(other, weight)| row[bin[other] as usize] += weight);
        }
    });

    let is_binned = bins < n;
    let unit = if is_binned { graph.arc_count() as f64 / (n as f64).powi(2) } else { 1.0 };
    let cell = |at: usize| {
        let (row, column) = (at / bins, at % bins);
        (column as f64, -(row as f64), counts[at] / (sizes[row] * sizes[column] * unit))
    };
    let cells: Vec<_> = (0..bins * bins).map(cell).collect();
    // A few cells between hubs would leave all the others dark.
    let mut values: Vec<f64> = cells.iter().map(|cell| cell.2).filter(|&value| value > 0.0).collect();
    values.sort_by(f64::total_cmp);
    let top = values.get(values.len() * 97 / 100).copied().unwrap_or(1.0);

    let mut caption = "Nodes are sorted by cluster from the top left, and then by falling degree.".to_owned();
    if is_binned {
        caption += &format!(" They are binned, about {:.0} to a cell's side.", n as f64 / bins as f64);
    }
    if values.last().is_some_and(|&most| most > top) {
        caption += " The densest 3% of the cells share the top colour.";
    }
    let label = match (is_binned, graph.weights()) {
        (true, None) => "density, relative to the whole graph",
        (true, Some(_)) => "weight, relative to the whole graph",
        (false, None) => "edge",
        (false, Some(_)) => "weight, relative to the mean",
    };
    (
        Panel::heat_map("Adjacency matrix", ["", ""], Heat { label, top, cells, decimals: None }, Vec::new()),
        caption,
    )
}
