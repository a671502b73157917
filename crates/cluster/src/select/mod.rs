//! How the clusters of a connected graph are chosen. Methods propose, one [score](Score) compares, and the winner is checked.
//!
//! The shortest description wins, except in the three cases where it is known to mislead:
//!
//! - Groups near the limit of detection save nothing. So where nothing saves, the spectrum decides.
//! - In a mesh every patch saves. So there, clusters that stand out from their surroundings come first.
//! - In a real network, ever finer clusters and roles save ever more. So the score reshapes only clusters that are planted, and
//!   elsewhere modularity sets the scale.

mod check;
mod given;

use eigencut_graph::Kind;

use self::check::check;
use crate::candidate::Candidate;
use crate::evidence::{Evidence, Outliers};
use crate::hierarchy::is_of_strips;
use crate::model::Score;
use crate::propose::eigenvectors::{self, AboveNoise};
use crate::propose::{MOST_GROUPS, clouds, correlations, faint, fit, flows, levels, sketch, textbook};
use crate::{Error, Method, Reason};

/// Clusters are *planted* if knowing which of them are close saves less than this on an edge between them, in nats. Planted
/// partitions with hubs or a periphery reach 0.01, and large real networks have 0.04 or more.
const RELATED: f64 = 0.02;
/// They are *blurred* if they save less than this for each nat of their labels. Merging then misplaces many nodes.
const BLURRED: f64 = 1.5;
/// Among fewer clusters, the weights have too few degrees of freedom to show that they are planted.
const MANY: f64 = 7.0;
/// A few small clumps make a gap in the spectrum too. So clouds must count as this share of as many equal ones.
const EVEN: f64 = 0.7;

/// Roles must save this many times as much as communities. Joining the groups of a cycle in pairs, as merging does, loses about half.
const FAR_SHORTER: f64 = 1.4;
/// Free rates alone make the same communities save a little more, so planted groups must beat that.
const SHORTER: f64 = 1.01;

fn is_planted(score: Score) -> bool {
    score.relatedness < RELATED
}

fn is_blurred(score: Score) -> bool {
    score.saving <= BLURRED * score.labels
}

/// Whether a candidate's clusters are groups of the graph, and not one of many ways to divide it.
fn is_natural(candidate: &Candidate) -> bool {
    candidate.k() > 1 && matches!(candidate.reason, Reason::AboveNoise | Reason::StandsOut | Reason::Shortest)
}

/// The first of the candidates with the shortest description.
fn shortest(candidates: impl IntoIterator<Item = Candidate>) -> Candidate {
    let shorter = |best: Candidate, next: Candidate| {
        if next.score.saving > best.score.saving + 1e-6 { next } else { best }
    };
    candidates.into_iter().reduce(shorter).expect("there is a candidate")
}

/// The clusters of the problem's graph, and `k` of them if that is given.
pub fn select(evidence: &Evidence, k: Option<usize>) -> Result<Candidate, Error> {
    let problem = &evidence.problem;
    if k == Some(1) || problem.nodes() == 1 {
        return Ok(Candidate::whole(evidence, Reason::Component));
    }
    match (problem.options.method, k) {
        _ if problem.options.resolution.is_some() => levels::modular(evidence),
        (Method::Auto, _) if correlations::are_likely(problem) => correlations::propose(evidence, k),
        (Method::Auto, None) => groups(evidence),
        (Method::Auto, Some(k)) => given::clusters(evidence, k),
        (_, Some(k)) => textbook::propose(evidence, k),
        // The textbook methods do not say what k is.
        (method, None) => {
            match if method == Method::Bethe { by_spectrum(evidence)? } else { groups(evidence)? } {
                found if (2..=MOST_GROUPS).contains(&found.k()) => {
                    Ok(textbook::propose(evidence, found.k())?.because(found.reason))
                }
                found => Ok(found),
            }
        }
    }
}

/// Without k: the winner, checked.
fn groups(evidence: &Evidence) -> Result<Candidate, Error> {
    by_points(evidence)?.map_or_else(|| check(evidence, winner(evidence)?), Ok)
}

/// The clouds that valleys part, if the points are known. A tight cloud leaves only a shallow valley beside a wide one, but the
/// spectrum has a gap there. So has that of a ring or a strip, where it means nothing.
fn by_points(evidence: &Evidence) -> Result<Option<Candidate>, Error> {
    let Some(cloud) = &evidence.problem.cloud else { return Ok(None) };
    let patches = levels::modular(evidence)?;
    let Some(parted) = clouds::propose(evidence, cloud, &patches)? else { return Ok(None) };
    let hierarchy = evidence.hierarchy()?;
    let may_be_clouds = |&k: &usize| k >= parted.k() && !is_of_strips(hierarchy, hierarchy.parents.len());
    Ok(Some(match at_gap(evidence, levels::count_at_gap(evidence, &patches)?.filter(may_be_clouds))? {
        Some(clouds) => shortest([parted, clouds]),
        None => parted,
    }))
}

