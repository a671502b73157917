//! Two-mode, directed and signed graphs.
//!
//! Each is an undirected graph that knows more. A two-mode graph knows its sides. The others also hold their arcs in two
//! *layers*: those that leave and that enter each node, or the positive and the negative ones. Side by side, on two copies of
//! the nodes, the layers are one undirected graph again, the *cover*. That is how they are built and stored.

use std::sync::Arc;

use eigencut_runtime::{Buffer, parallel};
use rayon::prelude::*;

use crate::graph::offsets_of;
use crate::share::Share;
use crate::{Graph, Kind};

impl Graph {
    /// What its edges mean. [`Self::edges`] and the like show them without directions or signs.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The arcs that leave and that enter the nodes, or the positive and the negative ones. Any other graph is its own only
    /// layer. The rows of a directed graph's layer are not symmetric, so it is for reading them only.
    #[inline(always)]
    pub fn layers(&self) -> &[Self] {
        self.layers.as_deref().map_or(std::slice::from_ref(self), |layers| layers)
    }

    /// A node's degree in all layers.
    #[inline(always)]
    pub fn strength(&self, node: usize) -> f64 {
        self.layers().iter().map(|layer| layer.degree(node)).sum()
    }

    /// The edges that a file would list with this node first, with their signs.
    pub fn listed(&self, node: usize) -> impl Iterator<Item = (usize, f64)> {
        let is_directed = self.kind == Kind::Directed;
        let signs = &[1.0, -1.0][..2 - usize::from(is_directed)];
        self.layers().iter().zip(signs).flat_map(move |(layer, sign)| {
            layer
                .edges(node)
                .filter(move |edge| is_directed || node <= edge.0)
                .map(move |(other, weight)| (other, sign * weight))
        })
    }

    /// The same edges without sides, directions or signs. The weights of opposite arcs add up.
    pub fn undirected(&self) -> Self {
        let has_unit_mean = if self.layers.is_some() { Default::default() } else { self.has_unit_mean };
        Self { kind: Kind::Undirected, layers: None, has_unit_mean, ..self.clone() }
    }

    /// An undirected graph as one of this kind, in which each edge leads both ways, or is positive. `None` if an edge stays on
    /// one side of a two-mode graph.
    pub fn to_kind(&self, kind: Kind) -> Option<Self> {
        let plain = self.undirected();
        match kind {
            Kind::Undirected => Some(plain),
            Kind::TwoMode { rows } => {
                let stays = |&node: &usize| self.ends(node).any(|other| (node < rows) == (other < rows));
                let strays = self.share.context().count(self.owned().into_par_iter().filter(stays).count());
                (strays == 0 && rows <= self.node_count()).then_some(Self { kind, ..plain })
            }
            Kind::Directed => Some(Self::of_layers(kind, [plain.clone(), plain])),
            Kind::Signed => Some(Self::of_layers(kind, [plain.clone(), plain.with_edges(|_, _| false)])),
        }
    }

    /// A node's first and last neighbour.
    fn ends(&self, node: usize) -> impl Iterator<Item = usize> {
        let row = self.neighbors(node);
        row.first().into_iter().chain(row.last()).map(|&other| other as usize)
    }

    /// The layers as one undirected graph, on the nodes and then their copies. An arc joins its source to the copy of its
    /// target, and a negative edge joins two copies.
    pub fn cover(&self) -> Self {
        let Some(layers) = &self.layers else { return self.undirected() };
        let (n, half) = (self.node_count(), layers[0].targets.len());
        let offsets = layers[0]
            .offsets
            .iter()
            .copied()
            .chain(layers[1].offsets[1..].iter().map(|end| end + half as u64));
        let (arcs, place) =
            (
                half + layers[1].targets.len(),
                |arc: usize| if arc < half { (0, arc) } else { (1, arc - half) },
            );
        let target =
            |(layer, arc): (usize, usize)| layers[layer].targets[arc] + (self.kind.reverse(layer) * n) as u32;
        let weight =
            |(layer, arc): (usize, usize)| layers[layer].weights().map_or(1.0, |weights| weights[arc]);
        Self::assemble(
            Share::whole(2 * n),
            Vec::from_iter(offsets).into(),
            Buffer::from_fn(arcs, |arc| target(place(arc))).into(),
            self.weights().map(|_| Buffer::from_fn(arcs, |arc| weight(place(arc))).into()),
            if self.kind == Kind::Signed { layers[0].loops + layers[1].loops } else { 0 },
        )
    }

