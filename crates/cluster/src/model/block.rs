//! The degree-corrected block model of Karrer and Newman.
//!
//! The expected weight between nodes i and j in clusters r and s is c_rs·d_i·d_j/2m. The affinity c_rs is 1
//! where clusters make no difference. A node's evidence for cluster r is then Σ_j w_ij·ln c_{r,z_j}.
//!
//! In a graph with two layers each edge also has a direction or a sign, with a chance that depends on r and s alone (as in the
//! labelled model of Heimlicher, Lelarge and Massoulié). So each layer has its share of c_rs. Where nodes have their own rates of
//! sending and receiving, that share is taken over what the two clusters' rates explain.

use eigencut_graph::{Graph, Kind};
use eigencut_runtime::{Context, parallel};

use super::neighbors::Neighborhoods;
use super::{Counts, Noise};
use crate::labels::by_label;

/// The affinity between two clusters leans toward what their total leakage suggests, by the worth of this many
/// edges. With many clusters, most pairs share too few edges to be judged alone.
const PRIOR_EDGES: f64 = 100.0;
/// Likewise the share of a layer leans toward that of all pairs.
const PRIOR_SIGNS: f64 = 4.0;
/// Pearson's statistic for each node is 1 by chance. From here on, the nodes have rates of their own.
const OVERDISPERSED: f64 = 1.5;
/// The most [partners](Model::partners) of an average cluster.
const MOST_PARTNERS: usize = 8;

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
    /// The part of that which is in the first of two layers. It is empty if there is only one.
    pub firsts: Vec<f64>,
    /// Whether the nodes of a directed graph differ from their clusters in how much of their degree they send.
    has_own_rates: bool,
}

impl Model {
    pub fn of(graph: &Graph, labels: &[u32], k: usize, shape: Shape, context: &Context) -> Self {
        let totals = |layer: &Graph| Self::totals(layer, labels, k, context);
        let (layers, mut sizes): (_, Vec<_>) = graph.layers().iter().map(totals).unzip();
        let has_own_rates =
            graph.kind() == Kind::Directed && imbalance_dispersion(graph, labels, k) > OVERDISPERSED;
        Self { has_own_rates, ..Self::of_flows(layers, sizes.swap_remove(0), shape) }
    }

    /// The model with these flows in each layer.
    pub fn of_flows(mut layers: Vec<Vec<f64>>, sizes: Vec<f64>, shape: Shape) -> Self {
        let (mut flows, firsts) = (layers.pop().expect("there is a layer"), layers.pop().unwrap_or_default());
        flows.iter_mut().zip(&firsts).for_each(|(flow, first)| *flow += first);
        Self { shape, sizes, flows, firsts, has_own_rates: false }
    }

    /// The flows of one layer, and the sizes.
    fn totals(graph: &Graph, labels: &[u32], k: usize, context: &Context) -> (Vec<f64>, Vec<f64>) {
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
        let sizes = totals.split_off(k * k);
        (totals, sizes)
    }

    pub fn k(&self) -> usize {
        self.sizes.len()
    }

    /// The model in which the clusters with the same parent are one. Parents are below `k`.
    pub fn merged(&self, parents: &[u32], k: usize) -> Self {
        let merged = |all: &[f64]| {
            let mut flows = vec![0.0; all.len().min(k * k)];
            for (&r, row) in parents.iter().zip(all.chunks(self.k())) {
                parents.iter().zip(row).for_each(|(&s, flow)| flows[r as usize * k + s as usize] += flow);
            }
            flows
        };
        let mut sizes = vec![0.0; k];
        parents.iter().zip(&self.sizes).for_each(|(&r, size)| sizes[r as usize] += size);
        Self { sizes, flows: merged(&self.flows), firsts: merged(&self.firsts), ..*self }
    }

