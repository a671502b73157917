//! From coordinates to a block model with two layers.

use eigencut_graph::Graph;
use eigencut_runtime::{Context, Stopped};

use crate::assign::{MOST_STARTS, Sample};
use crate::embed::Coordinates;
use crate::labels::compose;
use crate::noise::Noise;
use crate::refine::{Fit, MAX_ROUNDS, Model, Shape, climb_from};

/// The most pieces that are joined, at a cost of their number to the fourth.
const MOST_PIECES: usize = 96;

/// How many groups to make.
#[derive(Clone, Copy)]
pub enum Size {
    Exactly(usize),
    /// At least the first number, and probably no more than the second.
    Between(usize, usize),
}

/// Without a number, k-means makes too many pieces, and those are joined while that shortens the description.
pub fn fit_layers(
    graph: &Graph,
    all: &Coordinates<impl Fn(usize, &mut [f32]) -> f32 + Sync>,
    size: Size,
    noise: Noise,
    seed: u64,
    context: &Context,
) -> Result<Fit, Stopped> {
    let sample = |count: usize| Sample::of(all, graph.node_count(), count, seed, context);
    let model_of = |labels: &[u32], count: usize| Model::of(graph, labels, count, Shape::Free, context);
    let climb =
        |labels: Vec<u32>, model: Model| climb_from(graph, labels, model, noise, MAX_ROUNDS, seed, context);
    let exactly = |k: usize| {
        let labels = sample(k).by_means(k, MOST_STARTS, seed, context);
        let model = model_of(&labels, k);
        climb(labels, model)
    };
    let (least, likely) = match size {
        Size::Between(least, likely) => (least, likely),
        Size::Exactly(k) => return exactly(k),
    };
    let most = MOST_PIECES.min(graph.node_count());
    let mut pieces = most.min(2 * likely);
    let (mut labels, mut model) = loop {
        context.proceed()?;
        let labels = sample(pieces).in_pieces(pieces, seed, context);
        let model = model_of(&labels, pieces);
        let (parents, k) = model.shortest(noise);
        if k + k / 4 < pieces || pieces == most {
            break (compose(&labels, &parents), model.merged(&parents, k));
        }
        pieces = most.min(2 * pieces);
    };
    while model.k() >= least {
        let fit = climb(labels, model)?;
        // A piece that straddles two groups is left by its nodes, but climbing never empties a cluster.
        let (parents, k) =
            fit.deserted().map_or_else(|| fit.model.shortest(noise), |pair| fit.model.joining(pair));
        if k == fit.model.k() {
            return Ok(fit);
        }
        (labels, model) = (compose(&fit.labels, &parents), fit.model.merged(&parents, k));
    }
    // Faint groups save nothing, though their eigenvalues show them.
    exactly(least)
}
