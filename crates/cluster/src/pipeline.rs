//! The whole method.

use std::cmp::Reverse;

use eigencut_eigen::Block;
use eigencut_graph::{Components, Graph};
use eigencut_runtime::{Context, memory};

use crate::parts::{Part, Plan, plan};
use crate::split::{Split, split};
use crate::temper::temper;
use crate::{Clustering, Error, Method, Notice, Options, UNASSIGNED, sign};

/// Clusters `graph`. The result depends on the graph, the options and the seed, and not on the threads.
///
/// If a team holds the graph, every member calls this, and all get the whole result.
pub fn cluster(graph: &Graph, options: &Options, context: &Context) -> Result<Clustering, Error> {
    let context = &Context { team: graph.team(), ..*context };
    if context.team.is_some() && options.method == Method::Sign {
        return Err(Error::SignNeedsWhole);
    }
    if graph.edge_count() == 0 {
        return Err(Error::NoEdges { nodes: graph.node_count() });
    }
    let graph = graph.with_unit_mean_weight();
    if options.method == Method::Sign {
        let (part, split) = sign::split(&graph, options, context)?;
        return join(graph.node_count(), Plan::of_one(part), vec![split], options);
    }

    let graph = if options.method == Method::Normalized { graph } else { temper(&graph, context) };

    // Crumbs are set aside, and k is shared out among the other components.
    context.begin("finding components", None);
    let plan = plan(&graph, &Components::of(&graph), options, context)?;

    // Each of those goes from eigenvectors to coordinates, to k-means labels, to refined labels.
    let splits =
        plan.parts.iter().map(|part| split(&graph, part, options, context)).collect::<Result<_, _>>()?;
    join(graph.node_count(), plan, splits, options)
}

/// Puts the parts' clusters side by side, and numbers them by size.
fn join(nodes: usize, plan: Plan, splits: Vec<Split>, options: &Options) -> Result<Clustering, Error> {
    let (mut labels, mut confidence) = (vec![UNASSIGNED; nodes], vec![0.0; nodes]);
    // The size and the first node of each cluster.
    let mut clusters: Vec<(usize, u32)> = Vec::new();
    for (part, split) in plan.parts.iter().zip(&splits) {
        let first = clusters.len();
        clusters.resize(first + part.k, (0, u32::MAX));
        for ((&node, &label), &sure) in part.nodes.iter().zip(&split.labels).zip(&split.confidence) {
            let cluster = first + label as usize;
            (labels[node as usize], confidence[node as usize]) = (cluster as u32, sure);
            clusters[cluster] = (clusters[cluster].0 + 1, clusters[cluster].1.min(node));
        }
    }
    let mut order: Vec<usize> = (0..clusters.len()).filter(|&cluster| clusters[cluster].0 > 0).collect();
    order.sort_by_key(|&cluster| (Reverse(clusters[cluster].0), clusters[cluster].1));
    let mut number = vec![UNASSIGNED; clusters.len()];
    order.iter().zip(0..).for_each(|(&cluster, rank)| number[cluster] = rank);
    labels
        .iter_mut()
        .filter(|label| **label != UNASSIGNED)
        .for_each(|label| *label = number[*label as usize]);

    let mut notices: Vec<Notice> = plan.notices;
    for notice in splits.iter().flat_map(|split| &split.notices) {
        if notices.iter().all(|known| std::mem::discriminant(known) != std::mem::discriminant(notice)) {
            notices.push(*notice);
        }
    }
    let first_cut = plan.parts.iter().zip(&splits).find(|(_, split)| !split.eigenvalues.is_empty());
    Ok(Clustering {
        labels,
        confidence,
        sizes: order.iter().map(|&cluster| clusters[cluster].0).collect(),
        embedding: options.keep_embedding.then(|| coordinates(nodes, &plan.parts, &splits)).transpose()?,
        eigenvalues: first_cut.map(|(_, split)| split.eigenvalues.clone()).unwrap_or_default(),
        noise_edge: first_cut.and_then(|(_, split)| split.noise_edge),
        cut_into: first_cut.map_or(0, |(part, _)| part.k),
        choice: plan.choice,
        notices,
    })
}

/// A part that was not cut has one column of ones.
fn coordinates(nodes: usize, parts: &[Part], splits: &[Split]) -> Result<Block<f32>, Error> {
    let width_of = |split: &Split| split.coordinates.as_ref().map_or(1, Block::width);
    let width = splits.iter().map(width_of).sum();
    memory::require(4 * nodes as u64 * width as u64)?;
    let (mut whole, mut first) = (Block::zeros(nodes, width), 0);
    for (part, split) in parts.iter().zip(splits) {
        for (index, &node) in part.nodes.iter().enumerate() {
            let row = split.coordinates.as_ref().map_or(&[1.0][..], |own| own.row(index));
            whole.values_mut()[node as usize * width + first..][..row.len()].copy_from_slice(row);
        }
        first += width_of(split);
    }
    Ok(whole)
}
