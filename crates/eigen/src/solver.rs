//! What an iteration must offer to be the eigensolver.

use crate::{Error, Problem, Real, Ritz, Target};

/// An iteration that finds the top of a spectrum. It need not find every copy of a repeated eigenvalue.
pub trait Solver<T: Real>: Sync {
    /// Iterates until the target is [reached](Problem::reached) or the problem is
    /// [exhausted](Problem::exhausted). The dimension exceeds eight times the number of pairs returned.
    fn iterate(&self, problem: &Problem<T>, target: &Target<T>) -> Result<Ritz<T>, Error>;

    /// The most long vectors that it holds at once.
    fn vectors_needed(&self, target: &Target<T>) -> usize;

    /// Whether it honours [`Target::wide`].
    fn has_blocks(&self) -> bool;

    /// Whether a factorisation or a preconditioned iteration may take its place where eigenvalues crowd.
    fn is_replaceable(&self) -> bool {
        false
    }
}

/// A solver for both `f32` and `f64`.
pub trait AnyPrecision: Solver<f32> + Solver<f64> {}

impl<S: Solver<f32> + Solver<f64>> AnyPrecision for S {}
