//! Copies and near-copies of a point, which one node stands for.
//!
//! They would fill each other's lists of neighbours, and so hide the cloud that they lie in.

use std::hash::BuildHasher;

use eigencut_graph::Components;
use eigencut_runtime::{Context, keyed_bits};
use rayon::prelude::*;

use crate::search::{Nearest, Neighbor, nearest};
use crate::space::Space;
use crate::{Error, NeighborOptions, Rows, kernel, quantile, spread, thinned};

/// Points within this many reaches of each other are on one *island*. With longer steps, a chain of points whose reaches grow
/// would lead from a clump out into its cloud.
const STRAIT: f32 = 1.2;
/// A point on the rim of a Gaussian clump is up to this many such steps from it.
const RIM: f32 = 3.0;
/// An island of fewer points than a reach needs shows as a jump by this factor from one neighbour to the next.
const JUMP: f32 = 30.0;
/// An island is near-copies if its radius is this share of the reach around it. Groups that someone wants to find are looser.
const TIGHT: f32 = 0.01;
/// Among single points, and at a small part of their number, it is a spike in their cloud up to this share.
const LOOSE: f32 = 0.3;
/// The points that show the radius of an island.
const SAMPLE: usize = 64;

pub struct Originals {
    /// The first point of each set of copies, and the size of the set.
    pub firsts: Vec<u32>,
    pub weights: Vec<u32>,
    /// The set of each point.
    pub nodes: Vec<u32>,
    /// The neighbours of the first points among themselves.
    pub nearest: Nearest,
}

impl Originals {
    pub fn of(space: &Space, options: &NeighborOptions, context: &Context) -> Result<Self, Error> {
        context.begin("finding copies", None);
        let all = Vec::from_iter(0..space.count() as u32);
        let (mut firsts, mut nodes) = numbered(equals(space, all.clone()));
        let distinct = space.select(&firsts);
        let mut nearest = nearest(&distinct, None, options.neighbors.min(firsts.len() - 1) + 1, context)?;
        if options.unweighted {
            let width = options.neighbors.min(all.len() - 1) + 1;
            nearest = if firsts.len() < all.len() { among_copies(&nearest, &nodes, width) } else { nearest };
            (firsts, nodes) = (all.clone(), all);
        } else if let Some(merged) = near_copies(&distinct, &nearest, context)? {
            firsts = merged.firsts.iter().map(|&first| firsts[first as usize]).collect();
            nodes.iter_mut().for_each(|node| *node = merged.nodes[*node as usize]);
            nearest = merged.nearest;
        }
        let mut weights = vec![0; firsts.len()];
        nodes.iter().for_each(|&node| weights[node as usize] += 1);
        Ok(Self { firsts, weights, nodes, nearest })
    }
}

/// For each of `all` points, the first that is equal to it.
fn equals(space: &Space, mut all: Vec<u32>) -> Vec<u32> {
    let hasher = foldhash::quality::FixedState::default();
    let mut hashed: Vec<_> =
        all.par_iter().map(|&point| (hasher.hash_one(space.bits(point)), point)).collect();
    hashed.par_sort_unstable();
    for alike in hashed.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1) {
        let (first, bits) = (alike[0].1, space.bits(alike[0].1));
        alike[1..]
            .iter()
            .filter(|other| space.bits(other.1) == bits)
            .for_each(|copy| all[copy.1 as usize] = first);
    }
    all
}

/// The points that are their own `originals`, and for each point the position of its original among those.
fn numbered(mut originals: Vec<u32>) -> (Vec<u32>, Vec<u32>) {
    let mut firsts = Vec::new();
    for point in 0..originals.len() {
        let original = originals[point] as usize;
        originals[point] = if original == point { firsts.len() as u32 } else { originals[original] };
        firsts.extend((original == point).then_some(point as u32));
    }
    (firsts, originals)
}

