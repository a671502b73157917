//! Confidence without a model: the chance that a node would stay with its cluster if the graph were observed again.
//!
//! A node leaves either with the piece around it, or by itself. The first is measured, by merging a level of small pieces again with
//! its weights resampled. The second follows from the node's margin, its own cluster's pull over the strongest other.

use eigencut_runtime::{Accumulator, Accumulators, Context, Stopped, keyed_bits, keyed_uniform};
use rayon::prelude::*;

use crate::candidate::Ending;
use crate::hierarchy::{Hierarchy, Level, Rules};
use crate::labels::{by_label, compose};
use crate::model::join::{self, Partners};

/// The level that is resampled has at most this share of the arcs. The pieces of a coarser one hold most of the first run's
/// choices, so that merging them again agrees with it far too well.
const ARC_SHARE: usize = 6;
/// So many arcs take some milliseconds, and are always affordable.
const FEW_ARCS: usize = 1 << 16;
/// The fewest and the most replicates. Together they have at most a third of the graph's arcs, unless it is small.
const REPLICATES: [usize; 2] = [2, 8];
/// A piece's own replicates are few, so the mean of its cluster counts as this many more.
const CLUSTER_WEIGHT: f64 = 2.0;
/// The standard deviation of a unit weight. It is about that of seeing the graph twice, each time without a twentieth of
/// its edges.
const NOISE: f64 = 0.3;
/// The log-odds that a node stays with its piece: at a margin of zero, and for each standard deviation of margin. They
/// were fitted to reruns on real networks without a twentieth of their edges.
const ODDS_AT_A_TIE: f64 = 0.8;
const ODDS_SLOPE: f64 = 2.5;

/// Each node's confidence, and the number of replicates. `labels` are below `k`, and are about what `hierarchy` gives under these
/// `rules` and with this `ending`.
pub fn confidence(
    hierarchy: &Hierarchy,
    labels: &[u32],
    k: usize,
    rules: &Rules,
    ending: Ending,
    context: &Context,
) -> Result<(Vec<f32>, usize), Stopped> {
    context.begin("weighing confidence", None);
    let (finest, arcs) = (&hierarchy.levels[0], |level: &Level| level.graph.arc_count());
    let affordable = (arcs(finest) / ARC_SHARE).max(FEW_ARCS);
    let coarsest = hierarchy.at_scale(rules.scale).min(if let Ending::Fixed = ending {
        hierarchy.with_pieces(k)
    } else {
        usize::MAX
    });
    let index = hierarchy.levels.partition_point(|level| arcs(level) > affordable).max(1).min(coarsest);
    let level = if index == 0 { finest.whole() } else { hierarchy.levels[index].clone() };
    let pieces = hierarchy.labels(index);
    let homes = majorities(&pieces, labels, level.len(), |_| 1);

    let stays = |replicate: usize| {
        let (rules, context) =
            (Rules { seed: keyed_bits(!rules.seed, replicate), ..*rules }, &context.alone());
        let again = Hierarchy::new(resampled(&level, rules.seed), &rules, context)?;
        let clusters = clusters(&again, k, &rules, ending, context)?;
        let size = |piece: usize| level.sizes[piece];
        let clusters = match ending {
            Ending::Grouped => compose(&clusters, &majorities(&clusters, &homes, level.len(), size)),
            _ => clusters,
        };
        let heirs = majorities(&homes, &clusters, k, size);
        Ok(homes.iter().zip(clusters).map(|(&home, cluster)| heirs[home as usize] == cluster).collect())
    };
    let replicates =
        (2 * ((affordable / 2).max(4 * FEW_ARCS) / arcs(&level).max(1))).clamp(REPLICATES[0], REPLICATES[1]);
    let stays: Vec<Vec<bool>> =
        (0..replicates).into_par_iter().with_max_len(1).map(stays).collect::<Result<_, Stopped>>()?;
    let of_pieces = smoothed(&level, &homes, k, &stays);
    Ok((
        of_nodes(finest, labels, k, rules.scale, |node| of_pieces[pieces[node] as usize], context),
        replicates,
    ))
}

fn clusters(
    hierarchy: &Hierarchy,
    k: usize,
    rules: &Rules,
    ending: Ending,
    context: &Context,
) -> Result<Vec<u32>, Stopped> {
    if let Ending::Fixed = ending {
        return hierarchy.cut(k, rules, context);
    }
    let (labels, count) = hierarchy.partition(hierarchy.parents.len(), rules, context)?;
    let Ending::Shortened(noise) = ending else { return Ok(labels) };
    let counts = hierarchy.levels[0].merged(&labels, count).counts();
    Ok(compose(&labels, &join::shortest(counts, noise, Partners::Neighbors, context)?.parents))
}

