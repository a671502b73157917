//! Graphs on which clustering tools go wrong, with the right result for each.

use eigencut_cluster::metrics::{agreement, misclassified};
use eigencut_cluster::{Clustering, Error, Method, Notice, Options, UNASSIGNED, cluster};
use eigencut_graph::Graph;
use eigencut_runtime::Context;
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::graphs::*;

fn by(method: Method, graph: &Graph, k: Option<usize>) -> Clustering {
    cluster(graph, &Options { k, method, ..Default::default() }, &Context::default()).unwrap()
}

/// Clusters by default, and checks that a constant weight changes nothing.
fn clusters(edges: &Edges, k: Option<usize>) -> Clustering {
    let found = by(Method::Auto, &graph(edges), k);
    for weight in [1e-9, 1000.0] {
        assert_eq!(by(Method::Auto, &with_weights(edges, |_| weight), k).labels, found.labels);
    }
    found
}

fn runs(lengths: &[(u32, usize)]) -> Vec<u32> {
    lengths.iter().flat_map(|&(label, length)| vec![label; length]).collect()
}

/// Whether each assigned node is in the cluster that is mostly its block, with its confidence.
fn outcomes(found: &Clustering, truth: &[u32]) -> Vec<(bool, f64)> {
    let k = found.sizes.len();
    let mut table = vec![vec![0; k]; k];
    let assigned = || (0..found.labels.len()).filter(|&node| found.labels[node] != UNASSIGNED);
    assigned().for_each(|node| table[found.labels[node] as usize][truth[node] as usize] += 1);
    let block = |label: u32| (0..k).max_by_key(|&block| table[label as usize][block]).unwrap() as u32;
    assigned().map(|node| (block(found.labels[node]) == truth[node], found.confidence[node].into())).collect()
}

fn accuracy_and_confidence(outcomes: &[(bool, f64)]) -> (f64, f64) {
    let n = outcomes.len() as f64;
    (
        outcomes.iter().filter(|outcome| outcome.0).count() as f64 / n,
        outcomes.iter().map(|outcome| outcome.1).sum::<f64>() / n,
    )
}

#[test]
fn a_stray_edge_does_not_use_up_k() {
    for k in [Some(2), None] {
        let found = clusters(&union([clique(20), clique(20), path(2)], &[[0, 20]]), k);
        assert_eq!(found.labels, runs(&[(0, 20), (1, 20), (UNASSIGNED, 2)]));
        assert_eq!(found.notices, [Notice::Crumbs { nodes: 2, components: 1 }]);
    }
}

#[test]
fn a_tail_stays_with_its_anchor() {
    let more: Edges = (0..10).map(|i| [i, i + 10]).chain([[0, 20]]).collect();
    assert_eq!(
        clusters(&union([clique(10), clique(10), path(3)], &more), Some(2)).labels,
        runs(&[(0, 10), (1, 10), (0, 3)])
    );
}

#[test]
fn tails_do_not_hide_the_blocks() {
    let (blocks, truth) = planted(&[1000, 1000], 0.008, 0.002, 1);
    let anchors: Edges = (0..12).map(|tail| [160 * tail, 2000 + 9 * tail]).collect();
    let edges = union([blocks].into_iter().chain(vec![path(9); 12]), &anchors);
    for k in [Some(2), None] {
        assert!(agreement(&clusters(&edges, k).labels[..2000], &truth).ami > 0.74);
    }
}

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
            !found.notices.contains(&Notice::NoBetterThanRandom),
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
        (found.labels, found.notices),
        (runs(&[(0, 3), (1, 3), (0, 3)]), vec![Notice::Lumped { components: 3 }])
    );
    assert_eq!(clusters(&union(vec![clique(3); 500], &[]), Some(4)).sizes, [375; 4]);
}

#[test]
fn spare_clusters_go_to_the_component_that_has_groups() {
    let edges = union([planted(&[600], 0.03, 0.0, 1).0, planted(&[100, 100], 0.2, 0.005, 1).0, path(3)], &[]);
    for k in [Some(3), None] {
        assert_eq!(clusters(&edges, k).labels, runs(&[(0, 600), (1, 100), (2, 100), (UNASSIGNED, 3)]));
    }
}

