//! How two clusterings correspond.

use eigencut_graph::{Components, Graph};
use rayon::prelude::*;
use serde::Serialize;

use super::labels::unassigned_label;
use super::{Agreement, agreement, cluster_count, misclassified};
use crate::UNASSIGNED;

/// What became of some clusters of the first clustering in the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    /// One is one.
    Match,
    /// One is several.
    Split,
    /// Several are one.
    Merged,
    /// Several are several others.
    Mixed,
    /// One has no counterpart.
    Dissolved,
    /// One of the second has none.
    New,
}

/// Clusters that belong together: each shares over half of its own nodes, or of the other's, with one on the other side.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Correspondence {
    /// How they do.
    pub relation: Relation,
    /// The clusters on each side.
    pub clusters: [Vec<usize>; 2],
    /// Their nodes on each side.
    pub nodes: [usize; 2],
    /// The nodes that are among both.
    pub shared: usize,
}

/// The agreement of two clusterings, which is the same either way round.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// A node is right if its clusters are matched, or if it is unassigned in both.
    pub agreement: Agreement,
    /// From the most nodes down.
    pub correspondences: Vec<Correspondence>,
}

/// Compares two labellings of the same nodes, either of which may leave some [`UNASSIGNED`].
///
/// # Panics
/// If the lengths differ.
pub fn compare(first: &[u32], second: &[u32]) -> Comparison {
    let counts = [first, second].map(cluster_count);
    let filled = Vec::from_iter(second.iter().map(|&label| label.min(counts[1] as u32)));
    let scores = || Agreement { misclassified: errors(first, second), ..agreement(first, &filled) };
    let (agreement, correspondences) = rayon::join(scores, || correspondences(first, second, counts));
    Comparison { agreement, correspondences }
}

/// As [`agreement`], given the `names` of the true groups. Where one of them stands for no group, an unassigned node there is right.
pub fn agreement_with_truth(labels: &[u32], truth: &[u32], names: &[impl AsRef<[u8]>]) -> Agreement {
    let found = agreement(labels, truth);
    let Some(none) = unassigned_label(names) else { return found };
    let known = labels.iter().zip(truth).filter(|pair| *pair.1 != UNASSIGNED);
    let (labels, truth): (Vec<_>, Vec<_>) = known
        .map(|(&label, &group)| (label, if group as usize == none { UNASSIGNED } else { group }))
        .unzip();
    Agreement { misclassified: found.misclassified.min(errors(&labels, &truth)), ..found }
}

fn errors(first: &[u32], second: &[u32]) -> usize {
    misclassified(first, second)
        + first.iter().zip(second).filter(|&(&a, &b)| a != UNASSIGNED && b == UNASSIGNED).count()
}

fn correspondences(first: &[u32], second: &[u32], counts: [usize; 2]) -> Vec<Correspondence> {
    // The clusters of the second are numbered after those of the first.
    let pair = |(&a, &b): (&u32, &u32)| [a, b.saturating_add(counts[0] as u32)];
    let (mut pairs, mut sizes) =
        (Vec::from_iter(first.iter().zip(second).map(pair)), vec![0; counts[0] + counts[1]]);
    pairs
        .iter()
        .flatten()
        .filter(|&&cluster| cluster != UNASSIGNED)
        .for_each(|&cluster| sizes[cluster as usize] += 1);
    pairs.retain(|pair| !pair.contains(&UNASSIGNED));
    pairs.par_sort_unstable();
    let cells = || pairs.chunk_by(PartialEq::eq).map(|run| (run[0], run.len()));
    let links =
        cells().filter(|(pair, shared)| pair.iter().any(|&cluster| 2 * shared > sizes[cluster as usize]));
    let linked = Graph::from_edges(sizes.len(), &Vec::from_iter(links.map(|link| link.0)));
    let Components { labels, sizes: sets } = Components::of(&linked.expect("the clusters exist"));

    let empty =
        Correspondence { relation: Relation::Match, clusters: Default::default(), nodes: [0; 2], shared: 0 };
    let mut all = vec![empty; sets.len()];
    for (cluster, (&set, size)) in labels.iter().zip(&sizes).enumerate().filter(|own| *own.1.1 > 0) {
        let side = usize::from(cluster >= counts[0]);
        all[set as usize].clusters[side].push(cluster - side * counts[0]);
        all[set as usize].nodes[side] += size;
    }
    for ([a, b], shared) in
        cells().map(|(pair, shared)| (pair.map(|cluster| labels[cluster as usize]), shared))
    {
        all[a as usize].shared += if a == b { shared } else { 0 };
    }
    all.retain(|own| own.nodes != [0; 2]);
    for own in &mut all {
        own.relation = match own.clusters.each_ref().map(Vec::len) {
            [1, 1] => Relation::Match,
            [_, 0] => Relation::Dissolved,
            [0, _] => Relation::New,
            [1, _] => Relation::Split,
            [_, 1] => Relation::Merged,
            _ => Relation::Mixed,
        };
    }
    all.sort_by_key(|own| std::cmp::Reverse(own.nodes[0] + own.nodes[1]));
    all
}
