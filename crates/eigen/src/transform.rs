//! A function f of the operator that has the same eigenvectors and the same order at the top, but wider gaps there.

use crate::{Real, Target};

/// However loose the goal, a pair of an inverse converges to this relative residual.
const LOOSEST: f64 = 1e-4;

#[derive(Clone, Copy)]
pub enum Function {
    /// 1/(shift − λ).
    Inverse { shift: f64 },
    /// The Chebyshev polynomial of an odd degree that is within ±1 from `low` to `high`.
    Chebyshev { low: f64, high: f64, degree: usize },
}

impl Function {
    /// The λ for which f(λ) = θ, or for a θ that is not wanted one that is not either.
    pub fn eigenvalue(self, theta: f64) -> f64 {
        match self {
            Self::Inverse { shift } => shift - theta.max(f64::MIN_POSITIVE).recip(),
            Self::Chebyshev { low, high, degree } => {
                high + (high - low) / 2.0 * ((theta.max(1.0).acosh() / degree as f64).cosh() - 1.0)
            }
        }
    }
}

/// The function, and the norm and the bound of the problem that it stands for.
#[derive(Clone, Copy)]
pub struct Transform {
    pub function: Function,
    pub norm: f64,
    pub bound: f64,
}

impl Transform {
    /// The residual for f(A) that gives the `target`'s for A. Half is left for mixing vectors of one eigenvalue.
    pub fn allowed<T: Real>(self, target: &Target<T>, values: &[f64], index: usize) -> f64 {
        let original = [0, index, values.len() - 1].map(|index| self.function.eigenvalue(values[index]));
        let (allowed, theta) =
            (0.5 * target.allowed(&original, 1, self.norm, self.bound), values[index].abs());
        match self.function {
            // One more product with the inverse turns a residual r into r/θ². But the factorisation itself moves
            // eigenvalues by rounding, and parts those that are equal.
            Function::Inverse { .. } => {
                theta * (allowed * theta).min(LOOSEST).max(4.0 * T::EPSILON * self.norm * theta)
            }
            // That is the least slope from this eigenvalue to any other.
            Function::Chebyshev { low, .. } => allowed * (values[index] - 1.0).max(0.0) / (original[1] - low),
        }
    }
}
