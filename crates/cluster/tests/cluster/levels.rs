//! The hierarchy, the resolution and the maximum size.

use eigencut_cluster::metrics::{measure, misclassified};
use eigencut_cluster::{Error, Method, Options, Reason, UNASSIGNED, cluster};
use eigencut_graph::{Components, Graph};
use eigencut_runtime::Context;
use proptest::prelude::*;

use crate::graphs::*;
use crate::running::*;

/// Four groups of five blocks of 40 nodes.
fn nested() -> Graph {
    let groups = union((0..4).map(|seed| planted(&[40; 5], 0.5, 0.02, seed).0), &[]);
    graph(&[groups, planted(&[800], 3e-4, 0.0, 9).0].concat())
}

fn is_connected(graph: &Graph, labels: &[u32], k: usize) -> bool {
    let unassigned = labels.iter().filter(|&&label| label == UNASSIGNED).count();
    Components::within(graph, labels).sizes.len() == k + unassigned
}

#[test]
fn coarse_and_fine_structure_are_both_levels() {
    for k in [None, Some(4), Some(20)] {
        let found = with(&nested(), Options { k, keep_levels: true, ..Default::default() });
        for size in [200, 40] {
            let truth: Vec<u32> = (0..800).map(|node| node / size).collect();
            let counts: Vec<_> = found.levels.iter().map(|level| level.k).collect();
            assert!(
                found.levels.iter().any(|level| misclassified(&level.labels, &truth) == 0),
                "{k:?}: {counts:?}"
            );
        }
    }
}

#[test]
fn a_higher_resolution_gives_more_clusters() {
    // Groups of m cliques have the modularity 1 − 1/(11·m) − γ·m/300, which is best near m = √(300/(11·γ)).
    let graph = graph(&ring_of_cliques(300, 5));
    for (resolution, counts) in [(0.1, 14..=24), (1.0, 45..=75), (30.0, 300..=300)] {
        let found = with(&graph, Options { resolution: Some(resolution), ..Default::default() });
        assert!(counts.contains(&found.sizes.len()), "{resolution}: {}", found.sizes.len());
        assert_eq!(found.choice.unwrap().reason, Reason::Resolution);
    }
}

#[test]
fn a_maximum_size_splits_along_the_groups() {
    let edges = union([ring_of_cliques(6, 10), clique(25), star(50)], &[]);
    let found = with(&graph(&edges), Options { max_size: Some(10), ..Default::default() });
    assert!(found.sizes[0] == 10 && found.unassigned() == 0);
    assert_eq!(misclassified(&found.labels[..60], &Vec::from_iter((0..60).map(|node| node / 10))), 0);
    let random = graph(&planted(&[3000], 0.004, 0.0, 1).0);
    let found = with(&random, Options { max_size: Some(500), ..Default::default() });
    assert!(found.sizes[0] <= 500 && found.sizes.len() <= 16, "{:?}", found.sizes);
    assert_eq!(found.choice.unwrap().reason, Reason::MaxSize);
}

#[test]
fn nonsense_is_refused() {
    let none = Options::default();
    let resolutions = [0.0, -1.0, f64::NAN, f64::INFINITY]
        .map(|resolution| Options { resolution: Some(resolution), ..none });
    let others = [
        Options { max_size: Some(0), ..none },
        Options { max_size: Some(3), k: Some(2), ..none },
        Options { resolution: Some(1.0), k: Some(2), ..none },
        Options { resolution: Some(1.0), method: Method::Bethe, ..none },
    ];
    for options in resolutions.into_iter().chain(others) {
        assert!(matches!(cluster(&graph(&path(9)), &options, &Context::default()), Err(Error::Options(_))));
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn levels_nest_and_one_is_the_result(graph in any_graph(200), k in 0..4usize) {
        prop_assume!(graph.edge_count() > 2);
        let found = with(&graph, Options { k: (k > 0).then_some(k), keep_levels: true, ..Default::default() });
        let chosen: Vec<_> = found.levels.iter().filter(|level| level.chosen).map(|level| &level.labels).collect();
        prop_assert_eq!(chosen, [&found.labels]);
        for pair in found.levels.windows(2) {
            let links: std::collections::BTreeSet<_> = pair[1].labels.iter().zip(&pair[0].labels).filter(|link| *link.0 != UNASSIGNED).collect();
            prop_assert!(links.len() == pair[1].k && pair[0].k < pair[1].k);
        }
        for level in &found.levels {
            let exact = measure(&graph, &level.labels, &Context::default()).unwrap().modularity;
            prop_assert!((level.modularity - exact).abs() < 1e-9);
        }
    }

    #[test]
    fn any_resolution_and_size_are_kept_to(graph in any_graph(200), exponent in -3.0..3.0f64, max_size in 1..60usize) {
        prop_assume!(graph.edge_count() > 0);
        for resolution in [None, Some(10f64.powf(exponent)), Some(10f64.powf(100.0 * exponent))] {
            let found = with(&graph, Options { resolution, max_size: Some(max_size), ..Default::default() });
            prop_assert!(found.sizes[0] <= max_size && (resolution.is_none() || is_connected(&graph, &found.labels, found.sizes.len())));
            prop_assert!((0..graph.node_count()).all(|node| (found.labels[node] == UNASSIGNED) == (graph.degree(node) == 0.0)));
            prop_assert!(found.confidence.iter().all(|confidence| (0.0..=1.0001).contains(confidence)));
        }
    }
}
