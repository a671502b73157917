//! Parting small groups that were merged because the rest of the graph is much denser.
//!
//! The first scale of a hierarchy suits the typical degree. Cliques of a far lower degree may already merge with each other
//! at it, so that no level has them apart. Their clusters are merged again, each at a first scale of its own.

use std::ops::Range;

use eigencut_runtime::{Context, Stopped};

use super::level::by_label;
use super::separation::LEAST;
use super::{Clusters, FIRST_SCALE, Hierarchy, Level, Rules};
use crate::UNASSIGNED;

/// New labels and their number, if any of the `k` clusters falls into pieces that all stand out.
pub fn part_sparser(
    finest: &Level,
    labels: &[u32],
    k: usize,
    seed: u64,
    context: &Context,
) -> Result<Option<(Vec<u32>, usize)>, Stopped> {
    let Some(mut parted) = part(finest, labels, 0..k, seed, context)? else { return Ok(None) };
    while let Some(further) = part(finest, &parted.0, parted.1.clone(), seed, context)? {
        parted = further;
    }
    Ok(Some(Clusters::new(finest, parted.0, parted.1.end).numbered()))
}

/// Labels, of which those in the range are new.
type Parted = (Vec<u32>, Range<usize>);

/// Examines the clusters in the range, which are the last.
fn part(
    finest: &Level,
    labels: &[u32],
    fresh: Range<usize>,
    seed: u64,
    context: &Context,
) -> Result<Option<Parted>, Stopped> {
    let k = fresh.end;
    let (squares, sizes) =
        (by_label(labels, k, |node| finest.volumes[node].powi(2)), finest.totals(labels, k).1);
    let typical = squares.iter().sum::<f64>() / labels.len() as f64;
    let relative = |label: u32| squares[label as usize] / f64::from(sizes[label as usize]) / typical;
    let sparser: Vec<u32> = labels
        .iter()
        .map(|&label| if label as usize >= fresh.start && relative(label) < 0.5 { label } else { UNASSIGNED })
        .collect();
    if sparser.iter().all(|&label| label == UNASSIGNED) {
        return Ok(None);
    }
    // Raising a cluster's volumes lowers its scale by the square.
    let volumes = Vec::from_iter(
        labels.iter().zip(finest.volumes.iter()).map(|(&label, volume)| volume / relative(label).sqrt()),
    );
    let rules = Rules::free(FIRST_SCALE * finest.squared_degree(context), seed);
    let again =
        Hierarchy::within(&Level { volumes: volumes.into(), ..finest.clone() }, &sparser, &rules, context)?;
    let (pieces, level) = (again.labels(again.parents.len()), again.top());

    let mut is_parted = vec![true; k];
    let mut homes = vec![0; level.len()];
    pieces.iter().zip(labels).for_each(|(&piece, &label)| homes[piece as usize] = label);
    for (piece, &home) in homes.iter().enumerate() {
        is_parted[home as usize] &=
            level.sizes[piece] < sizes[home as usize] && level.separation(piece).0 >= LEAST;
    }
    let label =
        |node: usize| if is_parted[labels[node] as usize] { k as u32 + pieces[node] } else { labels[node] };
    let has_parted = homes.iter().any(|&home| is_parted[home as usize]);
    Ok(has_parted.then(|| ((0..labels.len()).map(label).collect(), k..k + level.len())))
}
