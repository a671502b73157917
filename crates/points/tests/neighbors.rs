//! The neighbour graph, against brute force.

use eigencut_points::{Error, Metric, NeighborGraph, NeighborOptions, Points, neighbor_graph, predict};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

const PLAIN: NeighborOptions = NeighborOptions { neighbors: 7, metric: Metric::Euclidean, unweighted: true };

fn uniform(count: usize, dimensions: usize) -> Vec<f64> {
    let mut random = SplitMix64::seed_from_u64(1);
    (0..count * dimensions).map(|_| random.random_range(-1.0..1.0)).collect()
}

fn graph_of(values: &[f64], dimensions: usize, options: NeighborOptions) -> NeighborGraph {
    neighbor_graph(Points::new(values.to_vec(), dimensions).unwrap(), &options, &Default::default()).unwrap()
}

fn true_neighbors(values: &[f64], dimensions: usize, point: usize, metric: Metric) -> Vec<u32> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let own = &values[point * dimensions..][..dimensions];
    let distance = |other: &[f64]| match metric {
        Metric::Euclidean => own.iter().zip(other).map(|(a, b)| (a - b) * (a - b)).sum(),
        Metric::Cosine => -dot(own, other) / dot(other, other).sqrt(),
    };
    let mut all = Vec::from_iter(values.chunks(dimensions).map(distance).zip(0..));
    all.swap_remove(point);
    all.select_nth_unstable_by(PLAIN.neighbors, |a, b| a.0.total_cmp(&b.0));
    all[..PLAIN.neighbors].iter().map(|other| other.1).collect()
}

#[test]
fn few_points_get_their_exact_neighbors() {
    let count = 400;
    let cases = [1, 2, 3, 4, 5, 17, 100].map(|dimensions| (dimensions, Metric::Euclidean));
    for (dimensions, metric) in cases.into_iter().chain([(3, Metric::Cosine), (20, Metric::Cosine)]) {
        let values = uniform(count, dimensions);
        let chosen =
            Vec::from_iter((0..count).map(|point| true_neighbors(&values, dimensions, point, metric)));
        let half = |from: usize, to: usize| 0.5 * f64::from(chosen[from].contains(&(to as u32)));
        let found = graph_of(&values, dimensions, NeighborOptions { metric, ..PLAIN });
        assert_eq!(found.recall, None);
        for point in 0..count {
            let row = (0..count).map(|other| (other, half(point, other) + half(other, point)));
            let edges = row.filter(|edge| edge.1 > 0.0);
            assert!(found.graph.edges(point).eq(edges), "{dimensions} {metric:?} {point}");
        }
    }
}

#[test]
fn many_points_get_most_of_theirs_on_any_number_of_threads() {
    let (count, dimensions) = (30_000, 8);
    let values = uniform(count, dimensions);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| graph_of(&values, dimensions, PLAIN))
    };
    let found = on(3);
    assert!(found.graph == on(1).graph);
    let hits = |point: usize| {
        let truth = true_neighbors(&values, dimensions, point, Metric::Euclidean);
        truth.iter().filter(|other| found.graph.neighbors(point).contains(other)).count()
    };
    let recall = (0..300).map(hits).sum::<usize>() as f64 / (300 * PLAIN.neighbors) as f64;
    assert!(recall >= 0.95 && (found.recall.unwrap() - recall).abs() < 0.03, "{recall} {:?}", found.recall);
}

#[test]
fn unit_offset_constant_columns_and_an_outlier_change_no_neighbor() {
    for dimensions in [2, 6] {
        let values = uniform(300, dimensions);
        let expected = graph_of(&values, dimensions, PLAIN).graph;
        for (unit, offset) in [(1e-200, 0.0), (1e200, 0.0), (1.0, 1e9)] {
            let moved = Vec::from_iter(values.iter().map(|x| x * unit + offset));
            assert!(graph_of(&moved, dimensions, PLAIN).graph == expected, "{unit} {offset}");
        }
        let wider = Vec::from_iter(values.chunks(dimensions).flat_map(|point| [point, &[1e30]].concat()));
        assert!(graph_of(&wider, dimensions + 1, PLAIN).graph == expected);
        for far in [1e6, 1e300] {
            let found = graph_of(&[vec![far; dimensions], values.clone()].concat(), dimensions, PLAIN).graph;
            assert!(found.subgraph(&Vec::from_iter(1..=300)) == expected, "{dimensions} {far}");
        }
    }
}

#[test]
fn weights_on_a_line_are_a_gaussian_of_the_reach() {
    // The fifth neighbour is three steps away.
    let graph = graph_of(&Vec::from_iter((0..100).map(f64::from)), 1, Default::default()).graph;
    assert!(graph.neighbors(50).iter().copied().eq((40..=60).filter(|&other| other != 50)));
    for (other, weight) in graph.edges(50) {
        assert!((weight.ln() + 1.8 * ((other as f64 - 50.0) / 3.0).powi(2)).abs() < 1e-4);
    }
}

