//! The levels above and below a partition.

use eigencut_graph::{Graph, Kind};
use eigencut_points::NeighborGraph;
use eigencut_runtime::{Context, Stopped};

use super::pieces::Pieces;
use crate::components::Linkage;
use crate::hierarchy::{Hierarchy, Level, Rules, standouts};
use crate::labels::{compose, members, number_by_total};
use crate::metrics::modularity_by_kind;
use crate::model::join::{self, Joined, Partners, mixing};
use crate::model::{Counts, Noise, planted_saving};
use crate::propose::MOST_GROUPS;
use crate::{Clustering, Error, Partition, Route, UNASSIGNED};

/// The least difference in entropy between two levels, in nats: a third more clusters.
const STEP: f64 = 0.3;
/// A link between groups of points that is this many times as long as the one before ends a level.
const LONGER: f32 = 1.5;

/// The nested levels around the clusters, coarsest first.
pub fn levels(
    graph: &Graph,
    points: Option<&NeighborGraph>,
    found: &Clustering,
    pieces: Option<Pieces>,
    seed: u64,
    context: &Context,
) -> Result<Vec<Partition>, Error> {
    context.begin("finding levels", None);
    let (kind, whole) = (graph.kind(), graph.without_loops().with_unit_mean_weight());
    let (finest, noise) = (Level::of_ties(&whole, context), Noise::of(&whole, context));
    let (pieces, homes) = pieces.map(|pieces| pieces.within(&found.labels)).unzip();
    let homes = homes.as_ref().unwrap_or(&found.labels);
    let finest = pieces.as_ref().map_or(finest.clone(), |pieces| finest.merged(&pieces.labels, pieces.count));
    let of_nodes = |labels: Vec<u32>| match &pieces {
        Some(pieces) => compose(&pieces.labels, &labels),
        None => labels,
    };
    // From the labels of the pieces.
    let partition = |mut labels: Vec<u32>, level: &Level, chosen: bool| {
        labels
            .iter_mut()
            .zip(homes)
            .filter(|piece| *piece.1 == UNASSIGNED)
            .for_each(|piece| *piece.0 = UNASSIGNED);
        let k = number_by_total(&mut labels, level.len(), |piece| finest.sizes[piece] as usize).len();
        let labels = of_nodes(labels);
        let modularity = if kind == Kind::Undirected {
            level.modularity()
        } else {
            modularity_by_kind(&whole, &labels, context)
        };
        Partition { labels, k, modularity, chosen }
    };
    // Each unassigned piece stays by itself.
    let mut count = found.sizes.len() as u32;
    let own_label = |&label: &u32| if label == UNASSIGNED { (count, count += 1).0 } else { label };
    let labels: Vec<u32> = homes.iter().map(own_label).collect();
    let chosen = finest.merged(&labels, count as usize);
    let (saving, entropy) = (planted_saving(&chosen.counts(), noise), chosen.entropy());
    let mut levels = vec![partition(labels.clone(), &chosen, true)];
    // Groups that only their directions tell apart do not belong with their neighbours, but with those that are like them.
    if kind == Kind::Directed && levels[0].modularity < 0.1 && (3..=MOST_GROUPS).contains(&(count as usize)) {
        let mut joined = Joined {
            parents: (0..count).collect(),
            counts: Counts::of(&whole, &of_nodes(labels.clone()), count as usize),
        };
        while joined.counts.len() > 2 {
            let k = joined.counts.len().div_ceil(2);
            let next = join::down_to(joined.counts, k, Partners::Any, context)?;
            joined = Joined { parents: compose(&joined.parents, &next.parents), ..next };
            levels.insert(
                0,
                partition(compose(&labels, &joined.parents), &chosen.merged(&joined.parents, k), false),
            );
        }
        levels.retain(|level| level.chosen || level.k > 1);
        return Ok(levels);
    }
    let rules = Rules::free(finest.volume(), seed);
    let between = chosen.graph.with_edges(|r, s| (r.max(s) as usize) < found.sizes.len());
    let mut above = Hierarchy::new(Level { graph: between, ..chosen }, &rules, context)?;
    above.complete(rules.scale, seed, context)?;
    for index in distinct(&above, 1..above.levels.len(), entropy, context)? {
        levels.insert(0, partition(compose(&labels, &above.labels(index)), &above.levels[index], false));
    }
    if let Some(points) = points.filter(|_| above.top().len() > 2) {
        let tops = compose(&labels, &above.labels(above.parents.len()));
        for (parents, k) in by_distance(points, above.top(), &of_nodes(tops.clone()), context)? {
            levels.insert(0, partition(compose(&tops, &parents), &above.top().merged(&parents, k), false));
        }
    }
    levels.retain(|level| level.chosen || level.k > 1);
    if found.trace.route == Route::Merging {
        let below =
            Hierarchy::within(&finest, homes, pieces.as_ref().map(|pieces| pieces.scale), &rules, context)?;
        let is_real = |&index: &usize| {
            below.levels[index].len() > count as usize
                && planted_saving(&below.levels[index].counts(), noise) > saving
        };
        for index in distinct(
            &below,
            (usize::from(pieces.is_none())..below.levels.len()).rev().filter(is_real),
            entropy,
            context,
        )? {
            levels.push(partition(below.labels(index), &below.levels[index], false));
        }
    }
    Ok(levels)
}

/// Coarser labels for the pieces of a `top` level that has no edges, from the finest up. They end where the next link is far longer,
/// or else at wide steps.
fn by_distance(
    NeighborGraph { cloud, nodes, .. }: &NeighborGraph,
    top: &Level,
    labels: &[u32],
    context: &Context,
) -> Result<Vec<(Vec<u32>, usize)>, Error> {
    let groups = Vec::from_iter(members(labels, top.len()).iter().map(|points| compose(points, nodes)));
    let (mut linkage, links) = Linkage::new(cloud, &groups, top.sizes.to_vec(), context)?;
    let (mut lost, mut levels) = (0.0, Vec::new());
    for [link, next] in links.windows(2).map(|pair| [pair[0], pair[1]]) {
        lost += mixing(linkage.sizes(&link).map(f64::from)) / labels.len() as f64;
        linkage.join(&link);
        if lost > if next.distance > LONGER * link.distance { STEP / 4.0 } else { 4.0 * STEP } {
            levels.push((linkage.parents(), linkage.count));
            lost = 0.0;
        }
    }
    Ok(levels)
}

/// Those of the `candidates` that differ from one cluster and from the level before, which at first has this `entropy`.
/// One that stands out need differ less.
fn distinct(
    hierarchy: &Hierarchy,
    candidates: impl Iterator<Item = usize>,
    mut entropy: f64,
    context: &Context,
) -> Result<Vec<usize>, Stopped> {
    let (standouts, mut kept) = (standouts(hierarchy, context)?, Vec::new());
    for index in candidates {
        let own = hierarchy.levels[index].entropy();
        let step = if standouts.iter().any(|standout| standout.index == index) { STEP / 4.0 } else { STEP };
        if own.min((own - entropy).abs()) > step {
            entropy = own;
            kept.push(index);
        }
    }
    Ok(kept)
}
