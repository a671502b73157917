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

/// Nodes i and j are joined with probability θᵢ·θⱼ·p within a block, and θᵢ·θⱼ·q between two.
pub struct Known {
    p: f64,
    q: f64,
    shares: Vec<f64>,
    propensities: Vec<f64>,
}

impl Known {
    pub fn of(model: &BlockModel, truth: &[u32], propensities: Vec<f64>) -> Self {
        let mut shares = vec![0.0; model.blocks.count()];
        truth.iter().for_each(|&block| shares[block as usize] += 1.0 / truth.len() as f64);
        let [p, q] = [0, 1].map(|other| model.rates.between(0, other).clamp(1e-30, 1.0 - 1e-9));
        Self { p, q, shares, propensities }
    }

    pub fn blocks(&self) -> usize {
        self.shares.len()
    }

    /// What a neighbour in a block multiplies the odds of that block by, and the log-odds that each of its nodes takes away.
    fn evidence(&self) -> (f64, f64) {
        let absent = (-self.q).ln_1p() - (-self.p).ln_1p();
        (self.p / self.q * absent.exp(), absent)
    }

    /// Each node's likeliest block, if all others are in their true ones.
    pub fn given_the_others(&self, graph: &Graph, truth: &[u32], seed: u64) -> Vec<u32> {
        let ((odds, absent), n) = (self.evidence(), truth.len() as f64);
        let guess = |node: usize| {
            let mut scores = Vec::from_iter(
                self.shares.iter().map(|share| share.ln() - absent * self.propensities[node] * share * n),
            );
            graph.edges(node).for_each(|(other, _)| scores[truth[other] as usize] += odds.ln());
            likeliest(&scores, derive_seed(seed, node as u64))
        };
        (0..truth.len()).into_par_iter().map(guess).collect()
    }

    /// Belief propagation from random messages (Decelle, Krzakala, Moore and Zdeborová).
    pub fn propagate(&self, graph: &Graph, seed: u64, context: &Context) -> Result<Vec<u32>, Error> {
        let (n, k, (odds, absent)) = (graph.node_count(), self.blocks(), self.evidence());
        memory::require(((8 + 4 * k) * graph.arc_count() + 8 * k * n) as u64)
            .map_err(eigencut::clustering::Error::from)?;
        let opposite = opposite_arcs(graph);
        // At each arc of a node, what the far end believes of itself without that node.
        let mut messages =
            Vec::from_iter((0..graph.arc_count() * k).map(|at| (0.5 + uniform(seed, at)) as f32 / k as f32));
        let (mut beliefs, mut volumes) =
            (self.shares.repeat(n), Vec::from_iter(self.shares.iter().map(|share| share * n as f64)));
        let (mut belief, mut cavity) = (vec![0.0; k], vec![0.0; k]);
        let factor = |message: f32| (1.0 + (odds - 1.0) * f64::from(message)).max(1e-30);

        for _ in 0..MOST_SWEEPS {
            context.proceed().map_err(eigencut::clustering::Error::from)?;
            let (mut moved, mut distance) = (0.0, 0.0);
            for (node, before) in beliefs.chunks_exact_mut(k).enumerate() {
                let (theta, least) = (
                    self.propensities[node],
                    volumes.iter().map(|volume| absent * volume).fold(f64::MAX, f64::min),
                );
                (0..k)
                    .for_each(|r| belief[r] = self.shares[r] * (theta * (least - absent * volumes[r])).exp());
                for arc in graph.arcs(node) {
                    belief
                        .iter_mut()
                        .zip(&messages[arc * k..])
                        .for_each(|(own, &message)| *own *= factor(message));
                    normalize(&mut belief);
                }
                normalize(&mut belief);
                for arc in graph.arcs(node) {
                    (0..k).for_each(|r| cavity[r] = belief[r] / factor(messages[arc * k + r]));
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
                    (volumes[r], before[r]) = (volumes[r] + theta * (belief[r] - before[r]), belief[r]);
                }
            }
            if moved < SETTLED * distance || distance < BLIND * n as f64 {
                break;
            }
        }
        Ok(beliefs
            .chunks_exact(k)
            .zip(0..)
            .map(|(own, node)| likeliest(own, derive_seed(seed, node)))
            .collect())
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

fn normalize(chances: &mut [f64]) {
    let scale = chances.iter().sum::<f64>().recip();
    chances.iter_mut().for_each(|chance| *chance *= scale);
}

/// Ties are broken at random.
fn likeliest(scores: &[f64], seed: u64) -> u32 {
    let jittered = |block: usize| scores[block] + 1e-9 * uniform(seed, block);
    (0..scores.len()).max_by(|&a, &b| jittered(a).total_cmp(&jittered(b))).expect("there are blocks") as u32
}
