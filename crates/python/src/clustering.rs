//! Finding and measuring clusters.

use eigencut::metrics::agreement;
use eigencut::{Method, Options};
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::errors::{self, invalid};
use crate::graph::{Array, Graph, copy};
use crate::job;
use crate::matrices::to_array;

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
#[pyo3(from_item_all)]
pub struct Settings {
    k: Option<usize>,
    method: String,
    seed: u64,
    resolution: Option<f64>,
    max_size: Option<usize>,
}

#[pyfunction]
pub fn cluster<'py>(
    py: Python<'py>,
    graph: &Graph,
    settings: Settings,
    threads: usize,
) -> PyResult<Found<'py>> {
    let Settings { k, method, seed, resolution, max_size } = settings;
    let method = match &*method {
        "auto" => Method::Auto,
        "sign" => Method::Sign,
        "normalized" => Method::Normalized,
        "bethe" => Method::Bethe,
        _ => {
            return Err(invalid(format!(
                "method must be 'auto', 'sign', 'normalized' or 'bethe', not {method:?}"
            )));
        }
    };
    let graph = graph.0.clone();
    let found = job::run(py, threads, move |context| {
        let options = Options {
            k,
            method,
            seed,
            resolution,
            max_size,
            keep_levels: true,
            keep_embedding: true,
            ..Default::default()
        };
        eigencut::cluster(&graph, &options, context).map_err(errors::of_clustering)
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

/// The metrics as JSON.
#[pyfunction]
pub fn measure(
    py: Python,
    graph: &Graph,
    labels: PyReadonlyArray1<u32>,
    truth: Option<PyReadonlyArray1<u32>>,
    threads: usize,
) -> PyResult<String> {
    let (graph, labels, truth) = (graph.0.clone(), copy(&labels)?, truth.as_ref().map(copy).transpose()?);
    job::run(py, threads, move |context| {
        let mut report =
            serde_json::json!(eigencut::metrics::measure(&graph, &labels, context).map_err(invalid)?);
        if let Some(truth) = truth {
            report["truth"] = serde_json::json!(agreement(&labels, &truth));
        }
        Ok(report.to_string())
    })
}
