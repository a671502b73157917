//! The one score: how much shorter a graph's description gets once its clusters are known.
//!
//! Without clusters, each edge joins two nodes in proportion to their degrees. With them, the description has three parts:
//!
//! 1. The labels, and a size and a rate for each cluster.
//! 2. The edges of a *planted partition*: each cluster has its own rate inside, and the edges that leave it go anywhere.
//! 3. Where that is shorter, which pairs of clusters those edges join. They are drawn from a Pólya urn around the planted
//!    partition, and the fewer balls the urn starts with, the nearer it is to a free block model.
//!
//! Each layer of a directed or signed graph has its own degrees and rates. No partition of a random graph saves anything,
//! whatever its modularity (Zhang and Peixoto).

use eigencut_runtime::parallel;

use super::counts::{Counts, Layer};
use super::noise::Noise;

/// All in nats, for the whole graph.
#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    /// By how much the description is shorter than that with one cluster.
    pub saving: f64,
    /// What the labels take.
    pub labels: f64,
    /// What the urn saves on each edge between clusters. It is 0 in a planted partition, whereas in a real network or a mesh
    /// some clusters are close to each other.
    pub relatedness: f64,
}

impl Score {
    pub fn of(counts: &Counts, noise: Noise) -> Self {
        if counts.len() == 1 {
            return Self::default();
        }
        let planted = Planted::fit(counts);
        let (by_urn, edges) = planted.urn(noise);
        Self {
            saving: planted.saving(noise) + by_urn,
            labels: label_cost(&counts.sizes),
            relatedness: by_urn / edges.max(1.0),
        }
    }
}

/// The saving without the urn, which takes a time that follows the clusters and not their pairs.
pub fn planted_saving(counts: &Counts, noise: Noise) -> f64 {
    if counts.len() == 1 { 0.0 } else { Planted::fit(counts).saving(noise) }
}

/// The entropy of a random node's cluster, in nats.
pub fn entropy(sizes: &[u32]) -> f64 {
    let nodes = f64::from(sizes.iter().sum::<u32>());
    -sizes.iter().map(|&size| x_ln_x(f64::from(size) / nodes)).sum::<f64>()
}

fn label_cost(sizes: &[u32]) -> f64 {
    f64::from(sizes.iter().sum::<u32>()) * entropy(sizes)
}

/// It is 0 at 0, and wherever rounding has left a total below that.
pub fn x_ln_x(x: f64) -> f64 {
    x_ln(x, x)
}

fn x_ln(x: f64, y: f64) -> f64 {
    if x > 0.0 && y > 0.0 { x * y.ln() } else { 0.0 }
}

/// The likeliest planted partition. It expects the weight u_r·u′_s between two clusters, where u are the `outflows` of a layer
/// and u′ those of its reverse.
struct Planted {
    counts: Counts,
    outflows: Vec<Vec<f64>>,
}

impl Planted {
    /// Iterative proportional fitting, until each cluster is expected to leak what it does.
    fn fit(counts: &Counts) -> Self {
        let start = |layer: &Layer| {
            let root = layer.leaks.iter().sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
            Vec::from_iter(layer.leaks.iter().map(|leak| leak / root))
        };
        let mut outflows = Vec::from_iter(counts.layers.iter().map(start));
        for _ in 0..100 {
            let (before, mut change) = (outflows.clone(), 0f64);
            for (index, own) in outflows.iter_mut().enumerate() {
                let (leaks, reverse) = (&counts.layers[index].leaks, &before[counts.kind.reverse(index)]);
                let total: f64 = reverse.iter().sum();
                for r in (0..own.len()).filter(|&r| total > reverse[r]) {
                    let fitted = own[r].sqrt() * (leaks[r] / (total - reverse[r])).sqrt();
                    change = change.max((fitted / std::mem::replace(&mut own[r], fitted) - 1.0).abs());
                }
            }
            if change < 1e-3 {
                break;
            }
        }
        Self { counts: counts.clone().with_diagonal(), outflows }
    }

    /// The total weight that a layer is expected to have between clusters.
    fn expected(&self, index: usize) -> f64 {
        let (own, reverse) = (&self.outflows[index], &self.outflows[self.counts.kind.reverse(index)]);
        let total: f64 = reverse.iter().sum();
        own.iter().zip(reverse).map(|(own, reverse)| own * (total - reverse)).sum()
    }

    /// The log-likelihood ratio is Σ w·ln(fitted/chance) over the pairs of clusters, where chance gives V_r·V′_s/T for volumes V.
    /// A number that is fitted to x observations takes ½·ln x to state.
    fn saving(&self, noise: Noise) -> f64 {
        let Counts { sizes, layers, .. } = &self.counts;
        let of_layer = |(index, layer): (usize, &Layer)| {
            let total: f64 = (0..sizes.len()).map(|r| layer.volume(r)).sum();
            let of_cluster = |r: usize| {
                let (leak, volume) = (layer.leaks[r], layer.volume(r));
                let likelihood =
                    x_ln_x(layer.inside[r]) / 2.0 + x_ln(leak, self.outflows[index][r]) - x_ln_x(volume);
                noise.cautious * likelihood - (noise.cautious * volume).ln_1p() / 2.0
            };
            // The fit is scaled to the weight that leaks, in case it has not settled.
            let leaked: f64 = layer.leaks.iter().sum();
            let of_all = x_ln_x(total) + x_ln(leaked, leaked / self.expected(index).max(f64::MIN_POSITIVE));
            parallel::sum(0..sizes.len(), of_cluster) + noise.cautious * of_all / 2.0
        };
        let of_sizes: f64 = sizes.iter().map(|&size| f64::from(size).ln_1p() / 2.0).sum();
        layers.iter().enumerate().map(of_layer).sum::<f64>() - label_cost(sizes) - of_sizes
    }

