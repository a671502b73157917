//! Making groups fit a number or a size that was asked for, once their own confidence is known.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use eigencut_runtime::Buffer;
use rayon::prelude::*;

use crate::component::Component;
use crate::groups::Groups;
use crate::labels::number_by_size;
use crate::merge::{Hierarchy, Rules};
use crate::{Error, Finding, Route, Step, UNASSIGNED, resample};
use eigencut_runtime::keyed_uniform;

impl Component<'_> {
    /// Joins or cuts real groups until they are `k`.
    pub fn resize(&self, groups: &mut Groups, confidence: &mut [f32], k: usize) -> Result<(), Error> {
        if groups.k == k {
            return Ok(());
        }
        self.note(Some(Finding::OtherCount { groups: groups.k, k }));
        if groups.k > k {
            self.merge_down(groups, k, self.scale)?;
        } else {
            self.slice(groups, confidence, k);
        }
        self.recorder.record(Step::Resize { k });
        Ok(())
    }

    /// Cuts the largest groups into equal slices along a smoothed random vector, since they hold nothing but noise.
    fn slice(&self, groups: &mut Groups, confidence: &mut [f32], k: usize) {
        let Self { graph, options, context, .. } = self;
        let sizes = self.level(groups).sizes.to_vec();
        let (mut slices, mut largest) =
            (vec![1; groups.k], BinaryHeap::from_iter(sizes.iter().copied().zip((0..groups.k).map(Reverse))));
        for _ in groups.k..k {
            let (size, Reverse(group)) = &mut *largest.peek_mut().expect("there are groups");
            slices[*group] += 1;
            *size = sizes[*group].div_ceil(slices[*group]);
        }
        let noise = Buffer::from_fn(self.nodes.len(), |node| keyed_uniform(options.seed, node) as f32 - 0.5);
        let noise = &noise[..];
        // The height is moved above zero, where bits order as numbers do.
        let key = |node: usize| {
            let around = graph.edges(node).map(|(other, _)| noise[other]).sum::<f32>()
                / (graph.arcs(node).len() as f32).sqrt();
            [groups.labels[node], (8.0 + noise[node] + around).max(0.0).to_bits(), node as u32]
        };
        let mut order = context.gather_vec(graph.owned().into_par_iter().map(key).collect());
        order.par_sort_unstable_by_key(|&[label, height, node]| {
            u128::from(label) << 64 | u128::from(height) << 32 | u128::from(node)
        });

        let (mut labels, mut first) = (groups.labels.clone(), 0);
        for members in order.chunk_by(|a, b| a[0] == b[0]) {
            let count = slices[members[0][0] as usize];
            for (rank, &[.., node]) in members.iter().enumerate() {
                labels[node as usize] = first + (rank * count as usize / members.len()) as u32;
                confidence[node as usize] /= count as f32;
            }
            first += count;
        }
        groups.relabel(labels, k);
    }

    /// Merges each cluster of over `most` nodes afresh, as far as that size allows.
    pub fn split(&self, groups: &mut Groups, confidence: &mut [f32], most: u32) -> Result<(), Error> {
        let (context, sizes) = (self.context, &self.level(groups).sizes);
        let is_large = |label: u32| sizes[label as usize] > most;
        if !sizes.iter().any(|&size| size > most) {
            return Ok(());
        }
        context.begin("splitting", None);
        let large: Vec<u32> =
            groups.labels.iter().map(|&label| if is_large(label) { label } else { UNASSIGNED }).collect();
        // A cluster that is coarser than modularity would have it may take up to this scale to form again.
        let rules = Rules {
            max_size: most,
            ..Rules::free(self.scale.max((self.graph.arc_count() as f64).powi(2)), self.options.seed)
        };
        let hierarchy = Hierarchy::within(self.finest(), &large, &rules, context)?;
        let (pieces, count) = hierarchy.partition(hierarchy.parents.len(), &rules, context)?;
        let within = resample::confidence(&hierarchy, &pieces, count, &rules, 1.0, context)?;

        let mut labels = groups.labels.clone();
        for node in (0..labels.len()).filter(|&node| large[node] != UNASSIGNED) {
            labels[node] = groups.k as u32 + pieces[node];
            confidence[node] *= within[node];
        }
        let k = number_by_size(&mut labels, groups.k + count).len();
        groups.relabel(labels, k);
        groups.route = Route::Merging;
        self.recorder.record(Step::Resize { k });
        Ok(())
    }
}
