//! Finding clusters.

use eigencut::points::cluster_points;
use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;

use crate::errors;
use crate::graph::{Array, Graph};
use crate::job;
use crate::matrices::to_array;
use crate::options::Keywords;
use crate::points::Neighbors;

#[derive(IntoPyObject)]
pub struct Found<'py> {
    labels: Array<'py, u32>,
    confidence: Array<'py, f32>,
    eigenvalues: Array<'py, f64>,
    embedding: Option<Bound<'py, PyArray2<f32>>>,
    stability: Array<'py, f64>,
    sizes: Vec<usize>,
    noise_edge: Option<f64>,
    cut_into: usize,
    /// Each has its labels, its k, its modularity, and whether it is the result.
    levels: Vec<(Array<'py, u32>, usize, f64, bool)>,
    /// Why there are this many clusters, as text.
    choice: String,
    /// The levels, the choice and the trace, as JSON.
    account: String,
    notices: Vec<String>,
}

#[derive(FromPyObject)]
pub enum Subject {
    Graph(Py<Graph>),
    Points(Py<Neighbors>),
}

#[pyfunction]
pub fn cluster<'py>(
    py: Python<'py>,
    subject: Subject,
    options: Keywords,
    threads: usize,
) -> PyResult<Found<'py>> {
    let options = options.clustering()?;
    let found = job::run(py, threads, move |context| {
        let found = match subject {
            Subject::Graph(graph) => eigencut::cluster(&graph.get().0, &options, context),
            Subject::Points(neighbors) => cluster_points(&neighbors.get().0, &options, context),
        };
        found.map_err(errors::of_clustering)
    })?;
    Ok(Found {
        choice: eigencut_report::text::choice(&found),
        sizes: found.sizes,
        noise_edge: found.noise_edge,
        cut_into: found.cut_into,
        labels: found.labels.into_pyarray(py),
        confidence: found.confidence.into_pyarray(py),
        eigenvalues: found.eigenvalues.into_pyarray(py),
        embedding: found.embedding.map(|rows| to_array(py, &rows)).transpose()?,
        stability: found.stability.into_pyarray(py),
        account: serde_json::json!({ "levels": found.levels, "choice": found.choice, "trace": found.trace })
            .to_string(),
        levels: found
            .levels
            .into_iter()
            .map(|level| (level.labels.into_pyarray(py), level.k, level.modularity, level.chosen))
            .collect(),
        notices: found.notices.iter().map(ToString::to_string).collect(),
    })
}
