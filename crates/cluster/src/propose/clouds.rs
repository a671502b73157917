//! Clusters of points: the patches of their graph, joined wherever no valley of density parts them.

use eigencut_points::Cloud;
use rayon::prelude::*;

use super::MOST_GROUPS;
use crate::candidate::{Basis, Candidate, Ending};
use crate::density::{Border, Groups, Survey, Witnesses, halves, is_like_one_cloud};
use crate::describe::confidence::rate;
use crate::evidence::Evidence;
use crate::labels::{compose, members, number_in_order};
use crate::model::Shape;
use crate::problem::{PEERS, Problem};
use crate::refine::climb;
use crate::{Error, Reason, Route, Step};

/// The least dip across an axis. It lies where the points themselves chose, among all that a cluster has.
const ACROSS_AN_AXIS: f64 = 4.0;
/// The saving, over the cost of the labels, of patches that are drawn at random. Those of even a few hundred texts have over 0.5.
const NEXT_TO_NOTHING: f64 = 0.25;
/// Among fewer points, even plain groups may save nothing.
const FEW_POINTS: usize = 200;

/// Joins the `patches`. `None` if the points have groups in many dimensions, of which their graph shows more than their density does.
pub fn propose(evidence: &Evidence, cloud: &Cloud, patches: &Candidate) -> Result<Option<Candidate>, Error> {
    let Problem { graph, options, context, .. } = &evidence.problem;
    context.begin("looking for valleys", None);
    let survey = Survey::new(graph, cloud, &patches.labels, &patches.counts);
    // Patches that save next to nothing are drawn around the points that are near to all others.
    if survey.has_many_dimensions()
        && patches.score.saving <= NEXT_TO_NOTHING * patches.score.labels
        && cloud.sites.len() > FEW_POINTS
    {
        let whole = Candidate { route: Route::Merging, ..Candidate::whole(evidence, Reason::OneCloud) };
        return halved(evidence, cloud, whole, |_| true).map(Some);
    }
    let mut parents = Groups::new(&survey).join(context)?;
    let k = number_in_order(&mut parents, patches.k());
    evidence.recorder.record(Step::Valleys { patches: patches.k(), k });
    let (mut labels, own_patches) = (compose(&patches.labels, &parents), members(&parents, k));

    // On a grid, the graph has patches that no twin has.
    if survey.has_many_dimensions() && !cloud.is_discrete() {
        let hiding = |(nodes, patches): (Vec<u32>, &Vec<u32>)| {
            let hides = patches.len() > 1
                && !is_like_one_cloud(cloud, &nodes, patches.len(), context)?
                && has_any_valley(&survey, patches);
            Ok(if hides { nodes.len() } else { 0 })
        };
        let hidden =
            (members(&labels, k), &own_patches).into_par_iter().map(hiding).sum::<Result<usize, Error>>()?;
        if hidden as f64 > PEERS * labels.len() as f64 {
            return Ok(None);
        }
    }
    if (2..=MOST_GROUPS).contains(&k) {
        labels = climb(graph, labels, k, Shape::Planted, options.seed, context)?.labels;
    }
    let basis = Basis::Merged { scale: evidence.scale(), ending: Ending::Grouped };
    let joined = Candidate::counted(evidence, labels, k, Route::Merging, Reason::Valleys, basis);
    // Nothing has yet looked within a single patch.
    halved(evidence, cloud, joined, |cluster| own_patches[cluster].len() == 1).map(Some)
}

/// Whether the points of any two of these `patches` thin out between them, whatever other points lie there.
fn has_any_valley(survey: &Survey, patches: &[u32]) -> bool {
    survey.borders.iter().enumerate().any(|(index, &Border { patches: [a, b], .. })| {
        let dip = || survey.dip([&[a], &[b]], &[index], Witnesses::Own);
        patches.contains(&a) && patches.contains(&b) && dip().is_some_and(|dip| dip > survey.least_dip())
    })
}

/// Splits the clusters that are open at the valleys across their axes, for as long as there are any.
fn halved(
    evidence: &Evidence,
    cloud: &Cloud,
    found: Candidate,
    is_open: impl Fn(usize) -> bool,
) -> Result<Candidate, Error> {
    let Problem { graph, context, .. } = &evidence.problem;
    let clusters = members(&found.labels, found.k()).into_iter().enumerate();
    let (mut open, mut splits) =
        (Vec::from_iter(clusters.filter(|own| is_open(own.0)).map(|own| own.1)), Vec::new());
    while !open.is_empty() {
        context.proceed()?;
        let split =
            |nodes: Vec<u32>| halves(graph, cloud, &nodes, ACROSS_AN_AXIS).map(|halves| (nodes, halves));
        let new: Vec<_> = open.into_par_iter().filter_map(split).collect();
        let sides = new.iter().flat_map(|(nodes, halves)| {
            members(&halves.labels, 2).into_iter().map(|side| compose(&side, nodes))
        });
        open = sides.collect();
        splits.extend(new);
    }
    evidence.recorder.record(Step::Check { split: splits.len() });
    if splits.is_empty() {
        let reason = if found.k() > 1 { Reason::Valleys } else { Reason::OneCloud };
        return Ok(found.because(reason));
    }
    let mut rated = rate(evidence, found)?;
    splits.iter().for_each(|(nodes, halves)| rated.split(nodes, halves));
    Ok(Candidate::rated(evidence, rated, Route::Merging, Reason::Valleys))
}
