//! Parallel loops that give the same bits on any number of threads.
//!
//! Floating-point addition is not associative, so sums are split by the size of the data alone.

use std::ops::Range;

/// Sums `width` values over `items`. `add` accumulates a run of at most `run` items into zeros, and
/// the runs are added in a fixed tree.
pub fn sums(
    items: Range<usize>,
    run: usize,
    width: usize,
    add: &(impl Fn(Range<usize>, &mut [f64]) + Sync),
) -> Vec<f64> {
    if items.len() <= run {
        let mut sums = vec![0.0; width];
        add(items, &mut sums);
        return sums;
    }
    let middle = items.start + items.len().div_ceil(run) / 2 * run;
    let (mut left, right) = rayon::join(
        || sums(items.start..middle, run, width, add),
        || sums(middle..items.end, run, width, add),
    );
    left.iter_mut().zip(right).for_each(|(left, right)| *left += right);
    left
}

/// The sum of `term` over `items`.
pub fn sum(items: Range<usize>, term: impl Fn(usize) -> f64 + Sync) -> f64 {
    sums(items, 1 << 14, 1, &|run, sum| sum[0] = run.map(&term).sum())[0]
}

/// Cuts `values` into consecutive pieces of the given lengths, so that threads can write to them.
///
/// # Panics
/// If the lengths add up to more than `values` holds.
pub fn split<T>(mut values: &mut [T], lengths: impl IntoIterator<Item = usize>) -> Vec<&mut [T]> {
    lengths.into_iter().map(|len| values.split_off_mut(..len).expect("the pieces fit")).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn sums_are_right_and_the_same_on_any_number_of_threads() {
        let terms = 1_000_000;
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| super::sum(1..terms + 1, |i| 1.0 / (i as f64 * (i + 1) as f64)))
        };
        assert!((on(1) - terms as f64 / (terms + 1) as f64).abs() < 1e-13);
        assert_eq!(on(1).to_bits(), on(7).to_bits());
    }
}
