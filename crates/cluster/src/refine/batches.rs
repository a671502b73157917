//! Updating nodes in parallel, with a result that depends neither on threads nor on the division among a team.
//!
//! A hash deals the nodes into a few batches. The nodes of a batch decide together, from the same labels, and what they
//! decide is applied in the order of the nodes (as in Gottesbüren and Hamann's deterministic partitioner).

use std::ops::Range;

use bytemuck::Pod;
use eigencut_graph::Graph;
use eigencut_runtime::Context;
use rayon::prelude::*;

use eigencut_runtime::keyed_bits;

/// For each span of this process's nodes, those that are in each batch.
pub struct Batches(Vec<[Vec<u32>; Batches::COUNT]>);

impl Batches {
    /// With fewer, too many neighbours decide at once. With more, threads wait for each other too often.
    pub const COUNT: usize = 8;

    /// Deals the nodes that are due.
    pub fn deal(graph: &Graph, seed: u64, is_due: impl Fn(usize) -> bool + Sync) -> Self {
        // A multiplicative hash, which is cheaper than keyed bits for every node.
        let factor = keyed_bits(seed, 0) | 1;
        let batch_of = |node: usize| {
            let spread = (node as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            ((spread ^ spread >> 32).wrapping_mul(factor) >> (64 - Self::COUNT.ilog2())) as usize
        };
        let deal = |span: Range<usize>| {
            let (mut due, mut count) = (vec![0; span.len()], 0);
            for node in span {
                due[count] = node as u32;
                count += usize::from(is_due(node));
            }
            let mut batches: [Vec<u32>; Self::COUNT] =
                std::array::from_fn(|_| Vec::with_capacity(count / (Self::COUNT - 1) + 4));
            due[..count].iter().for_each(|&node| batches[batch_of(node as usize)].push(node));
            batches
        };
        Self(graph.csr().spans_of(graph.owned(), 1 << 16).into_par_iter().map(deal).collect())
    }

    /// What `decide` makes of the nodes of one batch, from the whole team, in runs that are in the order of the nodes.
    pub fn map<T: Pod + Send>(
        &self,
        batch: usize,
        context: &Context,
        decide: impl Fn(&[u32]) -> Vec<T> + Sync,
    ) -> Vec<Vec<T>> {
        let runs: Vec<Vec<T>> = self.0.par_iter().map(|batches| decide(&batches[batch])).collect();
        if context.team.is_some() { vec![context.gather_vec(runs.concat())] } else { runs }
    }
}
