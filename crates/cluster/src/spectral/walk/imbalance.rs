//! Taking senders and receivers out of a walk on a directed graph.
//!
//! If each node has its own rate of sending and of receiving, the expected matrix has two vectors on each cluster: the constant one,
//! and each node's *imbalance*, (out − in)/(out + in). Both belong to the model, so neither is left unexplained.

use eigencut_runtime::parallel;
use rayon::prelude::*;

use super::{Half, RUN, WalkInputs, widen};
use crate::labels::by_label;

/// The imbalances, with mean 0 and energy 1 in each cluster, or 0 where they are all alike.
pub fn imbalances(
    WalkInputs { graph, degrees, .. }: WalkInputs,
    labels: &[u32],
    clusters: usize,
) -> Vec<f32> {
    let net = |node: usize| graph.layers()[0].degree(node) - graph.layers()[1].degree(node);
    let shares: Vec<f64> =
        graph.owned().into_par_iter().map(|node| net(node) / graph.strength(node)).collect();
    let moment =
        |power: i32| by_label(labels, clusters, |row| f64::from(degrees[row]) * shares[row].powi(power));
    let [volumes, sums, squares] = [0, 1, 2].map(moment);
    let standard = |(share, &label): (&f64, &u32)| {
        let (cluster, mean) = (label as usize, sums[label as usize] / volumes[label as usize]);
        let energy = squares[cluster] - mean * sums[cluster];
        if energy > 1e-9 * volumes[cluster] { ((share - mean) / energy.sqrt()) as f32 } else { 0.0 }
    };
    shares.iter().zip(labels).map(standard).collect()
}

/// Subtracts from the `rows` their part along each cluster's `imbalances`, and returns its energy.
pub fn remove<const W: usize>(
    rows: &mut [[Half; W]],
    degrees: &[f32],
    imbalances: &[f32],
    labels: &[u32],
    clusters: usize,
) -> f64 {
    let parts = parallel::sums(0..rows.len(), RUN, clusters * W, &|run, parts| {
        for row in run {
            let (own, weight) = (&mut parts[labels[row] as usize * W..][..W], degrees[row] * imbalances[row]);
            own.iter_mut().zip(widen(&rows[row])).for_each(|(part, x)| *part += f64::from(weight * x));
        }
    });
    (rows, imbalances, labels).into_par_iter().with_min_len(RUN).for_each(|(row, imbalance, &label)| {
        let own = &parts[label as usize * W..][..W];
        row.iter_mut().zip(own).for_each(|(x, &part)| *x = Half::of(x.get() - part as f32 * imbalance));
    });
    parts.iter().map(|part| part * part).sum::<f64>() / W as f64
}
