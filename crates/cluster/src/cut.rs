//! The clusters of a component when k is given.

use eigencut_eigen::Accuracy;
use eigencut_graph::Components;

use crate::component::{Component, Merged};
use crate::count::{Count, FEW_GROUPS, Subspace};
use crate::groups::{Basis, Groups};
use crate::merge::{Level, Rules, Standout};
use crate::refine::Shape;
use crate::sketch::{MOST_GROUPS, Outliers};
use crate::spectral::{LEAST_TAU, generous};
use crate::spectrum::{ANGLE, tie};
use crate::{Error, Method, Route};

/// The regularisations that are tried, in mean degrees, each with the share of the likelihood from merging that it must reach.
///
/// Merging fits the graph's noise too, so the least regularised eigenvectors are truer to the
/// groups even at a somewhat lower likelihood. If they fall further short, dangling trees have taken them, and the others
/// get no such credit.
const TRIALS: [(f64, f64); 3] = [(LEAST_TAU, 0.85), (0.3, 1.0), (1.0, 1.0)];

impl Component<'_> {
    /// They may be another number of real groups, which [`Self::resize`] then joins or cuts.
    pub fn cut(&self, k: usize) -> Result<Groups, Error> {
        if k == 1 {
            return Ok(self.whole());
        }
        if self.options.method != Method::Auto {
            return self.textbook(k);
        }
        if self.graph.kind().has_layers() {
            return Ok(self.by_layers(Some(k))?.0);
        }
        if let Some(groups) = self.by_sketch(k)? {
            return Ok(groups);
        }
        let outliers = self.probe()?.outliers;
        if outliers != Outliers::Faint
            && let Some(groups) = self.by_standout(k)?
            && (outliers == Outliers::Local || !self.is_blurred(&groups))
        {
            return Ok(groups);
        }

        // Many groups of a planted partition are found by sampling, at a cost that does not grow with k.
        if k > FEW_GROUPS && matches!(outliers, Outliers::Few | Outliers::Unclear) && self.is_planted(k)? {
            return self.completed(self.sampled(4 * k)?, k);
        }

        // Where merging finds real groups, eigenvectors are a luxury. Elsewhere they are the only way.
        let is_sound = match outliers {
            Outliers::Local | Outliers::Unclear => self.has_real_level()?,
            Outliers::Few => self.has_real_level()? && self.refined(None)?.k > 2 * k,
            Outliers::Faint => false,
        };
        match (is_sound, self.can_afford(generous(k))) {
            (true, true) => self.contest(k, Shape::Planted),
            (true, false) => self.merged_into(k),
            (false, _) if k > MOST_GROUPS => self.merged_into(k),
            (false, _) => {
                let subspace = self.noise_test().leading(k, Accuracy::Angle(ANGLE))?;
                // Where all else looks random, groups at the very edge of the noise still tilt the vectors there.
                let is_at_the_edge =
                    subspace.k == 1 && outliers == Outliers::Faint && self.is_large_enough_for_noise();
                if is_at_the_edge {
                    self.note(tie(&subspace.spectrum.values, k));
                } else if subspace.k < k {
                    return self.contest(k, Shape::Free);
                }
                self.counted(Subspace { k, ..subspace })
            }
        }
    }

    /// The coarsest level that stands out and has enough clusters, merged down to `k`.
    fn by_standout(&self, k: usize) -> Result<Option<Groups>, Error> {
        let Merged { hierarchy, standouts } = self.merged()?;
        // A level with just about k fair pieces is what was asked for, whatever lies within them.
        let fits = |level: &Level| level.len() <= 2 * k && level.entropy().exp() >= 0.5 * k.max(3) as f64;
        let is_apt = |standout: &&Standout| {
            standout.is_believable(hierarchy, k)
                && (fits(&hierarchy.levels[standout.index]) || !self.hides_groups(hierarchy, standout))
        };
        let standouts = || standouts.iter().filter(is_apt);
        // Refinement may set small groups free, so the finest is tried even if it has too few pieces.
        let has_enough = standouts().rfind(|standout| hierarchy.levels[standout.index].len() >= k);
        let Some(standout) = has_enough.or(standouts().next()) else { return Ok(None) };
        let groups = self.refined(Some(standout))?;
        (groups.k >= k).then(|| self.reduced(groups, k, standout.scale)).transpose()
    }

    /// Whether the edges between clusters go anywhere, and the clusters are real or too many for a solve.
    fn is_planted(&self, k: usize) -> Result<bool, Error> {
        Ok(self.level(&self.refined(None)?).is_flat(self.noise)
            && (self.has_real_level()?
                || k > MOST_GROUPS && matches!(self.count(FEW_GROUPS)?, Count::Many(_))))
    }

    /// Whether some level up to that of best modularity shortens the description.
    fn has_real_level(&self) -> Result<bool, Error> {
        let hierarchy = &self.merged()?.hierarchy;
        let levels = &hierarchy.levels[1..=hierarchy.at_scale(self.scale)];
        Ok(self.is_tree_like() || levels.iter().rev().any(|level| level.saving(self.noise) > 0.0))
    }

    /// Clusters from eigenvectors, unless those from merging are much likelier.
    fn contest(&self, k: usize, shape: Shape) -> Result<Groups, Error> {
        let merged = self.merged_into(k)?;
        let likelihood = |groups: &Groups| self.level(groups).likelihood(self.noise);
        for (tau, share) in TRIALS {
            let groups = self.proposed(self.regularized(k, tau, shape)?, Some(tau));
            if likelihood(&groups) >= share * likelihood(&merged) {
                return Ok(groups);
            }
        }
        Ok(merged)
    }

    /// `k` connected clusters from the hierarchy.
    fn merged_into(&self, k: usize) -> Result<Groups, Error> {
        let hierarchy = &self.merged()?.hierarchy;
        self.context.begin("refining", None);
        // Beyond the scale of best modularity, merging would favour one giant and a few whiskers.
        let scale = hierarchy.scale_for(k).min(self.scale);
        let labels = hierarchy.cut(k, &Rules::free(scale, self.options.seed), self.context)?;
        let Components { labels, sizes } = Components::within(&self.graph, &labels);
        let pieces = Groups::new(labels, sizes.len(), Route::Merging, Basis::Certain);
        // Where the scale itself gives about k clusters, and those are many, replicates need not have just as many.
        let basis = Basis::Merged { scale, keeps_count: scale == self.scale || k <= FEW_GROUPS };
        Ok(self.proposed(Groups { basis, ..self.reduced(pieces, k, scale)? }, None))
    }

    fn reduced(&self, mut groups: Groups, k: usize, scale: f64) -> Result<Groups, Error> {
        self.merge_down(&mut groups, k, scale)?;
        Ok(Groups { basis: Basis::Merged { scale, keeps_count: true }, ..groups })
    }

    /// Sampled groups as `k` clusters. A few that are missing are made of the least certain nodes, one each.
    fn completed(&self, mut groups: Groups, k: usize) -> Result<Groups, Error> {
        match &groups.basis {
            _ if groups.k >= k => self.merge_down(&mut groups, k, self.scale)?,
            Basis::Samples(frequencies) if 2 * groups.k >= k => {
                let (mut labels, mut sizes) = (groups.labels.clone(), self.level(&groups).sizes.to_vec());
                let mut nodes = Vec::from_iter(0..labels.len());
                nodes.sort_by(|&a, &b| frequencies[a].total_cmp(&frequencies[b]));
                nodes.retain(|&node| {
                    sizes[labels[node] as usize] -= 1;
                    sizes[labels[node] as usize] > 0
                });
                nodes.into_iter().zip(groups.k..k).for_each(|(node, label)| labels[node] = label as u32);
                groups.relabel(labels, k);
            }
            _ => return self.merged_into(k),
        }
        Ok(groups)
    }
}
