//! The record of a run: what was tried, what it showed, and how long it took.

use std::cell::{Cell, RefCell};
use std::time::Instant;

use serde::Serialize;

use crate::{Outliers, Reason};

/// How the largest component got its clusters.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Trace {
    /// Where the clusters came from.
    pub route: Route,
    /// The steps, in order. They include those on the whole graph.
    pub steps: Vec<Timed>,
}

/// The source of a partition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Route {
    /// The component is one cluster.
    #[default]
    Whole,
    /// Filtered random vectors.
    Sketch,
    /// A level of the hierarchy.
    Merging,
    /// A level of the hierarchy, moved toward the posterior of a block model by sampling.
    Sampling,
    /// A full solve.
    Eigenvectors,
}

/// A step, and the time since the one before.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Timed {
    /// What was done.
    #[serde(flatten)]
    pub step: Step,
    /// How long it took.
    pub seconds: f64,
}

/// A step of the method, with its evidence.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "step", rename_all = "snake_case")]
#[allow(missing_docs, reason = "the variants' comments describe their fields")]
#[non_exhaustive]
pub enum Step {
    /// Tempering the weights, and finding the components.
    Prepare { components: usize, tempered_edges: usize },
    /// Setting aside the nodes of the trees that hang on the component.
    Trim { nodes: usize },
    /// Random walks, which show what lies above the edge of the noise.
    Probe { noise_edge: f64, outliers: Outliers, at_least: usize, guess: usize },
    /// A sketch, and the number of clusters if it passed its test.
    Sketch { k: Option<usize> },
    /// A search for anything above the noise that `k` clusters leave unexplained.
    Remainder { k: usize, is_noise: bool },
    /// Merging, and the number of pieces at each level.
    Coarsen { pieces: Vec<usize> },
    /// The number of the Bethe Hessian's eigenvalues above the noise, which is an estimate if it is over `limit`.
    Count { above_noise: usize, limit: usize },
    /// A candidate, with its `saving` in nats a node, and its `relatedness` in nats for each edge between clusters.
    Propose { route: Route, reason: Reason, k: usize, saving: f64, relatedness: f64 },
    /// Joining the patches of a cloud of points into `k` groups, between which it thins out.
    Valleys { patches: usize, k: usize },
    /// A search for groups within each cluster of the winner, and in how many it found some.
    Check { split: usize },
    /// Joining or cutting groups, to the given k or the maximum size.
    Resize { k: usize },
    /// Confidence, from this many resampled graphs, or from the block model if none.
    Confidence { replicates: usize },
    /// The same steps on the other components, and numbering the clusters.
    Join { k: usize },
    /// Finding the coarser and finer levels.
    Levels { count: usize },
}

/// Collects steps as they end.
pub struct Recorder {
    steps: RefCell<Vec<Timed>>,
    last: Cell<Instant>,
}

impl Recorder {
    pub fn start() -> Self {
        Self { steps: RefCell::default(), last: Instant::now().into() }
    }

    pub fn record(&self, step: Step) {
        let seconds = self.last.replace(Instant::now()).elapsed().as_secs_f64();
        self.steps.borrow_mut().push(Timed { step, seconds });
    }

    /// Adds steps that were timed elsewhere since the last one. Their time does not count toward the next.
    pub fn extend(&self, steps: Vec<Timed>) {
        let seconds: f64 = steps.iter().map(|timed| timed.seconds).sum();
        self.last.set(self.last.get() + std::time::Duration::from_secs_f64(seconds));
        self.steps.borrow_mut().extend(steps);
    }

    pub fn into_steps(self) -> Vec<Timed> {
        self.steps.into_inner()
    }
}
