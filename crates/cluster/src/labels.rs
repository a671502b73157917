//! A label for each node.

use std::cmp::Reverse;

use rayon::prelude::*;

use crate::UNASSIGNED;

/// Renumbers labels below `count` from the largest group down, and then by first node. Returns the groups' sizes.
pub fn number_by_size(labels: &mut [u32], count: usize) -> Vec<usize> {
    let (mut sizes, mut order) = (vec![0; count], Vec::new());
    for &label in labels.iter().filter(|&&label| label != UNASSIGNED) {
        if sizes[label as usize] == 0 {
            order.push(label as usize);
        }
        sizes[label as usize] += 1;
    }
    order.sort_by_key(|&label| Reverse(sizes[label]));
    let mut numbers = vec![UNASSIGNED; count];
    order.iter().zip(0..).for_each(|(&label, number)| numbers[label] = number);
    let renumber = |label: &mut u32| *label = numbers.get(*label as usize).copied().unwrap_or(UNASSIGNED);
    labels.par_iter_mut().with_min_len(1 << 14).for_each(renumber);
    order.into_iter().map(|label| sizes[label]).collect()
}

/// The mean confidence in each cluster.
pub fn stability(labels: &[u32], confidence: &[f32], sizes: &[usize]) -> Vec<f64> {
    let mut sums = vec![0.0; sizes.len()];
    for (&label, &confidence) in labels.iter().zip(confidence).filter(|node| *node.0 != UNASSIGNED) {
        sums[label as usize] += f64::from(confidence);
    }
    sums.iter().zip(sizes).map(|(sum, &size)| sum / size as f64).collect()
}

/// The label `then` gives to each label of `first`.
pub fn compose(first: &[u32], then: &[u32]) -> Vec<u32> {
    first.par_iter().with_min_len(1 << 14).map(|&label| then[label as usize]).collect()
}
