//! The degree-corrected block model of Karrer and Newman.
//!
//! The expected weight between nodes i and j in clusters r and s is c_rs·d_i·d_j/2m. The affinity c_rs is 1
//! where clusters make no difference. A node's evidence for cluster r is then Σ_j w_ij·ln c_{r,z_j}.

use eigencut_graph::Graph;
use eigencut_runtime::{Context, parallel};
use rayon::prelude::*;

use super::neighbors::Neighborhoods;
use crate::random::keyed_uniform;

/// The affinity between two clusters leans toward what their total leakage suggests, by the worth of this many
/// edges. With many clusters, most pairs share too few edges to be judged alone.
const PRIOR_EDGES: f64 = 100.0;
/// The most [partners](Model::partners) of an average cluster.
const MOST_PARTNERS: usize = 8;
/// The dispersion of a larger graph is measured on a sample of the nodes, with about this many arcs.
const DISPERSION_ARCS: f64 = 1e6;

/// Which affinities may differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// All of them.
    Free,
    /// There is one within clusters and one between them. This suits clusters that are unions of finer groups,
    /// where free affinities would fit the differences among those groups and drift toward a core and a periphery.
    Planted,
}

/// The totals that determine the model.
#[derive(Clone, Debug)]
pub struct Model {
    pub shape: Shape,
    /// The number of nodes in each cluster.
    pub sizes: Vec<f64>,
    /// The weight of the arcs from cluster r to cluster s, at r·k + s.
    pub flows: Vec<f64>,
}

impl Model {
    pub fn of(graph: &Graph, labels: &[u32], k: usize, shape: Shape, context: &Context) -> Self {
        let neighborhoods = Neighborhoods::new(graph, labels, k);
        let owned = graph.owned();
        let run = (owned.len() / 64).max(256).max(4 * k);
        let mut totals = parallel::sums(owned, run, k * k + k, &|nodes, totals| {
            let (flows, sizes) = totals.split_at_mut(k * k);
            neighborhoods.for_each(
                nodes,
                #[inline(always)]
                |_, links| {
                    let flows = &mut flows[links.own * k..][..k];
                    links.for_each_outside(|cluster, weight| flows[cluster] += weight);
                    flows[links.own] += links.inside;
                    sizes[links.own] += 1.0;
                },
            );
        });
        context.sum(&mut totals);
        Self { shape, sizes: totals.split_off(k * k), flows: totals }
    }

    pub fn k(&self) -> usize {
        self.sizes.len()
    }

    /// The model in which the clusters with the same parent are one. Parents are below `k`.
    pub fn merged(&self, parents: &[u32], k: usize) -> Self {
        let (mut sizes, mut flows) = (vec![0.0; k], vec![0.0; k * k]);
        for ((&r, size), row) in parents.iter().zip(&self.sizes).zip(self.flows.chunks(self.k())) {
            sizes[r as usize] += size;
            parents.iter().zip(row).for_each(|(&s, flow)| flows[r as usize * k + s as usize] += flow);
        }
        Self { shape: self.shape, sizes, flows }
    }

    /// Makes each move [node, cluster] in turn, unless it would take the node's cluster below its `least` size.
    pub fn shift(
        &mut self,
        graph: &Graph,
        labels: &mut [u32],
        moves: &[[u32; 2]],
        least: &[f64],
        context: &Context,
    ) {
        let (k, mut changes) = (self.k(), vec![0.0; self.flows.len()]);
        for &[node, to] in moves {
            let (node, from) = (node as usize, labels[node as usize] as usize);
            if self.sizes[from] <= least[from] {
                continue;
            }
            labels[node] = to;
            for (cluster, sign) in [(from, -1.0), (to as usize, 1.0)] {
                self.sizes[cluster] += sign;
                for (neighbor, weight) in graph.edges(node) {
                    changes[cluster * k + labels[neighbor] as usize] += sign * weight;
                    changes[labels[neighbor] as usize * k + cluster] += sign * weight;
                }
            }
        }
        context.sum(&mut changes);
        self.flows.iter_mut().zip(changes).for_each(|(flow, change)| *flow += change);
    }

