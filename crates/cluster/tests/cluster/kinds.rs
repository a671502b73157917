//! Directed, signed and two-mode graphs.

use eigencut_cluster::metrics::modularity_by_kind;
use eigencut_cluster::{Clustering, Options, cluster};
use eigencut_graph::{Edges, Graph, Kind};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

type Arcs = Vec<([u32; 2], f64)>;

/// `count` draws of two nodes below `nodes`, each of which `arc` may turn into an edge.
fn drawn(
    nodes: u32,
    count: usize,
    mut arc: impl FnMut([u32; 2], &mut SplitMix64) -> Option<([u32; 2], f64)>,
) -> Arcs {
    let mut random = SplitMix64::seed_from_u64(1);
    let mut arcs = Arcs::from_iter(
        (0..count).filter_map(|_| arc([(); 2].map(|()| random.random_range(0..nodes)), &mut random)),
    );
    arcs.sort_by_key(|arc| arc.0);
    arcs.dedup_by_key(|arc| arc.0);
    arcs.retain(|([u, v], _)| u != v);
    arcs
}

fn graph(kind: Kind, arcs: &Arcs) -> Graph {
    let (ends, weights): (Vec<_>, Vec<_>) = arcs.iter().copied().unzip();
    let nodes = *ends.as_flattened().iter().max().unwrap() as usize + 1;
    Graph::of_kind(kind, nodes, Edges { ends: &ends, weights: Some(&weights) }).unwrap()
}

fn run(graph: &Graph, options: Options) -> Clustering {
    cluster(graph, &options, &Default::default()).unwrap()
}

/// All but a hundredth of the first `nodes` are with the others of their remainder by `k`, and with no further ones.
#[track_caller]
fn assert_remainders(labels: &[u32], nodes: usize, k: usize) {
    let mut homes = Vec::from_iter((0..k).map(|group| {
        let mut own = Vec::from_iter(labels[group..nodes].iter().step_by(k));
        own.sort_unstable();
        *own[own.len() / 2]
    }));
    let strays = (0..nodes).filter(|&node| labels[node] != homes[node % k]).count();
    homes.sort_unstable();
    homes.dedup();
    assert!(homes.len() == k && 100 * strays < nodes, "{strays} strays in {homes:?}");
}

#[test]
fn senders_and_receivers_are_no_groups() {
    for k in [1, 3] {
        let rate = |node: u32, turn: u32| if (node / 3 % 4 / turn).is_multiple_of(2) { 1.0 } else { 0.25 };
        let arcs = drawn(2400, 130_000 * k as usize, |[u, v], random| {
            random
                .random_bool(rate(u, 1) * rate(v, 2) * if u % k == v % k { 1.0 } else { 0.1 })
                .then_some(([u, v], 1.0))
        });
        let found = run(&graph(Kind::Directed, &arcs), Default::default());
        assert_remainders(&found.labels, 2400, k as usize);
    }
}

#[test]
fn the_order_of_time_splits_no_field() {
    for k in [1, 3] {
        let arcs = drawn(3000, 40_000 * k as usize, |[u, v], random| {
            (u % k == v % k || random.random_bool(0.1)).then_some(([u.max(v), u.min(v)], 1.0))
        });
        assert_remainders(&run(&graph(Kind::Directed, &arcs), Default::default()).labels, 3000, k as usize);
    }
}

#[test]
fn a_cycle_shows_behind_hanging_cliques_and_has_levels() {
    let mut arcs = drawn(1800, 200_000, |[u, v], random| {
        ((u + 1) % 6 == v % 6 || random.random_bool(0.03)).then_some(([u, v], 1.0))
    });
    for first in (1800..1920).step_by(6) {
        arcs.extend((0..36).filter(|at| at / 6 != at % 6).map(|at| ([first + at / 6, first + at % 6], 1.0)));
        arcs.extend([([first, first - 1000], 1.0), ([first - 1000, first], 1.0)]);
    }
    for k in [None, Some(6)] {
        let found =
            run(&graph(Kind::Directed, &arcs), Options { k, keep_levels: true, ..Default::default() });
        assert_remainders(&found.labels, 1800, 6);
        assert!(found.levels.len() > 1);
    }
}

