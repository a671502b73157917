//! The clusters of a component when k is not given.
//!
//! Merging sees groups whose members share neighbours, but also makes groups of mere noise. The spectrum sees groups down
//! to the limit of detection and is never fooled by noise, but it costs a vector for each group. So a level of the
//! hierarchy is taken only if it shortens the graph's description, and the spectrum is asked wherever it may know better.

use crate::component::{Component, Merged};
use crate::count::FEW_GROUPS;
use crate::groups::Groups;
use crate::sketch::{MOST_GROUPS, Outliers, Wanted};
use crate::weights::is_transitive;
use crate::{Error, Method, Reason};

/// The least ratio of two successive eigenvalues of the Laplacian that ends the groups. From the third on, those of a path, a
/// plane or a Gaussian cloud grow by 2.25 at most. The second tells nothing, since a path has 4 there.
const GAP: f64 = 3.0;
/// A few small clumps make a gap too. So groups must have the entropy of this share of as many equal ones.
const EVEN: f64 = 0.7;

/// Groups, and why they would be chosen.
pub type Chosen = (Groups, Reason);

impl Component<'_> {
    /// `has_peers` says that other components make up a fair part of the graph.
    pub fn choose(&self, has_peers: bool) -> Result<Chosen, Error> {
        if self.graph.kind().has_layers() {
            return self.by_layers(None);
        }
        if self.options.resolution.is_some() {
            return Ok((self.refined(None)?, Reason::Resolution));
        }
        if self.options.method == Method::Bethe && !self.is_tree_like() {
            return self.by_count(Outliers::Faint);
        }

        // A large block model needs only a sketch.
        let (mut sketch, probe) = (self.sketch(Wanted::Few)?, self.probe()?);
        if sketch.is_none() && probe.has_groups() && self.is_worth_sketching(probe.guess) {
            sketch = self.sketch(Wanted::About(probe.guess))?;
        }
        if !has_peers && let Some(groups) = self.sketch_faint(None)? {
            return Ok((self.or_sparser(groups)?, Reason::AboveNoise));
        }
        let mut known = match sketch {
            Some(groups) if self.is_explained_by(&groups)? => return Ok((groups, Reason::AboveNoise)),
            _ if has_peers => Some((self.whole(), Reason::Component)),
            sketch => sketch.map(|groups| (groups, Reason::AboveNoise)),
        };

        if probe.outliers != Outliers::Faint {
            let (groups, reason) = self.best_level(has_peers)?;
            let is_real = self.is_real(&groups)
                && known.as_ref().is_none_or(|known| self.saves_more(&groups, &known.0));
            if reason == Reason::BestModularity
                && let Some(groups) = self.at_gap(&groups)?
            {
                return Ok((groups, Reason::Gap));
            }
            let hierarchy = &self.merged()?.hierarchy;
            let is_patchwork = has_peers && self.is_patchwork(hierarchy, hierarchy.parents.len());
            if reason == Reason::StandsOut
                && !(is_real && self.is_blurred(&groups))
                && (is_real || known.as_ref().is_none_or(|known| known.0.k <= groups.k))
            {
                let is_final = groups.k >= MOST_GROUPS
                    || groups.k > FEW_GROUPS && !self.can_afford(groups.k + FEW_GROUPS);
                if is_final || self.is_explained_by(&groups)? {
                    return Ok((groups, reason));
                }
                known = Some((groups, reason));
            } else if (is_real || self.is_tree_like()) && !is_patchwork {
                return self.or_block_model((groups, reason), probe);
            }
        }

        // Groups may be too faint for merging.
        match known {
            Some(known) if self.is_of_nearest_neighbors() && !self.can_afford(2 * FEW_GROUPS) => Ok(known),
            Some(known) => self.or_finer(known),
            None => self.by_count(probe.outliers),
        }
    }

    /// In a kernel, modularity cuts clouds of points that overlap into `patches`. The walk between those shows the clouds.
    fn at_gap(&self, patches: &Groups) -> Result<Option<Groups>, Error> {
        if !self.is_kernel() {
            return Ok(None);
        }
        let rates = Vec::from_iter(self.walk_between(patches)?.0.values.iter().map(|value| 1.0 - value));
        let Some(k) = (3..rates.len()).rfind(|&k| rates[k] > GAP * rates[k - 1]) else { return Ok(None) };
        if !is_transitive(&self.graph, self.context) {
            return Ok(None);
        }
        Ok(Some(self.cut(k)?).filter(|groups| self.level(groups).entropy().exp() >= EVEN * k as f64))
    }

    /// The finest level that stands out, or else that of best modularity.
    pub fn best_level(&self, has_peers: bool) -> Result<Chosen, Error> {
        let Merged { hierarchy, standouts } = self.merged()?;
        let (mut standout, mut coarser) = (None, has_peers.then(|| hierarchy.top()));
        for finer in standouts.iter().rev() {
            if finer.is_significant(hierarchy, coarser) {
                (standout, coarser) = (Some(finer), Some(&hierarchy.levels[finer.index]));
            }
        }
        let standout = standout.filter(|standout| !self.hides_groups(hierarchy, standout));
        Ok((
            self.refined(standout)?,
            if standout.is_some() { Reason::StandsOut } else { Reason::BestModularity },
        ))
    }
}
