//! Graphs whose answers are known.

use eigencut_graph::Graph;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

pub type Edges = Vec<[u32; 2]>;

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

fn node_count(edges: &Edges) -> u32 {
    edges.as_flattened().iter().max().map_or(0, |last| last + 1)
}

pub fn graph(edges: &Edges) -> Graph {
    Graph::from_edges(node_count(edges) as usize, edges).unwrap()
}

pub fn with_weights(edges: &Edges, weight: impl FnMut(usize) -> f64) -> Graph {
    Graph::from_weighted_edges(
        node_count(edges) as usize,
        edges,
        &(0..edges.len()).map(weight).collect::<Vec<_>>(),
    )
    .unwrap()
}

pub fn path(n: u32) -> Edges {
    (1..n).map(|i| [i - 1, i]).collect()
}

pub fn cycle(n: u32) -> Edges {
    (0..n).map(|i| [i, (i + 1) % n]).collect()
}

pub fn clique(n: u32) -> Edges {
    (0..n).flat_map(|i| (0..i).map(move |j| [j, i])).collect()
}

pub fn star(n: u32) -> Edges {
    (1..n).map(|leaf| [0, leaf]).collect()
}

pub fn grid(rows: u32, columns: u32) -> Edges {
    let down = (0..rows * columns).filter(|i| i % rows > 0).map(|i| [i - 1, i]);
    down.chain((rows..rows * columns).map(|i| [i - rows, i])).collect()
}

pub fn hypercube(dimension: u32) -> Edges {
    (0..1 << dimension).flat_map(|i| (0..dimension).map(move |bit| [i, i ^ 1 << bit])).collect()
}

/// The parts side by side, and then `more` edges.
pub fn union(parts: impl IntoIterator<Item = Edges>, more: &[[u32; 2]]) -> Edges {
    let (mut edges, mut first) = (Vec::new(), 0);
    for part in parts {
        edges.extend(part.iter().map(|edge| edge.map(|end| end + first)));
        first += node_count(&part);
    }
    [&edges, more].concat()
}

/// A block model with blocks of consecutive nodes, and the block of each node.
pub fn planted(sizes: &[u32], p: f64, q: f64, seed: u64) -> (Edges, Vec<u32>) {
    let blocks: Vec<u32> =
        sizes.iter().zip(0..).flat_map(|(&size, block)| vec![block; size as usize]).collect();
    let (mut random, mut edges, most) = (SplitMix64::seed_from_u64(seed), Vec::new(), p.max(q));
    for u in 0..blocks.len() {
        let mut v = u;
        loop {
            v += 1 + (random.random::<f64>().ln() / (1.0 - most).ln()) as usize;
            let Some(&block) = blocks.get(v) else { break };
            if random.random::<f64>() * most < if block == blocks[u] { p } else { q } {
                edges.push([u as u32, v as u32]);
            }
        }
    }
    (edges, blocks)
}

/// Small random graphs, with or without weights.
pub fn any_graph(most: u32) -> impl Strategy<Value = Graph> {
    let edges =
        |n: u32| (Just(n), prop::collection::vec(([0..n, 0..n], 0.1..5.0), 1..4 * n as usize), any::<bool>());
    (2..most).prop_flat_map(edges).prop_map(|(n, edges, weighted)| {
        let (ends, weights): (Vec<_>, Vec<_>) = edges.into_iter().unzip();
        let graph = Graph::from_weighted_edges(n as usize, &ends, &weights).unwrap();
        if weighted { graph } else { graph.unweighted() }
    })
}

pub fn on_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// `count` cliques of consecutive nodes, each joined to the next by one edge.
pub fn ring_of_cliques(count: u32, size: u32) -> Edges {
    let links: Edges = (0..count).map(|i| [size * i, (size * (i + 1) + 1) % (size * count)]).collect();
    union(vec![clique(size); count as usize], &links)
}

/// Every pair of points, with the weight exp(−γ·distance²).
pub fn kernel(points: &[[f64; 2]], gamma: f64) -> Graph {
    let pairs = clique(points.len() as u32);
    with_weights(&pairs, |pair| {
        let [a, b] = pairs[pair].map(|end| points[end as usize]);
        (-gamma * (a[0] - b[0]).hypot(a[1] - b[1]).powi(2)).exp().max(1e-300)
    })
}

/// `k` blocks of `size` nodes. Each draws `edges` edges to its `partner`, and a tenth as many to anywhere.
pub fn partnered(k: u32, size: u32, edges: u32, partner: impl Fn(u32) -> u32) -> (Edges, Vec<u32>) {
    let (mut random, mut drawn) = (SplitMix64::seed_from_u64(1), Vec::new());
    for block in 0..k {
        for edge in 0..edges + edges / 10 {
            let other = if edge < edges { partner(block) } else { random.random_range(0..k) };
            drawn.push([block, other].map(|block| block * size + random.random_range(0..size)));
        }
    }
    (drawn, (0..k * size).map(|node| node / size).collect())
}
