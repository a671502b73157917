//! Clustering points, through the graph of their nearest neighbours.
//!
//! ```
//! use eigencut::points::{Points, cluster_points, neighbor_graph};
//!
//! let ring = |radius: f64| (0..100).flat_map(move |i| [0.0, 25.0].map(|turn| radius * ((f64::from(i) + turn) * 0.0628).sin()));
//! let (points, context) = (Points::new(Vec::from_iter(ring(1.0).chain(ring(3.0))), 2)?, Default::default());
//! let neighbors = neighbor_graph(points, &Default::default(), &context)?;
//! assert_eq!(cluster_points(&neighbors, &Default::default(), &context)?.labels, [[0; 100], [1; 100]].concat());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use eigencut_cluster::{self as clustering, Finding};
pub use eigencut_io::read::{LoadedPoints, read_points};
pub use eigencut_points::{
    Coordinates, Error, Metric, NeighborGraph, NeighborOptions, Points, neighbor_graph, predict,
};

use crate::{Clustering, Context, Options, cluster};

/// As [`cluster`], with a label for each point. Copies of a point count once, and share its cluster.
pub fn cluster_points(
    neighbors: &NeighborGraph,
    options: &Options,
    context: &Context,
) -> Result<Clustering, clustering::Error> {
    let NeighborGraph { graph, distinct, nodes, .. } = neighbors;
    // Where every point is a neighbour of every other, only their copies show where they are dense. And a maximum size is
    // one of all points.
    let needs_copies = distinct.node_count() <= neighbors.neighbors + 1 || options.max_size.is_some();
    let mut found = if needs_copies || distinct.node_count() == nodes.len() {
        cluster(graph, options, context)?
    } else {
        cluster(distinct, options, context)?.repeated(nodes)
    };
    // The weights are not the user's.
    found.notices.retain(|notice| !matches!(notice.finding, Finding::Tempered { .. }));
    Ok(found)
}
