//! Choosing k where a block model may hold, by counting eigenvalues above the noise or by sampling.

use crate::choose::Chosen;
use crate::component::{Component, Merged};
use crate::count::{Count, FEW_GROUPS};
use crate::groups::Groups;
use crate::sketch::{MOST_GROUPS, Outliers, Probe};
use crate::spectral::LEAST_TAU;
use crate::{Error, Reason};

/// A group of over this share of the others' degree has noise like theirs, and the count would have seen it.
const SPARSER: f64 = 0.6;
/// So many cuts do not all stand out by chance.
const MANY_CUTS: usize = 4;
/// Sampling costs about as much as a solve for this many vectors.
const SAMPLING: usize = 100;

impl Component<'_> {
    /// Modularity lumps small groups and cuts large ones. Where a block model holds, fitting it does neither, and saves more.
    pub fn or_block_model(&self, level: Chosen, probe: Probe) -> Result<Chosen, Error> {
        let k = level.0.k;
        // With more eigenvalues above the noise than clusters, the spectrum has no objection.
        let is_crowded = probe.at_least >= k.min(MOST_GROUPS);
        let groups = if self.is_tree_like() {
            return Ok(level);
        } else if self.level(&level.0).is_flat(self.noise) {
            self.counted_or_planted(k)?
        } else if !is_crowded
            && let Count::Exactly(subspace) = self.count(k.clamp(FEW_GROUPS, MOST_GROUPS))?
            // Local structure makes a continuum of eigenvalues, and its modes are no further groups.
            && subspace.k > 1
            && (subspace.k <= k || probe.outliers != Outliers::Local || subspace.spectrum.has_gap_after(subspace.k))
        {
            self.or_sparser(self.proposed(self.counted(subspace)?, None))?
        } else {
            return Ok(level);
        };
        // Where both found the same groups, the model gives the better confidence.
        Ok(if self.saves_more(&level.0, &groups) { level } else { (groups, Reason::AboveNoise) })
    }

    /// Known groups give way only to a block model with more. Its eigenvalues end at a gap, and its groups are either too
    /// faint to save anything or leave nothing unexplained. The modes of a continuum are neither.
    pub fn or_finer(&self, known: Chosen) -> Result<Chosen, Error> {
        if !self.is_tree_like()
            && let Count::Exactly(subspace) = self.count(known.0.k + FEW_GROUPS)?
            && subspace.k > known.0.k
            && subspace.spectrum.has_gap_after(subspace.k)
        {
            let groups = self.proposed(self.counted(subspace)?, None);
            if self.saving(&groups) <= self.saving(&known.0) || self.is_explained_by(&groups)? {
                return Ok((groups, Reason::AboveNoise));
            }
        }
        let k = known.0.k;
        let groups = self.or_sparser(known.0)?;
        let reason = if groups.k > k { Reason::AboveNoise } else { known.1 };
        Ok((groups, reason))
    }

    /// With nothing else to go by, k is the number of eigenvalues above the noise. A graph with local structure is no
    /// block model, so there the groups must also show a gap or save something.
    pub fn by_count(&self, outliers: Outliers) -> Result<Chosen, Error> {
        let is_local = outliers == Outliers::Local;
        match self.count(if outliers == Outliers::Faint { MOST_GROUPS } else { FEW_GROUPS })? {
            Count::Exactly(subspace) if subspace.k <= 1 => return self.none_above_noise(),
            Count::Exactly(subspace) => {
                let has_gap = subspace.spectrum.has_gap_after(subspace.k);
                let groups = self.proposed(self.counted(subspace)?, None);
                if !is_local || has_gap || self.is_real(&groups) {
                    return Ok((self.or_sparser(groups)?, Reason::AboveNoise));
                }
            }
            Count::Many(k) if !is_local => return Ok((self.planted(k)?, Reason::AboveNoise)),
            Count::Many(_) => {}
        }
        self.best_level(false)
    }

    /// Near the limit of detection, sampling may lose a group that the spectrum sees. But the spectrum misses small ones.
    fn counted_or_planted(&self, at_least: usize) -> Result<Groups, Error> {
        let limit =
            if self.can_afford(2 * at_least) { 2 * at_least } else { 0 }.clamp(FEW_GROUPS, MOST_GROUPS);
        let counted = match self.count(limit)? {
            Count::Exactly(subspace) if subspace.k > 1 => self.proposed(self.counted(subspace)?, None),
            _ => return self.planted(at_least),
        };
        if !self.can_afford(SAMPLING) && self.is_explained_by(&counted)? {
            return Ok(counted);
        }
        let planted = self.planted(at_least)?;
        Ok(if self.saving(&planted) > self.saving(&counted) { planted } else { counted })
    }

    /// The groups of a planted partition that has `at_least` some number. Both modularity and the count find several times
    /// too few where groups are small or faint, and so does the level that saves most.
    fn planted(&self, at_least: usize) -> Result<Groups, Error> {
        let levels = &self.merged()?.hierarchy.levels[1..];
        let best = &levels[crate::argmax(levels.iter().map(|level| level.saving(self.noise)))];
        self.sampled(8 * at_least.max(best.len()))
    }

    /// The count misses small cliques, which a level shows, and groups of low degree.
    fn none_above_noise(&self) -> Result<Chosen, Error> {
        if let Some(Merged { hierarchy, standouts }) = self.merged.get()
            && let Some(standout) =
                standouts.iter().find(|standout| standout.is_believable(hierarchy, 2 * MANY_CUTS))
        {
            return Ok((self.refined(Some(standout))?, Reason::StandsOut));
        }
        let groups = self.or_sparser(self.whole())?;
        let reason = if groups.k > 1 { Reason::AboveNoise } else { Reason::NoGroups };
        Ok((groups, reason))
    }

    /// The noise of dense groups hides those of low degree from the count, but not from the walk. So while something is
    /// unexplained, the walk's eigenvectors may add a cluster that is much sparser than the others, and saves more.
    pub fn or_sparser(&self, mut groups: Groups) -> Result<Groups, Error> {
        let has_outliers = self.probe.get().is_some_and(|probe| probe.outliers == Outliers::Few);
        let least_degree = |groups: &Groups| self.level(groups).least_degree();
        while has_outliers
            && (groups.k == 1 || self.can_afford(groups.k + 3))
            && !self.is_explained_by(&groups)?
        {
            let finer = self.proposed(self.by_walk(groups.k + 1)?, Some(LEAST_TAU));
            let is_sparser = least_degree(&finer) < SPARSER * least_degree(&groups);
            if !(is_sparser && self.saving(&finer) > self.saving(&groups) && self.is_real(&finer)) {
                break;
            }
            groups = finer;
        }
        Ok(groups)
    }
}
