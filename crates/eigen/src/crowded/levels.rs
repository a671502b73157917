//! A search in breadth through a sparse matrix (Cuthill and McKee). It shows how thin the matrix is, and orders its rows.

use eigencut_runtime::{Csr, prefetch};

use crate::{Entries, Real, SparseMatrix};

const UNSEEN: u32 = u32::MAX;

pub struct Levels {
    /// The rows in the order of the search, and the place of each row in that order.
    pub order: Vec<u32>,
    pub places: Vec<u32>,
    /// The most levels in any component.
    pub depth: usize,
}

impl Levels {
    /// `None` as soon as a level has over `widest` rows. That does not count in a forest with fewer further edges.
    pub fn within(csr: Csr, widest: usize) -> Option<Self> {
        let rows = csr.rows();
        let is_tree_like = (csr.columns.len() / 2).saturating_sub(rows) <= widest;
        let (mut order, mut places, mut depth) = (Vec::with_capacity(rows), vec![UNSEEN; rows], 0);
        for root in 0..rows {
            if places[root] != UNSEEN {
                continue;
            }
            let (mut start, mut levels) = (order.len(), 0);
            places[root] = start as u32;
            order.push(root as u32);
            while start < order.len() {
                let level = start..order.len();
                if level.len() > widest && !is_tree_like {
                    return None;
                }
                (start, levels) = (level.end, levels + 1);
                for at in level {
                    if let Some(&later) = order.get(at + 8) {
                        prefetch(csr.columns, csr.range(later as usize).start);
                    }
                    for &column in &csr.columns[csr.range(order[at] as usize)] {
                        if places[column as usize] == UNSEEN {
                            places[column as usize] = order.len() as u32;
                            order.push(column);
                            prefetch(csr.offsets, column as usize);
                        }
                    }
                }
            }
            depth = depth.max(levels);
        }
        Some(Self { order, places, depth })
    }

    /// `multiple` times the matrix, in this order. Each row ends with its diagonal entry.
    pub fn reordered<T: Real>(&self, entries: Entries<T>, multiple: f64) -> SparseMatrix<f64> {
        SparseMatrix::from_rows(self.order.len(), |place, columns, values| {
            if let Some(later) = self.order.get(place + 8..place + 17) {
                prefetch(entries.csr.columns, entries.csr.range(later[0] as usize).start);
                prefetch(entries.csr.offsets, later[8] as usize);
            }
            let diagonal = entries.row(self.order[place] as usize, |column, value| {
                columns.push(self.places[column]);
                values.push(multiple * value);
            });
            columns.push(place as u32);
            values.push(multiple * diagonal);
        })
    }
}
