//! Confidence without a model: the chance that a node would stay with its cluster if the graph were observed again.
//!
//! A node leaves either with the region around it, or by itself. The first is measured, by merging a coarse level again with
//! its weights resampled. The second follows from the node's margin, its own cluster's pull over the strongest other.

use eigencut_runtime::{Accumulator, Accumulators, Context, Stopped};
use rayon::prelude::*;

use crate::merge::{Hierarchy, Level, Rules};
use eigencut_runtime::{keyed_bits, keyed_uniform};

pub const REPLICATES: usize = 6;
/// The level that is resampled has at most this share of the arcs, so that the replicates together cost a fraction of
/// the first run. This many arcs take some milliseconds, and are always affordable.
const ARC_SHARE: usize = 48;
const FEW_ARCS: usize = 1 << 15;
/// The standard deviation of a unit weight. It is about that of seeing the graph twice, each time without a twentieth of
/// its edges.
const NOISE: f64 = 0.3;
/// The log-odds that a node stays with its region: at a margin of zero, and for each standard deviation of margin. They
/// were fitted to reruns on real networks without a twentieth of their edges.
const ODDS_AT_A_TIE: f64 = 1.0;
const ODDS_SLOPE: f64 = 2.0;

/// `labels` are below `k`, and are what `hierarchy` gives under these `rules`. If they came from a steadier method,
/// `drift` is the share of the regions' moves that counts.
pub fn confidence(
    hierarchy: &Hierarchy,
    labels: &[u32],
    k: usize,
    rules: &Rules,
    drift: f32,
    context: &Context,
) -> Result<Vec<f32>, Stopped> {
    context.begin("weighing confidence", None);
    let finest = &hierarchy.levels[0];
    // The replicates together cost a fraction of the first run, or in a small graph some milliseconds.
    let affordable = (finest.graph.arc_count() / ARC_SHARE).max(FEW_ARCS);
    let coarsest = if rules.keeps_count { hierarchy.with_pieces(k) } else { usize::MAX }
        .min(hierarchy.at_scale(rules.scale));
    let index = hierarchy.levels.partition_point(|level| level.graph.arc_count() > affordable).min(coarsest);
    let (pieces, level) = (hierarchy.labels(index), hierarchy.levels[index].whole());
    let homes = majorities(&pieces, labels, level.len(), |_| 1);

    let stays = |replicate: usize| {
        let (seed, context) = (keyed_bits(!rules.seed, replicate), &context.alone());
        let free = Rules { seed, keeps_count: false, ..*rules };
        let again = Hierarchy::new(resampled(&level, seed), &free, context)?;
        let clusters = match rules.keeps_count {
            true => again.cut(k, &free, context)?,
            false => again.partition(again.parents.len(), &free, context)?.0,
        };
        let heirs = majorities(&homes, &clusters, k, |piece| level.sizes[piece]);
        Ok(homes.iter().zip(clusters).map(|(&home, cluster)| heirs[home as usize] == cluster).collect())
    };
    let stays: Vec<Vec<bool>> =
        (0..REPLICATES).into_par_iter().with_max_len(1).map(stays).collect::<Result<_, Stopped>>()?;
    let regional: Vec<f32> = (0..level.len())
        .map(|piece| {
            1.0 - drift * stays.iter().filter(|stays| !stays[piece]).count() as f32 / stays.len() as f32
        })
        .collect();
    Ok(of_nodes(finest, labels, k, rules.scale, |node| regional[pieces[node] as usize], context))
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

/// The chance that each node's region stays, times the chance that the node stays with it.
fn of_nodes(
    finest: &Level,
    labels: &[u32],
    k: usize,
    scale: f64,
    regional: impl Fn(usize) -> f32 + Sync,
    context: &Context,
) -> Vec<f32> {
    let (graph, volumes, accumulators) = (&finest.graph, finest.totals(labels, k).0, Accumulators::new(k));
    let mut confidence = vec![0.0; graph.owned().len()];
    graph.csr().map_spans(graph.owned(), &mut confidence, 1, |span, confidence| {
        let nodes: Vec<u32> = (span.start as u32..span.end as u32).collect();
        let rate = |node: usize, links: &mut Accumulator| {
            let (own, volume) = (labels[node], finest.volumes[node]);
            let (inside, price, mut rival) = (links.get(own), volume / scale, (f64::MIN, 0.0));
            links.drain(|cluster, weight| {
                let pull = weight - price * volumes[cluster as usize];
                rival = if cluster != own && pull > rival.0 { (pull, weight) } else { rival };
            });
            confidence[node - span.start] = regional(node);
            if rival.1 > 0.0 {
                let margin = inside - price * (volumes[own as usize] - volume) - rival.0;
                let score = margin
                    / ((inside + rival.1) * volume / graph.arcs(node).len() as f64)
                        .sqrt()
                        .max(f64::MIN_POSITIVE);
                confidence[node - span.start] /= 1.0 + (-(ODDS_AT_A_TIE + ODDS_SLOPE * score) as f32).exp();
            }
        };
        accumulators.with(|links| graph.sum_by_label(&nodes, labels, links, |_| {}, rate));
    });
    context.gather_vec(confidence)
}
