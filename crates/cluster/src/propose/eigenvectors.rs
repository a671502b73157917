//! Clusters from a full solve for eigenvectors.

use eigencut_eigen::{Accuracy, Block, Which};
use eigencut_graph::Kind;

use super::{FEW_GROUPS, MOST_GROUPS, fit, layers};
use crate::candidate::{Basis, Candidate, Ending};
use crate::evidence::{Count, Evidence, Outliers, Subspace};
use crate::model::{Counts, Score, Shape};
use crate::problem::Problem;
use crate::refine::{climb, propagate};
use crate::spectral::assign::{MOST_STARTS, Sample};
use crate::spectral::ritz::carry_up;
use crate::spectral::spectrum::{ANGLE, Spectrum, Wanted, is_spread, tie};
use crate::{Error, Matrix, Reason, Route, Step, embed};

/// The regularisation, in mean degrees. More would hide groups of low degree.
const TAU: f64 = 0.03;
/// A level with this many pieces for each eigenvector gives the same clusters as the nodes do.
const PIECES: usize = 100;

/// What the Bethe Hessian shows.
pub enum AboveNoise {
    Nothing,
    /// A cluster for each eigenvalue, and whether those end at a gap.
    Groups {
        candidate: Box<Candidate>,
        has_gap: bool,
    },
    /// More eigenvalues than are worth solving for; roughly this many.
    Many(usize),
}

/// The groups above the noise.
pub fn above_noise(evidence: &Evidence) -> Result<AboveNoise, Error> {
    let graph = &evidence.problem.graph;
    // In a small graph that is nearly a tree, walks do not branch and the noise has no edge.
    if !evidence.problem.is_testable() && graph.edge_count() < 2 * graph.node_count() {
        return Ok(AboveNoise::Nothing);
    }
    if graph.kind().has_layers() {
        let groups = |candidate| AboveNoise::Groups {
            candidate: Box::new(candidate),
            has_gap: graph.kind() == Kind::Signed,
        };
        return Ok(layers::propose(evidence, None)?
            .filter(|candidate| candidate.k() > 1)
            .map_or(AboveNoise::Nothing, groups));
    }
    let is_faint = evidence.probe()?.outliers == Outliers::Faint;
    let limit = if is_faint { MOST_GROUPS } else { FEW_GROUPS };
    let count = evidence.noise_test().count(limit)?;
    let (Count::Exactly(Subspace { k: above_noise, .. }) | Count::Many(above_noise)) = count;
    evidence.recorder.record(Step::Count { above_noise, limit });
    let Count::Exactly(Subspace { k, spectrum }) = count else { return Ok(AboveNoise::Many(above_noise)) };

    let weights = spread(&evidence.problem, &spectrum, k);
    let (has_gap, k) = (spectrum.has_gap_after(k), weights.iter().sum::<f64>() as usize);
    if k <= 1 {
        return Ok(AboveNoise::Nothing);
    }
    let (labels, coordinates) = by_means(&evidence.problem, spectrum, &weights, k);
    let fit = fit::of_means(&evidence.problem, labels, k)?;
    if fit.model.k() == 1 {
        return Ok(AboveNoise::Nothing);
    }
    let candidate = Candidate {
        coordinates,
        ..Candidate::fitted(evidence, fit, Route::Eigenvectors, Reason::AboveNoise)
    };
    Ok(AboveNoise::Groups { candidate: Box::new(candidate), has_gap })
}

/// For each of the first `k` vectors, 1 if it may show a large group and 0 if it sits on a few nodes, such as hubs or a clique.
fn spread(problem: &Problem, spectrum: &Spectrum, k: usize) -> Vec<f64> {
    let counts = |(rank, support): (usize, f64)| rank == 0 || is_spread(support, problem.nodes(), k);
    spectrum.supports(k, problem.context).into_iter().enumerate().map(counts).map(f64::from).collect()
}

/// The groups that the few leading eigenvectors of the random walk show, unless those sit on a few nodes.
pub fn of_walk(evidence: &Evidence) -> Result<Option<Candidate>, Error> {
    let problem @ Problem { graph, options, context, .. } = &evidence.problem;
    if graph.kind().has_layers() {
        return Ok(None);
    }
    let k = (2 + evidence.probe()?.at_least).min(FEW_GROUPS).min(problem.nodes());
    let spectrum = Spectrum::of_matrix(graph, Matrix::Regularized(TAU), k, 2, options, context)?;
    let weights = spread(problem, &spectrum, k);
    let k = weights.iter().sum::<f64>() as usize;
    if k == 1 {
        return Ok(None);
    }
    let (labels, coordinates) = by_means(problem, spectrum, &weights, k);
    let fit = fit::of_means(problem, labels, k)?;
    Ok(Some(Candidate {
        coordinates,
        ..Candidate::fitted(evidence, fit, Route::Eigenvectors, Reason::Shortest)
    }))
}

