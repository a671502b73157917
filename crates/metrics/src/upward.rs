//! A graph's edges, each pointing toward its end of higher degree, with neighbours of nearly the same number packed together.

use std::hint::select_unpredictable;

use eigencut_graph::Graph;
use eigencut_runtime::{Buffer, LOOKAHEAD, parallel, prefetch, vectorized};
use rayon::prelude::*;

/// The nodes that share a word of a bitmap.
pub const BLOCK: usize = 16;

/// The nodes of a block that have their bits set.
#[inline(always)]
pub fn each(block: usize, mut nodes: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (nodes != 0).then(|| nodes.trailing_zeros())?;
        nodes &= nodes - 1;
        Some(block * BLOCK + bit as usize)
    })
}

/// Each edge once, in the row of its lower end. An entry is the number of a run of 2^`shift` nodes, and then a bit for each of them.
/// The runs are as long as 32 bits allow, and one of a single node needs no bit.
pub struct Upward {
    offsets: Buffer<usize>,
    entries: Buffer<u32>,
    shift: u32,
}

impl Upward {
    pub fn of(graph: &Graph) -> Self {
        let n = graph.node_count();
        let shift = (1..=BLOCK.ilog2())
            .rfind(|shift| n.div_ceil(1 << shift) <= 1 << (32 - (1 << shift)))
            .unwrap_or(0);
        // Degrees to within a factor of two keep the bound, and fit a byte.
        let class: Vec<u8> =
            (0..n).into_par_iter().map(|node| (graph.arcs(node).len() + 1).ilog2() as u8).collect();
        let height = |node: usize| u64::from(class[node]) << 32 | node as u64;
        let is_above = |node: usize| {
            let own = height(node);
            move |other: usize| height(other) > own
        };
        let mut offsets = Buffer::zeroed(n + 1);
        let lengths = graph.csr().map_spans(0..n, &mut offsets[1..], 1, |span, lengths| {
            vectorized(
                #[inline(always)]
                || {
                    for (node, length) in span.zip(&mut *lengths) {
                        *length = pack(graph.neighbors(node), shift, is_above(node), |_, _| {})
                    }
                },
            );
            lengths.iter().sum::<usize>()
        });
        let sums = &mut offsets[..];
        (0..n).for_each(|node| sums[node + 1] += sums[node]);

        let mut entries = Buffer::zeroed(offsets[n]);
        graph.csr().spans(0..n).into_par_iter().zip(parallel::split(&mut entries, lengths)).for_each(
            |(span, mut entries)| {
                vectorized(
                    #[inline(always)]
                    || {
                        for node in span {
                            let row = entries
                                .split_off_mut(..offsets[node + 1] - offsets[node])
                                .expect("they were counted");
                            if !row.is_empty() {
                                pack(graph.neighbors(node), shift, is_above(node), |len, entry| {
                                    row[len.max(1) - 1] = entry
                                });
                            }
                        }
                    },
                )
            },
        );
        Self { offsets, entries, shift }
    }

    pub fn rows(&self) -> Rows<'_> {
        Rows { offsets: &self.offsets, entries: &self.entries, shift: self.shift }
    }
}

/// The same as plain slices, which a loop keeps in registers.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    offsets: &'a [usize],
    entries: &'a [u32],
    shift: u32,
}

impl Rows<'_> {
    /// Whether a node has too few edges to be the lowest of a triangle.
    #[inline(always)]
    pub fn has_at_most_one(self, node: usize) -> bool {
        match self.entries[self.offsets[node]..self.offsets[node + 1]] {
            [] => true,
            [entry] => self.unpack(entry).1.is_power_of_two(),
            _ => false,
        }
    }

    /// A block and some of its nodes, for each entry.
    #[inline(always)]
    pub fn row(self, node: usize) -> impl Iterator<Item = (usize, u16)> {
        self.entries[self.offsets[node]..self.offsets[node + 1]].iter().map(move |&entry| self.unpack(entry))
    }

    #[inline(always)]
    fn unpack(self, entry: u32) -> (usize, u16) {
        let width = width(self.shift);
        let (first, nodes) =
            ((entry >> width << self.shift) as usize, entry & ((1 << width) - 1) | u32::from(width == 0));
        (first / BLOCK, (nodes << (first % BLOCK)) as u16)
    }

    /// For later entries than a node's, a list's place is asked for first, and the list itself once that has arrived.
    #[inline(always)]
    pub fn prefetch_after(self, node: usize) {
        let Self { offsets, entries, .. } = self;
        let later = |by: usize| {
            let entries = entries.get(offsets[node] + by..offsets[node + 1] + by).unwrap_or_default();
            entries
                .iter()
                .map(move |&entry| self.unpack(entry))
                .map(|(block, nodes)| block * BLOCK + nodes.trailing_zeros() as usize)
        };
        for v in later(LOOKAHEAD) {
            prefetch(offsets, v);
        }
        for v in later(LOOKAHEAD / 2) {
            (0..3).for_each(|line| prefetch(entries, offsets[v] + 16 * line));
        }
    }
}

/// The bits that an entry has for its nodes.
fn width(shift: u32) -> u32 {
    (1 << shift) & !1
}

/// The number of entries that the `kept` ones of these ascending `nodes` make. After each node, `put` gets that number so far,
/// and the last entry. Nothing here is a branch.
#[inline(always)]
fn pack(
    nodes: &[u32],
    shift: u32,
    is_kept: impl Fn(usize) -> bool,
    mut put: impl FnMut(usize, u32),
) -> usize {
    let (width, mut len, mut last_run, mut entry) = (width(shift), 0, u32::MAX, 0);
    for &node in nodes {
        let (is_kept, run) = (is_kept(node as usize), node >> shift);
        let (is_new, bit) =
            (is_kept & (run != last_run), u32::from(is_kept & (width > 0)) << (node & ((1 << shift) - 1)));
        entry = select_unpredictable(is_new, run << width, entry) | bit;
        (len, last_run) = (len + usize::from(is_new), select_unpredictable(is_new, run, last_run));
        put(len, entry);
    }
    len
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_of_every_width_hold_their_nodes() {
        for (shift, last) in [
            (4, (1 << 20) - 1),
            (3, (1 << 27) - 1),
            (2, (1 << 30) - 1),
            (1, (1 << 31) - 1),
            (0, u32::MAX - 1),
        ] {
            let (nodes, mut entries) = ([0, 1, 2, 3, 7, 8, 15, 16, 17, 40, last - 1, last], vec![0; 12]);
            let len = pack(&nodes, shift, |node| node % 7 != 2, |len, entry| entries[len.max(1) - 1] = entry);
            let upward = Rows { offsets: &[0, len], entries: &entries, shift };
            let found = Vec::from_iter(upward.row(0).flat_map(|(block, nodes)| each(block, nodes)));
            assert_eq!(
                found,
                Vec::from_iter(nodes.map(|node| node as usize).into_iter().filter(|node| node % 7 != 2))
            );
        }
    }
}
