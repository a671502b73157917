//! Products of tall matrices with each other and with small ones.
//!
//! They are formed one cache-sized run of rows at a time, by faer unless the block is [narrow]. The runs are fixed, and
//! their sums are taken in `f64` in a fixed order.

use std::ops::Range;

use eigencut_runtime::{Context, parallel};
use faer::linalg::matmul::matmul;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use crate::narrow::{self, RUN};
use crate::{Block, Real};

/// A thread is woken for no fewer entries than this.
const TASK: usize = 1 << 15;

/// The rows of a task, in whole runs.
fn task_rows(columns: usize) -> usize {
    (TASK / columns.max(1)).next_multiple_of(RUN).max(RUN)
}

/// Evaluates `$narrow` with the constant `W` if the width is 1, 2 or 4, and otherwise `$wide`.
macro_rules! by_width {
    ($width:expr, $narrow:expr, $wide:expr) => {
        match $width {
            1 => {
                const W: usize = 1;
                $narrow
            }
            2 => {
                const W: usize = 2;
                $narrow
            }
            4 => {
                const W: usize = 4;
                $narrow
            }
            _ => $wide,
        }
    };
}

/// The sum over all runs, and over the team, of a matrix that `of_run` writes row after row.
fn summed(
    rows: usize,
    (height, width): (usize, usize),
    context: &Context,
    of_run: impl Fn(Range<usize>, &mut [f64]) + Sync,
) -> Mat<f64> {
    let mut sums = parallel::sums(0..rows, task_rows(height + width), height * width, &|rows, sums| {
        let mut own = vec![0.0; sums.len()];
        for first in rows.clone().step_by(RUN) {
            of_run(first..rows.end.min(first + RUN), &mut own);
            sums.iter_mut().zip(&own).for_each(|(sum, own)| *sum += own);
        }
    });
    context.sum(&mut sums);
    MatRef::from_row_major_slice(&sums, height, width).to_owned()
}

/// basisᵀ·block, over the rows of the whole team.
pub fn inner<T: Real>(basis: MatRef<T>, block: &Block<T>, context: &Context) -> Mat<f64> {
    summed(block.rows(), (basis.ncols(), block.width()), context, |rows, sums| {
        let basis = basis.get(rows.clone(), ..);
        by_width!(
            if basis.row_stride() == 1 { block.width() } else { 0 },
            narrow::inner::<T, W>(basis, &block.values().as_chunks().0[rows], sums),
            wide_inner(basis, block.view().get(rows, ..), sums)
        );
    })
}

/// aᵀ·b for blocks of one width, over the rows of the whole team.
pub fn gram<T: Real>(a: &Block<T>, b: &Block<T>, context: &Context) -> Mat<f64> {
    summed(a.rows(), (a.width(), a.width()), context, |rows, sums| {
        by_width!(
            a.width(),
            narrow::gram::<T, W>(
                &a.values().as_chunks().0[rows.clone()],
                &b.values().as_chunks().0[rows],
                sums
            ),
            wide_inner(a.view().get(rows.clone(), ..), b.view().get(rows, ..), sums)
        );
    })
}

fn wide_inner<T: Real>(a: MatRef<T>, b: MatRef<T>, sums: &mut [f64]) {
    let mut product = vec![T::of(0.0); sums.len()];
    let view = MatMut::from_row_major_slice_mut(&mut product, a.ncols(), b.ncols());
    matmul(view, Accum::Replace, a.transpose(), b, T::of(1.0), Par::Seq);
    sums.iter_mut().zip(product).for_each(|(sum, value)| *sum = value.into());
}

/// Calls `work(first row, entries)` on each run of a block, whose rows cost this many `columns`.
fn for_each_run<T: Real>(block: &mut Block<T>, columns: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    let (width, rows) = (block.width(), task_rows(columns));
    block.values_mut().par_chunks_mut(rows * width).enumerate().for_each(|(task, entries)| {
        entries
            .chunks_mut(RUN * width)
            .enumerate()
            .for_each(|(run, entries)| work(task * rows + run * RUN, entries));
    });
}

/// block ← block + factor·basis·small.
pub fn add_product<T: Real>(block: &mut Block<T>, factor: f64, basis: MatRef<T>, small: MatRef<f64>) {
    let (width, small) = (block.width(), by_rows::<T>(small, factor));
    for_each_run(block, basis.ncols() + width, |first, run| {
        let basis = basis.subrows(first, run.len() / width);
        by_width!(
            if basis.row_stride() == 1 { width } else { 0 },
            narrow::add_product::<T, W>(run.as_chunks_mut().0, basis, small.as_chunks().0),
            {
                let run = MatMut::from_row_major_slice_mut(run, basis.nrows(), width);
                let small = MatRef::from_row_major_slice(&small, basis.ncols(), width);
                matmul(run, Accum::Add, basis, small, T::of(1.0), Par::Seq);
            }
        );
    });
}

