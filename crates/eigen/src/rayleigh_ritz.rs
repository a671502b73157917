//! The best eigenpairs within a subspace, and their residuals.

use eigencut_runtime::parallel;

use crate::orthogonalize::orthonormalize;
use crate::{Block, Error, Problem, Real, Recurrence, Ritz, Target, small, tall};

impl<T: Real> Problem<'_, T> {
    /// Measures the residuals of orthonormal `vectors`.
    pub(crate) fn measure(&self, values: Vec<f64>, vectors: Block<T>) -> Ritz<T> {
        let residuals = self.residuals(&values, &vectors, &self.image(&vectors));
        Ritz { values, vectors, residuals }
    }

    /// The best approximations within the span of `vectors`, which is filled up at random if it is deficient.
    pub fn rayleigh_ritz(&self, target: &Target<T>, vectors: Block<T>) -> Result<Ritz<T>, Error> {
        let mut image = self.zeros(vectors.width());
        self.rayleigh_ritz_into(target, vectors, &mut image)
    }

    /// As [`Self::rayleigh_ritz`], leaving the product with the Ritz vectors in `image`.
    pub(crate) fn rayleigh_ritz_into(
        &self,
        target: &Target<T>,
        mut vectors: Block<T>,
        image: &mut Block<T>,
    ) -> Result<Ritz<T>, Error> {
        orthonormalize(self, &mut vectors, image.view().subcols(0, 0), target.seed)?;
        self.recur(Recurrence::PRODUCT, &vectors, image);
        let projected = tall::gram(&vectors, image, self.context);
        let (values, rotation) = small::eigenpairs(projected.as_ref(), |value| target.rank(value))?;
        self.observe(&values);
        tall::transform(&mut vectors, rotation.as_ref());
        tall::transform(image, rotation.as_ref());
        let residuals = self.residuals(&values, &vectors, image);
        Ok(Ritz { values, vectors, residuals })
    }

    pub(crate) fn residuals(&self, values: &[f64], vectors: &Block<T>, image: &Block<T>) -> Vec<f64> {
        let (rows, width) = (vectors.rows(), vectors.width());
        let (vectors, image) = (vectors.values(), image.values());
        let mut squares = parallel::sums(0..rows, 4096, width, &|rows, squares| {
            for first in rows.map(|row| row * width) {
                let entries = vectors[first..].iter().zip(&image[first..]);
                for ((square, value), (&entry, &image)) in squares.iter_mut().zip(values).zip(entries) {
                    *square += (image.into() - value * entry.into()).powi(2);
                }
            }
        });
        self.context.sum(&mut squares);
        squares.into_iter().map(f64::sqrt).collect()
    }
}
