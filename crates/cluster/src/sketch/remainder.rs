//! Whether clusters leave anything above the noise unexplained.
//!
//! The plain test filters until the faintest group would outgrow the noise of all n eigenvalues. A quicker one uses that the
//! spectrum of noise is symmetric, since a random graph has next to no short odd cycles. So for a start z, zᵀ·p(P)·z is
//! zero within √n for each odd polynomial p of the walk, and t steps give it for the one of degree 2t − 1.

use eigencut_graph::Graph;
use eigencut_runtime::{Context, Stopped};

use super::walk::{Walk, WalkInputs, gain};
use super::{CHECKED, UNLUCKY, degrees};

/// Uneven degrees widen the noise a little beyond 2σ.
const SLACK: f64 = 1.01;
/// The weakest group that must show in the plain test, over the edge of the noise.
const WEAKEST: f64 = 1.03;
/// Noise alone stays below this growth.
pub const QUIET: f64 = 3.0;
/// The arcs that are visited before the quick test may end the plain one. They take some hundredths of a second.
pub const PATIENCE: usize = 30_000_000;
/// The quick test allows this many standard deviations, and goes on until an average start would show a group of this gain.
/// That is a signal-to-noise ratio of 1.9.
const DEVIATIONS: f64 = 3.0;
const QUICK_GAIN: f64 = 1.38;

/// Whether `k` clusters leave nothing above the noise unexplained.
pub fn leaves_only_noise(
    graph: &Graph,
    labels: &[u32],
    k: usize,
    seed: u64,
    context: &Context,
) -> Result<bool, Stopped> {
    context.begin("checking the remainder", None);
    let labels = &labels[graph.owned()];
    let masses = &even_masses(graph, labels, k, context);
    let inputs = WalkInputs { graph, degrees: masses, masses, context };
    let mut rest = Walk::<CHECKED>::random_within(inputs, labels, k, !seed);
    // Each cluster's noise crosses its edge by about its size to the power −⅔ (Tracy and Widom), and the worst one counts.
    let finite_size = 1.0 + 3.0 * (k as f64 / graph.node_count() as f64).powf(2.0 / 3.0);
    let sigma = SLACK * finite_size * rest.first_step();
    let by_chance = DEVIATIONS * (2.0 * rest.energies[0] / CHECKED as f64).sqrt();
    while rest.growth() <= QUIET {
        let steps = rest.steps();
        let is_ruled_out =
            UNLUCKY * gain(2.0 * WEAKEST / SLACK, 1.0, steps).powi(2) >= QUIET * rest.energies[0];
        let is_symmetric = steps * graph.arc_count() >= PATIENCE
            && gain(QUICK_GAIN + QUICK_GAIN.recip(), 1.0, 2 * steps - 1) >= by_chance
            && (rest.overlaps[steps] - rest.overlaps[steps - 1]).abs() < by_chance;
        if is_ruled_out || is_symmetric {
            return Ok(true);
        }
        context.proceed()?;
        rest.step(sigma);
    }
    Ok(false)
}

/// Noise goes as 1/√d, so the groups within a dense cluster could hide under the noise of a sparse one. Scaling each
/// cluster's degrees gives them all the same noise.
fn even_masses(graph: &Graph, labels: &[u32], k: usize, context: &Context) -> Vec<f32> {
    let (mut masses, mut totals) = (degrees(graph), vec![[0.0; 2]; k]);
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