#[test]
fn grids_are_cut_in_half() {
    let found = clusters(&grid(4, 8), Some(2));
    assert_eq!((found.labels, found.notices.last()), (runs(&[(0, 16), (1, 16)]), Some(&Notice::Bipartite)));
    // Here the eigenvalues are closer together than `f32` can tell.
    let Clustering { labels, sizes, .. } = by(Method::Auto, &graph(&grid(4, 1200)), Some(2));
    assert!(labels.chunk_by(|a, b| a == b).count() == 2 && sizes[0] % 4 == 0 && sizes[0] < 2500, "{sizes:?}");
}

#[test]
fn a_tie_gives_k_groups_and_a_notice() {
    for n in [12, 300] {
        let found = clusters(&clique(n), Some(6));
        assert!(
            found.sizes.len() == 6 && found.notices.contains(&Notice::Tie { k: 6 }),
            "{:?} {:?}",
            found.sizes,
            found.notices
        );
    }
}

#[test]
fn a_ring_of_cliques_gives_every_clique() {
    for (count, size) in [(128, 5), (40, 30)] {
        let links: Edges = (0..count).map(|i| [size * i, (size * (i + 1) + 1) % (size * count)]).collect();
        let found = by(
            Method::Auto,
            &graph(&union(vec![clique(size); count as usize], &links)),
            Some(count as usize),
        );
        assert_eq!(found.labels, (0..count * size).map(|node| node / size).collect::<Vec<_>>());
    }
}

#[test]
fn random_graphs_have_one_cluster() {
    for (seed, (n, degree)) in (0..).zip([(200, 6.0), (1000, 3.0), (1000, 40.0), (5000, 8.0), (300, 150.0)]) {
        let (edges, mut random) =
            (planted(&[n], degree / f64::from(n), 0.0, seed).0, SplitMix64::seed_from_u64(seed));
        let uniform = with_weights(&edges, |_| random.random_range(0.01..1.0));
        let heavy = with_weights(&edges, |_| random.random::<f64>().recip());
        for graph in [graph(&edges), uniform, heavy] {
            let found = by(Method::Auto, &graph, None);
            assert!(
                found.sizes.len() == 1 && found.notices.contains(&Notice::NoGroups),
                "{n} {degree}: {:?}",
                found.choice
            );
        }
        for k in [2, 3] {
            assert!(
                by(Method::Auto, &graph(&edges), Some(k)).notices.contains(&Notice::NoBetterThanRandom),
                "{n} {degree} {k}"
            );
        }
    }
}

#[test]
fn k_is_found_in_block_models() {
    let models: [(&[u32], f64, f64); 4] = [
        (&[50; 4], 0.4, 0.03),
        (&[3000; 3], 19e-4, 5e-4),
        (&[900, 500, 300, 200, 100], 0.1, 0.005),
        (&[100; 30], 0.2, 0.002),
    ];
    for (sizes, p, q) in models {
        let found = by(Method::Auto, &graph(&planted(sizes, p, q, 3).0), None);
        assert_eq!(found.sizes.len(), sizes.len(), "{:?}", found.choice);
    }
}

#[test]
fn weights_count_and_their_scale_does_not() {
    // The groups are in the weights alone.
    for edges in [planted(&[600], 0.08, 0.0, 4).0, clique(120)] {
        let weight = |edge: usize| {
            (if edges[edge][0] % 2 == edges[edge][1] % 2 { 4.0 } else { 1.0 })
                * (1.0 + (edge % 7) as f64 / 7.0)
        };
        for (scale, k) in [(1.0, None), (1e-9, Some(2)), (1e3, Some(2)), (1e300, None)] {
            let found = by(Method::Auto, &with_weights(&edges, |edge| scale * weight(edge)), k);
            assert!(
                found.labels.iter().zip(0..).all(|(&label, node)| label == node % 2),
                "{scale} {:?}",
                found.choice
            );
        }
    }
}

#[test]
fn heavy_tails_do_not_drown_the_groups() {
    let ((edges, truth), mut random) = (planted(&[400; 3], 0.05, 0.008, 9), SplitMix64::seed_from_u64(9));
    let outliers = with_weights(&edges, |edge| if edge % 3000 == 7 { 1e4 } else { 1.0 });
    let pareto = with_weights(&edges, |_| random.random::<f64>().powf(-1.5));
    for graph in [outliers, pareto] {
        let (accuracy, confidence) =
            accuracy_and_confidence(&outcomes(&by(Method::Auto, &graph, None), &truth));
        assert!(accuracy > 0.93 && (accuracy - confidence).abs() < 0.05, "{accuracy} at {confidence}");
    }
}

