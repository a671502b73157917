//! The clusters of each node's neighbours.
//!
//! Most of them are the node's own, so those are only counted, and the work on the others does not grow with them.

use std::ops::Range;

use eigencut_graph::Graph;
use eigencut_runtime::{Buffer, LOOKAHEAD, prefetch, vectorized};
use rayon::prelude::*;

/// The nodes whose neighbours' labels are fetched together, in a loop that keeps many reads in flight.
const BATCH: usize = 64;

/// A graph and its labels.
pub struct Neighborhoods<'a> {
    graph: &'a Graph,
    labels: &'a [u32],
    /// The labels again if each fits a byte, because four times as many then stay in the cache.
    bytes: Option<Buffer<u8>>,
}

/// One node's edges, by the cluster at their far end.
pub struct Links<'a> {
    /// The node's cluster, and the total weight of its edges into it.
    pub own: usize,
    pub inside: f64,
    clusters: &'a [u32],
    weights: Option<&'a [f64]>,
}

impl<'a> Links<'a> {
    /// Edges into these `clusters`, which may be the node's `own`.
    pub fn new(own: usize, clusters: &'a [u32], weights: Option<&'a [f64]>) -> Self {
        Self { own, inside: 0.0, clusters, weights }
    }

    /// Calls `visit(cluster, weight)` for each edge that leaves the node's cluster.
    #[inline(always)]
    pub fn for_each_outside(&self, mut visit: impl FnMut(usize, f64)) {
        match self.weights {
            None => self.clusters.iter().for_each(|&cluster| visit(cluster as usize, 1.0)),
            Some(weights) => {
                self.clusters.iter().zip(weights).for_each(|(&to, &weight)| visit(to as usize, weight))
            }
        }
    }
}

impl<'a> Neighborhoods<'a> {
    pub fn new(graph: &'a Graph, labels: &'a [u32], k: usize) -> Self {
        let bytes = (k <= 256).then(|| {
            let mut bytes = Buffer::zeroed(labels.len());
            (&mut bytes[..], labels).into_par_iter().for_each(|(byte, &label)| *byte = label as u8);
            bytes
        });
        Self { graph, labels, bytes }
    }

    /// Calls `visit(node, links)` for each of `nodes`, in order.
    #[inline(always)]
    pub fn for_each(&self, nodes: Range<usize>, mut visit: impl FnMut(usize, Links)) {
        let (graph, mut fetched, mut outside) = (self.graph, Vec::new(), Vec::new());
        for first in nodes.clone().step_by(BATCH) {
            let batch = first..nodes.end.min(first + BATCH);
            let arcs = graph.arcs(first).start..graph.arcs(batch.end - 1).end;
            match &self.bytes {
                Some(bytes) => fetch(bytes, graph.targets(), arcs.clone(), &mut fetched),
                None => fetch(self.labels, graph.targets(), arcs.clone(), &mut fetched),
            }
            vectorized(
                #[inline(always)]
                || {
                    for node in batch {
                        let (row, own) = (graph.arcs(node), self.labels[node]);
                        let clusters = &mut fetched[row.start - arcs.start..row.end - arcs.start];
                        let (inside, kept, weights) = match graph.weights() {
                            None => {
                                let kept = without(clusters, own, |_, _, _| {});
                                ((row.len() - kept) as f64, kept, None)
                            }
                            Some(weights) => {
                                outside.resize(outside.len().max(row.len()), 0.0);
                                let (weights, outside) = (&weights[row], &mut outside[..]);
                                let mut inside = 0.0;
                                let kept = without(clusters, own, |from, to, is_own| {
                                    outside[to] = weights[from];
                                    inside += f64::from_bits(weights[from].to_bits() * u64::from(is_own));
                                });
                                (inside, kept, Some(&outside[..kept]))
                            }
                        };
                        let clusters = &clusters[..kept];
                        visit(node, Links { own: own as usize, inside, clusters, weights });
                    }
                },
            );
        }
    }
}

fn fetch<L: Copy + Into<u32>>(labels: &[L], targets: &[u32], arcs: Range<usize>, fetched: &mut Vec<u32>) {
    let later = targets.get(arcs.start + LOOKAHEAD..arcs.end + LOOKAHEAD).unwrap_or(&targets[arcs.clone()]);
    fetched.clear();
    fetched.extend(targets[arcs].iter().zip(later).map(|(&node, &later)| {
        prefetch(labels, later as usize);
        labels[node as usize].into()
    }));
}

/// Moves the values other than `unwanted` to the front, without a branch, and returns their number. `follow` hears
/// where each value is from, where it goes, and whether it is unwanted, so that the next will take its place.
#[inline(always)]
fn without(values: &mut [u32], unwanted: u32, mut follow: impl FnMut(usize, usize, bool)) -> usize {
    let mut kept = 0;
    for index in 0..values.len() {
        let value = values[index];
        values[kept] = value;
        follow(index, kept, value == unwanted);
        kept += usize::from(value != unwanted);
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use eigencut_runtime::keyed_bits;

    #[test]
    fn links_are_the_edges_by_cluster() {
        let draw = |seed, index, below| (keyed_bits(seed, index) % below) as u32;
        let ends: Vec<_> = (0..9000).map(|edge| [draw(1, edge, 500), draw(2, edge, 500)]).collect();
        let weights: Vec<_> = (0..9000).map(|edge| f64::from(1 + draw(3, edge, 9))).collect();
        let weighted = Graph::from_weighted_edges(500, &ends, &weights).unwrap();
        for (graph, k) in [(&weighted, 3), (&weighted.unweighted(), 3), (&weighted, 300)] {
            let labels: Vec<u32> = (0..500).map(|node| draw(4, node, k as u64)).collect();
            let mut visited = Vec::new();
            Neighborhoods::new(graph, &labels, k).for_each(7..500, |node, links| {
                let (mut found, mut plain) = (vec![0.0; k], vec![0.0; k]);
                links.for_each_outside(|cluster, weight| found[cluster] += weight);
                found[links.own] = links.inside;
                graph.edges(node).for_each(|(other, weight)| plain[labels[other] as usize] += weight);
                assert_eq!(found, plain);
                visited.push(node);
            });
            assert!(visited.into_iter().eq(7..500));
        }
    }
}
