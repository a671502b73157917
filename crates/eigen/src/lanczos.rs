//! Block Lanczos with thick restarts and full reorthogonalisation.
//!
//! The basis V and the next block Q are orthonormal and satisfy A·V = V·H + Q·B·Eᵀ, where E picks the last
//! block of V. So an eigenpair (θ, y) of the small matrix H gives the Ritz pair (θ, V·y) with residual
//! ‖B·Eᵀ·y‖. When the basis is full, it shrinks to the best Ritz vectors and carries on from Q (Wu and Simon).

use faer::{Mat, MatRef};

use crate::basis::Basis;
use crate::orthogonalize::{orthonormalize, project};
use crate::{Block, Error, Problem, Real, Recurrence, Ritz, Solver, Target, filter, small, tall};

/// Up to this width a sparse product costs little more than one vector's, and the basis stays small.
const NARROW: usize = 4;

/// The default solver. A wide start block is first improved by Chebyshev filters, often all the way. Where the
/// eigenvalues of a sparse matrix crowd, it factorises the matrix or preconditions it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lanczos;

impl<T: Real> Solver<T> for Lanczos {
    #[inline(never)]
    fn iterate(&self, problem: &Problem<T>, target: &Target<T>) -> Result<Ritz<T>, Error> {
        let start = match target.start {
            Some(start) => start.clone(),
            None if is_filtered(target) => {
                let ritz = filter::iterate(problem, target, block_size(target))?;
                if problem.reached(target, &ritz.values, &ritz.residuals) || problem.exhausted()? {
                    return Ok(ritz);
                }
                ritz.vectors
            }
            None => problem.random(block_size(target), target.seed),
        };
        restarted(problem, target, start)
    }

    fn vectors_needed(&self, target: &Target<T>) -> usize {
        let block_size = block_size(target);
        capacity(target.returned, block_size) + 3 * block_size + target.returned
    }

    fn has_blocks(&self) -> bool {
        true
    }

    fn is_replaceable(&self) -> bool {
        true
    }
}

fn is_filtered<T: Real>(target: &Target<T>) -> bool {
    target.wide && target.count > NARROW && !target.by_magnitude
}

fn block_size<T: Real>(target: &Target<T>) -> usize {
    match target.start {
        Some(start) => start.width(),
        None if is_filtered(target) => filter::block_size::<T>(target.count, target.returned),
        None if target.wide && target.count > NARROW => target.count,
        None if target.wide => target.count.next_power_of_two(),
        // Each further vector in the block costs products, but two share their memory traffic and catch pairs.
        None => target.count.min(2),
    }
}

/// The most vectors in V.
fn capacity(returned: usize, block_size: usize) -> usize {
    returned + (2 * block_size).max(returned + 12 * block_size.min(NARROW))
}

fn restarted<T: Real>(problem: &Problem<T>, target: &Target<T>, start: Block<T>) -> Result<Ritz<T>, Error> {
    let block_size = start.width();
    let capacity = capacity(target.returned, block_size).min(problem.dimension() - block_size);
    let mut krylov = Krylov::new(problem, start, capacity, target.seed)?;
    loop {
        krylov.extend(problem, target.seed)?;
        let exhausted = problem.exhausted()?;
        let full = krylov.size + block_size > capacity;
        // On a short operator, decomposing H costs more than the steps that it could save.
        let cheap = krylov.size.pow(2) * 10 < problem.dimension() * block_size;
        if !(exhausted || full || cheap && krylov.size >= target.returned) {
            continue;
        }
        let (values, rotation) = small::eigenpairs(krylov.projected(), |value| target.rank(value))?;
        problem.observe(&values);
        let found = target.returned.min(krylov.size);
        if exhausted {
            let vectors = krylov.into_combinations(rotation.subcols(0, found));
            return problem.rayleigh_ritz(target, vectors.resized(target.returned));
        }
        // Rounding separates the estimates from the true residuals, so they get a margin.
        let estimates: Vec<f64> =
            (0..found).map(|index| 1.25 * krylov.residual(rotation.as_ref(), index)).collect();
        if problem.reached(target, &values[..found], &estimates) {
            return Ok(problem
                .measure(values[..found].to_vec(), krylov.into_combinations(rotation.subcols(0, found))));
        }
        if full {
            let kept = (found + (capacity - found) / 3).min(krylov.size - block_size).max(found);
            krylov.restart(&values[..kept], rotation.subcols(0, kept));
        }
    }
}

/// The decomposition A·V = V·H + Q·B·Eᵀ.
struct Krylov<T: Real> {
    /// V, in the first `size` columns.
    basis: Basis<T>,
    size: usize,
    /// H, in its upper triangle.
    projected: Mat<f64>,
    /// Q.
    next: Block<T>,
    /// B.
    coupling: Mat<f64>,
    /// But for rounding, A·Q is orthogonal to the columns of V before this one.
    coupled_from: usize,
    scratch: Block<T>,
}

