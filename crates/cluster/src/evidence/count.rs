//! Counting the groups that stand above what a random graph would show.
//!
//! The Bethe Hessian has a negative eigenvalue for each, down to the Kesten–Stigum bound. Here its spectrum is on a scale
//! that turns those into the eigenvalues above 1.

use std::cell::OnceCell;

use eigencut_eigen::{Accuracy, Density, Which, survey};
use eigencut_graph::{Graph, Kind};
use eigencut_runtime::Context;

use crate::model::Noise;
use crate::spectral::bethe::Bethe;
use crate::spectral::spectrum::{ANGLE, FOLLOWERS, Spectrum, Wanted};
use crate::{Error, Options};

/// An eigenvalue just above the noise takes long to emerge, and a looser tolerance would be met without it. The tolerance
/// is this for each arc, within these bounds.
const TOLERANCE_PER_ARC: f64 = 1e-10;
const TOLERANCES: [f64; 2] = [1e-4, 1e-3];
/// A rough solve gives lower bounds, which often settle a question.
const ROUGH: Accuracy = Accuracy::Residual(1e-2);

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

/// A graph's Bethe Hessian, and where its noise ends. For a directed graph that is the square of its skew part.
pub struct NoiseTest<'a> {
    pub bethe: Bethe,
    pub threshold: f64,
    /// The ends of the spectrum that may count, and those that do.
    ends: Which,
    which: OnceCell<Which>,
    accuracy: Accuracy,
    options: &'a Options<'a>,
    context: &'a Context<'a>,
}

impl<'a> NoiseTest<'a> {
    /// `graph` has no self-loops, and weights of mean 1.
    pub fn new(
        graph: &Graph,
        noise: Noise,
        ends: Which,
        options: &'a Options<'a>,
        context: &'a Context<'a>,
    ) -> Self {
        // Noise crosses its edge by about n^−⅔ (Tracy and Widom). In a sparse graph it does so from a mean that lies O(1/n)
        // below. In a dense one the edge is below 1, since the entries vary less, and is itself an estimate.
        let n = graph.node_count() as f64;
        let margin =
            if noise.is_sparse() { 1.2 * n.powf(-2.0 / 3.0) - 2.2 / n } else { 2.0 * n.powf(-2.0 / 3.0) };
        let threshold = noise.own_share.sqrt() * (1.0 + margin.max(0.0));
        let accuracy = Accuracy::Residual(
            (TOLERANCE_PER_ARC * graph.arc_count() as f64).clamp(TOLERANCES[0], TOLERANCES[1]),
        );
        let threshold = if graph.kind() == Kind::Directed { threshold * threshold } else { threshold };
        Self {
            bethe: Bethe::new(graph, context),
            threshold,
            ends,
            which: OnceCell::new(),
            accuracy,
            options,
            context,
        }
    }

    /// A solve for both ends is much slower than one for either, so the negative end is left out if it holds only noise.
    fn which(&self) -> Result<Which, Error> {
        if let Some(&which) = self.which.get() {
            return Ok(which);
        }
        let lowest = Wanted { count: 1, spare: 1, which: Which::Smallest, accuracy: ROUGH };
        let has_both = self.ends == Which::Magnitude
            && -Spectrum::of_bethe(&self.bethe, &lowest, self.options, self.context)?.values[0]
                > self.threshold;
        Ok(*self.which.get_or_init(|| if has_both { Which::Magnitude } else { Which::Largest }))
    }

    /// Counts the groups, as far as `limit`.
    pub fn count(&self, limit: usize) -> Result<Count, Error> {
        self.context.begin("counting groups", None);
        let Density { nodes, counts } =
            survey(&self.bethe.operator::<f32>(self.context), self.options.seed, self.context)?;
        let sizes =
            nodes.into_iter().map(|node| if self.ends == Which::Magnitude { node.abs() } else { node });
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
            let rough = self.leading((k + 1).min(nodes), ROUGH)?;
            let found = if rough.k > k || self.is_settled(&rough) {
                rough
            } else {
                self.leading((k + 1).min(nodes), self.accuracy)?
            };
            if found.k > limit {
                return Ok(Count::Many(found.k.max(expected as usize)));
            } else if found.k <= k {
                return Ok(Count::Exactly(found));
            }
            k = limit.min(2 * found.k);
        }
    }

    /// Whether no eigenvalue but the first is above the noise.
    pub fn finds_nothing(&self) -> Result<bool, Error> {
        let rough = self.leading(2, ROUGH)?;
        Ok(rough.k < 2 && (self.is_settled(&rough) || self.leading(2, self.accuracy)?.k < 2))
    }

    /// Whether the next eigenvalue is further below the threshold than a `rough` solve errs.
    fn is_settled(&self, Subspace { k, spectrum }: &Subspace) -> bool {
        spectrum.values.get(*k).is_none_or(|next| next + 0.02 * spectrum.values[0] < self.threshold)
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
        let wanted = Wanted { count, spare: FOLLOWERS, which: self.which()?, accuracy };
        let spectrum = Spectrum::of_bethe(&self.bethe, &wanted, self.options, self.context)?;
        Ok(Subspace {
            k: spectrum.values[..count].partition_point(|&value| value > self.threshold),
            spectrum,
        })
    }
}
