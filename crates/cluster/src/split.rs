//! Cutting one connected graph into k clusters.

use eigencut_eigen::{Block, Which};
use eigencut_graph::Graph;
use eigencut_runtime::{Context, parallel};

use crate::assign::assign_to_pivots;
use crate::bethe::Bethe;
use crate::choose::{has_more_groups, looks_random};
use crate::parts::Part;
use crate::refine::{Beliefs, Fit, Shape, climb, likelier, propagate, rate};
use crate::sketch::{self, Sketch, sketch};
use crate::spectrum::{Footing, Spectrum, Wanted, is_spread, tie};
use crate::{Error, Matrix, Method, Notice, Options, assign, embed, pass_cost};

/// Up to this many arcs times vectors, trying several embeddings takes no more than seconds.
const THOROUGH: usize = 40_000_000;

/// The clusters of one [`Part`], in the order of its nodes.
#[derive(Default)]
pub struct Split {
    pub labels: Vec<u32>,
    pub confidence: Vec<f32>,
    pub eigenvalues: Vec<f64>,
    pub noise_edge: Option<f64>,
    pub coordinates: Option<Block<f32>>,
    pub notices: Vec<Notice>,
}

pub fn split(whole: &Graph, part: &Part, options: &Options, context: &Context) -> Result<Split, Error> {
    let (n, k) = (part.nodes.len(), part.k);
    if k == 1 {
        return Ok(Split { labels: vec![0; n], confidence: vec![1.0; n], ..Default::default() });
    }
    let mut graph = whole.subgraph(&part.nodes).with_unit_mean_weight();
    let mut best = partition(&graph, k, options, context)?;
    // If heavy edges still hold the eigenvectors, try the square roots of the weights, and then theirs.
    for power in [0.5, 0.25] {
        if !best.spread && graph.weights().is_some() && options.method != Method::Normalized {
            let softer = graph.map_weights(|_, _, weight| weight.powf(power)).with_unit_mean_weight();
            let candidate = partition(&softer, k, options, context)?;
            if candidate.spread {
                (graph, best) = (softer, candidate);
            }
        }
    }
    let Candidate { fit, eigenvalues, noise_edge, coordinates, mut notices, .. } = best;
    // Beliefs are the best guide where the model holds. Where it is known not to, they only rate the labels.
    let may_move = options.method != Method::Normalized && fit.shape() == Shape::Free;
    let Beliefs { labels, confidence, notice } =
        weigh(&graph.without_loops(), fit, may_move, options, context)?;
    notices.extend(notice);
    notices.extend((options.method != Method::Bethe && graph.is_bipartite()).then_some(Notice::Bipartite));
    let coordinates = coordinates.map(|rows| rows.gathered(context));
    Ok(Split { labels, confidence, eigenvalues, noise_edge, coordinates, notices })
}

fn partition(graph: &Graph, k: usize, options: &Options, context: &Context) -> Result<Candidate, Error> {
    let task = Task { graph, loopless: &graph.without_loops(), k, options, context };
    match options.method {
        Method::Normalized => task.textbook(),
        Method::Bethe => task.bethe(),
        Method::Auto | Method::Sign => task.regularized(),
    }
}

/// Belief propagation. It can be fairly sure of groups in a random graph too, so a middling result must also
/// show in the spectrum, or the confidence is that of a blind guess.
pub fn weigh(
    graph: &Graph,
    fit: Fit,
    may_move: bool,
    options: &Options,
    context: &Context,
) -> Result<Beliefs, Error> {
    let mut beliefs = propagate(graph, fit, may_move, context)?;
    let n = graph.node_count();
    let is_middling =
        beliefs.confidence.iter().map(|&confidence| f64::from(confidence)).sum::<f64>() < 0.95 * n as f64;
    if is_middling && looks_random(graph, options, context)? {
        let mut shares = vec![0.0; beliefs.labels.iter().max().map_or(0, |&last| last as usize + 1)];
        beliefs.labels.iter().for_each(|&label| shares[label as usize] += 1.0 / n as f64);
        beliefs.confidence = beliefs.labels.iter().map(|&label| shares[label as usize] as f32).collect();
        beliefs.notice = Some(Notice::NoBetterThanRandom);
    }
    Ok(beliefs)
}

