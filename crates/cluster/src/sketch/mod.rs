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

mod probe;
mod walk;

use eigencut_eigen::Block;
use eigencut_graph::Graph;
use eigencut_runtime::Context;
use rayon::prelude::*;

pub use self::probe::{Outliers, Probe, leaves_only_noise};
use self::walk::{Walk, WalkInputs, gain};
use crate::refine::{Fit, Model, Shape, climb_from};
use crate::ritz::Ritz;
use crate::{Error, Options, assign, embed};

/// The most clusters in a dense block model, whose cost grows as nodes times k.
pub const MOST_GROUPS: usize = 256;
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
    /// Where the eigenvalues of a random graph with these degrees would end.
    pub noise_edge: f64,
    pub coordinates: Option<Block<f32>>,
}

/// How many clusters to look for.
#[derive(Clone, Copy)]
pub enum Wanted {
    Exactly(usize),
    /// As many as there are eigenvalues above the noise, which is about this.
    About(usize),
}

impl Wanted {
    /// The most that are expected.
    fn most(self) -> usize {
        match self {
            Self::Exactly(k) => k,
            Self::About(k) => (2 * k + 4).min(MOST_GROUPS),
        }
    }
}

/// The number of vectors that keeps `k` clusters apart.
pub fn width(k: usize) -> usize {
    match k {
        ..=2 => 2,
        3 => 4,
        4..=6 => 8,
        7..=40 => 16,
        _ => 32,
    }
}

/// `graph` is connected, without self-loops, and has weights of mean 1.
pub fn sketch(
    graph: &Graph,
    wanted: Wanted,
    options: &Options,
    context: &Context,
) -> Result<Option<Sketch>, Error> {
    context.begin("sketching", None);
    let inputs = WalkInputs { graph, degrees: &degrees(graph), context };
    match width(wanted.most()) {
        2 => attempt::<2>(inputs, wanted, options),
        4 => attempt::<4>(inputs, wanted, options),
        8 => attempt::<8>(inputs, wanted, options),
        16 => attempt::<16>(inputs, wanted, options),
        _ => attempt::<32>(inputs, wanted, options),
    }
}

fn degrees(graph: &Graph) -> Vec<f32> {
    graph.owned().into_par_iter().map(|node| graph.degree(node) as f32).collect()
}

/// The steps in which `k` groups of the least gain would come clear.
fn most_steps(graph: &Graph, k: usize) -> usize {
    (CLEAR * graph.node_count() as f64 / (k - 1) as f64).sqrt().log(LEAST_GAIN) as usize
}

fn attempt<const W: usize>(
    inputs: WalkInputs,
    wanted: Wanted,
    options: &Options,
) -> Result<Option<Sketch>, Error> {
    let WalkInputs { graph, context, .. } = inputs;
    let Some((walk, sigma)) = filter::<W>(inputs, wanted, options)? else { return Ok(None) };
    let partition = |k: usize| {
        let embedding = embed(walk.coordinates(k), &vec![1.0; W + 1]);
        let labels = assign(&embedding, graph.node_count(), k, options.seed, context);
        let coordinates = options.keep_embedding.then_some(embedding.rows);
        context.begin("checking the sketch", None);
        let model = Model::of(graph, &labels, k, Shape::Free, context);
        let values = Ritz::of_model(&model).values;
        (labels, coordinates, model, values)
    };
    let noise_edge = 2.0 * sigma;
    let k = match wanted {
        Wanted::Exactly(k) => k,
        // Too many pieces still have just one eigenvalue above the noise for each group.
        Wanted::About(_) => {
            let (mut pieces, limit) =
                (wanted.most(), (MOST_GROUPS + MOST_GROUPS / 4).min(graph.node_count()));
            loop {
                let (.., values) = partition(pieces.min(limit));
                let k = values.partition_point(|&value| value > noise_edge);
                if k + k / 4 < pieces || pieces >= limit {
                    break k;
                }
                context.proceed()?;
                pieces *= 2;
            }
        }
    };
    if !(2..=MOST_GROUPS).contains(&k) {
        return Ok(None);
    }
    context.proceed()?;
    let (labels, coordinates, model, values) = partition(k);
    let so_far = gain(values[k - 1], sigma, walk.steps());
    if values[k - 1] <= noise_edge
        || hides_a_rival(walk.remainder(&labels, k), values[k - 1], sigma, so_far, context)?
    {
        return Ok(None);
    }
    Ok(Some(Sketch {
        fit: climb_from(graph, labels, model, options.seed, context)?,
        noise_edge,
        coordinates,
    }))
}

/// The filtered vectors and σ, unless nothing leaves the noise soon, or far more eigenvectors do than there are groups.
fn filter<'a, const W: usize>(
    inputs: WalkInputs<'a>,
    wanted: Wanted,
    options: &Options,
) -> Result<Option<(Walk<'a, W>, f64)>, Error> {
    let (least, most) = match wanted {
        Wanted::Exactly(k) => (k, k),
        Wanted::About(_) => (2, MOST_GROUPS),
    };
    let mut walk = Walk::random(inputs, options.seed);
    let sigma = walk.first_step();
    while walk.steps() < most_steps(inputs.graph, least).min(options.max_iterations) {
        inputs.context.proceed()?;
        walk.step(sigma);
        if walk.growth() >= CLEAR {
            let is_few = walk.energy() <= 4.0 * most as f64 * gain(1.0, sigma, walk.steps()).powi(2);
            return Ok(is_few.then_some((walk, sigma)));
        }
    }
    Ok(None)
}

/// Whether the `remainder` may hold an eigenvector with a value of `weakest` or more, which the filter has
/// multiplied by at least `so_far`.
fn hides_a_rival(
    mut remainder: Walk<2>,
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
