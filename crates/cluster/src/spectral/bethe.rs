//! The Bethe Hessian (Saade, Krzakala and Zdeborová), with weights.
//!
//! Give each edge a strength t < 1, and let H = I + diag(Σ t²/(1 − t²)) − [t/(1 − t²)]. Then H has a negative
//! eigenvalue for each real eigenvalue above 1 of the non-backtracking matrix weighted by t. The noise of that
//! matrix fills a disc whose squared radius is the growth rate of walks weighted by t². So when t is scaled to
//! make that rate 1, the negative eigenvalues of H are the structure that noise does not explain.
//!
//! With unit weights t = 1/r, where r² = Σd²/Σd − 1, and (r² − 1)·H is the usual (r² − 1)·I − r·A + D.

use eigencut_eigen::Real;
use eigencut_graph::{Graph, Kind};
use eigencut_runtime::{Context, parallel};
use rayon::prelude::*;

use crate::GraphOperator;
use crate::model::degrees;

/// (r² − 1)·H = diag(diagonal) − factor·couplings.
pub struct Bethe {
    pub couplings: Graph,
    pub factor: f64,
    pub diagonal: Vec<f64>,
}

impl Bethe {
    /// With r² = Σd²/Σd − 1.
    pub fn textbook(graph: &Graph, context: &Context) -> Self {
        Self::with_hubs_up_to(f64::INFINITY, graph, context)
    }

    /// That formula assumes that a walk may go from hub to hub, which fails beyond degrees of about √(2m). One node
    /// that is joined to all the others would lift r above every group, so it counts as if it had twice that degree.
    pub fn new(graph: &Graph, context: &Context) -> Self {
        Self::with_hubs_up_to(2.0 * (graph.arc_count() as f64).sqrt(), graph, context)
    }

    fn with_hubs_up_to(degree: f64, graph: &Graph, context: &Context) -> Self {
        let graph = graph.with_unit_mean_weight();
        let growth = walk_growth(&graph, degree, |_| 1.0, context).max(1.0);
        let radius = growth.sqrt();
        if graph.weights().is_none() || growth == 1.0 {
            let diagonal = degrees(&graph, context).into_iter().map(|degree| growth - 1.0 + degree).collect();
            return Self { couplings: graph, factor: radius, diagonal };
        }

        // Strengths follow the weights up to a cap, so that no edge is a community by itself.
        let cap = radius.powf(-0.25);
        let strength = |slope: f64, weight: f64| (slope * weight).min(cap);
        let (mut low, mut high) = (-40.0f64, 200.0);
        for _ in 0..20 {
            let middle = low.midpoint(high);
            let growth =
                walk_growth(&graph, degree, |weight| strength(middle.exp(), weight).powi(2), context);
            if growth < 1.0 { low = middle } else { high = middle }
        }
        let coupling = |weight: f64| {
            let t = strength(low.exp(), weight);
            (t, (growth - 1.0) * t / (1.0 - t * t))
        };
        let own = |node| {
            growth - 1.0
                + graph.edges(node).map(|(_, weight)| coupling(weight)).map(|(t, c)| t * c).sum::<f64>()
        };
        let diagonal = graph.owned().into_par_iter().map(own).collect();
        let diagonal = context.gather_vec(diagonal);
        Self { couplings: graph.map_weights(|_, _, weight| coupling(weight).1), factor: 1.0, diagonal }
    }

    /// I − M^−½·H·M^−½, where M is the diagonal of H. Its eigenvalues above 1 are H's negative ones, and those
    /// below −1 belong to groups that avoid their own kind. Hubs do not stretch its spectrum, as they do H's.
    ///
    /// Its trace is 0, so the first eigenvalue pushes the noise down by its own size over n. That counts in a dense graph, and is
    /// undone here.
    pub fn operator<'a, T: Real>(&self, context: &Context<'a>) -> GraphOperator<'a, T> {
        let Self { couplings, factor, diagonal } = self;
        let operator = GraphOperator::normalized(couplings.clone(), *factor, |node| diagonal[node], context);
        if couplings.kind() != Kind::Undirected {
            return operator;
        }
        let volume = context.total(parallel::sum(couplings.owned(), |node| couplings.degree(node)));
        let first = factor * volume / diagonal.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        operator.plus(vec![first / diagonal.len() as f64; diagonal.len()])
    }
}

/// The total of the non-backtracking walks of two steps over that of the walks of one. The walks
/// through a node of a degree above `most` are scaled down to that degree.
///
/// In a two-mode graph they pass through either side in turn, so it is the geometric mean of the two.
fn walk_growth(graph: &Graph, most: f64, step: impl Fn(f64) -> f64 + Sync, context: &Context) -> f64 {
    let rows = graph.kind().rows();
    let mut walks = parallel::sums(graph.owned(), 1 << 12, 4, &|nodes, walks| {
        for node in nodes {
            let walks = &mut walks[2 * usize::from(rows.is_some_and(|rows| node >= rows))..];
            let (mut one, share) = (0.0, (most / graph.arcs(node).len() as f64).min(1.0).powi(2));
            for (_, weight) in graph.edges(node) {
                walks[1] += 2.0 * share * one * step(weight);
                one += step(weight);
            }
            walks[0] += one;
        }
    });
    context.sum(&mut walks);
    let [first, second] =
        [0, 2].map(|side| if walks[side] > 0.0 { walks[side + 1] / walks[side] } else { 0.0 });
    if rows.is_some() { (first * second).sqrt() } else { first }
}
