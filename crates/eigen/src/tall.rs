//! Products of tall matrices with each other and with small ones.
//!
//! faer multiplies one cache-sized run of rows at a time. The runs are fixed, and their sums are taken in
//! `f64` in a fixed order.

use eigencut_runtime::{Context, parallel};
use faer::linalg::matmul::matmul;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Mat, MatMut, MatRef, Par};

use crate::Real;

const RUN: usize = 640;
/// Rows of up to this width would leave most of each vector instruction idle, so products are formed by columns.
const NARROW: usize = 4;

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
    for_each_run(target, 0, &|first, mut run| {
        let a = a.subrows(first, run.nrows());
        if run.ncols() > NARROW {
            return matmul(run, Accum::Add, a, &small, T::of(factor), Par::Seq);
        }
        let product = by_columns(a, small.as_ref(), factor);
        combine(run.rb_mut(), product.as_ref(), |old, new| old + new);
    });
}

/// Overwrites the leading columns of `a` with a·small.
pub fn transform<T: Real>(a: MatMut<T>, small: MatRef<f64>) {
    let (width, small) = (small.ncols(), narrow::<T>(small));
    for_each_run(a, 0, &|_, run| {
        if run.col_stride() == 1 && width > NARROW {
            let product = by_columns(small.transpose(), run.rb().transpose(), 1.0);
            return run.subcols_mut(0, width).copy_from(product.transpose());
        }
        let product = by_columns(run.rb(), small.as_ref(), 1.0);
        combine(run.subcols_mut(0, width), product.as_ref(), |_, new| new);
    });
}

/// target ← a.
pub fn copy<T: Real>(target: MatMut<T>, a: MatRef<T>) {
    for_each_run(target, 0, &|first, run| {
        combine(run, a.subrows(first, RUN.min(a.nrows() - first)), |_, new| new)
    });
}

/// factor·a·b, stored column by column.
fn by_columns<T: Real>(a: MatRef<T>, b: MatRef<T>, factor: f64) -> Mat<T> {
    let mut product = Mat::zeros(a.nrows(), b.ncols());
    matmul(&mut product, Accum::Replace, a, b, T::of(factor), Par::Seq);
    product
}

/// Merges `source` into `target`, entry by entry. The long dimension goes innermost, whatever the layouts.
fn combine<T: Real>(target: MatMut<T>, source: MatRef<T>, merge: impl Fn(T, T) -> T) {
    for (target, source) in target.col_iter_mut().zip(source.col_iter()) {
        faer::zip!(target, source).for_each(|faer::unzip!(old, new)| *old = merge(*old, *new));
    }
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
