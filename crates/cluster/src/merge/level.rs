//! A graph whose nodes stand for sets of the original nodes.

use std::ops::AddAssign;

use bytemuck::Pod;
use eigencut_graph::{Graph, Quotient};
use eigencut_runtime::{Buffer, Context, Frozen, parallel};

use crate::noise::Noise;

/// A part with less than this share of a piece's volume says nothing of how well the piece holds together.
const CRUMB: f64 = 1.0 / 16.0;
/// Between fewer pieces, the weights have too few degrees of freedom to show that they are random.
const LEAST_FOR_FLATNESS: f64 = 7.0;

/// One level of a [`Hierarchy`](super::Hierarchy). Its nodes are called pieces. Cloning it shares the arrays.
#[derive(Clone)]
pub struct Level {
    /// The weight between the pieces. It has no self-loops.
    pub graph: Graph,
    /// The total degree of each piece's nodes.
    pub volumes: Frozen<f64>,
    /// The number of nodes in each piece.
    pub sizes: Frozen<u32>,
    /// The part of each volume that stays within the piece, and the scale from which the piece holds together. Both are
    /// empty where the pieces are single nodes.
    pub inside: Frozen<f64>,
    pub holding: Frozen<f64>,
}

impl Level {
    /// The level in which each node of a graph without self-loops is a piece.
    pub fn finest(graph: &Graph, context: &Context) -> Self {
        let (owned, none) = (graph.owned(), Frozen::from(Vec::new()));
        let degrees = Buffer::from_fn(owned.len(), |row| graph.degree(owned.start + row));
        let volumes =
            if context.team.is_some() { Buffer::copy_of(&context.gather(&degrees)) } else { degrees };
        let sizes = Buffer::from_fn(graph.node_count(), |_| 1).into();
        Self { graph: graph.clone(), volumes: volumes.into(), sizes, inside: none.clone(), holding: none }
    }

    /// The number of pieces.
    pub fn len(&self) -> usize {
        self.sizes.len()
    }

    /// The total volume, 2m.
    pub fn volume(&self) -> f64 {
        parallel::sum(0..self.len(), |piece| self.volumes[piece])
    }

    /// The number of nodes.
    pub fn nodes(&self) -> f64 {
        self.sizes.iter().sum::<u32>().into()
    }

    /// The mean square of the volumes, over the weight of the edge that a typical unit of weight is on.
    pub fn squared_degree(&self, context: &Context) -> f64 {
        let typical_weight = self.graph.weights().map_or(1.0, |weights| {
            let moment = |power| {
                self.context(context).total(parallel::sum(0..weights.len(), |arc| weights[arc].powi(power)))
            };
            moment(2) / moment(1)
        });
        parallel::sum(0..self.len(), |piece| self.volumes[piece].powi(2)) / self.len() as f64 / typical_weight
    }

    /// The level in which the pieces with the same label are one. Labels are below `count`.
    pub fn merged(&self, labels: &[u32], count: usize) -> Self {
        self.merged_at(f64::MAX, labels, count)
    }

    /// The same for labels that were found at this scale. A piece that would not hold together at it has lost the part
    /// that joined the others, and will regain that on a coarser level, so it counts as holding from there.
    pub fn merged_at(&self, scale: f64, labels: &[u32], count: usize) -> Self {
        let (volumes, sizes) = self.totals(labels, count);
        let holds_from = |piece: usize, weight: f64| {
            let (own, all) = (self.volumes[piece], volumes[labels[piece] as usize]);
            let by_itself = self.holding.get(piece).copied().unwrap_or(0.0);
            let to_the_rest = holding_scale(2.0 * own * (all - own), 2.0 * weight, all);
            if own < CRUMB * all { 0.0 } else { by_itself.max(to_the_rest) }
        };
        let Quotient { graph, mut inside, scores: mut holding } =
            self.graph.quotient(labels, count, holds_from);

        // Many small pieces are judged together.
        let squares = by_label(labels, count, |piece| self.volumes[piece].powi(2));
        for (((holding, &weight), &all), squares) in
            holding.iter_mut().zip(inside.iter()).zip(volumes.iter()).zip(squares.iter())
        {
            *holding = holding.max(holding_scale(all * all - squares, weight, all)).min(scale);
        }
        let totals = &mut inside[..];
        labels.iter().zip(self.inside.iter()).for_each(|(&label, own)| totals[label as usize] += own);
        Self {
            graph,
            volumes: volumes.into(),
            sizes: sizes.into(),
            inside: inside.into(),
            holding: holding.into(),
        }
    }

    /// The same level with weights, held whole by every member of a team.
    pub fn whole(&self) -> Self {
        self.merged(&Vec::from_iter(0..self.len() as u32), self.len())
    }

    /// The volume and the size for each label below `count`.
    pub fn totals(&self, labels: &[u32], count: usize) -> (Buffer<f64>, Buffer<u32>) {
        let volumes = || by_label(labels, count, |piece| self.volumes[piece]);
        rayon::join(volumes, || by_label(labels, count, |piece| self.sizes[piece]))
    }

