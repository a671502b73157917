//! Groups that are drawn from a component's hierarchy of merges, and merged further.

use crate::component::Component;
use crate::groups::{Basis, Groups};
use crate::merge::{Hierarchy, Rules, Standout, absorb_tails, part_lumps, reduce, swallows_groups};
use crate::refine::{Consensus, sample};
use crate::{Error, Route, Step};

impl Component<'_> {
    /// The level that stands out, or without one the level of best modularity, refined.
    pub fn refined(&self, standout: Option<&Standout>) -> Result<Groups, Error> {
        let hierarchy = &self.merged()?.hierarchy;
        self.context.begin("refining", None);
        let scale = standout.map_or(self.scale, |standout| standout.scale);
        let index = standout.map_or(hierarchy.at_scale(scale), |standout| standout.index);
        let rules = Rules::free(scale, self.options.seed);
        let (labels, k) = hierarchy.partition(index, &rules, self.context)?;
        let mut groups = Groups::new(labels, k, Route::Merging, Basis::Merged { scale, keeps_count: false });
        if standout.is_none() {
            self.merge_further(&mut groups, scale)?;
        }
        if self.options.resolution.is_none() {
            let (parents, k) = absorb_tails(self.level(&groups), scale.min(self.graph.arc_count() as f64));
            groups.merge(&parents, k);
        }
        // In a kernel, a cluster of low degree is a thin cloud of points, whose clumps are chance.
        if standout.is_some()
            && !self.is_kernel()
            && let Some((labels, k)) =
                part_lumps(self.finest(), &groups.labels, groups.k, &rules, self.context)?
        {
            groups.relabel(labels, k);
        }
        self.recorder.record(Step::Level {
            k: groups.k,
            resolution: self.options.resolution.unwrap_or(1.0) * self.scale / scale,
            separation: standout.map(|standout| standout.separation),
            saving: self.saving(&groups),
        });
        Ok(groups)
    }

    /// Merges whole groups, as long as that gains at this scale.
    fn merge_further(&self, groups: &mut Groups, scale: f64) -> Result<(), Error> {
        let rules = Rules::free(scale, self.options.seed);
        let above = Hierarchy::new(self.level(groups).clone(), &rules, self.context)?;
        let (parents, k) = above.partition(above.parents.len(), &rules, self.context)?;
        groups.merge(&parents, k);
        Ok(())
    }

    /// Merges whole groups until `k` are left.
    pub fn merge_down(&self, groups: &mut Groups, k: usize, scale: f64) -> Result<(), Error> {
        groups.merge(&reduce(self.level(groups), k, scale, self.context)?, k);
        Ok(())
    }

    /// A level that is coarser than that of best modularity and saves less hides real groups, except in a mesh.
    pub fn hides_groups(&self, hierarchy: &Hierarchy, &Standout { index, .. }: &Standout) -> bool {
        let (modular, saving) =
            (hierarchy.at_scale(self.scale), |index: usize| hierarchy.levels[index].saving(self.noise));
        index > modular && saving(index) < saving(modular) && !self.is_patchwork(hierarchy, index)
    }

    /// Whether the pieces of level `index` are patches of a mesh, within which no clusters are groups.
    pub fn is_patchwork(&self, hierarchy: &Hierarchy, index: usize) -> bool {
        self.is_mesh_like() && !swallows_groups(hierarchy, hierarchy.at_scale(self.scale), index)
    }

    /// The groups of a planted partition, by sampling from about this many `pieces`, which should be too many.
    pub fn sampled(&self, pieces: usize) -> Result<Groups, Error> {
        let Self { noise, options, context, .. } = *self;
        let hierarchy = &self.merged()?.hierarchy;
        let pieces = pieces.min(hierarchy.levels[1].len());
        let (index, scale) = (hierarchy.with_pieces(pieces), hierarchy.scale_for(pieces));
        let (labels, k) = hierarchy.partition(index, &Rules::free(scale, options.seed), context)?;
        let Consensus { labels, k, frequencies } =
            sample(self.finest(), labels, k, noise, options.seed, context)?;
        let mut groups = Groups::new(labels, k, Route::Sampling, Basis::Samples(frequencies));
        // Single moves seldom join two halves of one group.
        let scale = self.level(&groups).fitted_scale();
        self.merge_further(&mut groups, scale)?;
        Ok(self.proposed(groups, None))
    }
}
