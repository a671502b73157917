//! The sparse product: for each node, the sum of its neighbours' rows of a block.
//!
//! It is bound by the latency of those random reads. The loop is therefore as short as it can be, with the
//! sums in registers, so that the processor has many reads in flight. Threads take runs of equally many edges.

use std::ops::Range;

use eigencut_eigen::{Real, Recurrence};
use eigencut_graph::Graph;
use eigencut_runtime::vectorized;

/// y ← step.product·(factor·S·A·S + diag(diagonal))·x + step.current·x + step.previous·y, where S = diag(scale).
pub struct Product<'a, T> {
    pub graph: &'a Graph,
    pub scale: Option<&'a [T]>,
    pub factor: f64,
    pub diagonal: Option<&'a [f64]>,
    pub step: Recurrence,
    /// All rows of x.
    pub x: &'a [T],
    /// All rows of S·x, if the caller has formed them. That saves a second random read for each edge.
    pub scaled_x: Option<&'a [T]>,
    pub width: usize,
}

impl<T: Real> Product<'_, T> {
    /// Updates `y`, which holds the given rows.
    pub fn run(&self, rows: Range<usize>, y: &mut [T]) {
        let targets = self.graph.targets();
        self.graph.map_spans(rows, y, self.width, |span, y| {
            match (self.graph.weights(), self.scale.filter(|_| self.scaled_x.is_none())) {
                (None, None) => self.span(span, y, |_| T::of(1.0)),
                (None, Some(scale)) => self.span(span, y, |arc| scale[targets[arc] as usize]),
                (Some(weights), None) => self.span(span, y, |arc| T::of(weights[arc])),
                (Some(weights), Some(scale)) => self.span(span, y, |arc| T::of(weights[arc]) * scale[targets[arc] as usize]),
            }
        });
    }

    /// Covers the width with panels of fixed sizes.
    fn span(&self, span: Range<usize>, y: &mut [T], coefficient: impl Fn(usize) -> T + Copy) {
        let mut first = 0;
        while first < self.width {
            let span = span.clone();
            first += match self.width - first {
                1 => self.panel::<1>(span, first, y, coefficient),
                2..4 => self.panel::<2>(span, first, y, coefficient),
                4..8 => self.panel::<4>(span, first, y, coefficient),
                8..16 => self.panel::<8>(span, first, y, coefficient),
                16..32 => self.panel::<16>(span, first, y, coefficient),
                32..64 => self.panel::<32>(span, first, y, coefficient),
                _ => self.panel::<64>(span, first, y, coefficient),
            };
        }
    }

    /// Updates the `W` columns from `first`, and returns `W`.
    fn panel<const W: usize>(&self, span: Range<usize>, first: usize, y: &mut [T], coefficient: impl Fn(usize) -> T) -> usize {
        let (width, step, targets) = (self.width, self.step, self.graph.targets());
        let (x, gathered) = (&self.x[first..], &self.scaled_x.unwrap_or(self.x)[first..]);
        vectorized(
            #[inline(always)]
            || {
                for (node, y) in span.zip(y.chunks_exact_mut(width)) {
                    let mut sums = [T::of(0.0); W];
                    let arcs = self.graph.arcs(node);
                    for (arc, &neighbor) in arcs.clone().zip(&targets[arcs]) {
                        let (row, coefficient) = (&gathered[neighbor as usize * width..][..W], coefficient(arc));
                        for j in 0..W {
                            sums[j] += coefficient * row[j];
                        }
                    }
                    let of_sums = T::of(step.product * self.factor * self.scale.map_or(1.0, |scale| scale[node].into()));
                    let of_x = T::of(step.current + step.product * self.diagonal.map_or(0.0, |diagonal| diagonal[node]));
                    let (x, y) = (&x[node * width..][..W], &mut y[first..][..W]);
                    let old: [T; W] = if step.previous == 0.0 { [T::of(0.0); W] } else { std::array::from_fn(|j| y[j]) };
                    for j in 0..W {
                        y[j] = of_sums * sums[j] + of_x * x[j] + T::of(step.previous) * old[j];
                    }
                }
            },
        );
        W
    }
}
