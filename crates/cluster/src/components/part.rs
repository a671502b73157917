//! The finished clusters of one component.

use eigencut_graph::Kind;
use eigencut_runtime::memory;

use crate::candidate::{Basis, Candidate};
use crate::describe::confidence::rate_with_trees;
use crate::describe::pieces::Pieces;
use crate::describe::{Eigenpairs, eigenpairs};
use crate::evidence::Evidence;
use crate::labels::Rated;
use crate::problem::Problem;
use crate::propose::resize;
use crate::refine::{by_profiles, fill_sides};
use crate::{Error, Finding, Method, Reason, Route, Step, Trace};

/// The most clusters over which each column of a two-mode graph gets a distribution.
const MOST_PROFILES: usize = 64;

pub struct Part {
    /// Its nodes in the whole graph, ascending. All else is in their order.
    pub nodes: Vec<u32>,
    pub rated: Rated,
    pub eigenpairs: Eigenpairs,
    /// Where its levels start, if those are to be kept.
    pub pieces: Option<Pieces>,
    pub reason: Reason,
    pub trace: Trace,
}

impl Part {
    /// Describes the `winner`, puts the trees back, and keeps to the maximum size.
    pub fn new(nodes: Vec<u32>, evidence: Evidence, mut winner: Candidate) -> Result<Self, Error> {
        let problem @ Problem { graph, options, context, .. } = &evidence.problem;
        // Where no block model holds for a two-mode graph, its columns are shared among the clusters.
        if let (Some(rows), Basis::Merged { .. } | Basis::Known(_)) = (graph.kind().rows(), &winner.basis)
            && options.resolution.is_none()
            && (2..=MOST_PROFILES).contains(&winner.k())
        {
            memory::require(8 * ((problem.nodes() - rows) * winner.k()) as u64)?;
            winner.labels = by_profiles(graph, winner.labels, winner.counts.len(), options.seed, context)?;
        }
        let (mut route, mut reason, k) = (winner.route, winner.reason, winner.k());
        let eigenpairs = eigenpairs(&evidence, &mut winner)?;
        let mut rated = rate_with_trees(&evidence, winner)?;
        if graph.kind().rows().is_some() && (2..=MOST_PROFILES).contains(&k) {
            fill_sides(&problem.component, &mut rated.labels, k, context);
        }
        if let Some(most) = options.max_size.filter(|&most| most < nodes.len()) {
            resize::to_size(
                &problem.component,
                problem.place.share,
                &mut rated,
                most as u32,
                options,
                context,
            )?;
            evidence.recorder.record(Step::Resize { k: rated.k });
        }
        if rated.k > k {
            (route, reason) = (Route::Merging, Reason::MaxSize);
        }
        rated.findings.extend((reason == Reason::NoGroups).then_some(Finding::NoGroups));
        let is_random = reason == Reason::NoGroups || rated.findings.contains(&Finding::NoBetterThanRandom);
        let is_news = options.method != Method::Bethe && graph.kind() == Kind::Undirected;
        rated.findings.extend((is_random && is_news && problem.is_bipartite()).then_some(Finding::Bipartite));
        Ok(Self {
            pieces: options.keep_levels.then(|| Pieces::of(&evidence, rated.k)).flatten(),
            nodes,
            rated,
            eigenpairs,
            reason,
            trace: Trace { route, steps: evidence.recorder.into_steps() },
        })
    }
}
