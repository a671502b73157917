//! What the edges of a graph mean.

/// What the edges of a graph mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// They join two nodes alike.
    #[default]
    Undirected,
    /// They join a row of a matrix to a column.
    TwoMode {
        /// The number of rows, which are the first nodes.
        rows: usize,
    },
    /// They lead from one node to another.
    Directed,
    /// They are positive or negative.
    Signed,
}

impl Kind {
    /// A word for it, such as `two-mode`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Undirected => "undirected",
            Self::TwoMode { .. } => "two-mode",
            Self::Directed => "directed",
            Self::Signed => "signed",
        }
    }

    /// Whether it is directed or signed.
    pub fn has_layers(self) -> bool {
        matches!(self, Self::Directed | Self::Signed)
    }

    /// The layer that holds the reverses of this one's arcs.
    pub fn reverse(self, layer: usize) -> usize {
        if self == Self::Directed { 1 - layer } else { layer }
    }

    /// The number of rows of a two-mode graph.
    pub fn rows(self) -> Option<usize> {
        if let Self::TwoMode { rows } = self { Some(rows) } else { None }
    }
}
