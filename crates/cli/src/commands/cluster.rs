//! `eigencut cluster`.

use std::path::{Path, PathBuf};

use eigencut::clustering::Error;
use eigencut::graph::read::{printable, read_nodes};
use eigencut::graph::write::as_text;
use eigencut::metrics::measure;
use eigencut::points::cluster_points;
use eigencut::{Method, Options, cluster};
use eigencut_lab::parse::count;
use eigencut_report::{Faces, Nodes, Report, text};
use serde_json::json;

use crate::Session;
use crate::args::{FromPoints, GraphArgs, Keep, SolverArgs};
use crate::groups;
use crate::labels::{LABELS, LEVELS, VECTORS, graph_writer, write_labels, write_levels, write_vectors};
use crate::outputs::{self, Outputs, check_extension};
use crate::ranks::traffic;

const EXAMPLES: &str = "\
Examples:
  eigencut cluster edges.txt -o labels.tsv
  eigencut cluster edges.txt --max-size 500 --levels levels.tsv
  eigencut cluster edges.csv -k 12 --truth truth.tsv --report report.json --html report.html
  eigencut cluster embeddings.npy --points --metric cosine
  eigencut cluster payments.csv --directed
  eigencut cluster edges.txt --nodes people.csv -o for-gephi.gexf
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

    /// Where the labels go, as .tsv, .csv, .json, .parquet or .arrow, or with the graph as .graphml or .gexf [default: standard output]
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

    /// Write a page on which to explore the clusters
    #[arg(long, value_name = "FILE.html")]
    html: Option<PathBuf>,

    /// Write the nodes' coordinates, as TSV or .npy
    #[arg(long, value_name = "FILE")]
    embedding: Option<PathBuf>,

    /// A table of the nodes' names and attributes, with a header. The summary shows what each cluster is rich in
    #[arg(long, value_name = "FILE")]
    nodes: Option<PathBuf>,

    /// Compare with known groups, given as rows of `node label`
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,

    /// Skip density, clustering coefficients, conductance, modularity and central members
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
    fn writes_graph(&self) -> bool {
        self.output.as_deref().and_then(graph_writer).is_some()
    }

    fn options(&self, is_seen: bool) -> anyhow::Result<Options<'static>> {
        let method = self.method;
        self.solver.refuse_with_mpi("--method sign", method == Method::Sign)?;
        self.solver.refuse_with_mpi("--html", self.html.is_some())?;
        self.solver.refuse_with_mpi("GraphML or GEXF output, which holds the edges,", self.writes_graph())?;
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
    let mut outputs = Outputs::new([&args.graph.path].into_iter().chain(&args.truth).chain(&args.nodes))?
        .among(session.ranks);
    let labels_path = args.output.as_deref().unwrap_or(Path::new("-"));
    let labels_to = outputs.claim(labels_path)?;
    let report_to = outputs.claim_optional(args.report.as_ref())?;
    let html_to = outputs.claim_optional(args.html.as_ref())?;
    let levels_to = outputs.claim_optional(args.levels.as_ref())?;
    let embedding_to = outputs.claim_optional(args.embedding.as_ref())?;

    let keep = if args.writes_graph() {
        Keep::All
    } else if is_seen {
        Keep::Nodes
    } else {
        Keep::Nothing
    };
    let (mut loaded, points) = args.graph.load_keeping(keep, context)?;
    let mut joining = String::new();
    if let Some(path) = &args.nodes {
        let file = read_nodes(path, &loaded.names)?;
        joining = text::joined(&file);
        file.table.columns.into_iter().for_each(|column| loaded.attributes.nodes.push(column));
    }
    let truth = args
        .truth
        .as_ref()
        .filter(|_| session.ranks.leads())
        .map(|path| groups::read(path, &loaded.names))
        .transpose()?;
    let (found, plane) = match points {
        Some(FromPoints { neighbors, plane }) => (cluster_points(&neighbors, &options, context)?, plane),
        None => (cluster(&loaded.graph, &options, context)?, None),
    };
    let metrics = (is_seen && !args.no_metrics)
        .then(|| measure(&loaded.graph, &found.labels, context))
        .transpose()
        .map_err(Error::from)?;
    let id = |node: usize| as_text(&loaded.names.get(node));
    let nodes = Nodes::new(&id, &loaded.attributes.nodes, plane.as_ref());
    let faces = (is_seen && (!args.no_metrics || args.html.is_some() || args.nodes.is_some()))
        .then(|| Faces::of(&loaded.graph, &found, &nodes, context));
    if !session.ranks.leads() {
        return Ok(());
    }
    let (agreement_text, agreement) = truth.map(|truth| groups::against(&truth, &found.labels)).unzip();

    let (agreement_text, notices) =
        (agreement_text.unwrap_or_default(), found.notices.iter().map(ToString::to_string).collect());
    let result = Report {
        graph: &loaded.graph,
        nodes,
        found: &found,
        metrics: metrics.as_ref(),
        faces: faces.as_ref(),
        notices,
    };

    let html = html_to.as_ref().map(|_| {
        context.begin("drawing", None);
        let title =
            args.graph.path.file_name().filter(|name| *name != "-").unwrap_or("standard input".as_ref());
        let settings =
            format!("Method: {}; seed: {}\n", json!(args.method).as_str().unwrap_or_default(), options.seed);
        let account = text::input(&loaded) + &joining + &settings + &text::choice(&found) + &agreement_text;
        result.html(&printable(title.as_encoded_bytes()), &account)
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
        outputs::merge(&mut report, result.json());
        outputs::merge(&mut report, agreement.into_iter().map(|value| ("truth", value)).collect());
        outputs::merge(&mut report, traffic(session.ranks).1);
        report["seconds"] = session.progress.seconds().into_iter().collect();
        outputs.write(to, |out| out.write_all(outputs::json(&report).as_bytes()))?;
    }
    outputs.commit()?;
    let notes = text::notes(&result.notices);
    session.tell(
        &(text::input(&loaded)
            + &joining
            + &traffic(session.ranks).0
            + &result.text()
            + &agreement_text
            + &notes),
    );
    Ok(())
}
