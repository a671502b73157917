//! The weights and the components of a graph.

use eigencut_graph::{Components, Graph};
use eigencut_runtime::Context;

use crate::problem::{temper, without_baseline};
use crate::{Method, Options};

pub struct Prepared {
    /// The graph with weights of mean 1, of which this many were tempered.
    pub graph: Graph,
    pub tempered_edges: usize,
    pub components: Components,
    /// Those of the components that have edges, which come first.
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

pub fn prepare(graph: &Graph, options: &Options, context: &Context) -> Prepared {
    let (graph, tempered_edges) = match options.method {
        Method::Normalized => (graph.with_unit_mean_weight(), 0),
        _ if options.resolution.is_some() => temper(graph, context),
        _ => temper(&without_baseline(graph, context), context),
    };
    context.begin("finding components", None);
    let components = Components::of(&graph);

    let sizes = &components.sizes[..components.sizes.partition_point(|&size| size > 1)];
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
    let totals = sizes.iter().zip(sums).map(of).collect();
    Prepared { graph, tempered_edges, components, totals }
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