/// `k` clouds that a gap in the spectrum has counted, if they are of like sizes.
fn at_gap(evidence: &Evidence, k: Option<usize>) -> Result<Option<Candidate>, Error> {
    let clouds = k.map(|k| divided(evidence, levels::cut(evidence, k)?)).transpose()?;
    Ok(clouds
        .filter(|clouds| clouds.effective_k() >= EVEN * clouds.k() as f64)
        .map(|clouds| clouds.because(Reason::Gap)))
}

/// Proposes from the cheapest method up: a sketch, merging, a full solve.
fn winner(evidence: &Evidence) -> Result<Candidate, Error> {
    let rival = match by_sketch(evidence, None)? {
        Sketched::Proven(candidate) => return flows::without_order(evidence, candidate),
        Sketched::Unproven(rival) => rival,
    };
    // Merging finds nothing where the probe has ruled out all but faint groups.
    if evidence.probe()?.outliers != Outliers::Faint
        && let Some(candidate) = by_merging(evidence)?
    {
        return against_layers(evidence, candidate, rival, None);
    }
    // Local structure would take a solve long, and the walk on the directions finds a cycle without it.
    let flows = if evidence.probe()?.outliers == Outliers::Local {
        flows::propose(evidence, None, 0.0)?
    } else {
        None
    };
    flows::without_order(
        evidence,
        flows.filter(|flows| !is_blurred(flows.score)).map_or_else(|| by_spectrum(evidence), Ok)?,
    )
}

/// What a sketch leads to.
enum Sketched {
    Proven(Candidate),
    /// Perhaps groups of a directed or signed graph, which leave something unexplained.
    Unproven(Option<Candidate>),
}

/// The groups of a large block model, from a sketch that proves that no eigenvalue as strong as theirs is left. `k` is their likely
/// number.
fn by_sketch(evidence: &Evidence, k: Option<usize>) -> Result<Sketched, Error> {
    // One cloud of points among others can pass that proof, and with two layers there is none.
    let has_layers = evidence.problem.graph.kind().has_layers();
    let is_proven = |plain: &Candidate| match k {
        Some(_) => Ok(!has_layers || plain.has_no_rival(evidence)?),
        None => {
            Ok::<_, Error>(!(has_layers || evidence.problem.place.has_peers) || plain.is_complete(evidence)?)
        }
    };
    let plain = match sketch::propose(evidence, k)? {
        Some(plain) if is_proven(&plain)? => return Ok(Sketched::Proven(plain)),
        plain => plain.filter(|_| has_layers),
    };
    Ok(match faint::propose(evidence, k)? {
        Some(faint) if is_certified(evidence, &faint)? => Sketched::Proven(faint),
        faint => Sketched::Unproven(plain.or(faint.filter(|_| has_layers))),
    })
}

/// Merging finds only communities, and directions and signs make other groups too. Those of a `sketch`, or of a walk on the
/// directions, win if they are far shorter, or shorter and planted. In a real network, roles are always a little shorter.
fn against_layers(
    evidence: &Evidence,
    merged: Candidate,
    sketch: Option<Candidate>,
    k: Option<usize>,
) -> Result<Candidate, Error> {
    let (saving, in_order) = (merged.score.saving, |found: Candidate| flows::without_order(evidence, found));
    let wins = |rival: &Candidate| {
        let least = saving * if is_planted(rival.score) { SHORTER } else { FAR_SHORTER };
        rival.score.saving > least.max(0.0) && k.is_none_or(|k| k == rival.k())
    };
    let sketch = sketch.map(in_order).transpose()?.filter(wins);
    let rival = sketch.as_ref().map_or(FAR_SHORTER * saving, |sketch| sketch.score.saving);
    let flows = flows::propose(evidence, k, rival)?.map(in_order).transpose()?.filter(wins);
    Ok(shortest([merged].into_iter().chain(sketch).chain(flows)))
}

/// Whether the spectrum vouches for groups that stand above the noise: they leave only noise, or are too faint for any other test.
fn is_certified(evidence: &Evidence, candidate: &Candidate) -> Result<bool, Error> {
    Ok(candidate.score.saving <= 0.0 || candidate.leaves_only_noise(evidence)?)
}

