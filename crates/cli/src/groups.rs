//! A label file, matched to a graph.

use std::path::Path;

use eigencut::UNASSIGNED;
use eigencut::graph::Names;
use eigencut::graph::read::{LabelFile, read_labels};
use eigencut::metrics::Labelling;
use eigencut_report::{text, with_coverage};
use serde_json::{Value, json};

pub fn of_file(file: LabelFile) -> Labelling {
    Labelling {
        of_node: file.of_node.iter().map(|label| label.unwrap_or(UNASSIGNED)).collect(),
        names: file.labels.iter().map(|name| name.to_vec()).collect(),
        unknown_nodes: file.unknown_nodes,
    }
}

pub fn read(path: &Path, nodes: &Names) -> anyhow::Result<Labelling> {
    Ok(of_file(read_labels(path, nodes)?))
}

pub fn mismatch(kind: &str, labels: &Labelling) -> String {
    text::mismatch(kind, labels.unlabelled_nodes(), labels.unknown_nodes)
}

/// How well these `clusters` agree with the `truth`, as text and as JSON.
pub fn against(truth: &Labelling, clusters: &[u32]) -> (String, Value) {
    let agreement = truth.agreement(clusters);
    let text = format!("Against the truth: {}{}", text::agreement(&agreement), mismatch("truth", truth));
    (text, with_coverage(json!(agreement), truth))
}