#[test]
fn copies_and_near_copies_hang_on_their_originals() {
    let (values, adaptive) = (uniform(50, 5), NeighborOptions::default());
    let nearly = Vec::from_iter(values.iter().map(|x| x * (1.0 + 1e-4)));
    for copies in [&values, &nearly] {
        let found = graph_of(&[&values[..], copies].concat(), 5, adaptive);
        let alone = graph_of(&values, 5, adaptive).graph;
        assert!(found.distinct.unweighted() == alone.unweighted());
        assert!(found.nodes.iter().copied().eq((0..50).chain(0..50)));
        assert_eq!([50, 52].map(|copy| found.graph.neighbors(copy)), [[0], [2]]);
        assert_eq!(found.graph.edge_count(), alone.edge_count() + 50);
    }
    assert_eq!(graph_of(&[0.0, -0.0, 0.0], 1, adaptive).graph.neighbors(0), [1, 2]);
}

#[test]
fn without_weights_copies_are_neighbors_like_any_other() {
    let found = graph_of(&uniform(20, 3).repeat(8), 3, PLAIN).graph;
    assert!(found.neighbors(3).iter().copied().eq((23..160).step_by(20)));
    // On a line, six copies need two more neighbours each, and take them from both sides.
    let found = graph_of(&Vec::from_iter((0..30).map(f64::from)).repeat(6), 1, PLAIN).graph;
    assert_eq!(eigencut_graph::Components::of(&found).sizes, [180]);
}

#[test]
fn an_outlier_hangs_on_its_nearest_point_alone() {
    let line = (0..100).map(f64::from).chain([500.0, 501.0]);
    let graph = graph_of(&Vec::from_iter(line), 1, Default::default()).graph;
    assert_eq!([100, 101].map(|outlier| graph.neighbors(outlier)), [[99], [99]]);
}

#[test]
fn sparse_rows_get_their_exact_neighbors() {
    let (count, dimensions, mut random) = (200, 600, SplitMix64::seed_from_u64(2));
    let entry =
        |at: u32| ([at % count as u32, random.random_range(0..60) * 10], random.random_range(-1.0..2.0));
    let entries = Vec::from_iter((0..12 * count as u32).map(entry));
    let mut values = vec![0.0; count * dimensions];
    entries
        .iter()
        .for_each(|&([row, column], value)| values[row as usize * dimensions + column as usize] += value);
    let points = Points::sparse([count, dimensions], entries).unwrap();
    for metric in [Metric::Euclidean, Metric::Cosine] {
        let options = NeighborOptions { metric, ..PLAIN };
        let found = neighbor_graph(points.clone(), &options, &Default::default()).unwrap().graph;
        assert!(found == graph_of(&values, dimensions, options).graph, "{metric:?}");
    }
    assert!(matches!(Points::sparse([1, 1], vec![([0, 1], 1.0)]), Err(Error::Outside { row: 0, column: 1 })));
    assert!(matches!(Points::sparse([1, 1], vec![([0, 0], f64::MAX); 2]), Err(Error::NotFinite { .. })));
}

#[test]
fn fewer_points_than_neighbors_are_all_joined() {
    for (count, dimensions) in [(1, 2), (2, 2), (5, 2), (1, 9), (2, 9), (5, 9)] {
        let found = graph_of(&uniform(count, dimensions), dimensions, Default::default());
        assert_eq!((found.neighbors, found.graph.edge_count()), (count - 1, count * (count - 1) / 2));
    }
}

#[test]
fn new_points_take_the_side_that_they_are_on() {
    for dimensions in [2, 6] {
        let values = uniform(1200, dimensions);
        let sides = Vec::from_iter(values.chunks(dimensions).map(|point| u32::from(point[0] > 0.0)));
        let all = Points::new(values.clone(), dimensions).unwrap();
        let known = all.select(&Vec::from_iter(0..1000));
        let (labels, confidence) =
            predict(&known, &sides, &[0.9; 1000], &all, &Default::default(), &Default::default()).unwrap();
        assert_eq!(labels[..1000], sides[..1000]);
        assert!(confidence.iter().all(|own| (0.45..=0.9001).contains(own)));
        let (right, wrong): (Vec<_>, Vec<_>) = (1000..1200).partition(|&point| labels[point] == sides[point]);
        let mean = |points: &[usize]| {
            points.iter().map(|&point| confidence[point]).sum::<f32>() / points.len().max(1) as f32
        };
        assert!(wrong.len() < 20 && mean(&wrong) + 0.1 < mean(&right), "{dimensions}");
    }
}

#[test]
fn bad_points_are_refused() {
    assert!(matches!(
        Points::new(vec![0.0, 1.0, 2.0, f64::NAN], 2),
        Err(Error::NotFinite { row: 1, column: 1, .. })
    ));
    assert!(matches!(Points::new(vec![0.0; 3], 2), Err(Error::Ragged { .. })));
    assert!(matches!(Points::new(vec![0.0; 0], 2), Err(Error::Empty)));
    let (points, context) = (Points::new(vec![1.0, 1.0, 0.0, 0.0], 2).unwrap(), Default::default());
    let cosine = NeighborOptions { metric: Metric::Cosine, ..PLAIN };
    assert!(matches!(neighbor_graph(points.clone(), &cosine, &context), Err(Error::NoDirection { row: 1 })));
    let other = Points::new(vec![0.0], 1).unwrap();
    assert!(matches!(
        predict(&points, &[0; 2], &[1.0; 2], &other, &PLAIN, &context),
        Err(Error::Dimensions { .. })
    ));
}
