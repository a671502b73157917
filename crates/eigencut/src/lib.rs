//! Spectral clustering for large sparse graphs.
//!
//! Data goes one way: file → graph → operator → eigenpairs → embedding → labels → metrics. Each step is a
//! public function of one of the modules, so a program can start or stop at any of them.
//!
//! ```
//! use eigencut::graph::read::read_graph_from;
//! use eigencut::{Context, Options, cluster, metrics};
//!
//! let text = "a b\nb c\nc a\nc x\nx y\ny z\nz x\n";
//! let context = Context::default();
//! let loaded = read_graph_from(text.as_bytes(), "example", &Default::default(), &context)?;
//! let found = cluster(&loaded.graph, &Options { k: Some(2), ..Default::default() }, &context)?;
//! assert_eq!(found.labels, [0, 0, 0, 1, 1, 1]);
//! assert_eq!(metrics::measure(&loaded.graph, &found.labels, &context)?.clusters[0].density, 1.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod points;

pub use eigencut_cluster::{self as clustering, Clustering, Method, Options, UNASSIGNED, cluster, metrics};
pub use eigencut_eigen as eigen;
pub use eigencut_graph::Graph;
pub use eigencut_io::read::read_graph;
pub use eigencut_runtime::{self as runtime, Context};
pub use eigencut_sbm as sbm;

/// Graphs, and the files that they come in. The features `arrow` and `npz` add the heavy formats.
pub mod graph {
    pub use eigencut_graph::*;
    pub use eigencut_io::{Format, attributes, extensions, read, write};
}
