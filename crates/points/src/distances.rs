//! Telling a matrix of distances from one of similarities.

use crate::spread;

/// The nodes whose rows are compared. That takes the cube of it in steps.
const SAMPLE: usize = 64;

/// Whether a square matrix of `n` rows holds distances, which as weights would tie the farthest points most. One triangle will do.
///
/// Distances are zero on the diagonal and seldom elsewhere, and their roots obey the triangle inequality, but for rounding. So do similarities
/// that vary little, but there a large entry joins rows that are alike, and among distances it joins rows that differ.
pub fn are_distances(n: usize, entry: impl Fn(usize, usize) -> f64) -> bool {
    let nodes = spread(SAMPLE, n);
    let row = |&u: &u32| {
        Vec::from_iter(
            nodes.iter().map(|&v| entry(u as usize, v as usize).max(entry(v as usize, u as usize))),
        )
    };
    let (rows, m) = (Vec::from_iter(nodes.iter().map(row)), nodes.len());
    let pairs = || (0..m).flat_map(|u| (0..u).map(move |v| (u, v)));
    let others = |u: usize, v: usize| (0..m).filter(move |&w| w != u && w != v);
    let rounding = 1e-6 * pairs().map(|(u, v)| rows[u][v]).fold(0.0, f64::max);
    let is_metric = |(u, v): (usize, usize)| {
        let is_shortest =
            |w: usize| 0.9 * rows[u][v].sqrt() <= rows[u][w].sqrt() + rows[w][v].sqrt() + rounding.sqrt();
        others(u, v).all(is_shortest)
    };
    let zeros = pairs().filter(|&(u, v)| rows[u][v] == 0.0).count();
    if m < 4
        || (0..m).any(|u| rows[u][u].abs() > rounding)
        || 10 * zeros > pairs().count()
        || 10 * pairs().filter(|&pair| !is_metric(pair)).count() > pairs().count()
    {
        return false;
    }
    let apart =
        |(u, v): (usize, usize)| others(u, v).map(|w| (rows[u][w] - rows[v][w]).powi(2)).sum::<f64>().sqrt();
    let [entries, gaps] =
        [pairs().map(|(u, v)| rows[u][v]).collect(), pairs().map(apart).collect()].map(centered);
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    // Under chance the correlation is about 1/√m, since the pairs share m rows.
    dot(&entries, &gaps)
        > (2.5 / (m as f64).sqrt()).min(0.8) * (dot(&entries, &entries) * dot(&gaps, &gaps)).sqrt()
}

fn centered(values: Vec<f64>) -> Vec<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.into_iter().map(|value| value - mean).collect()
}
