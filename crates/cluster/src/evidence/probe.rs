//! What a few filtered random vectors tell of the eigenvalues above the noise.

use eigencut_graph::Graph;
use eigencut_runtime::{Context, Stopped};
use serde::Serialize;

use crate::spectral::spectrum::is_spread;
use crate::spectral::walk::{Walk, gain};

/// Outliers have come clear when the vectors have this many times the energy that noise alone would leave them.
pub const CLEAR: f64 = 30.0;
/// The least factor by which an eigenvector gains on the noise in each step, if it is to come clear.
const LEAST_GAIN: f64 = 1.8;
/// More outliers are a crowd.
const CROWD: usize = 256;
/// Up to this growth of the energy, uneven degrees may be the cause.
const ERRATIC: f64 = 2.0;
/// Nothing is ruled out unless an eigenvalue of 1 would have come clear this many times over.
const MARGIN: f64 = 200.0;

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
    /// Whether they sit on a few nodes, as those of the trees that dangle from a sparse graph do.
    pub is_localized: bool,
}

/// The steps in which one group of the least gain would come clear.
pub fn most_steps(graph: &Graph) -> usize {
    (CLEAR * graph.node_count() as f64).sqrt().log(LEAST_GAIN) as usize
}

impl Probe {
    /// Whether a sketch is likely to find groups.
    pub fn has_groups(self) -> bool {
        self.outliers == Outliers::Few && !self.is_localized
    }

    /// Takes the first steps of a `walk`, until the outliers show.
    pub fn of<const W: usize>(graph: &Graph, walk: &mut Walk<W>, context: &Context) -> Result<Self, Stopped> {
        context.begin("probing", None);
        let sigma = walk.first_step();
        loop {
            context.proceed()?;
            walk.step(sigma);
            if let Some(probe) = Self::so_far(graph, walk, sigma) {
                return Ok(probe);
            }
        }
    }

    fn so_far<const W: usize>(graph: &Graph, walk: &Walk<W>, sigma: f64) -> Option<Self> {
        // Each outlier adds its gain squared to the energy, and no eigenvalue exceeds 1.
        let (steps, growth) = (walk.steps(), walk.growth());
        let excess = |step: usize| walk.energies[step] - walk.energies[0];
        let copies = if graph.kind().rows().is_some() { 2.0 } else { 1.0 };
        let count_at = |value: f64| (excess(steps) / copies / gain(value, sigma, steps).powi(2)) as usize;
        let ratio = (excess(steps) / excess(steps - 1).abs()).sqrt();
        let (at_least, guess) = (count_at(1.0), count_at((sigma * (ratio + ratio.recip())).min(1.0)));
        let would_show = gain(1.0, sigma, steps).powi(2) > MARGIN * CLEAR * walk.energies[0];
        let outliers = match () {
            // Weights beyond the range of `f32` give NaN.
            () if growth.is_nan() || growth > ERRATIC && steps == 2 => Outliers::Local,
            () if growth > ERRATIC && at_least > CROWD => Outliers::Unclear,
            () if growth >= CLEAR => Outliers::Few,
            () if steps < most_steps(graph) => return None,
            () if would_show => Outliers::Faint,
            () => Outliers::Unclear,
        };
        let is_localized = outliers == Outliers::Few && !is_spread(walk.support(0..W), graph.node_count(), 1);
        Some(Self { outliers, noise_edge: 2.0 * sigma, at_least, guess, is_localized })
    }
}
