//! Block models that start from the clusters of merging.

use eigencut_runtime::Stopped;

use super::{FEW_GROUPS, MOST_GROUPS, levels};
use crate::candidate::{Basis, Candidate, Ending};
use crate::evidence::Evidence;
use crate::hierarchy::Rules;
use crate::labels::compose;
use crate::model::join::{self, Joined, Partners};
use crate::model::{Model, Score, Shape};
use crate::problem::Problem;
use crate::refine::{Consensus, Fit, climb, climb_from, rate_from, sample};
use crate::{Error, Reason, Route};

/// Modularity, the count of eigenvalues and the level that saves most all find several times too few groups where those are small
/// or faint. So sampling starts from this many times as many pieces.
const SURPLUS: usize = 8;

/// The candidate's clusters, joined as far as that shortens the description.
pub fn shortened(evidence: &Evidence, candidate: &Candidate) -> Result<Candidate, Error> {
    let Problem { noise, context, .. } = evidence.problem;
    let joined = join::shortest(candidate.counts.clone(), noise, Partners::Neighbors, context)?;
    let basis = Basis::Merged { scale: evidence.scale(), ending: Ending::Shortened(noise) };
    Ok(candidate.joined(evidence, joined, basis).because(Reason::Shortest))
}

/// The block model of the same clusters once each node has moved to its likeliest, if it passes the test `fits`. It then gives the
/// better labels and confidence.
pub fn climbed(
    evidence: &Evidence,
    candidate: &Candidate,
    fits: impl Fn(&Candidate, &Evidence) -> Result<bool, Stopped>,
) -> Result<Option<Candidate>, Error> {
    let Problem { graph, options, context, .. } = &evidence.problem;
    // With two layers, each message of belief propagation takes k² steps.
    let most = if graph.kind().has_layers() { 2 * FEW_GROUPS } else { MOST_GROUPS };
    if !(2..=most).contains(&candidate.k()) {
        return Ok(None);
    }
    let fit = climb(graph, candidate.labels.clone(), candidate.k(), Shape::Free, options.seed, context)?;
    let fitted = Candidate::fitted(evidence, fit, candidate.route, candidate.reason);
    Ok(fits(&fitted, evidence)?.then_some(fitted))
}

/// The groups of a planted partition that has `at_least` some number, by sampling from too many pieces.
pub fn sampled(evidence: &Evidence, at_least: usize) -> Result<Candidate, Error> {
    let (Problem { noise, options, context, .. }, hierarchy) = (&evidence.problem, evidence.hierarchy()?);
    let pieces = SURPLUS * at_least.max(levels::best_counts(evidence)?.len());
    let pieces = pieces.min(hierarchy.levels.get(1).unwrap_or(hierarchy.top()).len());
    let rules = Rules::free(hierarchy.scale_for(pieces), options.seed);
    let (labels, k) = hierarchy.partition(hierarchy.with_pieces(pieces), &rules, context)?;
    let Consensus { labels, k, frequencies } =
        sample(evidence.finest(), labels, k, *noise, options.seed, context)?;
    let found =
        Candidate::counted(evidence, labels, k, Route::Sampling, Reason::Shortest, Basis::Known(frequencies));
    // Single moves seldom join two halves of one group.
    let counts = found.counts.clone();
    let joined = match found.score.saving > 0.0 {
        true => join::shortest(counts, *noise, Partners::Neighbors, context)?,
        false => join::alike(counts, *noise, Partners::Neighbors, context)?,
    };
    Ok(found.joined(evidence, joined, found.basis.clone()))
}

/// The block model of labels below `k` from k-means on the vectors above the noise.
///
/// Some of those may show no groups, but hubs or a periphery. So clusters that save are moved and joined as the score has it. Faint
/// ones are left to belief propagation, since single moves would fit the noise.
pub fn of_means(problem: &Problem, labels: Vec<u32>, k: usize) -> Result<Fit, Stopped> {
    let Problem { graph, noise, context, .. } = problem;
    let model = Model::of(graph, &labels, k, Shape::Free, context);
    let (fewer, shorter) = joined(problem, &labels, &model)?;
    if Score::of(&shorter.counts(graph.kind()), *noise).saving > 0.0 {
        return settled(problem, fewer, shorter);
    }
    Ok(rate_from(graph, labels, model, *noise, context))
}

/// Moves nodes and joins any two clusters in turn, until neither shortens the description.
pub fn settled(problem: &Problem, mut labels: Vec<u32>, mut model: Model) -> Result<Fit, Stopped> {
    let Problem { graph, noise, options, context, .. } = problem;
    loop {
        let fit = climb_from(graph, labels, model, *noise, options.seed, context)?;
        (labels, model) = joined(problem, &fit.labels, &fit.model)?;
        if model.k() == fit.model.k() {
            return Ok(fit);
        }
    }
}

/// The labels and the model once any two clusters have joined whose union shortens the description.
pub fn joined(
    Problem { graph, noise, context, .. }: &Problem,
    labels: &[u32],
    model: &Model,
) -> Result<(Vec<u32>, Model), Stopped> {
    let Joined { parents, counts } =
        join::shortest(model.counts(graph.kind()), *noise, Partners::Any, context)?;
    Ok((compose(labels, &parents), model.merged(&parents, counts.len())))
}