    /// What the best urn saves, and on how many edges. With c balls at the start, of which a share p stands for one pair of
    /// clusters, the pair's w edges have the probability Γ(c·p + w)/Γ(c·p), over Γ(c + W)/Γ(c) for all W edges together.
    fn urn(&self, noise: Noise) -> (f64, f64) {
        let Counts { kind, layers, .. } = &self.counts;
        let expected = (0..layers.len()).map(|index| self.expected(index)).sum::<f64>() / 2.0;
        let mut pairs = Vec::new();
        for (index, layer) in layers.iter().enumerate() {
            let (own, reverse) = (&self.outflows[index], &self.outflows[kind.reverse(index)]);
            for (r, own) in own.iter().enumerate() {
                let later = layer.between.edges(r).filter(|edge| edge.0 > r);
                pairs.extend(later.map(|(s, weight)| (own * reverse[s] / expected, noise.cautious * weight)));
            }
        }
        let edges: f64 = pairs.iter().map(|pair| pair.1).sum();
        // A pair's first edge, or a part of one, is as likely as without the urn.
        pairs.retain(|pair| pair.1 > 1.001);
        // ln of the rising factorial over the plain power, which is what a fixed rate would give.
        let excess = |balls: f64, drawn: f64| match balls > 0.0 {
            true => libm::lgamma(balls + drawn) - libm::lgamma(balls) - drawn * balls.ln(),
            false => 0.0,
        };
        let saving = |balls: f64| {
            let of_pairs = |run: std::ops::Range<usize>, sum: &mut [f64]| {
                sum[0] = pairs[run].iter().map(|&(share, weight)| excess(balls * share, weight)).sum();
            };
            parallel::sums(0..pairs.len(), 1 << 11, 1, &of_pairs)[0] - excess(balls, edges)
        };
        let (mut balls, mut best) = (edges, 0.0);
        while balls >= 1.0 {
            let saved = saving(balls) - edges.ln_1p().ln_1p();
            if saved <= best {
                break;
            }
            (balls, best) = (balls / 4.0, saved);
        }
        (best, edges)
    }
}

#[cfg(test)]
mod tests {
    use eigencut_graph::{Graph, Kind};
    use eigencut_runtime::{Context, keyed_bits};

    use super::*;

    const POISSON: Noise = Noise { evidence: 1.0, cautious: 1.0, own_share: 1.0 };

    /// Clusters of a million nodes, so that their diagonal is negligible, with these arcs from each to each.
    fn counts(k: usize, arcs: impl Fn(usize, usize) -> f64) -> Counts {
        Counts::of_tables(
            Kind::Undirected,
            &[(0..k * k).map(|at| arcs(at / k, at % k)).collect()],
            vec![1_000_000; k],
        )
    }

    #[test]
    fn a_planted_partition_saves_its_divergence_less_its_labels() {
        let (k, edges, inside) = (5.0f64, 1e8, 0.7f64);
        let arcs =
            |r: usize, s: usize| 2.0 * edges / k * if r == s { inside } else { (1.0 - inside) / (k - 1.0) };
        let score = Score::of(&counts(5, arcs), POISSON);
        let divergence = inside * (inside * k).ln() + (1.0 - inside) * ((1.0 - inside) * k / (k - 1.0)).ln();
        assert!((score.saving / (edges * divergence - 5e6 * k.ln()) - 1.0).abs() < 1e-5, "{score:?}");
        assert_eq!(score.relatedness, 0.0);
    }

    #[test]
    fn the_urn_saves_what_knowing_the_neighbours_does() {
        // In a ring of nine, an edge leads to one of two clusters instead of eight.
        let ring = counts(9, |r, s| if matches!((r + 9 - s) % 9, 0 | 1 | 8) { 1e6 } else { 0.0 });
        assert!((Score::of(&ring, POISSON).relatedness - 4f64.ln()).abs() < 1e-3);
    }

    #[test]
    fn unequal_leaks_are_no_sign_of_relatedness() {
        let uneven =
            counts(
                4,
                |r, s| if r == s { 1e8 } else { 1e5 * (1 + 3 * r * r) as f64 * (1 + 3 * s * s) as f64 },
            );
        assert!(Score::of(&uneven, POISSON).relatedness < 1e-3);
    }

    #[test]
    fn no_partition_of_a_random_graph_saves() {
        let ends =
            Vec::from_iter((0..40).map(|edge| [1, 2].map(|seed| (keyed_bits(seed, edge) % 14) as u32)));
        let graph = Graph::from_edges(14, &ends).unwrap();
        let noise = Noise::of(&graph, &Context::default());
        for set in 1..1u32 << 13 {
            let labels = Vec::from_iter((0..14).map(|node| set >> node & 1));
            assert!(Score::of(&Counts::of(&graph, &labels, 2), noise).saving < 0.0, "{labels:?}");
        }
    }
}