/// The chance that each piece stays, from whether it did in each replicate. The mean of the whole graph stands in for a third of the
/// replicates that were not affordable.
fn smoothed(level: &Level, homes: &[u32], k: usize, stays: &[Vec<bool>]) -> Vec<f32> {
    let replicates = stays.len() as f64;
    let share = |piece: usize| stays.iter().filter(|stays| stays[piece]).count() as f64 / replicates;
    let size = |piece: usize| f64::from(level.sizes[piece]);
    let (staying, sizes) = (by_label(homes, k, |piece| size(piece) * share(piece)), by_label(homes, k, size));
    let (overall, missing) =
        (staying.iter().sum::<f64>() / level.nodes(), (REPLICATES[1] as f64 - replicates) / 3.0);
    let chance = |(piece, &home): (usize, &u32)| {
        let of_cluster = staying[home as usize] / sizes[home as usize];
        (replicates * share(piece) + CLUSTER_WEIGHT * of_cluster + missing * overall)
            / (replicates + CLUSTER_WEIGHT + missing)
    };
    homes.iter().enumerate().map(chance).map(|chance| chance as f32).collect()
}

/// The level with noise on its weights, whose variance follows the weight as that of a count does.
fn resampled(level: &Level, seed: u64) -> Level {
    let graph = level.graph.map_weights(|u, v, weight| {
        let normal = 12f64.sqrt() * (keyed_uniform(seed, u * level.len() + v) - 0.5);
        weight * (1.0 + NOISE * normal / weight.max(1.0).sqrt())
    });
    Level { graph, ..level.clone() }
}

/// For each group below `count`, the label that most of its weight has, if one has over half (Boyer and Moore).
fn majorities(groups: &[u32], labels: &[u32], count: usize, weight: impl Fn(usize) -> u32) -> Vec<u32> {
    let mut leaders = vec![(0, 0i64); count];
    for (index, (&group, &label)) in groups.iter().zip(labels).enumerate() {
        let (leader, lead) = &mut leaders[group as usize];
        *lead += if *leader == label { 1 } else { -1 } * i64::from(weight(index));
        if *lead < 0 {
            (*leader, *lead) = (label, -*lead);
        }
    }
    leaders.into_iter().map(|(leader, _)| leader).collect()
}

/// The chance that each node's piece stays, times the chance that the node stays with it.
fn of_nodes(
    finest: &Level,
    labels: &[u32],
    k: usize,
    scale: f64,
    of_piece: impl Fn(usize) -> f32 + Sync,
    context: &Context,
) -> Vec<f32> {
    let (graph, volumes, accumulators) = (&finest.graph, finest.totals(labels, k).0, Accumulators::new(k));
    let mut confidence = vec![0.0; graph.owned().len()];
    graph.csr().map_spans(graph.owned(), &mut confidence, 1, |span, confidence| {
        let nodes: Vec<u32> = (span.start as u32..span.end as u32).collect();
        let rate = |node: usize, links: &mut Accumulator| {
            let (own, volume) = (labels[node], finest.volumes[node]);
            let (friends, price, mut rival) = (links.get(own), volume / scale, (f64::MIN, 0.0));
            let enemies = finest.against.iter().flat_map(|against| against.between.edges(node));
            enemies.for_each(|(other, weight)| links.lower(labels[other], weight));
            let inside = links.get(own);
            links.drain(|cluster, weight| {
                let pull = weight - price * volumes[cluster as usize];
                rival = if cluster != own && pull > rival.0 { (pull, weight) } else { rival };
            });
            let staying = inside - price * (volumes[own as usize] - volume);
            let margin = if rival.1 > 0.0 { staying - rival.0 } else { inside };
            let deviation = ((friends + rival.1.max(0.0)) * graph.degree(node)
                / graph.arcs(node).len().max(1) as f64)
                .sqrt()
                .max(f64::MIN_POSITIVE);
            let odds = ODDS_AT_A_TIE + ODDS_SLOPE * margin / deviation;
            confidence[node - span.start] = of_piece(node) / (1.0 + (-odds as f32).exp());
        };
        accumulators.with(|links| graph.sum_by_label(&nodes, labels, links, |_| {}, rate));
    });
    context.gather_vec(confidence)
}
