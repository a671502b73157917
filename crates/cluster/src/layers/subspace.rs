//! The eigenvectors that show the groups of a directed or signed component.

use eigencut_eigen::{Accuracy, Block, Which};
use eigencut_graph::Kind;

use crate::component::Component;
use crate::count::{FEW_GROUPS, NoiseTest, Subspace};
use crate::groups::{Basis, Groups};
use crate::noise::Noise;
use crate::spectrum::ANGLE;
use crate::{Embedding, Error, Finding, Step, embed};

pub struct Space {
    pub embedding: Embedding,
    /// There are at least so many groups.
    pub least: usize,
    pub values: Vec<f64>,
    pub is_noise: bool,
}

impl Component<'_> {
    /// `None` if signs or directions show nothing, except for a signed graph with `k` given.
    pub(super) fn layered_subspace(&self, k: Option<usize>) -> Result<Option<Space>, Error> {
        let (test, limit) = (self.noise_test(), k.unwrap_or(FEW_GROUPS).min(self.nodes.len()));
        let is_signed = self.graph.kind() == Kind::Signed;
        let own = if is_signed && k.is_some() {
            test.leading(limit, Accuracy::Angle(ANGLE))?
        } else {
            test.above_noise(limit)?
        };
        self.recorder.record(Step::Count { above_noise: own.k, limit });
        match is_signed {
            true => Ok(self.of_signs(own, k)),
            false => (own.k > 0).then(|| self.of_directions(own, limit)).transpose(),
        }
    }

    /// Camps have one eigenvalue fewer than they are, and one more if friends outweigh enemies beyond the noise.
    fn of_signs(&self, Subspace { k: above, spectrum }: Subspace, k: Option<usize>) -> Option<Space> {
        let Self { graph, nodes, noise, .. } = self;
        let net = |node: usize| graph.layers()[0].degree(node) - graph.layers()[1].degree(node);
        let surplus = (0..nodes.len()).map(net).sum::<f64>() / nodes.len() as f64;
        let is_friendly = surplus > (graph.arc_count() as f64 / nodes.len() as f64 / noise.evidence).sqrt();
        let least = (above + usize::from(!is_friendly)).max(1);
        let width = k.map_or(above, |k| above.max(k - 1));
        (width > 0).then(|| Space {
            embedding: embed(spectrum.vectors.resized(width), &vec![1.0; width]),
            least,
            values: spectrum.values,
            is_noise: above == 0,
        })
    }

    /// The vectors of the skew part, and those from both ends of the symmetric part. Each counts by how far it is above the noise.
    fn of_directions(&self, skew: Subspace, limit: usize) -> Result<Space, Error> {
        let Self { options, context, .. } = *self;
        let graph = self.graph.undirected().with_unit_mean_weight();
        let mut test = NoiseTest::new(&graph, Noise::of(&graph, context), options, context);
        test.which = Which::Magnitude;
        let symmetric = test.above_noise(limit)?;
        let (first, edge) = (symmetric.k.max(1), self.noise_test().threshold.sqrt());
        let mut values = symmetric.spectrum.values[..first].to_vec();
        values.extend(skew.spectrum.values[..skew.k].iter().map(|square| square.sqrt()));
        let vectors = Block::from_rows(self.nodes.len(), values.len(), |node, row| {
            row[..first].copy_from_slice(&symmetric.spectrum.vectors.row(node)[..first]);
            row[first..].copy_from_slice(&skew.spectrum.vectors.row(node)[..skew.k]);
        });
        let excess = |(index, value): (usize, &f64)| {
            (value - if index < first { test.threshold } else { edge }).max(1e-3).sqrt()
        };
        let embedding = embed(vectors, &Vec::from_iter(values.iter().enumerate().map(excess)));
        values.sort_by(|a, b| b.total_cmp(a));
        // The constant vector is among those of the skew part only where arcs pile up.
        let least = symmetric.k.max(skew.k.max(2) + usize::from(self.is_balanced()));
        Ok(Space { embedding, least, values, is_noise: false })
    }

    /// The groups with the eigenvalues and coordinates that they came from.
    pub(super) fn described(&self, groups: Groups, space: Space) -> Groups {
        let coordinates = self.options.keep_embedding.then_some(space.embedding.rows);
        Groups { coordinates, eigenvalues: space.values, ..groups }
    }

    /// Groups mean nothing if the spectrum `is_noise`, and they save nothing either.
    pub(super) fn doubted(&self, groups: Groups, is_noise: bool) -> Groups {
        if !(is_noise && self.is_large_enough_for_noise() && self.saving(&groups) <= 0.0) {
            return groups;
        }
        self.note(Some(Finding::NoBetterThanRandom));
        Groups { basis: Basis::Chance, ..groups }
    }
}
