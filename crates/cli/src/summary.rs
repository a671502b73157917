//! Results as text for people.

use eigencut::clustering::Choice;
use eigencut::graph::read::Loaded;
use eigencut::metrics::{Agreement, Group, Metrics};
use serde_json::{Value, json};

use crate::ranks::Ranks;

/// 1234567 as `1,234,567`.
pub fn thousands(number: usize) -> String {
    indicatif::HumanCount(number as u64).to_string()
}

/// Aligns the first column to the left and the others to the right.
pub fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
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
    format!("Read as: {}\nGraph: {nodes} nodes, {edges} {weighted}edges{changes}\n", reading.join("; "))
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

/// The evidence for k.
pub fn choice(choice: &Choice, clusters: usize) -> String {
    let Choice { k, eigenvalues, above_noise, capped, alternatives } = choice;
    let mut text = format!("Chose k = {k}{}", if *k == clusters { "" } else { " for the largest component" });
    if eigenvalues.is_empty() {
        return text + "\n";
    }
    text += &format!(
        ". Noise ends at 1, and the eigenvalues above it number {}{above_noise}",
        if *capped { "at least " } else { "" }
    );
    if !alternatives.is_empty() {
        text += &format!(
            ". Also plausible: {}",
            alternatives.iter().map(usize::to_string).collect::<Vec<_>>().join(", ")
        );
    }
    let first = k.min(&eigenvalues.len()).saturating_sub(8);
    text += if first > 0 { "\n  …" } else { "\n " };
    for (index, value) in eigenvalues.iter().enumerate().take(k + 5).skip(first) {
        text += &format!("{} {value:.3}", if index == *k { " |" } else { "" });
    }
    text + "\n"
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

/// A row for each cluster that has a name, then the whole graph, then the modularity.
pub fn metrics(metrics: &Metrics, names: impl Iterator<Item = String>) -> String {
    let row = |name: String, group: &Group| [vec![name], cells(group)].concat();
    let mut rows = vec![Vec::from_iter(["cluster"].into_iter().chain(COLUMNS).map(String::from))];
    rows.extend(names.zip(&metrics.clusters).map(|(name, group)| row(name, group)));
    let hidden = metrics.clusters.len() + 1 - rows.len();
    if hidden > 0 {
        rows.push(
            std::iter::once(format!("({} more)", thousands(hidden))).chain(vec![String::new(); 6]).collect(),
        );
    }
    rows.push(row("whole graph".into(), &metrics.graph));
    let sampled = metrics
        .graph
        .average_clustering_error
        .map_or("", |_| "Clustering is sampled, ± one standard error.\n");
    format!("\n{}\n{sampled}Modularity: {:.4}\n", table(&rows), metrics.modularity)
}

pub fn agreement(agreement: &Agreement) -> String {
    let Agreement { nodes, misclassified, ari, nmi, ami } = *agreement;
    format!(
        "Against the truth: {} of {} misclassified; ARI {ari:.4}, NMI {nmi:.4}, AMI {ami:.4}\n",
        thousands(misclassified),
        thousands(nodes)
    )
}
