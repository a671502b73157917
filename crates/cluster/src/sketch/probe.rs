//! What two filtered random vectors tell of the eigenvalues above the noise.

use eigencut_graph::Graph;
use eigencut_runtime::{Context, Stopped};
use serde::Serialize;

use super::walk::{Walk, WalkInputs, gain};
use super::{CLEAR, MOST_GROUPS, UNLUCKY, degrees, most_steps};

/// Up to this growth of the energy, uneven degrees may be the cause.
const ERRATIC: f64 = 2.0;
/// Uneven degrees widen the noise a little beyond 2σ.
const SLACK: f64 = 1.01;
/// The weakest group that must show in a remainder, over the edge of the noise.
const WEAKEST: f64 = 1.03;
/// Noise alone stays below this growth.
const QUIET: f64 = 3.0;

/// What lies above the noise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outliers {
    /// Structure within two steps of a node, as in most real networks. Merging sees that.
    Local,
    /// A few eigenvalues that only long walks bring out, as in a large block model.
    Few,
    /// More of those than a sketch could hold, or noise so wide that the walks cannot tell.
    Unclear,
    /// Nothing, or only groups so faint that they need a full solve.
    Faint,
}

#[derive(Clone, Copy, Debug)]
pub struct Probe {
    pub outliers: Outliers,
    /// Where the eigenvalues of a random graph's walk would end.
    pub noise_edge: f64,
    /// How many lie beyond: a lower bound, and a guess that holds if they are all alike.
    pub at_least: usize,
    pub guess: usize,
}

impl Probe {
    /// Filters until the outliers show.
    pub fn of(graph: &Graph, seed: u64, context: &Context) -> Result<Self, Stopped> {
        context.begin("probing", None);
        let inputs = WalkInputs { graph, degrees: &degrees(graph), context };
        let mut walk = Walk::<2>::random(inputs, seed);
        let sigma = walk.first_step();
        loop {
            context.proceed()?;
            walk.step(sigma);
            // Each outlier adds its gain squared to the energy, and no eigenvalue exceeds 1.
            let (steps, growth) = (walk.steps(), walk.growth());
            let excess = |step: usize| walk.energies[step] - walk.energies[0];
            let count_at = |value: f64| (excess(steps) / gain(value, sigma, steps).powi(2)) as usize;
            let ratio = (excess(steps) / excess(steps - 1).abs()).sqrt();
            let (at_least, guess) = (count_at(1.0), count_at((sigma * (ratio + ratio.recip())).min(1.0)));
            let would_show = UNLUCKY * gain(1.0, sigma, steps).powi(2) > CLEAR * walk.energies[0];
            let outliers = match () {
                // Weights beyond the range of `f32` give NaN.
                () if growth.is_nan() || growth > ERRATIC && steps == 2 => Outliers::Local,
                () if growth > ERRATIC && at_least > MOST_GROUPS => Outliers::Unclear,
                () if growth >= CLEAR => Outliers::Few,
                () if steps < most_steps(graph, 2) => continue,
                () if would_show => Outliers::Faint,
                () => Outliers::Unclear,
            };
            return Ok(Self { outliers, noise_edge: 2.0 * sigma, at_least, guess });
        }
    }
}

/// Whether `k` clusters leave nothing above the noise unexplained.
pub fn leaves_only_noise(
    graph: &Graph,
    labels: &[u32],
    k: usize,
    seed: u64,
    context: &Context,
) -> Result<bool, Stopped> {
    context.begin("checking the remainder", None);
    // Noise goes as 1/√d, so the groups within a dense cluster could hide under the noise of a sparse one. Scaling each
    // cluster's degrees gives them all the same noise.
    let (labels, mut masses) = (&labels[graph.owned()], degrees(graph));
    let mut totals = vec![[0.0; 2]; k];
    for (&label, &degree) in labels.iter().zip(&masses) {
        let [nodes, volume] = &mut totals[label as usize];
        (*nodes, *volume) = (*nodes + 1.0, *volume + f64::from(degree));
    }
    context.sum(totals.as_flattened_mut());
    let mean = graph.arc_count() as f64 / graph.node_count() as f64;
    let scales: Vec<f32> =
        totals.iter().map(|[nodes, volume]| (mean * nodes / volume).sqrt() as f32).collect();
    masses.iter_mut().zip(labels).for_each(|(mass, &label)| *mass *= scales[label as usize]);

    let mut rest =
        Walk::<2>::random_within(WalkInputs { graph, degrees: &masses, context }, labels, k, !seed);
    // Each cluster's noise crosses its edge by about its size to the power −⅔ (Tracy and Widom), and the worst one counts.
    let finite_size = 1.0 + 3.0 * (k as f64 / graph.node_count() as f64).powf(2.0 / 3.0);
    let sigma = SLACK * finite_size * rest.first_step();
    while rest.growth() <= QUIET {
        if UNLUCKY * gain(2.0 * WEAKEST / SLACK, 1.0, rest.steps()).powi(2) >= QUIET * rest.energies[0] {
            return Ok(true);
        }
        context.proceed()?;
        rest.step(sigma);
    }
    Ok(false)
}
