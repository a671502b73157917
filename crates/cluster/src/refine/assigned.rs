//! Leaving out the nodes that are in no cluster.

use eigencut_graph::Graph;

/// The part of a graph whose labels are below k.
pub struct Assigned {
    pub graph: Graph,
    nodes: Vec<u32>,
}

impl Assigned {
    /// `None` if that is all of it.
    pub fn of(graph: &Graph, labels: &[u32], k: usize) -> Option<Self> {
        labels.iter().any(|&label| label as usize >= k).then(|| {
            let nodes: Vec<u32> =
                (0..labels.len() as u32).filter(|&node| (labels[node as usize] as usize) < k).collect();
            Self { graph: graph.subgraph(&nodes), nodes }
        })
    }

    /// The entries of its nodes.
    pub fn pick(&self, whole: &[u32]) -> Vec<u32> {
        self.nodes.iter().map(|&node| whole[node as usize]).collect()
    }

    /// `whole`, with these entries for its nodes.
    pub fn put<T>(&self, own: Vec<T>, mut whole: Vec<T>) -> Vec<T> {
        self.nodes.iter().zip(own).for_each(|(&node, entry)| whole[node as usize] = entry);
        whole
    }
}
