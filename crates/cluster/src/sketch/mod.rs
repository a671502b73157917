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

mod faint;
mod probe;
mod remainder;
mod walk;

use eigencut_eigen::Block;
use eigencut_graph::{Graph, Kind};
use eigencut_runtime::{Context, Stopped};
use rayon::prelude::*;

use self::walk::{Walk, WalkInputs, gain};
use crate::assign::{FEW_STARTS, Sample};
use crate::embed::Coordinates;
use crate::fit_layers::{Size, fit_layers};
use crate::labels::compose;
use crate::noise::Noise;
use crate::refine::{Fit, MAX_ROUNDS, Model, Shape, climb_from};
use crate::ritz::Ritz;
use crate::{Error, Options};

pub use self::faint::MOST_FAINT_GROUPS;
pub use self::probe::{Outliers, Probe};
pub use self::remainder::leaves_only_noise;

/// The most clusters in a dense block model, whose cost grows as nodes times k.
pub const MOST_GROUPS: usize = 256;
/// Filtering ends when the vectors have this many times the energy that noise alone would leave them.
const CLEAR: f64 = 30.0;
/// The least factor by which an eigenvector gains on the noise in each step, if it is to be found this way.
const LEAST_GAIN: f64 = 1.8;
/// The probe and the checks take this many vectors, which cost no more than one. An eigenvector's energy in them is below
/// this share of its mean once in 200 seeds.
const CHECKED: usize = 4;
const UNLUCKY: f64 = 0.05;
const MOST_CHECKS: usize = 7;

/// Clusters that passed the test, unless the graph has two layers.
pub struct Sketch {
    pub fit: Fit,
    pub coordinates: Option<Block<f32>>,
}

/// How many clusters to look for.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    /// None, only the probe.
    Nothing,
    /// Whatever the probe's own vectors show.
    Few,
    /// This many, or all if there are fewer.
    UpTo(usize),
    /// As many as there are eigenvalues above the noise, which is about this.
    About(usize),
}

impl Wanted {
    /// The number of vectors that keeps the clusters apart.
    pub fn width(self) -> usize {
        match self {
            Self::Nothing | Self::Few | Self::UpTo(..=3) => CHECKED,
            Self::UpTo(4..=6) => 8,
            Self::UpTo(7..=40) => 16,
            Self::UpTo(_) => 32,
            Self::About(k) => Self::UpTo(k + k / 2 + 4).width(),
        }
    }
}

/// What every sketch of a component draws on.
#[derive(Clone, Copy)]
pub struct Sketcher<'a> {
    /// Connected, without self-loops, and with weights of mean 1.
    pub graph: &'a Graph,
    pub noise: Noise,
    pub options: &'a Options<'a>,
    pub context: &'a Context<'a>,
}

fn degrees(graph: &Graph) -> Vec<f32> {
    graph.owned().into_par_iter().map(|node| graph.strength(node) as f32).collect()
}

/// The steps in which one group of the least gain would come clear.
fn most_steps(graph: &Graph) -> usize {
    (CLEAR * graph.node_count() as f64).sqrt().log(LEAST_GAIN) as usize
}

