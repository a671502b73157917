//! Sharing k clusters among the components.
//!
//! Every claim to a cluster is worth the information that it adds: how much it tells about the far end of an edge. A
//! component claims its first cluster by being apart from the rest, and each further one by a cut. The k best claims win,
//! but real groups come before arbitrary cuts and stray components.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::prepare::{Prepared, Totals};
use crate::components::Layout;
use crate::{Finding, UNASSIGNED};

/// The entropy of a choice between two parts, times their total.
fn information(a: f64, b: f64) -> f64 {
    [a, b].into_iter().filter(|&part| part > 0.0).map(|part| part * ((a + b).ln() - part.ln())).sum()
}

/// The number of clusters that each component gets. `groups` has the shares of the real groups of each, descending, and
/// is empty for one that has none. `k` is at most the number of their nodes.
pub fn share_out(k: usize, components: &[Totals], groups: &[Vec<f64>]) -> Vec<usize> {
    let (nodes, arcs) =
        components.iter().fold((0.0, 0.0), |sum, own| (sum.0 + own.nodes as f64, sum.1 + own.arcs));
    // The claim of a component that has this many clusters to one more. Bits order as the positive numbers do.
    let claim = |index: usize, has: usize| {
        let own = components[index];
        let (is_real, worth) =
            match groups.get(index).and_then(|groups| groups.get(has.checked_sub(1)?..=has)) {
                Some(pair) => (true, information(pair[0], pair[1])),
                None if has > 0 => (false, information(own.share, own.share) / (has + 1) as f64),
                None => {
                    // A stray component, such as a small tree, explains less than it costs to say which nodes it has.
                    let explains = information(own.arcs, arcs - own.arcs) / 2.0;
                    let is_stray =
                        own.is_small && explains <= information(own.nodes as f64, nodes - own.nodes as f64);
                    (!is_stray, information(own.share, 1.0 - own.share))
                }
            };
        (is_real, worth.max(0.0).to_bits(), Reverse(index))
    };
    let mut counts = vec![0; components.len()];
    counts[0] = 1;
    let mut claims: BinaryHeap<_> = (0..components.len()).map(|index| claim(index, counts[index])).collect();
    for _ in 1..k {
        let (.., Reverse(index)) = claims.pop().expect("there are nodes enough");
        counts[index] += 1;
        claims.extend((counts[index] < components[index].nodes).then(|| claim(index, counts[index])));
    }
    counts
}

/// Gives each component with edges its `counts` of clusters. One that has none stays unassigned if it has at most a
/// tenth of the nodes of an average cluster, or up to four nodes beside a component of three times as many. Otherwise it
/// joins the smallest cluster so far.
pub fn lay_out(prepared: &Prepared, counts: &[usize]) -> Layout {
    let sizes = &prepared.components.sizes;
    let (mut firsts, mut k) = (vec![UNASSIGNED; sizes.len()], 0);
    let (mut smallest, mut assigned) = (BinaryHeap::new(), 0);
    for (index, &count) in counts.iter().enumerate().filter(|component| *component.1 > 0) {
        smallest.push(Reverse((sizes[index] / count, k as u32)));
        (firsts[index], k, assigned) = (k as u32, k + count, assigned + sizes[index]);
    }
    let (crumb, mut lumped) = (assigned / (10 * k), 0);
    for index in (0..counts.len()).filter(|&index| counts[index] == 0) {
        if sizes[index] > crumb && (sizes[index] > 4 || 3 * sizes[index] > sizes[0]) {
            let Reverse((size, cluster)) = &mut *smallest.peek_mut().expect("k is at least 1");
            (firsts[index], *size) = (*cluster, *size + sizes[index]);
            (lumped, assigned) = (lumped + 1, assigned + sizes[index]);
        }
    }
    let (nodes, isolated) = (prepared.graph.node_count() - assigned, sizes.len() - counts.len());
    let findings = [
        (prepared.tempered_edges > 0).then_some(Finding::Tempered { edges: prepared.tempered_edges }),
        (nodes > 0).then_some(Finding::Unassigned { nodes, isolated }),
        (lumped > 0).then_some(Finding::Lumped { components: smallest.len() + lumped }),
    ];
    Layout { firsts, k, findings: findings.into_iter().flatten().collect() }
}
