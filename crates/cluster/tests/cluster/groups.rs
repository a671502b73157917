//! Graphs on which clustering tools go wrong, with the right result for each.

use eigencut_cluster::metrics::{agreement, misclassified};
use eigencut_cluster::{Clustering, Method, Reason};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::graphs::*;
use crate::running::*;

#[test]
fn grids_are_cut_in_half() {
    for (rows, columns) in [(4, 8), (20, 50)] {
        let half = (rows * columns / 2) as usize;
        assert_eq!(clusters(&grid(rows, columns), Some(2)).labels, runs(&[(0, half), (1, half)]));
    }
    // Here the eigenvalues are closer together than `f32` can tell.
    let Clustering { labels, sizes, .. } = by(Method::Auto, &graph(&grid(4, 1200)), Some(2));
    assert!(labels.chunk_by(|a, b| a == b).count() == 2 && sizes[0] % 4 == 0 && sizes[0] < 2500, "{sizes:?}");
}

#[test]
fn a_ring_of_cliques_gives_every_clique() {
    for (count, size) in [(128, 5), (40, 30), (5000, 5), (40_000, 4)] {
        let graph = graph(&ring_of_cliques(count, size));
        for k in [Some(count as usize), None] {
            assert!(
                by(Method::Auto, &graph, k).labels.into_iter().eq((0..count * size).map(|node| node / size)),
                "{count} {k:?}"
            );
        }
    }
}

#[test]
fn cliques_of_unlike_sizes_stay_apart() {
    for sizes in [&[20, 20, 5, 5][..], &[160, 80, 40, 20, 15, 10, 8, 7, 5]] {
        let firsts: Vec<u32> =
            sizes.iter().scan(0, |next, size| Some(std::mem::replace(next, *next + size))).collect();
        let links: Edges = (0..sizes.len()).map(|i| [firsts[i], firsts[(i + 1) % sizes.len()] + 1]).collect();
        let found = clusters(&union(sizes.iter().map(|&size| clique(size)), &links), None);
        assert!(found.sizes.iter().map(|&size| size as u32).eq(sizes.iter().copied()), "{:?}", found.sizes);
    }
}

#[test]
fn many_noisy_groups_are_not_lumped_as_modularity_would() {
    for (k, size, inside, outside) in [(16, 500, 6.0, 6.0), (50, 200, 8.0, 8.0), (300, 30, 7.0, 9.0)] {
        let (edges, truth) =
            planted(&vec![size; k], inside / f64::from(size), outside / f64::from(size) / k as f64, 1);
        for given in [None, Some(k)] {
            let found = by(Method::Auto, &graph(&edges), given);
            assert_eq!(found.sizes.len(), k, "{:?}", &found.sizes[k - 2..]);
            let (accuracy, confidence) = accuracy_and_confidence(&outcomes(&found, &truth));
            assert!(
                accuracy > 0.94 && (accuracy - confidence).abs() < 0.03,
                "{k} {given:?}: {accuracy} at {confidence}"
            );
        }
    }
}

#[test]
fn parts_of_unlike_kinds_are_cut_at_their_bridges() {
    let edges =
        union([grid(70, 70), planted(&[4000], 0.004, 0.0, 1).0, clique(30)], &[[0, 4900], [5000, 8900]]);
    assert_eq!(by(Method::Auto, &graph(&edges), Some(3)).sizes, [4900, 4000, 30]);
}

#[test]
fn a_large_k_is_not_met_with_single_nodes() {
    let sizes = by(Method::Auto, &graph(&grid(150, 150)), Some(700)).sizes;
    assert!(sizes.len() == 700 && sizes[0] < 160 && sizes[680] > 4, "{sizes:?}");
}

