//! A small real graph, split in two by both methods.

use std::path::{Path, PathBuf};

use eigencut::metrics::{Group, Metrics, measure};
use eigencut::sbm::derive_seed;
use eigencut::{Clustering, Context, Graph, Method, Options, cluster, read_graph};
use eigencut_report::MOST_DRAWN;
use eigencut_report::plot::{Axis, Corner, Marks, Panel, figure};
use serde_json::json;

use super::recovery::METHODS;
use crate::Error;
use crate::experiment::{csv, write_files};
use crate::store::Store;

/// Split the FAA air-routes network, or any small graph, in two
#[derive(clap::Args)]
pub struct Faa {
    /// The graph. `python3 scripts/fetch_data.py faa` downloads the FAA network
    #[arg(value_name = "GRAPH")]
    path: PathBuf,
}

impl Faa {
    pub fn run(&self, folder: &Path, seed: u64, context: &Context) -> Result<Vec<&'static str>, Error> {
        let graph = read_graph(&self.path, &Default::default(), context)?.graph;
        let n = graph.node_count();
        if n > MOST_DRAWN {
            return Err(Error::Parameters(format!(
                "this experiment draws up to {MOST_DRAWN} nodes, and the graph has {n}"
            )));
        }
        let arcs = (0..n)
            .flat_map(|u| graph.edges(u).flat_map(move |(v, weight)| [u as u64, v as u64, weight.to_bits()]));
        let parameters = json!({ "nodes": n, "edges": graph.edge_count(), "fingerprint": format!("{:016x}", arcs.fold(0, derive_seed)) });
        let _claim = Store::open(folder, "faa", &parameters, seed, 0)?;

        let (mut rows, mut drawings, mut histograms) = (Vec::new(), Vec::new(), Vec::new());
        for (method, (name, title)) in [Method::Sign, Method::Auto].into_iter().zip(METHODS) {
            let found = cluster(
                &graph,
                &Options { k: Some(2), method, seed, keep_embedding: true, ..Default::default() },
                context,
            )?;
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
            drawings.push(drawing(title, &graph, &found, &metrics));
            histograms.extend((method == Method::Sign).then(|| histogram(&found)));
        }
        let files = vec![
            ("results.csv", csv("method,group,nodes,edges,density,average_clustering,modularity", rows)),
            (
                "graph.svg",
                figure(
                    &drawings,
                    "Spring layouts in which edges between the two groups pull less than the others.",
                )?,
            ),
            (
                "histogram.svg",
                figure(&histograms, "Many entries can be close to zero, where a sign says little.")?,
            ),
        ];
        write_files(folder, files)
    }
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
    Panel::new("The second eigenvector of the adjacency matrix", x, y, series, Corner::UpperRight)
}
