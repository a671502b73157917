//! Keeping a few very heavy edges from drowning the rest.
//!
//! An edge that outweighs all the others at its two ends is an eigenvector by itself, and real weights often have such
//! tails. So beyond a knee, a weight grows only as its logarithm. Small weights are never touched: in a kernel they are the signal.

use eigencut_eigen::{Block, Operator};
use eigencut_graph::{Graph, Kind, MeanWeight};
use eigencut_runtime::{Buffer, Context, parallel};
use rayon::prelude::*;

use crate::model::Noise;
use crate::{GraphOperator, Matrix};

/// Weights whose variance is above their squared mean have a heavier tail than the exponential's.
const HEAVY_TAILED: f64 = 2.0;
/// The chance that a random walk is back after three steps, over that after two, is above 0.3 in a kernel or a neighbour
/// graph, and near 0 in a sparse graph with random weights.
const TRANSITIVE: f64 = 0.15;
/// Where heavy edges do not support each other, the knee is at a typical node's median weight, or at this rank if higher.
const DEEPEST_RANK: usize = 10;

/// In a similarity matrix, the weight that all pairs share says nothing about the groups. So where nearly every pair has an edge,
/// the least weight of a typical node is taken off. Weights below it keep their order.
pub fn without_baseline(graph: &Graph, context: &Context) -> Graph {
    let pairs = (graph.node_count() as f64).powi(2);
    if graph.kind() != Kind::Undirected
        || graph.weights().is_none()
        || (graph.arc_count() as f64) < 0.9 * pairs
    {
        return graph.clone();
    }
    let least = |node: usize| graph.edges(node).map(|edge| edge.1).reduce(f64::min).unwrap_or(0.0);
    let baseline = typical(context.gather_vec(graph.owned().into_par_iter().map(least).collect()));
    graph.map_weights(|_, _, weight| (weight - baseline).max(0.01 * weight))
}

/// The graph with weights of mean 1, and how many of them were lowered.
pub fn temper(graph: &Graph, context: &Context) -> (Graph, usize) {
    let Some(mean) = graph.mean_weight() else { return (graph.unweighted(), 0) };
    // The knee is at twice the third largest weight at either end. In a kernel that can be all but zero.
    let leading = context
        .gather_vec(graph.owned().into_par_iter().map(|node| largest_and_third(graph, node)).collect());
    let floor = typical(leading.iter().map(|own| own[0]).collect()) / 4.0;
    let knees = Buffer::from_fn(leading.len(), |node| (2.0 * leading[node][1]).max(floor));
    let knees = &knees[..];
    let knee = |node: usize| knees[node];
    let tempered = bend(graph, mean, knee, context);
    // Weights of two kinds vary much too, but they have no tail, so that next to none is beyond its knee.
    let has_tail = 20 * tempered.1 >= graph.node_count()
        && Noise::of(&tempered.0, context).evidence * HEAVY_TAILED <= 1.0;
    if !has_tail || is_transitive(&tempered.0, context) {
        return tempered;
    }
    // Heavy edges that close no triangles would make clusters of mere chance.
    let usual = typical(medians(graph, context));
    bend(graph, mean, |node| usual.min(knee(node)), context)
}

/// An edge's knee is the higher of those of its ends.
fn bend(
    graph: &Graph,
    mean: MeanWeight,
    knee: impl Fn(usize) -> f64 + Sync,
    context: &Context,
) -> (Graph, usize) {
    let bent = |u: usize, v: usize, weight: f64| {
        let knee = knee(u).max(knee(v));
        mean.relative(if weight > knee { knee * (1.0 + weight.ln() - knee.ln()) } else { weight })
    };
    // The heavy arcs, and the weight that they lose.
    let mut totals = parallel::sums(graph.owned(), 1 << 12, 2, &|nodes, totals| {
        for u in nodes {
            let own = knee(u);
            for (v, weight) in
                graph.edges(u).filter(|&(v, weight)| weight > own && u != v && weight > knee(v))
            {
                (totals[0], totals[1]) =
                    (totals[0] + 1.0, totals[1] + mean.relative(weight) - bent(u, v, weight));
            }
        }
    });
    context.sum(&mut totals);
    if totals[0] == 0.0 {
        return (graph.with_weights_over(mean), 0);
    }
    // With about the right mean at once, the weights are seldom copied again.
    let left = (1.0 - totals[1] / graph.arc_count() as f64).max(f64::EPSILON);
    (
        graph.map_weights(|u, v, weight| bent(u, v, weight) / left).with_unit_mean_weight(),
        totals[0] as usize / 2,
    )
}

/// A node's largest weight, and its third largest or else its least. They are 0 without edges.
fn largest_and_third(graph: &Graph, node: usize) -> [f64; 2] {
    let mut top = [0.0; 3];
    for (_, mut weight) in graph.edges(node) {
        for kept in &mut top {
            (*kept, weight) =
                (if weight > *kept { weight } else { *kept }, if weight < *kept { weight } else { *kept });
        }
    }
    [top[0], top[graph.arcs(node).len().clamp(1, 3) - 1]]
}

/// Each node's median weight, or that of the deepest rank if that is higher. It is 0 without edges.
fn medians(graph: &Graph, context: &Context) -> Vec<f64> {
    let of_node = |row: &mut Vec<f64>, node: usize| {
        row.clear();
        row.extend(graph.edges(node).map(|edge| edge.1));
        match row.len() {
            0 => 0.0,
            count => *row.select_nth_unstable_by(DEEPEST_RANK.min(count / 2), |a, b| b.total_cmp(a)).1,
        }
    };
    context.gather_vec(graph.owned().into_par_iter().map_init(Vec::new, of_node).collect())
}

/// The median of those that are positive.
fn typical(mut weights: Vec<f64>) -> f64 {
    weights.retain(|&weight| weight > 0.0);
    let middle = weights.len() / 2;
    *weights.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// Whether the heavy edges close triangles. The chances of return are traces, which random vectors estimate (Hutchinson).
pub fn is_transitive(graph: &Graph, context: &Context) -> bool {
    const VECTORS: usize = 8;
    let (operator, owned) =
        (GraphOperator::<f64>::new(&graph.undirected(), Matrix::Normalized, context), graph.owned());
    let (mut vectors, mut images) =
        (Block::random(owned.clone(), VECTORS, 0), Block::zeros(owned.len(), VECTORS));
    operator.apply(&vectors, &mut images);
    operator.apply(&images, &mut vectors);
    let dot = |a: &[f64], b: &[f64]| context.total(parallel::sum(0..a.len(), |at| a[at] * b[at]));
    dot(images.values(), vectors.values()) > TRANSITIVE * dot(images.values(), images.values())
}
