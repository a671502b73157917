//! `eigencut metrics`.

use std::path::PathBuf;

use eigencut::clustering::Error;
use eigencut::graph::read::printable;
use eigencut::graph::write::as_text;
use eigencut::metrics::measure;
use eigencut_report::text;
use serde_json::{Value, json};

use crate::Session;
use crate::args::GraphArgs;
use crate::groups::Groups;
use crate::outputs::{self, Outputs};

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
        for flow in report.get_mut("flows").and_then(Value::as_array_mut).into_iter().flatten() {
            for end in ["from", "to"] {
                flow[end] = as_text(&names[flow[end].as_u64().expect("it is a cluster") as usize]).into();
            }
        }
        report["labels"] = clusters.coverage();
        if let Some(truth) = &truth {
            report["truth"] = truth.compare(&clusters.labels).1;
        }
        return outputs::print(&outputs::json(&report));
    }
    let mut text = text::input(&loaded) + &clusters.mismatch("label");
    text += &text::metrics(&metrics, names.iter().map(|name| printable(name)), None);
    text.extend(
        (metrics.unassigned > 0)
            .then(|| format!("Unassigned nodes: {}\n", text::thousands(metrics.unassigned))),
    );
    text.extend(truth.map(|truth| truth.compare(&clusters.labels).0));
    outputs::print(&text)
}
