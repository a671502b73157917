//! Spectral clustering of large sparse graphs.
//!
//! [`cluster`] runs the whole method: several methods propose clusters, one score compares them, and the winner is checked.
//! The steps of the textbook method are public too: [`GraphOperator`] for the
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

mod candidate;
mod clustering;
mod components;
mod density;
mod describe;
mod evidence;
mod hierarchy;
mod labels;
mod model;
mod notice;
mod options;
mod pipeline;
mod problem;
mod propose;
mod reason;
pub mod refine;
mod select;
mod spectral;
mod trace;

pub use clustering::{Clustering, Partition};
pub use eigencut_metrics::{self as metrics, UNASSIGNED};
pub use evidence::Outliers;
pub use notice::{Finding, Notice};
pub use options::{Error, Method, Options};
pub use pipeline::{cluster, cluster_points};
pub use propose::sign::{Signs, signs, signs_of_graph};
pub use reason::{Choice, Reason};
pub use spectral::assign::assign;
pub use spectral::embed::{Embedding, embed};
pub use spectral::operator::{GraphOperator, Matrix};
pub use trace::{Route, Step, Timed, Trace};
