//! Graphs in compressed sparse rows.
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
pub mod ecsr;
mod graph;
mod kind;
mod layers;
mod links;
pub mod names;
mod quotient;
mod rows;
mod share;
mod subgraph;

pub use build::{
    BuildError, EdgeSource, Edges, Merged, Merging, Symmetrize, build, build_directed, build_shared,
    build_signed,
};
pub use components::Components;
pub use graph::{Graph, MAX_NODES, MeanWeight};
pub use kind::Kind;
pub use names::{Name, Names};
pub use quotient::Quotient;
