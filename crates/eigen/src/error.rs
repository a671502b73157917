//! The ways in which a solve fails.

use eigencut_runtime::memory::OutOfMemory;

/// Why there is no solution.
#[derive(Clone, Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
#[non_exhaustive]
pub enum Error {
    #[error("{count} eigenvalues were asked for, but a matrix of {dimension} rows has from 1 to {dimension}")]
    Count { count: usize, dimension: usize },
    #[error("the tolerance must be above 0 and below 1, not {0}")]
    Tolerance(f64),
    #[error("the start vectors have {found} rows, not {expected}")]
    Start { found: usize, expected: usize },
    #[error("the matrix has {rows} rows and {columns} columns, but must be square")]
    NotSquare { rows: usize, columns: usize },
    #[error("the matrix is not symmetric: entry ({row}, {column}) differs from ({column}, {row})")]
    NotSymmetric { row: usize, column: usize },
    #[error("the matrix or its product with a vector is not finite; scale its entries down")]
    NotFinite,
    #[error("{0}; ask for fewer vectors")]
    Memory(OutOfMemory),
    #[error(transparent)]
    NotConverged(Unconverged),
    #[error("cancelled")]
    Cancelled,
    #[error("the solver failed: {0}")]
    Failed(String),
}

// `#[from]` would also make it the source, and a chain of causes would then say it twice.
impl From<OutOfMemory> for Error {
    fn from(error: OutOfMemory) -> Self {
        Self::Memory(error)
    }
}

/// What ended an iteration before it converged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Limit {
    /// The context's deadline.
    #[error("the time limit")]
    Time,
    /// [`Request::max_iterations`](crate::Request::max_iterations).
    #[error("the iteration limit")]
    Iterations,
    /// Rounding errors exceed the tolerance.
    #[error("the limit of floating-point precision")]
    Precision,
    /// An eigenvalue that is not zero is too small beside the norm to have correct digits.
    #[error("the limit of floating-point precision")]
    Range,
}

/// Where a solve stood when it stopped.
#[derive(Clone, Debug, thiserror::Error)]
pub struct Unconverged {
    /// Why it stopped.
    pub limit: Limit,
    /// The approximations that it had reached.
    pub values: Vec<f64>,
    /// Their residuals, from a product with the operator itself.
    pub residuals: Vec<f64>,
    /// The residual that each needed.
    pub allowed: Vec<f64>,
    /// How many vectors the operator was applied to.
    pub products: usize,
}

impl std::fmt::Display for Unconverged {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            formatter,
            "not converged: the eigensolver reached {} after {} products",
            self.limit, self.products
        )?;
        let missed: Vec<_> =
            self.residuals.iter().zip(&self.allowed).filter(|(r, allowed)| r > allowed).collect();
        match missed.iter().max_by(|a, b| a.0.total_cmp(b.0)) {
            _ if self.limit == Limit::Range => write!(
                formatter,
                "; an eigenvalue that is not zero is too small beside the largest to have correct digits"
            ),
            None => write!(formatter, ", before it had ruled out missing copies of repeated eigenvalues"),
            Some((worst, allowed)) => write!(
                formatter,
                "; {} of {} residuals are too large, the worst being {worst:.1e} where {allowed:.1e} is needed",
                missed.len(),
                self.residuals.len()
            ),
        }
    }
}
