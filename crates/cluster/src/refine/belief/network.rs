//! The state of belief propagation, and the loop that settles it and learns the model.
//!
//! Each arc keeps the messages in both directions, so a node needs only its neighbours' beliefs: the same
//! pattern of reads as a sparse product.

use std::ops::Range;

use eigencut_eigen::Block;
use eigencut_graph::Graph;
use eigencut_runtime::{Buffer, Context, Stopped, parallel, vectorized};
use rayon::prelude::*;

use super::affinities::Affinities;
use super::sweep::{Messages, Sweep};
use crate::model::Noise;
use crate::model::{Model, field};
use crate::refine::Fit;
use crate::refine::lanes::{LANES, Lanes, add_products, gather, softmax, zip};

/// The numbers updated over all sweeps, at most, unless that would leave fewer than the least number of sweeps.
const EFFORT: usize = 1 << 28;
const SWEEPS: Range<usize> = 7..200;
/// Sweeps end when a belief changes by less than this on average.
const SETTLED: f64 = 2e-4;
/// The share of each old message that is kept. It damps oscillation.
const DAMPING: f32 = 0.25;

/// The active nodes and the messages between them.
pub struct Network<'a> {
    /// The subgraph on the active nodes, and this process's share of them in runs.
    graph: Graph,
    spans: Vec<Range<usize>>,
    model: Model,
    noise: Noise,
    /// Whether all nodes are active, so that the model can be learnt from them.
    learns: bool,
    /// Whether a node's degree is evidence for its cluster.
    degrees_tell: bool,
    /// For each owned node, its degree and the evidence from its inactive neighbours.
    degrees: Vec<f32>,
    fixed: Buffer<f32>,
    /// For each owned node, its belief as log-odds, and room for the next.
    beliefs: Buffer<f32>,
    next: Buffer<f32>,
    /// Those of each layer.
    messages: Vec<Buffer<Messages>>,
    priors: Vec<f32>,
    field: Vec<f32>,
    context: &'a Context<'a>,
}

/// The expected size and volume of each cluster, and the total change in the probabilities.
struct Census {
    sizes: Vec<f64>,
    volumes: Vec<f64>,
    change: f64,
}

/// The number of [`Messages`] of a span.
fn messages_in(graph: &Graph, span: &Range<usize>, k: usize) -> usize {
    2 * k * (graph.arcs(span.end - 1).end - graph.arcs(span.start).start).div_ceil(LANES)
}

impl<'a> Network<'a> {
    pub fn new(whole: &Graph, fit: &Fit, active: &[u32], context: &'a Context<'a>) -> Self {
        let (k, graph) = (fit.model.k(), whole.subgraph(active));
        let (nodes, learns) = (&active[graph.owned()], active.len() == whole.node_count());
        let [mut fixed, mut beliefs, next] = [(); 3].map(|()| Buffer::<f32>::zeroed(nodes.len() * k));
        // Each node starts at nine to one for the label that it has.
        let odds = (9.0 * (k - 1).max(1) as f32).ln();
        (nodes, beliefs.par_chunks_mut(k))
            .into_par_iter()
            .for_each(|(&node, belief)| belief[fit.labels[node as usize] as usize] = odds);
        if !learns {
            let evidence = fit.model.evidence(fit.noise);
            let mut is_active = vec![false; whole.node_count()];
            active.iter().for_each(|&node| is_active[node as usize] = true);
            (nodes, fixed.par_chunks_mut(k)).into_par_iter().for_each(|(&node, fixed)| {
                for (layer, evidence) in whole.layers().iter().zip(&evidence) {
                    for (neighbor, weight) in layer.edges(node as usize).filter(|edge| !is_active[edge.0]) {
                        let row = &evidence[fit.labels[neighbor] as usize * k..][..k];
                        fixed
                            .iter_mut()
                            .zip(row)
                            .for_each(|(sum, evidence)| *sum += (weight * evidence) as f32);
                    }
                }
            });
        }
        let spans = graph.csr().spans_of(graph.owned(), (1 << 17) / k.clamp(4, 64));
        let messages =
            |layer: &Graph| Buffer::zeroed(spans.iter().map(|span| messages_in(layer, span, k)).sum());
        Self {
            degrees: nodes.par_iter().map(|&node| whole.strength(node as usize) as f32).collect(),
            messages: graph.layers().iter().map(messages).collect(),
            model: fit.model.clone(),
            noise: fit.noise,
            priors: vec![0.0; k],
            field: vec![0.0; k],
            degrees_tell: fit.model.explains_degrees(whole, &fit.labels, fit.noise, context),
            graph,
            spans,
            learns,
            fixed,
            beliefs,
            next,
            context,
        }
    }

