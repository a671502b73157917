//! One connected component, and what has been learnt about it.
//!
//! Choosing k, cutting into k and rating the result all draw on the same evidence, which is gathered when it is first needed.

use std::cell::{OnceCell, RefCell};

use eigencut_graph::{Graph, Kind};
use eigencut_runtime::{Context, memory, parallel};

use crate::count::{Count, NoiseTest};
use crate::groups::{Basis, Groups};
use crate::merge::{Hierarchy, Level, Rules, Standout, standouts};
use crate::noise::Noise;
use crate::sketch::Probe;
use crate::trace::Recorder;
use crate::weights::is_transitive;
use crate::{Error, Finding, Method, Options, Route, Step};

/// The work that may go into a solve which could only improve on a sound partition: arcs times vectors, with a node's
/// dense algebra counted as 8 arcs. It takes about a second, and the components share it by volume.
const BUDGET: f64 = 4e7;
/// Below this saving for each nat of the labels, merging misplaces many of a block model's nodes.
const BLURRED: f64 = 1.5;

pub struct Component<'a> {
    /// Its nodes in the whole graph, ascending.
    pub nodes: Vec<u32>,
    /// The subgraph on them with weights of mean 1, without and with its self-loops.
    pub graph: Graph,
    pub with_loops: Graph,
    pub noise: Noise,
    /// Modularity's 2m/γ for the whole graph, in the unit of these weights.
    pub scale: f64,
    budget: f64,
    pub options: &'a Options<'a>,
    pub context: &'a Context<'a>,
    pub recorder: Recorder,
    pub findings: RefCell<Vec<Finding>>,
    pub probe: OnceCell<Probe>,
    pub merged: OnceCell<Merged>,
    finest: OnceCell<Level>,
    noise_test: OnceCell<NoiseTest<'a>>,
}

/// The hierarchy, up to one piece, and its levels that stand out.
pub struct Merged {
    pub hierarchy: Hierarchy,
    pub standouts: Vec<Standout>,
}

impl<'a> Component<'a> {
    /// `share` is the part of the whole graph's volume that these nodes have.
    pub fn new(
        whole: &Graph,
        nodes: Vec<u32>,
        share: f64,
        options: &'a Options<'a>,
        context: &'a Context<'a>,
    ) -> Self {
        let recorder = Recorder::start();
        let with_loops = whole.subgraph(&nodes).with_unit_mean_weight();
        let graph = with_loops.without_loops().with_unit_mean_weight();
        Self {
            noise: Noise::of(&graph, context),
            scale: (graph.arc_count() as f64 / share / options.resolution.unwrap_or(1.0)).min(f64::MAX),
            budget: share * BUDGET,
            nodes,
            graph,
            with_loops,
            options,
            context,
            recorder,
            findings: RefCell::default(),
            probe: OnceCell::new(),
            merged: OnceCell::new(),
            finest: OnceCell::new(),
            noise_test: OnceCell::new(),
        }
    }

    pub fn note(&self, finding: Option<Finding>) {
        let mut findings = self.findings.borrow_mut();
        if let Some(finding) = finding.filter(|finding| !findings.contains(finding)) {
            findings.push(finding);
        }
    }

    /// Says that there are no groups, and that there are two sides if that is all there is to find.
    pub fn note_randomness(&self, finding: Finding) {
        self.note(Some(finding));
        let is_news = self.options.method != Method::Bethe && self.graph.kind() == Kind::Undirected;
        self.note((is_news && self.graph.is_bipartite()).then_some(Finding::Bipartite));
    }

    /// Records groups that compete with others. `tau` is the regularisation of their eigenvectors.
    pub fn proposed(&self, groups: Groups, tau: Option<f64>) -> Groups {
        let (likelihood, saving) = (self.likelihood(&groups), self.saving(&groups));
        self.recorder.record(Step::Propose { route: groups.route, tau, k: groups.k, likelihood, saving });
        groups
    }

    pub fn whole(&self) -> Groups {
        Groups::new(vec![0; self.nodes.len()], 1, Route::Whole, Basis::Certain)
    }

    pub fn merged(&self) -> Result<&Merged, Error> {
        if let Some(merged) = self.merged.get() {
            return Ok(merged);
        }
        let Self { scale, options, context, .. } = *self;
        context.begin("merging", None);
        memory::require(Hierarchy::memory(&self.graph))?;
        let mut hierarchy =
            Hierarchy::new(self.finest().clone(), &Rules::free(scale, options.seed), context)?;
        hierarchy.complete(scale, options.seed, context)?;
        let standouts = standouts(&hierarchy, context)?;
        self.recorder.record(Step::Coarsen { pieces: hierarchy.levels.iter().map(Level::len).collect() });
        Ok(self.merged.get_or_init(|| Merged { hierarchy, standouts }))
    }

