//! Signed graphs that hold correlations.
//!
//! They are no counts of anything. Moves under a block model would draw all the strongly correlated nodes together, so k-means has
//! the last word.

use std::collections::HashSet;

use eigencut_eigen::{Accuracy, Block, Which};
use eigencut_graph::Kind;
use eigencut_runtime::parallel;

use super::FEW_GROUPS;
use crate::candidate::{Basis, Candidate};
use crate::evidence::Evidence;
use crate::problem::Problem;
use crate::spectral::spectrum::{Spectrum, Wanted};
use crate::{Error, Matrix, Reason, Route, assign, embed};

/// They have weights on at least this share of all pairs, and more sizes than any scale of ratings has.
const DENSE: f64 = 0.25;
const RATINGS: usize = 20;
/// A factor lies this far beyond the edge of the noise. That edge is for variables with equal noise, and for many of them.
const MARGIN: f64 = 1.15;
/// Real variables differ in their noise, and samples follow each other, which widens it to about this many standard deviations.
const LEAST_DEVIATIONS: f64 = 4.5;
/// The edge is no guide with fewer samples than this beyond the factors.
const LEAST_SAMPLES: usize = 8;
/// The factors have this share of the constant vector, unless camps oppose each other. Camps of 90 and 10 give 0.64.
const SHARED: f64 = 0.75;
/// It must also explain more than this many variables would by themselves.
const VARIABLES: f64 = 3.0;

/// Whether the graph looks like a matrix of correlations.
pub fn are_likely(Problem { graph, .. }: &Problem) -> bool {
    let weights = graph.weights().unwrap_or_default();
    let sizes = || {
        HashSet::<u64>::from_iter(
            weights.iter().step_by(1 + weights.len() / 1024).map(|weight| weight.to_bits()),
        )
    };
    graph.kind() == Kind::Signed
        && weights.len() as f64 > DENSE * (graph.node_count() as f64).powi(2)
        && sizes().len() > RATINGS
}

/// A cluster for each factor, or `k` of them.
pub fn propose(evidence: &Evidence, k: Option<usize>) -> Result<Candidate, Error> {
    let problem @ Problem { graph, options, context, .. } = &evidence.problem;
    let k = k.map_or_else(|| modules(problem), Ok)?;
    let spectrum = Spectrum::of_matrix(graph, Matrix::Regularized(1.0), k, 2, options, context)?;
    let (eigenvalues, embedding) =
        (spectrum.reliable(k, k + 1), embed(spectrum.vectors.resized(k), &vec![1.0; k]));
    let labels = assign(&embedding, problem.nodes(), k, options.seed, context);
    let (basis, reason) = (
        Basis::Known(closeness(&embedding.rows, &labels, k)),
        if k > 1 { Reason::AboveNoise } else { Reason::NoGroups },
    );
    let coordinates = options.keep_embedding.then_some(embedding.rows);
    Ok(Candidate {
        coordinates,
        eigenvalues,
        ..Candidate::counted(evidence, labels, k, Route::Eigenvectors, reason, basis)
    })
}

/// A module for each factor. Camps that oppose each other have one factor fewer than they are.
fn modules(Problem { graph, options, context, .. }: &Problem) -> Result<usize, Error> {
    let end = |wanted: Wanted| Spectrum::of_matrix_as(graph, Matrix::Adjacency, &wanted, options, context);
    let leading = end(Wanted::for_clustering(FEW_GROUPS, 2, Which::Largest))?;
    let least =
        end(Wanted { count: 1, spare: 1, which: Which::Smallest, accuracy: Accuracy::Residual(1e-4) })?
            .values[0];
    let weights = graph.weights().unwrap_or_default();
    let factors = factors(
        &leading.values,
        least,
        graph.node_count(),
        parallel::sum(0..weights.len(), |arc| weights[arc].powi(2)),
    );
    let total = |factor: usize| {
        (0..graph.node_count()).map(|node| f64::from(leading.vectors.row(node)[factor])).sum::<f64>()
    };
    let shared = (0..factors).map(|factor| total(factor).powi(2)).sum::<f64>() / graph.node_count() as f64;
    Ok((factors + usize::from(shared < SHARED)).min(graph.node_count()))
}

/// How many of the leading eigenvalues stand out from the rest, given the `least` of all and the sum of their `squares`. A factor
/// that all nodes share, such as the market among stocks, would hide the others if it counted as noise.
///
/// Correlations of p variables from T samples have noise that ends 2 + √(p/T) standard deviations above its mean (Marchenko and
/// Pastur). Its lower end shows T: that lies 2 − √(p/T) deviations below the mean, or √(T/p) once p is over T.
fn factors(values: &[f64], least: f64, nodes: usize, mut squares: f64) -> usize {
    // The eigenvalues add up to 0, since the diagonal does.
    let (mut count, mut sum) = (nodes as f64, 0.0);
    let mut factors = 0;
    for (rank, &value) in values.iter().enumerate() {
        (count, sum, squares) = (count - 1.0, sum - value, squares - value * value);
        let mean = sum / count;
        let deviation = (squares / count - mean * mean).max(1e-8).sqrt();
        let below = (mean - least) / deviation;
        let edge = 2.0 + if below < 1.0 { below.recip() } else { (2.0 - below).max(0.0) };
        // Factors of like size hide the first of them. But the last few samples have no noise left to stand out from.
        let has_noise =
            values.get(rank + LEAST_SAMPLES).is_some_and(|later| later - least > 1e-3 * (value - least));
        if value > -VARIABLES * mean
            && value - mean > (MARGIN * edge).max(LEAST_DEVIATIONS) * deviation
            && (has_noise || rank == factors)
        {
            factors = rank + 1;
        }
    }
    factors
}

/// The posterior of each node's label, if the clusters are round Gaussians of one width in the `rows`.
fn closeness(rows: &Block<f32>, labels: &[u32], k: usize) -> Vec<f32> {
    let (width, mut sizes, mut sums) = (rows.width(), vec![0.0; k], vec![0.0; k * rows.width()]);
    for (node, &label) in labels.iter().enumerate() {
        sizes[label as usize] += 1.0;
        sums[label as usize * width..].iter_mut().zip(rows.row(node)).for_each(|(sum, x)| *sum += x);
    }
    let square = |node: usize, cluster: usize| -> f32 {
        rows.row(node)
            .iter()
            .zip(&sums[cluster * width..])
            .map(|(x, sum)| (x - sum / sizes[cluster]).powi(2))
            .sum()
    };
    let own = |node: usize| square(node, labels[node] as usize);
    let variance = ((0..labels.len()).map(own).sum::<f32>() / (labels.len() * width) as f32).max(1e-6);
    let odds = |node: usize| {
        (0..k).map(|cluster| ((own(node) - square(node, cluster)) / (2.0 * variance)).exp()).sum::<f32>()
    };
    (0..labels.len()).map(|node| odds(node).recip()).collect()
}
