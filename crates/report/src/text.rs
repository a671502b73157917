//! Results as text for people.

use eigencut::Clustering;
use eigencut::clustering::{Choice, Partition};
use eigencut::graph::Kind;
use eigencut::graph::read::{Loaded, NodeFile};
use eigencut::metrics::{Agreement, Comparison, Correspondence, Flow, Group, Metrics};
use eigencut::points::{Metric, NeighborGraph};

use crate::Report;
use crate::faces::Face;

/// The summary shows this many clusters; the report has them all.
const SHOWN: usize = 20;

/// 1234567 as `1,234,567`.
pub fn thousands(number: usize) -> String {
    indicatif::HumanCount(number as u64).to_string()
}

/// Aligns so many columns to the left, and the others to the right. Rows after the first may be short.
pub fn table(rows: &[Vec<String>], left: usize) -> String {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cell = |(column, (cell, width)): (usize, (&String, &usize))| {
            if column < left { format!("{cell:<width$}  ") } else { format!("{cell:>width$}  ") }
        };
        String::from_iter(row.iter().zip(&widths).enumerate().map(cell)).trim_end().to_owned() + "\n"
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

/// A line for each notice, which is a sentence without its full stop.
pub fn notes(notices: &[String]) -> String {
    notices.iter().map(|notice| format!("Note: {notice}.\n")).collect()
}

/// How a table of nodes was joined to the graph.
pub fn joined(file: &NodeFile) -> String {
    let column = if file.ids.is_empty() { "its index".into() } else { format!("the column `{}`", file.ids) };
    format!("Node table: joined on {column}\n{}", mismatch("node", file.missing_nodes, file.unknown_nodes))
}

/// A note on the nodes that only the graph has, or only a file of this `kind`.
pub fn mismatch(kind: &str, only_graph: usize, only_file: usize) -> String {
    match [only_graph, only_file] {
        [0, 0] => String::new(),
        _ => format!("Note: nodes only in the graph: {only_graph}; only in the {kind} file: {only_file}\n"),
    }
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
        (copies > 0).then(|| format!("copies and near-copies of other points: {}", thousands(copies))),
    ];
    phrases.into_iter().flatten()
}

/// Why there are this many clusters.
pub fn choice(found: &Clustering) -> String {
    found.choice.map_or_else(String::new, |Choice { k, reason }| {
        let all = thousands(found.sizes.len());
        match k == found.sizes.len() {
            true => format!("Chose k = {all}: {reason}.\n"),
            false => {
                format!("Chose k = {all}, with {} in the largest component. There, {reason}.\n", thousands(k))
            }
        }
    })
}

/// The levels, with the result marked, and the leading eigenvalues.
fn levels(found: &Clustering) -> String {
    const VALUES: usize = 8;
    let mut text = String::new();
    if found.levels.len() > 1 {
        let mut rows = vec![["level", "k", "modularity", ""].map(String::from).to_vec()];
        for (index, Partition { k, modularity, chosen, .. }) in found.levels.iter().enumerate() {
            let mark = if *chosen { "← chosen" } else { "" };
            rows.push(vec![index.to_string(), thousands(*k), format!("{modularity:.4}"), mark.into()]);
        }
        text += &format!("\n{}\n", table(&rows, 1));
    }
    if !found.eigenvalues.is_empty() {
        let values: String =
            found.eigenvalues.iter().take(VALUES).map(|value| format!(" {value:.3}")).collect();
        let more = if found.eigenvalues.len() > VALUES { " …" } else { "" };
        let noise = found.noise_edge.map(|edge| format!(" (estimates; a random graph's end at {edge:.3})"));
        text += &format!("Eigenvalues:{values}{more}{}\n", noise.unwrap_or_default());
    }
    text
}

pub(crate) const COLUMNS: [&str; 6] =
    ["nodes", "edges", "density", "clustering", "mean degree", "conductance"];

/// A group's entries in the [`COLUMNS`].
pub(crate) fn cells(group: &Group) -> Vec<String> {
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
    let flows = flows(metrics, &names).map_or_else(String::new, |rows| table(&rows, 1) + "\n");
    let frustration = metrics
        .frustration
        .map_or_else(String::new, |share| format!("; frustrated edges: {:.2}%", 100.0 * share));
    format!("\n{}\n{flows}{sampled}Modularity: {:.4}{frustration}\n", table(&rows, 1), metrics.modularity)
}

