//! Eigenpairs of SciPy's matrices, and of graphs.

use eigencut::clustering::{GraphOperator, Matrix};
use eigencut::eigen::{Accuracy, Block, Real, Request, SparseMatrix, Which, solve};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use sprs::CsMatViewI;

use crate::errors::{self, invalid};
use crate::graph::{Array, Graph, copy};
use crate::job;

type Rows<'py> = (PyReadonlyArray1<'py, u64>, PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, f64>);

pub fn to_array<'py, T: Real + numpy::Element>(
    py: Python<'py>,
    block: &Block<T>,
) -> PyResult<Bound<'py, PyArray2<T>>> {
    PyArray1::from_slice(py, block.values()).reshape([block.rows(), block.width()])
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Wanted {
    k: usize,
    which: String,
    tol: f64,
    seed: u64,
    maxiter: Option<usize>,
}

#[pyfunction]
pub fn eigsh<'py>(
    py: Python<'py>,
    rows: Rows<'py>,
    wanted: Wanted,
    threads: usize,
) -> PyResult<(Array<'py, f64>, Bound<'py, PyArray2<f64>>)> {
    let which = match &*wanted.which {
        "LA" | "largest" => Which::Largest,
        "SA" | "smallest" => Which::Smallest,
        "LM" | "magnitude" => Which::Magnitude,
        other => return Err(invalid(format!("which must be 'LA', 'SA' or 'LM', not {other:?}"))),
    };
    let (offsets, columns, entries) = (copy(&rows.0)?, copy(&rows.1)?, copy(&rows.2)?);
    let found = job::run(py, threads, move |context| {
        let Wanted { k, tol, seed, maxiter, .. } = wanted;
        let max_iterations = maxiter.unwrap_or(Request::<f64>::MAX_ITERATIONS);
        let request =
            Request { which, accuracy: Accuracy::Digits(tol), seed, max_iterations, ..Request::largest(k) };
        let n = offsets.len().saturating_sub(1);
        let matrix = CsMatViewI::try_new((n, n), &offsets[..], &columns[..], &entries[..]);
        let matrix = SparseMatrix::new(matrix.map_err(|error| invalid(error.3))?);
        drop((offsets, columns, entries));
        matrix.and_then(|matrix| solve(&matrix, &request, context)).map_err(errors::of_solving)
    })?;
    Ok((found.values.into_pyarray(py), to_array(py, &found.vectors)?))
}

/// The first `count` eigenvectors of the graph's Laplacian or, if `normalized`, of its random walk (Belkin and Niyogi).
#[pyfunction]
pub fn eigenmap<'py>(
    py: Python<'py>,
    graph: &Graph,
    count: usize,
    normalized: bool,
    tol: f64,
    seed: u64,
    threads: usize,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let graph = graph.0.clone();
    let vectors = job::run(py, threads, move |context| {
        let matrix = if normalized { Matrix::Normalized } else { Matrix::Laplacian };
        let request = Request {
            which: matrix.community_end(),
            accuracy: Accuracy::Digits(tol),
            seed,
            ..Request::largest(count)
        };
        let found = solve::<f64>(&GraphOperator::new(&graph, matrix, context), &request, context);
        let mut vectors = found.map_err(errors::of_solving)?.vectors;
        vectors.update_rows(|node, row| {
            let degree = Some(graph.degree(node)).filter(|&degree| normalized && degree > 0.0).unwrap_or(1.0);
            row.iter_mut().for_each(|entry| *entry /= degree.sqrt());
        });
        vectors.fix_signs(0, context);
        Ok(vectors)
    })?;
    to_array(py, &vectors)
}