/// Camps by remainder, with positive edges as likely between them as within.
fn camps(nodes: u32, k: u32, draws: usize) -> Arcs {
    drawn(nodes, draws, |[u, v], random| {
        (u < v).then_some(([u, v], if u % k == v % k || random.random_bool(0.25) { 1.0 } else { -1.0 }))
    })
}

#[test]
fn a_resolution_and_a_size_keep_the_signs() {
    let graph = graph(Kind::Signed, &camps(400, 2, 20_000));
    assert_remainders(&run(&graph, Options { resolution: Some(1.0), ..Default::default() }).labels, 400, 2);
    for options in
        [Options { max_size: Some(60), ..Default::default() }, Options { k: Some(300), ..Default::default() }]
    {
        let labels = run(&graph, options).labels;
        assert!((0..400).all(|node| {
            graph.layers()[1].neighbors(node).iter().all(|&enemy| labels[enemy as usize] != labels[node])
        }));
    }
}

#[test]
fn nodes_without_friends_take_no_cluster() {
    let mut arcs = drawn(1600, 700_000, |[u, v], random| {
        let sign = if u % 40 == v % 40 || random.random_bool(0.3) { 1.0 } else { -1.0 };
        (u < v && (u % 40 == v % 40 || random.random_bool(0.005))).then_some(([u, v], sign))
    });
    arcs.extend((0..60).map(|at| ([at * 7, 1600 + at / 2], -1.0)));
    assert_remainders(
        &run(&graph(Kind::Signed, &arcs), Options { k: Some(40), ..Default::default() }).labels,
        1600,
        40,
    );
}

#[test]
fn allied_camps_make_a_coarser_level() {
    let arcs = drawn(800, 60_000, |[u, v], random| {
        let is_kept = u < v && random.random_bool(if u % 4 == v % 4 { 1.0 } else { 0.15 });
        is_kept.then_some(([u, v], if u % 2 == v % 2 { 1.0 } else { -1.0 }))
    });
    let found = run(&graph(Kind::Signed, &arcs), Options { keep_levels: true, ..Default::default() });
    assert_remainders(&found.labels, 800, 4);
    assert_remainders(&found.levels[0].labels, 800, 2);
}

/// Against every move of one node, by the formula in `metrics`.
#[test]
fn at_resolution_one_no_move_raises_the_modularity_of_the_kind() {
    let directed = drawn(60, 900, |[u, v], random| {
        random
            .random_bool(f64::from(u + 6) / 66.0 * if u % 3 == v % 3 { 0.8 } else { 0.25 })
            .then_some(([u, v], 1.0))
    });
    for graph in [graph(Kind::Directed, &directed), graph(Kind::Signed, &camps(60, 3, 900))] {
        let found = run(&graph, Options { resolution: Some(1.0), ..Default::default() });
        let modularity = |labels: &[u32]| modularity_by_kind(&graph, labels, &Default::default());
        for (node, to) in
            (0..60).flat_map(|node| graph.layers()[0].neighbors(node).iter().map(move |&other| (node, other)))
        {
            let mut moved = found.labels.clone();
            moved[node] = moved[to as usize];
            assert!(modularity(&moved) < modularity(&found.labels) + 1e-3, "{:?} {node}", graph.kind());
        }
    }
}

#[test]
fn rows_that_have_everything_take_no_cluster() {
    let mut arcs = drawn(600, 40_000, |[row, column], random| {
        (row % 2 == column % 2 || random.random_bool(0.25)).then_some(([row, 604 + column % 40], 1.0))
    });
    // Each of these columns occurs in one ordinary row, and in about half of the four that have everything.
    arcs.extend((0..2000).map(|rare| ([rare % 600, 644 + rare], 1.0)));
    arcs.extend(
        (0..4 * 2040).filter(|at| at * at / 7 % 2 == 0).map(|at| ([600 + at % 4, 604 + at / 4], 1.0)),
    );
    let graph = graph(Kind::Undirected, &arcs).to_kind(Kind::TwoMode { rows: 604 }).unwrap();
    assert_remainders(&run(&graph, Options { k: Some(2), ..Default::default() }).labels, 600, 2);
}