    /// The total weight at each cluster. Half an edge is added inside it and outside, so that nothing is impossible.
    pub fn volumes(&self) -> Vec<f64> {
        self.flows.chunks(self.k()).map(|row| row.iter().sum::<f64>() + 1.0).collect()
    }

    pub fn mean_degrees(&self) -> Vec<f64> {
        self.volumes().iter().zip(&self.sizes).map(|(volume, size)| volume / size.max(0.5)).collect()
    }

    /// Whether degrees vary within clusters little more than chance makes them. The graph then needs no degree
    /// correction, and a node's degree says something about its cluster.
    pub fn explains_degrees(&self, graph: &Graph, labels: &[u32], noise: Noise, context: &Context) -> bool {
        let means = self.mean_degrees();
        let spread = |node: usize| {
            (graph.degree(node) - means[labels[node] as usize]).powi(2) / means[labels[node] as usize]
        };
        context.total(parallel::sum(graph.owned(), spread)) * noise.evidence < 1.5 * labels.len() as f64
    }

    /// The model cut down to 2k numbers: c_rr, and u such that c_rs is about u_r·u_s for the r ≠ s that are not `partners`.
    pub fn outline(&self, partners: &[[usize; 2]]) -> (Vec<f64>, Vec<f64>) {
        let (k, volumes) = (self.k(), self.volumes());
        let total: f64 = volumes.iter().sum();
        let inside: Vec<f64> = (0..k).map(|r| self.flows[r * k + r] + 0.5).collect();
        let mut leaks: Vec<f64> = (0..k).map(|r| volumes[r] - inside[r]).collect();
        partners.iter().for_each(|&[r, s]| leaks[r] = (leaks[r] - self.flows[r * k + s]).max(0.5));
        let leaked: f64 = leaks.iter().sum();
        if self.shape == Shape::Planted {
            let by_chance = volumes.iter().map(|volume| volume * volume / total).sum::<f64>();
            return (vec![(total - leaked) / by_chance; k], vec![(leaked / (total - by_chance)).sqrt(); k]);
        }
        let apart = (0..k).map(|r| [r, r]).chain(partners.iter().copied());
        let scale = (total / (leaked - apart.map(|[r, s]| leaks[r] * leaks[s] / leaked).sum::<f64>())).sqrt();
        (0..k).map(|r| (inside[r] * total / volumes[r].powi(2), scale * leaks[r] / volumes[r])).unzip()
    }

    /// The pairs of clusters, in both orders, that share far more weight than their total leakage explains, as when groups
    /// pair up or form a ring.
    pub fn partners(&self) -> Vec<[usize; 2]> {
        if self.shape == Shape::Planted {
            return Vec::new();
        }
        let (k, volumes, (_, leaks)) = (self.k(), self.volumes(), self.outline(&[]));
        let total: f64 = volumes.iter().sum();
        let surprise = |[r, s]: [usize; 2]| {
            let (seen, expected) =
                (self.flows[r * k + s], leaks[r] * volumes[r] * leaks[s] * volumes[s] / total);
            let nats =
                if seen > 2.0 * expected { seen * (seen / expected).ln() - seen + expected } else { 0.0 };
            // Naming a pair costs about 2·ln k, and its affinity as much again.
            (nats > 4.0 * (k as f64).ln()).then_some((nats, [r, s]))
        };
        let mut pairs: Vec<_> =
            (0..k).flat_map(|r| (0..r).map(move |s| [r, s])).filter_map(surprise).collect();
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        pairs.into_iter().take(MOST_PARTNERS * k / 2).flat_map(|(_, [r, s])| [[r, s], [s, r]]).collect()
    }

