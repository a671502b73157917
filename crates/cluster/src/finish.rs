//! What follows once a component has its groups: confidence, their final sizes, eigenvalues and coordinates.

use eigencut_runtime::memory;

use crate::component::Component;
use crate::groups::{Basis, Groups};
use crate::labels::compose;
use crate::merge::{Rules, reduce};
use crate::refine::{Shape, by_profiles, propagate};
use crate::resample::REPLICATES;
use crate::ritz::Ritz;
use crate::{Error, Finding, Method, Route, Step, Timed, embed, resample};

/// The most eigenvalues that are estimated from the walk between merged clusters, and the most coordinates.
const MOST_VALUES: usize = 128;
const MOST_COORDINATES: usize = 16;
/// The most clusters over which each column of a two-mode graph gets a distribution.
const MOST_PROFILES: usize = 64;
/// In reruns on real networks, clusters from eigenvectors lose about half as many regions as those from merging.
const SPECTRAL_DRIFT: f32 = 0.5;
/// Up to this many nodes, nothing can stand out from noise, and so nothing is called noise.
const TINY: usize = 24;

/// The finished clusters of a component, in the order of its nodes.
pub struct Part {
    pub nodes: Vec<u32>,
    pub groups: Groups,
    pub confidence: Vec<f32>,
    pub findings: Vec<Finding>,
    pub steps: Vec<Timed>,
}

