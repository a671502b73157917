//! From coordinates to labels: k-means on a sample, and then every node to its nearest centre.

use eigencut_eigen::Block;
use eigencut_runtime::{Context, parallel};
use faer::MatRef;
use rayon::prelude::*;

use super::kmeans::{Points, nearest_centers};
use crate::spectral::embed::{Coordinates, Embedding};
use eigencut_runtime::keyed_uniform;

/// About the multiply-adds of one round of Lloyd's method, over all the starts that are tried.
const EFFORT: usize = 1 << 23;
/// The most starts for any embedding, and for one whose clusters are known to be distinct.
pub const MOST_STARTS: usize = 10;
pub const FEW_STARTS: usize = 2;
const PIECE_ROUNDS: usize = 3;

/// A label below `k` for each of the `nodes` nodes, with every label in use.
///
/// # Panics
/// Unless `k` is from 1 to `nodes`.
pub fn assign(embedding: &Embedding, nodes: usize, k: usize, seed: u64, context: &Context) -> Vec<u32> {
    Sample::of(&embedding.coordinates(), nodes, k, seed, context).by_means(k, MOST_STARTS, seed, context)
}

/// Some of the nodes, which stand for all in k-means.
pub struct Sample<'a, F> {
    all: &'a Coordinates<F>,
    points: Points,
    lengths: Vec<f32>,
}

impl<'a, F: Fn(usize, &mut [f32]) -> f32 + Sync> Sample<'a, F> {
    /// All nodes of a small graph. In a large one, half the sample is uniform and half follows the squared row
    /// lengths, whose sum is much the same in every cluster however small. The weights undo that bias.
    pub fn of(all: &'a Coordinates<F>, nodes: usize, k: usize, seed: u64, context: &Context) -> Self {
        assert!((1..=nodes).contains(&k), "k is from 1 to the number of nodes");
        context.begin("k-means", None);
        let lengths = (0..all.count).into_par_iter().with_min_len(1024);
        let lengths: Vec<f32> =
            lengths.map_init(|| vec![0.0; all.width], |entries, row| (all.write)(row, entries)).collect();
        let size = (8192 + 64 * k) as f64;
        let square = |row: usize| f64::from(lengths[row]).powi(2);
        let total = context.total(parallel::sum(0..lengths.len(), square)).max(f64::MIN_POSITIVE);
        let chance = |row: usize| {
            if nodes as f64 <= 2.0 * size {
                1.0
            } else {
                (size * (1.0 / nodes as f64).midpoint(square(row) / total)).min(1.0)
            }
        };
        let first = context.before(lengths.len());
        let drawn: Vec<usize> = (0..lengths.len())
            .into_par_iter()
            .filter(|&row| keyed_uniform(seed, first + row) < chance(row))
            .collect();

        let rows = Block::from_rows(drawn.len(), all.width, |point, row| _ = (all.write)(drawn[point], row));
        let weights = context.gather_vec(drawn.iter().map(|&row| chance(row).recip()).collect());
        let lengths = context.gather_vec(drawn.iter().map(|&row| lengths[row]).collect());
        Self { all, points: Points { rows: rows.gathered(context), weights }, lengths }
    }

    /// Labels by the best of a few runs of k-means, up to the `most`.
    pub fn by_means(&self, k: usize, most: usize, seed: u64, context: &Context) -> Vec<u32> {
        let Self { all, points, lengths } = self;
        let starts =
            (EFFORT / (points.rows.values().len() * k)).clamp(if k > all.width { 1 } else { 2 }, most);
        let fit = |start: usize| match start {
            // Fewer coordinates than clusters have too few pivots.
            0 if k > all.width => points.relocate(points.lloyd(points.spread_start(k, seed)), seed),
            0 => points.lloyd(points.pivoted_start(k, lengths)),
            _ => points.lloyd(points.spread_start(k, seed.wrapping_add(start as u64))),
        };
        let fits: Vec<_> = (0..starts).into_par_iter().map(fit).collect();
        to_nearest(
            all,
            fits[crate::labels::argmax(fits.iter().map(|fit| -fit.inertia))].centers.as_ref(),
            context,
        )
    }

    /// Labels for more pieces than there are clusters. Where a cluster is cut does not matter, so little care is taken.
    pub fn in_pieces(&self, count: usize, seed: u64, context: &Context) -> Vec<u32> {
        let centers = self.points.lloyd_for(PIECE_ROUNDS, self.points.spread_start(count, seed)).centers;
        to_nearest(self.all, centers.as_ref(), context)
    }

    /// Labels with the pivots themselves as centres. k-means would rather halve a large, diffuse cluster than part two
    /// small ones, whereas the pivots take no notice of size. There must be at least `k` coordinates.
    pub fn by_pivots(&self, k: usize, context: &Context) -> Vec<u32> {
        to_nearest(self.all, self.points.pivoted_start(k, &self.lengths).as_ref(), context)
    }
}

/// The nearest centre of each of the team's nodes, with every centre in use.
fn to_nearest(
    all: &Coordinates<impl Fn(usize, &mut [f32]) -> f32 + Sync>,
    centers: MatRef<f32>,
    context: &Context,
) -> Vec<u32> {
    let labels =
        nearest_centers(all.count, |row, entries| _ = (all.write)(row, entries), centers, |center, _| center);
    let mut labels = context.gather_vec(labels);
    fill_empty(&mut labels, centers.nrows());
    labels
}

/// Centres coincide when there are fewer distinct points than clusters. Any node will then do for the others.
fn fill_empty(labels: &mut [u32], k: usize) {
    let mut sizes = vec![0usize; k];
    labels.iter().for_each(|&label| sizes[label as usize] += 1);
    let mut empty: Vec<u32> = (0..k as u32).filter(|&label| sizes[label as usize] == 0).collect();
    for label in labels {
        if empty.is_empty() {
            return;
        }
        if sizes[*label as usize] > 1 {
            sizes[*label as usize] -= 1;
            *label = empty.swap_remove(0);
        }
    }
}
