//! Choosing how to solve, by whether the wanted eigenvalues crowd.
//!
//! On a mesh or a road network they lie within 10⁻⁵ to 10⁻⁹ of the norm from the end of the spectrum, and a polynomial
//! needs thousands of products to part them. An inverse parts them at once. It is exact where the Cholesky factor is
//! small, and otherwise a sampled factor stands in for it.

mod cholesky;
mod invert;
mod levels;
mod lobpcg;
mod polynomial;
mod sampled;
mod substitute;

use eigencut_runtime::memory;

use self::cholesky::Analysis;
use self::levels::Levels;
use self::lobpcg::Lobpcg;
use self::sampled::approximate_inverse;
use crate::copies::guarded;
use crate::survey::Density;
use crate::{Block, Error, Lanczos, Limit, Problem, Real, Ritz, Solver, Target};

/// Eigenvalues crowd at the bound if they lie within this share of the spectrum's width from it. The survey resolves no more.
const NEAR: f64 = 0.04;
/// They also crowd, wherever the bound is, if the spectrum ends abruptly. The survey's first node then holds this share of what
/// the second does. A plane mesh has about 3/7, and a spectrum that thins out toward its end has 1/4 or less.
const ABRUPT: f64 = 1.0 / 3.0;
/// Where the survey cannot tell, Lanczos gets this many iterations for each pair and eight more. That costs about as much as
/// finding a shift and solving with it.
const TRIAL: usize = 60;
/// After a failed trial there is no preconditioner to turn to, so a factorisation may cost this many times as much.
const LAST_RESORT: f64 = 10.0;

/// The top of the spectrum, with all copies.
pub fn solve<T: Real>(problem: &Problem<T>, target: &Target<T>) -> Result<Ritz<T>, Error> {
    let plain = || guarded(&Lanczos, problem, target, Lanczos.iterate(problem, target)?);
    let Some(entries) = problem.operator.entries().filter(|_| problem.bound.is_finite()) else {
        return plain();
    };

    // A level of a search in breadth is a separator, which becomes a dense block of the factor. It is a ring around the
    // start, and so about twice as long as a straight one.
    let budget = Lobpcg::flops(entries.csr, target.returned);
    let thin = Levels::within(entries.csr, 2 * budget.cbrt() as usize);
    if thin.is_none() && target.wide {
        // At the low accuracy of a wide block, filters are about as quick as a preconditioned iteration.
        return plain();
    }

    let density = Density::survey(problem, target.seed)?;
    let reach = problem.bound - NEAR * (density.nodes[0] - density.nodes[density.nodes.len() - 1]);
    let last_wanted = density.covering(2.0 * target.count as f64 + 8.0);
    let is_crowded = last_wanted.is_some_and(|node| density.nodes[node] > reach);
    let row_length = entries.csr.columns.len() / entries.csr.rows();
    let by_polynomial =
        |iterations: usize| polynomial::solve(problem, target, &density, row_length, iterations);
    let mut estimate = None;
    if let ([top, next, ..], [at_top, at_next, ..]) = (&density.nodes[..], &density.counts[..])
        && !is_crowded
        && thin.is_some()
        && last_wanted == Some(0)
        && *at_top > ABRUPT * at_next
    {
        estimate = Some((*top, (top - next) / 2.0));
    } else if !is_crowded {
        let trial = if thin.is_some() { TRIAL * (target.returned + 8) } else { usize::MAX };
        let (is_last, ritz) = (trial >= problem.iterations_left(), by_polynomial(trial)?);
        if is_last || problem.ledger.limit.get() != Some(Limit::Iterations) {
            return Ok(ritz);
        }
        problem.ledger.limit.set(None);
        estimate = Some((ritz.values[0], ritz.residuals[0]));
    }

    // From here on the rows are in the order of the search, in which neighbours are close in memory, and all is in f64.
    let is_thin = thin.is_some();
    let levels = thin.or_else(|| Levels::within(entries.csr, usize::MAX)).expect("there is no limit");
    memory::require(2 * 12 * (entries.csr.columns.len() + entries.csr.rows()) as u64)?;
    let matrix = levels.reordered(entries, problem.scale);
    let inner = Problem {
        bound: problem.bound,
        ..Problem::unscaled(&matrix, problem.max_iterations, problem.ledger, problem.context)
    };
    let Target { count, returned, by_magnitude, accuracy, seed, .. } = *target;
    let goal = Target { count, returned, by_magnitude, accuracy, wide: false, seed, start: None };

    let smooth = || Vec::from_iter(levels.order.iter().map(|&row| entries.smooth(row as usize)));
    let budget = if is_crowded { budget } else { LAST_RESORT * budget };
    let ritz = if let Some(analysis) = is_thin.then(|| Analysis::within(&matrix, budget)).flatten() {
        invert::solve(&inner, &goal, &matrix, &analysis, estimate, levels.depth)?
    } else if is_crowded && let Some(inverse) = approximate_inverse(&matrix, problem.bound, &smooth(), seed) {
        memory::require((8 * Lobpcg.vectors_needed(&goal) * levels.order.len()) as u64)?;
        let inner = Problem { preconditioner: Some(&inverse), ..inner };
        guarded(&Lobpcg, &inner, &goal, Lobpcg.iterate(&inner, &goal)?)?
    } else {
        return by_polynomial(usize::MAX);
    };
    let vectors = Block::from_rows(levels.order.len(), returned, |row, entries: &mut [T]| {
        let found = ritz.vectors.row(levels.places[row] as usize);
        entries.iter_mut().zip(found).for_each(|(entry, &found)| *entry = T::of(found));
    });
    let values = ritz.values[..returned].to_vec();
    drop(ritz);
    Ok(problem.measure(values, vectors))
}
