//! Solving with a Cholesky factor L, for a block of vectors and in parallel.
//!
//! L is a sequence of dense panels, each of which touches only its ancestors in the elimination tree. So the tree is cut into
//! branches and a trunk. Going forward, each branch works on a private copy of the trunk's rows that it touches, and
//! the copies are added in a fixed order. Going back, the trunk comes first and the branches only read it.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use eigencut_runtime::{Buffer, one_at_a_time, parallel, prefetch, vectorized};
use faer::sparse::linalg::cholesky::{SymbolicCholesky, SymbolicCholeskyRaw};
use rayon::prelude::*;

use crate::{Block, Operator, Recurrence};

/// A branch has at most this share of the entries, unless that is too few to be worth a thread's while.
const BRANCH_SHARE: usize = 8;
const LEAST_BRANCH: usize = 1 << 15;
const TRUNK: u32 = 0;

/// The most columns that share one pass over their pattern.
const STRIP: usize = 4;
/// The least distance at which entries of the factor are asked for.
const AHEAD: usize = 512;

/// Consecutive columns of a panel, with a triangle on the diagonal and one pattern below it.
struct Strip {
    width: u32,
    /// The rows below the triangle, in the patterns of the part.
    pattern: Range<u32>,
    /// Where the first diagonal entry is in the factor, and the distance from one column to the next.
    values: u32,
    stride: u32,
}

/// A branch or the trunk. It numbers its own rows from 0, and then those of its `border`.
#[derive(Default)]
struct Part {
    strips: Vec<Strip>,
    patterns: Vec<u32>,
    /// The matrix's row for each of its own.
    rows: Vec<u32>,
    /// The trunk's rows that it touches.
    border: Vec<u32>,
}

/// The parts, trunk first, and the place of each of the matrix's rows when theirs are laid end to end.
pub struct Schedule {
    parts: Vec<Part>,
    places: Vec<u32>,
}

/// The columns of each panel, its pattern, and where its values start.
fn panels(symbolic: &SymbolicCholesky<u32>) -> Vec<(Range<usize>, &[u32], u32)> {
    match symbolic.raw() {
        SymbolicCholeskyRaw::Simplicial(factor) => {
            let ends = factor.col_ptr().windows(2).enumerate();
            ends.map(|(j, ends)| {
                (j..j + 1, &factor.row_idx()[ends[0] as usize + 1..ends[1] as usize], ends[0])
            })
            .collect()
        }
        SymbolicCholeskyRaw::Supernodal(factor) => {
            let columns = |s: usize| factor.supernode_begin()[s] as usize..factor.supernode_end()[s] as usize;
            (0..factor.n_supernodes())
                .map(|s| (columns(s), factor.supernode(s).pattern(), factor.col_ptr_for_val()[s]))
                .collect()
        }
    }
}

impl Schedule {
    /// For a factor that is all trunk. Column j is for the row `order[j]`, and has the entries from `starts[j]`, the first
    /// of which is on the diagonal.
    pub fn of_columns(order: Vec<u32>, places: Vec<u32>, starts: &[usize], patterns: Vec<u32>) -> Self {
        let strip = |ends: &[usize]| Strip {
            width: 1,
            pattern: ends[0] as u32 + 1..ends[1] as u32,
            values: ends[0] as u32,
            stride: 0,
        };
        let strips = starts.windows(2).map(strip).collect();
        Self { parts: vec![Part { strips, patterns, rows: order, border: Vec::new() }], places }
    }

