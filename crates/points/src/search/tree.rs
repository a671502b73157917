//! Exact search in few dimensions, by kiddo's k-d tree.

use std::num::NonZero;

use eigencut_runtime::{Context, Stopped};
use kiddo::{ImmutableKdTree, SquaredEuclidean};

use super::{Nearest, Neighbor};
use crate::space::Space;

/// The points have at most `D` dimensions.
pub fn search<const D: usize>(
    base: &Space,
    queries: &Space,
    width: usize,
    context: &Context,
) -> Result<Nearest, Stopped> {
    let padded = |space: &Space, points: &[u32]| {
        let pad = |row: &[f32]| std::array::from_fn(|axis| row.get(axis).copied().unwrap_or(0.0));
        Vec::<[f32; D]>::from_iter(space.rows(points).chunks(space.dimensions()).map(pad))
    };
    let all = Vec::from_iter(0..base.count().max(queries.count()) as u32);
    let tree = ImmutableKdTree::<f32, D>::new_from_slice(&padded(base, &all[..base.count()]));
    let (tree, wanted) =
        (tree.expect("points are numbered in 32 bits"), NonZero::new(width).expect("one is wanted"));
    let batches = Vec::from_iter(all[..queries.count()].chunks(1024));
    Nearest::of(&batches, width, context, |batch, lists| {
        for (index, query) in padded(queries, batches[batch]).iter().enumerate() {
            let found = tree.query(query).nearest_n::<SquaredEuclidean<f32>>(wanted).execute();
            lists[batch]
                .add(found.into_iter().map(|found| (index, Neighbor::new(found.item, found.distance))));
        }
    })
}
