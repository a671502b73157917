//! Counting the groups that stand above what a random graph would show.
//!
//! The Bethe Hessian has a negative eigenvalue for each, down to the Kesten–Stigum bound. Here its spectrum is on a scale
//! that turns those into the eigenvalues above 1.

use eigencut_eigen::{Accuracy, Density, Which, survey};
use eigencut_graph::{Graph, Kind};
use eigencut_runtime::Context;

use crate::bethe::Bethe;
use crate::noise::Noise;
use crate::spectrum::{ANGLE, Spectrum, Wanted};
use crate::{Error, Method, Options};

/// The most groups that the spectrum is asked to add to those that are known, or to count in a graph with local structure.
/// Beyond a few, its eigenvalues there are a continuum.
pub const FEW_GROUPS: usize = 32;

/// An eigenvalue just above the noise takes long to emerge, and a looser tolerance would be met without it. The tolerance
/// is this for each arc, within these bounds.
const TOLERANCE_PER_ARC: f64 = 1e-10;
const TOLERANCES: [f64; 2] = [1e-4, 1e-3];

/// A gap is measured against the mean of this many that follow it, and is clear at this many times that.
const FOLLOWERS: usize = 4;
const CLEAR: f64 = 10.0;

/// How many groups stand above the noise.
pub enum Count {
    Exactly(Subspace),
    /// More than were asked about; roughly this many.
    Many(usize),
}

/// The eigenvectors above the noise, which are the first `k` of `spectrum`.
pub struct Subspace {
    pub k: usize,
    pub spectrum: Spectrum,
}

impl Spectrum {
    /// Whether the first `k` eigenvalues end at a gap, as a block model's do. Those of a continuum run smoothly on.
    pub fn has_gap_after(&self, k: usize) -> bool {
        let around = self.values.get(k.max(1) - 1..=k + FOLLOWERS);
        around.is_some_and(|values| {
            values[0] - values[1] > CLEAR * (values[1] - values[1 + FOLLOWERS]) / FOLLOWERS as f64
        })
    }
}

/// A graph's Bethe Hessian, and where its noise ends. For a directed graph that is the square of its skew part.
pub struct NoiseTest<'a> {
    pub bethe: Bethe,
    pub threshold: f64,
    /// The end of the spectrum that counts.
    pub which: Which,
    accuracy: Accuracy,
    options: &'a Options<'a>,
    context: &'a Context<'a>,
}

impl<'a> NoiseTest<'a> {
    /// `graph` has no self-loops, and weights of mean 1.
    pub fn new(graph: &Graph, noise: Noise, options: &'a Options<'a>, context: &'a Context<'a>) -> Self {
        // Noise crosses its edge by about n^−⅔ (Tracy and Widom), from a mean that lies O(1/n) below it. The edge is
        // below 1 in a dense graph, whose entries vary less.
        let n = graph.node_count() as f64;
        let threshold = noise.own_share.sqrt() * (1.0 + (1.2 * n.powf(-2.0 / 3.0) - 2.2 / n).max(0.0));
        let accuracy = Accuracy::Residual(
            (TOLERANCE_PER_ARC * graph.arc_count() as f64).clamp(TOLERANCES[0], TOLERANCES[1]),
        );
        let threshold = if graph.kind() == Kind::Directed { threshold * threshold } else { threshold };
        let which = if options.method == Method::Bethe { Which::Magnitude } else { Which::Largest };
        Self { bethe: Bethe::new(graph, context), threshold, which, accuracy, options, context }
    }

    /// Counts the groups, as far as `limit`.
    pub fn count(&self, limit: usize) -> Result<Count, Error> {
        self.context.begin("counting groups", None);
        let Density { nodes, counts } =
            survey(&self.bethe.operator::<f32>(self.context), self.options.seed, self.context)?;
        let sizes =
            nodes.into_iter().map(|node| if self.which == Which::Magnitude { node.abs() } else { node });
        let above: Vec<(f64, f64)> = sizes.zip(counts).filter(|node| node.0 > self.threshold).collect();
        // The eigenvalues of the last of these nodes may lie on either side of the threshold, but not those of the
        // others (Chebyshev, Markov and Stieltjes).
        let last = above.iter().map(|node| node.0).fold(f64::MAX, f64::min);
        let count_from =
            |least: f64| above.iter().filter(|node| node.0 > least).map(|node| node.1).sum::<f64>();
        let (at_least, likely, expected) =
            (count_from(last), count_from(last.min(1.05 * self.threshold)), count_from(0.0));
        if at_least - 2.0 * (2.0 * at_least).sqrt() > limit as f64 || likely > 2.0 * limit as f64 + 16.0 {
            return Ok(Count::Many(expected as usize));
        }
        let (nodes, mut k) = (self.bethe.diagonal.len(), limit.min((likely + likely.sqrt()) as usize + 1));
        loop {
            let found = self.leading((k + 1).min(nodes), self.accuracy)?;
            if found.k > limit {
                return Ok(Count::Many(found.k.max(expected as usize)));
            } else if found.k <= k {
                return Ok(Count::Exactly(found));
            }
            k = limit.min(2 * found.k);
        }
    }

    /// Whether no eigenvalue but the first is above the noise. A rough solve gives lower bounds, which may settle it.
    pub fn finds_nothing(&self) -> Result<bool, Error> {
        Ok(self.leading(2, Accuracy::Residual(1e-2))?.k < 2 && self.leading(2, self.accuracy)?.k < 2)
    }

    /// Those above the noise, or the first `limit` of them.
    pub fn above_noise(&self, limit: usize) -> Result<Subspace, Error> {
        match self.count(limit)? {
            Count::Exactly(subspace) => Ok(subspace),
            Count::Many(_) => self.leading(limit.min(self.bethe.diagonal.len()), Accuracy::Angle(ANGLE)),
        }
    }

    /// Those among the first `count`.
    pub fn leading(&self, count: usize, accuracy: Accuracy) -> Result<Subspace, Error> {
        let wanted = Wanted { count, spare: FOLLOWERS, which: self.which, accuracy };
        let spectrum = Spectrum::of_bethe(&self.bethe, &wanted, self.options, self.context)?;
        Ok(Subspace {
            k: spectrum.values[..count].partition_point(|&value| value > self.threshold),
            spectrum,
        })
    }
}
