//! A hierarchy of ever coarser graphs, made by merging neighbours.
//!
//! It is the Louvain method with a resolution that starts high and falls from level to level. So each level is near the
//! best modularity at a scale of its own, and small groups form before any two of them are merged. Time and memory
//! follow the edges, whatever the number of clusters.

mod level;
mod separation;

use eigencut_graph::{Components, Graph};
use eigencut_runtime::{Context, Stopped};
use rayon::prelude::*;

use crate::UNASSIGNED;
use crate::labels::compose;
use eigencut_runtime::keyed_bits;

use crate::model::join::{self, Partners};
use crate::refine::{Clusters, Modularity};

pub use self::level::Level;
pub use self::separation::{Standout, is_of_strips, standouts, swallows_groups};

/// The most rounds of moves on a level. Few are needed on the way up, since the way down mends what they leave.
const ROUNDS_UP: usize = 2;
const ROUNDS_DOWN: usize = 8;
/// The first scale, in squared degrees. A clique of degree d holds together from d², and two that share an edge merge
/// from d⁴.
const FIRST_SCALE: f64 = 4.0;
/// The factor from one scale to the next: long while levels are dear, and short once they are cheap.
const LONG_STEP: f64 = 16.0;
const SHORT_STEP: f64 = 4.0;

/// How to merge.
#[derive(Clone, Copy)]
pub struct Rules {
    /// Modularity's 2m/γ.
    pub scale: f64,
    /// The most nodes in a piece.
    pub max_size: u32,
    pub seed: u64,
}

impl Rules {
    /// Without a limit on the size.
    pub fn free(scale: f64, seed: u64) -> Self {
        Self { scale, max_size: u32::MAX, seed }
    }

    /// See [`Clusters::improve`].
    fn improve(
        &self,
        clusters: &mut Clusters,
        level: &Level,
        due: Vec<bool>,
        rounds: usize,
        context: &Context,
    ) -> Result<Vec<bool>, Stopped> {
        let Self { scale, seed, .. } = *self;
        match level.tilts.is_empty() {
            true => clusters.improve(level, due, &Modularity::<false> { scale }, rounds, seed, context),
            false => clusters.improve(level, due, &Modularity::<true> { scale }, rounds, seed, context),
        }
    }
}

/// Levels from the finest up.
pub struct Hierarchy {
    pub levels: Vec<Level>,
    /// The scale at which each level was merged. The finest has 0.
    pub scales: Vec<f64>,
    /// For each level but the last, the piece of the next one that each of its pieces is in.
    pub parents: Vec<Vec<u32>>,
}

impl Hierarchy {
    /// About the bytes that the hierarchy of a graph takes.
    pub fn memory(graph: &Graph) -> u64 {
        (64 * graph.node_count() + 8 * graph.targets().len()) as u64
    }

    /// Merges until no move gains at the scale of `rules`.
    pub fn new(finest: Level, rules: &Rules, context: &Context) -> Result<Self, Stopped> {
        Self::from_scale(finest, None, rules, context)
    }

    /// The same from a `first` scale, if one is known.
    fn from_scale(
        finest: Level,
        first: Option<f64>,
        rules: &Rules,
        context: &Context,
    ) -> Result<Self, Stopped> {
        let mut scale =
            rules.scale.min(first.unwrap_or_else(|| FIRST_SCALE * finest.squared_degree(context).max(1.0)));
        let mut hierarchy = Self { levels: vec![finest], scales: vec![0.0], parents: Vec::new() };
        loop {
            let has_merged = hierarchy.merge(&Rules { scale, ..*rules }, context)?;
            if scale == rules.scale && !has_merged {
                return Ok(hierarchy);
            }
            let is_dear = 8 * hierarchy.top().graph.arc_count() > hierarchy.levels[0].graph.arc_count();
            let needs_another_turn = has_merged && separation::is_emerging(hierarchy.top());
            if !needs_another_turn {
                scale = rules.scale.min(scale * if is_dear { LONG_STEP } else { SHORT_STEP });
            }
        }
    }

    /// The hierarchy within clusters. No edge between two of them is in it, but all count in the volumes. Nodes without
    /// a cluster stay single. It starts at the `first` scale, if one is known.
    pub fn within(
        finest: &Level,
        labels: &[u32],
        first: Option<f64>,
        rules: &Rules,
        context: &Context,
    ) -> Result<Self, Stopped> {
        let is_inside =
            |u: u32, v: u32| labels[u as usize] == labels[v as usize] && labels[u as usize] != UNASSIGNED;
        Self::from_scale(
            Level { graph: finest.graph.with_edges(is_inside), ..finest.clone() },
            first,
            rules,
            context,
        )
    }

