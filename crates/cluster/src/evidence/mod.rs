//! What has been learnt about a problem's graph. Each piece of evidence is gathered once, when it is first needed.

mod count;
mod probe;
mod remainder;

use std::cell::OnceCell;

use eigencut_runtime::{Stopped, memory};

pub use self::count::{Count, NoiseTest, Subspace};
pub use self::probe::{CLEAR, Outliers, Probe, most_steps};
pub use self::remainder::{CHECKED, QUIET, UNLUCKY, noise_edge_if_quiet};
use crate::hierarchy::{Hierarchy, Level, Rules, Standout, standouts};
use crate::problem::Problem;
use crate::spectral::walk::{Walk, WalkInputs, strengths};
use crate::trace::Recorder;
use crate::{Error, Step};

/// The work that may go into a solve which could only improve on a sound partition. It takes about a second, and the components
/// share it by volume.
const BUDGET: f64 = 4e7;

pub struct Evidence<'a> {
    pub problem: Problem<'a>,
    pub recorder: Recorder,
    probe: OnceCell<Probe>,
    finest: OnceCell<(Level, f64)>,
    hierarchy: OnceCell<(Hierarchy, Vec<Standout>)>,
    noise_test: OnceCell<NoiseTest<'a>>,
}

impl<'a> Evidence<'a> {
    /// Sets up the `problem`, and starts the record of the work on it.
    pub fn new(problem: impl FnOnce() -> Problem<'a>) -> Self {
        let (recorder, problem) = (Recorder::start(), problem());
        recorder.record(Step::Trim { nodes: problem.trees.len() });
        let (probe, finest, hierarchy, noise_test) = Default::default();
        Self { problem, recorder, probe, finest, hierarchy, noise_test }
    }

    /// Whether a solve for this many vectors is worth trying beside clusters that are already sound.
    pub fn can_afford(&self, vectors: usize) -> bool {
        let Problem { graph, place, .. } = &self.problem;
        // For each vector: the products, and the dense algebra against all the others.
        ((graph.arc_count() / 3 + (8 + vectors / 8) * graph.node_count()) * vectors) as f64
            <= place.share * BUDGET
    }

    pub fn probe(&self) -> Result<Probe, Stopped> {
        if let Some(&probe) = self.probe.get() {
            return Ok(probe);
        }
        let Problem { graph, options, context, .. } = &self.problem;
        let degrees = &strengths(graph);
        self.probe_with(&mut Walk::<CHECKED>::random(
            WalkInputs { graph, degrees, masses: degrees, context },
            options.seed,
        ))
    }

    /// Probes with a `walk` that has just begun, so that a sketch can go on with it.
    pub fn probe_with<const W: usize>(&self, walk: &mut Walk<W>) -> Result<Probe, Stopped> {
        let probe = Probe::of(&self.problem.graph, walk, self.problem.context)?;
        if self.probe.set(probe).is_ok() {
            let Probe { noise_edge, outliers, at_least, guess, .. } = probe;
            self.recorder.record(Step::Probe { noise_edge, outliers, at_least, guess });
        }
        Ok(probe)
    }

    /// The probe, if it has been taken.
    pub fn probed(&self) -> Option<&Probe> {
        self.probe.get()
    }

    /// The nodes as the pieces of a level, each with the volume of its trees.
    pub fn finest(&self) -> &Level {
        &self.finest_and_scale().0
    }

    /// Modularity's 2m/γ for the whole graph, in the unit of these weights.
    pub fn scale(&self) -> f64 {
        self.finest_and_scale().1
    }

    fn finest_and_scale(&self) -> &(Level, f64) {
        self.finest.get_or_init(|| {
            let Problem { place, options, .. } = self.problem;
            let level = self.problem.with_trees(Level::of_ties(&self.problem.graph, self.problem.context));
            let level = if options.resolution.is_some() { level.with_common_enemies() } else { level };
            // Points are cut into patches before they are judged, however small their component is.
            let share =
                if self.problem.cloud.is_some() && options.resolution.is_none() { 1.0 } else { place.share };
            let scale = level.volume().max(1.0) / share / options.resolution.unwrap_or(1.0);
            (level, scale.min(f64::MAX))
        })
    }

    /// The hierarchy, up to one piece.
    pub fn hierarchy(&self) -> Result<&Hierarchy, Error> {
        Ok(&self.merged()?.0)
    }

    /// The same, if it has been needed.
    pub fn hierarchy_so_far(&self) -> Option<&Hierarchy> {
        self.hierarchy.get().map(|merged| &merged.0)
    }

    /// Its levels that stand out, from the finest up.
    pub fn standouts(&self) -> Result<&[Standout], Error> {
        Ok(&self.merged()?.1)
    }

    fn merged(&self) -> Result<&(Hierarchy, Vec<Standout>), Error> {
        if let Some(merged) = self.hierarchy.get() {
            return Ok(merged);
        }
        let Problem { graph, options, context, .. } = &self.problem;
        context.begin("merging", None);
        memory::require(Hierarchy::memory(graph))?;
        let mut hierarchy =
            Hierarchy::new(self.finest().clone(), &Rules::free(self.scale(), options.seed), context)?;
        hierarchy.complete(self.scale(), options.seed, context)?;
        let standouts = standouts(&hierarchy, context)?;
        self.recorder.record(Step::Coarsen { pieces: hierarchy.levels.iter().map(Level::len).collect() });
        Ok(self.hierarchy.get_or_init(|| (hierarchy, standouts)))
    }

    pub fn noise_test(&self) -> &NoiseTest<'a> {
        let Problem { graph, noise, options, context, .. } = &self.problem;
        self.noise_test.get_or_init(|| NoiseTest::new(graph, *noise, self.problem.ends(), options, context))
    }
}
