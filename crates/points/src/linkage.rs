//! Which groups of points are nearest to each other, where no edge joins them.

use eigencut_runtime::Context;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use crate::search::nearest;
use crate::space::Space;
use crate::{Cloud, Error, Metric, Points, thinned};

/// The points that stand for a group.
const SAMPLE: usize = 128;
/// The groups that each is compared with in a round, which thus leaves that many times fewer.
const NEIGHBORS: usize = 16;

/// Two groups, and their distance.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    /// Their positions.
    pub ends: [u32; 2],
    /// In no particular unit.
    pub distance: f32,
}

impl Cloud {
    /// The links of a short tree that spans the `groups`, shortest first. A group counts as its centre and its radius, so that
    /// rings around one centre differ too.
    pub fn spanning_tree(&self, groups: &[Vec<u32>], context: &Context) -> Result<Vec<Link>, Error> {
        let outline = |(group, row): (&Vec<u32>, u32)| {
            let rows = self.rows(&thinned(group, SAMPLE));
            let (center, radius) = rows.center_and_radius();
            let column = |at: usize| rows.pattern.as_ref().map_or(at as u32, |pattern| pattern.used[at]);
            let entries =
                center.values.iter().enumerate().map(|(at, &x)| (1 + column(at), x)).chain([(0, radius)]);
            Vec::from_iter(entries.map(|(column, value)| ([row, column], f64::from(value))))
        };
        let entries = groups.par_iter().zip(0..groups.len() as u32).flat_map_iter(outline).collect();
        let outlines = Points::sparse([groups.len(), self.space.dimensions() + 1], entries)?;
        let space = Space::new(&outlines, Metric::Euclidean)?;

        // Kruskal's method on near neighbours, and again on one group from each tree that this leaves.
        let (mut trees, mut links) = (UnionFind::<u32>::new(groups.len()), Vec::new());
        let mut roots = Vec::from_iter(0..groups.len() as u32);
        while roots.len() > 1 {
            let lists = nearest(&space.select(&roots), None, roots.len().min(NEIGHBORS + 1), context)?;
            let mut near = Vec::new();
            for (&root, at) in roots.iter().zip(0..) {
                let ends = |other: u32| [root, roots[other as usize]];
                near.extend(
                    lists
                        .others(at)
                        .map(|other| Link { ends: ends(other.point()), distance: other.distance() }),
                );
            }
            near.sort_by(|a, b| a.distance.total_cmp(&b.distance));
            links.extend(near.into_iter().filter(|link| trees.union(link.ends[0], link.ends[1])));
            roots.retain(|&root| trees.find(root) == root);
        }
        links.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        Ok(links)
    }
}
