//! Joining clusters of points that no edge joins, the nearest first.

use eigencut_graph::Components;
use eigencut_points::{Cloud, Link};
use eigencut_runtime::Context;
use petgraph::unionfind::UnionFind;

use crate::labels::{by_label, compose, members, number_in_order};
use crate::{Clustering, Error, Finding, Notice};

/// Groups of points, some of which have joined.
pub struct Linkage {
    sets: UnionFind<u32>,
    /// The number of points of each set, at its root.
    sizes: Vec<u32>,
    /// The number of sets.
    pub count: usize,
}

impl Linkage {
    /// The `groups` by themselves, and the links that span them, shortest first.
    pub fn new(
        cloud: &Cloud,
        groups: &[Vec<u32>],
        sizes: Vec<u32>,
        context: &Context,
    ) -> Result<(Self, Vec<Link>), Error> {
        Ok((
            Self { sets: UnionFind::new(groups.len()), sizes, count: groups.len() },
            cloud.spanning_tree(groups, context)?,
        ))
    }

    /// The sizes of the sets at its ends.
    pub fn sizes(&self, link: &Link) -> [u32; 2] {
        link.ends.map(|end| self.sizes[self.sets.find(end) as usize])
    }

    pub fn join(&mut self, link: &Link) {
        let size = self.sizes(link).iter().sum();
        if self.sets.union(link.ends[0], link.ends[1]) {
            self.sizes[self.sets.find(link.ends[0]) as usize] = size;
            self.count -= 1;
        }
    }

    /// The set of each group, below [`Self::count`].
    pub fn parents(&self) -> Vec<u32> {
        let mut parents = self.sets.clone().into_labeling();
        number_in_order(&mut parents, self.sizes.len());
        parents
    }
}

/// The clusters of several `components` as `k`. A crumb, with a tenth of the points of an average cluster, joins first however far it is.
pub fn join_nearest(
    mut found: Clustering,
    k: usize,
    cloud: &Cloud,
    components: &Components,
    context: &Context,
) -> Result<Clustering, Error> {
    let groups = members(&found.labels, found.sizes.len());
    let sizes = by_label(&found.labels, groups.len(), |node| cloud.sites[node].weight).to_vec();
    let crumb = sizes.iter().sum::<u32>() as usize / (10 * k);
    let (mut linkage, mut links) = Linkage::new(cloud, &groups, sizes, context)?;
    // The cuts within a component have earned their clusters.
    let component = |cluster: u32| components.labels[groups[cluster as usize][0] as usize];
    links.retain(|link| component(link.ends[0]) != component(link.ends[1]));
    for most in [crumb, usize::MAX] {
        for link in &links {
            if linkage.count > k && linkage.sizes(link).iter().any(|&size| size as usize <= most) {
                linkage.join(link);
            }
        }
    }
    found
        .notices
        .push(Notice { finding: Finding::Lumped { components: components.sizes.len() }, component: None });
    let labels = compose(&found.labels, &linkage.parents());
    Ok(found.relabeled(labels, k))
}
