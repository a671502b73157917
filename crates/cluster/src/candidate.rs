//! A partition that a method proposes, with its score.

use std::cell::OnceCell;

use eigencut_eigen::Block;
use eigencut_graph::{Graph, Kind};
use eigencut_runtime::Stopped;

use crate::evidence::{Evidence, noise_edge_if_quiet};
use crate::labels::{Rated, compose};
use crate::model::join::Joined;
use crate::model::{Counts, Noise, Score, entropy};
use crate::problem::{Problem, is_transitive};
use crate::refine::{Fit, propagate};
use crate::{Finding, Reason, Route, Step};

#[derive(Clone)]
pub struct Candidate {
    /// The cluster of each node of the problem's graph.
    pub labels: Vec<u32>,
    pub counts: Counts,
    pub score: Score,
    /// Where it came from, and why it would be chosen.
    pub route: Route,
    pub reason: Reason,
    pub basis: Basis,
    /// The coordinates that were clustered, if they are to be kept, and their eigenvalues, if those are to be reported.
    pub coordinates: Option<Block<f32>>,
    pub eigenvalues: Vec<f64>,
    /// What the user should know if it is chosen.
    pub findings: Vec<Finding>,
    /// Where the noise ends if it is all that the clusters leave, once that has been tested.
    pub quiet_edge: OnceCell<Option<f64>>,
}

/// What confidence in a candidate can be based on.
#[derive(Clone)]
pub enum Basis {
    /// The block model that it was fitted under.
    Model(Fit),
    /// Merging again at this scale, with the same ending.
    Merged { scale: f64, ending: Ending },
    /// The method that made it gave each node's confidence too.
    Known(Vec<f32>),
    /// Nothing, because the graph is no different from a random one.
    Chance,
}

/// What follows merging.
#[derive(Clone, Copy)]
pub enum Ending {
    Nothing,
    /// The clusters are joined down to a number that was given.
    Fixed,
    /// They are joined as far as that shortens the description.
    Shortened(Noise),
    /// They are patches, each of which goes to the cluster that most of it is in.
    Grouped,
}

impl Ending {
    pub fn fixed_if(is_fixed: bool) -> Self {
        if is_fixed { Self::Fixed } else { Self::Nothing }
    }
}

impl Candidate {
    /// Scores the labels, and records the proposal.
    pub fn new(
        evidence: &Evidence,
        labels: Vec<u32>,
        counts: Counts,
        route: Route,
        reason: Reason,
        basis: Basis,
    ) -> Self {
        let (score, nodes) = (Score::of(&counts, evidence.problem.noise), labels.len() as f64);
        if counts.len() > 1 {
            let (saving, relatedness) = (score.saving / nodes, score.relatedness);
            evidence.recorder.record(Step::Propose { route, reason, k: counts.len(), saving, relatedness });
        }
        let (coordinates, eigenvalues, findings, quiet_edge) = Default::default();
        Self { labels, counts, score, route, reason, basis, coordinates, eigenvalues, findings, quiet_edge }
    }

    /// The same for labels below `k` that have not been counted.
    pub fn counted(
        evidence: &Evidence,
        labels: Vec<u32>,
        k: usize,
        route: Route,
        reason: Reason,
        basis: Basis,
    ) -> Self {
        let counts = Counts::of(&evidence.problem.graph, &labels, k);
        Self::new(evidence, labels, counts, route, reason, basis)
    }

    pub fn fitted(evidence: &Evidence, fit: Fit, route: Route, reason: Reason) -> Self {
        let counts = fit.model.counts(evidence.problem.graph.kind());
        Self::new(evidence, fit.labels.clone(), counts, route, reason, Basis::Model(fit))
    }

    /// Labels that come with their confidence.
    pub fn rated(evidence: &Evidence, rated: Rated, route: Route, reason: Reason) -> Self {
        let Rated { labels, k, confidence, findings } = rated;
        Self { findings, ..Self::counted(evidence, labels, k, route, reason, Basis::Known(confidence)) }
    }

