//! `eigencut extract`.

use std::path::PathBuf;

use anyhow::{Context, bail};
use eigencut::graph::Names;
use eigencut::graph::attributes::{Attribute, Attributes, Type};
use eigencut::graph::read::Loaded;
use eigencut::graph::write::Writer;
use eigencut::metrics::{LabelError, Labelling};
use eigencut_report::text::{self, thousands};

use super::convert::{losses, writer_for};
use crate::Session;
use crate::args::{GraphArgs, Keep};
use crate::groups;
use crate::outputs::Outputs;

const EXAMPLES: &str = "\
Examples:
  eigencut extract edges.txt --labels labels.tsv --clusters 3,7 -o part.gexf
  eigencut extract edges.txt --labels labels.tsv --clusters 3 | eigencut cluster -
  eigencut extract edges.txt --labels labels.tsv --quotient -o clusters.graphml";

/// Write some clusters as a graph, or the graph of the clusters
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group(clap::ArgGroup::new("what").required(true)))]
pub struct Args {
    /// Rows of `node label`, with or without a header
    #[arg(long, value_name = "FILE")]
    labels: PathBuf,

    /// The labels of the clusters to keep
    #[arg(long, group = "what", value_delimiter = ',', value_name = "LABEL,…", allow_hyphen_values = true)]
    clusters: Vec<String>,

    /// Make each cluster one node, and add up the edges between them. --keep-self-loops keeps those within
    #[arg(long, group = "what")]
    quotient: bool,

    /// Where the graph goes, in the format of its extension. `-` is an edge list on standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,

    #[command(flatten)]
    graph: GraphArgs,
}

pub fn run(args: &Args, session: &Session) -> anyhow::Result<()> {
    let (writer, mut outputs) = (writer_for(&args.output)?, Outputs::new([&args.graph.path, &args.labels])?);
    let to = outputs.claim(&args.output)?;
    let keep = if args.quotient { Keep::Nothing } else { Keep::for_writer(writer) };
    let loaded = args.graph.load_keeping(keep, &session.context)?.0;
    let labels = groups::read(&args.labels, &loaded.names)?;
    let read = text::input(&loaded) + &groups::mismatch("label", &labels);

    let part = match args.quotient {
        true => quotient(loaded, &labels, args.graph.keeps_self_loops()),
        false => subgraph(loaded, &labels, &args.clusters, keep),
    };
    let part = part.with_context(|| args.labels.display().to_string())?;
    if part.graph.arc_count() == 0 && matches!(writer, Writer::EdgeList(_)) {
        bail!(
            "the selection has no edges, so an edge list would be empty; .graphml, .gexf and .ecsr hold its nodes"
        );
    }
    session.progress.begin_writing();
    let graph = args.graph.for_writing(writer, &part.graph);
    outputs.write(&to, |out| writer.write_with(out, &graph, &part.names, &part.attributes))?;
    outputs.commit()?;
    let (nodes, edges) = (thousands(part.graph.node_count()), thousands(part.graph.edge_count()));
    session.tell(&format!("{read}Wrote {nodes} nodes and {edges} edges\n{}", losses(writer, &part)));
    Ok(())
}

/// The nodes with the `wanted` labels.
fn subgraph(loaded: Loaded, labels: &Labelling, wanted: &[String], keep: Keep) -> Result<Loaded, LabelError> {
    let nodes = labels.members(&loaded.graph, &Vec::from_iter(wanted.iter().map(|label| label.trim())))?;
    // Names that are all numbers sort as numbers, even if those of the whole graph did not.
    let (own_names, places) =
        Names::sorted(&Vec::from_iter(nodes.iter().map(|&node| loaded.names.get(node as usize))));
    let mut attributes = loaded.attributes;
    if keep == Keep::All {
        attributes.nodes.push(Attribute::new(
            "cluster",
            None,
            labels.of_node.iter().map(|&label| labels.names.get(label as usize).cloned()),
        ));
    }
    let attributes = attributes.moved(|node| Some(places[nodes.binary_search(&(node as u32)).ok()?]));
    Ok(Loaded {
        graph: loaded.graph.subgraph(&nodes).renumbered(&places)?,
        names: own_names,
        attributes,
        ..loaded
    })
}

/// A node for each cluster, which has its label for a name, and its size as `nodes`.
fn quotient(loaded: Loaded, labels: &Labelling, keeps_loops: bool) -> Result<Loaded, LabelError> {
    let ((graph, positions), mut sizes) =
        (labels.quotient(&loaded.graph, keeps_loops)?, vec![0usize; labels.names.len()]);
    labels
        .of_node
        .iter()
        .for_each(|&label| sizes.get_mut(label as usize).into_iter().for_each(|size| *size += 1));
    let ((names, places), mut attributes) = (
        Names::sorted(&Vec::from_iter(positions.iter().map(|&label| &labels.names[label][..]))),
        Attributes::default(),
    );
    attributes.nodes.push(Attribute::new(
        "nodes",
        Some(Type::Integer),
        positions.iter().map(|&label| Some(sizes[label].to_string())),
    ));
    Ok(Loaded {
        graph: graph.renumbered(&places)?,
        names,
        attributes: attributes.moved(|cluster| Some(places[cluster])),
        ..loaded
    })
}
