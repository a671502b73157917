//! Totals over the two halves of a graph that is not undirected: its rows and columns, or its layers.

use eigencut_graph::{Graph, Kind};
use eigencut_runtime::Context;
use rayon::prelude::*;

use crate::{UNASSIGNED, modularity};

/// Sums over one half of a set of nodes.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Half {
    nodes: f64,
    arcs: f64,
    volume: f64,
    /// The arcs that stay within the cluster, and their weight.
    arcs_inside: f64,
    inside: f64,
}

pub struct Halves {
    kind: Kind,
    /// Each cluster, and then the whole graph.
    sets: Vec<[Half; 2]>,
    /// Over the unassigned nodes, the sums of the products of the volumes: first with first, first with second, and so on.
    strays: [f64; 3],
}

impl Halves {
    /// `graph` has no self-loops.
    pub fn of(graph: &Graph, labels: &[u32], context: &Context) -> Self {
        let half = |layer: &Graph, node: usize| {
            let inside = || {
                layer.edges(node).filter(|edge| labels[edge.0] == labels[node] && labels[node] != UNASSIGNED)
            };
            let (arcs_inside, inside) = inside().fold((0.0, 0.0), |sum, edge| (sum.0 + 1.0, sum.1 + edge.1));
            Half {
                nodes: 1.0,
                arcs: layer.arcs(node).len() as f64,
                volume: layer.degree(node),
                arcs_inside,
                inside,
            }
        };
        let of_node = |node: usize| match graph.kind().rows() {
            Some(rows) => [node < rows, node >= rows]
                .map(|is_own| if is_own { half(graph, node) } else { Half::default() }),
            None => [0, 1].map(|layer| half(&graph.layers()[layer], node)),
        };
        let count = super::cluster_count(labels);
        let (mut sets, mut strays, owned) = (vec![[Half::default(); 2]; count + 1], [0.0; 3], graph.owned());
        for first in owned.clone().step_by(1 << 16) {
            let nodes = first..owned.end.min(first + (1 << 16));
            for (own, &label) in
                nodes.clone().into_par_iter().map(of_node).collect::<Vec<_>>().iter().zip(&labels[nodes])
            {
                for set in [count].into_iter().chain((label != UNASSIGNED).then_some(label as usize)) {
                    let sums: &mut [f64] = bytemuck::cast_slice_mut(&mut sets[set]);
                    sums.iter_mut()
                        .zip(bytemuck::cast_slice::<_, f64>(own))
                        .for_each(|(sum, own)| *sum += own);
                }
                if label == UNASSIGNED {
                    strays.iter_mut().zip(products(own)).for_each(|(sum, own)| *sum += own);
                }
            }
        }
        context.sum(bytemuck::cast_slice_mut(&mut sets));
        context.sum(&mut strays);
        Self { kind: graph.kind(), sets, strays }
    }

    fn whole(&self) -> &[Half; 2] {
        &self.sets[self.sets.len() - 1]
    }

    /// Barber's, Leicht and Newman's, or that of Gómez, Jensen and Arenas.
    pub fn modularity(&self) -> f64 {
        let ([first, second], clusters) = (self.whole(), &self.sets[..self.sets.len() - 1]);
        let by_chance =
            |pair: usize| self.strays[pair] + clusters.iter().map(|set| products(set)[pair]).sum::<f64>();
        let of = |half: &Half, pair: usize| modularity(half.inside, by_chance(pair), half.volume);
        if self.kind != Kind::Signed {
            return of(first, 1);
        }
        (first.volume * of(first, 0) - second.volume * of(second, 2))
            / (first.volume + second.volume).max(f64::MIN_POSITIVE)
    }

    /// The share of a signed graph's edges that are negative within a cluster, or positive between two.
    pub fn frustration(&self) -> Option<f64> {
        let [positive, negative] = self.whole();
        let frustrated = positive.arcs - positive.arcs_inside + negative.arcs_inside;
        (self.kind == Kind::Signed).then(|| frustrated / (positive.arcs + negative.arcs).max(1.0))
    }

    /// The edges of each cluster and then of the whole graph, and the pairs that could have one.
    pub fn edges_and_pairs(&self) -> impl Iterator<Item = (f64, f64)> {
        self.sets.iter().enumerate().map(|(index, [first, second])| {
            let arcs = if index + 1 == self.sets.len() {
                first.arcs + second.arcs
            } else {
                first.arcs_inside + second.arcs_inside
            };
            let pairs = match self.kind {
                Kind::TwoMode { .. } => first.nodes * second.nodes,
                Kind::Directed => first.nodes * (first.nodes - 1.0),
                _ => first.nodes * (first.nodes - 1.0) / 2.0,
            };
            (arcs / 2.0, pairs)
        })
    }
}

fn products([first, second]: &[Half; 2]) -> [f64; 3] {
    [first.volume * first.volume, first.volume * second.volume, second.volume * second.volume]
}
