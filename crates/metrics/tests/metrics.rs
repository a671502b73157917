//! Metrics against brute force and scikit-learn.

use eigencut_graph::Graph;
use eigencut_metrics::{UNASSIGNED, agreement, measure, triangles};
use eigencut_runtime::Context;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn measures_match_brute_force(
        n in 2..25u32,
        edges in prop::collection::vec((any::<[u32; 2]>(), 0.1..5.0), 1..80),
        is_weighted: bool,
        drawn in prop::collection::vec(0..4u32, 25),
    ) {
        let (ends, weights): (Vec<_>, Vec<_>) = edges.into_iter().map(|(ends, weight)| (ends.map(|end| end % n), weight)).unzip();
        let graph = Graph::from_weighted_edges(n as usize, &ends, &weights).unwrap();
        let graph = if is_weighted { graph } else { graph.unweighted() };
        prop_assume!(graph.edge_count() > 0);
        let (n, matrix, context) = (graph.node_count(), graph.to_sprs(), Context::default());
        let labels: Vec<u32> = drawn[..n].iter().map(|&label| if label == 3 { UNASSIGNED } else { label }).collect();
        let (all, weight): (Vec<usize>, _) = ((0..n).collect(), |u: usize, v: usize| matrix.get(u, v).copied().unwrap_or(0.0));
        let around = |u: usize, set: &[usize]| set.iter().copied().filter(|&v| weight(u, v) > 0.0).collect::<Vec<_>>();
        let edges = |set: &[usize]| set.iter().map(|&u| around(u, set).len()).sum::<usize>() / 2;
        let density = |set: &[usize]| if set.len() < 2 { 0.0 } else { edges(set) as f64 / (set.len() * (set.len() - 1) / 2) as f64 };
        let flow = |from: &[usize], to: &[usize]| from.iter().flat_map(|&u| to.iter().map(move |&v| weight(u, v))).sum::<f64>();

        let counted = triangles(&graph, &labels, &context).unwrap().all;
        prop_assert_eq!(counted, all.iter().map(|&u| edges(&around(u, &all)) as u64).collect::<Vec<_>>());

        let metrics = measure(&graph, &labels, &context).unwrap();
        let members = |label: u32| all.iter().copied().filter(|&u| labels[u] == label).collect::<Vec<_>>();
        let total = flow(&all, &all);
        for (group, set) in metrics.clusters.iter().zip((0..).map(members)).chain([(&metrics.graph, all.clone())]) {
            prop_assert_eq!((group.nodes, group.edges), (set.len(), edges(&set)));
            prop_assert!((group.density - density(&set)).abs() < 1e-12);
            let clustering: f64 = set.iter().map(|&u| density(&around(u, &set))).sum();
            prop_assert!((group.average_clustering * set.len() as f64 - clustering).abs() < 1e-12);
            let smaller = flow(&set, &all).min(total - flow(&set, &all));
            prop_assert!((group.conductance.unwrap_or(0.0) * smaller - (flow(&set, &all) - flow(&set, &set))).abs() < 1e-9);
        }
        let groups = (0..3).map(members).chain(members(UNASSIGNED).into_iter().map(|u| vec![u]));
        let modularity: f64 = groups.map(|set| flow(&set, &set) / total - (flow(&set, &all) / total).powi(2)).sum();
        prop_assert!((metrics.modularity - modularity).abs() < 1e-12);
    }
}

#[test]
fn a_wheel_has_a_triangle_for_each_spoke() {
    let spokes = 300_000;
    let wheel = Vec::from_iter((0..spokes).flat_map(|rim| [[rim, (rim + 1) % spokes], [rim, spokes]]));
    let wheel = Graph::from_edges(spokes as usize + 1, &wheel).unwrap();
    let counts = triangles(&wheel, &vec![0; spokes as usize + 1], &Context::default()).unwrap();
    assert_eq!(counts.all, [vec![2; spokes as usize], vec![spokes.into()]].concat());
}

#[test]
fn in_a_clique_any_two_others_make_a_triangle() {
    let (n, pairs) = (700, |others: u64| others * (others - 1) / 2);
    let edges = Vec::from_iter((0..n).flat_map(|u| (0..u).map(move |v| [u, v])));
    let labels = Vec::from_iter((0..n).map(|node| u32::from(node % 7 == 0)));
    let counts =
        triangles(&Graph::from_edges(n as usize, &edges).unwrap(), &labels, &Context::default()).unwrap();
    assert_eq!(counts.all, [pairs(699); 700]);
    assert_eq!(counts.internal, Vec::from_iter(labels.iter().map(|&label| pairs([599, 99][label as usize]))));
}

#[test]
fn agreement_matches_scikit_learn() {
    let truth: Vec<u32> = (0..1000).map(|i| i / 150).collect();
    let labels: Vec<u32> = (0..1000).map(|i| if i % 7 == 0 { i % 5 } else { i / 230 }).collect();
    let found = agreement(&labels, &truth);
    assert_eq!(found.misclassified, 405);
    for (found, expected) in
        [(found.ari, 0.42200940876), (found.nmi, 0.485481503869), (found.ami, 0.48190387739)]
    {
        assert!((found - expected).abs() < 1e-10, "{found} is not {expected}");
    }
}

#[test]
fn agreement_at_the_edges() {
    let scores = |labels: &[u32], truth: &[u32]| {
        let found = agreement(labels, truth);
        (found.misclassified, [found.ari, found.nmi, found.ami].map(|score| (score * 1e9).round() / 1e9))
    };
    assert_eq!(scores(&[0, 0, 0], &[5, 5, 5]), (0, [1.0; 3]));
    assert_eq!(scores(&[0, 1, 2], &[2, 0, 1]), (0, [1.0; 3]));
    assert_eq!(scores(&[0, 0, 0, 0], &[0, 0, 1, 1]), (2, [0.0; 3]));
    assert_eq!(scores(&[0, 0, UNASSIGNED, UNASSIGNED, 0], &[0, 0, 1, 1, UNASSIGNED]), (2, [1.0; 3]));
}
