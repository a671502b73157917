//! Results as text for people.

use eigencut::Clustering;
use eigencut::clustering::{Choice, Partition};
use eigencut::graph::Kind;
use eigencut::graph::read::Loaded;
use eigencut::metrics::{Agreement, Flow, Group, Metrics};
use eigencut::points::{Metric, NeighborGraph};
use serde_json::{Value, json};

use crate::ranks::Ranks;

/// 1234567 as `1,234,567`.
pub fn thousands(number: usize) -> String {
    indicatif::HumanCount(number as u64).to_string()
}

/// Aligns the first column to the left and the others to the right. Rows after the first may be short.
pub fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let rest: String =
            row.iter().zip(&widths).skip(1).map(|(cell, width)| format!("  {cell:>width$}")).collect();
        format!("{:<1$}{rest}", row[0], widths[0]).trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// The size of the graph, and how its file was read.
pub fn input(loaded: &Loaded) -> String {
    let Loaded { graph, merged, reading, .. } = loaded;
    let weighted = if graph.weights().is_some() { "weighted " } else { "" };
    let changes = [
        ("duplicates merged", merged.duplicates_merged),
        ("self-loops dropped", merged.self_loops_dropped),
        ("self-loops kept", graph.loop_count()),
        ("edges of weight zero dropped", merged.zero_weights_dropped),
    ];
    let changes: String = changes
        .iter()
        .filter(|change| change.1 > 0)
        .map(|(what, count)| format!("; {what}: {}", thousands(*count)))
        .collect();
    let (nodes, edges) = (thousands(graph.node_count()), thousands(graph.edge_count()));
    let (sides, kind) = match graph.kind() {
        Kind::Undirected => Default::default(),
        Kind::TwoMode { rows } => (
            format!(" ({} rows, {} columns)", thousands(rows), thousands(graph.node_count() - rows)),
            String::new(),
        ),
        kind => (String::new(), format!("{} ", kind.name())),
    };
    format!(
        "Read as: {}\nGraph: {nodes} nodes{sides}, {edges} {kind}{weighted}edges{changes}\n",
        reading.join("; ")
    )
}

/// How points became a graph, as phrases.
pub fn neighbors(
    neighbors: &NeighborGraph,
    dimensions: usize,
    metric: Metric,
) -> impl Iterator<Item = String> {
    let copies = neighbors.nodes.len() - neighbors.distinct.node_count();
    let search = neighbors.recall.map_or("exact".into(), |recall| format!("recall about {recall:.2}"));
    let phrases = [
        Some(format!("dimensions: {dimensions}")),
        Some(format!("{metric:?} neighbours: {} ({search})", neighbors.neighbors)),
        (copies > 0).then(|| format!("copies of other points: {}", thousands(copies))),
    ];
    phrases.into_iter().flatten()
}

/// What an MPI job has exchanged, as text and as JSON.
pub fn traffic(ranks: Ranks) -> (String, Value) {
    ranks.traffic().map_or_else(Default::default, |(ranks, bytes)| {
        let text = format!(
            "Ranks: {ranks}; the first received {} from the others\n",
            indicatif::DecimalBytes(bytes)
        );
        (text, json!({ "ranks": ranks, "bytes_received": bytes }))
    })
}

/// Why there are this many clusters.
pub fn choice(found: &Clustering) -> String {
    found.choice.map_or_else(String::new, |Choice { k, reason }| {
        let place = if k == found.sizes.len() { "" } else { " for the largest component" };
        format!("Chose k = {k}{place}: {reason}.\n")
    })
}

/// The levels, with the result marked, and the leading eigenvalues.
pub fn levels(found: &Clustering) -> String {
    const SHOWN: usize = 8;
    let mut text = String::new();
    if found.levels.len() > 1 {
        let mut rows = vec![["level", "k", "modularity", ""].map(String::from).to_vec()];
        for (index, Partition { k, modularity, chosen, .. }) in found.levels.iter().enumerate() {
            let mark = if *chosen { "← chosen" } else { "" };
            rows.push(vec![index.to_string(), thousands(*k), format!("{modularity:.4}"), mark.into()]);
        }
        text += &format!("\n{}\n", table(&rows));
    }
    if !found.eigenvalues.is_empty() {
        let values: String =
            found.eigenvalues.iter().take(SHOWN).map(|value| format!(" {value:.3}")).collect();
        let more = if found.eigenvalues.len() > SHOWN { " …" } else { "" };
        let noise = found.noise_edge.map(|edge| format!(" (estimates; a random graph's end at {edge:.3})"));
        text += &format!("Eigenvalues:{values}{more}{}\n", noise.unwrap_or_default());
    }
    text
}

