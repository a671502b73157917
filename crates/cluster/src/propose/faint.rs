//! A sketch of groups that are close to the noise.
//!
//! In a sparse graph the walk's leading eigenvectors sit on dangling trees, and faint groups never come clear of them. With
//! the diagonal of the Bethe Hessian for masses, the noise ends exactly at 1 and trees stay within it. The vectors are then
//! mixed now and then, so that each holds one direction. A direction that keeps growing is a group, and one that does not
//! shows that there are no more.

use eigencut_eigen::Which;
use eigencut_graph::Kind;
use faer::{Mat, Side};

use super::{fit, sketch};
use crate::candidate::Candidate;
use crate::evidence::{Evidence, Outliers, QUIET, UNLUCKY};
use crate::problem::Problem;
use crate::spectral::assign::{FEW_STARTS, Sample};
use crate::spectral::spectrum::is_spread;
use crate::spectral::walk::{Walk, WalkInputs, gain, strengths};
use crate::{Error, Reason, Route, Step};

/// The steps from one look at the directions to the next.
const STRIDE: usize = 4;
/// A direction is clear at this many times the energy of noise. Belief propagation does the rest at less cost.
const CLEAR: f64 = 8.0;
/// The first direction that is not clear may become so if it has grown by this factor since the last look.
const RISE: f64 = 1.1;
/// The most that a direction may have, lest its rounding errors drown the others.
const BRIGHTEST: f64 = 100.0;
/// The least gain in each step of a group that is looked for. That is a signal-to-noise ratio of 1.2.
const LEAST_GAIN: f64 = 1.1;
/// The most groups, which leave one of the 32 vectors to the noise.
const MOST_GROUPS: usize = 24;

/// All the groups above the noise, if they are few and have many nodes. Their number is likely to be `k`.
pub fn propose(evidence: &Evidence, k: Option<usize>) -> Result<Option<Candidate>, Error> {
    let (problem, probe) = (&evidence.problem, evidence.probe()?);
    let is_promising = match probe.outliers {
        Outliers::Local => false,
        Outliers::Few => probe.is_localized || probe.guess <= MOST_GROUPS,
        Outliers::Unclear => probe.at_least == 0,
        Outliers::Faint => true,
    };
    // The filter sees both ends of the spectrum, and needs the noise to lie evenly between them, as in a sparse graph.
    let suits = || {
        problem.noise.is_sparse()
            && (problem.graph.kind() == Kind::Signed || problem.ends() == Which::Magnitude)
    };
    if !is_promising
        || !sketch::is_allowed(problem)
        || k > Some(MOST_GROUPS)
        || !problem.is_testable()
        || !suits()
    {
        return Ok(None);
    }
    let (bethe, context) = (&evidence.noise_test().bethe, problem.context);
    context.begin("sketching", None);
    let masses =
        &Vec::from_iter(bethe.diagonal[problem.graph.owned()].iter().map(|own| (own / bethe.factor) as f32));
    let inputs =
        WalkInputs { graph: &bethe.couplings, degrees: &strengths(&bethe.couplings), masses, context };
    let mut width = k.map_or(8, |k| (k + k / 3).next_power_of_two().max(4));
    loop {
        let (found, candidate) = match width {
            4 => sketch_with::<4>(evidence, inputs, k),
            8 => sketch_with::<8>(evidence, inputs, k),
            16 => sketch_with::<16>(evidence, inputs, k),
            _ => sketch_with::<32>(evidence, inputs, k),
        }?;
        if found < width || width > MOST_GROUPS {
            evidence.recorder.record(Step::Sketch { k: candidate.as_ref().map(Candidate::k) });
            return Ok(candidate);
        }
        width *= 2;
    }
}

/// Also returns the number of directions that grew. If all did, there is no telling how many groups there are.
fn sketch_with<const W: usize>(
    evidence: &Evidence,
    inputs: WalkInputs,
    k: Option<usize>,
) -> Result<(usize, Option<Candidate>), Error> {
    let problem @ Problem { graph, options, context, .. } = &evidence.problem;
    let (mut walk, nodes, seed) = (Walk::<W>::random(inputs, options.seed), graph.node_count(), options.seed);
    let energies = separate(problem, &mut walk, evidence.noise_test().threshold, k)?;
    let found = energies.len();
    // A direction that sits on a few nodes, such as hubs or a clique, is no large group.
    let scale = |j: usize| {
        if is_spread(walk.support(j..j + 1), nodes, 1) { energies[j].sqrt().recip() } else { 0.0 }
    };
    let scales = Vec::from_iter((0..found % W).map(scale));
    let k = 1 + scales.iter().filter(|&&scale| scale > 0.0).count();
    if k == 1 {
        return Ok((found, None));
    }
    let all = walk.coordinates(&scales);
    let labels = Sample::of(&all, nodes, k, seed, context).by_means(k, FEW_STARTS, seed, context);
    let fit = fit::of_means(problem, labels, k)?;
    if fit.model.k() == 1 {
        return Ok((found, None));
    }
    let coordinates = options.keep_embedding.then(|| all.rows());
    Ok((
        found,
        Some(Candidate {
            coordinates,
            ..Candidate::fitted(evidence, fit, Route::Sketch, Reason::AboveNoise)
        }),
    ))
}

/// Filters until the first vectors hold the directions that grow, and returns their energies. The noise ends at the
/// eigenvalue `edge`.
fn separate<const W: usize>(
    problem: &Problem,
    walk: &mut Walk<W>,
    edge: f64,
    k: Option<usize>,
) -> Result<Vec<f64>, Error> {
    let Problem { graph, options, context, .. } = problem;
    let (mut floor, mut before) = (None, vec![0.0; W]);
    // The last eigenvalue of the noise gains up to the steps squared, which in a small graph would pass for a group.
    while (walk.steps() + STRIDE).pow(2) <= graph.node_count() {
        for _ in 0..STRIDE {
            context.proceed()?;
            walk.step(edge / 2.0);
        }
        let Ok(eigen) = walk.gram().self_adjoint_eigen(Side::Lower) else { break };
        let (floor, steps) = (*floor.get_or_insert(eigen.S()[0]), walk.steps());
        let energies = Vec::from_iter((0..W).rev().map(|j| eigen.S()[j] / floor));
        if !energies.iter().all(|energy| energy.is_finite() && *energy > 0.0) {
            break;
        } else if energies[W - 1] > QUIET {
            return Ok(energies);
        }

        let clear = energies.partition_point(|&energy| energy >= CLEAR);
        let faintest = UNLUCKY * gain(LEAST_GAIN + LEAST_GAIN.recip(), 1.0, steps).powi(2);
        let is_exhausted = faintest >= graph.node_count() as f64 || steps >= options.max_iterations;
        let is_enough = k.is_some_and(|k| clear + 1 >= k);
        let is_rising = energies[clear] > QUIET.min(RISE * before[clear]);
        let is_done = is_exhausted || is_enough && !is_rising;
        if is_done || energies[0] > BRIGHTEST {
            let dimming = |j: usize| (BRIGHTEST / energies[j]).min(1.0).sqrt();
            walk.mix(Mat::from_fn(W, W, |i, j| eigen.U()[(i, W - 1 - j)] * dimming(j)).as_ref());
        }
        before = energies.iter().map(|energy| energy.min(BRIGHTEST)).collect();
        if is_done {
            return Ok(before[..clear].iter().map(|energy| energy * floor).collect());
        }
    }
    Ok(Vec::new())
}
