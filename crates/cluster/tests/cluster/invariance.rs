//! What must never matter, and what must hold for any graph.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use eigencut_cluster::metrics::misclassified;
use eigencut_cluster::{Error, Method, Options, cluster};
use eigencut_graph::Graph;
use eigencut_runtime::{Context, Monitor};
use proptest::prelude::*;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::SplitMix64;

use crate::graphs::*;
use crate::running::*;

#[test]
fn impossible_requests_are_errors() {
    let attempt = |graph: &Graph, k| {
        cluster(graph, &Options { k, ..Default::default() }, &Context::default()).unwrap_err()
    };
    assert!(matches!(attempt(&Graph::from_edges(3, &[]).unwrap(), None), Error::NoEdges { nodes: 3 }));
    assert!(matches!(attempt(&graph(&path(3)), Some(4)), Error::Count { k: 4, nodes: 3 }));
}

#[test]
fn threads_change_no_bit() {
    let mesh = grid(300, 300);
    let graphs = [
        graph(&planted(&[15_000; 2], 8e-4, 2e-4, 8).0),
        graph(&planted(&[2000; 6], 6e-3, 4e-4, 8).0),
        with_weights(&mesh, |edge| 1.0 + (edge as f64).sin() / 2.0),
    ];
    for graph in graphs {
        let [one, two, seven] = [1, 2, 7].map(|threads| {
            let found =
                on_threads(threads, || with(&graph, Options { keep_levels: true, ..Default::default() }));
            (found.labels, found.confidence, found.eigenvalues, found.levels)
        });
        assert!(one == two && one == seven);
    }
}

/// Cancels the work once it has been asked this many times.
struct Patience(AtomicUsize);

impl Monitor for Patience {
    fn cancelled(&self) -> bool {
        self.0.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_err()
    }
}

#[test]
fn a_run_can_be_cancelled_at_any_point() {
    for (edges, k) in [
        (grid(30, 30), None),
        (ring_of_cliques(50, 5), Some(7)),
        (planted(&[300; 2], 0.03, 0.008, 1).0, None),
    ] {
        let attempt = |patience: usize| {
            let monitor = Patience(patience.into());
            let options = Options { k, keep_levels: true, ..Default::default() };
            let result =
                cluster(&graph(&edges), &options, &Context { monitor: Some(&monitor), ..Default::default() });
            (result, patience - monitor.0.into_inner())
        };
        let checks = attempt(usize::MAX).1;
        assert!(checks > 20);
        for patience in (0..checks).step_by(checks / 20) {
            assert_eq!(attempt(patience).0.unwrap_err().to_string(), "cancelled");
        }
    }
}

/// A graph whose `k` groups are plain, and those groups. Its size follows `scale`.
fn plain(kind: usize, k: u32, scale: u32, seed: u64) -> (Edges, Vec<u32>) {
    let (size, side) = (100 * scale, (100.0 * f64::from(scale)).sqrt() as u32);
    let in_a_row = |part: Edges, size: u32| {
        let links: Edges = (1..k).map(|i| [(i - 1) * size, i * size]).collect();
        (union(vec![part; k as usize], &links), (0..k * size).map(|node| node / size).collect())
    };
    match kind {
        0 => planted(&vec![size; k as usize], 25.0 / f64::from(size), 0.3 / f64::from(size), seed),
        1 => in_a_row(clique(side), side),
        2 => in_a_row(grid(2 * side, 2 * side), 4 * side * side),
        _ => in_a_row(star(size), size),
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn any_graph_gets_k_clusters(graph in any_graph(30), k in 0..30usize, method in 0..4usize) {
        let connected = (0..graph.node_count()).filter(|&node| graph.degree(node) > 0.0).count();
        prop_assume!(connected > 0);
        let method = [Method::Auto, Method::Normalized, Method::Bethe, Method::Sign][method];
        let k = (k > 0 && method != Method::Sign).then_some(k.min(connected));
        let found = by(method, &graph, k);
        prop_assert!(k.is_none_or(|k| found.sizes.len() == k) && found.sizes.is_sorted_by(|a, b| a >= b));
        prop_assert!(found.confidence.iter().all(|confidence| (0.0..=1.0001).contains(confidence)));
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn names_units_strays_and_size_do_not_matter(kind in 0..4usize, k in 2..7u32, is_given: bool, unit in -200..200, seed: u64) {
        let given = is_given.then_some(k as usize);
        let (edges, truth) = plain(kind, k, 1, seed);
        let n = truth.len() as u32;
        let mut names: Vec<u32> = (0..n).collect();
        names.shuffle(&mut SplitMix64::seed_from_u64(seed));
        let renamed: Edges = edges.iter().map(|edge| edge.map(|end| names[end as usize])).collect();
        let mut renamed_truth = truth.clone();
        names.iter().zip(&truth).for_each(|(&name, &group)| renamed_truth[name as usize] = group);
        let (larger, larger_truth) = plain(kind, k, 10, seed);
        let variants = [
            ("itself", graph(&edges), &truth),
            ("renamed", graph(&renamed), &renamed_truth),
            ("another unit", with_weights(&edges, |_| 10f64.powi(unit)), &truth),
            ("a stray component", graph(&union([edges.clone(), path(3)], &[])), &truth),
            ("a tail", graph(&union([edges.clone(), path(3)], &[[names[0], n]])), &truth),
            ("ten times the size", graph(&larger), &larger_truth),
        ];
        for (name, graph, truth) in variants {
            let found = by(Method::Auto, &graph, given);
            prop_assert_eq!(misclassified(&found.labels[..truth.len()], truth), 0, "{}: {:?}", name, found.sizes);
        }
    }
}
