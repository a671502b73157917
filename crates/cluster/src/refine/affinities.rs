//! The matrix c of a block model, in a form that belief propagation can apply on every arc.

use super::lanes::{dot, padded, update};
use super::model::Model;

pub struct Affinities<const L: usize> {
    /// c_rs at r·k + s, just as the form has it.
    pub matrix: Vec<f64>,
    form: Form<L>,
}

enum Form<const L: usize> {
    /// The rows, if they fit in one run.
    Full(Vec<[f32; L]>),
    /// The [outline](Model::outline): u·uᵀ, plus an excess on the diagonal and for a few partners. It takes O(k) and not O(k²).
    Outline { leaks: Vec<[f32; L]>, excess: Vec<[f32; L]>, partners: Vec<([usize; 2], f32)> },
}

impl<const L: usize> Affinities<L> {
    pub fn of(model: &Model) -> Self {
        let k = model.k();
        if k <= L {
            let matrix = model.affinities();
            let rows = matrix.chunks(k).flat_map(|row| padded(row.iter().copied(), 1.0)).collect();
            return Self { matrix, form: Form::Full(rows) };
        }
        let (partners, volumes) = (model.partners(), model.volumes());
        let ((within, leaks), total) = (model.outline(&partners), volumes.iter().sum::<f64>());
        let mut matrix: Vec<f64> = (0..k * k).map(|at| leaks[at / k] * leaks[at % k]).collect();
        let mut raise = |[r, s]: [usize; 2], affinity: f64| {
            affinity - std::mem::replace(&mut matrix[r * k + s], affinity)
        };
        let excess = padded((0..k).map(|r| raise([r, r], within[r])), 0.0);
        let affinity = |[r, s]: [usize; 2]| model.flows[r * k + s] * total / (volumes[r] * volumes[s]);
        let partners = partners.into_iter().map(|pair| (pair, raise(pair, affinity(pair)) as f32)).collect();
        Self { matrix, form: Form::Outline { leaks: padded(leaks, 1.0), excess, partners } }
    }

    /// implied ← c·belief.
    #[inline(always)]
    pub fn apply(&self, belief: &[[f32; L]], implied: &mut [[f32; L]]) {
        match &self.form {
            Form::Full(rows) => {
                let mut sum = [[0.0; L]];
                for (row, &p) in rows.iter().zip(&belief[0]) {
                    update(&mut sum, &[*row], |sum, c| sum + p * c);
                }
                implied[0] = sum[0];
            }
            Form::Outline { leaks, excess, partners } => {
                let leaked = dot(leaks, belief);
                update(implied, belief, |_, p| p);
                update(implied, excess, |p, excess| p * excess);
                for &([r, s], excess) in partners {
                    implied.as_flattened_mut()[r] += excess * belief.as_flattened()[s];
                }
                update(implied, leaks, |own, leak| (own + leaked * leak).max(1e-9));
            }
        }
    }

    /// The number of runs that [`Self::tally`] adds to.
    pub fn tallies(&self) -> usize {
        match &self.form {
            Form::Full(_) => L,
            Form::Outline { excess, partners, .. } => excess.len() + partners.len().div_ceil(L),
        }
    }

    /// Adds share·ours·theirsᵀ to `tallies`, or for an outline just the diagonal and then the partners.
    #[inline(always)]
    pub fn tally(&self, share: f32, ours: &mut [[f32; L]], theirs: &[[f32; L]], tallies: &mut [[f32; L]]) {
        match &self.form {
            Form::Full(_) => {
                for (row, &p) in tallies.chunks_exact_mut(1).zip(&ours[0]) {
                    update(row, theirs, |sum, q| sum + share * p * q);
                }
            }
            Form::Outline { partners, .. } => {
                for (sum, &([r, s], _)) in tallies[ours.len()..].as_flattened_mut().iter_mut().zip(partners) {
                    *sum += share * ours.as_flattened()[r] * theirs.as_flattened()[s];
                }
                update(ours, theirs, |p, q| p * q);
                update(tallies, ours, |sum, both| sum + share * both);
            }
        }
    }

    /// The expected weight between each pair of clusters, from the tallies of all arcs.
    pub fn flows(&self, tallies: &[f64], volumes: &[f64]) -> Vec<f64> {
        let (k, matrix) = (volumes.len(), &self.matrix);
        let Form::Outline { excess, partners, .. } = &self.form else {
            let both_ways = |at: usize| tallies[at / k * L + at % k].midpoint(tallies[at % k * L + at / k]);
            return (0..k * k).map(|at| matrix[at] * both_ways(at)).collect();
        };
        let pairs = (0..k).map(|r| [r, r]).chain(partners.iter().map(|partner| partner.0));
        let own = tallies[..k].iter().chain(&tallies[excess.len() * L..]);
        let known: Vec<_> = pairs
            .zip(own)
            .map(|([r, s], tally)| (r, s, (matrix[r * k + s] * tally).min(volumes[r])))
            .collect();

        // What is left of each volume goes to the other clusters in proportion to what is left of theirs.
        let mut leaks = volumes.to_vec();
        known.iter().for_each(|&(r, _, flow)| leaks[r] = (leaks[r] - flow).max(0.0));
        let mut open = vec![leaks.iter().sum::<f64>() + 1e-9; k];
        known.iter().for_each(|&(r, s, _)| open[r] -= leaks[s]);
        let mut flows: Vec<f64> = (0..k * k).map(|at| leaks[at / k] * leaks[at % k] / open[at / k]).collect();
        known.into_iter().for_each(|(r, s, flow)| flows[r * k + s] = flow);
        flows
    }
}
