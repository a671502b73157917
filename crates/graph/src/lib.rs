//! Undirected graphs in compressed sparse rows, and the files that they come in.
//!
//! ```
//! use eigencut_graph::{Components, Graph};
//!
//! let graph = Graph::from_edges(4, &[[0, 1], [1, 0], [1, 2]])?;
//! assert_eq!(graph.edge_count(), 2);
//! assert_eq!(graph.neighbors(1), [0, 2]);
//! assert_eq!(Components::of(&graph).sizes, [3, 1]);
//! # Ok::<(), eigencut_graph::BuildError>(())
//! ```

mod build;
mod components;
mod convert;
mod ecsr;
mod format;
mod graph;
mod links;
mod names;
mod quotient;
pub mod read;
mod rows;
mod share;
mod subgraph;
pub mod write;

pub use build::{BuildError, EdgeSource, Edges, Merged, Merging, Symmetrize, build};
pub use components::Components;
pub use format::{Format, extensions};
pub use graph::{Graph, MAX_NODES};
pub use names::{Name, Names};
pub use quotient::Quotient;
