//! Why there are this many clusters.

use std::fmt;

use serde::Serialize;

/// The number of clusters of the largest component, and why.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Choice {
    /// The number chosen.
    pub k: usize,
    /// Why.
    pub reason: Reason,
}

/// Why a component has the clusters that it has. It displays as a plain sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// That many eigenvalues are above the noise.
    AboveNoise,
    /// A level of the hierarchy stands out.
    StandsOut,
    /// A block model gives the shortest description.
    Shortest,
    /// The graph is too small for any test, and these are its best clusters.
    TooSmall,
    /// No level stands out, and this one is at the peak of modularity.
    BestModularity,
    /// Valleys of density part the points.
    Valleys,
    /// No valley does.
    OneCloud,
    /// The eigenvalues of a neighbour graph have a gap.
    Gap,
    /// The resolution was given.
    Resolution,
    /// Clusters were split to the maximum size.
    MaxSize,
    /// Nothing is above the noise.
    NoGroups,
    /// The component is small, or is one of several and has no plain groups.
    Component,
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::AboveNoise => "that many groups stand above the noise of a random graph",
            Self::StandsOut => "these clusters are far harder to cut than to part from each other",
            Self::Shortest => "these clusters give the shortest description of the edges",
            Self::TooSmall => {
                "there are too few cycles to tell groups from chance, and these clusters are the best"
            }
            Self::BestModularity => "no level stands out, and this one is at the peak of modularity",
            Self::Valleys => "the points thin out between these clusters",
            Self::OneCloud => "no valley of density divides the points",
            Self::Gap => "the eigenvalues have a gap after that many",
            Self::Resolution => "this level has the best modularity at the given resolution",
            Self::MaxSize => "larger clusters were split to the maximum size",
            Self::NoGroups => "no groups stand above the noise of a random graph",
            Self::Component => "no cut within a component is plain enough",
        })
    }
}
