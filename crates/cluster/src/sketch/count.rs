//! Finding k by a sketch too, where the groups are plain and nothing else stands above the noise.

use eigencut_graph::Graph;
use eigencut_runtime::Context;

use super::quotient::Quotient;
use super::walk::{Ground, Walk, gain};
use super::{Sketch, UNLUCKY, degrees, filter, sketch};
use crate::refine::{Model, Shape};
use crate::{Error, Options, assign, embed};

/// Uneven degrees widen the noise a little beyond 2σ.
const SLACK: f64 = 1.01;
/// The weakest group that must show. One nearer to the noise would not count in the full choice of k either.
const WEAKEST: f64 = 1.03;
/// Noise alone stays below this many times the energy that a semicircle would keep.
const QUIET: f64 = 3.0;

/// A sketch with a cluster for each eigenvalue above the noise of the whole graph.
pub fn plain_groups(graph: &Graph, options: &Options, context: &Context) -> Result<Option<Sketch>, Error> {
    context.begin("choosing k", None);
    let ground = Ground { graph, degrees: &degrees(graph), context };
    let found = match count::<16>(ground, 48, options)? {
        Some((41.., _)) => count::<32>(ground, 320, options)?,
        few => few,
    };
    let Some((k @ 2..=256, sigma)) = found else { return Ok(None) };
    let Some(groups) = sketch(graph, k, &Options { keep_embedding: false, ..*options }, context)? else {
        return Ok(None);
    };

    context.begin("choosing k", None);
    let mut rest = Walk::<2>::random(ground, !options.seed).remainder::<2>(&groups.fit.labels, k);
    let (limit, sigma) = (QUIET * rest.energy(), SLACK * sigma);
    while UNLUCKY * gain(2.0 * WEAKEST / SLACK, 1.0, rest.steps()).powi(2) < limit {
        context.proceed()?;
        rest.step(sigma);
        if rest.energy() > limit {
            return Ok(None);
        }
    }
    Ok(Some(groups))
}

/// Cuts a sketch into too many `pieces`, and counts the eigenvalues above the noise of the walk between them. Also
/// returns σ.
fn count<const W: usize>(
    ground: Ground,
    pieces: usize,
    options: &Options,
) -> Result<Option<(usize, f64)>, Error> {
    let Ground { graph, context, .. } = ground;
    let Some((walk, sigma)) = filter::<W>(ground, 2..=pieces * 8, options)? else { return Ok(None) };
    let embedding = embed(walk.coordinates(pieces), &vec![1.0; W + 1]);
    let labels = assign(&embedding, graph.node_count(), pieces, options.seed, context);
    let quotient = Quotient::of(&Model::of(graph, &labels, pieces, Shape::Free, context));
    Ok(quotient.map(|quotient| (quotient.values.partition_point(|&value| value > 2.0 * sigma), sigma)))
}
