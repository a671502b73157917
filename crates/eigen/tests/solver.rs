//! The solver on operators whose spectra are known.

use std::ops::Range;
use std::sync::{Barrier, Mutex};
use std::time::Instant;

use eigencut_eigen::{
    Accuracy, Block, Closure, DenseMatrix, Error, Guard, Lanczos, Limit, Operator, Request, SparseMatrix,
    Which, memory_needed, solve,
};
use eigencut_runtime::{Context, Monitor, Received, Team};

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
fn one_entry_that_differs_from_its_mirror_is_found() {
    let n = 60;
    let symmetric = Vec::from_iter((0..n * n).map(|at| ((at / n * (at % n)) as f64).cos()));
    assert!(DenseMatrix::new(&symmetric, n).is_ok());
    for at in (0..n * n).step_by(7).filter(|at| at / n != at % n) {
        let mut entries = symmetric.clone();
        entries[at] += 1e-12;
        let Err(Error::NotSymmetric { row, column }) = DenseMatrix::new(&entries, n) else { panic!("{at}") };
        assert_eq!([row, column], [(at / n).min(at % n), (at / n).max(at % n)]);
    }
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
    assert_eq!(refusal.needed, memory_needed(&Lanczos, &huge, &request));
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

type Board = (Barrier, Mutex<[Vec<Vec<u8>>; 3]>);

/// A team of threads that exchange through a shared board.
struct Member {
    rank: usize,
    board: &'static Board,
}

impl Member {
    fn reduce(&self, values: &mut [f64], combine: fn(f64, f64) -> f64) {
        let received = self.gather(bytemuck::cast_slice(values));
        for (i, value) in values.iter_mut().enumerate() {
            *value = received.parts::<f64>().map(|part| part[i]).reduce(combine).unwrap();
        }
    }
}

impl Team for Member {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        3
    }

    fn exchange(&self, parts: &[&[u8]]) -> Received {
        self.board.1.lock().unwrap()[self.rank] = parts.iter().map(|part| part.to_vec()).collect();
        self.board.0.wait();
        let mine = self.board.1.lock().unwrap().each_ref().map(|parts| parts[self.rank].clone());
        self.board.0.wait();
        let mut received = Received::new(mine.iter().map(Vec::len).collect());
        received.parts_mut().into_iter().zip(mine).for_each(|(room, part)| room.copy_from_slice(&part));
        received
    }

    fn sum(&self, values: &mut [f64]) {
        self.reduce(values, |a, b| a + b);
    }

    fn max(&self, values: &mut [f64]) {
        self.reduce(values, f64::max);
    }
}

/// Some rows of a diagonal matrix.
struct Rows<'a>(&'a [f64], Range<usize>);

impl Operator<f64> for Rows<'_> {
    fn dimension(&self) -> usize {
        self.0.len()
    }

    fn owned(&self) -> Range<usize> {
        self.1.clone()
    }

    fn apply(&self, x: &Block<f64>, y: &mut Block<f64>) {
        y.update_rows(|row, y| {
            y.iter_mut().zip(x.row(row)).for_each(|(y, x)| *y = self.0[self.1.start + row] * x)
        });
    }
}

#[test]
fn a_team_with_an_idle_member_finds_the_same() {
    for (n, guard) in [(40, Guard::Search), (700, Guard::Search), (700, Guard::WideBlock)] {
        let (spectrum, cuts) = (&[vec![1.5; 3], ramp(n), vec![1.5; 2]].concat(), [0, 0, n / 3, n + 5]);
        let board: &Board = Box::leak(Box::new((Barrier::new(3), Mutex::default())));
        std::thread::scope(|scope| {
            for rank in 0..3 {
                scope.spawn(move || {
                    let context = Context {
                        team: Some(Box::leak(Box::new(Member { rank, board }))),
                        ..Default::default()
                    };
                    let rows = Rows(spectrum, cuts[rank]..cuts[rank + 1]);
                    let found = solve(&rows, &Request { guard, ..Request::largest(6) }, &context).unwrap();
                    assert_close(&found.values, &[1.5, 1.5, 1.5, 1.5, 1.5, 1.0 - 1.0 / n as f64], 1e-10);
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
