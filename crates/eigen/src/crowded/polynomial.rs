//! Lanczos on a polynomial of A, of a low degree.
//!
//! With a sparse matrix, most of a Lanczos step goes into orthogonalising. A Chebyshev polynomial of degree d gains nearly as
//! much in one step as A does in d, so that cost falls d times. The degree is odd, so that any eigenvalue below the damped
//! interval goes to the bottom.

use std::sync::{Mutex, PoisonError};

use crate::copies::guarded;
use crate::problem::Ledger;
use crate::survey::Density;
use crate::transform::Function;
use crate::{Block, Error, Lanczos, Operator, Problem, Real, Recurrence, Ritz, Solver, Target};

/// The degrees, and the most entries in a row for which each pays.
const DEGREES: [(usize, usize); 2] = [(5, 14), (3, 60)];
/// The top of the spectrum may be amplified until rounding errors reach this share of the bottom.
const ERRORS: f64 = 1e-12;

struct Polynomial<'a, T: Real> {
    problem: &'a Problem<'a, T>,
    center: f64,
    radius: f64,
    degree: usize,
    scratch: Mutex<Block<T>>,
}

impl<T: Real> Operator<T> for Polynomial<'_, T> {
    fn dimension(&self) -> usize {
        self.problem.dimension()
    }

    fn apply(&self, x: &Block<T>, y: &mut Block<T>) {
        let Self { problem, center, radius, .. } = *self;
        let mut even = self.scratch.lock().unwrap_or_else(PoisonError::into_inner);
        if even.values().len() != x.values().len() {
            *even = problem.zeros(x.width());
        }
        even.values_mut().copy_from_slice(x.values());
        problem.recur(Recurrence { product: 1.0 / radius, current: -center / radius, previous: 0.0 }, x, y);
        let step = Recurrence { product: 2.0 / radius, current: -2.0 * center / radius, previous: -1.0 };
        for _ in 0..self.degree / 2 {
            problem.recur(step, y, &mut even);
            problem.recur(step, &even, y);
        }
    }
}

/// A polynomial that surely leaves the wanted eigenvalues above its interval, if one pays for rows of this many `entries`.
fn choose<T: Real>(density: &Density, count: usize, entries: usize) -> Option<(f64, f64, usize)> {
    // The eigenvalues of a node all lie above the next (Chebyshev, Markov and Stieltjes).
    let nodes = &density.nodes;
    let [high, .., second, last] = nodes[density.covering(4.0 * count as f64 + 40.0)? + 1..] else {
        return None;
    };
    let low = last - (second - last) / 3.0;
    let growth = (1.0 + 2.0 * (nodes[0] - high) / (high - low)).acosh();
    let suits = |&(degree, most): &(usize, usize)| {
        entries <= most && (degree as f64 * growth).cosh() * T::EPSILON <= ERRORS
    };
    DEGREES.into_iter().find(suits).map(|(degree, _)| (low, high, degree))
}

/// The top of the spectrum with all copies, or else what this many `iterations` gave, with the limit in the ledger.
pub fn solve<T: Real>(
    problem: &Problem<T>,
    target: &Target<T>,
    density: &Density,
    entries: usize,
    iterations: usize,
) -> Result<Ritz<T>, Error> {
    let iterations = iterations.min(problem.iterations_left());
    let plain = |start: Option<&Block<T>>| {
        let trial = Problem {
            max_iterations: problem.ledger.iterations.get() + iterations.min(problem.iterations_left()),
            ..*problem
        };
        guarded(&Lanczos, problem, target, Lanczos.iterate(&trial, &Target { start, ..*target })?)
    };
    let Some((low, high, degree)) = choose::<T>(density, target.returned, entries).filter(|_| !target.wide)
    else {
        return plain(target.start);
    };

    let (center, radius, scratch) = (low.midpoint(high), (high - low) / 2.0, Mutex::new(Block::zeros(0, 1)));
    let (polynomial, ledger) = (Polynomial { problem, center, radius, degree, scratch }, Ledger::default());
    let function = Function::Chebyshev { low, high, degree };
    let filtered = problem.transformed(function, &polynomial, problem.iterations_left() / degree, &ledger);
    let ritz = Lanczos.iterate(&Problem { max_iterations: iterations / degree, ..filtered }, target)?;
    if ledger.limit.get().is_none() && ritz.values[target.count - 1] <= 1.0 + T::EPSILON.sqrt() {
        return plain(target.start);
    }
    let Ritz { vectors, .. } = guarded(&Lanczos, &filtered, target, ritz)?;
    let (ritz, limit) = (problem.rayleigh_ritz(target, vectors)?, ledger.limit.get());
    problem.ledger.limit.set(limit);
    if limit.is_some() || problem.reached(target, &ritz.values, &ritz.residuals) {
        Ok(ritz)
    } else {
        plain(Some(&ritz.vectors))
    }
}