    pub fn of(symbolic: &SymbolicCholesky<u32>) -> Self {
        let (n, panels) = (symbolic.nrows(), panels(symbolic));
        let rows = symbolic.perm().expect("an order was given").arrays().0;

        // Each column gets the number of entries in the subtree that ends with it.
        let mut sizes = vec![0; n];
        for (columns, pattern, _) in &panels {
            let size = columns.len() * (columns.len() + pattern.len())
                + sizes[columns.clone()].iter().sum::<usize>();
            sizes[columns.end - 1] = size;
            pattern.first().into_iter().for_each(|&parent| sizes[parent as usize] += size);
        }
        // Small subtrees share a branch.
        let most = (symbolic.len_val() / BRANCH_SHARE).max(LEAST_BRANCH);
        let (mut owners, mut last, mut filled) = (vec![TRUNK; n], TRUNK, most);
        for (columns, pattern, _) in panels.iter().rev() {
            let (mut owner, size) =
                (pattern.first().map_or(TRUNK, |&parent| owners[parent as usize]), sizes[columns.end - 1]);
            if owner == TRUNK && size <= most {
                if 2 * filled >= most {
                    (last, filled) = (last + 1, 0);
                }
                (owner, filled) = (last, filled + size);
            }
            owners[columns.clone()].fill(owner);
        }

        let mut parts = Vec::from_iter((0..=last).map(|_| Part::default()));
        let mut local = vec![0; n];
        for (column, &owner) in owners.iter().enumerate() {
            local[column] = parts[owner as usize].rows.len() as u32;
            parts[owner as usize].rows.push(rows[column]);
        }
        let mut slots = vec![vec![u32::MAX; parts[0].rows.len()]; parts.len()];
        for (columns, pattern, values) in panels {
            let owner = owners[columns.start];
            let Part { strips, patterns, rows, border } = &mut parts[owner as usize];
            let (width, start) = (columns.len() as u32, patterns.len() as u32);
            let stride = width + pattern.len() as u32;
            // A later strip's pattern is the tail of the first one's.
            let head = width.min(STRIP as u32);
            strips.extend((0..width).step_by(STRIP).map(|first| {
                let end = width.min(first + STRIP as u32);
                Strip {
                    width: end - first,
                    pattern: start + end - head..start + stride - head,
                    values: values + first * (stride + 1),
                    stride,
                }
            }));
            patterns.extend(columns.skip(STRIP).map(|column| local[column]));
            patterns.extend(pattern.iter().map(|&row| {
                let place = local[row as usize];
                if owners[row as usize] == owner {
                    return place;
                }
                let slot = &mut slots[owner as usize][place as usize];
                if *slot == u32::MAX {
                    *slot = (rows.len() + border.len()) as u32;
                    border.push(place);
                }
                *slot
            }));
        }
        let (mut places, mut first) = (local, 0);
        for part in &parts {
            part.rows.iter().zip(first..).for_each(|(&row, place)| places[row as usize] = place);
            first += part.len() as u32;
        }
        Self { parts, places }
    }
}

impl Part {
    fn len(&self) -> usize {
        self.rows.len() + self.border.len()
    }

    /// x ← L⁻¹·x.
    fn forward<const W: usize>(&self, factor: &[f64], x: &mut [[f64; W]]) {
        vectorized(
            #[inline(always)]
            || {
                let mut row = 0;
                for strip in &self.strips {
                    match strip.width {
                        1 => self.columns::<1>(strip, factor).forward(x, row),
                        2 => self.columns::<2>(strip, factor).forward(x, row),
                        3 => self.columns::<3>(strip, factor).forward(x, row),
                        _ => self.columns::<STRIP>(strip, factor).forward(x, row),
                    }
                    row += strip.width as usize;
                }
            },
        );
    }

