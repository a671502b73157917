//! Each notice where it must appear, and where it must not.

use eigencut_cluster::{Finding, Method, Notice, Options, UNASSIGNED};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::graphs::*;
use crate::running::*;

#[test]
fn plain_cuts_have_no_notice() {
    let found = clusters(&union([clique(3), clique(3)], &[[2, 3]]), Some(2));
    assert!(found.confidence.iter().all(|&confidence| confidence > 0.75), "{:?}", found.confidence);
    assert_eq!((found.labels, found.notices), (runs(&[(0, 3), (1, 3)]), vec![]));
    for (edges, k) in [(ring_of_cliques(10, 3), 10), (grid(20, 50), 2), (grid(4, 8), 2), (path(100), 2)] {
        assert_eq!(clusters(&edges, Some(k)).notices, [], "{} edges", edges.len());
    }
    let blocks = graph(&planted(&[400, 400], 0.08, 0.01, 5).0);
    for method in [Method::Auto, Method::Sign, Method::Normalized, Method::Bethe] {
        assert!([Some(2), None].iter().all(|&k| by(method, &blocks, k).notices.is_empty()), "{method:?}");
    }
}

#[test]
fn a_tie_gives_k_groups_and_a_notice() {
    for n in [12, 300] {
        let found = clusters(&clique(n), Some(6));
        assert!(
            found.sizes.len() == 6 && findings(&found).contains(&Finding::Tie { k: 6 }),
            "{:?} {:?}",
            found.sizes,
            found.notices
        );
    }
}

#[test]
fn random_graphs_have_one_cluster() {
    for (seed, (n, degree)) in (0..).zip([(200, 6.0), (1000, 3.0), (1000, 40.0), (5000, 8.0), (300, 150.0)]) {
        let (edges, mut random) =
            (planted(&[n], degree / f64::from(n), 0.0, seed).0, SplitMix64::seed_from_u64(seed));
        let connected = graph(&edges).node_count() - by(Method::Auto, &graph(&edges), None).unassigned();
        let uniform = with_weights(&edges, |_| random.random_range(0.01..1.0));
        let exponential = with_weights(&edges, |_| -random.random::<f64>().ln());
        let heavy = with_weights(&edges, |_| random.random::<f64>().recip());
        for graph in [graph(&edges), uniform, exponential, heavy] {
            let found = by(Method::Auto, &graph, None);
            assert!(
                found.sizes[0] + 4 * found.sizes.len() > connected
                    && findings(&found).contains(&Finding::NoGroups),
                "{n} {degree}: {:?}",
                found.choice
            );
        }
        for k in [2, 3] {
            assert!(
                findings(&by(Method::Auto, &graph(&edges), Some(k))).contains(&Finding::NoBetterThanRandom),
                "{n} {degree} {k}"
            );
        }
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
        assert!(findings(&found).contains(&Finding::ZeroEntries { nodes: 3 }), "{:?}", found.notices);
    }
}

#[test]
fn no_notice_calls_several_clusters_one() {
    let found =
        with(&graph(&planted(&[600], 0.02, 0.0, 1).0), Options { max_size: Some(100), ..Default::default() });
    assert!(found.notices.is_empty() && found.choice.unwrap().k == found.sizes.len(), "{:?}", found.notices);
}

#[test]
fn two_sides_are_mentioned_only_if_there_is_nothing_else() {
    let (edges, truth) = planted(&[500; 2], 0.0, 0.03, 6);
    assert_eq!(findings(&clusters(&edges, None)), [Finding::NoGroups, Finding::Bipartite]);
    let found = by(Method::Bethe, &graph(&edges), None);
    assert_eq!((found.labels, found.notices), (truth, vec![]));
    assert_eq!(clusters(&union([edges.clone(), edges], &[[0, 1000]]), None).notices, []);
}

#[test]
fn a_textbook_vector_on_a_few_nodes_is_reported() {
    let graph = graph(&union([planted(&[3000; 2], 0.008, 0.002, 7).0, clique(40)], &[[0, 6000]]));
    let found = by(Method::Normalized, &graph, Some(2));
    assert!(matches!(findings(&found)[..], [Finding::Localized { nodes: 38..=42 }]), "{:?}", found.notices);
    assert_eq!(by(Method::Auto, &graph, Some(3)).notices, []);
}

#[test]
fn a_change_to_the_weights_is_reported() {
    let edges = planted(&[200; 2], 0.1, 0.01, 1).0;
    let heavy = with_weights(&edges, |edge| if edge % 2000 == 7 { 1e4 } else { 1.0 });
    assert_eq!(
        findings(&by(Method::Auto, &heavy, None)),
        [Finding::Tempered { edges: edges.len().div_ceil(2000) }]
    );
    assert_eq!(by(Method::Auto, &with_weights(&edges, |edge| 1.0 + (edge % 2) as f64), None).notices, []);
}

#[test]
fn a_notice_names_its_component() {
    let found = clusters(&union([planted(&[400; 2], 0.08, 0.01, 5).0, clique(300)], &[]), Some(4));
    let Some(notice @ Notice { component: Some((nodes, cluster)), .. }) = found.notices.first() else {
        panic!("{:?}", found.notices)
    };
    assert_eq!(
        found.labels.iter().position(|label| label == cluster).map(|node| node < 800),
        Some(*nodes == 800)
    );
    assert!(
        notice.to_string().contains(&format!("the component of {nodes} nodes that holds cluster {cluster}"))
    );
}