    /// The same totals, for a graph of this `kind`.
    pub fn counts(&self, kind: Kind) -> Counts {
        let seconds = self.flows.iter().zip(&self.firsts).map(|(all, first)| (all - first).max(0.0));
        let tables = if kind.has_layers() {
            vec![self.firsts.clone(), seconds.collect()]
        } else {
            vec![self.flows.clone()]
        };
        Counts::of_tables(kind, &tables, self.sizes.iter().map(|&size| size as u32).collect())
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
            (graph.strength(node) - means[labels[node] as usize]).powi(2) / means[labels[node] as usize]
        };
        context.total(parallel::sum(graph.owned(), spread)) * noise.evidence
            < OVERDISPERSED * labels.len() as f64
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

    /// For each layer, its share of the [affinities](Self::affinities).
    pub fn layer_affinities(&self) -> Vec<Vec<f64>> {
        let (k, affinities) = (self.k(), self.affinities());
        if self.firsts.is_empty() {
            return vec![affinities];
        }
        let is_within = |at: usize| at / k == at % k;
        let usual = [false, true].map(|within| {
            let total = |flows: &[f64]| {
                (0..k * k).filter(|&at| is_within(at) == within).map(|at| flows[at]).sum::<f64>()
            };
            (total(&self.firsts) + 0.5) / (total(&self.flows) + 1.0)
        });
        let share = |at: usize| match (self.shape, usual[usize::from(is_within(at))]) {
            (Shape::Planted, usual) => usual,
            (Shape::Free, usual) => (self.firsts[at] + PRIOR_SIGNS * usual) / (self.flows[at] + PRIOR_SIGNS),
        };
        let sending = Vec::from_iter(self.firsts.chunks(k).zip(self.volumes()).map(|(row, volume)| {
            if self.has_own_rates && self.shape == Shape::Free {
                (row.iter().sum::<f64>() + 0.5) / volume
            } else {
                0.5
            }
        }));
        let of_layers = |(at, c): (usize, f64)| {
            let (share, [r, s]) = (share(at).clamp(1e-6, 1.0 - 1e-6), [sending[at / k], sending[at % k]]);
            (c * share / (4.0 * r * (1.0 - s)), c * (1.0 - share) / (4.0 * (1.0 - r) * s))
        };
        let (first, second) = affinities.into_iter().enumerate().map(of_layers).unzip();
        vec![first, second]
    }

    /// For each layer, what a unit of weight into cluster r adds to a node's log-odds of cluster s, at r·k + s.
    pub fn evidence(&self, noise: Noise) -> Vec<Vec<f64>> {
        let k = self.k();
        let of_layer =
            |c: Vec<f64>| (0..k * k).map(|at| noise.evidence * c[at % k * k + at / k].ln()).collect();
        self.layer_affinities().into_iter().map(of_layer).collect()
    }

    /// The logarithm of each cluster's share of the nodes.
    pub fn log_priors(&self) -> Vec<f64> {
        let total: f64 = self.sizes.iter().sum();
        self.sizes.iter().map(|size| (size.max(0.5) / total).ln()).collect()
    }
}

/// Pearson's statistic for the number of arcs that each node sends, given its degree and its cluster's share, over the nodes.
fn imbalance_dispersion(graph: &Graph, labels: &[u32], k: usize) -> f64 {
    let arcs = |layer: usize, node: usize| graph.layers()[layer].arcs(node).len() as f64;
    let [sent, received] = [0, 1].map(|layer| by_label(labels, k, |node| arcs(layer, node)));
    let of_node = |node: usize| {
        let (sent, received) = (sent[labels[node] as usize] + 0.5, received[labels[node] as usize] + 0.5);
        (arcs(0, node) * received - arcs(1, node) * sent).powi(2)
            / (sent * received * (arcs(0, node) + arcs(1, node)).max(1.0))
    };
    parallel::sum(0..labels.len(), of_node) / labels.len() as f64
}

/// For each cluster, the log-odds per unit of degree that stand for all the edges that a node does not have.
pub fn field(affinities: &[f64], volumes: &[f64]) -> Vec<f64> {
    let total = volumes.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    affinities
        .chunks(volumes.len())
        .map(|row| row.iter().zip(volumes).map(|(c, volume)| (1.0 - c) * volume / total).sum())
        .collect()
}
