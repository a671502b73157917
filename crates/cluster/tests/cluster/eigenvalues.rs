//! Graph spectra against closed forms and dense solves. Each kind is tried small, and at a size that iterates.

use std::f64::consts::{PI, TAU};

use eigencut_cluster::{GraphOperator, Matrix};
use eigencut_eigen::{Block, Error, Guard, Operator, Recurrence, Request, Solution, Which, solve};
use eigencut_graph::Graph;
use eigencut_runtime::Context;
use faer::{Mat, Side};
use proptest::prelude::*;

use crate::graphs::*;

const MATRICES: [Matrix; 5] =
    [Matrix::Adjacency, Matrix::Normalized, Matrix::Regularized(1.0), Matrix::Laplacian, Matrix::Bethe];

fn eigen(graph: &Graph, matrix: Matrix, request: Request<f64>) -> Result<Solution<f64>, Error> {
    let context = Context::default();
    solve(&GraphOperator::new(graph, matrix, &context), &request, &context)
}

/// Both guards must give the values.
#[track_caller]
fn assert_top(edges: &Edges, matrix: Matrix, expected: &[f64]) {
    for guard in [Guard::Search, Guard::WideBlock] {
        let found = eigen(
            &graph(edges),
            matrix,
            Request { which: matrix.community_end(), guard, ..Request::largest(expected.len()) },
        )
        .unwrap();
        assert!(
            found.values.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-8),
            "{guard:?}: {:?} is not {expected:?}",
            found.values
        );
    }
}

/// The matrix from its definition. The Bethe Hessian's is for graphs without weights.
fn dense(graph: &Graph, matrix: Matrix) -> Mat<f64> {
    let (n, sparse) = (graph.node_count(), graph.to_sprs());
    let a = Mat::from_fn(n, n, |i, j| sparse.get(i, j).copied().unwrap_or(0.0));
    let d: Vec<f64> = (0..n).map(|i| a.row(i).sum()).collect();
    let total: f64 = d.iter().sum();
    let r = (d.iter().map(|d| d * d).sum::<f64>() / total - 1.0).max(1.0).sqrt();
    let normalized = |i: usize, j: usize, tau: f64| {
        if a[(i, j)] == 0.0 { 0.0 } else { a[(i, j)] / ((d[i] + tau) * (d[j] + tau)).sqrt() }
    };
    Mat::from_fn(n, n, |i, j| match matrix {
        Matrix::Adjacency => a[(i, j)],
        Matrix::Normalized => normalized(i, j, 0.0),
        Matrix::Regularized(multiple) => normalized(i, j, multiple * total / n as f64),
        Matrix::Laplacian => f64::from(i == j) * d[i] - a[(i, j)],
        Matrix::Bethe => f64::from(i == j) * (r * r - 1.0 + d[i]) - r * a[(i, j)],
    })
}

#[test]
fn cycles_have_double_eigenvalues() {
    for n in [60, 600] {
        assert_top(
            &cycle(n),
            Matrix::Normalized,
            &[0.0, 1.0, 1.0, 2.0, 2.0].map(|j| (TAU * j / f64::from(n)).cos()),
        );
    }
}

#[test]
fn each_component_gives_a_one() {
    for shortest in [10, 60] {
        assert_top(&union((shortest..shortest + 6).map(path), &[]), Matrix::Normalized, &[1.0; 6]);
        assert_top(&union((shortest..shortest + 6).map(path), &[]), Matrix::Laplacian, &[0.0; 6]);
    }
}

#[test]
fn a_hypercube_has_more_copies_than_the_block_is_wide() {
    for d in [6, 14] {
        let top = f64::from(d);
        assert_top(
            &hypercube(d),
            Matrix::Adjacency,
            &[vec![top], vec![top - 2.0; d as usize], vec![top - 4.0]].concat(),
        );
    }
}

#[test]
fn largest_is_not_largest_magnitude() {
    for n in [6, 400] {
        assert_top(&path(n), Matrix::Normalized, &[1.0, (PI / f64::from(n - 1)).cos()]);
    }
}

#[test]
fn a_vector_orthogonal_to_ones_and_degrees_is_found() {
    // Two K_m joined by an edge. On vectors that are ±1 times (a, …, a, b), λ² − (m − 2 ± 1)·λ ± (m − 2) = m − 1.
    for m in [3, 150] {
        let root =
            |sign: f64, m: f64| (m - 2.0 + sign + ((m - 2.0 - sign).powi(2) + 4.0 * (m - 1.0)).sqrt()) / 2.0;
        assert_top(
            &union([clique(m), clique(m)], &[[0, m]]),
            Matrix::Adjacency,
            &[root(1.0, m.into()), root(-1.0, m.into())],
        );
    }
}

#[test]
fn krylov_spaces_that_run_out() {
    for n in [10, 1000] {
        assert_top(&star(n), Matrix::Adjacency, &[f64::from(n - 1).sqrt(), 0.0, 0.0, 0.0, 0.0, 0.0]);
    }
    assert_top(&clique(4), Matrix::Adjacency, &[3.0, -1.0, -1.0]);
    assert_top(&clique(300), Matrix::Adjacency, &[299.0, -1.0, -1.0, -1.0, -1.0, -1.0, -1.0]);
    assert_top(&path(2), Matrix::Adjacency, &[1.0, -1.0]);
    assert_top(&vec![[0, 999]], Matrix::Adjacency, &[1.0, 0.0, 0.0]);
    assert_top(&union(vec![path(2); 300], &[]), Matrix::Normalized, &[1.0; 7]);
}

