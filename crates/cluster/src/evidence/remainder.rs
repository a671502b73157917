//! Whether clusters leave anything above the noise unexplained.
//!
//! Random vectors, less the clusters' means, are filtered until the faintest group would outgrow the noise of all n eigenvalues.
//! That takes a number of steps that grows as ln n, so the same groups show at any size.

use eigencut_graph::Graph;
use eigencut_runtime::{Context, Stopped};

use crate::spectral::walk::{Walk, WalkInputs, gain, strengths};

/// A test takes this many vectors, which cost no more than one. An eigenvector's energy in them is below this share of its mean
/// once in 200 seeds.
pub const CHECKED: usize = 4;
pub const UNLUCKY: f64 = 0.05;
/// Uneven degrees widen the noise a little beyond 2σ.
const SLACK: f64 = 1.01;
/// The weakest group that must show, over the edge of the noise. That is a signal-to-noise ratio of 1.5.
const WEAKEST: f64 = 1.03;
/// Noise alone stays below this growth.
pub const QUIET: f64 = 3.0;

/// Where the eigenvalues of the walk end, if `k` clusters leave nothing above the noise unexplained. Eigenvalues below `least` may be
/// missed, which saves steps.
pub fn noise_edge_if_quiet(
    graph: &Graph,
    labels: &[u32],
    k: usize,
    least: f64,
    seed: u64,
    context: &Context,
) -> Result<Option<f64>, Stopped> {
    context.begin("checking the remainder", None);
    let labels = &labels[graph.owned()];
    let masses = &even_masses(graph, labels, k, context);
    let inputs = WalkInputs { graph, degrees: masses, masses, context };
    let mut rest = Walk::<CHECKED>::random_within(inputs, labels, k, !seed);
    // Each cluster's noise crosses its edge by about its size to the power −⅔ (Tracy and Widom), and the worst one counts.
    let finite_size = 1.0 + 3.0 * (k as f64 / graph.node_count() as f64).powf(2.0 / 3.0);
    let sigma = SLACK * finite_size * rest.first_step();
    while rest.growth() <= QUIET {
        if UNLUCKY * gain((2.0 * WEAKEST / SLACK).max(least / sigma), 1.0, rest.steps()).powi(2)
            >= QUIET * rest.energies[0]
        {
            return Ok(Some(2.0 * sigma));
        }
        context.proceed()?;
        rest.step(sigma);
    }
    Ok(None)
}

/// Noise goes as 1/√d, so the groups within a dense cluster could hide under the noise of a sparse one. Scaling each
/// cluster's degrees gives them all the same noise.
fn even_masses(graph: &Graph, labels: &[u32], k: usize, context: &Context) -> Vec<f32> {
    let (mut masses, mut totals) = (strengths(graph), vec![[0.0; 2]; k]);
    for (&label, &degree) in labels.iter().zip(&masses) {
        let [nodes, volume] = &mut totals[label as usize];
        (*nodes, *volume) = (*nodes + 1.0, *volume + f64::from(degree));
    }
    context.sum(totals.as_flattened_mut());
    let mean = graph.arc_count() as f64 / graph.node_count() as f64;
    let scales: Vec<f32> =
        totals.iter().map(|[nodes, volume]| (mean * nodes / volume).sqrt() as f32).collect();
    masses.iter_mut().zip(labels).for_each(|(mass, &label)| *mass *= scales[label as usize]);
    masses
}
