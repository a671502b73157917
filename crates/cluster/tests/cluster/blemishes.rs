//! Random models with plain groups, and with the blemishes that real data has.

use eigencut_cluster::{Method, UNASSIGNED};
use eigencut_graph::Graph;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::graphs::*;
use crate::running::*;

/// A graph under construction. Its first nodes are those of the `groups`, which are runs of equal length.
struct Case {
    edges: Edges,
    groups: Vec<u32>,
    k: u32,
    nodes: u32,
    random: SplitMix64,
}

impl Case {
    /// Each node draws about `degree` edges to the group that `partner` picks for its own. Their number is heavy-tailed in half of the cases.
    fn new(
        mut random: SplitMix64,
        k: u32,
        size: u32,
        degree: f64,
        partner: impl Fn(u32, &mut SplitMix64) -> u32,
    ) -> Self {
        let (is_even, mut edges) = (random.random_bool(0.5), Vec::new());
        for node in 0..k * size {
            let propensity = if is_even { 1.0 } else { 0.5 * random.random_range(0.002..1f64).powf(-0.5) };
            for _ in 0..(degree * propensity).round() as usize {
                edges.push([node, partner(node / size, &mut random) * size + random.random_range(0..size)]);
            }
        }
        Self { edges, groups: (0..k * size).map(|node| node / size).collect(), k, nodes: k * size, random }
    }

    fn up_to(&mut self, most: u32) -> u32 {
        self.random.random_range(1..=most.max(1))
    }

    fn any_member(&mut self) -> u32 {
        self.random.random_range(0..self.groups.len() as u32)
    }

    /// Adds a part on new nodes, and returns the first of them.
    fn add(&mut self, part: Edges) -> u32 {
        let first = self.nodes;
        self.nodes += part.as_flattened().iter().max().unwrap() + 1;
        self.edges.extend(part.into_iter().map(|edge| edge.map(|end| end + first)));
        first
    }

    /// Adds copies of a part with up to an eighth as many nodes as the groups have, each tied to members at these of its nodes.
    fn hang(&mut self, part: Edges, size: u32, ties: &[u32]) {
        for _ in 0..self.up_to(self.groups.len() as u32 / (8 * size)) {
            let first = self.add(part.clone());
            for &tie in ties {
                let member = self.any_member();
                self.edges.push([first + tie, member]);
            }
        }
    }
}

