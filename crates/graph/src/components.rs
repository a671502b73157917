//! Connected components, by the Afforest method of Sutton, Ben-Nun and Barak.
//!
//! Joining every node to two of its neighbours already links most of a giant component, whose remaining edges
//! then need not be read. A tree's root is always its smallest node, so threads cannot change the result.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use crate::Graph;

/// The connected components, numbered from the largest down and then by their first node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Components {
    /// The component of each node.
    pub labels: Vec<u32>,
    /// The number of nodes in each component.
    pub sizes: Vec<usize>,
}

impl Components {
    /// Finds the components of `graph`.
    pub fn of(graph: &Graph) -> Self {
        Self::by(graph, |_, _| true)
    }

    /// Finds the connected pieces of the groups that `labels` make.
    pub fn within(graph: &Graph, labels: &[u32]) -> Self {
        Self::by(graph, |a, b| labels[a as usize] == labels[b as usize])
    }

    /// Finds the components of `nodes` nodes, each of which is joined to its `links`.
    pub fn of_links<I: Iterator<Item = u32>>(nodes: usize, links: impl Fn(u32) -> I + Sync) -> Self {
        let all = || (0..nodes as u32).into_par_iter();
        let forest = Forest(all().map(AtomicU32::new).collect());
        all().for_each(|node| links(node).for_each(|other| forest.join(node, other)));
        Self::numbered(all().map(|node| forest.root(node)).collect())
    }

    /// The components under the edges that are `kept`.
    fn by(graph: &Graph, kept: impl Fn(u32, u32) -> bool + Sync) -> Self {
        const SAMPLED: usize = 2;
        let n = graph.node_count() as u32;
        let forest = Forest((0..n).into_par_iter().map(AtomicU32::new).collect());
        let owned = graph.owned().start as u32..graph.owned().end as u32;
        let join = |node: u32, other: u32| {
            if kept(node, other) {
                forest.join(node, other);
            }
        };
        owned.clone().into_par_iter().for_each(|node| {
            graph.neighbors(node as usize).iter().take(SAMPLED).for_each(|&other| join(node, other));
        });
        let roots = forest.shared_roots(graph);
        if roots.par_iter().all(|&root| root == 0) {
            return Self { sizes: Vec::from_iter((n > 0).then_some(n as usize)), labels: roots };
        }
        let mut sample: Vec<u32> = roots.iter().copied().step_by(roots.len() / 1024 + 1).collect();
        sample.sort_unstable();
        let giant = sample.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map(|run| run[0]);
        owned.into_par_iter().filter(|&node| Some(roots[node as usize]) != giant).for_each(|node| {
            graph.neighbors(node as usize).iter().skip(SAMPLED).for_each(|&other| join(node, other));
        });
        Self::numbered(forest.shared_roots(graph))
    }

    fn numbered(mut labels: Vec<u32>) -> Self {
        // First the size of the component at each root, then its number.
        let mut at_root = vec![0u32; labels.len()];
        labels.iter().for_each(|&root| at_root[root as usize] += 1);
        let mut roots: Vec<usize> = (0..labels.len()).filter(|&node| at_root[node] > 0).collect();
        roots.sort_by_key(|&root| Reverse(at_root[root]));
        let sizes = roots.iter().map(|&root| at_root[root] as usize).collect();
        roots.iter().zip(0..).for_each(|(&root, number)| at_root[root] = number);
        labels.par_iter_mut().for_each(|label| *label = at_root[*label as usize]);
        Self { labels, sizes }
    }

    /// The nodes of each of the first `count` components, ascending.
    pub fn members(&self, count: usize) -> Vec<Vec<u32>> {
        let mut members: Vec<Vec<u32>> =
            self.sizes.iter().take(count).map(|&size| Vec::with_capacity(size)).collect();
        for (&label, node) in self.labels.iter().zip(0..) {
            if let Some(members) = members.get_mut(label as usize) {
                members.push(node);
            }
        }
        members
    }
}

impl Graph {
    /// Whether the graph has no cycle of odd length. Most graphs show one within a few steps.
    pub fn is_bipartite(&self) -> bool {
        let (team, mut sides) = (self.share.context(), vec![None; self.node_count()]);
        for start in 0..self.node_count() {
            // A search in breadth. An edge within one level closes an odd cycle.
            let (mut level, mut side) =
                (Vec::from_iter(sides[start].is_none().then_some(start as u32)), false);
            while !level.is_empty() {
                level.iter().for_each(|&node| sides[node as usize] = Some(side));
                let mut next = Vec::new();
                let is_even = level.iter().flat_map(|&node| self.neighbors(node as usize)).all(|&other| {
                    *sides[other as usize].get_or_insert_with(|| {
                        next.push(other);
                        !side
                    }) != side
                });
                if team.count(usize::from(!is_even)) > 0 {
                    return false;
                }
                (level, side) = (team.gather_vec(next), !side);
            }
        }
        true
    }
}

/// The parent of each node, never larger than the node.
struct Forest(Vec<AtomicU32>);

impl Forest {
    fn root(&self, mut node: u32) -> u32 {
        loop {
            let parent = self.0[node as usize].load(Relaxed);
            let grandparent = self.0[parent as usize].load(Relaxed);
            if parent == grandparent {
                return parent;
            }
            self.0[node as usize].store(grandparent, Relaxed);
            node = grandparent;
        }
    }

    fn join(&self, a: u32, b: u32) {
        loop {
            let (a, b) = (self.root(a), self.root(b));
            let (low, high) = (a.min(b), a.max(b));
            if low == high || self.0[high as usize].compare_exchange(high, low, Relaxed, Relaxed).is_ok() {
                return;
            }
        }
    }

    /// The root of every node, once the forests of the graph's team have been merged. Each member joins every node
    /// to the smallest root that any of them has for it, until they agree.
    fn shared_roots(&self, graph: &Graph) -> Vec<u32> {
        let roots = || (0..self.0.len() as u32).into_par_iter().map(|node| self.root(node)).collect();
        let (mut own, team): (Vec<u32>, _) = (roots(), graph.share.context());
        while team.team.is_some() {
            for run in own.chunks_mut(1 << 17) {
                let mut negated: Vec<f64> = run.iter().map(|&root| -f64::from(root)).collect();
                team.max(&mut negated);
                run.par_iter_mut()
                    .zip(negated)
                    .filter(|(root, negated)| f64::from(**root) != -negated)
                    .for_each(|(root, negated)| self.join(std::mem::replace(root, -negated as u32), *root));
            }
            let smallest = std::mem::replace(&mut own, roots());
            if team.count((smallest != own).into()) == 0 {
                break;
            }
        }
        own
    }
}
