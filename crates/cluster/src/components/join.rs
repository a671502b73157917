//! From the clusters of each component to those of the graph.

use eigencut_eigen::Block;
use eigencut_graph::Components;
use eigencut_runtime::memory;
use rayon::prelude::*;

use super::Part;
use crate::labels::{compose, number_by_size, stability};
use crate::{Clustering, Error, Finding, Notice, Options, Route, UNASSIGNED};
use eigencut_runtime::keyed_uniform;

/// Components get columns of their own in the embedding up to this width. The rest share a few more.
const OWN_COLUMNS: usize = 64;
const SHARED_COLUMNS: usize = 8;

/// Where each component's clusters go among all of them.
pub struct Layout {
    /// The first cluster of each component, or [`UNASSIGNED`].
    pub firsts: Vec<u32>,
    pub k: usize,
    /// What there is to say about the graph as a whole.
    pub findings: Vec<Finding>,
}

/// Puts the clusters side by side. A component without a part has all its nodes in its first cluster.
pub fn join(
    components: &Components,
    layout: Layout,
    mut parts: Vec<Part>,
    options: &Options,
) -> Result<Clustering, Error> {
    let Layout { firsts, k, findings } = layout;
    let mut labels = compose(&components.labels, &firsts);
    let mut confidence: Vec<f32> = labels.par_iter().map(|&label| f32::from(label != UNASSIGNED)).collect();
    for Part { nodes, rated, .. } in &parts {
        for ((&node, &label), &own) in nodes.iter().zip(&rated.labels).zip(&rated.confidence) {
            labels[node as usize] += label;
            confidence[node as usize] = own;
        }
    }
    let sizes = number_by_size(&mut labels, k);
    let stability = stability(&labels, &confidence, &sizes);

    let is_one_of_several = components.sizes.get(1).is_some_and(|&size| size > 1);
    let mut notices: Vec<Notice> =
        findings.into_iter().map(|finding| Notice { finding, component: None }).collect();
    for Part { nodes, rated, .. } in &parts {
        let largest = || nodes.iter().map(|&node| labels[node as usize]).min().unwrap_or(UNASSIGNED);
        for &finding in &rated.findings {
            // Of many components with the same kind of finding, the largest speaks for all.
            if notices
                .iter()
                .all(|known| std::mem::discriminant(&known.finding) != std::mem::discriminant(&finding))
            {
                notices
                    .push(Notice { finding, component: is_one_of_several.then(|| (nodes.len(), largest())) });
            }
        }
    }
    let embedding = options.keep_embedding.then(|| coordinates(components, &labels, &parts)).transpose()?;
    let cut = parts.iter_mut().find(|part| part.trace.route != Route::Whole);
    let (eigenvalues, noise_edge, cut_into) =
        cut.map_or_else(Default::default, |Part { eigenpairs, rated, .. }| {
            (std::mem::take(&mut eigenpairs.values), eigenpairs.noise_edge, rated.k)
        });
    Ok(Clustering {
        labels,
        confidence,
        sizes,
        stability,
        eigenvalues,
        noise_edge,
        cut_into,
        embedding,
        choice: None,
        levels: Vec::new(),
        notices,
        trace: parts.into_iter().next().map(|largest| largest.trace).unwrap_or_default(),
    })
}

/// A component that was not cut has one coordinate. One without columns of its own is a random point in the shared ones.
fn coordinates(components: &Components, labels: &[u32], parts: &[Part]) -> Result<Block<f32>, Error> {
    let count = components.sizes.partition_point(|&size| size > 1);
    let mut own = vec![None; count];
    for part in parts {
        own[components.labels[part.nodes[0] as usize] as usize] =
            part.eigenpairs.coordinates.as_ref().map(|rows| (rows, &part.nodes));
    }
    let mut firsts = vec![0];
    while let Some(&first) = firsts.last().filter(|&&first| first < OWN_COLUMNS && firsts.len() <= count) {
        firsts.push(first + own[firsts.len() - 1].map_or(1, |(rows, _)| rows.width()));
    }
    let (with_columns, shared) = (firsts.len() - 1, firsts[firsts.len() - 1]);
    let width = (shared + if with_columns < count { SHARED_COLUMNS } else { 0 }).max(1);
    memory::require(4 * labels.len() as u64 * width as u64)?;
    let mut whole = Block::from_rows(labels.len(), width, |node, row: &mut [f32]| {
        match components.labels[node] as usize {
            _ if labels[node] == UNASSIGNED => {}
            component if component < with_columns => row[firsts[component]] = 1.0,
            component => {
                let point: [f64; SHARED_COLUMNS] =
                    std::array::from_fn(|j| keyed_uniform(j as u64, component) - 0.5);
                let length = point.iter().map(|x| x * x).sum::<f64>().sqrt();
                row[shared..].iter_mut().zip(point).for_each(|(entry, x)| *entry = (x / length) as f32);
            }
        }
    });
    for (own, first) in own[..with_columns].iter().zip(firsts) {
        let Some((rows, nodes)) = own else { continue };
        for (index, &node) in nodes.iter().enumerate() {
            whole.values_mut()[node as usize * width + first..][..rows.width()]
                .copy_from_slice(rows.row(index));
        }
    }
    Ok(whole)
}
