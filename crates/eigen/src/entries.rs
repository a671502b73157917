//! Sparse symmetric matrices whose entries the solver may read.

use eigencut_runtime::Csr;
use rayon::prelude::*;

use crate::Real;

/// The matrix factor·S·A·S + diag(diagonal), where S = diag(scale).
#[derive(Clone, Copy, Debug)]
pub struct Entries<'a, T> {
    /// A.
    pub csr: Csr<'a>,
    /// Not negative. Without it, S = I.
    pub scale: Option<&'a [T]>,
    /// Multiplies S·A·S.
    pub factor: f64,
    /// Is added to it.
    pub diagonal: Option<&'a [f64]>,
}

impl<T: Real> Entries<'_, T> {
    fn scale(self, row: usize) -> f64 {
        self.scale.map_or(1.0, |scale| scale[row].into())
    }

    /// Returns the diagonal entry of a row, and calls `visit(column, value)` for the others.
    #[inline(always)]
    pub(crate) fn row(self, row: usize, mut visit: impl FnMut(usize, f64)) -> f64 {
        let (mut own, factor) = (self.diagonal.map_or(0.0, |own| own[row]), self.factor * self.scale(row));
        for (column, value) in self.csr.entries(row) {
            let value = factor * value * self.scale(column);
            if column == row { own += value } else { visit(column, value) }
        }
        own
    }

    /// An entry of the positive vector S⁻¹·1. It is the extreme eigenvector of a Laplacian, and of a normalised matrix.
    pub(crate) fn smooth(self, row: usize) -> f64 {
        if self.scale(row) > 0.0 { self.scale(row).recip() } else { 1.0 }
    }

    /// No eigenvalue of `multiple` times the matrix is above this. It is Gershgorin's bound for S·matrix·S⁻¹.
    pub(crate) fn upper_bound(self, multiple: f64) -> f64 {
        let of_row = |row: usize| {
            let (mut own, mut others) = (0.0, 0.0);
            for (column, value) in self.csr.entries(row) {
                if column == row { own += value } else { others += value.abs() }
            }
            let factor = multiple * self.factor * self.scale(row).powi(2);
            multiple * self.diagonal.map_or(0.0, |own| own[row]) + factor * own + factor.abs() * others
        };
        (0..self.csr.rows()).into_par_iter().with_min_len(4096).map(of_row).reduce(|| f64::MIN, f64::max)
    }
}
