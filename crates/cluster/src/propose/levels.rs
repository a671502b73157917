//! Clusters from the hierarchy of merges.

use eigencut_graph::{Components, Kind};

use crate::candidate::{Basis, Candidate, Ending};
use crate::evidence::Evidence;
use crate::hierarchy::{Hierarchy, Rules, Standout, is_of_strips, swallows_groups};
use crate::labels::{argmax, compose};
use crate::model::join::{self, Partners};
use crate::model::{Counts, Shape, planted_saving};
use crate::problem::{Problem, is_transitive};
use crate::propose::FEW_GROUPS;
use crate::refine::climb;
use crate::spectral::ritz::Ritz;
use crate::{Error, Reason, Route};

/// The least ratio of two successive eigenvalues of the Laplacian that ends the groups. From the third on, those of a path, a
/// plane or a Gaussian cloud grow by 2.25 at most. The second tells nothing, since a path has 4 there.
const GAP: f64 = 3.0;
/// The effective number of two pieces, one of which has a quarter of the nodes.
const NEARLY_TWO: f64 = 1.75;

/// The clusters of best modularity.
pub fn modular(evidence: &Evidence) -> Result<Candidate, Error> {
    let (Problem { options, context, .. }, hierarchy) = (&evidence.problem, evidence.hierarchy()?);
    context.begin("refining", None);
    let rules = Rules::free(evidence.scale(), options.seed);
    let (labels, k) = hierarchy.partition(hierarchy.at_scale(rules.scale), &rules, context)?;
    // Refined clusters may gain by merging further.
    let level = evidence.finest().merged(&labels, k);
    let above = Hierarchy::new(level.clone(), &rules, context)?;
    let (parents, k) = above.partition(above.parents.len(), &rules, context)?;
    let reason = if options.resolution.is_some() { Reason::Resolution } else { Reason::BestModularity };
    let basis = Basis::Merged { scale: rules.scale, ending: Ending::Nothing };
    of_ties(evidence, compose(&labels, &parents), level.counts().merged(&parents, k), reason, basis)
}

/// The finest level that stands out by more than chance. Where that cannot be told, pieces of like sizes will do.
fn standout<'a>(evidence: &'a Evidence) -> Result<Option<&'a Standout>, Error> {
    let hierarchy = evidence.hierarchy()?;
    let (mut finest, mut coarser) = (None, evidence.problem.place.has_peers.then(|| hierarchy.top()));
    for standout in evidence.standouts()?.iter().rev() {
        let is_even = hierarchy.levels[standout.index].entropy().exp() >= NEARLY_TWO;
        if standout.is_significant(hierarchy, coarser) || is_even && !evidence.problem.is_testable() {
            (finest, coarser) = (Some(standout), Some(&hierarchy.levels[standout.index]));
        }
    }
    Ok(finest)
}

/// The clusters of the finest level that stands out.
pub fn separated(evidence: &Evidence) -> Result<Option<Candidate>, Error> {
    let (hierarchy, finest) = (evidence.hierarchy()?, standout(evidence)?);
    // Outside a mesh, a level that is coarser than modularity's would only lose to it.
    let may_win = |standout: &&Standout| {
        standout.index <= hierarchy.at_scale(evidence.scale()) || evidence.problem.has_even_degrees()
    };
    finest.filter(may_win).map(|standout| refined(evidence, standout, None)).transpose()
}

/// Whether that level, or else the whole graph, has smaller groups that stand out too.
pub fn has_finer_groups(evidence: &Evidence) -> Result<bool, Error> {
    let hierarchy = evidence.hierarchy()?;
    let index = standout(evidence)?.map_or(hierarchy.levels.len() - 1, |standout| standout.index);
    Ok(swallows_groups(hierarchy, hierarchy.at_scale(evidence.scale()), index))
}

/// The best `k` clusters of a fair size that a level which stands out makes.
pub fn separated_into(evidence: &Evidence, k: usize) -> Result<Option<Candidate>, Error> {
    let levels = &evidence.hierarchy()?.levels;
    let is_fair = |effective: f64| effective >= 0.5 * k.max(3) as f64;
    // Stars around the nodes of a core stand out too, but they are far more than k and save nothing.
    let is_apt = |standout: &&Standout| {
        let level = &levels[standout.index];
        let is_real =
            || level.len() <= 2 * k || planted_saving(&level.counts(), evidence.problem.noise) > 0.0;
        level.len() >= k && is_fair(level.entropy().exp()) && is_real()
    };
    let mut best = None;
    for standout in evidence.standouts()?.iter().rev().filter(is_apt) {
        let joined =
            join::down_to(levels[standout.index].counts(), k, Partners::Neighbors, evidence.problem.context)?;
        let saving = planted_saving(&joined.counts, evidence.problem.noise);
        if best.is_none_or(|(most, _)| saving > most + 1e-6) {
            best = Some((saving, standout));
        }
    }
    let Some((_, standout)) = best else { return Ok(None) };
    let found = refined(evidence, standout, Some(k))?;
    Ok((found.k() == k && is_fair(found.effective_k())).then_some(found))
}

