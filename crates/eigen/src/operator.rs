//! What the solver needs of a matrix, and three ready kinds.

use std::ops::Range;

use faer::MatRef;
use faer::linalg::matmul::matmul;
use sprs::{CsMatViewI, SpIndex};

use crate::{Block, Error, Real};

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

/// A symmetric sprs matrix, in CSR or CSC form.
pub struct SparseMatrix<'a, T, I: SpIndex, P: SpIndex>(CsMatViewI<'a, T, I, P>);

impl<'a, T: Real, I: SpIndex, P: SpIndex> SparseMatrix<'a, T, I, P> {
    /// Fails unless the matrix is square, finite and symmetric to rounding.
    pub fn new(matrix: CsMatViewI<'a, T, I, P>) -> Result<Self, Error> {
        let entries = || matrix.iter().map(|(_, (row, column))| (row.index(), column.index()));
        let entry = |row, column| matrix.get(row, column).map_or(0.0, |&value| value.into());
        check_symmetry::<T, _>(matrix.shape(), entries, entry)?;
        Ok(Self(matrix))
    }
}

impl<T: Real, I: SpIndex, P: SpIndex> Operator<T> for SparseMatrix<'_, T, I, P> {
    fn dimension(&self) -> usize {
        self.0.rows()
    }

    fn apply(&self, x: &Block<T>, y: &mut Block<T>) {
        let (width, x, offsets) = (x.width(), x.values(), self.0.indptr());
        y.update_rows(|row, sums| {
            let entries: Range<usize> = offsets.outer_inds_sz(row);
            sums.fill(T::of(0.0));
            for (column, &value) in self.0.indices()[entries.clone()].iter().zip(&self.0.data()[entries]) {
                sums.iter_mut().zip(&x[column.index() * width..]).for_each(|(sum, &x)| *sum += value * x);
            }
        });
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
        let entries = || (0..rows).flat_map(|row| (0..rows).map(move |column| (row, column)));
        check_symmetry::<T, _>(matrix.shape(), entries, |row, column| matrix[(row, column)].into())?;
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

fn check_symmetry<T: Real, E: Iterator<Item = (usize, usize)>>(
    (rows, columns): (usize, usize),
    entries: impl Fn() -> E,
    entry: impl Fn(usize, usize) -> f64,
) -> Result<(), Error> {
    if rows != columns {
        return Err(Error::NotSquare { rows, columns });
    }
    if entries().any(|(row, column)| !entry(row, column).is_finite()) {
        return Err(Error::NotFinite);
    }
    let largest = entries().map(|(row, column)| entry(row, column).abs()).fold(0.0, f64::max);
    let differs =
        |&(row, column): &_| (entry(row, column) - entry(column, row)).abs() > 8.0 * T::EPSILON * largest;
    entries().find(differs).map_or(Ok(()), |(row, column)| Err(Error::NotSymmetric { row, column }))
}
