//! Writing files.

mod output;
mod rows;

pub use output::{Destination, Output, WriteError};
pub use rows::write_rows;
