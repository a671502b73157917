//! Graphs whose rows are divided among a team.
//!
//! Each member's [`Graph`] has all the nodes, but only its own rows hold arcs. The counts are the whole graph's, and
//! every method that makes a new graph or reads all rows is collective.

use std::fmt;
use std::ops::Range;

use eigencut_runtime::{Context, Frozen, Team};

use crate::{Graph, Kind};

/// One process's part of a graph.
#[derive(Clone)]
pub(crate) struct Share {
    pub team: Option<&'static dyn Team>,
    pub rows: Range<usize>,
}

impl Share {
    pub fn whole(nodes: usize) -> Self {
        Self { team: None, rows: 0..nodes }
    }

    pub fn context(&self) -> Context<'static> {
        Context { team: self.team, ..Default::default() }
    }
}

impl PartialEq for Share {
    fn eq(&self, other: &Self) -> bool {
        self.rows == other.rows
    }
}

impl fmt::Debug for Share {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rows.fmt(formatter)
    }
}

impl Graph {
    /// The graph of which this process has these rows, with this many `loops` in them.
    pub(crate) fn assemble(
        share: Share,
        offsets: Frozen<u64>,
        targets: Frozen<u32>,
        weights: Option<Frozen<f64>>,
        loops: usize,
    ) -> Self {
        let [arcs, loops] = [targets.len(), loops].map(|count| share.context().count(count));
        Self {
            offsets,
            targets,
            weights,
            arcs,
            loops,
            share,
            kind: Kind::Undirected,
            layers: None,
            has_unit_mean: Default::default(),
        }
    }

    /// The nodes whose rows this process holds: all of them, unless the graph was read by a [`Team`].
    pub fn owned(&self) -> Range<usize> {
        self.share.rows.clone()
    }

    /// The team that holds the graph. Work on it needs a [`Context`] with that team.
    pub fn team(&self) -> Option<&'static dyn Team> {
        self.share.team
    }
}
