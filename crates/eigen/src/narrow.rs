//! Products of a run of rows of a basis with a block of `W` vectors, where `W` is too small for a general product to pay.
//!
//! The block's rows are turned into columns in the first-level cache, so that vector instructions run along the rows
//! and the basis streams by once.

use eigencut_runtime::{one_at_a_time, prefetch, vectorized};
use faer::MatRef;

use crate::Real;

/// The most rows in a run.
pub const RUN: usize = 640;
const LANES: usize = 16;
/// The rows that have sums of their own, so that no addition waits for the one before.
const GROUP: usize = 4;

#[inline(always)]
fn column<T: Real>(basis: MatRef<'_, T>, index: usize) -> &[T] {
    basis.col(index).try_as_col_major().expect("a basis is stored by columns").as_slice()
}

/// Asks for the entries of this run of lanes in the next column. A column's part in a run is too short for
/// the processor to see the pattern.
#[inline(always)]
fn expect<T>(lanes: &[T; LANES], basis: MatRef<T>) {
    let ahead = basis.col_stride() as usize;
    (0..LANES).step_by(64 / size_of::<T>()).for_each(|lane| prefetch(lanes, ahead + lane));
}

/// sums ← basisᵀ·block, row after row.
pub fn inner<T: Real, const W: usize>(basis: MatRef<T>, block: &[[T; W]], sums: &mut [f64]) {
    vectorized(
        #[inline(always)]
        || {
            let mut columns = [[T::of(0.0); RUN]; W];
            for (row, entries) in block[..block.len().min(RUN)].iter().enumerate() {
                (0..W).for_each(|j| columns[j][row] = entries[j]);
            }
            for (index, sums) in sums.chunks_exact_mut(W).enumerate() {
                let ((runs, rest), mut lanes) =
                    (column(basis, index).as_chunks::<LANES>(), [[T::of(0.0); LANES]; W]);
                for (run, entries) in runs.iter().enumerate() {
                    expect(entries, basis);
                    for j in 0..W {
                        let (sum, others) = (lanes[j], columns[j].as_chunks::<LANES>().0[run]);
                        lanes[j] = std::array::from_fn(|lane| sum[lane] + entries[lane] * others[lane]);
                    }
                    one_at_a_time();
                }
                for j in 0..W {
                    let others = &columns[j][runs.len() * LANES..];
                    let tail: f64 = rest.iter().zip(others).map(|(&a, &b)| (a * b).into()).sum();
                    sums[j] = lanes[j].iter().map(|&lane| lane.into()).sum::<f64>() + tail;
                }
            }
        },
    );
}

/// block ← block + basis·small, where `small` has a row for each column of the basis.
pub fn add_product<T: Real, const W: usize>(block: &mut [[T; W]], basis: MatRef<T>, small: &[[T; W]]) {
    vectorized(
        #[inline(always)]
        || {
            let (mut sums, rows) = ([[T::of(0.0); RUN]; W], block.len().min(RUN));
            for (index, &factors) in small.iter().enumerate() {
                let (runs, rest) = column(basis, index).as_chunks::<LANES>();
                for (run, entries) in runs.iter().enumerate() {
                    expect(entries, basis);
                    let entries = *entries;
                    for j in 0..W {
                        let sums = &mut sums[j].as_chunks_mut::<LANES>().0[run];
                        *sums = std::array::from_fn(|lane| sums[lane] + entries[lane] * factors[j]);
                    }
                    one_at_a_time();
                }
                for (row, &entry) in (runs.len() * LANES..).zip(rest) {
                    (0..W).for_each(|j| sums[j][row] += entry * factors[j]);
                }
            }
            for (row, entries) in block[..rows].iter_mut().enumerate() {
                (0..W).for_each(|j| entries[j] += sums[j][row]);
            }
        },
    );
}

/// sums ← aᵀ·b, row after row.
pub fn gram<T: Real, const W: usize>(a: &[[T; W]], b: &[[T; W]], sums: &mut [f64]) {
    vectorized(
        #[inline(always)]
        || {
            let mut totals = [[[0.0; W]; W]; GROUP];
            let add = |totals: &mut [[f64; W]; W], a: &[T; W], b: &[T; W]| {
                (0..W).for_each(|i| (0..W).for_each(|j| totals[i][j] += a[i].into() * b[j].into()));
            };
            let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<GROUP>(), b.as_chunks::<GROUP>());
            for (a, b) in a.iter().zip(b) {
                (0..GROUP).for_each(|row| add(&mut totals[row], &a[row], &b[row]));
                one_at_a_time();
            }
            a_rest.iter().zip(b_rest).for_each(|(a, b)| add(&mut totals[0], a, b));
            sums.iter_mut()
                .enumerate()
                .for_each(|(at, sum)| *sum = totals.iter().map(|own| own[at / W][at % W]).sum());
        },
    );
}

/// block ← block·small.
pub fn transform<T: Real, const W: usize>(block: &mut [[T; W]], small: &[[T; W]]) {
    let small: [_; W] = *small.first_chunk().expect("the matrix is square");
    vectorized(
        #[inline(always)]
        || {
            for row in block {
                *row = std::array::from_fn(|j| {
                    (1..W).fold(row[0] * small[0][j], |sum, i| sum + row[i] * small[i][j])
                });
            }
        },
    );
}
