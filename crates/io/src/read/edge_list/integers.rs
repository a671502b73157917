//! The fast way for typed columns of integers. It gives up on anything else, which the general parser then reads or reports.

use arrow_array::{Array, downcast_integer_array};
use eigencut_runtime::Buffer;

use super::layout::Layout;
use super::{Ids, Piece};
use crate::read::table::{Batch, reals};

pub fn parse(batch: &Batch, layout: &Layout) -> Option<Piece> {
    let array =
        |column: usize| batch.arrays[column].as_deref().filter(|array| array.data_type().is_numeric());
    let [sources, targets] = layout.ends.map(|end| array(end).filter(|_| layout.attributes.is_empty()));
    let (sources, targets, mut ends) = (sources?, targets?, Buffer::zeroed(batch.rows));
    let largest = numbers(sources, &mut ends, 0)?.max(numbers(targets, &mut ends, 1)?);
    let weights = match layout.weight_column() {
        Some(column) => reals(array(column)?).ok()?,
        None => Vec::new(),
    };
    let are_valid = weights.iter().all(|weight| weight.is_finite() && (layout.signed || *weight >= 0.0));
    are_valid.then(|| Piece::new(ends, weights, Ids::Numbers { largest }))
}

/// Copies the ids to one side of `ends` and returns the largest, if all are integers that fit.
fn numbers(array: &dyn Array, ends: &mut [[u32; 2]], side: usize) -> Option<u32> {
    fn copy<T: Copy + Into<i128>>(ids: &[T], ends: &mut [[u32; 2]], side: usize) -> Option<u32> {
        let (mut largest, mut fits) = (0, true);
        for (ends, &id) in ends.iter_mut().zip(ids) {
            ends[side] = id.into() as u32;
            (largest, fits) = (largest.max(ends[side]), fits & (i128::from(ends[side]) == id.into()));
        }
        fits.then_some(largest)
    }
    downcast_integer_array!(array => copy(array.values(), ends, side).filter(|_| array.null_count() == 0), _ => None)
}
