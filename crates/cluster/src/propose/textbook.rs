//! The methods `normalized` and `bethe`, as their papers have them.

use eigencut_eigen::Which;

use crate::candidate::{Basis, Candidate};
use crate::evidence::Evidence;
use crate::model::Shape;
use crate::problem::Problem;
use crate::refine::{climb, rate};
use crate::spectral::spectrum::{Spectrum, Wanted, is_spread, tie};
use crate::{Error, Finding, Matrix, Method, Reason, Route, assign, embed};

pub fn propose(evidence: &Evidence, k: usize) -> Result<Candidate, Error> {
    let Problem { given, graph, options, context, .. } = &evidence.problem;
    let spectrum = match options.method {
        Method::Bethe => {
            let wanted = Wanted::for_clustering(k, 2, Which::Magnitude);
            Spectrum::of_bethe(&evidence.noise_test().bethe, &wanted, options, context)?
        }
        _ => Spectrum::of_matrix(given, Matrix::Normalized, k, 2, options, context)?,
    };
    let support = spectrum.supports(k, context).into_iter().fold(f64::INFINITY, f64::min);
    let localized = Finding::Localized { nodes: support.round() as usize };
    let findings =
        [tie(&spectrum.values, k), (!is_spread(support, graph.node_count(), k)).then_some(localized)];

    let (eigenvalues, embedding) = (spectrum.reliable(k, k + 1), embed(spectrum.vectors, &vec![1.0; k]));
    let labels = assign(&embedding, graph.node_count(), k, options.seed, context);
    let coordinates = options.keep_embedding.then(|| embedding.rows.resized(k));
    drop(embedding);
    let fit = match options.method {
        Method::Bethe => climb(graph, labels, k, Shape::Free, options.seed, context)?,
        _ => rate(graph, labels, k, context),
    };
    let (findings, candidate) = (
        findings.into_iter().flatten().collect(),
        Candidate::fitted(evidence, fit, Route::Eigenvectors, Reason::AboveNoise),
    );
    doubted(evidence, Candidate { coordinates, eigenvalues, findings, ..candidate })
}

/// A cut that was forced on a graph with nothing above the noise says so.
pub fn doubted(evidence: &Evidence, candidate: Candidate) -> Result<Candidate, Error> {
    let is_noise = candidate.score.saving <= 0.0
        && evidence.problem.is_testable()
        && evidence.noise_test().finds_nothing()?;
    Ok(if is_noise { Candidate { basis: Basis::Chance, ..candidate } } else { candidate })
}
