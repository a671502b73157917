//! The state of belief propagation, and the loop that settles it and learns the model.
//!
//! Each arc keeps the messages in both directions, so a node needs only its neighbours' beliefs: the same
//! pattern of reads as a sparse product.

use std::ops::Range;

use eigencut_graph::Graph;
use eigencut_runtime::{Buffer, Context, Stopped, parallel, vectorized};
use rayon::prelude::*;

use super::affinities::Affinities;
use super::climb::Fit;
use super::lanes::{padded, softmax, update};
use super::model::{Model, Noise, field};
use super::sweep::{DAMPING, Sweep};

/// The numbers updated over all sweeps, at most, unless that would leave fewer than the least number of sweeps.
const EFFORT: usize = 1 << 28;
const SWEEPS: Range<usize> = 8..200;
/// Sweeps end when a belief changes by less than this on average.
const SETTLED: f64 = 2e-4;
/// The log-odds of the clusters that only pad a vector.
const NEVER: f32 = -1e9;

/// The active nodes and the messages between them. A vector over the clusters is `runs` runs of `L` lanes.
pub struct Network<'a, const L: usize> {
    /// The subgraph on the active nodes, and this process's share of them.
    graph: Graph,
    owned: Range<usize>,
    runs: usize,
    model: Model,
    noise: Noise,
    /// Whether all nodes are active, so that the model can be learnt from them.
    learns: bool,
    /// Whether a node's degree is evidence for its cluster.
    degrees_tell: bool,
    /// For each owned node, its degree and the evidence from its inactive neighbours.
    degrees: Vec<f32>,
    fixed: Buffer<[f32; L]>,
    /// For each owned node, its belief as log-odds, and room for the next.
    beliefs: Buffer<[f32; L]>,
    next: Buffer<[f32; L]>,
    /// For each arc, the logarithms of the incoming and then of the outgoing message.
    messages: Buffer<[f32; L]>,
    priors: Vec<[f32; L]>,
    field: Vec<[f32; L]>,
    context: &'a Context<'a>,
}

impl<'a, const L: usize> Network<'a, L> {
    pub fn new(whole: &Graph, fit: &Fit, active: &[u32], context: &'a Context<'a>) -> Self {
        let (k, graph) = (fit.model.k(), whole.subgraph(active));
        let (owned, runs) = (graph.owned(), k.div_ceil(L));
        let nodes = &active[owned.clone()];
        let evidence: Vec<f32> =
            fit.model.affinities().iter().map(|c| (fit.noise.evidence * c.ln()) as f32).collect();
        let mut is_active = vec![false; whole.node_count()];
        active.iter().for_each(|&node| is_active[node as usize] = true);

        let [mut fixed, mut beliefs, next] = [(); 3].map(|()| Buffer::<[f32; L]>::zeroed(nodes.len() * runs));
        (nodes, fixed.par_chunks_mut(runs), beliefs.par_chunks_mut(runs)).into_par_iter().for_each(
            |(&node, fixed, belief)| {
                for (neighbor, weight) in
                    whole.edges(node as usize).filter(|&(neighbor, _)| !is_active[neighbor])
                {
                    let row = &evidence[fit.labels[neighbor] as usize * k..][..k];
                    fixed
                        .as_flattened_mut()
                        .iter_mut()
                        .zip(row)
                        .for_each(|(sum, evidence)| *sum += weight as f32 * evidence);
                }
                // It starts at nine to one for the label that it has.
                belief.as_flattened_mut()[k..].fill(NEVER);
                belief.as_flattened_mut()[fit.labels[node as usize] as usize] =
                    (9.0 * (k - 1).max(1) as f32).ln();
            },
        );
        Self {
            degrees: nodes.par_iter().map(|&node| whole.degree(node as usize) as f32).collect(),
            messages: Buffer::zeroed(graph.targets().len() * 2 * runs),
            learns: active.len() == whole.node_count(),
            model: fit.model.clone(),
            noise: fit.noise,
            priors: vec![[0.0; L]; runs],
            field: vec![[0.0; L]; runs],
            degrees_tell: fit.model.explains_degrees(whole, &fit.labels, fit.noise, context),
            graph,
            owned,
            runs,
            fixed,
            beliefs,
            next,
            context,
        }
    }