#[test]
fn k_is_found_where_a_count_above_noise_misleads() {
    // Three patches of a mesh with diagonals, and a ring of small cliques.
    let patch = [grid(20, 20), (0..380).filter(|i| i % 20 < 19).map(|i| [i, i + 21]).collect()].concat();
    assert_eq!(clusters(&union(vec![patch; 3], &[[10, 410], [790, 810]]), None).sizes, [400; 3]);
    let links: Edges = (0..30).map(|i| [4 * i, (4 * i + 5) % 120]).collect();
    assert_eq!(clusters(&union(vec![clique(4); 30], &links), None).sizes, [4; 30]);
    // The small block has a fifth of the degree.
    let (edges, truth) = planted(&[1800, 200], 0.02, 0.002, 9);
    assert!(misclassified(&by(Method::Auto, &graph(&edges), None).labels, &truth) < 8);
}

#[test]
fn a_node_joined_to_all_hides_no_groups() {
    let edges = [planted(&[1500; 4], 6e-3, 6e-4, 3).0, (0..6000).map(|node| [node, 6000]).collect()].concat();
    assert_eq!(by(Method::Auto, &graph(&edges), None).sizes.len(), 4);
    let edges = [planted(&[6000], 2e-3, 0.0, 3).0, (0..6000).map(|node| [node, 6000]).collect()].concat();
    assert_eq!(by(Method::Auto, &graph(&edges), None).sizes.len(), 1);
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
fn weights_beyond_the_range_of_f32() {
    let edges = union([clique(100), clique(100)], &[[0, 100], [1, 200]]);
    let graph = with_weights(&edges, |edge| if edge + 1 == edges.len() { 1e-200 } else { 1.0 });
    for method in [Method::Auto, Method::Normalized, Method::Bethe] {
        assert_eq!(
            misclassified(&by(method, &graph, Some(2)).labels[..200], &runs(&[(0, 100), (1, 100)])),
            0
        );
    }
}

#[test]
fn every_method_finds_plain_blocks() {
    let (edges, truth) = planted(&[400, 400], 0.08, 0.01, 5);
    for method in [Method::Auto, Method::Sign, Method::Normalized, Method::Bethe] {
        assert_eq!(by(method, &graph(&edges), Some(2)).labels, truth);
    }
}

#[test]
fn bethe_finds_groups_that_avoid_their_own_kind() {
    for (sizes, p) in [(&[500; 3][..], 0.002), (&[500; 2], 0.0)] {
        let (edges, truth) = planted(sizes, p, 0.03, 6);
        assert!(misclassified(&by(Method::Bethe, &graph(&edges), None).labels, &truth) < 5);
    }
}

#[test]
fn the_sign_method_leaves_zeros_unassigned() {
    for n in [7, 401] {
        let found = by(Method::Sign, &graph(&union([path(n), path(2)], &[])), None);
        assert_eq!(
            found.labels,
            runs(&[(0, n as usize / 2), (UNASSIGNED, 1), (1, n as usize / 2), (UNASSIGNED, 2)])
        );
    }
}

#[test]
fn a_vector_on_a_few_nodes_gets_a_notice() {
    let edges = union([planted(&[6000], 0.005, 0.0, 7).0, clique(40)], &[[0, 6000]]);
    let found = by(Method::Auto, &graph(&edges), Some(2));
    assert_eq!(found.sizes, [6000, 40]);
    assert!(
        found.notices.iter().any(|notice| matches!(notice, Notice::Localized { nodes: 38..=42 })),
        "{:?}",
        found.notices
    );
}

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
    for (sizes, p, q) in [(&[15_000; 2][..], 8e-4, 2e-4), (&[2000; 6], 6e-3, 4e-4)] {
        let graph = graph(&planted(sizes, p, q, 8).0);
        let [one, two, seven] =
            [1, 2, 7].map(|threads| on_threads(threads, || by(Method::Auto, &graph, None)));
        assert!(
            [two, seven].iter().all(|other| other.labels == one.labels && other.confidence == one.confidence)
        );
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