/// block ← block·small, which is square.
pub fn transform<T: Real>(block: &mut Block<T>, small: MatRef<f64>) {
    let (width, small) = (block.width(), by_rows::<T>(small, 1.0));
    for_each_run(block, 2 * width, |_, run| {
        by_width!(width, narrow::transform::<T, W>(run.as_chunks_mut().0, small.as_chunks().0), {
            let (old, rows) = (run.to_vec(), run.len() / width);
            let [old, small] = [(&old, rows), (&small, width)]
                .map(|(entries, rows)| MatRef::from_row_major_slice(entries, rows, width));
            matmul(
                MatMut::from_row_major_slice_mut(run, rows, width),
                Accum::Replace,
                old,
                small,
                T::of(1.0),
                Par::Seq,
            );
        });
    });
}

/// Overwrites the leading columns of a basis with basis·small.
pub fn rotate<T: Real>(basis: MatMut<T>, small: MatRef<f64>) {
    let small = Mat::from_fn(small.nrows(), small.ncols(), |row, column| T::of(small[(row, column)]));
    in_tasks(basis, 0, &|_, mut rows| {
        let mut product = Mat::zeros(RUN, small.ncols());
        for first in (0..rows.nrows()).step_by(RUN) {
            let count = RUN.min(rows.nrows() - first);
            let (run, mut product) = (rows.rb_mut().subrows_mut(first, count), product.subrows_mut(0, count));
            matmul(product.rb_mut(), Accum::Replace, run.rb(), &small, T::of(1.0), Par::Seq);
            run.subcols_mut(0, small.ncols()).copy_from(product);
        }
    });
}

/// target ← a. The long dimension goes innermost, whatever the layouts.
pub fn copy<T: Real>(target: MatMut<T>, a: MatRef<T>) {
    in_tasks(target, 0, &|first, rows| {
        let a = a.subrows(first, rows.nrows());
        for (target, source) in rows.col_iter_mut().zip(a.col_iter()) {
            faer::zip!(target, source).for_each(|faer::unzip!(old, new)| *old = *new);
        }
    });
}

/// The inner product of each of the `W` vectors of `a` with that of `b`, over the whole team.
pub fn dots<T: Real, const W: usize>(a: &Block<T>, b: &Block<T>, context: &Context) -> [f64; W] {
    let products = gram(a, b, context);
    std::array::from_fn(|j| products[(j, j)])
}

/// target ← own·target + other·a, with coefficients for each of the `W` vectors.
pub fn mix<T: Real, const W: usize>(target: &mut Block<T>, own: [f64; W], a: &Block<T>, other: [f64; W]) {
    let (own, other, a) = (own.map(T::of), other.map(T::of), a.values().as_chunks::<W>().0);
    for_each_run(target, 2 * W, |first, run| {
        for (target, a) in run.as_chunks_mut::<W>().0.iter_mut().zip(&a[first..]) {
            (0..W).for_each(|j| target[j] = own[j] * target[j] + other[j] * a[j]);
        }
    });
}

fn by_rows<T: Real>(small: MatRef<f64>, factor: f64) -> Vec<T> {
    small.row_iter().flat_map(|row| row.iter().map(move |entry| T::of(factor * entry))).collect()
}

fn in_tasks<T: Real>(rows: MatMut<T>, first: usize, work: &(impl Fn(usize, MatMut<T>) + Sync)) {
    let task = task_rows(rows.ncols());
    if rows.nrows() <= task {
        return work(first, rows);
    }
    let middle = rows.nrows().div_ceil(task) / 2 * task;
    let (upper, lower) = rows.split_at_row_mut(middle);
    rayon::join(|| in_tasks(upper, first, work), || in_tasks(lower, first + middle, work));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_match_plain_ones() {
        let context = &Context::default();
        for (rows, columns, width) in
            [(3, 2, 1), (1303, 7, 1), (20_011, 9, 2), (9000, 5, 4), (700, 30, 3), (5000, 6, 8)]
        {
            let [block, other] = [1, 2].map(|seed| Block::<f64>::random(0..rows, width, seed));
            let by_rows = Block::<f64>::random(0..rows, columns, 3);
            let small = Block::<f64>::random(0..columns, width, 4).view().to_owned();
            let square = Block::<f64>::random(0..width, width, 5).view().to_owned();
            let is_near = |found: MatRef<f64>, plain: Mat<f64>| (found - plain).norm_max() < 1e-10;
            for basis in [by_rows.view(), by_rows.view().to_owned().as_ref()] {
                assert!(is_near(inner(basis, &block, context).as_ref(), basis.transpose() * block.view()));
                let mut sum = block.clone();
                add_product(&mut sum, -2.0, basis, small.as_ref());
                assert!(is_near(sum.view(), block.view() - 2.0 * basis * &small));
            }
            assert!(is_near(gram(&block, &other, context).as_ref(), block.view().transpose() * other.view()));
            let mut product = block.clone();
            transform(&mut product, square.as_ref());
            assert!(is_near(product.view(), block.view() * &square));
        }
    }
}
