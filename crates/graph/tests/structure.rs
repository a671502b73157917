//! The builder and the graph algorithms against sprs, petgraph and brute force.

use std::collections::BTreeMap;

use eigencut_graph::{BuildError, Components, Edges, Graph, Merging, Symmetrize, build};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

type Arcs = Vec<([u32; 2], f64)>;

/// Weights in quarters add up exactly, in any order.
fn arcs() -> impl Strategy<Value = (usize, Arcs)> {
    (1..40u32).prop_flat_map(|n| {
        (
            Just(n as usize),
            prop::collection::vec(([0..n, 0..n], (0..12).prop_map(|w| f64::from(w) / 4.0)), 0..90),
        )
    })
}

fn entries(graph: &Graph) -> Vec<(usize, usize, f64)> {
    (0..graph.node_count()).flat_map(|u| graph.edges(u).map(move |(v, weight)| (u, v, weight))).collect()
}

fn weighted(n: usize, arcs: &Arcs) -> Graph {
    let (ends, weights): (Vec<_>, Vec<_>) = arcs.iter().copied().unzip();
    Graph::from_weighted_edges(n, &ends, &weights).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn merging_follows_the_rules((n, arcs) in arcs(), rule in 0..3usize, keep_self_loops: bool) {
        let symmetrize = [Symmetrize::Max, Symmetrize::Sum, Symmetrize::Mean][rule];
        let mut directed = vec![vec![0.0f64; n]; n];
        arcs.iter().for_each(|&([u, v], weight)| directed[u as usize][v as usize] += weight);
        let entry = |u: usize, v: usize| match (directed[u][v], directed[v][u]) {
            (own, _) if u == v => own * f64::from(keep_self_loops),
            (there, back) => [there.max(back), there + back, (there + back) / 2.0][rule],
        };
        let expected: Vec<_> = (0..n * n).map(|at| (at / n, at % n, entry(at / n, at % n))).filter(|entry| entry.2 > 0.0).collect();
        let (ends, weights): (Vec<_>, Vec<_>) = arcs.iter().copied().unzip();
        let (graph, merged) = build(n, Edges { ends: &ends, weights: Some(&weights) }, Merging { symmetrize, keep_self_loops }).unwrap();
        prop_assert_eq!(graph.edge_count(), expected.iter().filter(|entry| entry.0 < entry.1).count());
        prop_assert_eq!(entries(&graph.without_loops()), expected.iter().copied().filter(|entry| entry.0 != entry.1).collect::<Vec<_>>());
        prop_assert_eq!(entries(&graph), expected);
        let gone = merged.duplicates_merged + merged.self_loops_dropped + merged.zero_weights_dropped;
        prop_assert_eq!(graph.edge_count() + graph.loop_count() + gone, arcs.len());
    }

    #[test]
    fn the_order_of_edges_changes_no_bit((n, arcs) in arcs()) {
        let mut arcs: Arcs = arcs.into_iter().map(|([u, v], weight)| ([u % 3, v % 3], weight.sqrt())).collect();
        let forward = weighted(n.max(3), &arcs);
        arcs.reverse();
        prop_assert_eq!(forward, weighted(n.max(3), &arcs));
    }

    #[test]
    fn conversions_and_components_agree_with_sprs_and_petgraph((n, arcs) in arcs()) {
        let graph = weighted(n, &arcs);
        let mut triplets = sprs::TriMat::new((n, n));
        arcs.iter().for_each(|&([u, v], weight)| triplets.add_triplet(u as usize, v as usize, weight));
        prop_assert_eq!(entries(&Graph::from_sprs(triplets.to_csc::<usize>().view()).unwrap()), entries(&graph));
        prop_assert_eq!(entries(&Graph::from_sprs(graph.to_sprs().view()).unwrap()), entries(&graph));
        let other = graph.to_petgraph();
        prop_assert_eq!(entries(&Graph::from_petgraph(&other, |weight| *weight).unwrap()), entries(&graph));

        let components = Components::of(&graph);
        prop_assert_eq!(components.sizes.len(), petgraph::algo::connected_components(&other));
        prop_assert!(components.sizes.is_sorted_by(|a, b| a >= b));
        prop_assert!(entries(&graph).iter().all(|&(u, v, _)| components.labels[u] == components.labels[v]));
        prop_assert_eq!(graph.is_bipartite(), (0..n).all(|node| petgraph::algo::is_bipartite_undirected(&other, node.into())));
    }

    #[test]
    fn quotients_add_up_the_weights_between_groups((n, arcs) in arcs(), groups in 1..50usize, step in 1..9usize, copies in prop_oneof![Just(1), Just(300)]) {
        let shifted = |copy: usize| arcs.iter().map(move |&(ends, weight)| (ends.map(|end| end + (copy * n) as u32), weight));
        let graph = weighted(n * copies, &(0..copies).flat_map(shifted).collect());
        let labels: Vec<u32> = (0..n * copies).map(|node| (node * step % groups) as u32).collect();
        let (mut between, mut within) = (BTreeMap::new(), vec![0.0; n * copies]);
        for (u, v, weight) in entries(&graph) {
            *between.entry((labels[u] as usize, labels[v] as usize)).or_insert(0.0) += weight;
            within[u] += if labels[u] == labels[v] { weight } else { 0.0 };
        }
        let quotient = graph.quotient(&labels, groups, |_, within| within);
        for group in 0..groups {
            prop_assert_eq!(quotient.inside[group], between.remove(&(group, group)).unwrap_or(0.0));
            let members = (0..n * copies).filter(|&node| labels[node] as usize == group);
            prop_assert_eq!(quotient.scores[group], members.map(|node| within[node]).fold(0.0, f64::max));
        }
        prop_assert_eq!(entries(&quotient.graph), between.into_iter().map(|((r, s), weight)| (r, s, weight)).collect::<Vec<_>>());

        let inside = graph.with_edges(|u, v| labels[u as usize] == labels[v as usize]);
        prop_assert_eq!(entries(&inside), entries(&graph).into_iter().filter(|&(u, v, _)| labels[u] == labels[v]).collect::<Vec<_>>());
        prop_assert_eq!(Components::within(&graph, &labels).sizes.len(), petgraph::algo::connected_components(&inside.to_petgraph()));
    }

    #[test]
    fn subgraphs_keep_the_edges_within((n, arcs) in arcs(), mask: u64, padding in prop_oneof![Just(0), Just(5000)]) {
        let graph = weighted(n + padding, &arcs);
        let nodes: Vec<u32> = (0..n as u32).filter(|node| mask >> node & 1 == 1).collect();
        let index: BTreeMap<usize, usize> = nodes.iter().map(|&node| node as usize).zip(0..).collect();
        let expected: Vec<_> = entries(&graph).iter().filter_map(|(u, v, w)| Some((*index.get(u)?, *index.get(v)?, *w))).collect();
        prop_assert_eq!(entries(&graph.subgraph(&nodes)), expected);
    }
}

