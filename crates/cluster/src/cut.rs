//! The clusters of a component when k is given.

use eigencut_eigen::Accuracy;
use eigencut_graph::Components;

use crate::component::{Component, Merged};
use crate::groups::{Basis, Groups};
use crate::merge::{Rules, Standout, reduce};
use crate::refine::{Shape, sample};
use crate::sketch::{self, MOST_GROUPS, Outliers, Wanted};
use crate::spectral::generous;
use crate::spectrum::ANGLE;
use crate::{Error, Method, Route};

/// The work that may go into a solve which could only improve on a sound partition: arcs times vectors, with a node's
/// dense algebra counted as 8 arcs. It takes about a second. This is the one place where size matters.
const BUDGET: usize = 40_000_000;
/// The regularisations that are tried, in mean degrees, each with the share of the likelihood from merging that it must reach.
///
/// The least keeps groups of low degree in view. Merging fits the graph's noise too, so those eigenvectors are truer to the
/// groups even at a somewhat lower likelihood. If they fall further short, dangling trees have taken them, and the others
/// get no such credit.
const TRIALS: [(f64, f64); 3] = [(0.03, 0.85), (0.3, 1.0), (1.0, 1.0)];

impl Component<'_> {
    pub fn cut(&self, k: usize) -> Result<Groups, Error> {
        if k == 1 {
            return Ok(self.whole());
        }
        if self.options.method != Method::Auto {
            return self.textbook(k);
        }
        // The probe spares a sketch that would fail. That pays where the sketch's rows are wider than the graph's.
        let is_wide = sketch::width(k) * self.nodes.len() > self.graph.arc_count();
        if k <= MOST_GROUPS
            && (!is_wide || self.probe()?.outliers == Outliers::Few)
            && let Some(groups) = self.sketch(Wanted::Exactly(k))?
        {
            return Ok(groups);
        }
        let outliers = self.probe()?.outliers;
        if outliers != Outliers::Faint
            && let Some(groups) = self.from_standout(k)?
        {
            return Ok(groups);
        }

        // Where merging finds real groups, eigenvectors are a luxury. Elsewhere they are the only way.
        let is_sound = matches!(outliers, Outliers::Local | Outliers::Unclear) && self.has_real_level()?;
        let is_affordable = (self.graph.arc_count() + 8 * self.nodes.len()) * generous(k) <= BUDGET;
        match (is_sound, is_affordable) {
            (true, true) => self.contest(k, Shape::Planted),
            (true, false) => self.merged_into(k),
            (false, _) if k > MOST_GROUPS => self.sampled(self.merged_into(k)?, true),
            (false, _) => {
                let subspace = self.noise_test().leading(k, Accuracy::Angle(ANGLE))?;
                if subspace.k == k { self.counted(subspace) } else { self.contest(k, Shape::Free) }
            }
        }
    }

    /// The coarsest level that stands out and has enough clusters, merged down to `k`.
    fn from_standout(&self, k: usize) -> Result<Option<Groups>, Error> {
        let Merged { hierarchy, standouts } = self.merged()?;
        // The given k makes a level of that many believable, unless it is so lopsided that its cuts count for little.
        let is_believable = |standout: &&Standout| {
            standout.is_significant(hierarchy, None)
                || hierarchy.levels[standout.index].entropy().exp() >= 0.5 * k.max(4) as f64
        };
        let standouts = || standouts.iter().filter(is_believable);
        // Refinement may set small groups free, so the finest is tried even if it has too few pieces.
        let has_enough = standouts().rfind(|standout| hierarchy.levels[standout.index].len() >= k);
        let Some(standout) = has_enough.or(standouts().next()) else { return Ok(None) };
        let groups = self.refined(Some(standout))?;
        (groups.k >= k).then(|| self.reduced(groups, k, standout.scale)).transpose()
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
    pub fn merged_into(&self, k: usize) -> Result<Groups, Error> {
        let hierarchy = &self.merged()?.hierarchy;
        self.context.begin("refining", None);
        // Beyond the scale of best modularity, merging would favour one giant and a few whiskers.
        let scale = hierarchy
            .scales
            .get(hierarchy.with_pieces(k) + 1)
            .map_or(self.scale, |&next| next.min(self.scale));
        let labels = hierarchy.cut(k, &Rules::free(scale, self.options.seed), self.context)?;
        let Components { labels, sizes } = Components::within(&self.graph, &labels);
        let pieces = Groups::new(labels, sizes.len(), Route::Merging, Basis::Certain);
        Ok(self.proposed(self.reduced(pieces, k, scale)?, None))
    }

    fn reduced(&self, mut groups: Groups, k: usize, scale: f64) -> Result<Groups, Error> {
        let parents = reduce(self.level(&groups), k, scale, self.context)?;
        groups.merge(&parents, k);
        Ok(Groups { basis: Basis::Merged { scale, keeps_count: true }, ..groups })
    }

    /// Each node's most frequent cluster in samples from the posterior that start at these groups.
    pub fn sampled(&self, start: Groups, keeps_count: bool) -> Result<Groups, Error> {
        let Self { noise, options, context, .. } = *self;
        let (labels, k, frequencies) =
            sample(self.finest(), start.labels, start.k, keeps_count, noise, options.seed, context)?;
        Ok(self.proposed(Groups::new(labels, k, Route::Sampling, Basis::Samples(frequencies)), None))
    }
}
