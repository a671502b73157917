//! `eigencut info`.

use eigencut::graph::Components;
use eigencut::graph::read::Loaded;
use eigencut_report::text::{self, thousands};
use serde_json::{Value, json};

use crate::args::GraphArgs;
use crate::{Session, outputs};

/// Describe a graph file, and say how it was read
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  eigencut info edges.txt.gz\n  eigencut info ratings.csv --columns user,item --json"
)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    graph: GraphArgs,
}

pub fn run(args: &Args, session: &Session) -> anyhow::Result<()> {
    let loaded = args.graph.load(&session.context)?;
    session.context.begin("finding components", None);
    let sizes = Components::of(&loaded.graph).sizes;
    let (largest, isolated) =
        (sizes.first().copied().unwrap_or(0), sizes.iter().filter(|&&size| size == 1).count());
    let most =
        (0..loaded.graph.node_count()).map(|node| loaded.graph.neighbors(node).len()).max().unwrap_or(0);
    session.progress.finish();
    if args.json {
        let mut info = describe(&loaded);
        for (key, value) in [
            ("components", sizes.len()),
            ("largest_component", largest),
            ("isolated_nodes", isolated),
            ("max_degree", most),
        ] {
            info[key] = value.into();
        }
        return outputs::print(&outputs::json(&info));
    }
    let mean = 2.0 * loaded.graph.edge_count() as f64 / loaded.graph.node_count().max(1) as f64;
    let [components, largest, isolated, most] = [sizes.len(), largest, isolated, most].map(thousands);
    outputs::print(&format!(
        "{}Components: {components}; nodes in the largest: {largest}; isolated nodes: {isolated}\nDegree: mean {mean:.2}, largest {most}\n",
        text::input(&loaded)
    ))
}

pub fn describe(loaded: &Loaded) -> Value {
    json!({
        "nodes": loaded.graph.node_count(),
        "edges": loaded.graph.edge_count(),
        "kind": loaded.graph.kind().name(),
        "weighted": loaded.graph.weights().is_some(),
        "self_loops_dropped": loaded.merged.self_loops_dropped,
        "duplicates_merged": loaded.merged.duplicates_merged,
        "zero_weights_dropped": loaded.merged.zero_weights_dropped,
        "read_as": loaded.reading,
    })
}
