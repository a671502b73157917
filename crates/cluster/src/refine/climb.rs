//! Moving each node to the cluster that its neighbours make likeliest (the pseudo-likelihood method of Amini,
//! Chen, Bickel and Levina).

use eigencut_graph::Graph;
use eigencut_runtime::{Context, Stopped};
use rayon::prelude::*;

use super::assigned::Assigned;
use super::lanes::{LANES, Lanes, largest, padded};
use super::model::{Model, Shape, field};
use super::neighbors::{Links, Neighborhoods};
use crate::noise::Noise;
use eigencut_runtime::keyed_uniform;

pub const MAX_ROUNDS: u64 = 20;

/// Labels with the block model that they imply.
#[derive(Clone, Debug)]
pub struct Fit {
    /// The cluster of each node.
    pub labels: Vec<u32>,
    /// The log-likelihood per node of the graph and labels, over a model without clusters.
    pub likelihood: f64,
    pub(crate) model: Model,
    pub(super) noise: Noise,
    /// The log-odds of each assigned node's label against the best other one, given its neighbours' labels.
    pub(super) margins: Vec<f32>,
}

impl Fit {
    /// The shape of the model.
    pub(crate) fn shape(&self) -> Shape {
        self.model.shape
    }

    /// A cluster that most of its nodes would rather leave, if there is one, with any other. They ascend.
    pub(crate) fn deserted(&self) -> Option<[usize; 2]> {
        let mut leaving = vec![0.0; self.model.k()];
        self.labels
            .iter()
            .zip(&self.margins)
            .for_each(|(&label, &margin)| leaving[label as usize] += f64::from(margin < 0.0));
        leaving
            .iter()
            .zip(&self.model.sizes)
            .position(|(leaving, size)| 2.0 * leaving > *size)
            .map(|cluster| [0, cluster.max(1)])
    }
}

/// Fits the model to labels below `k`, and leaves them as they are.
pub fn rate(graph: &Graph, labels: Vec<u32>, k: usize, context: &Context) -> Fit {
    if let Some(part) = Assigned::of(graph, &labels, k) {
        return Fit { labels: labels.clone(), ..rate(&part.graph, part.pick(&labels), k, context) };
    }
    context.begin("refining", None);
    let (model, noise) = (Model::of(graph, &labels, k, Shape::Free, context), Noise::of(graph, context));
    let (margins, _) = assess(graph, &labels, &model, noise, context);
    Fit { labels, likelihood: model.likelihood(noise), model, noise, margins }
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
    climb_from(graph, labels, model, Noise::of(graph, context), MAX_ROUNDS, seed, context)
}

/// As [`climb`], given the model of these labels. The last of the `rounds` only rates them.
pub(crate) fn climb_from(
    graph: &Graph,
    mut labels: Vec<u32>,
    mut model: Model,
    noise: Noise,
    rounds: u64,
    seed: u64,
    context: &Context,
) -> Result<Fit, Stopped> {
    context.begin("refining", None);
    let least: Vec<f64> = model.sizes.iter().map(|size| (size / 4.0).ceil()).collect();
    let mut round = 0;
    loop {
        context.proceed()?;
        round += 1;
        let (margins, mut wishes) = assess(graph, &labels, &model, noise, context);
        // The last few are left to belief propagation, which visits them alone.
        if context.count(wishes.len()) <= labels.len() / 2000 || round == rounds {
            return Ok(Fit { labels, likelihood: model.likelihood(noise), model, noise, margins });
        }
        // Two neighbours that move at once can swap for ever, so each of them waits half the time.
        let is_contested =
            |node: u32| graph.neighbors(node as usize).iter().any(|&other| margins[other as usize] < 0.0);
        wishes = wishes
            .into_par_iter()
            .filter(|&[node, _]| keyed_uniform(seed ^ round, node as usize) < 0.5 || !is_contested(node))
            .collect();
        model.shift(graph, &mut labels, &context.gather(&wishes), &least, context);
    }
}

/// Every node's margin, and [node, better cluster] for this process's nodes whose margin is negative.
fn assess(
    graph: &Graph,
    labels: &[u32],
    model: &Model,
    noise: Noise,
    context: &Context,
) -> (Vec<f32>, Vec<[u32; 2]>) {
    let (k, field) = (model.k(), field(&model.affinities(), &model.volumes()));
    // In each layer, row r is the evidence for each cluster that an edge into cluster r gives.
    let row =
        |own: &[f64]| padded(own.iter().zip(&field).map(|(own, field)| own + noise.evidence * field), 0.0);
    let evidence =
        Vec::from_iter(model.evidence(noise).iter().map(|layer| Vec::from_iter(layer.chunks(k).map(row))));
    // The size of a union of groups says nothing about a node, and would outweigh its light edges.
    let priors = if model.shape == Shape::Planted { vec![0.0; k] } else { model.log_priors() };
    let priors = padded(priors, f32::NEG_INFINITY);
    let neighborhoods =
        Vec::from_iter(graph.layers().iter().map(|layer| Neighborhoods::new(layer, labels, k)));
    let owned = graph.owned();
    let mut margins = vec![0.0; owned.len()];
    let wishes = graph.csr().map_spans(owned, &mut margins, 1, |span, margins| {
        let (mut wishes, mut scores) = (Vec::new(), priors.clone());
        let mut second = Vec::new();
        if let Some(layer) = neighborhoods.get(1) {
            layer.for_each(
                span.clone(),
                #[inline(always)]
                |_, links| {
                    score(&links, &evidence[1], &priors, &mut scores);
                    second.extend_from_slice(&scores);
                },
            );
        }
        neighborhoods[0].for_each(
            span.clone(),
            #[inline(always)]
            |node, links| {
                let so_far = second.get((node - span.start) * priors.len()..).filter(|rest| !rest.is_empty());
                score(&links, &evidence[0], so_far.unwrap_or(&priors), &mut scores);
                let own =
                    std::mem::replace(&mut scores[links.own / LANES].0[links.own % LANES], f32::NEG_INFINITY);
                let rival = largest(&scores);
                // A tie within rounding is no reason to move.
                let margin = if (own - rival).abs() < 1e-4 { 0.0 } else { own - rival };
                margins[node - span.start] = margin;
                if margin < 0.0 {
                    let to = scores.iter().flat_map(|run| run.0).position(|score| score == rival);
                    wishes.extend(to.map(|to| [node as u32, to as u32]));
                }
            },
        );
        wishes
    });
    (context.gather_vec(margins), wishes.concat())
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
