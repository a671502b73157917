//! Results as JSON.

use eigencut::metrics::{Compared, Correspondence, Labelling, Metrics};
use serde_json::{Value, json};

use crate::Report;
use crate::rich::Rich;

impl Report<'_> {
    /// What `cluster --report` says of the result.
    pub fn json(&self) -> Value {
        let found = self.found;
        let mut report = json!({
            "k": found.sizes.len(),
            "choice": found.choice,
            "levels": found.levels,
            "trace": found.trace,
            "eigenvalues": found.eigenvalues,
            "noise_edge": found.noise_edge,
            "mean_confidence": found.mean_confidence(),
            "notices": self.notices,
            "unassigned": found.unassigned(),
            "clusters": Vec::from_iter(found.sizes.iter().map(|size| json!({ "nodes": size }))),
        });
        if let Value::Object(metrics) = json!(self.metrics) {
            metrics.into_iter().for_each(|(key, value)| report[key] = value);
        }
        for (cluster, &stability) in found.stability.iter().enumerate() {
            let own = &mut report["clusters"][cluster];
            own["stability"] = stability.into();
            let Some(face) = self.faces.map(|faces| &faces.clusters[cluster]) else { continue };
            own["central"] = face.central.iter().map(|&node| (self.nodes.id)(node as usize)).collect();
            if self.nodes.names.is_some() {
                own["central_names"] =
                    face.central.iter().map(|&node| self.nodes.name(node as usize)).collect();
            }
            own["closest"] = face
                .closest()
                .map(|(cluster, share)| json!({ "cluster": cluster, "share": share }))
                .collect();
            if !self.nodes.table.columns.is_empty() {
                own["rich_in"] = face.rich.iter().map(rich).collect();
            }
        }
        report
    }
}

fn rich(Rich { attribute, relation, value, share, overall, .. }: &Rich) -> Value {
    json!({ "attribute": attribute, "relation": relation, "value": value, "share": share, "overall": overall })
}

/// What `metrics --json` prints. The clusters of the `metrics` have these positions among the names of the `labels`, and
/// `name(position)` is what to call one.
pub fn measured(
    metrics: &Metrics,
    labels: &Labelling,
    positions: &[usize],
    name: impl Fn(usize) -> Value,
) -> Value {
    let mut report = json!(metrics);
    for (cluster, &position) in positions.iter().enumerate() {
        report["clusters"][cluster]["label"] = name(position);
    }
    for (index, flow) in metrics.flows.iter().flatten().enumerate() {
        let own = &mut report["flows"][index];
        (own["from"], own["to"]) = (name(positions[flow.from]), name(positions[flow.to]));
    }
    report["labels"] = with_coverage(json!({}), labels);
    report
}

/// Adds how many nodes the `labels` lack, and how many they have besides.
pub fn with_coverage(mut value: Value, labels: &Labelling) -> Value {
    (value["unlabelled_nodes"], value["unknown_nodes"]) =
        (labels.unlabelled_nodes().into(), labels.unknown_nodes.into());
    value
}

/// What `compare --json` prints. `name(side, position)` is what to call a label of the first or the second.
pub fn comparison(
    Compared { comparison, labels, alone }: &Compared,
    name: impl Fn(usize, usize) -> Value,
) -> Value {
    let row = |Correspondence { relation, clusters, nodes, shared }: &Correspondence| {
        let [first, second] = [0, 1].map(|side| {
            Value::from_iter(clusters[side].iter().map(|&cluster| name(side, labels[side][cluster])))
        });
        json!({ "relation": relation, "first": first, "second": second, "first_nodes": nodes[0], "second_nodes": nodes[1], "shared": shared })
    };
    let mut value = json!(comparison.agreement);
    value["clusters"] = comparison.correspondences.iter().map(row).collect();
    (value["only_first"], value["only_second"]) = (alone[0].into(), alone[1].into());
    value
}
