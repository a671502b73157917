//! Writing files.

mod graph;
mod output;
mod rows;
mod text;

pub use graph::{Attribute, Writer, write_graphml};
pub use output::{Destination, Output, WriteError};
pub use rows::write_rows;
pub use text::{as_text, push, push_field};
