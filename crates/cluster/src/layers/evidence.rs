//! How well groups account for directions and signs.

use eigencut_graph::Kind;

use crate::Error;
use crate::component::Component;
use crate::groups::Groups;
use crate::merge::gain;
use crate::metrics::{Flow, flows};
use crate::sketch::MOST_GROUPS;

/// The variance of a node's share in one layer, over that by chance, from which a group is not one block. In a large graph, it is
/// enough that only noise is left.
const DISPERSED: f64 = 1.3;
/// With fewer nodes in each group, anything would pass for a block model.
const MEMBERS: usize = 25;

impl Component<'_> {
    /// Whether the groups are those of a block model. That leaves only noise unexplained, and nodes of one group differ in their
    /// directions or signs no more than chance makes them.
    pub(super) fn is_block_model(&self, groups: &Groups) -> Result<bool, Error> {
        let is_even = !self.can_afford(MOST_GROUPS) || self.dispersion(groups) < DISPERSED;
        Ok(is_even && self.nodes.len() >= MEMBERS * groups.k && self.is_explained_by(groups)?)
    }

    /// Whether each node sends about as much as it receives, as in a cycle and unlike in ranks.
    pub(super) fn is_balanced(&self) -> bool {
        self.dispersion(&self.whole()) < 1.0 + 4.0 * (2.0 / self.nodes.len() as f64).sqrt()
    }

    /// Pearson's statistic for the nodes' shares in the first layer. By chance it is about 1.
    fn dispersion(&self, groups: &Groups) -> f64 {
        let Self { graph, nodes, noise, .. } = self;
        let (ends, mut totals) =
            (|node: usize| [graph.layers()[0].degree(node), graph.strength(node)], vec![[0.0; 2]; groups.k]);
        for (node, &label) in groups.labels.iter().enumerate() {
            totals[label as usize].iter_mut().zip(ends(node)).for_each(|(total, own)| *total += own);
        }
        let excess = |node: usize| {
            let ([first, all], [firsts, volume]) = (ends(node), totals[groups.labels[node] as usize]);
            let share = (firsts + 0.5) / (volume + 1.0);
            (first - share * all).powi(2) / (share * (1.0 - share) * all)
        };
        noise.evidence * (0..nodes.len()).map(excess).sum::<f64>() / nodes.len() as f64
    }

    /// The log-likelihood ratio to no partition, in nats a node. Each pair of clusters has a rate of its own in a directed graph.
    /// A signed one has a rate for each sign, within clusters and between them.
    pub fn layered_likelihood(&self, groups: &Groups) -> f64 {
        let (flows, mut volumes) = (flows(&self.graph, &groups.labels, groups.k), vec![0.0; groups.k]);
        let weight = |flow: &Flow| flow.weight + flow.negative.unwrap_or(0.0);
        flows
            .iter()
            .for_each(|flow| [flow.from, flow.to].into_iter().for_each(|end| volumes[end] += weight(flow)));
        let total: f64 = volumes.iter().sum();
        let nats: f64 = if self.graph.kind() == Kind::Directed {
            flows
                .iter()
                .map(|flow| gain(flow.weight, volumes[flow.from] * volumes[flow.to] / (2.0 * total)))
                .sum()
        } else {
            let (by_chance, mut seen) =
                (volumes.iter().map(|volume| (volume / total).powi(2)).sum::<f64>(), [[0.0; 2]; 2]);
            for flow in &flows {
                seen[0][usize::from(flow.from == flow.to)] += flow.weight;
                seen[1][usize::from(flow.from == flow.to)] += flow.negative.unwrap_or(0.0);
            }
            let of_sign = |[between, within]: [f64; 2]| {
                gain(between, (between + within) * (1.0 - by_chance))
                    + gain(within, (between + within) * by_chance)
            };
            seen.into_iter().map(of_sign).sum()
        };
        self.noise.evidence * nats / self.nodes.len() as f64
    }
}
