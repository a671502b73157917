//! The clusters of a component when k is not given.
//!
//! Merging sees groups whose members share neighbours, but also makes groups of mere noise. The spectrum sees groups down
//! to the limit of detection and is never fooled by noise, but it costs a vector for each group. So a level of the
//! hierarchy is taken only if it shortens the graph's description, and the spectrum is asked wherever it may know better.

use std::fmt;

use serde::Serialize;

use crate::component::{Component, Merged};
use crate::count::Count;
use crate::groups::Groups;
use crate::sketch::{MOST_GROUPS, Outliers, Wanted};
use crate::{Error, Method, Step};

/// The most groups that the spectrum is asked to add to those that are known, or to count in a graph with local structure.
/// Beyond a few, its eigenvalues there are a continuum.
const FEW_GROUPS: usize = 32;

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
pub enum Reason {
    /// That many eigenvalues are above the noise.
    AboveNoise,
    /// A level of the hierarchy stands out.
    StandsOut,
    /// None does, and this one has the best modularity.
    BestModularity,
    /// The resolution was given.
    Resolution,
    /// Clusters were split to the maximum size.
    MaxSize,
    /// Nothing is above the noise.
    NoGroups,
    /// The component is small, or is one of several that are each a mesh.
    Component,
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::AboveNoise => "that many groups stand above the noise of a random graph",
            Self::StandsOut => "these clusters are far harder to cut than to part from each other",
            Self::BestModularity => "no level stands out, and this one has the best modularity",
            Self::Resolution => "this level has the best modularity at the given resolution",
            Self::MaxSize => "larger clusters were split to the maximum size",
            Self::NoGroups => "no groups stand above the noise of a random graph",
            Self::Component => "the components are the plainest groups",
        })
    }
}

/// Groups, and why they would be chosen.
type Chosen = (Groups, Reason);

impl Component<'_> {
    /// `has_peers` says that other components make up a fair part of the graph.
    pub fn choose(&self, has_peers: bool) -> Result<Chosen, Error> {
        if self.options.resolution.is_some() {
            return Ok((self.refined(None)?, Reason::Resolution));
        }
        if self.options.method == Method::Bethe && !self.is_tree_like() {
            return self.by_count(Outliers::Faint);
        }

        // A large block model needs only a sketch.
        let probe = self.probe()?;
        let sketch =
            if probe.outliers == Outliers::Few { self.sketch(Wanted::About(probe.guess))? } else { None };
        let mut known = match sketch {
            Some(groups) if self.is_explained_by(&groups)? => return Ok((groups, Reason::AboveNoise)),
            _ if has_peers => Some((self.whole(), Reason::Component)),
            sketch => sketch.map(|groups| (groups, Reason::AboveNoise)),
        };

        if probe.outliers != Outliers::Faint {
            let (groups, reason) = self.best_level(has_peers)?;
            let is_real = self.saving(&groups) > known.as_ref().map_or(0.0, |known| self.saving(&known.0));
            let is_patchwork = has_peers && self.is_mesh_like();
            if reason == Reason::StandsOut
                && (is_real || known.as_ref().is_none_or(|known| known.0.k <= groups.k))
            {
                if groups.k >= MOST_GROUPS || self.is_explained_by(&groups)? {
                    return Ok((groups, reason));
                }
                known = Some((groups, reason));
            } else if (is_real || self.is_tree_like()) && !is_patchwork {
                // With more eigenvalues above the noise than clusters, the spectrum has no objection.
                let is_crowded = self.is_tree_like() || probe.at_least >= groups.k.min(MOST_GROUPS);
                return if is_crowded { Ok((groups, reason)) } else { self.or_fewer((groups, reason)) };
            }
        }

        // Groups may be too faint for merging.
        match known {
            Some(known) => self.or_finer(known),
            None => self.by_count(probe.outliers),
        }
    }

    /// The finest level that stands out, or else that of best modularity. A coarse level that saves less than that one
    /// would hide real groups, except in a mesh.
    fn best_level(&self, has_peers: bool) -> Result<Chosen, Error> {
        let Merged { hierarchy, standouts } = self.merged()?;
        let (modular, saving) =
            (hierarchy.at_scale(self.scale), |index: usize| hierarchy.levels[index].saving(self.noise));
        let hides_nothing =
            |index: usize| index <= modular || saving(index) >= saving(modular) || self.is_mesh_like();
        let (mut standout, mut coarser) = (None, has_peers.then(|| hierarchy.top()));
        for finer in standouts.iter().rev() {
            if finer.is_significant(hierarchy, coarser) {
                (standout, coarser) = (Some(finer), Some(&hierarchy.levels[finer.index]));
            }
        }
        let standout = standout.filter(|standout| hides_nothing(standout.index));
        Ok((
            self.refined(standout)?,
            if standout.is_some() { Reason::StandsOut } else { Reason::BestModularity },
        ))
    }

    /// A real level may still cut its groups into arbitrary parts. Then the spectrum counts fewer, which save more.
    fn or_fewer(&self, level: Chosen) -> Result<Chosen, Error> {
        if let Count::Exactly(subspace) = self.count(level.0.k.min(MOST_GROUPS))?
            && subspace.k > 1
        {
            let groups = self.proposed(self.counted(subspace)?, None);
            // Where both found the same groups, a block model holds, and it gives the better confidence.
            if self.saving(&groups) >= 0.99 * self.saving(&level.0) {
                return Ok((groups, Reason::AboveNoise));
            }
        }
        Ok(level)
    }

    /// Known groups give way only to a block model with more. Its eigenvalues end at a gap, and its groups are either too
    /// faint to save anything or leave nothing unexplained. The modes of a continuum are neither.
    fn or_finer(&self, known: Chosen) -> Result<Chosen, Error> {
        if !self.is_tree_like()
            && let Count::Exactly(subspace) = self.count(known.0.k + FEW_GROUPS)?
            && subspace.k > known.0.k
            && subspace.ends_at_a_gap()
        {
            let groups = self.proposed(self.counted(subspace)?, None);
            if self.saving(&groups) <= self.saving(&known.0) || self.is_explained_by(&groups)? {
                return Ok((groups, Reason::AboveNoise));
            }
        }
        Ok(known)
    }

    /// With nothing else to go by, k is the number of eigenvalues above the noise. A graph with local structure is no
    /// block model, so there the groups must also show a gap or save something.
    fn by_count(&self, outliers: Outliers) -> Result<Chosen, Error> {
        let is_local = outliers == Outliers::Local;
        match self.count(if is_local { FEW_GROUPS } else { MOST_GROUPS })? {
            Count::Exactly(subspace) if subspace.k <= 1 => return Ok((self.whole(), Reason::NoGroups)),
            Count::Exactly(subspace) => {
                let has_gap = subspace.ends_at_a_gap();
                let groups = self.proposed(self.counted(subspace)?, None);
                if !is_local || has_gap || self.saving(&groups) > 0.0 {
                    return Ok((groups, Reason::AboveNoise));
                }
            }
            // Sampling dissolves the clusters that are too many, but founds none.
            Count::Many(k) if !is_local => {
                let start = self.merged_into((2 * k).min(self.nodes.len()))?;
                return Ok((self.sampled(start, false)?, Reason::AboveNoise));
            }
            Count::Many(_) => {}
        }
        self.best_level(false)
    }

    fn count(&self, limit: usize) -> Result<Count, Error> {
        let count = self.noise_test().count(limit)?;
        let above_noise = match &count {
            Count::Exactly(subspace) => subspace.k,
            Count::Many(k) => *k,
        };
        self.recorder.record(Step::Count { above_noise, limit });
        Ok(count)
    }
}
