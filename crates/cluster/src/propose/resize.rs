//! Joining a graph's groups, or cutting them further, to a number or a size that was asked for.

use eigencut_graph::{Components, Graph};
use eigencut_runtime::{Context, Stopped};
use rayon::prelude::*;

use super::FEW_GROUPS;
use crate::candidate::{Candidate, Ending};
use crate::describe::confidence::rate;
use crate::describe::resample;
use crate::evidence::Evidence;
use crate::hierarchy::{Hierarchy, Level, Rules};
use crate::labels::{Rated, by_label, compose, number_by_size};
use crate::model::join::{self, Partners};
use crate::problem::Problem;
use crate::{Error, Finding, Options, Step, UNASSIGNED};

/// A smaller cluster is not searched for groups. This one could hold two cliques of five.
const LEAST_TO_SEARCH: usize = 10;

/// The groups as `k` clusters, by the cheapest joins or cuts.
pub fn to_count(evidence: &Evidence, groups: Candidate, k: usize) -> Result<Candidate, Error> {
    if groups.k() == k {
        return Ok(groups);
    }
    let context = evidence.problem.context;
    let (found, route, reason, counts) = (groups.k(), groups.route, groups.reason, groups.counts.clone());
    let mut rated = rate(evidence, groups)?;
    if found > k {
        let are_communities = found > FEW_GROUPS || counts.cohesion().all(|cohesion| cohesion > 1.0);
        let partners = if are_communities { Partners::Neighbors } else { Partners::Any };
        rated.labels = compose(&rated.labels, &join::down_to(counts, k, partners, context)?.parents);
    } else {
        cut_further(&evidence.problem, &mut rated, k)?;
    }
    evidence.recorder.record(Step::Resize { k });
    rated.findings.push(Finding::OtherCount { groups: found, k });
    Ok(Candidate::rated(evidence, Rated { k, ..rated }, route, reason))
}

/// Makes `k` clusters of fewer, by merging the nodes of the largest afresh into more parts.
fn cut_further(
    Problem { graph, options, context, .. }: &Problem,
    rated: &mut Rated,
    k: usize,
) -> Result<(), Stopped> {
    context.begin("splitting", None);
    let (missing, sizes) = (k - rated.k, number_by_size(&mut rated.labels, rated.k));
    // One is cut for each that is missing, and more if those lack the nodes.
    let enough = (missing.min(sizes.len())..sizes.len())
        .find(|&count| sizes[..count].iter().sum::<usize>() >= count + missing);
    let taken = enough.unwrap_or(sizes.len()) as u32;
    let nodes =
        Vec::from_iter((0..rated.labels.len() as u32).filter(|&node| rated.labels[node as usize] < taken));
    let (finest, homes) = (Level::of_ties(&graph.subgraph(&nodes), context), compose(&nodes, &rated.labels));
    let rules = Rules::free((finest.volume() / f64::from(taken)).max(1.0), options.seed);
    let mut hierarchy = Hierarchy::within(&finest, &homes, None, &rules, context)?;
    hierarchy.complete(rules.scale, options.seed, context)?;

    // A cluster may already be in pieces. Beside its largest part, the largest parts of all become new clusters.
    let count = (hierarchy.top().len() + missing).min(nodes.len());
    let rules = Rules { scale: hierarchy.scale_for(count).min(rules.scale), ..rules };
    let mut parts = hierarchy.cut(count, &rules, context)?;
    number_by_size(&mut parts, count);
    let (mut labels, mut has_part) = (vec![0; count], vec![false; rated.k]);
    parts.iter().zip(&homes).for_each(|(&part, &home)| labels[part as usize] = home);
    for label in &mut labels {
        if std::mem::replace(&mut has_part[*label as usize], true) && rated.k < k {
            (*label, rated.k) = (rated.k as u32, rated.k + 1);
        }
    }
    // The cuts follow no groups, so another observation would put a node on either side.
    let labels = compose(&parts, &labels);
    let new_sizes = by_label(&labels, k, |_| 1f32);
    for ((&node, label), home) in nodes.iter().zip(labels).zip(homes) {
        rated.labels[node as usize] = label;
        rated.confidence[node as usize] *= new_sizes[label as usize] / sizes[home as usize] as f32;
    }
    Ok(())
}

/// Merges the nodes of each cluster afresh if they are over `most`, as far as that size allows. The `component` has this `share` of
/// the whole graph.
pub fn to_size(
    component: &Graph,
    share: f64,
    rated: &mut Rated,
    most: u32,
    options: &Options,
    context: &Context,
) -> Result<(), Stopped> {
    let sizes = by_label(&rated.labels, rated.k, |_| 1u32);
    if sizes.iter().all(|&size| size <= most) {
        return Ok(());
    }
    context.begin("splitting", None);
    let large = Vec::from_iter(
        rated.labels.iter().map(|&label| if sizes[label as usize] > most { label } else { UNASSIGNED }),
    );
    // A cluster that is coarser than modularity would have it may take up to this scale to form again.
    let volume = component.arc_count() as f64;
    let scale = (volume / share / options.resolution.unwrap_or(1.0)).clamp(volume * volume, f64::MAX);
    let rules = Rules { scale, max_size: most, seed: options.seed };
    let hierarchy = Hierarchy::within(&Level::of_ties(component, context), &large, None, &rules, context)?;
    let (pieces, count) = hierarchy.partition(hierarchy.parents.len(), &rules, context)?;
    let (within, _) = resample::confidence(&hierarchy, &pieces, count, &rules, Ending::Nothing, context)?;
    for node in (0..large.len()).filter(|&node| large[node] != UNASSIGNED) {
        rated.labels[node] = rated.k as u32 + pieces[node];
        rated.confidence[node] *= within[node];
    }
    rated.k = number_by_size(&mut rated.labels, rated.k + count).len();
    Ok(())
}

/// What `search` finds within the clusters that are communities, each with the nodes of the cluster's main connected piece.
pub fn within_each<T: Send>(
    problem: &Problem,
    candidate: &Candidate,
    search: impl Fn(&Evidence) -> Result<Option<T>, Error> + Sync,
) -> Result<Vec<(Vec<u32>, T)>, Error> {
    let cohesion = Vec::from_iter(candidate.counts.cohesion());
    let pieces = Components::within(&problem.graph, &candidate.labels);
    let mut members = pieces.members(pieces.sizes.partition_point(|&size| size >= LEAST_TO_SEARCH));
    members.retain(|nodes| {
        let cluster = candidate.labels[nodes[0] as usize] as usize;
        cohesion[cluster] > 1.0 && 2 * nodes.len() > candidate.counts.sizes[cluster] as usize
    });
    let within = |nodes: Vec<u32>| {
        let cluster = Evidence::new(|| problem.within(&nodes));
        let found = if cluster.problem.nodes() > 1 { search(&cluster) } else { Ok(None) };
        found.map(|found| found.map(|found| (nodes, found))).transpose()
    };
    // The members of a team must take the clusters in the same order.
    match problem.context.team {
        Some(_) => members.into_iter().filter_map(within).collect(),
        None => members.into_par_iter().filter_map(within).collect(),
    }
}