    /// Whether a solve for this many vectors is worth trying beside groups that are already sound.
    pub fn can_afford(&self, vectors: usize) -> bool {
        ((self.graph.arc_count() + 8 * self.nodes.len()) * vectors) as f64 <= self.budget
    }

    pub fn finest(&self) -> &Level {
        self.finest.get_or_init(|| Level::finest(&self.graph, self.context))
    }

    /// The graph between the groups.
    pub fn level<'g>(&self, groups: &'g Groups) -> &'g Level {
        groups.level.get_or_init(|| self.finest().merged(&groups.labels, groups.k))
    }

    /// See [`Level::saving`].
    pub fn saving(&self, groups: &Groups) -> f64 {
        if groups.k == 1 { 0.0 } else { self.likelihood(groups) - self.level(groups).entropy() }
    }

    fn likelihood(&self, groups: &Groups) -> f64 {
        if self.graph.kind().has_layers() {
            self.layered_likelihood(groups)
        } else {
            self.level(groups).likelihood(self.noise)
        }
    }

    /// Whether `groups` save more than `others` could by moving a few nodes.
    pub fn saves_more(&self, groups: &Groups, others: &Groups) -> bool {
        0.99 * self.saving(groups) > self.saving(others)
    }

    /// Whether these are the groups of a planted partition in which many nodes are uncertain, so that a fit does better.
    pub fn is_blurred(&self, groups: &Groups) -> bool {
        self.saving(groups) < BLURRED * self.level(groups).entropy() && self.level(groups).is_flat(self.noise)
    }

    /// Whether the groups are more than a random graph would show. Clusters can always be drawn around heavy edges, so
    /// either those close triangles, or the groups must save something without the weights too.
    pub fn is_real(&self, groups: &Groups) -> bool {
        let Self { graph, context, .. } = self;
        let without_weights = || {
            let bare = graph.unweighted();
            Level::finest(&bare, context).merged(&groups.labels, groups.k).saving(Noise::of(&bare, context))
        };
        self.saving(groups) > 0.0
            && (graph.weights().is_none() || without_weights() > 0.0 || is_transitive(graph, context))
    }

    pub fn noise_test(&self) -> &NoiseTest<'a> {
        self.noise_test.get_or_init(|| NoiseTest::new(&self.graph, self.noise, self.options, self.context))
    }

    /// See [`NoiseTest::count`].
    pub fn count(&self, limit: usize) -> Result<Count, Error> {
        let count = self.noise_test().count(limit)?;
        let above_noise = match &count {
            Count::Exactly(subspace) => subspace.k,
            Count::Many(k) => *k,
        };
        self.recorder.record(Step::Count { above_noise, limit });
        Ok(count)
    }

    /// Whether it has one cycle at most. The noise of a random graph comes from its cycles, so no test applies then.
    pub fn is_tree_like(&self) -> bool {
        self.graph.edge_count() <= self.nodes.len()
    }

    /// Whether each node seems to have chosen as many neighbours, so that their least number is also a common one. Such a graph
    /// has eigenvalues above a block model's noise wherever its points are uneven.
    pub fn is_of_nearest_neighbors(&self) -> bool {
        let (graph, context) = (&self.graph, self.context);
        let counts = || graph.owned().map(|node| graph.arcs(node).len() as f64);
        let least = -context.largest(-counts().fold(f64::MAX, f64::min));
        let at_least = context.count(counts().filter(|&count| count == least).count());
        graph.weights().is_some() && least > 4.0 && 50 * at_least >= self.nodes.len()
    }

    /// Whether it may be a neighbour graph with a kernel's weights.
    pub fn is_kernel(&self) -> bool {
        self.graph.weights().is_some() && self.is_mesh_like()
    }

    /// Whether it is like a mesh or a graph of nearest neighbours, in that the number of neighbours varies by less than
    /// half its mean. Every patch of such a graph is denser than chance, without being a group.
    pub fn is_mesh_like(&self) -> bool {
        let Self { graph, context, .. } = self;
        let squares =
            context.total(parallel::sum(graph.owned(), |node| (graph.arcs(node).len() as f64).powi(2)));
        squares * (graph.node_count() as f64) < 1.25 * (self.graph.arc_count() as f64).powi(2)
    }
}
