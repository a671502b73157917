//! How far to trust each label: the chance that a node would stay with its cluster if the graph were observed again.

use eigencut_points::{Cloud, Fence};
use rayon::prelude::*;

use super::resample;
use crate::candidate::{Basis, Candidate, Ending};
use crate::evidence::Evidence;
use crate::hierarchy::Rules;
use crate::labels::{Rated, argmax, by_label, members};
use crate::model::{Counts, Shape};
use crate::problem::Problem;
use crate::refine::propagate;
use crate::{Clustering, Error, Finding, Method, Step};

/// Rates the nodes of the problem's graph. Belief propagation also makes the last moves, unless the method is a textbook's.
pub fn rate(evidence: &Evidence, candidate: Candidate) -> Result<Rated, Error> {
    let (Problem { graph, options, context, .. }, k) = (&evidence.problem, candidate.k());
    let Candidate { mut labels, mut basis, mut findings, .. } = candidate;
    if k == 1 {
        return Ok(Rated { confidence: vec![1.0; labels.len()], labels, k, findings });
    }
    let (confidence, replicates) = loop {
        match basis {
            Basis::Known(confidence) => break (confidence, 0),
            Basis::Chance => {
                findings.push(Finding::NoBetterThanRandom);
                let shares = by_label(&labels, k, |_| 1.0 / labels.len() as f64);
                break (labels.iter().map(|&label| shares[label as usize] as f32).collect(), 0);
            }
            Basis::Merged { scale, ending } => {
                let rules = Rules::free(scale, options.seed);
                break resample::confidence(evidence.hierarchy()?, &labels, k, &rules, ending, context)?;
            }
            Basis::Model(fit) => {
                let may_move =
                    matches!(options.method, Method::Auto | Method::Bethe) && fit.model.shape == Shape::Free;
                let beliefs = propagate(graph, fit, may_move, context)?;
                if !beliefs.is_blind || options.method == Method::Sign {
                    findings.extend((!beliefs.is_complete).then_some(Finding::RoughConfidence));
                    labels = beliefs.labels;
                    break (beliefs.confidence, 0);
                }
                // The model tells the clusters nothing, as in a small or a tree-like graph.
                basis = Basis::Merged { scale: evidence.scale(), ending: Ending::Fixed };
            }
        }
    };
    evidence.recorder.record(Step::Confidence { replicates });
    Ok(Rated { labels, k, confidence, findings })
}

/// Rates all nodes of the component. Its trees follow their anchors, and under a block model each step from there may lead astray.
pub fn rate_with_trees(evidence: &Evidence, candidate: Candidate) -> Result<Rated, Error> {
    let Problem { trees, graph, .. } = &evidence.problem;
    let has_model =
        matches!(candidate.basis, Basis::Model(_)) && !graph.kind().has_layers() && trees.len() > 0;
    let steps = has_model.then(|| likeliest_steps(&candidate.counts));
    let core = rate(evidence, candidate)?;
    if trees.len() == 0 {
        return Ok(core);
    }
    let inherit = |(label, confidence): (u32, f32)| match &steps {
        None => (label, confidence),
        Some(steps) => {
            let (next, chance) = steps[label as usize];
            (next, confidence * chance + (1.0 - confidence) * (1.0 - chance) / (core.k - 1).max(1) as f32)
        }
    };
    let of_core = core.labels.iter().copied().zip(core.confidence.iter().copied()).collect();
    let (labels, confidence) = trees.spread(of_core, inherit).into_iter().unzip();
    Ok(Rated { labels, confidence, ..core })
}

/// Lowers the confidence of the points that lie far from the rest of their cluster.
pub fn doubt_outliers(found: &mut Clustering, Cloud { sites, .. }: &Cloud) {
    let fence = |nodes: Vec<u32>| {
        let ordinary =
            Vec::from_iter(nodes.iter().map(|&node| sites[node as usize]).filter(|site| site.mass > 0.0));
        (!ordinary.is_empty()).then(|| Fence::of(ordinary.into_iter()))
    };
    let fences: Vec<_> = members(&found.labels, found.sizes.len()).into_par_iter().map(fence).collect();
    (&mut found.confidence, &found.labels, sites).into_par_iter().for_each(|(confidence, &label, &site)| {
        *confidence *= fences[label as usize].map_or(1.0, |fence| fence.typicality(site));
    });
}

/// Where an edge from each cluster leads, and with what chance: to the cluster itself, unless it avoids its own kind.
fn likeliest_steps(counts: &Counts) -> Vec<(u32, f32)> {
    let layer = &counts.layers[0];
    let of = |(r, cohesion): (usize, f64)| {
        let next = if cohesion >= 1.0 { r } else { argmax((0..counts.len()).map(|s| layer.weight(r, s))) };
        (
            next as u32,
            (if next == r { layer.inside[r] } else { layer.weight(r, next) } / layer.volume(r)) as f32,
        )
    };
    counts.cohesion().enumerate().map(of).collect()
}
