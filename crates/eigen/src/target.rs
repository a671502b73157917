//! What a solver is to find, and what it has found.

use crate::{Accuracy, Block, Real};

/// What a [`Solver`](crate::Solver) is to find: the top of a [`Problem`](crate::Problem)'s spectrum.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a, T: Real> {
    /// How many pairs must converge.
    pub count: usize,
    /// How many pairs to return at least.
    pub returned: usize,
    /// Whether "top" means furthest from zero.
    pub by_magnitude: bool,
    /// The test of convergence, applied by [`Problem::reached`](crate::Problem::reached).
    pub accuracy: Accuracy,
    /// Whether to iterate on at least `count` vectors at once, if the solver can.
    pub wide: bool,
    /// Seeds the start vectors.
    pub seed: u64,
    /// Approximate eigenvectors.
    pub start: Option<&'a Block<T>>,
}

impl<T: Real> Target<'_, T> {
    /// Larger is more wanted.
    pub(crate) fn rank(&self, value: f64) -> f64 {
        if self.by_magnitude { value.abs() } else { value }
    }

    /// The largest acceptable residual of pair `index`, given all the `values` returned, and a `bound` above the spectrum.
    pub(crate) fn allowed(&self, values: &[f64], index: usize, norm: f64, bound: f64) -> f64 {
        match self.accuracy {
            Accuracy::Digits(tolerance) => {
                let size = values[index].abs().min(bound - values[index]);
                (tolerance.sqrt() * size).max(T::ROUNDING * norm).min(tolerance * norm)
            }
            Accuracy::Residual(tolerance) => tolerance * norm,
            Accuracy::Angle(angle) => {
                let gap = |index: usize| self.rank(values[index]) - self.rank(values[values.len() - 1]);
                (angle * gap(index).max(0.02 * gap(0))).max(1e-10 * norm)
            }
        }
    }
}

/// Approximate eigenpairs of a [`Problem`](crate::Problem), most wanted first.
pub struct Ritz<T: Real> {
    /// The Rayleigh quotients.
    pub values: Vec<f64>,
    /// Orthonormal vectors.
    pub vectors: Block<T>,
    /// Residual norms, from a product with the operator.
    pub residuals: Vec<f64>,
}

impl<T: Real> Ritz<T> {
    /// The first `count` pairs.
    pub(crate) fn first(mut self, count: usize) -> Self {
        self.values.truncate(count);
        self.residuals.truncate(count);
        Self { vectors: self.vectors.resized(count), ..self }
    }
}
