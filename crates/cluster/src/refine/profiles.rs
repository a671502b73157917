//! Moving the rows of a two-mode graph by what each column says of them.
//!
//! Columns, such as words or tags, seldom belong to one cluster alone. So each gets a distribution over the rows' clusters, and a
//! row goes where its columns are likeliest, as in naive Bayes. Its own edges are left out of their distributions.

use eigencut_graph::Graph;
use eigencut_runtime::{Context, Stopped};
use rayon::prelude::*;

use crate::argmax;
use eigencut_runtime::keyed_uniform;

const ROUNDS: u64 = 12;
/// The weight that each column is taken to have in each cluster before any is seen.
const PRIOR: f32 = 1.0;

/// `labels` are below `k`, and weights have mean 1. Each cluster keeps a quarter of its rows. The columns then follow the rows,
/// as Barber's modularity would have them.
pub fn by_profiles(
    graph: &Graph,
    labels: &mut [u32],
    k: usize,
    seed: u64,
    context: &Context,
) -> Result<(), Stopped> {
    context.begin("refining", None);
    let (rows, owned) = (graph.kind().rows().expect("it is a two-mode graph"), graph.owned());
    let (own_rows, own_columns) =
        (owned.start.min(rows)..owned.end.min(rows), owned.start.max(rows)..owned.end.max(rows));
    // A word that has occurred once is likely to recur, so repeats tell less.
    let graph = graph.map_weights(|_, _, weight| weight.ln_1p()).with_unit_mean_weight();
    let mut sizes = vec![0usize; k];
    labels[..rows].iter().for_each(|&label| sizes[label as usize] += 1);
    let least = Vec::from_iter(sizes.iter().map(|size| size.div_ceil(4)));

    for round in 1..=ROUNDS {
        context.proceed()?;
        let mut counts = vec![0f32; own_columns.len() * k];
        (own_columns.clone(), counts.par_chunks_mut(k)).into_par_iter().for_each(|(column, counts)| {
            graph.edges(column).for_each(|(row, weight)| counts[labels[row] as usize] += weight as f32);
        });
        let (counts, mut volumes) = (context.gather_vec(counts), vec![0.0; k]);
        counts
            .chunks(k)
            .for_each(|own| volumes.iter_mut().zip(own).for_each(|(sum, &count)| *sum += f64::from(count)));
        let total: f64 = volumes.iter().sum();
        let evidence = |count: f32, cluster: usize| {
            (count.max(0.0) * (total / volumes[cluster].max(1.0)) as f32 + PRIOR * k as f32).ln()
        };
        let table: Vec<f32> =
            counts.par_iter().enumerate().map(|(at, &count)| evidence(count, at % k)).collect();

        let wish = |scores: &mut Vec<f32>, row: usize| {
            let (own, mut inside) = (labels[row] as usize, 0.0);
            scores.fill(0.0);
            for (first, weight) in
                graph.edges(row).map(|(column, weight)| ((column - rows) * k, weight as f32))
            {
                scores
                    .iter_mut()
                    .zip(&table[first..])
                    .for_each(|(score, evidence)| *score += weight * evidence);
                inside += weight * evidence(counts[first + own] - weight, own);
            }
            scores[own] = inside + 1e-3;
            let best = argmax(scores.iter().map(|&score| score.into()));
            (best != own && keyed_uniform(seed ^ round, row) < 0.5).then_some([row as u32, best as u32])
        };
        let wishes = context
            .gather_vec(own_rows.clone().into_par_iter().map_init(|| vec![0.0; k], wish).flatten().collect());
        if round < ROUNDS && wishes.len() > rows / 2000 {
            for [row, to] in wishes {
                let from = labels[row as usize] as usize;
                if sizes[from] > least[from] {
                    (sizes[from], sizes[to as usize], labels[row as usize]) =
                        (sizes[from] - 1, sizes[to as usize] + 1, to);
                }
            }
            continue;
        }
        for (label, counts) in
            labels[rows..].iter_mut().zip(counts.chunks(k)).filter(|column| sizes[*column.0 as usize] > 0)
        {
            let degree = f64::from(counts.iter().sum::<f32>());
            let gain = |cluster: usize| f64::from(counts[cluster]) - degree * volumes[cluster] / total;
            let best = argmax((0..k).map(gain));
            *label = if gain(best) > gain(*label as usize) + 1e-6 { best as u32 } else { *label };
        }
        break;
    }
    Ok(())
}
