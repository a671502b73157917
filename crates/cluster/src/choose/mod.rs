//! Choosing the number of clusters of a connected graph.

mod noise;
mod walk;

use eigencut_graph::Graph;
use eigencut_runtime::Context;
use serde::Serialize;

use self::noise::NoiseScale;
pub use self::noise::{has_more_groups, looks_random};
use self::walk::Walk;
use crate::refine::Fit;
use crate::sketch::{self, plain_groups};
use crate::{Error, Method, Options, pass_cost};

/// Up to this [`pass_cost`], the walk's spectrum is cheap. Beyond, a sketch is worth trying.
const SMALL: usize = 600_000;
/// A gap is measured against the mean of this many that follow it.
const FOLLOWERS: usize = 4;

/// The number of clusters, and the evidence for it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Choice {
    /// The number chosen.
    pub k: usize,
    /// Leading eigenvalues of the normalised Bethe Hessian, or of the walk if a sketch found k, on a scale at which noise ends at 1.
    pub eigenvalues: Vec<f64>,
    /// How many of them stand above the noise.
    pub above_noise: usize,
    /// Whether the eigenvalues went on above the noise, past those that were examined.
    pub capped: bool,
    /// Other plausible numbers, the clearest first.
    pub alternatives: Vec<usize>,
}

/// In a block model the eigenvalues above the noise end at a clear gap, and their count is k. In a real graph they
/// run smoothly into the noise, and the clearest level further up says more, if there is one.
///
/// `has_peers` says that the graph is one of several large components.
pub fn choose(graph: &Graph, has_peers: bool, options: &Options, context: &Context) -> Result<Choice, Error> {
    let (graph, is_small) = (&graph.without_loops().with_unit_mean_weight(), pass_cost(graph) <= SMALL);
    if !is_small
        && options.method != Method::Bethe
        && sketch::is_allowed(options)
        && let Some(groups) = plain_groups(graph, options, context)?
        && !has_groups_in_a_core(graph, &groups.fit, options, context)?
    {
        let k = groups.eigenvalues.len();
        let eigenvalues = groups.eigenvalues.iter().map(|value| value / groups.noise_edge).collect();
        return Ok(Choice { k, eigenvalues, above_noise: k, capped: false, alternatives: Vec::new() });
    }
    let scale = NoiseScale::new(graph, options, context);
    let (eigenvalues, capped) = scale.through_noise()?;
    let above_noise = eigenvalues.partition_point(|&value| value > scale.threshold);
    // Where the list ends short of the noise, the edge of the noise stands in for it.
    let edge = eigenvalues.last().map_or(1.0, |last| last.min(1.0));
    let value = |index: usize| eigenvalues.get(index).copied().unwrap_or(edge);
    let examined = if capped { above_noise.saturating_sub(FOLLOWERS + 1) } else { above_noise };
    let mut levels: Vec<usize> = (2..=examined).collect();
    levels.sort_by(|&a, &b| clarity(value, b).total_cmp(&clarity(value, a)));

    let walk = if is_small { Walk::new(graph, options, context)? } else { Walk::default() };
    let count = (!capped).then_some(above_noise.max(1));
    // Near the Kesten–Stigum bound all the groups' eigenvalues are close to the noise, and no gap is wide.
    let is_clean =
        |k: usize| k == 1 || value(1) < 1.15 || clarity(value, k) >= 5.0 && value(k - 1) - value(k) >= 0.03;
    let is_coarse = |k: usize| clarity(value, k) >= 3.0 && value(k) <= 0.95 * value(k - 1);
    // In a long mesh, what stands above the noise is mere neighbourhoods. Beside other components, it is one cluster.
    let is_strand = walk.is_elongated() && 3 * above_noise * graph.arc_count() > graph.node_count().pow(2);
    let by_preference = [
        walk.jump(4.5, 0.5),
        walk.cliques(),
        (has_peers && is_strand).then_some(1),
        count.and_then(|count| walk.further(count)),
        count.filter(|&k| is_clean(k)),
        walk.jump(2.5, 0.5),
        levels.iter().copied().find(|&k| is_coarse(k)),
        // So slight a jump tells only in a mesh, which the walk is slow to cross.
        walk.jump(1.3, 0.9),
        count,
        levels.first().copied(),
    ];
    let k = by_preference.into_iter().flatten().next().unwrap_or(1);

    let mut alternatives = Vec::new();
    let clear = levels.iter().copied().filter(|&other| clarity(value, other) >= 2.5).take(3);
    for other in clear.chain(count.filter(|&count| count > 1)) {
        if other != k && !alternatives.contains(&other) {
            alternatives.push(other);
        }
    }
    Ok(Choice { k, eigenvalues, above_noise, capped, alternatives })
}

/// A cluster of high degree has less noise than the whole graph, under whose noise its own groups could hide.
fn has_groups_in_a_core(
    graph: &Graph,
    fit: &Fit,
    options: &Options,
    context: &Context,
) -> Result<bool, Error> {
    let (degrees, n) = (fit.model.mean_degrees(), graph.node_count());
    for core in (0..degrees.len()).filter(|&core| degrees[core] > 1.1 * graph.arc_count() as f64 / n as f64) {
        let nodes: Vec<u32> =
            (0..n as u32).filter(|&node| fit.labels[node as usize] == core as u32).collect();
        if has_more_groups(&graph.subgraph(&nodes), 1, options, context)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The gap after the k-th value, over the mean of the gaps that follow.
fn clarity(value: impl Fn(usize) -> f64, k: usize) -> f64 {
    (value(k - 1) - value(k)) / ((value(k) - value(k + FOLLOWERS)) / FOLLOWERS as f64 + 1e-4)
}
