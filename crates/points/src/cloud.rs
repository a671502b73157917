//! Points, with what their neighbours say of each.

use crate::search::Nearest;
use crate::space::Space;
use crate::{Rows, kernel, quantile};

/// A point's copies count up to this many times those of its nearest neighbours. A smooth density stays below that, even on a
/// grid whose step is its standard deviation.
const SPIKE: f32 = 1.7;

/// One distinct point.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    /// The number of points that it stands for.
    pub weight: u32,
    /// The number of independent observations that they are worth. Copies that its neighbours lack are repeats of one, and so are
    /// those that nearly every point has. An outlier has 0.
    pub mass: f32,
    /// The distance to its fifth neighbour, and to its last.
    pub reach: f32,
    /// See [`Self::reach`].
    pub radius: f32,
    /// The mean of ln(radius / distance) over its neighbours. That is about 1/d if the points around it fill d dimensions (Levina
    /// and Bickel).
    pub slope: f32,
    /// The mean mass of itself and its neighbours.
    pub crowding: f32,
    /// The distance to its nearest neighbour.
    pub spacing: f32,
}

/// Distinct points. Clones share their coordinates.
#[derive(Clone, Debug)]
pub struct Cloud {
    pub(crate) space: Space,
    /// One for each point.
    pub sites: Vec<Site>,
}

impl Cloud {
    pub(crate) fn new(space: Space, nearest: &Nearest, weights: &[u32]) -> Self {
        let (count, weight) = (weights.len(), |point: u32| weights[point as usize] as f32);
        // Where every point is a neighbour of every other, only their copies show where they are dense.
        let are_few = count == nearest.width;
        let usual = quantile(weights.to_vec(), 0.1) as f32;
        let masses = nearest.map(|point| {
            if are_few || weight(point) <= usual {
                return if are_few { weight(point) } else { 1.0 };
            }
            let around =
                quantile(nearest.others(point).take(5).map(|other| weight(other.point())).collect(), 0.5);
            (weight(point).min(SPIKE * around) / usual).max(1.0)
        });
        let sites = nearest.map(|point| {
            let (list, mass) = (nearest.list(point), masses[point as usize]);
            let radius = list[list.len() - 1].distance().max(f32::MIN_POSITIVE);
            let shares = nearest.others(point).map(|other| f64::from(other.distance() / radius).max(0.01));
            let (mut product, mut logarithm) = (1.0, 0.0);
            for share in shares {
                product *= share;
                if product < 1e-200 {
                    (product, logarithm) = (1.0, logarithm + product.ln());
                }
            }
            Site {
                weight: weights[point as usize],
                mass,
                reach: kernel::reach(list, count).max(f32::MIN_POSITIVE),
                radius,
                slope: -(logarithm + product.ln()) as f32 / list.len().saturating_sub(2).max(1) as f32,
                crowding: list.iter().map(|other| masses[other.point() as usize]).sum::<f32>()
                    / list.len() as f32,
                spacing: if are_few { 0.0 } else { list[1].distance() },
            }
        });
        Self { space, sites }
    }

    /// These points, in this order.
    pub fn select(&self, points: &[u32]) -> Self {
        Self {
            space: self.space.select(points),
            sites: points.iter().map(|&point| self.sites[point as usize]).collect(),
        }
    }

    /// The coordinates of these points.
    pub fn rows(&self, points: &[u32]) -> Rows {
        Rows::of(&self.space, points)
    }

    /// Whether each point is in a clump, which is too small to fill its list of neighbours: its last one is more than twice as far as
    /// its fifth. In few dimensions that is usual.
    pub fn clumped(&self) -> Vec<bool> {
        self.sites.iter().map(|site| self.space.dimensions() > 4 && site.radius > 2.0 * site.reach).collect()
    }

    /// Whether many points have more copies than usual, as on a grid.
    pub fn is_discrete(&self) -> bool {
        8 * self.sites.iter().filter(|site| site.mass > 1.0).count() > self.sites.len()
    }

    /// The variance of the number of points in a region, over that if they were drawn independently. Points that keep their distance,
    /// as on a scan or in a drawing, vary less. They show by their lack of close pairs.
    pub fn dispersion(&self) -> f64 {
        let dimension = self.dimension();
        if self.space.dimensions() > 3 || self.is_discrete() {
            return 1.0;
        }
        // The number of points within the distance of the nearest is about a fifth of that within the reach, and a close pair has a tenth.
        let is_close =
            |site: &&Site| site.weight > 1 || 5.0 * (site.spacing / site.reach).powf(dimension) < 0.5;
        let (close, count) = (self.sites.iter().filter(is_close).count() as f64, self.sites.len() as f64);
        let expected = count * (1.0 - 0.9f64.powi(4));
        ((close + 3.0 * expected.sqrt()) / expected).clamp(0.4, 1.0)
    }

    /// The number of dimensions that the points fill, at the scale of their neighbours.
    pub fn dimension(&self) -> f32 {
        let slope =
            self.sites.iter().map(|site| f64::from(site.slope)).sum::<f64>() / self.sites.len() as f64;
        (slope.recip() as f32).min(self.space.dimensions() as f32)
    }
}
