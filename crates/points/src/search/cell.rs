//! Comparing many queries with all points of a cell, by a matrix product.
//!
//! ‖q − x‖² = ‖q‖² + ‖x‖² − 2·q·x would cancel far from the origin, so both are taken from the cell's centre.

use eigencut_runtime::{Buffer, Frozen, parallel, vectorized};
use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::{Lists, Neighbor};

pub const LANES: usize = 16;
/// The most queries and points in one product, which then stays in the second-level cache.
const QUERIES: usize = 192;
const POINTS: usize = 512;
/// The most queries that a thread takes at once.
pub const BATCH: usize = 2 * POINTS;

/// The nearest `width` of the points that were offered to one query.
#[derive(Clone)]
pub struct Best {
    width: usize,
    /// They are thinned out only now and then, which is quicker than keeping a heap.
    found: Vec<Neighbor>,
    /// No point beyond this squared distance is needed.
    pub limit: f32,
}

impl Best {
    pub fn new(width: usize) -> Self {
        Self { width, found: Vec::with_capacity(2 * width), limit: f32::MAX }
    }

    #[inline(always)]
    pub fn offer(&mut self, neighbor: Neighbor) {
        self.found.push(neighbor);
        if self.found.len() == 2 * self.width {
            self.thin();
        }
    }

    fn thin(&mut self) {
        self.limit = self.found.select_nth_unstable(self.width - 1).1.square();
        self.found.truncate(self.width);
    }

    pub fn into_sorted(mut self) -> Vec<Neighbor> {
        self.found.sort_unstable();
        self.found.truncate(self.width);
        self.found
    }
}

/// Where a cell's points are queries too, and learn of their visitors from the same product.
pub struct Echo<'a, 'b> {
    /// The point that each visitor is.
    pub queries: &'a [u32],
    /// Those of the cell's batches.
    pub lists: &'a [Lists<'b>],
}

pub struct Cell {
    pub points: Vec<u32>,
    center: Vec<f32>,
    /// A row for each point, from the centre, and zeros to fill the last lanes. They are stored column by column.
    offsets: Frozen<f32>,
    /// Their squared lengths, and then infinities.
    squares: Frozen<f32>,
}

/// Subtracts `center`, and returns the squared length of the result.
#[inline(always)]
fn shift(row: &[f32], center: &[f32], to: &mut [f32]) -> f32 {
    to.iter_mut().zip(row).zip(center).for_each(|((to, x), center)| *to = x - center);
    let ((chunks, rest), mut sums) = (to.as_chunks::<LANES>(), [0.0; LANES]);
    chunks.iter().for_each(|chunk| sums.iter_mut().zip(chunk).for_each(|(sum, x)| *sum += x * x));
    sums.iter().sum::<f32>() + rest.iter().map(|x| x * x).sum::<f32>()
}

impl Cell {
    /// A cell for each group of points and its centre. `rows` gives the coordinates of a group.
    pub fn all(
        groups: Vec<Vec<u32>>,
        centers: &[f32],
        rows: impl Fn(&[u32]) -> Vec<f32> + Sync,
    ) -> Vec<Self> {
        let (dimensions, height) =
            (centers.len() / groups.len(), |points: &[u32]| points.len().next_multiple_of(LANES));
        let sizes = Vec::from_iter(groups.iter().map(|points| height(points) * (dimensions + 1)));
        let mut all = Buffer::zeroed(sizes.iter().sum());
        let places = parallel::split(&mut all, sizes.iter().copied());
        (&groups, centers.par_chunks(dimensions), places).into_par_iter().for_each(
            |(points, center, place)| {
                let (squares, offsets) = place.split_at_mut(height(points));
                let mut offset = vec![0.0; dimensions];
                squares.fill(f32::INFINITY);
                for (index, row) in rows(points).chunks(dimensions).enumerate() {
                    squares[index] = shift(row, center, &mut offset);
                    offsets[index..]
                        .iter_mut()
                        .step_by(squares.len())
                        .zip(&offset)
                        .for_each(|(to, &x)| *to = x);
                }
            },
        );
        let (all, mut end) = (Frozen::from(all), 0);
        let cell = |((points, center), size): ((Vec<u32>, &[f32]), usize)| {
            let (start, middle) = (end, end + height(&points));
            end += size;
            Self {
                points,
                center: center.to_vec(),
                squares: all.slice(start..middle),
                offsets: all.slice(middle..end),
            }
        };
        groups.into_iter().zip(centers.chunks(dimensions)).zip(sizes).map(cell).collect()
    }

