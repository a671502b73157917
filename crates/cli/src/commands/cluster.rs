//! `eigencut cluster`.

use std::path::{Path, PathBuf};

use eigencut::clustering::Error;
use eigencut::graph::extensions;
use eigencut::graph::read::printable;
use eigencut::metrics::{Metrics, measure};
use eigencut::points::cluster_points;
use eigencut::{Clustering, Method, Options, cluster};
use eigencut_lab::parse::count;
use serde_json::{Value, json};

use super::metrics::Groups;
use crate::Session;
use crate::args::{GraphArgs, SolverArgs};
use crate::labels::{LABELS, LEVELS, VECTORS, write_labels, write_levels, write_vectors};
use crate::outputs::{self, Outputs, check_extension};
use crate::page::Page;
use crate::summary::{self, thousands};

/// The summary shows this many clusters; the report has them all.
const SHOWN: usize = 20;

const EXAMPLES: &str = "\
Examples:
  eigencut cluster edges.txt -o labels.tsv
  eigencut cluster edges.txt --max-size 500 --levels levels.tsv
  eigencut cluster edges.csv -k 12 --truth truth.tsv --report report.json --html report.html
  eigencut cluster embeddings.npy --points --metric cosine
  eigencut cluster payments.csv --directed
  zcat edges.txt.gz | eigencut cluster - -k 2 --method sign";

/// Find the groups in a graph, or among points
///
/// Writes a row `node cluster confidence` for each node, and a summary to standard error. Clusters are numbered
/// from 0, largest first; -1 is unassigned.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The number of clusters, or `auto`
    #[arg(short, value_name = "N|auto", default_value = "auto", value_parser = clusters)]
    k: ClusterCount,

    /// Where the labels go, as .tsv, .csv, .json, .graphml, .parquet or .arrow [default: standard output]
    #[arg(short, long, value_name = "LABELS")]
    output: Option<PathBuf>,

    /// The method
    #[arg(long, default_value = "auto")]
    method: Method,

    /// Modularity's γ: take the clusters of best modularity, and more of them the higher it is
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    resolution: Option<f64>,

    /// Split clusters until none has more than N nodes
    #[arg(long, value_name = "N", value_parser = count, allow_negative_numbers = true)]
    max_size: Option<usize>,

    /// Write each node's cluster at every level of the hierarchy, coarsest first, as .tsv, .csv, .parquet or .arrow
    #[arg(long, value_name = "FILE")]
    levels: Option<PathBuf>,

    /// Write the metrics, notices, trace and timings as JSON
    #[arg(long, value_name = "FILE.json")]
    report: Option<PathBuf>,

    /// Write a page with the summary, a table and pictures
    #[arg(long, value_name = "FILE.html")]
    html: Option<PathBuf>,

    /// Write the nodes' coordinates, as TSV or .npy
    #[arg(long, value_name = "FILE")]
    embedding: Option<PathBuf>,

    /// Compare with known groups, given as rows of `node label`
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,

    /// Skip density, clustering coefficients, conductance and modularity
    #[arg(long)]
    no_metrics: bool,

    #[command(flatten)]
    graph: GraphArgs,

    #[command(flatten)]
    pub solver: SolverArgs,
}

#[derive(Clone, Copy)]
struct ClusterCount(Option<usize>);

fn clusters(text: &str) -> Result<ClusterCount, String> {
    let given = (text != "auto").then(|| count(text)).transpose();
    given.map(ClusterCount).map_err(|message| message + ", or `auto`")
}

impl Args {
    fn options(&self, is_seen: bool) -> anyhow::Result<Options<'static>> {
        let method = self.method;
        let is_graphml = self.output.as_ref().is_some_and(|path| extensions(path).0 == "graphml");
        self.solver.refuse_with_mpi("--method sign", method == Method::Sign)?;
        self.solver.refuse_with_mpi("--html", self.html.is_some())?;
        self.solver.refuse_with_mpi("GraphML output, which holds the edges,", is_graphml)?;
        let SolverArgs { seed, max_iterations, .. } = self.solver;
        let options = Options {
            k: self.k.0,
            method,
            seed,
            solver: self.solver.solver()?,
            max_iterations,
            keep_embedding: self.embedding.is_some() || self.html.is_some(),
            keep_levels: self.levels.is_some() || is_seen,
            resolution: self.resolution,
            max_size: self.max_size,
        };
        options.check()?;
        Ok(options)
    }
}

