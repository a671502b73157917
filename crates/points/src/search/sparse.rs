//! Exact search among sparse rows, by an inverted index: each column lists the points that use it.
//!
//! A query's inner products with all points then take as many steps as it shares entries with them.

use eigencut_runtime::{Context, Stopped, vectorized};

use super::cell::{Best, LANES, sift};
use super::{Nearest, Neighbor};
use crate::Rows;
use crate::space::Space;

pub fn search(base: &Space, queries: &Space, width: usize, context: &Context) -> Result<Nearest, Stopped> {
    let all = Vec::from_iter(0..base.count().max(queries.count()) as u32);
    let index = Index::of(Rows::of(base, &all[..base.count()]));
    let batches = Vec::from_iter(all[..queries.count()].chunks(256));
    Nearest::of(&batches, width, context, |batch, lists| {
        let mut products = vec![0.0; index.squares.len()];
        for (place, &query) in batches[batch].iter().enumerate() {
            let found = index.nearest(queries.entries(query), width, &mut products);
            lists[batch].add(found.into_iter().map(|neighbor| (place, neighbor)));
        }
    })
}

struct Index {
    /// The columns in use, ascending, and where the entries of each start.
    columns: Vec<u32>,
    starts: Vec<usize>,
    /// A point and its value.
    entries: Vec<(u32, f32)>,
    /// The squared length of each point, and infinities to fill the last lanes.
    squares: Vec<f32>,
}

impl Index {
    fn of(rows: Rows) -> Self {
        let columns = rows.pattern.as_ref().expect("the rows are sparse").used.clone();
        let mut starts = vec![0; columns.len() + 2];
        (0..rows.count()).flat_map(|row| rows.entries(row)).for_each(|(column, _)| starts[column + 2] += 1);
        (2..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut entries = vec![(0, 0.0); starts[columns.len() + 1]];
        let mut squares = vec![f32::INFINITY; rows.count().next_multiple_of(LANES)];
        for (row, square) in squares[..rows.count()].iter_mut().enumerate() {
            *square = rows.entries(row).map(|(_, value)| value * value).sum();
            for (column, value) in rows.entries(row) {
                entries[starts[column + 1]] = (row as u32, value);
                starts[column + 1] += 1;
            }
        }
        Self { columns, starts, entries, squares }
    }

    /// `products` has room for all points.
    fn nearest(
        &self,
        query: impl Iterator<Item = (u32, f32)>,
        width: usize,
        products: &mut [f32],
    ) -> Vec<Neighbor> {
        let mut own = 0.0;
        products.fill(0.0);
        for (column, value) in query {
            own += value * value;
            if let Ok(at) = self.columns.binary_search(&column) {
                let sharing = &self.entries[self.starts[at]..self.starts[at + 1]];
                sharing.iter().for_each(|&(point, its)| products[point as usize] -= 2.0 * value * its);
            }
        }
        let (mut best, limit) = (Best::new(width), std::cell::Cell::new(f32::MAX));
        let near = |point: usize, square: f32| {
            best.offer(Neighbor::new(point as u32, square));
            // Many points may tie, and the first of them are kept.
            limit.set(best.limit.next_down());
        };
        vectorized(
            #[inline(always)]
            || sift(&self.squares, products, own, |_| [limit.get(); LANES], near),
        );
        best.into_sorted()
    }
}
