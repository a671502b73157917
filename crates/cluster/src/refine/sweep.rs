//! One update of the messages of belief propagation.

use std::ops::Range;

use eigencut_graph::Graph;
use eigencut_runtime::prefetch;

use super::affinities::Affinities;
use super::lanes::{dot, ln, softmax, update};
use super::model::Noise;

/// The share of each old message that is kept. It damps oscillation.
pub const DAMPING: f32 = 0.25;
/// How many arcs ahead a neighbour's belief is asked for.
const AHEAD: usize = 16;

/// What one sweep reads. Beliefs and messages are logarithms.
pub struct Sweep<'a, const L: usize> {
    pub affinities: &'a Affinities<L>,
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
        let mut pairs = vec![[0.0; L]; self.affinities.tallies()];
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
