//! The weight between two neighbours.
//!
//! It is a Gaussian of their distance over the mean of their *reaches*, the distances to their fifth neighbours (after
//! Zelnik-Manor and Perona). So sparse and dense regions count alike. Along a curve it leaves only the next few points, in a
//! plane about ten, and in many dimensions all.

use crate::search::Neighbor;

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
