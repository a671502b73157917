//! One connected graph, and all that the caller knows about it.

mod hubs;
mod trees;
mod weights;

use std::sync::OnceLock;

use eigencut_eigen::Which;
use eigencut_graph::Graph;
use eigencut_points::Cloud;
use eigencut_runtime::{Context, parallel};

pub use self::trees::Trees;
pub use self::weights::{is_transitive, temper, without_baseline};
use crate::hierarchy::Level;
use crate::model::Noise;
use crate::{Method, Options};

/// The noise of a random graph comes from its cycles, and so does all that a partition can save. With fewer, stating the clusters
/// costs about as much as even plain ones gain.
const TESTABLE_CYCLES: usize = 100;

/// A part has peers if the others have this share of the whole.
pub const PEERS: f64 = 0.1;

/// Where a component stands in the whole graph.
#[derive(Clone, Copy)]
pub struct Place {
    /// Its part of the volume.
    pub share: f64,
    /// Whether other parts of a fair size stand beside it, so that it may well be one cluster.
    pub has_peers: bool,
}

pub struct Problem<'a> {
    /// The component as it was given, and with weights of mean 1 and no self-loops.
    pub given: Graph,
    pub component: Graph,
    /// What remains of it without its `trees`, again with weights of mean 1. All methods work on this.
    pub graph: Graph,
    pub trees: Trees,
    /// Where the nodes of the graph lie, if they are points.
    pub cloud: Option<Cloud>,
    /// The nodes whose edges are lighter in it.
    pub hubs: Vec<u32>,
    /// What a weight of 1 in the graph is in the component.
    unit: f64,
    pub noise: Noise,
    pub place: Place,
    /// Whether the whole component is bipartite, once that is known.
    has_sides: OnceLock<bool>,
    pub options: &'a Options<'a>,
    pub context: &'a Context<'a>,
}

impl<'a> Problem<'a> {
    /// `given` is connected. It is to have `k` clusters, if that is known.
    pub fn new(
        given: Graph,
        cloud: Option<Cloud>,
        k: Option<usize>,
        place: Place,
        options: &'a Options<'a>,
        context: &'a Context<'a>,
    ) -> Self {
        let component = given.without_loops().with_unit_mean_weight();
        let volume = component.arc_count() as f64;
        // The textbook methods and a given resolution are defined on the graph as it is. Points have no trees but their outliers.
        let may_trim = options.method == Method::Auto && options.resolution.is_none() && cloud.is_none();
        let scale = (volume / place.share).min((volume / k.unwrap_or(1) as f64).powi(2));
        let trees = may_trim.then(|| Trees::of(&component, scale, context));
        let trees = trees.filter(|trees| trees.core().len() >= k.unwrap_or(1)).unwrap_or_default();
        let core = trees.trim(&component);
        let noise = Noise::of(&core.with_unit_mean_weight(), context);
        let (hubs, lighter) =
            if may_trim { hubs::lighten(&core, context) } else { (Vec::new(), core.clone()) };
        let (graph, unit) = (lighter.with_unit_mean_weight(), mean_weight(&lighter, context));
        Self {
            noise: noise.in_unit(unit / mean_weight(&core, context)),
            given,
            component,
            graph,
            trees,
            cloud,
            hubs,
            unit,
            has_sides: OnceLock::new(),
            place,
            options,
            context,
        }
    }

    /// The problem of finding groups within a connected cluster, which has these `nodes` of the graph.
    pub fn within(&self, nodes: &[u32]) -> Self {
        let cluster = self.graph.subgraph(nodes);
        let is_minor = (cluster.arc_count() as f64) < (1.0 - PEERS) * self.graph.arc_count() as f64;
        let place = Place { share: 1.0, has_peers: self.place.has_peers || is_minor };
        Self {
            has_sides: self.is_bipartite().into(),
            ..Self::new(cluster, None, None, place, self.options, self.context)
        }
    }

    /// The same graph with the clumps of its points tied to their surroundings, if there are many. The kernel leaves them hanging by
    /// faint edges, which would put each in any large cluster at no cost.
    pub fn with_clumps_tied(&self) -> Option<Self> {
        let is_clumped = self.cloud.as_ref()?.clumped();
        (is_clumped.iter().filter(|&&own| own).count() as f64 > PEERS * self.nodes() as f64).then(|| {
            let tied =
                self.graph.map_weights(
                    |u, v, weight| if is_clumped[u] || is_clumped[v] { weight.max(1.0) } else { weight },
                );
            Self::new(tied, None, Some(self.nodes()), self.place, self.options, self.context)
        })
    }

    /// Whether the whole component is. The two sides of a mere cluster are groups that avoid their own kind.
    pub fn is_bipartite(&self) -> bool {
        let kind = self.graph.kind();
        *self
            .has_sides
            .get_or_init(|| kind.rows().is_some() || !kind.has_layers() && self.graph.is_bipartite())
    }

    /// The ends of the spectrum that hold groups. The negative one has those that avoid their own kind, but in a bipartite graph it
    /// only mirrors the positive one.
    pub fn ends(&self) -> Which {
        let is_mirrored =
            self.options.method != Method::Bethe && (self.graph.kind().has_layers() || self.is_bipartite());
        if is_mirrored { Which::Largest } else { Which::Magnitude }
    }

    /// The `finest` level of the graph, with the volume of each node's trees added to its own.
    pub fn with_trees(&self, finest: Level) -> Level {
        if self.trees.len() == 0 {
            return finest;
        }
        let below = self.trees.volumes();
        let volumes = finest.volumes.iter().zip(below).map(|(own, below)| own + below / self.unit);
        Level { volumes: Vec::from_iter(volumes).into(), ..finest }
    }

    /// Whether any test could tell groups from chance.
    pub fn is_testable(&self) -> bool {
        self.graph.edge_count() + 1 >= self.nodes() + TESTABLE_CYCLES
    }

    pub fn nodes(&self) -> usize {
        self.graph.node_count()
    }

    /// Whether it is like a mesh or a graph of nearest neighbours, in that the number of neighbours varies by less than
    /// half its mean.
    pub fn has_even_degrees(&self) -> bool {
        let Self { component, context, .. } = self;
        let square = |node: usize| (component.arcs(node).len() as f64).powi(2);
        let squares = context.total(parallel::sum(component.owned(), square));
        squares * (component.node_count() as f64) < 1.25 * (component.arc_count() as f64).powi(2)
    }
}

fn mean_weight(graph: &Graph, context: &Context) -> f64 {
    let Some(weights) = graph.weights().filter(|_| graph.arc_count() > 0) else { return 1.0 };
    context.total(parallel::sum(0..weights.len(), |arc| weights[arc])) / graph.arc_count() as f64
}