    /// The graph of this kind whose [`Self::cover`] this is, if there is one.
    pub fn uncover(self, kind: Kind) -> Option<Self> {
        if !kind.has_layers() {
            return self.to_kind(kind);
        }
        let n = self.node_count() / 2;
        let fits = |row: usize| self.ends(row).all(|other| other / n == kind.reverse(row / n));
        if self.node_count() != 2 * n || !(0..2 * n).into_par_iter().all(fits) {
            return None;
        }
        let layer = |layer: usize| {
            let (offsets, shift) = (&self.offsets[layer * n..][..=n], (kind.reverse(layer) * n) as u32);
            let arcs = offsets[0] as usize..offsets[n] as usize;
            let (targets, weights) =
                (&self.targets[arcs.clone()], self.weights.as_ref().map(|all| all.slice(arcs)));
            let targets = Buffer::from_fn(targets.len(), |arc| targets[arc] - shift);
            let offsets = Buffer::from_fn(n + 1, |row| offsets[row] - offsets[0]);
            Self::assemble(Share::whole(n), offsets.into(), targets.into(), weights, 0).with_loops_counted()
        };
        let layers = [0, 1].map(layer);
        drop(self);
        Some(Self::of_layers(kind, layers))
    }

    fn with_loops_counted(self) -> Self {
        let has_loop = |&node: &usize| self.neighbors(node).contains(&(node as u32));
        Self { loops: self.owned().into_par_iter().filter(has_loop).count(), ..self }
    }

    /// Merges the rows of the two layers, each span into room for both, and then closes the gaps.
    fn of_layers(kind: Kind, layers: [Self; 2]) -> Self {
        let (n, weighted) = (layers[0].node_count(), usize::from(layers[0].weights.is_some()));
        let (spans, before) = (layers[0].csr().spans(0..n), |node: usize| {
            (layers[0].offsets[node] + layers[1].offsets[node]) as usize
        });
        let rooms = || spans.iter().map(|span| before(span.end) - before(span.start));
        let (mut lengths, mut targets, mut weights) =
            (vec![0; n], Buffer::zeroed(before(n)), Buffer::zeroed(weighted * before(n)));
        let places = (
            &spans,
            parallel::split(&mut lengths, spans.iter().map(|span| span.len())),
            parallel::split(&mut targets, rooms()),
            parallel::split(&mut weights, rooms().map(|room| weighted * room)),
        );
        places.into_par_iter().for_each(|(span, lengths, targets, weights)| {
            let mut filled = 0;
            for (node, length) in span.clone().zip(lengths) {
                let merged =
                    merge_rows(&layers, node, &mut targets[filled..], &mut weights[weighted * filled..]);
                (*length, filled) = (merged as u32, filled + merged);
            }
        });
        let offsets = offsets_of(&lengths);
        for span in &spans {
            let (from, to) = (before(span.start), offsets[span.start] as usize);
            let end = from + offsets[span.end] as usize - to;
            targets.copy_within(from..end, to);
            weights.copy_within(weighted * from..weighted * end, weighted * to);
        }
        targets.truncate(offsets[n] as usize);
        weights.truncate(offsets[n] as usize);
        let weights = (weighted > 0).then(|| weights.into());
        let plain = Self::assemble(Share::whole(n), offsets.into(), targets.into(), weights, 0);
        let plain =
            if layers.iter().any(|layer| layer.loops > 0) { plain.with_loops_counted() } else { plain };
        Self { kind, layers: Some(Arc::new(layers)), ..plain }
    }

    /// Makes the same change to the graph and to its layers.
    pub(crate) fn in_all_layers(&self, change: impl Fn(&Self) -> Self) -> Self {
        let layers = self.layers.as_ref().map(|layers| Arc::new(layers.each_ref().map(&change)));
        Self { kind: self.kind, layers, ..change(self) }
    }
}

/// Writes the union of a node's rows in both layers, and returns its length. Weights add up.
#[inline(always)]
fn merge_rows(layers: &[Graph; 2], node: usize, targets: &mut [u32], weights: &mut [f64]) -> usize {
    let (rows, mut next, mut length) = (layers.each_ref().map(|layer| layer.neighbors(node)), [0; 2], 0);
    while next[0] < rows[0].len() || next[1] < rows[1].len() {
        let heads = [0, 1].map(|layer| rows[layer].get(next[layer]).copied().unwrap_or(u32::MAX));
        let least = heads[0].min(heads[1]);
        if let Some(sum) = weights.get_mut(length) {
            let share = |layer: usize| match layers[layer].weights() {
                Some(all) if heads[layer] == least => all[layers[layer].arcs(node).start + next[layer]],
                _ => 0.0,
            };
            *sum = (share(0) + share(1)).min(f64::MAX);
        }
        (targets[length], length) = (least, length + 1);
        next = [0, 1].map(|layer| next[layer] + usize::from(heads[layer] == least));
    }
    length
}