/// The `width` nearest of all points, given the `nearest` of the distinct ones that their `nodes` are. Ties are broken at random,
/// or all copies of a point would lean the same way.
fn among_copies(nearest: &Nearest, nodes: &[u32], width: usize) -> Nearest {
    let mut copies = vec![Vec::new(); nearest.count()];
    nodes.iter().zip(0..).for_each(|(&node, point)| copies[node as usize].push(point));
    let mut all = Nearest::from_fn(nodes.len(), width, |point, list| {
        let (lot, mut found) =
            (|other: u32| keyed_bits(point.into(), other as usize), vec![Neighbor::new(point, 0.0)]);
        for tied in nearest.list(nodes[point as usize]).chunk_by(|a, b| a.distance() == b.distance()) {
            let before = found.len();
            for set in tied {
                let own = &copies[set.point() as usize];
                let (first, second) = own.split_at(lot(set.point()) as usize % own.len());
                found.extend(
                    second
                        .iter()
                        .chain(first)
                        .filter(|&&other| other != point)
                        .take(width)
                        .map(|&other| set.renamed(other)),
                );
            }
            found[before..].sort_by_cached_key(|other| lot(other.point()));
            if found.len() >= width {
                break;
            }
        }
        list.copy_from_slice(&found[..width]);
    });
    all.recall = nearest.recall;
    all
}

/// The points once each island of near-copies is one, if there are any. An island is judged as it would lie among the others.
fn near_copies(space: &Space, nearest: &Nearest, context: &Context) -> Result<Option<Merged>, Error> {
    let radius = |points: &[u32]| Rows::of(space, &thinned(points, SAMPLE)).center_and_radius().1;
    let (islands, diameter) = (small_islands(nearest), 2.0 * radius(&spread(SAMPLE, space.count())));
    // Most islands are whole clouds or made by chance, and show that without a search.
    let count = (nearest.count() - islands.iter().map(|island| island.len() - 1).sum::<usize>()) as f32;
    let may_be_tight =
        |island: &Vec<u32>| radius(island) < TIGHT * diameter * (count / island.len() as f32).max(1.0);
    let mut islands: Vec<_> = islands.into_par_iter().filter(may_be_tight).collect();
    let is_plain = |island: &&Vec<u32>| radius(island) < LOOSE * widest_reach_around(nearest, island);
    let plain: Vec<_> = islands.par_iter().filter(is_plain).cloned().collect();
    // Where clumps are common, the points around an island may be the rest of its clump.
    if 100 * plain.iter().map(Vec::len).sum::<usize>() < nearest.count() {
        islands = plain;
    }
    while matter(&islands, nearest) {
        let merged = Merged::of(space, nearest, &islands, context)?;
        let (before, count) = (islands.len(), merged.firsts.len());
        let mut is_island = vec![false; count];
        islands.iter().for_each(|island| is_island[merged.nodes[island[0] as usize] as usize] = true);
        // Its radius over the reach around it, and the most that this may be.
        let looseness = |island: &Vec<u32>| {
            let around =
                || merged.nearest.others(merged.nodes[island[0] as usize]).map(|other| other.point());
            let reach = quantile(
                around().map(|other| kernel::reach(merged.nearest.list(other), count)).collect(),
                0.5,
            );
            let is_among_singles =
                2 * around().filter(|&other| is_island[other as usize]).count() < nearest.width;
            let rarity = if is_among_singles {
                count as f32 / island.len() as f32
            } else {
                f32::from(island.len() <= before)
            };
            [radius(island) / reach, TIGHT * rarity]
        };
        let judged: Vec<[f32; 2]> = islands.par_iter().map(looseness).collect();
        // Stretches of a cloud can be islands too. Their neighbours are judged once they are single points again.
        let has_loose = judged.iter().any(|own| own[0] >= LOOSE);
        let mut stays = judged.into_iter().map(|[own, most]| own < if has_loose { LOOSE } else { most });
        islands.retain(|_| stays.next() == Some(true));
        if islands.len() == before {
            return Ok(Some(merged));
        }
    }
    Ok(None)
}

/// A bound on the reaches around an island, if the lists of its points lead well out of it.
fn widest_reach_around(nearest: &Nearest, island: &[u32]) -> f32 {
    let sample = thinned(island, SAMPLE);
    let mut outside = Vec::from_iter(sample.iter().flat_map(|&point| nearest.others(point)));
    outside.retain(|other| island.binary_search(&other.point()).is_err());
    let reach =
        |other: &Neighbor| other.distance().max(kernel::reach(nearest.list(other.point()), nearest.count()));
    if 2 * outside.len() < sample.len() * nearest.width {
        f32::MAX
    } else {
        outside.iter().map(reach).fold(0.0, f32::max)
    }
}

