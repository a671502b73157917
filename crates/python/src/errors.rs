//! From the libraries' errors to Python's exceptions.

use eigencut::graph::BuildError;
use eigencut::graph::read::ReadError;
use eigencut::{clustering, eigen, points, sbm};
use pyo3::PyErr;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};

pyo3::create_exception!(eigencut, ConvergenceError, PyRuntimeError, "The eigensolver did not converge.");

pub fn invalid(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

pub fn of_memory(error: impl ToString) -> PyErr {
    PyMemoryError::new_err(error.to_string())
}

pub fn of_building(error: BuildError) -> PyErr {
    if let BuildError::Memory(_) = error { of_memory(error) } else { invalid(error) }
}

pub fn of_reading(error: ReadError) -> PyErr {
    match error.io {
        Some(kind) => std::io::Error::new(kind, error.to_string()).into(),
        None => invalid(error),
    }
}

pub fn of_solving(error: eigen::Error) -> PyErr {
    match error {
        eigen::Error::Memory(_) => of_memory(error),
        eigen::Error::NotConverged(_) | eigen::Error::Failed(_) => {
            ConvergenceError::new_err(error.to_string())
        }
        _ => invalid(error),
    }
}

pub fn of_clustering(error: clustering::Error) -> PyErr {
    match error {
        clustering::Error::Solver(error) => of_solving(error),
        clustering::Error::Memory(_) => of_memory(error),
        _ => invalid(error),
    }
}

pub fn of_generating(error: sbm::Error) -> PyErr {
    match error {
        sbm::Error::Memory(_) | sbm::Error::Build(BuildError::Memory(_)) => of_memory(error),
        _ => invalid(error),
    }
}

pub fn of_points(error: points::Error) -> PyErr {
    match error {
        points::Error::Memory(_) | points::Error::Build(BuildError::Memory(_)) => of_memory(error),
        _ => invalid(error),
    }
}