impl<T: Real> Krylov<T> {
    fn new(problem: &Problem<T>, mut next: Block<T>, capacity: usize, seed: u64) -> Result<Self, Error> {
        let basis = Basis::new(next.rows(), capacity);
        orthonormalize(problem, &mut next, basis.first(0), seed)?;
        let (projected, coupling) = (Mat::zeros(capacity, capacity), Mat::new());
        Ok(Self {
            basis,
            size: 0,
            projected,
            coupling,
            coupled_from: 0,
            scratch: problem.zeros(next.width()),
            next,
        })
    }

    /// Moves Q into V, and makes the next Q from A·Q.
    fn extend(&mut self, problem: &Problem<T>, seed: u64) -> Result<(), Error> {
        let (old, width, coupled) = (self.size, self.next.width(), self.coupled_from);
        self.size += width;
        tall::copy(self.basis.first_mut(self.size).subcols_mut(old, width), self.next.view());
        problem.recur(Recurrence::PRODUCT, &self.next, &mut self.scratch);
        std::mem::swap(&mut self.next, &mut self.scratch);

        // Taking out the large, known terms first leaves so little that one pass over all of V is enough.
        let basis = self.basis.first(self.size);
        let large = project(problem, &mut self.next, basis.get(.., coupled..));
        let mut rest = orthonormalize(problem, &mut self.next, basis, seed)?;
        let mut recent = rest.along_basis.get_mut(coupled.., ..);
        recent += large;
        self.projected.get_mut(..self.size, old..self.size).copy_from(rest.along_basis);
        self.coupling = rest.along_block;
        self.coupled_from = old;
        Ok(())
    }

    fn projected(&self) -> MatRef<'_, f64> {
        self.projected.get(..self.size, ..self.size)
    }

    /// ‖B·Eᵀ·y‖ for column `index` of the eigenvectors of H.
    fn residual(&self, rotation: MatRef<f64>, index: usize) -> f64 {
        (&self.coupling * rotation.get(self.size - self.next.width().., index)).norm_l2()
    }

    /// Shrinks V to the given Ritz vectors.
    fn restart(&mut self, values: &[f64], rotation: MatRef<f64>) {
        tall::rotate(self.basis.first_mut(self.size), rotation);
        self.projected.fill(0.0);
        values.iter().enumerate().for_each(|(index, &value)| self.projected[(index, index)] = value);
        self.size = values.len();
        self.coupled_from = 0;
    }

    /// V·rotation.
    fn into_combinations(self, rotation: MatRef<f64>) -> Block<T> {
        drop((self.next, self.scratch));
        let mut vectors = Block::zeros(self.basis.rows, rotation.ncols());
        tall::add_product(&mut vectors, 1.0, self.basis.first(self.size), rotation);
        vectors
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Closure, Request};

    #[test]
    fn the_decomposition_holds_through_restarts_and_breakdown() {
        // With 3 distinct eigenvalues the Krylov space runs out after 3 steps.
        for distinct in [3, 300] {
            let diagonal = Closure::new(300, |x: &[f64], y: &mut [f64]| {
                (0..300).for_each(|i| y[i] = (i % distinct) as f64 * x[i]);
            });
            let (ledger, context) = Default::default();
            let problem = Problem::new(&diagonal, &Request::largest(1), &ledger, &context).unwrap();
            let mut krylov = Krylov::new(&problem, problem.random(4, 1), 24, 1).unwrap();
            for _ in 0..20 {
                krylov.extend(&problem, 1).unwrap();
                let (values, rotation) = small::eigenpairs(krylov.projected(), |value| value).unwrap();
                let ritz = krylov.basis.first(krylov.size) * &rotation;
                assert!(
                    (ritz.transpose() * &ritz - Mat::<f64>::identity(krylov.size, krylov.size)).norm_max()
                        < 1e-13
                );
                assert!((ritz.transpose() * krylov.next.view()).norm_max() < 1e-13);
                let vectors = Block::from_rows(300, krylov.size, |i, row| {
                    row.iter_mut().enumerate().for_each(|(j, entry)| *entry = ritz[(i, j)]);
                });
                for (index, measured) in problem.measure(values.clone(), vectors).residuals.iter().enumerate()
                {
                    assert!((measured - krylov.residual(rotation.as_ref(), index)).abs() < 1e-12);
                }
                if krylov.size == 24 {
                    krylov.restart(&values[..8], rotation.subcols(0, 8));
                }
            }
        }
    }
}
