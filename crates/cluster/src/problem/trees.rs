//! The trees that hang on a graph.
//!
//! They say nothing about its groups, yet they take its eigenvectors and make levels stand out. So they are set aside, and
//! follow their anchors at the end. What remains is the *core*.

use eigencut_graph::{Graph, Kind};
use eigencut_runtime::Context;
use rayon::prelude::*;

/// The default is that of a graph from which nothing is trimmed.
#[derive(Default)]
pub struct Trees {
    /// The nodes that remain, ascending.
    core: Vec<u32>,
    /// [node, parent] for the others. Each comes before its parent.
    branches: Vec<[u32; 2]>,
    volumes: Vec<f64>,
}

impl Trees {
    /// Peels leaves off a connected graph, round after round. A tree stays once modularity at this `scale` could resolve it,
    /// since it may then be a cluster by itself. So does one that hangs by a negative edge.
    pub fn of(graph: &Graph, scale: f64, context: &Context) -> Self {
        let (n, owned) = (graph.node_count(), graph.owned());
        let neighbors = owned.clone().into_par_iter().map(|node| graph.arcs(node).len() as u32);
        let mut remaining = context.gather_vec(neighbors.collect());
        let mut leaves: Vec<u32> =
            (0..n as u32).into_par_iter().filter(|&node| remaining[node as usize] == 1).collect();
        if leaves.is_empty() {
            return Self::default();
        }
        let (mut branches, mut below) = (Vec::new(), vec![0.0; n]);
        while !leaves.is_empty() {
            let hang = |&leaf: &u32| {
                let (parent, weight) = graph.edges(leaf as usize).find(|edge| remaining[edge.0] > 0)?;
                let is_negative = graph.kind() == Kind::Signed
                    && graph.layers()[1].neighbors(leaf as usize).contains(&(parent as u32));
                let volume: f64 = below[leaf as usize] + weight;
                (4.0 * volume * volume < scale * weight && !is_negative).then_some([
                    leaf.into(),
                    parent as f64,
                    volume + weight,
                ])
            };
            let own = leaves.par_iter().with_min_len(1024).filter(|&&leaf| owned.contains(&(leaf as usize)));
            let hanging = context.gather_vec(own.filter_map(hang).collect());
            leaves.clear();
            for [leaf, parent, volume] in hanging {
                let (leaf, parent) = (leaf as usize, parent as usize);
                // The last two nodes of a tree are each other's parents.
                if remaining[parent] > 0 && remaining[leaf] > 0 {
                    (remaining[leaf], remaining[parent]) = (0, remaining[parent] - 1);
                    below[parent] += volume;
                    branches.push([leaf as u32, parent as u32]);
                    leaves.extend((remaining[parent] == 1).then_some(parent as u32));
                }
            }
            leaves.sort_unstable();
        }
        // A few lone leaves do no harm, and are not worth a copy of the graph.
        if 1000 * branches.len() < n && below.iter().all(|&volume| volume <= 2.0) {
            return Self::default();
        }
        let mut is_core = vec![true; n];
        branches.iter().for_each(|&[node, _]| is_core[node as usize] = false);
        let core: Vec<u32> = (0..n as u32).into_par_iter().filter(|&node| is_core[node as usize]).collect();
        Self { volumes: core.par_iter().map(|&node| below[node as usize]).collect(), core, branches }
    }

    pub fn core(&self) -> &[u32] {
        &self.core
    }

    /// The number of nodes that are set aside.
    pub fn len(&self) -> usize {
        self.branches.len()
    }

    pub fn trim(&self, graph: &Graph) -> Graph {
        if self.branches.is_empty() { graph.clone() } else { graph.subgraph(&self.core) }
    }

    /// For each node of the core, the volume that its trees add.
    pub fn volumes(&self) -> &[f64] {
        &self.volumes
    }

    /// Values for all nodes from those of the core. Each of the others has what it `inherits` from its parent.
    pub fn spread<T: Copy + Default>(&self, of_core: Vec<T>, inherit: impl Fn(T) -> T) -> Vec<T> {
        if self.branches.is_empty() {
            return of_core;
        }
        let mut values = vec![T::default(); self.core.len() + self.branches.len()];
        self.core.iter().zip(of_core).for_each(|(&node, value)| values[node as usize] = value);
        for &[node, parent] in self.branches.iter().rev() {
            values[node as usize] = inherit(values[parent as usize]);
        }
        values
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trees_go_unless_they_could_be_clusters() {
        // A triangle, with a path of two nodes on node 0 and a star of ten leaves around node 5 on node 1.
        let edges =
            [vec![[0, 1], [1, 2], [2, 0], [0, 3], [3, 4], [1, 5]], (6..16).map(|leaf| [5, leaf]).collect()]
                .concat();
        let graph = Graph::from_edges(16, &edges).unwrap();
        for (scale, core, volumes) in
            [(1e4, &[0, 1, 2][..], &[4.0, 22.0, 0.0][..]), (100.0, &[0, 1, 2, 5], &[4.0, 0.0, 0.0, 20.0])]
        {
            let trees = Trees::of(&graph, scale, &Context::default());
            assert_eq!((trees.core(), trees.volumes()), (core, volumes));
            assert_eq!(trees.spread(vec![0; core.len()], |depth| depth + 1)[..5], [0, 0, 0, 1, 2]);
        }
    }
}
