//! The references: what can be inferred in a planted partition whose parameters are known. They share no code with the methods
//! that they judge.

use eigencut::runtime::memory;
use eigencut::sbm::{BlockModel, derive_seed};
use eigencut::{Context, Graph};
use rayon::prelude::*;

use crate::Error;

/// Propagation ends when the beliefs move by this share of their distance from the prior, or have all but reached the prior.
const SETTLED: f64 = 3e-3;
const BLIND: f64 = 1e-4;
const MOST_SWEEPS: usize = 300;

/// Propensities within this ratio are taken as one. No edge is taken as surer than `SURE`, since that is not exact.
const CLASS_RATIO: f64 = 1.05;
const SURE: f64 = 0.99;

/// Nodes i and j are joined with probability θᵢ·θⱼ·p within a block, and θᵢ·θⱼ·q between two.
pub struct Known {
    shares: Vec<f64>,
    /// The class of each node's θ.
    classes: Vec<u16>,
    /// For each two classes.
    evidence: Vec<Vec<Evidence>>,
}

/// What another node in some block says for that block.
#[derive(Clone, Copy)]
struct Evidence {
    /// Log-odds, if it is no neighbour.
    absent: f64,
    /// What an edge then multiplies the odds by.
    odds: f64,
}

impl Known {
    pub fn of(model: &BlockModel, truth: &[u32], propensities: &[f64]) -> Self {
        let mut shares = vec![0.0; model.blocks.count()];
        truth.iter().for_each(|&block| shares[block as usize] += 1.0 / truth.len() as f64);
        let least = propensities.iter().copied().fold(f64::MAX, f64::min);
        let classes =
            Vec::from_iter(propensities.iter().map(|theta| (theta / least).log(CLASS_RATIO).round() as u16));
        let all = 0..=classes.iter().copied().max().unwrap_or(0);
        let between = |one: u16, other: u16| {
            let scale = least * least * CLASS_RATIO.powi((one + other).into());
            let [p, q] = [0, 1].map(|block| (scale * model.rates.between(0, block)).clamp(1e-30, SURE));
            Evidence { absent: (-p).ln_1p() - (-q).ln_1p(), odds: p * (1.0 - q) / (q * (1.0 - p)) }
        };
        Self {
            shares,
            classes,
            evidence: all.clone().map(|one| all.clone().map(|other| between(one, other)).collect()).collect(),
        }
    }

    fn blocks(&self) -> usize {
        self.shares.len()
    }

    /// The expected number of nodes of each class in each block, given their chances.
    fn census(&self, chance: impl Fn(usize, usize) -> f64) -> Vec<Vec<f64>> {
        let mut counts = vec![vec![0.0; self.evidence.len()]; self.blocks()];
        for (block, counts) in counts.iter_mut().enumerate() {
            self.classes
                .iter()
                .enumerate()
                .for_each(|(node, &class)| counts[class as usize] += chance(node, block));
        }
        counts
    }

    /// The log-odds of each block for a node, if it had no edges.
    fn field(&self, node: usize, census: &[Vec<f64>]) -> impl Iterator<Item = f64> {
        let evidence = &self.evidence[self.classes[node] as usize];
        census
            .iter()
            .map(move |counts| evidence.iter().zip(counts).map(|(own, count)| own.absent * count).sum())
    }

    fn odds(&self, node: usize, other: usize) -> f64 {
        let class = |node: usize| if self.evidence.len() == 1 { 0 } else { self.classes[node] as usize };
        self.evidence[class(node)][class(other)].odds
    }

    /// Each node's likeliest block, if all others are in their true ones.
    pub fn given_the_others(&self, graph: &Graph, truth: &[u32], seed: u64) -> Vec<u32> {
        let census = self.census(|node, block| f64::from(truth[node] as usize == block));
        let guess = |node: usize| {
            let mut scores = Vec::from_iter(
                self.field(node, &census).zip(&self.shares).map(|(field, share)| field + share.ln()),
            );
            graph
                .edges(node)
                .for_each(|(other, _)| scores[truth[other] as usize] += self.odds(node, other).ln());
            likeliest(&scores, derive_seed(seed, node as u64))
        };
        (0..truth.len()).into_par_iter().map(guess).collect()
    }