    /// x ← L⁻ᵀ·x.
    fn backward<const W: usize>(&self, factor: &[f64], x: &mut [[f64; W]]) {
        vectorized(
            #[inline(always)]
            || {
                let mut row = self.rows.len();
                for strip in self.strips.iter().rev() {
                    row -= strip.width as usize;
                    match strip.width {
                        1 => self.columns::<1>(strip, factor).backward(x, row),
                        2 => self.columns::<2>(strip, factor).backward(x, row),
                        3 => self.columns::<3>(strip, factor).backward(x, row),
                        _ => self.columns::<STRIP>(strip, factor).backward(x, row),
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn columns<'a, const N: usize>(&'a self, strip: &Strip, factor: &'a [f64]) -> Columns<'a, N> {
        let pattern = &self.patterns[strip.pattern.start as usize..strip.pattern.end as usize];
        let mut columns = Columns {
            triangle: [&[0.0; N]; N],
            below: [&[]; N],
            pattern,
            ahead: (N * strip.stride as usize).max(AHEAD),
        };
        for j in 0..N {
            let column = &factor[strip.values as usize + j * strip.stride as usize..];
            let (top, below) = column.split_first_chunk().expect("a column spans the triangle");
            (columns.triangle[j], columns.below[j]) = (top, &below[..pattern.len()]);
        }
        columns
    }
}

/// The entries of a strip. Those on the diagonal are inverted.
struct Columns<'a, const N: usize> {
    triangle: [&'a [f64; N]; N],
    below: [&'a [f64]; N],
    pattern: &'a [u32],
    /// The distance to the entries that are asked for meanwhile.
    ahead: usize,
}

impl<const N: usize> Columns<'_, N> {
    #[inline(always)]
    fn forward<const W: usize>(self, x: &mut [[f64; W]], first: usize) {
        let mut own: [_; N] = *x[first..].first_chunk().expect("the strip has rows");
        for j in 0..N {
            let solved = own[j].map(|x| x * self.triangle[j][j]);
            (j + 1..N).for_each(|i| subtract(&mut own[i], self.triangle[j][i], solved));
            own[j] = solved;
        }
        x[first..first + N].copy_from_slice(&own);
        for (i, &row) in self.pattern.iter().enumerate() {
            prefetch(self.triangle[0], self.ahead + N * i);
            let mut entry = x[row as usize];
            (0..N).for_each(|j| subtract(&mut entry, self.below[j][i], own[j]));
            x[row as usize] = entry;
            one_at_a_time();
        }
    }

    #[inline(always)]
    fn backward<const W: usize>(self, x: &mut [[f64; W]], first: usize) {
        let mut own: [_; N] = *x[first..].first_chunk().expect("the strip has rows");
        for (i, &row) in self.pattern.iter().enumerate() {
            prefetch(self.triangle[0], (N * i).wrapping_sub(self.ahead));
            let entry = x[row as usize];
            for (own, below) in own.iter_mut().zip(&self.below) {
                subtract(own, below[i], entry);
                one_at_a_time();
            }
        }
        for j in (0..N).rev() {
            let mut sum = own[j];
            (j + 1..N).for_each(|i| subtract(&mut sum, self.triangle[j][i], own[i]));
            own[j] = sum.map(|x| x * self.triangle[j][j]);
        }
        x[first..first + N].copy_from_slice(&own);
    }
}

#[inline(always)]
fn subtract<const W: usize>(x: &mut [f64; W], factor: f64, other: [f64; W]) {
    (0..W).for_each(|lane| x[lane] -= factor * other[lane]);
}

/// (L·Lᵀ)⁻¹ as an operator.
pub struct Inverse {
    schedule: Schedule,
    factor: Buffer<f64>,
    /// The rows of all the parts. It is kept because fresh memory is slow to touch.
    scratch: Mutex<Buffer<f64>>,
}

impl Inverse {
    pub fn new(schedule: Schedule, mut factor: Buffer<f64>) -> Self {
        let entries = &mut factor[..];
        for &Strip { width, values, stride, .. } in schedule.parts.iter().flat_map(|part| &part.strips) {
            let diagonal = entries[values as usize..].iter_mut().step_by(stride as usize + 1);
            diagonal.take(width as usize).for_each(|entry| *entry = entry.recip());
        }
        Self { schedule, factor, scratch: Mutex::new(Buffer::zeroed(0)) }
    }

    /// Solves for the `W` vectors of `x` from the `first`, into `work`.
    fn solve<const W: usize>(&self, x: &Block<f64>, first: usize, work: &mut [f64]) {
        let (parts, factor, work) = (&self.schedule.parts, &self.factor[..], work.as_chunks_mut::<W>().0);
        let mut pieces = parallel::split(work, parts.iter().map(Part::len));
        let (width, x) = (x.width(), &x.values()[first..]);
        let lanes = |row: usize| *x[row * width..].first_chunk::<W>().expect("the block is wide enough");

        pieces.par_iter_mut().zip(parts).enumerate().with_max_len(1).for_each(|(index, (work, part))| {
            work.iter_mut().zip(&part.rows).for_each(|(entry, &row)| *entry = lanes(row as usize));
            work[part.rows.len()..].fill([0.0; W]);
            if index != TRUNK as usize {
                part.forward(factor, work);
            }
        });
        let (trunk, branches) = pieces.split_first_mut().expect("there is a trunk");
        for (work, part) in branches.iter().zip(&parts[1..]) {
            for (&change, &row) in work[part.rows.len()..].iter().zip(&part.border) {
                subtract(&mut trunk[row as usize], -1.0, change);
            }
        }
        parts[0].forward(factor, trunk);
        parts[0].backward(factor, trunk);
        branches.par_iter_mut().zip(&parts[1..]).with_max_len(1).for_each(|(work, part)| {
            work[part.rows.len()..]
                .iter_mut()
                .zip(&part.border)
                .for_each(|(entry, &row)| *entry = trunk[row as usize]);
            part.backward(factor, work);
        });
    }

    /// Completes the step for those vectors.
    fn write<const W: usize>(
        &self,
        step: Recurrence,
        x: &Block<f64>,
        first: usize,
        work: &[f64],
        y: &mut Block<f64>,
    ) {
        let (work, places, width, x) =
            (work.as_chunks::<W>().0, &self.schedule.places, x.width(), &x.values()[first..]);
        y.update_rows(|row, y| {
            let (solved, y) = (work[places[row] as usize], &mut y[first..][..W]);
            if step == Recurrence::PRODUCT {
                return y.copy_from_slice(&solved);
            }
            let x = &x[row * width..][..W];
            (0..W).for_each(|j| {
                y[j] = step.product * solved[j]
                    + step.current * x[j]
                    + if step.previous == 0.0 { 0.0 } else { step.previous * y[j] }
            });
        });
    }
}

impl Operator<f64> for Inverse {
    fn dimension(&self) -> usize {
        self.schedule.places.len()
    }

    fn apply(&self, x: &Block<f64>, y: &mut Block<f64>) {
        self.recur(Recurrence::PRODUCT, x, y);
    }

    fn recur(&self, step: Recurrence, x: &Block<f64>, y: &mut Block<f64>) {
        // Without branches, threads share the vectors instead. No vector's result depends on the others in its group.
        let parts = &self.schedule.parts;
        let sharers = if parts.len() == 1 { rayon::current_num_threads() } else { 1 };
        let (widest, mut groups, mut first) =
            (x.width().div_ceil(sharers).min(8).next_power_of_two(), Vec::new(), 0);
        while first < x.width() {
            let width = 1 << widest.min(x.width() - first).ilog2();
            groups.push((first, width));
            first += width;
        }

        let rows: usize = parts.iter().map(Part::len).sum();
        let mut scratch = self.scratch.lock().unwrap_or_else(PoisonError::into_inner);
        for groups in groups.chunks(sharers) {
            let sizes = || groups.iter().map(|group| rows * group.1);
            if scratch.len() < sizes().sum() {
                *scratch = Buffer::zeroed(sizes().sum());
            }
            let mut works = parallel::split(&mut scratch, sizes());
            works.par_iter_mut().zip(groups).for_each(|(work, &(first, width))| match width {
                1 => self.solve::<1>(x, first, work),
                2 => self.solve::<2>(x, first, work),
                4 => self.solve::<4>(x, first, work),
                _ => self.solve::<8>(x, first, work),
            });
            works.iter().zip(groups).for_each(|(work, &(first, width))| match width {
                1 => self.write::<1>(step, x, first, work, y),
                2 => self.write::<2>(step, x, first, work, y),
                4 => self.write::<4>(step, x, first, work, y),
                _ => self.write::<8>(step, x, first, work, y),
            });
        }
    }
}
