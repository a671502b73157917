//! The sparse product: for each row, a weighted sum of rows of a block.
//!
//! It is bound by the latency of those random reads. So the sums stay in registers, and the rows of later entries
//! are requested far ahead. Threads take runs of equally many entries.

use std::ops::Range;

use eigencut_runtime::{Csr, LOOKAHEAD, prefetch, vectorized};

use crate::{Entries, Real, Recurrence};

/// The rows whose sums are held at once, in the first-level cache.
pub const BATCH: usize = 64;

/// One step of a recurrence with a sparse matrix.
pub struct Product<'a, T> {
    /// The matrix.
    pub entries: Entries<'a, T>,
    /// The coefficients.
    pub step: Recurrence,
    /// All rows of x.
    pub x: &'a [T],
    /// All rows of S·x, if the caller has formed them. That saves a second random read for each entry.
    pub scaled_x: Option<&'a [T]>,
    /// The number of vectors.
    pub width: usize,
}

impl<T: Real> Product<'_, T> {
    /// Updates `y`, which holds the given rows.
    #[inline(never)]
    pub fn run(&self, rows: Range<usize>, y: &mut [T]) {
        let width = self.width;
        self.entries.csr.map_spans(rows, y, width, |span, y| {
            let mut sums = vec![T::of(0.0); BATCH * width];
            for (first, y) in span.step_by(BATCH).zip(y.chunks_mut(BATCH * width)) {
                let batch = first..first + y.len() / width;
                self.sum(batch.clone(), &mut sums);
                vectorized(
                    #[inline(always)]
                    || match width {
                        // Narrow rows are too short for a loop of unknown length.
                        1 => self.combine(batch, 1, &sums, y),
                        2 => self.combine(batch, 2, &sums, y),
                        4 => self.combine(batch, 4, &sums, y),
                        _ => self.combine(batch, width, &sums, y),
                    },
                );
            }
        });
    }

    /// A·S·x, in panels of fixed widths.
    fn sum(&self, nodes: Range<usize>, sums: &mut [T]) {
        let mut first = 0;
        while first < self.width {
            let nodes = nodes.clone();
            first += match self.width - first {
                1 => self.panel::<1>(nodes, first, sums),
                2..4 => self.panel::<2>(nodes, first, sums),
                4..8 => self.panel::<4>(nodes, first, sums),
                8..16 => self.panel::<8>(nodes, first, sums),
                16..32 => self.panel::<16>(nodes, first, sums),
                32..64 => self.panel::<32>(nodes, first, sums),
                _ => self.panel::<64>(nodes, first, sums),
            };
        }
    }

    fn panel<const W: usize>(&self, nodes: Range<usize>, first: usize, sums: &mut [T]) -> usize {
        let (rows, scale) = (
            &self.scaled_x.unwrap_or(self.x)[first..],
            self.entries.scale.filter(|_| self.scaled_x.is_none()),
        );
        neighbor_sums::<T, T, W>(
            self.entries.csr,
            nodes,
            rows,
            || self.width,
            scale,
            |entry| entry,
            &mut sums[first..],
        );
        W
    }

    #[inline(always)]
    fn combine(&self, nodes: Range<usize>, width: usize, sums: &[T], y: &mut [T]) {
        let Self { step, entries: Entries { scale, factor, diagonal, .. }, .. } = *self;
        for ((node, y), sums) in nodes.zip(y.chunks_exact_mut(width)).zip(sums.chunks_exact(width)) {
            let of_sum = T::of(step.product * factor * scale.map_or(1.0, |scale| scale[node].into()));
            let of_x = T::of(step.current + step.product * diagonal.map_or(0.0, |diagonal| diagonal[node]));
            for ((y, &sum), &x) in y.iter_mut().zip(sums).zip(&self.x[node * width..][..width]) {
                *y = of_sum * sum
                    + of_x * x
                    + if step.previous == 0.0 { T::of(0.0) } else { T::of(step.previous) * *y };
            }
        }
    }
}

/// For each of `nodes`, sums the first `W` entries of its neighbours' `rows`, times the edge's weight and the
/// neighbour's `scale`. Rows of the input and of `sums` are `stride()` apart, which is a function so
/// that it can be a constant. `widen` reads a stored entry.
pub fn neighbor_sums<S: Copy, T: Real, const W: usize>(
    csr: Csr,
    nodes: Range<usize>,
    rows: &[S],
    stride: impl Fn() -> usize + Copy,
    scale: Option<&[T]>,
    widen: impl Fn(S) -> T + Copy,
    sums: &mut [T],
) {
    let kernel = Kernel::<S, _, W> { csr, rows, stride };
    match (csr.values, scale) {
        (None, None) => kernel.run(nodes, sums, widen, |_, _| T::of(1.0), |_| {}),
        (None, Some(scale)) => {
            kernel.run(nodes, sums, widen, |_, node| scale[node], |node| prefetch(scale, node))
        }
        (Some(weights), None) => kernel.run(nodes, sums, widen, |arc, _| T::of(weights[arc]), |_| {}),
        (Some(weights), Some(scale)) => kernel.run(
            nodes,
            sums,
            widen,
            |arc, node| T::of(weights[arc]) * scale[node],
            |node| prefetch(scale, node),
        ),
    }
}

struct Kernel<'a, S, F, const W: usize> {
    csr: Csr<'a>,
    rows: &'a [S],
    stride: F,
}

impl<S: Copy, F: Fn() -> usize + Copy, const W: usize> Kernel<'_, S, F, W> {
    const LINES: usize = (W * size_of::<S>()).div_ceil(64);

    fn run<T: Real>(
        &self,
        nodes: Range<usize>,
        sums: &mut [T],
        widen: impl Fn(S) -> T,
        coefficient: impl Fn(usize, usize) -> T,
        also_prefetch: impl Fn(usize),
    ) {
        let Self { csr, rows, stride } = *self;
        let targets = csr.columns;
        vectorized(
            #[inline(always)]
            move || {
                let stride = stride();
                for (node, out) in nodes.zip(sums.chunks_mut(stride)) {
                    let arcs = csr.range(node);
                    let neighbors = &targets[arcs.clone()];
                    // Among so many random reads, the processor does not keep up with the streams by itself.
                    for line in 0..3 {
                        prefetch(targets, arcs.start + 2 * LOOKAHEAD + 16 * line);
                        csr.values
                            .into_iter()
                            .for_each(|values| prefetch(values, arcs.start + LOOKAHEAD + 8 * line));
                    }
                    let later = targets
                        .get(arcs.start + LOOKAHEAD / Self::LINES..)
                        .and_then(|later| later.get(..neighbors.len()));
                    let (later, mut sum) = (&later.unwrap_or(neighbors)[..neighbors.len()], [T::of(0.0); W]);
                    for index in 0..neighbors.len() {
                        let (neighbor, later) = (neighbors[index] as usize, later[index] as usize);
                        (0..Self::LINES)
                            .for_each(|line| prefetch(rows, later * stride + line * 64 / size_of::<S>()));
                        also_prefetch(later);
                        let row = &rows[..neighbor * stride + W][neighbor * stride..];
                        let coefficient = coefficient(arcs.start + index, neighbor);
                        for lane in 0..W {
                            sum[lane] += coefficient * widen(row[lane]);
                        }
                    }
                    out[..W].copy_from_slice(&sum);
                }
            },
        );
    }
}
