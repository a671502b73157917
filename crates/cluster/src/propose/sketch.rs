//! Clusters from a few random mixtures of the eigenvectors, in place of all k.
//!
//! A polynomial filter turns random vectors into a random projection of the spectral embedding, which keeps the
//! clusters apart (Tremblay, Puy, Gribonval and Vandergheynst). Nothing is orthogonalised, and nothing converges,
//! so the clusters must prove themselves instead:
//!
//! 1. The walk between them has k eigenvalues of at least θ, so the graph has k too.
//! 2. What they leave unexplained of the vectors is filtered further. If the graph had another eigenvalue of θ or
//!    more, that remainder would have at least a known energy, and it must fall far short.
//!
//! The clusters then span the leading eigenspace, up to noise.

use eigencut_eigen::Solver;
use eigencut_graph::Kind;
use eigencut_runtime::{Context, Stopped};

use super::layers::{self, Size};
use super::{FEW_GROUPS, MOST_GROUPS};
use crate::candidate::Candidate;
use crate::evidence::{CHECKED, CLEAR, Evidence, UNLUCKY, most_steps};
use crate::labels::compose;
use crate::model::{Model, Shape};
use crate::problem::Problem;
use crate::refine::{Fit, climb_from};
use crate::spectral::assign::{FEW_STARTS, Sample};
use crate::spectral::embed::Coordinates;
use crate::spectral::ritz::Ritz;
use crate::spectral::walk::{Walk, WalkInputs, gain, strengths};
use crate::{Error, Reason, Route, Step};

/// The most steps that the remainder is filtered further.
const MOST_CHECKS: usize = 7;

/// How many clusters to look for.
#[derive(Clone, Copy)]
enum Wanted {
    /// Whatever the probe's own vectors show.
    Few,
    /// This many, or all if there are fewer.
    UpTo(usize),
    /// As many as there are eigenvalues above the noise, which is about this.
    About(usize),
}

impl Wanted {
    /// The number of vectors that keeps the clusters apart.
    fn width(self) -> usize {
        match self {
            Self::Few | Self::UpTo(..=3) => CHECKED,
            Self::UpTo(4..=6) => 8,
            Self::UpTo(7..=40) => 16,
            Self::UpTo(_) => 32,
            Self::About(k) => Self::UpTo(k + k / 2 + 4).width(),
        }
    }
}

/// Sketches stand in for eigencut's own solver, so whoever names another gets none.
pub fn is_allowed(problem: &Problem) -> bool {
    Solver::<f32>::is_replaceable(problem.options.solver)
}

/// The groups that stand well clear of the noise, or the first `k` of them.
pub fn propose(evidence: &Evidence, k: Option<usize>) -> Result<Option<Candidate>, Error> {
    let Problem { graph, .. } = &evidence.problem;
    // A sketch spends most of its time in k-means unless the groups are few or the graph is large. Merging is quicker then.
    let is_worthwhile = |k: usize| {
        is_allowed(&evidence.problem) && k <= MOST_GROUPS && (k <= FEW_GROUPS || !evidence.can_afford(8))
    };
    let first = k.map_or(Wanted::Few, Wanted::UpTo);
    // The first sketch is also the probe, unless its rows are wider than the graph's.
    let is_promising = match evidence.probed() {
        None if k.is_none() || first.width() * graph.node_count() <= graph.arc_count() => true,
        _ => evidence.probe()?.has_groups(),
    };
    let found = if is_worthwhile(k.unwrap_or(1)) && is_promising { sketch(evidence, first)? } else { None };
    let probe = evidence.probe()?;
    if found.is_none() && k.is_none() && probe.has_groups() && is_worthwhile(probe.guess) {
        return sketch(evidence, Wanted::About(probe.guess));
    }
    Ok(found)
}

fn sketch(evidence: &Evidence, wanted: Wanted) -> Result<Option<Candidate>, Error> {
    match wanted.width() << usize::from(evidence.problem.graph.kind() == Kind::Directed) {
        CHECKED => sketch_with::<CHECKED>(evidence, wanted),
        8 => sketch_with::<8>(evidence, wanted),
        16 => sketch_with::<16>(evidence, wanted),
        _ => sketch_with::<32>(evidence, wanted),
    }
}

