//! `eigencut metrics`.

use std::path::PathBuf;

use eigencut::clustering::Error;
use eigencut::graph::read::printable;
use eigencut::graph::write::as_text;
use eigencut::metrics::measure;
use eigencut_report::text;

use crate::Session;
use crate::args::GraphArgs;
use crate::groups;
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
    let labels = groups::read(&args.labels, &loaded.names)?;
    let truth = args.truth.as_ref().map(|path| groups::read(path, &loaded.names)).transpose()?;
    let (clusters, positions) = labels.clusters();
    let metrics = measure(&loaded.graph, &clusters, &session.context).map_err(Error::from)?;
    session.progress.finish();

    if args.json {
        let mut report = eigencut_report::measured(&metrics, &labels, &positions, |label| {
            as_text(&labels.names[label]).into()
        });
        if let Some(truth) = &truth {
            report["truth"] = groups::against(truth, &clusters).1;
        }
        return outputs::print(&outputs::json(&report));
    }
    let mut text = text::input(&loaded) + &groups::mismatch("label", &labels);
    text += &text::metrics(&metrics, positions.iter().map(|&label| printable(&labels.names[label])), None);
    text.extend(
        (metrics.unassigned > 0)
            .then(|| format!("Unassigned nodes: {}\n", text::thousands(metrics.unassigned))),
    );
    text.extend(truth.map(|truth| groups::against(&truth, &clusters).0));
    outputs::print(&text)
}