impl Sketcher<'_> {
    /// Groups that stand well clear of the noise. `observe` hears what the vectors show on the way.
    pub fn plain(self, wanted: Wanted, observe: &dyn Fn(Probe)) -> Result<Option<Sketch>, Error> {
        self.context.begin(if wanted == Wanted::Nothing { "probing" } else { "sketching" }, None);
        match wanted.width() << usize::from(self.graph.kind() == Kind::Directed) {
            CHECKED => self.plain_with::<CHECKED>(wanted, observe),
            8 => self.plain_with::<8>(wanted, observe),
            16 => self.plain_with::<16>(wanted, observe),
            _ => self.plain_with::<32>(wanted, observe),
        }
    }

    fn plain_with<const W: usize>(
        self,
        wanted: Wanted,
        observe: &dyn Fn(Probe),
    ) -> Result<Option<Sketch>, Error> {
        let Self { graph, options, context, .. } = self;
        let degrees = &degrees(graph);
        let mut walk =
            Walk::<W>::random(WalkInputs { graph, degrees, masses: degrees, context }, options.seed);
        let sigma = walk.first_step();
        let step = |walk: &mut Walk<W>| context.proceed().map(|()| walk.step(sigma));
        let probe = loop {
            step(&mut walk)?;
            if let Some(probe) = Probe::of(graph, &walk, sigma) {
                break probe;
            }
        };
        observe(probe);
        let (expected, is_given) = match wanted {
            Wanted::UpTo(k) => (k, true),
            Wanted::About(k) => (k + 2, false),
            Wanted::Few if probe.has_groups() && probe.guess <= W => (probe.guess + 2, false),
            _ => return Ok(None),
        };

        // The filter fails if nothing leaves the noise soon, or far more eigenvectors do than there are groups.
        while walk.growth() < CLEAR && walk.steps() < most_steps(graph).min(options.max_iterations) {
            step(&mut walk)?;
        }
        let (most, steps) = (if is_given { expected } else { MOST_GROUPS }, walk.steps());
        let is_few = walk.energy() <= 4.0 * most as f64 * gain(1.0, sigma, steps).powi(2);
        if !(walk.growth() >= CLEAR && is_few) || probe.is_localized {
            return Ok(None);
        }

        if graph.kind().rows().is_some() {
            walk.align_sides(sigma);
        }
        let scales = [((expected - 1) as f64 / (W as f64 * walk.energy())).sqrt(); W];
        let all = walk.coordinates(&scales);
        // Here eigenvalues do not tell the number of groups, so the caller checks the remainder instead.
        if graph.kind().has_layers() {
            let size = if is_given { Size::Exactly(expected) } else { Size::Between(2, expected) };
            let fit = fit_layers(graph, &all, size, self.noise, options.seed, context)?;
            return Ok(Some(Sketch { fit, coordinates: options.keep_embedding.then(|| all.rows()) }));
        }
        let Some((labels, model)) = self.partition(&all, expected, is_given, probe.noise_edge)? else {
            return Ok(None);
        };
        let coordinates = options.keep_embedding.then(|| all.rows());
        drop(all);

        let (weakest, remainder) =
            (Ritz::of_model(&model).values[model.k() - 1], walk.remainder(&labels, model.k()));
        drop(walk);
        if weakest <= probe.noise_edge
            || hides_a_rival(remainder, weakest, sigma, gain(weakest, sigma, steps), context)?
        {
            return Ok(None);
        }
        Ok(Some(Sketch {
            fit: climb_from(graph, labels, model, self.noise, MAX_ROUNDS, options.seed, context)?,
            coordinates,
        }))
    }

    /// The groups that the coordinates show, and their model. Too many pieces still have just one eigenvalue above the noise
    /// for each group, and are joined by those eigenvectors. Unless k is given, the pieces double until some are to spare.
    fn partition(
        &self,
        all: &Coordinates<impl Fn(usize, &mut [f32]) -> f32 + Sync>,
        expected: usize,
        is_given: bool,
        noise_edge: f64,
    ) -> Result<Option<(Vec<u32>, Model)>, Stopped> {
        let (Self { graph, context, .. }, seed) = (self, self.options.seed);
        let most = if is_given { expected } else { (MOST_GROUPS + MOST_GROUPS / 4).min(graph.node_count()) };
        let mut pieces = most.min(2 * expected);
        loop {
            context.proceed()?;
            let sample = Sample::of(all, graph.node_count(), pieces, seed, context);
            let labels = if is_given {
                sample.by_means(pieces, FEW_STARTS, seed, context)
            } else {
                sample.in_pieces(pieces, seed, context)
            };
            context.begin("checking the sketch", None);
            let model = Model::of(graph, &labels, pieces, Shape::Free, context);
            let ritz = Ritz::of_model(&model);
            let k = ritz.values.partition_point(|&value| value > noise_edge);
            if k + k / 4 >= pieces && pieces < most {
                pieces = most.min(2 * pieces);
            } else if !(2..=MOST_GROUPS).contains(&k) {
                return Ok(None);
            } else if k == pieces {
                return Ok(Some((labels, model)));
            } else {
                let parents = ritz.grouped(k, seed);
                return Ok(Some((compose(&labels, &parents), model.merged(&parents, k))));
            }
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
