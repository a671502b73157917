//! A clustering as text, as JSON and as a page to explore. The command and Python both show these.

mod faces;
mod json;
mod layout;
mod nodes;
mod page;
pub mod plot;
mod portrait;
mod rich;
pub mod text;

use eigencut::metrics::Metrics;
use eigencut::{Clustering, Graph};

pub use self::faces::Faces;
pub use self::json::{comparison, measured, with_coverage};
pub use self::layout::MOST_DRAWN;
pub use self::nodes::{Nodes, with_clusters};
pub use self::portrait::drawing;

/// What there is to say of one clustering.
pub struct Report<'a> {
    /// The graph.
    pub graph: &'a Graph,
    /// What is known of its nodes.
    pub nodes: Nodes<'a>,
    /// Their clusters.
    pub found: &'a Clustering,
    /// The metrics of those, unless they were skipped.
    pub metrics: Option<&'a Metrics>,
    /// Likewise their faces.
    pub faces: Option<&'a Faces>,
    /// What the user should know about the result, as sentences without their full stops.
    pub notices: Vec<String>,
}
