//! Products of tall matrices with each other and with small ones.
//!
//! faer multiplies one cache-sized run of rows at a time. The runs are fixed, and their sums are taken in
//! `f64` in a fixed order.

use eigencut_runtime::{Context, parallel};
use faer::linalg::matmul::matmul;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Mat, MatMut, MatRef, Par};

use crate::Real;

const RUN: usize = 2048;

/// aᵀ·b, over the rows of the whole team.
pub fn inner<T: Real>(a: MatRef<T>, b: MatRef<T>, context: &Context) -> Mat<f64> {
    let (height, width) = (a.ncols(), b.ncols());
    let mut sums = parallel::sums(0..a.nrows(), RUN, height * width, &|rows, sums| {
        let (a, b) = (a.subrows(rows.start, rows.len()), b.subrows(rows.start, rows.len()));
        let mut product = vec![T::of(0.0); sums.len()];
        let view = MatMut::from_row_major_slice_mut(&mut product, height, width);
        matmul(view, Accum::Replace, a.transpose(), b, T::of(1.0), Par::Seq);
        sums.iter_mut().zip(product).for_each(|(sum, value)| *sum = value.into());
    });
    context.sum(&mut sums);
    MatRef::from_row_major_slice(&sums, height, width).to_owned()
}

/// target ← target + factor·a·small.
pub fn add_product<T: Real>(target: MatMut<T>, factor: f64, a: MatRef<T>, small: MatRef<f64>) {
    let small = narrow::<T>(small);
    for_each_run(target, 0, &|first, run| {
        let a = a.subrows(first, run.nrows());
        matmul(run, Accum::Add, a, &small, T::of(factor), Par::Seq);
    });
}

/// Overwrites the leading columns of `a` with a·small.
pub fn transform<T: Real>(a: MatMut<T>, small: MatRef<f64>) {
    let small = narrow::<T>(small);
    for_each_run(a, 0, &|_, run| {
        let (rows, width) = (run.nrows(), small.ncols());
        let mut scratch = vec![T::of(0.0); rows * width];
        // The same layout as `a`, so that the copy back is contiguous.
        let mut product = match run.col_stride() {
            1 => MatMut::from_row_major_slice_mut(&mut scratch, rows, width),
            _ => MatMut::from_column_major_slice_mut(&mut scratch, rows, width),
        };
        matmul(product.rb_mut(), Accum::Replace, run.rb(), &small, T::of(1.0), Par::Seq);
        run.subcols_mut(0, width).copy_from(product);
    });
}

/// target ← a.
pub fn copy<T: Real>(target: MatMut<T>, a: MatRef<T>) {
    for_each_run(target, 0, &|first, mut run| run.copy_from(a.subrows(first, run.nrows())));
}

fn narrow<T: Real>(small: MatRef<f64>) -> Mat<T> {
    Mat::from_fn(small.nrows(), small.ncols(), |row, column| T::of(small[(row, column)]))
}

fn for_each_run<T: Real>(rows: MatMut<T>, first: usize, work: &(impl Fn(usize, MatMut<T>) + Sync)) {
    if rows.nrows() <= RUN {
        return work(first, rows);
    }
    let middle = rows.nrows().div_ceil(RUN) / 2 * RUN;
    let (upper, lower) = rows.split_at_row_mut(middle);
    rayon::join(|| for_each_run(upper, first, work), || for_each_run(lower, first + middle, work));
}
