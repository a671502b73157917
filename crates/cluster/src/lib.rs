//! Spectral clustering of large sparse graphs.
//!
//! [`cluster`] runs the whole method. The steps of the textbook method are public too: [`GraphOperator`] for the
//! eigensolver, [`embed`], [`assign`], [`refine`] and [`metrics`].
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
mod block_model;
mod choose;
mod clustering;
mod component;
mod count;
mod cut;
mod degrees;
mod embed;
mod finish;
mod fit_layers;
mod from_hierarchy;
mod from_sketch;
mod groups;
mod join;
mod kmeans;
mod labels;
mod layers;
mod levels;
mod merge;
mod noise;
mod notice;
mod operator;
mod options;
mod pipeline;
mod plan;
mod prepare;
mod reason;
pub mod refine;
mod resample;
mod resize;
mod ritz;
mod share;
mod sign;
mod sketch;
mod spectral;
mod spectrum;
mod trace;
mod weights;

pub use assign::assign;
pub use clustering::{Clustering, Partition};
pub use eigencut_metrics::{self as metrics, UNASSIGNED};
pub use embed::{Embedding, embed};
pub use notice::{Finding, Notice};
pub use operator::{GraphOperator, Matrix};
pub use options::{Error, Method, Options};
pub use pipeline::cluster;
pub use reason::{Choice, Reason};
pub use sign::{Signs, signs, signs_of_graph};
pub use sketch::Outliers;
pub use trace::{Route, Step, Timed, Trace};

/// The position of the first largest value.
fn argmax(values: impl Iterator<Item = f64>) -> usize {
    values.enumerate().fold((0, f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best }).0
}
