//! Clusters and coordinates for new points.

use eigencut_runtime::Context;

use crate::search::nearest;
use crate::space::Space;
use crate::{Error, NeighborOptions, Points, kernel};

/// A label and its confidence for each of the `new` points, by a vote of their neighbours among the `known` ones, which have
/// these `labels` and this `confidence`. The result's confidence is the winner's share of the vote, times that of its voters.
///
/// A known point gets its own label back.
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
    let (mut chosen, mut sure, mut votes) = (vec![0; new.count()], vec![0.0; new.count()], Vec::new());
    for_each_weighted(known, new, options, context, |point, voters| {
        votes.clear();
        votes.extend(
            voters
                .iter()
                .map(|&(voter, weight)| (labels[voter], weight, weight * f64::from(confidence[voter]))),
        );
        votes.sort_by_key(|vote| vote.0);
        let parties = votes.chunk_by(|a, b| a.0 == b.0);
        let totals =
            parties.flat_map(|party| party.iter().copied().reduce(|a, b| (a.0, a.1 + b.1, a.2 + b.2)));
        let (label, _, trust) = totals.max_by(|a, b| a.1.total_cmp(&b.1)).expect("there is a voter");
        (chosen[point], sure[point]) = (label, trust as f32);
    })?;
    Ok((chosen, sure))
}

/// A row for each of the `new` points: the weighted mean of its neighbours' `rows`, of which each `known` point has one.
pub fn interpolate(
    known: &Points,
    rows: &[f64],
    new: &Points,
    options: &NeighborOptions,
    context: &Context,
) -> Result<Vec<f64>, Error> {
    let width = rows.len() / known.count();
    let mut means = vec![0.0; new.count() * width];
    for_each_weighted(known, new, options, context, |point, neighbors| {
        for &(neighbor, weight) in neighbors {
            means[point * width..][..width]
                .iter_mut()
                .zip(&rows[neighbor * width..])
                .for_each(|(mean, value)| *mean += weight * value);
        }
    })?;
    Ok(means)
}

/// Gives `visit` each new point, with its known neighbours and their weights, which add up to 1. A neighbour counts for more the
/// nearer it is, without bound.
fn for_each_weighted(
    known: &Points,
    new: &Points,
    options: &NeighborOptions,
    context: &Context,
    mut visit: impl FnMut(usize, &[(usize, f64)]),
) -> Result<(), Error> {
    if options.neighbors == 0 {
        return Err(Error::NoNeighbors);
    }
    let (space, mut weights) = (Space::new(known, options.metric)?, Vec::new());
    let nearest = nearest(&space, Some(&space.with(new)?), options.neighbors.min(known.count()), context)?;
    for (point, neighbors) in nearest.rows() {
        let reach = kernel::reach(neighbors, known.count());
        let weight = |distance: f32| {
            kernel::weight(distance, reach) / f64::from(distance.max(f32::MIN_POSITIVE)).powi(2)
        };
        weights.clear();
        weights.extend(
            neighbors.iter().map(|neighbor| (neighbor.point() as usize, weight(neighbor.distance()))),
        );
        let total: f64 = weights.iter().map(|own| own.1).sum();
        weights.iter_mut().for_each(|own| own.1 /= total);
        visit(point as usize, &weights);
    }
    Ok(())
}