    /// Sweeps until the beliefs settle, and returns them as probabilities.
    pub fn settle(mut self) -> Result<Block<f32>, Stopped> {
        let work = self.graph.arc_count() * self.model.k().max(8);
        let mut probabilities = vec![Lanes::default(); self.degrees.len().div_ceil(LANES) * self.model.k()];
        let mut census = self.census(&mut probabilities);
        for sweep in 0..(EFFORT / work.max(1)).clamp(SWEEPS.start, SWEEPS.end) {
            self.context.proceed()?;
            // The field follows the present volumes. Were it to lag, all nodes would swing to one cluster and back.
            let layers = self.sweep(
                &if self.learns { census.volumes } else { self.model.volumes() },
                if sweep == 0 { 0.0 } else { DAMPING },
            );
            census = self.census(&mut probabilities);
            if census.change <= SETTLED * self.graph.node_count() as f64 && sweep > 0 {
                break;
            }
            if self.learns {
                // Once the clusters are set, how much a node sends is evidence too, as between a core and its periphery.
                self.model = Model::of_flows(layers, std::mem::take(&mut census.sizes), self.model.shape);
            }
        }
        drop(self.messages);
        let k = self.model.k();
        let by_nodes = Block::from_rows(self.degrees.len(), k, |node, row| {
            row.iter_mut()
                .zip(&probabilities[node / LANES * k..])
                .for_each(|(p, tile)| *p = tile[node % LANES]);
        });
        Ok(by_nodes.gathered(self.context))
    }

    /// Brings the `probabilities` up to date. They are in tiles of nodes.
    fn census(&self, probabilities: &mut [Lanes]) -> Census {
        const TILES: usize = 256;
        let (k, beliefs) = (self.model.k(), &self.beliefs[..]);
        let of_run = |(run, tiles): (usize, &mut [Lanes])| {
            vectorized(
                #[inline(always)]
                || {
                    let (mut new, mut totals) =
                        (vec![Lanes::default(); k], vec![Lanes::default(); 2 * k + 1]);
                    for (tile, old) in (TILES * run..).zip(tiles.chunks_exact_mut(k)) {
                        let node = |lane: usize| (LANES * tile + lane).min(self.degrees.len() - 1);
                        let present = Lanes::from_fn(|lane| f32::from(node(lane) == LANES * tile + lane));
                        let degrees = zip(
                            Lanes::from_fn(|lane| self.degrees[node(lane)]),
                            present,
                            |degree, present| degree * present,
                        );
                        gather(beliefs, std::array::from_fn(|lane| node(lane) as u32), &mut new);
                        softmax(&mut new);
                        for cluster in 0..k {
                            add_products(&mut totals[cluster], present, new[cluster]);
                            add_products(&mut totals[k + cluster], degrees, new[cluster]);
                            add_products(
                                &mut totals[2 * k],
                                present,
                                zip(new[cluster], old[cluster], |new, old| (new - old).abs()),
                            );
                            old[cluster] = new[cluster];
                        }
                    }
                    totals
                },
            )
        };
        let mut sizes =
            self.added(2 * k + 1, probabilities.par_chunks_mut(TILES * k).enumerate().map(of_run).collect());
        let (change, volumes) = (sizes[2 * k], sizes[k..2 * k].to_vec());
        sizes.truncate(k);
        Census { sizes, volumes, change }
    }