/// Chance makes a few small islands, which do no harm. And the points that remain must be enough to fill a list.
fn matter(islands: &[Vec<u32>], nearest: &Nearest) -> bool {
    let copies: usize = islands.iter().map(|island| island.len() - 1).sum();
    let are_many = 100 * copies > nearest.count()
        || islands.first().is_some_and(|largest| 2 * largest.len() > nearest.width);
    are_many && nearest.count() - copies > nearest.width
}

/// The islands of two points or more that would be outnumbered by the nodes, from the largest down.
fn small_islands(nearest: &Nearest) -> Vec<Vec<u32>> {
    let steps = nearest.map(|point| {
        let list = nearest.list(point);
        let reach = kernel::reach(list, nearest.count());
        let mut pairs = list[1..].windows(2).map(|pair| [pair[0].distance(), pair[1].distance()]);
        STRAIT * pairs.rfind(|&[near, far]| near < reach && far > JUMP * near).map_or(reach, |[near, _]| near)
    });
    let components = Components::of_links(nearest.count(), |point| {
        let (steps, own) = (&steps, steps[point as usize]);
        let near = nearest.others(point).take_while(move |other| other.distance() <= own);
        near.filter(|other| other.distance() <= steps[other.point() as usize]).map(|other| other.point())
    });
    let components = with_rims(&components, nearest, &steps);
    let (sizes, mut nodes) = (&components.sizes, components.sizes.len());
    let is_large = |&&size: &&usize| {
        let is_large = size > nodes;
        nodes += usize::from(is_large) * (size - 1);
        is_large
    };
    // Each large island that stays whole makes room for the next.
    let large = sizes.iter().take_while(is_large).count();
    components.members(sizes.partition_point(|&size| size > 1)).into_iter().skip(large).collect()
}

/// The `islands` with the stragglers around them, which have too few points for a reach of their own.
fn with_rims(Components { labels, sizes }: &Components, nearest: &Nearest, steps: &[f32]) -> Components {
    let is_straggler = |point: u32| sizes[labels[point as usize] as usize] <= 5;
    let mut firsts = vec![0; sizes.len()];
    labels
        .iter()
        .zip(0..labels.len() as u32)
        .rev()
        .for_each(|(&island, point)| firsts[island as usize] = point);
    Components::of_links(labels.len(), |point| {
        let first = firsts[labels[point as usize] as usize];
        let shore = (first == point && is_straggler(point))
            .then(|| nearest.others(point).find(|other| !is_straggler(other.point())))
            .flatten();
        shore
            .filter(|shore| shore.distance() <= RIM * steps[shore.point() as usize])
            .map(|shore| shore.point())
            .into_iter()
            .chain([first])
    })
}

/// As [`Originals`].
struct Merged {
    firsts: Vec<u32>,
    nodes: Vec<u32>,
    nearest: Nearest,
}

impl Merged {
    /// Only the points that lose a neighbour search again.
    fn of(space: &Space, old: &Nearest, islands: &[Vec<u32>], context: &Context) -> Result<Self, Error> {
        let mut originals = Vec::from_iter(0..space.count() as u32);
        islands
            .iter()
            .for_each(|island| island.iter().for_each(|&point| originals[point as usize] = island[0]));
        let (firsts, nodes) = numbered(originals);
        let stays = |point: u32| firsts[nodes[point as usize] as usize] == point;
        let is_stale = |&&first: &&u32| !old.list(first).iter().all(|other| stays(other.point()));
        let stale: Vec<u32> = firsts.par_iter().filter(is_stale).copied().collect();
        let search = || nearest(&space.select(&firsts), Some(&space.select(&stale)), old.width, context);
        let again = (!stale.is_empty()).then(search).transpose()?;
        let mut nearest = Nearest::from_fn(firsts.len(), old.width, |node, list| {
            match (stale.binary_search(&firsts[node as usize]), &again) {
                (Ok(query), Some(again)) => list.copy_from_slice(again.list(query as u32)),
                _ => (list.iter_mut().zip(old.list(firsts[node as usize])))
                    .for_each(|(to, other)| *to = other.renamed(nodes[other.point() as usize])),
            }
        });
        nearest.recall = old.recall;
        Ok(Self { firsts, nodes, nearest })
    }
}