pub const COLUMNS: [&str; 6] = ["nodes", "edges", "density", "clustering", "mean degree", "conductance"];

/// A group's entries in the [`COLUMNS`].
pub fn cells(group: &Group) -> Vec<String> {
    let Group { nodes, edges, density, average_clustering, mean_internal_degree, conductance, .. } = *group;
    let error = group.average_clustering_error.map_or_else(String::new, |error| format!(" ± {error:.6}"));
    vec![
        thousands(nodes),
        thousands(edges),
        if (1e-9..1e-3).contains(&density) { format!("{density:.3e}") } else { format!("{density:.6}") },
        format!("{average_clustering:.6}") + &error,
        format!("{mean_internal_degree:.2}"),
        conductance.map_or_else(String::new, |conductance| format!("{conductance:.4}")),
    ]
}

/// A row for each cluster that has a name, then the whole graph, then the modularity. Clusters that eigencut found also
/// have a `stability`.
pub fn metrics(metrics: &Metrics, names: impl Iterator<Item = String>, stability: Option<&[f64]>) -> String {
    let row = |name: String, group: &Group| [vec![name], cells(group)].concat();
    let mut rows = vec![Vec::from_iter(["cluster"].into_iter().chain(COLUMNS).map(String::from))];
    let names = Vec::from_iter(names);
    rows.extend(names.iter().zip(&metrics.clusters).map(|(name, group)| row(name.clone(), group)));
    if let Some(stability) = stability {
        let column =
            std::iter::once("stability".into()).chain(stability.iter().map(|own| format!("{own:.3}")));
        rows.iter_mut().zip(column).for_each(|(row, cell)| row.push(cell));
    }
    let hidden = metrics.clusters.len() + 1 - rows.len();
    rows.extend((hidden > 0).then(|| vec![format!("({} more)", thousands(hidden))]));
    rows.push(row("whole graph".into(), &metrics.graph));
    let sampled = metrics
        .graph
        .average_clustering_error
        .map_or("", |_| "Clustering is sampled, ± one standard error.\n");
    let flows = flows(metrics, &names).map_or_else(String::new, |rows| table(&rows) + "\n");
    let frustration = metrics
        .frustration
        .map_or_else(String::new, |share| format!("; frustrated edges: {:.2}%", 100.0 * share));
    format!("\n{}\n{flows}{sampled}Modularity: {:.4}{frustration}\n", table(&rows), metrics.modularity)
}

/// The net weight from each of the first few clusters to each, under a row of headings.
pub fn flows(metrics: &Metrics, names: &[String]) -> Option<Vec<Vec<String>>> {
    const SHOWN: usize = 10;
    let (flows, names) =
        (metrics.flows.as_ref()?, &names[..SHOWN.min(names.len()).min(metrics.clusters.len())]);
    let corner = if metrics.frustration.is_some() { "net weight" } else { "from ↓ to →" };
    let row = |name: &str, cells: &[String]| [&[name.to_owned()], cells].concat();
    let mut rows = vec![row(corner, names)];
    rows.extend(names.iter().map(|name| row(name, &vec!["0".to_owned(); names.len()])));
    for &Flow { from, to, weight, negative } in
        flows.iter().filter(|flow| flow.from.max(flow.to) < names.len())
    {
        let net = weight - negative.unwrap_or(0.0);
        rows[from + 1][to + 1] = match net.abs() {
            100.0..1e12 => format!("{net:.0}"),
            0.01..100.0 => format!("{}", (net * 100.0).round() / 100.0),
            0.0 => "0".into(),
            _ => format!("{net:.2e}"),
        };
        if negative.is_some() {
            rows[to + 1][from + 1] = rows[from + 1][to + 1].clone();
        }
    }
    Some(rows)
}

pub fn agreement(agreement: &Agreement) -> String {
    let Agreement { nodes, misclassified, ari, nmi, ami } = *agreement;
    format!(
        "Against the truth: {} of {} misclassified; ARI {ari:.4}, NMI {nmi:.4}, AMI {ami:.4}\n",
        thousands(misclassified),
        thousands(nodes)
    )
}
