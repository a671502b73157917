//! What is asked of the solver, and what it answers.

use crate::{Block, Real};

/// Which eigenvalues are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Which {
    /// The most positive.
    Largest,
    /// The most negative.
    Smallest,
    /// The furthest from zero.
    Magnitude,
}

/// When a pair (θ, v) with residual r = ‖A·v − θ·v‖ counts as converged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Accuracy {
    /// r ≤ tolerance·‖A‖, and also r ≤ √tolerance·|θ|, so that a small eigenvalue has correct digits. The same holds for
    /// the distance from θ to a known end of the spectrum, such as 1 for a normalised matrix. This second demand stops
    /// at [`Real::ROUNDING`]·‖A‖.
    Digits(f64),
    /// r ≤ tolerance·‖A‖.
    Residual(f64),
    /// The vector lies within about this angle of the span of the eigenvectors returned, spare ones
    /// included: r ≤ angle·|θ − θ_last|, after Davis and Kahan.
    ///
    /// A vector in a crowd of eigenvalues has no gap to speak of. It is accepted once r is as small against
    /// the whole spread of the values returned as a gap of 2% would demand.
    Angle(f64),
}

/// How the solver makes sure that no copy of a repeated eigenvalue is missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    /// After convergence, search from fresh random vectors outside the converged space.
    Search,
    /// Start from at least as many random vectors as there are wanted pairs, which then have a component
    /// along every copy. This is quicker at low accuracy. A solver without blocks searches instead.
    WideBlock,
}

/// An eigenproblem's settings.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a, T: Real> {
    /// How many pairs must converge.
    pub count: usize,
    /// How many further pairs to return as they stand, converged or not. More may come back.
    pub spare: usize,
    /// The end of the spectrum.
    pub which: Which,
    /// The test of convergence.
    pub accuracy: Accuracy,
    /// The defence against missed copies.
    pub guard: Guard,
    /// Seeds the start vectors.
    pub seed: u64,
    /// The most times that the operator is applied to a block.
    pub max_iterations: usize,
    /// Approximate eigenvectors to start from. Only [`Guard::Search`] can find what they leave out.
    pub start: Option<&'a Block<T>>,
}

impl<T: Real> Request<'_, T> {
    /// The default for [`Request::max_iterations`].
    pub const MAX_ITERATIONS: usize = 50_000;

    /// The `count` largest eigenvalues, to 10⁻⁸ in `f64` and 10⁻⁵ in `f32`.
    pub fn largest(count: usize) -> Self {
        Self {
            count,
            spare: 0,
            which: Which::Largest,
            accuracy: Accuracy::Digits(if T::EPSILON > 1e-10 { 1e-5 } else { 1e-8 }),
            guard: Guard::Search,
            seed: 0,
            max_iterations: Self::MAX_ITERATIONS,
            start: None,
        }
    }
}

/// Converged eigenpairs, wanted end first, followed by any spare ones.
#[derive(Clone, Debug)]
pub struct Solution<T: Real> {
    /// The eigenvalues.
    pub values: Vec<f64>,
    /// Orthonormal eigenvectors. In each, the first entry of largest magnitude is positive.
    pub vectors: Block<T>,
    /// ‖A·v − λ·v‖ of each pair, from a product with the operator itself.
    pub residuals: Vec<f64>,
    /// How many vectors the operator was applied to.
    pub products: usize,
    /// The estimate of ‖A‖ that tolerances refer to. It never exceeds the true norm beyond rounding.
    pub norm: f64,
}