    /// One cluster.
    pub fn whole(evidence: &Evidence, reason: Reason) -> Self {
        let (graph, nodes) = (&evidence.problem.graph, evidence.problem.nodes());
        let tables = Vec::from_iter(graph.layers().iter().map(|layer| vec![layer.arc_count() as f64]));
        let counts = Counts::of_tables(graph.kind(), &tables, vec![nodes as u32]);
        Self::new(evidence, vec![0; nodes], counts, Route::Whole, reason, Basis::Chance)
    }

    /// The candidate in which its clusters have joined, on this `basis`.
    pub fn joined(&self, evidence: &Evidence, Joined { parents, counts }: Joined, basis: Basis) -> Self {
        Self::new(evidence, compose(&self.labels, &parents), counts, self.route, self.reason, basis)
    }

    pub fn because(self, reason: Reason) -> Self {
        Self { reason, ..self }
    }

    pub fn k(&self) -> usize {
        self.counts.len()
    }

    /// The number of equal clusters that have the same entropy.
    pub fn effective_k(&self) -> f64 {
        entropy(&self.counts.sizes).exp()
    }

    /// Whether it has two clusters, and their edges mostly lead from one to the other.
    pub fn has_two_sides(&self) -> bool {
        self.k() == 2 && self.counts.cohesion().all(|cohesion| cohesion < 1.0)
    }

    /// Whether its clusters are drawn around heavy edges that close no triangles, as can be done in any graph with random weights.
    pub fn rests_on_heavy_edges(&self, evidence: &Evidence) -> bool {
        let Problem { graph, context, .. } = &evidence.problem;
        let without_weights =
            |bare: Graph| Score::of(&Counts::of(&bare, &self.labels, self.k()), Noise::of(&bare, context));
        evidence.problem.component.weights().is_some()
            && without_weights(graph.unweighted()).saving <= 0.0
            && !is_transitive(graph, context)
    }

    /// Whether its clusters save nothing, and under their model every node comes to believe the prior.
    pub fn is_blind(&self, evidence: &Evidence) -> Result<bool, Stopped> {
        let Problem { graph, context, .. } = &evidence.problem;
        match &self.basis {
            Basis::Model(fit) if self.score.saving <= 0.0 && evidence.problem.is_testable() => {
                Ok(propagate(graph, fit.clone(), false, context)?.is_blind)
            }
            _ => Ok(false),
        }
    }

    /// Whether its clusters leave nothing above the noise unexplained.
    pub fn leaves_only_noise(&self, evidence: &Evidence) -> Result<bool, Stopped> {
        Ok(self.quiet_edge(evidence)?.is_some())
    }

    /// Whether its clusters stand above the noise and nothing else does, as in a block model.
    pub fn is_complete(&self, evidence: &Evidence) -> Result<bool, Stopped> {
        Ok(self.quiet_edge(evidence)?.is_some_and(|edge| self.counts.typical_eigenvalue() > edge))
    }

    /// Whether its clusters stand above the noise, and nothing else comes near them. Each part of a directed graph, with directions and
    /// without, has as little as 1/√2 of their eigenvalue.
    pub fn has_no_rival(&self, evidence: &Evidence) -> Result<bool, Stopped> {
        let (Problem { graph, options, context, .. }, own) =
            (&evidence.problem, self.counts.typical_eigenvalue());
        let least = own * if graph.kind() == Kind::Directed { 0.7 } else { 0.9 };
        let edge = noise_edge_if_quiet(graph, &self.labels, self.k(), least, options.seed, context)?;
        evidence.recorder.record(Step::Remainder { k: self.k(), is_noise: edge.is_some() });
        Ok(edge.is_some_and(|edge| own > edge))
    }

    fn quiet_edge(&self, evidence: &Evidence) -> Result<Option<f64>, Stopped> {
        if let Some(&known) = self.quiet_edge.get() {
            return Ok(known);
        }
        let Problem { graph, options, context, .. } = &evidence.problem;
        let edge = noise_edge_if_quiet(graph, &self.labels, self.k(), 0.0, options.seed, context)?;
        evidence.recorder.record(Step::Remainder { k: self.k(), is_noise: edge.is_some() });
        Ok(*self.quiet_edge.get_or_init(|| edge))
    }
}
