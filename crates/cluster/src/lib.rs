//! Spectral clustering of large sparse graphs.
//!
//! [`cluster`] runs the whole method. Its steps are public too: [`GraphOperator`] for the eigensolver,
//! [`embed`], [`assign`], [`refine`] and [`metrics`].
//!
//! ```
//! use eigencut_cluster::{Options, cluster};
//! use eigencut_graph::Graph;
//!
//! let triangles = Graph::from_edges(6, &[[0, 1], [1, 2], [2, 0], [2, 3], [3, 4], [4, 5], [5, 3]])?;
//! let found = cluster(&triangles, &Options { k: Some(2), ..Default::default() }, &Default::default())?;
//! assert_eq!(found.labels, [0, 0, 0, 1, 1, 1]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assign;
mod bethe;
mod choose;
mod embed;
mod kmeans;
pub mod metrics;
mod notice;
mod operator;
mod options;
mod parts;
mod pipeline;
mod product;
pub mod refine;
mod sign;
mod sketch;
mod spectrum;
mod split;
mod temper;

pub use assign::assign;
pub use choose::Choice;
pub use embed::{Embedding, embed};
pub use notice::Notice;
pub use operator::{GraphOperator, Matrix};
pub use options::{Clustering, Error, Method, Options, UNASSIGNED};
pub use pipeline::cluster;
pub use sign::{Signs, signs};

/// The solver's work for one vector in one iteration, in arcs. A node's dense algebra is worth about 8.
fn pass_cost(graph: &eigencut_graph::Graph) -> usize {
    graph.arc_count() + 8 * graph.node_count()
}

/// The position of the first largest value.
fn argmax(values: impl Iterator<Item = f64>) -> usize {
    values.enumerate().fold((0, f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best }).0
}

/// Bits that depend on the seed and the node alone, whichever thread or process asks.
#[inline]
fn random_bits(seed: u64, node: usize) -> u64 {
    use rand::{RngExt, SeedableRng};
    let key = rand_xoshiro::SplitMix64::seed_from_u64(seed).random::<u64>() ^ node as u64;
    rand_xoshiro::SplitMix64::seed_from_u64(key).random()
}

/// Those bits as a number in [0, 1).
fn lot(seed: u64, node: usize) -> f64 {
    (random_bits(seed, node) >> 11) as f64 / (1u64 << 53) as f64
}
