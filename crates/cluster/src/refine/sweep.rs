//! One update of the messages of belief propagation.

use std::ops::Range;

use eigencut_graph::Graph;
use eigencut_runtime::prefetch;

use super::lanes::{dot, ln, padded, softmax, update};
use super::model::{Model, Noise};

/// The share of each old message that is kept. It damps oscillation.
pub const DAMPING: f32 = 0.25;
/// How many arcs ahead a neighbour's belief is asked for.
const AHEAD: usize = 16;

/// The matrix c, in a form that is quick to apply for every arc.
pub enum Affinities<const L: usize> {
    /// Its rows, if they fit in one run.
    Full(Vec<[f32; L]>),
    /// Its [outline](Model::outline), u·uᵀ + diag(excess), which takes O(k) and not O(k²).
    Outline { leaks: Vec<[f32; L]>, excess: Vec<[f32; L]> },
}

impl<const L: usize> Affinities<L> {
    /// Also returns the matrix that this stands for.
    pub fn of(model: &Model) -> (Self, Vec<f64>) {
        let k = model.k();
        if k <= L {
            let matrix = model.affinities();
            return (
                Self::Full(matrix.chunks(k).flat_map(|row| padded(row.iter().copied(), 1.0)).collect()),
                matrix,
            );
        }
        let (within, leaks) = model.outline();
        let matrix = (0..k * k)
            .map(|at| if at / k == at % k { within[at / k] } else { leaks[at / k] * leaks[at % k] })
            .collect();
        let excess = padded(within.iter().zip(&leaks).map(|(within, leak)| within - leak * leak), 0.0);
        (Self::Outline { leaks: padded(leaks, 1.0), excess }, matrix)
    }

    /// implied ← c·belief.
    #[inline(always)]
    fn apply(&self, belief: &[[f32; L]], implied: &mut [[f32; L]]) {
        match self {
            Self::Full(rows) => {
                let mut sum = [[0.0; L]];
                for (row, &p) in rows.iter().zip(&belief[0]) {
                    update(&mut sum, &[*row], |sum, c| sum + p * c);
                }
                implied[0] = sum[0];
            }
            Self::Outline { leaks, excess } => {
                let leaked = dot(leaks, belief);
                update(implied, belief, |_, p| p);
                update(implied, excess, |p, excess| p * excess);
                update(implied, leaks, |own, leak| (own + leaked * leak).max(1e-9));
            }
        }
    }

    /// Adds share·ours·theirsᵀ to `pairs`, or for an outline just its diagonal.
    #[inline(always)]
    fn tally(&self, share: f32, ours: &mut [[f32; L]], theirs: &[[f32; L]], pairs: &mut [[f32; L]]) {
        if let Self::Full(_) = self {
            for (row, &p) in pairs.chunks_exact_mut(1).zip(&ours[0]) {
                update(row, theirs, |sum, q| sum + share * p * q);
            }
        } else {
            update(ours, theirs, |p, q| p * q);
            update(pairs, ours, |sum, both| sum + share * both);
        }
    }

    /// The expected weight between each pair of clusters, from all the tallies and the `matrix` behind them.
    pub fn flows(pairs: &[f64], matrix: &[f64], volumes: &[f64]) -> Vec<f64> {
        let k = volumes.len();
        if k <= L {
            return (0..k * k)
                .map(|at| matrix[at] * pairs[at / k * L + at % k].midpoint(pairs[at % k * L + at / k]))
                .collect();
        }
        let inside = |r: usize| (matrix[r * k + r] * pairs[r]).min(volumes[r]);
        let leak = |r: usize| volumes[r] - inside(r);
        let leaked = (0..k).map(leak).sum::<f64>() + 1e-9;
        (0..k * k)
            .map(|at| (at / k, at % k))
            .map(|(r, s)| if r == s { inside(r) } else { leak(r) * leak(s) / (leaked - leak(r)) })
            .collect()
    }
}

/// What one sweep reads. Beliefs and messages are logarithms.
pub struct Sweep<'a, const L: usize> {
    pub affinities: Affinities<L>,
    pub priors: &'a [[f32; L]],
    pub field: &'a [[f32; L]],
    pub beliefs: &'a [[f32; L]],
    pub graph: &'a Graph,
    pub noise: Noise,
    pub learns: bool,
}

impl<const L: usize> Sweep<'_, L> {
    /// Adds the prior, the field and the new incoming messages to `beliefs`. Returns these arcs' tallies.
    #[inline(always)]
    pub fn span(
        &self,
        span: Range<usize>,
        degrees: &[f32],
        messages: &mut [[f32; L]],
        beliefs: &mut [[f32; L]],
    ) -> Vec<[f32; L]> {
        // Known at compile time for few clusters.
        let runs = if L < 16 { 1 } else { self.priors.len() };
        let mut pairs = vec![[0.0; L]; L.max(runs)];
        let [mut ours, mut theirs, mut to_us, mut to_them] = [(); 4].map(|()| vec![[0.0; L]; runs]);
        let (ours, theirs, to_us, to_them) =
            (&mut ours[..runs], &mut theirs[..runs], &mut to_us[..runs], &mut to_them[..runs]);
        let mut messages = messages.chunks_exact_mut(2 * runs);
        let mut later = self.graph.targets().iter().skip(self.graph.arcs(span.start).start + AHEAD);
        for ((node, belief), degree) in span.zip(beliefs.chunks_exact_mut(runs)).zip(degrees) {
            for ((neighbor, weight), message) in self.graph.edges(node).zip(&mut messages) {
                if let Some(&later) = later.next() {
                    (0..runs).for_each(|run| prefetch(self.beliefs, later as usize * runs + run));
                }
                let (incoming, outgoing) = message.split_at_mut(runs);
                self.pass(node, incoming, ours, to_them);
                self.pass(neighbor, outgoing, theirs, to_us);
                let evidence = (1.0 - DAMPING) * (weight * self.noise.evidence) as f32;
                update(
                    incoming,
                    to_us,
                    #[inline(always)]
                    |old, new| DAMPING * old + evidence * ln(new),
                );
                update(
                    outgoing,
                    to_them,
                    #[inline(always)]
                    |old, new| DAMPING * old + evidence * ln(new),
                );
                update(belief, incoming, |sum, message| sum + message);
                if self.learns {
                    // The ends are in clusters r and s with probability ours_r·c_rs·theirs_s, once normalised.
                    self.affinities.tally(weight as f32 / dot(ours, to_us), ours, theirs, &mut pairs);
                }
            }
            update(belief, self.priors, |sum, prior| sum + prior);
            update(belief, self.field, |sum, field| sum + degree * field);
        }
        pairs
    }

    /// What `node` believes without the message that it `heard`, and what that implies for a neighbour.
    #[inline(always)]
    fn pass(&self, node: usize, heard: &[[f32; L]], cavity: &mut [[f32; L]], implied: &mut [[f32; L]]) {
        let own_share = self.noise.own_share as f32;
        update(cavity, &self.beliefs[node * cavity.len()..], |_, belief| belief);
        update(cavity, heard, |belief, heard| belief - own_share * heard);
        softmax(cavity);
        self.affinities.apply(cavity, implied);
    }
}
