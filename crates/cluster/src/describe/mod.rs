//! What follows once a component has its clusters: confidence, eigenvalues, coordinates and levels.

pub mod confidence;
pub mod levels;
pub mod pieces;
pub mod resample;

use eigencut_eigen::Block;

use crate::candidate::Candidate;
use crate::evidence::Evidence;
use crate::labels::compose;
use crate::model::Counts;
use crate::model::join::{self, Partners};
use crate::problem::Problem;
use crate::spectral::ritz::Ritz;
use crate::{Error, embed};

/// The most coordinates that are estimated from the walk between the clusters.
const MOST_COORDINATES: usize = 16;

/// The leading eigenvalues of a component, and the coordinates of all its nodes if they are to be kept.
#[derive(Default)]
pub struct Eigenpairs {
    pub values: Vec<f64>,
    /// If they are estimates, where those of a random graph would end.
    pub noise_edge: Option<f64>,
    pub coordinates: Option<Block<f32>>,
}

/// Takes those that the candidate came with. What it lacks is estimated from the walk between its clusters.
pub fn eigenpairs(evidence: &Evidence, candidate: &mut Candidate) -> Result<Eigenpairs, Error> {
    let Problem { component, trees, hubs, options, context, .. } = &evidence.problem;
    let coordinates = candidate.coordinates.take().map(|rows| rows.gathered(context)).map(|rows| {
        let anchors = trees.spread((0..rows.rows()).collect(), |anchor| anchor);
        Block::from_rows(anchors.len(), rows.width(), |node, row| {
            row.copy_from_slice(rows.row(anchors[node]))
        })
    });
    if candidate.k() == 1 || !candidate.eigenvalues.is_empty() || component.kind().has_layers() {
        return Ok(Eigenpairs {
            values: std::mem::take(&mut candidate.eigenvalues),
            noise_edge: None,
            coordinates,
        });
    }
    // Hubs belong to no eigenvector of the clusters, so they are one more.
    let (mut labels, k) = (candidate.labels.clone(), candidate.k());
    hubs.iter().for_each(|&hub| labels[hub as usize] = k as u32);
    let labels = trees.spread(labels, |label| label);
    let counts = match () {
        () if !hubs.is_empty() => Counts::of(component, &labels, k + 1),
        () if trees.len() > 0 => {
            candidate.counts.clone().with_volumes(&evidence.finest().totals(&candidate.labels, k).0)
        }
        () => candidate.counts.clone(),
    };
    let fewer = join::down_to(counts, Ritz::MOST, Partners::Neighbors, context)?;
    let (ritz, labels) = (Ritz::of(&fewer.counts), compose(&labels, &fewer.parents));
    let estimated = || {
        let width = k.min(MOST_COORDINATES);
        embed(ritz.vectors(component, &labels, width, context), &vec![1.0; width]).rows.gathered(context)
    };
    Ok(Eigenpairs {
        values: ritz.estimates(component, &labels, context).into_iter().take(k).collect(),
        noise_edge: evidence.probed().map(|probe| probe.noise_edge).filter(|edge| edge.is_finite()),
        coordinates: coordinates.or_else(|| options.keep_embedding.then(estimated)),
    })
}
