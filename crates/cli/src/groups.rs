//! A label file, matched to a graph.

use std::path::Path;

use eigencut::UNASSIGNED;
use eigencut::graph::Names;
use eigencut::graph::read::{LabelFile, read_labels};
use eigencut::metrics::{agreement_with_truth, number_clusters};
use eigencut_report::text;
use serde_json::{Value, json};

use crate::outputs;

pub struct Groups {
    pub labels: Vec<u32>,
    names: Vec<Vec<u8>>,
    pub unlabelled_nodes: usize,
    pub unknown_nodes: usize,
}

impl From<LabelFile> for Groups {
    fn from(file: LabelFile) -> Self {
        Self {
            labels: file.of_node.iter().map(|label| label.unwrap_or(UNASSIGNED)).collect(),
            unlabelled_nodes: file.of_node.iter().filter(|label| label.is_none()).count(),
            names: file.labels.iter().map(|name| name.to_vec()).collect(),
            unknown_nodes: file.unknown_nodes,
        }
    }
}

impl Groups {
    pub fn read(path: &Path, nodes: &Names) -> anyhow::Result<Self> {
        Ok(read_labels(path, nodes)?.into())
    }

    /// Numbers the clusters, and returns their labels.
    pub fn renumber(&mut self) -> Vec<Vec<u8>> {
        number_clusters(&mut self.labels, &self.names)
            .into_iter()
            .map(|label| self.names[label].clone())
            .collect()
    }

    pub fn coverage(&self) -> Value {
        json!({ "unlabelled_nodes": self.unlabelled_nodes, "unknown_nodes": self.unknown_nodes })
    }

    pub fn mismatch(&self, kind: &str) -> String {
        text::mismatch(kind, self.unlabelled_nodes, self.unknown_nodes)
    }

    /// How well `labels` agree with these groups, as text and as JSON.
    pub fn compare(&self, labels: &[u32]) -> (String, Value) {
        let agreement = agreement_with_truth(labels, &self.labels, &self.names);
        let mut value = json!(agreement);
        outputs::merge(&mut value, self.coverage());
        (format!("Against the truth: {}{}", text::agreement(&agreement), self.mismatch("truth")), value)
    }
}
