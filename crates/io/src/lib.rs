//! The files that graphs and labels come in.
//!
//! The feature `arrow` adds Parquet and Arrow IPC, and `npz` adds SciPy's sparse matrices.

pub mod attributes;
mod compression;
mod format;
pub mod read;
mod text;
pub mod write;

pub use format::{Format, extensions};