fn sketch_with<const W: usize>(evidence: &Evidence, wanted: Wanted) -> Result<Option<Candidate>, Error> {
    let problem @ Problem { graph, noise, options, context, .. } = &evidence.problem;
    let degrees = &strengths(graph);
    let mut walk = Walk::<W>::random(WalkInputs { graph, degrees, masses: degrees, context }, options.seed);
    let probe = evidence.probe_with(&mut walk)?;
    let (expected, is_given) = match wanted {
        Wanted::UpTo(k) => (k, true),
        Wanted::About(k) => (k + 2, false),
        Wanted::Few if probe.has_groups() && probe.guess <= W => (probe.guess + 2, false),
        Wanted::Few => return Ok(None),
    };
    let failed = || {
        evidence.recorder.record(Step::Sketch { k: None });
        Ok(None)
    };

    // The filter fails if nothing leaves the noise soon, or far more eigenvectors do than there are groups.
    context.begin("sketching", None);
    let sigma = probe.noise_edge / 2.0;
    while walk.growth() < CLEAR && walk.steps() < most_steps(graph).min(options.max_iterations) {
        context.proceed()?;
        walk.step(sigma);
    }
    let (most, steps) = (if is_given { expected } else { MOST_GROUPS }, walk.steps());
    let is_few = walk.energy() <= 4.0 * most as f64 * gain(1.0, sigma, steps).powi(2);
    if !(walk.growth() >= CLEAR && is_few) || probe.is_localized {
        return failed();
    }

    if graph.kind().rows().is_some() {
        walk.align_sides(sigma);
    }
    let scales = [((expected - 1) as f64 / (W as f64 * walk.energy())).sqrt(); W];
    let all = walk.coordinates(&scales);
    let coordinates = options.keep_embedding.then(|| all.rows());
    let proposed = |fit: Fit| {
        evidence.recorder.record(Step::Sketch { k: Some(fit.model.k()) });
        Ok(Some(Candidate {
            coordinates,
            ..Candidate::fitted(evidence, fit, Route::Sketch, Reason::AboveNoise)
        }))
    };
    // With two layers, eigenvalues do not tell the number of groups.
    if graph.kind().has_layers() {
        let size = if is_given { Size::Exactly(expected) } else { Size::Between(1, expected) };
        return proposed(layers::fit(problem, &all, size)?);
    }
    let Some((labels, model)) = partition(problem, &all, expected, is_given, probe.noise_edge)? else {
        return failed();
    };
    drop(all);

    let weakest = Ritz::of(&model.counts(graph.kind())).values[model.k() - 1];
    let remainder = walk.remainder(&labels, model.k());
    drop(walk);
    if weakest <= probe.noise_edge
        || hides_a_rival(remainder, weakest, sigma, gain(weakest, sigma, steps), context)?
    {
        return failed();
    }
    proposed(climb_from(graph, labels, model, *noise, options.seed, context)?)
}

/// The groups that the coordinates show, and their model. Too many pieces still have just one eigenvalue above the noise
/// for each group, and are joined by those eigenvectors. Unless k is given, the pieces double until some are to spare.
fn partition(
    Problem { graph, options, context, .. }: &Problem,
    all: &Coordinates<impl Fn(usize, &mut [f32]) -> f32 + Sync>,
    expected: usize,
    is_given: bool,
    noise_edge: f64,
) -> Result<Option<(Vec<u32>, Model)>, Stopped> {
    let most = if is_given { expected } else { (MOST_GROUPS + MOST_GROUPS / 4).min(graph.node_count()) };
    let mut pieces = most.min(2 * expected);
    loop {
        context.proceed()?;
        let sample = Sample::of(all, graph.node_count(), pieces, options.seed, context);
        let labels = if is_given {
            sample.by_means(pieces, FEW_STARTS, options.seed, context)
        } else {
            sample.in_pieces(pieces, options.seed, context)
        };
        context.begin("checking the sketch", None);
        let model = Model::of(graph, &labels, pieces, Shape::Free, context);
        let ritz = Ritz::of(&model.counts(graph.kind()));
        let k = ritz.values.partition_point(|&value| value > noise_edge);
        if k + k / 4 >= pieces && pieces < most {
            pieces = most.min(2 * pieces);
        } else if !(2..=MOST_GROUPS).contains(&k) {
            return Ok(None);
        } else if k == pieces {
            return Ok(Some((labels, model)));
        } else {
            let parents = ritz.grouped(k, options.seed);
            return Ok(Some((compose(&labels, &parents), model.merged(&parents, k))));
        }
    }
}

/// Whether the `remainder` may hold an eigenvector with a value of `weakest` or more, which the filter has
/// multiplied by at least `so_far`.
fn hides_a_rival(
    mut remainder: Walk<CHECKED>,
    weakest: f64,
    sigma: f64,
    so_far: f64,
    context: &Context,
) -> Result<bool, Error> {
    loop {
        let rival = (so_far * gain(weakest, sigma, remainder.steps())).powi(2);
        if remainder.energy() < UNLUCKY * rival {
            return Ok(false);
        }
        if remainder.steps() == MOST_CHECKS {
            return Ok(true);
        }
        context.proceed()?;
        remainder.step(sigma);
    }
}
