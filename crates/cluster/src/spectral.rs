//! From the eigenvectors of a whole component to its clusters.

use eigencut_eigen::Which;

use crate::assign::{MOST_STARTS, Sample};
use crate::component::Component;
use crate::count::Subspace;
use crate::groups::Groups;
use crate::refine::{Shape, climb, rate};
use crate::ritz::carry_up;
use crate::sketch::Outliers;
use crate::spectrum::{Spectrum, Wanted, is_spread, tie};
use crate::{Error, Finding, Matrix, Method, Route, embed};

/// The regularisation, in mean degrees, that keeps groups of low degree in view.
pub const LEAST_TAU: f64 = 0.03;
/// A level with this many pieces for each eigenvector gives the same clusters as the nodes do.
const PIECES: usize = 100;

impl Component<'_> {
    /// The methods `normalized` and `bethe`.
    pub fn textbook(&self, k: usize) -> Result<Groups, Error> {
        let Self { options, context, .. } = *self;
        let spectrum = match options.method {
            Method::Bethe => {
                let wanted = Wanted::for_clustering(k, 2, Which::Magnitude);
                Spectrum::of_bethe(&self.noise_test().bethe, &wanted, options, context)?
            }
            _ => Spectrum::of_matrix(&self.with_loops, Matrix::Normalized, k, 2, options, context)?,
        };
        let support = spectrum.supports(k, context).into_iter().fold(f64::INFINITY, f64::min);
        self.note(tie(&spectrum.values, k));
        if !is_spread(support, self.nodes.len(), k) {
            self.note(Some(Finding::Localized { nodes: support.round() as usize }));
        }
        self.embedded(spectrum, &vec![1.0; k], k, Shape::Free)
    }

    /// A cluster for each eigenvector above the noise.
    pub fn counted(&self, Subspace { k, spectrum }: Subspace) -> Result<Groups, Error> {
        self.embedded(spectrum, &vec![1.0; k], k, Shape::Free)
    }

    /// A cluster for each leading eigenvector of the walk, barely regularised.
    pub fn by_walk(&self, k: usize) -> Result<Groups, Error> {
        let spectrum = Spectrum::of_matrix(
            &self.graph,
            Matrix::Regularized(LEAST_TAU),
            k,
            2,
            self.options,
            self.context,
        )?;
        self.counted(Subspace { k, spectrum })
    }

    /// Clusters from the eigenvectors of (D + τI)^−½·A·(D + τI)^−½, where τ is this multiple of the mean degree. Without
    /// a clear gap after the k-th eigenvalue, some of the vectors after it count too.
    pub fn regularized(&self, k: usize, tau: f64, shape: Shape) -> Result<Groups, Error> {
        let spectrum = self.leading(tau, generous(k), 2 + k / 10)?;
        self.note(tie(&spectrum.values, k));
        let kept =
            if spectrum.has_clear_gap(k) { k } else { (spectrum.values.len() - 1).min(generous(k) - 1) };
        let weights = excess(&spectrum.values, kept);
        // In a mesh the later vectors are harmonics of the first, and add nothing.
        let plain = (kept > k && self.is_mesh_like())
            .then(|| self.embedded(spectrum.clone(), &vec![1.0; k], k, shape));
        let wide = self.embedded(spectrum, &weights, k, shape)?;
        Ok(plain.transpose()?.filter(|plain| self.saving(plain) > self.saving(&wide)).unwrap_or(wide))
    }

    /// Eigenpairs of the regularised matrix. On a mesh they are smooth, so that a coarse level holds them.
    fn leading(&self, tau: f64, count: usize, spare: usize) -> Result<Spectrum, Error> {
        let Self { graph, options, context, .. } = self;
        let hierarchy = &self.merged()?.hierarchy;
        match hierarchy.levels.iter().rposition(|level| level.len() >= PIECES * count) {
            Some(index @ 1..) if self.probe()?.outliers == Outliers::Local && self.is_mesh_like() => {
                let wanted = Wanted::for_clustering(count, spare, Which::Largest);
                let mut spectrum =
                    Spectrum::of_level(&hierarchy.levels[index], tau, &wanted, options, context)?;
                let (coarse, pieces) = (&spectrum.vectors, hierarchy.labels(index));
                spectrum.vectors =
                    carry_up(graph, coarse.width(), |node| coarse.row(pieces[node] as usize), context);
                Ok(spectrum)
            }
            _ => Spectrum::of_matrix(graph, Matrix::Regularized(tau), count, spare, options, context),
        }
    }

    /// Eigenvectors to coordinates, to k-means labels, to the nearest peak of the likelihood.
    fn embedded(&self, spectrum: Spectrum, weights: &[f64], k: usize, shape: Shape) -> Result<Groups, Error> {
        let Self { graph, options, context, .. } = self;
        let eigenvalues = match options.method {
            Method::Auto => Vec::new(),
            _ => spectrum.reliable(k, k + 1),
        };
        let embedding = embed(spectrum.vectors, weights);
        let all = embedding.coordinates();
        let sample = Sample::of(&all, graph.node_count(), k, options.seed, context);
        let mut labels = sample.by_means(k, MOST_STARTS, options.seed, context);
        if options.method == Method::Auto && weights.len() == k {
            let rival = sample.by_pivots(k, context);
            let likelihood = |labels: &[u32]| self.finest().merged(labels, k).likelihood(self.noise);
            if likelihood(&rival) > likelihood(&labels) + 1e-9 {
                labels = rival;
            }
        }
        let coordinates = options.keep_embedding.then(|| embedding.rows.resized(weights.len()));
        drop(all);
        drop(embedding);
        let fit = match options.method {
            Method::Normalized => rate(graph, labels, k, context),
            _ => climb(graph, labels, k, shape, options.seed, context)?,
        };
        Ok(Groups { coordinates, eigenvalues, ..Groups::fitted(fit, Route::Eigenvectors) })
    }
}

/// The vectors that [`Component::regularized`] solves for.
pub fn generous(k: usize) -> usize {
    k + k / 2 + 5
}

/// Weights for the first `kept` vectors: the root of how far each eigenvalue exceeds the first one left out.
///
/// A vector thus fades out instead of being cut off, and equal eigenvalues count equally. The rows' inner products are
/// then the entries of the matrix's part above that level.
fn excess(values: &[f64], kept: usize) -> Vec<f64> {
    let level = values.get(kept).copied().unwrap_or(values[kept - 1] - 1.0);
    let least = 1e-4 * (values[0] - level);
    values[..kept].iter().map(|value| (value - level).max(least).sqrt()).collect()
}