    /// c_rs, at r·k + s.
    pub fn affinities(&self) -> Vec<f64> {
        let (k, volumes, (within, leaks)) = (self.k(), self.volumes(), self.outline(&[]));
        let total: f64 = volumes.iter().sum();
        let affinity = |r: usize, s: usize| match self.shape {
            _ if r == s => within[r],
            Shape::Planted => leaks[r] * leaks[s],
            Shape::Free => {
                (self.flows[r * k + s] + PRIOR_EDGES)
                    / (volumes[r] * volumes[s] / total + PRIOR_EDGES / (leaks[r] * leaks[s]))
            }
        };
        (0..k * k).map(|at| affinity(at / k, at % k)).collect()
    }

    /// The logarithm of each cluster's share of the nodes.
    pub fn log_priors(&self) -> Vec<f64> {
        let total: f64 = self.sizes.iter().sum();
        self.sizes.iter().map(|size| (size.max(0.5) / total).ln()).collect()
    }

    /// The log-likelihood of the graph and the labels together, per node, over a model without clusters. It is a
    /// measure of the labels, so it takes the affinities as free.
    pub fn likelihood(&self, noise: Noise) -> f64 {
        let affinities = Self { shape: Shape::Free, ..self.clone() }.affinities();
        let of_edges: f64 =
            self.flows.iter().zip(affinities).map(|(flow, affinity)| flow * affinity.ln() / 2.0).sum();
        let of_labels: f64 = self.sizes.iter().zip(self.log_priors()).map(|(size, prior)| size * prior).sum();
        (of_edges * noise.evidence + of_labels) / self.sizes.iter().sum::<f64>()
    }
}

/// For each cluster, the log-odds per unit of degree that stand for all the edges that a node does not have.
pub fn field(affinities: &[f64], volumes: &[f64]) -> Vec<f64> {
    let total = volumes.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    affinities
        .chunks(volumes.len())
        .map(|row| row.iter().zip(volumes).map(|(c, volume)| (1.0 - c) * volume / total).sum())
        .collect()
}

/// How far the entries of the adjacency matrix are from the Poisson counts that the model assumes.
///
/// Uneven weights vary more, and the entries of a dense graph less. As in quasi-likelihood, all evidence is
/// scaled by the ratio of mean to variance, which is 1 for a sparse graph without weights.
#[derive(Clone, Copy, Debug)]
pub struct Noise {
    /// The mean of an entry over its variance.
    pub evidence: f64,
    /// The variance of an entry over its mean square: the share of an edge's effect that is its own.
    pub own_share: f64,
}

impl Noise {
    pub fn of(graph: &Graph, context: &Context) -> Self {
        let (n, arcs) = (graph.node_count() as f64, graph.arc_count().max(1) as f64);
        let mean_square = if graph.weights().is_some() { dispersion(graph, context).max(1.0) } else { 1.0 };
        let variance = (mean_square - arcs / (n * n)).max(0.02);
        Self { evidence: variance.recip(), own_share: variance / mean_square }
    }
}

/// Pearson's statistic, Σ w²/(d·d′), over what it is without the weights. It is the mean square of weights that are drawn
/// independently, but takes no heavy edge between two heavy nodes for noise.
fn dispersion(graph: &Graph, context: &Context) -> f64 {
    let ends = graph.owned().into_par_iter().map(|node| [graph.degree(node), graph.arcs(node).len() as f64]);
    let ends = context.gather_vec(ends.collect());
    let share = DISPERSION_ARCS / graph.arc_count() as f64;
    let mut sums = parallel::sums(graph.owned(), 1 << 12, 2, &|nodes, sums| {
        for node in nodes.filter(|&node| keyed_uniform(0, node) < share) {
            for (other, weight) in graph.edges(node) {
                sums[0] += weight / ends[node][0] * (weight / ends[other][0]);
                sums[1] += (ends[node][1] * ends[other][1]).recip();
            }
        }
    });
    context.sum(&mut sums);
    sums[0] / sums[1]
}