    /// Goes on from `scale`, doubling it, until each component is one piece, or only enemies are left.
    pub fn complete(&mut self, mut scale: f64, seed: u64, context: &Context) -> Result<(), Stopped> {
        while self.top().graph.arc_count() > 0 && scale < f64::MAX {
            let top @ Level { graph, volumes, .. } = self.top();
            let merges_from = |a: usize| {
                let friends = graph
                    .edges(a)
                    .map(move |(b, weight)| (b, top.net(a, b, weight)))
                    .filter(|edge| edge.1 > 0.0);
                friends.map(move |(b, weight)| volumes[a] * volumes[b] / weight)
            };
            let soonest = (0..volumes.len()).flat_map(merges_from).fold(f64::MAX, f64::min);
            scale = (2.0 * scale).max(1.01 * soonest).min(f64::MAX);
            self.merge(&Rules::free(scale, seed), context)?;
        }
        Ok(())
    }

    /// Adds a level if any pieces merge under these rules. Returns whether they did.
    fn merge(&mut self, rules: &Rules, context: &Context) -> Result<bool, Stopped> {
        let (top, rules) = (self.top(), Rules { seed: keyed_bits(rules.seed, self.levels.len()), ..*rules });
        let mut clusters = Clusters::singletons(top, top.len(), rules.max_size);
        rules.improve(&mut clusters, top, vec![true; top.len()], ROUNDS_UP, context)?;
        let ((labels, count), before) = (clusters.numbered(), top.len());
        if count < before {
            self.levels.push(top.merged_at(rules.scale, &labels, count));
            self.scales.push(rules.scale);
            self.parents.push(labels);
        }
        Ok(count < before)
    }

    pub fn top(&self) -> &Level {
        &self.levels[self.parents.len()]
    }

    /// The coarsest level that was merged at no more than this scale.
    pub fn at_scale(&self, scale: f64) -> usize {
        self.scales.partition_point(|&own| own <= scale) - 1
    }

    /// For each piece of the finest level, the piece of level `index` that it is in.
    pub fn labels(&self, index: usize) -> Vec<u32> {
        let own = (0..self.levels[index].len() as u32).collect();
        self.parents[..index].iter().rfold(own, |labels, parents| compose(parents, &labels))
    }

    /// The pieces of level `index` as clusters, refined and connected, and their number.
    pub fn partition(
        &self,
        index: usize,
        rules: &Rules,
        context: &Context,
    ) -> Result<(Vec<u32>, usize), Stopped> {
        let pieces = Clusters::singletons(&self.levels[index], self.levels[0].len(), rules.max_size);
        let clusters = self.refine(index, pieces, rules, context)?;
        let Components { labels, sizes } = Components::within(&self.levels[0].graph, &clusters.labels);
        Ok((labels, sizes.len()))
    }

    /// The coarsest level that has at least `k` pieces.
    pub fn with_pieces(&self, k: usize) -> usize {
        self.levels.partition_point(|level| level.len() >= k) - 1
    }

    /// About the scale at which there would be `k` pieces, between those of the levels with more and with fewer.
    pub fn scale_for(&self, k: usize) -> f64 {
        let index = self.with_pieces(k);
        let Some(&next) = self.scales.get(index + 1) else { return self.scales[index] };
        let [more, fewer] = [index, index + 1].map(|index| self.levels[index].len() as f64);
        next * (self.scales[index].max(next / LONG_STEP) / next)
            .powf((k as f64 / fewer).ln() / (more / fewer).ln())
    }

    /// Labels for `k` clusters, merged from a level that has enough pieces and is within the scale, and refined.
    pub fn cut(&self, k: usize, rules: &Rules, context: &Context) -> Result<Vec<u32>, Stopped> {
        let index = self.with_pieces(k).min(self.at_scale(rules.scale));
        let level = &self.levels[index];
        let joined =
            join::down_to(level.counts().with_volumes(&level.volumes), k, Partners::Neighbors, context)?;
        Ok(self.refine(index, Clusters::fixed(level, joined.parents, k), rules, context)?.numbered().0)
    }

    /// Carries clusters of level `index` down to the finest, and improves them on every level.
    fn refine(
        &self,
        index: usize,
        mut clusters: Clusters,
        rules: &Rules,
        context: &Context,
    ) -> Result<Clusters, Stopped> {
        let mut due = vec![true; self.levels[index].len()];
        for (level, parents) in self.levels[1..=index].iter().zip(&self.parents).rev() {
            let on_border = rules.improve(&mut clusters, level, due, ROUNDS_DOWN, context)?;
            due =
                parents.par_iter().with_min_len(1 << 14).map(|&parent| on_border[parent as usize]).collect();
            clusters = clusters.descend(parents);
        }
        rules.improve(&mut clusters, &self.levels[0], due, ROUNDS_DOWN, context)?;
        Ok(clusters)
    }
}
