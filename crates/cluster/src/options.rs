//! What is asked of [`cluster`](crate::cluster), and why it may refuse.

use eigencut_eigen::{AnyPrecision, Lanczos, Real, Request};
use eigencut_runtime::Stopped;
use eigencut_runtime::memory::OutOfMemory;

/// A way to cluster.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Method {
    /// Merging where neighbours show the groups, and eigenvectors where they do not.
    #[default]
    Auto,
    /// The signs of the adjacency matrix's second eigenvector (k = 2).
    Sign,
    /// The textbook algorithm of Ng, Jordan and Weiss.
    Normalized,
    /// The Bethe Hessian: for very sparse graphs, and for groups that avoid their own kind.
    Bethe,
}

/// The settings of [`cluster`](crate::cluster).
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The number of clusters, or `None` to choose it from the graph.
    pub k: Option<usize>,
    /// The method.
    pub method: Method,
    /// Seeds every random choice.
    pub seed: u64,
    /// The eigensolver.
    pub solver: &'a dyn AnyPrecision,
    /// See [`Request::max_iterations`]. It applies to each solve.
    pub max_iterations: usize,
    /// Whether to return the nodes' coordinates.
    pub keep_embedding: bool,
    /// Whether to return the coarser and finer [levels](crate::Clustering::levels).
    pub keep_levels: bool,
    /// Modularity's γ. With it, the clusters are those of best modularity, and a higher one gives more of them.
    pub resolution: Option<f64>,
    /// Clusters are split until none has more nodes than this.
    pub max_size: Option<usize>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        let max_iterations = Request::<f64>::MAX_ITERATIONS;
        Self {
            k: None,
            method: Method::Auto,
            seed: 0,
            solver: &Lanczos,
            max_iterations,
            keep_embedding: false,
            keep_levels: false,
            resolution: None,
            max_size: None,
        }
    }
}

impl Options<'_> {
    /// Fails if the settings make no sense, whatever the graph.
    pub fn check(&self) -> Result<(), Error> {
        if let Some(k) = self.k.filter(|&k| self.method == Method::Sign && k != 2) {
            return Err(Error::SignNeedsTwo { k });
        }
        let sets_size = self.resolution.is_some() || self.max_size.is_some();
        let faults = [
            (
                self.resolution.is_some_and(|resolution| !(resolution > 0.0 && resolution.is_finite())),
                "the resolution must be a finite number above 0",
            ),
            (self.max_size == Some(0), "the maximum size must be at least 1"),
            (
                sets_size && self.k.is_some(),
                "a resolution or a maximum size decides the number of clusters, so leave out k",
            ),
            (
                sets_size && self.method != Method::Auto,
                "a resolution or a maximum size needs the method `auto`",
            ),
        ];
        faults.into_iter().find(|fault| fault.0).map_or(Ok(()), |fault| Err(Error::Options(fault.1)))
    }

    /// A request for the `count` largest eigenvalues under these options.
    pub(crate) fn request<T: Real>(&self, count: usize) -> Request<'static, T> {
        Request { seed: self.seed, max_iterations: self.max_iterations, ..Request::largest(count) }
    }
}

/// Why there is no clustering.
#[derive(Clone, Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
#[non_exhaustive]
pub enum Error {
    #[error("the graph has {nodes} nodes but no edges")]
    NoEdges { nodes: usize },
    #[error("cannot make {k} clusters of the {nodes} nodes that have edges")]
    Count { k: usize, nodes: usize },
    #[error("the sign method finds 2 clusters, not {k}")]
    SignNeedsTwo { k: usize },
    #[error("{0}")]
    Options(&'static str),
    #[error("the sign method runs in one process only")]
    SignNeedsWhole,
    #[error(transparent)]
    Solver(#[from] eigencut_eigen::Error),
    #[error(transparent)]
    Points(eigencut_points::Error),
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

impl From<eigencut_points::Error> for Error {
    fn from(error: eigencut_points::Error) -> Self {
        match error {
            eigencut_points::Error::Memory(error) => error.into(),
            eigencut_points::Error::Stopped(error) => error.into(),
            other => Self::Points(other),
        }
    }
}
