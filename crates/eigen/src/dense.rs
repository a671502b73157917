//! Full eigendecompositions of operators too small to iterate on.

use faer::MatRef;

use crate::small::eigenpairs;
use crate::{Block, Error, Problem, Real, Ritz, Target};

/// Whether a Krylov basis for `returned` pairs would span much of the space anyway.
pub fn suits(dimension: usize, returned: usize) -> bool {
    dimension <= 128 + 8 * returned
}

/// Bytes for the matrix, its eigenvectors twice, and faer's workspace.
pub fn memory_needed(dimension: usize) -> u64 {
    (dimension as u64).saturating_pow(2).saturating_mul(7 * 8)
}

/// Writes the operator out as a matrix and decomposes it.
pub fn solve<T: Real>(problem: &Problem<T>, target: &Target<T>) -> Result<Ritz<T>, Error> {
    let n = problem.dimension();
    let owned = problem.owned();
    let identity = Block::from_rows(owned.len(), n, |row, values| values[owned.start + row] = T::of(1.0));
    let matrix = problem.image(&identity).resized::<f64>(n);
    drop(identity);
    let matrix = problem.context.gather(matrix.values());
    let (mut values, vectors) =
        eigenpairs(MatRef::from_row_major_slice(&matrix, n, n), |value| target.rank(value))?;
    problem.observe(&values);
    values.truncate(target.returned);
    let vectors = Block::from_rows(owned.len(), values.len(), |row, entries| {
        entries
            .iter_mut()
            .zip(vectors.row(owned.start + row).iter())
            .for_each(|(new, &old)| *new = T::of(old));
    });
    Ok(problem.measure(values, vectors))
}
