//! Signed graphs that hold correlations.
//!
//! They are no counts of anything. Moves under a block model would draw all the strongly correlated nodes together, so k-means has
//! the last word.

use std::collections::HashSet;

use eigencut_eigen::Block;
use eigencut_graph::Kind;
use eigencut_runtime::parallel;

use super::{FEW_GROUPS, layers};
use crate::candidate::{Basis, Candidate};
use crate::evidence::Evidence;
use crate::model::degrees;
use crate::problem::Problem;
use crate::spectral::spectrum::Spectrum;
use crate::{Error, Matrix, Reason, Route, assign, embed};

/// They have weights on at least this share of all pairs, and more sizes than any scale of ratings has.
const DENSE: f64 = 0.25;
const RATINGS: usize = 20;
/// An eigenvalue is a factor if it is this many standard deviations above those after it. Independent noise ends at 2, and
/// that of sample correlations at about 4 if there are five variables for each observation.
const FACTOR: f64 = 4.5;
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
    let least = k.map_or_else(|| layers::least_camps(evidence), Ok)?;
    let spectrum = Spectrum::of_matrix(
        graph,
        Matrix::Regularized(1.0),
        k.unwrap_or(least.max(FEW_GROUPS)),
        2,
        options,
        context,
    )?;
    let k = k.unwrap_or_else(|| least.max(factors(problem, &spectrum.values)));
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

/// How many of the leading eigenvalues stand out from the rest. A factor that all nodes share, such as the market among
/// stocks, would hide the others if it counted as noise.
fn factors(Problem { graph, context, .. }: &Problem, values: &[f64]) -> usize {
    let (nodes, degrees) = (graph.node_count(), degrees(graph, context));
    let tau = degrees.iter().sum::<f64>() / nodes as f64;
    let of_row = |u: usize| {
        graph.edges(u).map(|(v, weight)| weight * weight / ((degrees[u] + tau) * (degrees[v] + tau))).sum()
    };
    // The eigenvalues add up to 0, since the diagonal does.
    let (mut count, mut sum, mut squares) = (nodes as f64, 0.0, parallel::sum(0..nodes, of_row));
    let stands_out = |&&value: &&f64| {
        (count, sum, squares) = (count - 1.0, sum - value, squares - value * value);
        value > -VARIABLES * sum / count
            && value - sum / count > FACTOR * (squares / count - (sum / count).powi(2)).max(1e-8).sqrt()
    };
    values.iter().take_while(stands_out).count()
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
