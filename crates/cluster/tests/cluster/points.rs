//! Points: clouds, curves, copies and outliers.

use std::f64::consts::TAU;

use eigencut_cluster::{Clustering, Finding, Method, Options, cluster_points};
use eigencut_points::{Points, neighbor_graph};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::graphs::{on_threads, seeded};

/// Points with the group of each. Those that come after the last group may go anywhere.
struct Table {
    dimensions: usize,
    values: Vec<f64>,
    groups: Vec<u32>,
    random: SplitMix64,
}

impl Table {
    fn new(dimensions: usize, seed: u64) -> Self {
        Self { dimensions, values: Vec::new(), groups: Vec::new(), random: SplitMix64::seed_from_u64(seed) }
    }

    /// A Gaussian around `center`, whose further coordinates are 0.
    fn scatter(&mut self, center: &[f64], spread: f64) {
        for axis in 0..self.dimensions {
            let [length, angle] = [(); 2].map(|()| self.random.random::<f64>());
            let normal = (-2.0 * (1.0 - length).ln()).sqrt() * (TAU * angle).cos();
            self.values.push(center.get(axis).unwrap_or(&0.0) + spread * normal);
        }
    }

    fn group(mut self, count: usize, spread: f64, mut center: impl FnMut(f64) -> Vec<f64>) -> Self {
        let group = self.groups.last().map_or(0, |last| last + 1);
        for _ in 0..count {
            let center = center(TAU * self.random.random::<f64>());
            self.scatter(&center, spread);
            self.groups.push(group);
        }
        self
    }

    fn cloud(self, count: usize, center: &[f64], spread: f64) -> Self {
        self.group(count, spread, |_| center.to_vec())
    }

    fn ring(self, count: usize, radius: f64) -> Self {
        self.group(count, 0.05, |angle| vec![radius * angle.cos(), radius * angle.sin()])
    }

    /// Measures every `step`-th point this many more `times`.
    fn repeated(mut self, step: usize, times: usize, noise: f64) -> Self {
        for point in (0..self.groups.len()).step_by(step) {
            let center = self.values[point * self.dimensions..][..self.dimensions].to_vec();
            (0..times).for_each(|_| self.scatter(&center, noise));
        }
        self
    }

    fn cluster(&self, options: Options) -> Clustering {
        let points = Points::new(self.values.clone(), self.dimensions).unwrap();
        let neighbors = neighbor_graph(points, &Default::default(), &Default::default()).unwrap();
        cluster_points(&neighbors, &options, &Default::default()).unwrap()
    }

    /// Each group has this `share` of its points in a cluster of its own, and there are no other clusters.
    #[track_caller]
    fn is_found(&self, k: Option<usize>, share: f64) {
        let (found, count) =
            (self.cluster(Options { k, ..Default::default() }), self.groups[self.groups.len() - 1] + 1);
        assert_eq!(found.sizes.len(), count as usize, "{:?}", found.sizes);
        let mut homes = Vec::from_iter((0..count).map(|group| {
            let mut own = Vec::from_iter(
                found.labels.iter().zip(&self.groups).filter(|point| *point.1 == group).map(|point| *point.0),
            );
            own.sort_unstable();
            let home = own[own.len() / 2];
            assert!(
                own.iter().filter(|&&label| label == home).count() as f64 >= share * own.len() as f64,
                "group {group}"
            );
            home
        }));
        homes.sort_unstable();
        assert!(homes.into_iter().eq(0..count));
    }
}

#[test]
fn one_cloud_is_one_cluster_with_finer_levels() {
    for (dimensions, count) in [(1, 500), (2, 100), (2, 4000), (3, 2000), (10, 3000), (200, 600)] {
        Table::new(dimensions, 1).cloud(count, &[], 1.0).is_found(None, 1.0);
    }
    let cloud = Table::new(2, 1).cloud(2000, &[], 1.0);
    let found = cloud.cluster(Options { keep_levels: true, ..Default::default() });
    assert!(
        found.levels.len() > 2 && found.levels[0].chosen && found.notices[0].finding == Finding::OneCloud
    );
    assert!(cloud.cluster(Options { resolution: Some(1.0), ..Default::default() }).sizes.len() > 10);
}

#[test]
fn a_ring_is_one_cluster() {
    for (seed, count) in [(0, 300), (1, 1000), (2, 2500)] {
        Table::new(2, seed).ring(count, 1.0).ring(count, 0.5).is_found(None, 1.0);
    }
}

#[test]
fn clouds_that_overlap_part_at_their_valley() {
    // A point is nearer to the other centre with the chance Φ(−2.5) = 0.006.
    for (dimensions, count) in [(2, 200), (2, 3000), (10, 500), (60, 500)] {
        Table::new(dimensions, 2).cloud(count, &[], 1.0).cloud(count, &[5.0], 1.0).is_found(None, 0.95);
    }
}

#[test]
fn a_tight_cloud_parts_from_a_wide_one() {
    let table =
        Table::new(2, 2).cloud(1000, &[], 1.0).cloud(1000, &[7.5], 2.5).cloud(1000, &[14.0, 3.0], 0.5);
    table.is_found(None, 0.85);
}