    /// The context for work on this level. Only the finest is divided among a team.
    pub fn context<'a>(&self, context: &Context<'a>) -> Context<'a> {
        Context { team: self.graph.team(), ..*context }
    }

    /// Newman's modularity, with the pieces as clusters.
    pub fn modularity(&self) -> f64 {
        let total = self.volume();
        self.inside
            .iter()
            .zip(self.volumes.iter())
            .map(|(inside, volume)| inside / total - (volume / total).powi(2))
            .sum()
    }

    /// Whether the edges that leave the pieces go anywhere, as in a planted partition: the weights between them vary no
    /// more than counts do. In a real network some clusters are close to each other, and they vary many times as much.
    pub fn is_flat(&self, noise: Noise) -> bool {
        if self.inside.is_empty() {
            return false;
        }
        let leaks: Vec<f64> = (0..self.len()).map(|piece| self.graph.degree(piece)).collect();
        let [leaked, squares, fourths] =
            [1, 2, 4].map(|power| leaks.iter().map(|leak| leak.powi(power)).sum::<f64>());
        // The expected weight e between two pieces is the product of their leaks over this. Σ(w − e)² is then multiplied out.
        let open = leaked - squares / leaked;
        let of_piece =
            |r: usize| self.graph.edges(r).map(|(s, w)| w * (w - 2.0 * leaks[r] * leaks[s] / open)).sum();
        let deviations =
            parallel::sum(0..self.len(), of_piece) + (squares * squares - fourths) / (open * open);
        let k = leaked * leaked / squares;
        // With less than an edge for each pair, anything would pass. The ratio has a standard deviation of about 2/k.
        k >= LEAST_FOR_FLATNESS
            && noise.evidence * leaked > k * k
            && noise.evidence * deviations / leaked < 1.1 + 6.0 / k
    }

    /// The least mean degree of any piece.
    pub fn least_degree(&self) -> f64 {
        self.volumes
            .iter()
            .zip(self.sizes.iter())
            .map(|(volume, &size)| volume / f64::from(size))
            .fold(f64::MAX, f64::min)
    }

    /// The entropy of a random node's piece, in nats.
    pub fn entropy(&self) -> f64 {
        let nodes = self.nodes();
        self.sizes
            .iter()
            .filter(|&&size| size > 0)
            .map(|&size| f64::from(size) / nodes)
            .map(|p| -p * p.ln())
            .sum()
    }

    /// The log-likelihood ratio of a degree-corrected planted partition into the pieces to no partition, in nats a node.
    pub fn likelihood(&self, noise: Noise) -> f64 {
        let total = self.volume();
        let by_chance = |volume: &f64| volume * volume / total;
        let within: f64 = self
            .inside
            .iter()
            .zip(self.volumes.iter())
            .map(|(&inside, volume)| gain(inside, by_chance(volume)))
            .sum();
        let between = gain(
            total - self.inside.iter().sum::<f64>(),
            total - self.volumes.iter().map(by_chance).sum::<f64>(),
        );
        noise.evidence * (within + between) / (2.0 * self.nodes())
    }

    /// The scale at which modularity is that likelihood, if all pieces have one affinity (Newman).
    pub fn fitted_scale(&self) -> f64 {
        let (total, inside) = (self.volume(), self.inside.iter().sum::<f64>());
        let by_chance: f64 = self.volumes.iter().map(|volume| volume * volume / total).sum();
        let (within, between) =
            ((inside + 1.0) / (by_chance + 1.0), (total - inside + 1.0) / (total - by_chance + 1.0));
        if within > between { total * (within / between).ln() / (within - between) } else { total }
    }

    /// How much shorter the graph's description gets with the pieces as clusters: that likelihood, less the cost of
    /// the labels (Zhang and Peixoto). No partition of a random graph saves anything, whatever its modularity.
    pub fn saving(&self, noise: Noise) -> f64 {
        self.likelihood(noise) - self.entropy()
    }
}

/// What a weight adds to a log-likelihood ratio, if its rate is fitted instead of being as `expected`.
pub fn gain(seen: f64, expected: f64) -> f64 {
    if seen.min(expected) > 0.0 { seen * (seen / expected).ln() } else { 0.0 }
}

/// The scale from which parts of a piece merge, given the sum of the `products` of their volumes and the `weight` between
/// them, both over ordered pairs. Crumbs, such as outlying points, do not count, however loosely they hang on.
fn holding_scale(products: f64, weight: f64, volume: f64) -> f64 {
    if products > 2.0 * CRUMB * volume * volume && weight > 0.0 { products / weight } else { 0.0 }
}

/// The sum of `value(index)` for each label below `count`.
pub fn by_label<T: Pod + AddAssign>(labels: &[u32], count: usize, value: impl Fn(usize) -> T) -> Buffer<T> {
    let mut totals = Buffer::zeroed(count);
    let sums = &mut totals[..];
    labels.iter().enumerate().for_each(|(index, &label)| sums[label as usize] += value(index));
    totals
}
