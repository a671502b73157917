//! What each cluster is like: its central and its uncertain members, its closest clusters, and the values that it is rich in.

use eigencut::graph::Kind;
use eigencut::metrics::flows;
use eigencut::{Clustering, Context, Graph};
use rayon::prelude::*;

use crate::Nodes;
use crate::rich::{Rich, rich};

/// The members and the other clusters that a face holds.
const MEMBERS: usize = 6;
const CLOSEST: usize = 3;

/// A face for each cluster of a result.
pub struct Faces {
    /// It has no self-loops, and weights of mean 1.
    graph: Graph,
    /// The weight of each node's edges within its cluster. Negative ones do not count.
    pub(crate) centrality: Vec<f32>,
    pub(crate) clusters: Vec<Face>,
}

#[derive(Clone, Default)]
pub struct Face {
    pub size: usize,
    pub stability: f64,
    pub central: Vec<u32>,
    pub uncertain: Vec<u32>,
    /// The weight of all its edges, and of those that stay within it. Each counts at both its ends.
    pub volume: f64,
    pub inside: f64,
    /// The other clusters that it has edges with, from the most positive weight down.
    pub links: Vec<Link>,
    pub rich: Vec<Rich>,
}

#[derive(Clone, Copy)]
pub struct Link {
    pub to: usize,
    pub weight: f64,
    pub negative: f64,
    /// In a directed graph, the part of the weight that leaves.
    pub sent: f64,
}

impl Face {
    /// The closest clusters, with the share of the volume that goes to each.
    pub fn closest(&self) -> impl Iterator<Item = (usize, f64)> {
        self.links
            .iter()
            .take(CLOSEST)
            .filter(|link| link.weight > 0.0)
            .map(|link| (link.to, link.weight / self.volume))
    }
}

impl Faces {
    /// If a team holds the graph, every member calls this.
    pub fn of(graph: &Graph, found: &Clustering, nodes: &Nodes, context: &Context) -> Self {
        context.begin("describing the clusters", None);
        let (graph, labels) = (graph.without_loops().with_unit_mean_weight(), &found.labels);
        let ties = if graph.kind() == Kind::Signed { &graph.layers()[..1] } else { graph.layers() };
        let within = |node: usize| {
            let of_layer = |layer: &Graph| {
                layer
                    .edges(node)
                    .map(|(other, weight)| f64::from(labels[other] == labels[node]) * weight)
                    .sum::<f64>()
            };
            ties.iter().map(of_layer).sum::<f64>() as f32
        };
        let centrality = context.gather_vec(graph.owned().into_par_iter().map(within).collect());
        let faces = Self { graph, centrality, clusters: Vec::new() };
        Self { clusters: faces.of_level(labels, found.sizes.len(), &found.confidence, nodes), ..faces }
    }

    /// The most central members of each cluster.
    pub fn central(&self) -> impl Iterator<Item = &[u32]> {
        self.clusters.iter().map(|face| &face.central[..])
    }

    /// The faces of another partition. Centrality and confidence stay those within the result's clusters.
    pub(crate) fn of_level(&self, labels: &[u32], k: usize, confidence: &[f32], nodes: &Nodes) -> Vec<Face> {
        let (mut faces, rows) = (vec![Face::default(); k], self.graph.kind().rows().unwrap_or(labels.len()));
        let mut columns = vec![Vec::new(); k];
        for (node, &label) in labels.iter().enumerate().filter(|own| (*own.1 as usize) < k) {
            let face = &mut faces[label as usize];
            (face.size, face.stability) = (face.size + 1, face.stability + f64::from(confidence[node]));
            keep_best(
                if node < rows { &mut face.central } else { &mut columns[label as usize] },
                node,
                |node| self.centrality[node],
            );
            keep_best(&mut face.uncertain, node, |node| -confidence[node]);
        }
        for flow in flows(&self.graph, labels, k) {
            let negative = flow.negative.unwrap_or(0.0);
            for (own, to, sent) in [(flow.from, flow.to, flow.weight), (flow.to, flow.from, 0.0)] {
                faces[own].volume += flow.weight + negative;
                match own == to {
                    true => faces[own].inside += flow.weight + negative,
                    false => faces[own].links.push(Link { to, weight: flow.weight, negative, sent }),
                }
            }
        }
        (&mut faces, columns, rich(nodes, labels, k)).into_par_iter().for_each(|(face, columns, rich)| {
            // Rows and columns take turns.
            let turns =
                (0..MEMBERS).flat_map(|rank| face.central.get(rank).into_iter().chain(columns.get(rank)));
            face.central = turns.copied().take(MEMBERS).collect();
            face.links.sort_by_key(|link| link.to);
            face.links.dedup_by(|later, first| {
                let is_same = later.to == first.to;
                if is_same {
                    (first.weight, first.sent) = (first.weight + later.weight, first.sent + later.sent);
                }
                is_same
            });
            face.links.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            (face.stability, face.rich) = (face.stability / face.size.max(1) as f64, rich);
        });
        faces
    }
}

/// Keeps the nodes of highest score, in order. Of equals, the earlier comes first.
fn keep_best(best: &mut Vec<u32>, node: usize, score: impl Fn(usize) -> f32) {
    if best.get(MEMBERS - 1).is_none_or(|&last| score(node) > score(last as usize)) {
        best.insert(best.partition_point(|&other| score(other as usize) >= score(node)), node as u32);
        best.truncate(MEMBERS);
    }
}
