//! `eigencut extract`.

use std::path::PathBuf;

use anyhow::{anyhow, bail};
use eigencut::UNASSIGNED;
use eigencut::graph::Names;
use eigencut::graph::attributes::{Attribute, Attributes, Type};
use eigencut::graph::read::{Loaded, printable};
use eigencut::graph::write::Writer;
use eigencut::metrics::graph_of_clusters;
use eigencut_report::text::{self, thousands};

use super::convert::{losses, writer_for};
use crate::Session;
use crate::args::{GraphArgs, Keep};
use crate::groups::Groups;
use crate::outputs::Outputs;

/// A label file is for another graph if over this share of the nodes are only in it, or only in the graph.
const STRANGERS: f64 = 0.1;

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
    let mut groups = Groups::read(&args.labels, &loaded.names)?;
    check_fit(&groups, &loaded).map_err(|error| error.context(args.labels.display().to_string()))?;
    let (names, read) = (groups.renumber(), text::input(&loaded) + &groups.mismatch("label"));

    let part = match args.quotient {
        true => quotient(loaded, &groups.labels, &names, args.graph.keeps_self_loops())?,
        false => subgraph(loaded, &groups.labels, &names, &args.clusters, keep)?,
    };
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

fn check_fit(groups: &Groups, Loaded { graph, .. }: &Loaded) -> anyhow::Result<()> {
    let nodes = 0..graph.node_count();
    let lacking =
        nodes.filter(|&node| groups.labels[node] == UNASSIGNED && !graph.arcs(node).is_empty()).count();
    if lacking.max(groups.unknown_nodes) as f64 > STRANGERS * graph.node_count() as f64 {
        bail!(
            "these labels seem to be for another graph: {} of its {} nodes have none, and {} rows name no node of it",
            thousands(groups.unlabelled_nodes),
            thousands(graph.node_count()),
            thousands(groups.unknown_nodes)
        );
    }
    Ok(())
}

/// The nodes with the `wanted` labels. `names` are those of the clusters.
fn subgraph(
    loaded: Loaded,
    labels: &[u32],
    names: &[Vec<u8>],
    wanted: &[String],
    keep: Keep,
) -> anyhow::Result<Loaded> {
    let mut is_wanted = vec![false; names.len()];
    for label in wanted {
        let unknown = || {
            let known = Vec::from_iter(names.iter().take(8).map(|name| printable(name))).join(", ");
            anyhow!(
                "no cluster has the label `{}`; the largest of the {} are {known}",
                printable(label.as_bytes()),
                thousands(names.len())
            )
        };
        is_wanted[names.iter().position(|name| name == label.trim().as_bytes()).ok_or_else(unknown)?] = true;
    }
    let nodes = Vec::from_iter(
        (0..labels.len() as u32).filter(|&node| is_wanted.get(labels[node as usize] as usize) == Some(&true)),
    );
    // Names that are all numbers sort as numbers, even if those of the whole graph did not.
    let (own_names, places) =
        Names::sorted(&Vec::from_iter(nodes.iter().map(|&node| loaded.names.get(node as usize))));
    let mut attributes = loaded.attributes;
    if keep == Keep::All {
        attributes.nodes.push(Attribute::new(
            "cluster",
            None,
            labels.iter().map(|&label| names.get(label as usize).cloned()),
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
fn quotient(loaded: Loaded, labels: &[u32], names: &[Vec<u8>], keeps_loops: bool) -> anyhow::Result<Loaded> {
    if names.is_empty() {
        bail!("every node is unassigned, so there are no clusters");
    }
    let ((names, places), mut sizes) = (Names::sorted(names), vec![0usize; names.len()]);
    let labels =
        Vec::from_iter(labels.iter().map(|&label| places.get(label as usize).copied().unwrap_or(UNASSIGNED)));
    labels.iter().filter(|&&label| label != UNASSIGNED).for_each(|&label| sizes[label as usize] += 1);
    let (graph, mut attributes) =
        (graph_of_clusters(&loaded.graph, &labels, names.len())?, Attributes::default());
    attributes.nodes.push(Attribute::new(
        "nodes",
        Some(Type::Integer),
        sizes.iter().map(|size| Some(size.to_string())),
    ));
    Ok(Loaded { graph: if keeps_loops { graph } else { graph.without_loops() }, names, attributes, ..loaded })
}