    /// Sweeps until the beliefs settle, and returns them as probabilities, node after node.
    pub fn settle(mut self) -> Result<Vec<f32>, Stopped> {
        let (n, k, width) = (self.graph.node_count(), self.model.k(), self.runs * L);
        let work = self.graph.arc_count() * width.max(8);
        let [mut probabilities, mut before] = [(); 2].map(|()| vec![0.0; self.owned.len() * width]);
        self.write_probabilities(&mut probabilities);
        for sweep in 0..(EFFORT / work.max(1)).clamp(SWEEPS.start, SWEEPS.end) {
            self.context.proceed()?;
            let volumes = if self.learns { self.volumes(&probabilities) } else { self.model.volumes() };
            let flows = self.sweep(&volumes);
            std::mem::swap(&mut probabilities, &mut before);
            self.write_probabilities(&mut probabilities);
            let mut totals = parallel::sums(0..self.owned.len(), 1 << 12, k + 1, &|nodes, totals| {
                for at in nodes.map(|node| node * width) {
                    totals[..k]
                        .iter_mut()
                        .zip(&probabilities[at..])
                        .for_each(|(size, &p)| *size += f64::from(p));
                    totals[k] +=
                        f64::from((at..at + k).map(|at| (probabilities[at] - before[at]).abs()).sum::<f32>());
                }
            });
            self.context.sum(&mut totals);
            if totals[k] <= SETTLED * n as f64 && sweep > 0 {
                break;
            }
            if self.learns {
                self.model = Model { flows, sizes: totals[..k].to_vec(), ..self.model };
            }
        }
        Ok(self.context.gather_vec(probabilities))
    }

    fn write_probabilities(&self, probabilities: &mut [f32]) {
        let (probabilities, run) = (probabilities.as_chunks_mut::<L>().0, 256 * self.runs);
        probabilities.par_chunks_mut(run).zip(self.beliefs.par_chunks(run)).for_each(|(nodes, beliefs)| {
            nodes.copy_from_slice(beliefs);
            vectorized(
                #[inline(always)]
                || {
                    for belief in nodes.chunks_exact_mut(self.runs) {
                        softmax(belief)
                    }
                },
            );
        });
    }

    /// The field follows these present volumes. Were it to lag, all nodes would swing to one cluster and back.
    fn volumes(&self, probabilities: &[f32]) -> Vec<f64> {
        let (k, width) = (self.model.k(), self.runs * L);
        let mut volumes = parallel::sums(0..self.owned.len(), 1 << 12, k, &|nodes, volumes| {
            for node in nodes {
                volumes
                    .iter_mut()
                    .zip(&probabilities[node * width..])
                    .for_each(|(volume, p)| *volume += f64::from(self.degrees[node] * p));
            }
        });
        self.context.sum(&mut volumes);
        volumes
    }

    /// Updates every message and belief from the previous ones. If the model is being learnt, returns the
    /// expected weight between each pair of clusters.
    fn sweep(&mut self, volumes: &[f64]) -> Vec<f64> {
        let (runs, graph, first) = (self.runs, &self.graph, self.owned.start);
        let previous = self.context.gather(&self.beliefs);
        let affinities = &Affinities::of(&self.model);
        let (mut priors, mut field) = (self.model.log_priors(), field(&affinities.matrix, volumes));
        if self.degrees_tell {
            // The Poisson log-likelihood of a degree d is d·ln μ − μ.
            for (r, mean) in self.model.mean_degrees().into_iter().enumerate() {
                priors[r] -= self.noise.evidence * mean;
                field[r] += mean.ln();
            }
        }
        // Large parts of these cancel each other and the messages, so they are damped just as the messages are.
        let evidence = (1.0 - DAMPING) * self.noise.evidence as f32;
        update(&mut self.field, &padded(field, 0.0), |old, new| DAMPING * old + evidence * new);
        update(&mut self.priors, &padded(priors, NEVER), |old, new| DAMPING * old + (1.0 - DAMPING) * new);
        let (priors, field) = (&self.priors, &self.field);
        let sweep = Sweep {
            affinities,
            priors,
            field,
            beliefs: &previous,
            graph,
            noise: self.noise,
            learns: self.learns,
        };
        let spans = graph.csr().spans_of(self.owned.clone(), (1 << 17) / (runs * L).min(64));
        let arcs_in = |span: &Range<usize>| graph.arcs(span.end - 1).end - graph.arcs(span.start).start;
        let messages = parallel::split(&mut self.messages, spans.iter().map(|span| arcs_in(span) * 2 * runs));
        let outputs = parallel::split(&mut self.next, spans.iter().map(|span| span.len() * runs));
        let (degrees, fixed) = (&self.degrees, &self.fixed);
        let partial: Vec<Vec<[f32; L]>> = (spans, messages, outputs)
            .into_par_iter()
            .map(|(span, messages, beliefs)| {
                let degrees = &degrees[span.start - first..];
                beliefs.copy_from_slice(&fixed[(span.start - first) * runs..][..beliefs.len()]);
                vectorized(
                    #[inline(always)]
                    || sweep.span(span, degrees, messages, beliefs),
                )
            })
            .collect();
        drop(previous);
        std::mem::swap(&mut self.beliefs, &mut self.next);
        if !self.learns {
            return Vec::new();
        }
        let mut pairs = vec![0.0; affinities.tallies() * L];
        partial.iter().for_each(|part| {
            pairs.iter_mut().zip(part.as_flattened()).for_each(|(sum, &pair)| *sum += f64::from(pair))
        });
        self.context.sum(&mut pairs);
        affinities.flows(&pairs, volumes)
    }
}
