//! The summary and the page of a result that Python has kept.

use eigencut::Clustering;
use eigencut::clustering::Partition;
use eigencut::eigen::Block;
use eigencut::graph::Names;
use eigencut::graph::attributes::{Attribute, Table};
use eigencut::graph::read::read_nodes;
use eigencut::metrics::measure;
use eigencut_report::{Faces, Nodes, Report, text};
use numpy::{PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::errors::{self, invalid};
use crate::frames::{Attributes, Source};
use crate::graph::{Graph, room_for};
use crate::{job, points};

/// What [`cluster`](crate::clustering::cluster) returned. It is plain data, so that a model can be pickled.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Kept<'py> {
    labels: PyReadonlyArray1<'py, u32>,
    confidence: PyReadonlyArray1<'py, f32>,
    sizes: Vec<usize>,
    stability: Vec<f64>,
    eigenvalues: Vec<f64>,
    noise_edge: Option<f64>,
    cut_into: usize,
    embedding: PyReadonlyArray2<'py, f32>,
    levels: Vec<(PyReadonlyArray1<'py, u32>, usize, f64, bool)>,
    choice: String,
    notices: Vec<String>,
}

impl Kept<'_> {
    fn clustering(&self) -> PyResult<Clustering> {
        let (rows, width) = (room_for(self.embedding.as_slice()?)?, self.embedding.shape()[1]);
        let mut embedding = Block::zeros(self.labels.len(), width);
        embedding.values_mut().copy_from_slice(rows);
        let levels = self.levels.iter().map(|&(ref labels, k, modularity, chosen)| {
            Ok(Partition { labels: labels.to_vec()?, k, modularity, chosen })
        });
        Ok(Clustering {
            labels: self.labels.to_vec()?,
            confidence: self.confidence.to_vec()?,
            sizes: self.sizes.clone(),
            stability: self.stability.clone(),
            eigenvalues: self.eigenvalues.clone(),
            noise_edge: self.noise_edge,
            cut_into: self.cut_into,
            embedding: Some(embedding),
            levels: levels.collect::<PyResult<_>>()?,
            ..Default::default()
        })
    }
}

/// What is known of the nodes.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Known<'py> {
    ids: Vec<String>,
    /// Those that came with the points.
    attributes: Attributes,
    table: Option<Source>,
    places: Option<points::Table<'py>>,
}

#[derive(IntoPyObject)]
pub struct Described {
    json: String,
    central: Vec<Vec<u32>>,
    html: Option<String>,
    /// The nodes that the table has no row for.
    missing: usize,
}

/// There is a page if there is a `heading`: its title, and lines on how the result came about.
#[pyfunction]
pub fn describe(
    py: Python,
    graph: &Graph,
    kept: Kept,
    known: Known,
    heading: Option<(String, String)>,
    threads: usize,
) -> PyResult<Described> {
    let (graph, found, Kept { choice, notices, .. }) = (graph.0.clone(), kept.clustering()?, kept);
    let Known { ids, attributes, table, places } = known;
    let places = places.as_ref().map(points::Table::copy).transpose()?;
    job::run(py, threads, move |context| {
        let (table, joining, missing) =
            table.map(|source| join(source, &ids)).transpose()?.unwrap_or_default();
        let own =
            attributes.into_iter().map(|(name, values)| Attribute::new(&name, None, values.into_iter()));
        let table = Table::from_iter(
            own.filter(|own| table.columns.iter().all(|given| given.name != own.name))
                .collect::<Vec<_>>()
                .into_iter()
                .chain(table.columns),
        );
        let places = places.map(points::Copied::into_points).transpose()?;
        let id = |node: usize| ids[node].clone();
        let nodes = Nodes::new(&id, &table, places.as_ref());
        let metrics = measure(&graph, &found.labels, context).map_err(invalid)?;
        let faces = Faces::of(&graph, &found, &nodes, context);
        let report = Report {
            graph: &graph,
            nodes,
            found: &found,
            metrics: Some(&metrics),
            faces: Some(&faces),
            notices,
        };
        let html = heading.map(|(title, account)| report.html(&title, &(account + &joining + &choice)));
        Ok(Described {
            json: report.json()["clusters"].to_string(),
            central: faces.central().map(<[u32]>::to_vec).collect(),
            html: html.transpose().map_err(invalid)?,
            missing,
        })
    })
}

/// The attributes in the order of the `ids`, an account of the join, and the number of nodes without a row.
fn join(source: Source, ids: &[String]) -> PyResult<(Table, String, usize)> {
    let (names, places) = Names::sorted(&Vec::from_iter(ids.iter().map(String::as_bytes)));
    let file = match source {
        Source::Frame(frame) => frame.get().0.read_nodes(&names),
        Source::File(path) => read_nodes(&path, &names),
    };
    let (file, mut nodes) = (file.map_err(errors::of_reading)?, vec![0; ids.len()]);
    places.iter().zip(0..).for_each(|(&place, node)| nodes[place as usize] = node);
    let account = text::joined(&file);
    Ok((file.table.moved(|place| Some(nodes[place])), account, file.missing_nodes))
}
