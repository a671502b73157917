//! Working with any tool's labels. In JSON, a label is its position among the names.

use eigencut::metrics::{LabelError, Labelling};
use eigencut_report::{comparison, measured, with_coverage};
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use serde_json::json;

use crate::errors::{self, invalid};
use crate::graph::{Array, Graph, room_for};
use crate::job;

/// The fields of a [`Labelling`].
#[derive(FromPyObject)]
pub struct Labels<'py>(PyReadonlyArray1<'py, u32>, Vec<Vec<u8>>, usize);

impl Labels<'_> {
    fn copy(self) -> PyResult<Labelling> {
        Ok(Labelling {
            of_node: room_for(self.0.as_slice()?)?.to_vec(),
            names: self.1,
            unknown_nodes: self.2,
        })
    }
}

fn of_labels(error: LabelError) -> PyErr {
    if let LabelError::Build(error) = error { errors::of_building(error) } else { invalid(error) }
}

#[pyfunction]
pub fn measure(
    py: Python,
    graph: &Graph,
    labels: Labels,
    truth: Option<Labels>,
    threads: usize,
) -> PyResult<String> {
    let (graph, labels, truth) = (graph.0.clone(), labels.copy()?, truth.map(Labels::copy).transpose()?);
    job::run(py, threads, move |context| {
        let (clusters, positions) = labels.clusters();
        let metrics = eigencut::metrics::measure(&graph, &clusters, context).map_err(invalid)?;
        let mut report = measured(&metrics, &labels, &positions, Into::into);
        if let Some(truth) = truth {
            report["truth"] = with_coverage(json!(truth.agreement(&clusters)), &truth);
        }
        Ok(report.to_string())
    })
}

#[pyfunction]
pub fn compare(py: Python, first: Labels, second: Labels, threads: usize) -> PyResult<String> {
    let (first, second) = (first.copy()?, second.copy()?);
    job::run(py, threads, move |_| {
        Ok(comparison(&first.compare(&second).map_err(of_labels)?, |_, label| label.into()).to_string())
    })
}

/// The graph within the `wanted` clusters, and its nodes.
#[pyfunction]
pub fn subgraph<'py>(
    py: Python<'py>,
    graph: &Graph,
    labels: Labels,
    wanted: Vec<Vec<u8>>,
    threads: usize,
) -> PyResult<(Graph, Array<'py, u32>)> {
    let (graph, labels) = (graph.0.clone(), labels.copy()?);
    let (part, nodes) = job::run(py, threads, move |_| {
        labels.members(&graph, &wanted).map(|nodes| (graph.subgraph(&nodes), nodes)).map_err(of_labels)
    })?;
    Ok((Graph(part), nodes.into_pyarray(py)))
}

/// The graph of the clusters, from the largest down, and their labels.
#[pyfunction]
pub fn quotient(
    py: Python,
    graph: &Graph,
    labels: Labels,
    keep_self_loops: bool,
    threads: usize,
) -> PyResult<(Graph, Vec<usize>)> {
    let (graph, labels) = (graph.0.clone(), labels.copy()?);
    job::run(py, threads, move |_| {
        labels
            .quotient(&graph, keep_self_loops)
            .map(|(graph, order)| (Graph(graph), order))
            .map_err(of_labels)
    })
}
