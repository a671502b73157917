//! Working with any tool's labels.

use eigencut::metrics::{agreement_with_truth, graph_of_clusters, number_clusters};
use eigencut::runtime::Buffer;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use serde_json::json;

use crate::errors::{self, invalid};
use crate::graph::{Graph, copy};
use crate::job;

/// The position of each node's label among the names.
#[derive(FromPyObject)]
pub struct Labels<'py>(PyReadonlyArray1<'py, u32>, Vec<Vec<u8>>);

impl Labels<'_> {
    fn copy(self) -> PyResult<(Buffer<u32>, Vec<Vec<u8>>)> {
        Ok((copy(&self.0)?, self.1))
    }
}

/// The metrics as JSON, and the position of each cluster's label among the names.
#[pyfunction]
pub fn measure(
    py: Python,
    graph: &Graph,
    labels: Labels,
    truth: Option<Labels>,
    threads: usize,
) -> PyResult<(String, Vec<usize>)> {
    let (graph, (mut labels, names), truth) =
        (graph.0.clone(), labels.copy()?, truth.map(Labels::copy).transpose()?);
    job::run(py, threads, move |context| {
        let order = number_clusters(&mut labels, &names);
        let mut report = json!(eigencut::metrics::measure(&graph, &labels, context).map_err(invalid)?);
        if let Some((truth, names)) = truth {
            report["truth"] = json!(agreement_with_truth(&labels, &truth, &names));
        }
        Ok((report.to_string(), order))
    })
}

/// As JSON, in which a cluster is the position of its label among the names.
#[pyfunction]
pub fn compare(py: Python, first: Labels, second: Labels, threads: usize) -> PyResult<String> {
    let mut sides = [first.copy()?, second.copy()?];
    job::run(py, threads, move |_| {
        let orders = sides.each_mut().map(|(labels, names)| number_clusters(labels, names));
        let comparison = eigencut::metrics::compare(&sides[0].0, &sides[1].0);
        Ok(eigencut_report::comparison(&comparison, |side, cluster| orders[side][cluster].into()).to_string())
    })
}

/// The graph of the clusters, from the largest down, and the position of each one's label among the names.
#[pyfunction]
pub fn quotient(
    py: Python,
    graph: &Graph,
    labels: Labels,
    keep_self_loops: bool,
    threads: usize,
) -> PyResult<(Graph, Vec<usize>)> {
    let (graph, (mut labels, names)) = (graph.0.clone(), labels.copy()?);
    job::run(py, threads, move |_| {
        let order = number_clusters(&mut labels, &names);
        let graph = graph_of_clusters(&graph, &labels, order.len()).map_err(errors::of_building)?;
        Ok((Graph(if keep_self_loops { graph } else { graph.without_loops() }), order))
    })
}
