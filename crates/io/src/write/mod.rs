//! Writing files.

#[cfg(feature = "arrow")]
mod columnar;
mod graph;
mod output;
mod text;
mod xml;

#[cfg(feature = "arrow")]
pub use columnar::{Column, write_columns};
pub use eigencut_runtime::write_rows;
pub use graph::Writer;
pub use output::{Destination, Output, Place, WriteError};
pub(crate) use text::needs_formula_guard;
pub use text::{as_text, push, push_field};
