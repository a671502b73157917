//! The solver on operators whose spectra are known.

use std::ops::Range;
use std::sync::{Barrier, Mutex};
use std::time::Instant;

use eigencut_eigen::{
    Accuracy, Block, Closure, DenseMatrix, Error, Guard, Lanczos, Limit, Operator, Request, SparseMatrix,
    Which, memory_needed, solve,
};
use eigencut_runtime::{Buffer, Context, Monitor, Team};

fn diagonal(values: Vec<f64>) -> impl Operator<f64> {
    Closure::new(values.len(), move |x: &[f64], y: &mut [f64]| {
        (0..x.len()).for_each(|i| y[i] = values[i] * x[i])
    })
}

fn ramp(n: usize) -> Vec<f64> {
    (0..n).map(|i| i as f64 / n as f64).collect()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert!(
        found.len() >= expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance),
        "{found:?} is not {expected:?}"
    );
}

#[test]
fn each_end_of_the_spectrum() {
    let operator = diagonal([ramp(900), vec![-3.0, 2.5, -2.0, -2.0, -2.0, -2.0, -2.0, 1.5]].concat());
    let ends = [
        (Which::Largest, vec![2.5, 1.5, 899.0 / 900.0]),
        (Which::Smallest, vec![-3.0, -2.0, -2.0, -2.0, -2.0, -2.0, 0.0]),
        (Which::Magnitude, vec![-3.0, 2.5, -2.0, -2.0, -2.0, -2.0, -2.0, 1.5]),
    ];
    for (which, expected) in ends {
        for guard in [Guard::Search, Guard::WideBlock] {
            let found = solve(
                &operator,
                &Request { which, guard, ..Request::largest(expected.len()) },
                &Context::default(),
            )
            .unwrap();
            assert_close(&found.values, &expected, 1e-10);
        }
    }
}

#[test]
fn every_copy_is_found_however_many() {
    for (copies, count) in [(3, 4), (9, 10), (30, 31), (60, 12)] {
        for guard in [Guard::Search, Guard::WideBlock] {
            let operator = diagonal([ramp(1000), vec![1.01; copies]].concat());
            let found =
                solve(&operator, &Request { guard, ..Request::largest(count) }, &Context::default()).unwrap();
            assert_close(&found.values, &[vec![1.01; copies], vec![0.999]].concat()[..count], 1e-10);
        }
    }
}

#[test]
fn the_search_finds_what_a_start_vector_leaves_out() {
    let start = Block::from_rows(500, 2, |row, entries| {
        entries.copy_from_slice(&[f64::from(row == 0), f64::from(row == 1)])
    });
    let request = Request { start: Some(&start), ..Request::largest(2) };
    assert_close(
        &solve(&diagonal(ramp(500)), &request, &Context::default()).unwrap().values,
        &[0.998, 0.996],
        1e-10,
    );
}

#[test]
fn any_scale_and_the_zero_operator() {
    for scale in [1e-290, 1e-20, 1e20, 1e290, 0.0] {
        for n in [50, 600] {
            let operator = diagonal(ramp(n).iter().map(|value| value * scale).collect());
            let found = solve(&operator, &Request::largest(2), &Context::default()).unwrap();
            assert_close(&found.values, &[1, 2].map(|i| scale * (n - i) as f64 / n as f64), scale * 1e-10);
        }
    }
}

#[test]
fn sparse_and_dense_matrices_in_both_precisions() {
    // The second difference matrix has eigenvalues 2 − 2·cos(πj/(n + 1)).
    let n = 300;
    let entries: Vec<f64> =
        (0..n * n).map(|at: usize| [2.0, -1.0, 0.0][(at / n).abs_diff(at % n).min(2)]).collect();
    let expected =
        [n, n - 1, n - 2].map(|j| 2.0 - 2.0 * (std::f64::consts::PI * j as f64 / (n + 1) as f64).cos());
    let mut triplets = sprs::TriMat::new((n, n));
    entries
        .iter()
        .enumerate()
        .filter(|entry| *entry.1 != 0.0)
        .for_each(|(at, &value)| triplets.add_triplet(at / n, at % n, value));
    let (context, single): (_, Vec<f32>) =
        (Context::default(), entries.iter().map(|&entry| entry as f32).collect());
    for matrix in [triplets.to_csr::<usize>(), triplets.to_csc()] {
        assert_close(
            &solve(&SparseMatrix::new(matrix.view()).unwrap(), &Request::largest(3), &context)
                .unwrap()
                .values,
            &expected,
            1e-10,
        );
    }
    assert_close(
        &solve(&DenseMatrix::new(&entries, n).unwrap(), &Request::largest(3), &context).unwrap().values,
        &expected,
        1e-10,
    );
    assert_close(
        &solve(&DenseMatrix::new(&single, n).unwrap(), &Request::largest(3), &context).unwrap().values,
        &expected,
        2e-5,
    );
}

#[test]
fn bad_matrices_and_requests_are_refused() {
    assert!(matches!(
        DenseMatrix::new(&[1.0, 2.0, 3.0, 4.0], 2),
        Err(Error::NotSymmetric { row: 0, column: 1 })
    ));
    assert!(matches!(DenseMatrix::new(&[1.0; 6], 2), Err(Error::NotSquare { rows: 2, columns: 3 })));
    assert!(matches!(DenseMatrix::new(&[f64::NAN], 1), Err(Error::NotFinite)));
    let context = Context::default();
    assert!(matches!(
        solve(&diagonal(vec![f64::NAN; 500]), &Request::largest(1), &context),
        Err(Error::NotFinite)
    ));
    assert!(matches!(solve(&diagonal(ramp(4)), &Request::largest(0), &context), Err(Error::Count { .. })));
    let lopsided =
        Closure::new(300, |x: &[f64], y: &mut [f64]| (0..300).for_each(|i| y[i] = x[(i + 1) % 300]));
    assert!(solve(&lopsided, &Request { max_iterations: 500, ..Request::largest(2) }, &context).is_err());
}

