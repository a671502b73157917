//! Joining whole clusters, those first that a block model tells apart least.
//!
//! In each round every cluster names a partner, and the cheapest of those pairs join.

use eigencut_graph::Kind;
use eigencut_runtime::{Context, Stopped};
use rayon::prelude::*;

use super::counts::{Counts, Layer};
use super::description::{Score, x_ln_x};
use super::noise::Noise;
use crate::labels::{compose, number_in_order};

/// The prices of the labels that are tried, in nats of likelihood for each nat. The true one is 1.
const PRICES: [f64; 5] = [0.5, 1.0, 1.2, 1.45, 1.75];

/// The clusters that one without friends chooses from.
const HOSTS: usize = 16;

/// Which clusters may join.
#[derive(Clone, Copy, PartialEq)]
pub enum Partners {
    /// Each with the neighbour that it is most drawn to, so that communities stay connected.
    Neighbors,
    /// Any two, as for groups that avoid their own kind. A round takes a time of k³.
    Any,
}

/// The new cluster of each old one, and the counts of the new ones.
#[derive(Clone)]
pub struct Joined {
    pub parents: Vec<u32>,
    pub counts: Counts,
}

/// Joins until `k` clusters are left, with the least loss of likelihood.
pub fn down_to(counts: Counts, k: usize, partners: Partners, context: &Context) -> Result<Joined, Stopped> {
    let mut joined = Joined::new(counts);
    while joined.counts.len() > k {
        context.proceed()?;
        let mut pairs = joined.pairs(partners, |_, _, loss| loss);
        pairs.extend(joined.friendless());
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        pairs.truncate((joined.counts.len() - k).div_ceil(2));
        // Where no edge is left between the clusters, any will do.
        let apart = (1..joined.counts.len() + 1 - k).map(|r| (0.0, r, r - 1));
        joined.join(&if pairs.is_empty() { apart.collect() } else { pairs });
    }
    Ok(joined)
}

/// Joins as far as that shortens the description.
///
/// Two patches of a random graph lose about as much likelihood by joining as their labels save, so that plain descent would stop
/// short. The price of the labels is therefore raised step by step, and the best partition on the way is kept.
pub fn shortest(
    counts: Counts,
    noise: Noise,
    partners: Partners,
    context: &Context,
) -> Result<Joined, Stopped> {
    let mut joined = Joined::new(counts);
    let mut best = (Score::of(&joined.counts, noise).saving, joined.clone());
    for price in PRICES {
        let before = joined.counts.len();
        joined.join_below(price, noise, partners, context)?;
        let saving = (joined.counts.len() < before).then(|| Score::of(&joined.counts, noise).saving);
        if let Some(saving) = saving.filter(|&saving| saving > best.0) {
            best = (saving, joined.clone());
        }
    }
    Ok(best.1)
}

/// Joins the clusters that the graph hardly tells apart, such as two halves of one group. Even faint groups differ by more.
pub fn alike(counts: Counts, noise: Noise, partners: Partners, context: &Context) -> Result<Joined, Stopped> {
    let mut joined = Joined::new(counts);
    joined.join_below(PRICES[0], noise, partners, context)?;
    Ok(joined)
}

/// A cost, a cluster and its partner.
type Pair = (f64, usize, usize);

impl Joined {
    fn new(counts: Counts) -> Self {
        Self { parents: (0..counts.len() as u32).collect(), counts }
    }

    /// Joins while that loses less likelihood than this `price` for each nat that the labels save.
    fn join_below(
        &mut self,
        price: f64,
        noise: Noise,
        partners: Partners,
        context: &Context,
    ) -> Result<(), Stopped> {
        loop {
            context.proceed()?;
            let saved =
                |r: usize, s: usize| mixing([r, s].map(|cluster| f64::from(self.counts.sizes[cluster])));
            let mut pairs = self.pairs(partners, |r, s, loss| noise.cautious * loss / saved(r, s));
            pairs.retain(|pair| pair.0 < price);
            if pairs.is_empty() {
                return Ok(());
            }
            self.join(&pairs);
        }
    }

    /// Each cluster with its partner, by the `cost` of their loss of likelihood.
    fn pairs(&self, partners: Partners, cost: impl Fn(usize, usize, f64) -> f64 + Sync) -> Vec<Pair> {
        let counts = &self.counts.clone().with_diagonal();
        let (ties, pair) =
            (&counts.layers[0], |r: usize, s: usize| (cost(r, s, loss(counts, partners, r, s)), r, s));
        let partner = |r: usize| match partners {
            Partners::Any => {
                (0..counts.len()).filter(|&s| s != r).map(|s| pair(r, s)).min_by(|a, b| a.0.total_cmp(&b.0))
            }
            Partners::Neighbors => {
                let pulls = ties.between.edges(r).map(|(s, weight)| (weight / ties.volume(s), s));
                let (_, s) = pulls.max_by(|a, b| a.0.total_cmp(&b.0))?;
                // Nodes without an edge among them are no community, however well a cluster of their own describes them.
                Some(if self.counts.layers[0].inside[r] > 0.0 { pair(r, s) } else { (0.0, r, s) })
            }
        };
        let mut pairs: Vec<Pair> =
            (0..counts.len()).into_par_iter().with_min_len(16).filter_map(partner).collect();
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        pairs
    }

