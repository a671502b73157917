//! Spectra whose wanted eigenvalues crowd, against closed forms. A limit on the products shows that no polynomial found them.

use std::f64::consts::PI;

use eigencut_cluster::{GraphOperator, Matrix, Method, Options, cluster};
use eigencut_eigen::{Error, Limit, Request, Solution, SparseMatrix, Which, solve};
use eigencut_graph::Graph;
use eigencut_runtime::Context;

use crate::graphs::*;

fn eigen(graph: &Graph, matrix: Matrix, count: usize) -> Result<Solution<f64>, Error> {
    let (context, which) = (Context::default(), matrix.community_end());
    solve(
        &GraphOperator::new(graph, matrix, &context),
        &Request { which, ..Request::largest(count) },
        &context,
    )
}

/// The Cartesian product of paths of these lengths, and the eigenvalues of its Laplacian, ascending.
fn lattice(sides: &[u32]) -> (Edges, Vec<f64>) {
    let (mut edges, mut values, mut nodes) = (Vec::new(), vec![0.0], 1);
    for &side in sides {
        let copies = (0..side)
            .flat_map(|layer| edges.iter().map(move |ends: &[u32; 2]| ends.map(|end| end + layer * nodes)));
        edges = copies.chain((0..nodes * (side - 1)).map(|node| [node, node + nodes])).collect();
        let own = |j: u32| 4.0 * (PI * f64::from(j) / f64::from(2 * side)).sin().powi(2);
        values = (0..side).flat_map(|j| values.iter().map(move |value| value + own(j))).collect();
        nodes *= side;
    }
    values.sort_by(f64::total_cmp);
    (edges, values)
}

#[track_caller]
fn assert_digits(found: &[f64], expected: impl IntoIterator<Item = f64>) {
    for (value, expected) in found.iter().zip(expected) {
        assert!(
            (value - expected).abs() <= 1e-6 * expected.abs() + 1e-14,
            "{value} of {found:?} is not {expected}"
        );
    }
}

#[test]
fn lattices_have_every_copy_with_correct_digits() {
    // The last two are too thick to factorise. Each count cuts through a repeated eigenvalue.
    for (sides, count) in [(&[50_000][..], 5), (&[150, 150], 7), (&[32, 32, 32], 6), (&[14, 14, 14, 14], 8)] {
        let (edges, expected) = lattice(sides);
        let found = eigen(&graph(&edges), Matrix::Laplacian, count).unwrap();
        assert_digits(&found.values, expected);
        assert!(found.products < 1500, "{} products for {sides:?}", found.products);
    }
}

#[test]
fn the_gaps_below_one_have_correct_digits() {
    let n = 30_000;
    let found = eigen(&graph(&path(n)), Matrix::Normalized, 4).unwrap();
    let gap = |j: u32| 2.0 * (PI * f64::from(j) / f64::from(2 * (n - 1))).sin().powi(2);
    assert_digits(&Vec::from_iter(found.values.iter().map(|value| 1.0 - value)), (0..4).map(gap));
}

#[test]
fn a_shift_is_found_where_the_bound_is_loose() {
    // A path with a leaf on each node has the eigenvalues (μ + √(μ² + 4))/2 for those μ of the path. Its degrees reach 3.
    let n = 5000;
    let comb = [path(n), (0..n).map(|node| [node, node + n]).collect()].concat();
    let found = eigen(&graph(&comb), Matrix::Adjacency, 4).unwrap();
    for (value, j) in found.values.iter().zip(1..) {
        let mu = 2.0 * (PI * f64::from(j) / f64::from(n + 1)).cos();
        assert!((value - mu.midpoint((mu * mu + 4.0).sqrt())).abs() < 1e-11, "{:?}", found.values);
    }
    assert!(found.products < 2500, "{}", found.products);
}

#[test]
fn a_polynomial_keeps_the_order_and_the_copies_at_either_end() {
    // These do not crowd. The second eigenvalue from each end has a copy for each of the seven dimensions.
    let (edges, mut expected) = lattice(&[4; 7]);
    let (graph, context) = (graph(&edges), Context::default());
    for which in [Which::Smallest, Which::Largest] {
        let request = Request::<f64> { which, ..Request::largest(10) };
        let found = solve(&GraphOperator::new(&graph, Matrix::Laplacian, &context), &request, &context);
        assert_digits(&found.unwrap().values, expected.iter().copied());
        expected.reverse();
    }
}

