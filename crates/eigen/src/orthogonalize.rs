//! Orthonormalising a block against a basis, with matrix products only.
//!
//! Classical Gram–Schmidt removes the basis, and the eigenvectors of the Gram matrix then orthonormalise the
//! block within itself (SVQB, by Stathopoulos and Wu). Both lose accuracy when much cancels, so they repeat
//! until little does. That also takes care of breakdown: what is left of an exhausted Krylov space is
//! rounding noise or nothing, and becomes a fresh direction with a negligible coefficient.

use faer::{Mat, MatRef};

use crate::{Block, Error, Problem, Real, small, tall};

/// A pass is trusted if it keeps this share of the squared length in every direction.
const KEPT: f64 = 0.02;
const MAX_PASSES: u64 = 16;

/// old block = basis·`along_basis` + new block·`along_block`.
pub struct Coefficients {
    pub along_basis: Mat<f64>,
    pub along_block: Mat<f64>,
}

/// Removes from `block` its components along the orthonormal `basis`, and returns them.
pub fn project<T: Real>(problem: &Problem<T>, block: &mut Block<T>, basis: MatRef<T>) -> Mat<f64> {
    if basis.ncols() == 0 {
        return Mat::zeros(0, block.width());
    }
    let along = tall::inner(basis, block, problem.context);
    tall::add_product(block, -1.0, basis, along.as_ref());
    along
}

/// Makes `block` orthonormal and orthogonal to `basis`. Together they must not outnumber the rows.
pub fn orthonormalize<T: Real>(
    problem: &Problem<T>,
    block: &mut Block<T>,
    basis: MatRef<T>,
    seed: u64,
) -> Result<Coefficients, Error> {
    let width = block.width();
    let mut along_basis = Mat::zeros(basis.ncols(), width);
    let mut along_block = Mat::<f64>::identity(width, width);
    for pass in 0..MAX_PASSES {
        let removed = project(problem, block, basis);
        along_basis += &removed * &along_block;
        let gram = tall::gram(block, block, problem.context);
        let kept = |j: usize| gram[(j, j)] / (gram[(j, j)] + removed.col(j).squared_norm_l2());

        // Noise can share the symmetry that exhausted the space, and then cancels pass after pass.
        let floor = if pass < 3 { T::NEGLIGIBLE } else { T::EPSILON };
        let lost: Vec<usize> = (0..width).filter(|&j| gram[(j, j)] <= floor).collect();
        if !lost.is_empty() {
            let products = problem.ledger.products.get() as u64;
            let fresh = problem.random(lost.len(), seed ^ ((products * MAX_PASSES + pass + 1) << 32));
            block.update_rows(|row, values| {
                lost.iter().zip(fresh.row(row)).for_each(|(&j, &new)| values[j] = new)
            });
            lost.iter().for_each(|&j| along_block.row_mut(j).fill(0.0));
            continue;
        }

        // With N the column norms and N⁻¹·G·N⁻¹ = U·S²·Uᵀ, the block becomes block·N⁻¹·U·S⁻¹.
        let norms: Vec<f64> = (0..width).map(|j| gram[(j, j)].sqrt()).collect();
        let cosines = Mat::from_fn(width, width, |i, j| gram[(i, j)] / (norms[i] * norms[j]));
        let (squares, u) = small::eigenpairs(cosines.as_ref(), |value| value)?;
        let s: Vec<f64> = squares.iter().map(|square| square.max(T::EPSILON * squares[0]).sqrt()).collect();
        tall::transform(block, Mat::from_fn(width, width, |i, j| u[(i, j)] / (norms[i] * s[j])).as_ref());
        along_block = Mat::from_fn(width, width, |i, j| s[i] * u[(j, i)] * norms[j]) * along_block;

        if (0..width).all(|j| squares[width - 1] * kept(j) >= KEPT) {
            return Ok(Coefficients { along_basis, along_block });
        }
    }
    Err(Error::Failed("a block could not be made orthonormal".into()))
}
