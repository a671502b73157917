//! Writing files.

#[cfg(feature = "arrow")]
mod columnar;
mod edges;
mod graph;
mod output;
mod xml;

#[cfg(feature = "arrow")]
pub use columnar::{Column, write_columns};
pub use eigencut_runtime::write_rows;
pub use graph::Writer;
pub use output::{Destination, Output, Place, WriteError};

pub use crate::text::{as_text, push, push_field};
