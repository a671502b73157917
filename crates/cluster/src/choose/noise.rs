//! Which eigenvalues stand above what a random graph would show.

use eigencut_eigen::{Accuracy, Density, Error as SolverError, Limit, Which, survey};
use eigencut_graph::Graph;
use eigencut_runtime::Context;

use super::FOLLOWERS;
use crate::bethe::Bethe;
use crate::refine::Noise;
use crate::spectrum::{Spectrum, Wanted};
use crate::{Error, Method, Options, pass_cost};

/// Up to this many nodes, nothing can stand out from noise.
const TINY: usize = 24;
/// The most eigenvalues that are examined.
const MOST: usize = 256;
/// The number examined when a survey shows that far more than [`MOST`] lie above the noise.
const COARSE: usize = 56;
/// An eigenvalue just above the noise takes long to emerge, and a looser tolerance would be met without it.
const FINE: f64 = 1e-4;
/// The budget of one solve, in arcs times vectors times iterations, and the iterations that it gets regardless.
const EFFORT: usize = 20_000_000_000;
const LEAST_ITERATIONS: usize = 36;

/// Whether eigenvalue k + 1 is well above the noise too.
pub fn has_more_groups(graph: &Graph, k: usize, options: &Options, context: &Context) -> Result<bool, Error> {
    let scale = NoiseScale::new(graph, options, context);
    Ok(scale.leading(k + 1, 5e-3)?.get(k).is_some_and(|&value| value > 1.05 * scale.threshold))
}

/// Whether no eigenvalue but the first is above the noise, in a graph large enough to tell.
pub fn looks_random(graph: &Graph, options: &Options, context: &Context) -> Result<bool, Error> {
    let scale = NoiseScale::new(graph, options, context);
    if graph.node_count() <= TINY || scale.bethe.radius == 1.0 {
        return Ok(false);
    }
    let is_noise = |values: Vec<f64>| values.get(1).is_none_or(|&second| second <= scale.threshold);
    Ok(is_noise(scale.leading(2, 1e-2)?) && is_noise(scale.leading(2, FINE)?))
}

/// The spectrum of the normalised Bethe Hessian, on the scale at which noise ends at 1.
pub struct NoiseScale<'a> {
    bethe: Bethe,
    /// Where the noise ends before scaling. It is below 1 in a dense graph, whose entries vary less.
    edge: f64,
    /// Noise crosses 1 by about n^−⅔ (Tracy and Widom), from a mean that lies O(1/n) below it.
    pub threshold: f64,
    options: &'a Options<'a>,
    context: &'a Context<'a>,
}

impl<'a> NoiseScale<'a> {
    pub fn new(graph: &Graph, options: &'a Options<'a>, context: &'a Context<'a>) -> Self {
        let (graph, n) = (graph.without_loops().with_unit_mean_weight(), graph.node_count() as f64);
        let threshold = 1.0 + (1.2 * n.powf(-2.0 / 3.0) - 2.2 / n).max(0.0);
        Self {
            bethe: Bethe::new(&graph, context),
            edge: Noise::of(&graph, context).own_share.sqrt(),
            threshold,
            options,
            context,
        }
    }

    /// Up to `count` leading values. On a large graph the solve ends when its budget is spent. The values are then
    /// lower bounds, and those that have not left the noise say nothing, so they are dropped.
    fn leading(&self, count: usize, tolerance: f64) -> Result<Vec<f64>, Error> {
        let Self { bethe, context, .. } = self;
        let work = pass_cost(&bethe.couplings);
        let options = Options {
            max_iterations: (EFFORT / (work * count.max(16))).max(LEAST_ITERATIONS),
            ..*self.options
        };
        let which = if options.method == Method::Bethe { Which::Magnitude } else { Which::Largest };
        let wanted = Wanted { count, spare: 0, which, accuracy: Accuracy::Residual(tolerance) };
        let scaled = |value: &f64| if which == Which::Magnitude { value.abs() } else { *value } / self.edge;
        match Spectrum::solve(
            &bethe.operator(context),
            || bethe.operator(context),
            &wanted,
            &options,
            context,
        ) {
            Err(Error::Solver(SolverError::NotConverged(reached))) if reached.limit == Limit::Iterations => {
                Ok(reached.values.iter().map(scaled).take_while(|&value| value > self.threshold).collect())
            }
            spectrum => Ok(spectrum?.values.iter().take(count).map(scaled).collect()),
        }
    }

    /// The leading eigenvalues, down to a few within the noise if they can be had, and whether there are more
    /// above the noise than were examined.
    pub fn through_noise(&self) -> Result<(Vec<f64>, bool), Error> {
        if self.bethe.radius == 1.0 {
            return Ok((Vec::new(), false));
        }
        self.context.begin("choosing k", None);
        let Density { nodes, counts } =
            survey(&self.bethe.operator::<f32>(self.context), self.options.seed, self.context)?;
        let expected: f64 = nodes
            .iter()
            .zip(counts)
            .filter(|(node, _)| **node / self.edge > self.threshold)
            .map(|(_, count)| count)
            .sum();
        let most =
            if expected > 2.0 * MOST as f64 { COARSE } else { MOST }.min(self.bethe.couplings.node_count());
        let mut count = (expected + 2.0 * expected.sqrt()) as usize + FOLLOWERS + 1;
        loop {
            count = count.min(most);
            let values = self.leading(count, FINE)?;
            let above = values.partition_point(|&value| value > self.threshold);
            if count == most || values.len() < count || above + FOLLOWERS < count {
                return Ok((values, above == count));
            }
            count = if above < count { count + FOLLOWERS } else { 2 * count };
        }
    }
}
