//! Which levels of a hierarchy stand out.
//!
//! Two sets of volumes u and v, joined by edges of weight w, merge from the scale u·v/w, which is also about the volume
//! times the time that a random walk takes to even out between them. A piece's *separation* is the scale from which it
//! would merge with a neighbour, over the scale from which it holds together. It does not depend on the size of the graph.

use eigencut_runtime::{Context, Stopped};
use rayon::prelude::*;

use super::{Hierarchy, Level};
use crate::labels::compose;

/// Twice the separation of any stretch of a path, which has the most of all shapes without groups.
const LEAST: f64 = 8.0;
/// The share of the nodes that may lie in pieces of less separation.
const STRAYS: f64 = 0.1;
/// The share of the nodes that must lie in pieces which stand out, for the level to be on its way there.
const EMERGING: f64 = 0.15;
/// The share of the nodes in such pieces that chance does not reach in a plane or in space, even with a kernel's weights.
const SWALLOWED: f64 = 0.2;
/// The further factor by which one cut may stand out by chance. A strip is only as strong as its weakest spot, so there
/// it is far greater. Several cuts share it.
const BY_CHANCE: f64 = 3.0;
const BY_CHANCE_IN_A_STRIP: f64 = 100.0;
/// Parts of a strip have about 2 neighbours that matter, and those of a plane 3 to 4.
const IN_A_STRIP: f64 = 2.6;

/// A level whose pieces are all far harder to cut than to part from each other.
#[derive(Clone, Copy, Debug)]
pub struct Standout {
    pub index: usize,
    pub separation: f64,
    /// A scale between that at which the level was made and that at which it would end.
    pub scale: f64,
}

/// The levels that stand out, from the finest up.
pub fn standouts(hierarchy: &Hierarchy, context: &Context) -> Result<Vec<Standout>, Stopped> {
    let mut found = Vec::new();
    for (index, level) in hierarchy.levels.iter().enumerate().skip(1).filter(|level| level.1.len() > 1) {
        context.proceed()?;
        // Most levels are far from standing out, and a sample of their pieces shows it.
        let sample = level.len() / 256;
        let Some((separation, end)) = (sample <= 1 || separation(level, sample, 3.0 * STRAYS).is_some())
            .then(|| separation(level, 1, STRAYS))
            .flatten()
        else {
            continue;
        };
        let made = hierarchy.scales[index];
        found.push(Standout { index, separation, scale: made * (end / made).sqrt().clamp(1.0, LEAST) });
    }
    Ok(found)
}

/// Whether some groups already stand out while others are still in fragments. A higher scale might then merge the
/// first before the others have formed.
pub fn is_emerging(level: &Level) -> bool {
    let sample = || (0..level.len()).step_by((level.len() / 1024).max(1));
    let size = |piece: usize| f64::from(level.sizes[piece]);
    sample().filter(|&piece| is_apart(level, piece)).map(size).sum::<f64>()
        > EMERGING * sample().map(size).sum::<f64>()
}

/// Whether one piece stands out, and keeps four fifths of its weight to itself.
fn is_apart(level: &Level, piece: usize) -> bool {
    of_piece(level, piece).0 >= LEAST && 4.0 * level.graph.degree(piece) <= level.inside[piece]
}

/// Whether the pieces have few neighbours that matter.
fn is_strip(level: &Level) -> bool {
    let neighbors = |piece: usize| {
        let degree = level.graph.degree(piece);
        f64::from(level.sizes[piece])
            / level.graph.edges(piece).map(|(_, weight)| (weight / degree).powi(2)).sum::<f64>()
    };
    (0..level.len()).map(neighbors).sum::<f64>() / level.nodes() < IN_A_STRIP
}