#[test]
fn k_up_to_n_and_no_further() {
    for n in [4, 300] {
        assert_top(
            &path(n),
            Matrix::Adjacency,
            &(1..=n).map(|j| 2.0 * (PI * f64::from(j) / f64::from(n + 1)).cos()).collect::<Vec<_>>(),
        );
        let message = eigen(&graph(&path(n)), Matrix::Adjacency, Request::largest(n as usize + 1))
            .unwrap_err()
            .to_string();
        assert!(message.contains(&n.to_string()) && message.contains(&(n + 1).to_string()), "{message}");
    }
}

#[test]
fn wild_weights_give_right_values_or_say_so() {
    for n in [100, 300] {
        let graph = with_weights(&path(n), |edge| 10f64.powf(8.0 * edge as f64 / f64::from(n - 2) - 4.0));
        let expected = dense(&graph, Matrix::Laplacian).self_adjoint_eigenvalues(Side::Lower).unwrap();
        match eigen(
            &graph,
            Matrix::Laplacian,
            Request { which: Which::Smallest, max_iterations: 3000, ..Request::largest(3) },
        ) {
            Ok(found) => assert!(
                found.values.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-9),
                "{:?} is not {:?}",
                found.values,
                &expected[..3]
            ),
            Err(Error::NotConverged(reached)) => assert!(n > 100 && reached.residuals.len() == 3),
            Err(error) => panic!("{error}"),
        }
    }
}

#[test]
fn threads_change_no_bit() {
    for graph in [graph(&cycle(60)), graph(&planted(&[4000; 5], 0.004, 0.0002, 1).0)] {
        for guard in [Guard::Search, Guard::WideBlock] {
            let [one, seven] = [1, 7].map(|threads| {
                on_threads(threads, || {
                    eigen(&graph, Matrix::Normalized, Request { guard, ..Request::largest(5) }).unwrap()
                })
            });
            assert!(one.values == seven.values && one.vectors.values() == seven.vectors.values());
        }
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn products_match_the_definition(graph in any_graph(90), matrix in 0..5usize, width in 1..150usize) {
        let graph = if matrix == 4 { graph.unweighted() } else { graph };
        prop_assume!(graph.edge_count() > 0);
        let (n, context) = (graph.node_count(), Context::default());
        let (x, mut y) = (Block::<f64>::random(0..n, width, 1), Block::random(0..n, width, 2));
        let expected = 2.0 * dense(&graph, MATRICES[matrix]) * x.view() + 0.5 * x.view() - y.view();
        let (mut single, step) = (y.resized::<f32>(width), Recurrence { product: 2.0, current: 0.5, previous: -1.0 });
        GraphOperator::new(&graph, MATRICES[matrix], &context).recur(step, &x, &mut y);
        GraphOperator::new(&graph, MATRICES[matrix], &context).recur(step, &x.resized(width), &mut single);
        prop_assert!((y.view() - &expected).norm_max() < 1e-12);
        prop_assert!((single.resized::<f64>(width).view() - &expected).norm_max() < 1e-4);
    }

    #[test]
    fn copies_and_twins_match_a_dense_solve(base in any_graph(70), twins in 0..9u32, matrix in 0..5usize, end in 0..3usize, count in 1..12usize, wide: bool) {
        // Enough copies of one graph to iterate on, and twins of node 0.
        let size = base.node_count() as u32;
        let copies = 240u32.div_ceil(size);
        let own = || (0..size).flat_map(|u| base.edges(u as usize).map(move |(v, weight)| ([u, v as u32], weight)));
        let copied = (0..copies).flat_map(|copy| own().map(move |(ends, weight)| (ends.map(|end| end + copy * size), weight)));
        let twinned = (0..twins).flat_map(|twin| base.edges(0).map(move |(v, weight)| ([copies * size + twin, v as u32], weight)));
        let (ends, weights): (Vec<_>, Vec<_>) = copied.chain(twinned).unzip();
        let graph = Graph::from_weighted_edges((copies * size + twins) as usize, &ends, &weights).unwrap();
        let graph = if matrix == 4 { graph.unweighted() } else { graph };
        prop_assume!(graph.edge_count() > 0);

        let (which, a) = ([Which::Largest, Which::Smallest, Which::Magnitude][end], dense(&graph, MATRICES[matrix]));
        let rank = |value: &f64| [*value, -value, value.abs()][end];
        let mut expected: Vec<f64> = a.self_adjoint_eigenvalues(Side::Lower).unwrap().iter().map(rank).collect();
        expected.sort_by(|a, b| b.total_cmp(a));
        let guard = if wide { Guard::WideBlock } else { Guard::Search };
        let found = eigen(&graph, MATRICES[matrix], Request { which, guard, ..Request::largest(count) }).unwrap();
        let vectors = found.vectors.view().subcols(0, count);
        prop_assert!((vectors.transpose() * vectors - Mat::<f64>::identity(count, count)).norm_max() < 1e-11);
        for (index, vector) in vectors.col_iter().enumerate() {
            prop_assert!((rank(&found.values[index]) - expected[index]).abs() < 1e-7 * found.norm, "{:?} is not {:?}", found.values, &expected[..count]);
            let residual = (&a * vector - found.values[index] * vector).norm_l2();
            prop_assert!(residual <= 1.001e-8 * found.norm && (residual - found.residuals[index]).abs() < 1e-12 * found.norm);
            prop_assert!(vector.max().unwrap() >= 0.9998 * vector.norm_max());
        }
    }
}