    /// The `width` nearest points to each of the queries in `rows`.
    pub fn nearest(&self, rows: &[f32], width: usize) -> impl Iterator<Item = Vec<Neighbor>> {
        let mut best = Vec::from_iter(rows.chunks(self.center.len()).map(|_| Best::new(width)));
        self.offer(rows, &Vec::from_iter(0..best.len()), &mut best, None, &mut Vec::new());
        best.into_iter().map(Best::into_sorted)
    }

    /// Offers every point to the `visitors`, which are positions in `rows` and in `best`.
    pub fn offer(
        &self,
        rows: &[f32],
        visitors: &[usize],
        best: &mut [Best],
        echo: Option<Echo>,
        scratch: &mut Vec<f32>,
    ) {
        let dimensions = self.center.len();
        let offsets = MatRef::from_column_major_slice(&self.offsets, self.squares.len(), dimensions);
        scratch.resize(QUERIES * (POINTS + dimensions), 0.0);
        let (products, shifted) = scratch.split_at_mut(QUERIES * POINTS);
        for visitors in visitors.chunks(QUERIES) {
            let (shifted, mut own) = (&mut shifted[..visitors.len() * dimensions], [0.0; QUERIES]);
            vectorized(
                #[inline(always)]
                || {
                    for ((visitor, to), own) in
                        visitors.iter().zip(shifted.chunks_mut(dimensions)).zip(&mut own)
                    {
                        *own = shift(&rows[visitor * dimensions..][..dimensions], &self.center, to);
                    }
                },
            );
            let shifted = MatRef::from_column_major_slice(shifted, dimensions, visitors.len());
            for (index, (points, squares)) in
                self.points.chunks(POINTS).zip(self.squares.chunks(POINTS)).enumerate()
            {
                let products = &mut products[..squares.len() * visitors.len()];
                let view = MatMut::from_column_major_slice_mut(products, squares.len(), visitors.len());
                matmul(
                    view,
                    Accum::Replace,
                    offsets.subrows(index * POINTS, squares.len()),
                    shifted,
                    -2.0,
                    Par::Seq,
                );
                let columns = || visitors.iter().zip(products.chunks(squares.len())).zip(own);
                vectorized(
                    #[inline(always)]
                    || {
                        for ((&visitor, products), own) in columns() {
                            let (limit, best) =
                                (std::cell::Cell::new(best[visitor].limit), &mut best[visitor]);
                            sift(
                                squares,
                                products,
                                own,
                                |_| [limit.get(); LANES],
                                |at, square| {
                                    best.offer(Neighbor::new(points[at], square));
                                    limit.set(best.limit);
                                },
                            );
                        }
                    },
                );
                let Some(Echo { queries, lists }) = echo else { continue };
                let (lists, first) = (&lists[index * POINTS / BATCH], index * POINTS % BATCH);
                let (mut limits, mut found) = ([0.0; POINTS], Vec::new());
                lists.limits(first, &mut limits);
                vectorized(
                    #[inline(always)]
                    || {
                        for ((&visitor, products), own) in columns() {
                            sift(
                                squares,
                                products,
                                own,
                                |chunk| limits.as_chunks().0[chunk],
                                |at, square| {
                                    found.push((first + at, Neighbor::new(queries[visitor], square)));
                                },
                            );
                        }
                    },
                );
                lists.add(found.into_iter());
            }
        }
    }
}

/// Calls `near` for the points whose squared distance, `squares` + `products` + `own`, is within the `limits` of their lanes.
/// Few are.
#[inline(always)]
pub fn sift(
    squares: &[f32],
    products: &[f32],
    own: f32,
    limits: impl Fn(usize) -> [f32; LANES],
    mut near: impl FnMut(usize, f32),
) {
    let chunks = squares.as_chunks::<LANES>().0.iter().zip(products.as_chunks::<LANES>().0);
    for (chunk, (squares, products)) in chunks.enumerate() {
        let (limits, mut within) = (limits(chunk), 0u16);
        let sums: [f32; LANES] = std::array::from_fn(|lane| squares[lane] + products[lane] + own);
        (0..LANES).for_each(|lane| within |= u16::from(sums[lane] <= limits[lane]) << lane);
        while within != 0 {
            let lane = within.trailing_zeros() as usize;
            near(chunk * LANES + lane, sums[lane]);
            within &= within - 1;
        }
    }
}