#[test]
fn many_pieces_and_buckets() {
    let n = 200_003u64;
    let ends: Vec<[u32; 2]> = (0..700_000)
        .map(|i| [(i * i % n) as u32, (if i % 9 == 0 { 7 } else { i * 31 % n }) as u32])
        .collect();
    let mut expected: Vec<_> = ends
        .iter()
        .filter(|[u, v]| u != v)
        .flat_map(|&[u, v]| [(u as usize, v as usize), (v as usize, u as usize)])
        .collect();
    expected.sort_unstable();
    expected.dedup();
    assert!(
        entries(&Graph::from_edges(n as usize, &ends).unwrap())
            .iter()
            .map(|entry| (entry.0, entry.1))
            .eq(expected)
    );
}

#[test]
fn rows_of_every_length_are_sorted_and_merged() {
    for length in 1..200 {
        let ends: Vec<[u32; 2]> = (0..length).map(|i| [0, 1 + i * i * 31 % 101]).collect();
        let expected: std::collections::BTreeSet<u32> = ends.iter().map(|edge| edge[1]).collect();
        assert!(Graph::from_edges(102, &ends).unwrap().neighbors(0).iter().eq(&expected));
    }
}

#[test]
fn bad_edges_are_errors() {
    assert_eq!(Graph::from_edges(2, &[[0, 2]]), Err(BuildError::NoSuchNode { node: 2, nodes: 2 }));
    assert_eq!(
        Graph::from_weighted_edges(2, &[[0, 1]], &[-1.0]),
        Err(BuildError::Weight { from: 0, to: 1, weight: -1.0 })
    );
    assert_eq!(Graph::from_weighted_edges(2, &[[0, 1]; 2], &[1e308; 2]), Err(BuildError::WeightOverflow));
}
