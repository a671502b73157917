//! Moving each node to the cluster that its neighbours make likeliest (the pseudo-likelihood method of Amini,
//! Chen, Bickel and Levina).

use eigencut_graph::Graph;
use eigencut_runtime::{Accumulator, Context, Stopped};
use rayon::prelude::*;

use super::assigned::Assigned;
use super::engine::{Clusters, Gain};
use super::lanes::{LANES, Lanes, largest, padded, zip};
use crate::hierarchy::Level;
use crate::model::{Links, Model, Neighborhoods, Noise, Score, Shape, field};

/// The most times that the model is fitted again, and the most rounds of moves under each fit.
const FITS: usize = 10;
const ROUNDS: usize = 3;

/// Labels with the block model that they imply.
#[derive(Clone, Debug)]
pub struct Fit {
    /// The cluster of each node.
    pub labels: Vec<u32>,
    /// The log-likelihood per node of the graph and labels, over a model without clusters and less the cost of the rates.
    pub likelihood: f64,
    pub(crate) model: Model,
    pub(super) noise: Noise,
    /// The log-odds of each assigned node's label against the best other one, given its neighbours' labels.
    pub(super) margins: Vec<f32>,
}

/// Fits the model to labels below `k`, and leaves them as they are.
pub fn rate(graph: &Graph, labels: Vec<u32>, k: usize, context: &Context) -> Fit {
    if let Some(part) = Assigned::of(graph, &labels, k) {
        return Fit { labels: labels.clone(), ..rate(&part.graph, part.pick(&labels), k, context) };
    }
    context.begin("refining", None);
    let model = Model::of(graph, &labels, k, Shape::Free, context);
    rate_from(graph, labels, model, Noise::of(graph, context), context)
}

/// As [`rate`], given the model of these labels.
pub(crate) fn rate_from(
    graph: &Graph,
    labels: Vec<u32>,
    model: Model,
    noise: Noise,
    context: &Context,
) -> Fit {
    let margins = Likelihood::of(&model, noise).margins(graph, &labels, context);
    let likelihood = Score::of(&model.counts(graph.kind()), noise).saving / labels.len() as f64;
    Fit { labels, likelihood, model, noise, margins }
}

/// Moves nodes until next to none would gain. Where the evidence is weak, the prior would feed the largest
/// cluster until it had everything, so each keeps at least a quarter of its size.
pub fn climb(
    graph: &Graph,
    labels: Vec<u32>,
    k: usize,
    shape: Shape,
    seed: u64,
    context: &Context,
) -> Result<Fit, Stopped> {
    if let Some(part) = Assigned::of(graph, &labels, k) {
        let fit = climb(&part.graph, part.pick(&labels), k, shape, seed, context)?;
        return Ok(Fit { labels: part.put(fit.labels, labels), ..fit });
    }
    context.begin("refining", None);
    let model = Model::of(graph, &labels, k, shape, context);
    climb_from(graph, labels, model, Noise::of(graph, context), seed, context)
}

/// As [`climb`], given the model of these labels.
pub(crate) fn climb_from(
    graph: &Graph,
    labels: Vec<u32>,
    model: Model,
    noise: Noise,
    seed: u64,
    context: &Context,
) -> Result<Fit, Stopped> {
    context.begin("refining", None);
    let (mut fit, mut state) = (rate_from(graph, labels, model, noise, context), None);
    for _ in 0..FITS {
        // The last few are left to belief propagation, which visits them alone.
        let due: Vec<bool> = fit.margins.par_iter().map(|&margin| margin < 0.0).collect();
        if due.iter().filter(|&&is_due| is_due).count() <= due.len() / 2000 {
            break;
        }
        let (level, clusters) = state.get_or_insert_with(|| {
            let level = Level::finest(graph, context);
            let clusters = Clusters::fixed(&level, fit.labels.clone(), fit.model.k());
            (level, clusters)
        });
        clusters.improve(level, due, &Likelihood::of(&fit.model, noise), ROUNDS, seed, context)?;
        if clusters.labels[..] == fit.labels {
            break;
        }
        let model = Model::of(graph, &clusters.labels, fit.model.k(), fit.model.shape, context);
        fit = rate_from(graph, clusters.labels.to_vec(), model, noise, context);
    }
    Ok(fit)
}

/// A node's log-odds of each cluster, given its neighbours' labels.
struct Likelihood {
    priors: Vec<Lanes>,
    /// In each layer, row r is the evidence for each cluster that an edge into cluster r gives.
    evidence: Vec<Vec<Vec<Lanes>>>,
    /// The affinities, and the [`field`] that the evidence includes, with the worth of a unit of weight.
    affinities: Vec<f64>,
    field: Vec<f64>,
    worth: f64,
}

