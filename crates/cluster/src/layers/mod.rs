//! The clusters of a directed or signed component.
//!
//! The steps are the usual ones, with an operator and a block model that see both layers. Merging sees only *ties*: edges
//! without their directions, or the positive ones. Real networks need it all the same, so there the two compete.

mod correlations;
mod evidence;
mod subspace;

use eigencut_graph::{Components, Kind};

use crate::assign::assign;
use crate::choose::Chosen;
use crate::component::Component;
use crate::count::FEW_GROUPS;
use crate::fit_layers::{Size, fit_layers};
use crate::groups::{Basis, Groups};
use crate::pipeline::by_components;
use crate::refine::{Shape, climb};
use crate::sketch::{MOST_GROUPS, Outliers, Wanted};
use crate::{Error, Finding, Options, Reason, Route, UNASSIGNED, argmax};
use eigencut_runtime::keyed_bits;

/// In any real network, some nodes mostly send and others mostly receive. Such roles take the place of communities only if
/// they save this many times as much.
const ROLES: f64 = 2.0;
/// The orders of moves that are tried in a small graph.
const ORDERS: usize = 16;

impl Component<'_> {
    /// With `k`, there are just so many.
    pub fn by_layers(&self, k: Option<usize>) -> Result<Chosen, Error> {
        let Self { graph, options, .. } = self;
        if options.resolution.is_some() || options.max_size.is_some() || k > Some(MOST_GROUPS) {
            return self.by_ties(k);
        }
        if self.holds_correlations() {
            return self.by_correlations(k);
        }
        if let Some(groups) = self.sketch_layers(k)? {
            return Ok((groups, Reason::AboveNoise));
        }
        let is_real_network = matches!(self.probe()?.outliers, Outliers::Local | Outliers::Unclear);
        if is_real_network && !self.can_afford(k.map_or(FEW_GROUPS, |k| 2 * k)) {
            return self.by_ties(k);
        }

        let has_rival = is_real_network || self.can_afford(MOST_GROUPS);
        let Some(space) = self.layered_subspace(k)? else {
            return match (graph.kind(), has_rival) {
                (Kind::Directed, _) => self.by_ties(k),
                (_, true) => self.camps_of_ties(),
                (_, false) => Ok((self.whole(), Reason::NoGroups)),
            };
        };
        let size = k.map_or(Size::Between(space.least, space.embedding.rows.width() + 1), Size::Exactly);
        let fit =
            fit_layers(graph, &space.embedding.coordinates(), size, self.noise, options.seed, self.context)?;
        let mut groups = Groups::fitted(fit, Route::Eigenvectors);
        let is_block_model =
            !space.is_noise && groups.k > 1 && (!has_rival || self.is_block_model(&groups)?);
        if !is_block_model && graph.kind() == Kind::Signed {
            let k = k.unwrap_or(space.least);
            groups = self.as_camps(
                assign(&space.embedding, self.nodes.len(), k, options.seed, self.context),
                k,
                groups.route,
            )?;
        }
        let (is_noise, groups) = (space.is_noise, self.proposed(self.described(groups, space), None));
        if is_block_model || !has_rival {
            return Ok((self.doubted(groups, is_noise), Reason::AboveNoise));
        }
        let (ties, is_directed) = (self.by_ties(k)?, graph.kind() == Kind::Directed);
        let ties_win = match k {
            _ if is_directed => ROLES * self.saving(&ties.0) > self.saving(&groups).max(0.0),
            Some(_) => {
                self.layered_likelihood(&ties.0) > self.layered_likelihood(&groups)
                    && (is_noise || self.saving(&ties.0) > 0.0)
            }
            None => self.saving(&ties.0) > self.saving(&groups).max(0.0),
        };
        let (groups, reason) = if ties_win { ties } else { (groups, Reason::AboveNoise) };
        Ok((self.doubted(groups, is_noise), reason))
    }

    /// The groups of a large block model.
    fn sketch_layers(&self, k: Option<usize>) -> Result<Option<Groups>, Error> {
        let (mut sketch, probe) = (self.sketch(k.map_or(Wanted::Few, Wanted::UpTo))?, self.probe()?);
        if sketch.is_none() && k.is_none() && probe.has_groups() {
            sketch = self.sketch(Wanted::About(probe.guess))?;
        }
        Ok(match sketch {
            Some(groups) if self.is_block_model(&groups)? => Some(groups),
            _ => self.sketch_faint(k)?.filter(|groups| k.is_none_or(|k| k == groups.k)),
        })
    }

    /// Camps that are too small to show above the noise may still save something.
    fn camps_of_ties(&self) -> Result<Chosen, Error> {
        let camps = self.by_ties(None)?;
        Ok(if self.saving(&camps.0) > 0.0 { camps } else { (self.whole(), Reason::NoGroups) })
    }

    /// Moves nodes toward their friends and away from their enemies. In a small graph the order of the moves matters, so several
    /// are tried.
    fn as_camps(&self, labels: Vec<u32>, k: usize, route: Route) -> Result<Groups, Error> {
        let Self { graph, options, context, .. } = self;
        let tries = if self.can_afford(ORDERS * MOST_GROUPS) { ORDERS } else { 1 };
        let camps = |order: usize| {
            let fit =
                climb(graph, labels.clone(), k, Shape::Planted, keyed_bits(options.seed, order), context)?;
            Ok(Groups::fitted(fit, route))
        };
        let mut all = (0..tries).map(camps).collect::<Result<Vec<_>, Error>>()?;
        Ok(all.swap_remove(argmax(all.iter().map(|groups| self.layered_likelihood(groups)))))
    }

    /// The whole method on the ties alone. Negative edges then move the nodes, unless the clusters are too many.
    fn by_ties(&self, k: Option<usize>) -> Result<Chosen, Error> {
        let Self { graph, context, .. } = self;
        let ties = if graph.kind() == Kind::Signed { graph.layers()[0].clone() } else { graph.undirected() };
        let tied = (0..ties.node_count()).filter(|&node| !ties.arcs(node).is_empty()).count();
        if tied < k.unwrap_or(1) {
            return Ok((self.without_ties(k)?, Reason::Component));
        }
        let options = Options { k, ..*self.options };
        let found = by_components(&ties, &options, &self.recorder, context)?;
        self.recorder.extend(found.trace.steps);
        let is_of_all = |finding: &Finding| {
            matches!(finding, Finding::NoBetterThanRandom | Finding::Tie { .. } | Finding::OtherCount { .. })
        };
        found
            .notices
            .iter()
            .filter(|notice| notice.component.is_none())
            .for_each(|notice| self.note(Some(notice.finding).filter(is_of_all)));

        // A node without ties is a cluster by itself. With k given, it starts in the smallest.
        let (mut labels, mut count) = (found.labels, found.sizes.len());
        for label in labels.iter_mut().filter(|label| **label == UNASSIGNED) {
            count += usize::from(k.is_none());
            *label = count as u32 - 1;
        }
        let is_free = options.resolution.is_none() && options.max_size.is_none();
        let groups = match graph.kind() == Kind::Signed && is_free && (2..=MOST_GROUPS).contains(&count) {
            true => self.as_camps(labels, count, found.trace.route)?,
            false => Groups::new(labels, count, found.trace.route, Basis::Samples(found.confidence)),
        };
        let groups = Groups {
            coordinates: found.embedding,
            eigenvalues: found.eigenvalues,
            noise_edge: found.noise_edge,
            ..groups
        };
        Ok((self.proposed(groups, None), found.choice.map_or(Reason::Component, |choice| choice.reason)))
    }

    /// Where next to all edges are negative, the nodes are dealt out in turn before they move.
    fn without_ties(&self, k: Option<usize>) -> Result<Groups, Error> {
        let Some(k) = k else { return Ok(self.tied_pieces()) };
        let labels = (0..self.nodes.len()).map(|node| (node % k) as u32).collect();
        if k <= MOST_GROUPS {
            self.as_camps(labels, k, Route::Merging)
        } else {
            Ok(Groups::new(labels, k, Route::Merging, Basis::Chance))
        }
    }

    /// The whole component, except that nodes which only negative edges join stay apart.
    pub fn tied_pieces(&self) -> Groups {
        if self.graph.kind() != Kind::Signed {
            return self.whole();
        }
        let Components { labels, sizes } = Components::of(&self.graph.layers()[0]);
        Groups::new(labels, sizes.len(), Route::Whole, Basis::Certain)
    }
}
