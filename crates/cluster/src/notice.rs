//! Things that the user should know about a result.

use std::fmt;

/// A reason to read a clustering with care.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Notice {
    /// What was found.
    pub finding: Finding,
    /// If it is about one of several components: that component's number of nodes, and its largest cluster.
    pub component: Option<(usize, u32)>,
}

/// What a [`Notice`] says.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Finding {
    /// Nodes without edges, or in components too small to earn one of the k clusters.
    Unassigned {
        /// How many nodes.
        nodes: usize,
        /// How many of them have no edge.
        isolated: usize,
    },
    /// Some components share a cluster.
    Lumped {
        /// How many components are in clusters.
        components: usize,
    },
    /// Very heavy edges were given less weight.
    Tempered {
        /// How many.
        edges: usize,
    },
    /// Eigenvalues k and k + 1 are equal, or nearly.
    Tie {
        /// The k in question.
        k: usize,
    },
    /// The graph plainly has another number of groups than k.
    OtherCount {
        /// That number.
        groups: usize,
        /// The k in question.
        k: usize,
    },
    /// An eigenvector of a textbook method sits on a few nodes.
    Localized {
        /// About how many.
        nodes: usize,
    },
    /// k was given, and nothing stands above the noise.
    NoBetterThanRandom,
    /// k was chosen, and nothing stands above the noise.
    NoGroups,
    /// k was chosen, and the points have no valley of density.
    OneCloud,
    /// There are no groups of the usual kind, but every edge joins two sides.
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
        let place = match self.component {
            None => "the graph".to_owned(),
            Some((nodes, cluster)) => format!("the component of {nodes} nodes that holds cluster {cluster}"),
        };
        let text = match self.finding {
            Finding::Unassigned { nodes, isolated } if nodes == isolated => {
                format!("nodes left unassigned because they have no edges: {nodes}")
            }
            Finding::Unassigned { nodes, .. } => format!(
                "nodes left unassigned because their components are too small to earn one of the k clusters: {nodes}; \
                 without -k, every node that has an edge gets a cluster"
            ),
            Finding::Lumped { components } => format!(
                "k is too small for each of the {components} components to have a cluster of its own, so some share \
                 one although no edge joins them; leave out -k to keep them apart"
            ),
            Finding::Tempered { edges } => format!(
                "edges that are far heavier than those around them were given less weight, so that they do not drown \
                 the rest: {edges}; the metrics and --method normalized use the weights as they are"
            ),
            Finding::Tie { k } => format!(
                "k cuts through a tie: {place} has other splits into {k} that are as good as this one; try another -k, \
                 or leave it out"
            ),
            Finding::OtherCount { groups, k } => format!(
                "{place} has {groups} groups, so some were {} to make {k}; leave out -k to get the groups as they are",
                if groups > k { "joined" } else { "cut where that costs least" }
            ),
            Finding::Localized { nodes } => format!(
                "in {place}, this method was drawn to a spot of about {nodes} nodes, and may have missed larger groups; \
                 compare with --method auto"
            ),
            Finding::NoBetterThanRandom => format!(
                "the clusters of {place} are no better than a random graph's, so do not read meaning into them"
            ),
            Finding::NoGroups => format!(
                "{place} has no groups beyond what a random graph would show, so it is one cluster; -k forces a split"
            ),
            Finding::OneCloud => {
                "no valley of density divides the points, so they are one cluster; -k, --resolution and \
                 --levels cut them all the same"
                    .to_owned()
            }
            Finding::Bipartite => format!(
                "{place} is bipartite: it has two sides, and every edge joins one to the other; --method bethe finds them, and --bipartite the groups across them"
            ),
            Finding::ZeroEntries { nodes } => format!(
                "nodes left unassigned because the sign method puts them on neither side: {nodes}; --method auto \
                 assigns them"
            ),
            Finding::RoughConfidence => format!(
                "in {place}, too many nodes are uncertain to weigh them all together; use confidence to rank them, \
                 since its values are too high"
            ),
        };
        formatter.write_str(&text)
    }
}