/// The net weight from each of the first few clusters to each, under a row of headings.
pub(crate) fn flows(metrics: &Metrics, names: &[String]) -> Option<Vec<Vec<String>>> {
    const SIDE: usize = 10;
    let (flows, names) =
        (metrics.flows.as_ref()?, &names[..SIDE.min(names.len()).min(metrics.clusters.len())]);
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

/// The scores of an agreement, on one line.
pub fn agreement(agreement: &Agreement) -> String {
    let Agreement { nodes, misclassified, ari, nmi, ami } = *agreement;
    format!(
        "{} of {} misclassified; ARI {ari:.4}, NMI {nmi:.4}, AMI {ami:.4}\n",
        thousands(misclassified),
        thousands(nodes)
    )
}

/// The agreement, and the largest correspondences. `label(side, cluster)` is what the first or the second clustering calls one.
pub fn comparison(comparison: &Comparison, label: impl Fn(usize, usize) -> String) -> String {
    const LISTED: usize = 4;
    let row = |Correspondence { relation, clusters, nodes, shared }: &Correspondence| {
        let list = |side: usize| {
            let more =
                clusters[side].get(LISTED).map(|_| format!("and {} more", clusters[side].len() - LISTED));
            Vec::from_iter(
                clusters[side].iter().take(LISTED).map(|&cluster| label(side, cluster)).chain(more),
            )
            .join(", ")
        };
        vec![
            format!("{relation:?}").to_lowercase(),
            list(0),
            list(1),
            thousands(nodes[0]),
            thousands(nodes[1]),
            thousands(*shared),
        ]
    };
    let all = &comparison.correspondences;
    let mut rows = vec![
        ["relation", "first", "second", "nodes in first", "in second", "in both"].map(String::from).to_vec(),
    ];
    rows.extend(all.iter().take(2 * SHOWN).map(row));
    let more = all
        .get(2 * SHOWN)
        .map(|_| format!("({} more; --json lists them all)\n", thousands(all.len() - 2 * SHOWN)));
    format!("{}\n{}{}", agreement(&comparison.agreement), table(&rows, 3), more.unwrap_or_default())
}

impl Report<'_> {
    /// The summary of the clusters, without the notices.
    pub fn text(&self) -> String {
        let found = self.found;
        let (k, unassigned, confidence) =
            (thousands(found.sizes.len()), thousands(found.unassigned()), found.mean_confidence());
        let mut text = choice(found) + &levels(found);
        text += &format!("Clusters: {k}; unassigned nodes: {unassigned}; mean confidence: {confidence:.3}\n");
        if let Some(faces) = self.faces {
            let rich = faces.clusters.iter().any(|face| !face.rich.is_empty()).then_some("rich in");
            let mut rows = vec![Vec::from_iter(
                ["cluster", "central members", "closest"].into_iter().chain(rich).map(String::from),
            )];
            for (cluster, face) in faces.clusters.iter().enumerate().take(SHOWN) {
                let row = [cluster.to_string(), self.central(face, 24).join(", "), closest(face)];
                rows.push(row.into_iter().chain(face.rich.first().map(ToString::to_string)).collect());
            }
            text += &format!("\n{}", table(&rows, 4));
        }
        text + &match self.metrics {
            Some(measured) => {
                metrics(measured, (0..SHOWN).map(|cluster| cluster.to_string()), Some(&found.stability))
            }
            None => {
                let sizes = Vec::from_iter(found.sizes.iter().take(SHOWN).map(usize::to_string));
                format!("Sizes: {}{}\n", sizes.join(", "), if found.sizes.len() > SHOWN { ", …" } else { "" })
            }
        }
    }

    /// The names of the three most central members, with at most so many characters.
    pub(crate) fn central(&self, face: &Face, most: usize) -> Vec<String> {
        face.central.iter().take(3).map(|&node| self.nodes.short_name(node as usize, most)).collect()
    }
}

pub(crate) fn closest(face: &Face) -> String {
    Vec::from_iter(face.closest().map(|(cluster, share)| format!("{cluster} ({})", percent(share))))
        .join(", ")
}

/// A share above zero.
pub(crate) fn percent(share: f64) -> String {
    if share < 0.001 { "under 0.1%".into() } else { format!("{:.1}%", 100.0 * share) }
}
