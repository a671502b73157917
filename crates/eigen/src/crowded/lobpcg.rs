//! The locally optimal block preconditioned conjugate gradient method (Knyazev), on an orthonormal basis (Hetmaniuk and
//! Lehoucq).
//!
//! Each step takes the best vectors in the span of the present ones X, their last changes P, and their preconditioned
//! residuals W. Only W is new, so only it is orthogonalised. Vectors that have converged add nothing to W.

use eigencut_runtime::Csr;
use faer::Mat;

use crate::basis::Basis;
use crate::orthogonalize::{orthonormalize, project};
use crate::{Block, Error, Problem, Real, Recurrence, Ritz, Solver, Target, small, tall};

/// Blocks are a multiple of this width, for vector instructions.
const LANES: usize = 4;
/// The steps that are tried once all that is left of the residuals may be rounding.
const PATIENCE: usize = 8;

pub struct Lobpcg;

/// The last wanted vector converges by its gap to the first one outside the block.
fn block_size(returned: usize) -> usize {
    (returned + 2.max(returned / 6)).next_multiple_of(LANES)
}

impl Lobpcg {
    /// The flops of a factorisation that, with its solves, takes as long as this method for that many pairs. The figures were
    /// measured on meshes and neighbour graphs in two and three dimensions.
    pub fn flops(csr: Csr, returned: usize) -> f64 {
        let width = block_size(returned) as f64;
        (2e4 + (4000.0 + 60.0 * width) * width) * csr.rows() as f64 + 500.0 * csr.columns.len() as f64
    }
}

impl<T: Real> Solver<T> for Lobpcg {
    fn iterate(&self, problem: &Problem<T>, target: &Target<T>) -> Result<Ritz<T>, Error> {
        let (rows, width) = (problem.owned().len(), block_size(target.returned));
        let (mut vectors, mut image) = (problem.zeros(width), problem.zeros(width));
        problem.precondition(&problem.random(width, target.seed), &mut vectors);
        if let Some(start) = target.start {
            let known = start.width().min(width);
            tall::copy(vectors.view_mut().subcols_mut(0, known), start.view().subcols(0, known));
        }
        let mut ritz = problem.rayleigh_ritz_into(target, vectors, &mut image)?;

        // The basis is [X P W], and `projected` is A in the first two.
        let mut basis = Basis::new(rows, 3 * width);
        tall::copy(basis.first_mut(width), ritz.vectors.view());
        let mut projected = Mat::from_fn(width, width, |i, j| if i == j { ritz.values[i] } else { 0.0 });
        let (mut residuals, mut directions, mut stalled) = (problem.zeros(width), problem.zeros(width), 0);
        loop {
            let Ritz { values, vectors, .. } = &ritz;
            let is_open = |&index: &usize| ritz.residuals[index] > problem.goal(target, values, index);
            let rounding = T::ROUNDING * problem.ledger.norm.get();
            stalled +=
                usize::from((0..target.count).filter(is_open).all(|index| ritz.residuals[index] < rounding));
            let Some(first) = (0..target.count).find(is_open).filter(|_| stalled < PATIENCE) else { break };
            if problem.exhausted()? {
                break;
            }

            let first = first - first % LANES;
            if residuals.width() != width - first {
                (residuals, directions) = (problem.zeros(width - first), problem.zeros(width - first));
            }
            residuals.update_rows(|row, residuals| {
                let entries =
                    image.row(row)[first..].iter().zip(&vectors.row(row)[first..]).zip(&values[first..]);
                residuals
                    .iter_mut()
                    .zip(entries)
                    .for_each(|(r, ((&image, &x), &value))| *r = image - T::of(value) * x);
            });
            problem.precondition(&residuals, &mut directions);
            let (known, size) = (projected.ncols(), projected.ncols() + directions.width());
            orthonormalize(problem, &mut directions, basis.first(known), target.seed)?;
            tall::copy(basis.first_mut(size).subcols_mut(known, size - known), directions.view());
            problem.recur(Recurrence::PRODUCT, &directions, &mut residuals);
            projected.resize_with(size, size, |_, _| 0.0);
            projected.get_mut(.., known..).copy_from(tall::inner(
                basis.first(size),
                &residuals,
                problem.context,
            ));
            let (values, rotation) = small::eigenpairs(projected.as_ref(), |value| target.rank(value))?;

            // P spans what the old X has outside the new one.
            let rest = rotation.get(.., width..);
            let changes = rest.get(first..width, ..).transpose().qr().compute_thin_Q();
            let kept = faer::concat![[rotation.get(.., ..width), rest * &changes]];
            tall::rotate(basis.first_mut(size), kept.as_ref());
            let weighted =
                Mat::from_fn(changes.nrows(), changes.ncols(), |i, j| values[width + i] * changes[(i, j)]);
            projected = Mat::from_fn(kept.ncols(), kept.ncols(), |i, j| if i == j { values[i] } else { 0.0 });
            projected.get_mut(width.., width..).copy_from(changes.transpose() * weighted);

            tall::copy(ritz.vectors.view_mut(), basis.first(width));
            problem.recur(Recurrence::PRODUCT, &ritz.vectors, &mut image);
            ritz.values = values[..width].to_vec();
            ritz.residuals = problem.residuals(&ritz.values, &ritz.vectors, &image);
        }
        // The projected matrix has gathered rounding errors, which matter to the smallest values.
        problem.rayleigh_ritz_into(target, ritz.vectors, &mut image)
    }

    fn vectors_needed(&self, target: &Target<T>) -> usize {
        9 * block_size(target.returned)
    }

    fn has_blocks(&self) -> bool {
        true
    }
}

impl<T: Real> Problem<'_, T> {
    /// The `residuals` times the preconditioner, if there is one, less their components along any deflated vectors.
    pub(crate) fn precondition(&self, residuals: &Block<T>, directions: &mut Block<T>) {
        match self.preconditioner {
            Some(preconditioner) => preconditioner.apply(residuals, directions),
            None => directions.values_mut().copy_from_slice(residuals.values()),
        }
        if let Some((vectors, _)) = self.deflation {
            project(self, directions, vectors);
        }
    }
}
