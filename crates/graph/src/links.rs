//! The weight of each node's edges, by the label at their far ends.
//!
//! Each arc needs a label from anywhere in memory, and then that label's sum. Within one short row those reads would wait
//! for each other. So the rows of several nodes are first laid end to end, and one loop keeps all their reads in flight.

use eigencut_runtime::{Accumulator, prefetch};

use crate::Graph;

/// About the arcs that are fetched together.
const STAGED: usize = 512;
/// This many targets are copied at once, so that a short row takes no call.
const STEP: usize = 8;

impl Graph {
    /// For each of `nodes` in turn, adds its edges to `sums` by the label of their far ends, and calls `visit(node, sums)`.
    /// `expect` hears of each label some time before, so that it can ask for what `visit` will read.
    #[inline(always)]
    pub fn sum_by_label(
        &self,
        mut nodes: &[u32],
        labels: &[u32],
        sums: &mut Accumulator,
        expect: impl Fn(u32),
        mut visit: impl FnMut(usize, &mut Accumulator),
    ) {
        let (offsets, targets, weights) = (&self.offsets[..], self.targets(), self.weights());
        let row = |node: u32| offsets[node as usize] as usize..offsets[node as usize + 1] as usize;
        let mut staged = vec![0; 2 * STAGED];
        while !nodes.is_empty() {
            let (mut taken, mut used) = (0, 0);
            while taken < nodes.len() && used < STAGED {
                let later = |steps: usize| nodes[(taken + steps).min(nodes.len() - 1)] as usize;
                prefetch(offsets, later(24));
                prefetch(targets, offsets[later(12)] as usize);
                let arcs = row(nodes[taken]);
                prefetch(weights.unwrap_or_default(), arcs.start);
                if staged.len() < used + arcs.len() + STEP {
                    staged.resize(used + arcs.len() + STEP, 0);
                }
                let mut copied = 0;
                if let Some(step) = targets[arcs.start..].first_chunk::<STEP>() {
                    staged[used..][..STEP].copy_from_slice(step);
                    copied = STEP;
                }
                if arcs.len() > copied {
                    staged[used..][copied..arcs.len()].copy_from_slice(&targets[arcs.clone()][copied..]);
                }
                (taken, used) = (taken + 1, used + arcs.len());
            }
            staged[..used].iter_mut().for_each(|target| *target = labels[*target as usize]);
            staged[..used].iter().for_each(|&label| (sums.expect(label), expect(label)).0);

            let mut rest = &staged[..used];
            for &node in nodes.split_off(..taken).expect("they were counted") {
                let arcs = row(node);
                let labels = rest.split_off(..arcs.len()).expect("they were staged").iter().copied();
                match weights {
                    None => sums.extend(labels.map(|label| (label, 1.0))),
                    Some(weights) => sums.extend(labels.zip(weights[arcs].iter().copied())),
                }
                visit(node as usize, sums);
            }
        }
    }
}
