//! A graph whose nodes stand for sets of the original nodes.

use std::sync::Arc;

use eigencut_graph::{Graph, Kind, Quotient};
use eigencut_runtime::{Buffer, Context, Frozen, parallel};

use crate::labels::by_label;
use crate::metrics::modularity;
use crate::model::{Counts, Layer, entropy};

/// A part with less than this share of a piece's volume says nothing of how well the piece holds together.
const CRUMB: f64 = 1.0 / 16.0;

/// One level of a [`Hierarchy`](super::Hierarchy). Its nodes are called pieces. Cloning it shares the arrays.
#[derive(Clone)]
pub struct Level {
    /// The weight between the pieces. It has no self-loops.
    pub graph: Graph,
    /// The total degree of each piece's nodes, and of the trees that hang on them.
    pub volumes: Frozen<f64>,
    /// The number of nodes in each piece.
    pub sizes: Frozen<u32>,
    /// The weight of the arcs within each piece, and the scale from which the piece holds together. Both are
    /// empty where the pieces are single nodes.
    pub inside: Frozen<f64>,
    pub holding: Frozen<f64>,
    /// The second volume of each piece, by which directions or signs change what chance would give it. See
    /// [`Modularity`](crate::refine::Modularity). It is empty without those.
    pub tilts: Frozen<f64>,
    /// The negative weight between and within the pieces, if the graph has signs.
    pub against: Option<Arc<Layer>>,
}

impl Level {
    /// The level in which each node of a graph without self-loops is a piece.
    pub fn finest(graph: &Graph, context: &Context) -> Self {
        let (owned, none) = (graph.owned(), Frozen::from(Vec::new()));
        let degrees = Buffer::from_fn(owned.len(), |row| graph.degree(owned.start + row));
        let volumes =
            if context.team.is_some() { Buffer::copy_of(&context.gather(&degrees)) } else { degrees };
        let sizes = Buffer::from_fn(graph.node_count(), |_| 1).into();
        Self {
            graph: graph.clone(),
            volumes: volumes.into(),
            sizes,
            inside: none.clone(),
            holding: none.clone(),
            tilts: none,
            against: None,
        }
    }

    /// The same with only the edges that draw nodes together: the positive ones of a signed graph, and otherwise all. Directions and
    /// negative edges are kept beside them.
    pub fn of_ties(graph: &Graph, context: &Context) -> Self {
        let (nodes, layers) = (graph.node_count(), graph.layers());
        match graph.kind() {
            Kind::Directed => {
                let tilts = Buffer::from_fn(nodes, |node| layers[0].degree(node) - layers[1].degree(node));
                Self { tilts: tilts.into(), ..Self::finest(&both_ways(graph), context) }
            }
            Kind::Signed => {
                let (positive, against) =
                    (Self::finest(&layers[0], context), Layer::new(layers[1].clone(), vec![0.0; nodes]));
                Self { tilts: vec![0.0; nodes].into(), against: Some(against.into()), ..positive }
            }
            _ => Self::finest(&graph.undirected(), context),
        }
    }

    /// The same with a reward for each negative edge that chance would have put within a cluster, as in signed modularity. It joins
    /// groups that merely have the same enemies, so it is for those who ask for a resolution.
    pub fn with_common_enemies(self) -> Self {
        let Some(against) = &self.against else { return self };
        let root = against.leaks.iter().sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
        Self { tilts: Buffer::from_fn(self.len(), |piece| against.leaks[piece] / root).into(), ..self }
    }

    /// The weight that draws two pieces together, if their edge has this `weight`.
    pub fn net(&self, piece: usize, other: usize, weight: f64) -> f64 {
        self.against.as_ref().map_or(weight, |against| weight - against.weight(piece, other))
    }

    /// The tilt for each label below `count`, if there are any.
    pub fn tilts_of(&self, labels: &[u32], count: usize) -> Buffer<f64> {
        if self.tilts.is_empty() {
            Vec::new().into()
        } else {
            by_label(labels, count, |piece| self.tilts[piece])
        }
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
            tilts: self.tilts_of(labels, count).into(),
            against: self.against.as_ref().map(|against| against.merged(labels, count).into()),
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

    /// The entropy of a random node's piece, in nats.
    pub fn entropy(&self) -> f64 {
        entropy(&self.sizes)
    }

    /// The modularity of the pieces.
    pub fn modularity(&self) -> f64 {
        modularity(
            self.inside.iter().sum(),
            self.volumes.iter().map(|volume| volume * volume).sum(),
            self.volume(),
        )
    }

    /// The counts with the pieces as clusters. They have no directions.
    pub fn counts(&self) -> Counts {
        let Self { graph, inside, sizes, against, .. } =
            if self.inside.is_empty() { self.whole() } else { self.clone() };
        let kind = if against.is_some() { Kind::Signed } else { Kind::Undirected };
        let layers =
            [Layer::new(graph, inside.to_vec())].into_iter().chain(against.map(Arc::unwrap_or_clone));
        Counts { kind, sizes: sizes.to_vec(), layers: layers.collect() }
    }
}

/// A directed graph without its directions, in which an arc that is returned counts twice.
fn both_ways(graph: &Graph) -> Graph {
    let (plain, [sent, received]) = (graph.undirected(), [0, 1].map(|layer| &graph.layers()[layer]));
    if plain.weights().is_some() || plain.arc_count() == sent.arc_count() + received.arc_count() {
        return plain;
    }
    let has_any = Vec::from_iter(
        plain.owned().map(|node| plain.arcs(node).len() < sent.arcs(node).len() + received.arcs(node).len()),
    );
    let is_returned = |u: usize, v: usize| {
        [sent, received].iter().all(|layer| layer.neighbors(u).binary_search(&(v as u32)).is_ok())
    };
    plain.weighted().map_weights(|u, v, _| if has_any[u] && is_returned(u, v) { 2.0 } else { 1.0 })
}

/// The scale from which parts of a piece merge, given the sum of the `products` of their volumes and the `weight` between
/// them, both over ordered pairs. Crumbs, such as outlying points, do not count, however loosely they hang on.
fn holding_scale(products: f64, weight: f64, volume: f64) -> f64 {
    if products > 2.0 * CRUMB * volume * volume && weight > 0.0 { products / weight } else { 0.0 }
}
