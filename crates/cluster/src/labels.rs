//! A label for each node.

use std::cmp::Reverse;
use std::ops::AddAssign;

use bytemuck::Pod;
use eigencut_runtime::Buffer;
use rayon::prelude::*;

use crate::{Finding, UNASSIGNED};

/// Renumbers labels below `count` from the largest group down, and then by first node. Returns the groups' sizes.
pub fn number_by_size(labels: &mut [u32], count: usize) -> Vec<usize> {
    number_by_total(labels, count, |_| 1)
}

/// The same for labels of pieces that each have a positive `size`.
pub fn number_by_total(labels: &mut [u32], count: usize, size: impl Fn(usize) -> usize) -> Vec<usize> {
    let (mut sizes, mut order) = (vec![0; count], Vec::new());
    for (piece, &label) in labels.iter().enumerate().filter(|own| *own.1 != UNASSIGNED) {
        if sizes[label as usize] == 0 {
            order.push(label as usize);
        }
        sizes[label as usize] += size(piece);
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

/// The sum of `value(index)` for each label below `count`.
pub fn by_label<T: Pod + AddAssign>(labels: &[u32], count: usize, value: impl Fn(usize) -> T) -> Buffer<T> {
    let mut totals = Buffer::zeroed(count);
    let sums = &mut totals[..];
    labels.iter().enumerate().for_each(|(index, &label)| sums[label as usize] += value(index));
    totals
}

/// The nodes with each label below `count`, ascending.
pub fn members(labels: &[u32], count: usize) -> Vec<Vec<u32>> {
    let mut members = vec![Vec::new(); count];
    labels.iter().zip(0..).for_each(|(&label, node)| members[label as usize].push(node));
    members
}

/// Renumbers labels below `count` so that they ascend as before, without gaps. Returns their number.
pub fn number_in_order(labels: &mut [u32], count: usize) -> usize {
    let (mut numbers, mut used) = (vec![0; count], 0);
    labels.iter().for_each(|&label| numbers[label as usize] = 1);
    numbers.iter_mut().for_each(|number| used += std::mem::replace(number, used));
    labels.iter_mut().for_each(|label| *label = numbers[*label as usize]);
    used as usize
}

/// The position of the first largest value.
pub fn argmax(values: impl Iterator<Item = f64>) -> usize {
    values.enumerate().fold((0, f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best }).0
}

/// Labels below `k`, each with its confidence.
#[derive(Clone)]
pub struct Rated {
    pub labels: Vec<u32>,
    pub k: usize,
    pub confidence: Vec<f32>,
    pub findings: Vec<Finding>,
}

impl Rated {
    /// Splits the cluster of these `nodes` as they are rated `within` it.
    pub fn split(&mut self, nodes: &[u32], within: &Self) {
        for ((&node, &label), confidence) in nodes.iter().zip(&within.labels).zip(&within.confidence) {
            if label > 0 {
                self.labels[node as usize] = self.k as u32 + label - 1;
            }
            self.confidence[node as usize] *= confidence;
        }
        self.k += within.k - 1;
    }
}
