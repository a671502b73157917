//! The coordinates of a few points, to compute with.

use eigencut_runtime::vectorized;
use faer::{Mat, MatRef};

use crate::space::Space;

/// A row for each of some points. Sparse rows leave out the columns that none of them uses.
pub struct Rows {
    width: usize,
    values: Vec<f32>,
    pub(crate) pattern: Option<Pattern>,
}

pub(crate) struct Pattern {
    offsets: Vec<usize>,
    /// The column of each value, as a position among those that are `used`.
    columns: Vec<u32>,
    pub used: Vec<u32>,
}

/// The mean of some [`Rows`].
pub struct Center {
    pub(crate) values: Vec<f32>,
    square: f64,
}

impl Center {
    /// The squared distance to another.
    pub fn square_to(&self, other: &Self) -> f32 {
        square_between(&self.values, &other.values)
    }
}

#[inline(always)]
fn square_between(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest), mut sums) = (a.as_chunks::<16>(), b.as_chunks::<16>(), [0.0; 16]);
    for (a, b) in a.iter().zip(b) {
        (0..16).for_each(|lane| sums[lane] += (a[lane] - b[lane]).powi(2));
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| (a - b).powi(2)).sum::<f32>()
}

impl Rows {
    pub(crate) fn of(space: &Space, points: &[u32]) -> Self {
        if !space.is_sparse {
            return Self { width: space.dimensions(), values: space.rows(points), pattern: None };
        }
        let (mut offsets, mut entries) = (vec![0], (Vec::new(), Vec::new()));
        for &point in points {
            entries.extend(space.entries(point));
            offsets.push(entries.0.len());
        }
        let ((mut columns, values), mut used): ((Vec<u32>, _), _) = (entries, Vec::new());
        used.extend(&columns);
        used.sort_unstable();
        used.dedup();
        columns.iter_mut().for_each(|column| *column = used.partition_point(|&used| used < *column) as u32);
        Self { width: used.len(), values, pattern: Some(Pattern { offsets, columns, used }) }
    }

    pub(crate) fn count(&self) -> usize {
        self.pattern.as_ref().map_or_else(|| self.values.len() / self.width, |own| own.offsets.len() - 1)
    }

    fn dense(&self, row: usize) -> &[f32] {
        &self.values[row * self.width..][..self.width]
    }

    /// The entries of a sparse row.
    pub(crate) fn entries(&self, row: usize) -> impl Iterator<Item = (usize, f32)> {
        let Pattern { offsets, columns, .. } = self.pattern.as_ref().expect("the rows are sparse");
        (offsets[row]..offsets[row + 1]).map(|at| (columns[at] as usize, self.values[at]))
    }

    /// The mean of these rows under their weights.
    pub fn mean(&self, weighted: impl Iterator<Item = (usize, f32)>) -> Center {
        let (mut sums, mut total) = (vec![0f64; self.width], 0.0);
        vectorized(
            #[inline(always)]
            || {
                for (row, weight) in weighted {
                    total += f64::from(weight);
                    match self.pattern {
                        None => sums
                            .iter_mut()
                            .zip(self.dense(row))
                            .for_each(|(sum, x)| *sum += f64::from(weight * x)),
                        Some(_) => self.entries(row).for_each(|(at, x)| sums[at] += f64::from(weight * x)),
                    }
                }
            },
        );
        let values = Vec::from_iter(sums.iter().map(|sum| (sum / total.max(f64::MIN_POSITIVE)) as f32));
        Center { square: values.iter().map(|&x| f64::from(x).powi(2)).sum(), values }
    }

    /// The squared distances from each of these `rows` to the `centers`.
    pub fn squares_to<const N: usize>(
        &self,
        centers: [&Center; N],
        rows: impl Iterator<Item = usize>,
    ) -> Vec<[f32; N]> {
        let sparse = |row: usize, center: &Center| {
            let change =
                |(at, x): (usize, f32)| f64::from(x) * (f64::from(x) - 2.0 * f64::from(center.values[at]));
            (center.square + self.entries(row).map(change).sum::<f64>()).max(0.0) as f32
        };
        let mut squares = Vec::new();
        vectorized(
            #[inline(always)]
            || {
                for row in rows {
                    let mut own = [0.0; N];
                    for (own, center) in own.iter_mut().zip(centers) {
                        *own = match self.pattern {
                            None => square_between(self.dense(row), &center.values),
                            Some(_) => sparse(row, center),
                        };
                    }
                    squares.push(own);
                }
            },
        );
        squares
    }

    /// The mean of all rows, and their root mean square distance from it.
    pub(crate) fn center_and_radius(&self) -> (Center, f32) {
        let center = self.mean((0..self.count()).map(|row| (row, 1.0)));
        let squares = self.squares_to([&center], 0..self.count());
        (center, (squares.as_flattened().iter().sum::<f32>() / self.count() as f32).sqrt())
    }

    /// The inner products of all rows, from their mean.
    pub(crate) fn gram(&self) -> Mat<f32> {
        let (count, center) = (self.count(), self.mean((0..self.count()).map(|row| (row, 1.0))));
        if self.pattern.is_none() {
            let rows = MatRef::from_row_major_slice(&self.values, count, self.width);
            let centered =
                Mat::from_fn(self.width, count, |axis, row| rows[(row, axis)] - center.values[axis]);
            let mut gram = Mat::zeros(count, count);
            faer::linalg::matmul::matmul(
                &mut gram,
                faer::Accum::Replace,
                centered.transpose(),
                &centered,
                1.0,
                faer::Par::Seq,
            );
            return gram;
        }
        let dot = |row: usize, with: &[f32]| self.entries(row).map(|(at, x)| x * with[at]).sum::<f32>();
        let shifts =
            Vec::from_iter((0..count).map(|row| dot(row, &center.values) - center.square as f32 / 2.0));
        let (mut gram, mut scattered) = (Mat::zeros(count, count), vec![0.0; self.width]);
        for a in 0..count {
            self.entries(a).for_each(|(at, x)| scattered[at] = x);
            (0..count).for_each(|b| gram[(b, a)] = dot(b, &scattered) - shifts[a] - shifts[b]);
            self.entries(a).for_each(|(at, _)| scattered[at] = 0.0);
        }
        gram
    }
}
