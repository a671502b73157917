//! A few eigenpairs from one end of the spectrum of a large symmetric operator.
//!
//! [`solve`] returns pairs whose residuals it has measured, with every copy of a repeated eigenvalue, or
//! an error. The result depends on the seed and not on the number of threads.
//!
//! ```
//! use eigencut_eigen::{Closure, Request, solve};
//!
//! // The adjacency matrix of a cycle, whose eigenvalues are 2 cos(2πj/n).
//! let n = 500;
//! let cycle = Closure::new(n, |x: &[f64], y: &mut [f64]| {
//!     for i in 0..n {
//!         y[i] = x[(i + 1) % n] + x[(i + n - 1) % n];
//!     }
//! });
//! let found = solve(&cycle, &Request::largest(3), &Default::default())?;
//! let twice = 2.0 * (std::f64::consts::TAU / n as f64).cos();
//! assert!((found.values[1] - twice).abs() < 1e-10 && (found.values[2] - twice).abs() < 1e-10);
//! # Ok::<(), eigencut_eigen::Error>(())
//! ```

mod basis;
mod block;
mod copies;
mod crowded;
mod dense;
mod entries;
mod error;
mod filter;
mod lanczos;
mod narrow;
mod operator;
mod orthogonalize;
mod problem;
pub mod product;
mod rayleigh_ritz;
mod real;
mod request;
mod small;
mod solve;
mod solver;
mod sparse;
mod survey;
mod tall;
mod target;
mod transform;

pub use block::Block;
pub use entries::Entries;
pub use error::{Error, Limit, Unconverged};
pub use lanczos::Lanczos;
pub use operator::{Closure, DenseMatrix, Operator, Recurrence};
pub use problem::Problem;
pub use real::Real;
pub use request::{Accuracy, Guard, Request, Solution, Which};
pub use solve::{memory_needed, solve, solve_with};
pub use solver::{AnyPrecision, Solver};
pub use sparse::SparseMatrix;
pub use survey::{Density, survey};
pub use target::{Ritz, Target};

/// Compiles the large generic functions here, once. Since they are never inlined, other crates then link to these.
#[used]
static COMPILED: [fn(); 2] = [compile::<f32>, compile::<f64>];

fn compile<T: Real>() {
    std::hint::black_box((solve::<T> as fn(_, _, _) -> _, survey::<T> as fn(_, _, _) -> _));
}
