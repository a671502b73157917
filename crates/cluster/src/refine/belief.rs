//! Belief propagation in the block model, with its parameters learnt along the way (Decelle, Krzakala, Moore
//! and Zdeborová).
//!
//! A node's margin overstates its certainty, because its neighbours' labels were fitted to it. Here a neighbour
//! passes on what it would believe without this node, and the results are calibrated probabilities.
//! Where a partition is clear, only the few uncertain nodes take part.

use eigencut_graph::Graph;
use eigencut_runtime::{Context, Stopped};
use rayon::prelude::*;

use super::assigned::Assigned;
use super::climb::Fit;
use super::network::Network;

/// A node with this margin is taken as certain, provided that most nodes are.
const CERTAIN: f32 = 12.0;
/// The most numbers in the messages of one direction.
const MAX_MESSAGES: usize = 1 << 25;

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
    let width = if k <= 8 { k.next_power_of_two() } else { k.next_multiple_of(16) };
    let (active, is_complete) = uncertain_nodes(graph, &fit.margins, width, context);
    let posteriors = match width {
        ..=2 => Network::<2>::new(graph, &fit, &active, context).settle()?,
        4 => Network::<4>::new(graph, &fit, &active, context).settle()?,
        8 => Network::<8>::new(graph, &fit, &active, context).settle()?,
        _ => Network::<16>::new(graph, &fit, &active, context).settle()?,
    };
    let posteriors = || active.iter().map(|&node| node as usize).zip(posteriors.chunks_exact(width.max(2)));
    let likeliest = |posterior: &[f32]| crate::argmax(posterior[..k].iter().map(|&p| p.into()));

    // Without structure every node believes the prior, and the likeliest cluster is the largest for all of them.
    let Fit { mut labels, margins, model, .. } = fit;
    let mut masses = vec![0.0; k];
    let mut sureness = 0.0;
    for (_, posterior) in posteriors() {
        masses.iter_mut().zip(posterior).for_each(|(mass, &p)| *mass += f64::from(p));
        sureness += f64::from(posterior[likeliest(posterior)]);
    }
    let blind = masses.iter().copied().fold(0.0, f64::max);
    let is_blind = active.len() == n && sureness - blind < 0.1 * (n as f64 - blind);

    if may_move && !is_blind {
        // A cluster that the model would all but dissolve keeps its nodes, since k is given.
        let mut staying = model.sizes.clone();
        posteriors().for_each(|(node, posterior)| {
            staying[labels[node] as usize] -= f64::from(likeliest(posterior) != labels[node] as usize)
        });
        for (node, posterior) in posteriors() {
            let (own, best) = (labels[node] as usize, likeliest(posterior));
            if staying[own] > 0.1 * model.sizes[own] && posterior[best] > posterior[own] + 1e-3 {
                labels[node] = best as u32;
            }
        }
    }
    let mut confidence: Vec<f32> = margins.par_iter().map(|margin| 1.0 / (1.0 + (-margin).exp())).collect();
    posteriors().for_each(|(node, posterior)| confidence[node] = posterior[labels[node] as usize]);
    Ok(Beliefs { labels, confidence, is_blind, is_complete })
}

/// The nodes that take part, and whether they are all that should.
fn uncertain_nodes(graph: &Graph, margins: &[f32], width: usize, context: &Context) -> (Vec<u32>, bool) {
    let below = |limit: f32| {
        (0..margins.len() as u32)
            .into_par_iter()
            .filter(|&node| margins[node as usize] < limit)
            .collect::<Vec<u32>>()
    };
    let cost = |nodes: &[u32]| {
        nodes.len() + context.count(nodes.par_iter().map(|&node| graph.arcs(node as usize).len()).sum())
    };
    let (whole, uncertain) = (graph.arc_count() + margins.len(), below(CERTAIN));
    let clear = 10 * uncertain.len() <= margins.len();
    if !clear && whole * width <= MAX_MESSAGES {
        return (below(f32::INFINITY), true);
    }
    let mut nodes = uncertain;
    if cost(&nodes) * width <= MAX_MESSAGES {
        return (nodes, clear);
    }
    nodes.par_sort_by(|&a, &b| margins[a as usize].total_cmp(&margins[b as usize]));
    nodes.truncate(nodes.len() * (MAX_MESSAGES / width) / cost(&nodes));
    nodes.par_sort_unstable();
    (nodes, false)
}
