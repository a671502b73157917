//! ARPACK against closed forms.

use eigencut_arpack::Arpack;
use eigencut_eigen::{Accuracy, Closure, Error, Guard, Limit, Operator, Request, Which, solve_with};
use eigencut_runtime::Context;
use rayon::prelude::*;

/// Its eigenvalues are d − 2j, each C(d, j) times.
fn hypercube(d: usize) -> impl Operator<f64> {
    Closure::new(1 << d, move |x: &[f64], y: &mut [f64]| {
        y.par_iter_mut().enumerate().for_each(|(i, y)| *y = (0..d).map(|bit| x[i ^ 1 << bit]).sum());
    })
}

fn values(operator: &dyn Operator<f64>, request: Request<f64>) -> Vec<f64> {
    let found = solve_with(&Arpack, operator, &request, &Context::default()).unwrap();
    found.values[..request.count].iter().map(|value| (value * 1e4).round() / 1e4).collect()
}

#[test]
fn arpack_misses_no_copy_under_either_guard() {
    let expected = [vec![14.0], vec![12.0; 14], vec![10.0]].concat();
    assert_eq!(values(&hypercube(14), Request::largest(16)), expected);
    assert_eq!(
        values(
            &hypercube(14),
            Request {
                guard: Guard::WideBlock,
                accuracy: Accuracy::Angle(0.01),
                spare: 2,
                ..Request::largest(15)
            }
        ),
        expected[..15]
    );
}

#[test]
fn arpack_at_other_ends_and_in_exhausted_spaces() {
    assert_eq!(
        values(&hypercube(9), Request { which: Which::Smallest, ..Request::largest(3) }),
        [-9.0, -7.0, -7.0]
    );
    let mut ends = values(&hypercube(9), Request { which: Which::Magnitude, ..Request::largest(2) });
    ends.sort_by(f64::total_cmp);
    assert_eq!(ends, [-9.0, 9.0]);
    let ones = Closure::new(400, |x: &[f64], y: &mut [f64]| y.fill(x.iter().sum()));
    assert_eq!(values(&ones, Request::largest(3)), [400.0, 0.0, 0.0]);
    assert_eq!(values(&ones, Request { which: Which::Magnitude, ..Request::largest(3) }), [400.0, 0.0, 0.0]);
}

#[test]
fn arpack_from_many_threads_gives_the_same_bits() {
    let solve = |_| {
        solve_with(&Arpack, &hypercube(10), &Request::largest(4), &Context::default())
            .unwrap()
            .vectors
            .values()
            .to_vec()
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
    let all: Vec<_> = pool.install(|| (0..12).into_par_iter().map(solve).collect());
    assert!(all.iter().all(|vectors| *vectors == all[0]));
}

#[test]
fn a_limit_stops_arpack_and_the_next_solve_is_unharmed() {
    let ramp = Closure::new(3000, |x: &[f64], y: &mut [f64]| (0..3000).for_each(|i| y[i] = i as f64 * x[i]));
    let result = solve_with(
        &Arpack,
        &ramp,
        &Request { max_iterations: 50, ..Request::largest(3) },
        &Context::default(),
    );
    assert!(
        matches!(result, Err(Error::NotConverged(reached)) if reached.limit == Limit::Iterations && reached.residuals[0] > 1e-3)
    );
    assert_eq!(values(&ramp, Request::largest(2)), [2999.0, 2998.0]);
}
