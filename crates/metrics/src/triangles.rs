//! Exact triangle counts.
//!
//! Each edge points toward its end of higher degree, which leaves every node O(√m) outgoing edges, hubs
//! included. A triangle is then found once, from its lowest node u: as an edge v → w with both ends among
//! u's outgoing neighbours, which are marked in a bitmap small enough to stay in the cache.
//!
//! Neighbours with nearly the same number share an entry, so a dense graph's triangles are counted sixteen at a time. Those
//! of one u are added up by its thread, and are credited once for each of its edges.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use eigencut_graph::Graph;
use eigencut_runtime::{Context, Stopped, prefetch, vectorized};
use rayon::prelude::*;

use crate::upward::{BLOCK, Rows, Upward, each};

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
    let rows = upward.rows();
    // Those that span labels, and the others. Most credits then change only one.
    let counts: Vec<[AtomicU64; 2]> = (0..n).into_par_iter().map(|_| Default::default()).collect();
    let credit = |node: usize, [all, internal]: [u64; 2]| {
        let some = counts[node].iter().zip([all - internal, internal]).filter(|(_, found)| *found > 0);
        some.for_each(|(count, found)| _ = count.fetch_add(found, Relaxed));
    };
    graph.csr().spans(0..n).into_par_iter().try_for_each_init(
        || Marked::new(n),
        |marked, span| {
            context.alone().proceed()?;
            context.advance(span.len());
            vectorized(
                #[inline(always)]
                || {
                    for u in span {
                        marked.count(rows, labels, u, |node| prefetch(&counts, node), credit)
                    }
                },
            );
            Ok(())
        },
    )?;
    let (all, internal) = counts
        .into_par_iter()
        .map(|counts| counts.map(AtomicU64::into_inner))
        .map(|[others, internal]| (others + internal, internal))
        .unzip();
    Ok(Triangles { all, internal })
}

/// The outgoing neighbours of one node.
struct Marked {
    nodes: Vec<usize>,
    /// For each block of nodes, which are among them, and where it is in `blocks` if any is.
    bits: Vec<u16>,
    places: Vec<u32>,
    blocks: Vec<Block>,
}

/// A block that has some of them.
struct Block {
    /// The triangles of each node, in all and under one label.
    counts: [[u32; BLOCK]; 2],
    /// The nodes with the label of u.
    alike: u16,
}

impl Marked {
    fn new(nodes: usize) -> Self {
        Self {
            nodes: Vec::new(),
            bits: vec![0; nodes.div_ceil(BLOCK)],
            places: vec![0; nodes.div_ceil(BLOCK)],
            blocks: Vec::new(),
        }
    }

    /// Credits the triangles whose lowest node is `u`. `expect` hears early of the nodes that may get some.
    #[inline(always)]
    fn count(
        &mut self,
        upward: Rows,
        labels: &[u32],
        u: usize,
        expect: impl Fn(usize),
        credit: impl Fn(usize, [u64; 2]),
    ) {
        let (own, bits) = (upward.row(u), &mut self.bits[..]);
        upward.prefetch_after(u);
        if upward.has_at_most_one(u) {
            return;
        }
        self.nodes.clear();
        for (block, nodes) in own {
            bits[block] |= nodes;
            for v in each(block, nodes) {
                self.nodes.push(v);
            }
        }
        for &v in &self.nodes {
            let mut found = [0; 2];
            for (block, nodes) in upward.row(v) {
                let nodes = nodes & bits[block];
                if nodes == 0 {
                    continue;
                }
                // Most nodes of a sparse graph are the lowest of no triangle.
                if self.blocks.is_empty() {
                    self.nodes.iter().for_each(|&node| expect(node));
                    open(&mut self.blocks, &mut self.places, &self.nodes, |node| labels[node] == labels[u]);
                }
                let Block { counts, alike } = &mut self.blocks[self.places[block] as usize];
                let hits = [nodes, if labels[v] == labels[u] { nodes & *alike } else { 0 }].map(u32::from);
                for kind in 0..2 {
                    for (bit, count) in counts[kind].iter_mut().enumerate() {
                        *count += hits[kind] >> bit & 1;
                    }
                    found[kind] += hits[kind].count_ones();
                }
            }
            if found[0] > 0 {
                let counts = &mut self.blocks[self.places[v / BLOCK] as usize].counts;
                (0..2).for_each(|kind| counts[kind][v % BLOCK] += found[kind]);
            }
        }
        let mut twice = [0; 2];
        for &node in &self.nodes {
            bits[node / BLOCK] = 0;
            if !self.blocks.is_empty() {
                let counts = &self.blocks[self.places[node / BLOCK] as usize].counts;
                let found = [0, 1].map(|kind| u64::from(counts[kind][node % BLOCK]));
                credit(node, found);
                twice = [twice[0] + found[0], twice[1] + found[1]];
            }
        }
        credit(u, twice.map(|count| count / 2));
        self.blocks.clear();
    }
}

/// Gives each block of these ascending `nodes` its place.
#[inline(always)]
fn open(blocks: &mut Vec<Block>, places: &mut [u32], nodes: &[usize], is_alike: impl Fn(usize) -> bool) {
    for nodes in nodes.chunk_by(|a, b| a / BLOCK == b / BLOCK) {
        places[nodes[0] / BLOCK] = blocks.len() as u32;
        let alike = nodes.iter().map(|&node| u16::from(is_alike(node)) << (node % BLOCK)).sum();
        blocks.push(Block { counts: Default::default(), alike });
    }
}
