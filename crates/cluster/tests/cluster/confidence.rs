//! What confidence and stability say, and refinement by itself.

use eigencut_cluster::refine::{Shape, climb, propagate, rate};
use eigencut_cluster::{Finding, Method, UNASSIGNED};
use eigencut_runtime::Context;

use crate::graphs::*;
use crate::running::*;

#[test]
fn very_sparse_blocks_are_found_with_honest_confidence() {
    let (edges, truth) = planted(&[25_000; 2], 1e-4, 2e-5, 1);
    for (method, k) in [(Method::Auto, Some(2)), (Method::Auto, None), (Method::Bethe, Some(2))] {
        let (accuracy, confidence) =
            accuracy_and_confidence(&outcomes(&by(method, &graph(&edges), k), &truth));
        assert!(
            accuracy > 0.74 && (accuracy - confidence).abs() < 0.03,
            "{method:?} {k:?}: {accuracy} at {confidence}"
        );
    }
}

#[test]
fn confidence_is_calibrated() {
    let models: [(&[u32], f64, f64); 5] = [
        (&[5000; 2], 14e-4, 2e-4),
        (&[5000; 2], 14e-4, 6e-4),
        (&[2500; 4], 26e-4, 5e-4),
        (&[7000, 3000], 18e-4, 6e-4),
        (&[600; 2], 0.525, 0.475),
    ];
    for (sizes, p, q) in models {
        let (edges, truth) = planted(sizes, p, q, 2);
        let found = by(Method::Auto, &graph(&edges), Some(sizes.len()));
        assert!(
            !findings(&found).contains(&Finding::NoBetterThanRandom),
            "{sizes:?} {p} {q}: {:?}",
            found.eigenvalues
        );
        let mut outcomes = outcomes(&found, &truth);
        let (accuracy, confidence) = accuracy_and_confidence(&outcomes);
        assert!((accuracy - confidence).abs() < 0.04, "{sizes:?} {p} {q}: {accuracy} at {confidence}");
        outcomes.retain(|outcome| (0.7..0.9).contains(&outcome.1));
        let (accuracy, confidence) = accuracy_and_confidence(&outcomes);
        assert!(
            (accuracy - confidence).abs() < 0.02 + 1.2 / (outcomes.len() as f64).sqrt(),
            "{sizes:?} {p} {q}: {accuracy} at {confidence}"
        );
    }
}

#[test]
fn many_groups_that_pair_up_or_form_a_ring_are_certain() {
    for (k, partner) in [(24, (|block| block ^ 1) as fn(u32) -> u32), (21, |block| (block + 1) % 21)] {
        let (edges, truth) = partnered(k, 100, 1200, partner);
        let (graph, context) = (graph(&edges), Context::default());
        let beliefs =
            propagate(&graph, rate(&graph, truth.clone(), k as usize, &context), true, &context).unwrap();
        assert!(
            beliefs.labels == truth && beliefs.confidence.iter().all(|&confidence| confidence > 0.9),
            "{k}"
        );
    }
    let (edges, truth) = partnered(24, 100, 1200, |block| block ^ 1);
    let (accuracy, confidence) =
        accuracy_and_confidence(&outcomes(&by(Method::Bethe, &graph(&edges), Some(24)), &truth));
    assert!(accuracy == 1.0 && confidence > 0.99, "{accuracy} at {confidence}");
}

#[test]
fn sparse_groups_that_pair_up_have_honest_confidence() {
    let (edges, truth) = partnered(24, 300, 400, |block| block ^ 1);
    let (graph, context) = (graph(&edges), Context::default());
    let beliefs = propagate(&graph, rate(&graph, truth.clone(), 24, &context), true, &context).unwrap();
    let outcomes: Vec<_> = (0..truth.len())
        .map(|node| (beliefs.labels[node] == truth[node], beliefs.confidence[node].into()))
        .collect();
    let (accuracy, confidence) = accuracy_and_confidence(&outcomes);
    assert!(accuracy > 0.85 && (accuracy - confidence).abs() < 0.03, "{accuracy} at {confidence}");
}

#[test]
fn cliques_are_stable_and_patches_of_a_grid_are_not() {
    let edges = union([grid(40, 40), ring_of_cliques(4, 30)], &[[0, 1600]]);
    let found = by(Method::Auto, &graph(&edges), None);
    let of_clique = found.labels[1700] as usize;
    assert!(found.sizes[of_clique] == 30 && found.stability[of_clique] > 0.99, "{:?}", found.stability);
    assert!(found.stability[found.labels[820] as usize] < 0.9, "{:?}", found.stability);
}

#[test]
fn refinement_leaves_unassigned_nodes_alone() {
    let (graph, context) =
        (graph(&union([clique(10), clique(10), path(2)], &[[0, 10], [1, 20]])), Context::default());
    let right = runs(&[(0, 10), (1, 10), (UNASSIGNED, 2)]);
    for (start, end) in
        [(runs(&[(0, 11), (1, 9), (UNASSIGNED, 2)]), right), (vec![UNASSIGNED; 22], vec![UNASSIGNED; 22])]
    {
        assert_eq!(rate(&graph, start.clone(), 2, &context).labels, start);
        let beliefs =
            propagate(&graph, climb(&graph, start, 2, Shape::Free, 0, &context).unwrap(), true, &context)
                .unwrap();
        assert_eq!((beliefs.labels, beliefs.confidence[21]), (end, 0.0));
    }
}
