//! What [`cluster`](crate::cluster) answers.

use eigencut_eigen::Block;
use serde::Serialize;

use crate::labels::{compose, number_by_size, stability};
use crate::{Choice, Notice, Trace, UNASSIGNED};

/// The clusters of a graph, and how far to trust them.
#[derive(Clone, Debug, Default)]
pub struct Clustering {
    /// Each node's cluster, or [`UNASSIGNED`]. Clusters are numbered from the largest down, then by first node.
    pub labels: Vec<u32>,
    /// The chance that each node would stay with its cluster if the graph were observed again; 0 if unassigned.
    pub confidence: Vec<f32>,
    /// The number of nodes in each cluster.
    pub sizes: Vec<usize>,
    /// The share of each cluster's nodes that would stay with it: their mean confidence.
    pub stability: Vec<f64>,
    /// Leading eigenvalues of the largest component that was cut. With [`Method::Auto`](crate::Method::Auto) they are
    /// estimates for D^−½·A·D^−½, and otherwise those of the method's matrix.
    pub eigenvalues: Vec<f64>,
    /// If they are estimates, where the eigenvalues of a random graph with these degrees would end.
    pub noise_edge: Option<f64>,
    /// The number of clusters that this component was cut into, or 0 if none was cut.
    pub cut_into: usize,
    /// The nodes' coordinates, if they were asked for. The largest components have columns of their own.
    pub embedding: Option<Block<f32>>,
    /// How k was chosen for the largest component, if it was not given.
    pub choice: Option<Choice>,
    /// Nested partitions, coarsest first, if they were asked for. One of them is `labels`.
    pub levels: Vec<Partition>,
    /// What the user should know about the result.
    pub notices: Vec<Notice>,
    /// What was tried, and what it showed.
    pub trace: Trace,
}

impl Clustering {
    /// The same clusters for other nodes, each of which stands where one of these `originals` does. Every node of this
    /// clustering must be among them.
    pub(crate) fn repeated(self, originals: &[u32]) -> Self {
        let embedding = self.embedding.map(|rows| {
            Block::from_rows(originals.len(), rows.width(), |node, to| {
                to.copy_from_slice(rows.row(originals[node] as usize))
            })
        });
        let (labels, k) = (compose(originals, &self.labels), self.sizes.len());
        let confidence = Vec::from_iter(originals.iter().map(|&node| self.confidence[node as usize]));
        Self { labels: labels.clone(), confidence, embedding, ..self }.relabeled(labels, k)
    }

    /// The same nodes with other `labels`, which are below `k`.
    pub(crate) fn relabeled(mut self, mut labels: Vec<u32>, k: usize) -> Self {
        let sizes = number_by_size(&mut labels, k);
        for (_, cluster) in self.notices.iter_mut().flat_map(|notice| &mut notice.component) {
            *cluster = self
                .labels
                .iter()
                .position(|label| label == cluster)
                .map_or(UNASSIGNED, |member| labels[member]);
        }
        Self { stability: stability(&labels, &self.confidence, &sizes), labels, sizes, ..self }
    }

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

/// One level of the hierarchy.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Partition {
    /// Each node's cluster, numbered as [`Clustering::labels`] are.
    #[serde(skip)]
    pub labels: Vec<u32>,
    /// The number of clusters.
    pub k: usize,
    /// Their modularity.
    pub modularity: f64,
    /// Whether these are the clusters of the result.
    pub chosen: bool,
}
