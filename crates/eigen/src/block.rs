//! Several long vectors side by side.

use std::ops::Range;

use eigencut_runtime::{Buffer, Context};
use faer::{MatMut, MatRef};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;
use rayon::prelude::*;

use crate::Real;

/// The rows that a thread takes at a time.
const RUN: usize = 1024;

/// A tall matrix stored row by row, so that a sparse product fetches all its vectors in one cache miss.
#[derive(Clone, Debug)]
pub struct Block<T: Real> {
    values: Buffer<T>,
    rows: usize,
    width: usize,
}

impl<T: Real> Block<T> {
    /// `width` zero vectors of length `rows`.
    ///
    /// # Panics
    /// If `width` is zero.
    pub fn zeros(rows: usize, width: usize) -> Self {
        assert!(width > 0, "a block holds at least one vector");
        Self { values: Buffer::zeroed(rows * width), rows, width }
    }

    /// A block whose rows are written by `fill`, in parallel.
    pub fn from_rows(rows: usize, width: usize, fill: impl Fn(usize, &mut [T]) + Sync) -> Self {
        let mut block = Self::zeros(rows, width);
        block.update_rows(fill);
        block
    }

    /// The given rows of a block with entries uniform in (−1, 1). Each row has its own generator, so
    /// neither threads nor the division of rows among processes change it.
    pub fn random(rows: Range<usize>, width: usize, seed: u64) -> Self {
        let base: u64 = SplitMix64::seed_from_u64(seed).random();
        Self::from_rows(rows.len(), width, |row, values| {
            let key = SplitMix64::seed_from_u64(base ^ (rows.start + row) as u64).random();
            let mut generator = SplitMix64::seed_from_u64(key);
            values.fill_with(|| T::of(2.0 * generator.random::<f64>() - 1.0));
        })
    }

    /// The length of each vector.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of vectors.
    pub fn width(&self) -> usize {
        self.width
    }

    /// All entries, row after row.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// All entries, row after row.
    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    /// One entry from each vector.
    pub fn row(&self, row: usize) -> &[T] {
        &self.values[row * self.width..][..self.width]
    }

    /// The entries of one vector.
    pub fn column(&self, column: usize) -> impl Iterator<Item = T> {
        self.values.chunks_exact(self.width).map(move |row| row[column])
    }

    /// Calls `update` on every row, in parallel.
    pub fn update_rows(&mut self, update: impl Fn(usize, &mut [T]) + Sync) {
        let width = self.width;
        self.values.par_chunks_mut(RUN * width).enumerate().for_each(|(run, rows)| {
            for (row, values) in rows.chunks_exact_mut(width).enumerate() {
                update(RUN * run + row, values);
            }
        });
    }

    /// The first `width` vectors, padded with zero vectors, in either precision.
    pub fn resized<U: Real>(&self, width: usize) -> Block<U> {
        Block::from_rows(self.rows, width, |row, values| {
            values.iter_mut().zip(self.row(row)).for_each(|(new, &old)| *new = U::of(old.into()));
        })
    }

    /// The rows of the whole team.
    pub fn gathered(self, context: &Context) -> Self {
        if context.team.is_none() {
            return self;
        }
        let values = Buffer::copy_of(&context.gather(&self.values));
        Self { rows: values.len() / self.width, values, width: self.width }
    }

    /// Makes each vector's entry of largest magnitude positive. Symmetry causes ties that rounding would break
    /// at random, so the first entry within 10⁻⁴ of the largest decides. `first_row` is the index of this
    /// process's first row.
    pub fn fix_signs(&mut self, first_row: usize, context: &Context) {
        let width = self.width;
        let of_runs: Vec<Vec<f64>> =
            self.values.par_chunks(RUN * width).map(|run| magnitudes(run, width)).collect();
        let mut largest: Vec<f64> =
            (0..width).map(|j| of_runs.iter().fold(0.0, |most, run| run[j].max(most))).collect();
        context.max(&mut largest);
        // Among the processes an earlier row scores higher, and the parity of its score carries the sign.
        let score = |j: usize| {
            let decides = |magnitude: f64| magnitude >= largest[j] * 0.9999;
            let run = of_runs.iter().position(|run| decides(run[j]))?;
            let row = (run * RUN..self.rows).find(|&row| decides(self.row(row)[j].into().abs()))?;
            Some(f64::from(self.row(row)[j].into() < 0.0) - 2.0 * (first_row + row) as f64)
        };
        let mut scores: Vec<f64> = (0..width).map(|j| score(j).unwrap_or(f64::NEG_INFINITY)).collect();
        context.max(&mut scores);
        let signs: Vec<T> =
            scores.iter().map(|score| T::of(if score % 2.0 == 0.0 { 1.0 } else { -1.0 })).collect();
        self.update_rows(|_, row| row.iter_mut().zip(&signs).for_each(|(entry, &sign)| *entry *= sign));
    }

    /// The block as a faer matrix.
    pub fn view(&self) -> MatRef<'_, T> {
        MatRef::from_row_major_slice(&self.values, self.rows, self.width)
    }

    /// The block as a faer matrix.
    pub(crate) fn view_mut(&mut self) -> MatMut<'_, T> {
        MatMut::from_row_major_slice_mut(&mut self.values, self.rows, self.width)
    }
}

/// The largest magnitude in each column.
fn magnitudes<T: Real>(rows: &[T], width: usize) -> Vec<f64> {
    let mut largest = vec![0.0; width];
    for row in rows.chunks_exact(width) {
        for (largest, &entry) in largest.iter_mut().zip(row) {
            let magnitude = entry.into().abs();
            *largest = if magnitude > *largest { magnitude } else { *largest };
        }
    }
    largest
}
