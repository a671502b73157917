//! Merging the pieces of a level down to a given number (after Clauset, Newman and Moore).

use eigencut_runtime::{Context, Stopped};
use rayon::prelude::*;

use super::{Clusters, Level};
use crate::labels::compose;

/// A label below `k` for each piece of a connected level that has at least `k`.
///
/// In each round every piece names the neighbour that it would best merge with, and the best of those pairs merge. Pairs
/// that gain modularity at this `scale` rank by their weight over what chance gives them, so that large pieces have no
/// advantage. The others follow, by what they lose.
pub fn reduce(level: &Level, k: usize, scale: f64, context: &Context) -> Result<Vec<u32>, Stopped> {
    let mut labels: Vec<u32> = (0..level.len() as u32).collect();
    let mut merged = None;
    loop {
        let current = merged.as_ref().unwrap_or(level);
        if current.len() == k {
            return Ok(labels);
        }
        context.proceed()?;
        let (parents, count) = merge_best(current, (current.len() - k).div_ceil(2), scale, context);
        labels = compose(&labels, &parents);
        merged = Some(current.merged(&parents, count));
    }
}

/// Makes from 1 to `most` merges. Returns each piece's label, and the number of labels.
fn merge_best(level: &Level, most: usize, scale: f64, context: &Context) -> (Vec<u32>, usize) {
    let Level { graph, volumes, .. } = level;
    let merit = |weight: f64, by_chance: f64| {
        if weight > by_chance { weight / by_chance } else { weight - by_chance }
    };
    let best_of = |piece: usize| {
        let rate = |(other, weight): (usize, f64)| {
            [merit(weight, volumes[piece] * (volumes[other] / scale)), other as f64, weight]
        };
        graph.edges(piece).map(rate).reduce(|best, next| if next[0] > best[0] { next } else { best })
    };
    let best = graph.owned().into_par_iter().map(|piece| best_of(piece).expect("the level is connected"));
    let best = level.context(context).gather_vec(best.collect());
    let mut order: Vec<usize> = (0..level.len()).collect();
    order.sort_by(|&a, &b| best[b][0].total_cmp(&best[a][0]));
    order.truncate(most);

    // A piece may take in several others, as long as that hardly grows it or leaves each merge among the best.
    let least = best[order[order.len() - 1]][0];
    let (mut labels, mut added) = (Vec::from_iter(0..level.len() as u32), vec![0.0; level.len()]);
    for piece in order {
        let (other, weight) = (best[piece][1] as usize, best[piece][2]);
        let by_chance = volumes[piece] * ((volumes[other] + added[other]) / scale);
        let has_room = merit(weight, by_chance) >= least || 4.0 * added[other] <= volumes[other];
        if added[piece] == 0.0 && labels[other] == other as u32 && has_room {
            labels[piece] = other as u32;
            added[other] += volumes[piece];
        }
    }
    Clusters::new(level, labels, level.len()).numbered()
}

/// A label for each piece, and their number, once every tail has joined the neighbour that it is most tied to. A tail is a
/// tree of under half the volume that modularity resolves: it scores a little by itself, but is no group.
pub fn absorb_tails(level: &Level, scale: f64) -> (Vec<u32>, usize) {
    let is_tail = |piece: usize| {
        level.inside[piece] < 2.0 * f64::from(level.sizes[piece])
            && 4.0 * level.volumes[piece].powi(2) < scale
    };
    let anchor = |piece: usize| {
        let others = level.graph.edges(piece).filter(|&(other, _)| is_tail(piece) && !is_tail(other));
        others.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(piece, |(other, _)| other) as u32
    };
    Clusters::new(level, (0..level.len()).map(anchor).collect(), level.len()).numbered()
}
