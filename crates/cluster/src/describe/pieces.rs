//! Small pieces of the clusters, from which their levels start. They come from the merging that found the clusters, so that the dear
//! first steps of it are not taken again.

use std::collections::HashMap;

use crate::components::Part;
use crate::evidence::Evidence;
use crate::model::planted_saving;

/// A piece for each node.
#[derive(Clone, Default)]
pub struct Pieces {
    pub labels: Vec<u32>,
    pub count: usize,
    /// The scale at which they go on merging.
    pub scale: f64,
}

impl Pieces {
    /// Those of one component that has `k` clusters, if it was merged: the level below the finest that saves more than the one with
    /// `k` pieces. Failing that it is the first level, which is by far the dearest to weigh.
    pub fn of(evidence: &Evidence, k: usize) -> Option<Self> {
        let hierarchy = evidence.hierarchy_so_far()?;
        let saving = |index: usize| planted_saving(&hierarchy.levels[index].counts(), evidence.problem.noise);
        let top = Some(hierarchy.with_pieces(k)).filter(|&top| top >= 2)?;
        let least = saving(top);
        let index = (2..top).find(|&index| saving(index) > least).map_or(1, |real| real - 1);
        Some(Self {
            labels: evidence.problem.trees.spread(hierarchy.labels(index), |piece| piece),
            count: hierarchy.levels[index].len(),
            scale: hierarchy.scales[index + 1],
        })
    }

    /// Those of all `parts` of a graph, if the largest has any. Any other node is a piece by itself.
    pub fn joined(parts: &mut [Part], nodes: usize) -> Option<Self> {
        let mut all =
            Self { labels: vec![u32::MAX; nodes], count: 0, scale: parts.first()?.pieces.as_ref()?.scale };
        for part in parts {
            let Some(own) = part.pieces.take() else { continue };
            part.nodes
                .iter()
                .zip(own.labels)
                .for_each(|(&node, piece)| all.labels[node as usize] = all.count as u32 + piece);
            all.count += own.count;
        }
        Some(all)
    }

    /// Splits the pieces that lie in several `clusters`, and numbers all by their first node. Returns the cluster of each too.
    pub fn within(mut self, clusters: &[u32]) -> (Self, Vec<u32>) {
        let (mut firsts, mut others, mut homes) = (vec![u32::MAX; self.count], HashMap::new(), Vec::new());
        for (piece, &cluster) in self.labels.iter_mut().zip(clusters) {
            let mut alone = u32::MAX;
            let number = match firsts.get_mut(*piece as usize) {
                Some(first) if homes.get(*first as usize).is_none_or(|&home| home == cluster) => first,
                Some(_) => others.entry([*piece, cluster]).or_insert(u32::MAX),
                None => &mut alone,
            };
            if *number == u32::MAX {
                *number = homes.len() as u32;
                homes.push(cluster);
            }
            *piece = *number;
        }
        (Self { count: homes.len(), ..self }, homes)
    }
}
