//! Moving the rows of a two-mode graph by what each column says of them.
//!
//! Columns, such as words or tags, seldom belong to one cluster alone. So each gets a distribution over the rows' clusters, and a
//! row goes where its columns are likeliest, as in naive Bayes. Its own edges are left out of their distributions.

use eigencut_graph::Graph;
use eigencut_runtime::{Accumulator, Context, Stopped, keyed_uniform};
use rayon::prelude::*;

use super::engine::{Clusters, Gain};
use crate::hierarchy::Level;
use crate::labels::argmax;

const ROUNDS: u64 = 12;
/// The weight that each column is taken to have in each cluster before any is seen.
const PRIOR: f32 = 1.0;

/// `labels` are below `k`, and weights have mean 1. The columns move last, as Barber's modularity would have them.
pub fn by_profiles(
    graph: &Graph,
    labels: Vec<u32>,
    k: usize,
    seed: u64,
    context: &Context,
) -> Result<Vec<u32>, Stopped> {
    context.begin("refining", None);
    let rows = graph.kind().rows().expect("it is a two-mode graph");
    // A word that has occurred once is likely to recur, so repeats tell less.
    let level =
        Level::finest(&graph.map_weights(|_, _, weight| weight.ln_1p()).with_unit_mean_weight(), context);
    // Only rows count toward the size that each cluster keeps.
    let level =
        Level { sizes: Vec::from_iter((0..level.len()).map(|node| u32::from(node < rows))).into(), ..level };
    let mut clusters = Clusters::fixed(&level, labels, k);
    for round in 1..=ROUNDS {
        // The profiles lag behind the moves, so only half of the rows take part in a round.
        let is_due = |node: usize| match node < rows {
            true => round < ROUNDS && keyed_uniform(seed ^ round, node) < 0.5,
            false => round == ROUNDS && clusters.sizes[clusters.labels[node] as usize] > 0,
        };
        let due = (0..level.len()).map(is_due).collect();
        let profiles = Profiles::of(&level.graph, rows, &clusters.labels, k, context);
        clusters.improve(&level, due, &profiles, 1, seed, context)?;
    }
    Ok(clusters.labels.to_vec())
}

struct Profiles {
    rows: usize,
    /// The share of the rows' volume in each cluster.
    shares: Vec<f32>,
    /// For each column and cluster, the weight of its edges from the cluster's rows, and their evidence.
    counts: Vec<f32>,
    table: Vec<f32>,
}

impl Profiles {
    fn of(graph: &Graph, rows: usize, labels: &[u32], k: usize, context: &Context) -> Self {
        let columns = graph.owned().start.max(rows)..graph.owned().end.max(rows);
        let mut counts = vec![0f32; columns.len() * k];
        (columns, counts.par_chunks_mut(k)).into_par_iter().for_each(|(column, counts)| {
            graph.edges(column).for_each(|(row, weight)| counts[labels[row] as usize] += weight as f32);
        });
        let (counts, mut volumes) = (context.gather_vec(counts), vec![0.0; k]);
        for own in counts.chunks(k) {
            volumes.iter_mut().zip(own).for_each(|(sum, &count)| *sum += f64::from(count));
        }
        let total: f64 = volumes.iter().sum();
        let shares = volumes.iter().map(|volume| (volume.max(1.0) / total) as f32).collect();
        let profiles = Self { rows, shares, counts, table: Vec::new() };
        let table =
            profiles.counts.par_iter().enumerate().map(|(at, &count)| profiles.evidence(count, at % k));
        Self { table: table.collect(), ..profiles }
    }

    fn evidence(&self, count: f32, cluster: usize) -> f32 {
        (count.max(0.0) / self.shares[cluster] + PRIOR * self.shares.len() as f32).ln()
    }
}

impl Gain for Profiles {
    fn chooser(
        &self,
        level: &Level,
        clusters: &Clusters,
    ) -> impl FnMut(usize, &mut Accumulator) -> (u32, f64) {
        let (k, mut scores) = (self.shares.len(), self.shares.clone());
        move |node, links| {
            let own = clusters.labels[node] as usize;
            if node < self.rows {
                links.drain(|_, _| {});
                scores.fill(0.0);
                let mut inside = 0.0;
                for (column, weight) in level.graph.edges(node) {
                    let (first, weight) = ((column - self.rows) * k, weight as f32);
                    scores
                        .iter_mut()
                        .zip(&self.table[first..])
                        .for_each(|(score, evidence)| *score += weight * evidence);
                    inside += weight * self.evidence(self.counts[first + own] - weight, own);
                }
                scores[own] = inside;
            } else {
                scores
                    .iter_mut()
                    .zip(&self.shares)
                    .for_each(|(score, share)| *score = -share * level.volumes[node] as f32);
                links.drain(|cluster, weight| scores[cluster as usize] += weight as f32);
            }
            let best = argmax(scores.iter().map(|&score| score.into()));
            (best as u32, f64::from(scores[best] - scores[own]) - 1e-3)
        }
    }
}