#[test]
fn what_cannot_fit_is_refused_before_any_product() {
    let huge = Closure::new(4_000_000_000, |_: &[f64], _: &mut [f64]| panic!("it was applied"));
    let (request, context) = (Request::largest(10_000), Context::default());
    let Err(Error::Memory(refusal)) = solve(&huge, &request, &context) else { panic!("not refused") };
    assert_eq!(refusal.needed, memory_needed(&Lanczos, huge.dimension(), &request, &context));
    assert!(refusal.needed >= 4_000_000_000 * 10_000 * 8);
}

#[test]
fn limits_are_reported_with_true_residuals() {
    let (operator, plain) = (diagonal(ramp(5000)), Context::default());
    let late = Context { deadline: Some(Instant::now()), ..plain };
    for guard in [Guard::Search, Guard::WideBlock] {
        let request = Request { guard, ..Request::largest(6) };
        for (request, context, limit) in [
            (Request { max_iterations: 20, ..request }, plain, Limit::Iterations),
            (request, late, Limit::Time),
        ] {
            let Err(Error::NotConverged(reached)) = solve(&operator, &request, &context) else {
                panic!("no {limit}")
            };
            assert_eq!((reached.limit, reached.residuals.len()), (limit, 6));
            assert!(reached.residuals.iter().all(|&residual| (1e-6..1.0).contains(&residual)));
        }
    }
    let request = Request { accuracy: Accuracy::Residual(1e-19), ..Request::largest(1) };
    let result = solve(&diagonal([ramp(500), vec![2.0]].concat()), &request, &plain);
    assert!(matches!(result, Err(Error::NotConverged(reached)) if reached.limit == Limit::Precision));

    struct Cancel;
    impl Monitor for Cancel {
        fn cancelled(&self) -> bool {
            true
        }
    }
    assert!(matches!(
        solve(&operator, &Request::largest(1), &Context { monitor: Some(&Cancel), ..plain }),
        Err(Error::Cancelled)
    ));
}

/// A team of threads that exchange through a shared board.
struct Member<'a> {
    rank: usize,
    board: &'a (Barrier, Mutex<[Vec<u8>; 3]>),
}

impl Member<'_> {
    fn exchange(&self, own: &[u8]) -> [Vec<u8>; 3] {
        self.board.1.lock().unwrap()[self.rank] = own.to_vec();
        self.board.0.wait();
        let all = self.board.1.lock().unwrap().clone();
        self.board.0.wait();
        all
    }

    fn reduce(&self, values: &mut [f64], combine: fn(f64, f64) -> f64) {
        let all = self
            .exchange(bytemuck::cast_slice(values))
            .map(|bytes| bytemuck::pod_collect_to_vec::<u8, f64>(&bytes));
        values
            .iter_mut()
            .enumerate()
            .for_each(|(i, value)| *value = combine(combine(all[0][i], all[1][i]), all[2][i]));
    }
}

impl Team for Member<'_> {
    fn owned(&self, rows: usize) -> Range<usize> {
        let cuts = [0, 0, rows / 3, rows];
        cuts[self.rank]..cuts[self.rank + 1]
    }

    fn sum(&self, values: &mut [f64]) {
        self.reduce(values, |a, b| a + b);
    }

    fn max(&self, values: &mut [f64]) {
        self.reduce(values, f64::max);
    }

    fn gather(&self, owned: &[u8]) -> Buffer<u64> {
        bytemuck::pod_collect_to_vec(&self.exchange(owned).concat()).into()
    }
}

#[test]
fn a_team_with_an_idle_member_finds_the_same() {
    for (n, guard) in [(40, Guard::Search), (700, Guard::Search), (700, Guard::WideBlock)] {
        let spectrum = [vec![1.5; 3], ramp(n), vec![1.5; 2]].concat();
        let board = (Barrier::new(3), Mutex::default());
        std::thread::scope(|scope| {
            for rank in 0..3 {
                let (member, spectrum) = (Member { rank, board: &board }, &spectrum);
                scope.spawn(move || {
                    let own = &spectrum[member.owned(n + 5)];
                    let operator = Closure::new(n + 5, |x: &[f64], y: &mut [f64]| {
                        (0..x.len()).for_each(|i| y[i] = own[i] * x[i])
                    });
                    let found = solve(
                        &operator,
                        &Request { guard, ..Request::largest(6) },
                        &Context { team: Some(&member), ..Default::default() },
                    );
                    assert_close(
                        &found.unwrap().values,
                        &[1.5, 1.5, 1.5, 1.5, 1.5, 1.0 - 1.0 / n as f64],
                        1e-10,
                    );
                });
            }
        });
    }
}

#[test]
fn a_crowd_far_below_converged_pairs_is_filtered_in_a_narrow_block() {
    // Twenty-four values tower over a band, from which one barely stands out.
    let spectrum = [ramp(100_000), vec![1.02], (0..24).map(|i| 5.0 + f64::from(i) / 24.0).collect()].concat();
    let request =
        Request { accuracy: Accuracy::Residual(1e-4), guard: Guard::WideBlock, ..Request::largest(26) };
    let found = solve(&diagonal(spectrum), &request, &Context::default()).unwrap();
    assert_close(&found.values[23..], &[5.0, 1.02, 1.0], 1e-3);
    assert!(found.products < 1500, "{}", found.products);
}