/// The best of what merging leads to, unless one cluster is better.
fn by_merging(evidence: &Evidence) -> Result<Option<Candidate>, Error> {
    let problem = &evidence.problem;
    let (separated, modular) = (levels::separated(evidence)?, levels::modular(evidence)?);
    // A gap must add to the clusters that stand out, and by less than halving each.
    let may_be_clouds =
        |k: &usize| separated.as_ref().is_none_or(|own| (own.k() + 1..2 * own.k()).contains(k));
    let clouds = levels::count_at_gap(evidence, &modular)?.filter(may_be_clouds);
    let communities = communities(evidence, modular)?;

    // A mesh, or a graph of nearest neighbours, has even degrees and yet is no block model. Its communities are mere patches, so
    // any other answer is better: clouds at a gap, a level that stands out, or the whole of a part that has peers.
    let may_be_coarser =
        (separated.is_some() || problem.place.has_peers) && !levels::has_finer_groups(evidence)?;
    if (may_be_coarser || clouds.is_some())
        && problem.has_even_degrees()
        && problem.graph.kind() != Kind::Signed
        && (is_blurred(communities.score) || !communities.is_complete(evidence)?)
    {
        if let Some(clouds) = at_gap(evidence, clouds)? {
            return Ok(Some(clouds));
        } else if may_be_coarser {
            // Patches that are not close to each other may yet be faint groups, which the spectrum decides.
            let whole = || Candidate::whole(evidence, Reason::Component);
            return Ok(separated.or_else(|| (!is_planted(communities.score)).then(whole)));
        }
    }
    let best = shortest(separated.into_iter().chain([communities]));
    let wins = match (best.reason, is_blurred(best.score)) {
        (Reason::BestModularity, false) => true,
        // The spectrum may know better where merging overlooks signs or directions, or the score has too little to go by.
        (Reason::Shortest, true) if problem.graph.kind().has_layers() || !problem.is_testable() => false,
        _ => saves(evidence, &best),
    };
    Ok(wins.then_some(best))
}

/// Whether a candidate beats one cluster. The score underrates how far heavy weights stray by chance.
fn saves(evidence: &Evidence, candidate: &Candidate) -> bool {
    candidate.score.saving > 0.0 && !candidate.rests_on_heavy_edges(evidence)
}

/// The `modular` clusters or, if they turn out to be planted, the best block model that they lead to.
fn communities(evidence: &Evidence, modular: Candidate) -> Result<Candidate, Error> {
    // Modularity also cuts a random graph into patches, which the score joins again.
    let joined = fit::shortened(evidence, &modular)?;
    if !is_planted(joined.score) {
        return Ok(modular);
    }
    if let Some(fitted) = fit::climbed(evidence, &joined, Candidate::is_complete)? {
        return Ok(fitted);
    }
    // And it lumps groups that are many and small, which sampling parts. It knows no signs or directions.
    if is_blurred(joined.score) && joined.effective_k() >= MANY && !evidence.problem.graph.kind().has_layers()
    {
        let sampled = fit::sampled(evidence, modular.k())?;
        if is_planted(sampled.score) {
            return Ok(shortest([
                fit::climbed(evidence, &sampled, Candidate::leaves_only_noise)?.unwrap_or(sampled),
                joined,
            ]));
        }
    }
    Ok(joined)
}

/// Where no partition beats one cluster, the groups are those that stand above the noise of a random graph.
fn by_spectrum(evidence: &Evidence) -> Result<Candidate, Error> {
    let (problem, has_peers) = (&evidence.problem, evidence.problem.place.has_peers);
    let whole = Candidate::whole(evidence, if has_peers { Reason::Component } else { Reason::NoGroups });
    if has_peers && whole.leaves_only_noise(evidence)? {
        return Ok(whole);
    }
    let is_plain = |groups: &Candidate| is_planted(groups.score) && !is_blurred(groups.score);
    Ok(match (eigenvectors::above_noise(evidence)?, evidence.probe()?.outliers) {
        // A part with peers may be one cloud of points. Its eigenvalues run on without a gap, or its patches leave a remainder.
        (AboveNoise::Groups { candidate, has_gap }, _)
            if has_peers && !(has_gap && (is_plain(&candidate) || is_certified(evidence, &candidate)?)) =>
        {
            whole
        }
        // Two clusters that avoid their own kind may be only a core and its periphery.
        (AboveNoise::Groups { candidate, .. }, _)
            if candidate.has_two_sides()
                && !is_plain(&candidate)
                && !candidate.leaves_only_noise(evidence)? =>
        {
            whole
        }
        // Columns that most rows have make an eigenvector of the rows' degrees, and the model of its clusters tells nothing.
        (AboveNoise::Groups { candidate, .. }, _)
            if problem.graph.kind().rows().is_some() && candidate.is_blind(evidence)? =>
        {
            whole
        }
        (AboveNoise::Groups { candidate, .. }, _) => *candidate,
        // The noise of dense groups hides those of low degree from the Bethe Hessian, but not from the random walk.
        (AboveNoise::Nothing, Outliers::Few) if problem.is_testable() => {
            eigenvectors::of_walk(evidence)?.filter(|sparse| saves(evidence, sparse)).unwrap_or(whole)
        }
        _ if has_peers => whole,
        (AboveNoise::Many(_), Outliers::Local) => levels::modular(evidence)?,
        (AboveNoise::Many(k), _) => fit::sampled(evidence, k)?.because(Reason::AboveNoise),
        (AboveNoise::Nothing, _) if problem.is_testable() => whole,
        (AboveNoise::Nothing, _) => levels::modular(evidence)?.because(Reason::TooSmall),
    })
}

/// Clusters that are no groups of the graph's own: those that were `merged`, or as many from eigenvectors.
fn divided(evidence: &Evidence, merged: Candidate) -> Result<Candidate, Error> {
    Ok(shortest(eigenvectors::regularized(evidence, merged.k())?.into_iter().chain([merged])))
}
