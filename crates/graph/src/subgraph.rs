//! Induced subgraphs.

use bytemuck::Pod;
use eigencut_runtime::{Buffer, parallel};
use rayon::prelude::*;

use crate::graph::offsets_of;
use crate::share::Share;
use crate::{Graph, Kind};

impl Graph {
    /// The subgraph induced by `nodes`, in which `nodes[i]` is node `i`.
    ///
    /// # Panics
    /// Unless `nodes` are nodes of this graph in strictly ascending order.
    pub fn subgraph(&self, nodes: &[u32]) -> Self {
        assert!(nodes.is_sorted_by(|a, b| a < b), "the nodes of a subgraph must ascend");
        assert!(nodes.last().is_none_or(|&last| (last as usize) < self.node_count()), "no such node");
        if nodes.len() == self.node_count() {
            return self.clone();
        }
        // A table over all nodes would make taking many small subgraphs quadratic.
        if nodes.len() < self.node_count() / 64 {
            return self
                .filtered(nodes, |_, target| nodes.binary_search(&target).ok().map(|index| index as u32));
        }
        let mut position = vec![u32::MAX; self.node_count()];
        nodes.iter().zip(0..).for_each(|(&node, index)| position[node as usize] = index);
        self.filtered(nodes, |_, target| Some(position[target as usize]).filter(|&index| index != u32::MAX))
    }

    /// The same graph without self-loops.
    pub fn without_loops(&self) -> Self {
        if self.loops == 0 {
            return self.clone();
        }
        self.with_edges(|u, v| u != v)
    }

    /// The same nodes with the edges that are `kept`, which must not depend on the order of their ends.
    pub fn with_edges(&self, kept: impl Fn(u32, u32) -> bool + Sync) -> Self {
        let nodes: Vec<u32> = (0..self.node_count() as u32).collect();
        self.filtered(&nodes, |node, target| kept(node, target).then_some(target))
    }

    /// The rows of `nodes`, with each arc (node, target) renumbered or dropped by `rename`.
    fn filtered(&self, nodes: &[u32], rename: impl Fn(u32, u32) -> Option<u32> + Sync) -> Self {
        let two_mode = self
            .kind
            .rows()
            .map(|rows| Kind::TwoMode { rows: nodes.partition_point(|&node| (node as usize) < rows) });
        Self {
            kind: two_mode.unwrap_or(self.kind),
            ..self.in_all_layers(|layer| layer.own_rows(nodes, &rename))
        }
    }

    fn own_rows(&self, nodes: &[u32], rename: impl Fn(u32, u32) -> Option<u32> + Sync) -> Self {
        let rename = &rename;
        let kept = |node: u32| {
            self.edges(node as usize)
                .filter_map(move |(target, weight)| Some((rename(node, target as u32)?, weight)))
        };
        let lengths: Vec<u32> = nodes.par_iter().map(|&node| kept(node).count() as u32).collect();
        let offsets = offsets_of(&lengths);
        let targets = filled(nodes, &lengths, |node| kept(node).map(|arc| arc.0));
        let weights =
            self.weights.as_ref().map(|_| filled(nodes, &lengths, |node| kept(node).map(|arc| arc.1)).into());
        let has_loop = |&node: &u32| {
            self.neighbors(node as usize).binary_search(&node).is_ok() && rename(node, node).is_some()
        };
        let loops = if self.loops == 0 { 0 } else { nodes.par_iter().filter(|node| has_loop(node)).count() };
        let [first, end] = [self.owned().start, self.owned().end]
            .map(|row| nodes.partition_point(|&node| (node as usize) < row));
        Self::assemble(
            Share { team: self.team(), rows: first..end },
            offsets.into(),
            targets.into(),
            weights,
            loops,
        )
    }
}

/// The rows of `nodes` end to end, given their `lengths`.
fn filled<T: Pod + Send, I: Iterator<Item = T>>(
    nodes: &[u32],
    lengths: &[u32],
    row: impl Fn(u32) -> I + Sync,
) -> Buffer<T> {
    const RUN: usize = 1024;
    let run_lengths =
        || lengths.chunks(RUN).map(|run| run.iter().map(|&length| length as usize).sum::<usize>());
    let mut all = Buffer::zeroed(run_lengths().sum());
    parallel::split(&mut all, run_lengths()).into_par_iter().zip(nodes.par_chunks(RUN)).for_each(
        |(out, run)| {
            run.iter().flat_map(|&node| row(node)).enumerate().for_each(|(arc, value)| out[arc] = value);
        },
    );
    all
}
