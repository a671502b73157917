//! Things that the user should know about a result.

use std::fmt;

/// A reason to read a clustering with care.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notice {
    /// Nodes in components too small to be clusters.
    Crumbs {
        /// How many nodes.
        nodes: usize,
        /// How many components.
        components: usize,
    },
    /// There are more large components than clusters.
    Lumped {
        /// How many large components.
        components: usize,
    },
    /// Eigenvalues k and k + 1 are equal, or nearly.
    Tie {
        /// The k in question.
        k: usize,
    },
    /// An eigenvector sits on a few nodes.
    Localized {
        /// About how many.
        nodes: usize,
    },
    /// The fitted model cannot tell the clusters apart.
    NoBetterThanRandom,
    /// Choosing k found nothing above the noise.
    NoGroups,
    /// The graph has no odd cycle.
    Bipartite,
    /// Nodes at which the sign method's vector is zero.
    ZeroEntries {
        /// How many.
        nodes: usize,
    },
    /// Belief propagation had to leave out some uncertain nodes.
    RoughConfidence,
}

impl fmt::Display for Notice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Crumbs { nodes, components } => {
                write!(formatter, "nodes left unassigned because their components are too small to be clusters: {nodes} (components: {components})")
            }
            Self::Lumped { components } => {
                write!(formatter, "k is below the number of components ({components}), so some share a cluster; none is cut")
            }
            Self::Tie { k } => write!(formatter, "k cuts through a tie: eigenvalues {k} and {} are all but equal, so other splits are as good", k + 1),
            Self::Localized { nodes } => {
                write!(formatter, "an eigenvector sits on about {nodes} nodes, so a cluster may reflect a local feature")
            }
            Self::NoBetterThanRandom => formatter.write_str("the groups are no better than a random graph's"),
            Self::NoGroups => formatter.write_str("no groups stand out from what a random graph would show, so there is one cluster; -k forces a split, and --method bethe also looks for groups that avoid their own kind"),
            Self::Bipartite => formatter.write_str("the graph is bipartite, and the clusters mix its two sides; --method bethe separates them"),
            Self::ZeroEntries { nodes } => {
                write!(formatter, "nodes left unassigned because the second eigenvector is zero there, to working precision: {nodes}")
            }
            Self::RoughConfidence => {
                formatter.write_str("too many nodes are uncertain to weigh them all together, so confidence is on the high side")
            }
        }
    }
}
