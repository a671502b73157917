//! Eigenpairs of SciPy's matrices, and of graphs.

use std::sync::OnceLock;

use eigencut::clustering::{GraphOperator, Matrix};
use eigencut::eigen::{Accuracy, Block, Operator, Real, Request, SparseMatrix, Which, solve};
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
pub struct Wanted<'py> {
    k: usize,
    which: String,
    tol: f64,
    seed: u64,
    maxiter: Option<usize>,
    v0: Option<PyReadonlyArray1<'py, f64>>,
}

#[derive(FromPyObject)]
pub enum Given<'py> {
    Rows(Rows<'py>),
    Function(usize, Py<PyAny>),
}

/// A Python function that multiplies a block of vectors.
struct Callback {
    dimension: usize,
    multiply: Py<PyAny>,
    /// What it has raised. Its products are then NaN, which ends the solve.
    error: OnceLock<PyErr>,
}

impl Operator<f64> for Callback {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn apply(&self, x: &Block<f64>, y: &mut Block<f64>) {
        let multiply = |py: Python| {
            let product = self.multiply.call1(py, (to_array(py, x)?,))?;
            let product = product.extract::<PyReadonlyArray1<f64>>(py)?;
            let values = Some(product.as_slice()?).filter(|values| values.len() == x.values().len());
            y.values_mut().copy_from_slice(
                values.ok_or_else(|| invalid("the operator's product has the wrong shape"))?,
            );
            Ok(())
        };
        if self.error.get().is_some()
            || Python::attach(multiply).map_err(|error| self.error.set(error)).is_err()
        {
            y.values_mut().fill(f64::NAN);
        }
    }
}

#[pyfunction]
pub fn eigsh<'py>(
    py: Python<'py>,
    matrix: Given<'py>,
    wanted: Wanted,
    threads: usize,
) -> PyResult<(Array<'py, f64>, Bound<'py, PyArray2<f64>>)> {
    let Wanted { k, which, tol, seed, maxiter, v0 } = wanted;
    let which = match &*which {
        "LA" => Which::Largest,
        "SA" => Which::Smallest,
        _ => Which::Magnitude,
    };
    let v0 = v0.as_ref().map(copy).transpose()?;
    let solved = move |operator: &dyn Operator<f64>, context: &eigencut::Context| {
        let start = v0.map(|v0| Block::from_rows(v0.len(), 1, |row, entry| entry[0] = v0[row]));
        let max_iterations = maxiter.unwrap_or(Request::<f64>::MAX_ITERATIONS);
        let request = Request {
            which,
            accuracy: Accuracy::Digits(tol),
            seed,
            max_iterations,
            start: start.as_ref(),
            ..Request::largest(k)
        };
        solve(operator, &request, context).map_err(errors::of_solving)
    };
    let found = match matrix {
        Given::Rows(rows) => {
            let (offsets, columns, entries) = (copy(&rows.0)?, copy(&rows.1)?, copy(&rows.2)?);
            job::run(py, threads, move |context| {
                let n = offsets.len().saturating_sub(1);
                let matrix = CsMatViewI::try_new((n, n), &offsets[..], &columns[..], &entries[..]);
                let matrix = SparseMatrix::new(matrix.map_err(|error| invalid(error.3))?);
                drop((offsets, columns, entries));
                solved(&matrix.map_err(errors::of_solving)?, context)
            })
        }
        Given::Function(dimension, multiply) => job::run(py, threads, move |context| {
            let callback = Callback { dimension, multiply, error: OnceLock::new() };
            let found = solved(&callback, context);
            callback.error.into_inner().map_or(found, Err)
        }),
    }?;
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
