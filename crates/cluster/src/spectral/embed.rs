//! From eigenvectors to a point on the unit sphere for each node.

use eigencut_eigen::Block;
use rayon::prelude::*;

use super::kmeans::dot;

/// Coordinates of this process's nodes.
#[derive(Clone, Debug)]
pub struct Embedding {
    /// A row of unit length for each node, or of zeros where all the vectors vanish.
    pub rows: Block<f32>,
    /// The length of each row before it was scaled.
    pub lengths: Vec<f32>,
}

/// An [`Embedding`] whose rows are made when they are needed, so that they take no memory.
pub struct Coordinates<F> {
    pub count: usize,
    pub width: usize,
    /// Writes a row of unit length, and returns its length before it was scaled.
    pub write: F,
}

impl Embedding {
    pub(crate) fn coordinates(&self) -> Coordinates<impl Fn(usize, &mut [f32]) -> f32 + Sync> {
        let write = |row: usize, entries: &mut [f32]| {
            entries.copy_from_slice(self.rows.row(row));
            self.lengths[row]
        };
        Coordinates { count: self.rows.rows(), width: self.rows.width(), write }
    }
}

impl<F: Fn(usize, &mut [f32]) -> f32 + Sync> Coordinates<F> {
    pub fn rows(&self) -> Block<f32> {
        Block::from_rows(self.count, self.width, |row, entries| _ = (self.write)(row, entries))
    }
}

/// Multiplies each vector by its weight, then scales each row to unit length, which takes the node's degree out
/// of it. Vectors without a weight become zero; it all happens in place.
pub fn embed(mut vectors: Block<f32>, weights: &[f64]) -> Embedding {
    let (width, largest) = (vectors.width(), weights.iter().copied().fold(f64::MIN_POSITIVE, f64::max));
    let weights: Vec<f32> = (0..width)
        .map(|column| weights.get(column).map_or(0.0, |weight| (weight / largest) as f32))
        .collect();
    let normalize = |row: &mut [f32]| {
        row.iter_mut().zip(&weights).for_each(|(entry, weight)| *entry *= weight);
        let length = dot(row, row).sqrt();
        let inverse = if length > 1e-18 { length.recip() } else { 0.0 };
        row.iter_mut().for_each(|entry| *entry *= inverse);
        length
    };
    let lengths =
        vectors.values_mut().par_chunks_exact_mut(width).with_min_len(1024).map(normalize).collect();
    Embedding { rows: vectors, lengths }
}