struct Task<'a> {
    graph: &'a Graph,
    loopless: &'a Graph,
    k: usize,
    options: &'a Options<'a>,
    context: &'a Context<'a>,
}

/// A partition, with the spectrum that led to it.
struct Candidate {
    fit: Fit,
    /// Whether most of the eigenvectors were spread over enough nodes to describe clusters.
    spread: bool,
    eigenvalues: Vec<f64>,
    noise_edge: Option<f64>,
    coordinates: Option<Block<f32>>,
    notices: Vec<Notice>,
}

impl Candidate {
    fn better_of(best: Option<Self>, next: Self) -> Option<Self> {
        // Rounding must not decide between two numberings of one partition.
        let stays =
            |best: &Self| (best.spread, best.fit.likelihood + 1e-9) >= (next.spread, next.fit.likelihood);
        best.filter(stays).or(Some(next))
    }
}

impl Task<'_> {
    /// The default. No one τ suits all graphs: a large one lets hubs dominate, and a small one dangling trees.
    /// So τ rises until the vectors are spread out, and where time allows, the block model judges among several.
    fn regularized(&self) -> Result<Candidate, Error> {
        let (graph, k) = (self.graph, self.k);
        let generous = k + k / 2 + 5;
        let thorough = pass_cost(graph) * generous <= THOROUGH;
        if !thorough && let Some(sketched) = self.sketched()? {
            return Ok(sketched);
        }
        let evenness = evenness(graph, self.context);
        let (count, taus) = match thorough {
            true => (generous, vec![0.03, 0.1, 0.3, 1.0, 3.0]),
            false => (k, vec![evenness.clamp(0.1, 0.5), 1.0, 3.0]),
        };
        let finer = thorough && has_more_groups(self.loopless, k, self.options, self.context)?;
        let (shape, mut best) = (if finer { Shape::Planted } else { Shape::Free }, None);
        for tau in taus {
            let spectrum = Spectrum::of_matrix(
                graph,
                Matrix::Regularized(tau),
                count,
                2 + k / 10,
                self.options,
                self.context,
            )?;
            let Footing { on_dense_spots, clearance } = spectrum.footing(graph, k, tau, self.context);
            let is_last = !thorough && on_dense_spots;
            let clear = spectrum.has_clear_gap(k);
            // A larger τ lowers the noise of the sparse parts, under which groups in dense parts may lie.
            let may_emerge = evenness < 0.8 && clearance <= 1.05;
            let is_enough = clear || !may_emerge && (!thorough || tau >= 1.0);
            let is_strong = clearance >= 1.3;
            let kept = if clear { k } else { (spectrum.values.len() - 1).min(generous - 1) };
            if thorough && !clear {
                let weights = excess(&spectrum.values, kept, 1.0);
                best =
                    Candidate::better_of(best, self.candidate(spectrum.clone(), &weights, shape, is_strong)?);
            }
            let weights = excess(&spectrum.values, kept, 0.5);
            best = Candidate::better_of(best, self.candidate(spectrum, &weights, shape, is_strong)?);
            if is_last || is_enough && best.as_ref().is_some_and(|best| best.spread) {
                break;
            }
        }
        Ok(best.expect("at least one τ was tried"))
    }

    fn sketched(&self) -> Result<Option<Candidate>, Error> {
        let Self { graph, k, options, context, .. } = *self;
        if graph.loop_count() > 0 || !sketch::is_allowed(options) {
            return Ok(None);
        }
        Ok(sketch(graph, k, options, context)?.map(|Sketch { fit, eigenvalues, noise_edge, coordinates }| {
            let smallest = fit.model.sizes.iter().copied().fold(f64::INFINITY, f64::min);
            let notices = Vec::from_iter(localized(smallest, graph.node_count(), k));
            Candidate { fit, spread: true, eigenvalues, noise_edge: Some(noise_edge), coordinates, notices }
        }))
    }

    fn textbook(&self) -> Result<Candidate, Error> {
        let spectrum =
            Spectrum::of_matrix(self.graph, Matrix::Normalized, self.k, 2, self.options, self.context)?;
        self.candidate(spectrum, &vec![1.0; self.k], Shape::Free, false)
    }

    fn bethe(&self) -> Result<Candidate, Error> {
        let (bethe, context) = (Bethe::new(self.graph, self.context), self.context);
        let wanted = Wanted::for_clustering(self.k, 2, Which::Magnitude);
        let spectrum = Spectrum::solve(
            &bethe.operator(context),
            || bethe.operator(context),
            &wanted,
            self.options,
            context,
        )?;
        self.candidate(spectrum, &vec![1.0; self.k], Shape::Free, false)
    }

    /// Eigenvectors to coordinates, to k-means labels, to the nearest peak of the likelihood.
    ///
    /// If every vector is strong, the pivots propose labels too. Among weak groups, theirs would be lopsided, and
    /// likelier for that reason alone.
    fn candidate(
        &self,
        spectrum: Spectrum,
        weights: &[f64],
        shape: Shape,
        is_strong: bool,
    ) -> Result<Candidate, Error> {
        let Self { k, options, context, .. } = *self;
        let n = self.graph.node_count();
        let mut supports = spectrum.supports(k, context);
        supports.sort_by(f64::total_cmp);
        let notices = tie(&spectrum.values, k).into_iter().chain(localized(supports[0], n, k)).collect();
        let (spread, eigenvalues) =
            (is_spread(supports[(k - 2) / 2], n, k), spectrum.reliable(k, weights.len().max(k + 1)));

        let embedding = embed(spectrum.vectors, weights);
        let mut labels = assign(&embedding, n, k, options.seed, context);
        if is_strong {
            let rival = assign_to_pivots(&embedding, n, k, options.seed, context);
            labels = likelier(self.loopless, [labels, rival], k, context);
        }
        let coordinates = options.keep_embedding.then(|| embedding.rows.resized(weights.len()));
        drop(embedding);
        let fit = match options.method {
            Method::Normalized => rate(self.loopless, labels, k, context),
            _ => climb(self.loopless, labels, k, shape, options.seed, context)?,
        };
        Ok(Candidate { fit, spread, eigenvalues, noise_edge: None, coordinates, notices })
    }
}

fn localized(support: f64, nodes: usize, k: usize) -> Option<Notice> {
    (!is_spread(support, nodes, k)).then(|| Notice::Localized { nodes: support.round() as usize })
}

/// The mean degree over that of an edge's end. The more hubs there are, the smaller it is, and so should τ be.
fn evenness(graph: &Graph, context: &Context) -> f64 {
    let owned = graph.owned();
    let [sum, squares] = [1, 2]
        .map(|power| context.total(parallel::sum(owned.clone(), |node| graph.degree(node).powi(power))));
    sum * sum / (squares * graph.node_count() as f64)
}

/// Weights for the first `kept` vectors: a power of how far each eigenvalue exceeds the first one left out.
///
/// A vector thus fades out instead of being cut off, and equal eigenvalues count equally. With the power ½, the
/// rows' inner products are the entries of the matrix's part above that level.
fn excess(values: &[f64], kept: usize, power: f64) -> Vec<f64> {
    let level = values.get(kept).copied().unwrap_or(values[kept - 1] - 1.0);
    let least = 1e-4 * (values[0] - level);
    values[..kept].iter().map(|value| (value - level).max(least).powf(power)).collect()
}
