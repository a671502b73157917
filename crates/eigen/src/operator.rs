//! What the solver needs of a matrix, and two ready kinds.

use std::ops::Range;

use faer::MatRef;
use faer::linalg::matmul::matmul;
use rayon::prelude::*;

use crate::{Block, Entries, Error, Real};

/// The coefficients of y ← product·A·x + current·x + previous·y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recurrence {
    /// Multiplies A·x.
    pub product: f64,
    /// Multiplies x.
    pub current: f64,
    /// Multiplies what y held.
    pub previous: f64,
}

impl Recurrence {
    /// y ← A·x.
    pub const PRODUCT: Self = Self { product: 1.0, current: 0.0, previous: 0.0 };
}

/// A symmetric linear operator A. Blocks hold the rows that this process owns.
pub trait Operator<T: Real>: Sync {
    /// The number of rows and columns of A.
    fn dimension(&self) -> usize;

    /// The rows that this process owns. They ascend over the members of a team.
    fn owned(&self) -> Range<usize> {
        0..self.dimension()
    }

    /// y ← A·x.
    fn apply(&self, x: &Block<T>, y: &mut Block<T>);

    /// One step of a three-term recurrence. An operator can save a block and a pass by doing it in `apply`.
    fn recur(&self, step: Recurrence, x: &Block<T>, y: &mut Block<T>) {
        if step == Recurrence::PRODUCT {
            return self.apply(x, y);
        }
        let mut image = Block::zeros(x.rows(), x.width());
        self.apply(x, &mut image);
        let [product, current, previous] = [step.product, step.current, step.previous].map(T::of);
        y.update_rows(|row, y| {
            for ((y, &x), &image) in y.iter_mut().zip(x.row(row)).zip(image.row(row)) {
                *y = product * image + current * x + previous * *y;
            }
        });
    }

    /// The order of magnitude of ‖A‖, if known. Otherwise the solver spends a product to learn it.
    fn magnitude(&self) -> Option<f64> {
        None
    }

    /// The entries, if A is sparse and this process holds all of it. With them the solver can factorise or precondition.
    fn entries(&self) -> Option<Entries<'_, T>> {
        None
    }

    /// The number of eigenvalues that are exactly zero, if known. A further one that is lost in rounding is then an error.
    fn nullity(&self) -> Option<usize> {
        None
    }
}

/// An operator given as a function that writes A·x into its second argument, one vector at a time.
pub struct Closure<F> {
    dimension: usize,
    multiply: F,
}

impl<F> Closure<F> {
    /// The caller promises that `multiply` is linear and symmetric.
    pub fn new(dimension: usize, multiply: F) -> Self {
        Self { dimension, multiply }
    }
}

impl<T: Real, F: Fn(&[T], &mut [T]) + Sync> Operator<T> for Closure<F> {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn apply(&self, x: &Block<T>, y: &mut Block<T>) {
        for column in 0..x.width() {
            let mut image = vec![T::of(0.0); x.rows()];
            (self.multiply)(&x.column(column).collect::<Vec<T>>(), &mut image);
            y.update_rows(|row, values| values[column] = image[row]);
        }
    }
}

/// A symmetric dense matrix.
pub struct DenseMatrix<'a, T>(MatRef<'a, T>);

impl<'a, T: Real> DenseMatrix<'a, T> {
    /// Takes the entries row after row. Fails unless the matrix is square, finite and symmetric to rounding.
    ///
    /// # Panics
    /// If `rows` does not divide the number of entries.
    pub fn new(entries: &'a [T], rows: usize) -> Result<Self, Error> {
        let matrix = MatRef::from_row_major_slice(entries, rows, entries.len() / rows.max(1));
        let entry = |row: usize, column: usize| matrix[(row, column)].into();
        let entries = |row: usize| (0..rows).map(move |column| (column, entry(row, column)));
        check_symmetry::<T, _>(matrix.shape(), entries, entry)?;
        Ok(Self(matrix))
    }
}

impl<T: Real> Operator<T> for DenseMatrix<'_, T> {
    fn dimension(&self) -> usize {
        self.0.nrows()
    }

    fn apply(&self, x: &Block<T>, y: &mut Block<T>) {
        matmul(y.view_mut(), faer::Accum::Replace, self.0, x.view(), T::of(1.0), faer::Par::Seq);
    }
}

/// `entries` gives the columns and values that a row stores, and `entry` looks one up.
pub fn check_symmetry<T: Real, E: Iterator<Item = (usize, f64)>>(
    (rows, columns): (usize, usize),
    entries: impl Fn(usize) -> E + Sync,
    entry: impl Fn(usize, usize) -> f64 + Sync,
) -> Result<(), Error> {
    if rows != columns {
        return Err(Error::NotSquare { rows, columns });
    }
    let size = |(_, value): (usize, f64)| if value.is_nan() { f64::INFINITY } else { value.abs() };
    let largest_in = |row: usize| entries(row).map(size).fold(0.0, f64::max);
    let largest = (0..rows).into_par_iter().map(largest_in).reduce(|| 0.0, f64::max);
    if largest.is_infinite() {
        return Err(Error::NotFinite);
    }
    // A lookup for every entry would cost dozens of products. So only rows where A·x and Aᵀ·x differ are searched.
    let (tolerance, random) = (8.0 * T::EPSILON * largest, Block::<f64>::random(0..rows, 1, 0));
    let mut sums = Vec::from_iter(random.values().iter().map(|x| (2.0 + x, 0.0)));
    for row in 0..rows {
        let (own, mut sum) = (sums[row].0, 0.0);
        for (column, value) in entries(row) {
            sum += value * sums[column].0;
            sums[column].1 -= value * own;
        }
        sums[row].1 += sum;
    }
    let is_suspect = |&row: &usize| sums[row].1.abs() > 4.0 * tolerance || sums[row].1.is_nan();
    let fault = |row: usize| {
        let differs = |&(column, value): &(usize, f64)| (value - entry(column, row)).abs() > tolerance;
        entries(row).find(differs).map(|(column, _)| Error::NotSymmetric { row, column })
    };
    (0..rows).into_par_iter().filter(is_suspect).find_map_first(fault).map_or(Ok(()), Err)
}
