//! Induced subgraphs.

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
        // Each run of rows is written into room for all its arcs, and the gaps are then closed.
        const RUN: usize = 1024;
        let rooms: Vec<usize> = nodes
            .par_chunks(RUN)
            .map(|run| run.iter().map(|&node| self.arcs(node as usize).len()).sum())
            .collect();
        let (room, weighted) = (rooms.iter().sum::<usize>(), usize::from(self.weights.is_some()));
        let (mut lengths, mut targets, mut weights) =
            (vec![0; nodes.len()], Buffer::zeroed(room), Buffer::zeroed(weighted * room));
        let places = (
            nodes.par_chunks(RUN),
            lengths.par_chunks_mut(RUN),
            parallel::split(&mut targets, rooms.iter().copied()),
            parallel::split(&mut weights, rooms.iter().map(|room| weighted * room)),
        );
        places.into_par_iter().for_each(|(run, lengths, targets, weights)| {
            let mut filled = 0;
            for (&node, length) in run.iter().zip(lengths) {
                let (before, arcs) = (filled, self.arcs(node as usize));
                for (arc, &target) in arcs.clone().zip(&self.targets[arcs]) {
                    let renamed = rename(node, target);
                    targets[filled] = renamed.unwrap_or(0);
                    if let Some(all) = self.weights() {
                        weights[filled] = all[arc];
                    }
                    filled += usize::from(renamed.is_some());
                }
                *length = (filled - before) as u32;
            }
        });
        let (offsets, mut from) = (offsets_of(&lengths), 0);
        for (run, room) in rooms.into_iter().enumerate() {
            let [to, end] = [run, run + 1].map(|run| offsets[nodes.len().min(RUN * run)] as usize);
            if to < from {
                targets.copy_within(from..from + end - to, to);
                weights.copy_within(weighted * from..weighted * (from + end - to), weighted * to);
            }
            from += room;
        }
        targets.truncate(offsets[nodes.len()] as usize);
        weights.truncate(weighted * offsets[nodes.len()] as usize);
        let weights = (weighted > 0).then(|| weights.into());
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
