//! Finding and measuring clusters.

use eigencut::metrics::{agreement, number_clusters};
use eigencut::points::cluster_points;
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::errors::{self, invalid};
use crate::graph::{Array, Graph, copy};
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
    levels: Vec<Array<'py, u32>>,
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
        labels: found.labels.into_pyarray(py),
        confidence: found.confidence.into_pyarray(py),
        eigenvalues: found.eigenvalues.into_pyarray(py),
        embedding: found.embedding.map(|rows| to_array(py, &rows)).transpose()?,
        stability: found.stability.into_pyarray(py),
        account: serde_json::json!({ "levels": found.levels, "choice": found.choice, "trace": found.trace })
            .to_string(),
        levels: found.levels.into_iter().map(|level| level.labels.into_pyarray(py)).collect(),
        notices: found.notices.iter().map(ToString::to_string).collect(),
    })
}

/// The metrics as JSON, and the position of each cluster's label among the `names`. `labels` are such positions.
#[pyfunction]
pub fn measure(
    py: Python,
    graph: &Graph,
    labels: PyReadonlyArray1<u32>,
    names: Vec<Vec<u8>>,
    truth: Option<PyReadonlyArray1<u32>>,
    threads: usize,
) -> PyResult<(String, Vec<usize>)> {
    let (graph, mut labels, truth) = (graph.0.clone(), copy(&labels)?, truth.as_ref().map(copy).transpose()?);
    job::run(py, threads, move |context| {
        let order = number_clusters(&mut labels, &names);
        let mut report =
            serde_json::json!(eigencut::metrics::measure(&graph, &labels, context).map_err(invalid)?);
        if let Some(truth) = truth {
            report["truth"] = serde_json::json!(agreement(&labels, &truth));
        }
        Ok((report.to_string(), order))
    })
}
