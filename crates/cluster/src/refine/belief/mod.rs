//! Belief propagation in the block model, with its parameters learnt along the way (Decelle, Krzakala, Moore
//! and Zdeborová).
//!
//! A node's margin overstates its certainty, because its neighbours' labels were fitted to it. Here a neighbour
//! passes on what it would believe without this node, and the results are calibrated probabilities.
//! Where a partition is clear, only the few uncertain nodes take part.

mod affinities;
mod network;
mod sweep;

use std::hint::select_unpredictable;

use eigencut_graph::Graph;
use eigencut_runtime::{Context, Stopped, parallel};
use rayon::prelude::*;

use self::affinities::FEW;
use self::network::Network;
use super::assigned::Assigned;
use super::climb::Fit;

/// A node with this margin is taken as certain, provided that most nodes are.
const CERTAIN: f32 = 12.0;
/// Where all the arcs would take over some milliseconds, so is one that is wrong once in a thousand.
const SURE: f32 = 7.0;
const SMALL: usize = 100_000;
/// The most numbers in the messages of one direction. Both together then take 1 GB.
const MAX_MESSAGES: usize = 1 << 28;

/// Labels, and the probability that each is right.
#[derive(Clone, Debug)]
pub struct Beliefs {
    /// The cluster of each node.
    pub labels: Vec<u32>,
    /// Its posterior probability.
    pub confidence: Vec<f32>,
    /// Whether every node came to believe the prior, so that the model tells the clusters nothing.
    pub is_blind: bool,
    /// Whether all the uncertain nodes took part. If not, confidence is too high.
    pub is_complete: bool,
}

/// Works out each node's confidence. If `may_move`, nodes also go to their most probable clusters.
pub fn propagate(graph: &Graph, fit: Fit, may_move: bool, context: &Context) -> Result<Beliefs, Stopped> {
    let (n, k) = (graph.node_count(), fit.model.k());
    if let Some(part) = Assigned::of(graph, &fit.labels, k) {
        let own = propagate(&part.graph, Fit { labels: part.pick(&fit.labels), ..fit }, may_move, context)?;
        let (labels, confidence) = (part.put(own.labels, fit.labels), part.put(own.confidence, vec![0.0; n]));
        return Ok(Beliefs { labels, confidence, ..own });
    }
    context.begin("weighing confidence", None);
    // With two layers, the work on a message grows as k squared.
    let dearness = if graph.kind().has_layers() { k.div_ceil(FEW) } else { 1 };
    let (active, is_complete) = uncertain_nodes(graph, &fit.margins, MAX_MESSAGES / (k * dearness), context);
    let posteriors = Network::new(graph, &fit, &active, context).settle()?;
    let of_row = |row: usize| crate::labels::argmax(posteriors.row(row).iter().map(|&p| p.into()));
    let likeliest: Vec<usize> = (0..active.len()).into_par_iter().with_min_len(4096).map(of_row).collect();

    // For each cluster its expected size and the nodes that would leave it, and at the end the nodes expected to be right.
    let Fit { mut labels, margins, model, .. } = fit;
    let totals = parallel::sums(0..active.len(), 1 << 14, 2 * k + 1, &|rows, totals| {
        for row in rows {
            let (posterior, own) = (posteriors.row(row), labels[active[row] as usize] as usize);
            totals.iter_mut().zip(posterior).for_each(|(size, &p)| *size += f64::from(p));
            totals[k + own] += f64::from(likeliest[row] != own);
            totals[2 * k] += f64::from(posterior[likeliest[row]]);
        }
    });
    // Without structure every node believes the prior, and the likeliest cluster is the largest for all of them.
    let blind = totals[..k].iter().copied().fold(0.0, f64::max);
    let is_blind = active.len() == n && totals[2 * k] - blind < 0.1 * (n as f64 - blind);

    // A cluster that the model would all but dissolve keeps its nodes, since k is given.
    let may_leave =
        Vec::from_iter((0..k).map(|r| may_move && !is_blind && totals[k + r] < 0.9 * model.sizes[r]));
    let mut confidence: Vec<f32> = margins.par_iter().map(|margin| 1.0 / (1.0 + (-margin).exp())).collect();
    for (row, (&node, best)) in active.iter().zip(likeliest).enumerate() {
        let (posterior, own) = (posteriors.row(row), labels[node as usize] as usize);
        let label =
            select_unpredictable(may_leave[own] & (posterior[best] > posterior[own] + 1e-3), best, own);
        (labels[node as usize], confidence[node as usize]) = (label as u32, posterior[label]);
    }
    Ok(Beliefs { labels, confidence, is_blind, is_complete })
}

/// The nodes that take part, and whether they are all that should. Each node counts as one more arc.
fn uncertain_nodes(graph: &Graph, margins: &[f32], most_arcs: usize, context: &Context) -> (Vec<u32>, bool) {
    let below = |limit: f32| {
        (0..margins.len() as u32)
            .into_par_iter()
            .filter(|&node| margins[node as usize] < limit)
            .collect::<Vec<u32>>()
    };
    let cost = |nodes: &[u32]| {
        nodes.len() + context.count(nodes.par_iter().map(|&node| graph.arcs(node as usize).len()).sum())
    };
    let (whole, mut nodes) = (graph.arc_count() + margins.len(), below(CERTAIN));
    let mut clear = 10 * nodes.len() <= margins.len();
    if !clear && whole > SMALL {
        let fewer = below(SURE);
        clear = 10 * fewer.len() <= margins.len();
        nodes = if clear { fewer } else { nodes };
    }
    if !clear && whole <= most_arcs {
        return (below(f32::INFINITY), true);
    }
    if cost(&nodes) <= most_arcs {
        return (nodes, clear);
    }
    nodes.par_sort_by(|&a, &b| margins[a as usize].total_cmp(&margins[b as usize]));
    nodes.truncate(nodes.len() * most_arcs / cost(&nodes));
    nodes.par_sort_unstable();
    (nodes, false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_certain_nodes_take_part_where_not_all_can() {
        let cycle =
            Graph::from_edges(100, &Vec::from_iter((0..100).map(|node| [node, (node + 1) % 100]))).unwrap();
        let margins = Vec::from_iter((0..100).rev().map(|rank| rank as f32 / 4.0));
        let within = |arcs| uncertain_nodes(&cycle, &margins, arcs, &Context::default());
        assert_eq!(within(300), (Vec::from_iter(0..100), true));
        assert_eq!(within(200), (Vec::from_iter(52..100), false));
        assert_eq!(within(60), (Vec::from_iter(80..100), false));
    }
}
