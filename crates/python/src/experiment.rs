//! Experiments. Their options are declared and checked in one place, for the command line.

use clap::Parser;
use eigencut_lab::{Error, Outcome, Request};
use pyo3::prelude::*;

use crate::errors::{self, invalid};
use crate::job;

/// The table as CSV, and the notices.
#[pyfunction]
pub fn experiment(
    py: Python,
    arguments: Vec<std::ffi::OsString>,
    threads: usize,
) -> PyResult<(String, Vec<String>)> {
    let request = Request::try_parse_from(arguments).map_err(|error| {
        invalid(error.to_string().trim_start_matches("error: ").split("\n\n").next().unwrap_or_default())
    })?;
    job::run(py, threads, move |context| match request.run(context) {
        Ok(Outcome { table, notices, .. }) => Ok((table, notices)),
        Err(Error::Cluster(error)) => Err(errors::of_clustering(error)),
        Err(Error::Model(error)) => Err(errors::of_generating(error)),
        Err(Error::Read(error)) => Err(errors::of_reading(error)),
        Err(Error::Write(error)) => Err(std::io::Error::other(error.to_string()).into()),
        Err(error) => Err(invalid(error)),
    })
}
