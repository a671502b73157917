//! The shortcut for block models: where it is taken it matches the full method, and it knows when not to be.

use eigencut_cluster::metrics::misclassified;
use eigencut_cluster::{Clustering, Finding, GraphOperator, Matrix, Method, Options, Route, cluster};
use eigencut_eigen::{Request, solve};
use eigencut_graph::Graph;
use eigencut_runtime::Context;

use crate::graphs::*;
use crate::running::*;

fn sketched(graph: &Graph, k: impl Into<Option<usize>>, seed: u64) -> Option<Clustering> {
    Some(with(graph, Options { k: k.into(), seed, ..Default::default() }))
        .filter(|found| found.trace.route == Route::Sketch)
}

#[test]
fn plain_blocks_need_no_solve_and_get_the_solvers_eigenvalues() {
    let uneven: Vec<u32> = (0..30).map(|block| 200 + 10 * block).collect();
    let models: [(&[u32], f64, f64); 4] = [
        (&[28_000, 12_000], 5e-3, 4e-4),
        (&[6000; 5], 15e-3, 1e-3),
        (&[4000; 16], 4e-3, 8e-5),
        (&uneven, 0.1, 3e-4),
    ];
    for (sizes, p, q) in models {
        let ((edges, truth), k) = (planted(sizes, p, q, 1), sizes.len());
        let graph = if k == 5 { with_weights(&edges, |edge| 1.0 + (edge % 5) as f64) } else { graph(&edges) };
        let found = sketched(&graph, k, 0).unwrap_or_else(|| panic!("k = {k} was not sketched"));
        // Blocks of unlike degrees widen the noise, and the choice of k is then left to the solver.
        if sizes[0] == sizes[k - 1] {
            assert!(sketched(&graph, None, 0).is_some_and(|free| free.labels == found.labels), "k = {k}");
        }
        let textbook = Options { k: Some(k), method: Method::Normalized, ..Default::default() };
        let solved = cluster(&graph, &textbook, &Context::default()).unwrap();
        assert!(misclassified(&found.labels, &truth) <= misclassified(&solved.labels, &truth) + 1, "k = {k}");
        for (estimate, value) in found.eigenvalues.iter().zip(&solved.eigenvalues).take(k) {
            assert!((estimate - value).abs() < 0.005, "k = {k}: {estimate} for {value}");
        }
    }
}

#[test]
fn a_wrong_k_keeps_the_groups_and_says_so() {
    let (edges, truth) = planted(&[12_000; 3], 10e-3, 1e-3, 2);
    for (k, whole, sure) in [(2, 2, 0.99..1.01), (5, 1, 0.6..0.75)] {
        let found = sketched(&graph(&edges), k, 0).unwrap();
        let pairs: std::collections::BTreeSet<_> = found.labels.iter().zip(&truth).collect();
        let uncut = found.sizes.iter().filter(|&size| size % 12_000 == 0).count();
        assert!(uncut >= whole && pairs.len() == k.max(3) && found.sizes[k - 1] > 1000, "{:?}", found.sizes);
        assert!(sure.contains(&found.mean_confidence()), "{}", found.mean_confidence());
        assert_eq!(findings(&found), [Finding::OtherCount { groups: 3, k }]);
    }
}

#[test]
fn graphs_without_plain_blocks_fail_the_test() {
    let random = planted(&[30_000], 7e-4, 0.0, 3).0;
    // The last node's degree is zero in single precision.
    let faint = union([planted(&[1000; 25], 0.03, 2e-4, 3).0], &[[0, 25_000], [1, 25_000]]);
    let faint = with_weights(&faint, |edge| if edge + 2 >= faint.len() { 1e-200 } else { 1.0 });
    for graph in [graph(&random), graph(&grid(250, 250)), faint] {
        assert!(sketched(&graph, 25, 0).is_none());
    }
}

#[test]
fn finer_groups_far_below_matter_only_to_the_choice_of_k() {
    let ((left, _), (right, _)) = (planted(&[10_000; 2], 9e-3, 4e-3, 4), planted(&[20_000], 6e-3, 0.0, 5));
    let bridges: Edges = (0..100_000).map(|edge| [edge % 20_000, 20_000 + edge * 7919 % 19_997]).collect();
    let graph = graph(&union([left, right], &bridges));
    assert!(sketched(&graph, None, 0).is_none_or(|found| found.sizes.len() == 3));
    let found = sketched(&graph, 2, 0).unwrap();
    assert!(found.labels.iter().zip(0..).all(|(&label, node)| label == node / 20_000));
}

#[test]
fn threads_change_no_bit_of_a_sketch() {
    let graph = graph(&planted(&[1000; 30], 0.015, 1e-4, 6).0);
    let [one, seven] = [1, 7].map(|threads| on_threads(threads, || sketched(&graph, 30, 0).unwrap()));
    assert!(
        (one.labels, one.confidence, one.eigenvalues) == (seven.labels, seven.confidence, seven.eigenvalues)
    );
}

#[test]
fn a_group_just_above_the_noise_is_not_overlooked() {
    // The halves of each block have a signal-to-noise ratio of 1.8.
    let blocks = [1, 2].map(|seed| planted(&[15_000; 2], 8.67e-4, 4.67e-4, seed).0);
    let bridges: Edges = (0..3000).map(|edge| [edge * 10, 30_000 + edge * 7]).collect();
    let found = cluster(&graph(&union(blocks, &bridges)), &Options::default(), &Context::default()).unwrap();
    assert_eq!(found.sizes.len(), 4);
}

#[test]
fn reported_eigenvalues_are_true_with_a_hub_or_a_wrong_k() {
    for (hub, k) in [(0, 16), (1, 16), (1, 15)] {
        let graph = graph(
            &[planted(&[3000; 16], 8e-3, 1e-4, 7).0, (0..48_000).map(|node| [hub, node]).collect()].concat(),
        );
        let context = Context::default();
        let found = cluster(&graph, &Options { k: Some(k), ..Default::default() }, &context).unwrap();
        let operator = GraphOperator::<f64>::new(&graph, Matrix::Normalized, &context);
        let exact = solve(&operator, &Request::largest(k), &context).unwrap().values;
        assert!(found.eigenvalues.len() >= k);
        assert!(
            found.eigenvalues.iter().zip(&exact).all(|(a, b)| (a - b).abs() < 0.02),
            "{:?} {exact:?}",
            found.eigenvalues
        );
    }
}

#[test]
fn groups_within_a_small_dense_core_are_counted() {
    // The core's halves have an eigenvalue of 0.25. Its own noise ends at 0.13, and that of the rest at 0.5.
    let (sparse, core) = (planted(&[30_000; 2], 4.7e-4, 7e-5, 8).0, planted(&[600; 2], 0.2, 0.12, 9).0);
    let bridges: Edges = (0..6000).map(|edge| [edge * 10, 60_000 + edge % 1200]).collect();
    let graph = graph(&union([sparse, core], &bridges));
    let found = cluster(&graph, &Options::default(), &Context::default()).unwrap();
    assert_eq!(found.sizes.len(), 4);
    assert_eq!(misclassified(&found.labels[60_000..], &Vec::from_iter((0..1200).map(|node| node / 600))), 0);
}
