//! Full eigendecompositions of projected matrices.

use faer::{Mat, MatRef, Side};

use crate::Error;

/// The eigenpairs of the symmetric matrix whose upper triangle is given, in descending order of `rank`.
pub fn eigenpairs(matrix: MatRef<f64>, rank: impl Fn(f64) -> f64) -> Result<(Vec<f64>, Mat<f64>), Error> {
    if !matrix.is_all_finite() {
        return Err(Error::NotFinite);
    }
    let eigen =
        matrix.self_adjoint_eigen(Side::Upper).map_err(|error| Error::Failed(format!("{error:?}")))?;
    let mut order: Vec<usize> = (0..matrix.nrows()).rev().collect();
    order.sort_by(|&a, &b| rank(eigen.S()[b]).total_cmp(&rank(eigen.S()[a])));
    let vectors = Mat::from_fn(order.len(), order.len(), |row, column| eigen.U()[(row, order[column])]);
    Ok((order.iter().map(|&index| eigen.S()[index]).collect(), vectors))
}
