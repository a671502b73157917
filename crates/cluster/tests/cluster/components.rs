//! Graphs in several pieces.

use eigencut_cluster::{Finding, Method, Options, UNASSIGNED};
use eigencut_graph::Graph;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::graphs::*;
use crate::running::*;

#[test]
fn a_stray_edge_does_not_use_up_k() {
    let edges = union([clique(20), clique(20), path(2)], &[[0, 20]]);
    let found = clusters(&edges, Some(2));
    assert_eq!(found.labels, runs(&[(0, 20), (1, 20), (UNASSIGNED, 2)]));
    assert_eq!(findings(&found), [Finding::Unassigned { nodes: 2, isolated: 0 }]);
    let found = clusters(&edges, None);
    assert_eq!((findings(&found), found.labels), (vec![], runs(&[(0, 20), (1, 20), (2, 2)])));
}

#[test]
fn isolated_nodes_are_listed_and_counted() {
    let graph = Graph::from_edges(8, &union([clique(3), clique(3)], &[[2, 3]])).unwrap();
    for k in [Some(2), None] {
        let found = by(Method::Auto, &graph, k);
        assert_eq!((found.unassigned(), found.labels), (2, runs(&[(0, 3), (1, 3), (UNASSIGNED, 2)])));
    }
}

#[test]
fn components_are_not_cut_while_others_share() {
    let triangles = union(vec![clique(3); 3], &[]);
    for k in [Some(3), None] {
        assert_eq!(clusters(&triangles, k).labels, runs(&[(0, 3), (1, 3), (2, 3)]));
    }
    let found = clusters(&triangles, Some(2));
    assert_eq!(
        (found.labels.clone(), findings(&found)),
        (runs(&[(0, 3), (1, 3), (0, 3)]), vec![Finding::Lumped { components: 3 }])
    );
    assert_eq!(clusters(&union(vec![clique(3); 500], &[]), Some(4)).sizes, [375; 4]);
}

#[test]
fn long_components_stay_whole() {
    // Points along a line, each joined to those within reach, as in a nearest-neighbour graph.
    let strip = |seed: u64| {
        let mut random = SplitMix64::seed_from_u64(seed);
        let points: Vec<(f64, f64)> = (0..500).map(|i| (f64::from(i) / 25.0, random.random())).collect();
        let is_near = |&[u, v]: &[u32; 2]| {
            let [a, b] = [u, v].map(|node| points[node as usize]);
            (a.0 - b.0).hypot(a.1 - b.1) < 0.5
        };
        clique(500).into_iter().filter(is_near).collect()
    };
    assert_eq!(by(Method::Auto, &graph(&union([1, 2, 3].map(strip), &[])), None).sizes, [500; 3]);
}

#[test]
fn spare_clusters_go_to_the_component_that_has_groups() {
    let edges = union([planted(&[600], 0.03, 0.0, 1).0, planted(&[100, 100], 0.2, 0.005, 1).0, path(3)], &[]);
    for (k, stray) in [(Some(3), UNASSIGNED), (None, 3)] {
        assert_eq!(clusters(&edges, k).labels, runs(&[(0, 600), (1, 100), (2, 100), (stray, 3)]));
    }
}

#[test]
fn without_k_each_small_component_is_a_cluster() {
    let edges = union([planted(&[300; 3], 0.08, 0.003, 1).0].into_iter().chain(vec![clique(4); 30]), &[]);
    assert_eq!(clusters(&edges, None).sizes, [vec![300; 3], vec![4; 30]].concat());
}

#[test]
fn a_clique_beats_a_cut_of_a_random_graph_of_any_size() {
    for n in [1000, 100_000] {
        let graph = graph(&union([planted(&[n], 20.0 / f64::from(n), 0.0, 1).0, clique(60)], &[]));
        assert_eq!(by(Method::Auto, &graph, Some(2)).sizes, [n as usize, 60]);
    }
}

#[test]
fn the_embedding_of_many_components_is_narrow() {
    let edges = union(vec![clique(4); 150_000], &[]);
    let found = with(&graph(&edges), Options { keep_embedding: true, ..Default::default() });
    let rows = found.embedding.unwrap();
    assert!(found.sizes == [4; 150_000] && rows.width() <= 72);
    assert!(rows.row(400_000) == rows.row(400_003) && rows.row(400_003) != rows.row(400_004));
}
