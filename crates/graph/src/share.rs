//! Graphs whose rows are divided among a team.
//!
//! Each member's [`Graph`] has all the nodes, but only its own rows hold arcs. The counts are the whole graph's, and
//! every method that makes a new graph or reads all rows is collective.

use std::fmt;
use std::ops::Range;

use eigencut_runtime::{Context, Team};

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
