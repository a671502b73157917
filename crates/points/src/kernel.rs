//! The weight between two neighbours.
//!
//! It is a Gaussian of their distance over the mean of their *reaches*, the distances to their fifth neighbours (after
//! Zelnik-Manor and Perona). So sparse and dense regions count alike. Along a curve it leaves only the next few points, in a
//! plane about ten, and in many dimensions all.

use eigencut_graph::{BuildError, EdgeSource, Graph, Merging, Symmetrize, build};

use crate::search::{Nearest, Neighbor, others};

/// At one reach, the weight is e to minus this.
const SHARPNESS: f32 = 1.8;
/// No neighbour's weight falls below e to minus this, so that none is lost to underflow.
const FAINTEST: f32 = 60.0;

/// The reach of a point that is one of `count`. Its `neighbors` ascend, and start with itself.
pub fn reach(neighbors: &[Neighbor], count: usize) -> f32 {
    let others = neighbors.len() - 1;
    // Among few points, the fifth may well be in another group.
    neighbors[(others / 4).max(5).min((count - 1) / 4).max(1).min(others)].distance()
}

#[inline]
pub fn weight(distance: f32, reach: f32) -> f64 {
    let ratio = distance / reach.max(f32::MIN_POSITIVE);
    (-(SHARPNESS * ratio * ratio).min(FAINTEST)).exp().into()
}

/// The graph in which each point gives its `nearest` the `weight(point, neighbor)`, unless that is 0. An edge has the mean of what
/// its two ends give it.
pub fn graph(
    nearest: Nearest,
    weight: impl Fn(u32, Neighbor) -> f64 + Sync + Send,
) -> Result<Graph, BuildError> {
    let merging = Merging { symmetrize: Symmetrize::Mean, keep_self_loops: false };
    Ok(build(nearest.count(), Choices { nearest, weight }, merging)?.0)
}

/// The points in a piece of the edges.
pub const PIECE: usize = 1 << 13;

/// An arc from each point to each of its neighbours.
struct Choices<F> {
    nearest: Nearest,
    weight: F,
}

impl<F: Fn(u32, Neighbor) -> f64 + Sync> EdgeSource for Choices<F> {
    fn pieces(&self) -> usize {
        self.nearest.count().div_ceil(PIECE)
    }

    fn estimate(&self) -> usize {
        self.nearest.count() * self.nearest.width
    }

    fn weighted(&self) -> bool {
        true
    }

    fn visit(&self, piece: usize, mut edge: impl FnMut(u32, u32, f64)) {
        for (point, list) in self.nearest.rows().skip(piece * PIECE).take(PIECE) {
            let weighed = others(point, list).map(|other| (other.point(), (self.weight)(point, other)));
            weighed.filter(|arc| arc.1 > 0.0).for_each(|(other, weight)| edge(point, other, weight));
        }
    }
}
