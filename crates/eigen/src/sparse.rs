//! A symmetric sparse matrix as an operator.

use std::marker::PhantomData;

use eigencut_runtime::{Buffer, Csr, Frozen};
use rayon::prelude::*;
use sprs::{CsMatViewI, SpIndex};

use crate::operator::check_symmetry;
use crate::product::Product;
use crate::{Block, Entries, Error, Operator, Real, Recurrence};

/// A symmetric sparse matrix.
pub struct SparseMatrix<T> {
    offsets: Frozen<u64>,
    columns: Frozen<u32>,
    /// Left out if all equal `factor`, which makes products quicker.
    values: Option<Frozen<f64>>,
    factor: f64,
    precision: PhantomData<T>,
}

impl<T: Real> SparseMatrix<T> {
    /// Copies a sprs matrix, in CSR or CSC form. Fails unless it is square, finite and symmetric to rounding.
    ///
    /// # Panics
    /// If it has 2³² rows or more.
    pub fn new<I: SpIndex, P: SpIndex>(matrix: CsMatViewI<T, I, P>) -> Result<Self, Error> {
        assert!(u32::try_from(matrix.outer_dims()).is_ok(), "rows are numbered in 32 bits");
        let (offsets, columns, data) = (matrix.proper_indptr(), matrix.indices(), matrix.data());
        let factor = data.first().filter(|&first| data.par_iter().all(|value| value == first));
        let copy = Self {
            offsets: Buffer::from_fn(offsets.len(), |row| offsets[row].index() as u64).into(),
            columns: Buffer::from_fn(columns.len(), |at| columns[at].index() as u32).into(),
            values: factor.is_none().then(|| Buffer::from_fn(data.len(), |at| data[at].into()).into()),
            factor: factor.map_or(1.0, |&factor| factor.into()),
            precision: PhantomData,
        };
        let csr = copy.csr();
        let entries = |row: usize| csr.entries(row).map(|(column, value)| (column, copy.factor * value));
        let entry = |row: usize, column: usize| {
            let found = csr.columns[csr.range(row)].binary_search(&(column as u32));
            found.map_or(0.0, |index| copy.value(csr.range(row).start + index))
        };
        check_symmetry::<T, _>(matrix.shape(), entries, entry)?;
        Ok(copy)
    }

    /// The matrix whose rows `fill` appends, as columns and values in any order.
    pub(crate) fn from_rows(rows: usize, mut fill: impl FnMut(usize, &mut Vec<u32>, &mut Vec<f64>)) -> Self {
        let (mut offsets, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for row in 0..rows {
            fill(row, &mut columns, &mut values);
            offsets.push(columns.len() as u64);
        }
        let (offsets, columns, values) = (offsets.into(), columns.into(), Some(values.into()));
        Self { offsets, columns, values, factor: 1.0, precision: PhantomData }
    }

    /// The value of the entry that is stored at this position.
    pub(crate) fn value(&self, at: usize) -> f64 {
        self.values.as_ref().map_or(self.factor, |values| values[at])
    }

    pub(crate) fn csr(&self) -> Csr<'_> {
        Csr { offsets: &self.offsets, columns: &self.columns, values: self.values.as_deref() }
    }

    fn as_entries(&self) -> Entries<'_, T> {
        Entries { csr: self.csr(), scale: None, factor: self.factor, diagonal: None }
    }
}

impl<T: Real> Operator<T> for SparseMatrix<T> {
    fn dimension(&self) -> usize {
        self.csr().rows()
    }

    fn apply(&self, x: &Block<T>, y: &mut Block<T>) {
        self.recur(Recurrence::PRODUCT, x, y);
    }

    fn recur(&self, step: Recurrence, x: &Block<T>, y: &mut Block<T>) {
        Product { entries: self.as_entries(), step, x: x.values(), scaled_x: None, width: x.width() }
            .run(0..x.rows(), y.values_mut());
    }

    fn entries(&self) -> Option<Entries<'_, T>> {
        Some(self.as_entries())
    }
}
