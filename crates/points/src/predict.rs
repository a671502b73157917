//! Clusters for new points.

use eigencut_runtime::Context;

use crate::search::nearest;
use crate::space::Space;
use crate::{Error, NeighborOptions, Points, kernel};

/// A label and its confidence for each of the `new` points, by a vote of their neighbours among the `known` ones, which have
/// these `labels` and this `confidence`. The result's confidence is the winner's share of the vote, times that of its voters.
///
/// A vote counts for more the nearer the voter is, without bound. So a known point gets its own label back.
///
/// # Panics
/// If a known point lacks a label or a confidence.
pub fn predict(
    known: &Points,
    labels: &[u32],
    confidence: &[f32],
    new: &Points,
    options: &NeighborOptions,
    context: &Context,
) -> Result<(Vec<u32>, Vec<f32>), Error> {
    if options.neighbors == 0 {
        return Err(Error::NoNeighbors);
    }
    let space = Space::new(known, options.metric)?;
    let nearest = nearest(&space, Some(&space.with(new)?), options.neighbors.min(known.count()), context)?;
    let (mut chosen, mut sure, mut votes) = (vec![0; new.count()], vec![0.0; new.count()], Vec::new());
    for (point, voters) in nearest.rows() {
        let reach = kernel::reach(voters, known.count());
        votes.clear();
        votes.extend(voters.iter().map(|voter| {
            let (distance, voter) = (voter.distance(), voter.point() as usize);
            let weight = kernel::weight(distance, reach) / f64::from(distance.max(f32::MIN_POSITIVE)).powi(2);
            (labels[voter], weight, weight * f64::from(confidence[voter]))
        }));
        votes.sort_by_key(|vote| vote.0);
        let parties = votes.chunk_by(|a, b| a.0 == b.0);
        let totals =
            parties.flat_map(|party| party.iter().copied().reduce(|a, b| (a.0, a.1 + b.1, a.2 + b.2)));
        let (label, _, trust) = totals.max_by(|a, b| a.1.total_cmp(&b.1)).expect("there is a voter");
        chosen[point as usize] = label;
        sure[point as usize] = (trust / votes.iter().map(|vote| vote.1).sum::<f64>()) as f32;
    }
    Ok((chosen, sure))
}
