//! What is asked of [`cluster`](crate::cluster), and what it answers.

use eigencut_eigen::{AnyPrecision, Block, Lanczos, Real, Request};
use eigencut_runtime::Stopped;
use eigencut_runtime::memory::OutOfMemory;

use crate::{Choice, Notice};

/// The label of a node that is in no cluster.
pub const UNASSIGNED: u32 = u32::MAX;

/// A way to cluster.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// The regularised spectrum, k-means, then refinement under a degree-corrected block model.
    #[default]
    Auto,
    /// The signs of the adjacency matrix's second eigenvector, and nothing else. It finds two clusters.
    Sign,
    /// The algorithm of Ng, Jordan and Weiss: k eigenvectors of D^−½·A·D^−½, unit rows, k-means.
    Normalized,
    /// Both ends of the Bethe Hessian's spectrum, so also groups that avoid their own kind; then as `Auto`.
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
        }
    }
}

impl Options<'_> {
    /// A request for the `count` largest eigenvalues under these options.
    pub(crate) fn request<T: Real>(&self, count: usize) -> Request<'static, T> {
        Request { seed: self.seed, max_iterations: self.max_iterations, ..Request::largest(count) }
    }
}

/// The clusters of a graph, and how far to trust them.
#[derive(Clone, Debug)]
pub struct Clustering {
    /// Each node's cluster, or [`UNASSIGNED`]. Clusters are numbered from the largest down, then by first node.
    pub labels: Vec<u32>,
    /// The probability that each node's cluster is right, under the fitted block model; 0 if unassigned.
    pub confidence: Vec<f32>,
    /// The number of nodes in each cluster.
    pub sizes: Vec<usize>,
    /// The leading eigenvalues of the method's matrix, for the largest component that was cut.
    pub eigenvalues: Vec<f64>,
    /// If a sketch estimated them, where the eigenvalues of a random graph with these degrees would end.
    pub noise_edge: Option<f64>,
    /// The number of clusters that this component was cut into, or 0 if none was cut.
    pub cut_into: usize,
    /// The nodes' coordinates, if they were asked for. Each component has columns of its own.
    pub embedding: Option<Block<f32>>,
    /// How k was chosen for the largest component, if it was not given.
    pub choice: Option<Choice>,
    /// What the user should know about the result.
    pub notices: Vec<Notice>,
}

impl Clustering {
    /// The number of nodes in no cluster.
    pub fn unassigned(&self) -> usize {
        self.labels.len() - self.sizes.iter().sum::<usize>()
    }

    /// The mean confidence of the nodes that are in a cluster.
    pub fn mean_confidence(&self) -> f64 {
        self.confidence.iter().map(|&confidence| f64::from(confidence)).sum::<f64>()
            / self.sizes.iter().sum::<usize>().max(1) as f64
    }
}

/// Why there is no clustering.
#[derive(Clone, Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum Error {
    #[error("the graph has {nodes} nodes but no edges")]
    NoEdges { nodes: usize },
    #[error("cannot make {k} clusters of the {nodes} nodes that have edges")]
    Count { k: usize, nodes: usize },
    #[error("the sign method finds 2 clusters, not {k}")]
    SignNeedsTwo { k: usize },
    #[error("the sign method runs in one process only")]
    SignNeedsWhole,
    #[error(transparent)]
    Solver(#[from] eigencut_eigen::Error),
    #[error("{0}")]
    Memory(#[from] OutOfMemory),
    #[error(transparent)]
    Stopped(#[from] Stopped),
}
