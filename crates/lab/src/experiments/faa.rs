//! A small real graph, split in two in three ways.

use std::path::PathBuf;

use eigencut::clustering::{GraphOperator, Matrix, signs};
use eigencut::eigen::{Block, Operator, Real};
use eigencut::graph::Merging;
use eigencut::graph::read::ReadOptions;
use eigencut::metrics::{Group, Labelling, Metrics, measure};
use eigencut::sbm::derive_seed;
use eigencut::{Clustering, Context, Graph, Method, Options, cluster, read_graph};
use eigencut_report::MOST_DRAWN;
use eigencut_report::plot::{Axis, Marks, Panel};
use serde_json::json;

use crate::Error;
use crate::experiment::{Outcome, Run};
use crate::files::{Content, csv};
use crate::store::Folder;

/// Split the FAA air-routes network, or any small graph, in two
#[derive(clap::Args)]
pub struct Faa {
    /// The graph. `python3 scripts/fetch_data.py faa` downloads the FAA network
    #[arg(value_name = "GRAPH")]
    path: PathBuf,
}

impl Faa {
    pub fn run(&self, run @ Run { seed, context, .. }: Run) -> Result<Outcome, Error> {
        let reading = ReadOptions {
            merging: Merging { keep_self_loops: true, ..Default::default() },
            ..Default::default()
        };
        let with_loops = read_graph(&self.path, &reading, context)?.graph;
        let graph = with_loops.without_loops();
        let n = graph.node_count();
        if n > MOST_DRAWN {
            return Err(Error::Parameters(format!(
                "this experiment draws up to {MOST_DRAWN} nodes, and the graph has {n}"
            )));
        }
        let arcs = (0..n)
            .flat_map(|u| graph.edges(u).flat_map(move |(v, weight)| [u as u64, v as u64, weight.to_bits()]));
        let parameters = json!({ "nodes": n, "edges": graph.edge_count(), "fingerprint": format!("{:016x}", arcs.fold(0, derive_seed)) });
        let _claim = Folder::claim(run.folder, "faa", seed, &parameters, &[])?;

        let by = |method| {
            cluster(
                &graph,
                &Options { k: Some(2), method, seed, keep_embedding: true, ..Default::default() },
                context,
            )
        };
        let splits = [
            ("sign", "Sign method", by(Method::Sign)?),
            ("auto", "Default method", by(Method::Auto)?),
            ("second-smallest", "Second smallest eigenvalue", from_the_bottom(&with_loops, context)?),
        ];
        let (mut rows, mut drawings) = (Vec::new(), Vec::new());
        for (name, title, found) in &splits {
            let metrics =
                measure(&graph, &found.labels, context).map_err(eigencut::clustering::Error::from)?;
            let groups =
                metrics.clusters.iter().enumerate().map(|(number, group)| (number.to_string(), group));
            for (label, Group { nodes, edges, density, average_clustering, .. }) in
                groups.chain([("all".into(), &metrics.graph)])
            {
                rows.push(format!(
                    "{name},{label},{nodes},{edges},{density},{average_clustering},{}",
                    metrics.modularity
                ));
            }
            context.begin("drawing", None);
            drawings.push(drawing(title, &graph, found, &metrics));
        }
        let layouts = "Spring layouts in which edges between the two groups pull less than the others.";
        let entries = "Many entries can be close to zero, where a sign says little.";
        let files = vec![
            ("results", csv("method,group,nodes,edges,density,average_clustering,modularity", rows)),
            ("graph", Content::Figure(drawings, layouts.into())),
            ("histogram", Content::Figure(vec![histogram(&splits[0].2)], entries.into())),
        ];
        run.write(files, Vec::new())
    }
}

struct Negated<O>(O);

impl<T: Real, O: Operator<T>> Operator<T> for Negated<O> {
    fn dimension(&self) -> usize {
        self.0.dimension()
    }

    fn apply(&self, x: &Block<T>, y: &mut Block<T>) {
        self.0.apply(x, y);
        y.values_mut().iter_mut().for_each(|entry| *entry = T::of(-1.0) * *entry);
    }
}

/// The signs of the eigenvector of the adjacency matrix's second smallest eigenvalue.
fn from_the_bottom(graph: &Graph, context: &Context) -> Result<Clustering, Error> {
    let single = Negated(GraphOperator::new(graph, Matrix::Adjacency, context));
    let double = Negated(GraphOperator::new(graph, Matrix::Adjacency, context));
    let of_node = signs(&single, &double, 2, &Options::default(), context)?.labels;
    let sides = Labelling { of_node, names: vec!["+".into(), "-".into()], unknown_nodes: 0 };
    let mut found = Clustering { labels: sides.clusters().0, ..Default::default() };
    found.sizes = (0..2).map(|group| members(&found, group).count()).filter(|&size| size > 0).collect();
    Ok(found)
}

fn members(found: &Clustering, group: u32) -> impl Iterator<Item = usize> {
    (0..found.labels.len()).filter(move |&node| found.labels[node] == group)
}

fn drawing(title: &str, graph: &Graph, found: &Clustering, metrics: &Metrics) -> Panel {
    let legend = |cluster: usize| {
        let Group { nodes, density, average_clustering, .. } = metrics.clusters[cluster];
        format!("{nodes} nodes, density {density:.5}, clustering {average_clustering:.4}")
    };
    let title = format!("{title}: modularity {:.4}", metrics.modularity);
    let mut panel = eigencut_report::drawing(&title, graph, found, None, legend);
    panel.y.range.start -= 0.16 * (panel.y.range.end - panel.y.range.start);
    panel
}

fn histogram(found: &Clustering) -> Panel {
    const BINS: usize = 80;
    let root = (found.labels.len() as f64).sqrt();
    let entries: Vec<f64> = found
        .embedding
        .iter()
        .flat_map(|vector| vector.column(0))
        .map(|entry| root * f64::from(entry))
        .collect();
    let reach = 1.001 * entries.iter().fold(0.0f64, |reach, entry| reach.max(entry.abs()));
    let (width, mut series, mut tallest) = (2.0 * reach / BINS as f64, Vec::new(), 1.0f64);
    for group in 0..2 {
        let mut bars: Vec<(f64, f64)> =
            (0..BINS).map(|bin| ((bin as f64 + 0.5) * width - reach, 0.0)).collect();
        members(found, group)
            .for_each(|node| bars[((entries[node] / width).floor() + BINS as f64 / 2.0) as usize].1 += 1.0);
        tallest = bars.iter().fold(tallest, |tallest, bar| tallest.max(bar.1));
        series.push(Marks::Bars(width, bars).series(format!("group {group}"), group as usize));
    }
    let (x, y) = (Axis::around("√n · u₂", entries), Axis::log("nodes", [0.7, tallest]));
    Panel::new("The second eigenvector of the adjacency matrix", x, y, series)
}
