//! `eigencut._native`. It takes and returns plain arrays; python/eigencut converts and documents them.

mod clustering;
mod errors;
mod experiment;
mod frames;
mod graph;
mod job;
mod labels;
mod matrices;
mod options;
mod points;
mod report;

use eigencut::runtime::memory::Guarded;
use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: Guarded = Guarded;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::clustering::cluster;
    #[pymodule_export]
    use crate::errors::ConvergenceError;
    #[pymodule_export]
    use crate::experiment::experiment;
    #[pymodule_export]
    use crate::frames::Frame;
    #[pymodule_export]
    use crate::graph::{Graph, are_distances, from_edges, from_rows, read, sbm};
    #[pymodule_export]
    use crate::labels::{compare, measure, quotient, subgraph};
    #[pymodule_export]
    use crate::matrices::{eigenmap, eigsh};
    #[pymodule_export]
    use crate::points::{Neighbors, interpolate, predict};
    #[pymodule_export]
    use crate::report::describe;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command line.
    #[pyfunction]
    fn run(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| eigencut_cli::run(arguments))
    }
}
