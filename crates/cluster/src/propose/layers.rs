//! Clusters from the eigenvectors of a directed or signed graph.

use eigencut_eigen::{Accuracy, Block, Which};
use eigencut_graph::Kind;
use eigencut_runtime::Stopped;

use super::{FEW_GROUPS, fit, flows};
use crate::candidate::{Basis, Candidate};
use crate::evidence::{Evidence, NoiseTest, Subspace};
use crate::labels::compose;
use crate::model::join::{self, Joined, Partners};
use crate::model::{Model, Noise, Shape};
use crate::problem::Problem;
use crate::refine::{Fit, climb};
use crate::spectral::assign::{MOST_STARTS, Sample};
use crate::spectral::embed::Coordinates;
use crate::spectral::spectrum::ANGLE;
use crate::{Embedding, Error, Reason, Route, Step, assign, embed};

/// The most pieces that are joined, at a cost of their number cubed.
const MOST_PIECES: usize = 96;

/// Coordinates that show at `least` so many groups, or none if that is 1.
struct Space {
    embedding: Embedding,
    least: usize,
    has_outliers: bool,
    eigenvalues: Vec<f64>,
}

/// `None` if nothing is above the noise, unless `k` is given.
pub fn propose(evidence: &Evidence, k: Option<usize>) -> Result<Option<Candidate>, Error> {
    let problem @ Problem { graph, options, context, .. } = &evidence.problem;
    let is_signed = graph.kind() == Kind::Signed;
    // Senders and receivers have eigenvalues of their own. If nothing else has, only the score can tell ranks from them.
    if k.is_none()
        && !is_signed
        && !is_balanced(problem)
        && Candidate::whole(evidence, Reason::NoGroups).leaves_only_noise(evidence)?
    {
        return flows::propose(evidence, None, 0.0);
    }
    let Space { embedding, least, has_outliers, eigenvalues } =
        if is_signed { of_signs(evidence, k) } else { of_directions(evidence, k) }?;
    if k.is_none() && !has_outliers {
        return Ok(None);
    }
    let size = k.map_or(Size::Between(least, embedding.rows.width() + 1), Size::Exactly);
    let proposed = |fit: Fit| Candidate::fitted(evidence, fit, Route::Eigenvectors, Reason::AboveNoise);
    let mut candidate = proposed(fit(problem, &embedding.coordinates(), size)?);
    // Where no block model holds, free rates would find roles. Nodes move toward their friends and from their enemies instead.
    if is_signed && (!has_outliers || !candidate.leaves_only_noise(evidence)?) {
        let k = k.unwrap_or(least);
        let labels = assign(&embedding, problem.nodes(), k, options.seed, context);
        candidate = proposed(climb(graph, labels, k, Shape::Planted, options.seed, context)?);
    }
    if !has_outliers && problem.is_testable() && candidate.score.saving <= 0.0 {
        candidate.basis = Basis::Chance;
    }
    Ok(Some(Candidate {
        coordinates: options.keep_embedding.then_some(embedding.rows),
        eigenvalues,
        ..candidate
    }))
}

/// The eigenvectors above the noise, or the first `k`.
fn subspace(evidence: &Evidence, test: &NoiseTest, k: Option<usize>) -> Result<Subspace, Error> {
    let limit = k.unwrap_or(FEW_GROUPS).min(evidence.problem.nodes());
    let found =
        if k.is_some() { test.leading(limit, Accuracy::Angle(ANGLE)) } else { test.above_noise(limit) }?;
    evidence.recorder.record(Step::Count { above_noise: found.k, limit });
    Ok(found)
}

/// Camps have one eigenvalue fewer than they are, and one more if friends outweigh enemies beyond the noise.
fn of_signs(evidence: &Evidence, k: Option<usize>) -> Result<Space, Error> {
    let (Problem { graph, noise, .. }, nodes) = (&evidence.problem, evidence.problem.nodes());
    let Subspace { k: above, spectrum } = subspace(evidence, evidence.noise_test(), k)?;
    let net = |node: usize| graph.layers()[0].degree(node) - graph.layers()[1].degree(node);
    let surplus = (0..nodes).map(net).sum::<f64>() / nodes as f64;
    let is_friendly = surplus > (graph.arc_count() as f64 / nodes as f64 / noise.evidence).sqrt();
    let width = above.max(k.map_or(1, |k| k - 1));
    Ok(Space {
        embedding: embed(spectrum.vectors.resized(width), &vec![1.0; width]),
        least: (above + usize::from(!is_friendly)).max(1),
        has_outliers: above > usize::from(is_friendly),
        eigenvalues: spectrum.values,
    })
}