    /// Each cluster that has only negative edges to others, with the one that it opposes least among the largest.
    fn friendless(&self) -> Vec<Pair> {
        let (counts, Kind::Signed) = (&self.counts, self.counts.kind) else { return Vec::new() };
        let mut largest = Vec::from_iter(0..counts.len());
        largest.sort_by_key(|&r| std::cmp::Reverse(counts.sizes[r]));
        let partner = |r: usize| {
            let enmity = |s: usize| counts.layers[1].weight(r, s) / f64::from(counts.sizes[s].max(1));
            let s = largest
                .iter()
                .copied()
                .filter(|&s| s != r)
                .take(HOSTS)
                .min_by(|&a, &b| enmity(a).total_cmp(&enmity(b)))?;
            Some((loss(counts, Partners::Neighbors, r, s), r, s))
        };
        (0..counts.len())
            .filter(|&r| counts.layers[0].between.arcs(r).is_empty())
            .filter_map(partner)
            .collect()
    }

    /// Joins the `pairs` in turn. A cluster takes part in several only while it has hardly grown, so that their costs still hold.
    fn join(&mut self, pairs: &[Pair]) {
        let sizes = &self.counts.sizes;
        let (mut parents, mut added) = (Vec::from_iter(0..sizes.len() as u32), vec![0; sizes.len()]);
        for &(_, r, s) in pairs {
            let [small, large] = if sizes[r] > sizes[s] { [s, r] } else { [r, s] };
            let are_free = [small, large].iter().all(|&cluster| parents[cluster] == cluster as u32);
            if are_free && added[small] == 0 && added[large] <= sizes[large] / 4 {
                parents[small] = large as u32;
                added[large] += sizes[small];
            }
        }
        let k = number_in_order(&mut parents, sizes.len());
        *self = Self { parents: compose(&self.parents, &parents), counts: self.counts.merged(&parents, k) };
    }
}

/// The entropy of a choice among these `parts`, times their total.
pub fn mixing<const N: usize>(parts: [f64; N]) -> f64 {
    x_ln_x(parts.iter().sum()) - parts.into_iter().map(x_ln_x).sum::<f64>()
}

/// The log-likelihood that is lost if clusters r and s are one: the ends of their edges are then told apart by their degrees alone.
///
/// Between neighbours, all other clusters count as one, as in a planted partition. A small cluster's few edges would otherwise seem
/// to set it apart, wherever they lead.
fn loss(counts: &Counts, partners: Partners, r: usize, s: usize) -> f64 {
    let of_layer = |layer: &Layer| {
        let outside = match partners {
            Partners::Neighbors => {
                mixing([layer.leaks[r] - layer.weight(r, s), layer.leaks[s] - layer.weight(s, r)])
            }
            Partners::Any => {
                layer.between.edges(r).map(|(other, weight)| mixing([weight, layer.weight(s, other)])).sum()
            }
        };
        let inside = mixing([layer.inside[r], layer.weight(r, s), layer.weight(s, r), layer.inside[s]]);
        mixing([layer.volume(r), layer.volume(s)]) - outside - inside / 2.0
    };
    counts.layers.iter().map(of_layer).sum()
}

#[cfg(test)]
mod tests {
    use eigencut_graph::{Edges, Graph, Kind};
    use eigencut_runtime::keyed_bits;

    use super::*;

    /// Σ w·ln(w/(V·V′)) over all pairs of clusters, from the edges one by one.
    fn likelihood(graph: &Graph, labels: &[u32]) -> f64 {
        let of_layer = |layer: &Graph| {
            let (mut pairs, mut sent, mut received) = ([[0.0; 5]; 5], [0.0; 5], [0.0; 5]);
            for (node, &label) in labels.iter().enumerate() {
                for (other, weight) in layer.edges(node) {
                    pairs[label as usize][labels[other] as usize] += weight;
                    sent[label as usize] += weight;
                    received[labels[other] as usize] += weight;
                }
            }
            let total = |values: &[f64]| values.iter().copied().map(x_ln_x).sum::<f64>();
            (total(pairs.as_flattened()) - total(&sent) - total(&received)) / 2.0
        };
        graph.layers().iter().map(of_layer).sum()
    }

    #[test]
    fn the_loss_is_that_of_the_free_model() {
        let ends =
            Vec::from_iter((0..60).map(|edge| [1, 2].map(|seed| (keyed_bits(seed, edge) % 30) as u32)));
        let labels = Vec::from_iter((0..30).map(|node| node % 5));
        for kind in [Kind::Undirected, Kind::Directed, Kind::Signed] {
            let weight = |edge: usize| {
                (1 + edge % 4) as f64
                    * if kind == Kind::Signed && edge.is_multiple_of(3) { -1.0 } else { 1.0 }
            };
            let weights = Vec::from_iter((0..60).map(weight));
            let graph = Graph::of_kind(kind, 30, Edges { ends: &ends, weights: Some(&weights) })
                .unwrap()
                .without_loops();
            for (r, s) in [(0, 1), (4, 2), (1, 3)] {
                let joined = Vec::from_iter(labels.iter().map(|&label| if label == r { s } else { label }));
                let lost = likelihood(&graph, &labels) - likelihood(&graph, &joined);
                assert!(
                    (loss(&Counts::of(&graph, &labels, 5), Partners::Any, r as usize, s as usize) - lost)
                        .abs()
                        < 1e-9,
                    "{kind:?}"
                );
            }
        }
    }
}
