//! Clustering coefficients from a sample, for a graph that no one process holds.
//!
//! A node's coefficient is the chance that a random pair of its neighbours is joined. So the mean over a group is the
//! chance that this holds at a random node of it (Schank and Wagner), and each trial is one question to the owner of
//! a row. The trials depend on the graph and the labels alone.

use eigencut_graph::Graph;
use eigencut_runtime::Context;
use rayon::prelude::*;

use eigencut_runtime::{keyed_bits, keyed_uniform};

/// About the trials for the whole graph, and for all the clusters together. Each cluster gets at least the last.
const TRIALS: f64 = 250_000.0;
const LEAST_TRIALS: f64 = 100.0;

/// The mean coefficient and its standard error, for each cluster of these `sizes` and then for the whole graph.
pub fn sampled_clustering(
    graph: &Graph,
    labels: &[u32],
    sizes: &[usize],
    context: &Context,
) -> Vec<(f64, f64)> {
    context.begin("sampling triangles", None);
    let whole = sizes.len();
    let rate = |group: usize| match sizes.get(group) {
        Some(&size) => (TRIALS / whole as f64).max(LEAST_TRIALS) / size as f64,
        None => TRIALS / labels.len() as f64,
    };
    // [group, one neighbour, another]. Without two neighbours, a node is asked about itself, and has no such edge.
    let trials = |node: usize, group: usize| {
        let count = (rate(group) + keyed_uniform(group as u64, node)) as u64;
        let counts = |other: &u32| group == whole || labels[*other as usize] == labels[node];
        let neighbors = graph.neighbors(node).iter().copied();
        let neighbors: Vec<u32> = if count > 0 { neighbors.filter(counts).collect() } else { Vec::new() };
        (0..count).map(move |trial| match neighbors.len() as u64 {
            ..2 => [group as u32, node as u32, node as u32],
            degree => {
                let bits = keyed_bits(!trial, node);
                let (first, step) = (bits % degree, 1 + bits / degree % (degree - 1));
                [group as u32, neighbors[first as usize], neighbors[((first + step) % degree) as usize]]
            }
        })
    };
    let groups =
        |node: usize| Some(labels[node] as usize).filter(|&label| label < whole).into_iter().chain([whole]);
    let own = graph
        .owned()
        .into_par_iter()
        .flat_map_iter(|node| groups(node).flat_map(move |group| trials(node, group)));

    let mut counts = vec![[0.0; 2]; whole + 1];
    for &[group, u, v] in context.gather(&own.collect::<Vec<_>>()).iter() {
        if graph.owned().contains(&(u as usize)) {
            let [asked, joined] = &mut counts[group as usize];
            *asked += 1.0;
            *joined += f64::from(graph.neighbors(u as usize).binary_search(&v).is_ok());
        }
    }
    context.sum(counts.as_flattened_mut());
    // Laplace's estimate keeps the error above zero when all the answers agree.
    let estimate = |[asked, joined]: [f64; 2]| {
        let chance = (joined + 1.0) / (asked + 2.0);
        (joined / asked.max(1.0), (chance * (1.0 - chance) / asked.max(1.0)).sqrt())
    };
    counts.into_iter().map(estimate).collect()
}
