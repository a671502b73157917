//! What the spectrum of the random walk, D^−½·A·D^−½, adds to the choice of k.
//!
//! The Bethe Hessian compares a graph with a random one. Every patch of a mesh or of a nearest-neighbour graph wins
//! that comparison, and a block of low degree can lose it. The walk shows both better: 1 − λ is the rate at which it
//! leaves a cluster.

use eigencut_graph::Graph;
use eigencut_runtime::Context;

use super::{FOLLOWERS, clarity};
use crate::spectrum::{Spectrum, is_spread};
use crate::{Error, Matrix, Options};

/// The most clusters that it considers.
const MOST: usize = 40;

/// The leading eigenvalues, and how many of their vectors are spread out. It is empty for a large graph.
#[derive(Default)]
pub struct Walk {
    values: Vec<f64>,
    spread: usize,
    nodes: usize,
}

impl Walk {
    pub fn new(graph: &Graph, options: &Options, context: &Context) -> Result<Self, Error> {
        let nodes = graph.node_count();
        if nodes < 4 {
            return Ok(Self::default());
        }
        let most = MOST.min(nodes / 2);
        let spectrum =
            Spectrum::of_matrix(graph, Matrix::Normalized, most + FOLLOWERS + 1, 2, options, context)?;
        let supports = spectrum.supports(most, context);
        let spread = (1..=most).take_while(|&k| is_spread(supports[k - 1], nodes, k)).count();
        Ok(Self { values: spectrum.values, spread, nodes })
    }

    /// The k after which the rate of leaving jumps most, if it does so by this factor. Along a path it is 4.
    /// The k-th eigenvalue must exceed `floor`.
    pub fn jump(&self, least: f64, floor: f64) -> Option<usize> {
        let factor = |k: usize| (1.0 - self.values[k]) / (1.0 - self.values[k - 1]).max(1e-7);
        (2..=self.spread)
            .filter(|&k| factor(k) >= least && self.values[k - 1] > floor)
            .max_by(|&a, &b| factor(a).total_cmp(&factor(b)))
    }

    /// Whether the rates of leaving rise almost as a path's do, where the ninth is 81 times the first. Such a graph has
    /// no place that is better for a cut than another.
    pub fn is_elongated(&self) -> bool {
        self.spread >= 10 && 1.0 - self.values[9] >= 25.0 * (1.0 - self.values[1])
    }

    /// A k above `known` at which the eigenvalues end well clear of a crowd of others.
    pub fn further(&self, known: usize) -> Option<usize> {
        let is_clear = |k: usize| {
            self.values[k] < 0.93 * self.values[k - 1]
                && self.values[k] > 0.0
                && clarity(|index| self.values[index], k) >= 6.0
        };
        (known + 1..=self.spread).rfind(|&k| self.nodes >= 300 && !self.is_elongated() && is_clear(k))
    }

    /// Loosely joined cliques have as many eigenvalues near 1, and no other positive one to speak of. They are plain
    /// to see even when they are too small to stand out from noise.
    pub fn cliques(&self) -> Option<usize> {
        let near_one = self.values.partition_point(|&value| value > 0.65);
        self.values.get(near_one).filter(|&&next| next < 0.1 && near_one > 1).map(|_| near_one)
    }
}
