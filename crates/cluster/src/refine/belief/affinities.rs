//! The matrix c of a block model, in a form that belief propagation can apply on every arc.

use crate::model::Model;
use crate::refine::lanes::{Lanes, add_products, zip};

/// Up to this many clusters, all of c is applied. So is that of two layers, which has no outline.
pub const FEW: usize = 16;

pub struct Affinities {
    /// c_rs at r·k + s, just as the form has it.
    pub matrix: Vec<f64>,
    form: Form,
}

enum Form {
    Full(Vec<f32>),
    /// The [outline](Model::outline): u·uᵀ, plus an excess for each cluster with itself and for a few partners. It takes O(k)
    /// and not O(k²).
    Outline {
        leaks: Vec<f32>,
        excesses: Vec<([usize; 2], f32)>,
    },
}

impl Affinities {
    /// Those of each layer.
    pub fn of(model: &Model) -> Vec<Self> {
        let full = |matrix: Vec<f64>| Self { form: Form::Full(single(&matrix)), matrix };
        match model.k() <= FEW || !model.firsts.is_empty() {
            true => model.layer_affinities().into_iter().map(full).collect(),
            false => vec![Self::outline(model)],
        }
    }

    fn outline(model: &Model) -> Self {
        let k = model.k();
        let (partners, volumes) = (model.partners(), model.volumes());
        let ((within, leaks), total) = (model.outline(&partners), volumes.iter().sum::<f64>());
        let mut matrix: Vec<f64> = (0..k * k).map(|at| leaks[at / k] * leaks[at % k]).collect();
        let raise = |[r, s]: [usize; 2]| {
            let affinity =
                if r == s { within[r] } else { model.flows[r * k + s] * total / (volumes[r] * volumes[s]) };
            ([r, s], (affinity - std::mem::replace(&mut matrix[r * k + s], affinity)) as f32)
        };
        let excesses = (0..k).map(|r| [r, r]).chain(partners).map(raise).collect();
        Self { matrix, form: Form::Outline { leaks: single(&leaks), excesses } }
    }

    /// implied ← c·beliefs, for each lane.
    #[inline(always)]
    pub fn apply(&self, beliefs: &[Lanes], implied: &mut [Lanes]) {
        match &self.form {
            Form::Full(rows) => {
                for (implied, row) in implied.iter_mut().zip(rows.chunks_exact(beliefs.len())) {
                    *implied = mixture(row, beliefs);
                }
            }
            Form::Outline { leaks, excesses } => {
                let leaked = mixture(leaks, beliefs);
                for (implied, &leak) in implied.iter_mut().zip(leaks) {
                    *implied = zip(leaked, leaked, |leaked, _| leak * leaked);
                }
                for &([r, s], excess) in excesses {
                    implied[r] = zip(implied[r], beliefs[s], |sum, p| sum + excess * p);
                }
            }
        }
    }

    /// The number of sums that [`Self::tally`] adds to.
    pub fn tallies(&self) -> usize {
        match &self.form {
            Form::Full(rows) => rows.len(),
            Form::Outline { excesses, .. } => excesses.len(),
        }
    }

    /// Adds share·ours·theirsᵀ to `tallies`, or for an outline just the pairs with an excess.
    #[inline(always)]
    pub fn tally(&self, share: Lanes, ours: &[Lanes], theirs: &[Lanes], tallies: &mut [Lanes]) {
        match &self.form {
            Form::Full(_) => {
                for (row, &ours) in tallies.chunks_exact_mut(theirs.len()).zip(ours) {
                    let ours = zip(share, ours, |share, p| share * p);
                    for (sum, &theirs) in row.iter_mut().zip(theirs) {
                        add_products(sum, ours, theirs);
                    }
                }
            }
            Form::Outline { excesses, .. } => {
                for (sum, &([r, s], _)) in tallies.iter_mut().zip(excesses) {
                    add_products(sum, zip(share, ours[r], |share, p| share * p), theirs[s]);
                }
            }
        }
    }

    /// The expected weight between each pair of clusters, from the tallies of all arcs.
    pub fn flows(&self, tallies: &[f64], volumes: &[f64]) -> Vec<f64> {
        let (k, matrix) = (volumes.len(), &self.matrix);
        let Form::Outline { excesses, .. } = &self.form else {
            return matrix.iter().zip(tallies).map(|(c, tally)| c * tally).collect();
        };
        let flow = |(&([r, s], _), tally): (&([usize; 2], f32), &f64)| {
            (r, s, (matrix[r * k + s] * tally).min(volumes[r]))
        };
        let known: Vec<_> = excesses.iter().zip(tallies).map(flow).collect();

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

fn single(values: &[f64]) -> Vec<f32> {
    values.iter().map(|&value| value as f32).collect()
}

/// Σ shares_r·values_r.
#[inline(always)]
fn mixture(shares: &[f32], values: &[Lanes]) -> Lanes {
    let mut sum = Lanes::default();
    for (&share, &value) in shares.iter().zip(values) {
        sum = zip(sum, value, |sum, value| sum + share * value);
    }
    sum
}
