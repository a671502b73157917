//! Other tools' labels as clusters.

use std::cmp::Reverse;

use crate::UNASSIGNED;

/// Replaces positions in `names` by clusters that are numbered from the largest down, and returns the position of each
/// cluster's name. The label −1 is unassigned, unless the labels are signs.
pub fn number_clusters(labels: &mut [u32], names: &[impl AsRef<[u8]>]) -> Vec<usize> {
    let unassigned = unassigned_label(names);
    let (mut sizes, mut numbers) = (vec![0usize; names.len()], vec![UNASSIGNED; names.len()]);
    labels.iter().filter(|&&label| label != UNASSIGNED).for_each(|&label| sizes[label as usize] += 1);
    let mut order = Vec::from_iter((0..names.len()).filter(|&label| Some(label) != unassigned));
    order.sort_by_key(|&label| Reverse(sizes[label]));
    order.iter().zip(0..).for_each(|(&label, number)| numbers[label] = number);
    labels
        .iter_mut()
        .filter(|label| **label != UNASSIGNED)
        .for_each(|label| *label = numbers[*label as usize]);
    order
}

pub fn unassigned_label(names: &[impl AsRef<[u8]>]) -> Option<usize> {
    let find = |spellings: &[&[u8]]| names.iter().position(|name| spellings.contains(&name.as_ref()));
    let are_signs = names.len() == 2 && find(&[b"1", b"+1", b"1.0"]).is_some();
    find(&[b"-1", b"-1.0"]).filter(|_| !are_signs)
}