#[test]
fn a_wide_cloud_shows_although_its_neighbors_are_in_a_tight_one() {
    let table = Table::new(300, 3).cloud(300, &[], 1.0).cloud(300, &[8.0], 0.8);
    [None, Some(2)].into_iter().for_each(|k| table.is_found(k, 0.99));
}

#[test]
fn a_few_points_apart_are_a_cluster() {
    Table::new(100, 4).cloud(200, &[], 1.0).cloud(8, &[15.0], 1.0).is_found(None, 1.0);
    Table::new(2, 4).cloud(4, &[], 0.1).cloud(3, &[9.0], 0.1).is_found(None, 1.0);
}

#[test]
fn distance_joins_clouds_that_no_edge_does() {
    let centers = [[0.0, 0.0], [20.0, 0.0], [0.0, 20.0], [900.0, 0.0], [920.0, 0.0]];
    let table = centers.iter().fold(Table::new(2, 5), |table, center| table.cloud(80, center, 1.0));
    let sides = [[0; 240].as_slice(), &[1; 160]].concat();
    assert_eq!(table.cluster(Options { k: Some(2), ..Default::default() }).labels, sides);
    assert_eq!(table.cluster(Options { keep_levels: true, ..Default::default() }).levels[0].labels, sides);
}

#[test]
fn repeated_measurements_neither_set_the_scale_nor_become_clusters() {
    for (dimensions, step, times, noise) in
        [(2, 10, 30, 1e-3), (2, 1, 3, 1e-5), (20, 1, 12, 1e-3), (20, 100, 60, 0.0), (50, 100, 25, 0.1)]
    {
        let table = Table::new(dimensions, 6)
            .cloud(300, &[], 1.0)
            .cloud(300, &[14.0], 1.0)
            .repeated(step, times, noise);
        [None, Some(2)].into_iter().for_each(|k| table.is_found(k, 1.0));
    }
}

#[test]
fn copies_carry_their_weight() {
    let mut rounded = Table::new(2, 7).cloud(1500, &[], 1.0).cloud(1500, &[6.0], 1.0);
    rounded.values.iter_mut().for_each(|x| *x = x.round());
    [None, Some(2)].into_iter().for_each(|k| rounded.is_found(k, 0.98));
    let stock = Table::new(30, 7).cloud(200, &[], 1.0).cloud(40, &[30.0], 0.0).cloud(40, &[0.0, 30.0], 0.0);
    [None, Some(3)].into_iter().for_each(|k| stock.is_found(k, 1.0));
    assert!(stock.cluster(Options { max_size: Some(30), ..Default::default() }).sizes[0] <= 30);
}

#[test]
fn outliers_keep_the_nearest_cluster_with_little_confidence() {
    for dimensions in [2, 10] {
        let mut table = Table::new(dimensions, 8).cloud(1000, &[-10.0], 1.0).cloud(1000, &[10.0], 1.0);
        (0..20).for_each(|outlier| table.scatter(&[[-100.0, 100.0][outlier % 2]], 30.0));
        table.is_found(None, 1.0);
        let Clustering { labels, confidence, .. } = table.cluster(Default::default());
        assert!(
            (2000..2020)
                .all(|outlier| labels[outlier] == labels[outlier % 2 * 1000] && confidence[outlier] < 0.1)
        );
        assert!(confidence[..2000].iter().sum::<f32>() > 1950.0);
    }
}

#[test]
fn threads_change_nothing() {
    let table = Table::new(6, 9).cloud(1500, &[], 1.0).cloud(1500, &[5.0], 1.0).repeated(50, 10, 1e-3);
    let [one, three] = [1, 3].map(|threads| on_threads(threads, || table.cluster(Default::default())));
    assert!(one.labels == three.labels && one.confidence == three.confidence);
}

proptest! {
    #![proptest_config(seeded(300))]

    /// Few values, of very different sizes, make copies, ties and outliers.
    #[test]
    fn any_points_get_what_is_asked(
        cells in prop::collection::vec((0u32..4, prop::sample::select(vec![1.0, 1.0, 1.0, 1.0001, 50.0, 1e30])), 12..400),
        dimensions in 1usize..7,
        k in prop::option::of(1usize..3),
        method in prop::sample::select(vec![Method::Auto, Method::Auto, Method::Normalized]),
    ) {
        let values = Vec::from_iter(cells[cells.len() % dimensions..].iter().map(|&(value, unit)| f64::from(value) * unit));
        let table = Table { values, ..Table::new(dimensions, 0) };
        let found = table.cluster(Options { k, method, keep_levels: true, keep_embedding: true, ..Default::default() });
        prop_assert!(found.unassigned() == 0 && k.is_none_or(|k| k == found.sizes.len()));
        prop_assert!(found.confidence.iter().all(|own| (0.0..=1.0).contains(own)));
        prop_assert!(found.levels.is_sorted_by(|a, b| a.k < b.k));
    }
}