#[test]
fn groups_that_form_in_several_steps_are_not_overtaken() {
    let wheel = [star(8), cycle(7).iter().map(|edge| edge.map(|end| end + 1)).collect()].concat();
    let links: Edges = (0..1000).map(|i| [8 * i + i % 8, 8 * ((i + 1) % 1000) + i % 5]).collect();
    assert_eq!(by(Method::Auto, &graph(&union(vec![wheel; 1000], &links)), None).sizes, [8; 1000]);
}

#[test]
fn a_small_dense_group_is_found_beside_any_number_of_nodes() {
    for n in [600, 60_000] {
        let edges = union([planted(&[n], 30.0 / f64::from(n), 0.0, 7).0, clique(40)], &[[0, n]]);
        assert_eq!(by(Method::Auto, &graph(&edges), Some(2)).sizes, [n as usize, 40]);
    }
}

#[test]
fn small_values_of_a_kernel_are_the_signal() {
    let clumps = [
        [1., 1.],
        [2., 1.5],
        [1.5, 2.2],
        [6., 6.],
        [6.5, 7.],
        [7., 6.],
        [10., 1.],
        [11., 1.],
        [12., 1.2],
        [10.3, -1.2],
    ];
    assert_eq!(by(Method::Auto, &kernel(&clumps, 1.0), Some(3)).labels, runs(&[(1, 3), (2, 3), (0, 4)]));
    let mut random = SplitMix64::seed_from_u64(1);
    let on_circle = |node: u32| {
        let (angle, radius) = (
            random.random_range(0.0..std::f64::consts::TAU),
            f64::from(1 + node / 400) + random.random_range(-0.1..0.1),
        );
        [radius * angle.cos(), radius * angle.sin()]
    };
    let circles = kernel(&Vec::from_iter((0..800).map(on_circle)), 60.0);
    for k in [Some(2), None] {
        assert_eq!(by(Method::Auto, &circles, k).labels, runs(&[(0, 400), (1, 400)]));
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
    assert_eq!(clusters(&ring_of_cliques(30, 4), None).sizes, [4; 30]);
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
fn groups_that_avoid_their_own_kind_need_no_option() {
    for n in [300, 10_000] {
        let (edges, truth) = planted(&[n; 3], 1.0 / f64::from(n), 15.0 / f64::from(n), 6);
        assert!(misclassified(&by(Method::Auto, &graph(&edges), None).labels, &truth) < n as usize / 100);
    }
}

#[test]
fn a_graph_too_small_for_any_test_gets_its_best_clusters() {
    let branches = union(vec![star(4); 3], &[[0, 12], [4, 12], [8, 12], [1, 2], [2, 3], [9, 10]]);
    let found = clusters(&branches, None);
    assert_eq!(misclassified(&found.labels[..12], &runs(&[(0, 4), (1, 4), (2, 4)])), 0);
    assert!(
        found.choice.unwrap().reason == Reason::TooSmall && found.confidence[12] < 0.8,
        "{:?}",
        found.confidence
    );
}

#[test]
fn too_large_a_k_cuts_one_group_where_that_is_cheap() {
    let (edges, truth) = planted(&[500; 4], 0.03, 0.002, 2);
    let found = by(Method::Auto, &graph(&edges), Some(5));
    let is_halved = |edge: &&[u32; 2]| edge.iter().all(|&end| found.labels[end as usize] >= 3);
    let within = Vec::from_iter(edges.iter().filter(is_halved));
    let cut = within.iter().filter(|[u, v]| found.labels[*u as usize] != found.labels[*v as usize]).count();
    // A random cut into such parts would take this share of the edges.
    let by_chance =
        2.0 * (found.sizes[3] * found.sizes[4]) as f64 / ((found.sizes[3] + found.sizes[4]) as f64).powi(2);
    assert!(
        found.sizes[4] > 50 && (cut as f64) < 0.8 * by_chance * within.len() as f64,
        "{:?} {cut}",
        found.sizes
    );
    assert!(misclassified(&Vec::from_iter(found.labels.iter().map(|&label| label.min(3))), &truth) < 10);
}