type Blemish = (&'static str, fn(&mut Case));

const BLEMISHES: [Blemish; 8] = [
    ("nothing", |_| {}),
    ("tails", |case| case.hang(path(15), 15, &[0])),
    ("loops", |case| case.hang(path(10), 10, &[0, 9])),
    ("hanging cliques", |case| case.hang(clique(6), 6, &[0])),
    ("crumbs", |case| case.hang(clique(3), 12, &[])),
    ("fans", |case| {
        for _ in 0..case.up_to(5) {
            let (centre, leaves) = (case.any_member(), case.groups.len() as u32 / 10);
            case.edges.extend((0..leaves).map(|leaf| [centre, case.nodes + leaf]));
            case.nodes += leaves;
        }
    }),
    ("a periphery", |case| {
        let (members, ties) = (case.groups.len() as u32, case.up_to(3));
        for _ in 0..case.up_to(4) * members {
            let (first, size) = (case.random.random_range(0..case.k) * (members / case.k), members / case.k);
            case.edges.extend((0..ties).map(|_| [case.nodes, first + case.random.random_range(0..size)]));
            case.nodes += 1;
        }
    }),
    ("hubs", |case| {
        let share = case.random.random_range(0.2..1.0);
        for _ in 0..case.up_to(8) {
            let followers = (0..case.groups.len() as u32).filter(|_| case.random.random_bool(share));
            case.edges.extend(followers.map(|member| [case.nodes, member]));
            case.nodes += 1;
        }
    }),
];

/// The mean over the groups of the best Jaccard overlap with a cluster.
fn overlap(groups: &[u32], labels: &[u32]) -> f64 {
    let mut table = std::collections::BTreeMap::new();
    for (&group, &label) in groups.iter().zip(labels).filter(|node| *node.1 != UNASSIGNED) {
        *table.entry([group, label]).or_insert(0.0) += 1.0;
    }
    let total = |side: usize, own: u32| {
        table.iter().filter(|cell| cell.0[side] == own).map(|cell| cell.1).sum::<f64>()
    };
    let best = |group: u32| {
        let cells = table.iter().filter(|cell| cell.0[0] == group);
        cells
            .map(|([_, label], shared)| shared / (total(0, group) + total(1, *label) - shared))
            .fold(0.0, f64::max)
    };
    let k = groups[groups.len() - 1] + 1;
    (0..k).map(best).sum::<f64>() / f64::from(k)
}

/// Draws a case for each blemish, with a second one at random, and clusters it with and without k.
fn survives_blemishes(rounds: u64, draw: impl Fn(SplitMix64) -> Case) {
    for seed in 0..rounds * BLEMISHES.len() as u64 {
        let mut case = draw(SplitMix64::seed_from_u64(seed));
        let chosen = [seed as usize % BLEMISHES.len(), case.random.random_range(0..BLEMISHES.len())]
            .map(|at| BLEMISHES[at]);
        chosen.iter().for_each(|blemish| blemish.1(&mut case));
        let graph = graph(&case.edges);
        for k in [None, Some(case.k as usize)] {
            let found = by(Method::Auto, &graph, k);
            let score = overlap(&case.groups, &found.labels);
            assert!(
                score > 0.9,
                "seed {seed}, {:?}, k {k:?} of {}: {score}",
                chosen.map(|blemish| blemish.0),
                case.k
            );
        }
    }
}

#[test]
fn communities_survive() {
    survives_blemishes(4, |mut random| {
        let (k, size) = (random.random_range(2..12), random.random_range(80..300));
        let (degree, strays) = (random.random_range(7.0..14.0), random.random_range(0.05..0.3));
        Case::new(random, k, size, degree, |own, random| {
            if random.random_bool(strays) { random.random_range(0..k) } else { own }
        })
    });
}

#[test]
fn a_graph_without_groups_stays_whole() {
    survives_blemishes(2, |mut random| {
        let (size, degree) = (random.random_range(300..2000), random.random_range(5.0..20.0));
        Case::new(random, 1, size, degree, |own, _| own)
    });
}

#[test]
fn groups_that_avoid_their_own_kind_survive() {
    survives_blemishes(1, |mut random| {
        let k = random.random_range(3..6);
        Case::new(random, k, 300, f64::from(8 * k), |own, random| (own + random.random_range(1..k)) % k)
    });
}

#[test]
fn a_weight_that_all_pairs_share_hides_no_groups() {
    let mut random = SplitMix64::seed_from_u64(1);
    for (k, size, baseline) in [(1, 30, 10.0), (1, 300, 60.0), (2, 20, 60.0), (7, 25, 6.0), (5, 100, 30.0)] {
        let (pairs, groups) = (clique(k * size), Vec::from_iter((0..k * size).map(|node| node / size)));
        // The sum of twelve uniform numbers is about normal.
        let mut noise = || (0..12).map(|_| random.random::<f64>() - 0.5).sum::<f64>();
        let graph: Graph = with_weights(&pairs, |at| {
            baseline + 2.0 * f64::from(pairs[at][0] / size == pairs[at][1] / size) + noise()
        });
        for given in [None, Some(k as usize)] {
            assert_eq!(by(Method::Auto, &graph, given).labels, groups, "{k} of {size}, {given:?}");
        }
    }
}

#[test]
fn families_that_only_hubs_join_are_apart() {
    let (families, groups) = planted(&[14; 6], 0.35, 0.0, 1);
    let ties = Vec::from_iter((0..84).map(|node| [node, 84 + node % 2]));
    assert!(overlap(&groups, &by(Method::Auto, &graph(&[families, ties].concat()), None).labels) > 0.85);
}
