//! From points to the graph of their nearest neighbours.
//!
//! ```
//! use eigencut_points::{NeighborOptions, Points, neighbor_graph};
//!
//! let points = Points::new(vec![0.0, 0.0, 0.0, 1.0, 9.0, 0.0, 9.0, 1.0], 2)?;
//! let options = NeighborOptions { neighbors: 1, ..Default::default() };
//! let graph = neighbor_graph(points, &options, &Default::default())?.graph;
//! assert_eq!([graph.neighbors(0), graph.neighbors(2)], [[1], [3]]);
//! # Ok::<(), eigencut_points::Error>(())
//! ```

mod cloud;
mod copies;
mod distances;
mod graph;
mod kernel;
mod linkage;
mod outliers;
mod points;
mod predict;
mod rows;
mod search;
mod space;
mod twin;

use eigencut_graph::BuildError;
use eigencut_runtime::Stopped;
use eigencut_runtime::memory::OutOfMemory;

pub use self::cloud::{Cloud, Site};
pub use self::distances::are_distances;
pub use self::graph::{NeighborGraph, NeighborOptions, neighbor_graph};
pub use self::linkage::Link;
pub use self::outliers::Fence;
pub use self::points::{Coordinates, Points};
pub use self::predict::{interpolate, predict};
pub use self::rows::{Center, Rows};
pub use self::space::Metric;

/// Why points make no graph. Rows and columns count from 0.
#[derive(Clone, Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
#[non_exhaustive]
pub enum Error {
    #[error("there are no points, or they have no coordinates")]
    Empty,
    #[error("{values} numbers do not make points in {dimensions} dimensions")]
    Ragged { values: usize, dimensions: usize },
    #[error(
        "row {row}, column {column} (both from 0) is {value}; fill in missing values, or leave out their rows"
    )]
    NotFinite { row: usize, column: usize, value: f64 },
    #[error("the entry in row {row}, column {column} (both from 0) lies outside the table")]
    Outside { row: usize, column: usize },
    #[error("row {row} (from 0) is all zeros, so it has no cosine with any other; leave it out")]
    NoDirection { row: usize },
    #[error("the new points have {found} dimensions, and the known ones {expected}")]
    Dimensions { found: usize, expected: usize },
    #[error("each point needs at least 1 neighbour")]
    NoNeighbors,
    #[error(transparent)]
    Build(#[from] BuildError),
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

/// The value below which this `share` of the `values` lie. There is at least one.
fn quantile<T: Copy + Into<f64>>(mut values: Vec<T>, share: f64) -> T {
    let rank = ((share * values.len() as f64) as usize).min(values.len() - 1);
    *values.select_nth_unstable_by(rank, |&a, &b| a.into().total_cmp(&b.into())).1
}

/// At most `most` of the `points`, spread evenly.
pub fn thinned(points: &[u32], most: usize) -> Vec<u32> {
    spread(most, points.len()).into_iter().map(|at| points[at as usize]).collect()
}

/// `count` positions below `len` that are spread evenly, but in step with no pattern of the rows.
fn spread(count: usize, len: usize) -> Vec<u32> {
    const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
    let within = |stretch: usize| {
        let [start, end] = [stretch, stretch + 1].map(|stretch| stretch as u64 * len as u64 / count as u64);
        start + (((GOLDEN.wrapping_mul(stretch as u64) >> 32) * (end - start)) >> 32)
    };
    if count < len {
        (0..count).map(|stretch| within(stretch) as u32).collect()
    } else {
        (0..len as u32).collect()
    }
}
