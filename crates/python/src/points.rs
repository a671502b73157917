//! Points, and the graph of their neighbours.

use eigencut::points::{Coordinates, NeighborGraph, Points, neighbor_graph};
use eigencut::runtime::{Buffer, Frozen};
use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::errors::{self, invalid};
use crate::graph::{Array, Graph, copy, room_for};
use crate::job;
use crate::options::Keywords;

#[derive(FromPyObject)]
pub enum Table<'py> {
    Single(PyReadonlyArray2<'py, f32>),
    Double(PyReadonlyArray2<'py, f64>),
    /// The shape, and the row, the column and the value of each entry.
    Sparse([usize; 2], PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, f64>),
}

/// A [`Table`] that no longer needs the interpreter.
pub enum Copied {
    Dense(Coordinates, usize),
    Sparse([usize; 2], Vec<([u32; 2], f64)>),
}

impl Table<'_> {
    pub fn copy(&self) -> PyResult<Copied> {
        fn frozen<T: numpy::Element + bytemuck::Pod>(rows: &PyReadonlyArray2<T>) -> PyResult<Frozen<T>> {
            Ok(Buffer::copy_of(room_for(rows.as_slice()?)?).into())
        }
        Ok(match self {
            Self::Single(rows) => Copied::Dense(Coordinates::Single(frozen(rows)?), rows.shape()[1]),
            Self::Double(rows) => Copied::Dense(Coordinates::Double(frozen(rows)?), rows.shape()[1]),
            Self::Sparse(shape, rows, columns, values) => {
                let positions =
                    rows.as_slice()?.iter().zip(columns.as_slice()?).map(|(&row, &column)| [row, column]);
                Copied::Sparse(*shape, positions.zip(room_for(values.as_slice()?)?.iter().copied()).collect())
            }
        })
    }
}

impl Copied {
    pub fn into_points(self) -> PyResult<Points> {
        let points = match self {
            Self::Dense(coordinates, dimensions) => Points::new(coordinates, dimensions),
            Self::Sparse(shape, entries) => Points::sparse(shape, entries),
        };
        points.map_err(errors::of_points)
    }
}

#[pyclass(frozen, module = "eigencut._native")]
pub struct Neighbors(pub NeighborGraph);

#[pymethods]
impl Neighbors {
    #[new]
    fn new(py: Python, points: Table, options: Keywords, threads: usize) -> PyResult<Self> {
        let (points, options) = (points.copy()?, options.neighbors()?);
        job::run(py, threads, move |context| {
            neighbor_graph(points.into_points()?, &options, context).map(Self).map_err(errors::of_points)
        })
    }

    #[getter]
    fn graph(&self) -> Graph {
        Graph(self.0.graph.clone())
    }
}

/// A label and a confidence for each of the `new` points.
#[pyfunction]
pub fn predict<'py>(
    py: Python<'py>,
    known: (Table, PyReadonlyArray1<u32>, PyReadonlyArray1<f32>),
    new: Table,
    options: Keywords,
    threads: usize,
) -> PyResult<(Array<'py, u32>, Array<'py, f32>)> {
    let (labels, confidence, options) = (copy(&known.1)?, copy(&known.2)?, options.neighbors()?);
    let tables = [known.0.copy()?, new.copy()?];
    let (labels, confidence) = job::run(py, threads, move |context| {
        let [known, new] = tables.map(Copied::into_points);
        let known = known?;
        if [labels.len(), confidence.len()] != [known.count(); 2] {
            return Err(invalid("labels_ and confidence_ must have an entry for each point that was fitted"));
        }
        eigencut::points::predict(&known, &labels, &confidence, &new?, &options, context)
            .map_err(errors::of_points)
    })?;
    Ok((labels.into_pyarray(py), confidence.into_pyarray(py)))
}

/// The `known` points come with their rows, end to end. The result has those of the `new` ones.
#[pyfunction]
pub fn interpolate<'py>(
    py: Python<'py>,
    known: (Table, PyReadonlyArray1<f64>),
    new: Table,
    options: Keywords,
    threads: usize,
) -> PyResult<Array<'py, f64>> {
    let (rows, tables, options) = (copy(&known.1)?, [known.0.copy()?, new.copy()?], options.neighbors()?);
    let means = job::run(py, threads, move |context| {
        let [known, new] = tables.map(Copied::into_points);
        eigencut::points::interpolate(&known?, &rows, &new?, &options, context).map_err(errors::of_points)
    })?;
    Ok(means.into_pyarray(py))
}
