//! From a graph to its connected components, and from their clusters back to those of the graph.

mod distance;
mod join;
mod part;
mod plan;
mod prepare;
mod share;

pub use distance::{Linkage, join_nearest};
pub use join::{Layout, join};
pub use part::Part;
pub use plan::{Parts, Plan};
pub use prepare::prepare;
pub use share::lay_out;