/// A level that stands out, refined, and joined if it has more than `k` pieces.
fn refined(
    evidence: &Evidence,
    &Standout { index, scale, .. }: &Standout,
    k: Option<usize>,
) -> Result<Candidate, Error> {
    let Problem { options, context, .. } = &evidence.problem;
    context.begin("refining", None);
    let (labels, count) =
        evidence.hierarchy()?.partition(index, &Rules::free(scale, options.seed), context)?;
    let counts = evidence.finest().merged(&labels, count).counts();
    let joined = join::down_to(counts, k.unwrap_or(count), Partners::Neighbors, context)?;
    let basis = Basis::Merged { scale, ending: Ending::fixed_if(k.is_some()) };
    of_ties(evidence, compose(&labels, &joined.parents), joined.counts, Reason::StandsOut, basis)
}

/// `k` connected clusters.
pub fn cut(evidence: &Evidence, k: usize) -> Result<Candidate, Error> {
    let (Problem { options, context, .. }, hierarchy) = (&evidence.problem, evidence.hierarchy()?);
    context.begin("refining", None);
    // Beyond the scale of best modularity, merging would favour one giant and a few whiskers.
    let scale = hierarchy.scale_for(k).min(evidence.scale());
    let labels = hierarchy.cut(k, &Rules::free(scale, options.seed), context)?;
    let Components { labels, sizes } = Components::within(&evidence.finest().graph, &labels);
    let level = evidence.finest().merged(&labels, sizes.len());
    let parents =
        join::down_to(level.counts().with_volumes(&level.volumes), k, Partners::Neighbors, context)?.parents;
    // Where the scale itself gives about k clusters, and those are many, replicates need not have just as many.
    let basis =
        Basis::Merged { scale, ending: Ending::fixed_if(scale == evidence.scale() || k <= FEW_GROUPS) };
    of_ties(
        evidence,
        compose(&labels, &parents),
        level.counts().merged(&parents, k),
        Reason::BestModularity,
        basis,
    )
}

/// The `counts` of merging have no directions or sides. With two layers and few clusters, the likelihood has the last word on each node.
fn of_ties(
    evidence: &Evidence,
    mut labels: Vec<u32>,
    counts: Counts,
    reason: Reason,
    basis: Basis,
) -> Result<Candidate, Error> {
    let (Problem { graph, options, context, .. }, k) = (&evidence.problem, counts.len());
    let may_move =
        graph.kind().has_layers() && reason == Reason::BestModularity && (2..=FEW_GROUPS).contains(&k);
    if may_move {
        labels = climb(graph, labels, k, Shape::Planted, options.seed, context)?.labels;
    }
    Ok(match graph.kind() {
        kind if may_move || kind == Kind::Directed => {
            Candidate::counted(evidence, labels, k, Route::Merging, reason, basis)
        }
        kind => Candidate::new(evidence, labels, Counts { kind, ..counts }, Route::Merging, reason, basis),
    })
}

/// The counts of the level that saves most as a planted partition.
pub fn best_counts(evidence: &Evidence) -> Result<Counts, Error> {
    let levels = &evidence.hierarchy()?.levels;
    let mut all = Vec::from_iter(levels[1.min(levels.len() - 1)..].iter().map(|level| level.counts()));
    Ok(all.swap_remove(argmax(all.iter().map(|counts| planted_saving(counts, evidence.problem.noise)))))
}

/// In a kernel, modularity cuts clouds of points that overlap into `patches`. The walk between those shows how many clouds there are.
pub fn count_at_gap(evidence: &Evidence, patches: &Candidate) -> Result<Option<usize>, Error> {
    let problem @ Problem { graph, context, .. } = &evidence.problem;
    if graph.weights().is_none() || graph.kind().has_layers() || !problem.has_even_degrees() {
        return Ok(None);
    }
    // A long, thin cluster has gaps of its own, where it would be halved.
    let hierarchy = evidence.hierarchy()?;
    if standout(evidence)?.is_some_and(|standout| is_of_strips(hierarchy, standout.index)) {
        return Ok(None);
    }
    let fewer = join::down_to(patches.counts.clone(), Ritz::MOST, Partners::Neighbors, context)?;
    let rates = Vec::from_iter(Ritz::of(&fewer.counts).values.iter().map(|value| 1.0 - value));
    let k = (3..rates.len()).rfind(|&k| rates[k] > GAP * rates[k - 1]);
    Ok(k.filter(|_| is_transitive(graph, context)))
}
