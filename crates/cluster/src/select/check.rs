//! The check of a winner for groups that its clusters hide.

use super::{by_spectrum, is_blurred, is_natural, is_planted, winner};
use crate::candidate::Candidate;
use crate::describe::confidence::{rate, rate_with_trees};
use crate::evidence::Evidence;
use crate::labels::Rated;
use crate::propose::{fit, resize};
use crate::{Error, Reason, Step};

/// The groups that were found within one cluster.
struct Hidden {
    rated: Rated,
    reason: Reason,
    /// Whether the cluster has peers. Otherwise it is the graph itself, less some crumbs.
    has_peers: bool,
}

/// Does a cluster hide groups? Unless natural clusters explain the whole graph, each is a problem of its own.
pub fn check(evidence: &Evidence, winner: Candidate) -> Result<Candidate, Error> {
    let (route, reason) = (winner.route, winner.reason);
    let is_faint = winner.score.saving <= 0.0 && reason != Reason::StandsOut;
    if !is_natural(&winner) || is_faint || winner.is_complete(evidence)? {
        return Ok(winner);
    }
    let hidden = resize::within_each(&evidence.problem, &winner, |cluster| hidden_groups(cluster, reason))?;
    evidence.recorder.record(Step::Check { split: hidden.len() });
    if hidden.is_empty() {
        return Ok(winner);
    }
    let reason = hidden.iter().find(|(_, own)| !own.has_peers).map_or(reason, |(_, own)| own.reason);
    let outer = rate(evidence, winner.clone())?;
    let split_where = |is_taken: &dyn Fn(&Hidden) -> bool| {
        let mut all = outer.clone();
        hidden.iter().filter(|(_, own)| is_taken(own)).for_each(|(nodes, own)| all.split(nodes, &own.rated));
        (all.k > outer.k).then(|| Candidate::rated(evidence, all, route, reason))
    };
    // The clusters of a real network always have parts that save. So those count only if all together are a block model. With two
    // layers, mere senders and receivers would explain the graph.
    let has_layers = evidence.problem.graph.kind().has_layers();
    if let Some(all) = split_where(&|_| true)
        && (is_planted(all.score) || !has_layers && all.is_complete(evidence)?)
    {
        let fitted = if all.score.saving > winner.score.saving {
            fit::climbed(evidence, &all, Candidate::leaves_only_noise)?
        } else {
            None
        };
        return Ok(fitted.unwrap_or(all));
    }
    Ok(split_where(&|own| !own.has_peers || own.reason != Reason::Shortest && !has_layers).unwrap_or(winner))
}

/// The natural groups within one cluster of a partition that was chosen for this `reason`.
fn hidden_groups(cluster: &Evidence, reason: Reason) -> Result<Option<Hidden>, Error> {
    let has_peers = cluster.problem.place.has_peers;
    // Merging has already had its say on a cluster that is nearly the whole graph.
    let mut found =
        if has_peers || reason != Reason::Shortest { winner(cluster)? } else { by_spectrum(cluster)? };
    if has_peers
        && found.reason == Reason::Shortest
        && is_blurred(found.score)
        && !found.is_complete(cluster)?
    {
        found = by_spectrum(cluster)?;
    }
    if !is_natural(&found) {
        return Ok(None);
    }
    let found = check(cluster, found)?;
    Ok(Some(Hidden { reason: found.reason, rated: rate_with_trees(cluster, found)?, has_peers }))
}