/// `k` clusters from as many eigenvectors of the Bethe Hessian, even if those have not left the noise. Groups at its very edge still
/// tilt them, and belief propagation draws those out.
pub fn leading(evidence: &Evidence, k: usize) -> Result<Candidate, Error> {
    let Problem { graph, context, .. } = &evidence.problem;
    if graph.kind().has_layers() {
        return Ok(layers::propose(evidence, Some(k))?.expect("k is given"));
    }
    let Subspace { k: above_noise, spectrum } = evidence.noise_test().leading(k, Accuracy::Angle(ANGLE))?;
    evidence.recorder.record(Step::Count { above_noise, limit: k });
    let mut candidate = embedded(evidence, spectrum, &vec![1.0; k], k, Shape::Free)?;
    if above_noise <= 1
        && evidence.noise_test().finds_nothing()?
        && let Basis::Model(fit) = std::mem::replace(&mut candidate.basis, Basis::Chance)
    {
        candidate.labels = propagate(graph, fit, true, context)?.labels;
    }
    Ok(candidate)
}

/// `k` communities from the eigenvectors of (D + τI)^−½·A·(D + τI)^−½, if they are affordable. Some vectors after the k-th count too,
/// since a real network has no gap there.
pub fn regularized(evidence: &Evidence, k: usize) -> Result<Option<Candidate>, Error> {
    let count = k + k / 2 + 5;
    if !evidence.can_afford(count) || k > MOST_GROUPS {
        return Ok(None);
    }
    if evidence.problem.graph.kind() == Kind::Signed {
        return layers::propose(evidence, Some(k));
    }
    let spectrum = solve(evidence, count, 2 + k / 10)?;
    let weights = excess(&spectrum.values, (spectrum.values.len().min(count) - 1).max(k));
    let basis = Basis::Merged { scale: evidence.scale(), ending: Ending::Fixed };
    let candidate = Candidate { basis, ..embedded(evidence, spectrum, &weights, k, Shape::Planted)? };
    // The two sides of a bipartite graph are no communities.
    Ok(Some(candidate).filter(|candidate| candidate.counts.cohesion().any(|cohesion| cohesion > 1.0)))
}

/// Eigenpairs of the regularised matrix. On a mesh they are smooth, so that a coarse level holds them.
fn solve(evidence: &Evidence, count: usize, spare: usize) -> Result<Spectrum, Error> {
    let (problem @ Problem { graph, options, context, .. }, hierarchy) =
        (&evidence.problem, evidence.hierarchy()?);
    let graph = &if graph.kind() == Kind::Directed { graph.undirected() } else { graph.clone() };
    match hierarchy.levels.iter().rposition(|level| level.len() >= PIECES * count) {
        Some(index @ 1..) if evidence.probe()?.outliers == Outliers::Local && problem.has_even_degrees() => {
            let wanted = Wanted::for_clustering(count, spare, Which::Largest);
            let mut spectrum = Spectrum::of_level(&hierarchy.levels[index], TAU, &wanted, options, context)?;
            let (coarse, pieces) = (&spectrum.vectors, hierarchy.labels(index));
            spectrum.vectors =
                carry_up(graph, coarse.width(), |node| coarse.row(pieces[node] as usize), context);
            Ok(spectrum)
        }
        _ => Spectrum::of_matrix(graph, Matrix::Regularized(TAU), count, spare, options, context),
    }
}

/// Eigenvectors to coordinates, to k-means labels, to the nearest peak of the likelihood.
fn embedded(
    evidence: &Evidence,
    spectrum: Spectrum,
    weights: &[f64],
    k: usize,
    shape: Shape,
) -> Result<Candidate, Error> {
    let Problem { graph, options, context, .. } = &evidence.problem;
    let findings = Vec::from_iter(tie(&spectrum.values, k));
    let (labels, coordinates) = by_means(&evidence.problem, spectrum, weights, k);
    let fit = climb(graph, labels, k, shape, options.seed, context)?;
    Ok(Candidate {
        coordinates,
        findings,
        ..Candidate::fitted(evidence, fit, Route::Eigenvectors, Reason::AboveNoise)
    })
}

/// The labels, and the coordinates if they are to be kept.
fn by_means(
    problem: &Problem,
    spectrum: Spectrum,
    weights: &[f64],
    k: usize,
) -> (Vec<u32>, Option<Block<f32>>) {
    let Problem { graph, noise, options, context, .. } = problem;
    let embedding = embed(spectrum.vectors, weights);
    let all = embedding.coordinates();
    let sample = Sample::of(&all, graph.node_count(), k, options.seed, context);
    let saving = |labels: &[u32]| Score::of(&Counts::of(graph, labels, k), *noise).saving;
    let by_means = sample.by_means(k, MOST_STARTS, options.seed, context);
    let by_pivots = (weights.len() == k).then(|| sample.by_pivots(k, context));
    let labels = by_pivots.filter(|labels| saving(labels) > saving(&by_means) + 1e-6).unwrap_or(by_means);
    (labels, options.keep_embedding.then(|| embedding.rows.resized(weights.len())))
}

/// Weights for the first `kept` vectors: the root of how far each eigenvalue exceeds the first one left out.
///
/// A vector thus fades out instead of being cut off, and equal eigenvalues count equally. The rows' inner products are
/// then the entries of the matrix's part above that level.
fn excess(values: &[f64], kept: usize) -> Vec<f64> {
    let level = values.get(kept).copied().unwrap_or(values[kept - 1] - 1.0);
    let least = 1e-4 * (values[0] - level);
    values[..kept].iter().map(|value| (value - level).max(least).sqrt()).collect()
}