impl Component<'_> {
    pub fn finish(self, mut groups: Groups, k: usize) -> Result<Part, Error> {
        self.follow_profiles(&mut groups)?;
        let ritz = self.ritz(&groups)?;
        if let Some((ritz, labels)) = ritz {
            self.describe(&mut groups, &ritz, &labels);
        }
        groups.coordinates = groups.coordinates.map(|rows| rows.gathered(self.context));
        let mut confidence = self.confidence(&mut groups)?;
        self.resize(&mut groups, &mut confidence, k)?;
        if let Some(most) = self.options.max_size.filter(|&most| most < self.nodes.len()) {
            self.split(&mut groups, &mut confidence, most as u32)?;
        }
        let (findings, steps) = (self.findings.into_inner(), self.recorder.into_steps());
        Ok(Part { nodes: self.nodes, groups, confidence, findings, steps })
    }

    /// Where no block model holds for a two-mode graph, its columns are shared among the clusters.
    fn follow_profiles(&self, groups: &mut Groups) -> Result<(), Error> {
        let Self { graph, options, context, .. } = self;
        let Some(rows) = graph.kind().rows() else { return Ok(()) };
        let has_no_model = match &groups.basis {
            Basis::Model(fit) => fit.shape() == Shape::Planted,
            basis => matches!(basis, Basis::Merged { .. }),
        };
        if has_no_model && options.resolution.is_none() && (2..=MOST_PROFILES).contains(&groups.k) {
            memory::require(8 * ((self.nodes.len() - rows) * groups.k) as u64)?;
            let mut labels = groups.labels.clone();
            by_profiles(graph, &mut labels, groups.k, options.seed, context)?;
            groups.relabel(labels, groups.k);
        }
        Ok(())
    }

    /// The Ritz pairs of the groups, or of fewer if they are many, and each node's group among those.
    fn ritz(&self, groups: &Groups) -> Result<Option<(Ritz, Vec<u32>)>, Error> {
        Ok(match &groups.basis {
            _ if groups.k == 1 || !groups.eigenvalues.is_empty() || self.graph.kind().has_layers() => None,
            Basis::Model(fit) => Some((Ritz::of_model(&fit.model), groups.labels.clone())),
            _ => {
                let (ritz, parents) = self.walk_between(groups)?;
                Some((ritz, compose(&groups.labels, &parents)))
            }
        })
    }

    /// The Ritz pairs of the walk between the groups, which are merged first if they are many, and what each became part of.
    pub fn walk_between(&self, groups: &Groups) -> Result<(Ritz, Vec<u32>), Error> {
        let (level, k) = (self.level(groups), groups.k.min(MOST_VALUES));
        let parents = reduce(level, k, self.scale, self.context)?;
        Ok((Ritz::of_level(&level.merged(&parents, k)), parents))
    }

    fn describe(&self, groups: &mut Groups, ritz: &Ritz, labels: &[u32]) {
        let Self { graph, options, context, .. } = self;
        groups.eigenvalues = ritz.estimates(graph, labels, context);
        groups.noise_edge = self.probe.get().map(|probe| probe.noise_edge).filter(|edge| edge.is_finite());
        if options.keep_embedding && groups.coordinates.is_none() {
            let width = groups.k.min(MOST_COORDINATES);
            groups.coordinates =
                Some(embed(ritz.vectors(graph, labels, width, context), &vec![1.0; width]).rows);
        }
    }

    /// Belief propagation also makes the last moves, unless the method is a textbook's.
    fn confidence(&self, groups: &mut Groups) -> Result<Vec<f32>, Error> {
        let Self { graph, options, context, .. } = self;
        if self.is_noise(groups)? {
            self.note_randomness(Finding::NoBetterThanRandom);
            // They may yet be a better guess than chance, which propagation improves.
            if let Basis::Model(fit) = std::mem::replace(&mut groups.basis, Basis::Chance)
                && options.method == Method::Auto
                && fit.shape() == Shape::Free
            {
                groups.relabel(propagate(graph, fit, true, context)?.labels, groups.k);
            }
        }
        if groups.k == 1 {
            groups.basis = Basis::Certain;
        }
        let (confidence, replicates) = match std::mem::replace(&mut groups.basis, Basis::Certain) {
            Basis::Certain => return Ok(vec![1.0; self.nodes.len()]),
            Basis::Chance => {
                let sizes = &self.level(groups).sizes;
                (
                    groups
                        .labels
                        .iter()
                        .map(|&label| sizes[label as usize] as f32 / self.nodes.len() as f32)
                        .collect(),
                    0,
                )
            }
            Basis::Samples(frequencies) => (frequencies, 0),
            Basis::Merged { scale, keeps_count } => {
                let rules = Rules { keeps_count, ..Rules::free(scale, options.seed) };
                let drift = if groups.route == Route::Merging { 1.0 } else { SPECTRAL_DRIFT };
                (
                    resample::confidence(
                        &self.merged()?.hierarchy,
                        &groups.labels,
                        groups.k,
                        &rules,
                        drift,
                        context,
                    )?,
                    REPLICATES,
                )
            }
            // Beliefs in a model that is known not to hold drift away from the clusters.
            Basis::Model(fit) if fit.shape() == Shape::Planted && !graph.kind().has_layers() => {
                groups.basis = Basis::Merged { scale: self.scale, keeps_count: true };
                return self.confidence(groups);
            }
            Basis::Model(fit) => {
                let may_move =
                    matches!(options.method, Method::Auto | Method::Bethe) && fit.shape() == Shape::Free;
                let beliefs = propagate(graph, fit, may_move, context)?;
                if beliefs.is_blind && options.method != Method::Sign {
                    let merged = Basis::Merged { scale: self.scale, keeps_count: true };
                    groups.basis = if graph.kind().has_layers() { Basis::Chance } else { merged };
                    return self.confidence(groups);
                }
                self.note((!beliefs.is_complete).then_some(Finding::RoughConfidence));
                groups.relabel(beliefs.labels, groups.k);
                (beliefs.confidence, 0)
            }
        };
        self.recorder.record(Step::Confidence { replicates });
        Ok(confidence)
    }

    pub fn is_large_enough_for_noise(&self) -> bool {
        self.nodes.len() > TINY && !self.is_tree_like()
    }

    /// Whether a cut was forced on a graph that has nothing above the noise. Groups that save anything are above it.
    fn is_noise(&self, groups: &Groups) -> Result<bool, Error> {
        let is_forced = self.options.k.is_some() || self.options.method == Method::Sign;
        let stands_out = self.merged.get().is_some_and(|merged| {
            merged.standouts.iter().any(|own| own.is_believable(&merged.hierarchy, groups.k))
        });
        let may_be = is_forced && groups.k > 1 && groups.route != Route::Sketch && !stands_out;
        Ok(may_be
            && !self.graph.kind().has_layers()
            && self.is_large_enough_for_noise()
            && !self.is_real(groups)
            && self.noise_test().finds_nothing()?)
    }
}
