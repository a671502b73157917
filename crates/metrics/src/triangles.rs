//! Exact triangle counts.
//!
//! Each edge points toward its end of higher degree, which leaves every node O(√m) outgoing edges, hubs
//! included. A triangle is then found once, from its lowest node u: as an edge v → w with both ends among
//! u's outgoing neighbours, which are marked in a bitmap small enough to stay in the cache.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use eigencut_graph::Graph;
use eigencut_runtime::{Buffer, Context, LOOKAHEAD, Stopped, parallel, prefetch};
use rayon::prelude::*;

/// The number of triangles at each node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Triangles {
    /// In the whole graph.
    pub all: Vec<u64>,
    /// With all three nodes under one label.
    pub internal: Vec<u64>,
}

/// Counts the triangles of `graph`, whose nodes have these labels.
///
/// # Panics
/// If a team holds the graph.
pub fn triangles(graph: &Graph, labels: &[u32], context: &Context) -> Result<Triangles, Stopped> {
    assert!(graph.team().is_none(), "exact counts need the whole graph");
    let n = graph.node_count();
    context.begin("counting triangles", Some(n as u64));
    let upward = Upward::of(graph);
    let (offsets, targets) = (&upward.offsets[..], &upward.targets[..]);
    let above = |node: usize| &targets[offsets[node]..offsets[node + 1]];
    let counts: Vec<[AtomicU64; 2]> = (0..n).into_par_iter().map(|_| Default::default()).collect();
    let credit = |node: usize, found: [u64; 2]| {
        counts[node]
            .iter()
            .zip(found)
            .filter(|(_, found)| *found > 0)
            .for_each(|(count, found)| _ = count.fetch_add(found, Relaxed));
    };

    let scratch = || vec![0u32; n.div_ceil(32)];
    graph.csr().spans(0..n).into_par_iter().try_for_each_init(scratch, |marks, span| {
        context.alone().proceed()?;
        context.advance(span.len());
        let marks = &mut marks[..];
        for u in span {
            // A list's place is asked for first, and the list itself once that has arrived.
            let later = |by: usize| targets.get(offsets[u] + by..offsets[u + 1] + by).unwrap_or_default();
            later(LOOKAHEAD).iter().for_each(|&v| prefetch(offsets, v as usize));
            for &v in later(LOOKAHEAD / 2) {
                (0..3).for_each(|line| prefetch(targets, offsets[v as usize] + 16 * line));
            }

            above(u).iter().for_each(|&v| marks[v as usize / 32] |= 1 << (v % 32));
            for &v in above(u) {
                let list = above(v as usize);
                let mut found = [0, 0];
                for &w in list.iter().filter(|&&w| marks[w as usize / 32] >> (w % 32) & 1 == 1) {
                    let internal =
                        u64::from(labels[u] == labels[v as usize] && labels[u] == labels[w as usize]);
                    credit(w as usize, [1, internal]);
                    found = [found[0] + 1, found[1] + internal];
                }
                if found[0] > 0 {
                    credit(u, found);
                    credit(v as usize, found);
                }
            }
            above(u).iter().for_each(|&v| marks[v as usize / 32] = 0);
        }
        Ok(())
    })?;
    let (all, internal) =
        counts.into_par_iter().map(|[all, internal]| (all.into_inner(), internal.into_inner())).unzip();
    Ok(Triangles { all, internal })
}

/// Each edge once, in the row of its lower end.
struct Upward {
    offsets: Buffer<usize>,
    targets: Buffer<u32>,
}

impl Upward {
    fn of(graph: &Graph) -> Self {
        let n = graph.node_count();
        // Degrees to within a factor of two keep the bound, and fit a byte.
        let class: Vec<u8> =
            (0..n).into_par_iter().map(|node| (graph.arcs(node).len() + 1).ilog2() as u8).collect();
        let height = |node: usize| u64::from(class[node]) << 32 | node as u64;
        let mut offsets = Buffer::zeroed(n + 1);
        let arcs_in_span = graph.csr().map_spans(0..n, &mut offsets[1..], 1, |span, lengths| {
            for (node, length) in span.zip(&mut *lengths) {
                *length = graph
                    .neighbors(node)
                    .iter()
                    .filter(|&&other| height(other as usize) > height(node))
                    .count();
            }
            lengths.iter().sum::<usize>()
        });
        let sums = &mut offsets[..];
        (0..n).for_each(|node| sums[node + 1] += sums[node]);

        let mut targets = Buffer::zeroed(offsets[n]);
        graph.csr().spans(0..n).into_par_iter().zip(parallel::split(&mut targets, arcs_in_span)).for_each(
            |(span, targets)| {
                let mut filled = 0;
                for node in span {
                    for &other in graph.neighbors(node) {
                        if let Some(slot) = targets.get_mut(filled) {
                            *slot = other;
                        }
                        filled += usize::from(height(other as usize) > height(node));
                    }
                }
            },
        );
        Self { offsets, targets }
    }
}
