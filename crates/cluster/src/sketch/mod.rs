//! A shortcut for large graphs with k plain clusters: a few random mixtures of the eigenvectors, in place of all k.
//!
//! A polynomial filter turns random vectors into a random projection of the spectral embedding, which keeps the
//! clusters apart (Tremblay, Puy, Gribonval and Vandergheynst). Nothing is orthogonalised, and nothing converges,
//! so the clusters must prove themselves instead:
//!
//! 1. The walk between them has k eigenvalues of at least θ, so the graph has k too.
//! 2. What they leave unexplained of the vectors is filtered further. If the graph had another eigenvalue of θ or
//!    more, that remainder would have at least a known energy, and it must fall far short.
//!
//! The clusters then span the leading eigenspace, up to noise. Otherwise the caller solves for it in full.

mod count;
mod quotient;
mod walk;

use std::ops::RangeInclusive;

use eigencut_eigen::{Block, Solver};
use eigencut_graph::Graph;
use eigencut_runtime::Context;
use rayon::prelude::*;

pub use self::count::plain_groups;
use self::quotient::Quotient;
use self::walk::{Ground, Walk, gain};
use crate::refine::{Fit, Model, Shape, climb_from};
use crate::{Error, Options, assign, embed};

/// Filtering ends when the vectors have this many times the energy that noise alone would leave them.
const CLEAR: f64 = 30.0;
/// The least factor by which an eigenvector gains on the noise in each step, if it is to be found this way.
const LEAST_GAIN: f64 = 1.8;
/// The remainder is checked on two vectors. An eigenvector's energy in them is below this share of its mean as
/// seldom as that.
const UNLUCKY: f64 = 5e-3;
const MOST_CHECKS: usize = 7;

/// Clusters that passed the test.
pub struct Sketch {
    pub fit: Fit,
    /// Estimates of the first k eigenvalues of D^−½·A·D^−½.
    pub eigenvalues: Vec<f64>,
    /// Where those of a random graph with these degrees would end.
    pub noise_edge: f64,
    pub coordinates: Option<Block<f32>>,
}

/// `graph` is connected, without self-loops, and has weights of mean 1.
pub fn sketch(
    graph: &Graph,
    k: usize,
    options: &Options,
    context: &Context,
) -> Result<Option<Sketch>, Error> {
    context.begin("sketching", None);
    let ground = Ground { graph, degrees: &degrees(graph), context };
    match k {
        ..=2 => attempt::<2>(ground, k, options),
        3 => attempt::<4>(ground, k, options),
        4..=6 => attempt::<8>(ground, k, options),
        7..=40 => attempt::<16>(ground, k, options),
        _ => attempt::<32>(ground, k, options),
    }
}

/// Sketches stand in for eigencut's own solver. Whoever names another gets that one.
pub fn is_allowed(options: &Options) -> bool {
    Solver::<f32>::has_blocks(options.solver)
}

fn degrees(graph: &Graph) -> Vec<f32> {
    graph.owned().into_par_iter().map(|node| graph.degree(node) as f32).collect()
}

fn attempt<const W: usize>(ground: Ground, k: usize, options: &Options) -> Result<Option<Sketch>, Error> {
    let Ground { graph, context, .. } = ground;
    let Some((walk, sigma)) = filter::<W>(ground, k..=k, options)? else { return Ok(None) };
    let embedding = embed(walk.coordinates(k), &vec![1.0; W + 1]);
    let labels = assign(&embedding, graph.node_count(), k, options.seed, context);
    let coordinates = options.keep_embedding.then_some(embedding.rows);

    context.begin("checking the sketch", None);
    let model = Model::of(graph, &labels, k, Shape::Free, context);
    let Some(weakest) = Quotient::of(&model).map(|quotient| quotient.values[k - 1]) else { return Ok(None) };
    let edge = 2.0 * sigma;
    let so_far = gain(weakest, sigma, walk.steps());
    if weakest <= edge || hides_a_rival(walk.remainder(&labels, k), weakest, sigma, so_far)? {
        return Ok(None);
    }
    let fit = climb_from(graph, labels, model, options.seed, context)?;
    Ok(Quotient::of(&fit.model).map(|quotient| {
        let eigenvalues = quotient.estimates(ground, &fit.labels);
        Sketch { fit, eigenvalues, noise_edge: edge, coordinates }
    }))
}

/// The filtered vectors and σ, unless nothing leaves the noise soon, or far more eigenvectors do than there are groups.
fn filter<'a, const W: usize>(
    ground: Ground<'a>,
    groups: RangeInclusive<usize>,
    options: &Options,
) -> Result<Option<(Walk<'a, W>, f64)>, Error> {
    let mut walk = Walk::random(ground, options.seed);
    let (sigma, clear) = (walk.first_step(), CLEAR * walk.energies[0]);
    let most = (clear / (groups.start() - 1) as f64).sqrt().log(LEAST_GAIN) as usize;
    while walk.steps() < most.min(options.max_iterations) {
        ground.context.proceed()?;
        walk.step(sigma);
        if walk.energy() >= clear {
            let is_few = walk.energy() <= 4.0 * *groups.end() as f64 * gain(1.0, sigma, walk.steps()).powi(2);
            return Ok(is_few.then_some((walk, sigma)));
        }
    }
    Ok(None)
}

/// Whether the `remainder` may hold an eigenvector with a value of `weakest` or more, which the filter has
/// multiplied by at least `so_far`.
fn hides_a_rival(mut remainder: Walk<2>, weakest: f64, sigma: f64, so_far: f64) -> Result<bool, Error> {
    loop {
        let rival = (so_far * gain(weakest, sigma, remainder.steps())).powi(2);
        if remainder.energy() < UNLUCKY * rival {
            return Ok(false);
        }
        if remainder.steps() == MOST_CHECKS {
            return Ok(true);
        }
        remainder.step(sigma);
    }
}
