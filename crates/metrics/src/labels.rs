//! Any tool's labels: as clusters, as a choice of nodes, and beside other labels.

use std::cmp::Reverse;

use eigencut_graph::{BuildError, Graph};

use crate::{Agreement, Comparison, UNASSIGNED, agreement_with_truth, compare, graph_of_clusters};

/// Labels are for another graph if over this share of the nodes are only among them, or only in the graph.
const STRANGERS: f64 = 0.1;

/// Why labels cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
#[non_exhaustive]
pub enum LabelError {
    #[error(
        "these labels seem to be for another graph: {unlabelled} of its {nodes} nodes have none, and {unknown} rows name no node of it"
    )]
    OtherGraph { nodes: usize, unlabelled: usize, unknown: usize },
    #[error("these labels seem to be for different graphs: of their {} and {} nodes, only {shared} are in both", nodes[0], nodes[1])]
    OtherNodes { nodes: [usize; 2], shared: usize },
    #[error("no cluster has the label `{label}`; the largest of the {clusters} are {largest}")]
    Unknown { label: String, clusters: usize, largest: String },
    #[error("every node is unassigned, so there are no clusters")]
    NoClusters,
    #[error(transparent)]
    Build(#[from] BuildError),
}

/// A label for some of a graph's nodes. The label −1 is unassigned, unless the labels are signs.
#[derive(Clone, Debug)]
pub struct Labelling {
    /// The position of each node's label among the `names`, or [`UNASSIGNED`] if it has none.
    pub of_node: Vec<u32>,
    /// The distinct labels.
    pub names: Vec<Vec<u8>>,
    /// The number of labels that were given to nodes which the graph does not have.
    pub unknown_nodes: usize,
}

/// How two [`Labelling`]s correspond on the nodes that both have.
pub struct Compared {
    /// That of their clusters.
    pub comparison: Comparison,
    /// On each side, the position of each cluster's label among the names.
    pub labels: [Vec<usize>; 2],
    /// The nodes that only the first has, and only the second.
    pub alone: [usize; 2],
}

impl Labelling {
    /// The number of nodes without a label.
    pub fn unlabelled_nodes(&self) -> usize {
        self.of_node.iter().filter(|&&label| label == UNASSIGNED).count()
    }

    /// Each node's cluster, numbered from the largest down, and the position of each cluster's label among the names.
    pub fn clusters(&self) -> (Vec<u32>, Vec<usize>) {
        let unassigned = unassigned_label(&self.names);
        let (mut sizes, mut numbers) = (vec![0usize; self.names.len()], vec![UNASSIGNED; self.names.len()]);
        self.of_node
            .iter()
            .filter(|&&label| label != UNASSIGNED)
            .for_each(|&label| sizes[label as usize] += 1);
        let mut order = Vec::from_iter((0..self.names.len()).filter(|&label| Some(label) != unassigned));
        order.sort_by_key(|&label| Reverse(sizes[label]));
        order.iter().zip(0..).for_each(|(&label, number)| numbers[label] = number);
        (
            self.of_node
                .iter()
                .map(|&label| numbers.get(label as usize).copied().unwrap_or(UNASSIGNED))
                .collect(),
            order,
        )
    }

    /// How well these `clusters` agree with it, as the truth.
    pub fn agreement(&self, clusters: &[u32]) -> Agreement {
        agreement_with_truth(clusters, &self.of_node, &self.names)
    }

    /// The nodes that have one of the `wanted` labels, in order. −1 may be among those.
    pub fn members(&self, graph: &Graph, wanted: &[impl AsRef<[u8]>]) -> Result<Vec<u32>, LabelError> {
        self.check_fit(graph)?;
        let (shown, mut is_wanted) = (
            |name: &[u8]| String::from_utf8_lossy(name).escape_debug().to_string(),
            vec![false; self.names.len()],
        );
        for label in wanted.iter().map(AsRef::as_ref) {
            let unknown = || {
                let order = self.clusters().1;
                let largest =
                    Vec::from_iter(order.iter().take(8).map(|&label| shown(&self.names[label]))).join(", ");
                LabelError::Unknown { label: shown(label), clusters: order.len(), largest }
            };
            is_wanted[self.names.iter().position(|name| name == label).ok_or_else(unknown)?] = true;
        }
        Ok((0..)
            .zip(&self.of_node)
            .filter(|own| is_wanted.get(*own.1 as usize) == Some(&true))
            .map(|own| own.0)
            .collect())
    }

    /// The graph of the [clusters](Self::clusters), and the position of each one's label among the names. The edges within a
    /// cluster may be kept as a self-loop.
    pub fn quotient(&self, graph: &Graph, keeps_loops: bool) -> Result<(Graph, Vec<usize>), LabelError> {
        self.check_fit(graph)?;
        let (clusters, order) =
            Some(self.clusters()).filter(|own| !own.1.is_empty()).ok_or(LabelError::NoClusters)?;
        let graph = graph_of_clusters(graph, &clusters, order.len())?;
        Ok((if keeps_loops { graph } else { graph.without_loops() }, order))
    }

    fn check_fit(&self, graph: &Graph) -> Result<(), LabelError> {
        let nodes = graph.node_count();
        let lacking = (0..nodes)
            .filter(|&node| self.of_node[node] == UNASSIGNED && !graph.arcs(node).is_empty())
            .count();
        if lacking.max(self.unknown_nodes) as f64 > STRANGERS * nodes as f64 {
            return Err(LabelError::OtherGraph {
                nodes,
                unlabelled: self.unlabelled_nodes(),
                unknown: self.unknown_nodes,
            });
        }
        Ok(())
    }

    /// Compares it with other labels for the same nodes. Their unknown nodes are ones that only they have.
    pub fn compare(&self, other: &Self) -> Result<Compared, LabelError> {
        let sides = [self, other];
        let shared = Vec::from_iter(
            (0..self.of_node.len()).filter(|&node| sides.iter().all(|side| side.of_node[node] != UNASSIGNED)),
        );
        let nodes = sides.map(|side| side.of_node.len() - side.unlabelled_nodes() + side.unknown_nodes);
        if 2 * shared.len() < nodes[0].min(nodes[1]) {
            return Err(LabelError::OtherNodes { nodes, shared: shared.len() });
        }
        let [first, second] = sides.map(Self::clusters);
        let of_shared = |clusters: &[u32]| Vec::from_iter(shared.iter().map(|&node| clusters[node]));
        let comparison = compare(&of_shared(&first.0), &of_shared(&second.0));
        Ok(Compared {
            comparison,
            labels: [first.1, second.1],
            alone: nodes.map(|count| count - shared.len()),
        })
    }
}

pub fn unassigned_label(names: &[impl AsRef<[u8]>]) -> Option<usize> {
    let find = |spellings: &[&[u8]]| names.iter().position(|name| spellings.contains(&name.as_ref()));
    let are_signs = names.len() == 2 && find(&[b"1", b"+1", b"1.0"]).is_some();
    find(&[b"-1", b"-1.0"]).filter(|_| !are_signs)
}
