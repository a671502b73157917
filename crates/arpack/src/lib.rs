//! ARPACK-NG's implicitly restarted Lanczos method, as a [`Solver`].
//!
//! It links to the system library (`libarpack2-dev` and `pkg-config` on Debian). Pass [`Arpack`] to
//! [`eigencut_eigen::solve_with`], which adds the search for missed copies that ARPACK lacks.

mod driver;

use std::sync::{Mutex, PoisonError};

use eigencut_eigen::{Accuracy, Block, Error, Problem, Real, Recurrence, Ritz, Solver, Target};

use crate::driver::Driver;

/// ARPACK keeps its state in global variables, so solves take turns.
static TURN: Mutex<()> = Mutex::new(());

/// How often a solve is repeated at a tighter tolerance, if its true residuals fall short.
const ATTEMPTS: usize = 6;

/// ARPACK's real symmetric driver, in `f64`, one vector at a time and in one process.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arpack;

impl<T: Real> Solver<T> for Arpack {
    fn iterate(&self, problem: &Problem<T>, target: &Target<T>) -> Result<Ritz<T>, Error> {
        if problem.context.team.is_some() {
            return Err(Error::Failed("ARPACK runs in one process only".into()));
        }
        // A rayon thread that waits for a product picks up other jobs, and one of those might want the turn. So
        // the solve gets a pool of its own, entered from a plain thread that the caller simply waits for.
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
        let pool = pool.map_err(|error| Error::Failed(error.to_string()))?;
        let solved =
            std::thread::scope(|scope| scope.spawn(|| pool.install(|| solve(problem, target))).join());
        solved.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn vectors_needed(&self, target: &Target<T>) -> usize {
        (basis_size(target.returned) + 6) * 8 / size_of::<T>() + 2 * target.returned
    }

    fn has_blocks(&self) -> bool {
        false
    }
}

fn basis_size(pairs: usize) -> usize {
    (2 * pairs + 1).max(20)
}

fn solve<T: Real>(problem: &Problem<T>, target: &Target<T>) -> Result<Ritz<T>, Error> {
    let (n, norm) = (problem.dimension(), problem.norm(target.seed)?);
    if norm == 0.0 {
        return problem.rayleigh_ritz(target, problem.random(target.returned, target.seed));
    }
    // ARPACK's tolerance is relative to each eigenvalue. The shift puts them all between 1 and 3 times the norm.
    let shift = if target.by_magnitude { 0.0 } else { 2.0 * norm };
    let mut tolerance = match target.accuracy {
        Accuracy::Digits(tolerance) | Accuracy::Residual(tolerance) => tolerance / 4.0,
        Accuracy::Angle(angle) => angle / 200.0,
    };
    let sum_of = |vectors: &Block<T>| {
        (0..n).map(|row| vectors.row(row).iter().map(|&entry| entry.into()).sum()).collect()
    };
    let mut start: Vec<f64> = target.start.map_or_else(|| sum_of(&problem.random(1, target.seed)), sum_of);
    let (mut x, mut y) = (problem.zeros(1), problem.zeros(1));
    let mut attempt = 0;
    loop {
        let mut driver =
            Driver::new(start, target.returned, basis_size(target.returned), target.by_magnitude, tolerance)?;
        while let Some([input, output]) = driver.next_product()? {
            x.values_mut().iter_mut().zip(&*input).for_each(|(x, &input)| *x = T::of(input));
            problem.recur(Recurrence::PRODUCT, &x, &mut y);
            for ((output, &y), input) in output.iter_mut().zip(y.values()).zip(&*input) {
                *output = y.into() + shift * input;
            }
            if !output.iter().all(|entry| entry.is_finite()) {
                return Err(Error::NotFinite);
            }
            if problem.exhausted()? {
                break;
            }
        }
        let basis = driver.into_vectors()?;
        let vectors = Block::from_rows(n, target.returned, |row, entries| {
            entries
                .iter_mut()
                .enumerate()
                .for_each(|(column, entry)| *entry = T::of(basis[column * n + row]));
        });
        drop(basis);
        let ritz = problem.rayleigh_ritz(target, vectors)?;
        attempt += 1;
        if problem.reached(target, &ritz.values, &ritz.residuals)
            || problem.exhausted()?
            || attempt == ATTEMPTS
        {
            return Ok(ritz);
        }
        let goals = (0..target.count).map(|index| problem.goal(target, &ritz.values, index));
        let goal = goals.fold(f64::MAX, f64::min);
        (tolerance, start) = ((tolerance / 4.0).min(goal / norm / 4.0), sum_of(&ritz.vectors));
    }
}