pub fn run(args: &Args, session: &Session) -> anyhow::Result<()> {
    let is_seen = args.report.is_some() || args.html.is_some() || !session.quiet;
    let (options, context) = (args.options(is_seen)?, &session.context);
    check_extension(args.output.as_ref(), &LABELS)?;
    check_extension(args.levels.as_ref(), &LEVELS)?;
    check_extension(args.embedding.as_ref(), &VECTORS)?;
    check_extension(args.report.as_ref(), &["json"])?;
    check_extension(args.html.as_ref(), &["html"])?;
    let mut outputs = Outputs::new([&args.graph.path].into_iter().chain(&args.truth))?.among(session.ranks);
    let labels_path = args.output.as_deref().unwrap_or(Path::new("-"));
    let labels_to = outputs.claim(labels_path)?;
    let report_to = outputs.claim_optional(args.report.as_ref())?;
    let html_to = outputs.claim_optional(args.html.as_ref())?;
    let levels_to = outputs.claim_optional(args.levels.as_ref())?;
    let embedding_to = outputs.claim_optional(args.embedding.as_ref())?;

    let (loaded, neighbors) = args.graph.load_with_neighbors(context)?;
    let truth = args
        .truth
        .as_ref()
        .filter(|_| session.ranks.leads())
        .map(|path| Groups::read(path, &loaded.names))
        .transpose()?;
    let found = match neighbors {
        Some(neighbors) => cluster_points(&neighbors, &options, context)?,
        None => cluster(&loaded.graph, &options, context)?,
    };
    let metrics = (is_seen && !args.no_metrics)
        .then(|| measure(&loaded.graph, &found.labels, context))
        .transpose()
        .map_err(Error::from)?;
    if !session.ranks.leads() {
        return Ok(());
    }
    let (agreement_text, agreement) = truth.map(|truth| truth.compare(&found.labels)).unzip();

    let html = html_to.as_ref().map(|_| {
        context.begin("drawing", None);
        let title =
            args.graph.path.file_name().filter(|name| *name != "-").unwrap_or("standard input".as_ref());
        let settings =
            format!("Method: {}; seed: {}\n", json!(args.method).as_str().unwrap_or_default(), options.seed);
        let lines = [
            Some(summary::input(&loaded)),
            Some(settings),
            Some(summary::choice(&found)),
            agreement_text.clone(),
        ];
        let (title, account) = (printable(title.as_encoded_bytes()), lines.into_iter().flatten().collect());
        Page { title, loaded: &loaded, found: &found, metrics: metrics.as_ref(), account }.html()
    });

    session.progress.begin_writing();
    outputs.write(&labels_to, |out| write_labels(out, labels_path, &loaded, &found))?;
    if let (Some(to), Some(path), Some(rows)) = (&embedding_to, &args.embedding, &found.embedding) {
        outputs.write(to, |out| write_vectors(out, path, &loaded.names, rows))?;
    }
    if let Some((to, path)) = levels_to.zip(args.levels.as_ref()) {
        outputs.write(&to, |out| write_levels(out, path, &loaded.names, &found.levels))?;
    }
    if let Some((to, html)) = html_to.zip(html.transpose()?) {
        outputs.write(&to, |out| out.write_all(html.as_bytes()))?;
    }
    if let Some(to) = &report_to {
        let mut report =
            json!({ "input": super::info::describe(&loaded), "method": args.method, "seed": options.seed });
        outputs::merge(&mut report, describe(&found, metrics.as_ref()));
        outputs::merge(&mut report, agreement.into_iter().map(|value| ("truth", value)).collect());
        outputs::merge(&mut report, summary::traffic(session.ranks).1);
        report["seconds"] = session.progress.seconds().into_iter().collect();
        outputs.write(to, |out| out.write_all(outputs::json(&report).as_bytes()))?;
    }
    outputs.commit()?;
    session.tell(
        &(summary::input(&loaded)
            + &summary::traffic(session.ranks).0
            + &summarize(&found, metrics.as_ref(), agreement_text)),
    );
    Ok(())
}

fn describe(found: &Clustering, metrics: Option<&Metrics>) -> Value {
    let mut report = json!({
        "k": found.sizes.len(),
        "choice": found.choice,
        "levels": found.levels,
        "trace": found.trace,
        "eigenvalues": found.eigenvalues,
        "noise_edge": found.noise_edge,
        "mean_confidence": found.mean_confidence(),
        "notices": found.notices.iter().map(ToString::to_string).collect::<Vec<_>>(),
        "unassigned": found.unassigned(),
        "clusters": found.sizes.iter().map(|size| json!({ "nodes": size })).collect::<Vec<_>>(),
    });
    outputs::merge(&mut report, json!(metrics));
    for (cluster, &stability) in found.stability.iter().enumerate() {
        report["clusters"][cluster]["stability"] = stability.into();
    }
    report
}

fn summarize(found: &Clustering, metrics: Option<&Metrics>, agreement: Option<String>) -> String {
    let mut text = summary::choice(found) + &summary::levels(found);
    let (k, unassigned, confidence) =
        (thousands(found.sizes.len()), thousands(found.unassigned()), found.mean_confidence());
    text += &format!("Clusters: {k}; unassigned nodes: {unassigned}; mean confidence: {confidence:.3}\n");
    text += &match metrics {
        Some(metrics) => {
            summary::metrics(metrics, (0..SHOWN).map(|cluster| cluster.to_string()), Some(&found.stability))
        }
        None => {
            let sizes: Vec<String> = found.sizes.iter().take(SHOWN).map(usize::to_string).collect();
            format!("Sizes: {}{}\n", sizes.join(", "), if found.sizes.len() > SHOWN { ", …" } else { "" })
        }
    };
    text.extend(agreement);
    text.extend(found.notices.iter().map(|notice| format!("Note: {notice}.\n")));
    text
}