/// The vectors of the skew part, and those from both ends of the symmetric part. Each counts by how far it is above the noise.
fn of_directions(evidence: &Evidence, k: Option<usize>) -> Result<Space, Error> {
    let problem @ Problem { options, context, .. } = &evidence.problem;
    let graph = problem.graph.undirected().with_unit_mean_weight();
    let test = NoiseTest::new(&graph, Noise::of(&graph, context), Which::Magnitude, options, context);
    let (skew, symmetric) = (subspace(evidence, evidence.noise_test(), k)?, subspace(evidence, &test, k)?);
    let first = symmetric.k.max(k.map_or(1, |k| k.saturating_sub(skew.k))).max(1);
    let mut values = symmetric.spectrum.values[..first].to_vec();
    values.extend(skew.spectrum.values[..skew.k].iter().map(|square| square.sqrt()));
    let vectors = Block::from_rows(problem.nodes(), values.len(), |node, row| {
        row[..first].copy_from_slice(&symmetric.spectrum.vectors.row(node)[..first]);
        row[first..].copy_from_slice(&skew.spectrum.vectors.row(node)[..skew.k]);
    });
    let edges = [test.threshold, evidence.noise_test().threshold.sqrt()];
    let excess =
        |(index, value): (usize, &f64)| (value - edges[usize::from(index >= first)]).max(1e-3).sqrt();
    let embedding = embed(vectors, &Vec::from_iter(values.iter().enumerate().map(excess)));
    values.sort_by(|a, b| b.total_cmp(a));
    // A cycle has a group for each of its eigenvalues, and one more. Where arcs pile up, these may only show senders and receivers.
    let in_cycles = if skew.k > 0 && is_balanced(problem) { skew.k.max(2) + 1 } else { 1 };
    let has_outliers = skew.k > 0 || symmetric.k > 1;
    Ok(Space { embedding, least: symmetric.k.max(in_cycles), has_outliers, eigenvalues: values })
}

/// Whether each node sends about as much as it receives, as in a cycle and unlike in ranks. By chance, Pearson's statistic is about 1.
fn is_balanced(Problem { graph, noise, .. }: &Problem) -> bool {
    let excess = |node: usize| {
        (graph.layers()[0].degree(node) - graph.layers()[1].degree(node)).powi(2) / graph.strength(node)
    };
    let nodes = graph.node_count() as f64;
    noise.evidence * (0..graph.node_count()).map(excess).sum::<f64>() / nodes
        < 1.0 + 4.0 * (2.0 / nodes).sqrt()
}

/// How many groups to make.
#[derive(Clone, Copy)]
pub enum Size {
    Exactly(usize),
    /// At least the first number, and probably no more than the second.
    Between(usize, usize),
}

/// The block model that the coordinates show.
///
/// Groups can outnumber the eigenvalues above the noise, since a cycle of any length lies in one plane. So without a number, k-means
/// makes too many pieces, and those are joined while that shortens the description.
pub fn fit(
    problem: &Problem,
    all: &Coordinates<impl Fn(usize, &mut [f32]) -> f32 + Sync>,
    size: Size,
) -> Result<Fit, Stopped> {
    let (Problem { graph, options, context, .. }, seed) = (problem, problem.options.seed);
    let sample = |count: usize| Sample::of(all, graph.node_count(), count, seed, context);
    let exactly = |k: usize| {
        climb(graph, sample(k).by_means(k, MOST_STARTS, seed, context), k, Shape::Free, options.seed, context)
    };
    let (least, likely) = match size {
        Size::Between(least, likely) => (least, likely),
        Size::Exactly(k) => return exactly(k),
    };
    let most = MOST_PIECES.min(graph.node_count());
    let mut pieces = most.min(2 * likely);
    let (labels, model) = loop {
        let labels = sample(pieces).in_pieces(pieces, seed, context);
        let (labels, model) =
            fit::joined(problem, &labels, &Model::of(graph, &labels, pieces, Shape::Free, context))?;
        if model.k() + model.k() / 4 < pieces || pieces == most {
            break (labels, model);
        }
        pieces = most.min(2 * pieces);
    };
    let settled = (model.k() >= least).then(|| fit::settled(problem, labels, model)).transpose()?;
    if let Some(fit) = settled.filter(|fit| fit.model.k() >= least) {
        return Ok(fit);
    }
    // Faint groups save nothing, though their eigenvalues show them. So do senders and receivers, which the model tells apart already.
    let fit = exactly(least)?;
    let Joined { parents, counts } =
        join::alike(fit.model.counts(graph.kind()), problem.noise, Partners::Any, context)?;
    if counts.len() == least {
        return Ok(fit);
    }
    climb(graph, compose(&fit.labels, &parents), counts.len(), Shape::Free, seed, context)
}