    /// Belief propagation from random messages (Decelle, Krzakala, Moore and Zdeborová).
    pub fn propagate(&self, graph: &Graph, seed: u64, context: &Context) -> Result<Vec<u32>, Error> {
        let (n, k) = (graph.node_count(), self.blocks());
        memory::require(((8 + 4 * k) * graph.arc_count() + 16 * k * n) as u64)
            .map_err(eigencut::clustering::Error::from)?;
        let opposite = opposite_arcs(graph);
        // At each arc of a node, what the far end believes of itself without that node.
        let mut messages =
            Vec::from_iter((0..graph.arc_count() * k).map(|at| (0.5 + uniform(seed, at)) as f32 / k as f32));
        let (mut beliefs, mut census) = (self.shares.repeat(n), self.census(|_, block| self.shares[block]));
        let (mut belief, mut cavity) = (vec![0.0; k], vec![0.0; k]);
        let factor = |odds: f64, message: f32| (1.0 + (odds - 1.0) * f64::from(message)).max(1e-30);

        let labels = |beliefs: &[f64]| {
            beliefs
                .chunks_exact(k)
                .zip(0..)
                .map(|(own, node)| likeliest(own, derive_seed(seed, node)))
                .collect()
        };
        // Near the bound, the beliefs in a finite graph may wander for ever. Then their mean counts.
        let mut totals = vec![0.0; n * k];

        for _ in 0..MOST_SWEEPS {
            context.proceed().map_err(eigencut::clustering::Error::from)?;
            let (mut moved, mut distance) = (0.0, 0.0);
            for (node, before) in beliefs.chunks_exact_mut(k).enumerate() {
                let arcs =
                    || graph.arcs(node).zip(graph.edges(node).map(|(other, _)| self.odds(node, other)));
                for (r, field) in self.field(node, &census).enumerate() {
                    belief[r] = field
                        + ln_product(
                            self.shares[r],
                            arcs().map(|(arc, odds)| factor(odds, messages[arc * k + r])),
                        );
                }
                let top = belief.iter().copied().fold(f64::MIN, f64::max);
                belief.iter_mut().for_each(|own| *own = (*own - top).exp());
                normalize(&mut belief);
                for (arc, odds) in arcs() {
                    (0..k).for_each(|r| cavity[r] = belief[r] / factor(odds, messages[arc * k + r]));
                    normalize(&mut cavity);
                    messages[opposite[arc] * k..]
                        .iter_mut()
                        .zip(&cavity)
                        .for_each(|(message, &own)| *message = own as f32);
                }
                for r in 0..k {
                    (moved, distance) = (
                        moved + (belief[r] - before[r]).abs(),
                        distance + (belief[r] - self.shares[r]).abs(),
                    );
                    census[r][self.classes[node] as usize] += belief[r] - before[r];
                    before[r] = belief[r];
                }
            }
            if moved < SETTLED * distance || distance < BLIND * n as f64 {
                return Ok(labels(&beliefs));
            }
            totals.iter_mut().zip(&beliefs).for_each(|(total, belief)| *total += belief);
        }
        Ok(labels(&totals))
    }
}

/// Rows are sorted, so a node meets its neighbours in the order of its own row.
fn opposite_arcs(graph: &Graph) -> Vec<usize> {
    let mut next = Vec::from_iter((0..graph.node_count()).map(|node| graph.arcs(node)));
    let arcs = (0..graph.node_count()).flat_map(|node| graph.edges(node));
    arcs.map(|(far, _)| next[far].next().expect("the graph is undirected")).collect()
}

fn uniform(seed: u64, stream: usize) -> f64 {
    derive_seed(seed, stream as u64) as f64 / u64::MAX as f64
}

/// It takes a logarithm only where the product would leave the range.
fn ln_product(first: f64, factors: impl Iterator<Item = f64>) -> f64 {
    let step = |(sum, product): (f64, f64), factor: f64| {
        if (1e-100..1e100).contains(&product) {
            (sum, product * factor)
        } else {
            (sum + product.ln(), factor)
        }
    };
    let (sum, product) = factors.fold((0.0, first), step);
    sum + product.ln()
}

fn normalize(chances: &mut [f64]) {
    let scale = chances.iter().sum::<f64>().recip();
    chances.iter_mut().for_each(|chance| *chance *= scale);
}

/// Ties are broken at random.
fn likeliest(scores: &[f64], seed: u64) -> u32 {
    let jittered = |block: usize| scores[block] + 1e-9 * uniform(seed, block);
    (0..scores.len()).max_by(|&a, &b| jittered(a).total_cmp(&jittered(b))).expect("there are blocks") as u32
}
