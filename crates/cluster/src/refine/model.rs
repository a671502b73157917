//! The degree-corrected block model of Karrer and Newman.
//!
//! The expected weight between nodes i and j in clusters r and s is c_rs·d_i·d_j/2m. The affinity c_rs is 1
//! where clusters make no difference. A node's evidence for cluster r is then Σ_j w_ij·ln c_{r,z_j}.

use eigencut_graph::Graph;
use eigencut_runtime::{Context, parallel};

use super::lanes::Table;

/// The totals that determine the model.
#[derive(Clone, Debug)]
pub struct Model {
    /// The number of nodes in each cluster.
    pub sizes: Vec<f64>,
    /// The weight of the arcs from cluster r to cluster s, at r·k + s.
    pub flows: Vec<f64>,
}

impl Model {
    pub fn of(graph: &Graph, labels: &[u32], k: usize, context: &Context) -> Self {
        let indicator = Table::new(k, |r, s| f64::from(r == s));
        let owned = context.owned(labels.len());
        let run = (owned.len() / 64).max(256).max(4 * k);
        let mut totals = parallel::sums(owned, run, k * k + k, &|nodes, totals| {
            let (flows, sizes) = totals.split_at_mut(k * k);
            indicator.for_each_sum(graph, labels, nodes, |node, weights| {
                let own = labels[node] as usize;
                flows[own * k..][..k].iter_mut().zip(&*weights).for_each(|(flow, &weight)| *flow += f64::from(weight));
                sizes[own] += 1.0;
            });
        });
        context.sum(&mut totals);
        Self { sizes: totals.split_off(k * k), flows: totals }
    }

    pub fn k(&self) -> usize {
        self.sizes.len()
    }

    /// Moves one node, in the totals and in `labels`.
    pub fn shift(&mut self, graph: &Graph, labels: &mut [u32], node: usize, to: u32) {
        let (k, from) = (self.k(), std::mem::replace(&mut labels[node], to));
        for (cluster, sign) in [(from as usize, -1.0), (to as usize, 1.0)] {
            self.sizes[cluster] += sign;
            for (neighbor, weight) in graph.edges(node) {
                self.flows[cluster * k + labels[neighbor] as usize] += sign * weight;
                self.flows[labels[neighbor] as usize * k + cluster] += sign * weight;
            }
        }
    }

    /// c_rs, at r·k + s. Half an edge is added to every pair of clusters, so that nothing is impossible.
    pub fn affinities(&self) -> Vec<f64> {
        let k = self.k();
        let volumes: Vec<f64> = self.flows.chunks(k).map(|row| row.iter().sum::<f64>() + 0.5 * k as f64).collect();
        let total: f64 = volumes.iter().sum();
        let shrink: f64 = std::env::var("SHRINK").map_or(0.0, |a| a.parse().unwrap());
        let inside: f64 = (0..k).map(|r| self.flows[r*k+r]+0.5).sum();
        let e: f64 = volumes.iter().map(|v| v*v/total).sum();
        let out = (total-inside)/(total-e);
        let mut f: Vec<f64> = (0..k*k).map(|at| if at/k==at%k {self.flows[at]+0.5} else {(1.0-shrink)*(self.flows[at]+0.5)+shrink*out*volumes[at/k]*volumes[at%k]/total}).collect();
        let volumes: Vec<f64> = f.chunks(k).map(|row| row.iter().sum::<f64>()).collect();
        f.iter_mut().enumerate().for_each(|(at,f)| *f *= total / (volumes[at / k] * volumes[at % k]));
        f
    }

    /// The logarithm of each cluster's share of the nodes.
    pub fn log_priors(&self) -> Vec<f64> {
        let total: f64 = self.sizes.iter().sum();
        self.sizes.iter().map(|size| (size.max(0.5) / total).ln()).collect()
    }

    /// The log-likelihood of the graph and the labels together, per node, over a model without clusters.
    pub fn likelihood(&self, noise: Noise) -> f64 {
        let of_edges: f64 = self.flows.iter().zip(self.affinities()).map(|(flow, affinity)| flow * affinity.ln() / 2.0).sum();
        let of_labels: f64 = self.sizes.iter().zip(self.log_priors()).map(|(size, prior)| size * prior).sum();
        (of_edges * noise.evidence + of_labels) / self.sizes.iter().sum::<f64>()
    }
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
        let (n, arcs) = (graph.node_count() as f64, context.total(graph.targets().len() as f64).max(1.0));
        let squares = graph.weights().map_or(arcs, |weights| context.total(parallel::sum(0..weights.len(), |arc| weights[arc].powi(2))));
        let mean_square = (squares / arcs).max(1.0);
        let variance = (mean_square - arcs / (n * n)).max(0.02);
        Self { evidence: variance.recip(), own_share: variance / mean_square }
    }
}
