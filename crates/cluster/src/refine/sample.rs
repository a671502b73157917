//! Gibbs sampling in a planted partition with any number of clusters.
//!
//! In the model, a share μ of the edges go anywhere and the rest stay within their cluster (Prokhorenkova and Tikhonov). A
//! node with edges of weight w into a cluster of s nodes and volume v is then in it with odds s·(1 + (1 − μ)/μ·2m/v)^w.
//! Only its neighbours' clusters differ from the prior, so a sweep costs the same whatever k is. Clusters that the graph
//! does not support die out, so the chain also finds k. Where each label is uncertain, the most
//! frequent one is far more often right than that of the likeliest partition, which fits the noise.

use eigencut_runtime::{Accumulator, Context, Stopped, keyed_bits, keyed_uniform, parallel};
use rayon::prelude::*;

use super::engine::{Clusters, Gain};
use super::lanes::exp;
use crate::hierarchy::Level;
use crate::labels::number_in_order;
use crate::model::Noise;

/// The arcs that are visited over all sweeps, unless that would make too few or too many. The first half of the sweeps let
/// the chain forget its start, and accuracy grows only as the logarithm of their number.
const EFFORT: usize = 1 << 27;
const SWEEPS: [usize; 2] = [40, 200];

/// What the samples agree on.
pub struct Consensus {
    /// Each node's most frequent label, below `k`, and how frequent it was.
    pub labels: Vec<u32>,
    pub k: usize,
    pub frequencies: Vec<f32>,
}

/// Starts from these `labels`, which are below `k`. It founds no cluster, so they should be too many.
pub fn sample(
    level: &Level,
    labels: Vec<u32>,
    k: usize,
    noise: Noise,
    seed: u64,
    context: &Context,
) -> Result<Consensus, Stopped> {
    let sweeps = (EFFORT / level.graph.arc_count().max(1)).clamp(SWEEPS[0], SWEEPS[1]);
    context.begin("sampling", Some(sweeps as u64));
    let (mut clusters, mut tallies) = (Clusters::new(level, labels, k), vec![Tally::default(); level.len()]);
    for sweep in 0..sweeps {
        let odds = Odds::fit(level, &clusters, noise, keyed_bits(seed, sweep), context);
        clusters.improve(level, vec![true; level.len()], &odds, 1, seed, context)?;
        if sweep >= sweeps / 2 {
            (&mut tallies, &clusters.labels[..])
                .into_par_iter()
                .with_min_len(4096)
                .for_each(|(tally, &label)| tally.add(label));
        }
        context.advance(1);
    }
    let (mut labels, frequencies): (Vec<u32>, Vec<f32>) = tallies
        .iter()
        .map(Tally::mode)
        .map(|(label, count)| (label, count as f32 / sweeps.div_ceil(2) as f32))
        .unzip();
    let k = number_in_order(&mut labels, k);
    Ok(Consensus { labels, k, frequencies })
}

/// The posterior of one sweep.
struct Odds {
    /// For each cluster, the logarithm of its share of the nodes, and what each unit of weight adds.
    terms: Vec<[f32; 2]>,
    seed: u64,
}

/// Every draw counts as a gain.
impl Gain for Odds {
    fn chooser(
        &self,
        _: &Level,
        Clusters { labels, .. }: &Clusters,
    ) -> impl FnMut(usize, &mut Accumulator) -> (u32, f64) {
        let mut chances = Vec::new();
        move |node, links| {
            let by_prior = || labels[(keyed_bits(!self.seed, node) % labels.len() as u64) as usize];
            (self.draw(links, &mut chances, keyed_uniform(self.seed, node)).unwrap_or_else(by_prior), 1.0)
        }
    }
}

impl Odds {
    fn fit(level: &Level, clusters: &Clusters, noise: Noise, seed: u64, context: &Context) -> Self {
        let (Clusters { labels, volumes, sizes, .. }, graph) = (clusters, &level.graph);
        let leaving = |node: usize| {
            graph.edges(node).map(|(other, weight)| f64::from(labels[other] != labels[node]) * weight).sum()
        };
        let (cut, total) =
            (context.total(parallel::sum(graph.owned(), leaving)), volumes.iter().sum::<f64>());
        let by_chance = total - volumes.iter().map(|volume| volume * volume / total).sum::<f64>();
        let mixing = ((cut + 1.0) / (by_chance + 1.0)).min(0.99);
        let of = |(&volume, &size): (&f64, &u32)| {
            [
                (f64::from(size) / labels.len() as f64).ln(),
                noise.evidence * ((1.0 - mixing) / mixing * total / volume.max(1.0)).ln_1p(),
            ]
            .map(|x| x as f32)
        };
        Self { terms: volumes.iter().zip(sizes.iter()).map(of).collect(), seed }
    }

    /// One of the clusters in `links`, which it empties, by a `uniform` number, or `None` if the draw falls to the
    /// prior. `chances` is scratch space.
    fn draw(&self, links: &mut Accumulator, chances: &mut Vec<(u32, f32)>, uniform: f64) -> Option<u32> {
        chances.clear();
        links.drain(|cluster, weight| {
            let [prior, evidence] = self.terms[cluster as usize];
            chances.push((cluster, prior + weight as f32 * evidence));
        });
        let (largest, mut total) = (chances.iter().map(|chance| chance.1).fold(0.0, f32::max), 0.0);
        for (_, chance) in chances.iter_mut() {
            total += exp(*chance - largest);
            *chance = total;
        }
        let drawn = uniform as f32 * (total + exp(-largest));
        chances.get(chances.iter().filter(|chance| chance.1 <= drawn).count()).map(|chance| chance.0)
    }
}

/// The counts of a node's most frequent labels. A new label takes the place of the rarest.
#[derive(Clone, Default)]
struct Tally([(u32, u32); 4]);

impl Tally {
    fn add(&mut self, label: u32) {
        let slot = self.0.iter_mut().min_by_key(|slot| (slot.0 != label, slot.1)).expect("there are slots");
        *slot = (label, if slot.0 == label { slot.1 + 1 } else { 1 });
    }

    fn mode(&self) -> (u32, u32) {
        self.0.into_iter().max_by_key(|slot| slot.1).expect("there are slots")
    }
}
