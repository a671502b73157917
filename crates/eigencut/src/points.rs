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

pub use eigencut_cluster::cluster_points;
pub use eigencut_io::read::{LoadedPoints, read_points};
pub use eigencut_points::{
    Cloud, Coordinates, Error, Metric, NeighborGraph, NeighborOptions, Points, are_distances, interpolate,
    neighbor_graph, predict,
};
