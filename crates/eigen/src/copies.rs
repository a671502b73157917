//! Finding the copies of repeated eigenvalues that a solver passed over.
//!
//! A Krylov space holds no more copies of an eigenvalue than it had start vectors, and residuals cannot show
//! that. So the converged pairs are shifted out of the way, and a probe looks for anything that remains above
//! the last of them.
//!
//! The probe's vectors are q_j = p_j(A)·q_0 for polynomials p_j. Let A have an eigenvalue λ ≥ t, along whose
//! eigenvector q_0 has the component γ. Then q_j has the component γ·p_j(λ), so γ²·Σ p_j(λ)² ≤ 1 by Bessel's
//! inequality. While every p_j(t) is positive, t lies above all their roots and p_j(λ) ≥ p_j(t). So a large
//! Σ p_j(t)² proves γ tiny, which for a random start is improbable (van Dorsselaer, Hochstenbach and
//! van der Vorst). A p_j(t) that is not positive proves that there is such an eigenvalue.

use crate::basis::Basis;
use crate::probe::Probe;
use crate::{Block, Error, Lanczos, Problem, Real, Ritz, Solver, Target, tall};

const PROBES: usize = 4;
/// The chance that one probe overlooks a given eigenvector. All four do with a chance below 10⁻⁶.
const OVERLOOKED: f64 = 0.03;

/// Returns `ritz` with any missing pairs put in. If the problem is exhausted afterwards, some may remain.
pub fn complete<T: Real>(
    solver: &dyn Solver<T>,
    problem: &Problem<T>,
    target: &Target<T>,
    mut ritz: Ritz<T>,
) -> Result<Ritz<T>, Error> {
    let count = target.count;
    // Each round puts in at least one pair that stays.
    for round in 0..=count {
        let seed = target.seed.wrapping_add(round as u64 + 1);
        let last = target.rank(ritz.values[count - 1]);
        let threshold = last + 2.0 * problem.goal(target, &ritz.values, count - 1);
        let parked = if target.by_magnitude { 0.0 } else { last - problem.ledger.norm.get() / 2.0 };
        let shifts: Vec<f64> = ritz.values[..count].iter().map(|value| value - parked).collect();
        let mut converged = Basis::new(ritz.vectors.rows(), count);
        tall::copy(converged.first_mut(count), ritz.vectors.view().subcols(0, count));
        let rest = problem.deflated(converged.first(count), &shifts);
        if problem.ledger.norm.get() == 0.0 || !finds_beyond(&rest, threshold, target.by_magnitude, seed)? {
            return Ok(ritz);
        }

        let more = (PROBES << round.min(16)).min(count);
        let returned = more + target.returned - count;
        let found = solver
            .iterate(&rest, &Target { count: more, returned, wide: true, seed, start: None, ..*target })?;
        let known = ritz.vectors.width();
        let both = Block::from_rows(converged.rows, known + more, |row, values| {
            values[..known].copy_from_slice(ritz.vectors.row(row));
            values[known..].copy_from_slice(&found.vectors.row(row)[..more]);
        });
        drop((found, converged));
        ritz = problem.rayleigh_ritz(target, both)?.first(known);
        if problem.exhausted()? {
            return Ok(ritz);
        }
        // Mixing vectors of one eigenvalue can add their residuals up.
        if !problem.reached(target, &ritz.values, &ritz.residuals) {
            ritz = Lanczos.iterate(problem, &Target { start: Some(&ritz.vectors), ..*target })?;
        }
    }
    Err(Error::Failed(
        "the search for missing eigenvalues keeps finding more; is the operator symmetric?".into(),
    ))
}

/// Whether there is an eigenvalue above `threshold`, or below its negative if `both_ends`.
fn finds_beyond<T: Real>(
    problem: &Problem<T>,
    threshold: f64,
    both_ends: bool,
    seed: u64,
) -> Result<bool, Error> {
    let (mut probe, lengths) = Probe::<T, PROBES>::new(problem, !seed);
    let signs: &[f64] = if both_ends { &[1.0, -1.0] } else { &[1.0] };
    let mut open: Vec<_> =
        signs.iter().flat_map(|&sign| (0..PROBES).map(move |j| (j, sign, Growth::START))).collect();
    while !open.is_empty() && !problem.exhausted()? {
        let (alpha, beta) = probe.step(problem);
        if !alpha.iter().all(|alpha| alpha.is_finite()) {
            return Err(Error::NotFinite);
        }
        for (j, sign, growth) in &mut open {
            if growth.advance(threshold - *sign * alpha[*j], beta[*j]) <= 0.0 {
                return Ok(true);
            }
        }
        // Before normalising, the start was uniform in a cube, so P(|γ|·length ≤ s) ≤ √2·s (Ball).
        open.retain(|(j, _, growth)| growth.squares < 2.0 * (lengths[*j] / OVERLOOKED).powi(2));
    }
    Ok(false)
}

/// The values p_j(t), by the recurrence of the probe, and the sum of their squares.
struct Growth {
    /// β_j·p_{j−1}(t).
    previous: f64,
    current: f64,
    squares: f64,
}

impl Growth {
    const START: Self = Self { previous: 0.0, current: 1.0, squares: 1.0 };

    /// Takes t − α and β′, and returns the next value.
    fn advance(&mut self, distance: f64, beta: f64) -> f64 {
        let next = (distance * self.current - self.previous) / beta.max(f64::MIN_POSITIVE);
        *self = Self { previous: beta * self.current, current: next, squares: self.squares + next * next };
        next
    }
}
