//! Parting small groups that a level which stands out has lumped together.
//!
//! The first scale of a hierarchy suits the typical degree, and cliques of a far lower degree may already merge with each other
//! at it. And a fragment that straddles a bridge can glue two small groups for good. Such clusters are merged afresh.

use std::ops::Range;

use eigencut_runtime::{Context, Stopped};

use super::level::by_label;
use super::{Clusters, FIRST_SCALE, Hierarchy, Level, Rules};
use crate::UNASSIGNED;

/// New labels and their number, if any of the `k` clusters falls into pieces that all stand out.
pub fn part_lumps(
    finest: &Level,
    labels: &[u32],
    k: usize,
    rules: &Rules,
    context: &Context,
) -> Result<Option<(Vec<u32>, usize)>, Stopped> {
    let Some(mut parted) = part(finest, labels, 0..k, rules, context)? else { return Ok(None) };
    while let Some(further) = part(finest, &parted.0, parted.1.clone(), rules, context)? {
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
    rules: &Rules,
    context: &Context,
) -> Result<Option<Parted>, Stopped> {
    let k = fresh.end;
    let (squares, (volumes, sizes)) =
        (by_label(labels, k, |node| finest.volumes[node].powi(2)), finest.totals(labels, k));
    let (typical, first) =
        (squares.iter().sum::<f64>() / labels.len() as f64, FIRST_SCALE * finest.squared_degree(context));
    let usual_size = labels.len() as f64 / sizes.iter().filter(|&&size| size > 0).count() as f64;
    let scale_of = |label: usize| {
        let (size, volume) = (f64::from(sizes[label]), volumes[label]);
        let relative = squares[label] / size / typical;
        let may_be_glued = size > 1.5 * usual_size && volume * volume < 64.0 * rules.scale;
        let scale =
            if may_be_glued { Some(rules.scale) } else { (relative < 0.5).then_some(first * relative) };
        scale.filter(|_| label >= fresh.start)
    };
    let scales = Vec::from_iter((0..k).map(scale_of));
    if scales.iter().all(Option::is_none) {
        return Ok(None);
    }
    // Raising a cluster's volumes lowers its scale by the square.
    let raised = |(&label, volume): (&u32, &f64)| {
        volume * scales[label as usize].map_or(1.0, |scale| (first / scale).sqrt())
    };
    let level = Level {
        volumes: Vec::from_iter(labels.iter().zip(finest.volumes.iter()).map(raised)).into(),
        ..finest.clone()
    };
    let suspects = Vec::from_iter(
        labels.iter().map(|&label| if scales[label as usize].is_some() { label } else { UNASSIGNED }),
    );
    let again = Hierarchy::within(&level, &suspects, &Rules::free(first, !rules.seed), context)?;
    let (pieces, level) = (again.labels(again.parents.len()), again.top());

    let mut is_parted = vec![true; k];
    let mut homes = vec![0; level.len()];
    pieces.iter().zip(labels).for_each(|(&piece, &label)| homes[piece as usize] = label);
    for (piece, &home) in homes.iter().enumerate() {
        is_parted[home as usize] &= level.sizes[piece] < sizes[home as usize] && level.is_apart(piece);
    }
    let label =
        |node: usize| if is_parted[labels[node] as usize] { k as u32 + pieces[node] } else { labels[node] };
    let has_parted = homes.iter().any(|&home| is_parted[home as usize]);
    Ok(has_parted.then(|| ((0..labels.len()).map(label).collect(), k..k + level.len())))
}