/// The separation of one piece, and the scale from which it would merge.
fn of_piece(level: &Level, piece: usize) -> (f64, f64) {
    let (volumes, holding) = (&level.volumes, level.holding.get(piece).copied().unwrap_or(0.0));
    // A smaller neighbour counts as an equal, since taking in a crumb does not end a group.
    let merges_from =
        |(other, weight): (usize, f64)| volumes[piece] * volumes[piece].max(volumes[other]) / weight;
    let end = level.graph.edges(piece).map(merges_from).fold(f64::MAX, f64::min);
    (if holding > 0.0 { (end / holding).min(f64::MAX) } else { 0.0 }, end)
}

impl Standout {
    /// Whether it is more than chance makes of a graph without groups, or within the groups of a `coarser` level that
    /// stands out. If it is in one of several components, those are such a level.
    pub fn is_significant(&self, hierarchy: &Hierarchy, coarser: Option<&Level>) -> bool {
        // Counting by entropy leaves out the pieces of negligible size.
        let pieces = |level: &Level| level.entropy().exp();
        let (known, by_chance) = match coarser.filter(|_| is_of_strips(hierarchy, self.index)) {
            Some(coarser) => (pieces(coarser), BY_CHANCE_IN_A_STRIP),
            None => (1.0, BY_CHANCE),
        };
        let cuts = pieces(&hierarchy.levels[self.index]) - known;
        cuts > 0.0 && self.separation > LEAST * by_chance.powf(cuts.recip())
    }
}

/// Whether level `index` has swallowed groups: on a level from `finest` up, many nodes are in pieces that stand out, and that
/// are minor parts of those at `index`. A strip has such pieces by chance.
pub fn swallows_groups(hierarchy: &Hierarchy, finest: usize, index: usize) -> bool {
    let mut whole_sizes = hierarchy.levels[index].sizes.to_vec();
    (finest.max(1)..index).rev().any(|finer| {
        let level = &hierarchy.levels[finer];
        whole_sizes = compose(&hierarchy.parents[finer], &whole_sizes);
        let is_swallowed =
            |&piece: &usize| level.sizes[piece] <= whole_sizes[piece] / 2 && is_apart(level, piece);
        let swallowed: u32 = (0..level.len()).filter(is_swallowed).map(|piece| level.sizes[piece]).sum();
        f64::from(swallowed) > SWALLOWED * level.nodes() && !is_strip(level)
    })
}

/// Whether the pieces of a level are long and thin: cut into a dozen parts each, those have few neighbours.
pub fn is_of_strips(hierarchy: &Hierarchy, index: usize) -> bool {
    let finer = &hierarchy.levels[1..index];
    let enough = hierarchy.levels[index].entropy() + 12f64.ln();
    finer.iter().rfind(|level| level.entropy() >= enough).or(finer.first()).is_some_and(is_strip)
}

/// The separation of all but this share of `strays`, if it is at least [`LEAST`], and the scale from which the first of
/// those pieces would merge. Only every `stride`-th piece is examined.
fn separation(level: &Level, stride: usize, strays: f64) -> Option<(f64, f64)> {
    let sizes = &level.sizes;
    let with_size = |piece: usize| (of_piece(level, piece), f64::from(sizes[piece]));
    // In a sample, a few large pieces could be missed, so all pieces of over the stride's share count.
    let large = level.nodes() / 256.0;
    let is_drawn = |&piece: &usize| piece % stride == 0 || f64::from(sizes[piece]) > large;
    let weighed = |((separation, end), size): ((f64, f64), f64)| {
        (separation, end, if size > large { size } else { size * stride as f64 })
    };
    let mut pieces: Vec<_> = (0..level.len())
        .into_par_iter()
        .with_min_len(4096)
        .filter(is_drawn)
        .map(with_size)
        .map(weighed)
        .collect();
    pieces.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut allowed = strays * level.nodes();
    let kept = pieces.iter().position(|piece| {
        allowed -= piece.2;
        allowed < 0.0
    })?;
    let end = pieces.iter().filter(|piece| piece.0 >= LEAST).map(|piece| piece.1).fold(f64::MAX, f64::min);
    (pieces[kept].0 >= LEAST).then_some((pieces[kept].0, end))
}
