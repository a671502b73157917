//! The weights and the components of a graph.

use eigencut_graph::{Components, Graph};
use eigencut_points::Cloud;
use eigencut_runtime::Context;

use crate::labels::by_label;
use crate::problem::{temper, without_baseline};
use crate::{Method, Options};

pub struct Prepared<'a> {
    /// The graph with weights of mean 1 unless it is of points, of which this many were tempered.
    pub graph: Graph,
    pub tempered_edges: usize,
    /// Where its nodes lie, if they are points.
    pub cloud: Option<&'a Cloud>,
    pub components: Components,
    /// Those of the components that have edges, which come first. Among points, a node without any is many copies, and counts too.
    pub totals: Vec<Totals>,
}

/// The totals of one component.
#[derive(Clone, Copy)]
pub struct Totals {
    pub nodes: usize,
    pub arcs: f64,
    /// Its part of the whole graph's volume.
    pub share: f64,
    /// Whether it is below the resolution limit, so that modularity would not even cut it at a single edge (Fortunato
    /// and Barthélemy).
    pub is_small: bool,
}

pub fn prepare<'a>(
    graph: &Graph,
    cloud: Option<&'a Cloud>,
    options: &Options,
    context: &Context,
) -> Prepared<'a> {
    let (graph, tempered_edges) = match options.method {
        // The weights between points have no tail, and each component finds its own unit.
        _ if cloud.is_some() => (graph.clone(), 0),
        Method::Normalized => (graph.with_unit_mean_weight(), 0),
        _ if options.resolution.is_some() => temper(graph, context),
        _ => temper(&without_baseline(graph, context), context),
    };
    context.begin("finding components", None);
    let components = Components::of(&graph);

    let sizes = &components.sizes[..components.sizes.partition_point(|&size| size > 1 || cloud.is_some())];
    let arcs = graph.arc_count() as f64;
    let sums = if components.sizes.len() == 1 {
        vec![[arcs; 2]]
    } else {
        sums(&graph, &components.labels, sizes.len(), context)
    };
    let (total, limit) = (
        sums.iter().map(|sums| sums[1]).sum::<f64>(),
        2.0 * (arcs / options.resolution.unwrap_or(1.0)).sqrt(),
    );
    let of = |(&nodes, [arcs, volume]): (&usize, [f64; 2])| Totals {
        nodes,
        arcs,
        share: volume / total,
        is_small: arcs < limit,
    };
    let mut totals: Vec<Totals> = sizes.iter().zip(sums).map(of).collect();
    if let Some(Cloud { sites, .. }) = cloud.filter(|_| options.resolution.is_none()) {
        let points = by_label(&components.labels, sizes.len(), |node| f64::from(sites[node].weight));
        let all: f64 = points.iter().sum();
        totals
            .iter_mut()
            .zip(points.iter())
            .for_each(|(own, points)| (own.share, own.is_small) = (points / all, false));
    }
    Prepared { graph, tempered_edges, cloud, components, totals }
}

/// The arcs and the volume for each label below `count`.
fn sums(graph: &Graph, labels: &[u32], count: usize, context: &Context) -> Vec<[f64; 2]> {
    let mut sums = vec![[0.0; 2]; count];
    for node in graph.owned() {
        if let Some([arcs, volume]) = sums.get_mut(labels[node] as usize) {
            (*arcs, *volume) = (*arcs + graph.arcs(node).len() as f64, *volume + graph.degree(node));
        }
    }
    context.sum(sums.as_flattened_mut());
    sums
}
