//! The driver above every solver: it checks the request, guards against missed copies, and judges the result.

use eigencut_runtime::{Context, memory};

use crate::copies::{guarded, searches};
use crate::problem::Ledger;
use crate::{
    Accuracy, Block, Error, Guard, Lanczos, Limit, Operator, Problem, Real, Request, Ritz, Solution, Solver,
    Target, Unconverged, Which, crowded, dense,
};

/// Solves with [`Lanczos`].
pub fn solve<T: Real>(
    operator: &dyn Operator<T>,
    request: &Request<T>,
    context: &Context,
) -> Result<Solution<T>, Error> {
    solve_with(&Lanczos, operator, request, context)
}

/// Finds the requested eigenpairs, or says why not. Small operators are decomposed whole, whatever the solver.
#[inline(never)]
pub fn solve_with<T: Real>(
    solver: &dyn Solver<T>,
    operator: &dyn Operator<T>,
    request: &Request<T>,
    context: &Context,
) -> Result<Solution<T>, Error> {
    let dimension = operator.dimension();
    validate(request, operator)?;
    memory::require(memory_needed(solver, operator, request))?;
    let ledger = Ledger::default();
    let problem = Problem::new(operator, request, &ledger, context)?;
    let target = target(request, dimension);

    let iterate = |target: &Target<T>| {
        if dense::suits(dimension, widest(target)) {
            dense::solve(&problem, target)
        } else if solver.is_replaceable() {
            crowded::solve(&problem, target)
        } else {
            guarded(solver, &problem, target, solver.iterate(&problem, target)?)
        }
    };
    let ritz = iterate(&target)?;
    // An angle rests on the gap to a rough spare value, and that may turn out narrower once the vectors are taken back from a
    // transformed operator. The residual that it then asks for is a goal that stays put.
    let allowed = problem.allowed(&target, &ritz.values, target.count - 1);
    if matches!(target.accuracy, Accuracy::Angle(_))
        && ledger.limit.get().is_none()
        && !problem.reached(&target, &ritz.values, &ritz.residuals)
        && allowed > problem.attainable()
    {
        let accuracy = Accuracy::Residual(allowed / ledger.norm.get());
        let fixed = Target { accuracy, start: Some(&ritz.vectors), ..target };
        return judge(&problem, &fixed, iterate(&fixed)?);
    }
    judge(&problem, &target, ritz)
}

/// The bytes that [`solve_with`] takes at its peak in this process, beyond the operator's own. A factorisation or a
/// preconditioner is checked for when it is chosen.
pub fn memory_needed<T: Real>(
    solver: &dyn Solver<T>,
    operator: &dyn Operator<T>,
    request: &Request<T>,
) -> u64 {
    let dimension = operator.dimension();
    let target = target(request, dimension);
    if dense::suits(dimension, widest(&target)) {
        return dense::memory_needed(dimension);
    }
    // The search may solve again, with a wide block, beside two copies of what it has.
    let vectors = match searches(solver, &target) {
        true => solver.vectors_needed(&Target { wide: true, ..target }) + 2 * target.returned + 12,
        false => solver.vectors_needed(&target),
    } as u64;
    let long = vectors.saturating_mul((operator.owned().len() * size_of::<T>()) as u64);
    long.saturating_add(dense::memory_needed(vectors as usize / 2))
}

fn validate<T: Real>(request: &Request<T>, operator: &dyn Operator<T>) -> Result<(), Error> {
    let dimension = operator.dimension();
    if !(1..=dimension).contains(&request.count) {
        return Err(Error::Count { count: request.count, dimension });
    }
    let (Accuracy::Digits(tolerance) | Accuracy::Residual(tolerance) | Accuracy::Angle(tolerance)) =
        request.accuracy;
    if !(tolerance > 0.0 && tolerance < 1.0) {
        return Err(Error::Tolerance(tolerance));
    }
    let expected = operator.owned().len();
    match request.start.map(Block::rows) {
        Some(found) if found != expected => Err(Error::Start { found, expected }),
        _ => Ok(()),
    }
}

fn target<'a, T: Real>(request: &Request<'a, T>, dimension: usize) -> Target<'a, T> {
    let Request { count, accuracy, seed, start, .. } = *request;
    let spare = request.spare.max(usize::from(matches!(accuracy, Accuracy::Angle(_))));
    let returned = count.saturating_add(spare).min(dimension);
    let (by_magnitude, wide) = (request.which == Which::Magnitude, request.guard == Guard::WideBlock);
    Target { count, returned, by_magnitude, accuracy, wide, seed, start }
}

fn widest<T: Real>(target: &Target<T>) -> usize {
    target.returned.max(target.start.map_or(0, Block::width))
}

/// Undoes the scaling, and lets only a converged result through.
fn judge<T: Real>(problem: &Problem<T>, target: &Target<T>, ritz: Ritz<T>) -> Result<Solution<T>, Error> {
    let (norm, products, scale) = (problem.ledger.norm.get(), problem.ledger.products.get(), problem.scale);
    let allowed: Vec<f64> =
        (0..target.count).map(|index| problem.allowed(target, &ritz.values, index) / scale.abs()).collect();
    // Adding zero turns −0 into 0.
    let mut values: Vec<f64> = ritz.values.iter().map(|value| value / scale + 0.0).collect();
    let mut residuals: Vec<f64> = ritz.residuals.iter().map(|residual| residual / scale.abs()).collect();
    if !values.iter().chain(&residuals).all(|number| number.is_finite()) {
        return Err(Error::NotFinite);
    }
    let imprecise = residuals.iter().zip(&allowed).any(|(residual, allowed)| residual > allowed);
    let limit = problem.ledger.limit.get().or(imprecise.then_some(Limit::Precision));
    if let Some(limit) = limit.or_else(|| loses_digits(problem, target, &ritz.values).then_some(Limit::Range))
    {
        values.truncate(target.count);
        residuals.truncate(target.count);
        return Err(Error::NotConverged(Unconverged { limit, values, residuals, allowed, products }));
    }
    let mut vectors = ritz.vectors;
    vectors.fix_signs(problem.owned().start, problem.context);
    Ok(Solution { values, vectors, residuals, products, norm: norm / scale.abs() })
}

/// Whether more eigenvalues are zero to working precision than are truly zero.
fn loses_digits<T: Real>(problem: &Problem<T>, target: &Target<T>, values: &[f64]) -> bool {
    let rounding = T::ROUNDING * problem.ledger.norm.get();
    let zeros = values[..target.count].iter().filter(|value| value.abs() <= rounding).count();
    matches!(target.accuracy, Accuracy::Digits(_))
        && zeros > 1
        && problem.operator.nullity().is_some_and(|nullity| zeros > nullity)
}
