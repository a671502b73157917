//! Choosing the number of clusters of a connected graph.

use eigencut_eigen::{Accuracy, Request, Which, solve, survey};
use eigencut_graph::Graph;
use eigencut_runtime::Context;
use serde::Serialize;

use crate::bethe::Bethe;
use crate::spectrum::{Spectrum, Wanted};
use crate::{Error, GraphOperator, Matrix, Method, Options};

/// The most eigenvalues that are examined.
const MOST: usize = 256;
/// The number examined when a survey shows that far more than [`MOST`] lie above the noise.
const COARSE: usize = 56;
/// A gap is measured against the mean of this many that follow it.
const FOLLOWERS: usize = 4;
/// Up to this many nodes, nothing can stand out from noise.
const TINY: usize = 24;

/// The number of clusters, and the evidence for it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Choice {
    /// The number chosen.
    pub k: usize,
    /// Leading eigenvalues of the normalised Bethe Hessian, on a scale at which noise ends at 1.
    pub eigenvalues: Vec<f64>,
    /// How many of them stand above the noise.
    pub above_noise: usize,
    /// Whether the eigenvalues went on above the noise, past those that were examined.
    pub capped: bool,
    /// Other plausible numbers, the clearest first.
    pub alternatives: Vec<usize>,
}

pub fn choose(graph: &Graph, options: &Options, context: &Context) -> Result<Choice, Error> {
    let graph = graph.without_loops();
    let n = graph.node_count();
    // Noise crosses 1 by about n^−⅔ (Tracy and Widom), from a mean that in small graphs lies O(1/n) below it.
    let noise = 1.0 + ((n as f64).powf(-2.0 / 3.0) - 4.0 / n as f64).max(0.0);
    let bethe = Bethe::new(&graph, context);
    let values = if bethe.radius > 1.0 { through_noise(&bethe, noise, options, context)? } else { Vec::new() };
    let mut choice = Choice::from_eigenvalues(values, noise);
    if choice.k == 1 && n <= TINY {
        choice.k = plain_groups(&graph, context)?;
    }
    Ok(choice)
}

/// The leading eigenvalues, down to a few within the noise if there are not too many.
fn through_noise(bethe: &Bethe, noise: f64, options: &Options, context: &Context) -> Result<Vec<f64>, Error> {
    let (n, operator) = (bethe.couplings.node_count(), bethe.operator::<f32>(context));
    let which = if options.method == Method::Bethe { Which::Magnitude } else { Which::Largest };
    context.begin("choosing k", None);
    let density = survey(&operator, options.seed, context)?;
    let expected: f64 = density.nodes.iter().zip(&density.counts).filter(|(node, _)| **node > noise).map(|(_, count)| count).sum();
    let most = if expected > 2.0 * MOST as f64 { COARSE } else { MOST }.min(n);
    // An eigenvalue just above the noise takes long to emerge, which a small graph can afford.
    let residual = (bethe.couplings.targets().len() as f64 * 1e-9).clamp(2e-4, 3e-3);
    let accuracy = Accuracy::Residual(residual / density.nodes[0].max(1.0));

    let mut count = (expected + 2.0 * expected.sqrt()) as usize + FOLLOWERS + 1;
    loop {
        count = count.min(most);
        let wanted = Wanted { count, spare: 0, which, accuracy };
        let mut values = Spectrum::solve(&operator, || bethe.operator(context), &wanted, options, context)?.values;
        values.truncate(count);
        if count == most || values[count - FOLLOWERS - 1] <= noise {
            return Ok(values);
        }
        count = if values[count - 1] <= noise { count + FOLLOWERS } else { 2 * count };
    }
}

impl Choice {
    /// In a block model the eigenvalues above the noise end at a clear gap, and their count is k. In a real graph
    /// they run smoothly into the noise, and the clearest gap further up says more, if there is one.
    fn from_eigenvalues(eigenvalues: Vec<f64>, noise: f64) -> Self {
        let values = &eigenvalues[..];
        let above_noise = values.partition_point(|&value| value > noise);
        let capped = above_noise > 0 && above_noise == values.len();
        let gap = |k: usize| values[k - 1] - values[k];
        let clarity = |k: usize| {
            let last = (k + FOLLOWERS).min(values.len() - 1);
            gap(k) / ((values[k] - values[last]) / (last - k).max(1) as f64 + 1e-4)
        };
        let examined = if capped { values.len().saturating_sub(FOLLOWERS + 1) } else { above_noise };
        let mut levels: Vec<usize> = (2..=examined).collect();
        levels.sort_by(|&a, &b| clarity(b).total_cmp(&clarity(a)));

        let count = (!capped).then_some(above_noise.max(1));
        let coarse = levels.iter().copied().find(|&k| clarity(k) >= 3.0 && gap(k) >= 0.05 * values[k - 1]);
        let k = count.filter(|&k| k == 1 || clarity(k) >= 5.0).or(coarse).or(count).or(levels.first().copied()).unwrap_or(1);
        let mut alternatives: Vec<usize> = levels.into_iter().filter(|&other| other != k && clarity(other) >= 2.5).take(3).collect();
        alternatives.extend(count.filter(|count| *count != k && !alternatives.contains(count)));
        Self { k, eigenvalues, above_noise, capped, alternatives }
    }
}

/// A few loosely joined cliques have as many normalised eigenvalues near 1, and no other positive one to speak of.
fn plain_groups(graph: &Graph, context: &Context) -> Result<usize, Error> {
    let operator = GraphOperator::<f64>::new(graph, Matrix::Normalized, context);
    let values = solve(&operator, &Request::largest(graph.node_count()), context)?.values;
    let near_one = values.partition_point(|&value| value > 0.65);
    Ok(if values[near_one] < 0.1 { near_one } else { 1 })
}
