//! `eigencut convert`.

use std::path::{Path, PathBuf};

use eigencut::graph::Names;
use eigencut::graph::read::Loaded;
use eigencut::graph::write::Writer;
use eigencut_report::text;

use crate::Session;
use crate::args::{GraphArgs, Keep};
use crate::outputs::Outputs;
use crate::status::Usage;

/// Write a graph in another format
///
/// The extension chooses it: .ecsr (binary, opened without parsing), .txt, .tsv, .csv, .mtx, .graph (METIS),
/// .graphml or .gexf, of which the last two keep attributes. Add .gz, .bz2, .zst or .xz to compress.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  eigencut convert edges.csv.gz graph.ecsr\n  eigencut convert graph.gml edges.tsv"
)]
pub struct Args {
    #[command(flatten)]
    graph: GraphArgs,

    /// The file to write, or - for an edge list on standard output
    #[arg(value_name = "OUT", help_heading = None)]
    output: PathBuf,
}

pub fn writer_for(path: &Path) -> Result<Writer, Usage> {
    let refusal = || {
        Usage(format!(
            "{} has no format that can be written; use .ecsr, .txt, .tsv, .csv, .mtx, .graph, .graphml or .gexf",
            path.display()
        ))
    };
    Writer::of_path(path).ok_or_else(refusal)
}

pub fn run(args: &Args, session: &Session) -> anyhow::Result<()> {
    let writer = writer_for(&args.output)?;
    let mut outputs = Outputs::new([&args.graph.path])?;
    let to = outputs.claim(&args.output)?;
    let loaded = args.graph.load_keeping(Keep::for_writer(writer), &session.context)?.0;
    session.progress.begin_writing();
    let graph = args.graph.for_writing(writer, &loaded.graph);
    outputs.write(&to, |out| writer.write_with(out, &graph, &loaded.names, &loaded.attributes))?;
    outputs.commit()?;
    session.tell(&(text::input(&loaded) + &losses(writer, &loaded)));
    Ok(())
}

/// A note on what this format cannot hold of the graph.
pub fn losses(writer: Writer, loaded: &Loaded) -> String {
    let n = loaded.graph.node_count();
    let isolated = (0..n).filter(|&node| loaded.graph.neighbors(node).is_empty()).count();
    match writer {
        Writer::EdgeList(_) if isolated > 0 => {
            format!("Note: an edge list cannot hold nodes without edges. Left out: {isolated}\n")
        }
        Writer::MatrixMarket | Writer::Metis if loaded.names != Names::counting(1, n) => {
            "Note: this format has no names. The nodes are numbered from 1, in the order of their names.\n"
                .into()
        }
        _ => String::new(),
    }
}
