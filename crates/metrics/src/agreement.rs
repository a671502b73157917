//! How well clusters agree with known groups.

use rayon::prelude::*;
use serde::Serialize;

use super::matching::heaviest_matching;
use crate::UNASSIGNED;

/// The agreement of two labellings. The three scores are 1 for the same partition, and treat unassigned
/// nodes as one more cluster. Mutual information is normalised by the mean of the two entropies.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Agreement {
    /// The number of nodes compared.
    pub nodes: usize,
    /// The nodes outside the best one-to-one matching of clusters to groups, unassigned ones included.
    pub misclassified: usize,
    /// The adjusted Rand index.
    pub ari: f64,
    /// Normalised mutual information.
    pub nmi: f64,
    /// Adjusted mutual information.
    pub ami: f64,
}

/// Compares `labels` with `truth`, leaving out the nodes whose truth is [`UNASSIGNED`].
///
/// # Panics
/// If the lengths differ.
pub fn agreement(labels: &[u32], truth: &[u32]) -> Agreement {
    let table = Contingency::of(labels, truth);
    let (nodes, misclassified) = (table.nodes, table.misclassified());
    // Here the formulas can give 0/0.
    if table.cells.len() == table.rows.len() && table.cells.len() == table.columns.len() {
        return Agreement { nodes, misclassified, ari: 1.0, nmi: 1.0, ami: 1.0 };
    }
    let n = nodes as f64;
    let cells: Vec<u64> = table.cells.iter().map(|cell| cell.2).collect();
    let pairs = |sizes: &[u64]| sizes.iter().map(|&size| size * (size - 1) / 2).sum::<u64>() as f64;
    let (of_rows, of_columns) = (pairs(&table.rows), pairs(&table.columns));
    let by_chance = of_rows * of_columns / pairs(&[nodes as u64]);
    let ari = (pairs(&cells) - by_chance) / (of_rows.midpoint(of_columns) - by_chance);

    let entropy =
        |sizes: &[u64]| sizes.iter().map(|&size| size as f64 / n * (n / size as f64).ln()).sum::<f64>();
    let mean_entropy = entropy(&table.rows).midpoint(entropy(&table.columns));
    let information = (2.0 * mean_entropy - entropy(&cells)).max(0.0);
    let expected = expected_information(&table.rows, &table.columns, n);
    Agreement {
        nodes,
        misclassified,
        ari,
        nmi: information / mean_entropy,
        ami: (information - expected) / (mean_entropy - expected),
    }
}

/// [`Agreement::misclassified`] alone.
pub fn misclassified(labels: &[u32], truth: &[u32]) -> usize {
    Contingency::of(labels, truth).misclassified()
}

/// How many nodes each cluster (row) shares with each group (column). Nothing in it is zero.
struct Contingency {
    nodes: usize,
    cells: Vec<(usize, usize, u64)>,
    rows: Vec<u64>,
    columns: Vec<u64>,
    /// The rows from here on are unassigned nodes.
    assigned_rows: usize,
}

impl Contingency {
    fn of(labels: &[u32], truth: &[u32]) -> Self {
        assert_eq!(labels.len(), truth.len(), "one label and one truth for each node");
        let mut pairs: Vec<(u32, u32)> =
            labels.iter().copied().zip(truth.iter().copied()).filter(|pair| pair.1 != UNASSIGNED).collect();
        pairs.par_sort_unstable();
        let runs: Vec<_> = pairs.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u64)).collect();
        let distinct = |key: fn((u32, u32)) -> u32| {
            let mut keys: Vec<u32> = runs.iter().map(|run| key(run.0)).collect();
            keys.sort_unstable();
            keys.dedup();
            keys
        };
        let (clusters, groups) = (distinct(|pair| pair.0), distinct(|pair| pair.1));
        let index = |keys: &[u32], key: u32| keys.partition_point(|&other| other < key);
        let cells: Vec<_> = runs
            .iter()
            .map(|&((cluster, group), size)| (index(&clusters, cluster), index(&groups, group), size))
            .collect();
        let (mut rows, mut columns) = (vec![0; clusters.len()], vec![0; groups.len()]);
        for &(row, column, size) in &cells {
            rows[row] += size;
            columns[column] += size;
        }
        Self { nodes: pairs.len(), cells, rows, columns, assigned_rows: index(&clusters, UNASSIGNED) }
    }

    fn misclassified(&self) -> usize {
        let assigned = &self.cells[..self.cells.partition_point(|cell| cell.0 < self.assigned_rows)];
        self.nodes - heaviest_matching(assigned, self.columns.len()) as usize
    }
}

/// The mean mutual information over all labellings with these sizes (Vinh, Epps and Bailey). Equal sizes share
/// their work, and there are at most √(2n) different ones.
fn expected_information(rows: &[u64], columns: &[u64], n: f64) -> f64 {
    let tally = |sizes: &[u64]| {
        let mut sizes = sizes.to_vec();
        sizes.sort_unstable();
        sizes.chunk_by(|a, b| a == b).map(|run| (run[0] as f64, run.len() as f64)).collect::<Vec<_>>()
    };
    let (rows, columns) = (tally(rows), tally(columns));
    let of_row = |&(a, copies): &(f64, f64)| {
        copies * columns.iter().map(|&(b, copies)| copies * expected_term(a, b, n)).sum::<f64>()
    };
    rows.par_iter().map(of_row).collect::<Vec<f64>>().iter().sum()
}

/// The mean of (x/n)·ln(n·x/(a·b)) for the hypergeometric overlap x of sets of sizes a and b, summed outward
/// from the mode for as long as the probability matters.
fn expected_term(a: f64, b: f64, n: f64) -> f64 {
    let term = |x: f64| if x > 0.0 { x / n * (n * x / (a * b)).ln() } else { 0.0 };
    // P(x + 1)/P(x).
    let ratio = |x: f64| (a - x) * (b - x) / ((x + 1.0) * (n - a - b + x + 1.0));
    let (least, most) = ((a + b - n).max(0.0), a.min(b));
    let mode = ((a + 1.0) * (b + 1.0) / (n + 2.0)).floor().clamp(least, most);
    let (mut sum, mut mass) = (term(mode), 1.0);
    for direction in [1.0, -1.0] {
        let (mut x, mut odds) = (mode, 1.0);
        while (least..=most).contains(&(x + direction)) && odds > 1e-18 {
            odds *= if direction > 0.0 { ratio(x) } else { ratio(x - 1.0).recip() };
            x += direction;
            (sum, mass) = (sum + odds * term(x), mass + odds);
        }
    }
    sum / mass
}
