//! One update of the messages of belief propagation.
//!
//! Arcs go through it a tile at a time, one in each lane. So vector registers are full however few the clusters are.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use eigencut_graph::Graph;
use eigencut_runtime::{prefetch, vectorized};

use super::affinities::Affinities;
use crate::model::Noise;
use crate::refine::lanes::{LANES, Lanes, ROUND, add_products, gather, larger, ln, softmax, zip};

/// How many arcs ahead a neighbour's belief is asked for.
const AHEAD: usize = 2 * LANES;

/// For a tile of arcs and one cluster, the logarithm of the message for a unit of weight. It is in fixed point, since
/// messages take most of the memory.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Messages([i16; LANES]);

impl Messages {
    const UNIT: f32 = 1024.0;

    #[inline(always)]
    fn get(self) -> Lanes {
        Lanes::from_fn(|lane| f32::from(self.0[lane]) / Self::UNIT)
    }

    /// Moves toward the logarithms of what is now `implied`.
    #[inline(always)]
    fn renew(&mut self, implied: Lanes, damping: f32) {
        let new = zip(
            self.get(),
            implied,
            #[inline(always)]
            |old, new| damping * old + (1.0 - damping) * ln(larger(new, 1e-9)),
        );
        self.0 = std::array::from_fn(|lane| (new[lane] * Self::UNIT + ROUND).to_bits() as i16);
    }
}

/// What one sweep reads. Beliefs are logarithms, with `k` for each node.
pub struct Sweep<'a> {
    pub k: usize,
    /// Those of this layer's arcs, and of their reverses.
    pub affinities: &'a Affinities,
    pub reverse: &'a Affinities,
    pub beliefs: &'a [f32],
    pub graph: &'a Graph,
    pub noise: Noise,
    pub learns: bool,
    /// The share of each old message that is kept.
    pub damping: f32,
}

impl Sweep<'_> {
    /// Adds the new incoming messages to `beliefs`, and returns these arcs' tallies. Each tile has k incoming `messages`, and
    /// then k outgoing ones.
    pub fn span(&self, span: Range<usize>, messages: &mut [Messages], beliefs: &mut [f32]) -> Vec<Lanes> {
        // Loops over a few clusters are quicker if their length is known.
        vectorized(
            #[inline(always)]
            || match self.k {
                2 => self.span_for(2, span, messages, beliefs),
                3 => self.span_for(3, span, messages, beliefs),
                4 => self.span_for(4, span, messages, beliefs),
                k => self.span_for(k, span, messages, beliefs),
            },
        )
    }

    #[inline(always)]
    fn span_for(
        &self,
        k: usize,
        span: Range<usize>,
        messages: &mut [Messages],
        beliefs: &mut [f32],
    ) -> Vec<Lanes> {
        let Self { graph, damping, noise: Noise { evidence, own_share, .. }, .. } = *self;
        let arcs = graph.arcs(span.start).start..graph.arcs(span.end - 1).end;
        // The last tile is filled up with arcs of no weight.
        let tiled = arcs.len().next_multiple_of(LANES);
        let (mut sources, mut targets) =
            (vec![span.start as u32; tiled + LANES], graph.targets()[arcs.clone()].to_vec());
        for node in span.clone() {
            // Whole tiles take fewer branches, and the next node overwrites what is too much.
            let own = graph.arcs(node);
            own.step_by(LANES).for_each(|arc| sources[arc - arcs.start..][..LANES].fill(node as u32));
        }
        let mut weights: Vec<f32> = graph.weights().map_or_else(
            || vec![1.0; arcs.len()],
            |all| all[arcs.clone()].iter().map(|&weight| weight as f32).collect(),
        );
        targets.resize(tiled + AHEAD, 0);
        weights.resize(tiled, 0.0);

        let mut tallies = vec![Lanes::default(); self.affinities.tallies()];
        let [mut ours, mut theirs, mut to_us, mut to_them] = [(); 4].map(|()| vec![Lanes::default(); k]);
        let [ours, theirs, to_us, to_them] =
            [&mut ours[..k], &mut theirs[..k], &mut to_us[..k], &mut to_them[..k]];
        for (tile, messages) in messages.chunks_exact_mut(2 * k).enumerate() {
            for &later in &targets[LANES * tile + AHEAD..][..LANES] {
                (0..k)
                    .step_by(LANES)
                    .for_each(|cluster| prefetch(self.beliefs, later as usize * k + cluster));
            }
            let (sources, targets) = (sources.as_chunks::<LANES>().0[tile], targets.as_chunks().0[tile]);
            let (weights, (incoming, outgoing)) =
                (Lanes(weights.as_chunks().0[tile]), messages.split_at_mut(k));
            let shares = zip(weights, weights, |weight, _| (own_share * evidence) as f32 * weight);
            for (nodes, beliefs) in [(sources, &mut *ours), (targets, &mut *theirs)] {
                gather(self.beliefs, nodes, beliefs);
            }
            for (heard, beliefs) in [(&*incoming, &mut *ours), (&*outgoing, &mut *theirs)] {
                // What each end believes without the message that it heard from the other.
                for cluster in 0..k {
                    prefetch(heard, cluster + 8 * k);
                    let own = zip(shares, heard[cluster].get(), |share, message| share * message);
                    beliefs[cluster] = zip(beliefs[cluster], own, |belief, own| belief - own);
                }
                softmax(beliefs);
            }
            self.reverse.apply(ours, to_them);
            self.affinities.apply(theirs, to_us);
            if self.learns {
                // The ends are in clusters r and s with probability ours_r·c_rs·theirs_s, once normalised.
                let mut total = Lanes::default();
                for cluster in 0..k {
                    add_products(&mut total, ours[cluster], to_us[cluster]);
                }
                self.affinities.tally(
                    zip(weights, total, |weight, total| weight / larger(total, 1e-9)),
                    ours,
                    theirs,
                    &mut tallies,
                );
            }
            for cluster in 0..k {
                outgoing[cluster].renew(to_them[cluster], damping);
                incoming[cluster].renew(to_us[cluster], damping);
                to_us[cluster] = zip(incoming[cluster].get(), weights, |message, weight| {
                    evidence as f32 * weight * message
                });
            }
            for (lane, &node) in sources.iter().enumerate() {
                for (sum, heard) in beliefs[(node as usize - span.start) * k..][..k].iter_mut().zip(&*to_us) {
                    *sum += heard[lane];
                }
            }
        }
        tallies
    }
}
