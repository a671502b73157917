//! The choice when k is given.

use eigencut_graph::Kind;

use super::check::check;
use super::{
    Sketched, against_layers, by_points, by_sketch, divided, groups, is_natural, is_planted, shortest,
};
use crate::candidate::{Basis, Candidate};
use crate::describe::confidence::rate_with_trees;
use crate::evidence::{Evidence, Outliers};
use crate::propose::{MOST_GROUPS, eigenvectors, fit, flows, levels, resize};
use crate::{Error, Reason};

/// The graph's own groups, joined or cut to `k`, unless another division is shorter.
pub fn clusters(evidence: &Evidence, k: usize) -> Result<Candidate, Error> {
    if evidence.problem.cloud.is_some() {
        if let Some(own) = by_points(evidence)?.filter(|own| own.k() == k) {
            return Ok(own);
        } else if let Some(tied) = evidence.problem.with_clumps_tied()
            && levels::separated_into(evidence, k)?.is_none()
        {
            let tied = Evidence::new(|| tied);
            let found = clusters(&tied, k)?;
            let (route, reason) = (found.route, found.reason);
            return Ok(Candidate::rated(evidence, rate_with_trees(&tied, found)?, route, reason));
        }
    }
    match by_sketch(evidence, Some(k))? {
        Sketched::Proven(sketched) if sketched.k() == k => Ok(sketched),
        Sketched::Proven(_) => without_sketch(evidence, k),
        Sketched::Unproven(rival) => against_layers(evidence, without_sketch(evidence, k)?, rival, Some(k)),
    }
}

/// The same once no sketch has proven that there are `k` groups.
fn without_sketch(evidence: &Evidence, k: usize) -> Result<Candidate, Error> {
    match evidence.probe()?.outliers {
        Outliers::Faint if k <= MOST_GROUPS => {
            let leading = eigenvectors::leading(evidence, k)?;
            // Where the spectrum shows nothing, signs still say which clusters are the least frustrated.
            if matches!(leading.basis, Basis::Chance) && evidence.problem.graph.kind() == Kind::Signed {
                return Ok(Candidate {
                    basis: Basis::Chance,
                    ..shortest([leading, levels::cut(evidence, k)?])
                });
            }
            return Ok(leading);
        }
        Outliers::Few => {
            if let Sketched::Proven(own) = by_sketch(evidence, None)?
                && let own = flows::without_order(evidence, own)?
                && own.score.saving > 0.0
            {
                return resize::to_count(evidence, if own.k() < k { check(evidence, own)? } else { own }, k);
            }
        }
        _ => {}
    }
    if let Some(separated) = levels::separated_into(evidence, k)? {
        // Camps stand out from their enemies however they are joined.
        let is_signed = evidence.problem.graph.kind() == Kind::Signed;
        return Ok(shortest(
            [separated].into_iter().chain(is_signed.then(|| levels::cut(evidence, k)).transpose()?),
        ));
    }
    // A real network has no number of groups of its own, so none is looked for.
    let merged = levels::cut(evidence, k)?;
    if !is_planted(merged.score) && (k > MOST_GROUPS || !is_planted(fit::shortened(evidence, &merged)?.score))
    {
        return divided(evidence, merged);
    }
    // The score would take clusters that fit the noise over groups that only the spectrum sees.
    let is_final = |own: &Candidate| {
        own.k() == k || own.reason == Reason::AboveNoise && (own.k() > k || k > MOST_GROUPS)
    };
    match Some(groups(evidence)?).filter(is_natural) {
        Some(own) if is_final(&own) => resize::to_count(evidence, own, k),
        Some(own) if own.score.saving > 0.0 => {
            Ok(shortest([resize::to_count(evidence, own, k)?, divided(evidence, merged)?]))
        }
        _ if merged.score.saving > 0.0 || !evidence.problem.is_testable() || k > MOST_GROUPS => {
            divided(evidence, merged)
        }
        _ => eigenvectors::leading(evidence, k),
    }
}