    /// Each of `count` sums, over all lanes, all `parts` and the team.
    fn added(&self, count: usize, parts: Vec<Vec<Lanes>>) -> Vec<f64> {
        let mut sums = vec![0.0; count];
        for part in parts {
            sums.iter_mut()
                .zip(part)
                .for_each(|(sum, lanes)| *sum += lanes.0.into_iter().map(f64::from).sum::<f64>());
        }
        self.context.sum(&mut sums);
        sums
    }

    /// Updates every message and belief from the previous ones. If the model is being learnt, returns the
    /// expected weight between each pair of clusters in each layer.
    fn sweep(&mut self, volumes: &[f64], damping: f32) -> Vec<Vec<f64>> {
        let (k, graph, first) = (self.model.k(), &self.graph, self.graph.owned().start);
        let previous = self.context.gather(&self.beliefs);
        let affinities = &Affinities::of(&self.model);
        let whole =
            Vec::from_iter((0..k * k).map(|at| affinities.iter().map(|layer| layer.matrix[at]).sum()));
        let (mut priors, mut field) = (self.model.log_priors(), field(&whole, volumes));
        if self.degrees_tell {
            // The Poisson log-likelihood of a degree d is d·ln μ − μ.
            for (r, mean) in self.model.mean_degrees().into_iter().enumerate() {
                priors[r] -= self.noise.evidence * mean;
                field[r] += mean.ln();
            }
        }
        // Large parts of these cancel each other and the messages, so they are damped just as the messages are.
        let damp = |old: &mut f32, new: f64| *old = damping * *old + (1.0 - damping) * new as f32;
        self.field.iter_mut().zip(field).for_each(|(old, new)| damp(old, self.noise.evidence * new));
        self.priors.iter_mut().zip(priors).for_each(|(old, new)| damp(old, new));

        let mut parts = Vec::new();
        for (layer, (arcs, messages)) in graph.layers().iter().zip(&mut self.messages).enumerate() {
            let sweep = Sweep {
                k,
                affinities: &affinities[layer],
                reverse: &affinities[graph.kind().reverse(layer)],
                beliefs: &previous,
                graph: arcs,
                noise: self.noise,
                learns: self.learns,
                damping,
            };
            let messages =
                parallel::split(messages, self.spans.iter().map(|span| messages_in(arcs, span, k)));
            let outputs = parallel::split(&mut self.next, self.spans.iter().map(|span| span.len() * k));
            let (degrees, fixed, priors, field) =
                (&self.degrees, &self.fixed, &self.priors[..k], &self.field[..k]);
            let of_span = |(span, messages, beliefs): (&Range<usize>, &mut [Messages], &mut [f32])| {
                let owned = span.start - first..span.end - first;
                if layer == 0 {
                    beliefs.copy_from_slice(&fixed[owned.start * k..owned.end * k]);
                    for cluster in 0..k {
                        let own = beliefs[cluster..].iter_mut().step_by(k).zip(&degrees[owned.clone()]);
                        own.for_each(|(belief, degree)| *belief += priors[cluster] + degree * field[cluster]);
                    }
                }
                sweep.span(span.clone(), messages, beliefs)
            };
            parts.push((&self.spans, messages, outputs).into_par_iter().map(of_span).collect());
        }
        drop(previous);
        std::mem::swap(&mut self.beliefs, &mut self.next);
        let flows =
            |(layer, parts): (&Affinities, _)| layer.flows(&self.added(layer.tallies(), parts), volumes);
        affinities.iter().zip(parts).filter(|_| self.learns).map(flows).collect()
    }
}
