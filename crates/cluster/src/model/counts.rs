//! The weight within and between clusters, which is all that a score needs to know of a partition.

use eigencut_graph::{Graph, Kind, Quotient};

use crate::labels::by_label;

/// Every member of a team holds them whole.
#[derive(Clone)]
pub struct Counts {
    pub kind: Kind,
    /// The number of nodes in each cluster.
    pub sizes: Vec<u32>,
    /// One for each of the graph's [layers](Graph::layers).
    pub layers: Vec<Layer>,
}

#[derive(Clone)]
pub struct Layer {
    /// The weight of the arcs from each cluster to the others.
    pub between: Graph,
    /// For each cluster, the weight of the arcs that stay within it and of those that leave it.
    pub inside: Vec<f64>,
    pub leaks: Vec<f64>,
}

impl Layer {
    pub fn new(between: Graph, inside: Vec<f64>) -> Self {
        Self { leaks: (0..inside.len()).map(|cluster| between.degree(cluster)).collect(), between, inside }
    }

    pub fn of(arcs: &Graph, labels: &[u32], k: usize) -> Self {
        let Quotient { graph, inside, .. } = arcs.quotient(labels, k, |_, _| 0.0);
        Self::new(graph, inside.to_vec())
    }

    /// The layer in which the clusters with the same parent are one. Parents are below `k`.
    pub fn merged(&self, parents: &[u32], k: usize) -> Self {
        let mut merged = Self::of(&self.between, parents, k);
        parents.iter().zip(&self.inside).for_each(|(&parent, own)| merged.inside[parent as usize] += own);
        merged
    }

    pub fn volume(&self, cluster: usize) -> f64 {
        self.inside[cluster] + self.leaks[cluster]
    }

    /// The weight from one cluster to another.
    pub fn weight(&self, from: usize, to: usize) -> f64 {
        let Ok(at) = self.between.neighbors(from).binary_search(&(to as u32)) else { return 0.0 };
        self.between.weights().map_or(1.0, |weights| weights[self.between.arcs(from).start + at])
    }
}

impl Counts {
    /// `labels` are below `k`.
    pub fn of(graph: &Graph, labels: &[u32], k: usize) -> Self {
        let layers = graph.layers().iter().map(|arcs| Layer::of(arcs, labels, k)).collect();
        Self { kind: graph.kind(), sizes: by_label(labels, k, |_| 1).to_vec(), layers }
    }

    /// Those of a dense table for each layer, with the weight from cluster r to cluster s at r·k + s.
    pub fn of_tables(kind: Kind, tables: &[Vec<f64>], sizes: Vec<u32>) -> Self {
        let k = sizes.len();
        let layer = |table: &Vec<f64>| {
            let is_between = |&at: &usize| at / k != at % k && table[at] > 0.0;
            let arcs =
                (0..k * k).filter(is_between).map(|at| ([at / k, at % k].map(|end| end as u32), table[at]));
            let (ends, weights): (Vec<_>, Vec<_>) = arcs.unzip();
            let edges = eigencut_graph::Edges { ends: &ends, weights: Some(&weights) };
            let between =
                Graph::of_kind(Kind::Directed, k, edges).expect("the weights are positive and finite");
            Layer::new(between.layers()[0].clone(), (0..k).map(|r| table[r * k + r]).collect())
        };
        Self { kind, sizes, layers: tables.iter().map(layer).collect() }
    }

    /// Those of a directed graph without its directions.
    pub fn undirected(&self) -> Self {
        let k = self.len();
        let weight =
            |layer: &Layer, r: usize, s: usize| if r == s { layer.inside[r] } else { layer.weight(r, s) };
        let table = (0..k * k)
            .map(|at| self.layers.iter().map(|layer| weight(layer, at / k, at % k)).sum())
            .collect();
        Self::of_tables(Kind::Undirected, &[table], self.sizes.clone())
    }

    /// The number of clusters.
    pub fn len(&self) -> usize {
        self.sizes.len()
    }

    /// The counts in which the clusters with the same parent are one. Parents are below `k`.
    pub fn merged(&self, parents: &[u32], k: usize) -> Self {
        let merged = |layer: &Layer| layer.merged(parents, k);
        let sizes = by_label(parents, k, |cluster| self.sizes[cluster]).to_vec();
        Self { kind: self.kind, sizes, layers: self.layers.iter().map(merged).collect() }
    }

    /// The same with as much weight inside each cluster as gives it these `volumes`. That puts its trees back.
    pub fn with_volumes(mut self, volumes: &[f64]) -> Self {
        let Layer { inside, leaks, .. } = &mut self.layers[0];
        *inside = volumes.iter().zip(leaks).map(|(volume, leak)| (volume - *leak).max(0.0)).collect();
        self
    }

    /// The same with the self-loops that chance would give each node. A model with a rate for each pair of clusters expects
    /// them, and in a dense graph it would take their absence for a sign that the clusters avoid their own kind.
    pub fn with_diagonal(mut self) -> Self {
        if self.kind.rows().is_some() {
            return self;
        }
        let volumes = Vec::from_iter(
            self.layers.iter().map(|layer| Vec::from_iter((0..self.len()).map(|r| layer.volume(r)))),
        );
        for (index, layer) in self.layers.iter_mut().enumerate() {
            let (sent, received) = (&volumes[index], &volumes[self.kind.reverse(index)]);
            let total = sent.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            for (r, inside) in layer.inside.iter_mut().enumerate() {
                *inside += sent[r] / total * received[r] / f64::from(self.sizes[r].max(1));
            }
        }
        self
    }

    /// The root mean square of the eigenvalues of the walk between the clusters, without the first, which is 1.
    pub fn typical_eigenvalue(&self) -> f64 {
        let of_layer = |layer: &Layer| {
            let of_row = |r: usize| {
                let entries =
                    layer.between.edges(r).chain([(r, layer.inside[r])]).filter(|entry| entry.1 > 0.0);
                entries
                    .map(|(s, weight)| weight / layer.volume(r) * weight / layer.volume(s).max(weight))
                    .sum::<f64>()
            };
            ((0..self.len()).map(of_row).sum::<f64>() - 1.0) / (self.len() - 1) as f64
        };
        self.layers.iter().map(of_layer).fold(0.0, f64::max).sqrt()
    }

    /// The share of a cluster's weight in the first layer that stays within it, over the share that would by chance.
    pub fn cohesion(&self) -> impl Iterator<Item = f64> {
        let layer = &self.layers[0];
        let total: f64 = (0..self.len()).map(|r| layer.volume(r)).sum();
        (0..self.len()).map(move |r| layer.inside[r] / layer.volume(r) * total / layer.volume(r))
    }
}