impl Likelihood {
    fn of(model: &Model, noise: Noise) -> Self {
        let (k, affinities) = (model.k(), model.affinities());
        let field = field(&affinities, &model.volumes());
        let row = |own: &[f64]| {
            padded(own.iter().zip(&field).map(|(own, field)| own + noise.evidence * field), 0.0)
        };
        // The size of a union of groups says nothing about a node, and would outweigh its light edges.
        let priors = if model.shape == Shape::Planted { vec![0.0; k] } else { model.log_priors() };
        let evidence = model.evidence(noise).iter().map(|layer| layer.chunks(k).map(row).collect()).collect();
        Self { priors: padded(priors, f32::NEG_INFINITY), evidence, affinities, field, worth: noise.evidence }
    }

    /// Every node's margin.
    fn margins(&self, graph: &Graph, labels: &[u32], context: &Context) -> Vec<f32> {
        let (Self { priors, evidence, .. }, k) = (self, self.evidence[0].len());
        let neighborhoods =
            Vec::from_iter(graph.layers().iter().map(|layer| Neighborhoods::new(layer, labels, k)));
        let mut margins = vec![0.0; graph.owned().len()];
        graph.csr().map_spans(graph.owned(), &mut margins, 1, |span, margins| {
            let (mut scores, mut second) = (priors.clone(), Vec::new());
            if let Some(layer) = neighborhoods.get(1) {
                layer.for_each(
                    span.clone(),
                    #[inline(always)]
                    |_, links| {
                        score(&links, &evidence[1], priors, &mut scores);
                        second.extend_from_slice(&scores);
                    },
                );
            }
            neighborhoods[0].for_each(
                span.clone(),
                #[inline(always)]
                |node, links| {
                    let so_far =
                        second.get((node - span.start) * priors.len()..).filter(|rest| !rest.is_empty());
                    score(&links, &evidence[0], so_far.unwrap_or(priors), &mut scores);
                    margins[node - span.start] = margin(&mut scores, links.own).0;
                },
            );
        });
        context.gather_vec(margins)
    }
}

impl Gain for Likelihood {
    fn chooser(
        &self,
        level: &Level,
        clusters: &Clusters,
    ) -> impl FnMut(usize, &mut Accumulator) -> (u32, f64) {
        let (mut scores, mut so_far, mut around) = (self.priors.clone(), self.priors.clone(), Vec::new());
        // The field follows the present volumes. Were it to lag, a cluster that has grown would draw ever more nodes.
        let present = field(&self.affinities, &clusters.volumes);
        let drift =
            padded(present.iter().zip(&self.field).map(|(now, fitted)| self.worth * (now - fitted)), 0.0);
        move |node, links| {
            // The engine's links do not tell the layers apart.
            links.drain(|_, _| {});
            let own = clusters.labels[node];
            for ((score, &prior), &drift) in scores.iter_mut().zip(&self.priors).zip(&drift) {
                *score = zip(prior, drift, |prior, drift| prior + level.volumes[node] as f32 * drift);
            }
            for (layer, evidence) in level.graph.layers().iter().zip(&self.evidence) {
                around.clear();
                around.extend(layer.neighbors(node).iter().map(|&other| clusters.labels[other as usize]));
                let weights = layer.weights().map(|all| &all[layer.arcs(node)]);
                std::mem::swap(&mut scores, &mut so_far);
                score(&Links::new(own as usize, &around, weights), evidence, &so_far, &mut scores);
            }
            let (margin, rival) = margin(&mut scores, own as usize);
            let to = scores.iter().flat_map(|run| run.0).position(|score| margin < 0.0 && score == rival);
            (to.map_or(own, |to| to as u32), f64::from(-margin))
        }
    }
}

/// By how much the `own` score leads the best other one, which is also returned. The own score is struck out.
#[inline(always)]
fn margin(scores: &mut [Lanes], own: usize) -> (f32, f32) {
    let own = std::mem::replace(&mut scores[own / LANES].0[own % LANES], f32::NEG_INFINITY);
    let rival = largest(scores);
    // A tie within rounding is no reason to move.
    (if (own - rival).abs() < 1e-4 { 0.0 } else { own - rival }, rival)
}

/// scores ← `so_far` + the `evidence` of a node's links.
#[inline(always)]
fn score(links: &Links, evidence: &[Vec<Lanes>], so_far: &[Lanes], scores: &mut [Lanes]) {
    for (run, score) in scores.iter_mut().enumerate() {
        let mut sum = so_far[run];
        let mut add = |cluster: usize, weight: f64| {
            let terms = evidence[cluster][run];
            (0..LANES).for_each(|lane| sum.0[lane] += weight as f32 * terms[lane]);
        };
        add(links.own, links.inside);
        links.for_each_outside(add);
        *score = sum;
    }
}
