//! Lanczos on (σ·I − A)⁻¹, for a shift σ just above the spectrum (Ericsson and Ruhe).
//!
//! An eigenvalue λ becomes θ = 1/(σ − λ). If σ is too far from the wanted ones, they stay crowded. If it is too near the
//! first, the others are lost in that one's rounding. Either shows in the Ritz values, and σ then moves.

use super::cholesky::Analysis;
use crate::copies::guarded;
use crate::problem::Ledger;
use crate::transform::Function;
use crate::{Error, Lanczos, Limit, Problem, Real, Ritz, Solver, SparseMatrix, Target};

/// The most factorisations. Each brings the shift about a hundred times closer.
const MAX_SHIFTS: usize = 12;

/// `problem` is that of `matrix`, whose longest shortest path is about `depth`. Without an `estimate` of the top
/// eigenvalue and its residual, that is taken to be at the bound.
pub fn solve(
    problem: &Problem<f64>,
    target: &Target<f64>,
    matrix: &SparseMatrix<f64>,
    analysis: &Analysis,
    estimate: Option<(f64, f64)>,
    depth: usize,
) -> Result<Ritz<f64>, Error> {
    let (norm, bound) = (problem.ledger.norm.get(), problem.bound);
    let closest = f64::ROUNDING * norm;
    // The first gap of a mesh is about 1/depth² of the norm, and uneven weights make it smaller.
    let at_bound = (bound, (1e-4 * norm / (depth as f64).powi(2)).max(closest));
    let (mut top, mut distance) = estimate.filter(|(top, error)| top + error < bound).unwrap_or(at_bound);
    let mut is_last = false;
    for round in 1.. {
        distance = distance.max(closest);
        let Some(inverse) = analysis.invert(matrix, top + distance)? else {
            if top + distance > bound + norm {
                break;
            }
            distance *= 8.0;
            continue;
        };
        let (shift, left, ledger) = (top + distance, problem.iterations_left(), Ledger::default());
        let function = Function::Inverse { shift };
        let inverted = problem.transformed(function, &inverse, left, &ledger);
        is_last |= round >= MAX_SHIFTS;
        let patience = if is_last { left } else { left.min(24 + 3 * target.returned) };
        let ritz = Lanczos.iterate(&Problem { max_iterations: patience, ..inverted }, target)?;

        let is_slow = ledger.limit.get() == Some(Limit::Iterations) && patience < left;
        let is_coarse = ledger.limit.get().is_none()
            && inverted.allowed(target, &ritz.values, target.count - 1) < inverted.attainable();
        if is_last || !(is_slow || is_coarse) {
            let Ritz { vectors, .. } = guarded(&Lanczos, &inverted, target, ritz)?;
            let purified = inverted.image(&vectors);
            problem.ledger.absorb(&ledger);
            return problem.rayleigh_ritz_into(target, purified, &mut { vectors });
        }
        ledger.limit.set(None);
        problem.ledger.absorb(&ledger);

        let [first, last] = [0, target.count - 1].map(|index| function.eigenvalue(ritz.values[index]));
        let error = function.eigenvalue(ritz.values[0] + ritz.residuals[0]) - first;
        (top, distance) = (first, (2.0 * error).max((first - last) / 16.0).max(closest));
        // No shift would do much better.
        is_last = is_coarse || 4.0 * distance > shift - first;
    }
    Err(Error::Failed("the matrix could not be factorised at any shift".into()))
}