#[test]
fn every_component_has_its_zero_and_its_copies() {
    for (sides, copies, count) in [(&[400][..], 7, 16), (&[200], 40, 9), (&[30, 30, 30], 3, 5)] {
        let (edges, values) = lattice(sides);
        let nodes = values.len() as u32;
        let apart = Vec::from_iter(
            (0..copies).flat_map(|copy| edges.iter().map(move |ends| ends.map(|end| end + copy * nodes))),
        );
        let expected = values.into_iter().flat_map(|value| (0..copies).map(move |_| value));
        assert_digits(&eigen(&graph(&apart), Matrix::Laplacian, count).unwrap().values, expected);
    }
}

#[test]
fn an_eigenvalue_lost_in_rounding_is_no_result() {
    // Two halves of n nodes that are joined by a light edge w have the eigenvalue 2w/n, to first order.
    for n in [20, 400] {
        let halves =
            |light: f64| with_weights(&path(2 * n), |edge| if edge + 1 == n as usize { light } else { 1.0 });
        let found = eigen(&halves(1e-8), Matrix::Laplacian, 3).unwrap();
        assert!((found.values[1] / (2e-8 / f64::from(n)) - 1.0).abs() < 1e-3, "{:?}", found.values);
        let lost = eigen(&halves(1e-20), Matrix::Laplacian, 3);
        assert!(matches!(lost, Err(Error::NotConverged(reached)) if reached.limit == Limit::Range));
    }
}

#[test]
fn any_sparse_matrix_gains_in_either_precision() {
    // The second difference matrix, with the signs that leave no smooth vector.
    let n = 20_000;
    let mut triplets = sprs::TriMat::new((n, n));
    (0..n).for_each(|row| triplets.add_triplet(row, row, 2.0));
    (1..n).for_each(|row| {
        [[row, row - 1], [row - 1, row]].into_iter().for_each(|[i, j]| triplets.add_triplet(i, j, 1.0))
    });
    let (double, context) = (triplets.to_csr::<usize>(), Context::default());
    let expected = || (1..).map(|j| 4.0 * (PI * f64::from(j) / (2 * n + 2) as f64).sin().powi(2));
    let which = Which::Smallest;
    let matrix = SparseMatrix::new(double.view()).unwrap();
    assert_digits(
        &solve(&matrix, &Request { which, ..Request::largest(3) }, &context).unwrap().values,
        expected(),
    );
    let matrix = SparseMatrix::new(double.map(|&entry| entry as f32).view()).unwrap();
    assert_digits(
        &solve(&matrix, &Request { which, ..Request::largest(3) }, &context).unwrap().values,
        expected(),
    );
}

#[test]
fn the_normalized_method_halves_a_long_path() {
    let options =
        Options { k: Some(2), method: Method::Normalized, max_iterations: 500, ..Default::default() };
    let found = cluster(&graph(&path(40_000)), &options, &Context::default()).unwrap();
    assert_eq!(found.labels.chunk_by(|a, b| a == b).count(), 2);
    assert!(found.sizes[0] < 21_000);
}

#[test]
fn a_large_mesh_is_cut_across_its_length_by_a_coarse_level() {
    let (edges, _) = lattice(&[300, 100]);
    let options = Options { k: Some(2), ..Default::default() };
    let found = cluster(&graph(&edges), &options, &Context::default()).unwrap();
    let cut = edges.iter().filter(|[u, v]| found.labels[*u as usize] != found.labels[*v as usize]).count();
    assert!(cut < 125 && found.sizes[0] < 16_000, "{cut} edges between {:?}", found.sizes);
}

#[test]
fn threads_change_no_bit() {
    for sides in [&[120, 110][..], &[30, 31, 32]] {
        let graph = graph(&lattice(sides).0);
        let [one, three] =
            [1, 3].map(|threads| on_threads(threads, || eigen(&graph, Matrix::Laplacian, 5).unwrap()));
        assert!(one.values == three.values && one.vectors.values() == three.vectors.values());
    }
}

#[test]
fn limits_hold_on_the_way() {
    for sides in [&[5000][..], &[30, 30, 30]] {
        let (graph, context) = (graph(&lattice(sides).0), Context::default());
        let request = Request { which: Which::Smallest, max_iterations: 15, ..Request::largest(8) };
        let stopped =
            solve::<f64>(&GraphOperator::new(&graph, Matrix::Laplacian, &context), &request, &context);
        assert!(matches!(stopped, Err(Error::NotConverged(reached)) if reached.limit == Limit::Iterations));
    }
}
