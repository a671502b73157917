//! Finding the copies of repeated eigenvalues that a solver passed over.
//!
//! A Krylov space holds no more copies of an eigenvalue than it had start vectors, and residuals cannot show
//! that. So a probe looks for anything above a threshold t outside the converged vectors. If there is nothing, t·I − A is
//! positive definite there, and by Courant and Fischer no pair is missing.
//!
//! The probe is the method of conjugate gradients for t·I − A, from a random residual r₀, with any positive definite
//! preconditioner M. A direction of negative curvature proves that there is such an eigenvalue. Without one, the
//! residuals are p(·)·r₀ for polynomials with p(0) = 1 and positive roots. If M·(t·I − A) has an eigenvalue μ ≤ 0 with
//! the unit vector z, then p(μ) ≥ 1, and no residual is shorter than |zᵀ·r₀|. So a short residual proves that component
//! tiny, which for a random start is improbable (van Dorsselaer, Hochstenbach and van der Vorst).

use faer::MatRef;

use crate::basis::Basis;
use crate::orthogonalize::project;
use crate::{Block, Error, Problem, Real, Recurrence, Ritz, Solver, Target, tall};

const PROBES: usize = 4;
/// The chance that one probe overlooks a given eigenvector. All four do with a chance below 10⁻⁶.
const OVERLOOKED: f64 = 0.03;

/// Returns `ritz` with any missing pairs put in. If the problem is exhausted afterwards, some may remain.
fn complete<T: Real>(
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
        if problem.ledger.norm.get() == 0.0 || threshold > problem.bound {
            return Ok(ritz);
        }
        let mut converged = Basis::new(ritz.vectors.rows(), count);
        tall::copy(converged.first_mut(count), ritz.vectors.view().subcols(0, count));
        let is_beyond = |sign: f64| finds_beyond(problem, converged.first(count), sign, threshold, seed);
        if !(is_beyond(1.0)? || target.by_magnitude && is_beyond(-1.0)?) {
            return Ok(ritz);
        }

        let parked = if target.by_magnitude { 0.0 } else { last - problem.ledger.norm.get() / 2.0 };
        let shifts: Vec<f64> = ritz.values[..count].iter().map(|value| value - parked).collect();
        let rest = problem.deflated(converged.first(count), &shifts);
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
            ritz = solver.iterate(problem, &Target { start: Some(&ritz.vectors), ..*target })?;
        }
    }
    Err(Error::Failed(
        "the search for missing eigenvalues keeps finding more; is the operator symmetric?".into(),
    ))
}

/// Whether `sign`·A has an eigenvalue above `threshold` outside the `converged` vectors.
fn finds_beyond<T: Real>(
    problem: &Problem<T>,
    converged: MatRef<T>,
    sign: f64,
    threshold: f64,
    seed: u64,
) -> Result<bool, Error> {
    let dots = |a: &Block<T>, b: &Block<T>| tall::dots::<T, PROBES>(a, b, problem.context);
    let mut residuals = problem.random(PROBES, !seed);
    let [mut directions, mut scratch] = [(); 2].map(|()| problem.zeros(PROBES));
    let (mut before, mut evidence) = ([f64::INFINITY; PROBES], [0.0; PROBES]);
    while !problem.exhausted()? {
        project(problem, &mut residuals, converged);
        let squares = dots(&residuals, &residuals);
        // Without a preconditioner the residuals are orthogonal, and some mean of them is shorter than any.
        let kept = f64::from(problem.preconditioner.is_none());
        evidence = std::array::from_fn(|j| squares[j].recip() + kept * evidence[j]);
        // The start was uniform in a cube, so P(|zᵀ·r₀| ≤ s) ≤ √2·s (Ball).
        let is_open = evidence.map(|evidence| evidence < 2.0 / (OVERLOOKED * OVERLOOKED));
        if !is_open.contains(&true) {
            break;
        }

        let (slopes, energies) = match problem.preconditioner {
            None => (&residuals, squares),
            Some(preconditioner) => {
                preconditioner.apply(&residuals, &mut scratch);
                project(problem, &mut scratch, converged);
                (&scratch, dots(&residuals, &scratch))
            }
        };
        let turns = std::array::from_fn(|j| if is_open[j] { energies[j] / before[j] } else { 0.0 });
        tall::mix::<T, PROBES>(&mut directions, turns, slopes, [1.0; PROBES]);
        problem.recur(
            Recurrence { product: -sign, current: threshold, previous: 0.0 },
            &directions,
            &mut scratch,
        );
        let curvatures = dots(&directions, &scratch);
        if !curvatures.iter().all(|curvature| curvature.is_finite()) {
            return Err(Error::NotFinite);
        }
        if (0..PROBES).any(|j| is_open[j] && curvatures[j] <= 0.0) {
            return Ok(true);
        }
        let steps = std::array::from_fn(|j| if is_open[j] { -energies[j] / curvatures[j] } else { 0.0 });
        tall::mix(&mut residuals, [1.0; PROBES], &scratch, steps);
        before = energies;
    }
    Ok(false)
}

/// What `solver` found, with any copies that it missed.
pub fn guarded<T: Real>(
    solver: &dyn Solver<T>,
    problem: &Problem<T>,
    target: &Target<T>,
    ritz: Ritz<T>,
) -> Result<Ritz<T>, Error> {
    let is_due = searches(solver, target) && problem.ledger.limit.get().is_none();
    if is_due { complete(solver, problem, target, ritz) } else { Ok(ritz) }
}

pub fn searches<T: Real>(solver: &dyn Solver<T>, target: &Target<T>) -> bool {
    !(target.wide && solver.has_blocks())
}
