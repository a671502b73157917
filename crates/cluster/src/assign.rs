//! From coordinates to labels: k-means on a sample, and then every node to its nearest centre.

use eigencut_eigen::Block;
use eigencut_runtime::{Context, parallel};
use faer::MatRef;
use rayon::prelude::*;

use crate::Embedding;
use crate::kmeans::{Points, nearest};
use crate::random::keyed_uniform;

/// About the multiply-adds of one round of Lloyd's method, over all the starts that are tried.
const EFFORT: usize = 1 << 23;

/// A label below `k` for each of the `nodes` nodes, with every label in use.
///
/// # Panics
/// Unless `k` is from 1 to `nodes`.
pub fn assign(embedding: &Embedding, nodes: usize, k: usize, seed: u64, context: &Context) -> Vec<u32> {
    assert!((1..=nodes).contains(&k), "k is from 1 to the number of nodes");
    context.begin("k-means", None);
    let (points, lengths) = sample(embedding, nodes, k, seed, context);
    let starts =
        (EFFORT / (points.rows.values().len() * k)).clamp(if k > points.rows.width() { 1 } else { 2 }, 10);
    let fit = |start: usize| match start {
        // Fewer coordinates than clusters have too few pivots.
        0 if k > points.rows.width() => points.relocate(points.lloyd(points.spread_start(k, seed)), seed),
        0 => points.lloyd(points.pivoted_start(k, &lengths)),
        _ => points.lloyd(points.spread_start(k, seed.wrapping_add(start as u64))),
    };
    let fits: Vec<_> = (0..starts).into_par_iter().map(fit).collect();
    let best = &fits[crate::argmax(fits.iter().map(|fit| -fit.inertia))];
    to_nearest(embedding, best.centers.as_ref(), context)
}

/// As [`assign`], with the pivots themselves as centres. k-means would rather halve a large, diffuse cluster than
/// part two small ones, whereas the pivots take no notice of size. There must be at least `k` coordinates.
pub fn assign_to_pivots(
    embedding: &Embedding,
    nodes: usize,
    k: usize,
    seed: u64,
    context: &Context,
) -> Vec<u32> {
    let (points, lengths) = sample(embedding, nodes, k, seed, context);
    to_nearest(embedding, points.pivoted_start(k, &lengths).as_ref(), context)
}

fn to_nearest(embedding: &Embedding, centers: MatRef<f32>, context: &Context) -> Vec<u32> {
    let labels = nearest(&embedding.rows, centers).into_iter().map(|nearest| nearest.0).collect();
    let mut labels = context.gather_vec(labels);
    fill_empty(&mut labels, centers.nrows());
    labels
}

/// All nodes of a small graph. In a large one, half the sample is uniform and half follows the squared row
/// lengths, whose sum is much the same in every cluster however small. The weights undo that bias.
fn sample(embedding: &Embedding, nodes: usize, k: usize, seed: u64, context: &Context) -> (Points, Vec<f32>) {
    let Embedding { rows, lengths } = embedding;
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

    let points =
        Block::from_rows(drawn.len(), rows.width(), |point, row| row.copy_from_slice(rows.row(drawn[point])));
    let weights = context.gather_vec(drawn.iter().map(|&row| chance(row).recip()).collect());
    (
        Points { rows: points.gathered(context), weights },
        context.gather_vec(drawn.iter().map(|&row| lengths[row]).collect()),
    )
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
