//! `eigencut metrics`.

use std::path::{Path, PathBuf};

use eigencut::UNASSIGNED;
use eigencut::clustering::Error;
use eigencut::graph::Names;
use eigencut::graph::read::{printable, read_labels};
use eigencut::graph::write::as_text;
use eigencut::metrics::{agreement, measure, number_clusters};
use serde_json::{Value, json};

use crate::args::GraphArgs;
use crate::outputs::{self, Outputs};
use crate::{Session, summary};

/// Measure a clustering, made by this or any other tool
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  eigencut metrics edges.txt --labels labels.tsv\n  eigencut metrics edges.txt --labels leiden.csv --truth truth.tsv --json"
)]
pub struct Args {
    /// Rows of `node label`, with or without a header. The label -1 means unassigned
    #[arg(long, value_name = "FILE")]
    labels: PathBuf,

    /// Known groups to compare with, in the same form
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    graph: GraphArgs,
}

pub fn run(args: &Args, session: &Session) -> anyhow::Result<()> {
    Outputs::new([&args.graph.path, &args.labels].into_iter().chain(&args.truth))?;
    let loaded = args.graph.load(&session.context)?;
    let mut clusters = Groups::read(&args.labels, &loaded.names)?;
    let truth = args.truth.as_ref().map(|path| Groups::read(path, &loaded.names)).transpose()?;
    let names = clusters.renumber();
    let metrics = measure(&loaded.graph, &clusters.labels, &session.context).map_err(Error::from)?;
    session.progress.finish();

    if args.json {
        let mut report = json!(metrics);
        names
            .iter()
            .enumerate()
            .for_each(|(cluster, name)| report["clusters"][cluster]["label"] = as_text(name).into());
        report["labels"] = clusters.coverage();
        if let Some(truth) = &truth {
            report["truth"] = truth.compare(&clusters.labels).1;
        }
        return outputs::print(&outputs::json(&report));
    }
    let mut text = summary::input(&loaded) + &clusters.mismatch("label");
    text += &summary::metrics(&metrics, names.iter().map(|name| printable(name)), None);
    text.extend(
        (metrics.unassigned > 0)
            .then(|| format!("Unassigned nodes: {}\n", summary::thousands(metrics.unassigned))),
    );
    text.extend(truth.map(|truth| truth.compare(&clusters.labels).0));
    outputs::print(&text)
}

/// A label file, matched to a graph.
pub struct Groups {
    labels: Vec<u32>,
    names: Names,
    unlabelled_nodes: usize,
    unknown_nodes: usize,
}

impl Groups {
    pub fn read(path: &Path, nodes: &Names) -> anyhow::Result<Self> {
        let file = read_labels(path, nodes)?;
        Ok(Self {
            labels: file.of_node.iter().map(|label| label.unwrap_or(UNASSIGNED)).collect(),
            unlabelled_nodes: file.of_node.iter().filter(|label| label.is_none()).count(),
            names: file.labels,
            unknown_nodes: file.unknown_nodes,
        })
    }

    /// Numbers the clusters, and returns their labels.
    fn renumber(&mut self) -> Vec<Vec<u8>> {
        let names = Vec::from_iter(self.names.iter().map(|name| name.to_vec()));
        number_clusters(&mut self.labels, &names).into_iter().map(|label| names[label].clone()).collect()
    }

    fn coverage(&self) -> Value {
        json!({ "unlabelled_nodes": self.unlabelled_nodes, "unknown_nodes": self.unknown_nodes })
    }

    fn mismatch(&self, kind: &str) -> String {
        match [self.unlabelled_nodes, self.unknown_nodes] {
            [0, 0] => String::new(),
            [only_graph, only_file] => {
                format!("Note: nodes only in the graph: {only_graph}; only in the {kind} file: {only_file}\n")
            }
        }
    }

    /// How well `labels` agree with these groups, as text and as JSON.
    pub fn compare(&self, labels: &[u32]) -> (String, Value) {
        let agreement = agreement(labels, &self.labels);
        let mut value = json!(agreement);
        outputs::merge(&mut value, self.coverage());
        (summary::agreement(&agreement) + &self.mismatch("truth"), value)
    }
}
