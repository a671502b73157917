//! Places for the nodes of a small graph, such that its clusters can be seen.
//!
//! This is the spring layout of Fruchterman and Reingold. Each cluster starts in a sector of its own, and edges
//! between clusters pull less. It takes O(n²) a round.

use std::f64::consts::TAU;

use eigencut::Graph;
use rayon::prelude::*;

/// The most nodes that are laid out.
pub const MOST_DRAWN: usize = 5000;
const ROUNDS: usize = 250;
const BETWEEN_CLUSTERS: f64 = 0.05;

pub fn spring(graph: &Graph, labels: &[u32], clusters: usize) -> Vec<(f64, f64)> {
    let (n, golden_angle) = (labels.len(), TAU * (2.0 - 1.618_033_988_749_895));
    // The unit of length is that of a relaxed edge, so the drawing is about √n across.
    let size = (n as f64).sqrt();
    let start = |node: usize| {
        let (sector, own) = (
            TAU * f64::from(labels[node]).min(clusters as f64 - 0.5) / clusters as f64,
            golden_angle * node as f64,
        );
        let radius = (node as f64 + 1.0).sqrt() / 2.0;
        (size * sector.cos() + radius * own.cos(), size * sector.sin() + radius * own.sin())
    };
    let mut places: Vec<(f64, f64)> = (0..n).map(start).collect();
    for round in 0..ROUNDS {
        let reach = size / 8.0 * (1.0 - round as f64 / ROUNDS as f64).powi(2);
        let moved = |node: usize| {
            let (x, y) = places[node];
            // A pull toward the middle keeps loose ends in view.
            let mut force = (-0.3 * x, -0.3 * y);
            for &(other_x, other_y) in &places {
                let push = ((x - other_x).powi(2) + (y - other_y).powi(2) + 1e-6).recip();
                force = (force.0 + push * (x - other_x), force.1 + push * (y - other_y));
            }
            for (other, _) in graph.edges(node) {
                let (dx, dy) = (places[other].0 - x, places[other].1 - y);
                let pull = dx.hypot(dy) * if labels[other] == labels[node] { 1.0 } else { BETWEEN_CLUSTERS };
                force = (force.0 + pull * dx, force.1 + pull * dy);
            }
            let step = (reach / force.0.hypot(force.1)).min(1.0);
            (x + step * force.0, y + step * force.1)
        };
        places = (0..n).into_par_iter().with_min_len(64).map(moved).collect();
    }
    places
}
