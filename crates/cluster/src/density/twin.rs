//! Whether points in many dimensions could be one round cloud.
//!
//! There, density cannot be estimated, and other groups fill the view of a valley. But fewer edges cross it than would cross a
//! Gaussian cloud of the same covariance.

use eigencut_graph::Graph;
use eigencut_points::{Cloud, thinned};
use eigencut_runtime::Context;

use crate::Error;
use crate::hierarchy::{Hierarchy, Level, Rules};

/// The points that are compared: enough for each patch to hold two lists of neighbours, within these bounds.
const FOR_EACH_PATCH: usize = 40;
const SAMPLE: [usize; 2] = [400, 2000];
/// What modularity falls short of 1 is at least this share of the twin's in a cube, and more in rounder clouds. Images and texts of
/// several kinds have 0.25 to 0.7.
const IN_A_CUBE: f64 = 0.75;
/// In a sample of n points, chance lowers it by less than this over √n.
const BY_CHANCE: f64 = 2.7;

/// `nodes` make up this many `patches`.
pub fn is_like_one_cloud(
    cloud: &Cloud,
    nodes: &[u32],
    patches: usize,
    context: &Context,
) -> Result<bool, Error> {
    let mut sample = thinned(nodes, (FOR_EACH_PATCH * patches).clamp(SAMPLE[0], SAMPLE[1]));
    sample.retain(|&node| cloud.sites[node as usize].mass > 0.0);
    let least = IN_A_CUBE.min(1.0 - BY_CHANCE / (sample.len() as f64).sqrt());
    if least <= 0.0 {
        return Ok(true);
    }
    let shortfall = |graph: Graph| {
        let finest = Level::finest(&graph, context);
        let rules = Rules::free(finest.volume(), 0);
        let hierarchy = Hierarchy::new(finest.clone(), &rules, context)?;
        let (labels, k) = hierarchy.partition(hierarchy.parents.len(), &rules, context)?;
        Ok::<_, Error>(1.0 - finest.merged(&labels, k).modularity())
    };
    let [own, twin] = cloud.graph_and_twin(&sample)?.map(shortfall);
    let (own, twin) = (own?, twin?);
    Ok(own > least * twin)
}
